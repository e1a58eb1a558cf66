"""The SDP bound on a large table, as a sum over balanced parts.

Given any k centroids, the inertia is the sum of the parts' weighted inertias about those centroids,
each of which is at least that part's optimum.
"""

import numpy as np

from wgk.certification.answer import LowerBound
from wgk.certification.bounds.decomposition.part_solver import PartSolver, estimate_part_work
from wgk.certification.bounds.decomposition.partition import (
    compute_influences,
    compute_own_distances,
    count_copies,
    split_into_parts,
)
from wgk.certification.bounds.interface import BoundMethod
from wgk.certification.bounds.precision import EPS
from wgk.certification.bounds.sdp.bound import SDP_KEY
from wgk.certification.bounds.state import WORK_PER_EFFORT, SolverState
from wgk.core.clustering import Clustering
from wgk.core.limits import MAX_MATRIX_POINTS

_PART_SIZES = range(64, 2049, 32)
_MIN_POINTS_PER_CLUSTER = 6  # On average in a part. Fewer would give a very weak bound.
_USEFUL_POINTS_PER_CLUSTER = 30
# A part size is chosen only if it can afford one iteration for each 80 rows above 400.
_POINTS_WITHOUT_ITERATION = 400
_POINTS_PER_ITERATION = 80
# The first part has no warm start, so it gets more work than the others.
_FIRST_PART_WORK_FACTOR = 2.5
_MIN_FIRST_PART_WORK_FRACTION = 0.01
_SETUP_WORK_PER_COORDINATE = 80  # For the residuals, and about ten levels of bisection.
_ATTAINABLE_GAP = 0.04  # At effort=1, the parts seldom give a smaller gap than this.
_CUTS_WORK_PER_POINT = 4e6  # With more work than this, the SDP bound with cuts may get further.


def run_parts_bound(state: SolverState, work_limit: float, part_size: int | None = None) -> None:
    """Bound every part within `work_limit`. `part_size` defaults to the largest affordable one."""
    clustering = state.incumbent
    points = clustering.coordinates
    n, dim = points.shape
    stop_at_work = state.remaining_work - work_limit
    setup_work = points.size * _SETUP_WORK_PER_COORDINATE
    if part_size is None and _choose_part_size(clustering, n, work_limit - setup_work) is None:
        return
    state.charge_work(setup_work)
    own_distances = compute_own_distances(clustering)
    influences = compute_influences(own_distances, clustering.weights, clustering.codes)
    max_copy_count = int(count_copies(influences, n).sum())
    part_size = part_size or _choose_part_size(clustering, max_copy_count, work_limit - setup_work)
    if part_size is None:
        return
    part_count = -(-max_copy_count // part_size)
    parts = split_into_parts(
        points, clustering.codes, count_copies(influences, part_count), part_count
    )
    copy_weights = clustering.weights / np.bincount(parts.ravel())

    solver = PartSolver(clustering, own_distances, part_count, state.charge_work)
    lower_bound = 0.0
    first_weight = max(_FIRST_PART_WORK_FACTOR, _MIN_FIRST_PART_WORK_FRACTION * part_count)
    for index, rows in enumerate(parts):
        weight = 1 if index else first_weight
        part_work = (
            (state.remaining_work - stop_at_work) * weight / (part_count - index - 1 + weight)
        )
        lower_bound += solver.bound_part(rows, copy_weights[rows], part_work)
    rounding_factor = 1 - (part_count + dim + 16) * EPS
    state.update_bound(LowerBound(lower_bound * rounding_factor, SDP_KEY))


def _choose_part_size(clustering: Clustering, copy_count: int, work_limit: float) -> int | None:
    """Return the largest part size that `work_limit` allows, or None if there is none."""
    for size in reversed(_PART_SIZES):
        iteration_count = max(size - _POINTS_WITHOUT_ITERATION, 0) // _POINTS_PER_ITERATION
        part_work = estimate_part_work(min(size, copy_count), iteration_count, clustering)
        is_affordable = -(-copy_count // size) * part_work <= work_limit
        if is_affordable and size >= _MIN_POINTS_PER_CLUSTER * clustering.k:
            return size
    return None


def can_afford_parts(state: SolverState) -> bool:
    """Return whether the parts apply, and are large enough for a useful bound."""
    clustering = state.incumbent
    if _allocate_work(state) is None:
        return False
    part_size = _choose_part_size(clustering, clustering.n, state.remaining_work) or 0
    return part_size >= _USEFUL_POINTS_PER_CLUSTER * clustering.k


def _allocate_work(state: SolverState) -> float | None:
    clustering = state.incumbent
    if clustering.distances is not None or clustering.n <= MAX_MATRIX_POINTS:
        return None
    attainable_gap = _ATTAINABLE_GAP * min(WORK_PER_EFFORT / state.total_work, 1) ** 0.25
    if state.bound.value >= (1 - attainable_gap) * clustering.cost:
        return None
    can_afford_cuts = state.remaining_work > _CUTS_WORK_PER_POINT * clustering.n
    return state.remaining_work * (1 / 3 if can_afford_cuts else 1)


PARTS_BOUND = BoundMethod(allocate_work=_allocate_work, run=run_parts_bound)
