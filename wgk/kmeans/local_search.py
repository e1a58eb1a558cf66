"""Local search that combines Lloyd's assignment step with Hartigan's single-point moves."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array
from scipy.spatial.distance import cdist

from wgk.core.validation import FloatArray, IntArray

# Maps codes (n,) to the squared distances from each centroid to each point, of shape (k, n).
type DistanceFunction = Callable[[IntArray], FloatArray]

_MAX_DENSE_MEMBERSHIP_SIZE = 50_000  # n × k. Below this, a sparse matrix's overhead dominates.
_MIN_RELATIVE_DECREASE = 1e-14  # A smaller decrease may be rounding, which could cause a cycle.


class HartiganMove(NamedTuple):
    """The reassignment of one point to the cluster `target_code`."""

    inertia_change: float
    point_index: int
    target_code: int


def compute_weighted_centroids(
    points: FloatArray, weights: FloatArray, codes: IntArray
) -> FloatArray:
    """Return the centroids (k, dim) of `points` (n, dim), with `weights` (n,) and `codes` (n,)."""
    n = len(codes)
    k = codes.max() + 1
    if n * k > _MAX_DENSE_MEMBERSHIP_SIZE:
        sums: FloatArray = csc_array((weights, codes, np.arange(n + 1)), (k, n)) @ points
        return sums / np.bincount(codes, weights)[:, None]
    membership_weights = (codes == np.arange(k)[:, None]) * weights
    return membership_weights @ points / membership_weights.sum(axis=1, keepdims=True)


def make_distance_function(points: FloatArray, weights: FloatArray) -> DistanceFunction:
    """Return the `DistanceFunction` for `points` (n, dim) with `weights` (n,)."""
    return lambda codes: cdist(
        compute_weighted_centroids(points, weights, codes), points, "sqeuclidean"
    )


def find_hartigan_move(
    squared_distances: FloatArray,
    own_distances: FloatArray,
    codes: IntArray,
    sizes: FloatArray | IntArray,
    weights: FloatArray | float = 1.0,
) -> HartiganMove:
    """Find the single-point move that lowers the inertia most, allowing for both centroid shifts.

    Moving a point x of weight w from cluster a to cluster b changes the inertia by
    w (n_b |x − μ_b|² / (n_b + w) − n_a |x − μ_a|² / (n_a − w)).

    Parameters
    ----------
    squared_distances : ndarray of shape (k, m)
        From each centroid to each of m candidate points. Entries for a point's own cluster are
        ignored.
    own_distances : ndarray of shape (m,)
        The squared distance from each candidate to its own centroid.
    codes : ndarray of shape (m,)
        The cluster of each candidate.
    sizes : ndarray of shape (k,)
        The total weight of each cluster.
    weights : ndarray of shape (m,) or float, default 1
        The weight of each candidate.

    Returns
    -------
    HartiganMove
        Its `point_index` is from 0 to m − 1. Its `inertia_change` is 0 if no move helps.
    """
    own_sizes = sizes[codes]
    remaining_sizes = own_sizes - weights
    removal_savings = np.divide(
        own_distances * own_sizes,
        remaining_sizes,
        where=remaining_sizes > 0,
        out=np.zeros(len(codes)),
    )
    inertia_changes = squared_distances * sizes[:, None]
    inertia_changes /= sizes[:, None] + weights
    inertia_changes -= removal_savings
    inertia_changes *= weights
    inertia_changes[codes, np.arange(len(codes))] = 0
    target_code, point_index = divmod(int(inertia_changes.argmin()), len(codes))
    return HartiganMove(float(inertia_changes[target_code, point_index]), point_index, target_code)


def iter_local_search(
    compute_distances: DistanceFunction, weights: FloatArray, codes: IntArray
) -> Iterator[tuple[float, IntArray]]:
    """Yield (inertia, codes) with strictly decreasing inertia, starting with the given `codes`.

    `weights` and `codes` have shape (n,). No yielded clustering has an empty cluster.
    """
    point_indices = np.arange(len(codes))
    k = codes.max() + 1
    squared_distances = compute_distances(codes)
    while True:
        own_distances = squared_distances[codes, point_indices]
        inertia = float(own_distances @ weights)
        yield inertia, codes
        for new_codes in _iter_proposals(squared_distances, own_distances, codes, weights):
            if (new_codes != codes).any() and np.bincount(new_codes, minlength=k).all():
                new_distances = compute_distances(new_codes)
                # On non-Euclidean distances, an assignment step can raise the inertia.
                new_inertia = new_distances[new_codes, point_indices] @ weights
                if new_inertia < inertia * (1 - _MIN_RELATIVE_DECREASE):
                    squared_distances = new_distances
                    codes = new_codes
                    break
        else:
            return


def _iter_proposals(
    squared_distances: FloatArray, own_distances: FloatArray, codes: IntArray, weights: FloatArray
) -> Iterator[IntArray]:
    """Yield the codes after an assignment step, then the codes after the best Hartigan move."""
    misassigned_points = np.flatnonzero(squared_distances.min(axis=0) < own_distances)
    new_codes = codes.copy()
    new_codes[misassigned_points] = squared_distances[:, misassigned_points].argmin(axis=0)
    yield new_codes

    sizes = np.bincount(codes, weights).astype(float)
    move = find_hartigan_move(squared_distances, own_distances, codes, sizes, weights)
    if move.inertia_change < 0:
        new_codes = codes.copy()
        new_codes[move.point_index] = move.target_code
        yield new_codes
