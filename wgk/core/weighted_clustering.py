"""A clustering of weighted points, for the bound methods."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray, make_read_only

MAX_TOTAL_WEIGHT = 2.0**41  # Keeps a weight of 1 well above the rounding error of a sum of weights.


class WeightedClustering(Clustering):
    """Labelled points in which a point of weight w counts as w duplicates.

    Only `weights`, `centroids` and `cost` are weighted, so the criteria do not apply to it.

    Parameters
    ----------
    points : array-like of shape (n, dim)
    labels : array-like of shape (n,)
    weights : ndarray of shape (n,)
        At least 1 each, as for duplicates, and at most `MAX_TOTAL_WEIGHT` in total.

    Examples
    --------
    >>> clustering = WeightedClustering([0, 4, 9], [0, 0, 1], np.array([3.0, 1.0, 1.5]))
    >>> clustering.centroids.tolist(), clustering.cost
    ([[1.0], [9.0]], 12.0)
    """

    is_weighted = True

    def __init__(self, points: ArrayLike, labels: ArrayLike, weights: FloatArray) -> None:
        super().__init__(points, labels)
        assert weights.min() >= 1
        assert weights.sum() <= MAX_TOTAL_WEIGHT
        vars(self).update(weights=weights)

    def relabel(self, labels: ArrayLike) -> Clustering:
        """Return the same points and weights with a new label for each point."""
        return self._from_validated_data(labels, self.n, _points=self.points, weights=self.weights)

    @cached_property
    def centroids(self) -> FloatArray:
        """Shape (k, dim): the weighted mean of each cluster."""
        return make_read_only(np.array([centroid for centroid, _ in self._cluster_moments]))

    @cached_property
    def cost(self) -> float:
        """The weighted sum of squared distances from the points to their centroids."""
        return sum(inertia for _, inertia in self._cluster_moments)

    @cached_property
    def _cluster_moments(self) -> list[tuple[FloatArray, float]]:
        """The centroid and the inertia of each cluster."""
        moments = []
        for rows in self.member_indices:
            weights = self.weights[rows]
            anchor = self.coordinates[rows[weights.argmax()]]
            offsets = self.coordinates[rows] - anchor
            shift = weights @ offsets / weights.sum()
            offsets -= shift
            moments.append((anchor + shift, float((offsets**2).sum(axis=1) @ weights)))
        return moments
