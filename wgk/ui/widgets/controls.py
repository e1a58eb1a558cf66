"""Controlled widgets: each shows a value that the scene or a URL parameter holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from wgk.ui.state import params, store
from wgk.ui.state.params import Param


@dataclass
class _WidgetState:
    option_titles: dict[str, list[str]] = field(default_factory=dict)  # By widget key.


def is_panel_visible(panel: str) -> bool:
    """Return whether to render `panel`. Presentation mode shows only the selected panels."""
    if not store.is_presenting():
        return True
    # A lesson selects its own panels.
    is_in_lesson = store.get_session().page == "lessons" and bool(store.get_param(params.LESSON))
    return is_in_lesson or panel in store.get_param(params.PANELS)


def set_menu_open(key: str, is_open: bool) -> None:
    """Open or close the popover with this `key`. Call it from a callback."""
    st.session_state[key] = is_open


def render_bound_widget[T](
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: T,
    on_change: Callable[[T], object],
    **options: Any,
) -> T:
    """Show `value` in a Streamlit widget, and pass any new value to `on_change`.

    Parameters
    ----------
    widget : callable
        A Streamlit input function, such as `st.slider`.
    label, key : str
        The widget's label, and a name that is unique on the page.
    value : T
        The current value. A numeric range is widened to include it, since a link can hold any.
    on_change : callable
    **options
        Passed to `widget`.

    Returns
    -------
    T
        `value`, also when presentation mode hides the widget.
    """
    if not is_panel_visible("controls"):
        return value
    widget_key = f"control-{key}"
    if "min_value" in options and value is not None:
        bounds: list[Any] = [options["min_value"], options["max_value"], value]
        options |= {"min_value": min(bounds), "max_value": max(bounds)}
    # The browser identifies a selection by its title, so resend the value when the titles change.
    titles = list(map(options.get("format_func", str), options.get("options", ())))
    sent_titles = store.get_feature_state(_WidgetState).option_titles
    if (st.session_state.get(widget_key, ...), sent_titles.get(widget_key)) != (value, titles):
        st.session_state[widget_key] = value
        sent_titles[widget_key] = titles

    def handle_change() -> None:
        if st.session_state[widget_key] is not None:
            on_change(st.session_state[widget_key])

    widget(label, key=widget_key, on_change=handle_change, **options)
    return value


def _render_param_widget[T](
    widget: Callable[..., Any], label: str, param: Param[T], value: T, **options: Any
) -> T:
    def set_value(new_value: T) -> None:
        store.set_params(**{param.name: new_value})

    return render_bound_widget(widget, label, param.name, value, set_value, **options)


def render_select(
    label: str,
    param: Param[str],
    titles: Mapping[str, str],
    widget: Callable[..., Any] = st.selectbox,
    **options: Any,
) -> str:
    """Show a choice among the keys of `titles`, and return the selected key.

    The first key is selected if the parameter is not set to one of them.
    """
    first_key = next(iter(titles))
    value = store.get_param(param, first_key)
    if value not in titles:
        value = first_key
    return _render_param_widget(
        widget, label, param, value, options=list(titles), format_func=titles.get, **options
    )


def render_segments(
    label: str, param: Param[str], titles: Mapping[str, str], **options: Any
) -> str:
    """Show `render_select` as a row of buttons, with `label` for screen readers only."""
    return render_select(
        label,
        param,
        titles,
        st.segmented_control,
        label_visibility="collapsed",
        required=True,
        **options,
    )


def render_tabs(param: Param[str], titles: Mapping[str, str]) -> str:
    """Show the tabs of a page. Unlike with `st.tabs`, the caller renders only the selected one."""
    return render_segments("View", param, titles, wrap=True)


def render_number[T: (int, float)](
    label: str,
    param: Param[T],
    widget: Callable[..., Any] = st.slider,
    default: T | None = None,
    **options: Any,
) -> T:
    """Show a number within the limits of `param`. `default` overrides the default in the schema."""
    if param.limits is None:
        raise TypeError(f"The URL parameter {param.name!r} has no limits.")
    min_value, max_value = map(type(param.default), param.limits)
    value = store.get_param(param, default)
    return _render_param_widget(
        widget, label, param, value, min_value=min_value, max_value=max_value, **options
    )


def render_toggle(label: str, param: Param[bool], **options: Any) -> bool:
    """Show a switch, and return whether it is on."""
    return _render_param_widget(st.toggle, label, param, store.get_param(param), **options)


def render_reseed_button(label: str, param: Param[int]) -> int:
    """Show a button that increments a random seed, and return the current seed."""
    seed = store.get_param(param)
    if is_panel_visible("controls"):
        st.button(
            label,
            on_click=lambda: store.set_params(**{param.name: seed + 1}),
            icon=":material/casino:",
        )
    return seed
