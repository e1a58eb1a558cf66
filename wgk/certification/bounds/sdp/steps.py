"""The steps of an SDP solve that are charged to the solver's work budget."""

import numpy as np

from wgk.certification.bounds.local_search import improve_incumbent
from wgk.certification.bounds.sdp.relaxation import (
    SdpRelaxation,
    estimate_bound_work,
    estimate_separation_work,
)
from wgk.certification.bounds.state import SolverState
from wgk.core.clustering import Clustering
from wgk.kmeans.lloyd import NO_INDICES, Lloyd
from wgk.kmeans.plusplus import SeedingWeights

_ITERATIONS_PER_SEPARATION = 25
_MIN_FLOAT32_GAP = 1e-6  # A smaller relative gap is hidden by the rounding error of float32.
_ROUNDING_RUNS = 8  # k-means runs that turn a relaxed solution into clusterings.


def run_iteration_batch(
    state: SolverState,
    relaxation: SdpRelaxation,
    stop_at_work: float,
    uses_cuts: bool,
    length_factor: int = 1,
) -> float | None:
    """Run ADMM iterations and return their lower bound, or None if no iteration is affordable.

    A batch lasts at least three times as long as evaluating the bound, so that iterating
    dominates, and at least as long as one set of cuts. Both are multiplied by `length_factor`.
    """
    bound_work = estimate_bound_work(relaxation.n)
    work_at_start = state.remaining_work
    iteration_count = 0
    while state.remaining_work - bound_work > stop_at_work and (
        iteration_count < length_factor * _ITERATIONS_PER_SEPARATION
        or work_at_start - state.remaining_work < length_factor * 3 * bound_work
    ):
        if uses_cuts and iteration_count % _ITERATIONS_PER_SEPARATION == 0:
            state.charge_work(estimate_separation_work(relaxation.n, len(relaxation.cuts)))
            relaxation.separate_cuts()
        relaxation.run_iteration()
        state.charge_work(relaxation.iteration_work)
        iteration_count += 1
    if not iteration_count:
        return None
    state.charge_work(bound_work)
    lower_bound = relaxation.compute_bound()
    if lower_bound > (1 - _MIN_FLOAT32_GAP) * state.incumbent.cost:
        relaxation.switch_to_float64()
    return lower_bound


def round_solution(state: SolverState, relaxation: SdpRelaxation, work_limit: float) -> None:
    """Run k-means on the spectral embedding of a relaxation of all points, for a new incumbent."""
    k = state.incumbent.k
    stop_at_work = state.remaining_work - work_limit
    embedding = relaxation.compute_row_embedding()
    embedded_data = Clustering.from_unlabelled(embedding)
    lloyd = Lloyd(embedded_data)
    seeding_weights = SeedingWeights(embedded_data)
    rng = np.random.default_rng(0)
    # One step of Lloyd's algorithm: call overhead, and per coordinate k distances and the update.
    step_work = 60_000 + embedding.size * (k + 10)
    for _ in range(_ROUNDING_RUNS):
        if state.remaining_work <= stop_at_work:
            return
        run = lloyd.run(seeds=seeding_weights.draw_seeds(k, rng), watch=NO_INDICES)
        state.charge_work(len(run.steps) * step_work)
        if np.bincount(run.codes, minlength=k).all():
            improve_incumbent(state, run.codes, state.remaining_work - stop_at_work)
