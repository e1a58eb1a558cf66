"""Adding and erasing the points of a 2D clustering with a circular brush."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.limits import check_limit
from wgk.core.polylines import compute_arc_lengths, resample_polyline
from wgk.core.validation import FloatArray, Seed
from wgk.datasets.generators import sample_along_stroke

MAX_PAINTED_POINTS = 3000  # The canvas draws this many, so the brush affects no hidden points.
_MAX_PAINTED_CLUSTERS = 11  # The number of cluster colors.
_ERASER_SAMPLES_PER_RADIUS = 8  # The sampled stroke is then within 0.2% of the brush's width.
_MAX_ERASER_SAMPLES = 20_000


def can_paint(clustering: Clustering) -> bool:
    """Return whether the brush can edit `clustering`."""
    return clustering.dim == 2 and clustering.n <= MAX_PAINTED_POINTS


def is_click(stroke: FloatArray, radius: float) -> bool:
    """Return whether `stroke` is so short that it adds one point."""
    return bool(compute_arc_lengths(stroke)[-1] < radius / 4)


def find_extended_point(
    points: FloatArray, cluster_count: int, stroke: FloatArray, radius: float
) -> int | None:
    """Return the row of the point whose cluster `stroke` extends, or None for a new cluster."""
    distance, nearest_row = KDTree(points).query(stroke[0])
    if is_click(stroke, radius) or distance <= radius or cluster_count >= _MAX_PAINTED_CLUSTERS:
        return int(nearest_row)
    return None


def find_erased_points(points: FloatArray, stroke: FloatArray, radius: float) -> NDArray[np.bool_]:
    """Return a mask of the points that are within `radius` of `stroke`."""
    length = compute_arc_lengths(stroke)[-1]
    sample_count = int(min(_ERASER_SAMPLES_PER_RADIUS * length / radius, _MAX_ERASER_SAMPLES)) + 2
    distances, _ = KDTree(resample_polyline(stroke, sample_count)).query(points)
    return np.less_equal(distances, radius)


def paint_stroke(
    clustering: Clustering | None, stroke: FloatArray, radius: float, rng: Seed = 0
) -> Clustering:
    """Add points along `stroke` (vertex_count, 2). `clustering` is None for an empty canvas.

    A stroke that starts on a cluster extends it, and any other stroke creates a new cluster. A
    click adds one point to the nearest cluster.
    """
    new_points = (
        stroke[:1] if is_click(stroke, radius) else sample_along_stroke(stroke, radius, rng)
    )
    if clustering is None:
        return Clustering.from_unlabelled(new_points)
    check_limit(clustering.n + len(new_points), MAX_PAINTED_POINTS, "points to paint")
    row = find_extended_point(clustering.coordinates, clustering.k, stroke, radius)
    names = clustering.names.tolist()
    if row is not None:
        label = names[clustering.codes[row]]
    else:
        label_type = str if isinstance(names[0], str) else int
        label = next(name for name in map(label_type, range(clustering.k + 1)) if name not in names)
    return Clustering(
        np.vstack([clustering.coordinates, new_points]),
        clustering.labels.tolist() + [label] * len(new_points),
    )


def erase_stroke(clustering: Clustering, stroke: FloatArray, radius: float) -> Clustering:
    """Remove the points within `radius` of `stroke`. If there are none, return `clustering`."""
    is_retained = ~find_erased_points(clustering.coordinates, stroke, radius)
    if not is_retained.any():
        raise InputError("That would erase every point. To start again, press Blank canvas.")
    if is_retained.all():
        return clustering
    return Clustering(clustering.coordinates[is_retained], clustering.labels[is_retained])
