"""The search for a better incumbent on a large table, where few full k-means runs are affordable.

Swaps are tried on a coreset: a weighted sample of the rows, drawn by their influence.
"""

import warnings

import numpy as np
from scipy.spatial.distance import cdist

from wgk.certification.bounds.decomposition.partition import (
    compute_influences,
    compute_own_distances,
)
from wgk.certification.bounds.state import SolverState
from wgk.core.validation import FloatArray, IntArray
from wgk.kmeans.restarts import estimate_iteration_work

_CORESET_SIZE = 6000
_SWAP_ITERATIONS = 12  # Of Lloyd's algorithm on the coreset, after each swap.
_MAX_SWAPS_PER_CLUSTER = 20
_SWAP_WORK_FRACTION = 0.7  # The rest is for Lloyd's algorithm on all the rows.
_FIT_OVERHEAD_WORK = 1e6  # Of one call to scikit-learn.
_SETUP_ITERATIONS = 4  # The work of one fit besides its iterations, in iterations.


def run_coreset_search(state: SolverState, work_limit: float) -> None:
    """Swap centroids on a coreset, refine the best ones on all the rows, and submit the result."""
    clustering = state.incumbent
    k = clustering.k
    iteration_work = estimate_iteration_work(clustering, k)
    if work_limit * (1 - _SWAP_WORK_FRACTION) < _SETUP_ITERATIONS * iteration_work:
        return
    work_at_start = state.remaining_work
    rng = np.random.RandomState(0)
    origin = clustering.centroids[0]
    points = clustering.coordinates - origin
    influences = compute_influences(
        compute_own_distances(clustering), clustering.weights, clustering.codes
    )
    probabilities = np.minimum(influences * _CORESET_SIZE / clustering.n, 1)
    is_sampled = rng.random_sample(clustering.n) < probabilities
    sample = points[is_sampled]
    weights = (clustering.weights / probabilities)[is_sampled]
    if len(sample) < 2 * k:
        return

    centroids = clustering.centroids - origin
    initial_centroids = centroids
    best_inertia = np.inf
    fit_iterations = _SWAP_ITERATIONS + _SETUP_ITERATIONS
    swap_work = _FIT_OVERHEAD_WORK + fit_iterations * iteration_work * len(sample) / clustering.n
    swap_count = min(_SWAP_WORK_FRACTION * work_limit / swap_work, _MAX_SWAPS_PER_CLUSTER * k)
    for _ in range(int(swap_count)):
        state.charge_work(swap_work)
        inertia, new_centroids, _ = _run_lloyd(sample, weights, initial_centroids, _SWAP_ITERATIONS)
        if inertia < best_inertia:
            best_inertia = inertia
            centroids = new_centroids
            distances = cdist(sample, centroids, "sqeuclidean").min(axis=1) * weights
        # One centroid moves to a row that is drawn as by k-means++.
        initial_centroids = centroids.copy()
        initial_centroids[rng.randint(k)] = sample[
            np.argmax(distances / rng.exponential(size=len(sample)))
        ]

    remaining_iterations = (work_limit - work_at_start + state.remaining_work) / iteration_work
    iteration_count = int(np.clip(remaining_iterations - _SETUP_ITERATIONS, 1, 100))
    state.charge_work((iteration_count + _SETUP_ITERATIONS) * iteration_work)
    state.update_incumbent(_run_lloyd(points, clustering.weights, centroids, iteration_count)[2])


def _run_lloyd(
    points: FloatArray, weights: FloatArray, centroids: FloatArray, max_iterations: int
) -> tuple[float, FloatArray, IntArray]:
    """Return the inertia, the centroids and the codes after scikit-learn's Lloyd iterations."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    model = KMeans(len(centroids), init=centroids, n_init=1, max_iter=max_iterations, tol=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(points, sample_weight=weights)
    return model.inertia_, model.cluster_centers_, model.labels_.astype(np.intp)
