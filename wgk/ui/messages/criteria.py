"""The table of criteria: its fixed layout, and its contents for one clustering."""

from collections.abc import Sequence
from typing import TypedDict

from wgk.certification.criteria import CRITERIA, GUARANTEE_TYPES
from wgk.certification.report import Report
from wgk.certification.verdict import Verdict
from wgk.core.formatting import format_significant
from wgk.io.export import format_csv
from wgk.plots.charts.criteria import MAX_LOG2_RATIO, compute_bar_length, format_verdict_ratio


class CriterionLabel(TypedDict):
    """A key of `CRITERIA`, and its title."""

    name: str
    title: str


class CriterionGroup(TypedDict):
    """The criteria that give one type of guarantee; `name` is a key of `GUARANTEE_TYPES`."""

    name: str
    title: str
    criteria: list[CriterionLabel]


class GroupStatus(TypedDict):
    """Whether any criterion proves a group's guarantee."""

    holds: bool
    text: str


class CriterionState(TypedDict):
    """One criterion's verdict, as in the `data-holds` and `data-value` attributes of its row."""

    holds: bool | None
    value: str  # Unrounded, and as text because JSON has no infinity.


class CriterionRow(CriterionState):
    """One criterion's verdict, formatted for the table."""

    threshold: float | None
    ratio_text: str
    fraction_text: str  # "value ÷ threshold"
    bar_length: float  # From -1 to 1, with the threshold at 0.
    description: str
    baseline_text: str  # The ratio in the pinned baseline, or "".


class CriteriaResults(TypedDict):
    """The contents of the table, by group name and by criterion name."""

    groups: dict[str, GroupStatus]
    rows: dict[str, CriterionRow]


def build_criterion_groups() -> list[CriterionGroup]:
    """Group `CRITERIA` by the type of guarantee, in display order."""
    return [
        CriterionGroup(
            name=guarantee_type,
            title=title,
            criteria=[
                CriterionLabel(name=name, title=criterion.title)
                for name, criterion in CRITERIA.items()
                if criterion.guarantee_type == guarantee_type
            ],
        )
        for guarantee_type, title in GUARANTEE_TYPES.items()
    ]


def build_criteria_results(report: Report) -> CriteriaResults:
    """Evaluate every criterion, and format the verdicts for the table."""
    return CriteriaResults(
        groups={name: _build_group_status(report, name) for name in GUARANTEE_TYPES},
        rows={name: _build_row(name, verdict) for name, verdict in report.items()},
    )


def build_criterion_state(verdict: Verdict) -> CriterionState:
    """Return the part of a row that stays current while the table is hidden."""
    value = "" if verdict.value is None else repr(verdict.value).replace("inf", "Infinity")
    return CriterionState(holds=verdict.holds, value=value)


def format_criteria_tally(report: Report) -> str:
    """Count the criteria that hold and those that do not apply, out of all the table's rows."""
    outcomes = [verdict.holds for verdict in report.values()]
    if not (inapplicable_count := outcomes.count(None)):
        suffix = ""
    elif inapplicable_count == len(outcomes):
        return "no criterion applies"
    else:
        suffix = f", {inapplicable_count} {'does' if inapplicable_count == 1 else 'do'} not apply"
    return f"{outcomes.count(True)} of {len(outcomes)} criteria hold{suffix}"


def format_criteria_csv(results: CriteriaResults) -> str:
    """Format the table as CSV. This is too slow to do for every verdict of a drag."""
    rows: list[Sequence[object]] = [("criterion", "holds", "value", "threshold")]
    for name, row in results["rows"].items():
        holds = "n/a" if row["holds"] is None else str(row["holds"]).lower()
        rows.append((CRITERIA[name].title, holds, row["value"], row["threshold"]))
    return format_csv(rows)


def format_value_and_threshold(verdict: Verdict) -> tuple[str, str]:
    """Format both sides of a criterion's inequality, with enough digits to tell them apart."""
    for digits in (3, 4, 6, 9):
        value = format_significant(verdict.value or 0, digits)
        threshold = format_significant(verdict.threshold or 0, digits)
        if value != threshold:
            break
    return value, threshold


def _build_group_status(report: Report, guarantee_type: str) -> GroupStatus:
    strongest = report.select_strongest_criterion(guarantee_type)
    # One cluster, or an inertia of 0, is optimal even where no criterion applies.
    is_optimal = guarantee_type == "best" and report.instant_proof
    if is_optimal or (strongest and report[strongest].holds):
        return GroupStatus(holds=True, text="✓ proven")
    text = "not by these criteria" if strongest else "no criterion applies"
    return GroupStatus(holds=False, text=text)


def _build_row(name: str, verdict: Verdict) -> CriterionRow:
    criterion = CRITERIA[name]
    fraction_text = ""
    explanation = verdict.reason
    if verdict.pair:
        value, threshold = format_value_and_threshold(verdict)
        fraction_text = f"{value} ÷ {threshold}"
        outcome = f"It holds. {criterion.guarantee}" if verdict.holds else "It fails."
        explanation = (
            f"Here {criterion.value_description} is {value}, and must exceed {threshold} "
            f"(between clusters {verdict.pair[0]} and {verdict.pair[1]}). {outcome}"
        )
    return CriterionRow(
        **build_criterion_state(verdict),
        threshold=verdict.threshold,
        ratio_text=format_verdict_ratio(verdict),
        fraction_text=fraction_text,
        baseline_text="",
        bar_length=compute_bar_length(verdict) / MAX_LOG2_RATIO,
        description=f"{criterion.title}. {criterion.meaning} {explanation}",
    )
