"""Random clusters, spaced so that a chosen criterion has a chosen margin.

Stored scenes replay the random draws in this module. Changing them requires a new format version.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike

from wgk.certification.criteria import get_criterion
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.limits import MAX_CLUSTERS, check_limit
from wgk.core.polylines import compute_arc_lengths, resample_polyline
from wgk.core.validation import (
    FloatArray,
    Seed,
    as_array,
    as_float,
    as_float_array,
    as_points,
    as_positive_int,
    as_random_state,
    check_choice,
    check_points_size,
)
from wgk.transforms.push import spread, spread_needed

_MAX_MARGIN = 1e6
_GAUSSIAN_QUANTILE = 0.98  # Truncating the outer 2% keeps one outlier from setting the radius.
_ELLIPSOID_ELONGATION = 1.5  # The major axis exceeds the others by this multiple of their length.
# A point near the middle of a lattice tetrahedron, but on no symmetry axis, which limits ties.
_LATTICE_CENTER = (0.48, 0.25, 0.15)
_MIN_STROKE_POINTS = 12
MAX_STROKE_POINTS = 200
_STROKE_POINTS_PER_RADIUS = 4


def _sample_shell(random_state: RandomState, n: int, dim: int) -> FloatArray:
    """Sample points (n, dim) uniformly from the unit sphere."""
    vectors = random_state.standard_normal((n, dim))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _sample_ball(random_state: RandomState, n: int, dim: int) -> FloatArray:
    """Sample points (n, dim) uniformly from the unit ball."""
    return _sample_shell(random_state, n, dim) * random_state.random_sample((n, 1)) ** (1 / dim)


def _sample_gaussian(random_state: RandomState, n: int, dim: int) -> FloatArray:
    """Sample points (n, dim) from a truncated isotropic normal distribution."""
    from scipy.special import gammaincinv

    quantiles = _GAUSSIAN_QUANTILE * random_state.random_sample((n, 1))
    return _sample_shell(random_state, n, dim) * np.sqrt(gammaincinv(dim / 2, quantiles))


def _sample_ellipsoid(random_state: RandomState, n: int, dim: int) -> FloatArray:
    """Sample points (n, dim) uniformly from a ball stretched along a random axis."""
    points = _sample_ball(random_state, n, dim)
    return elongate_points(points, _sample_shell(random_state, 1, dim)[0])


def elongate_points(points: FloatArray, major_axis: FloatArray) -> FloatArray:
    """Map points (n, dim) of a ball to an ellipsoid with the unit vector `major_axis`."""
    return points + _ELLIPSOID_ELONGATION * np.outer(points @ major_axis, major_axis)


SHAPES: dict[str, Callable[[RandomState, int, int], FloatArray]] = {
    "ball": _sample_ball,
    "shell": _sample_shell,
    "gaussian": _sample_gaussian,
    "ellipsoid": _sample_ellipsoid,
}
SHAPE_TITLES = {
    "ball": "Solid ball",
    "shell": "Shell",
    "gaussian": "Clipped Gaussian",
    "ellipsoid": "Ellipsoid",
}


def make_clusters(
    sizes: Sequence[int] = (12, 12, 12),
    dim: int = 2,
    separation: str = "variational",
    margin: float = 0.2,
    rng: Seed = None,
    *,
    radii: float | Sequence[float] = 1.0,
    shapes: str | Sequence[str] = "ball",
) -> Clustering:
    """Generate random clusters, spaced so that a criterion has exactly the given margin.

    Parameters
    ----------
    sizes : sequence of int, default (12, 12, 12)
        The number of points in each cluster.
    dim : int, default 2
        The number of coordinates.
    separation : str, default "variational"
        A key of `CRITERIA`.
    margin : float, default 0.2
        The criterion's ``value / threshold - 1``, above −1. A negative margin makes it fail. If
        every cluster is a single point, the margin is infinite, and a negative one is rejected.
    rng : int, numpy.random.Generator or None
        An integer gives the same points in every release.
    radii : float or sequence of float, default 1
        One radius for all clusters, or one per cluster.
    shapes : str or sequence of str, default "ball"
        "ball", "shell", "gaussian" or "ellipsoid": one for all clusters, or one per cluster.

    Returns
    -------
    Clustering
        Its labels are 0 to k − 1.

    Examples
    --------
    >>> import wgk
    >>> clustering = wgk.make_clusters((20, 30), separation="dual", margin=-0.1, rng=0)
    >>> verdict = wgk.certify(clustering)["dual"]
    >>> verdict.holds, round(verdict.margin, 6)
    (False, -0.1)
    """
    if as_array(sizes, "sizes").ndim != 1 or not len(sizes):
        raise InputError(f"sizes must be a non-empty sequence of cluster sizes, not {sizes!r}.")
    cluster_sizes = [as_positive_int(size, f"sizes[{index}]") for index, size in enumerate(sizes)]
    dim = as_positive_int(dim, "dim")
    k = len(cluster_sizes)
    check_limit(k, MAX_CLUSTERS, "clusters")
    check_points_size(sum(cluster_sizes), dim)
    criterion = get_criterion(separation)
    if not -1 < as_float(margin, "margin") <= _MAX_MARGIN:
        raise InputError(f"margin must be above -1 and at most {_MAX_MARGIN:,.0f}, not {margin}.")
    random_state = as_random_state(rng)
    cluster_radii = broadcast_to_clusters(as_float_array(radii, "radii").tolist(), k, "radii")
    if min(cluster_radii) <= 0:
        raise InputError(f"radii must be positive, not {min(cluster_radii):g}.")
    cluster_shapes = broadcast_to_clusters(shapes, k, "shapes")

    cluster_offsets = []
    for size, radius, shape in zip(cluster_sizes, cluster_radii, cluster_shapes, strict=True):
        check_choice(shape, SHAPES, "shape")
        offsets = SHAPES[shape](random_state, size, dim)
        offsets -= offsets.mean(axis=0)
        cluster_offsets.append(offsets * (radius / (np.linalg.norm(offsets, axis=1).max() or 1.0)))
    initial_centroids = _compute_lattice_positions(k, dim) * 4 * max(cluster_radii)
    labels = np.repeat(np.arange(k), cluster_sizes)
    initial = Clustering(np.concatenate(cluster_offsets) + initial_centroids[labels], labels)
    if k == 1:
        return initial
    spread_factor = spread_needed(initial, separation, margin)
    clustering = Clustering(spread(initial, spread_factor).coordinates, labels)
    if criterion.holds(clustering) != (margin >= 0):
        raise InputError(
            f"Rounding errors exceed margin={margin:g} for {criterion.title}: radii from "
            f"{min(cluster_radii):g} to {max(cluster_radii):g} are too different for 64-bit floats."
        )
    return clustering


def broadcast_to_clusters(value: object, k: int, name: str) -> list[Any]:
    """Return a list of length `k`, from one value or from `k` values."""
    values = np.atleast_1d(np.array(value, dtype=object)).tolist()
    if len(values) not in (1, k):
        raise InputError(f"There are {k} clusters but {len(values)} {name}.")
    return values * (k // len(values))


def _compute_lattice_positions(k: int, dim: int) -> FloatArray:
    """Return k adjacent sites (k, dim) of a close packing with unit spacing, with mean 0.

    The packing occupies at most the first three dimensions.
    """
    positions = np.zeros((k, dim))
    if dim == 1:
        positions[:, 0] = np.arange(k)
    else:
        index_range = range(-9, 10)  # Even one layer then has more than MAX_CLUSTERS sites.
        layers = index_range if dim > 2 else [0]
        lattice_indices = np.array(
            [
                (column, row, layer)
                for layer in layers
                for row in index_range
                for column in index_range
            ]
        )
        basis = [[1, 0, 0], [1 / 2, np.sqrt(3) / 2, 0], [1 / 2, np.sqrt(3) / 6, np.sqrt(2 / 3)]]
        sites = lattice_indices @ np.array(basis)
        # Rounding makes the order of tied sites identical on every platform.
        distances = np.linalg.norm(sites - _LATTICE_CENTER, axis=1).round(9)
        positions[:, :3] = sites[np.argsort(distances, kind="stable")[:k], :dim]
    return positions - positions.mean(axis=0)


def sample_along_stroke(stroke: ArrayLike, radius: float, rng: Seed = None) -> FloatArray:
    """Sample points within `radius` of the polyline `stroke`, of shape (vertex_count, dim).

    The number of points grows with the length of the stroke.
    """
    vertices = as_points(stroke)
    length = compute_arc_lengths(vertices)[-1]
    unclipped_count = _MIN_STROKE_POINTS + _STROKE_POINTS_PER_RADIUS * length / radius
    point_count = int(np.clip(unclipped_count, _MIN_STROKE_POINTS, MAX_STROKE_POINTS))
    offsets = radius * _sample_ball(as_random_state(rng), point_count, vertices.shape[1])
    return resample_polyline(vertices, point_count) + offsets
