"""Charts of the criteria: a bar for each separation ratio, and the margins along a drag."""

import numpy as np

from wgk.analysis.distance_profile import PathProfile
from wgk.certification.criteria import CRITERIA, GUARANTEE_TYPES
from wgk.certification.report import Report
from wgk.certification.verdict import Verdict
from wgk.core.formatting import format_ratio
from wgk.plots.style import (
    ACCENT,
    FAILS,
    FOREGROUND,
    HOLDS,
    Figure,
    build_axis,
    build_chart,
    build_line_series,
    build_reference_line,
)

# Bars span separation ratios from 1/4 to 4.
MAX_LOG2_RATIO = 2.0


def compute_bar_length(verdict: Verdict) -> float:
    """Return log₂ of the separation ratio, clipped to the axis; 0 if there is no ratio."""
    if verdict.margin is None:
        return 0.0
    log2_ratio = np.log2(max(verdict.margin + 1, 1e-9))
    return float(np.clip(log2_ratio, -MAX_LOG2_RATIO, MAX_LOG2_RATIO))


def format_verdict_ratio(verdict: Verdict) -> str:
    """Format the separation ratio after a mark that shows whether the criterion holds."""
    if verdict.margin is None:
        return "n/a"
    return f"{'✓' if verdict.holds else '✗'} {format_ratio(verdict.margin + 1)}"


def build_criteria_figure(report: Report) -> Figure:
    """Draw one bar per criterion, grouped under the type of guarantee that it gives."""
    row_labels: list[str] = []
    verdicts_by_row: dict[int, Verdict] = {}
    for guarantee_type, group_title in GUARANTEE_TYPES.items():
        row_labels.append(f"<b>{group_title}</b>")
        for name, criterion in CRITERIA.items():
            if criterion.guarantee_type == guarantee_type:
                verdicts_by_row[len(row_labels)] = report[name]
                row_labels.append(f"{criterion.title}  {format_verdict_ratio(report[name])}")
    verdicts = verdicts_by_row.values()
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [compute_bar_length(verdict) for verdict in verdicts],
        "y": list(verdicts_by_row),
        "width": 0.55,
        "marker": {"color": [HOLDS if verdict.holds else FAILS for verdict in verdicts]},
        "hoverinfo": "skip",
    }
    x_axis = build_axis(
        "Separation ratio (value ÷ threshold)",
        range=[-MAX_LOG2_RATIO, MAX_LOG2_RATIO],
        tickvals=[-1, 0, 1],
        ticktext=["½", "1×", "2×"],
    )
    y_axis = build_axis(
        range=[len(row_labels) - 0.5, -0.5],
        tickvals=list(range(len(row_labels))),
        ticktext=row_labels,
        showgrid=False,
    )
    threshold_line = build_reference_line("x", 0, dash="solid", color=FOREGROUND)
    return build_chart([bars], x_axis, y_axis, shapes=[threshold_line], showlegend=False)


def build_path_figure(profile: PathProfile, criterion_title: str) -> Figure:
    """Plot the ball gap and one criterion's margin from the start of a drag to its end."""
    fractions = np.linspace(0, 1, len(profile.ball_gaps))
    traces = [build_line_series("Ball gap, in radii", fractions, profile.ball_gaps, ACCENT, "dash")]
    if not np.isnan(profile.margins).all():
        name = f"{criterion_title}: separation ratio − 1"
        traces.append(build_line_series(name, fractions, profile.margins.clip(-1, 10), FOREGROUND))
    return build_chart(
        traces,
        build_axis(tickvals=[0.03, 0.97], ticktext=["start", "end"], showgrid=False),
        build_axis("Slack (violated below 0)", rangemode="tozero"),
        shapes=[build_reference_line("y", 0, dash="solid", color=FAILS)],
        showlegend=True,
    )
