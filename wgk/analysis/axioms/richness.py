"""Trials of richness: construct distances for a target partition, and run a method on them."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from wgk.analysis.axioms.methods import ClusteringMethod, MethodResult
from wgk.analysis.axioms.trials import Trial
from wgk.core.assignment import find_changed_points
from wgk.core.clustering import Clustering
from wgk.core.formatting import format_count
from wgk.core.polylines import make_unit_circle, resample_polyline
from wgk.core.validation import FloatArray

POINT_NAMES = "ABCDEFGH"
# A partition is written as one of these digits for each point.
CLUSTER_DIGITS = "12345678"

_BRUSH_RADIUS = 0.24  # The points lie on a circle of radius 1.
_STROKE_SAMPLE_COUNT = 1000  # Keeps the samples of a stroke closer than the brush radius.
# Constructed clusters have radius 1. Neighbouring centres are twice this far apart, which leaves a
# gap of 5: more than the variational threshold for eight points, sqrt(2 * 8) = 4.
_HALF_CENTER_SPACING = 3.5
# A link threshold between the diameter of a constructed cluster, 2, and the gap between two.
_UNIT_LINK_THRESHOLD = 2.4


def make_ring(point_count: int) -> FloatArray:
    """Return points on the unit circle, clockwise from the upper left: shape (point_count, 2)."""
    rotation = np.exp(1j * np.pi * (0.5 + 1 / point_count))
    positions = (make_unit_circle(point_count)[:-1] @ [1, -1j]) * rotation
    return np.column_stack([positions.real, positions.imag])


def run_richness_trial(method: ClusteringMethod, labels: ArrayLike) -> tuple[Trial, FloatArray]:
    """Construct data on which `method` should return the partition `labels`, and run it.

    Each target cluster becomes a small ring of points. If no such layout in the plane gives the
    partition, a distance matrix is constructed instead, and the positions are only a sketch.

    Parameters
    ----------
    method : ClusteringMethod
    labels : array-like of int, shape (8,)
        The target cluster of each of `POINT_NAMES`.

    Returns
    -------
    trial : Trial
        `before` holds the target partition, and `after` the result of `method`.
    positions : ndarray of shape (8, 2)
        Where to draw the constructed data.

    Examples
    --------
    >>> labels = [0, 1, 0, 1, 0, 1, 1, 1]
    >>> run_richness_trial(ClusteringMethod("count", cluster_count=2), labels)[0].outcome
    'satisfied'
    >>> run_richness_trial(ClusteringMethod("count", cluster_count=3), labels)[0].detail
    'This method always gives 3 clusters, and you painted 2.'
    """
    target = Clustering(make_ring(len(POINT_NAMES)), labels)
    before = MethodResult(target, target)
    positions = _construct_points(method, target)
    after = method.cluster_data(Clustering(positions, labels))
    if reason := _explain_unreachable_partition(method, target):
        return Trial(before, after, "violated", "No distances can give this", reason), positions

    if method.rule == "share" and not _matches_target(after, target):
        after = method.cluster_data(_construct_distances(method.relative_threshold, target))
    if not _matches_target(after, target):
        return Trial(before, after, "inconclusive", "These distances miss it", ""), positions
    detail = (
        "Short within clusters and long between them: the method finds your"
        f" {format_count(target.k, 'cluster')}."
    )
    return Trial(before, after, "satisfied", "These distances give it", detail), positions


def paint_partition(partition: str, stroke: FloatArray) -> str:
    """Move the points that a stroke touches into a cluster of their own.

    Parameters
    ----------
    partition : str
        One of `CLUSTER_DIGITS` for each point of the ring.
    stroke : ndarray of shape (n_vertices, 2)

    Examples
    --------
    >>> paint_partition("11111111", make_ring(8)[:3])
    '22211111'
    """
    samples = resample_polyline(stroke, _STROKE_SAMPLE_COUNT)
    is_touched = cdist(make_ring(len(POINT_NAMES)), samples).min(axis=1) < _BRUSH_RADIUS
    digits = np.array(list(partition))
    if is_touched.any():
        digits[is_touched] = min(set(CLUSTER_DIGITS) - set(digits[~is_touched]))
    return "".join(digits)


def _explain_unreachable_partition(method: ClusteringMethod, target: Clustering) -> str | None:
    """Return why no distances make `method` return `target`, or None if some do."""
    if method.rule in ("count", "kmeans") and target.k != method.cluster_count:
        fixed_count = format_count(method.cluster_count, "cluster")
        return f"This method always gives {fixed_count}, and you painted {target.k}."
    if method.rule == "range" and target.k > method.max_clusters:
        return (
            f"Its maximum is {method.max_clusters} clusters, and you painted {target.k}."
            " A higher maximum allows more."
        )
    if method.rule == "range" and target.sizes.min() == 1:
        singleton_name = POINT_NAMES[target.member_indices[target.sizes.argmin()][0]]
        return f"Each of its clusters has at least two points, and you left {singleton_name} alone."
    return None


def _matches_target(result: MethodResult, target: Clustering) -> bool:
    if result.clustering is None:
        return False
    return len(find_changed_points(target, result.clustering.codes)) == 0


def _construct_points(method: ClusteringMethod, target: Clustering) -> FloatArray:
    """Return points of shape (n, 2): a ring for each cluster, with variational separation."""
    half_chord = np.sin(np.pi / target.k) if target.k > 1 else np.inf
    centers = make_ring(target.k) * _HALF_CENTER_SPACING / half_chord
    points = centers[target.codes]
    for indices in target.member_indices:
        if len(indices) > 1:
            points[indices] += make_ring(len(indices))
    if method.rule == "distance":
        points *= method.link_threshold / _UNIT_LINK_THRESHOLD
    return points


def _construct_distances(relative_threshold: float, target: Clustering) -> Clustering:
    """Return data with distances of `relative_threshold` within clusters and 1 between them."""
    distances = np.where(target.codes[:, None] == target.codes, relative_threshold, 1.0)
    if target.k == 1:
        # The largest distance must still be 1.
        distances[0, 1] = 1
        distances[1, 0] = 1
    np.fill_diagonal(distances, 0)
    return Clustering.from_distances(distances, target.labels)
