"""Traces that show where a transform would move the points, before it is applied."""

import numpy as np

from wgk.plots.canvas.figure import get_marker_size
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import build_ball_trace, build_line_trace, build_marker_trace
from wgk.plots.style import MUTED, Trace, get_cluster_color, with_opacity

_MAX_TRAILS_PER_CLUSTER = 20


def build_destination_traces(source: Projection, destination: Projection) -> list[Trace]:
    """Join sampled points to open markers at their destinations. Both display the same rows."""
    traces = []
    size = get_marker_size(source)
    for code in range(source.clustering.k):
        color = get_cluster_color(code)
        starts = source.get_cluster_points(code)
        stride = 1 + (len(starts) - 1) // _MAX_TRAILS_PER_CLUSTER
        ends = destination.get_cluster_points(code)[::stride]
        segments = np.stack([starts[::stride], ends], axis=1)
        traces.append(build_line_trace(segments, source.dim, with_opacity(color, 0.45), 1))
        traces.append(build_marker_trace(ends, color, size, "circle-open"))
        if destination.is_exact and destination.dim == 2:
            radius = float(destination.clustering.radii[code])
            traces.append(
                build_ball_trace(destination.centroids[code], radius, color, "", "dash", 0)
            )
    # One legend entry stands for the markers of every cluster.
    legend_entry = build_marker_trace(
        np.empty((0, source.dim)), MUTED, size, "circle-open", "Where the sliders lead"
    )
    return [*traces, legend_entry | {"showlegend": True}]
