"""Navigation between the lesson list, a lesson's steps and its submission."""

from typing import Any

import streamlit as st

from wgk.ui.state import store

SUBMISSION_STEP = "hand-in"  # The value of the URL parameter `step` for the submission view.


def navigate_to_step(slug: str, step: int | str = "") -> None:
    """Go to a step of a lesson, or to the lesson list if `slug` is empty."""
    store.set_params(lesson=slug, step=step)


def render_step_button(label: str, slug: str, step: int | str, **button_options: Any) -> None:
    """Show a button that goes to a step, given by its number or as `SUBMISSION_STEP`."""
    st.button(label, on_click=navigate_to_step, args=(slug, step), **button_options)


def render_catalog_button(**button_options: Any) -> None:
    """Show a button that goes to the lesson list."""
    render_step_button("All lessons", "", "", **button_options)
