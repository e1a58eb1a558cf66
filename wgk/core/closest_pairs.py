"""Exact closest-pair searches: k-d trees in low dimensions, blocked matrix products in high."""

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist, pdist

from wgk.core.errors import LimitError
from wgk.core.limits import MAX_PAIR_WORK, PAIR_OVERHEAD
from wgk.core.validation import FloatArray, IntArray

type ClosestPair = tuple[float, int, int]  # The minimum distance, and the two row indices.

MAX_TREE_DIM = 10  # In more dimensions, a k-d tree prunes too little to beat matrix products.
MAX_BRUTE_FORCE_PAIRS = 20_000  # Up to this many pairs, one cdist call is the fastest search.
_BLOCK_ROWS = 1024  # Each block of products has this many rows and columns: 4 MB in float32.
_TREE_QUERY_ROWS = 5000  # The search radius is tightened after each batch of this many queries.
_MAX_FLOAT32_CANDIDATES = 32  # More candidate rows in one block mean float32 is too imprecise.
_DUPLICATE_SAMPLE_SIZE = 2048  # Rows that are tested for duplicates before all rows are.


def find_closest_pair_between(first: FloatArray, second: FloatArray) -> ClosestPair:
    """Find the closest pair of one row of `first` (m, dim) and one row of `second` (n, dim)."""
    pair_count = len(first) * len(second)
    dim = first.shape[1]
    if pair_count * max(dim, MAX_TREE_DIM) <= MAX_BRUTE_FORCE_PAIRS * MAX_TREE_DIM:
        distances = cdist(first, second)
        row, column = divmod(int(distances.argmin()), len(second))
        return float(distances[row, column]), row, column
    check_pair_work(pair_count, dim)
    return _search_with_products(first, second)


def find_closest_pair_across_groups(points: FloatArray, groups: IntArray) -> ClosestPair:
    """Find the closest two rows of `points` (n, dim) that differ in `groups` (n,).

    `groups` must be sorted in ascending order.
    """
    n, dim = points.shape
    check_pair_work((n**2 - float((np.bincount(groups) ** 2).sum())) / 2, dim)
    return _search_with_products(points, points, groups)


def compute_min_distance(points: FloatArray) -> float:
    """Return the minimum distance between two rows of `points` (n, dim), or inf if n is 1."""
    n, dim = points.shape
    # Brute force on the first rows solves small input, and gives large input a search radius.
    brute_force_rows = 256 if dim <= MAX_TREE_DIM else 32
    min_distance = float(pdist(points[:brute_force_rows]).min(initial=np.inf))
    if n <= brute_force_rows or min_distance == 0:
        return min_distance
    if len(select_distinct_rows(points)) < n:
        return 0.0
    if dim > MAX_TREE_DIM:
        return find_closest_pair_across_groups(points, np.arange(n))[0]
    # Queries in the tree's own order, with a shrinking radius, mostly terminate immediately.
    tree = build_kd_tree(points)
    for rows in np.array_split(tree.indices, 1 + n // _TREE_QUERY_ROWS):
        distances, _ = tree.query(points[rows], k=[2], distance_upper_bound=min_distance)
        min_distance = min(min_distance, float(distances.min()))
        if min_distance == 0:
            break
    return min_distance


def select_distinct_rows(points: FloatArray) -> IntArray:
    """Return ascending row indices that include every distinct row of `points` (n, dim).

    A k-d tree cannot split duplicates, so a search among many of them takes quadratic time. They
    are omitted if a sample contains any. Otherwise they are too rare to matter, and are kept.
    """
    n = len(points)
    if n > _DUPLICATE_SAMPLE_SIZE:
        sample = points[np.random.default_rng(0).choice(n, _DUPLICATE_SAMPLE_SIZE, replace=False)]
        if len(select_distinct_rows(sample)) == len(sample):
            return np.arange(n)
    bit_patterns = (points + 0.0).view(np.int64)  # Adding 0.0 turns -0.0 into 0.0.
    multipliers = np.random.default_rng(0).integers(2**62, size=points.shape[1]) * 2 + 1
    hashes = (bit_patterns ^ (bit_patterns >> 31)) @ multipliers
    order = np.argsort(hashes)
    # Rows are compared as well, so that a hash collision loses no row.
    repeats = np.flatnonzero(hashes[order[1:]] == hashes[order[:-1]])
    is_duplicate = (points[order[repeats]] == points[order[repeats + 1]]).all(axis=1)
    return np.delete(np.arange(n), order[repeats[is_duplicate] + 1])


def build_kd_tree(points: FloatArray) -> cKDTree:
    """Build a k-d tree with the options that minimize construction time."""
    return cKDTree(points, balanced_tree=False, compact_nodes=False)


def _search_with_products(
    first: FloatArray,
    second: FloatArray,
    groups: IntArray | None = None,
    dtype: type = np.float32,
) -> ClosestPair:
    """Find the closest pair, using matrix products in `dtype` as lower bounds on the distances.

    Products are much faster than differences, but suffer cancellation for nearby points. Rows
    whose lower bound could beat the best pair are therefore recomputed from differences. If
    `groups` is given, `first` must be `second`, and pairs within a group are excluded.
    """
    left_factor, right_factor, scale = _build_lower_bound_factors(first, second, dtype)
    best_pair: ClosestPair = (np.inf, 0, 0)

    def search_exactly(rows: IntArray, columns: slice) -> ClosestPair:
        distances = cdist(first[rows], second[columns])
        if groups is not None:
            distances[groups[rows, None] == groups[columns]] = np.inf
        row, column = divmod(int(distances.argmin()), distances.shape[1])
        return float(distances[row, column]), int(rows[row]), columns.start + column

    for row_start in range(0, len(first), _BLOCK_ROWS):
        rows = slice(row_start, row_start + _BLOCK_ROWS)
        for column_start in range(0 if groups is None else row_start, len(second), _BLOCK_ROWS):
            columns = slice(column_start, column_start + _BLOCK_ROWS)
            if groups is not None and groups[row_start] == groups[columns][-1]:
                continue  # The whole block is within one group.
            products = left_factor[rows] @ right_factor[columns].T
            if groups is not None and groups[rows][-1] >= groups[column_start]:
                products[groups[rows, None] == groups[columns]] = np.inf
            lower_bounds = products.min(axis=1).astype(float)
            if lower_bounds.min() > (best_pair[0] / scale) ** 2:
                continue
            best_row = row_start + lower_bounds.argmin(keepdims=True)
            best_pair = min(best_pair, search_exactly(best_row, columns))
            if best_pair[0] == 0:
                return best_pair
            candidate_rows = row_start + np.flatnonzero(lower_bounds <= (best_pair[0] / scale) ** 2)
            if len(candidate_rows) > _MAX_FLOAT32_CANDIDATES and dtype is np.float32:
                return _search_with_products(first, second, groups, np.float64)
            if candidate_rows.size:
                best_pair = min(best_pair, search_exactly(candidate_rows, columns))
    return best_pair


def _build_lower_bound_factors(
    first: FloatArray, second: FloatArray, dtype: type
) -> tuple[FloatArray, FloatArray, float]:
    """Factor the squared distances as |x − y|² = (−2x, |x|², 1) · (y, 1, |y|²).

    The squared norms are reduced by a bound on the rounding error, so that no entry of
    ``left_factor @ right_factor.T`` exceeds (distance / scale)².

    Returns
    -------
    left_factor : ndarray of shape (len(first), dim + 2)
    right_factor : ndarray of shape (len(second), dim + 2)
    scale : float
    """
    dim = first.shape[1]
    dtype_info = np.finfo(dtype)
    origin = np.median(first[:: 1 + len(first) // 16], axis=0)
    max_offset = max(
        np.abs([points.min(axis=0) - origin, points.max(axis=0) - origin]).max()
        for points in (first, second)
    )
    scale = float(max_offset or 1.0)
    relative_error = 2 * (dim + 8) * float(dtype_info.eps)
    underflow_error = dim * float(dtype_info.tiny)
    left_factor = np.ones((len(first), dim + 2), dtype)
    right_factor = np.ones((len(second), dim + 2), dtype)
    for factor, points, norm_column in ((left_factor, first, dim), (right_factor, second, dim + 1)):
        for row_start in range(0, len(points), _BLOCK_ROWS):
            rows = slice(row_start, row_start + _BLOCK_ROWS)
            scaled_points = (points[rows] - origin) / scale
            squared_norms = np.einsum("ij,ij->i", scaled_points, scaled_points)
            factor[rows, :dim] = scaled_points
            factor[rows, norm_column] = squared_norms * (1 - relative_error) - underflow_error
    left_factor[:, :dim] *= -2
    return left_factor, right_factor, scale


def check_pair_work(pair_count: float, dim: int) -> None:
    """Raise `LimitError` if a brute-force search of `pair_count` pairs would take too long."""
    work_per_pair = dim + PAIR_OVERHEAD
    if pair_count * work_per_pair > MAX_PAIR_WORK:
        raise LimitError(
            f"An exact closest pair is required among {pair_count:,.0f} pairs in {dim} "
            f"dimensions, and the limit there is {MAX_PAIR_WORK / work_per_pair:,.0f} pairs."
        )
