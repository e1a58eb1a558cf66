"""The one wording of an optimality result, for the API, the command line, figures and pages."""

import math
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from wgk.core.assignment import find_changed_points
from wgk.core.formatting import format_count, format_percent, format_significant

if TYPE_CHECKING:
    from wgk.certification.answer import Answer

PROVEN_OPTIMAL = "Proven optimal"
NOT_OPTIMAL = "Not optimal"
BEST_FOUND = "Best found"
_CLOSE_TO_BEST_FOUND = "Close to the best found"
NOT_PROVEN_SENTENCE = "Not proven: no criterion proves it optimal, but it may still be optimal."

_MIN_DISPLAYED_PERCENT = 1e-4
_MAX_NEGLIGIBLE_REDUCTION = 1e-3  # An improvement up to this fraction is not styled as a failure.
_MAX_LEADING_EXCESS = 0.25  # Above this, "within x% of optimal" would be a misleading title.


class OptimalityText(NamedTuple):
    """An optimality result in words.

    Attributes
    ----------
    title : str
        "Proven optimal", "Not optimal", "Within 1.3% of optimal" or "Best found".
    detail : str
        The supporting clause, in lower case and without a full stop.
    severity : {"holds", "fails", "open"}
        How a page styles it.
    """

    title: str
    detail: str
    severity: Literal["holds", "fails", "open"]

    @property
    def sentence(self) -> str:
        """The title and the detail as one sentence."""
        return f"{self.title}: {self.detail}."


def describe_optimality(answer: Answer) -> OptimalityText:
    """Describe what `answer` establishes about `answer.clustering`."""
    if answer.optimal:
        clusters = format_count(answer.clustering.k, "cluster")
        detail = f"no partition into {clusters} has inertia below {format_inertia(answer.cost)}"
        return OptimalityText(PROVEN_OPTIMAL, answer.bound.reason or detail, "holds")
    if answer.cheaper:
        return _describe_improvement(answer)
    detail = "no clustering with lower inertia was found"
    if answer.is_bound_weak:
        return OptimalityText(BEST_FOUND, f"{detail}, but {_describe_weak_bound(answer)}", "open")
    detail += f", and the lower bound is {format_inertia(answer.lower_bound)}"
    return OptimalityText(format_optimality_gap(answer.excess).capitalize(), detail, "open")


def _describe_improvement(answer: Answer) -> OptimalityText:
    moved_count = len(find_changed_points(answer.clustering, answer.best.codes))
    subject = "the optimal clustering" if answer.is_best_proven else "another clustering"
    detail = (
        f"{subject} has {format_inertia_reduction(answer)}"
        f" ({_format_distinct_inertias(answer.best.cost, answer.cost)}), and moves"
        f" {moved_count:,} of {format_count(answer.clustering.n, 'row')}"
    )
    is_negligible = answer.best.cost >= answer.cost * (1 - _MAX_NEGLIGIBLE_REDUCTION)
    title = _CLOSE_TO_BEST_FOUND if is_negligible else NOT_OPTIMAL
    if answer.excess <= _MAX_LEADING_EXCESS:
        title = format_optimality_gap(answer.excess).capitalize()
    elif answer.is_bound_weak and answer.method:
        detail += f"; {_describe_weak_bound(answer)}"
    return OptimalityText(title, detail, "open" if is_negligible else "fails")


def _describe_weak_bound(answer: Answer) -> str:
    clause = "the lower bound is too weak to help"
    if answer.progress == 1 and (next_effort := answer.next_effort):
        clause += f" (an effort of {next_effort:g} is likely to tighten it)"
    return clause


def _format_distinct_inertias(inertia: float, other_inertia: float) -> str:
    """Format both values with six significant digits, or as many more as tell them apart."""
    for digit_count in range(6, 18):
        texts = [format_significant(value, digit_count) for value in (inertia, other_inertia)]
        if texts[0] != texts[1]:
            break
    return " against ".join(texts)


def format_best_label(answer: Answer) -> str:
    """Return the label of `answer.best`: "Proven optimal" or "Best found"."""
    return PROVEN_OPTIMAL if answer.is_best_proven else BEST_FOUND


def format_improvement(answer: Answer) -> str:
    """Return a clause such as "another clustering has 11.7% lower inertia"."""
    return f"another clustering has {format_inertia_reduction(answer)}"


def format_inertia_reduction(answer: Answer) -> str:
    """Compare `answer.best` with `answer.clustering`, as in "11.7% lower inertia"."""
    return f"{format_percent(1 - answer.best.cost / answer.cost)} lower inertia"


def format_optimality_gap(excess: float) -> str:
    """Format a bound on the relative excess inertia.

    >>> format_optimality_gap(0.0121)
    'within 1.3% of optimal'
    """
    return f"within {format_percent_rounded_up(excess)} of optimal"


def format_inertia(inertia: float) -> str:
    """Format an inertia, or a bound on one, with six significant digits."""
    return format_significant(inertia, 6)


def format_percent_rounded_up(fraction: float) -> str:
    """Format a fraction as a percentage with two digits, rounded up so that a bound stays true.

    >>> format_percent_rounded_up(0.01234), format_percent_rounded_up(1e-9)
    ('1.3%', '0.0001%')
    """
    if math.isinf(fraction):
        return "∞"
    percentage = max(100 * fraction, _MIN_DISPLAYED_PERCENT)
    step = 10.0 ** min(math.floor(math.log10(percentage)) - 1, 0)
    rounded_percentage = round(math.ceil(percentage / step) * step, 5)
    return f"{np.format_float_positional(rounded_percentage, trim='-')}%"
