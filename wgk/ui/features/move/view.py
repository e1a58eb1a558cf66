"""The Move page: drag a cluster, and watch the criteria hold and fail."""

import streamlit as st

from wgk.core.clustering import Clustering
from wgk.ui.features.move.controls import render_constraint_control
from wgk.ui.features.move.drag_editor import render_drag_editor
from wgk.ui.features.move.formulas import render_formula_menu
from wgk.ui.features.move.props import PANELS
from wgk.ui.state import store
from wgk.ui.widgets import controls
from wgk.ui.widgets.embed_button import render_embed_button
from wgk.ui.widgets.header import render_header, switch_page


def render_page() -> None:
    """Render the header, the drag editor, and the row of controls below it."""
    clustering = store.get_scene().clustering
    render_header(_choose_heading(clustering), shows_app_name=True, panels=PANELS)

    # The editor is above the controls, but needs their values, so it is filled in last.
    editor_container = st.container()
    constraint = None
    with st.container(horizontal=True, vertical_alignment="center", key="wgk-foot"):
        if clustering.dim is None:
            render_embed_button()
        elif clustering.k > 1:
            constraint = render_constraint_control(store.get_report())
        if controls.is_panel_visible("controls"):
            render_formula_menu(store.get_report())
            st.space("stretch")
            _render_lesson_link()
    with editor_container:
        render_drag_editor(constraint=constraint, is_editable=controls.is_panel_visible("controls"))


def _choose_heading(clustering: Clustering) -> str:
    if clustering.dim is None:
        return "This scene has only distances, so there is nothing to drag."
    if clustering.k == 1:
        return "A single cluster is always optimal. Generate more, and drag them together."
    return "How close can clusters get before k-means fails? Drag one."


def _render_lesson_link() -> None:
    if st.button("New here? Take the first lesson", type="tertiary", icon=":material/school:"):
        store.set_params(lesson="cost", step=1)
        switch_page("lessons")
