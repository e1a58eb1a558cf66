"""Why four radii: two seeds inside equal balls, and their Voronoi boundary."""

from functools import partial

import numpy as np

from wgk.analysis.papers import four_radii
from wgk.analysis.papers.state import FigureState
from wgk.core.formatting import format_percent
from wgk.core.polylines import make_unit_circle
from wgk.core.validation import FloatArray
from wgk.core.voronoi import clip_to_cell
from wgk.plots.canvas.diagram import (
    build_bisector_trace,
    build_diagram,
    build_label_trace,
    build_polygon_trace,
)
from wgk.plots.canvas.traces import build_line_trace, build_marker_trace
from wgk.plots.style import MUTED, NEUTRAL, REGION_FAILS, get_cluster_color
from wgk.ui.features.papers.figures.base import PaperFigure, build_comparison, build_handle
from wgk.ui.features.papers.props import FigureContent
from wgk.ui.messages.headline import Headline, append_prompt
from wgk.ui.widgets.slider_props import Slider

_SEED_NAMES = ("a", "b")
_UNIT_CIRCLE = make_unit_circle(96)[:-1]
_RULER_HEIGHT = -1.3
_CLEARANCE_TOLERANCE = 1e-9


def _get_centroids(state: FigureState) -> FloatArray:
    return np.array([[-0.5, 0], [0.5, 0]]) * state["distance"]


def _build_headline(distance: float, clearance: float) -> Headline:
    if clearance < 1 - _CLEARANCE_TOLERANCE:
        lost_fraction = format_percent(four_radii.compute_lost_fraction(clearance))
        detail = f"The red part, {lost_fraction} of the ball, is nearer the other ball's seed."
        return Headline(title="Points change cluster", detail=detail, severity="fails")
    if distance > four_radii.REQUIRED_DISTANCE:
        detail = "A point is at most 2 radii from its own seed, and more than 2 from the other."
        return Headline(title="The boundary never reaches a ball", detail=detail, severity="holds")
    detail = "At 4 radii or less, other seeds bring the boundary to a ball."
    headline = Headline(title="No guarantee at this distance", detail=detail, severity="caution")
    return append_prompt(headline, "Try Worst case.")


def build_seeds_content(state: FigureState) -> FigureContent:
    """Show both balls, and the parts that the first assignment step gives to the wrong seed."""
    distance = state["distance"]
    centroids = _get_centroids(state)
    seeds = centroids + [
        four_radii.constrain_to_unit_disc(state.get_position(name)) for name in _SEED_NAMES
    ]
    clearance = float(four_radii.compute_boundary_clearances(centroids, seeds).min())
    traces = []
    for code, (centroid, seed) in enumerate(zip(centroids, seeds, strict=True)):
        outline = centroid + _UNIT_CIRCLE
        color = get_cluster_color(code)
        traces += [
            build_polygon_trace(outline, color),
            build_polygon_trace(clip_to_cell(outline, seeds[1 - code], [seed]), REGION_FAILS, 0.8),
            build_marker_trace(centroid[None], color, 10, "cross"),
            build_marker_trace(seed[None], color, 15, "diamond"),
        ]
    ruler_ends = centroids + np.array([0, _RULER_HEIGHT])
    traces += [
        build_bisector_trace(seeds[0], seeds[1:]),
        build_line_trace([np.array([centroids[0], *ruler_ends, centroids[1]])], 2, MUTED, 1, "dot"),
        build_label_trace([0, _RULER_HEIGHT], f"{distance:g} radii", NEUTRAL, "bottom center"),
    ]
    required_distance = four_radii.REQUIRED_DISTANCE
    return FigureContent(
        figure=build_diagram(traces, (-3.5, -1.6), (3.5, 1.3)),
        handles=[build_handle(f"seed {code + 1}", code, seed) for code, seed in enumerate(seeds)],
        headline=_build_headline(distance, clearance),
        comparisons=[
            build_comparison(
                "The boundary misses both balls",
                clearance > 1 + _CLEARANCE_TOLERANCE,
                {"Boundary to nearer centroid": clearance, "Radius": 1},
            ),
            build_comparison(
                "More than four radii apart",
                distance > required_distance,
                {"Centroid distance": distance, "4 × radius": required_distance},
            ),
        ],
    )


def _move_seed(code: int, state: FigureState, position: FloatArray) -> FigureState:
    offset = four_radii.constrain_to_unit_disc(position - _get_centroids(state)[code])
    return state.with_position(_SEED_NAMES[code], offset)


def _compute_worst_seeds(state: FigureState) -> FigureState:
    for name, offset in zip(_SEED_NAMES, four_radii.WORST_SEED_OFFSETS, strict=True):
        state = state.with_position(name, offset)
    return state


def define_four_radii_figure() -> PaperFigure:
    """Define the figure in which two seeds move inside equal balls."""
    return PaperFigure(
        "Drag the two seeds anywhere inside their balls. Can their boundary cut a ball?",
        FigureState({"distance": 3.0, "ax": -0.75, "ay": 0.3, "bx": -0.8, "by": -0.25}),
        build_seeds_content,
        [Slider("distance", "Distance", 3, 2.1, 5, 0.05, hint="Between centroids, in radii")],
        [partial(_move_seed, code) for code in range(2)],
        {"Worst case": _compute_worst_seeds},
    )
