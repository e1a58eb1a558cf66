"""Why a ball: the trail of Voronoi boundaries, and two shapes that slide round each other."""

import math
from functools import partial

import numpy as np

from wgk.analysis.papers import ball_shape
from wgk.analysis.papers.ball_shape import CIRCLE_GUIDE, GUIDE_DISTANCE, LINE_GUIDE, ORIGIN
from wgk.analysis.papers.state import FigureState
from wgk.core.formatting import format_count, format_percent
from wgk.core.polylines import make_unit_circle
from wgk.core.validation import FloatArray
from wgk.plots.canvas.diagram import (
    build_bisector_trace,
    build_diagram,
    build_label_trace,
    build_polygon_trace,
)
from wgk.plots.canvas.traces import build_line_trace, build_marker_trace
from wgk.plots.style import CLUSTER_COLORS, MUTED, REGION_FAILS, Trace, with_opacity
from wgk.ui.features.papers.figures.base import PaperFigure, build_comparison, build_handle
from wgk.ui.features.papers.props import FigureContent
from wgk.ui.messages.headline import Headline, append_prompt
from wgk.ui.widgets.slider_props import Slider

_BLUE, _ORANGE = CLUSTER_COLORS[:2]
_GUIDE_POLYLINES: dict[float, list[FloatArray]] = {
    LINE_GUIDE: [np.array([[-5, -GUIDE_DISTANCE], [5, -GUIDE_DISTANCE]])],
    CIRCLE_GUIDE: [GUIDE_DISTANCE * make_unit_circle(96)],
}
# The recorded positions are discrete, so a full circle leaves a polygon just outside the ball.
_MAX_BALL_RADIUS_RATIO = 1.05


def _build_centroid_markers(moving_position: FloatArray) -> list[Trace]:
    return [
        build_marker_trace(ORIGIN[None], _BLUE, 16, "cross"),
        build_marker_trace(moving_position[None], _ORANGE, 16, "cross"),
    ]


def _build_path_headline(guide: float, position_count: int, is_ball: bool) -> Headline:
    if is_ball:
        detail = "The other centroid has been on every side, and only a ball has kept its points."
        return Headline(title="A ball stays safe", detail=detail, severity="holds")
    if guide == LINE_GUIDE and position_count > 1:
        detail = "The boundaries wrap round a parabola, with the blue centroid at its focus."
        return Headline(title="Along a line, a parabola stays safe", detail=detail, severity="open")
    detail = f"The blue region kept its points at {format_count(position_count, 'position')}."
    headline = Headline(title="Each position cuts the region", detail=detail, severity="open")
    return append_prompt(headline, "Drag the orange centroid farther.")


def build_path_content(state: FigureState) -> FigureContent:
    """Show every Voronoi boundary along the path, and the region that none of them cuts."""
    positions = ball_shape.get_path_positions(state)
    region = ball_shape.compute_safe_region(positions)
    safe_radius = ball_shape.compute_safe_radius(region)
    boundary_distance = float(np.linalg.norm(positions, axis=1).min()) / 2
    is_ball = safe_radius <= _MAX_BALL_RADIUS_RATIO * boundary_distance
    traces = [
        build_bisector_trace(ORIGIN, positions[:-1], with_opacity(MUTED, 0.55), 1),
        build_polygon_trace(region, _BLUE),
        build_line_trace(_GUIDE_POLYLINES.get(state["guide"], []), 2, _ORANGE, 2, "dot"),
        build_marker_trace(positions[:-1], with_opacity(_ORANGE, 0.6), 5),
        build_bisector_trace(ORIGIN, positions[-1:]),
        *_build_centroid_markers(positions[-1]),
        build_label_trace([0, 0.15], "Safe", _BLUE, "top center"),
    ]
    distances = {"Farthest safe point": safe_radius, "Nearest boundary": boundary_distance}
    return FigureContent(
        figure=build_diagram(traces, (-3.8, -2.4), (3.8, 2.4)),
        handles=[build_handle("orange centroid", 1, positions[-1])],
        headline=_build_path_headline(state["guide"], len(positions), is_ball),
        comparisons=[build_comparison("The safe region is a ball", is_ball, distances)],
    )


def _start_path(guide: int, _state: FigureState) -> FigureState:
    return ball_shape.EMPTY_PATH_STATE.with_values({"guide": guide})


def define_path_figure() -> PaperFigure:
    """Define the figure in which a moving centroid leaves its Voronoi boundaries behind."""
    start_state = ball_shape.EMPTY_PATH_STATE.with_values({"x": -3.6})
    state = ball_shape.extend_path(start_state, np.array([1.6, -GUIDE_DISTANCE]))
    guides = {"Line": LINE_GUIDE, "Circle": CIRCLE_GUIDE, "Freehand": ball_shape.NO_GUIDE}
    return PaperFigure(
        "Drag the orange centroid. Each position leaves its Voronoi boundary behind.",
        state,
        build_path_content,
        handle_updates=[ball_shape.extend_path],
        actions={label: partial(_start_path, guide) for label, guide in guides.items()},
    )


def _build_shapes_headline(shape: float, contact: ball_shape.ShapeContact) -> Headline:
    if contact.loses_points:
        return Headline(
            title=f"Each shape loses {format_percent(contact.lost_fraction)}",
            detail="The shapes only touch, yet the red parts are nearer the other centroid.",
            severity="fails",
        )
    if ball_shape.can_lose_points(shape):
        detail = "The shapes touch on the line between their centroids."
        headline = Headline(title="Safe at this angle only", detail=detail, severity="caution")
        return append_prompt(headline, "Try another angle.")
    detail = "At every angle, the Voronoi boundary passes exactly between the two circles."
    return Headline(title="A circle never loses points", detail=detail, severity="holds")


def build_shapes_content(state: FigureState) -> FigureContent:
    """Show two equal shapes in contact, and the parts that lie beyond their Voronoi boundary."""
    contact = ball_shape.compute_shape_contact(state["shape"], state["angle"])
    lost_region = contact.lost_region
    traces = [
        build_line_trace([2 * contact.outline], 2, with_opacity(_ORANGE, 0.7), 1.5, "dot"),
        build_polygon_trace(contact.outline, _BLUE),
        build_polygon_trace(contact.outline + contact.offset, _ORANGE),
        build_polygon_trace(lost_region, REGION_FAILS, 0.85),
        build_polygon_trace(contact.offset - lost_region, REGION_FAILS, 0.85),
        build_bisector_trace(ORIGIN, contact.offset[None]),
        *_build_centroid_markers(contact.offset),
    ]
    distances = {
        "Extent towards the other centroid": contact.extent,
        "Distance to the boundary": contact.boundary_distance,
    }
    return FigureContent(
        figure=build_diagram(traces, (-4.2, -2.7), (4.2, 2.7)),
        handles=[build_handle("orange centroid", 1, contact.offset, 0.7)],
        headline=_build_shapes_headline(state["shape"], contact),
        comparisons=[
            build_comparison("Every point keeps its cluster", not contact.loses_points, distances)
        ],
    )


def _set_angle(state: FigureState, position: FloatArray) -> FigureState:
    return state.with_values({"angle": math.atan2(position[1], position[0])})


def define_shapes_figure() -> PaperFigure:
    """Define the figure in which two equal shapes slide round each other without rotating."""
    return PaperFigure(
        "Drag the orange shape round the blue one. Which shape never loses points?",
        ball_shape.DEFAULT_SHAPES_STATE,
        build_shapes_content,
        [Slider("shape", "Shape", 0, -1, 1, 0.05, hint="−1: ellipse · 0: circle · 1: square")],
        [_set_angle],
    )
