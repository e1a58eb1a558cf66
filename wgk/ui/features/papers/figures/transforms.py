"""Figures about changes of distances: their definitions, and the counter-examples."""

import math
from collections.abc import Callable

import numpy as np

from wgk.certification.criteria import CRITERIA
from wgk.certification.range_clustering import find_clustering
from wgk.core.clustering import Clustering
from wgk.core.formatting import format_ratio
from wgk.lessons.model import Claim
from wgk.plots.canvas.diagram import build_diagram, build_label_trace
from wgk.plots.canvas.figure import build_scene_figure
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import build_line_trace, build_marker_trace
from wgk.plots.style import ACCENT, FOREGROUND, MUTED, NEUTRAL
from wgk.transforms.comparison import compare
from wgk.ui.features.papers.figures.base import (
    PaperFigure,
    build_comparison,
    build_verdict_comparison,
    define_slider_figure,
)
from wgk.ui.features.papers.props import FigureComparison, FigureContent
from wgk.ui.messages.headline import Headline
from wgk.ui.state import params
from wgk.ui.widgets.slider_props import Slider

# The clustering to draw, its headline and its comparisons.
type ChangeAssessment = tuple[Clustering, Headline, list[FigureComparison]]
type ChangeAssessor = Callable[[Claim, Clustering, Clustering], ChangeAssessment]

_STRENGTH_SLIDER = Slider("strength", "Strength", 1, 0, 1, 0.01, "%", "0% is before the change")


def _interpolate_clusterings(before: Clustering, after: Clustering, fraction: float) -> Clustering:
    """Interpolate the points, or else the squared distances, which preserves being Euclidean."""
    if before.dim is not None and before.dim == after.dim:
        points = (1 - fraction) * before.coordinates + fraction * after.coordinates
        return Clustering(points, before.labels)
    squared_distances = (1 - fraction) * before.compute_distance_matrix() ** 2
    squared_distances += fraction * after.compute_distance_matrix() ** 2
    return Clustering.from_distances(np.sqrt(squared_distances), before.labels)


def _build_condition_headline(condition: str, holds: bool, detail: str) -> Headline:
    if holds:
        return Headline(title=f"This change is {condition}", detail=detail, severity="holds")
    return Headline(title=f"This change is not {condition}", detail=detail, severity="fails")


def assess_consistency(_claim: Claim, before: Clustering, after: Clustering) -> ChangeAssessment:
    """Compare the extreme factors by which distances change, within and between clusters."""
    pairs = np.triu_indices(before.n, 1)
    factors = after.compute_distance_matrix()[pairs] / before.compute_distance_matrix()[pairs]
    is_within = before.codes[pairs[0]] == before.codes[pairs[1]]
    holds = bool(compare(before, after).consistent)
    extreme_factors = {
        "Largest factor within a cluster": round(factors[is_within].max(), 6),
        "Smallest factor between clusters": round(factors[~is_within].min(), 6),
    }
    title = "At most 1 within, at least 1 between"
    detail = "No distance may grow within a cluster, and none may shrink between clusters."
    comparison = build_comparison(title, holds, extreme_factors, format_ratio)
    return after, _build_condition_headline("consistent", holds, detail), [comparison]


def assess_convergence(_claim: Claim, before: Clustering, after: Clustering) -> ChangeAssessment:
    """Compare the factors of the longest and the shortest distance in the first cluster."""
    old_distances, new_distances = (
        cluster.compute_distance_matrix()[np.triu_indices(cluster.n, 1)]
        for cluster in (before.extract_cluster(0), after.extract_cluster(0))
    )
    factors = (new_distances / old_distances).round(6)
    holds = bool(compare(before, after).convergent)
    extreme_factors = {
        "Factor of the longest distance": factors[old_distances.argmax()],
        "Factor of the shortest distance": factors[old_distances.argmin()],
    }
    title = "Longer distances shrink at least as much"
    detail = "Within a cluster, a longer distance may never keep a larger fraction of its length."
    comparison = build_comparison(title, holds, extreme_factors, format_ratio)
    return after, _build_condition_headline("convergent", holds, detail), [comparison]


def assess_range_clustering(
    claim: Claim, before: Clustering, after: Clustering
) -> ChangeAssessment:
    """Compare the range clustering before and after the change, and draw the latter."""
    max_k = params.MAX_CLUSTERS.read(claim.view)
    criterion = params.RANGE_CRITERION.read(claim.view)
    old_result, new_result = (find_clustering(data, max_k, criterion) for data in (before, after))
    old_count, new_count = (result.k if result else 0 for result in (old_result, new_result))
    is_kept = old_count == new_count
    detail = (
        "The change is convergent, as the theorem requires."
        if compare(before, after).convergent
        else "At this strength the change is not convergent."
    )
    if is_kept:
        headline = Headline(title="The clustering is kept so far", detail=detail, severity="open")
    else:
        title = "A cluster splits" if new_result else "No range clustering is left"
        headline = Headline(title=title, detail=detail, severity="fails")
    counts = {"Clusters before": old_count, "Clusters after": new_count}
    comparisons = [
        build_comparison("The range clustering is kept", is_kept, counts),
        build_verdict_comparison(
            criterion, CRITERIA[criterion](after), "The original clusters stay separated"
        ),
    ]
    return new_result or after, headline, comparisons


def assess_perfect_balls(_claim: Claim, before: Clustering, after: Clustering) -> ChangeAssessment:
    """State whether the clusters are still perfect balls after the change."""
    verdict = CRITERIA["perfect_ball"](after)
    detail = (
        "The change is consistent, yet the first cluster's radius grows with it."
        if compare(before, after).consistent
        else "At this strength the change is not consistent."
    )
    if verdict.holds:
        headline = Headline(title="The balls are still perfect", detail=detail, severity="open")
    else:
        headline = Headline(title="The perfect balls are lost", detail=detail, severity="fails")
    return after, headline, [build_verdict_comparison("perfect_ball", verdict)]


def define_change_figure(assess: ChangeAssessor, claim: Claim) -> PaperFigure:
    """Define a figure whose slider applies the last edit of the claim's scene gradually."""
    scene = claim.build_scene()
    before = scene.with_edits(scene.edits[:-1]).clustering
    initial_projection = Projection(before)

    def build_content(fraction: float) -> FigureContent:
        after = _interpolate_clusterings(before, scene.clustering, fraction)
        clustering, headline, comparisons = assess(claim, before, after)
        figure = build_scene_figure(Projection(clustering, align_to=initial_projection))
        return FigureContent(figure=figure, handles=[], headline=headline, comparisons=comparisons)

    instruction = "Slide Strength to undo and redo the change of distances."
    return define_slider_figure(instruction, _STRENGTH_SLIDER, build_content)


def build_triangle_content(base_length: float) -> FigureContent:
    """Draw two sides of length 1 on a base. They meet only if the triangle inequality holds."""
    half_base = base_length / 2
    is_metric = half_base <= 1
    corners = np.array([[-half_base, 0], [half_base, 0]])
    if is_metric:
        side_ends = np.array([[0, math.sqrt(1 - half_base**2)]] * 2)
        detail = "The triangle inequality holds, so three points have these distances."
        headline = Headline(title="A distance", detail=detail, severity="open")
    else:
        side_ends = corners + np.array([[1, 0], [-1, 0]])
        detail = "The two sides cannot meet at B. No points have these distances, yet Q is defined."
        headline = Headline(title="Only a pseudo-distance", detail=detail, severity="caution")
    traces = [
        build_line_trace([corners], 2, MUTED, 2, "dot"),
        build_line_trace(np.stack([corners, side_ends], axis=1), 2, ACCENT, 4),
        build_marker_trace(np.vstack([corners, side_ends]), FOREGROUND, 12),
        build_label_trace([0, -0.05], f"{base_length:g}", NEUTRAL, "bottom center"),
        *(
            build_label_trace(position + np.array([0, 0.05]), name, side="top center")
            for position, name in zip([*corners, *side_ends], "ACBB", strict=True)
        ),
    ]
    lengths = {"d(A, C)": base_length, "d(A, B) + d(B, C)": 2}
    return FigureContent(
        figure=build_diagram(traces, (-1.6, -0.3), (1.6, 1.2)),
        handles=[],
        headline=headline,
        comparisons=[build_comparison("Triangle inequality", is_metric, lengths)],
    )


def define_triangle_figure() -> PaperFigure:
    """Define the figure that stretches one of three distances past the other two."""
    slider = Slider("length", "Length", 1.6, 0.5, 3, 0.05, hint="From A to C")
    instruction = "Stretch the distance from A to C. Both other distances stay at 1."
    return define_slider_figure(instruction, slider, build_triangle_content)
