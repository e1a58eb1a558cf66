"""The master problem for many clusters, where few points are active at each candidate centre.

Its pool needs thousands of candidates, which is too many for the Newton steps of `MasterProblem`.
Here each iteration stores only the pairs of a candidate and a point that can become active within a
trust region, and L-BFGS-B minimises an augmented Lagrangian over them. Any duals are valid, so all
of this is heuristic. Lengths are in the units of the projection.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from wgk.certification.bounds.lagrangian.aggregation import Aggregates
from wgk.certification.bounds.lagrangian.master_problem import select_one_per_cube
from wgk.certification.bounds.lagrangian.pricing import group_neighbors
from wgk.core.validation import FloatArray, IntArray

_BLOCK_SIZE = 96  # Neighbouring candidates that share one list of nearby points.
_ASCENT_STEPS = 4
_ASCENT_REACH = 1.6  # In multiples of a dual: farther points seldom become active during an ascent.
_RANDOM_STARTS_PER_CLUSTER = 25
_POOL_SIZE_PER_CLUSTER = 20
_EVALUATIONS_PER_ITERATION = 15
# These are in multiples of the resolution, and of each point's offset scale where it applies.
_TRUST_RADIUS = 0.7
_HINGE_HALF_WIDTH = 1.5
_CUBE_AREA = 0.02  # Candidates within one such cube count as duplicates.
_PENALTY = 2.0  # Divided by the resolution and by the inertia per cluster.


class SparseMasterProblem:
    """Duals for `aggregates`, starting from those that `centroids`, of shape (k, dim), suggest.

    Attributes
    ----------
    duals : array of shape (aggregate_count,)
    candidate_centers : array of shape (candidate_count, dim)
    center_fractions : array of shape (candidate_count,)
        The primal solution: the fraction of a centre that the relaxation puts at each candidate.
    """

    def __init__(
        self, aggregates: Aggregates, centroids: FloatArray, charge_work: Callable[[float], None]
    ) -> None:
        self.k, dim = centroids.shape
        self.aggregates = aggregates
        self.candidate_centers = centroids
        self.center_fractions = np.ones(self.k)
        self._extra_starts = centroids[:0]
        self._charge_work = charge_work
        self._columns = aggregates.means.T.copy()
        self._rng = np.random.RandomState(0)
        self._centroid_tree = KDTree(centroids)

        distances, neighbors = self._centroid_tree.query(aggregates.means, 2)
        nearest_distances, second_distances = distances.T**2
        codes = neighbors[:, 0]
        weights = aggregates.weights
        # At the optimum, the pricing objective is what one more cluster would save: about this.
        self._objective_scale = (nearest_distances @ weights or 1.0) / self.k * min(2 / dim, 1)
        self._level = self._objective_scale
        cluster_weights = np.bincount(codes, weights, self.k)
        self._cluster_offset_scales = self._objective_scale / cluster_weights.clip(min=1)
        self._offset_scales = self._cluster_offset_scales[codes]
        self.duals: FloatArray = np.minimum(
            nearest_distances + self._offset_scales, second_distances
        )

    def add_starts(self, positions: FloatArray) -> None:
        """Have the next `update_pool` also ascend from `positions`, of shape (start_count, dim)."""
        self._extra_starts = positions.reshape(-1, len(self._columns))

    def update_pool(self, resolution: float) -> None:
        """Add local maxima of the pricing objective to the pool, and drop low unused ones."""
        points = self.aggregates.means
        start_count = _RANDOM_STARTS_PER_CLUSTER * self.k
        probabilities = self._offset_scales * self.aggregates.weights  # Equal for all clusters.
        sample = self._rng.choice(len(points), start_count, p=probabilities / probabilities.sum())
        jitter = self._rng.standard_normal((start_count, points.shape[1]))
        random_starts = points[sample] + jitter * np.sqrt(self._offset_scales[sample, None]) / 4
        starts = np.vstack([self.candidate_centers, self._extra_starts, random_starts])
        self._extra_starts = starts[:0]
        start_objectives, maxima, max_objectives = self._run_local_ascent(starts)

        pool_count = len(self.candidate_centers)
        centers = np.vstack([self.candidate_centers, maxima])
        fractions = np.append(self.center_fractions, np.zeros(len(maxima)))
        objectives = np.append(start_objectives[:pool_count], max_objectives)
        order = np.argsort(-objectives, kind="stable")
        local_scales = self._cluster_offset_scales[self._centroid_tree.query(centers[order])[1]]
        cube_sides = 2 ** np.rint(np.log2(_CUBE_AREA * resolution * local_scales) / 2)
        best_indices = order[select_one_per_cube(centers[order], cube_sides[:, None])]
        retained_indices = np.union1d(
            best_indices[: _POOL_SIZE_PER_CLUSTER * self.k], np.flatnonzero(fractions)
        )
        self._charge_work(1000 * len(centers))
        self.candidate_centers = centers[retained_indices]
        self.center_fractions = fractions[retained_indices]

    def improve_duals(self, resolution: float) -> None:
        """Optimise the duals over the pool. `resolution` scales the trust region and smoothing."""
        weights = self.aggregates.weights
        half_widths = _HINGE_HALF_WIDTH * resolution * self._offset_scales
        radii = _TRUST_RADIUS * resolution * self._offset_scales
        slopes = self.find_pairs(self.duals + radii + half_widths)
        indices = slopes.indices.astype(np.intp)
        # A hinge is quadratic for arguments from 0 to 1, in units of twice its half-width.
        breakpoints = slopes.data / (2 * half_widths[indices]) - 0.5
        hinges = slopes.copy()
        transposed_slopes = slopes.T  # Shares the data.
        hinge_weights = 2 * half_widths * weights
        penalty = _PENALTY / (resolution * self._objective_scale)
        # The variables are scaled so that the curvature is about equal in all of them.
        dual_units = np.sqrt(self._offset_scales / weights)
        level_unit = np.sqrt(self._objective_scale / self.k) / 4

        def evaluate(variables: FloatArray) -> tuple[float, FloatArray, FloatArray]:
            # Call overhead, the quasi-Newton update per point, and the passes over the pairs.
            self._charge_work(150_000 + 120 * len(weights) + 5 * len(indices))
            duals = variables[:-1] * dual_units
            level = variables[-1] * level_unit
            arguments = (duals / (2 * half_widths)).take(indices, out=hinges.data, mode="clip")
            arguments -= breakpoints
            np.clip(arguments, 0, 1, out=slopes.data)
            arguments -= slopes.data / 2
            arguments *= slopes.data
            violations = hinges @ hinge_weights - level
            fractions = np.maximum(self.center_fractions + penalty * violations, 0)
            value = self.k * level - duals @ weights + fractions @ fractions / (2 * penalty)
            dual_gradient = (transposed_slopes @ fractions - 1) * weights * dual_units
            return (
                value,
                np.append(dual_gradient, (self.k - fractions.sum()) * level_unit),
                fractions,
            )

        start = np.append(self.duals / dual_units, self._level / level_unit)
        max_steps = np.append(radii / dual_units, np.inf)
        solution = minimize(
            lambda variables: evaluate(variables)[:2],
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(start - max_steps, start + max_steps),
            options={"maxfun": _EVALUATIONS_PER_ITERATION, "maxcor": 5, "ftol": 0, "gtol": 0},
        )
        self._charge_work(2000 * len(weights))  # SciPy converts the bounds one by one.
        self.center_fractions = evaluate(solution.x)[2]
        self.duals = solution.x[:-1] * dual_units
        self._level = solution.x[-1] * level_unit

    def find_pairs(self, max_distances: FloatArray) -> csr_array:
        """Return the squared distances, by candidate and point, below each point's limit."""
        rows = []
        columns = []
        values = []
        for group, nearby in self._iter_blocks(self.candidate_centers, max_distances):
            distances = cdist(
                self.candidate_centers[group], self.aggregates.means[nearby], "sqeuclidean"
            )
            group_indices, nearby_indices = np.nonzero(distances < max_distances[nearby])
            self._charge_work(5 * distances.size + 40 * len(group_indices))
            rows.append(group[group_indices])
            columns.append(nearby[nearby_indices])
            values.append(distances[group_indices, nearby_indices])
        return csr_array(
            (np.concatenate(values), (np.concatenate(rows), np.concatenate(columns))),
            shape=(len(self.candidate_centers), len(max_distances)),
        )

    def _iter_blocks(
        self, positions: FloatArray, max_distances: FloatArray
    ) -> Iterator[tuple[IntArray, IntArray]]:
        """Yield groups of `positions`, each with the points within `max_distances` of its box."""
        for group in group_neighbors(positions, _BLOCK_SIZE):
            self._charge_work(150_000 + 4 * self._columns.size)
            low = positions[group].min(axis=0)[:, None]
            high = positions[group].max(axis=0)[:, None]
            box_distances = ((self._columns - self._columns.clip(low, high)) ** 2).sum(axis=0)
            yield group, np.flatnonzero(box_distances < max_distances)

    def _run_local_ascent(self, starts: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return the objectives at `starts`, and the positions and objectives after the ascent."""
        start_objectives = np.zeros(len(starts))
        maxima = starts.copy()
        max_objectives = np.zeros(len(starts))
        for group, nearby in self._iter_blocks(starts, _ASCENT_REACH * self.duals):
            points = self.aggregates.means[nearby]
            weights = self.aggregates.weights[nearby]
            duals = self.duals[nearby]
            # The product of (c, 1, |c|²) with these rows is λ − |x − c|², and summing them over
            # the active points gives both the mean and the objective.
            coefficients = np.column_stack(
                [2 * points, duals - (points**2).sum(axis=1), -np.ones(len(points))]
            )
            weighted_coefficients = coefficients * weights[:, None]
            lifted = np.column_stack([starts[group], np.ones((len(group), 2))])
            for step in range(_ASCENT_STEPS + 1):
                self._charge_work(30_000 + 2 * len(group) * len(nearby))
                lifted[:, -1] = (lifted[:, :-2] ** 2).sum(axis=1)
                sums = (lifted @ coefficients.T > 0).astype(float) @ weighted_coefficients
                max_objectives[group] = (sums * lifted).sum(axis=1)
                if step == 0:
                    start_objectives[group] = max_objectives[group]
                maxima[group] = lifted[:, :-2]
                np.divide(sums[:, :-2], -2 * sums[:, -1:], lifted[:, :-2], where=sums[:, -1:] < 0)
        return start_objectives, maxima, max_objectives
