"""Check of a Lagrangian certificate: an upper limit on the pricing objective, at every position.

The objective is F(c) = Σ max(dual_i − |x_i − c|², 0). The check bisects boxes of positions until an
upper bound on F in each box is within the limit, or F at a box's midpoint exceeds it.
"""

import math
from dataclasses import dataclass

import numpy as np

from wgk.core.validation import FloatArray, IntArray

_EPS = float(np.finfo(float).eps)
_MAX_BATCH_ENTRIES = 1_000_000  # Box-point pairs × dim that are evaluated at once.
_BATCH_OVERHEAD_ENTRIES = 5000  # The fixed cost of a batch's NumPy calls, in entries.


@dataclass(frozen=True)
class _BoxBatch:
    """Congruent boxes, each with the points whose term may change sign inside it.

    The points that are active throughout a box sum to the quadratic
    ``value + 2 * gradient @ d - count * d @ d`` in the offset d from its midpoint.
    """

    half_widths: FloatArray  # (dim,)
    midpoints: FloatArray  # (box_count, dim)
    values: FloatArray  # (box_count,)
    gradients: FloatArray  # (box_count, dim)
    counts: FloatArray  # (box_count,)
    pair_boxes: IntArray  # (pair_count,)
    pair_points: IntArray  # (pair_count,)

    def select_boxes(self, box_mask: np.ndarray) -> _BoxBatch:
        pair_mask = box_mask[self.pair_boxes]
        return _BoxBatch(
            self.half_widths,
            self.midpoints[box_mask],
            self.values[box_mask],
            self.gradients[box_mask],
            self.counts[box_mask],
            (box_mask.cumsum() - 1)[self.pair_boxes[pair_mask]],
            self.pair_points[pair_mask],
        )

    def bisect_boxes(self) -> _BoxBatch:
        half_widths = self.half_widths.copy()
        axis = half_widths.argmax()
        half_widths[axis] /= 2
        step = np.where(np.arange(len(half_widths)) == axis, half_widths, 0)
        shifts = (-step, step)
        return _BoxBatch(
            half_widths,
            np.vstack([self.midpoints + d for d in shifts]),
            np.hstack(
                [self.values + 2 * self.gradients @ d - self.counts * (d @ d) for d in shifts]
            ),
            np.vstack([self.gradients - self.counts[:, None] * d for d in shifts]),
            np.tile(self.counts, 2),
            np.hstack([self.pair_boxes, self.pair_boxes + len(self.values)]),
            np.tile(self.pair_points, 2),
        )


def check_lagrangian_bound(
    points: FloatArray, duals: FloatArray, k: int, lower_bound: float, max_entries: float
) -> bool | None:
    """Return whether Σ duals − k · max F is at least `lower_bound`.

    `points` has shape (n, dim) and `duals` shape (n,). The result is None if the check would
    evaluate more than `max_entries` array entries.
    """
    rounding_error_bound = 64 * _EPS * float(np.abs(duals).sum())
    limit = (math.fsum(duals) - lower_bound) / k - rounding_error_bound
    points = _rotate_to_principal_axes(points, lower_bound)
    low = points.min(axis=0)
    high = points.max(axis=0)  # A maximiser is a mean of points, so it lies in this box.
    # With a power of 2 as the width, and midpoints on its grid, every bisection is exact.
    half_widths = 2.0 ** np.ceil(np.log2(np.maximum(high - low, 1e-300)))
    midpoint = np.round((low + high) / half_widths) * half_widths / 2
    stack = [
        _BoxBatch(
            half_widths,
            midpoint[None],
            np.zeros(1),
            np.zeros_like(midpoint[None]),
            np.zeros(1),
            np.zeros(len(points), dtype=np.intp),
            np.arange(len(points)),
        )
    ]
    while stack:
        batch = stack.pop()
        box_count = len(batch.values)
        entry_count = (len(batch.pair_points) + box_count) * points.shape[1]
        if entry_count > _MAX_BATCH_ENTRIES and box_count > 1:
            is_first_half = np.arange(box_count) < box_count // 2
            stack += [batch.select_boxes(is_first_half), batch.select_boxes(~is_first_half)]
            continue
        max_entries -= entry_count + _BATCH_OVERHEAD_ENTRIES
        if max_entries < 0:
            return None
        batch, midpoint_values, upper_bounds = _evaluate_boxes(batch, points, duals)
        if not (midpoint_values <= limit).all():
            return False
        if (is_open := ~(upper_bounds <= limit)).any():
            stack.append(batch.select_boxes(is_open).bisect_boxes())
    return True


def _rotate_to_principal_axes(points: FloatArray, inertia: float) -> FloatArray:
    """Align the boxes with the data, unless outliers would make the rotation too inexact."""
    offsets = points - np.median(points, axis=0)
    if (offsets**2).sum() > 1e8 * inertia:
        return points
    _, _, axes = np.linalg.svd(offsets, full_matrices=False)
    return offsets @ axes.T


def _evaluate_boxes(
    batch: _BoxBatch, points: FloatArray, duals: FloatArray
) -> tuple[_BoxBatch, FloatArray, FloatArray]:
    """Return the batch without its decided pairs, F at each midpoint, and each upper bound."""
    boxes = batch.pair_boxes
    offsets = points[batch.pair_points] - batch.midpoints[boxes]
    pair_duals = duals[batch.pair_points]
    distances = np.abs(offsets)
    terms = pair_duals - _sum_squares(offsets)
    max_terms = pair_duals - _sum_squares(np.maximum(distances - batch.half_widths, 0))
    min_terms = pair_duals - _sum_squares(distances + batch.half_widths)

    def sum_by_box(mask: np.ndarray, values: FloatArray) -> FloatArray:
        return np.bincount(boxes[mask], values, len(batch.values)).astype(float)

    def sum_rows_by_box(mask: np.ndarray, rows: FloatArray) -> FloatArray:
        return np.column_stack([sum_by_box(mask, column) for column in rows.T])

    is_active = min_terms >= 0
    is_undecided = ~is_active & (max_terms > 0)
    batch = _BoxBatch(
        batch.half_widths,
        batch.midpoints,
        batch.values + sum_by_box(is_active, terms[is_active]),
        batch.gradients + sum_rows_by_box(is_active, offsets[is_active]),
        batch.counts + sum_by_box(is_active, np.ones(is_active.sum())),
        boxes[is_undecided],
        batch.pair_points[is_undecided],
    )
    terms, max_terms, min_terms = (array[is_undecided] for array in (terms, max_terms, min_terms))
    midpoint_values = batch.values + sum_by_box(is_undecided, np.maximum(terms, 0))

    # On [min_term, max_term], max(t, 0) is at most its chord, so the sum is below a quadratic.
    slopes = max_terms / (max_terms - min_terms)
    values = batch.values + sum_by_box(is_undecided, slopes * (terms - min_terms))
    gradients = batch.gradients + sum_rows_by_box(
        is_undecided, slopes[:, None] * offsets[is_undecided]
    )
    counts = batch.counts + sum_by_box(is_undecided, slopes)
    steps = np.divide(
        gradients, counts[:, None], out=np.zeros_like(gradients), where=counts[:, None] > 0
    ).clip(-batch.half_widths, batch.half_widths)
    upper_bounds = values + 2 * (gradients * steps).sum(axis=1) - counts * _sum_squares(steps)
    return batch, midpoint_values, upper_bounds


def _sum_squares(rows: FloatArray) -> FloatArray:
    return np.einsum("ij,ij->i", rows, rows)
