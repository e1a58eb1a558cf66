"""The two figures of an axiom trial: a method's clusters before and after a change."""

from collections.abc import Sequence

import numpy as np

from wgk.analysis.axioms.experiment import SketchPositions
from wgk.analysis.axioms.methods import ClusteringMethod, MethodResult
from wgk.analysis.axioms.trials import Trial
from wgk.core.assignment import find_changed_points
from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray
from wgk.plots.canvas.figure import build_canvas_figure
from wgk.plots.canvas.partitions import (
    MAX_DETAILED_POINTS,
    build_cluster_hulls,
    build_gap_line,
    build_named_points,
    build_result_traces,
    compute_hull_padding,
    compute_marker_sizes,
    compute_width,
)
from wgk.plots.canvas.point_names import add_point_names
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import build_line_trace, build_marker_trace
from wgk.plots.style import FAILS, MUTED, Figure, Trace, get_cluster_color, with_opacity

# The camera stays still up to this scale factor, so that the data is seen to grow.
_SCALE_HEADROOM = 1.4
# Grid lines on each side of the centre. They cover the view at the largest scale factor.
_GRID_HALF_LINE_COUNT = 24


def build_trial_figures(
    axiom: str,
    method: ClusteringMethod,
    trial: Trial,
    sketch_positions: SketchPositions | None,
    note: str = "",
    point_names: Sequence[str] = (),
) -> tuple[Figure, Figure]:
    """Return the figures before and after the change. Except for richness, they share one scale.

    Parameters
    ----------
    axiom : str
        A key of `AXIOM_TITLES`.
    method : ClusteringMethod
    trial : Trial
    sketch_positions : tuple of two ndarrays of shape (n, 2), or None
        Where to draw the points, in place of their coordinates or their projection.
    note : str
        A footnote for both figures.
    point_names : sequence of str
        The name of each point, if they have names. Richness uses points of its own.
    """
    before_positions, after_positions = sketch_positions or (None, None)
    before = _project_result(trial.before, before_positions)
    after = _project_result(trial.after, after_positions, align_to=before)
    if axiom == "richness":
        return _build_target_figure(before), _build_construction_figure(after, trial.after, method)

    center = (before.points.min(axis=0) + before.points.max(axis=0)) / 2
    headroom = _SCALE_HEADROOM if axiom == "scale" else 1
    reserved_points = center + (before.points - center) * headroom
    link_threshold = max(trial.before.link_threshold or 0, trial.after.link_threshold or 0)
    padding = max(0.4 * link_threshold, compute_hull_padding(reserved_points))
    bounds = _compute_bounds(np.vstack([reserved_points, after.points]), padding)

    grid = _build_reference_grid(before, center) if axiom == "scale" else []
    trails = _build_trails(before, after) if axiom == "consistency" else []
    before_traces = [
        *grid,
        *build_result_traces(method, before, trial.before),
        *_build_narrow_gap(method, before, trial),
    ]
    after_traces = [
        *grid,
        *trails,
        *build_result_traces(method, after, trial.after, trial.before.clustering),
        *_build_changed_markers(after, trial),
    ]
    if sketch_positions or not before.is_exact:
        note = f"A {'sketch' if sketch_positions else 'projection'}: lengths are not exact. {note}"
    return (
        add_point_names(_build_figure(before, before_traces, bounds, note), before, point_names),
        add_point_names(_build_figure(after, after_traces, bounds, note), after, point_names),
    )


def sketch_consistent_change(
    trial: Trial,
    positions: SketchPositions | None,
    shrink_fraction: float,
    separation_factor: float,
) -> SketchPositions | None:
    """Return where to draw the points of `trial` after its clusters are tightened and separated.

    A projection of distances can hide the whole change, since its two axes often lie between the
    clusters. So the displayed clusters are shrunk instead. `positions` is the sketch of any earlier
    change, and is returned as it is if there is nothing to add.
    """
    clustering = trial.before.clustering
    is_unchanged = shrink_fraction == 0 and separation_factor == 1
    if clustering is None or trial.after is trial.before or is_unchanged:
        return positions
    if positions is None:
        if clustering.dim is not None:
            return None
        positions = (Projection(clustering).points,) * 2
    start, end = positions
    centroids = Clustering(end, clustering.codes).centroids[clustering.codes]
    center = end.mean(axis=0)
    offsets = (1 - shrink_fraction) * (end - centroids)
    return start, center + separation_factor * (centroids - center) + offsets


def _project_result(
    result: MethodResult, positions: FloatArray | None, align_to: Projection | None = None
) -> Projection:
    clustering = result.clustering or result.data.relabel(np.zeros(result.data.n, dtype=int))
    if positions is not None:
        clustering = Clustering(positions, clustering.labels)
    return Projection(clustering, align_to=align_to)


def _build_figure(
    projection: Projection, traces: list[Trace], bounds: FloatArray, note: str = ""
) -> Figure:
    figure = build_canvas_figure(projection, traces, bounds=bounds)
    figure["layout"]["meta"]["note"] = note.strip()
    return figure


def _compute_bounds(points: FloatArray, padding: float) -> FloatArray:
    """Return two corners of the bounding box as balls of radius `padding`: shape (2, dim + 1)."""
    return np.column_stack([[points.min(axis=0), points.max(axis=0)], [padding, padding]])


def _build_narrow_gap(
    method: ClusteringMethod, projection: Projection, trial: Trial
) -> list[Trace]:
    """If the range clustering splits after the change, draw the gap that was too narrow before."""
    old_clustering = trial.before.clustering
    new_clustering = trial.after.clustering
    if method.rule != "range" or not old_clustering or not new_clustering:
        return []
    if new_clustering.k <= old_clustering.k:
        return []
    split_clustering = old_clustering.relabel(new_clustering.codes)
    return [build_gap_line(method.criterion, projection, split_clustering)]


def _build_changed_markers(projection: Projection, trial: Trial) -> list[Trace]:
    """Circle the points that changed cluster, if the number of clusters stayed the same."""
    old_clustering = trial.before.clustering
    new_clustering = trial.after.clustering
    if not old_clustering or not new_clustering or old_clustering.k != new_clustering.k:
        return []
    changed_points = projection.points[find_changed_points(old_clustering, new_clustering.codes)]
    positions, counts = np.unique(changed_points, axis=0, return_counts=True)
    sizes = compute_marker_sizes(projection, counts) + 9
    return [build_marker_trace(positions, FAILS, sizes, "circle-open", "Changed cluster")]


def _build_trails(before: Projection, after: Projection) -> list[Trace]:
    """Join each point to its position before the change."""
    if len(before.points) > MAX_DETAILED_POINTS or np.array_equal(before.points, after.points):
        return []
    segments = np.stack([before.points, after.points], axis=1)
    return [
        build_line_trace(segments, before.dim, with_opacity(MUTED, 0.25), 1),
        build_marker_trace(
            before.points, with_opacity(MUTED, 0.55), 4, meta={"role": "previous_positions"}
        ),
    ]


def _build_reference_grid(projection: Projection, center: FloatArray) -> list[Trace]:
    """Draw a grid whose spacing does not depend on the scale factor. In 3D there is none."""
    if projection.dim == 3:
        return []
    extent = _GRID_HALF_LINE_COUNT
    vertical_lines = np.array([[[x, -extent], [x, extent]] for x in range(-extent, extent + 1)])
    grid_lines = np.concatenate([vertical_lines, vertical_lines[..., ::-1]])
    spacing = compute_width(projection.points) / 4
    return [build_line_trace(center + grid_lines * spacing, 2, with_opacity(MUTED, 0.16), 1)]


def _build_target_figure(projection: Projection) -> Figure:
    """Draw the target partition. A polygon joins each cluster, whose points may not be adjacent."""
    clustering = projection.clustering
    polygons = [
        build_line_trace(
            [projection.points[[*indices, indices[0]]]],
            2,
            with_opacity(get_cluster_color(label), 0.45),
            7,
        )
        for label, indices in zip(clustering.names.tolist(), clustering.member_indices, strict=True)
    ]
    traces = [*polygons, *build_named_points(projection, 30)]
    return _build_figure(projection, traces, _compute_bounds(projection.points, 0.15))


def _build_construction_figure(
    projection: Projection, result: MethodResult, method: ClusteringMethod
) -> Figure:
    """Draw the data constructed for the target partition, with the method's clusters."""
    note = ""
    if result.data.dim is None:
        note = (
            f"A sketch: the distances are {method.relative_threshold:g} within clusters and 1"
            " between them."
        )
    traces = [*build_cluster_hulls(projection), *build_named_points(projection, 22)]
    bounds = _compute_bounds(projection.points, compute_hull_padding(projection.points))
    return _build_figure(projection, traces, bounds, note)
