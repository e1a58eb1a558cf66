"""The view that a link describes, and the recording of its page with no app running."""

import importlib
import logging
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from wgk.core.errors import InputError
from wgk.scenes.scene import Scene
from wgk.scenes.storage import decode_link
from wgk.ui.state import params
from wgk.ui.state.migration import Link, migrate_link
from wgk.ui.state.navigation import FILE_ONLY_SCENE
from wgk.ui.state.recording import ACTIVE_RECORDING, Recording
from wgk.ui.state.session import Session

# The other pages are forms and exercises, which need a server.
EXPORTABLE_PAGES = tuple(page for page in params.PAGE_PARAMS if page not in ("data", "lessons"))
_SERVER_ONLY_PANELS = ("controls", "drag")
# Streamlit warns through these loggers when its functions are called with no app running.
_BARE_MODE_LOGGERS = (
    "streamlit",
    "streamlit.runtime.scriptrunner_utils.script_run_context",
    "streamlit.runtime.state.session_state_proxy",
)


@dataclass(frozen=True)
class View:
    """A page, its scene, and the URL parameters of both the server and the browser."""

    page: str
    scene: Scene
    query: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.page not in EXPORTABLE_PAGES:
            raise InputError(
                f"The page {self.page!r} cannot be exported. Use one of:"
                f" {', '.join(EXPORTABLE_PAGES)}."
            )


def parse_view_url(url: str, page: str | None = None) -> View:
    """Return the view that `url` describes, on `page` if given. Its host is never contacted.

    Examples
    --------
    >>> view = parse_view_url("https://example.org/wgk/transform?view=pairs")
    >>> view.page, view.query
    ('transform', {'view': 'pairs'})
    """
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise InputError(f"Invalid URL: {error}.") from None
    query = dict(parse_qsl(parts.query))
    scene_code = query.pop(params.SCENE_KEY, None)
    if scene_code == FILE_ONLY_SCENE:
        raise InputError(
            "This link does not hold its scene. Use Share → Save scene, and export that file."
        )
    scene = decode_link(scene_code) if scene_code else Scene()
    last_segment = parts.path.rstrip("/").rpartition("/")[2]
    linked_page = last_segment if last_segment in params.PAGE_PARAMS else "move"
    query = {name: text[: params.MAX_VALUE_LENGTH] for name, text in query.items()}
    link = migrate_link(Link(page or linked_page, scene, query))
    if link.error:
        raise InputError(link.error)
    return View(link.page, link.scene, dict(link.query))


def record_view(view: View) -> Recording:
    """Run the page of `view` in presentation mode, and return its components and handlers."""
    is_presenting = params.PRESENT.read(view.query)
    panels = params.PANELS.read(view.query if is_presenting else {})
    visible_panels = [panel for panel in panels if panel not in _SERVER_ONLY_PANELS]
    session = Session(view.scene, page=view.page)
    session.params = dict(view.query) | params.format_params(
        {params.PRESENT.name: True, params.PANELS.name: visible_panels}
    )
    return record_session(session)


def record_session(session: Session) -> Recording:
    """Run the page of `session`, reusing the results that the session has cached."""
    render_page = importlib.import_module(f"wgk.ui.features.{session.page}.view").render_page
    for name in _BARE_MODE_LOGGERS:
        logging.getLogger(name).addFilter(_is_outside_recording)
    recording = Recording(session)
    context = Context()
    context.run(ACTIVE_RECORDING.set, recording)
    # A new thread belongs to no tab, so Streamlit draws nothing even when the app is the caller.
    with ThreadPoolExecutor(1) as executor:
        executor.submit(context.run, render_page).result()
    if not recording.components:
        raise InputError("This view has no figure to export.")
    return recording


def _is_outside_recording(_record: logging.LogRecord) -> bool:
    return ACTIVE_RECORDING.get() is None
