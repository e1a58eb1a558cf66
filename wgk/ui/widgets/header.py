"""The bar at the top of every page: heading, scene buttons, Share menu and notices."""

import html
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from wgk.ui.state import store
from wgk.ui.widgets.scene_picker import render_scene_description, render_scene_menu
from wgk.ui.widgets.share import render_share_menu
from wgk.ui.widgets.statement_banner import render_statement_banner
from wgk.ui.widgets.text import render_text

_APP_NAME_HTML = '<span class="wgk-app-name">Wide-gap k-means:</span> '


@dataclass
class HeaderState:
    """What the header and the shell share. The shell resets it at the start of each run."""

    pages: Mapping[str, StreamlitPage] = field(default_factory=dict)
    is_rendered: bool = False


def get_page(name: str) -> StreamlitPage:
    """Return the page with this name, for `st.page_link`."""
    return store.get_feature_state(HeaderState).pages[name]


def switch_page(name: str) -> None:
    """Stop this run, and go to the page with this name."""
    st.switch_page(get_page(name))


def render_header(
    heading: str,
    *,
    shows_app_name: bool = False,
    has_scene: bool = True,
    title_only: bool = False,
    is_scene_hidden: bool = False,
    panels: Collection[str] = ("verdict", "margins"),
    exports_best: bool = False,
    on_undo: Callable[[], None] | None = None,
) -> None:
    """Show the page's heading and buttons, and the notices that are queued.

    Parameters
    ----------
    heading : str
        What to do on this page.
    shows_app_name : bool, default=False
        Whether the app's name precedes `heading`, as on the landing page.
    has_scene : bool, default=True
        If False, the scene's description and its buttons are omitted.
    title_only : bool, default=False
        Describe a preset by its title alone, for a view that computes its own clusters.
    is_scene_hidden : bool, default=False
        Keep the buttons but omit the description, for a view that shows other points for now.
    panels : collection of str, default=("verdict", "margins")
        The panels that this view has, which the Share menu offers for presentation mode.
    exports_best : bool, default=False
        Whether the Share menu exports the lowest-inertia clustering found instead of the scene's.
    on_undo : callable, optional
        Replaces the action of Undo, for a page whose last change is not in the scene yet.
    """
    session = store.get_session()
    store.get_feature_state(HeaderState).is_rendered = True
    if store.is_presenting():
        with st.container(horizontal=True, key="wgk-leave"):
            st.html(f'<h1 class="wgk-visually-hidden">{html.escape(heading)}</h1>', width="content")
            if has_scene:
                _render_presentation_buttons(on_undo)
            st.button("Leave", on_click=lambda: store.set_params(present=False), type="tertiary")
    else:
        with st.container(horizontal=True, vertical_alignment="center", key="wgk-header"):
            app_name = _APP_NAME_HTML if shows_app_name else ""
            st.html(f'<h1 class="wgk-text wgk-lead">{app_name}{html.escape(heading)}</h1>')
            if has_scene:
                _render_scene_buttons(is_scene_hidden, on_undo)
            share_menu = st.popover("Share", key="share", on_change="rerun")
            if share_menu.open:
                with share_menu:
                    render_share_menu(panels, exports_best)
    # The container is rendered even when empty, so that the elements below keep their indices.
    with st.container(key="wgk-notices"):
        if has_scene and not is_scene_hidden and session.step is None:
            has_statement = render_statement_banner(switch_page)
            if not has_statement:
                render_scene_description(title_only)
        for severity, text in session.notices:
            render_text(text, severity)
    session.notices = []


def _render_presentation_buttons(on_undo: Callable[[], None] | None) -> None:
    can_undo = bool(on_undo or store.get_session().undo_stack)
    st.button(
        "Undo", "undo", on_click=on_undo or store.undo, disabled=not can_undo, type="tertiary"
    )
    st.button("Reset", on_click=store.reset, disabled=not store.can_reset(), type="tertiary")


def _render_scene_buttons(is_scene_hidden: bool, on_undo: Callable[[], None] | None) -> None:
    session = store.get_session()
    if session.step is None:
        render_scene_menu(is_scene_hidden)
    can_undo = bool(on_undo or session.undo_stack)
    # runtime/shortcuts.js finds these two buttons by their keys.
    st.button(
        "Undo",
        key="undo",
        on_click=on_undo or store.undo,
        disabled=not can_undo,
        icon=":material/undo:",
    )
    if session.step is None:
        st.button(
            "Redo",
            key="redo",
            on_click=store.redo,
            disabled=not session.redo_stack,
            icon=":material/redo:",
        )
    st.button("Reset", on_click=store.reset, disabled=not store.can_reset())
