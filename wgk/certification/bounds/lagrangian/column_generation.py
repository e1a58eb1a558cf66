"""The column generation loop: improve the duals, and certify their bound when worthwhile."""

import numpy as np

from wgk.certification.answer import LowerBound
from wgk.certification.bounds.lagrangian.aggregation import Aggregates, disaggregate_duals
from wgk.certification.bounds.lagrangian.enumeration import (
    EnumerationLimitError,
    find_best_partition,
)
from wgk.certification.bounds.lagrangian.evidence import (
    CertifiedDuals,
    compute_dual_sum,
    submit_bound,
)
from wgk.certification.bounds.lagrangian.master_problem import MAX_NEW_CANDIDATES, MasterProblem
from wgk.certification.bounds.lagrangian.pricing import PricingSolver
from wgk.certification.bounds.lagrangian.primal_heuristic import PrimalHeuristic
from wgk.certification.bounds.precision import EPS
from wgk.certification.bounds.projection import PcaProjection
from wgk.certification.bounds.state import WORK_PER_EFFORT, SolverState
from wgk.core.validation import RELATIVE_TOLERANCE, FloatArray

ENUMERATION_KEY = "shortlist"

# Gaps are fractions of the inertia.
_MAX_PROOF_ATTEMPT_GAP = 0.02  # Above this gap, equalised duals are too far off to be a proof.
_MIN_SWAP_GAP = 1e-5  # Below this gap, a better incumbent is too unlikely to search for.
_NEGLIGIBLE_GAP = 0.0015  # Not worth more work at effort=1, if aggregation rules out a proof.
_MAX_ENUMERATION_GAP = 200  # Divided by n². A larger gap admits too many clusters.
_ABORT_GAP = 0.15  # A pricing run that still leaves this gap needs many times its work limit.
_MIN_HANDOVER_DIM = 4  # Above this effective dimension, the SDP bound then gets the rest.

# These steps get work in proportion to the work done so far, plus a minimum for small data.
_MIN_SWAP_WORK = 5e7
_MIN_ENUMERATION_WORK = 2e8
_MIN_INTERIM_WORK = 1e7

_ABORT_BARRIER = 0.3  # The barrier parameter after an abort, as a fraction of the gap.
_ABORT_TOLERANCES = 4  # A candidate that exceeds the known maximum by this many aborts pricing.
_COARSE_ABORT_TOLERANCES = 2  # With aggregates, whose tolerance is larger.
_MAX_COARSE_ABORTS = 4  # A coarser master problem cannot remove every violation.
_STEPS_AFTER_VIOLATION = 30  # Pricing steps that collect more candidates before it aborts.
_MAX_ABORT_PROGRESS = 0.4  # Past this fraction of its work, too little is left to price again.
_MIN_HANDOVER_PROGRESS = 0.3  # The fraction of its work after which a run may be hopeless.


class ColumnGeneration:
    """One run of column generation, from the coarsest aggregates to finer ones.

    Parameters
    ----------
    state : SolverState
    projection : PcaProjection
    levels : list of Aggregates
        From finest to coarsest. Bounds are always certified on the finest.
    last_level : int
        The index of the finest level that the master problem can afford.
    heuristic : PrimalHeuristic
    work_limit : float
    """

    def __init__(
        self,
        state: SolverState,
        projection: PcaProjection,
        levels: list[Aggregates],
        last_level: int,
        heuristic: PrimalHeuristic,
        work_limit: float,
    ) -> None:
        self._state = state
        self._projection = projection
        self._levels = levels
        self._last_level = last_level
        self._heuristic = heuristic
        self._master = MasterProblem(levels[-1], heuristic.centroids, state.charge_work)
        self._work_limit = work_limit
        self._stop_at_work = state.remaining_work - work_limit
        # Reserved for certifying the final duals, which takes longer in more dimensions.
        self._reserved_work = work_limit * np.clip(projection.effective_dim**2 / 40, 0.15, 0.6)
        self._negligible_gap = _NEGLIGIBLE_GAP * min(WORK_PER_EFFORT / work_limit, 2)
        self._new_candidates = np.empty((0, projection.points.shape[1]))
        self._certified: CertifiedDuals | None = None
        self._has_run_swaps = False
        self._abort_count = 0
        self._last_interim_gap = 1.0
        self._total_interim_work = 0.0
        self._expected_interim_work = 0.0

    @property
    def _remaining_work(self) -> float:
        return self._state.remaining_work - self._stop_at_work

    @property
    def _spent_work(self) -> float:
        return self._work_limit - self._remaining_work

    @property
    def _level(self) -> int:
        return self._levels.index(self._master.aggregates)

    def start_from(self, duals: FloatArray, candidate_centers: FloatArray) -> None:
        """Start from `duals` on the coarsest level, and from a pool of candidate centres."""
        self._new_candidates = candidate_centers
        self._master.barrier_parameter = 0.0  # The restart raises it to its minimum.
        self._master.restart(self._levels[-1], self._heuristic.centroids, duals)
        self._has_run_swaps = True

    def run(self) -> None:
        """Iterate until optimality is proven, the duals converge or the work is spent."""
        master = self._master
        while not self._state.is_converged and self._remaining_work > 0:
            gap = master.update_pool(self._new_candidates)
            self._new_candidates = self._new_candidates[:0]
            is_unaggregated = self._level == 0 and not master.aggregates.scatter
            if is_unaggregated and gap < _MAX_PROOF_ATTEMPT_GAP and self._attempt_proof():
                return

            is_out_of_work = self._remaining_work < self._reserved_work
            has_converged = master.has_converged(gap, self._negligible_gap)
            # A gap well above the barrier parameter suggests that the incumbent is not optimal.
            is_gap_unexplained = master.barrier_parameter < gap / 3 and not is_out_of_work
            if is_gap_unexplained and self._improve_incumbent(gap, has_converged):
                master.restart(master.aggregates, self._heuristic.centroids, master.duals)
                continue

            if has_converged and not is_out_of_work and self._level > self._last_level:
                finer_level = self._level - 1
                duals = self._compute_duals_at(finer_level)
                master.restart(self._levels[finer_level], self._heuristic.centroids, duals)
                continue
            if has_converged or is_out_of_work:
                may_abort = not is_out_of_work and (self._level == 0 or self._can_retry_coarse())
                if self._certify_duals(gap / 40, self._remaining_work, may_abort):
                    self._attempt_enumeration()
                    return
                self._abort_count += 1
                # Duals that nearly tie many candidates let others violate again and again.
                master.barrier_parameter = max(master.barrier_parameter, gap * _ABORT_BARRIER)
            elif self._level == 0 or gap < self._last_interim_gap / 3:
                self._certify_interim_bound(gap)
            master.improve_duals(gap)

    def _can_retry_coarse(self) -> bool:
        """Return whether pricing on aggregated data, which is expensive, may be run again."""
        return self._abort_count < _MAX_COARSE_ABORTS and self._spent_work < self._work_limit / 2

    def _improve_incumbent(self, gap: float, has_converged: bool) -> bool:
        """Run the primal heuristics, harder at convergence, and return whether they succeeded."""
        if self._heuristic.round_solution(self._master, attempt_count=8 if has_converged else 2):
            return True
        if not has_converged or self._has_run_swaps or gap < _MIN_SWAP_GAP:
            return False
        self._has_run_swaps = True
        work_limit = min(self._spent_work, self._remaining_work / 6) + _MIN_SWAP_WORK
        return self._heuristic.run_random_swaps(self._master, work_limit)

    def _compute_duals_at(self, level: int) -> FloatArray:
        """Return the master problem's duals, disaggregated to a finer level."""
        duals = self._master.duals
        for coarse_level in range(self._level, level, -1):
            finer_points = self._levels[coarse_level - 1].means
            duals = disaggregate_duals(self._levels[coarse_level], duals, finer_points)
        return duals

    def _attempt_proof(self) -> bool:
        """Certify the equalised duals, whose bound is tight if the centroids maximise pricing.

        Returns False if some candidate centre has a higher pricing objective.
        """
        master = self._master
        duals, objective = master.compute_equalized_duals()
        # This uses 40% of a proof's tolerance, and leaves the rest for rounding errors.
        tolerance = 0.4 * RELATIVE_TOLERANCE * master.inertia / master.k
        threshold = objective + tolerance
        if master.evaluate_candidates(duals, master.candidate_centers).max() > threshold:
            return False
        self._new_candidates = master.find_violating_centers(duals, threshold)
        if len(self._new_candidates):
            return False
        return self._solve_pricing(duals, objective, tolerance, self._remaining_work, threshold)

    def _attempt_enumeration(self) -> None:
        """Close the remaining gap by reduced-cost enumeration, if it is small enough."""
        state = self._state
        master = self._master
        aggregates = self._levels[0]
        if state.is_converged or aggregates.scatter or self._level or not self._certified:
            return
        duals, max_objective, lower_bound = self._certified
        summation_error = 4 * (len(aggregates) + aggregates.means.shape[1] + 4) * EPS
        error_bound = (master.k + 1) * summation_error * float(duals @ aggregates.weights)
        absolute_gap = master.inertia - lower_bound + error_bound
        if not 0 < absolute_gap * len(aggregates) ** 2 < _MAX_ENUMERATION_GAP * master.inertia:
            return
        work_limit = min(self._remaining_work, 2 * self._spent_work + _MIN_ENUMERATION_WORK)
        stop_at_work = state.remaining_work - work_limit

        def charge_limited_work(work: float) -> None:
            state.charge_work(work)
            if state.remaining_work < stop_at_work:
                raise EnumerationLimitError

        try:
            partition = find_best_partition(
                aggregates, duals, max_objective, absolute_gap, master.k, charge_limited_work
            )
        except EnumerationLimitError:
            return
        if partition:
            codes, inertia = partition
            state.update_incumbent(codes[aggregates.assignments])
            # Every clustering that was not enumerated has inertia above `master.inertia`.
            optimum = min(inertia, master.inertia) * (1 - summation_error)
            value = self._projection.convert_bound(optimum)
            state.update_bound(LowerBound(value, ENUMERATION_KEY, state.bound.evidence))

    def _certify_interim_bound(self, gap: float) -> None:
        """Certify a bound in case the caller stops early, within a fifth of the work done.

        Exact pricing also finds the candidates that local ascent misses.
        """
        work_before = self._remaining_work
        work_limit = self._spent_work / 5 - self._total_interim_work + _MIN_INTERIM_WORK
        if work_limit > self._expected_interim_work:
            self._certify_duals(gap / 2, work_limit, may_abort=False)
            used_work = work_before - self._remaining_work
            self._last_interim_gap = gap
            self._expected_interim_work = 1.2 * used_work  # A tighter bound takes more work.
            self._total_interim_work += used_work

    def _certify_duals(self, precision: float, work_limit: float, may_abort: bool) -> bool:
        """Certify the bound of the current duals, to within `precision` times the inertia.

        Returns False if `may_abort` is set and a candidate shows that the duals are far from best.
        """
        master = self._master
        duals = self._compute_duals_at(0)
        top_centers = master.candidate_centers[np.argsort(-master.center_fractions)[: 3 * master.k]]
        objective = float(master.evaluate_candidates(duals, top_centers, self._levels[0]).max())
        if master.aggregates.scatter:
            aggregation_error = master.aggregates.scatter / master.inertia
            precision = max(precision, aggregation_error / 20, self._negligible_gap / 2)
        tolerance = max(precision, RELATIVE_TOLERANCE / 4) * master.inertia / master.k
        abort_threshold = np.inf
        if may_abort:
            abort_threshold = objective + tolerance * (
                _COARSE_ABORT_TOLERANCES if self._level else _ABORT_TOLERANCES
            )
            self._new_candidates = master.find_violating_centers(master.duals, abort_threshold)
            if len(self._new_candidates):
                return False
        return self._solve_pricing(duals, objective, tolerance, work_limit, abort_threshold)

    def _solve_pricing(
        self,
        duals: FloatArray,
        attained_objective: float,
        tolerance: float,
        work_limit: float,
        abort_threshold: float,
    ) -> bool:
        """Run the pricing solver and report its bound.

        Returns False if it aborted because a candidate centre exceeds `abort_threshold`.
        """
        state = self._state
        master = self._master
        aggregates = self._levels[0]
        stop_at_work = state.remaining_work - work_limit
        solver = PricingSolver(aggregates, duals, state.charge_work, attained_objective)
        dual_sum = compute_dual_sum(aggregates, duals)

        remaining_steps = _STEPS_AFTER_VIOLATION
        while not solver.is_finished and state.remaining_work > stop_at_work and remaining_steps:
            solver.branch(solver.best_objective + tolerance)
            progress = 1 - (state.remaining_work - stop_at_work) / work_limit
            if progress > _MAX_ABORT_PROGRESS:
                abort_threshold = np.inf
            if solver.best_objective > abort_threshold:
                remaining_steps -= 1
            if (
                progress > _MIN_HANDOVER_PROGRESS
                and work_limit > self._work_limit / 3
                and dual_sum - master.k * solver.upper_bound < (1 - _ABORT_GAP) * master.inertia
                and self._projection.effective_dim > _MIN_HANDOVER_DIM
            ):
                self._stop_at_work = state.remaining_work
                break

        best_candidates = sorted(solver.candidates, key=lambda candidate: -candidate[0])
        positions = [position for _, position in best_candidates[:MAX_NEW_CANDIDATES]]
        self._new_candidates = np.vstack([self._new_candidates, *positions])
        lower_bound = dual_sum - master.k * solver.upper_bound
        certified = CertifiedDuals(duals, solver.upper_bound, lower_bound)
        if submit_bound(state, self._projection, aggregates, certified):
            self._certified = certified
        return solver.best_objective <= abort_threshold
