"""Small scenes that show what the algorithms can and cannot be trusted to do."""

import numpy as np

from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray
from wgk.scenes.presets.base import Preset, build_block_clustering, stack_clusters

_SHAPES = "How close can clusters come?"
_SEEDING = "The seeding bound (eq. 5)"
_FAILURES = "Algorithms that go wrong"


def _make_ring(point_count: int, radius: float, center_x: float) -> FloatArray:
    angles = 2 * np.pi * np.arange(point_count) / point_count
    return np.column_stack([center_x + radius * np.cos(angles), radius * np.sin(angles)])


def _make_disc(radius: float, center_x: float) -> FloatArray:
    """Return a central point and rings of 6, 12 and 18 points."""
    return np.vstack(
        [_make_ring(max(6 * index, 1), radius * index / 3, center_x) for index in range(4)]
    )


def _make_grid(center_x: float) -> FloatArray:
    x, y = np.meshgrid(np.linspace(-0.9, 0.9, 5), np.linspace(-1.8, 1.8, 9))
    return np.column_stack([center_x + x.ravel(), y.ravel()])


def _make_vertical_segment(point_count: int, half_length: float, x: float) -> FloatArray:
    y = np.linspace(-half_length, half_length, point_count)
    return np.column_stack([np.full(point_count, x), y])


def _make_dumbbell(points_per_end: int, half_length: float) -> FloatArray:
    return np.vstack([_make_vertical_segment(points_per_end, half_length, x) for x in (-1.0, 1.0)])


def _build_three_rings(centroid_distance: float) -> Clustering:
    return stack_clusters(*(_make_ring(10, 1.0, code * centroid_distance) for code in range(3)))


def _build_two_cluster_worst_case() -> Clustering:
    compact_cluster = np.vstack([_make_ring(6, 0.2, 3.0), _make_ring(12, 0.4, 3.0)])
    return stack_clusters(_make_dumbbell(9, 0.08), compact_cluster)


def _build_seeding_bound_counterexample() -> Clustering:
    distances = [
        [0.0, 1, 100, 100],
        [1, 0.01, 1.5, 1.5],
        [100, 1.5, 0.01, 1.5],
        [100, 1.5, 1.5, 0.01],
    ]
    return build_block_clustering([1, 19, 20, 20], distances, [0, 0, 1, 2])


def _build_kernel_kmeans_counterexample() -> Clustering:
    distances = [
        [0, 0.1, 1, 0.67],
        [0.1, 0.1, 0.1, 0.67],
        [1, 0.1, 0, 0.67],
        [0.67, 0.67, 0.67, 0.1],
    ]
    return build_block_clustering([1, 3, 1, 2], distances, [0, 0, 0, 1])


PRESETS: dict[str, Preset] = {
    "cells_and_balls": Preset(
        "Voronoi cells beside balls",
        "Slide a block up along its Voronoi boundary and its corner points change cluster. Slide a "
        "ball round its neighbour and no point does.",
        lambda: stack_clusters(
            _make_grid(-1.05), _make_grid(1.05), _make_disc(1.2, 6.75), _make_disc(1.2, 9.25)
        ),
        _SHAPES,
    ),
    "voronoi_cells": Preset(
        "Voronoi cells swap points",
        "Two clusters fill their Voronoi cells. Slide one along the shared boundary: it tilts and "
        "the corner points change cluster, though the clusters come no closer.",
        lambda: stack_clusters(_make_grid(-1.05), _make_grid(1.05)),
        _SHAPES,
    ),
    "equal_balls": Preset(
        "Equal balls never swap",
        "Slide or rotate either ball. While they do not overlap, no point changes cluster.",
        lambda: stack_clusters(_make_disc(1.2, -1.25), _make_disc(1.2, 1.25)),
        _SHAPES,
    ),
    "two_cluster_worst_case": Preset(
        "The worst case for two clusters",
        "Half of one cluster sits at each end of its ball. Bring the other within about 2.73 "
        "radii and reassigning the near half lowers the inertia: the two-cluster criterion (eq. 3) "
        "is tight.",
        _build_two_cluster_worst_case,
        _SHAPES,
    ),
    "perfect_ball_not_optimal": Preset(
        "Perfect balls, yet not optimal",
        "The clusters are perfect balls, but halving the large one and merging the two small ones "
        "lowers the inertia.",
        lambda: stack_clusters(
            _make_dumbbell(25, 0.01),
            _make_vertical_segment(3, 0.01, 4.2),
            _make_vertical_segment(3, 0.01, 8.4),
        ),
        _SHAPES,
    ),
    "bound_holds": Preset(
        "The seeding bound holds at a wide gap",
        "Three variationally separated rings. On the Seeding page, k-means++ does better than "
        "the seeding bound (eq. 5).",
        lambda: _build_three_rings(10.5),
        _SEEDING,
    ),
    "bound_needs_wide_gap": Preset(
        "The seeding bound needs the wide gap",
        "The rings are perfect balls but not variationally separated. On the Seeding page, "
        "k-means++ does worse than the seeding bound (eq. 5).",
        lambda: _build_three_rings(4.1),
        _SEEDING,
    ),
    "bound_fails_on_distances": Preset(
        "The seeding bound fails on pseudo-distances",
        "Variationally separated, but one point is very far from the other clusters and draws "
        "the second seed. On the Seeding page, the exact probability is below the seeding bound "
        "(eq. 5).",
        _build_seeding_bound_counterexample,
        _SEEDING,
    ),
    "hit_is_not_enough": Preset(
        "A seed in each cluster is not enough",
        "Proven optimal, yet k-means initialised at the leftmost point of each cluster converges "
        "to a local minimum with higher inertia. Compare the two rates on the Seeding page.",
        lambda: Clustering([[0.0], [1.0], [2.0], [3.74], [4.74]], [0, 0, 0, 1, 1]),
        _SEEDING,
    ),
    "hit_is_not_enough_on_distances": Preset(
        "Nor is it enough on pseudo-distances",
        "Variationally separated but not Euclidean: kernel k-means can start with a seed in each "
        "cluster and converge elsewhere. Compare the two rates on the Seeding page.",
        _build_kernel_kmeans_counterexample,
        _SEEDING,
    ),
    "kernel_kmeans_cycles": Preset(
        "Kernel k-means cycles",
        "On these four pseudo-distances the labels can alternate for ever. Try a few "
        "initialisations on the k-means page.",
        lambda: Clustering.from_distances(
            [[0, 1, 3, 9], [1, 0, 5, 2], [3, 5, 0, 4], [9, 2, 4, 0]], [0, 1, 0, 1]
        ),
        _FAILURES,
    ),
    "sequential_kmeans_fails": Preset(
        "Sequential k-means fails in every order",
        "Each distance between clusters exceeds each distance within one, yet no order of arrival "
        "lets plain sequential k-means find the two pairs. See One point at a time, on the k-means "
        "page.",
        lambda: Clustering([[1.0, 0, 0], [-1.0, 0, 0], [0, 1, 1.5], [0, -1, 1.5]], [0, 0, 1, 1]),
        _FAILURES,
    ),
}
