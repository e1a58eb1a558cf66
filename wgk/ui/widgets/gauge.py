"""A bar that shows the lower bound and the inertia. The optimum lies in the gap between them."""

import time

import streamlit as st

from wgk.certification.answer import Answer, AnswerCallback
from wgk.certification.report import Report
from wgk.certification.wording import BEST_FOUND, format_inertia
from wgk.ui.widgets.text import ComputationStoppedError, render_text, show_progress

_FIRST_UPDATE_DELAY_SECONDS = 0.4  # A fast solver run shows no interim gauge.
_UPDATE_INTERVAL_SECONDS = 0.2


def format_gauge_bar_html(bound: float, gap: float = 0, improvement: float = 0) -> str:
    """Return the bar alone, for use inside an element of class "wgk-gauge".

    The arguments are the widths of its segments, as fractions of the inertia: up to the lower
    bound, from there to the best inertia found, and from there to the inertia under test.
    """
    widths = {"bound": bound, "gap": gap, "improvement": improvement}
    segments = "".join(
        f'<i class="wgk-gauge-{name}" style="flex-grow:{width:.5f}"></i>'
        for name, width in widths.items()
        if width > 0
    )
    return f"<div>{segments}</div>"


def format_gauge_html(answer: Answer) -> str:
    """Return a labelled bar from 0 to the inertia of the clustering under test."""
    inertia = answer.cost
    if inertia == 0:
        return "<span></span>"  # st.html rejects an empty string.
    best_inertia = answer.best.cost
    bar = format_gauge_bar_html(
        bound=answer.lower_bound / inertia,
        gap=0 if answer.is_best_proven else (best_inertia - answer.lower_bound) / inertia,
        improvement=(inertia - best_inertia) / inertia,
    )
    values = {"Lower bound": answer.lower_bound}
    if answer.cheaper:
        values["Optimum" if answer.is_best_proven else BEST_FOUND] = best_inertia
    values["Inertia of this clustering"] = inertia
    labels = "".join(
        f"<span>{label} <b>{format_inertia(value)}</b></span>" for label, value in values.items()
    )
    attributes = f'data-lower-bound="{answer.lower_bound!r}" data-inertia="{inertia!r}"'
    return f'<div class="wgk-gauge" {attributes}>{bar}<p>{labels}</p></div>'


def solve_with_gauge(
    report: Report, effort: float = 1.0, callback: AnswerCallback | None = None
) -> Answer:
    """Run `report.answer` under a live gauge and a Stop button, and return the result so far."""
    placeholder = st.empty()
    next_update_time = time.monotonic() + _FIRST_UPDATE_DELAY_SECONDS
    try:
        with show_progress("Computing the lower bound") as report_progress:

            def handle_interim_answer(answer: Answer) -> None:
                nonlocal next_update_time
                if time.monotonic() > next_update_time:
                    next_update_time = time.monotonic() + _UPDATE_INTERVAL_SECONDS
                    placeholder.html(format_gauge_html(report.reached))
                if callback:
                    callback(answer)
                report_progress(answer.progress)

            report.answer(effort, handle_interim_answer)
    except ComputationStoppedError:
        render_text("The solver was stopped, so this is the lower bound reached so far.", "small")
    placeholder.empty()
    return report.reached
