"""The rigorous step of every SDP bound: the minimum of ⟨M, Z⟩ over projections Z of rank k."""

import numpy as np

from wgk.certification.bounds.precision import EPS, RealArray
from wgk.core.validation import FloatArray

_UNIT_MARGIN = 1e-3  # Relative to the shift.


def center_matrix(matrix: RealArray, unit_vector: RealArray, shift: float = 0.0) -> RealArray:
    """Double-centre a symmetric `matrix`, and give `unit_vector` the eigenvalue `shift`."""
    image = matrix @ unit_vector
    correction = image - (image @ unit_vector + shift) / 2 * unit_vector
    centered: RealArray = np.array([correction, unit_vector]).T @ [unit_vector, correction]
    return np.subtract(matrix, centered, out=centered)


def bound_by_eigenvalues(
    matrix: RealArray, unit_vector: RealArray, k: int, input_norm: float = 0.0
) -> float:
    """Return a lower bound on ⟨`matrix`, Z⟩ for every Z that projects onto k dimensions.

    Those include `unit_vector`. `matrix` is symmetric, in float64, and `input_norm` bounds the norm
    of any larger terms from which it was summed.
    """
    matrix_norm = float(np.linalg.norm(matrix))
    eigenvalues = np.linalg.eigvalsh(center_matrix(matrix, unit_vector, 2 * matrix_norm))
    rounding_error_bound = 4 * k * (len(matrix) + 16) * EPS * (matrix_norm + input_norm)
    fixed_term = unit_vector @ matrix @ unit_vector
    return float(fixed_term + eigenvalues[:-1][: k - 1].sum() - rounding_error_bound)


def bound_by_cholesky(
    matrix: FloatArray, unit_vector: FloatArray, k: int, shift: float, factor: FloatArray
) -> float | None:
    """Return a bound like that of `bound_by_eigenvalues` in a sixth of the time, or None.

    With M = `matrix`, u = `unit_vector`, t = `shift` and F = `factor`, of shape (n, rank), let
    A = M − y uᵀ − u yᵀ + F Fᵀ + t I for some y. If A is positive semidefinite then ⟨A, Z⟩ ≥ 0, so
    ⟨M, Z⟩ ≥ 2 yᵀu − ‖F‖² − k t. A Cholesky factorisation tests that, and None means that it failed.
    It succeeds if F raises each eigenvalue of the centred M above −t. Only the lower triangle of
    `matrix` counts, and it is overwritten.
    """
    n = len(matrix)
    image = matrix @ unit_vector
    # This y gives A a small positive eigenvalue along u.
    offsets = image - (image @ unit_vector - shift + _UNIT_MARGIN * abs(shift)) / 2 * unit_vector
    left = np.column_stack([factor, offsets, unit_vector])
    right = np.column_stack([factor, -unit_vector, -offsets])
    factor_norm = np.vdot(factor, factor)
    term_norm = 2 * np.linalg.norm(matrix) + factor_norm + 2 * np.linalg.norm(offsets) + abs(shift)
    matrix += left @ right.T
    matrix[np.diag_indices(n)] += shift
    trace = np.abs(matrix.diagonal()).sum()
    try:
        # SciPy's is no faster here, because its BLAS threads would compete with NumPy's.
        diagonal = np.linalg.cholesky(matrix.T, upper=True).diagonal()
    except np.linalg.LinAlgError:
        return None
    if not np.isfinite(diagonal.sum() + term_norm):
        return None
    # A factorisation that completes shows A ⪰ −(n + 1) ε trace(A) I, to first order.
    rounding_error_bound = 4 * k * (n + left.shape[1] + 16) * EPS * (trace + term_norm)
    return float(2 * offsets @ unit_vector - factor_norm - k * shift - rounding_error_bound)
