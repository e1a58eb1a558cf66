"""Repetitive branch and bound: the exact optimum for a few dozen points.

The inertia of a clustering is at least that of its first points plus the optimum of the remaining
points alone, so ever longer suffixes of the points are solved in turn. The inequality requires
Euclidean distances. The Euclidean repair provides them without changing the optimal clustering.
"""

import numpy as np
from numpy.typing import NDArray

from wgk.certification.answer import LowerBound
from wgk.certification.bounds.interface import BoundMethod, MethodDescription
from wgk.certification.bounds.precision import EPS
from wgk.certification.bounds.state import SolverState
from wgk.core.clustering import Clustering
from wgk.core.embedding import compute_spectrum
from wgk.core.validation import FloatArray, IntArray
from wgk.kmeans.improvement import fill_empty_clusters

BRANCH_AND_BOUND_KEY = "search"
MAX_BRANCH_AND_BOUND_POINTS = 60  # Beyond this the tree outgrows any budget.
_MAX_EARLY_POINTS = 12  # Up to this size it is faster than any other method, so it runs first.
_MAX_CHILD_NODES = 3_000_000  # Open nodes times k, which bounds the memory of one tree level.
_PRUNING_TOLERANCE = 1e-12  # A node that cannot improve by this relative amount is pruned.


def run_branch_and_bound(state: SolverState, work_limit: float) -> None:
    """Find the optimum and prove it. Nothing is reported if that exceeds `work_limit`."""
    clustering = state.incumbent
    n, k = clustering.n, clustering.k
    stop_at_work = state.remaining_work - work_limit
    squared_distances, repair_delta = _compute_euclidean_squared_distances(clustering)
    order = _order_farthest_first(squared_distances)
    squared_distances = squared_distances[np.ix_(order, order)]
    weights = clustering.weights[order]
    suffix_bounds = np.zeros(n + 1)  # Entry i bounds the inertia of points i, ..., n - 1.
    suffix_codes: IntArray = np.arange(k)

    for start in range(n - k - 1, -1, -1):
        suffix_distances = squared_distances[start:, start:]
        suffix_weights = weights[start:]
        candidates = [np.append(code, suffix_codes) for code in range(k)]
        candidates.append(clustering.codes[order][start:])
        upper_bound, best_index = min(
            (_compute_inertia(suffix_distances, suffix_weights, codes), index)
            for index, codes in enumerate(candidates)
        )
        suffix_codes = candidates[best_index]
        suffix_bounds[start] = upper_bound

        # Breadth-first search. Each row of `nodes` holds the codes of the points assigned so far.
        nodes = np.zeros((1, 1), dtype=np.int8)
        pair_sums = np.zeros((1, k))
        for depth in range(1, len(suffix_distances)):
            state.charge_work(_estimate_level_work(len(nodes), depth, k))
            if state.remaining_work < stop_at_work or len(nodes) * k > _MAX_CHILD_NODES:
                return
            child_bounds, added_sums = _expand_nodes(
                nodes, pair_sums, suffix_distances[depth, :depth], suffix_weights[: depth + 1]
            )
            child_bounds += suffix_bounds[start + depth + 1]
            is_open = child_bounds < upper_bound * (1 - _PRUNING_TOLERANCE)
            suffix_bounds[start] = child_bounds.min(where=~is_open, initial=suffix_bounds[start])
            parents, child_codes = np.nonzero(is_open)
            if not len(parents):
                break
            nodes = np.column_stack([nodes[parents], child_codes.astype(np.int8)])
            pair_sums = pair_sums[parents]
            pair_sums[np.arange(len(parents)), child_codes] += added_sums[parents, child_codes]
        else:
            suffix_bounds[start] = min(suffix_bounds[start], child_bounds.min())
            suffix_codes = nodes[child_bounds[is_open].argmin()].astype(np.intp)

    state.update_incumbent(fill_empty_clusters(suffix_codes[np.argsort(order)], k))
    relative_error_bound = 8 * (n + (clustering.dim or 0)) * EPS
    lower_bound = suffix_bounds[0] * (1 - relative_error_bound) - (n - k) * repair_delta / 2
    state.update_bound(LowerBound(lower_bound, BRANCH_AND_BOUND_KEY))


def _estimate_level_work(node_count: int, depth: int, k: int) -> int:
    """Estimate one tree level: overhead per call and per cluster, and a row scan per child."""
    return 40_000 + k * (6000 + node_count * (40 + 2 * depth))


def _compute_euclidean_squared_distances(clustering: Clustering) -> tuple[FloatArray, float]:
    """Return Euclidean squared distances of shape (n, n), and the constant added to each."""
    if clustering.distances is None:
        return clustering.compute_distance_matrix() ** 2, 0.0
    # Lowering a distance keeps the bound valid, and huge ones would dominate the rounding error.
    scale = np.sqrt(clustering.cost)
    capped_distances = np.minimum(clustering.distances, 10 * scale)
    spectrum = compute_spectrum(Clustering.from_unlabelled(capped_distances / scale, "precomputed"))
    repair_delta = (spectrum.delta + 4 * spectrum.tolerance) * clustering.cost
    return capped_distances**2 + repair_delta * (1 - np.eye(clustering.n)), repair_delta


def _order_farthest_first(squared_distances: FloatArray) -> list[int]:
    """Return a farthest-first traversal of the points, which lets poor nodes be pruned early."""
    order = [int(squared_distances.sum(axis=1).argmax())]
    while len(order) < len(squared_distances):
        nearest_distances = squared_distances[order].min(axis=0)
        nearest_distances[order] = -1
        order.append(int(nearest_distances.argmax()))
    return order


def _compute_inertia(squared_distances: FloatArray, weights: FloatArray, codes: IntArray) -> float:
    """Return the inertia of `codes`, of shape (m,), from squared distances of shape (m, m)."""
    member_weights = (codes[:, None] == codes) * weights
    row_means = (squared_distances * member_weights).sum(axis=1) / member_weights.sum(axis=1)
    return float(row_means @ weights / 2)


def _expand_nodes(
    nodes: NDArray[np.int8],
    pair_sums: FloatArray,
    new_point_distances: FloatArray,
    weights: FloatArray,
) -> tuple[FloatArray, FloatArray]:
    """Evaluate the assignment of the next point to each cluster, for every node.

    Parameters
    ----------
    nodes : array of shape (node_count, depth)
        The codes of the points assigned so far.
    pair_sums : array of shape (node_count, k)
        The weighted sum of squared distances over the pairs within each cluster.
    new_point_distances : array of shape (depth,)
        Squared distances from the next point to the assigned points.
    weights : array of shape (depth + 1,)
        Of the assigned points, and then of the next point.

    Returns
    -------
    inertias, added_sums : arrays of shape (node_count, k)
        The inertia of each child, and the increase of its cluster's entry in `pair_sums`.
    """
    k = pair_sums.shape[1]
    sizes = np.empty_like(pair_sums)
    added_sums = np.empty_like(pair_sums)
    summands = np.column_stack([weights[:-1], weights[:-1] * weights[-1] * new_point_distances])
    for code in range(k):
        sizes[:, code], added_sums[:, code] = ((nodes == code).astype(float) @ summands).T
    cluster_inertias = pair_sums / np.maximum(sizes, 1)
    other_inertias = cluster_inertias.sum(axis=1, keepdims=True) - cluster_inertias
    inertias = other_inertias + (pair_sums + added_sums) / (sizes + weights[-1])
    # Symmetry breaking: only the first empty cluster may be opened.
    inertias[np.arange(k) > nodes.max(axis=1, keepdims=True) + 1] = np.inf
    return inertias, added_sums


def _allocate_early_work(state: SolverState) -> float | None:
    return state.remaining_work if state.incumbent.n <= _MAX_EARLY_POINTS else None


def _allocate_late_work(state: SolverState) -> float | None:
    is_applicable = _MAX_EARLY_POINTS < state.incumbent.n <= MAX_BRANCH_AND_BOUND_POINTS
    return state.remaining_work if is_applicable else None


EARLY_BRANCH_AND_BOUND = BoundMethod(
    allocate_work=_allocate_early_work,
    run=run_branch_and_bound,
    descriptions={
        BRANCH_AND_BOUND_KEY: MethodDescription(
            "Branch and bound",
            "Every other clustering is evaluated, or ruled out by the inertia of its first points.",
            "Repetitive branch and bound",
        )
    },
)
LATE_BRANCH_AND_BOUND = BoundMethod(
    allocate_work=_allocate_late_work,
    run=run_branch_and_bound,
    can_prove=lambda state: state.incumbent.n <= MAX_BRANCH_AND_BOUND_POINTS,
)
