"""A primal-dual interior-point method that maximises the bound over fixed candidate centres.

The variables are the dual offsets, each between 0 and its maximum. A point's term at a candidate
is the hinge max(offset − breakpoint, 0). The hinges are smoothed, so the Newton matrix is diagonal
plus one rank-one term per candidate, and a step solves a system with one row per candidate. The
smoothing and the barrier shrink together with the barrier parameter, which is roughly the fraction
of the inertia that they take off the bound.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wgk.core.validation import FloatArray

_MAX_NEWTON_STEPS = 9  # Per solve. The candidates change afterwards, so more would be wasted.
_STEP_LENGTHS = 0.4 ** np.arange(10)  # Tried in turn by the backtracking line search.
_MAX_LEVEL_ITERATIONS = 30  # For the scalar Newton solve that makes the fractions sum to k.
_MAX_INITIAL_FRACTION = 0.05  # The primal value of a new candidate starts no higher.
_SETUP_WORK_PER_PAIR = 8  # Per candidate and point, for building the smoothed hinges.


class Iterate(NamedTuple):
    """The variables of the interior-point method."""

    dual_offsets: FloatArray  # (point_count,)
    center_fractions: FloatArray  # (candidate_count,): the primal solution; 0 for a new candidate.
    bound_multipliers: FloatArray | None  # (2, point_count): for the offsets' two bounds.


class _Evaluation(NamedTuple):
    objective: float
    slopes: FloatArray  # (candidate_count, point_count): each hinge's derivative, from 0 to 1.
    slacks: FloatArray  # (candidate_count,): the common level less each pricing objective.


@dataclass(eq=False)
class BarrierProblem:
    """The smoothed master problem at one barrier parameter.

    Parameters
    ----------
    breakpoints : array of shape (candidate_count, point_count)
        The dual offset above which a point is active at a candidate.
    max_offsets, weights : arrays of shape (point_count,)
    barrier_weights : array of shape (2, point_count)
        The weight of each offset's lower and upper barrier, relative to that of one candidate.
    k : int
    barrier_parameter : float
    charge_work : callable
    """

    breakpoints: FloatArray
    max_offsets: FloatArray
    weights: FloatArray
    barrier_weights: FloatArray
    k: int
    barrier_parameter: float
    charge_work: Callable[[float], None]

    def __post_init__(self) -> None:
        self._duality_gap = self.barrier_parameter * self.weights.sum()  # Inertia is 1 per point.
        self._mu = self._duality_gap / (len(self.breakpoints) + self.barrier_weights.sum())
        # A hinge is smoothed only within the offset's bounds, so that the pricing objective stays
        # exact at the incumbent's centroids.
        max_half_width = min(
            np.sqrt(self.barrier_parameter), self.barrier_parameter * len(self.max_offsets)
        )
        bound_distances = np.minimum(
            np.abs(self.breakpoints), np.abs(self.max_offsets - self.breakpoints)
        )
        self._half_widths = np.clip(bound_distances, 1e-13, max_half_width, out=bound_distances)
        self._smoothing_starts = self.breakpoints - self._half_widths
        self._curvatures = 0.5 / self._half_widths
        self.charge_work(self.breakpoints.size * _SETUP_WORK_PER_PAIR)

    def solve(self, start: Iterate, proximal_weights: FloatArray) -> Iterate:
        """Take damped Newton steps from `start`, until they gain little.

        `proximal_weights`, of shape (point_count,), penalise the squared distance from `start`.
        """
        offsets, fractions, multipliers = start
        self._initial_offsets = offsets
        self._proximal_weights = proximal_weights
        current = self._evaluate_objective(offsets)
        initial_fractions = np.minimum(self._mu / current.slacks, _MAX_INITIAL_FRACTION)
        fractions = np.where(fractions > 0, fractions, initial_fractions)
        if multipliers is None:
            multipliers = self._mu * self.barrier_weights / self._compute_bound_slacks(offsets)

        min_slacks = 1e-13 * self.max_offsets
        for step_index in range(_MAX_NEWTON_STEPS):
            offset_step, fraction_step, multiplier_step = self._compute_newton_step(
                offsets, fractions, multipliers, current
            )
            # No variable moves more than nine tenths of the way to a bound in one step.
            lower_limits = np.maximum(offsets / 10, min_slacks)
            upper_slacks = np.maximum((self.max_offsets - offsets) / 10, min_slacks)
            upper_limits = self.max_offsets - upper_slacks
            for step_length in _STEP_LENGTHS:
                new_offsets = np.clip(
                    offsets + step_length * offset_step, lower_limits, upper_limits
                )
                trial = self._evaluate_objective(new_offsets)
                if trial.objective < current.objective:
                    break
            else:
                break
            gain = current.objective - trial.objective
            offsets = new_offsets
            current = trial
            fractions = np.maximum(fractions + step_length * fraction_step, fractions / 10)
            multipliers = np.maximum(multipliers + step_length * multiplier_step, multipliers / 10)
            has_stalled = gain < self._duality_gap / 20 and step_length > 0.3
            if has_stalled or (step_index > 1 and step_length == 1):
                break
        return Iterate(offsets, fractions, multipliers)

    def _compute_bound_slacks(self, offsets: FloatArray) -> FloatArray:
        """Return each offset's distance to its lower and upper bound, of shape (2, point_count)."""
        return np.array([offsets, self.max_offsets - offsets])

    def _evaluate_objective(self, offsets: FloatArray) -> _Evaluation:
        """Evaluate the barrier objective, which is minimised."""
        # Call overhead, and 3 per candidate and point for the element-wise passes.
        self.charge_work(100_000 + self.breakpoints.size * 3)
        hinges = offsets - self._smoothing_starts
        slopes = hinges * self._curvatures
        np.clip(slopes, 0, 1, out=slopes)
        hinges -= slopes * self._half_widths
        hinges *= slopes
        pricing_objectives = hinges @ self.weights

        # Find the level above the maximum at which the centre fractions sum to k.
        deficits = pricing_objectives.max() - pricing_objectives
        level_offset = self._mu / self.k
        for _ in range(_MAX_LEVEL_ITERATIONS):
            fractions = self._mu / (deficits + level_offset)
            total = fractions.sum()
            if total < self.k * (1 + 1e-6):
                break
            level_offset += self._mu * total * (total / self.k - 1) / (fractions @ fractions)
        slacks = deficits + level_offset

        log_barrier = np.log(slacks).sum() + np.vdot(
            self.barrier_weights, np.log(self._compute_bound_slacks(offsets))
        )
        proximal_terms = self._proximal_weights / 2 * (offsets - self._initial_offsets) ** 2
        offset_cost = (proximal_terms - offsets) @ self.weights
        level = pricing_objectives.max() + level_offset
        return _Evaluation(self.k * level + offset_cost - self._mu * log_barrier, slopes, slacks)

    def _compute_newton_step(
        self,
        offsets: FloatArray,
        fractions: FloatArray,
        multipliers: FloatArray,
        evaluation: _Evaluation,
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return the Newton steps of the offsets, the fractions and the multipliers."""
        weights = self.weights
        slopes = evaluation.slopes
        candidate_count = len(fractions)
        bound_slacks = self._compute_bound_slacks(offsets)
        # Call overhead, the element-wise passes and the Schur complement, and the dense solve.
        self.charge_work(
            200_000 + slopes.size * (3 + candidate_count / 50) + candidate_count**3 / 30
        )

        central_multipliers = self._mu * self.barrier_weights / bound_slacks
        is_curved = (slopes > 0) & (slopes < 1)
        curvature = fractions @ (is_curved * self._curvatures) + self._proximal_weights
        inverse_diagonal = 1 / (weights * curvature + (multipliers / bound_slacks).sum(axis=0))
        proximal_gradient = self._proximal_weights * (offsets - self._initial_offsets)
        residual = weights * (1 - fractions @ slopes - proximal_gradient)
        residual += central_multipliers[0] - central_multipliers[1]

        scaled_slopes = slopes * (weights * np.sqrt(inverse_diagonal))
        schur_complement = scaled_slopes @ scaled_slopes.T
        schur_complement[np.diag_indices_from(schur_complement)] += (
            1e-12 * schur_complement.diagonal() + evaluation.slacks / fractions
        )
        right_side = (
            slopes @ (weights * inverse_diagonal * residual)
            - evaluation.slacks
            + self._mu / fractions
        )
        right_sides = np.column_stack([right_side, np.ones(candidate_count)])
        free_step, level_step = np.linalg.solve(schur_complement, right_sides).T

        # Combine the two solutions so that the fractions sum to k after the step.
        sum_violation = free_step.sum() + fractions.sum() - self.k
        fraction_step = free_step - level_step * sum_violation / level_step.sum()
        offset_step = inverse_diagonal * (residual - weights * (fraction_step @ slopes))
        slack_steps = [offset_step, -offset_step]
        multiplier_step = (
            central_multipliers - multipliers - multipliers / bound_slacks * slack_steps
        )
        return offset_step, fraction_step, multiplier_step
