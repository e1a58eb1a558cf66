"""One pass of a streaming algorithm as an animation on the canvas."""

import numpy as np

from wgk.kmeans.incremental import StreamRun
from wgk.plots.canvas.figure import build_canvas_figure, build_cluster_markers, get_marker_size
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import build_line_trace, build_marker_trace
from wgk.plots.style import (
    ACCENT,
    FOREGROUND,
    Figure,
    Trace,
    get_cluster_color,
    get_cluster_symbol,
)


def build_stream_figure(projection: Projection, run: StreamRun) -> Figure:
    """Return a frame for each recorded step: the points so far, and the weighted centroids."""
    clustering = projection.clustering
    marker_size = get_marker_size(projection)
    arrival_times = np.argsort(run.order)[projection.rows]
    frames: list[tuple[str, list[Trace]]] = []
    for step in run.steps:
        seen_count = int(step.weights.sum())
        sizes = np.where(arrival_times < seen_count, marker_size, 0).astype(np.uint8)
        traces = [
            build_marker_trace(
                projection.get_cluster_points(code),
                get_cluster_color(code),
                sizes[projection.codes == code],
                get_cluster_symbol(code),
            )
            for code in range(clustering.k)
        ]
        segments = [] if step.merged_pair is None else [projection.project(step.merged_pair)]
        merge_trace = build_line_trace(segments, projection.dim, ACCENT, 2.5, name="Just merged")
        traces.append(merge_trace | {"showlegend": True})
        centroids = projection.project(step.centroids)
        centroid_sizes = 12 + 16 * np.sqrt(step.weights / clustering.n)
        traces.append(
            build_marker_trace(
                centroids, FOREGROUND, centroid_sizes, "diamond-open", "Representative"
            )
        )
        frames.append((f"{seen_count:,} of {clustering.n:,} points seen.", traces))
    faint_points = build_cluster_markers(projection, opacity=0.15)
    return build_canvas_figure(projection, [*faint_points, *frames[0][1]], frames)
