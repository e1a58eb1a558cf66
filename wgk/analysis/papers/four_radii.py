"""Why centroids have to be four radii apart (Cluster Shape, Thm 3). Both balls have radius 1."""

import math

import numpy as np

from wgk.core.validation import FloatArray

REQUIRED_DISTANCE = 4.0
# The seeds' offsets from their centroids that bring the Voronoi boundary nearest to the first one.
WORST_SEED_OFFSETS = np.array([[-1.0, 0], [-1, 0]])


def constrain_to_unit_disc(offset: FloatArray) -> FloatArray:
    """Return the point of the unit disc that is nearest to `offset`."""
    return offset / max(float(np.linalg.norm(offset)), 1)


def compute_boundary_clearances(centroids: FloatArray, seeds: FloatArray) -> FloatArray:
    """Return each centroid's signed distance from the Voronoi boundary of the two seeds.

    Both arguments have shape (2, 2). A distance is positive on the side of the ball's own seed.

    Examples
    --------
    >>> centroids = np.array([[-2.0, 0], [2, 0]])
    >>> compute_boundary_clearances(centroids, centroids + WORST_SEED_OFFSETS).tolist()
    [1.0, 3.0]
    """
    normal = (seeds[1] - seeds[0]) / np.linalg.norm(seeds[1] - seeds[0])
    clearances: FloatArray = (centroids - seeds.mean(axis=0)) @ normal * [-1, 1]
    return clearances


def compute_lost_fraction(clearance: float) -> float:
    """Return the fraction of a unit disc beyond a line at distance `clearance` from its centre."""
    clearance = min(max(clearance, -1), 1)
    return (math.acos(clearance) - clearance * math.sqrt(1 - clearance**2)) / math.pi
