"""Small scenes on which a claim about transforms can be seen to hold or fail."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wgk.core.clustering import Clustering
from wgk.core.embedding import add_to_squared_distances
from wgk.scenes.presets.base import Preset, build_block_clustering


@dataclass(frozen=True)
class TransformCase:
    """A preset about a transform, with the settings under which it makes its point.

    Attributes
    ----------
    preset : Preset
        For a case about one particular change, it builds the clustering after that change.
    build_initial : callable or None
        Builds the clustering before that change.
    followup_transform : tuple of (str, float) or None
        For any other case, the name and strength of a transform to apply to the preset.
    criterion : str
        The default criterion of the range clustering.
    k_max : int
        The default maximum number of clusters of the range clustering.
    """

    preset: Preset
    build_initial: Callable[[], Clustering] | None = None
    followup_transform: tuple[str, float] | None = None
    criterion: str = "variational"
    k_max: int = 3


def _build_square(diagonal: float) -> Clustering:
    distances = np.full((6, 6), 100.0)
    distances[:4, :4] = [np.roll([0, 1, diagonal, 1], corner) for corner in range(4)]
    distances[4:, 4:] = [[0, 0.1], [0.1, 0]]
    return Clustering.from_distances(distances, [0, 0, 0, 0, 1, 1])


def _build_long_pair(pair_distance: float) -> Clustering:
    distances: list[list[float]] = [
        [pair_distance, 0.1, 1, 100],
        [0.1, 0.1, 1, 100],
        [1, 1, 0.1, 100],
        [100, 100, 100, 0.1],
    ]
    return build_block_clustering([2, 2, 4, 2], distances, [0, 0, 0, 1])


def _build_two_triangles(side: float, separation: float) -> Clustering:
    distances: list[list[float]] = [
        [1, side, separation, 100],
        [side, 0, separation, 100],
        [separation, separation, side, 100],
        [100, 100, 100, 1],
    ]
    return build_block_clustering([2, 1, 3, 2], distances, [0, 0, 0, 1])


def _build_isosceles_cluster(apex_y: float, half_base: float, second_z: float) -> Clustering:
    """Build a triangle with three points at each base vertex, and a small cluster above it."""
    base_points = [[sign * half_base, 0, z] for sign in (1, -1) for z in (0, 0.01, 0.02)]
    second_cluster = [[0, 0.12, second_z], [0, 0.13, second_z], [0, 0.12, second_z + 0.01]]
    return Clustering([[0, apex_y, 0], *base_points, *second_cluster], [0] * 7 + [1] * 3)


def _build_line(positions: Sequence[float]) -> Clustering:
    """Build two clusters on a line, from the first and the second half of `positions`."""
    return Clustering(np.array(positions)[:, None], np.repeat([0, 1], len(positions) // 2))


TRANSFORM_CASES: dict[str, TransformCase] = {
    "kmeans_breaks_consistency": TransformCase(
        Preset(
            "Plain k-means breaks consistency",
            "Sixteen equally spaced points and a pair are proven optimal for k = 2. Carving "
            "only shrinks distances inside them, yet k-means then prefers other clusters.",
            partial(build_block_clustering, [16, 2], [[1, 1.2], [1.2, 1]], [0, 1]),
        ),
        followup_transform=("carve", 0.8),
        criterion="residual",
    ),
    "convergent_transform_splits": TransformCase(
        Preset(
            "A convergent change splits a square",
            "Only the diagonals of a square shrink. That is convergent, but it changes the order "
            "of the distances, and the square falls into two pairs.",
            partial(_build_square, 0.1),
        ),
        build_initial=partial(_build_square, np.sqrt(2)),
    ),
    "pseudo_distance_splits": TransformCase(
        Preset(
            "A split without the triangle inequality",
            "One overlong distance held a cluster together. Shortening it is convergent and keeps "
            "the order, and the cluster splits all the same.",
            partial(_build_long_pair, 1.0),
        ),
        build_initial=partial(_build_long_pair, 10.0),
    ),
    "residual_transform_splits": TransformCase(
        Preset(
            "A residual cluster splits",
            "The change meets every condition of the paper's Theorem 8 and stays Euclidean, yet "
            "one cluster becomes two triangles.",
            partial(_build_two_triangles, 1.01, 1.5),
        ),
        build_initial=partial(_build_two_triangles, 1.5, 2.25),
        criterion="residual",
    ),
    "consistency_breaks_perfect_ball": TransformCase(
        Preset(
            "Consistency breaks perfect balls",
            "A triangle's base narrows, which moves its centroid away from its apex. The change "
            "is consistent, but the radius grows and the perfect balls are lost.",
            partial(_build_isosceles_cluster, 0.99, 0.01, 3.2),
        ),
        build_initial=partial(_build_isosceles_cluster, np.sqrt(3) / 2, 0.5, 3.1),
    ),
    "residual_threshold": TransformCase(
        Preset(
            "Adding Δ loses the variational proof",
            "Two pairs on a line, with 10 added to each squared distance. The variational proof is "
            "lost and the residual one stays; with the extra √2 that the paper prints in its "
            "Definition 7, that would be lost too.",
            lambda: add_to_squared_distances(_build_line([0, 1, 4, 5]), 10),
        ),
        build_initial=partial(_build_line, [0, 1, 4, 5]),
    ),
    "no_range_clustering": TransformCase(
        Preset(
            "No range clustering exists",
            "The two clusters are widely separated and one of them splits again, but the three "
            "pieces together are not: with up to 3 clusters there is no solution.",
            partial(_build_line, [0, 0.01, 1, 1.01, 100, 101, 102, 103]),
        ),
    ),
}

PRESETS: dict[str, Preset] = {
    name: replace(case.preset, group="What a change of distances can break")
    for name, case in TRANSFORM_CASES.items()
}
