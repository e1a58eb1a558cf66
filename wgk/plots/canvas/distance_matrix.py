"""A heat map of a distance matrix, with its rows ordered by cluster."""

import numpy as np

from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray, IntArray
from wgk.plots.canvas.figure import build_canvas_figure, build_cluster_markers, get_view_bounds
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import build_area_trace, build_text_trace
from wgk.plots.style import MUTED, NEUTRAL, Figure, get_cluster_color, with_opacity

_MAX_DISPLAYED_ROWS = 60
_OPACITY_LEVEL_COUNT = 8  # The cells of one colour and level share a trace.
_SIMILARITY_RANGE = 0.88  # Less than 1, so that the farthest pair is still visible.
# One cell, slightly smaller than the grid spacing, and the NaN that ends its outline.
_CELL_OUTLINE = np.array([[0, 0], [0.92, 0], [0.92, -0.92], [0, -0.92], [0, 0], [np.nan, np.nan]])


def compute_rank_similarity(clustering: Clustering, max_rows: int) -> tuple[FloatArray, IntArray]:
    """Rank the distances among at most `max_rows` evenly sampled points, ordered by cluster.

    Returns
    -------
    similarities : ndarray of shape (n_rows, n_rows)
        From 1 for the smallest distance down to 0.12 for the largest.
    pair_codes : ndarray of shape (n_rows, n_rows)
        The code of the cluster that holds both points, or −1.
    """
    stride = 1 + (clustering.n - 1) // max_rows
    indices = np.concatenate(clustering.member_indices)[::stride]
    distances = clustering.compute_distance_matrix()[np.ix_(indices, indices)]
    unique_distances, ranks = np.unique(distances, return_inverse=True)
    max_rank = max(len(unique_distances) - 1, 1)
    similarities = 1 - _SIMILARITY_RANGE * ranks.reshape(distances.shape) / max_rank
    codes = clustering.codes[indices]
    return similarities, np.where(codes[:, None] == codes, codes, -1)


def build_distance_matrix_figure(projection: Projection) -> Figure:
    """Draw the heat map of a clustering that has only distances, beside its projection."""
    similarities, pair_codes = compute_rank_similarity(projection.clustering, _MAX_DISPLAYED_ROWS)
    row_count = len(pair_codes)
    levels = np.ceil(similarities * _OPACITY_LEVEL_COUNT).astype(int)
    lower_corner = projection.points.min(axis=0)
    upper_corner = projection.points.max(axis=0)
    center_x, center_y = (lower_corner + upper_corner) / 2
    side_length = 1.2 * float((upper_corner - lower_corner).max()) or 1.0
    top_left = np.array([lower_corner[0] - 1.2 * side_length, center_y + side_length / 2])

    traces = []
    cell_styles = np.unique(np.column_stack([pair_codes.ravel(), levels.ravel()]), axis=0)
    for code, level in cell_styles.tolist():
        cell_corners = np.argwhere((pair_codes == code) & (levels == level))[:, ::-1] * [1, -1]
        outlines = (cell_corners[:, None] + _CELL_OUTLINE).reshape(-1, 2)
        color = get_cluster_color(code) if code >= 0 else MUTED
        fill_color = with_opacity(color, level / _OPACITY_LEVEL_COUNT)
        traces.append(build_area_trace(top_left + outlines * side_length / row_count, fill_color))

    sample_note = f", for {row_count} of the points" if row_count < projection.clustering.n else ""
    titles = [f"Distance matrix{sample_note}:<br>stronger colour is closer", "Its projection"]
    title_positions = np.array(
        [[top_left[0] + side_length / 2, top_left[1]], [center_x, top_left[1]]]
    )
    traces.append(build_text_trace(title_positions, titles, NEUTRAL, 14, textposition="top center"))

    matrix_center = top_left + np.array([side_length, -side_length]) / 2
    bounds = np.vstack([get_view_bounds(projection), [*matrix_center, 0.55 * side_length]])
    return build_canvas_figure(
        projection, [*traces, *build_cluster_markers(projection)], bounds=bounds
    )
