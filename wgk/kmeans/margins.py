"""The nearest centroid of many points, with a lower bound on its lead over the second-nearest.

Squared distances come from one matrix product in float32. A point whose two smallest are within
the rounding error of each other is assigned from exact differences, so every code is exact.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgk.core.validation import FloatArray, IntArray
from wgk.kmeans.spaces import assign_to_nearest

_BLOCK_ELEMENTS = 200_000  # Keeps each block of distances within the CPU cache.
_MAX_AMBIGUOUS_FRACTION = 0.02  # Of all points in one call. More means float32 is too imprecise.
_MAX_CENTROID_MAGNITUDE = 1e15  # Relative to the data. Its square must fit in float32.


class MarginAssigner:
    """Assigns rows of `points`, of shape (n, dim), to any centroids."""

    def __init__(self, points: FloatArray) -> None:
        self._points = points
        self._origin = np.median(points[:: 1 + len(points) // 16], axis=0)
        self._lift_points(np.float32)

    def _lift_points(self, dtype: type[np.floating[Any]]) -> None:
        """Store each scaled point x as (x, |x|², 1), to make squared distances dot products."""
        n, dim = self._points.shape
        # Subtracting a tiled origin from flat rows is several times as fast in few dimensions.
        offsets = self._origin[None].repeat(n, axis=0)
        np.subtract(self._points, offsets, out=offsets)
        self._scale = float(max(offsets.max(), -offsets.min())) or 1.0
        offsets /= self._scale
        lifted_points = np.ones((n, dim + 2), dtype)
        lifted_points[:, :dim] = offsets
        lifted_points[:, dim] = np.square(offsets, out=offsets) @ np.ones(dim)
        self._lifted_points = lifted_points

    def assign_rows(self, rows: IntArray, centroids: FloatArray) -> tuple[IntArray, FloatArray]:
        """Assign ``points[rows]`` to `centroids` (k, dim). The lowest index wins a tie.

        Returns
        -------
        codes : ndarray of shape (len(rows),)
        margins : ndarray of shape (len(rows),)
            A lower bound on the distance to the second-nearest centroid minus that to the nearest.
        """
        codes = np.empty(len(rows), dtype=np.intp)
        margins = np.zeros(len(rows))
        lifted_points = self._lifted_points
        offsets = centroids - self._origin
        if len(centroids) > 1 and np.abs(offsets).max() < _MAX_CENTROID_MAGNITUDE * self._scale:
            scaled_centroids = offsets / self._scale
            block_size = max(1, _BLOCK_ELEMENTS // max(centroids.shape))
            for start in range(0, len(rows), block_size):
                block = slice(start, start + block_size)
                block_points = lifted_points.take(rows[block], axis=0)
                codes[block], margins[block] = _find_two_nearest(block_points, scaled_centroids)
            margins *= self._scale

        ambiguous = np.flatnonzero(margins <= 0)
        is_imprecise = len(ambiguous) > _MAX_AMBIGUOUS_FRACTION * len(self._points)
        if is_imprecise and lifted_points.dtype == np.float32:
            self._lift_points(np.float64)
            return self.assign_rows(rows, centroids)
        if len(ambiguous):
            codes[ambiguous], _ = assign_to_nearest(self._points[rows[ambiguous]], centroids)
        return codes, margins


def _find_two_nearest(
    lifted_points: NDArray[Any], centroids: FloatArray
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the codes (m,) and margins (m,). A code is reliable only if its margin is positive."""
    dtype = lifted_points.dtype
    k, dim = centroids.shape
    code_mask = (1 << (k - 1).bit_length()) - 1
    # The error of a squared distance d² is at most relative_error · (|x|² + |c|²), and
    # |c|² ≤ 2 |x|² + 2 d². Adding the bound on it keeps every product positive.
    relative_error = 2 * (dim + 8) * float(np.finfo(dtype).eps)
    underflow_error = dim * float(np.sqrt(np.finfo(dtype).tiny))
    coefficients = np.empty((k, dim + 2), dtype)
    coefficients[:, :dim] = -2 * centroids
    coefficients[:, dim] = 1 + relative_error
    squared_norms = np.einsum("ij,ij->i", centroids, centroids)
    coefficients[:, dim + 1] = squared_norms * (1 + relative_error) + underflow_error

    # Positive floats have the order of their bit patterns. With the code in the lowest bits, one
    # vectorized minimum gives both the distance and the code, many times as fast as argmin.
    keys = (coefficients @ lifted_points.T).view(f"u{dtype.itemsize}")
    keys |= code_mask
    keys -= (code_mask - np.arange(k, dtype=keys.dtype))[:, None]
    nearest_keys = keys.min(axis=0)
    keys -= nearest_keys + 1  # The nearest wraps around to the largest value.
    second_keys = keys.min(axis=0) + nearest_keys + 1

    key_error = 4 * relative_error + (code_mask + 4) * float(np.finfo(dtype).eps)
    max_nearest = nearest_keys.view(dtype) * (1 + key_error)
    min_second = second_keys.view(dtype) * (1 - key_error)
    min_second -= lifted_points[:, dim] * (6 * relative_error) + 2 * underflow_error
    margins = np.sqrt(np.maximum(min_second, 0, out=min_second)) - np.sqrt(max_nearest)
    return nearest_keys & code_mask, margins
