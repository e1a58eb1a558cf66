"""The dual certificate of Iguchi, Mixon, Peterson and Villar (arXiv 1509.07983).

Their n × n matrix P B P + 2 Y Yᵀ is never formed. Since P u_ab = −2 n_b Y_a (μ_b − μ_a), it acts
only within the column spaces of the Y_a, so each Y_a is replaced by a factor of its scatter matrix.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from wgk.core.assignment import compute_assignment_margins
from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray, IntArray

_MAX_PREFERRED_DENSE_ROWS = 400  # Up to this size, the dense eigensolver is faster than ARPACK.
_MAX_FALLBACK_DENSE_ROWS = 4000  # Up to this size (128 MB), it is affordable if ARPACK fails.
_MAX_ARPACK_RESTARTS = 60  # Nearly tied eigenvalues would otherwise iterate for a long time.


class _ReducedMatrix(NamedTuple):
    """The matrix whose entry (i, j) is 2 S_i · S_j + W[i, row_codes[j]] T[j, row_codes[i]].

    T and W may have a leading axis, with one entry for each arrangement of the clusters.
    """

    scatter_factors: FloatArray  # S, (row_count, dim): the clusters' factors, stacked.
    projections: FloatArray  # T, (row_count, k): each row times the offset to each centroid.
    weighted_projections: FloatArray  # W, (row_count, k)
    row_codes: IntArray  # (row_count,): the cluster of each row.

    def to_dense(self) -> FloatArray:
        factors, projections, weighted_projections, row_codes = self
        cross_terms = weighted_projections[..., row_codes] * projections[..., row_codes].mT
        return 2 * factors @ factors.T + cross_terms


def compute_dual_terms(clustering: Clustering) -> tuple[float, float, tuple[int, int]]:
    """Return z, the eigenvalue that z must exceed, and the codes of the clusters that set z."""
    z_by_pair = _compute_z_by_pair(clustering)
    codes = divmod(int(z_by_pair.argmin()), clustering.k)
    z = float(z_by_pair[codes])
    matrix = _build_reduced_matrix(
        clustering,
        clustering.compute_centroid_offsets,
        clustering.centroid_distances**2,
        z / _compute_harmonic_sizes(clustering),
    )
    return z, _bound_largest_eigenvalue(matrix, clustering.cost), codes


def may_have_dual_certificate(clustering: Clustering) -> bool:
    """Return False if z is below a lower bound on the eigenvalue, which needs no eigensolver."""
    # A cluster's diagonal block is 2 Y Yᵀ, whose diagonal holds twice the squared radius.
    return bool(_compute_z_by_pair(clustering).min() >= 1.999 * clustering.radii.max() ** 2)


def compute_dual_terms_batch(
    clustering: Clustering, centroid_offsets: FloatArray, min_distance_differences: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Compute z and the eigenvalue for many translations of the same few clusters.

    Parameters
    ----------
    clustering : Clustering
    centroid_offsets : array of shape (arrangement_count, k, k, dim)
    min_distance_differences : array of shape (arrangement_count, k, k)

    Returns
    -------
    z, eigenvalues : arrays of shape (arrangement_count,)
        Where z is not positive the certificate fails for any eigenvalue, and these are 0 and 1.
    """
    harmonic_sizes = _compute_harmonic_sizes(clustering)
    z = (harmonic_sizes * min_distance_differences).min(axis=(1, 2))
    is_positive = z > 0
    offsets = centroid_offsets[is_positive]
    squared_distances = np.einsum("pabi,pabi->pab", offsets, offsets)
    scaled_z = z[is_positive, None, None] / harmonic_sizes
    matrix = _build_reduced_matrix(
        clustering, lambda code: offsets[:, code], squared_distances, scaled_z
    )
    eigenvalues = np.ones(len(z))
    eigenvalues[is_positive] = np.linalg.eigvalsh(matrix.to_dense())[:, -1].clip(0)
    return np.maximum(z, 0), eigenvalues


def _compute_z_by_pair(clustering: Clustering) -> FloatArray:
    """Return the largest z that each pair of clusters allows, of shape (k, k)."""
    margins = compute_assignment_margins(clustering)
    return _compute_harmonic_sizes(clustering) * margins.min_distance_differences


def _compute_harmonic_sizes(clustering: Clustering) -> FloatArray:
    """Return the harmonic mean of every two cluster sizes, of shape (k, k)."""
    sizes = clustering.sizes
    return 2 * sizes[:, None] * sizes / (sizes[:, None] + sizes)


def _build_reduced_matrix(
    clustering: Clustering,
    compute_offsets: Callable[[int], FloatArray],
    squared_distances: FloatArray,
    scaled_z: FloatArray,
) -> _ReducedMatrix:
    """Build the matrix from centroid offsets, their squared norms and z / harmonic size.

    `compute_offsets` returns the vectors (..., k, dim) from one centroid to each centroid.
    """
    # The slack is sum(u_ab) / (n_a n_b). Where it vanishes so does u_ab, and the clip avoids 0 / 0.
    slack = np.maximum(squared_distances - scaled_z, 1e-13 * squared_distances)
    weights = np.divide(4, slack, out=np.zeros_like(slack), where=slack > 0)
    factors = [geometry.scatter_factor for geometry in clustering.geometries]
    row_codes = np.arange(clustering.k).repeat([len(factor) for factor in factors])
    projections = np.concatenate(
        [factor @ compute_offsets(code).mT for code, factor in enumerate(factors)],
        axis=-2,
    )
    weighted_projections = projections * weights.take(row_codes, axis=-2)
    return _ReducedMatrix(np.concatenate(factors), projections, weighted_projections, row_codes)


def _bound_largest_eigenvalue(matrix: _ReducedMatrix, inertia: float) -> float:
    """Return the largest eigenvalue, or an upper bound on it if no solver can compute it.

    ARPACK can fail if the largest eigenvalues are nearly tied. If the matrix is then too large to
    form, the upper bound may miss a certificate, but never gives a false one.
    """
    if inertia == 0:
        return 0.0
    factors, projections, weighted_projections, row_codes = matrix
    row_count, k = projections.shape
    block_starts = row_codes.searchsorted(np.arange(k))

    def multiply_scaled_matrix(vector: FloatArray) -> FloatArray:
        block_sums = np.add.reduceat(projections * vector[:, None], block_starts)
        cross_terms = (weighted_projections * block_sums.T[row_codes]).sum(axis=1)
        product: FloatArray = 2 * factors @ (vector @ factors) + cross_terms
        return product / inertia

    if row_count > _MAX_PREFERRED_DENSE_ROWS:
        with suppress(ArpackError):
            (scaled_eigenvalue,) = eigsh(
                LinearOperator((row_count, row_count), multiply_scaled_matrix, dtype=float),
                k=1,
                which="LA",
                v0=np.random.default_rng(0).normal(size=row_count),
                maxiter=_MAX_ARPACK_RESTARTS,
                tol=1e-12,
                return_eigenvectors=False,
            )
            return float(scaled_eigenvalue) * inertia
    if row_count <= _MAX_FALLBACK_DENSE_ROWS:
        return _compute_largest_eigenvalue(matrix.to_dense())

    # As 2xy ≤ x² + y², the cross terms are at most a matrix with one block for each cluster.
    blocks = zip(
        np.split(weighted_projections, block_starts[1:]),
        np.split(projections, block_starts[1:]),
        strict=True,
    )
    cross_bound = max(_compute_largest_eigenvalue(left @ right.T) for left, right in blocks)
    return 2 * _compute_largest_eigenvalue(factors.T @ factors) + cross_bound


def _compute_largest_eigenvalue(symmetric_matrix: FloatArray) -> float:
    """Return the largest eigenvalue by a dense solver, clipped at 0."""
    return max(float(np.linalg.eigvalsh(symmetric_matrix)[-1]), 0.0)
