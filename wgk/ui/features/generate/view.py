"""The Generate page: clusters that meet a chosen criterion with a chosen separation ratio."""

import streamlit as st

from wgk.scenes.scene import Scene
from wgk.ui.features.generate.controls import (
    get_recipe,
    render_cluster_controls,
    render_criterion_select,
    render_margin_slider,
)
from wgk.ui.features.generate.handlers import (
    CANVAS_KEY,
    SUMMARY_KEY,
    build_generated_figure,
    build_recipe_summary,
    describe_source,
)
from wgk.ui.state import store
from wgk.ui.widgets import controls
from wgk.ui.widgets.component import render_canvas
from wgk.ui.widgets.header import get_page, render_header
from wgk.ui.widgets.props import build_canvas_props
from wgk.ui.widgets.summary import render_summary, run_quick_optimality_check
from wgk.ui.widgets.text import render_text


def render_page() -> None:
    """Render the Generate page."""
    scene = store.get_scene()
    render_header(
        "Choose a criterion, and get clusters that just meet it.",
        panels=("verdict", "margins", "seeding", "membership"),
    )
    column_widths = [13, 8] if controls.is_panel_visible("controls") else [2, 1]
    canvas_column, panel_column = st.columns(column_widths, gap="medium")
    with panel_column:
        render_margin_slider()
        # The summary is filled last, so that a slow optimality check does not delay the controls.
        summary_container = st.container()
        render_criterion_select()
        render_cluster_controls()
        _render_footer(scene)
    with summary_container:
        report = store.get_report()
        answer = run_quick_optimality_check(report)
        summary = store.get_cached(
            ("recipe summary", answer), lambda: build_recipe_summary(scene, report, answer)
        )
        render_summary(SUMMARY_KEY, summary)
    with canvas_column:
        figure = store.get_cached("generated figure", lambda: build_generated_figure(scene))
        render_canvas(CANVAS_KEY, build_canvas_props(figure, describe_source(scene), scene))


def _render_footer(scene: Scene) -> None:
    if scene != Scene(get_recipe()):
        render_text(
            "This scene was not made with these settings. Changing one replaces it; Undo brings it"
            " back.",
            "small",
        )
    elif controls.is_panel_visible("controls"):
        st.page_link(get_page("move"), label="Drag these clusters", icon=":material/arrow_forward:")
