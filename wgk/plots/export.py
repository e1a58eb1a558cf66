"""Conversion of figure dicts to Plotly figures and to standalone HTML."""

from typing import Any

from plotly import graph_objects

from wgk.plots.style import Figure, Trace

# Playback aims for this total duration, within the limits on the duration of one frame.
_TARGET_DURATION_MS = 6000
_MIN_FRAME_DURATION_MS = 80
_MAX_FRAME_DURATION_MS = 800


def build_player_layout(frame_count: int) -> dict[str, Any]:
    """Build the Plotly layout of Play, Pause and a slider, for frames named "0", "1" and so on."""
    duration = _TARGET_DURATION_MS // frame_count
    duration = max(_MIN_FRAME_DURATION_MS, min(_MAX_FRAME_DURATION_MS, duration))
    seek_options = {"mode": "immediate", "frame": {"duration": 0}, "transition": {"duration": 0}}
    play_options = seek_options | {"fromcurrent": True, "frame": {"duration": duration}}
    buttons = [
        {"label": "Play", "method": "animate", "args": [None, play_options]},
        {"label": "Pause", "method": "animate", "args": [[None], seek_options]},
    ]
    steps = [
        {"label": "", "method": "animate", "args": [[str(index)], seek_options]}
        for index in range(frame_count)
    ]
    position = {"y": 0, "yanchor": "top", "pad": {"t": 10}}
    menu = {"type": "buttons", "direction": "left", "buttons": buttons, "x": 0.13, **position}
    slider = {"steps": steps, "x": 0.15, "len": 0.85, "currentvalue": {"visible": False}}
    return {"updatemenus": [menu], "sliders": [slider | position]}


def to_plotly(figure: Figure, title: str = "") -> graph_objects.Figure:
    """Convert a figure dict to a Plotly figure, with playback controls if it has frames."""
    subtitle = figure["layout"].get("meta", {}).get("note", "")

    def build_title(text: str) -> dict[str, object]:
        return {"text": text, "subtitle": {"text": subtitle}, "y": 0.96, "font": {"size": 16}}

    frames = [
        {
            **frame,
            "name": str(index),
            "data": [_drop_unsupported_attributes(trace) for trace in frame["data"]],
            "layout": {"title": build_title(f"{title} {frame['name']}")},
        }
        for index, frame in enumerate(figure.get("frames", ()))
    ]
    layout = figure["layout"] | {
        "title": build_title(title),
        "template": "none",
        "margin": {"t": 110},
    }
    if frames:
        layout |= frames[0]["layout"] | build_player_layout(len(frames))
    traces = [_drop_unsupported_attributes(trace) for trace in figure["data"]]
    return graph_objects.Figure(traces, layout, frames)


def to_html(figure: Figure, title: str) -> str:
    """Render a figure as an HTML document that embeds Plotly.js and works offline."""
    config = {"displaylogo": False, "showSendToCloud": False}
    document: str = to_plotly(figure, title).to_html(config=config, auto_play=False)
    return document


def _drop_unsupported_attributes(trace: Trace) -> Trace:
    """Remove the fill of a 3D trace, which the canvas supports and Plotly rejects."""
    unsupported = ("fill", "fillcolor") if trace["type"] == "scatter3d" else ()
    return {name: value for name, value in trace.items() if name not in unsupported}
