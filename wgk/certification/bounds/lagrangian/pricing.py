"""The pricing problem: the maximum of the pricing objective, by spatial branch and bound.

The objective is F(c) = Σ w · max(λ − |x − c|², 0). Bounding it is the one step of the Lagrangian
bound that has to be rigorous: any duals are valid, but no candidate centre may be overlooked.

Within a box, a point's term t = λ − |x − c|² lies between −down and up. There max(t, 0) is at most
its chord, up / (up + down) · (t + down). The chords sum to a concave quadratic in c, whose maximum
is at a weighted mean clipped to the box. Neighbouring boxes are bounded together, by matrix
products over the points that are undecided: active in only a part of those boxes.

A point table has shape (dim + 2, point_count): the coordinates, then the duals, then the weights.
"""

import heapq
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from wgk.certification.bounds.lagrangian.aggregation import Aggregates
from wgk.certification.bounds.precision import EPS
from wgk.core.validation import FloatArray, IntArray

_TARGET_BATCH_PAIRS = 250_000  # Boxes × undecided points in a batch: arrays of 2 MB.
_MIN_BATCH_BOXES = 48  # With fewer, the call overhead dominates.
_MAX_BATCH_BOXES = 1024  # With more, a batch covers so much space that few points are decided.
_MAX_STORED_INDICES = 20_000_000  # In all open batches (160 MB), before going depth first.
_TINY = 1e-200  # Replaces a `down` of 0, so that a chord's slope is never 0 / 0.


class _BoxBatch(NamedTuple):
    """Boxes of one size. Along each axis, grid index i spans i to i + 1 side lengths."""

    grid_indices: IntArray  # (box_count, dim)
    side_lengths: FloatArray  # (dim,)
    undecided_indices: IntArray
    merged_active_point: FloatArray  # (dim + 2,): the points that are active throughout, as one.
    rounding_error_bound: float  # Accumulated by merging those points.

    @property
    def stored_index_count(self) -> int:
        return self.undecided_indices.size + self.grid_indices.size


class _QueueEntry(NamedTuple):
    negated_bound: float
    sequence_number: int  # Breaks ties, so that batches are never compared.
    batch: _BoxBatch


class PricingSolver:
    """Best-first branch and bound over boxes. `upper_bound` is valid after every step.

    Parameters
    ----------
    aggregates : Aggregates
    duals : array of shape (aggregate_count,)
    charge_work : callable
    best_objective : float
        An objective that some candidate centre is known to attain. The attribute is kept current.
    activity_margin : float
        For enumeration: a point whose term may be this close to 0 counts as undecided.

    Attributes
    ----------
    candidates : list of (float, array of shape (dim,))
        The objective and the position of each promising candidate centre that was evaluated.
    """

    def __init__(
        self,
        aggregates: Aggregates,
        duals: FloatArray,
        charge_work: Callable[[float], None],
        best_objective: float = 0.0,
        activity_margin: float = 0.0,
    ) -> None:
        self.best_objective = best_objective
        self.candidates: list[tuple[float, FloatArray]] = []
        self._aggregates = aggregates
        self._charge_work = charge_work
        self._activity_margin = activity_margin
        self._point_table = np.vstack([aggregates.means.T, duals, aggregates.weights])

        # The maximiser is a mean of points, so it lies within their bounding box.
        low = (aggregates.means - aggregates.extents).min(axis=0)
        high = (aggregates.means + aggregates.extents).max(axis=0)
        self._padding = 8 * EPS * np.maximum(np.abs(low), np.abs(high))  # For grid rounding.
        self._grid_origin = low - self._padding
        # Boxes much smaller than the aggregates, or than the float spacing, would gain nothing.
        mean_extent = aggregates.weights @ aggregates.extents.max(axis=1) / aggregates.weights.sum()
        self._min_side_length = max(mean_extent / 2, activity_margin / 4, self._padding.max())

        dim = aggregates.means.shape[1]
        root = _BoxBatch(
            grid_indices=np.zeros((1, dim), np.intp),
            side_lengths=high - low + 2 * self._padding,
            undecided_indices=np.arange(len(aggregates)),
            merged_active_point=np.zeros(dim + 2),
            rounding_error_bound=0.0,
        )
        self._sequence_numbers = count()
        self._heap = [_QueueEntry(-np.inf, next(self._sequence_numbers), root)]
        self._stack: list[_QueueEntry] = []  # Takes priority over the heap.
        self._stored_index_count = 0
        self._max_closed_bound = 0.0  # Over the boxes that were discarded without splitting.
        self._workspace = np.empty(0)

    @property
    def upper_bound(self) -> float:
        """An upper bound on the pricing objective of every candidate centre."""
        open_bounds = (-entry.negated_bound for entry in self._heap[:1] + self._stack)
        return max([self._max_closed_bound, *open_bounds])

    @property
    def is_finished(self) -> bool:
        """Whether no open box is left."""
        return not (self._heap or self._stack)

    def branch(self, prune_threshold: float) -> None:
        """Split the batch with the highest bound, and prune boxes bounded by `prune_threshold`."""
        negated_bound, _, batch = self._pop_entry()
        if -negated_bound <= prune_threshold or batch.side_lengths.max() <= self._min_side_length:
            self._max_closed_bound = max(self._max_closed_bound, -negated_bound)
            return
        batch = _bisect_boxes(batch)
        if 2 * len(batch.grid_indices) <= self._compute_max_box_count(batch):
            batch = _bisect_boxes(batch)
        self._bound_batch(batch, prune_threshold)

    def iter_leaves(
        self, min_objective: float, max_undecided: int
    ) -> Iterator[tuple[FloatArray, IntArray]]:
        """Yield boxes that cover every candidate centre whose objective exceeds `min_objective`.

        A box is given as a position in it and the indices of its undecided points. There are at
        most `max_undecided` of those, unless the box is too small to split.
        """
        while not self.is_finished:
            batch = (self._stack[-1] if self._stack else self._heap[0]).batch
            has_few_undecided = len(batch.undecided_indices) <= max_undecided
            if not has_few_undecided and batch.side_lengths.max() > self._min_side_length:
                self.branch(min_objective)
                continue
            self._pop_entry()
            midpoints = self._compute_midpoints(batch)
            if has_few_undecided or len(midpoints) == 1:
                yield midpoints[0], batch.undecided_indices
                continue
            for group in group_neighbors(midpoints, len(midpoints) - 1):
                sub_batch = batch._replace(grid_indices=batch.grid_indices[group])
                self._bound_batch(sub_batch, min_objective)

    def _push_batch(self, bound: float, batch: _BoxBatch) -> None:
        """Queue a batch. Past the memory limit the search goes depth first, which stores little."""
        entry = _QueueEntry(-bound, next(self._sequence_numbers), batch)
        self._stored_index_count += batch.stored_index_count
        if self._stored_index_count > _MAX_STORED_INDICES:
            self._stack.append(entry)
        else:
            heapq.heappush(self._heap, entry)

    def _pop_entry(self) -> _QueueEntry:
        entry = self._stack.pop() if self._stack else heapq.heappop(self._heap)
        self._stored_index_count -= entry.batch.stored_index_count
        return entry

    def _compute_midpoints(self, batch: _BoxBatch) -> FloatArray:
        return self._grid_origin + (batch.grid_indices + 0.5) * batch.side_lengths

    def _compute_max_box_count(self, batch: _BoxBatch) -> int:
        if self._activity_margin:  # Enumeration needs small batches, with few undecided points.
            return _MIN_BATCH_BOXES
        box_count = _TARGET_BATCH_PAIRS // (len(batch.undecided_indices) + 1)
        return min(max(box_count, _MIN_BATCH_BOXES), _MAX_BATCH_BOXES)

    def _bound_batch(self, batch: _BoxBatch, prune_threshold: float) -> None:
        """Bound each box, and queue those above `prune_threshold` in groups of neighbours."""
        undecided_table = self._point_table.take(batch.undecided_indices, axis=1)
        table = np.column_stack([undecided_table, batch.merged_active_point])
        midpoints = self._compute_midpoints(batch)
        self._charge_work(_estimate_batch_work(batch))

        up, down, workspace = self._compute_term_ranges(batch, table)
        half_sides = batch.side_lengths / 2 + self._padding
        bounds, irreducible_errors, maximizers = _compute_chord_bounds(
            table, midpoints, half_sides, up, down, workspace
        )
        bounds += batch.rounding_error_bound
        if bounds.max() > prune_threshold:
            self._record_candidate(table, maximizers[bounds.argmax()])

        is_open = bounds > prune_threshold
        if not self._activity_margin:  # Only the maximum matters, to within the rounding error.
            total_errors = irreducible_errors + batch.rounding_error_bound
            is_open &= bounds > self.best_objective + 2 * total_errors
        self._max_closed_bound = float(bounds.max(where=~is_open, initial=self._max_closed_bound))

        max_group_size = self._compute_max_box_count(batch) * 2 // 3
        open_boxes = np.flatnonzero(is_open)
        for neighbors in group_neighbors(midpoints[is_open], max_group_size):
            group = open_boxes[neighbors]
            may_be_inactive = down[group].max(axis=0) > _TINY
            may_be_active = up[group].max(axis=0) > 0
            may_be_inactive[-1] = False  # The last column is the merged point.
            may_be_active[-1] = True
            merged_point, merge_error = _merge_active_points(
                table[:, may_be_active & ~may_be_inactive], midpoints[group[0]]
            )
            child = _BoxBatch(
                batch.grid_indices[group],
                batch.side_lengths,
                batch.undecided_indices[(may_be_active & may_be_inactive)[:-1]],
                merged_point,
                batch.rounding_error_bound + merge_error,
            )
            self._push_batch(float(bounds[group].max()), child)

    def _compute_term_ranges(
        self, batch: _BoxBatch, table: FloatArray
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return `up`, `down` and a workspace, each of shape (box_count, point_count).

        `up` and `down` are non-negative. The boxes share few intervals along each axis, so the
        distances to each interval are computed once.
        """
        box_count, dim = batch.grid_indices.shape
        duals = table[-2]
        interval_keys, box_intervals = np.unique(
            batch.grid_indices * dim + np.arange(dim), return_inverse=True
        )
        grid_indices, axes = np.divmod(interval_keys, dim)
        # Each row selects one box's intervals. The last column selects the duals.
        incidence = np.zeros((box_count, len(interval_keys) + 1))
        incidence[np.arange(box_count)[:, None], box_intervals.reshape(box_count, dim)] = 1
        incidence[:, -1] = 1

        midpoints = self._grid_origin[axes] + (grid_indices + 0.5) * batch.side_lengths[axes]
        distances = np.abs(table[axes] - midpoints[:, None])
        half_widths = (batch.side_lengths / 2 + self._padding)[axes, None]
        max_duals = duals
        if self._aggregates.scatter:  # An aggregate's members lie anywhere within its extent.
            undecided_extents = self._aggregates.extents[batch.undecided_indices]
            extents = np.vstack([undecided_extents, np.zeros(dim)]).T
            half_widths = half_widths + extents[axes]
            max_duals = duals + (extents**2).sum(axis=0)
        # The rounding allowance only ever widens a range.
        tolerance = self._activity_margin + 2 * (dim + 4) * EPS * np.abs(max_duals)

        required_size = 3 * box_count * len(duals)
        if self._workspace.size < required_size:
            self._workspace = np.empty(2 * required_size)  # Reused, because allocation is slow.
        up, down, workspace = self._workspace[:required_size].reshape(3, box_count, -1)
        min_distances = np.maximum(distances - half_widths, 0)
        max_distances = distances + half_widths
        np.matmul(-incidence, np.vstack([min_distances**2, -max_duals - tolerance]), out=up)
        np.matmul(incidence, np.vstack([max_distances**2, tolerance - duals]), out=down)
        return np.maximum(up, 0, out=up), np.maximum(down, _TINY, out=down), workspace

    def _record_candidate(self, table: FloatArray, position: FloatArray) -> None:
        terms = table[-2] - ((table[:-2] - position[:, None]) ** 2).sum(axis=0)
        objective = float(np.maximum(terms, 0) @ table[-1])
        self.candidates.append((objective, position))
        self.best_objective = max(self.best_objective, objective)


def _estimate_batch_work(batch: _BoxBatch) -> float:
    """Estimate bounding a batch: call overhead, then terms per box, per point and per pair."""
    box_count, dim = batch.grid_indices.shape
    work_per_point = 20 * dim + box_count * (3 + dim / 4)
    return float(250_000 + box_count * 60 * dim + len(batch.undecided_indices) * work_per_point)


def _compute_chord_bounds(
    table: FloatArray,
    midpoints: FloatArray,
    half_sides: FloatArray,
    up: FloatArray,
    down: FloatArray,
    workspace: FloatArray,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Maximise the sum of the chords over each box.

    Returns
    -------
    bounds : array of shape (box_count,)
        Upper bounds on the pricing objective, including the rounding error.
    irreducible_errors : array of shape (box_count,)
        The part of the rounding error bound that smaller boxes would keep.
    maximizers : array of shape (box_count, dim)
    """
    duals = table[-2]
    weights = table[-1]
    dim = len(half_sides)
    origin = midpoints.mean(axis=0)  # Near the boxes, to limit cancellation.
    points = table[:-2] - origin[:, None]
    local_midpoints = midpoints - origin
    squared_norms = np.einsum("ij,ij->j", points, points)

    slopes = np.divide(up, np.add(up, down, out=workspace), out=workspace)
    features = np.vstack([points, np.ones(len(duals)), np.abs(duals), duals, squared_norms])
    sums = slopes @ (features * weights).T
    first_moments = sums[:, :dim]
    masses, absolute_dual_sums, dual_sums, second_moments = sums[:, dim:].T
    intercepts = np.multiply(slopes, down, out=workspace) @ weights

    weighted_means = first_moments / np.maximum(masses, _TINY)[:, None]
    maximizers = np.clip(weighted_means, local_midpoints - half_sides, local_midpoints + half_sides)
    quadratic_terms = masses * np.einsum("ij,ij->i", maximizers, maximizers)
    linear_terms = 2 * np.einsum("ij,ij->i", first_moments, maximizers)
    bounds = intercepts + dual_sums - second_moments + linear_terms - quadratic_terms
    relative_error = (len(duals) + 8 * dim + 32) * EPS
    magnitudes = absolute_dual_sums + 2 * (intercepts + second_moments + quadratic_terms)
    bounds += relative_error * magnitudes
    return bounds, relative_error * absolute_dual_sums, origin + maximizers


def _bisect_boxes(batch: _BoxBatch) -> _BoxBatch:
    """Split every box in two along its longest side."""
    axis = batch.side_lengths.argmax()
    side_lengths = batch.side_lengths.copy()
    side_lengths[axis] /= 2
    grid_indices = batch.grid_indices.repeat(2, axis=0)
    grid_indices[:, axis] *= 2
    grid_indices[1::2, axis] += 1
    return batch._replace(grid_indices=grid_indices, side_lengths=side_lengths)


def group_neighbors(midpoints: FloatArray, max_size: int) -> list[IntArray]:
    """Partition the row indices of `midpoints` into compact groups of at most `max_size`."""
    groups = []
    pending_groups = [np.arange(len(midpoints))] if len(midpoints) else []
    while pending_groups:
        group = pending_groups.pop()
        if len(group) <= max_size:
            groups.append(group)
            continue
        coordinates = midpoints[group, midpoints[group].var(axis=0).argmax()]
        is_lower = coordinates <= coordinates.mean()
        if is_lower.all() or not is_lower.any():
            is_lower = np.arange(len(group)) < len(group) // 2
        pending_groups += [group[is_lower], group[~is_lower]]
    return groups


def _merge_active_points(table: FloatArray, position: FloatArray) -> tuple[FloatArray, float]:
    """Merge points that are all active at `position` into one point with the same total term.

    Returns a table column of shape (dim + 2,), and a bound on its rounding error.
    """
    points = table[:-2]
    duals = table[-2]
    weights = table[-1]
    total_weight = weights.sum()
    if not total_weight:
        return np.zeros(len(table)), 0.0
    offsets = points - position[:, None]
    mean_offset = offsets @ weights / total_weight
    offsets -= mean_offset[:, None]
    mean = position + mean_offset
    merged_dual = (duals - np.einsum("ij,ij->j", offsets, offsets)) @ weights / total_weight
    absolute_dual_sum = np.abs(duals) @ weights
    position_error = 2 * EPS * np.sqrt(mean @ mean * absolute_dual_sum * total_weight)
    summation_error = 2 * (len(weights) + len(table) + 4) * EPS * absolute_dual_sum
    return np.append(mean, (merged_dual, total_weight)), float(summation_error + position_error)
