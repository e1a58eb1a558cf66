"""Nearest-centroid assignment margins, and comparison of labellings."""

from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from wgk.core.clustering import Clustering
from wgk.core.validation import RELATIVE_TOLERANCE, FloatArray, IntArray

_BLOCK_ELEMENTS = 500_000  # Limits each temporary array to 4 MB.
_SMALLEST_FLOAT = np.finfo(float).smallest_subnormal


class AssignmentMargins(NamedTuple):
    """How much nearer the points are to their own centroids than to the others.

    Attributes
    ----------
    min_distance_differences : ndarray of shape (k, k)
        The minimum of g_ab(x) = |x − μ_b|² − |x − μ_a|² over x in cluster a; inf for a = b.
    ratio : float
        The minimum over all points of (distance to another centroid) / (distance to its own).
    pair : tuple of int
        The codes of the point's cluster and the other cluster at which `ratio` is attained.
    misassigned_points : ndarray
        The sorted indices of the points that are nearer to another centroid than to their own.
    """

    min_distance_differences: FloatArray
    ratio: float
    pair: tuple[int, int]
    misassigned_points: IntArray


_margins_cache: WeakKeyDictionary[Clustering, AssignmentMargins] = WeakKeyDictionary()


def iter_distance_differences(
    clustering: Clustering, code: int
) -> Iterator[tuple[slice, FloatArray]]:
    """Yield g_ab(x) = |x − μ_b|² − |x − μ_a|² for blocks of the points x of cluster a = `code`.

    Each item is a slice of the cluster's points and an array of shape (k, block_size), whose
    row `code` is inf.
    """
    offsets = clustering.geometries[code].offsets
    block_size = _BLOCK_ELEMENTS // clustering.k
    squared_centroid_distances = clustering.centroid_distances[code] ** 2
    squared_centroid_distances[code] = np.inf
    scaled_centroid_offsets = -2 * clustering.compute_centroid_offsets(code)
    for start in range(0, len(offsets), block_size):
        block = slice(start, start + block_size)
        differences = scaled_centroid_offsets @ offsets[block].T
        differences += squared_centroid_distances[:, None]
        yield block, differences


def compute_assignment_margins(clustering: Clustering) -> AssignmentMargins:
    """Compute the margins in one pass over the points. The result is cached per clustering."""
    if (cached_margins := _margins_cache.get(clustering)) is not None:
        return cached_margins
    k = clustering.k
    min_differences = np.full((k, k), np.inf)
    min_relative_difference = np.inf
    critical_pair = (0, min(1, k - 1))
    misassigned_blocks = []
    for code, geometry in enumerate(clustering.geometries):
        for block, differences in iter_distance_differences(clustering, code):
            np.minimum(min_differences[code], differences.min(axis=1), out=min_differences[code])
            own_distances = np.maximum(geometry.squared_norms[block], _SMALLEST_FLOAT)
            with np.errstate(over="ignore"):
                relative_differences = differences.min(axis=0) / own_distances
            index = int(relative_differences.argmin())
            if relative_differences[index] < min_relative_difference:
                min_relative_difference = float(relative_differences[index])
                critical_pair = (code, int(differences[:, index].argmin()))
            if relative_differences[index] < -RELATIVE_TOLERANCE:
                is_misassigned = relative_differences < -RELATIVE_TOLERANCE
                misassigned_blocks.append(clustering.member_indices[code][block][is_misassigned])
    if misassigned_blocks:
        misassigned_points = np.sort(np.concatenate(misassigned_blocks))
    else:
        misassigned_points = np.empty(0, dtype=np.intp)
    ratio = max(1 + min_relative_difference, 0) ** 0.5
    margins = AssignmentMargins(min_differences, ratio, critical_pair, misassigned_points)
    _margins_cache[clustering] = margins
    return margins


def align_codes(clustering: Clustering, codes: IntArray) -> IntArray:
    """Renumber `codes` (n,) to agree with `clustering.codes` on as many points as possible."""
    from scipy.optimize import linear_sum_assignment

    size = max(clustering.k, int(codes.max()) + 1)
    contingency = np.bincount(codes * size + clustering.codes, minlength=size**2)
    _, permutation = linear_sum_assignment(contingency.reshape(size, size), maximize=True)
    return permutation[codes]


def relabel_with_derived_names(clustering: Clustering, codes: IntArray) -> Clustering:
    """Relabel the points by `codes` (n,), which index `clustering.names`.

    String names get the prefix "like ", since a cluster that is mostly "setosa" is not that class.
    """
    names = clustering.names.tolist()
    if all(isinstance(name, str) for name in names):
        prefix = "" if all(name.startswith("like ") for name in names) else "like "
        return clustering.relabel(np.array([f"{prefix}{name}" for name in names])[codes])
    return clustering.relabel(clustering.names[codes])


def find_changed_points(clustering: Clustering, codes: IntArray) -> IntArray:
    """Return the indices at which `codes` (n,) differs from `clustering`, up to renumbering."""
    if np.array_equal(codes, clustering.codes):
        return np.empty(0, dtype=np.intp)
    return np.flatnonzero(align_codes(clustering, codes) != clustering.codes)


def renumber_by_first_appearance(codes: IntArray) -> IntArray:
    """Renumber `codes` (n,) as 0, 1, ... in order of first appearance."""
    _, first_indices, dense_codes = np.unique(codes, return_index=True, return_inverse=True)
    return first_indices.argsort().argsort()[dense_codes]
