"""SVG thumbnails of clusterings, for galleries."""

from base64 import b64encode

import numpy as np

from wgk.core.clustering import Clustering
from wgk.plots.canvas.distance_matrix import compute_rank_similarity
from wgk.plots.canvas.projection import Projection
from wgk.plots.style import MUTED, get_cluster_color

_SIZE = np.array([120, 80])
_MARGIN = 9
_MAX_POINTS = 240
_MAX_MATRIX_ROWS = 12
_OBLIQUE_PROJECTION = np.array([[0.9, -0.2], [0.44, 0.45], [0, 0.87]])  # From 3D to 2D.
# Clusters more than _MIN_MAGNIFICATION times smaller than this fraction of the scene's extent
# would look like single points, so they are enlarged to it.
_ENLARGED_RADIUS = 0.17
_MIN_MAGNIFICATION = 6


def render_thumbnail(clustering: Clustering, *, colored: bool = True) -> str:
    """Render a clustering as a 120 × 80 SVG data URL. The image contains no user text."""
    colors = [get_cluster_color(code) if colored else MUTED for code in range(clustering.k)]
    render_content = _render_distance_matrix if clustering.dim is None else _render_points
    width, height = _SIZE
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
        f"{render_content(clustering, colors)}</svg>"
    )
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def _render_points(clustering: Clustering, colors: list[str]) -> str:
    """Render one path per cluster, in which each point is a zero-length segment."""
    projection = Projection(clustering, _MAX_POINTS)
    points = projection.points
    centroids = projection.centroids[projection.codes]
    radius = np.abs(points - centroids).max()
    enlarged_radius = _ENLARGED_RADIUS * np.ptp(centroids, axis=0).max()
    if 0 < radius < enlarged_radius / _MIN_MAGNIFICATION:
        points = centroids + (points - centroids) * (enlarged_radius / radius)
    if projection.dim == 3:
        points = points @ _OBLIQUE_PROJECTION
    points = points * [1, -1]  # The y axis of an SVG points down.
    lower = points.min(axis=0)
    upper = points.max(axis=0)
    units_per_pixel = ((upper - lower) / (_SIZE - 2 * _MARGIN)).max() or 1.0
    pixels = (points - (lower + upper) / 2) / units_per_pixel + _SIZE / 2
    marker_size = np.interp(len(pixels), [8, 40, _MAX_POINTS], [8, 4.4, 3])
    return "".join(
        f'<path stroke="{color}" stroke-linecap="round" stroke-width="{marker_size:.1f}" d="'
        + "".join(f"M{x:.1f} {y:.1f}h0" for x, y in pixels[projection.codes == code])
        + '"/>'
        for code, color in enumerate(colors)
    )


def _render_distance_matrix(clustering: Clustering, colors: list[str]) -> str:
    """Render a heat map sorted by cluster, in which closer pairs are more opaque."""
    similarities, cell_codes = compute_rank_similarity(clustering, _MAX_MATRIX_ROWS)
    cell_size = (_SIZE[1] - _MARGIN) / len(cell_codes)
    left, top = (_SIZE - cell_size * len(cell_codes)) / 2
    return "".join(
        f'<rect x="{left + j * cell_size:.1f}" y="{top + i * cell_size:.1f}"'
        f' width="{0.9 * cell_size:.1f}" height="{0.9 * cell_size:.1f}"'
        f' opacity="{similarities[i, j]:.2f}"'
        f' fill="{colors[cell_codes[i, j]] if cell_codes[i, j] >= 0 else MUTED}"/>'
        for i, j in np.ndindex(similarities.shape)
    )
