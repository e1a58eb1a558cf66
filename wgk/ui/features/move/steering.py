"""The step that a cluster takes toward the pointer while Keep the gap is on."""

import numpy as np

from wgk.core.clustering import Clustering
from wgk.motion.poses import Pose, make_pose, translate_cluster
from wgk.motion.steering import TranslationSteering, constrain_rotation
from wgk.ui.features.move.context import EditorContext
from wgk.ui.features.move.props import EvaluationRequest

# The steps of one drag lie in the same plane to this many decimals of the largest radius.
_PLANE_DECIMALS = 8


def steer_cluster(
    context: EditorContext, request: EvaluationRequest, clustering: Clustering, code: int
) -> list[Pose] | None:
    """Return the poses toward the request's target that keep its constraint; None without both.

    `clustering` has the request's poses applied. A gesture translates or rotates, never both.
    """
    constraint = request.constraint
    if constraint is None or request.target is None or request.plane is None:
        return None
    start = context.parse_poses(request.poses).get(code) or make_pose(clustering)
    target = context.parse_pose(request.target)
    if (target.offset == start.offset).all():
        if target.rotation is None:
            return [start]
        start_rotation = np.eye(len(start.offset)) if start.rotation is None else start.rotation
        rotation = target.rotation @ start_rotation.T
        rotation = constrain_rotation(clustering, code, rotation, constraint)
        return [Pose(start.offset, rotation @ start_rotation)]

    plane = np.array(request.plane) @ context.projection.axes.T
    plane_offset = start.offset @ plane.T @ plane
    normal_offset = (start.offset - plane_offset) / (clustering.radii.max() or 1)
    # The key omits the position within the plane, which does not affect the feasible region.
    key = (
        constraint,
        str(request.plane),
        tuple(normal_offset.round(_PLANE_DECIMALS)),
        code,
        str([pose.rotation if index == code else pose for index, pose in enumerate(request.poses)]),
    )

    def create_steering() -> TranslationSteering:
        clustering_at_origin = translate_cluster(clustering, code, -plane_offset)
        return TranslationSteering(clustering_at_origin, code, constraint, plane)

    displacements = context.steering_cache.get_or_compute(key, create_steering).find_path(
        plane_offset, plane_offset + target.offset - start.offset, request.max_step_length or np.inf
    )
    return [Pose(start.offset + displacement, start.rotation) for displacement in displacements]
