"""The sum of bounds on a few principal axes and on the residual, for tables with narrow axes.

Let a transform T of shape (dim, d) satisfy T Tᵀ ⪯ I, and let R Rᵀ ⪯ I − T Tᵀ. Every clustering's
inertia on X is then at least its inertia on X T plus its inertia on X R, so lower bounds on the two
add up. X T has few columns, which suits the exact methods. X R gets the spectral bound, or the
SDP bound on parts if it holds much of the inertia.

The spectral bound gives up the k − 1 largest variances of X R. So R takes from each leading axis as
much variance as the widest residual axis has: those count among the k − 1, and X T hardly shrinks.
"""

from collections.abc import Callable
from typing import NamedTuple, override

import numpy as np

from wgk.certification.answer import Answer, LowerBound
from wgk.certification.bounds.decomposition.parts import run_parts_bound
from wgk.certification.bounds.dynamic_programming import DYNAMIC_PROGRAMMING
from wgk.certification.bounds.interface import BoundMethod, MethodDescription
from wgk.certification.bounds.lagrangian.bound import LAGRANGIAN_BOUND, estimate_max_reliable_dim
from wgk.certification.bounds.local_search import improve_incumbent
from wgk.certification.bounds.precision import EPS
from wgk.certification.bounds.projection import PcaProjection, estimate_projection_work
from wgk.certification.bounds.state import WORK_PER_EFFORT, SolverState
from wgk.core.clustering import Clustering
from wgk.core.limits import MAX_MATRIX_POINTS
from wgk.core.validation import FloatArray
from wgk.core.weighted_clustering import WeightedClustering
from wgk.kmeans.local_search import (
    compute_weighted_centroids,
)

SUBSPACE_KEY = "subspace"
_MIN_POINTS = 2000  # Smaller tables are not aggregated, so narrow axes cost little there.
_MAX_SUBSPACE_DIM = 8  # Past this, even narrow axes make the pricing solver's boxes too large.
# The gap that the Lagrangian bound is expected to leave on a large table at effort=1.
_PLANAR_GAP = 0.002
_GAP_FACTOR_PER_DIM = 3  # Per effective dimension.
# An axis with this standard deviation counts as a full dimension. It is half of the usual value,
# because an unfinished pricing run gives a useless bound, and narrow axes often have heavy tails.
_FULL_AXIS_DEVIATION = 0.25
# The gaps that the SDP bound is expected to leave instead, on all the points at once and on parts.
_FULL_SDP_GAP = 0.02
_PARTS_SDP_GAP = 0.09  # Set low, because the expected gap of a lossy split is optimistic.
_MAX_SPECTRAL_LOSS = (
    0.015  # If the split loses more of the inertia, the residual gets the SDP bound.
)
_SDP_LOSS_FACTOR = 0.45  # That leaves about this fraction of the loss.
_WORK_FRACTION = 0.9  # The rest is kept for the SDP bound on all the axes, in case pricing fails.
_RESIDUAL_WORK_FRACTION = 0.25
_LOCAL_SEARCH_WORK_FRACTION = 0.05


class SubspaceSplit(NamedTuple):
    """The points on a subspace, and the bound on the residual.

    Attributes
    ----------
    transform : array of shape (dim, subspace_dim)
    projection : PcaProjection
        Holds the centred points times `transform`, and converts the sum of the two bounds.
    residual_points : array of shape (n, dim)
    residual_bound : float
        The spectral bound of `residual_points`.
    """

    transform: FloatArray
    projection: PcaProjection
    residual_points: FloatArray
    residual_bound: float


class _NestedState(SolverState):
    """The state for other coordinates of the rows of `parent`, to which it charges its work."""

    def __init__(
        self,
        parent: SolverState,
        points: FloatArray,
        work_limit: float,
        submit_bound: Callable[[LowerBound], None] = lambda bound: None,
    ) -> None:
        incumbent = parent.incumbent
        clustering = (
            WeightedClustering(points, incumbent.codes, incumbent.weights)
            if incumbent.is_weighted
            else Clustering(points, incumbent.codes)
        )
        super().__init__(Answer(clustering, clustering), work_limit / WORK_PER_EFFORT)
        self._parent = parent
        self._submit_bound = submit_bound

    @override
    def charge_work(self, work: float) -> None:
        super().charge_work(work)
        self._parent.charge_work(work)

    @override
    def update_bound(self, bound: LowerBound) -> None:
        super().update_bound(bound)
        self._submit_bound(self.bound)


def split_subspace(clustering: Clustering, subspace_dim: int) -> SubspaceSplit:
    """Split the points between their first `subspace_dim` principal axes and the residual."""
    weights = clustering.weights
    points = clustering.coordinates - clustering.coordinates[weights.argmax()]
    input_norm = 2 * float(np.sqrt(np.einsum("ij,ij->i", points, points) @ weights))
    points -= weights @ points / weights.sum()
    scatters, axes = np.linalg.eigh((points.T * weights) @ points)
    scatters = scatters[::-1].clip(min=0)
    axes = axes[:, ::-1]
    residual_fractions = _compute_residual_fractions(scatters, subspace_dim)
    transform = (axes * np.sqrt(1 - residual_fractions))[:, :subspace_dim]
    residual_transform = axes * np.sqrt(residual_fractions)

    dim = len(axes)
    joint_transform = np.column_stack([transform, residual_transform])
    stretch = np.linalg.norm(joint_transform @ joint_transform.T - np.eye(dim))

    def project_points(matrix: FloatArray) -> PcaProjection:
        return PcaProjection(
            points=points @ matrix,
            weights=weights,
            inertia_scale=1.0,
            input_norm=input_norm,
            input_dim=dim,
            max_stretch=float(stretch + (2 * dim**2 + clustering.n) * EPS),
            distortion=0.0,
        )

    residual = project_points(residual_transform)
    residual_bound = max(residual.bound_residual_scatter(clustering.k - 1), 0.0)
    return SubspaceSplit(transform, project_points(transform), residual.points, residual_bound)


def run_subspace_bound(state: SolverState, subspace_dim: int, work_limit: float) -> None:
    """Run the exact methods on `subspace_dim` principal axes, and add the residual's bound."""
    setup_work = 2 * estimate_projection_work(state.incumbent)
    if setup_work > work_limit / 2:
        return
    local_search_work = work_limit * _LOCAL_SEARCH_WORK_FRACTION
    stop_at_work = state.remaining_work - work_limit + local_search_work
    state.charge_work(setup_work)
    split = split_subspace(state.incumbent, subspace_dim)
    residual_bound = _bound_residual(state, split, work_limit * _RESIDUAL_WORK_FRACTION)

    def submit_bound(bound: LowerBound) -> None:
        if bound.method is None:
            return
        evidence = {
            "transform": split.transform,
            "subspace_method": bound.method,
            "subspace_bound": bound.value,
            "subspace_evidence": bound.evidence,
            "residual_bound": residual_bound,
        }
        value = split.projection.convert_bound(bound.value + residual_bound)
        state.update_bound(LowerBound(value, SUBSPACE_KEY, evidence))

    subspace_state = _NestedState(
        state, split.projection.points, state.remaining_work - stop_at_work, submit_bound
    )
    if subspace_state.incumbent.cost == 0:
        return
    for method in (DYNAMIC_PROGRAMMING, LAGRANGIAN_BOUND):
        if not subspace_state.is_converged and method.allocate_work(subspace_state) is not None:
            method.run(subspace_state, subspace_state.remaining_work)
    improve_incumbent(state, subspace_state.incumbent.codes, local_search_work)


def _bound_residual(state: SolverState, split: SubspaceSplit, work_limit: float) -> float:
    """Return a lower bound on the optimum of the residual points."""
    residual_state = _NestedState(state, split.residual_points, work_limit)
    spectral_loss = residual_state.incumbent.cost - split.residual_bound
    if spectral_loss > _MAX_SPECTRAL_LOSS * state.incumbent.cost:
        # The parts are balanced on a clustering, which should suit the residual.
        improve_incumbent(residual_state, state.incumbent.codes, work_limit / 8)
        if not residual_state.is_converged:
            run_parts_bound(residual_state, residual_state.remaining_work)
    return max(split.residual_bound, residual_state.bound.value)


def _compute_residual_fractions(scatters: FloatArray, subspace_dim: int) -> FloatArray:
    """Return the fraction of each axis's scatter that goes to the residual. `scatters` descend."""
    level = scatters[subspace_dim] if subspace_dim < len(scatters) else 0.0
    return np.divide(level, scatters, out=np.ones(len(scatters)), where=scatters > level)


def _choose_subspace_dim(state: SolverState) -> int | None:
    """Return the number of axes with the least expected gap, or None if a split would not help."""
    incumbent = state.incumbent
    if incumbent.n <= _MIN_POINTS or not 2 < (incumbent.dim or 0) < incumbent.n:
        return None
    projection = state.projection
    if projection is None:
        return None
    points = projection.points
    weights = projection.weights
    dim = points.shape[1]
    if dim <= _MAX_SUBSPACE_DIM and LAGRANGIAN_BOUND.can_prove(state):
        return None
    scatters = np.einsum("ij,ij,i->j", points, points, weights)
    centroids = compute_weighted_centroids(points, weights, incumbent.codes)
    inertias = scatters - np.bincount(incumbent.codes, weights) @ centroids**2
    max_effective_dim = estimate_max_reliable_dim(state)
    effort = state.total_work / WORK_PER_EFFORT

    def estimate_gap(subspace_dim: int) -> float:
        fractions = _compute_residual_fractions(scatters, subspace_dim)
        residual_bound = (scatters * fractions)[incumbent.k - 1 :].sum()
        split_loss = (inertias @ fractions - residual_bound) / weights.sum()
        if split_loss > _MAX_SPECTRAL_LOSS:
            split_loss = max(split_loss * _SDP_LOSS_FACTOR, _MAX_SPECTRAL_LOSS)
        deviations = np.sqrt(scatters * (1 - fractions) / weights.sum())
        effective_dim = np.minimum(deviations / _FULL_AXIS_DEVIATION, 1).sum()
        if effective_dim > max_effective_dim:
            return np.inf
        subspace_gap = _PLANAR_GAP * _GAP_FACTOR_PER_DIM ** (effective_dim - 2) / effort**0.5
        return float(split_loss + (subspace_gap if subspace_dim > 1 else 0))

    best_dim = min(range(1, min(dim, _MAX_SUBSPACE_DIM) + 1), key=estimate_gap)
    sdp_gap = _PARTS_SDP_GAP
    if incumbent.n <= MAX_MATRIX_POINTS:
        sdp_gap = min(_FULL_SDP_GAP / effort**0.5, sdp_gap)
    return best_dim if best_dim < dim and estimate_gap(best_dim) < sdp_gap else None


def _run_on_chosen_subspace(state: SolverState, work_limit: float) -> None:
    if subspace_dim := _choose_subspace_dim(state):
        run_subspace_bound(state, subspace_dim, work_limit)


SUBSPACE_BOUND = BoundMethod(
    allocate_work=lambda state: state.remaining_work * _WORK_FRACTION,
    run=_run_on_chosen_subspace,
    descriptions={
        SUBSPACE_KEY: MethodDescription(
            "Subspace bound",
            "The inertia is a sum over orthogonal directions, so a bound on the main principal axes"
            " and a bound on the remaining directions add up.",
            "Pythagoras' theorem, with the spectral bound of Zha and others, 2001",
        )
    },
)
