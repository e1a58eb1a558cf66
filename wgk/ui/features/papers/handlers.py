"""The props and request handlers of a figure, as plain functions of its state."""

from dataclasses import replace
from typing import Any

import numpy as np

from wgk.analysis.papers.state import FigureState
from wgk.core.errors import InputError
from wgk.ui.features.papers.figures.base import PaperFigure
from wgk.ui.features.papers.props import (
    DRAG_HANDLE,
    FIGURE_KEY,
    HandleDragMessage,
    HandleDragResponse,
    PaperFigureProps,
)
from wgk.ui.protocol import RequestHandler
from wgk.ui.widgets.props import STRETCH
from wgk.ui.widgets.slider_props import Slider, SliderValues, clamp_slider_values


def decode_state(figure: PaperFigure, text: str) -> FigureState:
    """Return the state that `text` encodes, with each slider's value within its range."""
    state = figure.initial_state.decode(text)
    return state.with_values(clamp_slider_values(figure.sliders, dict(state.values)))


def build_sliders(figure: PaperFigure, state: FigureState) -> list[Slider]:
    """Return the figure's sliders, at their values in `state`."""
    return [replace(slider, value=state[slider.name]) for slider in figure.sliders]


def build_figure_props(
    figure: PaperFigure, state: FigureState, token: str = ""
) -> PaperFigureProps:
    """Build the props of the component. Without a `token`, its handles cannot be dragged."""
    return PaperFigureProps(
        **figure.build_content(state),
        token=token,
        state=state.encode(),
        caption=figure.instruction,
        height=STRETCH,
    )


def _build_views(figure: PaperFigure, state: FigureState) -> dict[str, dict[str, Any]]:
    return {FIGURE_KEY: {**figure.build_content(state), "state": state.encode()}}


def preview_sliders(
    figure: PaperFigure, state: FigureState, values: SliderValues
) -> dict[str, dict[str, Any]]:
    """Return the props that change when the sliders have `values`, by component key."""
    return _build_views(figure, state.with_values(values))


def apply_drag(figure: PaperFigure, message: HandleDragMessage) -> FigureState:
    """Return the state after a handle has been dragged to a new position."""
    if message.handle >= len(figure.handle_updates):
        raise InputError(f"This figure has no handle with index {message.handle}.")
    update_state = figure.handle_updates[message.handle]
    return update_state(decode_state(figure, message.state), np.array(message.position))


def build_drag_handler(figure: PaperFigure) -> RequestHandler:
    """Build the handler that previews the figure while a handle is dragged."""

    def preview_drag(request: HandleDragMessage, _progress: object) -> HandleDragResponse:
        return HandleDragResponse(views=_build_views(figure, apply_drag(figure, request)))

    return DRAG_HANDLE.bind(preview_drag)
