"""An interactive figure with its sliders and buttons, for the Papers page and for lessons."""

from functools import partial

import streamlit as st

from wgk.analysis.papers.state import FigureState
from wgk.ui.features.papers import handlers
from wgk.ui.features.papers.figures.registry import get_figure
from wgk.ui.features.papers.props import FIGURE_KEY, PAPER_FIGURE, HandleDragMessage
from wgk.ui.state import store
from wgk.ui.state.params import Param
from wgk.ui.widgets.component import mount_component, register_handlers
from wgk.ui.widgets.sliders import render_live_sliders


def render_figure(slug: str, state_param: Param[str], *, has_buttons: bool = True) -> None:
    """Show the figure of the claim `slug`. Its state is kept in the URL parameter `state_param`."""
    figure = get_figure(slug)

    def get_state() -> FigureState:
        return handlers.decode_state(figure, store.get_param(state_param))

    def commit_state(state: FigureState) -> None:
        store.set_params(**{state_param.name: state.encode()})

    def commit_drag(message: HandleDragMessage) -> None:
        # An event can arrive after the user has gone to a figure with fewer handles.
        if message.handle < len(figure.handle_updates):
            commit_state(handlers.apply_drag(figure, message))

    state = get_state()
    token = register_handlers(FIGURE_KEY, slug, [handlers.build_drag_handler(figure)])
    props = handlers.build_figure_props(figure, state, token)
    mount_component(PAPER_FIGURE, FIGURE_KEY, props, commit_drag)
    with st.container(horizontal=True, vertical_alignment="center", key="wgk-figure-controls"):
        if figure.sliders:
            with st.container(key="wgk-figure-sliders"):
                render_live_sliders(
                    "figure-sliders",
                    handlers.build_sliders(figure, state),
                    partial(handlers.preview_sliders, figure, state),
                    lambda values: commit_state(get_state().with_values(values)),
                    always=True,
                )
        if not has_buttons:
            return
        for label, update_state in figure.actions.items():
            st.button(label, on_click=lambda update=update_state: commit_state(update(get_state())))
        st.button(
            "Reset",
            on_click=lambda: store.set_params(**{state_param.name: ""}),
            disabled=not store.get_param(state_param),
        )
