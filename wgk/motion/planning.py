"""Paths through a feasible region, to a target or to the reachable position nearest to it."""

from functools import cached_property

import numpy as np

from wgk.core.validation import FloatArray
from wgk.motion.feasible_region import FeasibleRegion
from wgk.motion.roadmap import Roadmap

# Positions are resolved to this fraction of the largest obstacle radius, far below a pixel.
_RELATIVE_TOLERANCE = 1e-5
# (Samples per step, steps) of a line search and of the search along the boundary, for a region
# that is fast to evaluate and for one that is not.
_FAST_LINE_SEARCH = (24, 5)
_SLOW_LINE_SEARCH = (4, 5)
_FAST_BOUNDARY_SEARCH = (9, 3)
_SLOW_BOUNDARY_SEARCH = (3, 2)
# Sideways displacements of a segment's midpoint, as fractions of its length. They take a short
# step around a curved boundary without a graph search.
_BEND_FRACTIONS = np.array([0.02, -0.02, 0.1, -0.1, 0.3, -0.3])
# Distances, in tolerances, by which a goal retreats if the approximate field admits it wrongly.
_RETREAT_DISTANCES = (0, *4.0 ** np.arange(1, 7))


class PathPlanner:
    """Plan paths in `region`. The roadmap is built when a path is first blocked."""

    def __init__(self, region: FeasibleRegion) -> None:
        self.region = region
        self._tolerance = _RELATIVE_TOLERANCE * float(region.obstacle_radii.max())

    @cached_property
    def _roadmap(self) -> Roadmap:
        return Roadmap(self.region)

    def plan_path(self, start: FloatArray, target: FloatArray) -> FloatArray:
        """Return a polyline, shape (n_vertices, 2), that begins at the feasible position `start`.

        It ends at `target` if that is reachable, and otherwise at the nearest reachable position.
        """
        is_target_feasible = self.region.compute_slack(target[None])[0] > 0
        if is_target_feasible and (path := self._connect(start, target)) is not None:
            return path

        def measure_distance(position: FloatArray) -> float:
            return float(np.linalg.norm(position - target))

        contact = self._advance_to_boundary(start, target)
        nodes = self._roadmap.find_reachable_nodes(self._roadmap.find_visible_nodes(start))
        candidates = np.vstack([contact, nodes])
        nearest = candidates[np.linalg.norm(candidates - target, axis=1).argmin()]
        # A goal must gain more than the tolerance, so that repeated calls come to rest.
        max_distance = measure_distance(contact) - self._tolerance
        for goal in (self._search_boundary(nearest, target), nearest):
            verified_goal = self._retreat_until_verified(goal, target)
            if verified_goal is None or measure_distance(verified_goal) > max_distance:
                continue
            if (path := self._connect(start, verified_goal)) is not None:
                return path
        verified_contact = self._retreat_until_verified(contact, target)
        if verified_contact is None or measure_distance(verified_contact) > measure_distance(start):
            return start[None]
        return np.array([start, verified_contact])

    def _connect(self, start: FloatArray, end: FloatArray) -> FloatArray | None:
        """Return a feasible polyline between two feasible positions, or None if none is found."""
        region = self.region
        if region.contains_segments(start, end)[0]:
            return np.array([start, end])
        if np.linalg.norm(end - start) < 8 * self._roadmap.cell_size:
            bends = (start + end) / 2 + np.outer(_BEND_FRACTIONS, _rotate_left(end - start))
            bends = bends[region.compute_slack(bends) > 0]
            bends = bends[region.contains_segments(start, bends)]
            bends = bends[region.contains_segments(bends, end)]
            if len(bends):
                return np.array([start, bends[0], end])
        return self._roadmap.find_path(start, end)

    def _advance_to_boundary(self, start: FloatArray, end: FloatArray) -> FloatArray:
        """Return the last position on a segment before it first leaves the region."""
        sample_count, step_count = _FAST_LINE_SEARCH if self.region.is_fast else _SLOW_LINE_SEARCH
        origin = start
        for _ in range(step_count):
            samples = np.linspace(start, end, sample_count + 1)
            infeasible_indices = np.flatnonzero(self.region.compute_slack(samples[1:]) <= 0)
            if not infeasible_indices.size:
                start = end
                break
            start, end = samples[infeasible_indices[0] :][:2]
            if np.linalg.norm(end - start) < self._tolerance:
                break
        # The samples can step over a small obstacle.
        return start if self.region.contains_segments(origin, start)[0] else origin

    def _search_boundary(self, position: FloatArray, target: FloatArray) -> FloatArray:
        """Return the feasible position nearest to `target`, within about a cell of `position`.

        Each step samples parallel lines that run toward `target`, interpolates the zero of the
        slack on each, and narrows the search to the zero that is nearest to `target`.
        """
        region = self.region
        sample_count, step_count = (
            _FAST_BOUNDARY_SEARCH if region.is_fast else _SLOW_BOUNDARY_SEARCH
        )
        outward = _normalize(position - target)
        fractions = np.linspace(-1, 1, sample_count)
        # Shape (line, sample along the line, 2).
        pattern = fractions[:, None, None] * _rotate_left(outward) + fractions[:, None] * outward
        half_width = 1.5 * self._roadmap.cell_size
        center = position
        for _ in range(step_count):
            samples = center + half_width * pattern
            slacks = region.compute_slack(samples.reshape(-1, 2)).reshape(samples.shape[:2])
            lines, steps = np.nonzero((slacks[:, :-1] <= 0) & (slacks[:, 1:] > 0))
            if not lines.size:
                break
            inner = samples[lines, steps]
            outer = samples[lines, steps + 1]
            weights = slacks[lines, steps] / (slacks[lines, steps] - slacks[lines, steps + 1])
            zeros = inner + weights[:, None] * (outer - inner)
            best_index = np.linalg.norm(zeros - target, axis=1).argmin()
            center = zeros[best_index]
            bracket = outer[best_index], inner[best_index]
            half_width /= max((sample_count - 1) / 2, 2)
        return position if center is position else self._advance_to_boundary(*bracket)

    def _retreat_until_verified(self, goal: FloatArray, target: FloatArray) -> FloatArray | None:
        """Move `goal` away from `target` until the exact check passes; None if it never does."""
        step = self._tolerance * _normalize(goal - target)
        positions = (goal + distance * step for distance in _RETREAT_DISTANCES)
        return next(filter(self.region.verify_position, positions), None)


def _rotate_left(vector: FloatArray) -> FloatArray:
    return np.array([-vector[1], vector[0]])


def _normalize(vector: FloatArray) -> FloatArray:
    return vector / (np.linalg.norm(vector) or 1.0)
