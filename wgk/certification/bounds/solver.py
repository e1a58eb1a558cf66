"""The ordered list of bound methods, and the loop that runs them."""

import math
from dataclasses import replace

from wgk.certification.answer import Answer
from wgk.certification.bounds.branch_and_bound import (
    EARLY_BRANCH_AND_BOUND,
    LATE_BRANCH_AND_BOUND,
)
from wgk.certification.bounds.decomposition.coreset_search import run_coreset_search
from wgk.certification.bounds.decomposition.parts import PARTS_BOUND, can_afford_parts
from wgk.certification.bounds.decomposition.subspace import SUBSPACE_BOUND
from wgk.certification.bounds.dynamic_programming import DYNAMIC_PROGRAMMING
from wgk.certification.bounds.interface import BoundMethod
from wgk.certification.bounds.lagrangian.bound import LAGRANGIAN_BOUND, is_pricing_unreliable
from wgk.certification.bounds.local_search import allocate_local_search_work, improve_incumbent
from wgk.certification.bounds.sdp.bound import SDP_BOUND, is_sdp_competitive
from wgk.certification.bounds.sdp.spectral import SPECTRAL_BOUND
from wgk.certification.bounds.state import WORK_PER_EFFORT, SolverState
from wgk.core.clustering import Clustering

_SUFFICIENT_GAP = 0.03  # If an earlier method got this close at effort=1, only a proof is sought.
_CORESET_WORK_FRACTION = 0.08
_LAGRANGIAN_EXTRA_WORK_FRACTION = 0.1  # Of its work beyond the default effort.


def _allocate_lagrangian_work(state: SolverState) -> float | None:
    """Leave most extra effort to the SDP bound where that makes the steadier progress."""
    sufficient_gap = _SUFFICIENT_GAP * min(WORK_PER_EFFORT / state.total_work, 1)
    is_close = state.bound.value > (1 - sufficient_gap) * state.incumbent.cost
    prefers_parts = is_pricing_unreliable(state) and can_afford_parts(state)
    if (is_close or prefers_parts) and not LAGRANGIAN_BOUND.can_prove(state):
        return None
    work_limit = LAGRANGIAN_BOUND.allocate_work(state)
    if work_limit is None or work_limit <= WORK_PER_EFFORT or not is_sdp_competitive(state):
        return work_limit
    return WORK_PER_EFFORT + _LAGRANGIAN_EXTRA_WORK_FRACTION * (work_limit - WORK_PER_EFFORT)


def _allocate_fallback_work(state: SolverState) -> float | None:
    """Skip the local search where the Lagrangian bound or the coreset search does its job."""
    if any(method.allocate_work(state) is not None for method in (LAGRANGIAN_BOUND, PARTS_BOUND)):
        return None
    return allocate_local_search_work(state)


_FALLBACK_LOCAL_SEARCH = BoundMethod(
    allocate_work=_allocate_fallback_work,
    run=lambda state, work_limit: improve_incumbent(state, state.incumbent.codes, work_limit),
)
# The parts give no hint of a better clustering, so a search precedes them.
_CORESET_SEARCH = BoundMethod(
    allocate_work=lambda state: (
        None
        if PARTS_BOUND.allocate_work(state) is None
        else state.remaining_work * _CORESET_WORK_FRACTION
    ),
    run=run_coreset_search,
)

# In order of execution, fastest first.
BOUND_METHODS: tuple[BoundMethod, ...] = (
    EARLY_BRANCH_AND_BOUND,
    DYNAMIC_PROGRAMMING,
    SPECTRAL_BOUND,
    SUBSPACE_BOUND,
    replace(LAGRANGIAN_BOUND, allocate_work=_allocate_lagrangian_work),
    _FALLBACK_LOCAL_SEARCH,
    _CORESET_SEARCH,
    PARTS_BOUND,
    SDP_BOUND,
    LATE_BRANCH_AND_BOUND,
)


def run_solver(state: SolverState) -> None:
    """Run the bound methods in order, until optimality is proven or the budget is spent.

    The incumbent's inertia sets the methods' numerical scale, so a pass that halves it is repeated.
    """
    pass_inertia = math.inf
    while state.remaining_work > 0 and state.incumbent.cost < pass_inertia / 2:
        pass_inertia = state.incumbent.cost
        state.start_pass()
        for method in BOUND_METHODS:
            if state.is_converged:
                return
            work_limit = method.allocate_work(state)
            if work_limit is not None:
                method.run(state, work_limit)


def can_prove_optimality(clustering: Clustering, effort: float) -> bool:
    """Return whether any method could raise the bound to the optimum within `effort`."""
    state = SolverState(Answer(clustering, clustering), effort)
    # The last methods are asked first, because they can answer without computing the projection.
    return any(method.can_prove(state) for method in reversed(BOUND_METHODS))
