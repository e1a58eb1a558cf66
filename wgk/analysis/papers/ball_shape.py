"""Why a cluster has to be a ball (Cluster Shape, section 2). One centroid is at the origin."""

import math
from dataclasses import dataclass, replace

import numpy as np

from wgk.analysis.papers.state import MAX_TRAIL_LENGTH, TRAIL_RESOLUTION, FigureState
from wgk.core.polylines import make_unit_circle
from wgk.core.validation import FloatArray
from wgk.core.voronoi import clip_to_cell, compute_cell_polygon

LINE_GUIDE, CIRCLE_GUIDE, NO_GUIDE = range(3)
GUIDE_DISTANCE = 2.0  # From the origin to the line, and the radius of the circle.
PATH_LIMITS = np.array([5.0, 3.0])  # The largest |x| and |y| of the moving centroid.
ORIGIN = np.zeros(2)
EMPTY_PATH_STATE = FigureState({"guide": LINE_GUIDE, "x": 0.0, "y": -GUIDE_DISTANCE})
DEFAULT_SHAPES_STATE = FigureState({"shape": -0.8, "angle": 0.6})

_MIN_CENTROID_DISTANCE = 0.4
_TRAIL_SPACING = 0.18
_CLIPPING_HALF_WIDTH = 100.0  # A safe region that reaches this far counts as unbounded.
_MAX_ELLIPSE_ASPECT_RATIO = 2.4
_UNIT_CIRCLE = make_unit_circle(160)[:-1]
_RELATIVE_TOLERANCE = 1e-9
_SAMPLE_ANGLES = np.radians(np.arange(5, 90, 10))  # The shapes are symmetric about both axes.


def constrain_to_guide(positions: FloatArray, guide: float) -> FloatArray:
    """Move `positions`, of shape (n, 2), onto `guide`, into view and away from the origin."""
    positions = np.clip(positions, -PATH_LIMITS, PATH_LIMITS)
    if guide == LINE_GUIDE:
        return np.column_stack([positions[:, 0], np.full(len(positions), -GUIDE_DISTANCE)])
    angles = np.arctan2(positions[:, 1], positions[:, 0])
    distances = np.linalg.norm(positions, axis=1, keepdims=True).clip(_MIN_CENTROID_DISTANCE)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    return directions * (GUIDE_DISTANCE if guide == CIRCLE_GUIDE else distances)


def get_path_positions(state: FigureState) -> FloatArray:
    """Return the visited positions and then the current one, as an array of shape (n, 2)."""
    return constrain_to_guide(np.array([*state.trail, state.get_position("")]), state["guide"])


def extend_path(state: FigureState, target: FloatArray) -> FigureState:
    """Move the centroid along its guide to `target`, and record positions on the way."""
    guide = state["guide"]
    start = get_path_positions(state)[-1]
    end = constrain_to_guide(target[None], guide)[0]
    step_count = 2 + int(np.linalg.norm(end - start) / TRAIL_RESOLUTION)
    positions = constrain_to_guide(np.linspace(start, end, step_count), guide)
    trail = list(state.trail)
    for x, y in (np.round(positions / TRAIL_RESOLUTION) * TRAIL_RESOLUTION).tolist():
        if all(math.dist((x, y), visited) >= _TRAIL_SPACING for visited in reversed(trail)):
            trail.append((x, y))
    return replace(state.with_position("", end), trail=tuple(trail[-MAX_TRAIL_LENGTH:]))


def compute_safe_region(positions: FloatArray) -> FloatArray:
    """Return the polygon of the points that are nearer the origin than to all of `positions`."""
    return compute_cell_polygon(np.vstack([ORIGIN, positions]), 0, ORIGIN, _CLIPPING_HALF_WIDTH)


def compute_safe_radius(region: FloatArray) -> float:
    """Return the largest distance from the origin in a safe region, or inf if it is unbounded.

    Examples
    --------
    >>> compute_safe_radius(compute_safe_region(np.array([[0, -2.0]])))
    inf
    >>> round(compute_safe_radius(compute_safe_region(2 * make_unit_circle(200))), 3)
    1.0
    """
    radius = float(np.linalg.norm(region, axis=1).max())
    return math.inf if radius >= _CLIPPING_HALF_WIDTH else radius


def compute_polygon_area(vertices: FloatArray) -> float:
    """Return the area of a simple polygon, of shape (vertex_count, 2)."""
    x, y = vertices.T
    return abs(float(x @ np.roll(y, 1) - y @ np.roll(x, 1))) / 2


@dataclass(frozen=True)
class ShapeContact:
    """A shape about the origin, and a translated copy that touches it.

    Attributes
    ----------
    outline : ndarray of shape (vertex_count, 2)
    offset : ndarray of shape (2,)
        The centroid of the copy.
    extent : float
        How far the shape extends in the direction of `offset`.
    """

    outline: FloatArray
    offset: FloatArray
    extent: float

    @property
    def boundary_distance(self) -> float:
        """The distance from either centroid to the Voronoi boundary."""
        return float(np.linalg.norm(self.offset)) / 2

    @property
    def loses_points(self) -> bool:
        """Whether the shape crosses the Voronoi boundary."""
        return self.extent > self.boundary_distance * (1 + _RELATIVE_TOLERANCE)

    @property
    def lost_region(self) -> FloatArray:
        """The polygon of the points that are nearer the other centroid."""
        if not self.loses_points:
            return np.empty((0, 2))
        return clip_to_cell(self.outline, self.offset, [ORIGIN])

    @property
    def lost_fraction(self) -> float:
        """The area of `lost_region`, as a fraction of the shape's."""
        return compute_polygon_area(self.lost_region) / compute_polygon_area(self.outline)


def compute_shape_contact(shape: float, angle: float) -> ShapeContact:
    """Place two equal shapes in contact, with the second at `angle` radians from the first.

    `shape` runs from −1 (an ellipse) through 0 (a circle) to 1 (a square). Each is the unit ball
    of a scaled p-norm, so its extent in a direction is the dual norm of that direction.

    Examples
    --------
    >>> [compute_shape_contact(shape, 0.5).loses_points for shape in (-1, 0, 1)]
    [True, False, True]
    """
    shape = min(max(shape, -1), 1)
    aspect_ratio = _MAX_ELLIPSE_ASPECT_RATIO ** max(-shape, 0)
    semi_axes = np.array([aspect_ratio**0.5, aspect_ratio**-0.5])
    # Rounding keeps p at or below 200, so that no power underflows.
    inverse_order = round(1 - max(shape, 0), 2) / 2
    order = 1 / inverse_order if inverse_order else np.inf
    direction = np.array([math.cos(angle), math.sin(angle)])
    # This parametrisation puts most vertices at the corners, where the outline curves most.
    unit_outline = np.sign(_UNIT_CIRCLE) * np.abs(_UNIT_CIRCLE) ** (2 * inverse_order)
    return ShapeContact(
        outline=semi_axes * unit_outline,
        offset=2 * direction / np.linalg.norm(direction / semi_axes, order),
        extent=float(np.linalg.norm(semi_axes * direction, 1 / (1 - inverse_order))),
    )


def can_lose_points(shape: float) -> bool:
    """Return whether two touching copies of `shape` lose points at some angle."""
    return any(compute_shape_contact(shape, angle).loses_points for angle in _SAMPLE_ANGLES)
