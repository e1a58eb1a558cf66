"""Single-linkage clustering, stopped at a distance threshold or at a number of clusters."""

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from wgk.core.assignment import renumber_by_first_appearance
from wgk.core.validation import RELATIVE_TOLERANCE, FloatArray, IntArray


def cluster_by_threshold(distances: FloatArray, threshold: float) -> IntArray:
    """Return the codes (n,) after linking every pair in `distances` (n, n) within `threshold`.

    Examples
    --------
    >>> cluster_by_threshold(squareform([1.0, 5.0, 4.0]), 1.0).tolist()
    [0, 0, 1]
    """
    return _find_components(distances <= threshold * (1 + RELATIVE_TOLERANCE))


def cluster_by_count(distances: FloatArray, k: int) -> tuple[IntArray, float]:
    """Return the codes (n,) when `k` clusters remain, and the distance of the last merge.

    Pairs in `distances` (n, n) that tie within rounding are merged in index order, so that the
    result is invariant to scaling.

    Examples
    --------
    >>> codes, merge_distance = cluster_by_count(squareform([1.0, 5.0, 4.0]), 2)
    >>> codes.tolist(), merge_distance
    ([0, 0, 1], 1.0)
    """
    n = len(distances)
    if k >= n:
        return np.arange(n), 0.0
    merge_distance = float(linkage(squareform(distances, checks=False), "single")[n - k - 1, 2])
    codes = _find_components(distances < merge_distance * (1 - RELATIVE_TOLERANCE))
    is_tied = np.abs(distances - merge_distance) <= merge_distance * RELATIVE_TOLERANCE
    first_indices, second_indices = np.nonzero(np.triu(is_tied, 1))
    for _ in range(codes.max() + 1 - k):
        pair_index = np.argmax(codes[first_indices] != codes[second_indices])
        codes[codes == codes[second_indices[pair_index]]] = codes[first_indices[pair_index]]
    return renumber_by_first_appearance(codes), merge_distance


def _find_components(adjacency: NDArray[np.bool_]) -> IntArray:
    return np.asarray(connected_components(adjacency, directed=False)[1], dtype=np.intp)
