"""What the result column shows while there is no result: an import problem, or the empty state."""

import re
from functools import partial
from html import escape

import streamlit as st

from wgk.certification.wording import PROVEN_OPTIMAL, format_optimality_gap
from wgk.io.options import AmbiguityError
from wgk.scenes.scene import UserData
from wgk.ui.features.data.importing import TableImport, cancel_import, update_options
from wgk.ui.messages.glossary import format_with_terms
from wgk.ui.state import store
from wgk.ui.widgets.gauge import format_gauge_bar_html
from wgk.ui.widgets.text import ComputationStoppedError, render_text

_MAX_BUTTON_CHARACTERS = 200
# The title, explanation and gauge of an example of each possible result.
_EXAMPLE_RESULTS = [
    (PROVEN_OPTIMAL, "No clustering of your points has lower inertia.", format_gauge_bar_html(1)),
    (
        format_optimality_gap(0.1).capitalize(),
        "Nothing better was found, and a lower bound limits how much better the optimum can be.",
        format_gauge_bar_html(1 / 1.1, gap=0.1 / 1.1),
    ),
    (
        f"{format_optimality_gap(0.2).capitalize()}, with a better clustering",
        "You get the better clustering, as a new column of your own table.",
        format_gauge_bar_html(1 / 1.2, improvement=0.2 / 1.2),
    ),
]


def render_import_problem(pending: TableImport) -> None:
    """Show why the file has no result, with a button for each way to read it."""
    error = pending.error
    file_name = pending.source.file.name
    with st.container(key="wgk-question"):
        if pending.awaits_labels:
            render_text("Upload the file of labels to check them.", "info")
        elif isinstance(error, ComputationStoppedError):
            advice = "" if pending.source.options.k else " It is quicker if you give k."
            render_text(f"{error}{advice}", "info")
        elif isinstance(error, AmbiguityError):
            question = escape(f"{file_name} is not checked yet. {error.question}")
            st.html(f'<p class="wgk-text wgk-warning" role="alert">{question}</p>')
            for index, interpretation in enumerate(error.interpretations):
                st.button(
                    _escape_markdown(interpretation.description),
                    f"interpretation-{index}",
                    on_click=partial(update_options, **interpretation.changes),
                    width="stretch",
                )
        else:
            render_text(f"{file_name} could not be used. {error}", "error")
        st.button("Cancel", on_click=cancel_import, type="tertiary", icon=":material/close:")
        render_text("The scene is unchanged.", "small")


def render_empty_state() -> None:
    """Show the three possible results, and buttons that return to earlier work."""
    render_text("Give a table, with labels or without, and get one of three answers.", "lead")
    cards = "".join(
        f'<div class="wgk-gauge"><h3>{title}</h3>'
        f"<p><span>{format_with_terms(text)}</span></p>{bar}</div>"
        for title, text, bar in _EXAMPLE_RESULTS
    )
    st.html(f'<div class="wgk-answers">{cards}</div>')
    session = store.get_session()
    data_scenes = [scene for scene in session.past_scenes if isinstance(scene.source, UserData)]
    with st.container(horizontal=True):
        if data_scenes and not isinstance(session.scene.source, UserData):
            st.button(
                _escape_markdown(f"Back to {data_scenes[-1].source.title}"),
                on_click=store.update_scene,
                args=(lambda: data_scenes[-1],),
                type="primary",
            )
        st.button(
            _escape_markdown(f"Check the current scene: {session.scene.source.title}"),
            on_click=lambda: store.set_params(check="scene"),
        )


def _escape_markdown(text: str) -> str:
    """Escape ASCII punctuation, since Streamlit renders a button's label as Markdown."""
    return re.sub(r"([!-/:-@[-`{-~])", r"\\\1", text[:_MAX_BUTTON_CHARACTERS])
