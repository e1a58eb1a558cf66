"""Whether a straight cut lowers the inertia of two equal clusters (Cluster Shape, eq. 3)."""

import math

import numpy as np
from numpy.typing import NDArray

from wgk.core.validation import FloatArray

REQUIRED_BALL_GAP = math.sqrt(3) - 1  # Eq. 3 for equal sizes, in radii.
CLUSTER_SIZE = 80
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def make_cluster_offsets(concentration: float) -> FloatArray:
    """Return `CLUSTER_SIZE` points in the unit disc, with their centroid at the origin.

    At `concentration` 0 they are spread evenly. At 1, half are at (−1, 0) and half at (1, 0).
    """
    indices = np.arange(CLUSTER_SIZE // 2) + 0.5
    radii = np.sqrt(indices / len(indices))
    # A sunflower spiral folded into the right half-disc, which the mirror image completes.
    angles = (indices * _GOLDEN_ANGLE / 2) % np.pi - np.pi / 2
    half_disc = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    right_half = half_disc + concentration * (np.array([1, 0]) - half_disc)
    return np.vstack([right_half, -right_half])


def position_clusters(offsets: FloatArray, ball_gap: float) -> FloatArray:
    """Return two copies of `offsets`: the second about the origin, and the first to its left."""
    return np.vstack([offsets - [2 + ball_gap, 0], offsets])


def split_by_line(points: FloatArray, start: FloatArray, end: FloatArray) -> NDArray[np.bool_]:
    """Return whether each point lies to the right of the line from `start` to `end`."""
    direction = end - start
    is_right: NDArray[np.bool_] = (points - start) @ np.array([direction[1], -direction[0]]) > 0
    return is_right


def compute_inertia(points: FloatArray, in_second_part: NDArray[np.bool_]) -> float:
    """Return the inertia of a partition into two parts, of which one may be empty."""
    parts = (points[in_second_part], points[~in_second_part])
    return float(sum(len(part) * part.var(axis=0).sum() for part in parts if len(part)))


def compute_inertia_change(
    offsets: FloatArray, ball_gap: float, in_second_part: NDArray[np.bool_]
) -> float:
    """Return the inertia of a partition of `position_clusters`, minus that of the two clusters.

    Examples
    --------
    >>> is_far_mass = np.arange(2 * CLUSTER_SIZE) // (CLUSTER_SIZE // 2) == 2
    >>> abs(compute_inertia_change(make_cluster_offsets(1), REQUIRED_BALL_GAP, is_far_mass)) < 1e-9
    True
    """
    points = position_clusters(offsets, ball_gap)
    in_second_cluster = np.arange(len(points)) >= len(offsets)
    return compute_inertia(points, in_second_part) - compute_inertia(points, in_second_cluster)
