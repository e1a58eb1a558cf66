"""The SDP bound, for high-dimensional points and for distance matrices.

For points, the lower bounds of disjoint subsets add up, so a large data set is split into subsets.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from wgk.certification.answer import LowerBound
from wgk.certification.bounds.branch_and_bound import MAX_BRANCH_AND_BOUND_POINTS
from wgk.certification.bounds.interface import BoundMethod, MethodDescription
from wgk.certification.bounds.precision import EPS
from wgk.certification.bounds.sdp.admm import estimate_iteration_work, estimate_typical_rank
from wgk.certification.bounds.sdp.branching import MAX_EVIDENCE_SIZE, BranchNode, iter_tree_bounds
from wgk.certification.bounds.sdp.relaxation import SdpRelaxation, estimate_bound_work
from wgk.certification.bounds.sdp.steps import round_solution, run_iteration_batch
from wgk.certification.bounds.state import WORK_PER_EFFORT, SolverState
from wgk.core.clustering import Clustering
from wgk.core.limits import MAX_MATRIX_POINTS
from wgk.core.validation import FloatArray, IntArray

SDP_KEY = "matrix"
MAX_TIGHT_SDP_POINTS = 400  # Up to this size, the bound can close a gap that other methods leave.
_MIN_COMPETITIVE_DIM = 3.5  # In fewer effective dimensions, the Lagrangian bound is the tighter.
_MIN_ITERATIONS = 40  # ADMM iterations that each subset must be able to afford.
_MIN_POINTS_PER_CLUSTER = 8  # On average in a subset. Fewer would give a very weak bound.
_MIN_SUBSET_SIZE = 100  # Below this the overhead dominates, so more subsets only add work.
_MIN_RELATIVE_GAIN = 3e-4  # A smaller gain per batch counts as a stall, at effort=1.
_MAX_STALLED_BATCHES = 2  # Consecutive stalls with cuts, after which a subset is finished.
_SQUARED_DISTANCE_CAP = 4  # In multiples of the inertia. No better cluster has so distant a pair.


def run_sdp_bound(state: SolverState, work_limit: float) -> None:
    """Raise the lower bound until it stalls or `work_limit` is spent.

    Above the default effort, a relaxation of all the points goes on to branch where it stalls.
    """
    clustering = state.incumbent
    stop_at_work = state.remaining_work - work_limit
    subsets = _split_into_subsets(clustering, work_limit)
    has_all_points = len(subsets) == 1
    includes_evidence = sum(len(indices) ** 2 for indices in subsets) <= MAX_EVIDENCE_SIZE
    rounding_factor = 1 - (len(subsets) + (clustering.dim or 0) + 4) * EPS
    distance_cap = _SQUARED_DISTANCE_CAP * clustering.cost
    finished_bound = 0.0
    finished_evidence: list[dict[str, Any]] = []

    for subset_index, indices in enumerate(subsets):
        state.charge_work(_estimate_setup_work(len(indices), clustering.dim))
        relaxation, part = _build_relaxation(clustering, indices, distance_cap)
        root = BranchNode(relaxation, includes_evidence)
        subset_work = (state.remaining_work - stop_at_work) / (len(subsets) - subset_index)
        bounds = _iter_root_bounds(state, root, state.remaining_work - subset_work, has_all_points)
        if has_all_points and state.total_work > WORK_PER_EFFORT:
            bounds = chain(bounds, iter_tree_bounds(state, root, stop_at_work))
        for subset_bound, has_evidence in bounds:
            evidence = {}
            if has_evidence:
                parts = [*finished_evidence, part | root.build_evidence()]
                evidence = {"parts": parts, "largest_squared": distance_cap}
            lower_bound = (finished_bound + subset_bound) * rounding_factor
            state.update_bound(LowerBound(lower_bound, SDP_KEY, evidence))
        if root.bound:
            finished_bound += root.bound
            finished_evidence.append(part | root.build_evidence())


def _build_relaxation(
    clustering: Clustering, indices: IntArray, distance_cap: float
) -> tuple[SdpRelaxation, dict[str, Any]]:
    """Return the relaxation of the rows `indices`, and the evidence that identifies its points.

    Some optimal clustering keeps duplicate points together, so they become one weighted point.
    """
    part: dict[str, Any] = {"rows": indices}
    weights = clustering.weights[indices]
    if clustering.distances is None:
        _, first_indices, groups = np.unique(
            clustering.coordinates[indices], axis=0, return_index=True, return_inverse=True
        )
        if clustering.k < len(first_indices) < len(indices):
            part["groups"] = groups
            weights = np.bincount(groups, weights).astype(float)
            indices = indices[first_indices]
    squared_distances = _compute_capped_squared_distances(clustering, indices, distance_cap)
    codes = clustering.codes[indices]
    return SdpRelaxation(squared_distances, codes, clustering.k, weights, part.get("groups")), part


def _iter_root_bounds(
    state: SolverState, root: BranchNode, stop_at_work: float, has_all_points: bool
) -> Iterator[tuple[float, bool]]:
    """Yield increasing bounds for one subset, as `iter_tree_bounds` does, without branching.

    Cuts are added once plain ADMM slows down.
    """
    relaxation = root.relaxation
    assert relaxation is not None
    uses_cuts = False
    stalled_batches = 0
    effort_factor = min(WORK_PER_EFFORT / state.total_work, 1)
    min_gain = _MIN_RELATIVE_GAIN * relaxation.initial_inertia * effort_factor

    while stalled_batches < _MAX_STALLED_BATCHES and not state.is_converged:
        lower_bound = run_iteration_batch(state, relaxation, stop_at_work, uses_cuts)
        if lower_bound is None:
            break
        gain = lower_bound - root.bound
        root.record_bound(lower_bound)
        if gain > 0:
            yield root.bound, root.includes_evidence
        upper_bound = state.incumbent.cost if has_all_points else relaxation.initial_inertia
        gap = upper_bound - root.bound
        if uses_cuts:
            stalled_batches = 0 if gain > min(min_gain, gap / 5) else stalled_batches + 1
        elif root.bound and gain < gap / 2:
            uses_cuts = True
            if has_all_points and not state.is_converged:
                # A fifth of the work goes to rounding now, and the rest is kept for the cuts.
                round_solution(state, relaxation, (state.remaining_work - stop_at_work) / 5)
    root.bound_history.clear()  # These batches are shorter than those of the tree.
    if has_all_points and uses_cuts and not state.is_converged:
        round_solution(state, relaxation, state.remaining_work - stop_at_work)


def _estimate_setup_work(n: float, dim: int | None) -> float:
    """Estimate building the n × n matrices: 25 per entry, and 0.5 more for each coordinate."""
    return n**2 * (25 + (dim or 0) / 2)


def _split_into_subsets(clustering: Clustering, work_limit: float) -> list[IntArray]:
    """Return the point indices of the fewest subsets that fit `work_limit`, stratified by cluster.

    The list is empty if no split fits.
    """
    n, k = clustering.n, clustering.k
    min_count = -(-n // MAX_MATRIX_POINTS)
    # Subset bounds add up only for Euclidean data, so a distance matrix is never split.
    max_count = max(n // (_MIN_POINTS_PER_CLUSTER * k), 1) if clustering.distances is None else 1
    for subset_count in range(min_count, max_count + 1):
        size = n / subset_count
        solve_work = _MIN_ITERATIONS * estimate_iteration_work(size, estimate_typical_rank(k))
        solve_work += 2 * estimate_bound_work(size)
        if subset_count * (solve_work + _estimate_setup_work(size, clustering.dim)) <= work_limit:
            order = np.random.RandomState(0).permutation(n)
            order = order[np.argsort(clustering.codes[order], kind="stable")]
            return [np.sort(order[start::subset_count]) for start in range(subset_count)]
        if size < _MIN_SUBSET_SIZE:
            break
    # A few iterations on all the points still give a bound, if it can be evaluated.
    is_affordable = n <= MAX_MATRIX_POINTS and 3 * estimate_bound_work(n) < work_limit
    return [np.arange(n)] if is_affordable else []


def _compute_capped_squared_distances(
    clustering: Clustering, indices: IntArray, cap: float
) -> FloatArray:
    """Return the subset's squared distances, at most `cap`. Lowering one keeps the bound valid."""
    if clustering.distances is not None:
        squared_distances = clustering.distances**2
    else:
        points = clustering.coordinates[indices]
        squared_distances = cdist(points, points, "sqeuclidean")
    return np.minimum(squared_distances, cap, out=squared_distances)


def is_sdp_competitive(state: SolverState) -> bool:
    """Return whether one relaxation can take all the points, in more than a few dimensions."""
    return state.incumbent.n <= MAX_MATRIX_POINTS and (
        state.projection is None or state.projection.effective_dim >= _MIN_COMPETITIVE_DIM
    )


def _get_attainable_gap(state: SolverState) -> float:
    """Return the relative gap below which the SDP bound seldom gets, at the state's effort."""
    n = state.incumbent.n
    if n <= MAX_TIGHT_SDP_POINTS:
        return 0.0
    if n > MAX_MATRIX_POINTS:
        return 0.03
    if not is_sdp_competitive(state):
        return 0.005
    return 0.005 * min(WORK_PER_EFFORT / state.total_work, 1) ** 2


def _allocate_work(state: SolverState) -> float | None:
    n = state.incumbent.n
    if state.bound.value >= (1 - _get_attainable_gap(state)) * state.incumbent.cost:
        return None
    # On small data, half of the work is kept for branch and bound.
    return state.remaining_work * (0.5 if n <= MAX_BRANCH_AND_BOUND_POINTS else 1)


def _can_prove(state: SolverState) -> bool:
    """Return whether one relaxation takes all the points, which a proof requires."""
    clustering = state.incumbent
    if clustering.distances is not None:
        return True
    return len(_split_into_subsets(clustering, state.total_work)) == 1


SDP_BOUND = BoundMethod(
    allocate_work=_allocate_work,
    run=run_sdp_bound,
    can_prove=_can_prove,
    descriptions={
        SDP_KEY: MethodDescription(
            "SDP bound",
            "Semidefinite programming (SDP) lets a point belong partly to several clusters. No true"
            " clustering has lower inertia than the optimum of that easier problem.",
            "Peng and Wei, 2007",
        )
    },
)
