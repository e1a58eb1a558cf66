"""The contents of the summary component: a headline, readings, facts and the criteria."""

from collections.abc import Sequence
from typing import TypedDict

from wgk.analysis.guarantees import GuaranteeLevel
from wgk.certification.answer import Answer
from wgk.certification.report import Report
from wgk.ui.messages.criteria import CriteriaResults, build_criteria_results
from wgk.ui.messages.headline import Headline
from wgk.ui.messages.readings import (
    Reading,
    build_membership_reading,
    build_seeding_reading,
    build_separation_reading,
)
from wgk.ui.messages.verdicts import build_headline


class Fact(TypedDict):
    """A labelled statement. Unless `holds` is None, a check mark or a cross precedes the label."""

    label: str
    text: str
    holds: bool | None


class Summary(TypedDict):
    """The props of the summary component that depend on the clustering."""

    headline: Headline
    readings: list[Reading]
    criteria: CriteriaResults
    facts: list[Fact]
    collapse_facts: bool  # If true, the facts are inside the collapsible table of criteria.
    note: str


def build_basic_summary(report: Report, headline: Headline, facts: Sequence[Fact] = ()) -> Summary:
    """Build a summary with the given headline and facts, and no readings."""
    return Summary(
        headline=headline,
        readings=[],
        criteria=build_criteria_results(report),
        facts=list(facts),
        collapse_facts=False,
        note="",
    )


def build_summary(
    report: Report,
    answer: Answer | None = None,
    previous_level: GuaranteeLevel | None = None,
    *,
    criterion: str = "variational",
    collapse_facts: bool = False,
) -> Summary:
    """Build a summary with the verdict and the readings, fast enough to follow a slider.

    `report`, `answer` and `previous_level` are as in `build_headline`. The first reading is the
    separation ratio of `criterion`.
    """
    readings = [
        build_separation_reading(report, criterion),
        build_seeding_reading(report),
        build_membership_reading(report),
    ]
    summary = build_basic_summary(report, build_headline(report, answer, previous_level))
    summary["readings"] = readings
    summary["collapse_facts"] = collapse_facts
    return summary
