"""Sliders that update other components during a drag, and commit one edit on release."""

from collections.abc import Callable, Sequence

from wgk.ui.widgets import controls
from wgk.ui.widgets.component import mount_component, register_handlers
from wgk.ui.widgets.slider_props import (
    SLIDERS,
    PreviewFunction,
    Slider,
    SliderValues,
    build_slide_handler,
    build_sliders_props,
    clamp_slider_values,
)

__all__ = ["Slider", "SliderValues", "render_live_sliders"]


def render_live_sliders(
    key: str,
    sliders: Sequence[Slider],
    preview: PreviewFunction,
    commit: Callable[[SliderValues], object],
    *,
    always: bool = False,
) -> None:
    """Show a row of native range inputs.

    Parameters
    ----------
    key : str
    sliders : sequence of Slider
    preview : callable
        Called during a drag with the value of every slider. It returns props that override those
        of other components, by their keys: for example ``{"after": {"figure": ...}}``. It runs
        outside the Streamlit session, so it must not use `store`.
    commit : callable
        Called on release with the value of every slider.
    always : bool, default=False
        Show the sliders even when presentation mode hides the controls.
    """
    if not (always or controls.is_panel_visible("controls")):
        return
    token = register_handlers(key, None, [build_slide_handler(sliders, preview)])
    mount_component(
        SLIDERS,
        key,
        build_sliders_props(sliders, token),
        lambda event: commit(clamp_slider_values(sliders, event.values)),
    )
