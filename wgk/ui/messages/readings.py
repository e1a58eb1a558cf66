"""The measurements that accompany a verdict: separation, seeding and membership."""

import math
from typing import TypedDict

from wgk.analysis.distance_profile import estimate_seeding_probability, get_separation_ratio
from wgk.analysis.seeding import Rate, get_seeding_bound_status
from wgk.analysis.stability import count_misassigned_points
from wgk.certification.criteria import CRITERIA
from wgk.certification.report import Report
from wgk.core.formatting import format_count, format_percent, format_ratio
from wgk.plots.charts.criteria import MAX_LOG2_RATIO, compute_bar_length
from wgk.ui.messages.headline import Severity


class Reading(TypedDict):
    """One measurement, as a number, as text, and as positions from 0 to 1 on a meter."""

    panel: str  # The presentation panel that shows it.
    label: str
    value: float | None
    text: str
    note: str
    meter_fill: float
    meter_threshold: float | None
    severity: Severity


def build_separation_reading(report: Report, criterion_name: str) -> Reading:
    """Report the separation ratio of one criterion."""
    verdict = report[criterion_name]
    title = CRITERIA[criterion_name].title
    if verdict.holds is None:
        return Reading(
            panel="margins",
            label="Separation ratio",
            value=None,
            text="n/a",
            note=f"{title}: does not apply",
            meter_fill=0,
            meter_threshold=None,
            severity="open",
        )
    ratio = get_separation_ratio(verdict)
    return Reading(
        panel="margins",
        label="Separation ratio",
        value=ratio,
        text=format_ratio(ratio),
        note=f"{title}: {'holds' if verdict.holds else 'fails'}",
        meter_fill=(1 + compute_bar_length(verdict) / MAX_LOG2_RATIO) / 2,
        meter_threshold=0.5,
        severity="holds" if verdict.holds else "caution",
    )


def build_seeding_reading(report: Report) -> Reading:
    """Compare the probability that k-means++ seeds every cluster with the seeding bound."""
    estimate = estimate_seeding_probability(report.clustering)
    status = get_seeding_bound_status(report)
    severity: Severity
    if status.is_violated_by(estimate):
        note = f"below the seeding bound, {format_percent(status.bound)}"
        severity = "fails"
    elif status.applies:
        note = f"seeding bound: {format_percent(status.bound)}"
        severity = "holds"
    else:
        note = "no seeding bound here"
        severity = "open"
    return Reading(
        panel="seeding",
        label="Seeding probability",
        value=float(estimate),
        text=_format_probability(estimate),
        note=note,
        meter_fill=float(estimate),
        meter_threshold=status.bound if status.applies else None,
        severity=severity,
    )


def _format_probability(estimate: Rate | float) -> str:
    """Format an exact probability in full, and a simulated one as a whole percentage."""
    probability = float(estimate)
    if not isinstance(estimate, Rate):
        return format_percent(round(probability, 12))
    if probability >= 0.995:
        return "over 99%"
    return f"about {min(max(round(100 * probability), 1), 99)}%"


def build_membership_reading(report: Report) -> Reading:
    """Report the number of points that are nearer another centroid than their own."""
    count = count_misassigned_points(report)
    point_count = report.clustering.n
    return Reading(
        panel="membership",
        label="Points that change cluster",
        value=count,
        text=f"{count:,}" if count else "none",
        note=f"of {format_count(point_count, 'point')}",
        # The square root keeps a few points among many visible.
        meter_fill=math.sqrt(count / point_count),
        meter_threshold=None,
        severity="fails" if count else "holds",
    )
