"""The props and request handlers of the sweep explorer."""

import time

import numpy as np

from wgk.certification.report import Report
from wgk.core.validation import ProgressCallback
from wgk.plots.canvas.figure import build_scene_figure
from wgk.plots.canvas.overlays import build_overlay_traces
from wgk.plots.canvas.projection import Projection
from wgk.plots.charts.sweep import SeedingCurves, build_sweep_figure, render_sweep_thumbnail
from wgk.scenes.sweep import SweepSettings
from wgk.ui.features.sweep.messages import (
    build_marker_headline,
    describe_curves,
    describe_marker,
    format_title,
)
from wgk.ui.features.sweep.props import (
    SweepChoice,
    SweepDiagram,
    SweepExplorerProps,
    SweepMarker,
    SweepPreview,
)
from wgk.ui.features.sweep.results import Sweep, get_thresholds
from wgk.ui.messages.headline import Headline
from wgk.ui.widgets.props import STRETCH

_ADVANCE_SECONDS = 0.25  # One request starts no further step after this long.


def _evaluate_marker(settings: SweepSettings) -> tuple[Report, Headline]:
    thresholds = get_thresholds(settings.build_sample(settings.marker_value))
    report = Report(thresholds.spread_to(settings.marker_distance))
    return report, build_marker_headline(report, thresholds, settings.marker_distance)


def _move_marker(settings: SweepSettings, marker: SweepMarker) -> SweepSettings:
    return settings.model_copy(update={"at": marker.at, "distance": marker.distance})


def _build_preview(settings: SweepSettings) -> SweepPreview:
    report, headline = _evaluate_marker(settings)
    projection = Projection(report.clustering)
    figure = build_scene_figure(projection, *build_overlay_traces(projection, report.clustering))
    figure["data"] = [trace | {"showlegend": False} for trace in figure["data"]]
    return SweepPreview(figure=figure, caption=describe_marker(settings), headline=headline)


def preview_marker(sweep: Sweep, marker: SweepMarker, progress: ProgressCallback) -> SweepPreview:
    """Draw and evaluate the scene at `marker`."""
    return _build_preview(_move_marker(sweep.settings, marker))


def advance_sweep(
    sweep: Sweep, seeding: SeedingCurves | None, marker: SweepMarker, progress: ProgressCallback
) -> SweepDiagram:
    """Run pending steps for a short time, and return the diagram so far."""
    deadline = time.monotonic() + _ADVANCE_SECONDS
    for run_step in sweep.iter_pending_steps(progress):
        progress(0)
        run_step()
        if time.monotonic() > deadline:
            break
    _, headline = _evaluate_marker(_move_marker(sweep.settings, marker))
    return _build_diagram(sweep, seeding, headline)


def _build_diagram(sweep: Sweep, seeding: SeedingCurves | None, headline: Headline) -> SweepDiagram:
    # This is read before the curves, so that another session's progress cannot make it premature.
    is_complete = not any(sweep.iter_pending_steps(lambda _: None))
    curves = sweep.get_curves()
    return SweepDiagram(
        figure=build_sweep_figure(curves, seeding),
        caption=describe_curves(curves, is_complete),
        choices=[_build_choice(other) for other in sweep.list_thumbnail_sweeps()],
        headline=headline,
        is_complete=is_complete,
    )


def _build_choice(sweep: Sweep) -> SweepChoice:
    curves = sweep.get_curves()
    is_ready = not np.isnan(curves.distances["proven"][0]).any()
    return SweepChoice(
        name=sweep.settings.vary,
        title=sweep.settings.axis.short_title,
        thumbnail=render_sweep_thumbnail(curves) if is_ready else None,
    )


def build_explorer_props(
    sweep: Sweep, seeding: SeedingCurves | None, token: str, *, can_open_move: bool
) -> SweepExplorerProps:
    """Compute the criterion curves, and return them with every other result that is cached."""
    settings = sweep.settings
    sweep.compute_criterion_curves()
    preview = _build_preview(settings)
    return SweepExplorerProps(
        token=token,
        title=format_title(settings),
        parameter_label=settings.axis.short_title,
        vary=settings.vary,
        values=list(settings.axis.values),
        at=settings.marker_value,
        distance=settings.marker_distance,
        diagram=_build_diagram(sweep, seeding, preview["headline"]),
        preview=preview,
        can_open_move=can_open_move,
        height=STRETCH,
    )
