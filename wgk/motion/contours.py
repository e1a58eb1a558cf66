"""Adaptive sampling and zero contours of an expensive continuous function on a rectangle."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np

from wgk.core.validation import FloatArray, IntArray

# Fine cells along each side of a coarse cell.
_SUBDIVISIONS = 4
# Each refinement can move the contour by one fine cell, so it is followed for three coarse cells.
_MAX_REFINEMENTS = 3 * _SUBDIVISIONS
# Contours are traced just above 0, so that a value of exactly 0 belongs to the region.
_CONTOUR_LEVEL = 1e-12


@dataclass(frozen=True, eq=False)
class SampledField:
    """A function sampled on a grid: `values[row, column]` is at `(xs[column], ys[row])`."""

    xs: FloatArray
    ys: FloatArray
    values: FloatArray

    def trace_regions(self) -> list[list[FloatArray]]:
        """Return each connected region with values ≤ 0 as closed rings: exterior, then holes."""
        from contourpy import contour_generator

        generator = contour_generator(self.xs, self.ys, -self.values, fill_type="OuterOffset")
        region_vertices, ring_offsets = cast(
            tuple[list[FloatArray], list[IntArray]], generator.filled(-_CONTOUR_LEVEL, np.inf)
        )
        return [
            np.split(vertices, offsets[1:-1])
            for vertices, offsets in zip(region_vertices, ring_offsets, strict=True)
        ]

    def trace_boundaries(self) -> list[FloatArray]:
        """Return the zero contours as polylines, which exclude the sides of the rectangle."""
        from contourpy import contour_generator

        generator = contour_generator(self.xs, self.ys, -self.values, line_type="Separate")
        return [np.asarray(polyline) for polyline in generator.lines(-_CONTOUR_LEVEL)]


def sample_adaptively(
    function: Callable[[FloatArray], FloatArray],
    lower_corner: FloatArray,
    upper_corner: FloatArray,
    cell_size: float,
    focus_points: FloatArray,
) -> SampledField:
    """Sample `function` exactly near its sign changes, and by interpolation elsewhere.

    Parameters
    ----------
    function : callable
        Maps points of shape (n_points, 2) to values of shape (n_points,).
    lower_corner, upper_corner : ndarray of shape (2,)
        The bounds of the rectangle.
    cell_size : float
        The maximum spacing of the returned grid.
    focus_points : ndarray of shape (n_focus_points, 2)
        Points whose neighbourhoods are always sampled exactly, because a region smaller than a
        coarse cell may lie there.
    """
    from scipy import ndimage

    extent = upper_corner - lower_corner
    coarse_counts = np.ceil(extent / (cell_size * _SUBDIVISIONS)).astype(int).clip(1)
    fine_counts = _SUBDIVISIONS * coarse_counts
    xs = np.linspace(lower_corner[0], upper_corner[0], fine_counts[0] + 1)
    ys = np.linspace(lower_corner[1], upper_corner[1], fine_counts[1] + 1)
    nodes = np.stack(np.meshgrid(xs, ys), axis=2)

    coarse_nodes = nodes[::_SUBDIVISIONS, ::_SUBDIVISIONS]
    coarse_values = function(coarse_nodes.reshape(-1, 2)).reshape(coarse_nodes.shape[:2])
    row_weights, column_weights = map(_build_interpolation_matrix, coarse_values.shape)
    values = row_weights @ coarse_values @ column_weights.T
    is_exact = np.zeros(values.shape, dtype=bool)
    is_exact[::_SUBDIVISIONS, ::_SUBDIVISIONS] = True

    focus_indices = ((focus_points - lower_corner) / extent * fine_counts).round()
    is_inside = ((focus_indices >= 0) & (focus_indices <= fine_counts)).all(axis=1)
    focus_columns, focus_rows = focus_indices[is_inside].astype(int).T
    is_focus = np.zeros_like(is_exact)
    is_focus[focus_rows, focus_columns] = True

    is_pending = ndimage.maximum_filter(is_focus, 2 * _SUBDIVISIONS + 1)
    for _ in range(_MAX_REFINEMENTS):
        positive = values > 0
        is_pending |= ndimage.maximum_filter(positive, 3) != ndimage.minimum_filter(positive, 3)
        is_pending &= ~is_exact
        if not is_pending.any():
            break
        values[is_pending] = function(nodes[is_pending])
        is_exact |= is_pending
    return SampledField(xs, ys, values)


def _build_interpolation_matrix(node_count: int) -> FloatArray:
    """Return linear interpolation weights of shape (n_fine_nodes, node_count) along one axis."""
    fine_positions = np.linspace(0, node_count - 1, _SUBDIVISIONS * (node_count - 1) + 1)
    return (1 - np.abs(fine_positions[:, None] - np.arange(node_count))).clip(0)


def join_rings(rings: list[FloatArray]) -> FloatArray:
    """Join closed rings into one polygon by zero-width cuts, so that filling it leaves holes."""
    parts = (part for ring in rings for part in (ring, rings[0][:1]))
    return np.concatenate([np.empty((0, 2)), *parts])
