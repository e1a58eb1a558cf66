"""The engine against the fastest way to the same result with scikit-learn or SciPy."""

from functools import partial

import numpy as np
from scipy.spatial import cKDTree
from sklearn.cluster import KMeans, MiniBatchKMeans, kmeans_plusplus
from sklearn.metrics import pairwise_distances_argmin_min

import wgk
from benchmarks.datasets import make_high_dimensional_points, make_labelled_points
from benchmarks.measurement import (
    Measurement,
    measure_peak_megabytes,
    measure_seconds,
    measure_speedup,
)
from wgk.kmeans.lloyd import NO_INDICES

SEEDING_TRIAL_COUNT = 100_000  # The default of `wgk.seeding_success`.


def describe_case(n, k, dim, kind):
    return f"{n:,} points, k = {k}, {dim}D, {kind}"


def compute_gap(points, labels):
    return wgk.Clustering(points, labels).gap


def compute_gap_by_matrix_products(points, labels):
    """Compute the gap by brute force, which beats a k-d tree in high dimensions."""
    sorted_points = points[np.argsort(labels, kind="stable")]
    end_indices = np.bincount(labels).cumsum()
    return min(
        pairwise_distances_argmin_min(sorted_points[start:end], sorted_points[end:])[1].min()
        for start, end in zip([0, *end_indices], end_indices[:-1], strict=False)
    )


def compute_gap_by_tree(points, labels):
    """Compute the gap with k-d trees. A first batch of 100 queries bounds the remaining ones."""
    min_distance = np.inf
    for label in range(labels.max()):
        tree = cKDTree(points[labels == label])
        other_points = points[labels > label]
        for queries in (other_points[:100], other_points):
            distances, _ = tree.query(queries, distance_upper_bound=min_distance)
            min_distance = min(min_distance, distances.min())
    return min_distance


def measure_gap(case, points, labels, baseline, baseline_function):
    assert np.isclose(compute_gap(points, labels), baseline_function(points, labels))
    return measure_speedup(
        f"gap: {case}",
        partial(compute_gap, points, labels),
        baseline,
        partial(baseline_function, points, labels),
    )


def measure_gaps():
    for case in [
        (30_000, 3, 2, "separated"),
        (1_000_000, 3, 3, "separated"),
        (30_000, 50, 10, "separated"),
        (30_000, 3, 100, "separated"),
        (100_000, 3, 2, "touching"),
        (100_000, 12, 3, "overlapping"),
        (100_000, 2, 2, "moons"),
        (10_000, 3, 20, "overlapping"),
    ]:
        points, labels = make_labelled_points(*case)
        yield measure_gap(describe_case(*case), points, labels, "`cKDTree`", compute_gap_by_tree)
    yield measure_gap(
        "8,000 points, k = 200, 1,000D",
        *make_high_dimensional_points(8000),
        "`pairwise_distances_argmin_min`",
        compute_gap_by_matrix_products,
    )


def run_lloyd(points, k):
    return wgk.Lloyd(points).run(centres=points[:k], watch=NO_INDICES).cost


def measure_kmeans():
    for n, k, dim in [(30_000, 3, 2), (300_000, 12, 3), (30_000, 50, 10)]:
        points, _ = make_labelled_points(n, k, dim, "overlapping")
        fit_baseline = partial(KMeans(k, init=points[:k], n_init=1, tol=0).fit, points)
        assert np.isclose(run_lloyd(points, k), fit_baseline().inertia_, rtol=1e-4)
        yield measure_speedup(
            f"`Lloyd`: {describe_case(n, k, dim, 'overlapping')}",
            partial(run_lloyd, points, k),
            "`KMeans`, same initialisation",
            fit_baseline,
        )
    points, _ = make_labelled_points(150, 3, 4, "overlapping")
    yield measure_speedup(
        "`best_kmeans`: 150 points",
        partial(wgk.best_kmeans, points, 3),
        "`KMeans(n_init=40)`",
        partial(KMeans(3, n_init=40).fit, points),
    )


def assert_optimal(points, labels):
    assert wgk.certify(wgk.Clustering(points, labels)).optimal


def measure_certification():
    for n, k, dim, kind in [
        (1000, 3, 2, "separated"),
        (30_000, 50, 10, "close"),
        (30_000, 5, 100, "close"),
        (1_000_000, 3, 2, "separated"),
        (1_000_000, 3, 2, "close"),
    ]:
        points, labels = make_labelled_points(n, k, dim, kind)
        yield measure_speedup(
            f"`optimal`: {describe_case(n, k, dim, kind)}",
            partial(assert_optimal, points, labels),
            "`KMeans(n_init=10)`",
            partial(KMeans(k, n_init=10).fit, points),
        )
    peak_megabytes = measure_peak_megabytes(partial(assert_optimal, points, labels))
    yield Measurement("its peak memory", peak_megabytes, "the points", points.nbytes / 1e6, "MB")


def simulate_seeding(points, labels):
    return wgk.seeding_success(wgk.Clustering(points, labels), rng=0)


def measure_seeding():
    for n, kind in [
        (300, "separated"),
        (30_000, "separated"),
        (300_000, "separated"),
        (30_000, "overlapping"),
    ]:
        points, labels = make_labelled_points(n, kind=kind)
        yield Measurement(
            f"seeding trial: {n:,} points, {kind}",
            measure_seconds(partial(simulate_seeding, points, labels)) / SEEDING_TRIAL_COUNT,
            "`kmeans_plusplus`",
            measure_seconds(partial(kmeans_plusplus, points, 3, n_local_trials=1), repeat_count=50),
            is_speedup=True,
        )


def measure_cluster_search():
    points, _ = make_labelled_points(100_000, 5)
    yield measure_speedup(
        "`find_clustering`: 100,000 points, `k_max=8`",
        partial(wgk.find_clustering, points, 8),
        "`KMeans` for k = 2 to 8",
        lambda: [KMeans(k, n_init=10).fit(points) for k in range(2, 9)],
    )
    model = MiniBatchKMeans(5).partial_fit(points[:50])
    yield Measurement(
        "incremental k-means, per point",
        measure_seconds(partial(wgk.incremental_kmeans, points[:10_000], 5)) / 10_000,
        "`MiniBatchKMeans.partial_fit`",
        measure_seconds(lambda: [model.partial_fit(point[None]) for point in points[:300]]) / 300,
        is_speedup=True,
    )


def measure_engine():
    yield from measure_gaps()
    yield from measure_kmeans()
    yield from measure_certification()
    yield from measure_seeding()
    yield from measure_cluster_search()


PARTS = {"engine": measure_engine}
