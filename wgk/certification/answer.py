"""An optimality result: proven optimal, not optimal, or within a bounded excess of optimal."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from wgk.certification.wording import describe_optimality
from wgk.core.clustering import Clustering
from wgk.core.validation import RELATIVE_TOLERANCE, FloatArray

TRIVIAL_METHOD = "trivial"  # The proof when k is 1 or the inertia is 0.
MAX_EFFORT = 1000  # A few hours at worst.
WEAK_BOUND_EXCESS = 0.25  # A lower bound that allows a larger excess is too weak to act on.


def compute_excess(inertia: float, reference_inertia: float) -> float:
    """Return ``inertia / reference_inertia - 1``, the relative excess over a reference.

    It is 0 unless `inertia` is larger beyond rounding, and then infinite if the reference is 0.

    >>> compute_excess(3, 2), compute_excess(1, 2), compute_excess(1, 0)
    (0.5, 0.0, inf)
    """
    if inertia <= reference_inertia * (1 + RELATIVE_TOLERANCE):
        return 0.0
    return inertia / reference_inertia - 1 if reference_inertia > 0 else math.inf


@dataclass(frozen=True, eq=False)
class LowerBound:
    """A lower bound on the inertia of every clustering into k clusters.

    Attributes
    ----------
    value : float
    method : str or None
        The key in `METHODS` of the method that proved it. None for the initial bound of 0.
    evidence : mapping
        The data from which the bound can be verified independently.
    reason : str or None
        A clause that explains the proof, in place of the default one.

    Examples
    --------
    >>> import wgk
    >>> bound = wgk.certify([0, 1, 9, 10], [0, 0, 1, 1]).answer().bound
    >>> bound.value, bound.method, bound.proves_optimal(1.0)
    (1.0, 'variational', True)
    """

    value: float = 0.0
    method: str | None = None
    evidence: Mapping[str, Any] = field(default_factory=dict, repr=False)
    reason: str | None = None

    def proves_optimal(self, inertia: float) -> bool:
        """Return whether the bound reaches `inertia`, to within the relative tolerance."""
        return self.method is not None and bool(self.value >= inertia * (1 - RELATIVE_TOLERANCE))


@dataclass(frozen=True, eq=False)
class Answer:
    """What is known about the optimality of a clustering. `Report.answer` returns one.

    Attributes
    ----------
    clustering : Clustering
        The clustering under test.
    best : Clustering
        The clustering with the lowest inertia found. It is `clustering` unless one is better.
    bound : LowerBound
        The highest lower bound found, with its evidence.
    progress : float
        The fraction of the effort that has been used. It is 1 once the solver has finished.
    effort : float
        The work budget that the solver was given.

    Examples
    --------
    >>> import wgk
    >>> answer = wgk.certify([0, 1, 2, 9, 10], list("aabbb")).answer()
    >>> answer.optimal, answer.cost, answer.best.cost, round(answer.lower_bound, 6)
    (False, 38.5, 2.5, 2.5)
    """

    clustering: Clustering
    best: Clustering
    bound: LowerBound = field(default_factory=LowerBound)
    progress: float = 1.0
    effort: float = 1.0

    @property
    def cost(self) -> float:
        """The inertia of `clustering`."""
        return self.clustering.cost

    @property
    def lower_bound(self) -> float:
        """A lower bound on the inertia of every clustering of this data into k clusters."""
        return float(min(self.bound.value, self.best.cost))

    @property
    def method(self) -> str | None:
        """The key in `METHODS` of the method that gave the bound. None while there is no bound."""
        return self.bound.method

    @property
    def cheaper(self) -> Clustering | None:
        """`best` if it has lower inertia than `clustering`, and otherwise None."""
        return None if self.best is self.clustering else self.best

    @property
    def is_best_proven(self) -> bool:
        """Whether the bound proves `best` optimal."""
        return self.bound.proves_optimal(self.best.cost)

    @property
    def optimal(self) -> bool | None:
        """True if proven optimal, False if `cheaper` is better, and otherwise None."""
        if self.cheaper:
            return False
        return True if self.is_best_proven else None

    @property
    def proof(self) -> str | None:
        """`method` if it proves `clustering` optimal, and otherwise None."""
        return self.method if self.optimal else None

    @property
    def excess(self) -> float:
        """An upper bound on the relative excess of the inertia over the optimum: 0.02 means 2%."""
        return 0.0 if self.optimal else compute_excess(self.cost, self.lower_bound)

    @property
    def is_bound_weak(self) -> bool:
        """Whether the bound leaves more than `WEAK_BOUND_EXCESS` of the best inertia open."""
        return compute_excess(self.best.cost, self.lower_bound) > WEAK_BOUND_EXCESS

    @property
    def next_effort(self) -> float | None:
        """The effort that is likely to tighten the bound, or None at the maximum."""
        return min(max(10 * self.effort, 1), MAX_EFFORT) if self.effort < MAX_EFFORT else None

    @property
    def prices(self) -> FloatArray | None:
        """The dual variable of each point, of shape (n,), if the bound is Lagrangian."""
        duals: FloatArray | None = self.bound.evidence.get("prices")
        return duals

    def merge_with(self, earlier: Answer) -> Answer:
        """Return this answer with the better clustering and the higher bound of the two."""
        best = min(self.best, earlier.best, key=lambda clustering: clustering.cost)
        bound = max(self.bound, earlier.bound, key=lambda bound: bound.value)
        return replace(self, best=best, bound=bound, effort=max(self.effort, earlier.effort))

    def restrict_to_best(self) -> Answer:
        """Return the answer whose clustering under test is `best`."""
        return replace(self, clustering=self.best)

    def sentence(self) -> str:
        """Return the result as one sentence."""
        return describe_optimality(self).sentence

    def __repr__(self) -> str:
        return f"<Answer: {self.sentence()}>"


type AnswerCallback = Callable[[Answer], object]  # Receives each interim result; may raise to stop.
