"""The split of a large table into small parts that each resemble the whole.

A part's bound falls short of its fraction of the optimum because k centroids overfit few points.
Two measures reduce that. Similar rows are dealt to different parts (anticlustering). And a row with
much influence on the inertia, such as an outlier, is divided among several parts: each gets a copy
with a fraction of its weight.
"""

from itertools import pairwise

import numpy as np

from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray, IntArray

_MAX_DIRECTION_SAMPLE = 256  # Rows from which a group's principal axis is estimated.
_POWER_ITERATIONS = 3
_INFLUENCE_PER_COPY = 1.5  # In multiples of the mean influence.


def compute_own_distances(clustering: Clustering) -> FloatArray:
    """Return each row's squared distance to its centroid, of shape (n,)."""
    residuals = clustering.coordinates - clustering.centroids[clustering.codes]
    own_distances: FloatArray = np.einsum("ij,ij->i", residuals, residuals)
    return own_distances


def compute_influences(
    squared_distances: FloatArray, weights: FloatArray, codes: IntArray
) -> FloatArray:
    """Return each row's influence, with mean 1, from its squared distance to its centroid.

    This is the sensitivity that coresets are sampled by: the row's fraction of the inertia, plus
    its fraction of its cluster's weight divided by k. All arrays have shape (n,).
    """
    cluster_weights = np.bincount(codes, weights)
    influences = weights * (
        squared_distances / (squared_distances @ weights)
        + 1 / (len(cluster_weights) * cluster_weights[codes])
    )
    return influences / influences.mean()


def count_copies(influences: FloatArray, max_count: int) -> IntArray:
    """Return how many parts share each row: a power of 2, up to `max_count`."""
    exponents = np.rint(np.log2(np.maximum(influences / _INFLUENCE_PER_COPY, 1)))
    return np.minimum(2 ** exponents.astype(np.intp), max_count)


def split_into_parts(
    points: FloatArray, codes: IntArray, copy_counts: IntArray, part_count: int
) -> IntArray:
    """Deal the copies of the rows of `points`, (n, dim), into parts of equal size.

    Returns row indices of shape (part_count, part_size), in which every row occurs.
    """
    rng = np.random.RandomState(0)
    order = np.lexsort((copy_counts, codes))
    order = order.repeat(copy_counts[order])
    is_boundary = (np.diff(codes[order]) != 0) | (np.diff(copy_counts[order]) != 0)
    boundaries = [0, *(np.flatnonzero(is_boundary) + 1).tolist(), len(order)]
    # Each run of `part_count` positions becomes a stratum, by bisection along principal axes.
    ranges = list(pairwise(boundaries))
    while ranges:
        start, stop = ranges.pop()
        split = round((start + stop) / 2 / part_count) * part_count
        if start < split < stop:
            rows = order[start:stop]
            group = points[rows]
            positions = group @ _estimate_principal_axis(group, rng)
            order[start:stop] = rows[np.argpartition(positions, split - start)]
            ranges += [(start, split), (split, stop)]

    last_stratum_start = (len(order) - 1) // part_count * part_count
    last_stratum = np.resize(order[last_stratum_start:], part_count)  # Padded with more copies.
    strata = np.append(order[:last_stratum_start], last_stratum).reshape(-1, part_count)
    return np.take_along_axis(strata, rng.random_sample(strata.shape).argsort(axis=1), axis=1).T


def _estimate_principal_axis(points: FloatArray, rng: np.random.RandomState) -> FloatArray:
    sample = points[rng.randint(len(points), size=_MAX_DIRECTION_SAMPLE)]
    sample -= sample.mean(axis=0)
    axis: FloatArray = rng.standard_normal((points.shape[1],))
    for _ in range(_POWER_ITERATIONS):
        axis = sample.T @ (sample @ axis)
        axis /= np.abs(axis).max() or 1
    return axis
