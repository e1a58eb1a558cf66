"""The best of several k-means runs, using the implementation that is fastest for the data."""

import math
import warnings
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from wgk.core.arguments import as_clustering
from wgk.core.assignment import renumber_by_first_appearance
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.limits import MAX_CLUSTERS, check_limit
from wgk.core.validation import (
    FloatArray,
    IntArray,
    ProgressCallback,
    Seed,
    as_generator,
    as_positive_int,
)
from wgk.kmeans.batched import BatchedLloyd
from wgk.kmeans.lloyd import MAX_ITERATIONS, NO_INDICES, Lloyd
from wgk.kmeans.plusplus import SeedingWeights

# The number of runs is this budget divided by the work of one iteration, n × dim × k.
_WORK_BUDGET = 4e7
_MIN_RUNS = 3
_MAX_RUNS = 40
_TYPICAL_ITERATIONS = 20  # Of one run. A work limit always allows this many.
_MAX_BATCHED_WORK = 2000  # Up to this n × k, scikit-learn's overhead per call outweighs its speed.
_MAX_POINTS_FOR_STRICT_CONVERGENCE = 20_000  # Larger data uses scikit-learn's default tolerance.
# Dot products cannot resolve an inertia below this fraction of the between-cluster sum of squares.
_MIN_RESOLVABLE_INERTIA = 1e-11


def best_kmeans(
    data: Clustering | ArrayLike,
    k: int,
    *,
    metric: str = "euclidean",
    rng: Seed = 0,
    progress: ProgressCallback | None = None,
) -> Clustering:
    """Return the clustering of lowest inertia from 3 to 40 k-means runs, fewer on large data.

    Parameters
    ----------
    data : Clustering, or array-like of shape (n, dim) or (n, n)
        The points or distances. The labels of a clustering are ignored.
    k : int
        The number of clusters. There must be at least this many distinct points.
    metric : {"euclidean", "precomputed"}, default "euclidean"
        Whether an array holds points or distances.
    rng : int, numpy.random.Generator or None, default 0
        The source of randomness for k-means++ seeding.
    progress : callable, optional
        Called with the fraction completed. It may raise to cancel.

    Returns
    -------
    Clustering
        Its labels are 0 to k − 1, in order of first appearance. It is not proven optimal;
        `certify` can test that.

    Examples
    --------
    >>> import wgk
    >>> clustering = wgk.best_kmeans([[0, 0], [9, 0], [0, 1], [9, 1]], 2)
    >>> clustering.labels.tolist(), clustering.cost
    ([0, 1, 0, 1], 1.0)
    """
    clustering = as_clustering(data, metric)
    return run_restarts(clustering, as_positive_int(k, "k"), rng=rng, progress=progress)


def count_runs(clustering: Clustering, k: int) -> int:
    """Return the number of runs that `best_kmeans` makes."""
    iteration_size = clustering.n * (clustering.dim or clustering.n) * k
    return int(np.clip(_WORK_BUDGET // iteration_size, _MIN_RUNS, _MAX_RUNS))


def estimate_iteration_work(clustering: Clustering, k: int) -> float:
    """Estimate one Lloyd iteration, in work units of about a nanosecond of one core."""
    dim = clustering.dim or clustering.n
    return clustering.n * (k * (1 + dim / 12) + dim)


def estimate_run_work(clustering: Clustering, k: int) -> float:
    """Estimate one typical run: k passes over the points for the seeding, and the iterations."""
    seeding_work = 1.5 * clustering.n * (clustering.dim or 1) * k
    return seeding_work + _TYPICAL_ITERATIONS * estimate_iteration_work(clustering, k)


def run_restarts(
    clustering: Clustering,
    k: int,
    work_limit: float = math.inf,
    *,
    rng: Seed = 0,
    progress: ProgressCallback | None = None,
) -> Clustering:
    """Run `best_kmeans`, with the runs and iterations that `work_limit` allows, at least one."""
    generator = as_generator(rng)
    n = clustering.n
    if k > n:
        raise InputError(f"{n} points cannot form k={k} clusters.")
    check_limit(k, MAX_CLUSTERS, "clusters")
    best_codes = np.zeros(n, dtype=np.intp)
    if k == 1:
        return clustering.relabel(best_codes)

    run_count = int(
        np.clip(work_limit / estimate_run_work(clustering, k), 1, count_runs(clustering, k))
    )
    affordable_iterations = work_limit / run_count / estimate_iteration_work(clustering, k)
    max_iterations = int(np.clip(affordable_iterations, _TYPICAL_ITERATIONS, MAX_ITERATIONS))
    best_inertia = np.inf
    runs = _iter_runs(clustering, k, run_count, max_iterations, generator)
    for completed_count, (inertia, codes) in enumerate(runs, 1):
        if inertia < best_inertia:
            best_inertia = inertia
            best_codes = codes
        if progress:
            progress(completed_count / run_count)
    result = clustering.relabel(renumber_by_first_appearance(best_codes))
    if result.k < k:
        raise InputError(f"Only {result.k} distinct points: they cannot form k={k} clusters.")
    return result


def _iter_runs(
    clustering: Clustering, k: int, run_count: int, max_iterations: int, rng: np.random.Generator
) -> Iterator[tuple[float, IntArray]]:
    """Yield the final inertia and codes (n,) of each of `run_count` runs."""
    weights = SeedingWeights(clustering)
    has_points = clustering.distances is None
    if has_points and clustering.n * k <= _MAX_BATCHED_WORK:
        batch = BatchedLloyd(clustering)
        seeds = np.array([weights.draw_seeds(k, rng) for _ in range(run_count)])
        for index in batch.run_from_seeds(seeds):
            yield batch.local_minima[index].inertia, batch.local_minima[index].codes
        return
    lloyd = Lloyd(clustering)
    for _ in range(run_count):
        codes = (
            _run_sklearn_kmeans(lloyd.space.rows, k, max_iterations, rng) if has_points else None
        )
        if codes is None:
            run = lloyd.run(seeds=weights.draw_seeds(k, rng), watch=NO_INDICES)
            yield run.cost, run.codes
        else:
            _, inertia = lloyd.space.compute_centroids(codes, np.bincount(codes))
            yield inertia, codes


def _run_sklearn_kmeans(
    points: FloatArray, k: int, max_iterations: int, rng: np.random.Generator
) -> IntArray | None:
    """Return the codes (n,) of one run of scikit-learn's `KMeans`, or None if it is unreliable.

    It is unreliable if a cluster is empty, or if the clusters are too small relative to their
    separation for distances computed from dot products.
    """
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    tolerance = 0.0 if len(points) <= _MAX_POINTS_FOR_STRICT_CONVERGENCE else 1e-4
    seed = int(rng.integers(2**31))
    model = KMeans(k, n_init=1, max_iter=max_iterations, tol=tolerance, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(points)
    sizes = np.bincount(model.labels_, minlength=k)
    centroids = model.cluster_centers_
    grand_mean = sizes @ centroids / len(points)
    between_sum_of_squares = sizes @ ((centroids - grand_mean) ** 2).sum(axis=1)
    if not sizes.all() or 0 < model.inertia_ < _MIN_RESOLVABLE_INERTIA * between_sum_of_squares:
        return None
    return np.asarray(model.labels_, dtype=np.intp)
