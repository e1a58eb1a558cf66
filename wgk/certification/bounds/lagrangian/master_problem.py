"""The restricted master problem, which finds good duals. Any duals are valid, so it is heuristic.

For the bound to meet the inertia of a clustering, each dual must lie between the point's squared
distances to its nearest and its second nearest centroid. A dual is therefore the first of these
plus a dual offset, and the bound is the inertia, plus the offsets, less k times the maximum pricing
objective. That is maximised over a pool of candidate centres, which local ascent extends.

Lengths are in the units of the projection, where the inertia is about 1 per point. A gap is a
fraction of the inertia.
"""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from wgk.certification.bounds.lagrangian.aggregation import Aggregates
from wgk.certification.bounds.lagrangian.interior_point import BarrierProblem, Iterate
from wgk.core.validation import FloatArray, IntArray

MAX_NEW_CANDIDATES = 60  # Taken from one pricing run, so that they do not flood the pool.
_RANDOM_START_COUNT = 60  # Data points to ascend from per iteration; half as many near centroids.
_INITIAL_POOL_SIZE = 120  # Candidates kept between iterations, besides four per cluster.
_MAX_POOL_SIZE = 600  # A Newton step is cubic in the pool size.
_MAX_POOL_PAIRS = 2_500_000  # Candidates × aggregates: arrays of 20 MB.
_BLOCK_PAIRS = 100_000  # Candidates × points that are evaluated together, within the CPU cache.
_INITIAL_BARRIER_PARAMETER = 0.1
_MIN_RESTART_BARRIER_PARAMETER = 0.003  # Leaves the duals slack to adapt after a restart.
# The proximal term keeps the duals near their last values. Without it they overfit the pool.
_MIN_PROXIMAL_WEIGHT = 0.3
_MAX_PROXIMAL_WEIGHT = 10
_TOTAL_BARRIER_WEIGHT = 30.0  # The offsets' lower bounds together weigh as this many candidates.


def evaluate_pricing_objective(
    points: FloatArray, weights: FloatArray, duals: FloatArray, candidate_centers: FloatArray
) -> FloatArray:
    """Return Σ weight · max(dual − squared distance, 0), of shape (candidate_count,)."""
    objectives = np.empty(len(candidate_centers))
    block_size = _BLOCK_PAIRS // len(points) + 1
    for start in range(0, len(candidate_centers), block_size):
        block = slice(start, start + block_size)
        terms = cdist(candidate_centers[block], points, "sqeuclidean")
        np.subtract(duals, terms, out=terms)
        objectives[block] = np.maximum(terms, 0, out=terms) @ weights
    return objectives


class MasterProblem:
    """Duals for a set of aggregates, improved one column generation iteration at a time.

    Attributes
    ----------
    candidate_centers : array of shape (candidate_count, dim)
        The pool. Its first k rows are the incumbent's centroids.
    center_fractions : array of shape (candidate_count,)
        The primal solution: the fraction of a centre that the relaxation puts at each candidate.
    inertia : float
        The inertia of `centroids` on the aggregated points.
    """

    def __init__(
        self, aggregates: Aggregates, centroids: FloatArray, charge_work: Callable[[float], None]
    ) -> None:
        self.k = len(centroids)
        self.candidate_centers = centroids
        self.center_fractions = np.ones(self.k)
        self.barrier_parameter = _INITIAL_BARRIER_PARAMETER
        self._charge_work = charge_work
        self._pool_gap = np.inf  # The gap over the pool alone, after the last solve.
        self._pool_gap_decrease = np.inf
        self._pool_size = float(_INITIAL_POOL_SIZE)
        self._proximal_weight = _MIN_PROXIMAL_WEIGHT
        self._rng = np.random.RandomState(0)
        self.restart(aggregates, centroids)

    @property
    def duals(self) -> FloatArray:
        """The current duals, of shape (aggregate_count,)."""
        return self._nearest_distances + self._dual_offsets

    def restart(
        self, aggregates: Aggregates, centroids: FloatArray, duals: FloatArray | None = None
    ) -> None:
        """Switch to other aggregates or centroids, keeping the pool and starting from `duals`."""
        self.aggregates = aggregates
        self.centroids = centroids
        weights = aggregates.weights
        self._max_pool_size = np.clip(
            _MAX_POOL_PAIRS / len(aggregates), _INITIAL_POOL_SIZE, _MAX_POOL_SIZE
        )
        self._pool_size = min(self._pool_size, self._max_pool_size)

        squared_distances = cdist(aggregates.means, centroids, "sqeuclidean")
        self._codes = squared_distances.argmin(axis=1)
        self._nearest_distances, second_distances = np.sort(squared_distances, axis=1)[:, :2].T
        self.inertia = float(self._nearest_distances @ weights + aggregates.scatter)

        # The offset at which one cluster's pricing objective would equal the whole inertia.
        offset_scales = self.inertia / np.bincount(self._codes, weights)[self._codes]
        self._max_offsets = np.clip(
            second_distances - self._nearest_distances, 1e-12, 2 * offset_scales
        )
        default_offsets = np.minimum(self._max_offsets / 2, offset_scales / self.k)
        # These weights put the barrier's minimum at the default offsets, up to a ratio of 10.
        lower_weights = _TOTAL_BARRIER_WEIGHT * weights / weights.sum()
        upper_weights = lower_weights * np.minimum(self._max_offsets / default_offsets - 1, 10)
        self._barrier_weights = np.array([lower_weights, upper_weights])
        self._bound_multipliers: FloatArray | None = None
        self._dual_offsets = default_offsets

        if duals is not None:  # A warm start, moved into the interior.
            self._dual_offsets = np.clip(
                duals - self._nearest_distances, default_offsets / 20, self._max_offsets * 0.95
            )
            self.candidate_centers = np.vstack([centroids, self.candidate_centers])
            self.center_fractions = np.append(np.full(self.k, 0.5), self.center_fractions / 2)
            self.barrier_parameter = max(self.barrier_parameter, _MIN_RESTART_BARRIER_PARAMETER)
            self._pool_gap = np.inf

    def compute_equalized_duals(self) -> tuple[FloatArray, float]:
        """Return nearby duals that give all centroids one pricing objective, and its value."""
        codes = self._codes
        weights = self.aggregates.weights
        offsets = self._dual_offsets
        slacks = self._max_offsets - offsets
        objectives = np.bincount(codes, offsets * weights, self.k)[codes]
        target = float(offsets @ weights / self.k)
        increments = slacks * (target - objectives) / np.bincount(codes, slacks * weights)[codes]
        offsets = np.where(objectives > target, offsets * target / objectives, offsets + increments)
        return self._nearest_distances + offsets, target

    def evaluate_candidates(
        self, duals: FloatArray, candidate_centers: FloatArray, aggregates: Aggregates | None = None
    ) -> FloatArray:
        """Return each candidate's pricing objective on `aggregates`, or on the current ones."""
        aggregates = aggregates or self.aggregates
        candidate_count, dim = candidate_centers.shape
        # Per candidate and point: 2 for the hinge, and 0.5 for each coordinate.
        self._charge_work(candidate_count * len(duals) * (2 + dim / 2))
        return evaluate_pricing_objective(
            aggregates.means, aggregates.weights, duals, candidate_centers
        )

    def find_violating_centers(self, duals: FloatArray, threshold: float) -> FloatArray:
        """Return the best candidates above `threshold` that a thorough local ascent finds.

        This heuristic often saves a run of the exact pricing solver.
        """
        points = self.aggregates.means
        dim = points.shape[1]
        # More dimensions have more local maxima, and need longer ascents.
        pair_count = min(25 * dim**2, 600)
        step_count = 3 + min(2 * dim, 12)
        pair_midpoints = points[self._rng.randint(len(points), size=(2, pair_count))].mean(axis=0)
        for starts in (self.candidate_centers, self._sample_near_centroids(200), pair_midpoints):
            maxima = self._run_local_ascent(duals, starts, step_count)
            objectives = self.evaluate_candidates(duals, maxima)
            if objectives.max() > threshold:
                break
        violating_count = min(np.count_nonzero(objectives > threshold), MAX_NEW_CANDIDATES)
        return maxima[np.argsort(-objectives)[:violating_count]]

    def update_pool(self, extra_starts: FloatArray) -> float:
        """Add the best local maxima of the pricing objective to the pool, and drop unused ones.

        Returns the gap that the current duals leave, assuming that no candidate is better.
        """
        points = self.aggregates.means
        duals = self.duals
        ranking = np.argsort(-self.center_fractions, kind="stable")
        random_starts = points[self._rng.randint(len(points), size=_RANDOM_START_COUNT)]
        nearby_starts = self._sample_near_centroids(_RANDOM_START_COUNT // 2)
        pool_starts = self.candidate_centers[ranking[: int(self._pool_size / 2) + self.k]]
        starts = np.vstack([extra_starts, pool_starts, random_starts, nearby_starts])
        maxima = self._run_local_ascent(duals, starts)
        objectives = self.evaluate_candidates(duals, maxima)

        # Candidates closer together than the smoothing can resolve would only fill up the pool.
        cube_side = max(np.sqrt(min(self.barrier_parameter, 0.01)), 1e-8)
        ranking = ranking[select_one_per_cube(self.candidate_centers[ranking], cube_side)]
        retained_indices = np.union1d(
            np.arange(self.k), ranking[: int(self._pool_size) + 4 * self.k]
        )
        retained_centers = self.candidate_centers[retained_indices]
        new_indices = np.flatnonzero(cdist(maxima, retained_centers).min(axis=1) > 1e-8)
        new_indices = new_indices[np.argsort(-objectives[new_indices], kind="stable")]
        new_indices = new_indices[select_one_per_cube(maxima[new_indices], cube_side)]
        new_indices = new_indices[: int(0.4 * self._pool_size) + self.k]

        self.candidate_centers = np.vstack([retained_centers, maxima[new_indices]])
        self.center_fractions = np.append(
            self.center_fractions[retained_indices], np.zeros(len(new_indices))
        )
        return self._compute_gap(objectives.max())

    def has_converged(self, gap: float, tolerance: float) -> bool:
        """Return whether more iterations are unlikely to reduce `gap` by much.

        `tolerance` is a reduction that is negligible where aggregation already rules out a proof.
        """
        expected_change = max(abs(gap - self._pool_gap), 3 * self._pool_gap_decrease)
        aggregation_error = self.aggregates.scatter / self.inertia
        if aggregation_error:
            negligible_change = max(gap / 3, aggregation_error / 10, tolerance)
            return max(expected_change, self.barrier_parameter) < negligible_change
        if self.barrier_parameter < 1e-12:
            return True
        return self.barrier_parameter < gap / 20 and expected_change < gap / 10

    def improve_duals(self, gap: float) -> None:
        """Optimise the duals over the pool, given the `gap` that `update_pool` returned."""
        self._adapt_parameters(gap)
        squared_distances = cdist(self.candidate_centers, self.aggregates.means, "sqeuclidean")
        problem = BarrierProblem(
            breakpoints=squared_distances - self._nearest_distances,
            max_offsets=self._max_offsets,
            weights=self.aggregates.weights,
            barrier_weights=self._barrier_weights,
            k=self.k,
            barrier_parameter=self.barrier_parameter,
            charge_work=self._charge_work,
        )
        # Large duals have farther to move, so they are penalised less.
        proximal_weights = self._proximal_weight / np.maximum(self.duals / 3, 1)
        start = Iterate(self._dual_offsets, self.center_fractions, self._bound_multipliers)
        solution = problem.solve(start, proximal_weights)
        self._dual_offsets = solution.dual_offsets
        self.center_fractions = solution.center_fractions
        self._bound_multipliers = solution.bound_multipliers

        objectives = self.evaluate_candidates(self.duals, self.candidate_centers)
        pool_gap = self._compute_gap(objectives.max())
        self._pool_gap_decrease = self._pool_gap - pool_gap
        self._pool_gap = pool_gap

    def _adapt_parameters(self, gap: float) -> None:
        """Reduce the barrier if the pool predicted `gap` well, or else stabilise the duals."""
        prediction_error = gap - self._pool_gap
        if prediction_error >= self.barrier_parameter:
            self.barrier_parameter = max(
                0.85 * self.barrier_parameter,
                min(1.5 * self.barrier_parameter, 0.3 * prediction_error),
            )
            if len(self.candidate_centers) > self._pool_size:
                self._pool_size = min(self._pool_size * 1.1, self._max_pool_size)
                self._proximal_weight = min(self._proximal_weight * 1.6, _MAX_PROXIMAL_WEIGHT)
        elif np.isfinite(prediction_error):
            self.barrier_parameter *= 0.4
            self._proximal_weight = max(self._proximal_weight / 1.3, _MIN_PROXIMAL_WEIGHT)

    def _run_local_ascent(
        self, duals: FloatArray, starts: FloatArray, step_count: int = 4
    ) -> FloatArray:
        """Ascend the pricing objective by moving each start to the mean of its active points.

        Returns the distinct positions after the first and the last step, and the centroids.
        """
        points = self.aggregates.means
        dim = points.shape[1]
        ones = np.ones(len(duals))
        # The product of (c, 1, |c|²) with these columns is λ − |x − c|².
        term_coefficients = np.vstack([2 * points.T, duals - (points**2).sum(axis=1), -ones])
        weighted_points = np.column_stack([points, ones]) * self.aggregates.weights[:, None]
        positions = starts
        history = []
        for _ in range(step_count):
            # Call overhead, and per start and point 2 for the test and 0.1 per coordinate in BLAS.
            self._charge_work(80_000 + len(positions) * len(duals) * (2 + dim / 10))
            lifted_positions = np.column_stack(
                [positions, np.ones(len(positions)), (positions**2).sum(axis=1)]
            )
            sums = (lifted_positions @ term_coefficients > 0) @ weighted_points
            sums = sums[sums[:, -1] > 0]
            positions = _drop_duplicates(sums[:, :-1] / sums[:, -1:])
            history.append(positions)
        return _drop_duplicates(np.vstack([history[0], history[-1], self.centroids]))

    def _sample_near_centroids(self, sample_count: int) -> FloatArray:
        """Sample positions at many scales around the centroids, where local maxima are dense."""
        offsets = self._rng.standard_normal((sample_count, self.centroids.shape[1]))
        offsets *= 10 ** self._rng.uniform(-2.5, -0.5, (sample_count, 1))
        axis_scales = np.minimum(self.aggregates.means.std(axis=0), 1)
        return self.centroids[np.arange(sample_count) % self.k] + offsets * axis_scales

    def _compute_gap(self, max_objective: float) -> float:
        offset_sum = self._dual_offsets @ self.aggregates.weights
        return float(self.k * max_objective - offset_sum) / self.inertia


def select_one_per_cube(positions: FloatArray, cube_side: float | FloatArray) -> IntArray:
    """Return the index of the first position in each cube of a grid, in increasing order."""
    hash_keys = np.floor(positions / cube_side) @ np.cos(np.arange(positions.shape[1]))
    return np.sort(np.unique(hash_keys, return_index=True)[1])


def _drop_duplicates(positions: FloatArray) -> FloatArray:
    return positions[select_one_per_cube(positions, 1e-9)]
