"""Takeover: a straight cut through two equal clusters, and its change in inertia."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from wgk.analysis.papers import takeover
from wgk.analysis.papers.state import FigureState
from wgk.analysis.papers.takeover import CLUSTER_SIZE, REQUIRED_BALL_GAP
from wgk.core.formatting import format_significant
from wgk.core.validation import FloatArray
from wgk.plots.canvas.diagram import build_diagram, build_label_trace, build_polygon_trace
from wgk.plots.canvas.traces import build_ball_trace, build_line_trace, build_marker_trace
from wgk.plots.style import (
    ACCENT,
    FAILS,
    FOREGROUND,
    MUTED,
    NEUTRAL,
    REGION_FAILS,
    Trace,
    get_cluster_color,
)
from wgk.ui.features.papers.figures.base import PaperFigure, build_comparison, build_handle
from wgk.ui.features.papers.props import FigureContent
from wgk.ui.messages.headline import Headline, append_prompt
from wgk.ui.widgets.slider_props import Slider

_END_NAMES = ("a", "b")
_MAX_GAP = 1.2
_CUT_LOWER, _CUT_UPPER = np.array([[-4.5, -1.25], [1.4, 1.25]])
_MIN_CUT_LENGTH = 0.05
_ONE_CLUSTER_CUT = {"ax": -0.55, "ay": -1.2, "bx": -0.25, "by": 1.2}
_BOTH_CLUSTERS_CUT = {"ax": -3.9, "ay": -0.7, "bx": 1.3, "by": 0.55}
_WORST_CASE = {"ax": 0, "ay": -1.2, "bx": 0, "by": 1.2, "masses": 1}
_INERTIA_TOLERANCE = 1e-9

# The plot of the change in inertia against the gap, which is drawn below the clusters.
_PLOT_LEFT = -3.7
_PLOT_WIDTH = 4.6
_PLOT_ZERO = -2.75
_PLOT_HEIGHT = 0.95  # Above the zero line. Half as much is below it.
_PLOT_GAPS = np.linspace(0, _MAX_GAP, 25)


def _get_cut_ends(state: FigureState) -> FloatArray:
    ends = np.clip([state.get_position(name) for name in _END_NAMES], _CUT_LOWER, _CUT_UPPER)
    if np.linalg.norm(ends[1] - ends[0]) < _MIN_CUT_LENGTH:
        ends[1] = ends[0] + [0, _MIN_CUT_LENGTH]
    return ends


def _build_cluster_traces(
    points: FloatArray, gap: float, is_right: NDArray[np.bool_]
) -> list[Trace]:
    """Draw the balls, the points in the colors of their new clusters, and the sub-centroids."""
    codes = np.arange(len(points)) // CLUSTER_SIZE
    # The side that has more of the second cluster keeps that cluster's color.
    is_swapped = is_right[codes == 0].sum() > is_right[codes == 1].sum()
    new_codes = (is_right ^ is_swapped).astype(int)
    centers = np.array([[-2 - gap, 0], [0, 0]])
    traces = [
        build_ball_trace(center, 1, get_cluster_color(code)) for code, center in enumerate(centers)
    ]
    traces.append(build_marker_trace(points, new_codes, 6))
    for code in range(2):
        in_cluster = codes == code
        parts = [points[in_cluster & (new_codes == new_code)] for new_code in range(2)]
        for new_code, part in enumerate(parts):
            if not len(part):
                continue
            centroid = part.mean(axis=0)
            suffix = new_code + 1 if len(part) < CLUSTER_SIZE else ""
            traces += [
                build_marker_trace(centroid[None], FOREGROUND, 15, "circle-open"),
                build_label_trace(
                    centroid + np.array([0, 0.07]),
                    f"c{code + 1}{suffix} ({len(part)})",
                    side="top center",
                ),
            ]
    return traces


def _build_plot_traces(changes: FloatArray, gap: float, change: float) -> list[Trace]:
    """Plot `changes` against `_PLOT_GAPS`, and mark the current `gap` and `change`."""
    scale = _PLOT_HEIGHT / max(changes.max(), -2 * changes.min(), 1)

    def to_scene(gaps: FloatArray | list[float], values: FloatArray | list[float]) -> FloatArray:
        x = _PLOT_LEFT + _PLOT_WIDTH / _MAX_GAP * np.array(gaps)
        return np.column_stack([x, _PLOT_ZERO + scale * np.array(values)])

    top = _PLOT_HEIGHT / scale
    lower_region = to_scene([0, _MAX_GAP, _MAX_GAP, 0], [0, 0, -top / 2, -top / 2])
    threshold_line = to_scene([REQUIRED_BALL_GAP] * 2, [-top / 2, top])
    y_axis = to_scene([0, 0], [-top / 2, top])
    marker = to_scene([gap], [change])
    change_text = ("+" if change > 0 else "") + format_significant(change, 3)
    return [
        build_polygon_trace(lower_region, REGION_FAILS, 0.1)
        | {"line": {"width": 0, "color": MUTED}},
        build_line_trace([lower_region[:2], y_axis], 2, MUTED),
        build_line_trace([threshold_line], 2, MUTED, dash="dot"),
        build_line_trace([to_scene(_PLOT_GAPS, changes)], 2, ACCENT, 2.5),
        build_marker_trace(marker, ACCENT, 11),
        build_label_trace(marker[0] + [0, 0.04], change_text, side="top center"),
        build_label_trace(y_axis[1], "Change in inertia", NEUTRAL, "top right"),
        build_label_trace(lower_region[0] - [0.06, 0], "0", NEUTRAL, "middle left"),
        build_label_trace(lower_region[2], "The cut helps ", FAILS, "top left"),
        build_label_trace(lower_region[2], f"gap {_MAX_GAP}r", NEUTRAL, "bottom left"),
        build_label_trace(lower_region[3], "gap 0", NEUTRAL, "bottom right"),
        build_label_trace(threshold_line[0], "(√3 − 1)r", NEUTRAL, "bottom center"),
    ]


def _build_headline(gap: float, is_improvement: bool) -> Headline:
    if is_improvement:
        detail = "The balls do not overlap, yet they are not the optimal clustering."
        return Headline(title="This cut lowers the inertia", detail=detail, severity="fails")
    if gap > REQUIRED_BALL_GAP:
        detail = "The gap exceeds (√3 − 1)r, so the balls are optimal however they are filled."
        return Headline(title="No cut can help", detail=detail, severity="holds")
    detail = "At this gap, eq. 3 gives no guarantee."
    headline = Headline(title="This cut does not help", detail=detail, severity="open")
    return append_prompt(headline, "Try Worst case.")


def build_takeover_content(state: FigureState) -> FigureContent:
    """Show the clustering that the cut makes, and its inertia against that of the two balls."""
    gap = state["gap"]
    offsets = takeover.make_cluster_offsets(state["masses"])
    points = takeover.position_clusters(offsets, gap)
    ends = _get_cut_ends(state)
    is_right = takeover.split_by_line(points, *ends)
    cut_inertia = takeover.compute_inertia(points, is_right)
    change = takeover.compute_inertia_change(offsets, gap, is_right)
    # For a fixed partition, the change is a quadratic in the gap, so three values determine it.
    samples = [takeover.compute_inertia_change(offsets, sample, is_right) for sample in range(3)]
    changes = np.polyval(np.polyfit(range(3), samples, 2), _PLOT_GAPS)
    is_improvement = change < -_INERTIA_TOLERANCE
    direction = (ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0])
    extended_ends = np.array([ends[0] - 0.25 * direction, ends[1] + 0.25 * direction])
    traces = [
        *_build_cluster_traces(points, gap, is_right),
        build_line_trace([extended_ends], 2, FOREGROUND, 2),
        build_marker_trace(ends, FOREGROUND, 10),
        *_build_plot_traces(changes, gap, change),
    ]
    handles = [
        build_handle(f"end {index + 1} of the cut", 0, end) for index, end in enumerate(ends)
    ]
    return FigureContent(
        figure=build_diagram(traces, (-4.2, -3.3), (1.3, 1.2)),
        handles=[handle | {"color": FOREGROUND} for handle in handles],
        headline=_build_headline(gap, is_improvement),
        comparisons=[
            build_comparison(
                "The balls do at least as well",
                not is_improvement,
                {"After the cut": cut_inertia, "The two balls": cut_inertia - change},
            ),
            build_comparison(
                "The gap meets eq. 3",
                gap > REQUIRED_BALL_GAP,
                {"Gap between the balls": gap, "(√3 − 1)r": REQUIRED_BALL_GAP},
            ),
        ],
    )


def _move_cut_end(name: str, state: FigureState, position: FloatArray) -> FigureState:
    return state.with_position(name, np.clip(position, _CUT_LOWER, _CUT_UPPER))


def define_takeover_figure() -> PaperFigure:
    """Define the figure in which a line cuts one of two equal clusters, or both."""
    return PaperFigure(
        "Drag the ends of the cut. Each side becomes a cluster: is the inertia lower?",
        FigureState({"gap": 0.3, "masses": 0.0, **_ONE_CLUSTER_CUT}),
        build_takeover_content,
        [
            Slider("gap", "Gap", 0, 0, _MAX_GAP, 0.01, hint="Between the balls, in radii"),
            Slider("masses", "Concentration", 0, 0, 1, 0.01, "%", "Uniform discs to two masses"),
        ],
        [partial(_move_cut_end, name) for name in _END_NAMES],
        {
            "Cut one": lambda state: state.with_values(_ONE_CLUSTER_CUT),
            "Cut both": lambda state: state.with_values(_BOTH_CLUSTERS_CUT),
            "Worst case": lambda state: state.with_values(_WORST_CASE),
        },
    )
