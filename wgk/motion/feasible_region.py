"""The positions in a plane at which one cluster satisfies a constraint."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from wgk.certification.criteria import get_criterion
from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray
from wgk.motion.constraints import (
    CLEARANCE,
    Constraint,
    compute_exclusion_spheres,
    compute_segment_distances,
)
from wgk.motion.margin_field import MarginField
from wgk.motion.poses import translate_cluster

type Mask = NDArray[np.bool_]

# Samples of a segment per obstacle radius and at most in all, for a vectorized field and otherwise.
_FAST_SEGMENT_SAMPLING = (24, 256)
_SLOW_SEGMENT_SAMPLING = (2, 6)
# Without required distances, the obstacle radii grow by this factor until they enclose the
# positions at which the criterion fails, or until the limit on steps.
_RADIUS_GROWTH_FACTOR = 1.5
_MAX_RADIUS_GROWTH_STEPS = 10
_PROBE_DIRECTIONS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])


class FeasibleRegion(ABC):
    """A subset of a plane, in which a position (x, y) is the offset ``(x, y) @ plane``.

    Attributes
    ----------
    plane : ndarray of shape (2, dim)
        An orthonormal basis. For one-dimensional data, its second row is zero.
    obstacle_centers : ndarray of shape (k - 1, 2)
    obstacle_radii : ndarray of shape (k - 1,)
        Discs that cover the infeasible positions.
    is_fast : bool
        Whether thousands of positions can be evaluated interactively.
    """

    plane: FloatArray
    obstacle_centers: FloatArray
    obstacle_radii: FloatArray
    is_fast: bool = True

    @abstractmethod
    def compute_slack(self, positions: FloatArray) -> FloatArray:
        """Return a continuous function, shape (n,), that is positive at feasible `positions`."""

    @abstractmethod
    def contains_segments(self, starts: FloatArray, ends: FloatArray) -> Mask:
        """Return whether each segment is feasible. Both arguments broadcast to shape (n, 2)."""

    def verify_position(self, position: FloatArray) -> bool:
        """Check one position without any approximation that `compute_slack` makes."""
        return bool(self.compute_slack(position[None])[0] > 0)


class SphereExterior(FeasibleRegion):
    """The positions outside the exclusion spheres of `constraint`. Segments are checked exactly."""

    def __init__(
        self, clustering: Clustering, code: int, constraint: Constraint, plane: FloatArray
    ) -> None:
        centers, radii = compute_exclusion_spheres(clustering, code, constraint)
        self.plane = plane
        self.obstacle_centers = centers @ plane.T
        self.obstacle_radii = radii * (1 + CLEARANCE)
        self._centers = centers
        # A segment between feasible positions may use up half of the clearance.
        self._min_segment_distances = radii * (1 + CLEARANCE / 2)

    def compute_slack(self, positions: FloatArray) -> FloatArray:
        from scipy.spatial.distance import cdist

        slacks: FloatArray = cdist(positions @ self.plane, self._centers) - self.obstacle_radii
        return slacks.min(axis=1)

    def contains_segments(self, starts: FloatArray, ends: FloatArray) -> Mask:
        starts, ends = np.broadcast_arrays(*np.atleast_2d(starts, ends))
        distances = compute_segment_distances(starts @ self.plane, ends @ self.plane, self._centers)
        return np.all(distances >= self._min_segment_distances, axis=1)


class CriterionRegion(FeasibleRegion):
    """The positions at which a criterion holds, by its margin field. Segments are sampled."""

    def __init__(
        self, clustering: Clustering, code: int, criterion_name: str, plane: FloatArray
    ) -> None:
        self.plane = plane
        self._criterion_name = criterion_name
        self._criterion = get_criterion(criterion_name)
        self._field = MarginField(clustering, code)
        self.is_fast = self._field.is_vectorized(criterion_name)
        is_other = np.arange(clustering.k) != code
        self.obstacle_centers = clustering.centroid_offsets[code, is_other] @ plane.T
        if self._criterion.required_distances:
            self.obstacle_radii = compute_exclusion_spheres(clustering, code, criterion_name)[1]
        else:
            self.obstacle_radii = self._estimate_radii(
                np.full(clustering.k - 1, clustering.radii.max())
            )

    def _estimate_radii(self, radii: FloatArray) -> FloatArray:
        """Grow `radii` until the criterion holds all around the bounding box of their discs."""
        lower_corner = self.obstacle_centers.min(axis=0)
        upper_corner = self.obstacle_centers.max(axis=0)
        # Probe from the obstacle that lies farthest in each direction.
        extreme_indices = (_PROBE_DIRECTIONS @ self.obstacle_centers.T).argmax(axis=1)
        origins = np.select(
            [_PROBE_DIRECTIONS < 0, _PROBE_DIRECTIONS > 0],
            [lower_corner, upper_corner],
            self.obstacle_centers[extreme_indices],
        )
        for _ in range(_MAX_RADIUS_GROWTH_STEPS):
            radii = _RADIUS_GROWTH_FACTOR * radii
            if (self.compute_slack(origins + radii.max() * _PROBE_DIRECTIONS) > 0).all():
                break
        return _RADIUS_GROWTH_FACTOR * radii

    def compute_slack(self, positions: FloatArray) -> FloatArray:
        return self._field.evaluate(self._criterion_name, positions @ self.plane) - CLEARANCE

    def contains_segments(self, starts: FloatArray, ends: FloatArray) -> Mask:
        starts, ends = np.broadcast_arrays(*np.atleast_2d(starts, ends))
        density, max_count = _FAST_SEGMENT_SAMPLING if self.is_fast else _SLOW_SEGMENT_SAMPLING
        lengths = np.linalg.norm(ends - starts, axis=1) / (self.obstacle_radii.max() or np.inf)
        counts = np.clip(np.ceil(density * lengths), 1, max_count).astype(int)
        # The samples are the midpoints of `counts[i]` equal parts of segment i.
        segment_indices = np.repeat(np.arange(len(counts)), counts)
        part_indices = np.arange(counts.sum()) - (counts.cumsum() - counts)[segment_indices]
        fractions = (part_indices + 0.5) / counts[segment_indices]
        samples = starts[segment_indices] + fractions[:, None] * (ends - starts)[segment_indices]
        is_feasible = np.ones(len(counts), dtype=bool)
        is_feasible[segment_indices[self.compute_slack(samples) <= -CLEARANCE / 2]] = False
        return is_feasible

    def verify_position(self, position: FloatArray) -> bool:
        field = self._field
        moved = translate_cluster(field.clustering, field.code, position @ self.plane)
        return self._criterion.holds(moved)
