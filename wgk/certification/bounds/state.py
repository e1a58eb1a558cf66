"""The state that the bound methods share: the incumbent, the best bound and the work budget.

Work is estimated from array sizes and never read from a clock, so that a result does not depend on
the load of the machine. One work unit is about a nanosecond of one core. Every work estimate in
this package is a fixed overhead for its NumPy calls, plus a number of units per array element.
"""

from functools import cached_property

from wgk.certification.answer import TRIVIAL_METHOD, Answer, AnswerCallback, LowerBound
from wgk.certification.bounds.projection import (
    PcaProjection,
    compute_projection,
    estimate_projection_work,
)
from wgk.core.assignment import align_codes, relabel_with_derived_names
from wgk.core.limits import MAX_MATRIX_POINTS
from wgk.core.validation import RELATIVE_TOLERANCE, IntArray

WORK_PER_EFFORT = 8e9  # The budget at effort=1: about ten seconds of one core at worst.
_CALLBACK_INTERVAL_WORK = 5e7  # About 20 callbacks a second, so that the caller can interrupt.
# While the SDP bound can take all the points, most of the budget is kept for it.
_MAX_PROJECTION_WORK_FRACTION = 0.3
# A projection that may overstate the inertia by more than 1% cannot give a useful bound.
_MAX_DISTORTION_FRACTION = 0.01


class SolverState:
    """The incumbent and the lower bound, which converge within a fixed work budget.

    Parameters
    ----------
    start : Answer
        The clustering under test, with the initial incumbent and bound.
    effort : float
        The budget, in multiples of `WORK_PER_EFFORT`.
    callback : callable, optional
        Receives an `Answer` after each improvement and at regular work intervals.
    """

    def __init__(
        self, start: Answer, effort: float, callback: AnswerCallback | None = None
    ) -> None:
        self.incumbent = start.best
        self.bound = start.bound
        self.total_work = effort * WORK_PER_EFFORT
        self.remaining_work = self.total_work
        self._tested_clustering = start.clustering
        self._pass_incumbent = start.best
        self._remaining_work_at_callback = self.total_work
        self._callback = callback

    @property
    def is_converged(self) -> bool:
        """Whether the bound proves the incumbent optimal."""
        return self.bound.proves_optimal(self.incumbent.cost)

    @cached_property
    def projection(self) -> PcaProjection | None:
        """The PCA projection for this pass, whose work is charged on first access.

        It is None if it takes too much work, or if few coordinates cannot fit the distances.
        """
        clustering = self._pass_incumbent
        work = estimate_projection_work(clustering)
        work_fraction = _MAX_PROJECTION_WORK_FRACTION if clustering.n <= MAX_MATRIX_POINTS else 1
        if work > self.remaining_work * work_fraction:
            return None
        projection = compute_projection(clustering)
        if not projection.distortion < _MAX_DISTORTION_FRACTION * clustering.cost:
            return None
        self.charge_work(work)
        return projection

    def start_pass(self) -> None:
        """Discard the projection, so that the next one is scaled to the current incumbent."""
        self._pass_incumbent = self.incumbent
        vars(self).pop("projection", None)

    def charge_work(self, work: float) -> None:
        """Subtract `work` from the budget, and invoke the callback if it is due."""
        self.remaining_work -= work
        if self._remaining_work_at_callback - self.remaining_work > _CALLBACK_INTERVAL_WORK:
            self._invoke_callback()

    def update_bound(self, bound: LowerBound) -> None:
        """Store `bound` if it exceeds the current bound, or is the first to prove optimality."""
        is_first_proof = bound.proves_optimal(self.incumbent.cost) and not self.is_converged
        if bound.value > self.bound.value or is_first_proof:
            self.bound = bound
            self._invoke_callback()

    def update_incumbent(self, codes: IntArray) -> None:
        """Store the clustering with `codes`, of shape (n,), if it lowers the inertia."""
        candidate = self.incumbent.relabel(codes)
        inertia_to_beat = self.incumbent.cost * (1 - RELATIVE_TOLERANCE)
        if candidate.k != self.incumbent.k or candidate.cost >= inertia_to_beat:
            return
        aligned_codes = align_codes(self._tested_clustering, candidate.codes)
        self.incumbent = relabel_with_derived_names(self._tested_clustering, aligned_codes)
        if self.incumbent.cost == 0:
            self.bound = LowerBound(0.0, TRIVIAL_METHOD)
        self._invoke_callback()

    def to_answer(self, progress: float = 1.0) -> Answer:
        """Return the current result. An unsound bound raises, and is never reported as a proof."""
        if self.bound.value > self.incumbent.cost * (1 + RELATIVE_TOLERANCE):
            raise RuntimeError(
                f"A bug in wgk: {self.bound} exceeds the inertia of {self.incumbent}."
            )
        return Answer(self._tested_clustering, self.incumbent, self.bound, progress)

    def _invoke_callback(self) -> None:
        self._remaining_work_at_callback = self.remaining_work
        if self._callback:
            # A progress of 1 is reserved for the final result.
            progress = min(1 - self.remaining_work / self.total_work, 0.99)
            self._callback(self.to_answer(progress))
