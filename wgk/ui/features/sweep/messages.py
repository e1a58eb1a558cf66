"""The text of the Sweep page, computed from its results."""

import numpy as np

from wgk.analysis.separation_thresholds import PROOF_FACTOR, SeparationThresholds
from wgk.certification.criteria import CRITERIA
from wgk.certification.report import Report
from wgk.certification.wording import NOT_OPTIMAL, PROVEN_OPTIMAL
from wgk.core.formatting import format_significant
from wgk.plots.charts.sweep import SweepCurves
from wgk.scenes.sweep import SweepSettings
from wgk.ui.messages.headline import Headline
from wgk.ui.messages.verdicts import build_headline


def format_question(settings: SweepSettings) -> str:
    """Return the question that the diagram answers."""
    return f"How far apart must the clusters be, {settings.axis.question}?"


def format_title(settings: SweepSettings) -> str:
    """Return the diagram's title on a slide, which is a statement."""
    return f"The distance that each guarantee needs, {settings.axis.question}"


def describe_marker(settings: SweepSettings) -> str:
    """Describe the scene at the marker.

    >>> describe_marker(SweepSettings(at=1000, distance=2.5))
    '2.5 radii apart, with 1,000 points per cluster'
    """
    clusters = settings.axis.value_template.format(settings.marker_value)
    unit = "radius" if settings.marker_distance == 1 else "radii"
    return f"{settings.marker_distance:g} {unit} apart, with {clusters}"


def build_marker_headline(
    report: Report, thresholds: SeparationThresholds, distance: float
) -> Headline:
    """State the verdict of `report`, which is on the clusters of `thresholds` at `distance`."""
    headline = build_headline(report)
    boundary = thresholds.boundary
    if boundary and headline["guarantee"] == "stable":
        if distance < boundary.distance:
            headline["title"] = f"{NOT_OPTIMAL}: a local minimum"
            headline["severity"] = "fails"
        elif boundary.is_proven and distance >= PROOF_FACTOR * boundary.distance:
            headline["title"] = f"{PROVEN_OPTIMAL}, by a slower proof"
            headline["severity"] = "holds"
        else:
            headline["title"] = "No lower inertia found, but no proof"
    wide_gap, dual = (
        format_significant(thresholds.find_criterion_distance(name), 3)
        for name in ("variational", "dual")
    )
    detail = f"The wide-gap proof needs {wide_gap} radii here, and the dual certificate {dual}."
    if boundary:
        evidence = "proven" if boundary.is_proven else "found by search"
        detail += f" About {format_significant(boundary.distance, 3)} would do ({evidence})."
    headline["detail"] = detail
    return headline


def describe_curves(curves: SweepCurves, is_complete: bool) -> str:
    """Explain the boundary of optimality and the bands, and name the criteria without a curve."""
    draw_count, value_count = curves.distances["optimal"].shape
    proven_count = int(curves.is_proven.sum())
    searched_count = int((~np.isnan(curves.distances["optimal"][0])).sum()) - proven_count
    sentences = [
        f"Dots mark where the clusters become optimal: ● proven to within {PROOF_FACTOR - 1:.0%}"
        f" ({proven_count} of {value_count}), ○ found by search ({searched_count}).",
        f"Bands span {draw_count} random draws." if is_complete else "Still computing…",
        *(
            f"{CRITERIA[name].title} does not apply to these clusters."
            for name in curves.added_criteria
            if np.isnan(curves.distances[name][0]).all()
        ),
    ]
    return " ".join(sentences)
