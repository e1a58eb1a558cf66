"""The contents of the three Transform views, as plain functions of the scene.

Each ``preview_`` function returns the props that a slider updates, by component key.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypedDict

import numpy as np

from wgk.analysis.guarantees import GuaranteeLevel, get_guarantee_level
from wgk.certification.criteria import CRITERIA
from wgk.certification.range_clustering import find_clustering, find_subclusters
from wgk.certification.report import Report
from wgk.core.assignment import find_changed_points
from wgk.core.clustering import Clustering
from wgk.core.embedding import compute_spectrum
from wgk.core.errors import InputError, LimitError
from wgk.core.formatting import format_count
from wgk.core.validation import FloatArray, IntArray
from wgk.plots.canvas.figure import build_scene_figure, convert_chart_to_canvas, get_view_bounds
from wgk.plots.canvas.overlays import build_group_outlines, build_overlay_traces
from wgk.plots.canvas.point_names import add_point_names
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.transform_hint import build_destination_traces
from wgk.plots.charts.distances import (
    build_pairs_figure,
    build_repair_figure,
    build_spectrum_figure,
)
from wgk.plots.style import Figure, Trace
from wgk.scenes.repair import get_last_repair
from wgk.scenes.scene import Scene
from wgk.transforms.comparison import CONDITIONS, compare
from wgk.transforms.consistency import TRANSFORMS, transform
from wgk.ui.features.transform.messages import build_condition_headline, build_repair_headline
from wgk.ui.messages.summary import Fact, build_basic_summary, build_summary

# Two canvases share the page, so each draws half the usual number of points.
_MAX_DISPLAYED_POINTS = 1500
# Before and After share a scale unless one is more than this many times as wide as the other.
_MAX_SHARED_SCALE_RATIO = 12
# A cluster that has split is shown alone if it spans at most this fraction of the scene's width.
_CLOSE_UP_WIDTH_FRACTION = 0.06
# Above this many points, a transform is too slow to compute merely as an illustration.
_MAX_ILLUSTRATED_POINTS = 500
_ILLUSTRATED_PUSH = 1.5  # Moves the illustrated clusters clear of the current ones.


@dataclass(frozen=True)
class RangeOptions:
    """The arguments of `find_clustering`."""

    max_clusters: int = 5
    criterion: str = "variational"
    method: str = "exact"


class TitledFigure(TypedDict):
    """The props of a canvas that change during a drag."""

    figure: Figure
    title: str


class ClusteringAnalysis:
    """The projection and the lazily computed results of the clustering before or after a step."""

    def __init__(
        self,
        clustering: Clustering,
        options: RangeOptions,
        align_to: Projection | None = None,
        point_names: Sequence[str] = (),
    ) -> None:
        self.point_names = point_names
        self.clustering = clustering
        self.options = options
        self.report = Report(clustering)
        self.projection = Projection(clustering, _MAX_DISPLAYED_POINTS, align_to)

    @cached_property
    def guarantee_level(self) -> GuaranteeLevel:
        return get_guarantee_level(self.report)

    @cached_property
    def subclusters(self) -> list[IntArray]:
        """The point indices of each part of the clusters that split. Empty past the size limit."""
        with suppress(LimitError):
            return find_subclusters(
                self.clustering, self.options.max_clusters, self.options.criterion
            )
        return []

    @cached_property
    def facts(self) -> list[Fact]:
        """The range clustering, and the number of dimensions that the distances need."""
        range_label = f"Range-{self.options.max_clusters} clustering"
        return [
            Fact(label=range_label, text=self._describe_range_clustering(), holds=None),
            Fact(label="Dimensions", text=self._describe_dimension(), holds=None),
        ]

    def _describe_range_clustering(self) -> str:
        options = self.options
        try:
            result = find_clustering(
                self.clustering,
                options.max_clusters,
                options.criterion,
                method=options.method,
                rng=0,
            )
        except LimitError:
            return "too large to search for"
        if result is None:
            return "none exists"
        is_same_partition = (
            result.k == self.clustering.k
            and find_changed_points(self.clustering, result.codes).size == 0
        )
        return (
            f"{format_count(result.k, 'cluster')}: {'these' if is_same_partition else 'not these'}"
        )

    def _describe_dimension(self) -> str:
        if self.clustering.dim:
            return str(self.clustering.dim)
        spectrum = compute_spectrum(self.clustering)
        return str(spectrum.dim) if spectrum.is_euclidean else "none: not Euclidean"


def build_comparison_figures(
    before: ClusteringAnalysis, after: ClusteringAnalysis, next_transform: str | None = None
) -> dict[str, TitledFigure]:
    """Return the "before" and "after" figures. New sub-clusters are outlined in the second.

    If no step has been applied, the second shows where `next_transform` would move the points.
    """
    old_subclusters = {indices.tobytes() for indices in before.subclusters}
    new_subclusters = [
        indices for indices in after.subclusters if indices.tobytes() not in old_subclusters
    ]
    old_projection = before.projection
    new_projection = after.projection
    title_suffix = ""

    code = _find_close_up_cluster(new_projection, new_subclusters)
    if code is not None:
        old_cluster = before.clustering.extract_cluster(code)
        new_cluster = after.clustering.extract_cluster(code)
        old_projection = Projection(old_cluster, _MAX_DISPLAYED_POINTS, color_offset=code)
        new_projection = Projection(new_cluster, _MAX_DISPLAYED_POINTS, old_projection, code)
        new_subclusters = [
            after.clustering.member_indices[code].searchsorted(indices)
            for indices in new_subclusters
            if after.clustering.codes[indices[0]] == code
        ]
        title_suffix = f": cluster {after.clustering.names[code]} alone"

    bounds = _compute_shared_bounds(old_projection, new_projection)
    hint_traces = []
    if next_transform and (destination := _project_destination(before, next_transform)):
        hint_traces = build_destination_traces(old_projection, destination)
        bounds = get_view_bounds(old_projection, destination)
    if bounds is None:
        title_suffix += ", to its own scale"
    outlines = build_group_outlines(new_projection, new_subclusters, "New sub-cluster")
    old_figure = build_scene_figure(old_projection, *_build_overlays(old_projection), bounds=bounds)
    new_figure = build_scene_figure(
        new_projection, *_build_overlays(new_projection), outlines, *hint_traces, bounds=bounds
    )
    old_figure = add_point_names(old_figure, old_projection, before.point_names)
    new_figure = add_point_names(new_figure, new_projection, before.point_names)
    unchanged_note = ": nothing has changed yet" if after is before else ""
    return {
        "before": TitledFigure(figure=old_figure, title=f"Before{title_suffix}"),
        "after": TitledFigure(figure=new_figure, title=f"After{title_suffix}{unchanged_note}"),
    }


def _project_destination(analysis: ClusteringAnalysis, name: str) -> Projection | None:
    """Project the result of a transform at its default strength, if it fits the same scale."""
    source = analysis.projection
    if analysis.clustering.n > _MAX_ILLUSTRATED_POINTS:
        return None
    try:
        result = transform(
            analysis.clustering, name, TRANSFORMS[name].default, push=_ILLUSTRATED_PUSH
        )
    except InputError:
        return None  # The slider reports the error, if the user applies the transform.
    destination = Projection(result, _MAX_DISPLAYED_POINTS, source)
    return None if _compute_shared_bounds(source, destination) is None else destination


def preview_comparison(before: ClusteringAnalysis, scene: Scene) -> dict[str, Any]:
    """Return both figures and the "summary-after" of the "Before and after" view."""
    after = ClusteringAnalysis(scene.clustering, before.options, before.projection)
    summary = build_summary(after.report, None, before.guarantee_level, collapse_facts=True)
    return {**build_comparison_figures(before, after), "summary-after": summary}


def preview_pairs(before: Clustering, condition: str, scene: Scene) -> dict[str, Any]:
    """Return the "pairs" figure and the "conditions" summary of the "Every pair" view."""
    comparison = compare(before, scene.clustering)
    violation = comparison.breaches.get(condition)
    figure = convert_chart_to_canvas(build_pairs_figure(before, scene.clustering, violation))
    headline = build_condition_headline(condition, violation)
    facts = [
        Fact(label=entry.title, text=entry.meaning, holds=getattr(comparison, name))
        for name, entry in CONDITIONS.items()
    ]
    return {
        "pairs": {"figure": figure},
        "conditions": build_basic_summary(Report(scene.clustering), headline, facts),
    }


def preview_repair(scene: Scene) -> dict[str, Any]:
    """Return "repair-summary", "spectrum" and, if the gap criteria apply, "repair-ratios".

    If the last step of `scene` is a repair, the charts describe the distances before it.
    """
    repair = get_last_repair(scene)
    unrepaired = scene.previous_clustering if repair else scene.clustering
    spectrum = compute_spectrum(unrepaired)
    added_delta = repair.strength * spectrum.delta if repair else 0.0
    headline = build_repair_headline(scene, unrepaired, added_delta)
    previews: dict[str, Any] = {
        "repair-summary": build_basic_summary(Report(scene.clustering), headline),
        "spectrum": {"figure": build_spectrum_figure(spectrum)},
    }
    if not CRITERIA["residual"].explain_inapplicability(unrepaired):
        figure = build_repair_figure(unrepaired, spectrum.delta, added_delta)
        previews["repair-ratios"] = {"figure": figure}
    return previews


def _compute_width(points: FloatArray) -> float:
    return float(np.ptp(points, axis=0).max())


def _find_close_up_cluster(projection: Projection, new_subclusters: list[IntArray]) -> int | None:
    """Return the code of the first cluster that has split, if it is too small to see in context."""
    if not new_subclusters:
        return None
    code = int(projection.clustering.codes[new_subclusters[0][0]])
    max_width = _CLOSE_UP_WIDTH_FRACTION * _compute_width(projection.points)
    return code if _compute_width(projection.get_cluster_points(code)) <= max_width else None


def _compute_shared_bounds(first: Projection, second: Projection) -> FloatArray | None:
    """Return view bounds that include both projections, or None if they cannot share a scale."""
    min_width, max_width = sorted([_compute_width(first.points), _compute_width(second.points)])
    if first.dim != second.dim or max_width > _MAX_SHARED_SCALE_RATIO * min_width:
        return None
    return get_view_bounds(first, second)


def _build_overlays(projection: Projection) -> list[Trace]:
    """Return the usual overlays, except the Voronoi boundaries."""
    traces = build_overlay_traces(projection, projection.clustering)
    return [trace for trace in traces if trace.get("meta", {}).get("role") != "voronoi_boundary"]
