"""The Sweep page, and the explorer that lessons embed."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from wgk.certification.criteria import CRITERIA
from wgk.scenes.sweep import SweepSettings
from wgk.ui.features.sweep.handlers import advance_sweep, build_explorer_props, preview_marker
from wgk.ui.features.sweep.messages import format_question
from wgk.ui.features.sweep.props import (
    ADVANCE_SWEEP,
    PREVIEW_MARKER,
    SWEEP_EXPLORER,
    SweepMarkerEvent,
    SweepParameterEvent,
)
from wgk.ui.features.sweep.results import Sweep
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.component import mount_component, register_handlers
from wgk.ui.widgets.header import render_header, switch_page

_COMPONENT_KEY = "sweep"


@dataclass
class _SweepState:
    is_leaving_for_move: bool = False  # A callback cannot change the page, so the next run does.


def render_page() -> None:
    """Render the Sweep page."""
    state = store.get_feature_state(_SweepState)
    if state.is_leaving_for_move:
        state.is_leaving_for_move = False
        switch_page("move")
    shows_controls = controls.is_panel_visible("controls")
    sweep = _read_sweep(has_thumbnails=shows_controls)
    render_header(format_question(sweep.settings), has_scene=False, panels=("verdict",))
    _render_explorer(sweep, can_open_move=shows_controls)
    if shows_controls:
        _render_controls(sweep)


def render_sweep_tool() -> None:
    """Show the diagram and its marker alone, for a lesson step."""
    _render_explorer(_read_sweep(has_thumbnails=False), can_open_move=False)


def _read_sweep(*, has_thumbnails: bool) -> Sweep:
    settings = SweepSettings.from_params(store.get_raw_params())
    return Sweep(settings, store.get_param(params.SWEEP_CURVES), has_thumbnails)


def _render_explorer(sweep: Sweep, *, can_open_move: bool) -> None:
    seeding = sweep.compute_seeding_curves() if store.get_param(params.SWEEP_SEEDING) else None
    handlers = [
        PREVIEW_MARKER.bind(partial(preview_marker, sweep)),
        ADVANCE_SWEEP.bind(partial(advance_sweep, sweep, seeding)),
    ]
    # The token outlives a move of the marker, so that the next drag need not wait for this rerun.
    dependency = sweep.settings.model_dump(exclude={"at", "distance"})
    token = register_handlers(_COMPONENT_KEY, dependency, handlers)
    props = build_explorer_props(sweep, seeding, token, can_open_move=can_open_move)
    mount_component(SWEEP_EXPLORER, _COMPONENT_KEY, props, _handle_event)


def _handle_event(event: SweepMarkerEvent | SweepParameterEvent) -> None:
    if isinstance(event, SweepParameterEvent):
        store.set_params(vary=event.vary, at=0)
        return
    store.set_params(at=f"{event.at:g}", distance=f"{event.distance:g}")
    if event.opens_move:
        store.update_scene(SweepSettings.from_params(store.get_raw_params()).build_marker_scene)
        store.get_feature_state(_SweepState).is_leaving_for_move = True


def _render_controls(sweep: Sweep) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="wgk-sweep-controls"):
        controls.render_bound_widget(
            st.multiselect,
            "Add a criterion as a curve",
            params.SWEEP_CURVES.name,
            list(sweep.added_criteria),
            lambda names: store.set_params(curves=names),
            options=list(CRITERIA),
            format_func=lambda name: CRITERIA[name].title,
            placeholder="Add a criterion as a curve",
            label_visibility="collapsed",
        )
        controls.render_toggle("Seeding probability", params.SWEEP_SEEDING)
        controls.render_bound_widget(
            st.segmented_control,
            "Number of clusters",
            params.SWEEP_BASE_K.name,
            sweep.settings.base_k,
            lambda k: store.set_params(base_k=k),
            options=[2, 3],
            format_func=lambda k: f"{k} clusters",
            label_visibility="collapsed",
            required=True,
            disabled=sweep.settings.vary == "cluster_count",
        )
        controls.render_reseed_button("Another draw", params.SWEEP_SAMPLE)
        st.download_button(
            "Download data",
            sweep.export_csv,
            f"wgk-sweep-{sweep.settings.vary}.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
