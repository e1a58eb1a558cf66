"""The headline that states a clustering's strongest guarantee."""

from wgk.analysis.distance_profile import get_separation_ratio
from wgk.analysis.guarantees import GuaranteeLevel, get_guarantee_level
from wgk.analysis.stability import count_misassigned_points
from wgk.certification.answer import Answer
from wgk.certification.criteria import CRITERIA
from wgk.certification.report import Report
from wgk.certification.wording import (
    NOT_OPTIMAL,
    PROVEN_OPTIMAL,
    format_improvement,
    format_optimality_gap,
)
from wgk.core.formatting import format_count, format_ratio, format_significant
from wgk.ui.messages.criteria import format_value_and_threshold
from wgk.ui.messages.headline import Headline, Severity

_OPTIMAL_LEVELS = ("wide_gap", "proven")
_TITLES: dict[GuaranteeLevel, str] = {
    "wide_gap": f"{PROVEN_OPTIMAL}, with a wide gap",
    "proven": PROVEN_OPTIMAL,
    "stable": "k-means converges here",
    "unstable": "Points change cluster",
}
_SEVERITIES: dict[GuaranteeLevel, Severity] = {
    "wide_gap": "holds",
    "proven": "holds",
    "stable": "caution",
    "unstable": "fails",
}
# Below this margin, the gap and its threshold can be equal to three significant digits.
_NEGLIGIBLE_MARGIN = 0.005


def build_headline(
    report: Report, answer: Answer | None = None, previous_level: GuaranteeLevel | None = None
) -> Headline:
    """State the guarantee level, and why the next stronger one is not reached.

    Parameters
    ----------
    report : Report
        The report on the clustering.
    answer : Answer, optional
        The solver's result, which decides optimality where the criteria do not.
    previous_level : GuaranteeLevel, optional
        The level before the user's change. A proof is called lost only if it held there.
    """
    level = get_guarantee_level(report)
    headline = Headline(
        title=_TITLES[level],
        detail=_explain_level(report, level, previous_level),
        severity=_SEVERITIES[level],
        guarantee=level,
    )
    if report.clustering.k == 1:
        headline["title"] = PROVEN_OPTIMAL
        headline["detail"] = "There is only one cluster."
    elif level == "proven" and previous_level in _OPTIMAL_LEVELS:
        headline["title"] = f"Still {PROVEN_OPTIMAL.lower()}"
    elif answer is not None and level not in _OPTIMAL_LEVELS:
        _add_solver_result(headline, answer)
    return headline


def _add_solver_result(headline: Headline, answer: Answer) -> None:
    """Amend, in place, the headline of a clustering that no criterion proves optimal."""
    is_stable = headline["guarantee"] == "stable"
    if answer.cheaper:
        improvement = format_improvement(answer)
        if is_stable:
            headline["title"] = f"{NOT_OPTIMAL}: a local minimum"
        else:
            headline["title"] = f"{NOT_OPTIMAL}: points change cluster"
        headline["detail"] = f"{headline['detail'].removesuffix('.')}, and {improvement}."
        headline["severity"] = "fails"
        headline["is_improvable"] = True
    elif not is_stable:
        return
    elif answer.optimal:
        headline["title"] += ", and it is optimal"
        headline["detail"] += " A slower proof holds."
        headline["severity"] = "holds"
    elif answer.is_bound_weak:
        headline["detail"] += " No lower inertia was found."
    else:
        headline["title"] += f", {format_optimality_gap(answer.excess)}"


def _explain_level(
    report: Report, level: GuaranteeLevel, previous_level: GuaranteeLevel | None
) -> str:
    """Describe the condition that separates `level` from the next stronger one."""
    if level == "unstable":
        return _describe_misassigned_points(report)
    if level == "stable" and (name := report.select_strongest_criterion("best")):
        was_proven = previous_level in _OPTIMAL_LEVELS
        status = "The last quick proof is lost" if was_proven else "No quick proof holds"
        ratio = format_ratio(get_separation_ratio(report[name]))
        return f"{status}: the {CRITERIA[name].title.lower()} reaches only {ratio}."
    return _describe_gap(report, previous_level)


def _describe_misassigned_points(report: Report) -> str:
    count = count_misassigned_points(report)
    clustering = report.clustering
    if clustering.dim is None:
        return f"Initialised with these clusters, k-means reassigns {format_count(count, 'point')}."
    if not count:
        return "A point lies exactly on the Voronoi boundary between two centroids."
    verb = "is" if count == 1 else "are"
    return f"{count:,} of {clustering.n:,} points {verb} nearer another centroid."


def _describe_gap(report: Report, previous_level: GuaranteeLevel | None) -> str:
    verdict = report["variational"]
    if verdict.holds is None:
        return f"The wide-gap proof does not apply. {verdict.reason}"
    gap, threshold = format_value_and_threshold(verdict)
    if not verdict.holds and report["residual"].holds:
        gap, threshold = format_value_and_threshold(report["residual"])
        proof = "The residual gap proves it"
        if previous_level == "wide_gap":
            proof = "The variational gap is lost, but the residual gap holds"
        return f"{proof}: the gap is {gap}, and it needs only {threshold}."
    if not verdict.holds:
        status = "is lost" if previous_level == "wide_gap" else "does not hold"
        return f"The wide-gap proof {status}: the gap is {gap}, and it needs {threshold}."
    if (verdict.margin or 0) < _NEGLIGIBLE_MARGIN:
        rounded_gap = format_significant(verdict.value or 0, 3)
        return f"The gap between clusters is only just what the proof needs: {rounded_gap}."
    return f"The gap between clusters is {gap}, and the proof needs only {threshold}."


def build_criterion_headline(report: Report, name: str, answer: Answer | None = None) -> Headline:
    """State whether the criterion `name` is met, followed by the overall verdict."""
    overall = build_headline(report, answer)
    verdict = report[name]
    if verdict.holds is None:
        return overall
    criterion = CRITERIA[name]
    status = "met" if verdict.holds else "not met"
    ratio = format_ratio(get_separation_ratio(verdict))
    consequence = criterion.guarantee if verdict.holds else "It guarantees nothing here."
    return Headline(
        title=f"{criterion.title}: {status}, separation ratio {ratio}",
        detail=f"{consequence} Overall: “{overall['title']}”.",
        severity="holds" if verdict.holds else "caution",
    )
