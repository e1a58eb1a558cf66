"""Mounting of the JavaScript components in ``frontend/``."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from pydantic import ValidationError

from wgk.plots.export import to_html
from wgk.plots.style import Figure
from wgk.ui.protocol import Component, MountInfo, RequestHandler
from wgk.ui.server.routes import FRONTEND_URL
from wgk.ui.server.rpc import HandlerGroup
from wgk.ui.server.serialization import describe_validation_error, to_json_value
from wgk.ui.state import store
from wgk.ui.state.recording import ACTIVE_RECORDING
from wgk.ui.widgets import controls
from wgk.ui.widgets.props import CANVAS, CHART, CanvasProps, ChartProps, StrokeEvent

# Streamlit resends this source on every rerun, so it only imports mount.js, which browsers cache.
_LOADER_SOURCE = f"""
const url = new URL("{FRONTEND_URL}/runtime/mount.js", document.baseURI);
export default async (component) => {{
  const callTime = performance.now();
  return (await import(url)).default(component, callTime);
}};
"""
# A component has one unacknowledged event at a time, and a page has fewer senders than this.
_MAX_ACKNOWLEDGED_EVENTS = 9


@dataclass
class _EventLog:
    acknowledged_ids: deque[str] = field(
        default_factory=lambda: deque(maxlen=_MAX_ACKNOWLEDGED_EVENTS)
    )


def mount_component[PropsT: Mapping[str, object], EventT](
    component: Component[PropsT, EventT],
    key: str,
    props: PropsT,
    on_event: Callable[[EventT], object] | None = None,
) -> None:
    """Show a JavaScript component.

    Parameters
    ----------
    component : Component
    key : str
        Identifies the instance on the page. The browser keeps the instance between reruns.
    props : TypedDict
        The argument of the instance's ``update`` method.
    on_event : callable, optional
        Receives each validated event before the rerun. The browser resends an event that has an
        ``event_id`` until a rerun acknowledges it, but `on_event` receives it only once.
        A newer rerun can interrupt it only where it uses `st.session_state` or renders, so it
        must change the session before that.
    """
    acknowledged_ids = store.get_feature_state(_EventLog).acknowledged_ids

    def handle_event() -> None:
        payload = st.session_state.get(key, {}).get("event")
        if on_event is None or payload is None:
            return
        with store.lock_session():
            if event_id := payload.get("event_id"):
                if event_id in acknowledged_ids:
                    return
                acknowledged_ids.append(event_id)
            try:
                event = component.parse_event(payload)
            except ValidationError as error:
                store.add_notice("error", f"Invalid input: {describe_validation_error(error)}.")
            else:
                on_event(event)

    mount_info = MountInfo(
        module=component.module, key=key, acknowledged_event_ids=list(acknowledged_ids)
    )
    data = to_json_value({**props, **mount_info})
    if recording := ACTIVE_RECORDING.get():
        recording.components.append(data)
        return
    # Plotly puts its CSS in the document's head, which a shadow root would not inherit.
    mount_loader = st.components.v2.component("wgk", js=_LOADER_SOURCE, isolate_styles=False)
    mount_loader(key=key, data=data, on_event_change=handle_event)


def register_handlers(key: str, dependency: object, handlers: Iterable[RequestHandler]) -> str:
    """Serve `handlers` over the WebSocket, and return the token that requests must carry.

    The token for `key` changes when `dependency` does, and the previous token then expires.
    """
    if recording := ACTIVE_RECORDING.get():
        recording.handlers[key] = {handler.name: handler for handler in handlers}
        return key
    group = store.get_cached_for(dependency, ("handlers", key), HandlerGroup)
    group.handlers = {handler.name: handler for handler in handlers}
    return group.token


def render_canvas(
    key: str, props: CanvasProps, on_stroke: Callable[[StrokeEvent], object] | None = None
) -> None:
    """Show a figure on a canvas. See `wgk.ui.widgets.props.build_canvas_props`."""
    mount_component(CANVAS, key, props, on_stroke)


def render_chart(key: str, props: ChartProps) -> None:
    """Show a Plotly chart. See `wgk.ui.widgets.props.build_chart_props`."""
    mount_component(CHART, key, props)


def render_animation_button(
    build_figure: Callable[[], Figure], title: str, name: str, **button_options: Any
) -> None:
    """Show a button that downloads the animation as ``wgk-<name>.html``, built on the click."""
    if controls.is_panel_visible("controls"):
        st.download_button(
            "Animation",
            lambda: to_html(build_figure(), title),
            f"wgk-{name}.html",
            "text/html",
            key=f"animation-{name}",
            icon=":material/download:",
            help="One HTML file that plays offline.",
            on_click="ignore",
            **button_options,
        )
