"""The part of the Share menu that builds the standalone HTML file of the view on screen."""

from dataclasses import dataclass

import streamlit as st

from wgk.core.errors import InputError
from wgk.ui.standalone.interactive import ExportOptions, build_interactive_html, holds_user_data
from wgk.ui.standalone.props import EXPORT_BUTTON, ExportEvent
from wgk.ui.standalone.views import EXPORTABLE_PAGES, View
from wgk.ui.state import params, store
from wgk.ui.widgets.component import mount_component
from wgk.ui.widgets.text import clear_stop_request, render_text, show_progress

_PROGRESS_LABEL = "Building the file"


@dataclass
class _ExportState:
    requested_query: dict[str, str] | None = None  # From a click that has not been handled yet.
    view: View | None = None  # What was on screen when `document` was built.
    document: str = ""


def render_standalone_export() -> None:
    """Show the button that builds the file, then its progress, then the button that saves it."""
    session = store.get_session()
    if session.page not in EXPORTABLE_PAGES or session.page == "sweep":
        return
    view = View(session.page, session.scene, params.select_url_params(session.page, session.params))
    state = store.get_feature_state(_ExportState)

    def request_export(event: ExportEvent) -> None:
        clear_stop_request(_PROGRESS_LABEL)
        state.requested_query = event.query

    mount_component(EXPORT_BUTTON, "standalone", {"label": "Standalone HTML"}, request_export)
    note = "One interactive file that needs no server."
    if holds_user_data(view):
        note += " It will hold your own data: anyone who gets the file can read the points."
    render_text(note, "warning" if holds_user_data(view) else "small")

    browser_query, state.requested_query = state.requested_query, None
    if browser_query is not None:
        state.view = None
        query = {name: text[: params.MAX_VALUE_LENGTH] for name, text in browser_query.items()}
        query |= view.query
        try:
            with show_progress(_PROGRESS_LABEL) as progress:
                requested_view = View(view.page, view.scene, query)
                state.document = build_interactive_html(requested_view, ExportOptions(), progress)
        except InputError as error:
            render_text(str(error), "error")
        else:
            state.view = view
    if state.view != view:
        state.document = ""
        return
    document = state.document
    st.download_button(
        f"Download HTML ({len(document) / 1e6:.1f} MB)",
        lambda: document,
        f"wgk-{view.page}-interactive.html",
        "text/html",
        type="primary",
        on_click="ignore",
        icon=":material/download:",
    )
