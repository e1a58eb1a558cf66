"""Column generation for many clusters: the sparse master problem, with a swap search beside it."""

import numpy as np
from scipy.spatial import KDTree

from wgk.certification.bounds.lagrangian.aggregation import Aggregates, disaggregate_duals
from wgk.certification.bounds.lagrangian.evidence import (
    CertifiedDuals,
    compute_dual_sum,
    submit_bound,
)
from wgk.certification.bounds.lagrangian.pricing import PricingSolver
from wgk.certification.bounds.lagrangian.sparse_master import SparseMasterProblem
from wgk.certification.bounds.lagrangian.swap_search import SwapSearch
from wgk.certification.bounds.projection import PcaProjection
from wgk.certification.bounds.state import WORK_PER_EFFORT, SolverState
from wgk.core.validation import FloatArray
from wgk.kmeans.local_search import compute_weighted_centroids

# The resolution falls geometrically over the run. The final value is for effort=1.
_INITIAL_RESOLUTION = 0.3
_FINAL_RESOLUTION = 0.02
_ITERATION_COUNT = 40  # At effort=1, if the work allows.
_INITIAL_SWAPS_PER_CLUSTER = 0.3
_INITIAL_SWAP_WORK_FRACTION = 0.1
_SWAPS_PER_ITERATION = 2
# The exact pricing solver certifies a bound at these fractions of the run, and extends the pool.
_CERTIFICATION_PROGRESS = (0.25, 0.6, 0.75, 0.85, 0.93, 1.0)
_PRICING_WORK_FRACTION = 0.15  # For one run of it, and reserved for the last.
_SUFFICIENT_GAP = 0.001  # At effort=1. Newton steps are more precise from here on.


def run_sparse_column_generation(
    state: SolverState, projection: PcaProjection, levels: list[Aggregates], work_limit: float
) -> SparseMasterProblem:
    """Improve the incumbent and the bound, and return the master problem for a warm start.

    The master problem works on the last of `levels`, and bounds are certified on the first.
    """
    incumbent = state.incumbent
    work_at_start = state.remaining_work
    effort_factor = max(work_limit / WORK_PER_EFFORT, 1) ** 0.5
    centroids = compute_weighted_centroids(projection.points, incumbent.weights, incumbent.codes)
    search = SwapSearch(levels[-1], centroids, state.charge_work)
    for _ in range(int(_INITIAL_SWAPS_PER_CLUSTER * incumbent.k)):
        if work_at_start - state.remaining_work > _INITIAL_SWAP_WORK_FRACTION * work_limit:
            break
        search.try_swap()

    master = SparseMasterProblem(levels[-1], search.centroids, state.charge_work)
    pricing_work = _PRICING_WORK_FRACTION * work_limit
    final_resolution = _FINAL_RESOLUTION / effort_factor
    resolution = _INITIAL_RESOLUTION
    progress = 0.0
    iteration_count = 0
    for next_certification in _CERTIFICATION_PROGRESS:
        if progress >= next_certification:
            continue
        while progress < next_certification:
            master.update_pool(resolution)
            master.improve_duals(resolution)
            if iteration_count % 2:
                search.round_solution(master)
            for _ in range(_SWAPS_PER_ITERATION):
                search.try_swap()
            iteration_count += 1
            progress = max(
                iteration_count / (_ITERATION_COUNT * effort_factor**2),
                (work_at_start - state.remaining_work) / (work_limit - pricing_work),
            )
            resolution = _INITIAL_RESOLUTION * (final_resolution / _INITIAL_RESOLUTION) ** progress
        _submit_centroids(state, projection.points, search.centroids)
        _certify_duals(state, projection, levels, master, search.inertia, pricing_work)
        if state.bound.value > (1 - _SUFFICIENT_GAP / effort_factor) * state.incumbent.cost:
            break
    return master


def _submit_centroids(state: SolverState, points: FloatArray, centroids: FloatArray) -> None:
    state.charge_work(500 * len(points))  # For the tree search, and for building the clustering.
    state.update_incumbent(KDTree(centroids).query(points)[1])


def _certify_duals(
    state: SolverState,
    projection: PcaProjection,
    levels: list[Aggregates],
    master: SparseMasterProblem,
    inertia: float,
    work_limit: float,
) -> None:
    """Submit the bound of the master problem's duals, and pass it the best candidate centres."""
    stop_at_work = state.remaining_work - work_limit
    duals = master.duals
    for index in range(len(levels) - 1, 0, -1):
        duals = disaggregate_duals(levels[index], duals, levels[index - 1].means)
    dual_sum = compute_dual_sum(levels[0], duals)
    solver = PricingSolver(levels[0], duals, state.charge_work)
    while not solver.is_finished and state.remaining_work > stop_at_work:
        gap = inertia + levels[-1].scatter - dual_sum + master.k * solver.best_objective
        solver.branch(solver.best_objective + max(gap / 30, 1e-6 * inertia) / master.k)
    master.add_starts(np.array([position for _, position in solver.candidates]))
    lower_bound = dual_sum - master.k * solver.upper_bound
    submit_bound(
        state, projection, levels[0], CertifiedDuals(duals, solver.upper_bound, lower_bound)
    )
