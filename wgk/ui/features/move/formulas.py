"""The popover that shows each criterion's formula with the scene's own values."""

import streamlit as st

from wgk.certification.criteria import CRITERIA
from wgk.certification.report import Report

_NOTATION = (
    "**Q** is the inertia: the sum of squared distances from each point to its cluster's centroid."
    " The **gap** is the shortest distance between points of different clusters, and **σ** the"
    " shortest between any two points. **D** is the distance between two centroids, and **r** is a"
    " cluster's radius: the distance from its centroid to its farthest point. There are **n**"
    " points in **k** clusters."
)


def render_formula_menu(report: Report) -> None:
    """Render the Formulas button. The criteria are evaluated only while its popover is open."""
    popover = st.popover("Formulas", key="formulas", on_change="rerun")
    if popover.open:
        with popover:
            st.markdown(_NOTATION)
            for name in CRITERIA:
                st.markdown(_format_criterion(report, name))


def _format_criterion(report: Report, name: str) -> str:
    """Format one criterion's source, guarantee, formula and values as Markdown."""
    criterion = CRITERIA[name]
    verdict = report[name]
    values = verdict.reason
    if verdict.holds is not None:
        relation = ">" if verdict.holds else r"\ngtr"
        values = f"Here ${verdict.value:.4g} {relation} {verdict.threshold:.4g}$."
    return (
        f"**{criterion.title}** ({criterion.source}). If it holds: {criterion.guarantee}\n\n"
        f"${criterion.formula}$ &ensp; {values}"
    )
