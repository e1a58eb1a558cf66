"""The interactive part of a lesson step, which embeds a view from another page."""

import streamlit as st

from wgk.certification.report import QUICK_EFFORT
from wgk.lessons.model import LessonStep
from wgk.plots.canvas.figure import build_scene_figure
from wgk.plots.canvas.projection import Projection
from wgk.plots.charts.bounds import can_draw_proof
from wgk.ui.features.axioms.experiment import render_axiom_experiment
from wgk.ui.features.kmeans.controls import render_initialization_controls
from wgk.ui.features.kmeans.playground import render_playground
from wgk.ui.features.kmeans.stream import STREAM_ALGORITHMS, render_streams
from wgk.ui.features.lessons.props import TOOL_LOCK, ToolLockProps
from wgk.ui.features.move.drag_editor import render_drag_editor
from wgk.ui.features.papers.figure_view import render_figure
from wgk.ui.features.sweep.view import render_sweep_tool
from wgk.ui.features.transform.before_after import render_strength_tool
from wgk.ui.state import params, store
from wgk.ui.widgets.certificate import (
    render_adopt_button,
    render_certificate_canvas,
    render_certificate_summary,
)
from wgk.ui.widgets.component import mount_component, render_canvas
from wgk.ui.widgets.props import build_canvas_props

_PROOF_CANVAS_KEY = "floor"  # Released links name the camera's URL parameter after it.


def render_tool(step: LessonStep, *, is_locked: bool) -> None:
    """Show the step's tool. While `is_locked`, it takes no input and reveals no verdict."""
    with st.container(key="wgk-lock"):
        mount_component(TOOL_LOCK, "lock", ToolLockProps(is_locked=is_locked))
    match step.tool:
        case "drag":
            render_drag_editor(
                criterion=step.criterion, panels=list(step.panels), show_map=step.show_map
            )
        case "centres":
            with st.container(horizontal=True, vertical_alignment="center"):
                render_initialization_controls()
            render_playground(allow_painting=False)
        case "order":
            names = [name for name in step.panels if name in STREAM_ALGORITHMS]
            render_streams(
                names or STREAM_ALGORITHMS, params.LESSON_SEED, show_results=not is_locked
            )
        case "figure":
            render_figure(params.RESULT.read(step.view), params.LESSON_FIGURE, has_buttons=False)
        case "axioms":
            render_axiom_experiment()
        case "proof":
            _render_proof_tool(is_locked)
        case "sweep":
            render_sweep_tool()
        case "strength":
            render_strength_tool()


def _render_proof_tool(is_locked: bool) -> None:
    """Show the lower bound, computed with the same effort as a lesson's facts."""
    scene = store.get_scene()
    if is_locked:
        figure = store.get_cached(
            "scene figure", lambda: build_scene_figure(Projection(scene.clustering))
        )
        render_canvas(_PROOF_CANVAS_KEY, build_canvas_props(figure, scene.title, scene))
        return
    answer = store.get_report().answer(QUICK_EFFORT)
    render_certificate_summary(answer)
    render_adopt_button(answer)
    render_certificate_canvas(_PROOF_CANVAS_KEY, answer, shows_contours=can_draw_proof(answer))
