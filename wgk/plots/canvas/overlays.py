"""Overlays on a scene: Voronoi boundaries, the closest pair, misassigned points and zones."""

from contextlib import suppress

import numpy as np

from wgk.core.assignment import compute_assignment_margins
from wgk.core.clustering import Clustering
from wgk.core.errors import LimitError
from wgk.core.validation import FloatArray, IntArray
from wgk.core.voronoi import compute_boundary_faces, compute_boundary_segments
from wgk.kmeans.spaces import assign_to_nearest
from wgk.motion.zones import Zone
from wgk.plots.canvas.figure import get_marker_size
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import (
    build_ball_trace,
    build_line_trace,
    build_marker_trace,
    compute_outline,
)
from wgk.plots.style import (
    CAUTION,
    FAILS,
    FOREGROUND,
    MUTED,
    Trace,
    get_cluster_color,
    with_opacity,
)

# These limits keep overlays legible, and fast enough to rebuild on every pointer move.
_MAX_HIGHLIGHTED_POINTS = 600
_MAX_ASSIGNMENT_LINES = 80
_MAX_VORONOI_CLUSTERS = 30

_ZONE_FILL_OPACITY = 0.045
_BOUNDARY_NAME = "Voronoi boundary"


def build_overlay_traces(
    projection: Projection, clustering: Clustering, code: int = 0
) -> list[Trace]:
    """Build the misassigned points, the closest pair and the Voronoi boundaries.

    `clustering` is that of `projection`, possibly with clusters moved. In 3D, only the Voronoi
    cell of the cluster with index `code` is drawn.
    """
    if clustering.k == 1:
        return []
    if clustering.dim is None:
        return [_build_gap_line(projection.get_positions(np.array(clustering.closest_pair)))]
    traces = build_misassigned_traces(projection, clustering)
    with suppress(LimitError):
        _, first_code, first_index, second_code, second_index = clustering.gap_pair
        offsets = [
            clustering.geometries[first_code].offsets[first_index],
            clustering.geometries[second_code].offsets[second_index],
        ]
        endpoints = clustering.centroids[[first_code, second_code]] + offsets
        traces.append(_build_gap_line(projection.project(endpoints)))
    if projection.dim == 3:
        traces += build_voronoi_faces(clustering, code)
    elif projection.is_exact:
        extent = 8 * (clustering.centroid_distances.max() + clustering.radii.max())
        traces.append(build_voronoi_boundaries(projection.project(clustering.centroids), extent))
    return traces


def build_voronoi_boundaries(centroids: FloatArray, extent: float) -> Trace:
    """Build the Voronoi boundaries of `centroids`, of shape (k, dim), out to distance `extent`.

    The trace is empty unless dim is 2.
    """
    cluster_count, dim = centroids.shape
    is_drawn = dim == 2 and cluster_count <= _MAX_VORONOI_CLUSTERS
    segments = compute_boundary_segments(centroids, extent) if is_drawn else ()
    color = with_opacity(MUTED, 0.6)
    meta = {"role": "voronoi_boundary"}
    return build_line_trace(segments, dim, color, 1, name=_BOUNDARY_NAME, meta=meta)


def build_voronoi_faces(clustering: Clustering, code: int) -> list[Trace]:
    """Build the faces of the 3D Voronoi cell of the cluster with index `code`."""
    if clustering.k > _MAX_VORONOI_CLUSTERS:
        return []
    faces = compute_boundary_faces(clustering.centroids, code, 1.5 * clustering.radii.max())
    return [
        build_line_trace(
            [np.vstack([face, face[:1]])],
            3,
            with_opacity(MUTED, 0.35),
            1,
            name=_BOUNDARY_NAME,
            showlegend=index == 0,
            fill="toself",
            fillcolor=with_opacity(MUTED, 0.11),
            meta={"under": True, "role": "voronoi_boundary"},
        )
        for index, face in enumerate(faces)
    ]


def build_highlight_rings(
    projection: Projection, rows: IntArray, name: str, clustering: Clustering | None = None
) -> Trace:
    """Build rings around `rows`, at their positions in `clustering` if clusters have moved."""
    rows, name = _sample_highlighted_rows(rows, name)
    if clustering is not None and rows.size:
        positions = projection.project(clustering.coordinates[rows])
    else:
        positions = projection.get_positions(rows)
    ring_size = get_marker_size(projection) + 7
    return build_marker_trace(positions, FAILS, ring_size, "circle-open", name)


def build_misassigned_traces(projection: Projection, clustering: Clustering) -> list[Trace]:
    """Ring each misassigned point in the color of its nearest centroid, with a line to it."""
    rows = compute_assignment_margins(clustering).misassigned_points
    if not rows.size:
        return []
    rows, name = _sample_highlighted_rows(rows, "Changes cluster: the ring shows to which")
    points = clustering.coordinates[rows]
    nearest_codes = assign_to_nearest(points, clustering.centroids)[0]
    positions = projection.project(points)
    centroids = projection.project(clustering.centroids)
    stride = 1 + len(rows) // _MAX_ASSIGNMENT_LINES
    segments = np.stack([positions, centroids[nearest_codes]], axis=1)[::stride]
    assignment_lines = [
        build_line_trace(
            segments[nearest_codes[::stride] == code],
            projection.dim,
            with_opacity(get_cluster_color(code), 0.6),
            1.2,
        )
        for code in np.unique(nearest_codes).tolist()
    ]
    ring_size = get_marker_size(projection) + 6
    rings = build_marker_trace(positions, nearest_codes, ring_size, "circle-open")
    # The rings have many colors, so an invisible trace represents them in the legend.
    no_position = np.full((1, projection.dim), np.nan)
    legend_entry = build_marker_trace(no_position, FOREGROUND, ring_size, "circle-open", name)
    return [*assignment_lines, rings, legend_entry]


def build_zone_traces(zone: Zone, criterion_title: str) -> list[Trace]:
    """Build the shaded regions in which a criterion fails, with one legend entry."""
    edge_color = with_opacity(CAUTION, 0.7)
    fill = {"fill": "toself", "fillcolor": with_opacity(CAUTION, _ZONE_FILL_OPACITY)}
    traces = [
        build_line_trace([outline], 2, edge_color, 1.2, "dot") | fill for outline in zone.outlines
    ]
    traces += [
        build_ball_trace(center, radius, CAUTION, dash="dot", fill_opacity=_ZONE_FILL_OPACITY)
        for center, radius in zone.spheres
    ]
    name = f"{criterion_title} fails here"
    return [trace | {"name": name, "showlegend": index == 0} for index, trace in enumerate(traces)]


def build_group_outlines(projection: Projection, groups: list[IntArray], name: str) -> Trace:
    """Build a closed outline around each array of row indices in `groups`."""
    padding = 0.04 * float(np.ptp(projection.points, axis=0).max())
    outlines = (compute_outline(projection.get_positions(rows), padding) for rows in groups)
    return build_line_trace(outlines, projection.dim, FAILS, 2, name=name)


def _build_gap_line(endpoints: FloatArray) -> Trace:
    """Build the line between the closest pair of points, of shape (2, dim)."""
    return build_line_trace(
        [endpoints],
        endpoints.shape[1],
        FOREGROUND,
        dash="dot",
        name="The gap: the closest pair",
        meta={"role": "closest_pair"},
    )


def _sample_highlighted_rows(rows: IntArray, name: str) -> tuple[IntArray, str]:
    """Return an evenly spaced sample of `rows` if there are too many, and its legend entry."""
    if len(rows) <= _MAX_HIGHLIGHTED_POINTS:
        return rows, name
    sample = rows[np.linspace(0, len(rows) - 1, _MAX_HIGHLIGHTED_POINTS).astype(int)]
    return sample, f"{name} ({len(sample):,} of {len(rows):,} are marked)"
