"""The distributions from which more points of an existing cluster are drawn.

Stored scenes replay the random draws in this module. Changing them requires a new format version.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState
from scipy.spatial import KDTree

from wgk.core.validation import FloatArray, as_random_state
from wgk.datasets.generators import SHAPES, broadcast_to_clusters, elongate_points

# Points are drawn in whole blocks, so that a longer sample starts with every shorter one.
_BLOCK_SIZE = 256
_MAX_BANDWIDTH_POINTS = 500


class GeneratorSettings(NamedTuple):
    """The arguments of `wgk.make_clusters` that determine each cluster's distribution."""

    sizes: tuple[int, ...]
    dim: int
    seed: int
    radii: tuple[float, ...]
    shapes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class ShapeDistribution:
    """A member of `SHAPES`, scaled and then translated. Only an ellipsoid uses `major_axis`."""

    shape: str
    major_axis: FloatArray
    scale: float = 1.0
    center: FloatArray | float = 0.0

    def sample(self, random_state: RandomState, point_count: int) -> FloatArray:
        """Draw points of shape (point_count, dim)."""
        dim = len(self.major_axis)
        if self.shape == "ellipsoid":
            ball = SHAPES["ball"](random_state, point_count, dim)
            return self.center + self.scale * elongate_points(ball, self.major_axis)
        return self.center + self.scale * SHAPES[self.shape](random_state, point_count, dim)


class KernelDensity:
    """A Gaussian kernel density estimate of `points`, of shape (n, dim).

    The kernel's root mean square radius is the mean distance to a nearest neighbor. SciPy's
    `gaussian_kde` uses the global covariance instead, which fills in rings and crescents.
    """

    def __init__(self, points: FloatArray) -> None:
        self._points = points
        subset = points[:: 1 + len(points) // _MAX_BANDWIDTH_POINTS]
        spacing = KDTree(subset).query(subset, [2])[0].mean() if len(subset) > 1 else 0.0
        self._bandwidth = float(spacing / np.sqrt(points.shape[1]))

    def sample(self, random_state: RandomState, point_count: int) -> FloatArray:
        """Draw points of shape (point_count, dim)."""
        rows = (random_state.random_sample(point_count) * len(self._points)).astype(np.intp)
        noise = random_state.standard_normal((point_count, self._points.shape[1]))
        return self._points[rows] + self._bandwidth * noise


def sample_prefix(
    distribution: ShapeDistribution | KernelDensity, point_count: int, seed: tuple[int, ...]
) -> FloatArray:
    """Return the first `point_count` (at least 1) points of the sequence that `seed` defines."""
    random_state = RandomState(seed)
    block_count = -(-point_count // _BLOCK_SIZE)
    blocks = [distribution.sample(random_state, _BLOCK_SIZE) for _ in range(block_count)]
    return np.concatenate(blocks)[:point_count]


@lru_cache(maxsize=32)
def recover_distributions(settings: GeneratorSettings) -> tuple[ShapeDistribution, ...]:
    """Replay `wgk.make_clusters`, and return each cluster's distribution about its centroid."""
    sizes, dim, seed, radii, shapes = settings
    random_state = as_random_state(seed)
    distributions = []
    for size, radius, shape in zip(
        sizes,
        broadcast_to_clusters(radii, len(sizes), "radii"),
        broadcast_to_clusters(shapes, len(sizes), "shapes"),
        strict=True,
    ):
        is_ellipsoid = shape == "ellipsoid"
        points = SHAPES["ball" if is_ellipsoid else shape](random_state, size, dim)
        major_axis = np.zeros(dim)
        if is_ellipsoid:
            major_axis = SHAPES["shell"](random_state, 1, dim)[0]
            points = elongate_points(points, major_axis)
        mean = points.mean(axis=0)
        scale = radius / (np.linalg.norm(points - mean, axis=1).max() or 1.0)
        distributions.append(ShapeDistribution(shape, major_axis, scale, -scale * mean))
    return tuple(distributions)
