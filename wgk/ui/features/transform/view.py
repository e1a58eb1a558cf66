"""The Transform page: change the distances as Kleinberg's axioms allow, and see what holds."""

from functools import partial

import streamlit as st

from wgk.core.clustering import Clustering
from wgk.core.embedding import compute_spectrum
from wgk.scenes.scene import PresetEdit
from wgk.transforms.comparison import CONDITIONS
from wgk.transforms.consistency import TRANSFORMS
from wgk.ui.features.transform.before_after import analyze_base_scene, render_before_after
from wgk.ui.features.transform.controls import (
    ScenePreview,
    render_range_menu,
    render_step_controls,
    render_steps_menu,
)
from wgk.ui.features.transform.feature_scaling import (
    get_feature_scaling_preview,
    render_feature_scaling,
)
from wgk.ui.features.transform.handlers import preview_comparison, preview_pairs, preview_repair
from wgk.ui.features.transform.state import get_active_step, get_base_scene, get_displayed_edit
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.component import render_canvas, render_chart
from wgk.ui.widgets.embed_button import repair_current_scene
from wgk.ui.widgets.header import render_header
from wgk.ui.widgets.props import build_canvas_props, build_chart_props
from wgk.ui.widgets.summary import render_summary
from wgk.ui.widgets.text import render_text

_HEADING = "A consistency transform tightens clusters and moves them apart. Slide Strength."
_UNIT_HEADING = "Slide Strength to change one column's unit. Does the optimal clustering stay?"
_VIEW_TITLES = {"both": "Before and after", "pairs": "Every pair", "repair": "Euclidean repair"}


def render_page() -> None:
    """Render the Transform page."""
    view = store.get_param(params.TRANSFORM_VIEW)
    shows_feature_scaling = (
        view == "both"
        and get_displayed_edit().transform == "unit"
        and not isinstance(get_active_step(), PresetEdit)
        and store.get_scene().clustering.dim is not None
    )
    reading_panels = ("seeding", "membership") if view == "both" else ()
    render_header(
        _UNIT_HEADING if shows_feature_scaling else _HEADING,
        panels=("verdict", "margins", *reading_panels),
    )
    if shows_feature_scaling:
        base_scene = get_base_scene()
        _render_controls(view, get_feature_scaling_preview(base_scene))
        render_feature_scaling(base_scene)
    elif view == "both":
        base_scene = get_base_scene()
        _render_controls(view, partial(preview_comparison, analyze_base_scene(base_scene)))
        render_before_after(base_scene)
    elif view == "pairs":
        condition = store.get_param(params.CONDITION)
        preview = partial(preview_pairs, get_base_scene().clustering, condition)
        _render_controls(view, preview)
        _render_pairs(condition, preview)
    else:
        _render_controls(view, preview_repair)
        _render_repair()


def _render_controls(view: str, preview: ScenePreview) -> None:
    with st.container():
        render_step_controls(preview)
    with st.container(horizontal=True, vertical_alignment="center", key="wgk-views"):
        controls.render_tabs(params.TRANSFORM_VIEW, _VIEW_TITLES)
        if not isinstance(get_active_step(), PresetEdit):
            render_text(TRANSFORMS[get_displayed_edit().transform].meaning, "small")
        if not controls.is_panel_visible("controls"):
            return
        if view == "both" and _needs_repair(store.get_scene().clustering):
            st.button(
                "See the repair",
                help="No points in any space have these distances, so the picture is a projection.",
                on_click=lambda: store.set_params(view="repair"),
            )
        render_steps_menu()
        if view == "both":
            render_range_menu()


def _needs_repair(clustering: Clustering) -> bool:
    return clustering.dim is None and not compute_spectrum(clustering).is_euclidean


def _render_pairs(condition: str, preview: ScenePreview) -> None:
    scene = store.get_scene()
    has_step = get_active_step() is not None
    contents = store.get_cached(("pairs", condition, has_step), lambda: preview(scene))
    chart_column, summary_column = st.columns([3, 2], gap="medium")
    with chart_column:
        props = build_canvas_props(
            contents["pairs"]["figure"],
            "Each pair's distance, after against before",
            scene,
            description="A change is consistent if no pair within a cluster is above the line, and"
            " no pair between clusters is below it.",
        )
        render_canvas("pairs", props)
    with summary_column:
        titles = {name: entry.title for name, entry in CONDITIONS.items()}
        controls.render_select("Show the pair that violates", params.CONDITION, titles)
        render_summary("conditions", contents["conditions"])


def _render_repair() -> None:
    scene = store.get_scene()
    contents = store.get_cached("repair", lambda: preview_repair(scene))
    with st.container(horizontal=True):
        with st.container():
            render_summary("repair-summary", contents["repair-summary"])
        if _needs_repair(scene.clustering) and controls.is_panel_visible("controls"):
            st.button("Repair", type="primary", on_click=repair_current_scene)

    spectrum_column, ratios_column = st.columns(2, gap="medium")
    with spectrum_column:
        caption = "Eigenvalues of the Gram matrix, before the repair"
        render_chart("spectrum", build_chart_props(contents["spectrum"]["figure"], caption, scene))
        render_text(
            "Each eigenvalue is the spread along one axis. Real points have no negative one.",
            "small",
        )
    with ratios_column:
        if "repair-ratios" not in contents:
            render_text("The gap criteria do not apply here, so there is no ratio to plot.", "info")
            return
        caption = "The two gap criteria, as Δ is added"
        figure = contents["repair-ratios"]["figure"]
        render_chart("repair-ratios", build_chart_props(figure, caption, scene))
        render_text("Δ raises the inertia once for each point, but the gap only once.", "small")
