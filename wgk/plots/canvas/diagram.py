"""Canvas figures that are drawn from geometry instead of from a scene's points."""

from collections.abc import Sequence

import numpy as np

from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray
from wgk.plots.canvas.figure import build_canvas_figure
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import build_line_trace, build_text_trace
from wgk.plots.style import FOREGROUND, Figure, Trace, with_opacity

_BOUNDARY_EXTENT = 40.0  # In scene units. It exceeds the size of every diagram.


def build_diagram(traces: list[Trace], lower: Sequence[float], upper: Sequence[float]) -> Figure:
    """Build a 2D canvas figure whose camera shows the box from `lower` to `upper`."""
    corners = np.array([lower, upper], dtype=float)
    bounds = np.column_stack([corners, np.zeros(2)])
    return build_canvas_figure(Projection(Clustering(corners, [0, 0])), traces, bounds=bounds)


def build_polygon_trace(vertices: FloatArray, color: str, opacity: float = 0.2) -> Trace:
    """Build a filled and outlined polygon from `vertices`, of shape (vertex_count, 2)."""
    outline = np.vstack([vertices, vertices[:1]])
    return build_line_trace(
        [outline], 2, color, 1.5, fill="toself", fillcolor=with_opacity(color, opacity)
    )


def build_bisector_trace(
    anchor: FloatArray, positions: FloatArray, color: str = FOREGROUND, width: float = 2
) -> Trace:
    """Build the Voronoi boundary between `anchor` and each of `positions`, of shape (n, 2)."""
    normals = positions - anchor
    directions = normals[:, ::-1] * [-1, 1] / np.linalg.norm(normals, axis=1, keepdims=True)
    offsets = _BOUNDARY_EXTENT * np.stack([-directions, directions], axis=1)
    return build_line_trace((anchor + positions)[:, None] / 2 + offsets, 2, color, width)


def build_label_trace(
    position: Sequence[float] | FloatArray,
    text: str,
    color: str = FOREGROUND,
    side: str = "middle center",
) -> Trace:
    """Build one label, on the given `side` of `position`."""
    return build_text_trace(np.array([position], dtype=float), [text], color, 14, textposition=side)
