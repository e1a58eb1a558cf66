"""Small data sets, each with a consistent change that alters the result of some method."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from wgk.core.clustering import Clustering
from wgk.core.polylines import make_unit_circle
from wgk.core.validation import FloatArray


@dataclass(frozen=True, eq=False)
class Counterexample:
    """A data set and a consistent change of it.

    Attributes
    ----------
    change_title : str
        The label of the slider that applies the change.
    before, after : Clustering
        Stored scenes refer to `before` by its preset name, so its values must never change.
    sketch_positions : tuple of two ndarrays of shape (n, 2), optional
        Where to draw the points before and after, if the data has only distances.
    """

    change_title: str
    before: Clustering
    after: Clustering
    sketch_positions: tuple[FloatArray, FloatArray] | None = None

    def interpolate_data(self, progress: float) -> Clustering:
        """Return the data at `progress`, which runs from 0 (`before`) to 1 (`after`)."""
        if self.before.points is None:
            distances = interpolate_arrays(
                self.before.compute_distance_matrix(),
                self.after.compute_distance_matrix(),
                progress,
            )
            return Clustering.from_distances(distances, self.before.labels)
        points = interpolate_arrays(self.before.points, self.after.coordinates, progress)
        return Clustering(points, self.before.labels)


def interpolate_arrays(start: FloatArray, end: FloatArray, progress: float) -> FloatArray:
    """Interpolate linearly. The result equals `start` exactly at 0, and `end` exactly at 1."""
    return (1 - progress) * start + progress * end


def _make_from_points(
    change_title: str, before: ArrayLike, after: ArrayLike, sizes: list[int]
) -> Counterexample:
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return Counterexample(change_title, Clustering(before, labels), Clustering(after, labels))


def _make_wheel() -> Counterexample:
    """For k-means: a rim of 40 points collapses to one position, beside a hub of 40."""
    hub_and_outlier = np.repeat([[0, 0], [4.4, 0]], [40, 1], axis=0)
    before = np.vstack([make_unit_circle(40)[:-1], hub_and_outlier])
    after = np.vstack([[[-1, 0]] * 40, hub_and_outlier])
    return _make_from_points("Fold the rim", before, after, [80, 1])


def _make_hexagon(x: float, y: float) -> FloatArray:
    """Return a point at (x, y) and six around it at a distance of 0.5: shape (7, 2)."""
    return np.vstack([[0, 0], 0.5 * make_unit_circle(6)[:-1]]) + np.array([x, y])


def _make_far_cluster() -> Counterexample:
    """For a relative threshold: one of three clusters moves away from the others."""
    fixed_clusters = [_make_hexagon(0, 1.5), _make_hexagon(0, -1.5)]
    before = np.vstack([*fixed_clusters, _make_hexagon(4, 0)])
    after = np.vstack([*fixed_clusters, _make_hexagon(9, 0)])
    return _make_from_points("Move one away", before, after, [7, 7, 7])


def _make_block() -> Counterexample:
    """For the range clustering: each half of a grid contracts to the middle of its inner edge."""
    grid = np.array([[x, y] for x in (-1.5, -0.5, 0.5, 1.5) for y in (-1, 0, 1)])
    fixed_points = np.sign(grid) * [0.5, 0]
    contracted = interpolate_arrays(fixed_points, grid, 0.17)
    return _make_from_points("Contract the halves", grid, contracted, [len(grid)])


def _make_rectangle() -> Counterexample:
    """For Theorem 2: the diagonals of a rectangle become its shortest distances."""
    before = [[0.0, 0.0], [1.0, 0.0], [1.0, 0.8], [0.0, 0.8]]
    after = [[0.125, 0.3], [0.875, 0.3], [0.125, 0.5], [0.875, 0.5]]
    return _make_from_points("Twist the rectangle", before, after, [4])


def _make_triangle_pair(side: float, gap: float) -> tuple[Clustering, FloatArray]:
    """Return the distances of two triangles, of which one side is 1, and a (6, 2) sketch."""
    distances = np.kron([[side, gap], [gap, side]], np.ones((3, 3)))
    distances[0, 1] = 1
    distances[1, 0] = 1
    np.fill_diagonal(distances, 0)
    left_triangle = np.array([[0, 0.5], [0, -0.5], [-np.sqrt(side**2 - 0.25), 0]])
    right_triangle = np.array([[0, 0.5], [0, -0.5], [np.sqrt(0.75), 0]]) * side
    offset = np.array([gap / 2, 0])
    positions = np.vstack([left_triangle - offset, right_triangle + offset])
    return Clustering.from_distances(distances, [0] * 6), positions


def _make_triangles() -> Counterexample:
    """For Theorem 8: the sides of two triangles approach the smallest distance."""
    before, before_positions = _make_triangle_pair(side=1.5, gap=2.25)
    after, after_positions = _make_triangle_pair(side=1.01, gap=1.5)
    return Counterexample("Even out the sides", before, after, (before_positions, after_positions))


# The keys are preset names.
COUNTEREXAMPLES = {
    "wheel_breaks_consistency": _make_wheel(),
    "far_cluster_breaks_consistency": _make_far_cluster(),
    "clumps_break_consistency": _make_block(),
    "twist_splits_a_rectangle": _make_rectangle(),
    "triangles_split_a_cluster": _make_triangles(),
}


def find_counterexample(data: Clustering) -> Counterexample | None:
    """Return the counter-example that starts from exactly these points or distances, if any."""
    for counterexample in COUNTEREXAMPLES.values():
        start = counterexample.before
        if (start.n, start.dim) != (data.n, data.dim):
            continue
        if np.array_equal(_get_values(start), _get_values(data)):
            return counterexample
    return None


def _get_values(data: Clustering) -> FloatArray:
    return data.coordinates if data.dim else data.compute_distance_matrix()
