"""The summary of a clustering that pages with sliders show beside the canvas."""

from contextlib import suppress

from wgk.certification.answer import Answer
from wgk.certification.report import QUICK_EFFORT, Report
from wgk.ui.messages.criteria import build_criterion_groups, format_criteria_csv
from wgk.ui.messages.summary import Summary
from wgk.ui.widgets import controls
from wgk.ui.widgets.component import mount_component
from wgk.ui.widgets.summary_props import SUMMARY, SummaryProps
from wgk.ui.widgets.text import ComputationStoppedError, show_progress


def run_quick_optimality_check(report: Report, label: str = "Checking optimality") -> Answer | None:
    """Run the solver at `QUICK_EFFORT` under a progress bar; return None if the user stops it."""
    with suppress(ComputationStoppedError), show_progress(label) as progress:
        return report.answer(QUICK_EFFORT, lambda answer: progress(answer.progress))
    return None


def render_summary(key: str, summary: Summary, *, is_primary: bool = True) -> None:
    """Render `summary`. Only one summary on a page may be primary."""
    panels = ["verdict", *(reading["panel"] for reading in summary["readings"])]
    props = SummaryProps(
        **summary,
        criterion_groups=build_criterion_groups(),
        criteria_csv=format_criteria_csv(summary["criteria"]),
        is_primary=is_primary,
        panels=[panel for panel in panels if controls.is_panel_visible(panel)],
    )
    mount_component(SUMMARY, key, props)
