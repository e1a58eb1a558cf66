"""The optimality result for the scene, with its alternative views, actions and downloads."""

import math
import time
from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from wgk.analysis.evaluation import format_contingency_table
from wgk.analysis.required_separation import compute_required_spreads
from wgk.certification.answer import MAX_EFFORT, TRIVIAL_METHOD, Answer
from wgk.certification.criteria import CRITERIA
from wgk.certification.model_selection import choose_k
from wgk.core.clustering import Clustering
from wgk.core.formatting import format_ratio
from wgk.io.options import DataSource
from wgk.plots.canvas.axes import get_axis_names
from wgk.plots.canvas.figure import build_scene_figure
from wgk.plots.canvas.projection import Projection
from wgk.plots.charts.bounds import build_elbow_figure
from wgk.scenes.scene import Scene, UserData
from wgk.ui.features.data.derived_sets import render_derived_sets
from wgk.ui.features.data.elbow_props import ELBOW_CHART
from wgk.ui.features.data.importing import (
    adopt_best_found,
    get_stored_k_selection,
    store_k_selection,
    update_options,
)
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.certificate import (
    find_contour_answer,
    render_adopt_button,
    render_certificate_canvas,
    render_certificate_summary,
    render_method_description,
)
from wgk.ui.widgets.component import mount_component, render_canvas
from wgk.ui.widgets.gauge import solve_with_gauge
from wgk.ui.widgets.props import build_canvas_props, build_chart_props
from wgk.ui.widgets.share import render_download_buttons
from wgk.ui.widgets.text import render_table, render_text, show_progress

# The values of the URL parameter `params.DATA_VIEW`.
_CURRENT_VIEW = "yours"
BETTER_CLUSTERING_VIEW = "cheaper"
_REASSIGNMENTS_VIEW = "moves"
_SEPARATION_VIEW = "room"
_ELBOW_VIEW = "k"

_PREVIEW_DELAY_SECONDS = 0.5  # A solver run that takes longer shows the points meanwhile.
_EFFORT_MULTIPLIER = 10  # For each click on "Increase effort".


@dataclass
class _EffortState:
    """The effort that the user requested. It applies to one scene only."""

    scene: Scene | None = None
    effort: float = 1.0


def render_result() -> None:
    """Certify the scene's clustering, and show the result."""
    scene = store.get_scene()
    if isinstance(scene.source, UserData) and not scene.has_original_points:
        _render_edited_warning(scene)
    subject = _describe_subject(scene)
    summary_placeholder = st.empty()
    _solve_with_preview(scene, subject, summary_placeholder)
    effort = _get_effort(scene)
    adopt_best_found()
    scene = store.get_scene()
    _set_effort(scene, effort)
    answer = store.get_report().reached
    with summary_placeholder, st.container():
        render_certificate_summary(answer, subject)

    view_titles = _list_views(scene, answer)
    view = _CURRENT_VIEW
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(view_titles) > 1:
            view = controls.render_segments("Show", params.DATA_VIEW, view_titles)
        render_adopt_button(answer)
        _render_effort_button(scene, answer)
    shows_best = view == BETTER_CLUSTERING_VIEW

    if view == _ELBOW_VIEW and scene.dataset:
        _render_elbow_plot(scene, scene.dataset.source)
    else:
        if view == _REASSIGNMENTS_VIEW:
            column_names, *rows = format_contingency_table(scene.clustering, answer.best)
            render_table(column_names, rows, "Old clusters against new")
        elif view == _SEPARATION_VIEW:
            _render_required_separation(scene.clustering)
        _render_points(scene, answer, subject, shows_best)
    if controls.is_panel_visible("controls"):
        _render_downloads(answer.best if shows_best else scene.clustering, shows_best)


def _render_edited_warning(scene: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            render_text(f"This is no longer your original data, but {scene.title}.", "warning")
        st.button("Restore original", on_click=store.update_scene, args=(scene.without_user_edits,))


def _describe_subject(scene: Scene) -> str:
    """Return a noun phrase for the clustering under test."""
    if scene.dataset and not scene.edits:
        return scene.dataset.describe_subject(scene.clustering.k)
    if scene.dataset and scene.has_original_points:
        shape = scene.dataset.describe_shape()
        return f"The clustering that you adopted for {scene.source.title}: {shape}"
    return scene.title


def _solve_with_preview(scene: Scene, subject: str, status_placeholder: DeltaGenerator) -> None:
    """Run the solver, showing a status line and, if it is slow, the points."""
    report = store.get_report()
    if report.reached.progress < 1 and not report.instant_proof:
        with status_placeholder, st.container(key="wgk-solving"):
            render_text(f"{subject}. Checking optimality…", "open")
    progress_container = st.container()
    preview_placeholder = st.empty()
    preview_time = time.monotonic() + _PREVIEW_DELAY_SECONDS

    def render_preview_when_due(_: Answer) -> None:
        nonlocal preview_time
        if time.monotonic() <= preview_time:
            return
        preview_time = math.inf
        projection = Projection(scene.clustering)
        axis_names = get_axis_names(projection, scene.axis_names)
        figure = build_scene_figure(projection, axis_names=axis_names)
        props = build_canvas_props(figure, "", scene, title=scene.source.title)
        with preview_placeholder:
            render_canvas("data-preview", props)

    with progress_container:
        solve_with_gauge(report, _get_effort(scene), render_preview_when_due)
    preview_placeholder.empty()


def _get_effort(scene: Scene) -> float:
    effort_state = store.get_feature_state(_EffortState)
    return effort_state.effort if effort_state.scene == scene else 1.0


def _set_effort(scene: Scene, effort: float) -> None:
    effort_state = store.get_feature_state(_EffortState)
    effort_state.scene = scene
    effort_state.effort = effort


def _render_effort_button(scene: Scene, answer: Answer) -> None:
    """Offer a higher effort if the solver has finished without deciding optimality."""
    next_effort = _EFFORT_MULTIPLIER * _get_effort(scene)
    is_undecided = not answer.is_best_proven and answer.progress == 1
    if is_undecided and next_effort <= MAX_EFFORT and controls.is_panel_visible("controls"):
        st.button(
            "Increase effort",
            on_click=_set_effort,
            args=(scene, next_effort),
            help=f"Spend {next_effort:g} times the default effort on the lower bound. You can stop"
            " at any time.",
        )


def _list_views(scene: Scene, answer: Answer) -> dict[str, str]:
    """Return the title of each view that applies to this result."""
    titles = {_CURRENT_VIEW: "These clusters"}
    if answer.cheaper:
        titles[BETTER_CLUSTERING_VIEW] = "Better clusters"
        titles[_REASSIGNMENTS_VIEW] = "What changes"
    if answer.optimal is None:
        titles[_SEPARATION_VIEW] = "Separation needed"
    if scene.dataset and not scene.dataset.label_column and scene.has_original_points:
        titles[_ELBOW_VIEW] = "Elbow plot"
    return titles


def _render_points(scene: Scene, answer: Answer, subject: str, shows_best: bool) -> None:
    """Show the canvas, below a line that explains what it draws."""
    title = scene.source.title if scene.has_original_points else f"{scene.source.title}, edited"
    if shows_best:
        title = f"{title}: the better clustering"
    # Where a criterion is the proof, the enclosing balls explain it better than contours do.
    shows_contours = (
        (shows_best or not answer.cheaper)
        and answer.method not in (*CRITERIA, TRIVIAL_METHOD)
        and answer.progress == 1
        and find_contour_answer(answer) is not None
    )
    if not (answer.cheaper or shows_contours):
        render_method_description(answer)
    render_certificate_canvas(
        "data",
        answer,
        title=title,
        subject=subject,
        shows_best=shows_best,
        shows_contours=shows_contours,
    )


def _render_required_separation(clustering: Clustering) -> None:
    with st.spinner("Computing the separation that each criterion needs…"):
        factors = store.get_cached("required spreads", lambda: compute_required_spreads(clustering))
    rows = [
        (CRITERIA[name].title, f"{format_ratio(factor)} as far apart")
        for name, factor in factors.items()
    ]
    render_table(["For this criterion", "the clusters would have to be"], rows, "Separation needed")


def _render_elbow_plot(scene: Scene, source: DataSource) -> None:
    choice = get_stored_k_selection(source)
    if choice is None:
        with show_progress("Trying each k") as report_progress:
            choice = choose_k(scene.clustering, progress=report_progress)
        store_k_selection(source, choice)
    render_text(choice.sentence(), "small")
    caption = f"Inertia, lower bound and silhouette for each k. {choice.sentence()}"
    figure = build_elbow_figure(choice, scene.clustering.k)
    props = build_chart_props(figure, caption, scene)
    mount_component(ELBOW_CHART, "elbow", props, lambda event: update_options(k=event.k))
    with st.expander("The numbers"):
        column_names, *rows = choice.format_rows()
        render_table(column_names, rows, "Each k")


def _render_downloads(displayed_clustering: Clustering, exports_best: bool) -> None:
    with st.container(horizontal=True):
        render_download_buttons(exports_best=exports_best)
        menu = st.popover("Test sets", key="derive", on_change="rerun")
    if menu.open:
        with menu:
            render_derived_sets(displayed_clustering)
