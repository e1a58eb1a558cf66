"""The search for a better incumbent, guided by the master problem's fractional solution."""

import numpy as np
from scipy.spatial.distance import cdist

from wgk.certification.bounds.lagrangian.aggregation import Aggregates
from wgk.certification.bounds.lagrangian.master_problem import MasterProblem
from wgk.certification.bounds.local_search import run_local_search
from wgk.certification.bounds.state import SolverState
from wgk.core.validation import RELATIVE_TOLERANCE, FloatArray
from wgk.kmeans.local_search import compute_weighted_centroids, make_distance_function
from wgk.kmeans.spaces import assign_to_nearest

_MIN_COARSE_GAIN = 1e-4  # A smaller relative gain on coarse aggregates is not tried on fine ones.
_LOCAL_SEARCH_WORK_FRACTION = 1 / 8  # Of the remaining work, for one local search.
_GREEDY_ATTEMPTS = 4  # Later rounding attempts flatten the sampling weights, to explore more.
_MAX_SWAPS_PER_CLUSTER = 30  # Ends the random swaps early where each takes little work.


class PrimalHeuristic:
    """The best known centroids of `points`, of shape (n, dim), which `aggregates` summarise.

    Each public method returns whether it improved `centroids`.
    """

    def __init__(self, state: SolverState, points: FloatArray, aggregates: Aggregates) -> None:
        incumbent = state.incumbent
        self.centroids = compute_weighted_centroids(points, incumbent.weights, incumbent.codes)
        self._state = state
        self._points = points
        self._aggregates = aggregates
        self._rng = np.random.RandomState(0)
        self._inertia = np.inf
        self._coarse_inertias: dict[Aggregates, float] = {}  # The best on each coarser level.
        self._try_centroids(self.centroids, aggregates)

    def round_solution(self, master: MasterProblem, attempt_count: int) -> bool:
        """Start local searches from k candidates with large fractions and few shared points."""
        aggregates = master.aggregates
        is_active = cdist(master.candidate_centers, aggregates.means, "sqeuclidean") < master.duals
        active_weights = is_active * aggregates.weights
        total_active_weights = np.maximum(active_weights.sum(axis=1), 1)
        has_improved = False
        for attempt in range(attempt_count):
            # Per chosen centre: call overhead, and one matrix-vector product.
            self._state.charge_work(master.k * (30_000 + is_active.size / 2))
            exponent = 1 if attempt < _GREEDY_ATTEMPTS else 0.5
            chosen_indices: list[int] = []
            is_uncovered = np.ones(len(aggregates))
            while len(chosen_indices) < master.k:
                uncovered_fractions = active_weights @ is_uncovered / total_active_weights
                scores = master.center_fractions**exponent * uncovered_fractions**4 + 1e-300
                scores[chosen_indices] = 0
                chosen_indices.append(self._rng.choice(len(scores), p=scores / scores.sum()))
                is_uncovered[is_active[chosen_indices[-1]]] = 0
            initial_centroids = master.candidate_centers[chosen_indices]
            has_improved |= self._try_centroids(initial_centroids, aggregates)
        return has_improved

    def run_random_swaps(self, master: MasterProblem, work_limit: float) -> bool:
        """Repeatedly move one or two centroids to random points, and run the local search."""
        stop_at_work = self._state.remaining_work - work_limit
        points = master.aggregates.means
        has_improved = False
        for _ in range(_MAX_SWAPS_PER_CLUSTER * master.k):
            if self._state.remaining_work < stop_at_work:
                break
            centroids = self.centroids.copy()
            moved_indices = self._rng.randint(master.k, size=2)
            centroids[moved_indices] = points[self._rng.randint(len(points), size=2)]
            has_improved |= self._try_centroids(centroids, master.aggregates)
        return has_improved

    def _try_centroids(self, initial_centroids: FloatArray, aggregates: Aggregates) -> bool:
        """Run the local search, first on `aggregates`, and keep the result if it is the best."""
        inertia, centroids = self._refine_centroids(initial_centroids, aggregates)
        if aggregates is not self._aggregates:
            if aggregates not in self._coarse_inertias:
                best_inertia, _ = self._refine_centroids(self.centroids, aggregates)
                self._coarse_inertias[aggregates] = best_inertia
            if inertia > self._coarse_inertias[aggregates] * (1 - _MIN_COARSE_GAIN):
                return False
            self._coarse_inertias[aggregates] = inertia
            inertia, centroids = self._refine_centroids(centroids, self._aggregates)
        if inertia >= self._inertia * (1 - RELATIVE_TOLERANCE / 100):
            return False
        self.centroids = centroids
        self._inertia = inertia
        # Per point: 60 for building the clustering, and 2 per centroid coordinate to assign it.
        self._state.charge_work(len(self._points) * (60 + 2 * centroids.size))
        self._state.update_incumbent(assign_to_nearest(self._points, centroids)[0])
        return True

    def _refine_centroids(
        self, centroids: FloatArray, aggregates: Aggregates
    ) -> tuple[float, FloatArray]:
        """Return the local search's inertia, infinite if a cluster is empty, and its centroids."""
        k, dim = centroids.shape
        codes = assign_to_nearest(aggregates.means, centroids)[0]
        if not np.bincount(codes, minlength=k).all():
            return np.inf, centroids
        inertia, codes = run_local_search(
            self._state,
            make_distance_function(aggregates.means, aggregates.weights),
            aggregates.weights,
            codes,
            work_per_distance=dim,
            work_limit=self._state.remaining_work * _LOCAL_SEARCH_WORK_FRACTION,
        )
        return inertia, compute_weighted_centroids(aggregates.means, aggregates.weights, codes)
