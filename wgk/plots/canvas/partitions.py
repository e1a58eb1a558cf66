"""Traces that show a method's partition, drawn in the terms that the method itself uses.

The labels of every clustering here are integers, which select the colours.
"""

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from wgk.analysis.axioms.methods import ClusteringMethod, MethodResult
from wgk.analysis.axioms.richness import POINT_NAMES
from wgk.certification.criteria import CRITERIA
from wgk.core.assignment import find_changed_points
from wgk.core.clustering import Clustering
from wgk.core.polylines import make_unit_circle
from wgk.core.validation import RELATIVE_TOLERANCE, FloatArray, IntArray
from wgk.plots.canvas.figure import get_marker_size
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import (
    build_area_trace,
    build_line_trace,
    build_marker_trace,
    build_text_trace,
    compute_outline,
)
from wgk.plots.style import (
    CLUSTER_COLORS,
    FOREGROUND,
    MUTED,
    NEUTRAL,
    Trace,
    get_cluster_color,
    get_cluster_symbol,
    with_opacity,
)

# Above this many points, detail is reduced to keep a slider's frame rate.
MAX_DETAILED_POINTS = 90
_MAX_NAMED_POINTS = 6
_MAX_UNCOUNTED_DUPLICATES = 6
_DISC_OUTLINE = make_unit_circle(32)


def build_result_traces(
    method: ClusteringMethod,
    projection: Projection,
    result: MethodResult,
    previous_clustering: Clustering | None = None,
) -> list[Trace]:
    """Draw the points, with links for single linkage, centroids for k-means, or else the gap.

    For k-means, the legend also gives the inertia that `previous_clustering` has on this data.
    """
    clustering = result.clustering
    markers = _build_point_markers(projection, is_clustered=clustering is not None)
    if clustering is None:
        return markers
    if result.link_threshold is not None:
        if clustering.dim is not None and clustering.dim <= 2:
            background = _build_link_discs(projection, result.link_threshold)
        else:
            background = build_cluster_hulls(projection)
        return [*background, _build_links(projection, clustering, result.link_threshold), *markers]

    hulls = build_cluster_hulls(projection)
    if method.rule == "kmeans":
        centroids = _build_centroid_markers(projection, clustering, previous_clustering)
        return [*hulls, *_build_centroid_lines(projection), *markers, centroids]
    if clustering.k == 1:
        return [*hulls, *markers]
    return [*hulls, build_gap_line(method.criterion, projection, clustering), *markers]


def build_gap_line(criterion: str, projection: Projection, clustering: Clustering) -> Trace:
    """Join the closest pair in different clusters, and state whether `criterion` holds."""
    verdict = CRITERIA[criterion](clustering)
    assessment = "is wide" if verdict.holds else "is too narrow"
    name = f"This gap, {clustering.gap:.3g}, {assessment}: it needs {verdict.threshold:.3g}"
    endpoints = projection.points[list(clustering.closest_pair)]
    return build_line_trace([endpoints], projection.dim, FOREGROUND, 2, "dot", name)


def build_cluster_hulls(projection: Projection, padding: float | None = None) -> list[Trace]:
    """Draw a padded convex hull under each cluster. In 3D there are none."""
    if projection.dim == 3:
        return []
    clustering = projection.clustering
    padding = padding or compute_hull_padding(projection.points)
    traces = []
    for color_index, indices in _group_by_color(projection):
        color = get_cluster_color(color_index)
        outlines = [
            compute_outline(projection.points[clustering.member_indices[code]], padding)
            for code in np.unique(clustering.codes[indices])
        ]
        traces.append(
            build_line_trace(
                outlines,
                2,
                with_opacity(color, 0.6),
                1.2,
                fill="toself",
                fillcolor=with_opacity(color, 0.14),
                meta={"role": f"hull {color_index}"},
            )
        )
    return traces


def compute_hull_padding(points: FloatArray) -> float:
    """Return how far a hull extends beyond its points. Few points get larger markers, and more."""
    return compute_width(points) * (0.085 if len(points) <= len(POINT_NAMES) else 0.04)


def compute_width(points: FloatArray) -> float:
    """Return the longest side of the bounding box of `points`, or 1 if they all coincide."""
    return float(np.ptp(points, axis=0).max()) or 1.0


def build_named_points(
    projection: Projection, size: float, color: str | None = None
) -> list[Trace]:
    """Draw large markers with the points' letters, in `color` or else in the clusters' colours."""
    points = projection.points
    return [
        build_marker_trace(points, color or projection.clustering.labels, size),
        build_text_trace(points, POINT_NAMES[: len(points)], FOREGROUND, round(0.55 * size)),
    ]


def compute_marker_sizes(projection: Projection, duplicate_counts: IntArray) -> FloatArray:
    """Return the size of a marker that stands for each of these numbers of coincident points."""
    return (get_marker_size(projection) + 1) * duplicate_counts**0.3


def _group_by_color(projection: Projection) -> list[tuple[int, IntArray]]:
    """Return each colour index with its points, so that many clusters need only a few traces."""
    color_indices = projection.clustering.labels % len(CLUSTER_COLORS)
    return [
        (color_index, np.flatnonzero(color_indices == color_index))
        for color_index in np.unique(color_indices).tolist()
    ]


def _build_point_markers(projection: Projection, *, is_clustered: bool) -> list[Trace]:
    """Draw the points. Coincident ones share a larger marker, labelled with their number."""
    if len(projection.points) <= _MAX_NAMED_POINTS:
        return build_named_points(projection, 22, None if is_clustered else MUTED)
    positions, position_indices, counts = np.unique(
        projection.points, axis=0, return_inverse=True, return_counts=True
    )
    sizes = compute_marker_sizes(projection, counts[position_indices])
    markers = [
        build_marker_trace(
            projection.points[indices],
            get_cluster_color(color_index) if is_clustered else MUTED,
            sizes[indices],
            get_cluster_symbol(color_index),
            meta={"role": f"points {color_index}"},
        )
        for color_index, indices in _group_by_color(projection)
    ]
    is_counted = counts > _MAX_UNCOUNTED_DUPLICATES
    # The empty second line lifts the label clear of its marker.
    labels = [f"×{count}<br> " for count in counts[is_counted]]
    count_labels = build_text_trace(
        positions[is_counted], labels, size=12, textposition="top center"
    )
    return [*markers, count_labels]


def _build_link_discs(projection: Projection, link_threshold: float) -> list[Trace]:
    """Draw a disc around each point. Two discs touch exactly when their points are linked."""
    is_detailed = len(projection.points) <= MAX_DETAILED_POINTS
    unit_outline = _DISC_OUTLINE if is_detailed else _DISC_OUTLINE[::2]
    outline = np.vstack([unit_outline * link_threshold / 2, [np.nan, np.nan]])
    return [
        build_area_trace(
            (projection.points[indices, None] + outline).reshape(-1, 2),
            with_opacity(get_cluster_color(color_index), 0.2),
        )
        for color_index, indices in _group_by_color(projection)
    ]


def _build_links(projection: Projection, clustering: Clustering, link_threshold: float) -> Trace:
    """Draw the minimum spanning tree of each cluster."""
    distances = clustering.compute_distance_matrix()
    is_link = distances <= link_threshold * (1 + RELATIVE_TOLERANCE)
    is_link &= clustering.codes[:, None] == clustering.codes
    # SciPy treats dense entries close to 0 as missing edges, so the weights are normalised.
    tree = minimum_spanning_tree(distances * is_link / (link_threshold or 1))
    segments = projection.points[np.column_stack(tree.nonzero())]
    name = f"Links of up to {link_threshold:.3g}"
    trace = build_line_trace(segments, projection.dim, NEUTRAL, 1.2, name=name)
    return trace | {"showlegend": True}


def _build_centroid_lines(projection: Projection) -> list[Trace]:
    """Draw a line from each point to its centroid."""
    segments = np.stack([projection.points, projection.centroids[projection.codes]], axis=1)
    return [
        build_line_trace(
            segments[indices], projection.dim, with_opacity(get_cluster_color(color_index), 0.4), 1
        )
        for color_index, indices in _group_by_color(projection)
    ]


def _build_centroid_markers(
    projection: Projection, clustering: Clustering, previous_clustering: Clustering | None
) -> Trace:
    name = f"Centroids: inertia {clustering.cost:.4g}"
    if previous_clustering and len(find_changed_points(previous_clustering, clustering.codes)):
        previous_inertia = clustering.relabel(previous_clustering.codes).cost
        name += f"; the old clusters would have {previous_inertia:.4g}"
    return build_marker_trace(projection.centroids, FOREGROUND, 8, "cross", name)
