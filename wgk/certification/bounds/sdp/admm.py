"""The ADMM iteration that every SDP bound shares. It is heuristic: no bound depends on it."""

import numpy as np

from wgk.certification.bounds.precision import RealArray
from wgk.certification.bounds.sdp.cuts import CACHE_BLOCK_SIZE, CutPool
from wgk.core.validation import FloatArray, IntArray

SPARE_EIGENVECTORS = 8  # Tracked beyond those in use, so that the rank can grow.
_MAX_EXTRA_EIGENVECTORS = 150  # Tracked beyond k, which bounds the work of an iteration.
_OVER_RELAXATION = 1.6  # The step multiplier, which must lie between 0 and 2.


def estimate_typical_rank(k: int) -> int:
    """Estimate how many eigenvectors ADMM tracks, including the spare ones."""
    return 3 * k + SPARE_EIGENVECTORS


def estimate_iteration_work(n: float, rank: int, cut_count: int = 0) -> float:
    """Estimate one ADMM iteration that tracks `rank` eigenvectors.

    The terms are the call overhead, the element-wise updates and products with the n × n matrix,
    the orthogonalisation, the small eigenproblems, and the cut updates.
    """
    return 200_000 + n * n * (1.5 + rank / 16) + n * rank**2 + 500 * rank**2 + 120 * cut_count


def build_cluster_indicators(codes: IntArray, weights: FloatArray, k: int) -> FloatArray:
    """Return H, of shape (n, k), with H Hᵀ the clustering's Z. An empty cluster's column is 0."""
    cluster_weights = np.bincount(codes, weights, k)
    indicators: FloatArray = (codes[:, None] == np.arange(k)) * np.sqrt(weights)[:, None]
    indicators /= np.sqrt(np.where(cluster_weights > 0, cluster_weights, 1))
    return indicators


class AdmmSolver:
    """ADMM between the spectral constraints and the linear inequalities on Z.

    The spectral iterate has low rank, so its eigenvectors are updated from the previous iteration
    and never recomputed. The parameters are also attributes, and `iterate` is updated in place.

    Parameters
    ----------
    objective : array of shape (n, n)
        D/2, divided by the ADMM penalty.
    iterate : array of shape (n, n)
        Its positive part is the other iterate. Its negative part is −N, divided by the penalty.
    unit_vector : array of shape (n,)
        An eigenvector of every Z.
    eigenvectors : array of shape (n, tracked_count)
    k : int
    """

    def __init__(
        self,
        objective: RealArray,
        iterate: RealArray,
        unit_vector: FloatArray,
        eigenvectors: RealArray,
        k: int,
    ) -> None:
        self.objective = objective
        self.iterate = iterate
        self.unit_vector = unit_vector
        self.eigenvectors = eigenvectors
        self.k = k
        self.embedding = eigenvectors  # The eigenvectors in use, times their eigenvalues in Z.
        self._target = np.empty_like(iterate)  # The matrix that is projected next.

    def run_iteration(self, cuts: CutPool | None = None) -> None:
        """Run one iteration, which also updates the multipliers of `cuts`."""
        n = len(self.iterate)
        dtype = self.iterate.dtype
        block_rows = CACHE_BLOCK_SIZE // n + 1
        blocks = [slice(start, start + block_rows) for start in range(0, n, block_rows)]
        for block in blocks:
            np.abs(self.iterate[block], out=self._target[block])
            self._target[block] -= self.objective[block]
        if cuts:
            cuts.add_weighted_sum(self._target)

        eigenvalues, eigenvectors = compute_ritz_pairs(
            self._target, self.eigenvectors, self.unit_vector
        )
        weights = _project_onto_capped_simplex(eigenvalues, self.k - 1).astype(dtype)
        rank = int(np.count_nonzero(weights))
        tracked_count = rank + max(SPARE_EIGENVECTORS, rank // 4)
        self.eigenvectors = eigenvectors[:, : min(tracked_count, _MAX_EXTRA_EIGENVECTORS + self.k)]
        self.embedding = eigenvectors[:, :rank] * weights[:rank]

        unit_vector = self.unit_vector.astype(dtype)
        left_factor = np.column_stack([self.embedding, unit_vector])
        right_factor = np.vstack([eigenvectors[:, :rank].T, unit_vector])
        update = np.matmul(left_factor * _OVER_RELAXATION, right_factor, out=self._target)
        for block in blocks:
            update[block] -= np.maximum(self.iterate[block], 0) * _OVER_RELAXATION
            self.iterate[block] += update[block]
        if cuts:
            cuts.update_multipliers(self.iterate)


def compute_ritz_pairs(
    matrix: RealArray, vectors: RealArray, unit_vector: FloatArray, depth: int = 1
) -> tuple[FloatArray, RealArray]:
    """Return approximate eigenvalues, descending, and eigenvectors orthogonal to `unit_vector`.

    They come from the Krylov space of `vectors` and their first `depth` images under `matrix`.
    """
    prior_basis = unit_vector[:, None]
    images = [vectors]
    for _ in range(depth + 1):
        block = _orthonormalize(images[-1], prior_basis)
        prior_basis = np.column_stack([prior_basis, block])
        images.append(matrix @ block.astype(matrix.dtype))
    basis = prior_basis[:, 1:].astype(matrix.dtype)
    reduced_matrix = basis.T @ np.column_stack(images[1:])
    eigenvalues, coefficients = np.linalg.eigh(
        (reduced_matrix + reduced_matrix.T).astype(float) / 2
    )
    return eigenvalues[::-1], basis @ coefficients[:, ::-1].astype(matrix.dtype)


def _orthonormalize(vectors: RealArray, prior_basis: FloatArray) -> FloatArray:
    """Return an orthonormal basis for the columns' part orthogonal to `prior_basis`."""
    basis = vectors.astype(float)
    noise_level = 100 * np.finfo(vectors.dtype).eps * np.linalg.norm(basis, axis=0).max(initial=0)
    for _ in range(2):  # The second Gram–Schmidt pass removes the rounding error of the first.
        basis -= prior_basis @ (prior_basis.T @ basis)
    eigenvalues, eigenvectors = np.linalg.eigh(basis.T @ basis)
    is_significant = eigenvalues > max(noise_level**2, 1e-10 * eigenvalues.max(initial=0))
    return basis @ (eigenvectors[:, is_significant] / np.sqrt(eigenvalues[is_significant]))


def _project_onto_capped_simplex(values: FloatArray, total: int) -> FloatArray:
    """Return the nearest vector to `values` whose entries lie in [0, 1] and sum to `total`."""
    breakpoints = np.sort(np.concatenate([values, values - 1]))[::-1]
    sums = np.clip(values - breakpoints[:, None], 0, 1).sum(axis=1)
    return np.clip(values - np.interp(total, sums, breakpoints), 0, 1)
