"""The Your data page: the data inputs, beside the optimality result."""

import streamlit as st

from wgk.scenes.scene import UserData
from wgk.ui.features.data.controls import (
    render_sample_buttons,
    render_source_input,
    render_table_controls,
)
from wgk.ui.features.data.drawing import render_drawing_canvas
from wgk.ui.features.data.importing import cancel_import, get_pending_import, run_pending_import
from wgk.ui.features.data.prompts import render_empty_state, render_import_problem
from wgk.ui.features.data.result import BETTER_CLUSTERING_VIEW, render_result
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.header import render_header
from wgk.ui.widgets.text import render_text

_SOURCE_TITLES = {"file": "Upload", "paste": "Paste", "draw": "Draw"}


def render_page() -> None:
    """Render the page. The header is filled in last, because an import can change the scene."""
    header_container = st.container()
    input_column = None
    if controls.is_panel_visible("controls"):
        input_column, result_column = st.columns([5, 6], gap="medium")
    else:
        result_column = st.container()
    result_container = result_column.container(key="wgk-result")
    with result_container, st.container():
        run_pending_import()

    is_scene_from_inputs = True
    is_drawing = False
    if input_column:
        with input_column:
            is_scene_from_inputs = _render_inputs()
        is_drawing = store.get_param(params.DATA_SOURCE) == "draw"
    pending_import = None if is_drawing else get_pending_import()
    checks_any_scene = store.get_param(params.DATA_CHECK) == "scene"
    has_result = not pending_import and (is_scene_from_inputs or checks_any_scene)

    with header_container:
        render_header(
            "Bring your own data: is its clustering optimal?",
            exports_best=has_result and store.get_param(params.DATA_VIEW) == BETTER_CLUSTERING_VIEW,
            on_undo=cancel_import if pending_import else None,
        )
    with result_container:
        if has_result:
            render_result()
        elif pending_import:
            render_import_problem(pending_import)
        else:
            render_empty_state()


def _render_inputs() -> bool:
    """Show the selected input, and return whether the scene is the data that it holds."""
    with st.container(horizontal=True, vertical_alignment="center", key="wgk-sources"):
        source = controls.render_tabs(params.DATA_SOURCE, _SOURCE_TITLES)
        if source != "draw":
            render_text("or try", "small")
            render_sample_buttons()
    if source == "draw":
        return render_drawing_canvas()
    render_source_input(source)
    render_table_controls()
    return isinstance(store.get_scene().source, UserData)
