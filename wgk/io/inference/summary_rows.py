"""Rows that hold totals, means or centroids of the other rows, and are not data points."""

import re
from collections.abc import Sequence

import numpy as np

from wgk.core.formatting import format_list
from wgk.core.limits import MAX_CLUSTERS
from wgk.core.validation import FloatArray, IntArray
from wgk.io.inference.columns import Column
from wgk.io.options import AmbiguityError, Interpretation

_TOTAL = r"(grand |sub)?totals?|sums?|means?|average|avg"
_STATISTIC = rf"{_TOTAL}|sd|std|st(d|andard)?\.? ?dev(iation)?|median|(min|max)(imum)?|count"
_MAX_OVERALL_ROWS = 8  # One row for each statistic above.
_MIN_SUMMARIZED_ROWS = 5  # Fewer small integers often add up to the next one by chance.
_MAX_COINCIDENCE = 0.02  # A match that ordinary points give more often than this is ignored.


def build_summary_question(row_numbers: IntArray) -> AmbiguityError:
    return AmbiguityError(
        f"Row {format_list(row_numbers.tolist(), 6)} may hold totals, means or centroids.",
        Interpretation("Leave out the summary rows", totals=True),
        Interpretation("Every row is a point", totals=False),
    )


def _get_resolution(column: Column, rows: IntArray | list[int]) -> float:
    """Return the unit of the last printed digit in the most precise of `rows`."""
    text = " ".join(column.cells.take(rows).to_pylist())
    matches = re.findall(r"[.,](\d+)(?:[eE]([-+]?\d{1,2}))?", text)
    return 10.0 ** min((int(power or 0) - len(digits) for digits, power in matches), default=0)


def find_captioned_rows(columns: Sequence[Column]) -> tuple[IntArray, bool]:
    """Return the rows with a caption such as Total or Mean, and whether they are certain.

    They are certain if they are the last rows and their numbers confirm the caption.
    """
    row_count = end = len(columns[0].cells)
    text_columns = [column for column in columns if len(column.values) < row_count]
    is_certain = False
    for row in range(row_count - 1, max(1, row_count - 1 - _MAX_OVERALL_ROWS), -1):
        captions = {
            column: cell
            for column in text_columns
            if re.fullmatch(f"(?i)({_STATISTIC})[:.]?", cell := column.cells[row].as_py())
            and np.count_nonzero(column.factorized[1] == column.factorized[1][row]) == 1
        }
        if not captions:
            break
        column, caption = captions.popitem()
        is_total = re.match(f"(?i){_TOTAL}", caption) is not None
        other_columns = [other for other in columns if other is not column]
        is_verified = _matches_statistic(other_columns, row, np.arange(row), is_total)
        # An unverified caption may be a name (South Dakota, Max), or one of the labels.
        if is_verified or (is_total and column.is_unique):
            end = row
            is_certain = is_verified
    has_caption = np.zeros(end, dtype=bool)
    for column in text_columns:
        has_caption |= column.match(rf"(?i)\b({_TOTAL})\b")[:end]
    subtotals = np.flatnonzero(has_caption)
    bounds = [-1, *subtotals.tolist(), end]
    for previous_row, row, next_row in zip(bounds, bounds[1:], bounds[2:], strict=False):
        groups = (slice(previous_row + 1, row), slice(row + 1, next_row), ~has_caption)
        if not any(_matches_statistic(columns, row, np.arange(end)[group]) for group in groups):
            return np.arange(end, row_count), is_certain
    return np.append(subtotals, np.arange(end, row_count)), is_certain and not len(subtotals)


@np.errstate(all="ignore")  # Values that overflow are reported later.
def _matches_statistic(
    columns: Sequence[Column], row: int, group: IntArray, is_total: bool = True
) -> bool:
    """Return whether most numbers in `row` are the same statistic of the rows in `group`."""
    votes = []
    for column in columns:
        values = column.numbers[group]
        values = values[~np.isnan(values)]
        if column.is_numeric and len(values) and not np.isnan(column.numbers[row]):
            spreads = [values.std(), values.std(ddof=int(len(values) > 1))]
            statistics = [values.sum(), values.mean(), len(values)]
            statistics += [] if is_total else [*spreads, *np.percentile(values, [0, 50, 100])]
            tolerance = _get_resolution(column, [row]) / 2 + 0.01 * spreads[0]
            votes.append(np.abs(statistics - column.numbers[row]) <= tolerance)
    if not votes:
        return any(column.has_uncomputed_formulas for column in columns)
    return bool(2 * np.sum(votes, axis=0).max() > len(votes))


@np.errstate(all="ignore")
def find_summary_block(
    features: Sequence[Column], rows: IntArray, points: FloatArray, codes: IntArray
) -> int | None:
    """Return the index from which all points are sums or means of the earlier ones, if any.

    `points`, of shape (n, d), are `rows` of `features`. `codes`, of shape (n,), are the clusters.
    """
    if codes.min() < 0 or codes.max() > MAX_CLUSTERS:
        codes = np.minimum(np.unique(codes, return_inverse=True)[1], MAX_CLUSTERS)
    k = int(codes.max()) + 1
    n = len(points)
    first_start = max(n - 2 * k - _MAX_OVERALL_ROWS, (n + 1) // 2, _MIN_SUMMARIZED_ROWS)
    # The count, sum and sum of squares of the points above `start`: all, then each cluster.
    moments = np.zeros((3, k + 1, points.shape[1]))
    moments[0, 1:] = np.bincount(codes[:first_start], minlength=k)[:, None]
    for axis, values in enumerate(points[:first_start].T):
        offsets = values - values[0]
        moments[1:, 1:, axis] = [np.bincount(codes[:first_start], offsets**p, k) for p in (1, 2)]
    moments[:, 0] = moments[:, 1:].sum(axis=1)
    for start in range(first_start, n):
        # One ordinary point may lie at the mean of its cluster, so a lone row gets no clusters.
        counts, sums, squares = moments[:, : 1 if start == n - 1 else None]
        means = points[0] + sums / counts
        spreads = np.sqrt(np.maximum(squares / counts - (sums / counts) ** 2, 0))
        statistics = [means, means * counts, spreads, spreads * np.sqrt(counts / (counts - 1))]
        if _estimate_coincidence(features, rows, start, np.array(statistics)) < _MAX_COINCIDENCE:
            return start
        offset = points[start] - points[0]
        moments[:, [0, codes[start] + 1]] += offset ** np.arange(3)[:, None, None]
    return None


def _estimate_coincidence(
    features: Sequence[Column], rows: IntArray, start: int, statistics: FloatArray
) -> float:
    """Return how probable it is that ordinary points match `statistics` as `rows[start:]` do.

    `statistics` has shape (4, n_groups, d): means, sums and both standard deviations. The result
    is 1 unless every row matches a different one of them to its printed digits.
    """
    is_unused = np.ones(statistics.shape[:2], dtype=bool)
    probability = 1.0
    for row in rows[start:]:
        point = np.array([column.numbers[row] for column in features])
        errors = np.abs(statistics - point)
        is_match = is_unused.copy()
        resolutions = []
        for axis, column in enumerate(features):
            own, usual = _get_resolution(column, [row]), _get_resolution(column, rows[:start][:20])
            resolutions.append(min(own, usual))
            # A statistic may have been computed before the data were rounded for printing.
            is_match &= errors[..., axis] <= (own + usual % 1) / 2 + 1e-6 * abs(point[axis])
            if not is_match.any():
                return 1.0
        kind, group = min(np.argwhere(is_match), key=lambda index: errors[*index].sum())
        is_unused[kind, group] = False
        mean, _, spread, _ = statistics[:, group]
        density = np.exp(-(((point - mean) / spread) ** 2) / 2) / (np.sqrt(2 * np.pi) * spread)
        widths = np.maximum(2 * errors[kind, group], resolutions)
        probability *= np.fmin(widths * density, 1).prod() if kind < 2 else 1
    return probability
