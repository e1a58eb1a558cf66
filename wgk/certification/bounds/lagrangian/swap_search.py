"""The search for a better incumbent with many clusters, where restarts leave large errors.

A swap adds a few centroids where the inertia is high, and then removes as many where they save
least, with Lloyd's algorithm after each (breathing k-means: Fritzke, 2020).
"""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

from wgk.certification.bounds.lagrangian.aggregation import Aggregates
from wgk.certification.bounds.lagrangian.sparse_master import SparseMasterProblem
from wgk.core.validation import FloatArray, IntArray

_MAX_SWAP_SIZE = 6  # Centroids that one swap moves.
_NEIGHBOR_COUNT = 3  # In Lloyd's algorithm, a point chooses among its nearest few centroids.
_LLOYD_ITERATIONS = 10  # Between two searches for those.
_MIN_RELATIVE_GAIN = 3e-4  # Lloyd's algorithm stops once those iterations gain less.


class SwapSearch:
    """The best known centroids for `aggregates`, starting from `centroids`, of shape (k, dim).

    Attributes
    ----------
    centroids : array of shape (k, dim)
    inertia : float
        Of `centroids` on the aggregates' means.
    """

    def __init__(
        self, aggregates: Aggregates, centroids: FloatArray, charge_work: Callable[[float], None]
    ) -> None:
        self._aggregates = aggregates
        self._columns = aggregates.means.T.copy()
        self._charge_work = charge_work
        self._rng = np.random.RandomState(0)
        self.inertia, self.centroids = self._run_lloyd(centroids)

    def try_swap(self) -> None:
        """Move a few centroids, and keep the result if it lowers the inertia."""
        self._keep_best(*self._swap_centroids(self.centroids))

    def round_solution(self, master: SparseMasterProblem) -> None:
        """Start from k candidates with large fractions and few shared points."""
        is_active = master.find_pairs(master.duals)
        is_active.data[:] = 1
        used_indices = np.flatnonzero(master.center_fractions)
        if len(used_indices) < master.k:
            return
        is_active = is_active[used_indices]
        self._charge_work(master.k * (30_000 + is_active.nnz))
        uncovered_weights = master.aggregates.weights.copy()
        total_weights = np.maximum(is_active @ uncovered_weights, 1)
        # Nearly equal candidates share a fraction, so each is scored with those that it overlaps.
        overlaps = ((is_active * uncovered_weights) @ is_active.T).tocoo()
        similarities = overlaps.data / np.maximum(*total_weights[np.array(overlaps.coords)])
        self._charge_work(overlaps.nnz * (50 + is_active.nnz / len(used_indices)))
        fractions = master.center_fractions[used_indices]
        priorities = np.bincount(
            overlaps.row, similarities**4 * fractions[overlaps.col], len(used_indices)
        )
        priorities *= self._rng.uniform(0.8, 1, len(priorities))
        chosen_indices: list[int] = []
        for _ in range(master.k):
            scores = priorities * (is_active @ uncovered_weights / total_weights) ** 3
            scores[chosen_indices] = -1
            index = int(scores.argmax())
            chosen_indices.append(index)
            uncovered_weights[is_active.indices[slice(*is_active.indptr[index : index + 2])]] = 0
        self._keep_best(*self._run_lloyd(master.candidate_centers[used_indices[chosen_indices]]))

    def _keep_best(self, inertia: float, centroids: FloatArray) -> None:
        if inertia < self.inertia:
            self.inertia = inertia
            self.centroids = centroids

    def _swap_centroids(self, centroids: FloatArray) -> tuple[float, FloatArray]:
        k = len(centroids)
        weights = self._aggregates.weights
        swap_size = self._rng.randint(min(_MAX_SWAP_SIZE, k // 3 + 1)) + 1
        distances, neighbors = self._find_nearest(centroids)
        errors = distances[0] * weights
        priorities = errors * np.bincount(neighbors[0], errors)[neighbors[0]] ** 2
        additions = np.argsort(-priorities / self._rng.exponential(size=len(errors)))[:swap_size]
        _, centroids = self._run_lloyd(
            np.vstack([centroids, self._aggregates.means[additions]]), max_rounds=1
        )

        distances, neighbors = self._find_nearest(centroids)
        savings = np.bincount(neighbors[0], (distances[1] - distances[0]) * weights, len(centroids))
        is_retained = np.ones(len(centroids), bool)
        for _ in range(swap_size):
            index = np.flatnonzero(is_retained)[savings[is_retained].argmin()]
            is_retained[index] = False
            savings[neighbors[1, neighbors[0] == index]] = np.inf  # These take over its points.
        return self._run_lloyd(centroids[is_retained])

    def _find_nearest(self, centroids: FloatArray) -> tuple[FloatArray, IntArray]:
        """Return the squared distances and indices of each point's nearest centroids, by rank."""
        self._charge_work(100_000 + (200 + 100 * len(self._columns)) * len(self._aggregates))
        ranks = range(1, min(_NEIGHBOR_COUNT, len(centroids)) + 1)
        distances, neighbors = KDTree(centroids).query(self._aggregates.means, list(ranks))
        return distances.T**2, neighbors.T.copy()

    def _run_lloyd(self, centroids: FloatArray, max_rounds: int = 8) -> tuple[float, FloatArray]:
        """Return the inertia and centroids after Lloyd's algorithm. An empty cluster stays put."""
        weights = self._aggregates.weights
        weighted_columns = self._columns * weights
        centroid_columns = centroids.T.copy()
        inertia = np.inf
        for _ in range(max_rounds):
            _, neighbors = self._find_nearest(centroid_columns.T)
            self._charge_work(_LLOYD_ITERATIONS * (40_000 + 15 * self._columns.size))
            for _ in range(_LLOYD_ITERATIONS):
                offsets = centroid_columns.take(neighbors, axis=1) - self._columns[:, None]
                distances = np.einsum("ijk,ijk->jk", offsets, offsets)
                min_distances = distances.min(axis=0)
                codes = (neighbors * (distances == min_distances)).max(axis=0)
                sizes = np.bincount(codes, weights, len(centroids))
                sums = [np.bincount(codes, column, len(centroids)) for column in weighted_columns]
                np.divide(sums, sizes, out=centroid_columns, where=sizes > 0)
            previous_inertia = inertia
            inertia = float(min_distances @ weights)
            if inertia > previous_inertia * (1 - _MIN_RELATIVE_GAIN):
                break
        return inertia, centroid_columns.T.copy()
