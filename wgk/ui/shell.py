"""What surrounds every page: navigation, style sheets, error handling and URL synchronisation."""

from dataclasses import dataclass

import streamlit as st
from streamlit.navigation.page import StreamlitPage
from streamlit.runtime.scriptrunner import get_script_run_ctx

from wgk.core.errors import InputError
from wgk.plots.style import build_theme_css
from wgk.ui.server.process import limit_native_threads
from wgk.ui.server.routes import FRONTEND_DIRECTORY
from wgk.ui.standalone.share import render_standalone_export
from wgk.ui.state import navigation, store
from wgk.ui.state.priority import BUSY_THREAD_LEASE
from wgk.ui.widgets.component import mount_component
from wgk.ui.widgets.header import HeaderState, render_header, switch_page
from wgk.ui.widgets.join_banner import render_join_banner
from wgk.ui.widgets.props import URL_SYNC, UrlSyncEvent, UrlSyncProps
from wgk.ui.widgets.share import ShareState
from wgk.ui.widgets.text import ComputationStoppedError, render_text

_STYLE_SHEETS = {
    path.stem: path.read_text("utf-8")
    for path in sorted(FRONTEND_DIRECTORY.rglob("*.css"), key=lambda path: path.name)
}
del _STYLE_SHEETS["loading"]  # The HTML document links to this one.
del _STYLE_SHEETS["standalone"]  # Only for exported files.
_PRESENTATION_CSS = _STYLE_SHEETS.pop("presentation")
_BASE_CSS = build_theme_css() + _STYLE_SHEETS.pop("page") + "".join(_STYLE_SHEETS.values())
_ICON_SVG = (FRONTEND_DIRECTORY / "icon.svg").read_text("utf-8")


@dataclass
class _UrlSyncState:
    is_restored: bool = False  # Whether the browser has restored this session from its URL.


def run_app(pages: dict[str, StreamlitPage]) -> None:
    """Run the page that the URL selects. The keys of `pages` are those of `PAGE_PARAMS`."""
    limit_native_threads()
    with BUSY_THREAD_LEASE.acquire(is_urgent=True):
        _render_app(pages)


def _render_app(pages: dict[str, StreamlitPage]) -> None:
    header_state = store.get_feature_state(HeaderState)
    header_state.pages = pages
    header_state.is_rendered = False
    store.get_feature_state(ShareState).render_export = render_standalone_export
    is_presenting = store.is_presenting()
    page = st.navigation(list(pages.values()), position="hidden" if is_presenting else "top")
    _enter_page(next(name for name, candidate in pages.items() if candidate is page))

    st.set_page_config(f"{page.title} · wgk", _ICON_SVG, "wide")
    st.html(f"<style>{_BASE_CSS}{_PRESENTATION_CSS if is_presenting else ''}</style>")
    if not is_presenting:
        st.logo(_ICON_SVG)
    hidden_container = st.container(key="wgk-hidden")
    try:
        page.run()
    except Exception as error:
        if not header_state.is_rendered:
            render_header(page.title)  # Undo and Reset must be available after any error.
        if not isinstance(error, InputError):
            raise
        render_text(str(error), "info" if isinstance(error, ComputationStoppedError) else "error")
    if is_presenting:
        render_join_banner()
    with hidden_container:
        _mount_url_sync()


def _enter_page(page_name: str) -> None:
    """Apply every change of state that follows from navigation, before anything is rendered."""
    session = store.get_session()
    session.page = page_name
    context = get_script_run_ctx()
    if context and context.is_history_navigation:
        navigation.handle_history_navigation(session, st.query_params.to_dict())
    if page_name != "lessons":
        session.leave_lesson_step()
    target_page_name = navigation.migrate_session(session)
    if target_page_name != page_name:
        switch_page(target_page_name)


def _mount_url_sync() -> None:
    session = store.get_session()
    props = UrlSyncProps(
        query=navigation.build_url_query(session),
        page=session.page,  # Streamlit clears the query when the page changes.
        session_id=session.id,
        route_change_count=session.route_change_count,
        history_navigation_count=session.history_navigation_count,
        is_restored=store.get_feature_state(_UrlSyncState).is_restored,
    )
    mount_component(URL_SYNC, "address", props, _restore_session)


def _restore_session(event: UrlSyncEvent) -> None:
    """Load the browser's URL into a session that a reload or a server restart has created."""
    if event.query is not None:
        store.get_feature_state(_UrlSyncState).is_restored = True
        navigation.load_url(store.get_session(), event.query, event.previous_session_id)
