"""Figures that move the clusters of a claim's scene, and follow a criterion or an algorithm."""

from collections.abc import Callable
from functools import partial

import numpy as np

from wgk.analysis.papers.state import FigureState
from wgk.analysis.seeding import compute_euclidean_seeding_bound, exact_success, seeding_bound
from wgk.certification.criteria import CRITERIA
from wgk.certification.range_clustering import distances_for
from wgk.core.assignment import compute_assignment_margins, find_changed_points
from wgk.core.clustering import Clustering
from wgk.core.formatting import format_count, format_percent
from wgk.core.validation import FloatArray
from wgk.kmeans.incremental import IncrementalKMeans, SequentialKMeans, record_stream_run
from wgk.lessons.model import Claim
from wgk.plots.canvas.diagram import build_diagram
from wgk.plots.canvas.figure import build_cluster_balls, build_cluster_markers, build_scene_figure
from wgk.plots.canvas.overlays import build_highlight_rings, build_overlay_traces
from wgk.plots.canvas.partitions import build_gap_line
from wgk.plots.canvas.projection import Projection
from wgk.plots.style import Trace
from wgk.transforms.consistency import scale_distances
from wgk.transforms.push import spread
from wgk.ui.features.papers.figures.base import (
    PaperFigure,
    build_comparison,
    build_handle,
    build_verdict_comparison,
    define_slider_figure,
)
from wgk.ui.features.papers.props import FigureComparison, FigureContent
from wgk.ui.messages.headline import Headline, append_prompt
from wgk.ui.widgets.slider_props import Slider

# The overlays on a clustering's projection, its headline and its comparisons.
type Assessment = tuple[list[Trace], Headline, list[FigureComparison]]
type Assessor = Callable[[Projection], Assessment]

_SEPARATION_SLIDER = Slider(
    "separation", "Separation", 1, 0.3, 1.5, 0.01, "×", "Scales the distances between clusters"
)
_MOTION_LIMITS = np.array([3.0, 1.5])  # In units of the initial distance between the centroids.


def assess_criterion(criterion: str, projection: Projection) -> Assessment:
    """State whether `criterion` holds, and what it then guarantees."""
    clustering = projection.clustering
    definition = CRITERIA[criterion]
    verdict = definition(clustering)
    if verdict.holds:
        title = f"{definition.title}: met"
        headline = Headline(title=title, detail=definition.guarantee, severity="holds")
    else:
        detail = "The criterion guarantees nothing here. That does not make the clustering wrong."
        headline = Headline(title=f"{definition.title}: not met", detail=detail, severity="caution")
    is_gap_criterion = criterion in ("variational", "residual")
    overlays = [build_gap_line(criterion, projection, clustering)] if is_gap_criterion else []
    return overlays, headline, [build_verdict_comparison(criterion, verdict)]


def assess_seeding(projection: Projection, *, residual: bool, is_weakened: bool) -> Assessment:
    """Compare the exact seeding probability with eq. 5, or if `is_weakened` with its 2m/5 form."""
    clustering = projection.clustering
    criterion = "residual" if residual else "variational"
    verdict = CRITERIA[criterion](clustering)
    probability = exact_success(clustering, residual)
    if probability is None:
        raise ValueError(f"n = {clustering.n} is too large for the exact seeding probability.")
    compute_bound = compute_euclidean_seeding_bound if is_weakened else seeding_bound
    bound = compute_bound(clustering.k, int(clustering.sizes.min()))
    bound_name = "eq. 5 with 2m/5" if is_weakened else "eq. 5"
    if not verdict.holds:
        detail = f"The gap is too narrow for {criterion} separation, which the bound needs."
        headline = Headline(title="The bound does not apply", detail=detail, severity="open")
    elif probability < bound:
        detail = f"The clusters have {criterion} separation, yet the probability is below it."
        headline = Headline(title="The bound fails here", detail=detail, severity="fails")
    else:
        detail = f"The exact probability of one seed in each cluster is above {bound_name}."
        headline = Headline(title="Proven for this scene", detail=detail, severity="holds")
    probabilities = {"Exact probability": probability, bound_name.capitalize(): bound}
    comparisons = [
        build_comparison("The bound is met", probability >= bound, probabilities, format_percent),
        build_verdict_comparison(criterion, verdict),
    ]
    return [build_gap_line(criterion, projection, clustering)], headline, comparisons


def assess_stream(projection: Projection) -> Assessment:
    """Count the points that incremental and sequential k-means misassign, in a hostile order."""
    clustering = projection.clustering
    incremental_errors, sequential_errors = (
        find_changed_points(clustering, record_stream_run(clustering, "hostile", algorithm).codes)
        for algorithm in (IncrementalKMeans, SequentialKMeans)
    )
    verdict = CRITERIA["perfect_ball"](clustering)
    detail = "The balls are not perfectly separated, so the theorem guarantees nothing."
    if incremental_errors.size:
        title = f"It misassigns {format_count(incremental_errors.size, 'point')}"
        headline = Headline(title=title, detail=detail, severity="fails")
    elif verdict.holds:
        detail = "The balls are perfectly separated, so it does in any order."
        headline = Headline(title="It finds the clusters", detail=detail, severity="holds")
    else:
        headline = Headline(title="It finds them in this order", detail=detail, severity="caution")
    error_counts = {
        "Misassigned by incremental k-means": incremental_errors.size,
        "By sequential k-means": sequential_errors.size,
    }
    comparisons = [
        build_verdict_comparison("perfect_ball", verdict),
        build_comparison("One pass finds the clusters", not incremental_errors.size, error_counts),
    ]
    rings = build_highlight_rings(projection, incremental_errors, "Misassigned")
    return [rings], headline, comparisons


def _define_separation_figure(clustering: Clustering, assess: Assessor) -> PaperFigure:
    initial_projection = Projection(clustering)

    def build_content(factor: float) -> FigureContent:
        if clustering.dim in (1, 2, 3):
            separated = spread(clustering, factor)
        else:
            separated = scale_distances(clustering, 1, factor)
        projection = Projection(separated, align_to=initial_projection)
        overlays, headline, comparisons = assess(projection)
        figure = build_scene_figure(projection, *overlays)
        return FigureContent(figure=figure, handles=[], headline=headline, comparisons=comparisons)

    instruction = "Slide the clusters together and apart, and compare the two numbers."
    return define_slider_figure(instruction, _SEPARATION_SLIDER, build_content)


def define_separation_figure(assess: Assessor, claim: Claim) -> PaperFigure:
    """Define a figure whose slider scales the distances between the claim's clusters."""
    return _define_separation_figure(claim.build_scene().clustering, assess)


def define_richness_figure(claim: Claim) -> PaperFigure:
    """Define a separation figure on the distances that produce the claim's partition."""
    clustering = distances_for(list(claim.view["groups"]))
    return _define_separation_figure(clustering, partial(assess_criterion, "variational"))


def assess_ball_gap(projection: Projection) -> Assessment:
    """State whether two clusters are in a position that a motion-transform may reach."""
    clustering = projection.clustering
    distance = float(clustering.centroid_distances[0, 1])
    radius_sum = float(clustering.radii.sum())
    is_allowed = distance >= radius_sum
    if is_allowed:
        detail = "A path is a motion-transform if the balls stay apart all the way."
        headline = Headline(title="An allowed position", detail=detail, severity="holds")
    else:
        detail = "No motion-transform passes through this position."
        headline = Headline(title="The balls overlap", detail=detail, severity="fails")
    distances = {"Centroid distance": distance, "Sum of the radii": radius_sum}
    return [], headline, [build_comparison("The balls do not overlap", is_allowed, distances)]


def assess_membership(projection: Projection) -> Assessment:
    """Count the points that are nearer another centroid than their own."""
    clustering = projection.clustering
    point_count = len(compute_assignment_margins(clustering).misassigned_points)
    if point_count:
        title = f"{format_count(point_count, 'point')} would change cluster"
        detail = "The Voronoi boundary rotates as the centroid moves, and cuts off the corners."
        headline = Headline(title=title, detail=detail, severity="fails")
    else:
        detail = "No point is nearer the other centroid."
        headline = Headline(title="No point changes cluster", detail=detail, severity="open")
        headline = append_prompt(headline, "Slide the cluster along the boundary.")
    return [], headline, [build_verdict_comparison("stable", CRITERIA["stable"](clustering))]


def define_motion_figure(assess: Assessor, claim: Claim) -> PaperFigure:
    """Define a figure in which the first of the claim's two planar clusters is dragged."""
    clustering = claim.build_scene().clustering
    start, fixed_centroid = clustering.centroids
    limits = _MOTION_LIMITS * clustering.centroid_distances[0, 1]
    half_size = np.abs(start - fixed_centroid).max() + clustering.radii.max()

    def constrain_position(position: FloatArray) -> FloatArray:
        return np.clip(position, fixed_centroid - limits, fixed_centroid + limits)

    def build_content(state: FigureState) -> FigureContent:
        position = constrain_position(state.get_position(""))
        offsets = np.outer(clustering.codes == 0, position - start)
        moved = Clustering(clustering.coordinates + offsets, clustering.labels)
        projection = Projection(moved)
        overlays, headline, comparisons = assess(projection)
        traces = [
            *build_cluster_balls(projection),
            *build_cluster_markers(projection),
            *build_overlay_traces(projection, moved),
            *overlays,
        ]
        return FigureContent(
            figure=build_diagram(traces, fixed_centroid - half_size, fixed_centroid + half_size),
            handles=[build_handle("cluster 1", 0, position, float(clustering.radii[0]))],
            headline=headline,
            comparisons=comparisons,
        )

    return PaperFigure(
        "Drag the blue cluster round the other one.",
        FigureState().with_position("", start),
        build_content,
        handle_updates=[lambda state, target: state.with_position("", constrain_position(target))],
    )
