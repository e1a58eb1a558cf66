"""Reduced-cost enumeration, which closes a small duality gap.

A cluster S has the value V(S) = Σ λ − inertia(S), and a clustering's inertia is Σ λ less the values
of its k clusters. No value exceeds the maximum pricing objective, and the difference is the
cluster's reduced cost. In a clustering that is at least as good as the incumbent, the reduced costs
sum to at most the gap. If the gap is small, few clusters qualify, and every partition into them can
be evaluated.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from wgk.certification.bounds.lagrangian.aggregation import Aggregates
from wgk.certification.bounds.lagrangian.pricing import PricingSolver
from wgk.certification.bounds.precision import EPS
from wgk.core.validation import FloatArray, IntArray

type _BoolArray = NDArray[np.bool_]

_TARGET_UNDECIDED = 7  # Boxes are split until they have this few undecided points: 128 subsets.
_MAX_UNDECIDED = 16  # In a box that cannot be split: 65,536 subsets.
_MAX_CLUSTER_COUNT = 3000  # With more qualifying clusters, the exact cover search is too slow.


class EnumerationLimitError(Exception):
    """Raised when the enumeration exceeds a size limit or its work limit."""


def find_best_partition(
    aggregates: Aggregates,
    duals: FloatArray,
    max_objective: float,
    gap: float,
    k: int,
    charge_work: Callable[[float], None],
) -> tuple[IntArray, float] | None:
    """Return the codes and inertia of the best clustering whose reduced costs sum to at most `gap`.

    The result is None if there is no such clustering. `gap` must include the rounding error bound.
    `charge_work` may raise `EnumerationLimitError`.
    """
    clusters = _enumerate_clusters(aggregates, duals, max_objective, gap, charge_work)
    if not clusters:
        return None
    memberships = np.array([membership for membership, _ in clusters])
    inertias = np.array([inertia for _, inertia in clusters])
    reduced_costs = max_objective - (memberships @ (duals * aggregates.weights) - inertias)
    # Points that belong to exactly the same clusters need only one covering constraint.
    distinct_points = np.unique(np.packbits(memberships, axis=0), axis=1, return_index=True)[1]
    covers = _iter_exact_covers(
        memberships[:, distinct_points],
        reduced_costs,
        np.arange(len(clusters)),
        k,
        gap,
        charge_work,
    )
    best_cover = min(covers, key=lambda cover: inertias[cover].sum(), default=None)
    if best_cover is None:
        return None
    return memberships[best_cover].argmax(axis=0), float(inertias[best_cover].sum())


def _enumerate_clusters(
    aggregates: Aggregates,
    duals: FloatArray,
    max_objective: float,
    gap: float,
    charge_work: Callable[[float], None],
) -> list[tuple[_BoolArray, float]]:
    """Return the membership mask and inertia of every cluster with reduced cost within `gap`."""
    clusters: dict[bytes, tuple[_BoolArray, float]] = {}
    min_value = max_objective - gap
    scan_work = 10 * aggregates.means.size  # One pass over the coordinates.
    solver = PricingSolver(aggregates, duals, charge_work, activity_margin=gap)
    for position, undecided_indices in solver.iter_leaves(min_value, _TARGET_UNDECIDED):
        if len(undecided_indices) > _MAX_UNDECIDED:
            raise EnumerationLimitError
        # Call overhead, one scan, and 200 for each subset of the undecided points.
        charge_work(100_000 + scan_work + 2 ** len(undecided_indices) * 200)
        for membership in _iter_box_clusters(
            aggregates, duals, position, undecided_indices, min_value
        ):
            charge_work(5000 + len(aggregates))  # Building and hashing the mask.
            key = np.packbits(membership).tobytes()
            if key not in clusters:
                charge_work(20_000 + scan_work)  # Computing its inertia.
                clusters[key] = membership, _compute_cluster_inertia(aggregates, membership)
        if len(clusters) > _MAX_CLUSTER_COUNT:
            raise EnumerationLimitError
    return list(clusters.values())


def _iter_box_clusters(
    aggregates: Aggregates,
    duals: FloatArray,
    position: FloatArray,
    undecided_indices: IntArray,
    min_value: float,
) -> Iterator[_BoolArray]:
    """Yield the points active at `position`, with each subset of the undecided points.

    Only clusters whose value may reach `min_value` are yielded.
    """
    offsets = aggregates.means - position
    terms = duals - np.einsum("ij,ij->i", offsets, offsets)
    is_fixed_member = terms > 0
    is_fixed_member[undecided_indices] = False
    features = np.column_stack([offsets, terms, np.ones(len(terms))]) * aggregates.weights[:, None]
    undecided_count = len(undecided_indices)
    subsets = (np.arange(2**undecided_count)[:, None] >> np.arange(undecided_count)) & 1
    sums = features[is_fixed_member].sum(axis=0) + subsets @ features[undecided_indices]
    total_weights = sums[:, -1]
    values = sums[:, -2] + (sums[:, :-2] ** 2).sum(axis=1) / np.maximum(total_weights, 1)

    # These sums cancel far from `position`, so they only select the clusters to evaluate exactly.
    relative_error = 4 * (len(aggregates) + len(position) + 8) * EPS
    point_errors = relative_error * np.abs(features[:, -2] - 2 * duals * aggregates.weights)
    error_bound = point_errors[is_fixed_member].sum() + point_errors[undecided_indices].sum()
    for index in np.flatnonzero((values >= min_value - error_bound) & (total_weights > 0)):
        membership = is_fixed_member.copy()
        membership[undecided_indices] = subsets[index]
        yield membership


def _compute_cluster_inertia(aggregates: Aggregates, membership: _BoolArray) -> float:
    offsets = aggregates.means[membership]
    weights = aggregates.weights[membership]
    offsets -= offsets[0].copy()
    offsets -= weights @ offsets / weights.sum()
    return float(np.einsum("ij,ij->i", offsets, offsets) @ weights)


def _iter_exact_covers(
    memberships: _BoolArray,
    reduced_costs: FloatArray,
    cluster_indices: IntArray,
    k: int,
    max_total_cost: float,
    charge_work: Callable[[float], None],
) -> Iterator[list[int]]:
    """Yield each set of k clusters that covers every point once, within `max_total_cost`.

    `memberships` has shape (cluster_count, point_count), and `cluster_indices` maps its rows to
    `reduced_costs`. This is Knuth's Algorithm X.
    """
    charge_work(30_000 + 3 * memberships.size)  # Call overhead, and three passes over the mask.
    if k == 0 or memberships.size == 0:
        if k == 0 and memberships.shape[1] == 0:
            yield []
        return
    most_constrained_point = memberships.sum(axis=0).argmin()
    for row in np.flatnonzero(memberships[:, most_constrained_point]):
        is_covered = memberships[row]
        remaining_cost = max_total_cost - reduced_costs[cluster_indices[row]]
        is_disjoint = ~memberships[:, is_covered].any(axis=1)
        is_feasible = is_disjoint & (reduced_costs[cluster_indices] <= remaining_cost)
        for partial_cover in _iter_exact_covers(
            memberships[is_feasible][:, ~is_covered],
            reduced_costs,
            cluster_indices[is_feasible],
            k - 1,
            remaining_cost,
            charge_work,
        ):
            yield [int(cluster_indices[row]), *partial_cover]
