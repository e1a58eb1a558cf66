"""The response to each pointer move: the verdict, and how far a constrained cluster may go."""

from wgk.analysis.distance_profile import find_nearest_cluster, get_separation_ratio
from wgk.certification.criteria import CRITERIA
from wgk.certification.report import Report
from wgk.core.clustering import Clustering
from wgk.core.formatting import format_ratio
from wgk.core.validation import ProgressCallback
from wgk.motion.poses import apply_poses
from wgk.plots.canvas.overlays import build_overlay_traces
from wgk.plots.canvas.projection import Projection
from wgk.plots.charts.distance_profile import CURVE_COLORS
from wgk.ui.features.move.context import EditorContext
from wgk.ui.features.move.figure import build_geometry, serialize_pose
from wgk.ui.features.move.props import (
    ChartReading,
    Evaluation,
    EvaluationRequest,
    NeighborDistance,
)
from wgk.ui.features.move.steering import steer_cluster
from wgk.ui.messages.criteria import (
    build_criteria_results,
    build_criterion_state,
    format_criteria_tally,
)
from wgk.ui.messages.readings import build_membership_reading
from wgk.ui.messages.verdicts import build_headline

# JSON has no infinity, and any ratio this large is at the top of the chart.
_MAX_CHART_RATIO = 1e9


def evaluate_poses(
    context: EditorContext, request: EvaluationRequest, progress: ProgressCallback
) -> Evaluation:
    """Evaluate the request's poses, after moving the selected cluster toward any target."""
    if request.operation:
        return _preview_operation(context, request)
    clustering, code = context.resolve_request(request)
    path = steer_cluster(context, request, clustering, code)
    if path is None:
        return build_evaluation(context, Report(clustering), code, request.includes_table)

    poses = context.parse_poses(request.poses)
    report = Report(apply_poses(context.clustering, poses | {code: path[-1]}))
    evaluation = build_evaluation(context, report, code, request.includes_table)
    evaluation["path"] = [serialize_pose(pose) for pose in path]
    return evaluation


def _preview_operation(context: EditorContext, request: EvaluationRequest) -> Evaluation:
    """Evaluate the scene after an edit in progress, and draw its clusters."""
    scene = context.resolve_scene(request)
    projection = Projection(scene.unposed_clustering, axes=context.projection.axes)
    code = min(request.cluster, scene.clustering.k - 1)
    report = Report(scene.clustering)
    evaluation = build_evaluation(context, report, code, request.includes_table, projection)
    evaluation["preview"] = build_geometry(projection, scene)
    return evaluation


def build_evaluation(
    context: EditorContext,
    report: Report,
    code: int,
    includes_table: bool = True,
    projection: Projection | None = None,
) -> Evaluation:
    """Evaluate every criterion on the posed clustering of `report`, with `code` selected.

    The text of the table of criteria is most of the size, and is omitted unless `includes_table`.
    `projection` replaces that of `context` if the clustering has other points.
    """
    # With every verdict known, the headline skips the bounds by which it would avoid some of them.
    criterion_states = {name: build_criterion_state(verdict) for name, verdict in report.items()}
    ratio_names = [name for name in CURVE_COLORS if report[name].holds is not None]
    evaluation = Evaluation(
        cluster=code,
        headline=build_headline(report, previous_level=context.initial_level),
        criterion_states=criterion_states,
        criteria_tally=format_criteria_tally(report),
        ratios=[_build_ratio_reading(report, name) for name in ratio_names],
        membership=build_membership_reading(report),
        nearest=_measure_nearest_cluster(report.clustering, code),
        traces=build_overlay_traces(projection or context.projection, report.clustering, code),
    )
    if includes_table:
        evaluation["criteria"] = build_criteria_results(report)
    if context.baseline:
        context.baseline.annotate_evaluation(evaluation, ratio_names)
    return evaluation


def _build_ratio_reading(report: Report, name: str) -> ChartReading:
    ratio = get_separation_ratio(report[name])
    return ChartReading(
        value=min(ratio, _MAX_CHART_RATIO),
        text=f"{CRITERIA[name].title} {format_ratio(ratio)}",
        color=CURVE_COLORS[name],
    )


def _measure_nearest_cluster(clustering: Clustering, code: int) -> NeighborDistance | None:
    """Return the distance to the nearest other centroid, or None if there is none."""
    if clustering.dim is None or clustering.k == 1:
        return None
    neighbor = find_nearest_cluster(clustering, code)
    distance = float(clustering.centroid_distances[code, neighbor])
    pair = f"{clustering.names[code]} and {clustering.names[neighbor]}"
    title = f"Distance between centroids {pair}: {distance:,.3g}"
    return NeighborDistance(neighbor=neighbor, distance=distance, title=title)
