"""The exact optimum in one dimension, where the optimal clusters are intervals.

The inertia is the total sum of squares less the score Σ (interval sum)² / (interval weight), which
dynamic programming maximises. The optimal start of the last interval is monotone in its end, so
divide and conquer adds each further cluster in log n passes over the points. The subtraction
cancels many digits, so starts that are within rounding of the best are compared in double-double.
"""

import numpy as np

from wgk.certification.answer import LowerBound
from wgk.certification.bounds.double_double import DoubleDouble
from wgk.certification.bounds.interface import BoundMethod, MethodDescription
from wgk.certification.bounds.precision import EPS
from wgk.certification.bounds.state import SolverState
from wgk.core.validation import FloatArray, IntArray

_METHOD_KEY = "one_column"
_SETUP_WORK_PER_POINT = 250  # For np.unique with the inverse, and the prefix sums.
_PASS_OVERHEAD_WORK = 120_000  # For the NumPy calls of one divide-and-conquer pass.
_WORK_PER_VALUE = 40  # Per distinct value and pass.


class _IntervalScores:
    """The scores of partitions into intervals, for m sorted `values` with `weights`.

    An array of scores has one entry for each prefix length from 0 to m.

    Attributes
    ----------
    error_scale : float
        Bounds the error of one score, in multiples of the relative error of the arithmetic.
    """

    def __init__(self, values: FloatArray, weights: FloatArray) -> None:
        self._value_count = len(values)
        terms = DoubleDouble.from_float(values) * DoubleDouble.from_float(weights)
        self._sums = terms.compute_prefix_sums()
        self._weights = DoubleDouble.from_float(weights).compute_prefix_sums()
        self.sum_of_squares = (terms * DoubleDouble.from_float(values)).compute_prefix_sums()[-1:]
        magnitudes = np.abs(values)
        self.error_scale = float((12 * magnitudes.max() + 8 * magnitudes) * magnitudes @ weights)
        if (weights % 1).any():  # Only sums of integer weights are exact.
            self.error_scale += float(4 * magnitudes.max() ** 2 * weights.sum())

    def score_single_intervals(self) -> DoubleDouble:
        """Return each prefix's score as one interval."""
        scores = DoubleDouble.from_float(np.zeros(self._value_count + 1))
        scores[1:] = self._sums[1:] * self._sums[1:] / self._weights[1:]
        return scores

    def add_interval(self, scores: DoubleDouble) -> tuple[DoubleDouble, IntArray]:
        """Return each prefix's best score with up to one more interval, and where that starts."""
        value_count = self._value_count
        new_scores = DoubleDouble.from_float(np.zeros(value_count + 1))
        best_starts = np.full(2 * value_count + 2, value_count)
        best_starts[0] = 0
        for stride in 2 ** np.arange(value_count.bit_length())[::-1]:
            # The candidate starts of each end lie between the best starts of its solved neighbours.
            ends = np.arange(stride, value_count + 1, 2 * stride)
            max_starts = np.minimum(best_starts[ends + stride], ends - 1)
            new_scores[ends], best_starts[ends] = self.find_best_starts(
                scores, ends, best_starts[ends - stride], max_starts
            )
        return new_scores, best_starts[: value_count + 1]

    def find_best_starts(
        self, scores: DoubleDouble, ends: IntArray, min_starts: IntArray, max_starts: IntArray
    ) -> tuple[DoubleDouble, IntArray]:
        """Maximise scores[start] plus the score of the interval from start to each of `ends`."""
        counts = max_starts - min_starts + 1
        offsets = counts.cumsum() - counts
        starts = np.arange(counts.sum()) + (min_starts - offsets).repeat(counts)
        estimates = (self._sums.high[ends].repeat(counts) - self._sums.high[starts]) ** 2
        estimates /= self._weights.high[ends].repeat(counts) - self._weights.high[starts]
        estimates += scores.high[starts]
        thresholds = np.maximum.reduceat(estimates, offsets) - 2 * EPS * self.error_scale
        candidates = np.flatnonzero(estimates >= thresholds.repeat(counts))

        offsets = candidates.searchsorted(offsets)
        counts = np.diff(offsets, append=len(candidates))
        starts = starts[candidates]
        ends = ends.repeat(counts)
        sums = self._sums[ends] - self._sums[starts]
        totals = scores[starts] + sums * sums / (self._weights[ends] - self._weights[starts])
        # A double-double sum is normalised, so `low` only breaks ties in `high`.
        is_highest = totals.high == np.maximum.reduceat(totals.high, offsets).repeat(counts)
        lows = np.where(is_highest, totals.low, -np.inf)
        maximizers = np.flatnonzero(lows == np.maximum.reduceat(lows, offsets).repeat(counts))
        best_indices = maximizers[maximizers.searchsorted(offsets)]
        return totals[best_indices], starts[best_indices]


def run_dynamic_programming(state: SolverState, work_limit: float) -> None:
    """Find and prove the optimum of a one-dimensional projection, if `work_limit` allows."""
    projection = state.projection
    assert projection is not None
    n, k = state.incumbent.n, state.incumbent.k
    values, value_indices = np.unique(projection.points.ravel(), return_inverse=True)
    setup_work = _SETUP_WORK_PER_POINT * n
    state.charge_work(setup_work)
    pass_count = len(values).bit_length()
    work_per_cluster = pass_count * (_PASS_OVERHEAD_WORK + len(values) * _WORK_PER_VALUE)
    if len(values) <= k or work_per_cluster * (k - 2) > work_limit - setup_work:
        return

    intervals = _IntervalScores(
        values, np.bincount(value_indices, projection.weights).astype(float)
    )
    scores = intervals.score_single_intervals()
    start_tables = []
    for _ in range(k - 2):
        state.charge_work(work_per_cluster)
        scores, best_starts = intervals.add_interval(scores)
        start_tables.append(best_starts.astype(np.int32))
    last_end = np.array([len(values)])
    best_score, last_start = intervals.find_best_starts(
        scores, last_end, np.array([0]), last_end - 1
    )

    splits = [int(last_start[0])]
    for start_table in reversed(start_tables):
        splits.append(int(start_table[splits[-1]]))
    state.update_incumbent(np.searchsorted(splits[::-1], value_indices, side="right"))

    # Each pass may select a split that only rounding made look optimal.
    relative_error = (2 * len(values) + 16) * EPS**2
    rounding_error_bound = 2 * k * pass_count * intervals.error_scale * relative_error
    lower_bound = float((intervals.sum_of_squares - best_score).high[0]) - rounding_error_bound
    state.update_bound(LowerBound(projection.convert_bound(lower_bound), _METHOD_KEY))


def _is_one_dimensional(state: SolverState) -> bool:
    return state.projection is not None and state.projection.points.shape[1] == 1


DYNAMIC_PROGRAMMING = BoundMethod(
    allocate_work=lambda state: state.remaining_work if _is_one_dimensional(state) else None,
    run=run_dynamic_programming,
    can_prove=_is_one_dimensional,
    descriptions={
        _METHOD_KEY: MethodDescription(
            "Dynamic programming",
            "In one dimension the optimal clusters are intervals, so every way to split the line"
            " is compared.",
            "Fisher, 1958",
        )
    },
)
