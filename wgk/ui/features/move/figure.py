"""The unposed figure of the drag editor, and the geometry of its handles."""

import numpy as np

from wgk.motion.poses import Pose, make_pose
from wgk.plots.canvas.axes import get_axis_names
from wgk.plots.canvas.distance_matrix import build_distance_matrix_figure
from wgk.plots.canvas.figure import (
    build_canvas_figure,
    build_cluster_balls,
    build_cluster_markers,
    get_bounding_balls,
)
from wgk.plots.canvas.point_names import add_point_names
from wgk.plots.canvas.projection import Projection
from wgk.plots.style import Figure, get_cluster_color
from wgk.scenes.point_names import get_point_names
from wgk.scenes.scene import Scene
from wgk.ui.features.move.props import ClusterHandle, EditorGeometry, PoseProps


def build_geometry(projection: Projection, scene: Scene) -> EditorGeometry:
    """Describe `scene` for the canvas. `projection` is that of its unposed clustering."""
    clusters = build_cluster_handles(projection)
    poses = scene.poses
    return EditorGeometry(
        figure=build_editor_figure(projection, scene),
        clusters=clusters,
        poses=[
            serialize_pose(poses.get(code) or make_pose(projection.clustering))
            for code in range(len(clusters))
        ],
        projection_axes=projection.axes,
    )


def serialize_pose(pose: Pose) -> PoseProps:
    """Convert `pose` to the form that the browser receives."""
    return PoseProps(offset=pose.offset.tolist(), rotation=pose.rotation)


def build_editor_figure(projection: Projection, scene: Scene) -> Figure:
    """Draw the unposed clusters with their balls, or the distance matrix if there are no points."""
    names = get_point_names(scene)
    if projection.clustering.dim is None:
        return add_point_names(build_distance_matrix_figure(projection), projection, names)
    # The fill is faint, so that the map's color at a ball's centroid stays readable.
    balls = build_cluster_balls(projection, fill_opacity=0.015)
    traces = [*balls, *build_cluster_markers(projection)]
    axis_names = get_axis_names(projection, scene.axis_names)
    figure = build_canvas_figure(projection, traces, axis_names=axis_names)
    return add_point_names(figure, projection, names)


def build_cluster_handles(projection: Projection) -> list[ClusterHandle]:
    """Describe each draggable cluster; a distance matrix has none."""
    clustering = projection.clustering
    if clustering.dim is None:
        return []
    balls = get_bounding_balls(projection)[: clustering.k].tolist()
    return [
        ClusterHandle(
            name=str(clustering.names[code]),
            color=get_cluster_color(code),
            center=center,
            radius=radius,
        )
        for code, (*center, radius) in enumerate(balls)
    ]


def compute_camera_padding(projection: Projection) -> float:
    """Return the radii around each centroid to keep in view, so the map's inner regions show."""
    if not projection.is_exact:
        return 1
    clustering = projection.clustering
    extent_in_radii = clustering.centroid_distances.max() / (clustering.radii.max() or 1)
    return float(np.clip(0.3 * extent_in_radii, 1.3, 2.4))
