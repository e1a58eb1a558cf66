"""The Lagrangian bound as a solver method: when it applies, and how the points are aggregated."""

import math

import numpy as np

from wgk.certification.bounds.interface import BoundMethod, MethodDescription
from wgk.certification.bounds.lagrangian.aggregation import Aggregates, aggregate_points
from wgk.certification.bounds.lagrangian.column_generation import (
    ENUMERATION_KEY,
    ColumnGeneration,
)
from wgk.certification.bounds.lagrangian.evidence import LAGRANGIAN_KEY
from wgk.certification.bounds.lagrangian.primal_heuristic import PrimalHeuristic
from wgk.certification.bounds.lagrangian.sparse_column_generation import (
    run_sparse_column_generation,
)
from wgk.certification.bounds.projection import PcaProjection
from wgk.certification.bounds.sdp.bound import MAX_TIGHT_SDP_POINTS
from wgk.certification.bounds.state import WORK_PER_EFFORT, SolverState
from wgk.core.limits import MAX_MATRIX_POINTS
from wgk.core.validation import FloatArray

# The master problem has one dual per aggregate. Its size is limited by the work and the memory.
_MASTER_WORK_PER_AGGREGATE = 1e5  # Over all iterations.
_MAX_MASTER_PAIRS = 1e6  # Aggregates × k.
_MASTER_SIZE_RANGE = (4000, 20_000)  # The size limit is clipped to this range.
_COARSEST_LEVEL_SIZE = 2000  # Column generation starts at this size, where iterations are fast.
_COARSEST_AGGREGATES_PER_CLUSTER = 40  # But it needs this many to resolve each cluster.
_COARSENING_FACTOR = 6  # The ratio between the sizes of consecutive levels.

# With this many clusters and aggregates × k, the sparse master problem goes first.
_MIN_SPARSE_K = 25
_MIN_SPARSE_PAIRS = 100_000
_MAX_SPARSE_DIM = 8  # Its neighbour searches need few columns.
_NEWTON_WORK_FACTOR = (
    1200  # Times aggregates × k²: the work in which Newton steps may reach a proof.
)
_SPARSE_WORK_FRACTION = 0.25  # If that is affordable, the rest is kept for them.
_MIN_DENSE_WORK_PER_PAIR = 15_000  # With less left afterwards, Newton steps would not catch up.

# The pricing solver runs on the finest level, which may be larger than the master problem.
_PRICING_WORK_PER_AGGREGATE = 2e5  # With up to 4 clusters. With more, each box has fewer points.
_MAX_PRICING_AGGREGATES = 200_000
_MAX_PRICING_PAIRS = 4_000_000  # Aggregates × k.

_MAX_EFFECTIVE_DIM = 6.3  # That the pricing solver can handle at effort=1, on up to 200 points.
_WORK_FACTOR_PER_DIM = 5  # Each further dimension multiplies its work by about this much.
_SIZE_FACTOR_PER_DIM = 8  # This many times the points cost as much as one dimension.
_REFERENCE_K = 10
_K_FACTOR_PER_DIM = 2.5  # And this many times fewer clusters than that save one.
_ALWAYS_APPLICABLE_DIM = 3  # Up to here the method is tried at any effort.
_MAX_FULL_BUDGET_DIM = 3.5  # Below this, the SDP bound adds nothing on large data.
_SHARED_WORK_FRACTION = 0.85  # Otherwise the rest of the work is kept for the SDP bound.
# On a large table where pricing may not finish, more is kept for the SDP bound on parts.
_UNRELIABLE_WORK_FRACTION = 0.5


def run_lagrangian_bound(state: SolverState, projection: PcaProjection, work_limit: float) -> None:
    """Aggregate the projected points, and raise the lower bound by column generation."""
    n, dim = projection.points.shape
    setup_work = n * (150 + 40 * dim)  # Per point: sorting its hash, and passes over each column.
    if setup_work > work_limit:
        return
    state.charge_work(setup_work)
    k = state.incumbent.k
    max_master_size = _compute_max_master_size(work_limit, k)
    levels = _build_aggregation_levels(
        projection.points, state.incumbent.weights, k, work_limit, max_master_size
    )
    work_limit -= setup_work
    stop_at_work = state.remaining_work - work_limit
    can_fit_points = not levels[0].scatter and len(levels[0]) <= _compute_max_master_size(
        work_limit, k
    )
    last_level = 0 if can_fit_points else min(1, len(levels) - 1)

    sparse_master = None
    has_many_pairs = k >= _MIN_SPARSE_K and len(levels[last_level]) * k >= _MIN_SPARSE_PAIRS
    if has_many_pairs and dim <= _MAX_SPARSE_DIM:
        levels = levels[: last_level + 1]
        can_newton_converge = work_limit > _NEWTON_WORK_FACTOR * len(levels[-1]) * k**2
        sparse_work = work_limit * (_SPARSE_WORK_FRACTION if can_newton_converge else 1)
        sparse_master = run_sparse_column_generation(state, projection, levels, sparse_work)
    heuristic = PrimalHeuristic(state, projection.points, levels[0])
    if len(levels[-1]) <= k or not state.incumbent.cost:
        return
    if sparse_master:
        work_limit = state.remaining_work - stop_at_work
        if work_limit < _MIN_DENSE_WORK_PER_PAIR * len(levels[-1]) * k:
            return
    generation = ColumnGeneration(state, projection, levels, last_level, heuristic, work_limit)
    if sparse_master:
        used_centers = sparse_master.candidate_centers[sparse_master.center_fractions > 0]
        generation.start_from(sparse_master.duals, used_centers)
    generation.run()


def _compute_max_master_size(work_limit: float, k: int) -> int:
    """Return how many distinct points can each have a dual of their own, as a proof requires."""
    affordable_size = min(work_limit / _MASTER_WORK_PER_AGGREGATE, _MAX_MASTER_PAIRS / k)
    return int(np.clip(affordable_size, *_MASTER_SIZE_RANGE))


def _build_aggregation_levels(
    points: FloatArray, weights: FloatArray, k: int, work_limit: float, max_master_size: int
) -> list[Aggregates]:
    """Return ever coarser aggregates. The first level holds the distinct points, if they fit."""
    affordable_size = work_limit / _PRICING_WORK_PER_AGGREGATE * max(k / 4, 1)
    finest_size = int(min(affordable_size, _MAX_PRICING_AGGREGATES, _MAX_PRICING_PAIRS / k))
    coarsest_size = min(
        max(_COARSEST_LEVEL_SIZE, _COARSEST_AGGREGATES_PER_CLUSTER * k), max_master_size
    )
    levels = [aggregate_points(points, weights, max(finest_size, max_master_size))]
    while len(level := levels[-1]) > coarsest_size:
        next_size = max(len(level) // _COARSENING_FACTOR, coarsest_size // 2)
        levels.append(aggregate_points(level.means, level.weights, next_size))
    return levels


def estimate_max_reliable_dim(state: SolverState) -> float:
    """Estimate the effective dimension that pricing can finish in the remaining work."""
    incumbent = state.incumbent
    size_penalty = math.log(min(incumbent.n, _MAX_PRICING_AGGREGATES) / 200, _SIZE_FACTOR_PER_DIM)
    cluster_bonus = math.log(max(_REFERENCE_K / incumbent.k, 1), _K_FACTOR_PER_DIM)
    return _compute_max_dim(max(state.remaining_work, 1), size_penalty - cluster_bonus)


def is_pricing_unreliable(state: SolverState) -> bool:
    """Return whether a large table has too many dimensions for pricing to be likely to finish."""
    return (
        state.incumbent.n > MAX_MATRIX_POINTS
        and state.projection is not None
        and state.projection.effective_dim > estimate_max_reliable_dim(state)
    )


def _compute_max_dim(work: float, penalty: float) -> float:
    effort_bonus = math.log(work / WORK_PER_EFFORT, _WORK_FACTOR_PER_DIM)
    return max(_MAX_EFFECTIVE_DIM - penalty + effort_bonus, _ALWAYS_APPLICABLE_DIM)


def _get_applicable_projection(state: SolverState) -> PcaProjection | None:
    """Return the projection, if its effective dimension is low enough for the budget."""
    projection = state.projection
    if projection is None:
        return None
    # With separated clusters, pricing finishes on any number of points.
    size_penalty = np.clip(math.log(len(projection.points) / 200, _SIZE_FACTOR_PER_DIM), 0, 1)
    max_dim = _compute_max_dim(state.total_work, size_penalty)
    return projection if projection.effective_dim <= max_dim else None


def _allocate_work(state: SolverState) -> float | None:
    projection = _get_applicable_projection(state)
    if projection is None:
        return None
    if is_pricing_unreliable(state):
        return state.remaining_work * _UNRELIABLE_WORK_FRACTION
    if projection.effective_dim < _MAX_FULL_BUDGET_DIM and state.incumbent.n > MAX_TIGHT_SDP_POINTS:
        return state.remaining_work
    return state.remaining_work * _SHARED_WORK_FRACTION


def _run_on_state_projection(state: SolverState, work_limit: float) -> None:
    assert state.projection is not None
    run_lagrangian_bound(state, state.projection, work_limit)


def _can_prove(state: SolverState) -> bool:
    projection = _get_applicable_projection(state)
    if projection is None:
        return False
    distinct_count = len(np.unique(projection.points[:, 0]))
    return distinct_count <= _compute_max_master_size(state.total_work, state.incumbent.k)


LAGRANGIAN_BOUND = BoundMethod(
    allocate_work=_allocate_work,
    run=_run_on_state_projection,
    can_prove=_can_prove,
    descriptions={
        LAGRANGIAN_KEY: MethodDescription(
            "Lagrangian bound",
            "Each point gets a price (a dual variable), and a centroid collects each price less its"
            " squared distance to that point. No k centroids collect more than k times the maximum,"
            " and the rest of the prices is a lower bound on the inertia.",
            "du Merle, Hansen, Jaumard and Mladenović, 2000; Aloise, Hansen and Liberti, 2012",
        ),
        ENUMERATION_KEY: MethodDescription(
            "Reduced-cost enumeration",
            "The Lagrangian bound is so close to the inertia that only a few clusters could belong"
            " to a better clustering, and every combination of those is evaluated.",
            "Reduced-cost fixing, on the duals of du Merle and others, 2000",
        ),
    },
)
