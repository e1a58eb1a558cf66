"""The names of individual points on a canvas figure."""

from collections.abc import Sequence

from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import build_text_trace
from wgk.plots.style import NEUTRAL, Figure, escape_plotly_text

_MAX_NAME_LENGTH = 18


def add_point_names(figure: Figure, projection: Projection, names: Sequence[str]) -> Figure:
    """Return `figure` with a name above each point. `names` has one entry per row, or none."""
    if len(names) != projection.clustering.n:
        return figure
    traces = [
        build_text_trace(
            projection.get_cluster_points(code),
            [_format_name(names[row]) for row in projection.rows[projection.codes == code]],
            NEUTRAL,
            12,
            textposition="top center",
            meta={"cluster": code, "role": f"point_names_{code}"},
        )
        for code in range(projection.clustering.k)
    ]
    # Frames animate the last traces, so the names are inserted before those.
    frames = figure["frames"]
    index = frames[0]["traces"][0] if frames else len(figure["data"])
    return figure | {
        "data": [*figure["data"][:index], *traces, *figure["data"][index:]],
        "frames": [
            frame | {"traces": [trace_index + len(traces) for trace_index in frame["traces"]]}
            for frame in frames
        ],
    }


def _format_name(name: str) -> str:
    if len(name) > _MAX_NAME_LENGTH:
        name = name[: _MAX_NAME_LENGTH - 1] + "…"
    return escape_plotly_text(name)
