"""Exact 2-means in the plane, by enumerating all linearly separable partitions."""

import numpy as np

from wgk.core.validation import FloatArray, IntArray

MAX_DISTINCT_POINTS = 60  # Time and memory grow with the cube of this number.


def solve_planar_two_means(points: FloatArray) -> IntArray | None:
    """Find the optimal partition of 2D points into two clusters.

    The optimal clusters are separated by a line, so they are a prefix and a suffix of the points
    sorted along some direction. That order changes only at directions along which two points
    have equal projections, so one direction between each two of those is enough.

    Parameters
    ----------
    points : ndarray of shape (n, 2)

    Returns
    -------
    ndarray of shape (n,), or None
        The cluster, 0 or 1, of each point. None if the number of distinct points is 1, or above
        `MAX_DISTINCT_POINTS`.

    Examples
    --------
    >>> codes = solve_planar_two_means(np.array([[0.0, 0], [0, 1], [3, 0], [3, 1]]))
    >>> (codes == codes[0]).tolist()
    [True, True, False, False]
    """
    # Positions are complex numbers, so that a rotation is a multiplication.
    positions, position_indices, counts = np.unique(
        points @ [1, 1j], return_inverse=True, return_counts=True
    )
    if not 2 <= len(positions) <= MAX_DISTINCT_POINTS:
        return None
    positions = positions - counts @ positions / len(points)
    first, second = np.triu_indices(len(positions), 1)
    critical_angles = np.unique(np.angle(1j * (positions[first] - positions[second])) % np.pi)
    angles = (critical_angles + np.append(critical_angles[1:], critical_angles[0] + np.pi)) / 2
    orders = np.outer(np.exp(-1j * angles), positions).real.argsort(axis=1)
    prefix_sizes = counts[orders].cumsum(axis=1)[:, :-1]
    prefix_sums = (counts * positions)[orders].cumsum(axis=1)[:, :-1]
    # The between-cluster sum of squares divided by n. Maximizing it minimizes the inertia.
    scores = (prefix_sums.real**2 + prefix_sums.imag**2) / (
        prefix_sizes * (len(points) - prefix_sizes)
    )
    angle_index, cut_index = np.unravel_index(scores.argmax(), scores.shape)
    return np.isin(position_indices, orders[angle_index, : cut_index + 1]).astype(np.intp)
