"""Many runs of k-means at once, against a loop over scikit-learn's `KMeans`."""

import warnings
from functools import partial

import numpy as np
from sklearn.cluster import KMeans

import wgk
from benchmarks.measurement import measure_speedup
from wgk.analysis.local_minima import compute_basin_map, draw_restart_seeds
from wgk.kmeans.batched import BatchedLloyd
from wgk.scenes.scene import Scene

BASELINE = "a loop over `KMeans`"


def make_overlapping_clustering(n, k):
    rng = np.random.default_rng(n)
    labels = np.arange(n) % k
    return wgk.Clustering(rng.uniform(0, 10, (k, 2))[labels] + rng.normal(size=(n, 2)), labels)


def run_sklearn(points, initializations):
    """Run `KMeans` from each array of initial centroids until no label changes."""
    with warnings.catch_warnings(action="ignore"):
        for centroids in initializations:
            KMeans(len(centroids), init=centroids, n_init=1, tol=0).fit(points)


def run_batched(clustering, seed_indices):
    return BatchedLloyd(clustering).run_from_seeds(seed_indices)


def measure_basin_map(name, clustering, initial_centroids):
    points = clustering.points
    corners = np.array([points.min(axis=0), points.max(axis=0)])
    compute_map = partial(compute_basin_map, clustering, initial_centroids, 0, np.eye(2), corners)
    basin_map = compute_map()
    positions = np.stack(np.meshgrid(basin_map.xs, basin_map.ys), axis=2)[basin_map.is_evaluated]
    initializations = np.repeat(initial_centroids[None], len(positions), axis=0)
    initializations[:, 0] = positions
    return measure_speedup(
        f"map of {len(positions):,} initialisations: {name}",
        compute_map,
        BASELINE,
        partial(run_sklearn, points, initializations),
    )


def measure_restarts():
    run_sklearn(np.eye(3), [np.eye(3)])  # Triggers the lazy imports.
    clusterings = {name: Scene.from_preset(name).clustering for name in ("blobs", "moons", "iris")}
    clusterings["300 overlapping"] = make_overlapping_clustering(300, 5)
    clusterings["3,000 overlapping"] = make_overlapping_clustering(3000, 4)
    for name, clustering in clusterings.items():
        seed_indices = np.vstack(list(draw_restart_seeds(clustering, clustering.k).values()))
        initializations = clustering.points[seed_indices]
        yield measure_speedup(
            f"3 × 100 initialisations: {name}",
            partial(run_batched, clustering, seed_indices),
            BASELINE,
            partial(run_sklearn, clustering.points, initializations),
        )
        if clustering.dim == 2:
            yield measure_basin_map(name, clustering, initializations[0])


PARTS = {"starts": measure_restarts}
