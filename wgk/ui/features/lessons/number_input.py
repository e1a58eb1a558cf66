"""The input for a step's numeric question.

It is a text box, because a browser's number input drops a decimal comma and turns 9,65 into 965.
"""

import streamlit as st

from wgk.core.errors import InputError
from wgk.lessons.answers import parse_number
from wgk.ui.features.lessons.attempt import Attempt
from wgk.ui.widgets.text import render_text


def _parse_answer(text: str) -> tuple[float | None, str]:
    """Return the number in `text` and "", or None and the error message, if there is one."""
    try:
        return parse_number(text), ""
    except InputError as error:
        return None, str(error)


def render_number_input(attempt: Attempt, label: str) -> None:
    """Show the input outside a form, so that it saves on blur whichever button is pressed next."""
    widget_key = f"number-{attempt.key}"
    saved_number = attempt.work.number
    typed_number, error_message = _parse_answer(st.session_state.get(widget_key, ""))
    # The saved number differs from the widget's after Show me, or on returning to the step.
    if typed_number != saved_number:
        st.session_state[widget_key] = (
            "" if saved_number is None else repr(saved_number).removesuffix(".0")
        )
        error_message = ""
    with st.container(horizontal=True, vertical_alignment="bottom", key="wgk-number"):
        st.text_input(
            label,
            key=widget_key,
            autocomplete="off",
            on_change=lambda: attempt.save(number=_parse_answer(st.session_state[widget_key])[0]),
        )
        st.button("Check")
    if error_message:
        with st.container(key="wgk-number-error"):
            render_text(error_message, "warning")
