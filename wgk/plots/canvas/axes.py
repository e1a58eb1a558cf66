"""Axis names for a projection of the user's data."""

from collections.abc import Sequence

import numpy as np

from wgk.plots.canvas.projection import Projection


def get_axis_names(projection: Projection, column_names: Sequence[str]) -> list[str]:
    """Name each axis by its column, or a principal axis by the column with the largest loading.

    Examples
    --------
    >>> import wgk
    >>> points = [[0, 0, 0, 0], [9, 1, 0, 0], [9, 0, 2, 0], [0, 0, 2, 0]]
    >>> get_axis_names(Projection(wgk.Clustering(points, [0, 1, 1, 0])), list("abcd"))
    ['Principal axis 1: mostly a', 'Principal axis 2: mostly c']
    """
    if not column_names:
        return []
    if projection.is_exact:
        return [*column_names, ""][: projection.dim]  # One-dimensional data has no y name.
    axis_names = []
    for axis_number, squared_loadings in enumerate(np.square(projection.axes).T, 1):
        top_column = int(squared_loadings.argmax())
        qualifier = "mostly" if squared_loadings[top_column] > 0.5 else "a mix, led by"
        axis_names.append(f"Principal axis {axis_number}: {qualifier} {column_names[top_column]}")
    return axis_names
