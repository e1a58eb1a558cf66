"""The Keep the gap control."""

import streamlit as st

from wgk.certification.criteria import CRITERIA
from wgk.certification.report import Report
from wgk.motion.constraints import Constraint, violates_separation
from wgk.ui.state import params
from wgk.ui.widgets import controls
from wgk.ui.widgets.text import render_text


def render_constraint_control(report: Report) -> Constraint | None:
    """Render the control, and return the ball gap or criterion that a drag must keep, if any."""
    clustering = report.clustering
    titles = {"off": "Keep the gap: off", "balls": "Keep a gap between the balls"}
    for name, criterion in CRITERIA.items():
        if not criterion.explain_inapplicability(clustering):
            titles[name] = f"Keep: {criterion.title}"
    selection = controls.render_select(
        "Keep the gap", params.KEEP, titles, label_visibility="collapsed", width=250
    )
    if selection == "off":
        return None
    if selection != "balls":
        if not report[selection].holds:
            render_text("This criterion fails now. It is kept as soon as it holds.", "small")
        return selection

    gap_in_radii = controls.render_number(
        "Gap, in radii",
        params.GAP,
        widget=st.number_input,
        step=0.5,
        width=130,
        label_visibility="collapsed",
    )
    gap = gap_in_radii * float(clustering.radii.max())
    if violates_separation(clustering, gap):
        render_text("radii. Some balls are nearer: they can move apart, but no closer.", "small")
    else:
        render_text("radii", "small")
    return gap
