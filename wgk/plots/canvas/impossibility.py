"""The figure of Kleinberg's proof: two sets of four points, above a bar for each distance."""

from itertools import combinations

import numpy as np
from scipy.spatial.distance import pdist

from wgk.analysis.axioms.impossibility import (
    CONSISTENCY_STEP,
    FIRST_POINTS,
    PAIR_LABELS,
    RICHNESS_STEP,
    SINGLETON_LABELS,
    ProofState,
)
from wgk.analysis.axioms.richness import POINT_NAMES
from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray, IntArray
from wgk.plots.canvas.figure import build_canvas_figure
from wgk.plots.canvas.partitions import build_cluster_hulls, build_named_points
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import build_line_trace, build_text_trace
from wgk.plots.style import (
    ACCENT,
    FAILS,
    FOREGROUND,
    HOLDS,
    MUTED,
    NEUTRAL,
    Figure,
    Trace,
    with_opacity,
)

_PAIRS = np.array(list(combinations(range(4), 2)))  # In the order of `pdist`.
_PAIR_NAMES = np.array([POINT_NAMES[first] + POINT_NAMES[second] for first, second in _PAIRS])

# The layout, in canvas units.
_SET_OFFSET = np.array([3.3, 0])
_TITLE_OFFSET = np.array([0, 1.8])
_BAR_BASELINE = -3.75
_BAR_HEIGHT_SCALE = 0.42
_BAR_WIDTH = 0.36
_BAR_CENTERS = np.linspace(-3.25, 3.25, len(_PAIRS))
_UNIT_SQUARE = np.array([[0, 0], [0, 1], [1, 1], [1, 0], [0, 0]])
_BOUNDS = np.array([[-6, _BAR_BASELINE - 0.2, 0], [6, 1.7, 0]])


def build_impossibility_figure(state: ProofState) -> Figure:
    """Draw one state of the proof. All states share one camera, so only the contents move."""
    first_set = _build_point_set(
        state.first_points - _SET_OFFSET, SINGLETON_LABELS, NEUTRAL, state.has_partitions
    )
    second_set = _build_point_set(
        state.second_points + _SET_OFFSET, PAIR_LABELS, ACCENT, state.has_partitions
    )
    titles = ["First: ?", "Second: ?"]
    if state.has_partitions:
        titles = ["First: 4 clusters", "Second: 2 clusters"]
    title_positions = np.array([-_SET_OFFSET, _SET_OFFSET]) + _TITLE_OFFSET
    title_color = FAILS if state.is_contradiction else FOREGROUND
    labels = [build_text_trace(title_positions, titles, title_color, 17)]
    if state.is_contradiction:
        labels.append(build_text_trace(np.zeros((1, 2)), ["="], FAILS, 44))

    fixed_projection = Projection(Clustering(FIRST_POINTS, SINGLETON_LABELS))
    traces = [*first_set, *second_set, *_build_distance_chart(state), *labels]
    return build_canvas_figure(fixed_projection, traces, bounds=_BOUNDS)


def _build_point_set(
    points: FloatArray, labels: IntArray, edge_color: str, has_partition: bool
) -> list[Trace]:
    projection = Projection(Clustering(points, labels))
    edges = build_line_trace(points[_PAIRS], 2, edge_color, 1.5, opacity=0.6)
    if not has_partition:
        return [edges, *build_named_points(projection, 24, MUTED)]
    return [*build_cluster_hulls(projection, 0.36), edges, *build_named_points(projection, 24)]


def _build_distance_chart(state: ProofState) -> list[Trace]:
    """Draw each pair's distance in the two sets as adjacent bars."""
    # While the first set is stretched, its growth shows as a paler bar behind the original one.
    original_points = FIRST_POINTS if state.step == CONSISTENCY_STEP else state.first_points
    label_positions = np.column_stack([_BAR_CENTERS, np.full(len(_PAIRS), _BAR_BASELINE - 0.25)])
    is_marked = state.is_pair_longer & (state.step > RICHNESS_STEP)
    marked_names = [f"{name} ✓" for name in _PAIR_NAMES[is_marked]]
    return [
        _build_bars(state.first_points, -_BAR_WIDTH, with_opacity(MUTED, 0.45)),
        _build_bars(original_points, -_BAR_WIDTH, NEUTRAL, "First distances"),
        _build_bars(state.second_points, 0, ACCENT, "Second distances"),
        build_text_trace(label_positions[~is_marked], _PAIR_NAMES[~is_marked].tolist(), NEUTRAL),
        build_text_trace(label_positions[is_marked], marked_names, HOLDS),
    ]


def _build_bars(points: FloatArray, x_offset: float, color: str, name: str = "") -> Trace:
    rectangles = [
        [center + x_offset, _BAR_BASELINE]
        + _UNIT_SQUARE * [_BAR_WIDTH, _BAR_HEIGHT_SCALE * distance]
        for center, distance in zip(_BAR_CENTERS, pdist(points), strict=True)
    ]
    return build_line_trace(rectangles, 2, color, 0, name=name, fill="toself", fillcolor=color)
