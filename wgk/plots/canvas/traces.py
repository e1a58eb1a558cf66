"""Builders for the 2D and 3D Plotly traces that the canvas can render.

Extra keyword arguments become attributes of the trace. A trace with a `name` is in the legend.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wgk.core.polylines import make_unit_circle
from wgk.core.validation import FloatArray
from wgk.plots.style import CLUSTER_COLORS, FOREGROUND, Trace, with_opacity

_UNIT_CIRCLE = make_unit_circle(48)


def build_marker_trace(
    points: FloatArray,
    color: Any,
    size: Any,
    symbol: str = "circle",
    name: str = "",
    **options: Any,
) -> Trace:
    """Build markers at `points`, of shape (n, dim).

    `color` is one color or an array of n cluster indices. `size` is a number or an array of n.
    """
    line = {"width": 1.5 if symbol.endswith("-open") else 0}
    marker = {"color": color, "size": size, "symbol": symbol, "opacity": 1, "line": line}
    if not isinstance(color, str):
        max_index = len(CLUSTER_COLORS) - 1
        marker |= {
            "color": (color % len(CLUSTER_COLORS)).astype(np.uint8),
            "colorscale": [[index / max_index, stop] for index, stop in enumerate(CLUSTER_COLORS)],
            "cmin": 0,
            "cmax": max_index,
        }
    return _build_trace(points, name, mode="markers", marker=marker, **options)


def build_line_trace(
    polylines: Iterable[FloatArray],
    dim: int,
    color: str,
    width: float = 1.5,
    dash: str = "solid",
    name: str = "",
    **options: Any,
) -> Trace:
    """Build one trace from `polylines`, each of shape (n_vertices, dim), separated by NaN."""
    separator = np.full((1, dim), np.nan)
    parts = (part for polyline in polylines for part in (polyline, separator))
    vertices = np.concatenate([np.empty((0, dim)), *parts])
    line = {"color": color, "width": width, "dash": dash}
    return _build_trace(vertices, name, mode="lines", line=line, **options)


def build_area_trace(outline: FloatArray, color: str, name: str = "", **options: Any) -> Trace:
    """Build a filled polygon without an edge, beneath the clusters. Plotly fills only in 2D."""
    options["meta"] = {"under": True, **options.get("meta", {})}
    return build_line_trace(
        [outline], outline.shape[1], color, 0, name=name, fill="toself", fillcolor=color, **options
    )


def build_text_trace(
    positions: FloatArray,
    labels: Sequence[str],
    color: str = FOREGROUND,
    size: int = 13,
    **options: Any,
) -> Trace:
    """Build labels at `positions`. Text from a user must first pass `escape_plotly_text`."""
    font = {"color": color, "size": size, "weight": "bold"}
    return _build_trace(positions, "", mode="text", text=list(labels), textfont=font, **options)


def build_ball_trace(
    center: FloatArray,
    radius: float,
    color: str,
    name: str = "",
    dash: str = "solid",
    fill_opacity: float = 0.1,
    ground_height: float | None = None,
    **meta: Any,
) -> Trace:
    """Build a disc in 2D, or three great circles in 3D. Extra keywords go in the trace's `meta`.

    The canvas replaces the circles with the shaded sphere in `meta["sphere"]`, and draws its
    shadow at z = `ground_height`.
    """
    if len(center) == 2:
        outline = center + radius * _UNIT_CIRCLE
        fill = {"fill": "toself", "fillcolor": with_opacity(color, fill_opacity)}
        return build_line_trace([outline], 2, color, 1.2, dash, name, meta=meta) | fill
    circles = [center + radius * np.insert(_UNIT_CIRCLE, axis, 0, axis=1) for axis in range(3)]
    meta["sphere"] = {
        "center": center.tolist(),
        "radius": radius,
        "highlight": with_opacity(color, 0.02),
        "fill": with_opacity(color, 4 * fill_opacity),
        "edge": with_opacity(color, 0.7),
    }
    if ground_height is not None:
        meta["sphere"]["ground_height"] = ground_height
    return build_line_trace(circles, 3, with_opacity(color, 0.35), 1, dash, name, meta=meta)


def compute_outline(points: FloatArray, padding: float) -> FloatArray:
    """Return a closed polyline that approximates the convex hull of `points`, plus `padding`."""
    directions = np.pad(_UNIT_CIRCLE[:-1], [(0, 0), (0, points.shape[1] - 2)])
    vertices = points[(points @ directions.T).argmax(axis=0)] + padding * directions
    return np.vstack([vertices, vertices[0]])


def _build_trace(points: FloatArray, name: str, **options: Any) -> Trace:
    return {
        "type": "scatter3d" if points.shape[1] == 3 else "scatter",
        **dict(zip("xyz", points.T, strict=False)),
        "name": name,
        "showlegend": bool(name and len(points)),
        "hoverinfo": "skip",
        **options,
    }
