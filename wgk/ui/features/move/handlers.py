"""The drag editor's request handlers, each a function of the context and the request."""

from dataclasses import replace
from functools import partial

import numpy as np

from wgk.analysis.distance_profile import (
    compute_distance_profile,
    compute_path_profile,
    has_fast_exact_probability,
)
from wgk.analysis.seeding import get_seeding_bound_status
from wgk.analysis.stability import count_reassigned_points
from wgk.certification.criteria import get_criterion
from wgk.certification.report import QUICK_EFFORT, Report
from wgk.core.validation import ProgressCallback
from wgk.plots.canvas.overlays import build_overlay_traces
from wgk.plots.charts.criteria import build_path_figure
from wgk.plots.charts.distance_profile import build_profile_figures
from wgk.plots.export import build_player_layout
from wgk.plots.style import escape_plotly_text
from wgk.ui.features.move import props
from wgk.ui.features.move.context import EditorContext
from wgk.ui.features.move.evaluation import evaluate_poses
from wgk.ui.features.move.region_map import build_region_map
from wgk.ui.messages.criteria import build_criteria_results, format_criteria_csv
from wgk.ui.messages.readings import Reading, build_seeding_reading
from wgk.ui.messages.verdicts import build_headline
from wgk.ui.protocol import RequestHandler

# Up to this n × k × dim, an evaluation takes less time than dispatching it to a worker thread.
_MAX_INLINE_WORK = 40_000
# Characters kept of a headline in an exported animation.
_MAX_TITLE_LENGTH = 200


def build_handlers(context: EditorContext) -> list[RequestHandler]:
    """Bind every endpoint of the drag editor to `context`."""
    clustering = context.clustering
    evaluation_handler = props.EVALUATE_POSES.bind(partial(evaluate_poses, context))
    if clustering.n * clustering.k * (clustering.dim or clustering.n) <= _MAX_INLINE_WORK:
        evaluation_handler = replace(evaluation_handler, scheduling_policy="inline")
    seeding_handler = props.SEEDING_PROBABILITY.bind(partial(_estimate_seeding, context))
    if has_fast_exact_probability(clustering):
        seeding_handler = replace(seeding_handler, scheduling_policy="inline_passive")
    return [
        evaluation_handler,
        seeding_handler,
        props.CHECK_OPTIMALITY.bind(partial(_check_optimality, context)),
        props.DISTANCE_PROFILE.bind(partial(_plot_distance_profile, context)),
        props.REGION_MAP.bind(partial(build_region_map, context)),
        props.DRAG_PATH.bind(partial(_describe_drag_path, context)),
        props.DRAG_ANIMATION.bind(partial(_build_animation_frames, context)),
    ]


def _estimate_seeding(
    context: EditorContext, request: props.PosedRequest, progress: ProgressCallback
) -> Reading:
    clustering, _ = context.resolve_request(request)
    reading = build_seeding_reading(Report(clustering))
    if context.baseline:
        context.baseline.annotate_seeding(reading)
    return reading


def _check_optimality(
    context: EditorContext, request: props.PosedRequest, progress: ProgressCallback
) -> props.OptimalityResponse:
    """Run k-means and the solver, which are too slow to run on each pointer move."""
    clustering, _ = context.resolve_request(request)
    report = Report(clustering)
    reassigned_count = count_reassigned_points(report, progress)
    membership_note = ""
    if reassigned_count and clustering.dim:
        membership_note = f"{reassigned_count:,} once k-means converges"
    answer = report.answer(QUICK_EFFORT, lambda interim: progress(interim.progress))
    headline = build_headline(report, answer, context.initial_level)
    if context.baseline:
        context.baseline.annotate_headline(headline)
    return props.OptimalityResponse(
        headline=headline,
        membership_note=membership_note,
        criteria_csv=format_criteria_csv(build_criteria_results(report)),
    )


def _plot_distance_profile(
    context: EditorContext, request: props.PosedRequest, progress: ProgressCallback
) -> props.ProfileResponse:
    clustering, code = context.resolve_request(request)
    profile = compute_distance_profile(clustering, code, progress)
    figures = build_profile_figures(profile, get_seeding_bound_status(Report(clustering)).bound)
    if context.baseline:
        context.baseline.add_curves(figures, clustering.names[code], progress)
    return props.ProfileResponse(cluster=code, neighbor=profile.neighbor, figures=figures)


def _describe_drag_path(
    context: EditorContext, request: props.DragPathRequest, progress: ProgressCallback
) -> props.DragPathResponse:
    clustering, code = context.resolve_request(request)
    criterion_name = request.constraint if isinstance(request.constraint, str) else "variational"
    criterion = get_criterion(criterion_name)
    path = np.array(request.path) - request.poses[code].offset
    profile = compute_path_profile(clustering, code, path, criterion_name)
    if profile.overlaps_on_path:
        outcome = "It was not a motion-transform: two balls overlapped on the way."
    elif profile.overlaps_at_end:
        outcome = "It was not a motion-transform: two other balls overlap, though this one did not."
    else:
        outcome = "It was a motion-transform: the balls never overlapped."
    definition = (
        "The Cluster Shape paper lets clusters move and rotate, as long as their balls stay apart."
    )
    return props.DragPathResponse(
        text=f"{outcome} {definition}", figure=build_path_figure(profile, criterion.title)
    )


def _build_animation_frames(
    context: EditorContext, request: props.DragAnimationRequest, progress: ProgressCallback
) -> props.DragAnimationResponse:
    """Reproduce the overlays and the headline that the page showed at each keyframe."""
    frames = []
    for index, keyframe in enumerate(request.keyframes):
        progress(index / len(request.keyframes))
        clustering, code = context.resolve_request(keyframe)
        report = Report(clustering)
        answer = None
        if keyframe.is_released:
            answer = report.answer(QUICK_EFFORT, lambda interim: progress(interim.progress))
        headline = build_headline(report, answer, context.initial_level)
        title = {
            "text": escape_plotly_text(headline["title"], _MAX_TITLE_LENGTH),
            "subtitle": {"text": escape_plotly_text(headline["detail"], _MAX_TITLE_LENGTH)},
        }
        traces = build_overlay_traces(context.projection, clustering, code)
        frames.append(props.DragFrame(traces=traces, title=title))
    return props.DragAnimationResponse(frames=frames, layout=build_player_layout(len(frames)))
