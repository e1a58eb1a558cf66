"""The classic data sets of a first lecture: one that suits k-means, and several that do not."""

import numpy as np

from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray, as_random_state
from wgk.scenes.presets.base import Preset, stack_clusters

GROUP = "What k-means can and cannot find"


def _sample_gaussians(seed: int, *gaussians: tuple[int, float, float, float]) -> list[FloatArray]:
    """Sample isotropic Gaussians, each given as (size, mean x, mean y, standard deviation)."""
    random_state = as_random_state(seed)
    return [
        [x, y] + deviation * random_state.standard_normal((size, 2))
        for size, x, y, deviation in gaussians
    ]


def _build_arcs(
    seed: int, noise_deviation: float, *arcs: tuple[int, float, float, float, float]
) -> Clustering:
    """Build noisy arcs, each given as (size, centre x, centre y, radius, fraction of a circle)."""
    random_state = as_random_state(seed)
    clusters = []
    for size, x, y, radius, circle_fraction in arcs:
        angles = 2 * np.pi * circle_fraction * (np.arange(size) + 0.5) / size
        arc_points = [x, y] + radius * np.column_stack([np.cos(angles), np.sin(angles)])
        clusters.append(arc_points + noise_deviation * random_state.standard_normal((size, 2)))
    return stack_clusters(*clusters)


def _build_blobs() -> Clustering:
    means = [(-5.2, 2.2), (-3.4, -2.3), (1.6, 2.6), (5.4, -1.6)]
    return stack_clusters(*_sample_gaussians(3, *((60, x, y, 0.75) for x, y in means)))


def _build_anisotropic_clusters() -> Clustering:
    linear_map = np.array([[3.0, 1.1], [-0.09, 0.24]])
    samples = _sample_gaussians(1, *[(80, 0.0, 0.0, 1.0)] * 3)
    return stack_clusters(
        *(sample @ linear_map + [-0.5 * code, 2.0 * code] for code, sample in enumerate(samples))
    )


def _build_clusters_with_outlier() -> Clustering:
    first_cluster, second_cluster = _sample_gaussians(2, (20, 0, 0, 0.45), (20, 3.4, -0.6, 0.45))
    return stack_clusters(first_cluster, np.vstack([second_cluster, [17, 6]]))


def _build_uniform_noise() -> Clustering:
    """Build uniform points, labelled as one cluster since they have no structure."""
    return stack_clusters(as_random_state(4).uniform(size=(240, 2)) * [12, 8])


def _build_corner_blobs() -> Clustering:
    """Build four blobs at the corners of a rectangle, labelled as its bottom and its top."""
    blobs = _sample_gaussians(6, *((10, x, y, 0.35) for y in (-3, 3) for x in (-1.5, 1.5)))
    return stack_clusters(np.vstack(blobs[:2]), np.vstack(blobs[2:]))


UNITS_PRESET_NAME = "units"
UNITS_PRESET = Preset(
    "A change of unit",
    "On Transform, slide Strength to change the unit of one column. Is the same split optimal?",
    _build_corner_blobs,
    GROUP,
)
PRESETS: dict[str, Preset] = {
    "blobs": Preset(
        "Blobs",
        "Four round clusters of one size, ideal for k-means. Can an initialisation still fail?",
        _build_blobs,
        GROUP,
    ),
    "unequal_sizes": Preset(
        "Unequal sizes",
        "One cluster has 240 points, and two have 12 each. Which is worth a centroid?",
        lambda: stack_clusters(
            *_sample_gaussians(5, (240, 0, 0, 1.1), (12, 5.4, 1.3, 0.3), (12, 5.4, -1.3, 0.3))
        ),
        GROUP,
    ),
    "unequal_spreads": Preset(
        "Unequal spreads",
        "A wide cluster lies between two tight ones. Where will the Voronoi boundaries fall?",
        lambda: stack_clusters(
            *_sample_gaussians(7, (80, -4.6, -1, 0.35), (80, 0, 0, 1.7), (80, 4.6, 1, 0.35))
        ),
        GROUP,
    ),
    "stretched": Preset(
        "Stretched",
        "Three long clusters lie side by side. Will k-means cut along them, or across?",
        _build_anisotropic_clusters,
        GROUP,
    ),
    "moons": Preset(
        "Moons",
        "Anyone can see two moons. Can two centroids? Spectral clustering, DBSCAN and single"
        " linkage suit such shapes, since they follow chains of near neighbours.",
        lambda: _build_arcs(0, 0.28, (120, 0, 0, 4, 0.5), (120, 4, 2, -4, 0.5)),
        GROUP,
    ),
    "rings": Preset(
        "Rings",
        "One ring lies inside another, so both have the same centroid. What will k-means do?"
        " Spectral clustering, DBSCAN and single linkage suit such shapes.",
        lambda: _build_arcs(0, 0.22, (160, 0, 0, 4, 1), (70, 0, 0, 1.5, 1)),
        GROUP,
    ),
    "outlier": Preset(
        "An outlier",
        "Two clusters, and one point far away. How much can a single point weigh?",
        _build_clusters_with_outlier,
        GROUP,
    ),
    "noise": Preset(
        "Uniform noise",
        "These points have no clusters at all. Will k-means say so?",
        _build_uniform_noise,
        GROUP,
    ),
}
