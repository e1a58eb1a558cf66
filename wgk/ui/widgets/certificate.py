"""The one view of an optimality result, shared by Your data, the k-means page and the lessons."""

import numpy as np
import streamlit as st

from wgk.certification.answer import Answer
from wgk.certification.bounds.lagrangian.objective_grid import ensure_duals
from wgk.certification.methods import METHODS
from wgk.certification.report import QUICK_EFFORT
from wgk.certification.wording import describe_optimality
from wgk.core.clustering import Clustering
from wgk.plots.canvas.axes import get_axis_names
from wgk.plots.canvas.figure import build_scene_figure
from wgk.plots.canvas.overlays import build_highlight_rings
from wgk.plots.canvas.point_names import add_point_names
from wgk.plots.canvas.projection import Projection
from wgk.plots.charts.bounds import build_proof_figure, can_draw_proof, format_proof_caption
from wgk.plots.style import Figure
from wgk.scenes.point_names import get_point_names
from wgk.ui.state import store
from wgk.ui.widgets import controls
from wgk.ui.widgets.component import render_canvas
from wgk.ui.widgets.gauge import format_gauge_html
from wgk.ui.widgets.props import build_canvas_props
from wgk.ui.widgets.text import render_text


def format_result_text(answer: Answer, subject: str = "") -> str:
    """Return the result as a sentence, after `subject`, which names the clustering, if given."""
    return f"{subject}. {answer.sentence()}" if subject else answer.sentence()


def render_certificate_summary(
    answer: Answer, subject: str = "", *, shows_gauge: bool = True
) -> None:
    """Show the result as a sentence, above the gauge of its lower bound."""
    render_text(format_result_text(answer, subject), describe_optimality(answer).severity)
    if shows_gauge and controls.is_panel_visible("verdict"):
        st.html(format_gauge_html(answer))


def render_method_description(answer: Answer) -> None:
    """Show the name, source and explanation of the method that gave the lower bound, if any."""
    if answer.method:
        method = METHODS[answer.method]
        render_text(f"{method.title} ({method.source}). {method.meaning}", "small")


def render_adopt_button(answer: Answer) -> None:
    """Show a button that gives the scene the labels of `answer.cheaper`, if there is one."""
    better_clustering = answer.cheaper
    if better_clustering and controls.is_panel_visible("controls"):
        scene = store.get_scene()
        st.button(
            "Adopt the better clustering",
            type="primary",
            on_click=store.update_scene,
            args=(lambda: scene.with_labels_from(better_clustering),),
        )


def find_contour_answer(answer: Answer) -> Answer | None:
    """Return `answer` with duals that can be drawn as contours, or None if there are none.

    If another method gave the bound, duals are computed at `QUICK_EFFORT`, and cached.
    """
    if answer.clustering.dim != 2:
        return None
    cache_key = ("duals", answer.clustering, answer.best, answer.bound)
    contour_answer = store.get_cached(cache_key, lambda: ensure_duals(answer, QUICK_EFFORT))
    return contour_answer if can_draw_proof(contour_answer) else None


def render_certificate_canvas(
    key: str,
    answer: Answer,
    *,
    title: str = "",
    subject: str = "",
    shows_best: bool = False,
    shows_contours: bool = True,
) -> None:
    """Draw the points over the contours of the lower bound, or with the reassigned points ringed.

    Parameters
    ----------
    key : str
        The component key.
    answer : Answer
    title : str, optional
        Shown on the canvas.
    subject : str, optional
        As in `format_result_text`, for the canvas's accessible name.
    shows_best : bool, default=False
        Colour the points by `answer.best` instead of `answer.clustering`.
    shows_contours : bool, default=True
        Draw the contours, with their caption, if `find_contour_answer` finds duals.
    """
    clustering = answer.best if shows_best else answer.clustering
    contour_answer = find_contour_answer(answer) if shows_contours else None
    caption = format_proof_caption(contour_answer) if contour_answer else ""
    figure = store.get_cached(
        ("certificate figure", clustering, answer.clustering, answer.best, contour_answer),
        lambda: _build_figure(clustering, answer, contour_answer),
    )
    render_text(caption, "small")
    result_text = format_result_text(answer, subject)
    props = build_canvas_props(
        figure, result_text, store.get_scene(), title=title, description=caption
    )
    render_canvas(key, props)


def _build_figure(clustering: Clustering, answer: Answer, contour_answer: Answer | None) -> Figure:
    projection = store.get_cached(("projection", clustering), lambda: Projection(clustering))
    axis_names = get_axis_names(projection, store.get_scene().axis_names)
    names = get_point_names(store.get_scene())
    if contour_answer:
        figure = build_proof_figure(projection, contour_answer, axis_names)
        return add_point_names(figure, projection, names)
    overlays = []
    if answer.cheaper:
        reassigned_points = np.flatnonzero(answer.best.codes != answer.clustering.codes)
        overlays.append(build_highlight_rings(projection, reassigned_points, "Changes cluster"))
    figure = build_scene_figure(projection, *overlays, axis_names=axis_names)
    return add_point_names(figure, projection, names)
