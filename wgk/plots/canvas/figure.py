"""Scenes as 2D or 3D Plotly figures with equal axes, which the browser renders on a canvas.

A trace whose `meta["cluster"]` is a cluster index moves with that cluster. `meta["role"]`
identifies a trace across figures, and `meta["under"]` draws it beneath the clusters in 3D.
"""

from collections.abc import Sequence
from typing import Any
from zlib import crc32

import numpy as np

from wgk.core.validation import FloatArray
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import build_ball_trace, build_line_trace, build_marker_trace
from wgk.plots.style import (
    MUTED,
    Figure,
    Trace,
    build_chart,
    escape_plotly_text,
    format_cluster_name,
    get_cluster_color,
    get_cluster_symbol,
    with_opacity,
)

_GRID_LINE_COUNT = 11  # In each direction.
_GRID_HALF_WIDTH = 0.68  # As a fraction of the scene's diameter.


def get_marker_size(projection: Projection) -> float:
    """Return the marker diameter in pixels, which decreases with the number of points."""
    return float(np.interp(len(projection.rows), [40, 300, 1500], [8, 5, 3]))


def build_cluster_markers(projection: Projection, **options: Any) -> list[Trace]:
    """Build one marker trace per cluster. `options` are added to each trace."""
    return [
        build_marker_trace(
            projection.get_cluster_points(code),
            get_cluster_color(code + projection.color_offset),
            get_marker_size(projection),
            get_cluster_symbol(code + projection.color_offset),
            format_cluster_name(label),
            meta={"cluster": code},
            **options,
        )
        for code, label in enumerate(projection.clustering.names)
    ]


def build_cluster_balls(projection: Projection, fill_opacity: float = 0.1) -> list[Trace]:
    """Build each cluster's enclosing ball. An inexact projection has none: they would mislead."""
    if not projection.is_exact:
        return []
    ground_height = get_ground_height(projection) if projection.dim == 3 else None
    balls = zip(projection.centroids, projection.clustering.radii.tolist(), strict=True)
    return [
        build_ball_trace(
            centroid,
            radius,
            get_cluster_color(code + projection.color_offset),
            fill_opacity=fill_opacity,
            ground_height=ground_height,
            cluster=code,
        )
        for code, (centroid, radius) in enumerate(balls)
    ]


def get_ground_height(projection: Projection) -> float:
    """Return the z of the 3D ground plane, low enough for every ball's shadow to be visible."""
    radii = projection.clustering.radii
    clearance = max(radii.max(), 0.1 * _get_scene_diameter(projection))
    return float((projection.centroids[:, 2] - radii).min() - clearance)


def build_ground_grid(projection: Projection) -> list[Trace]:
    """Build the grid on the ground plane of a 3D scene. A 2D scene has none."""
    if projection.dim == 2:
        return []
    center = (projection.centroids.min(axis=0) + projection.centroids.max(axis=0)) / 2
    center[2] = get_ground_height(projection)
    half_width = _GRID_HALF_WIDTH * _get_scene_diameter(projection)
    unit_segments = [[[x, -1, 0], [x, 1, 0]] for x in np.linspace(-1, 1, _GRID_LINE_COUNT)]
    y_segments = np.array(unit_segments) * half_width
    segments = center + np.concatenate([y_segments, y_segments[..., [1, 0, 2]]])
    meta = {"under": True, "role": "ground_plane"}
    return [build_line_trace(segments, 3, with_opacity(MUTED, 0.3), 1, meta=meta)]


def get_bounding_balls(projection: Projection) -> FloatArray:
    """Return each displayed cluster's centroid and radius, as an array of shape (k, dim + 1)."""
    centroids = projection.centroids
    if projection.is_exact:
        return np.column_stack([centroids, projection.clustering.radii])
    radii = np.zeros(len(centroids))
    distances = np.linalg.norm(projection.points - centroids[projection.codes], axis=1)
    np.maximum.at(radii, projection.codes, distances)
    return np.column_stack([centroids, radii])


def get_view_bounds(*projections: Projection) -> FloatArray:
    """Return the balls that a fitted camera must show, as rows of (center, radius).

    Each projection contributes its k clusters and then, in 3D, their k shadows.
    """
    bounds = []
    for projection in projections:
        balls = get_bounding_balls(projection)
        bounds.append(balls)
        if projection.dim == 3:
            shadows = balls.copy()
            shadows[:, 2] = get_ground_height(projection) + balls[:, 3] / 2
            bounds.append(shadows)
    return np.concatenate(bounds)


def build_canvas_figure(
    projection: Projection,
    traces: list[Trace],
    frames: Sequence[tuple[str, list[Trace]]] = (),
    bounds: FloatArray | None = None,
    axis_names: Sequence[str] = (),
) -> Figure:
    """Build a figure with hidden, equally scaled axes.

    Parameters
    ----------
    projection : Projection
    traces : list of Trace
    frames : sequence of (caption, traces)
        A frame's traces override attributes of the figure's last traces.
    bounds : ndarray of shape (n_balls, dim + 1), optional
        The balls to keep in view. The default is `get_view_bounds(projection)`.
    axis_names : sequence of str
        Unescaped names of the projection's axes. If given, the canvas draws labeled axes.
    """
    traces = [*build_ground_grid(projection), *traces]
    if bounds is None:
        bounds = get_view_bounds(projection)
    lower = (bounds[:, :-1] - bounds[:, -1:]).min(axis=0)
    upper = (bounds[:, :-1] + bounds[:, -1:]).max(axis=0)
    padding = 0.1 * (upper - lower).max() or 1.0
    axes = [
        {"visible": False, "range": [low - padding, high + padding]}
        for low, high in zip(lower.tolist(), upper.tolist(), strict=True)
    ]
    meta = {
        "dim": projection.dim,
        "note": projection.note,
        "bounds": bounds.tolist(),
        "frame": _compute_frame_id(projection.points),
        "axes": [escape_plotly_text(name) for name in axis_names] or None,
    }
    figure = build_chart(traces, axes[0], axes[1] | {"scaleanchor": "x"}, meta=meta)
    if projection.dim == 3:
        # The divisor makes the longest side fill Plotly's default 3D view.
        side_lengths = (upper - lower + 2 * padding) / (7 * padding)
        figure["layout"]["scene"] = {
            **dict(zip(("xaxis", "yaxis", "zaxis"), axes, strict=True)),
            "aspectmode": "manual",
            "aspectratio": dict(zip("xyz", side_lengths.tolist(), strict=True)),
        }
    figure["frames"] = [
        {"name": caption, "data": data, "traces": list(range(len(traces) - len(data), len(traces)))}
        for caption, data in frames
    ]
    return figure


def build_scene_figure(
    projection: Projection,
    *overlays: Trace,
    bounds: FloatArray | None = None,
    axis_names: Sequence[str] = (),
) -> Figure:
    """Build a canvas figure of the clusters and their balls, with `overlays` on top."""
    traces = [*build_cluster_balls(projection), *build_cluster_markers(projection), *overlays]
    return build_canvas_figure(projection, traces, bounds=bounds, axis_names=axis_names)


def convert_chart_to_canvas(figure: Figure) -> Figure:
    """Convert a chart of lines and markers with nonnegative coordinates to a canvas figure."""
    maxima = [max(np.max(trace[axis], initial=0) for trace in figure["data"]) for axis in "xy"]
    bounds = [[0, 0, 0], [*maxima, 0]]
    meta = {
        "dim": 2,
        "note": "",
        "bounds": bounds,
        "frame": _compute_frame_id(np.array(bounds)),
        "axes": [figure["layout"][axis]["title"]["text"] for axis in ("xaxis", "yaxis")],
    }
    traces = [trace | {"showlegend": True} for trace in figure["data"]]
    return {"data": traces, "layout": {"meta": meta}, "frames": []}


def _get_scene_diameter(projection: Projection) -> float:
    """Return a positive upper bound on the distance between any two points."""
    clustering = projection.clustering
    return float(clustering.centroid_distances.max() + 2 * clustering.radii.max()) or 1.0


def _compute_frame_id(points: FloatArray) -> int:
    """Return a positive fingerprint of `points` that tolerates rounding errors.

    Links store it with the camera, which is restored only for the same points.
    """
    scale = float(np.abs(points).max()) or 1.0
    # Adding 0.0 turns -0.0, which has different bytes, into 0.0.
    rounded_sample = (points[:: 1 + len(points) // 20] / scale).round(3) + 0.0
    return 1 + crc32(f"{scale:.4g}".encode() + rounded_sample.tobytes()) % 999_999
