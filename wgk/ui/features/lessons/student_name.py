"""Entering and changing the student's name."""

import streamlit as st

from wgk.lessons.submission import MAX_NAME_LENGTH
from wgk.ui.features.lessons.progress_sync import get_lesson_progress
from wgk.ui.widgets import controls
from wgk.ui.widgets.text import render_text

_MENU_KEY = "name-menu"


def _close_menu() -> None:
    controls.set_menu_open(_MENU_KEY, False)


def render_name_form(explanation: str) -> None:
    """Show a form for the name. Submitting it empty keeps the current name."""
    progress = get_lesson_progress()
    widget_key = f"student-{progress.student_name}"

    def submit_name() -> None:
        if name := " ".join(st.session_state[widget_key].split()):
            progress.set_student_name(name)
        _close_menu()

    render_text(explanation)
    form = st.form("name", border=False, width=480)
    with form.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "Your name", progress.student_name, MAX_NAME_LENGTH, widget_key, autocomplete="off"
        )
        st.form_submit_button("Continue", on_click=submit_name, type="primary")
        if progress.student_name:
            st.form_submit_button("Cancel", on_click=_close_menu)


def render_change_name_menu() -> None:
    """Show a popover that holds the name form."""
    menu = st.popover("Change the name", key=_MENU_KEY, on_change="rerun", type="tertiary")
    if menu.open:
        with menu:
            render_name_form(
                "Homework whose scenes are made from your name starts afresh under another"
                f" spelling. The work done as {get_lesson_progress().student_name} is kept, and"
                " comes back with that name. Other lessons stay as they are."
            )
