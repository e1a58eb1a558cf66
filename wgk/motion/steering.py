"""Limit a requested translation or rotation of one cluster so that a constraint keeps holding."""

from functools import cached_property

import numpy as np

from wgk.certification.criteria import get_criterion
from wgk.core.clustering import Clustering
from wgk.core.polylines import compute_arc_lengths
from wgk.core.validation import FloatArray
from wgk.motion.constraints import Constraint, compute_required_distances, slide_toward
from wgk.motion.feasible_region import CriterionRegion, FeasibleRegion, SphereExterior
from wgk.motion.planning import PathPlanner
from wgk.motion.poses import (
    Pose,
    apply_poses,
    get_rotation_parameters,
    make_rotation_matrix,
    translate_cluster,
)

# A rotation is checked at this interval, in radians, and the first failure is then bisected.
_ROTATION_STEP = 0.05
_ROTATION_BISECTIONS = 4


class TranslationSteering:
    """Steer one cluster within a plane, around whatever would violate a constraint.

    An instance keeps its roadmap of the plane, so one instance should serve a whole drag.

    Parameters
    ----------
    clustering : Clustering
        A clustering of points. Offsets are relative to it, and it may violate `constraint`.
    code : int
        The code of the cluster that moves.
    constraint : float or str
        A minimum gap between the bounding balls, or the name of a criterion. A criterion that
        holds at the start of a path holds at every vertex. One that fails, but has required
        distances, keeps the cluster from moving closer to a neighbour.
    plane : ndarray of shape (2, dim)
        An orthonormal basis of the plane to which the motion is confined.
    """

    def __init__(
        self, clustering: Clustering, code: int, constraint: Constraint, plane: FloatArray
    ) -> None:
        self._clustering = clustering
        self._code = code
        self._constraint = constraint
        self._plane = plane

    @cached_property
    def _sphere_planner(self) -> PathPlanner:
        region = SphereExterior(self._clustering, self._code, self._constraint, self._plane)
        return PathPlanner(region)

    @cached_property
    def _criterion_planner(self) -> PathPlanner:
        region = CriterionRegion(self._clustering, self._code, str(self._constraint), self._plane)
        return PathPlanner(region)

    def find_path(
        self, start: FloatArray, target: FloatArray, max_length: float = np.inf
    ) -> FloatArray:
        """Return a short path to `target`, or else to the nearest reachable offset.

        Parameters
        ----------
        start, target : ndarray of shape (dim,)
            The present and the requested offset, both in the plane.
        max_length : float
            The length at which to cut the path, so that repeated calls animate the motion.

        Returns
        -------
        ndarray of shape (n_vertices, dim)
            The vertices after `start`, as displacements from it; one zero vertex if it cannot move.
        """
        moved = translate_cluster(self._clustering, self._code, start)
        start_position = self._plane @ start
        criterion = get_criterion(self._constraint) if isinstance(self._constraint, str) else None
        if criterion and not criterion.is_spherical and criterion.holds(moved):
            planner = self._criterion_planner
        elif criterion and criterion.required_distances is None:
            return (target - start)[None]
        elif self._sphere_planner.region.contains_segments(start_position, start_position)[0]:
            planner = self._sphere_planner
        else:
            # The cluster is inside an exclusion sphere, so it has no feasible region to plan in.
            displacement = target - start
            return slide_toward(
                moved, self._code, displacement, self._constraint, plane=self._plane
            )
        if not planner.region.obstacle_radii.any():
            return (target - start)[None]
        vertices = planner.plan_path(start_position, self._plane @ target)
        vertices = _truncate_path(planner.region, vertices, max_length)
        return (vertices[min(1, len(vertices) - 1) :] - start_position) @ self._plane


def _truncate_path(region: FeasibleRegion, vertices: FloatArray, max_length: float) -> FloatArray:
    """Cut a polyline at `max_length`, and before any vertex that fails the exact check."""
    arc_lengths = compute_arc_lengths(vertices)
    if arc_lengths[-1] > max_length:
        end = np.array([np.interp(max_length, arc_lengths, column) for column in vertices.T])
        vertices = vertices[: np.searchsorted(arc_lengths, max_length) + 1].copy()
        # A segment can graze the boundary between its samples. It is then followed to its end.
        if region.verify_position(end):
            vertices[-1] = end
    for index in range(1, len(vertices)):
        if not region.verify_position(vertices[index]):
            return vertices[:index]
    return vertices


def constrain_rotation(
    clustering: Clustering, code: int, rotation: FloatArray, constraint: Constraint
) -> FloatArray:
    """Return the initial part of `rotation`, shape (dim, dim), over which a criterion holds.

    `rotation` is returned whole if `constraint` is a gap between the bounding balls, which no
    rotation changes, or a criterion that already fails.
    """
    if not isinstance(constraint, str):
        return rotation
    criterion = get_criterion(constraint)
    if not criterion.holds(clustering):
        return rotation
    if criterion.required_distances:
        required_distances = compute_required_distances(clustering, constraint)[code]
        if np.delete(clustering.centroid_distances[code] > required_distances, code).all():
            return rotation  # At these distances the criterion holds under every rotation.
    parameters = np.array(get_rotation_parameters(rotation))
    dim = len(rotation)

    def interpolate_rotation(fraction: float) -> FloatArray:
        matrix = make_rotation_matrix(fraction * parameters, dim)
        return np.eye(dim) if matrix is None else matrix

    def holds_at(fraction: float) -> bool:
        pose = Pose(np.zeros(dim), interpolate_rotation(fraction))
        return criterion.holds(apply_poses(clustering, {code: pose}))

    lower = 0.0
    for upper in np.linspace(0, 1, 2 + int(np.linalg.norm(parameters) / _ROTATION_STEP))[1:]:
        if not holds_at(upper):
            for _ in range(_ROTATION_BISECTIONS):
                midpoint = (lower + upper) / 2
                if holds_at(midpoint):
                    lower = midpoint
                else:
                    upper = midpoint
            return interpolate_rotation(lower)
        lower = upper
    return rotation
