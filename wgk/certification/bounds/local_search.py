"""The Lloyd and Hartigan local search of `wgk.kmeans`, charged to the solver's work budget."""

import numpy as np

from wgk.certification.bounds.state import SolverState
from wgk.core.validation import FloatArray, IntArray
from wgk.kmeans.local_search import DistanceFunction, iter_local_search, make_distance_function
from wgk.kmeans.spaces import KernelSpace

_MAX_DISTANCE_TABLE_SIZE = 10_000_000  # n × k: the table of distances to centroids takes 80 MB.
_WORK_FRACTION = 0.1  # Of the remaining work. The rest is kept for the bounds.


def allocate_local_search_work(state: SolverState) -> float | None:
    """Return the work limit for `improve_incumbent`, or None if one iteration is too expensive."""
    clustering = state.incumbent
    affordable_size = state.remaining_work / (clustering.dim or clustering.n)
    if clustering.n * clustering.k < min(_MAX_DISTANCE_TABLE_SIZE, affordable_size):
        return state.remaining_work * _WORK_FRACTION
    return None


def run_local_search(
    state: SolverState,
    compute_distances: DistanceFunction,
    weights: FloatArray,
    initial_codes: IntArray,
    work_per_distance: float,
    work_limit: float,
) -> tuple[float, IntArray]:
    """Return the inertia and the codes at a local minimum, or when `work_limit` is spent."""
    stop_at_work = state.remaining_work - work_limit
    # One iteration: call overhead, 25 per point for the bookkeeping, and for each of its k
    # distances 6 for the comparisons besides computing it.
    iteration_work = 60_000 + len(weights) * (25 + state.incumbent.k * (6 + work_per_distance))
    for result in iter_local_search(compute_distances, weights, initial_codes):  # noqa: B007
        state.charge_work(iteration_work)
        if state.remaining_work < stop_at_work:
            break
    return result


def improve_incumbent(state: SolverState, initial_codes: IntArray, work_limit: float) -> None:
    """Run the local search on the data from `initial_codes`, and submit the result to `state`."""
    clustering = state.incumbent
    weights = clustering.weights
    if clustering.distances is None:
        shifted_points = clustering.coordinates - clustering.coordinates[0]
        compute_distances = make_distance_function(shifted_points, weights)
        work_per_distance = shifted_points.shape[1] / 2  # 0.5 per coordinate.
    else:
        compute_distances = _make_kernel_distance_function(clustering.distances)
        work_per_distance = clustering.n / 12  # A BLAS dot product with one row of the matrix.
    _, codes = run_local_search(
        state, compute_distances, weights, initial_codes, work_per_distance, work_limit
    )
    state.update_incumbent(codes)


def _make_kernel_distance_function(distances: FloatArray) -> DistanceFunction:
    space = KernelSpace(distances)
    return lambda codes: space.compute_centroids(codes, np.bincount(codes))[0]
