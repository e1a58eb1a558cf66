"""The grid of positions in a file, and the evaluation of handlers on it."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wgk.core.validation import FloatArray, ProgressCallback
from wgk.ui.protocol import RequestHandler
from wgk.ui.server.serialization import to_json_value
from wgk.ui.standalone.budget import SampleBudget
from wgk.ui.standalone.props import JsonObject, PositionGrid

_LANDSCAPE_ASPECT_RATIO = 1.35
_MAX_LINE_POSITIONS = 400  # For one-dimensional data: about two pixels apart.
_SPACING_GROWTH = 1.005  # Repeated until the nodes on the grid's edges fit the count too.


def call_handler(handler: RequestHandler, **fields: Any) -> JsonObject:
    """Return the JSON response to a request with these `fields`. Errors propagate."""
    request = handler.request_type.model_validate(fields)
    return to_json_value(handler.function(request, lambda *_: None))


def evaluate_samples[T, R](
    evaluate: Callable[[T], R], samples: Sequence[T], progress: ProgressCallback
) -> list[R]:
    """Evaluate every sample, and report the fraction that is done."""
    results = []
    for index, sample in enumerate(samples):
        progress(index / len(samples))
        results.append(evaluate(sample))
    return results


def compute_bounding_box(balls: FloatArray) -> FloatArray:
    """Return the lower and upper (x, y) corners around `balls`, rows of (*center, radius)."""
    lower = (balls[:, :2] - balls[:, -1:]).min(axis=0)
    upper = (balls[:, :2] + balls[:, -1:]).max(axis=0)
    margin = 0 if (upper > lower).any() else 1
    return np.array([lower - margin, upper + margin])


def build_grid(
    box: FloatArray, start: FloatArray, origin: FloatArray, axes: FloatArray, count: int
) -> PositionGrid:
    """Lay at most `count` positions over `box`, widened to the shape of a canvas.

    Parameters
    ----------
    box : ndarray of shape (2, 2)
        From `compute_bounding_box`.
    start : ndarray of shape (figure dim,)
        The handle's position in the figure, which becomes a node of the grid.
    origin : ndarray of shape (dim,)
        The value that the grid has at `start`.
    axes : ndarray of shape (dim, figure dim)
        Converts a translation in the figure to a change of that value.
    count : int
    """
    width, height = box[1] - box[0]
    size = np.array(
        [
            max(width, _LANDSCAPE_ASPECT_RATIO * height),
            max(height, width / _LANDSCAPE_ASPECT_RATIO),
        ]
    )
    is_one_dimensional = not axes[:, 1].any()
    if is_one_dimensional:
        spacing = size[0] / min(count, _MAX_LINE_POSITIONS)
    else:
        spacing = math.sqrt(size.prod() / count)
    while True:
        center = (box.mean(axis=0) - start[:2]) / spacing
        lower = np.minimum(np.rint(center - size / spacing / 2), 0).astype(int)
        upper = np.maximum(np.rint(center + size / spacing / 2), 0).astype(int)
        if is_one_dimensional:
            lower[1] = upper[1] = 0
        if (upper - lower + 1).prod() <= count:
            break
        spacing *= _SPACING_GROWTH
    steps = spacing * axes[:, :2].T
    columns, rows = np.column_stack([lower, upper]).tolist()
    return PositionGrid(origin=origin.tolist(), steps=steps.tolist(), columns=columns, rows=rows)


def list_positions(grid: PositionGrid) -> list[list[float]]:
    """Return every position of `grid`, row by row, as `standalone/grid.js` computes them.

    Examples
    --------
    >>> steps = [[2.0, 0.0], [0.0, 2.0]]
    >>> list_positions({"origin": [1.0, 1.0], "steps": steps, "columns": [-1, 0], "rows": [0, 0]})
    [[-1.0, 1.0], [1.0, 1.0]]
    """
    origin = np.array(grid["origin"])
    column_step, row_step = np.array(grid["steps"])
    return [
        (origin + column * column_step + row * row_step).tolist()
        for row in range(grid["rows"][0], grid["rows"][1] + 1)
        for column in range(grid["columns"][0], grid["columns"][1] + 1)
    ]


def evaluate_canvas_grid(
    evaluate: Callable[[list[float]], JsonObject],
    figure: JsonObject,
    start: FloatArray,
    budget: SampleBudget,
    count_range: tuple[int, int],
    progress: ProgressCallback,
) -> tuple[PositionGrid, list[JsonObject]]:
    """Evaluate a grid over `figure` that has a node at `start`, in figure coordinates.

    Unless a count was requested, `budget` chooses the number of positions within `count_range`.
    """
    box = compute_bounding_box(np.array(figure["layout"]["meta"]["bounds"]))
    axes = np.eye(len(start))
    min_count, max_count = count_range
    finest_positions = list_positions(build_grid(box, start, start, axes, max_count))
    count = budget.choose_count(evaluate, finest_positions, min_count, "positions")
    grid = build_grid(box, start, start, axes, count)
    return grid, evaluate_samples(evaluate, list_positions(grid), progress)
