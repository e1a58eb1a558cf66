"""The inertia of a k-means run after each step."""

from collections.abc import Sequence

from wgk.plots.canvas.runs import RunFrame
from wgk.plots.style import (
    ACCENT,
    HOLDS,
    Figure,
    build_axis,
    build_chart,
    build_line_series,
    build_reference_line,
    with_opacity,
)

# Below this fraction of the axis, the label of the reference line has no room under the line.
_MIN_HEIGHT_FOR_LABEL_BELOW = 0.3


def build_inertia_figure(
    frames: Sequence[RunFrame], reference: tuple[str, float] | None = None
) -> Figure:
    """Return a curve with one point for each frame.

    `reference` is the label and the inertia of a horizontal line, such as the global minimum.
    """
    inertias = [frame.inertia for frame in frames]
    curve = build_line_series(
        "Inertia",
        [frame.step_index for frame in frames],
        inertias,
        ACCENT,
        mode="lines+markers",
        fill="tozeroy",
        fillcolor=with_opacity(ACCENT, 0.1),
    )
    curve["hovertemplate"] = "Step %{x}: %{y:.5~g}<extra></extra>"
    max_inertia = max(inertia or 0 for inertia in inertias) or 1
    shapes = []
    if reference:
        label, reference_inertia = reference
        line = build_reference_line("y", reference_inertia, label, "dash", HOLDS)
        if reference_inertia < _MIN_HEIGHT_FOR_LABEL_BELOW * max_inertia:
            line["label"]["yanchor"] = "bottom"
        shapes.append(line)
    return build_chart(
        [curve],
        build_axis("Assignment or update step", showgrid=False, showline=True, tickformat="d"),
        build_axis("Inertia", range=[0, 1.06 * max_inertia], showgrid=False, showline=True),
        shapes=shapes,
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 8, "b": 10},
    )
