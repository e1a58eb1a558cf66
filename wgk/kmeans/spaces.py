"""The assignment and update steps of k-means, on coordinates and on pairwise distances."""

import numpy as np
from scipy.sparse import csc_array
from scipy.spatial.distance import cdist

from wgk.core.precision import shift_to_origin
from wgk.core.validation import FloatArray, IntArray

_BLOCK_ELEMENTS = 250_000  # Limits each block of point-to-centroid distances to 2 MB.


def assign_to_nearest(points: FloatArray, centroids: FloatArray) -> tuple[IntArray, FloatArray]:
    """Assign each of `points` (n, dim) to the nearest of `centroids` (k, dim).

    Returns
    -------
    codes : ndarray of shape (n,)
        The index of the nearest centroid. The lowest index wins a tie.
    squared_distances : ndarray of shape (n,)
        The squared distance to that centroid.
    """
    codes = np.empty(len(points), dtype=np.intp)
    squared_distances = np.empty(len(points))
    block_size = max(1, _BLOCK_ELEMENTS // len(centroids))
    for start in range(0, len(points), block_size):
        block = slice(start, start + block_size)
        block_distances = cdist(points[block], centroids, "sqeuclidean")
        codes[block] = block_distances.argmin(axis=1)
        squared_distances[block] = block_distances[np.arange(len(block_distances)), codes[block]]
    return codes, squared_distances


class PointSpace:
    """k-means on coordinates. A centroid is a row of shape (dim,), relative to `origin`.

    Attributes
    ----------
    rows : ndarray of shape (n, dim)
        Each point in the representation of a centroid.
    origin : ndarray of shape (dim,)
    """

    def __init__(self, points: FloatArray) -> None:
        self.rows, self.origin = shift_to_origin(points)

    def assign_points(self, centroids: FloatArray) -> tuple[IntArray, FloatArray]:
        """Return each point's nearest centroid (n,) and its squared distance to it (n,)."""
        return assign_to_nearest(self.rows, centroids)

    def compute_centroids(self, codes: IntArray, sizes: IntArray) -> tuple[FloatArray, float]:
        """Return the centroids (k, dim) and inertia, given `codes` (n,) and `sizes` (k,)."""
        n = len(codes)
        k = len(sizes)
        # Summing offsets from one member keeps precision far from the origin, and makes the
        # centroid of duplicate points exact.
        anchor_indices = np.zeros(k, dtype=np.intp)
        anchor_indices[codes] = np.arange(n)
        anchors = self.rows[anchor_indices]
        offsets = self.rows - anchors.take(codes, axis=0)
        offset_sums = csc_array((np.ones(n), codes, np.arange(n + 1)), (k, n)) @ offsets
        shifts = offset_sums / np.maximum(sizes, 1)[:, None]
        return anchors + shifts, float(np.vdot(offsets, offsets) - np.vdot(offset_sums, shifts))


class KernelSpace:
    """Kernel k-means. A centroid is a row of shape (n,): its squared distance to each point.

    These values can be negative if the distances are not Euclidean.

    Attributes
    ----------
    rows : ndarray of shape (n, n)
        Each point in the representation of a centroid.
    """

    def __init__(self, distances: FloatArray) -> None:
        self.rows = distances**2

    def assign_points(self, centroids: FloatArray) -> tuple[IntArray, FloatArray]:
        """Return each point's nearest centroid (n,) and its squared distance to it (n,)."""
        return centroids.argmin(axis=0), centroids.min(axis=0)

    def compute_centroids(self, codes: IntArray, sizes: IntArray) -> tuple[FloatArray, float]:
        """Return the centroids (k, n) and inertia, given `codes` (n,) and `sizes` (k,)."""
        membership = codes == np.arange(len(sizes))[:, None]
        divisors = np.maximum(sizes, 1)[:, None]
        mean_squared_distances = (membership @ self.rows) / divisors
        inertias = (mean_squared_distances * membership).sum(axis=1, keepdims=True) / 2
        return mean_squared_distances - inertias / divisors, float(inertias.sum())
