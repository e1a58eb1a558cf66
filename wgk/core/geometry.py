"""The geometry of one cluster relative to its centroid."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, QhullError, cKDTree
from scipy.spatial.distance import pdist

from wgk.core.closest_pairs import build_kd_tree, compute_min_distance, select_distinct_rows
from wgk.core.validation import FloatArray, IntArray, make_read_only

_MIN_HULL_POINTS = 100  # Up to this size, a convex hull costs more time than it saves.
_SIGMA_SAMPLE_SIZE = 64  # Points whose closest pair gives a fast upper bound on σ.


class ClusterGeometry:
    """The translation-invariant measurements of one cluster.

    Parameters
    ----------
    offsets : ndarray of shape (size, dim)
        Each point minus the centroid.
    get_points : callable
        Returns the cluster's original coordinates, of shape (size, dim).
    unrotated : ClusterGeometry, optional
        The geometry that this one is a rotation of. Rotation-invariant values are shared with it.

    Attributes
    ----------
    squared_norms : ndarray of shape (size,)
        The squared distance from each point to the centroid.
    radius : float
        The largest distance from a point to the centroid.
    inertia : float
        The sum of `squared_norms`.
    """

    def __init__(
        self,
        offsets: FloatArray,
        get_points: Callable[[], FloatArray],
        unrotated: ClusterGeometry | None = None,
    ) -> None:
        self.offsets = make_read_only(offsets)
        self._get_points = get_points
        self._unrotated = unrotated
        self.squared_norms: FloatArray = (
            unrotated.squared_norms if unrotated else np.einsum("ij,ij->i", offsets, offsets)
        )
        self.radius = float(np.sqrt(self.squared_norms.max()))
        self.inertia = float(self.squared_norms.sum())

    def rotate(self, rotation_matrix: FloatArray) -> ClusterGeometry:
        """Return the geometry rotated about the centroid by a matrix of shape (dim, dim)."""
        return ClusterGeometry(
            self.offsets @ rotation_matrix.T, self._get_points, self._unrotated or self
        )

    @cached_property
    def distinct_rows(self) -> IntArray:
        """The result of `select_distinct_rows` for `offsets`."""
        return select_distinct_rows(self.offsets)

    @cached_property
    def tree(self) -> cKDTree:
        """A k-d tree of ``offsets[distinct_rows]``."""
        return build_kd_tree(self.offsets.take(self.distinct_rows, axis=0))

    @cached_property
    def sigma(self) -> float:
        """The minimum distance between two points of the cluster."""
        if self._unrotated:
            return self._unrotated.sigma
        # Use the original coordinates: one distant outlier makes the offsets too imprecise.
        return compute_min_distance(self._get_points())

    @cached_property
    def sigma_upper_bound(self) -> float:
        """The minimum distance among the first few points, which is fast at any size."""
        return float(pdist(self.offsets[:_SIGMA_SAMPLE_SIZE]).min(initial=np.inf))

    @cached_property
    def hull_mask(self) -> NDArray[np.bool_]:
        """Shape (size,): a mask that includes every vertex of the convex hull.

        It includes all points if the hull is slow to compute, or degenerate.
        """
        size, dim = self.offsets.shape
        mask = np.ones(size, dtype=bool)
        if size > _MIN_HULL_POINTS and dim in (2, 3):
            with suppress(QhullError):  # Qhull rejects collinear and coplanar points.
                mask = np.isin(np.arange(size), ConvexHull(self.offsets).vertices)
        return mask

    @cached_property
    def scatter_factor(self) -> FloatArray:
        """Shape (min(size, dim), dim): a matrix R with RᵀR = offsetsᵀ offsets."""
        size, dim = self.offsets.shape
        if size <= dim:
            return self.offsets
        eigenvalues, eigenvectors = np.linalg.eigh(self.offsets.T @ self.offsets)
        return (eigenvectors * np.sqrt(np.maximum(eigenvalues, 0))).T
