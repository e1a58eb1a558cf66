"""Aggregation of many points into fewer weighted points."""

from dataclasses import dataclass

import numpy as np

from wgk.core.validation import FloatArray, IntArray

_MAX_GRID_COORDINATE = 1e18  # Keeps grid coordinates within int64.


@dataclass(frozen=True, eq=False)
class Aggregates:
    """Groups of points. A group of one point, or of duplicates, has no extent and no scatter.

    Attributes
    ----------
    means : array of shape (aggregate_count, dim)
    weights : array of shape (aggregate_count,)
        The total weight of the points in each aggregate.
    extents : array of shape (aggregate_count, dim)
        The largest distance from the mean to a member, along each axis.
    scatter : float
        The weighted sum of squared distances from the points to their aggregates' means.
    assignments : array of shape (n,)
        The index of each input point's aggregate.
    """

    means: FloatArray
    weights: FloatArray
    extents: FloatArray
    scatter: float
    assignments: IntArray

    def __len__(self) -> int:
        return len(self.weights)


def aggregate_points(points: FloatArray, weights: FloatArray, max_count: int) -> Aggregates:
    """Group points of shape (n, dim) into at most `max_count` aggregates.

    Only duplicates are merged if that suffices. Otherwise the aggregates are the cubes of a grid.
    One cube is centred on the origin, so a centred axis that is narrower than a cube is not split.
    """
    columns = np.array(points.T, order="C")
    dim = len(columns)
    # Keys are hashes. A collision merges two cubes, which loosens the bound but keeps it valid.
    hash_multipliers = np.random.RandomState(0).randint(2**62, size=dim, dtype=np.int64) * 2 + 1
    bit_patterns = (columns + 0.0).view(np.int64)  # Adding 0.0 turns -0.0 into 0.0.
    keys = hash_multipliers @ (bit_patterns ^ (bit_patterns >> 31))

    # The inertia is about 1 per point, so the first cubes are too small, and are then enlarged.
    exponent = 1 / min(dim, 3)
    cube_side = 1 / max_count**exponent
    while (key_count := 1 + np.count_nonzero(np.diff(np.sort(keys)))) > max_count:
        cube_side *= np.clip((key_count / max_count) ** exponent, 1.1, 2)
        grid_coordinates = np.clip(columns / cube_side, -_MAX_GRID_COORDINATE, _MAX_GRID_COORDINATE)
        keys = hash_multipliers @ np.rint(grid_coordinates).astype(np.int64)
    _, first_members, assignments = np.unique(keys, return_index=True, return_inverse=True)

    total_weights = np.bincount(assignments, weights).astype(float)
    means = columns[:, first_members]
    extents = np.zeros((dim, len(first_members)))
    scatter = 0.0
    for column, column_means, column_extents in zip(columns, means, extents, strict=True):
        # Averaging offsets from one member keeps the mean of duplicates exact.
        offsets = column - column_means[assignments]
        column_means += np.bincount(assignments, offsets * weights) / total_weights
        deviations = np.abs(column - column_means[assignments])
        np.maximum.at(column_extents, assignments, deviations)
        scatter += float(deviations**2 @ weights)
    return Aggregates(means.T.copy(), total_weights, extents.T.copy(), scatter, assignments)


def disaggregate_duals(aggregates: Aggregates, duals: FloatArray, points: FloatArray) -> FloatArray:
    """Return each point's dual: that of its aggregate, plus its squared distance to the mean."""
    offsets = points - aggregates.means[aggregates.assignments]
    return duals[aggregates.assignments] + np.einsum("ij,ij->i", offsets, offsets)
