"""A view as an image: an offline Chromium runs the app's components and their Save menu."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from wgk.core.errors import InputError
from wgk.ui.server.rpc import SHARED_HANDLERS, handle_request
from wgk.ui.standalone.document import build_document
from wgk.ui.standalone.props import StandaloneData
from wgk.ui.standalone.views import View, record_view

if TYPE_CHECKING:
    from playwright.sync_api import Page

IMAGE_FORMATS = ("png", "svg")
_TIMEOUT_MS = 180_000
_MISSING_EXTRA_MESSAGE = (
    "Images need the extra wgk[export]: run `pip install 'wgk[export]'`, then"
    " `playwright install chromium`. An .html file needs neither."
)
_MISSING_CHROMIUM_MESSAGE = (
    "Images need Chromium, which was not found or did not start: run `playwright install"
    " chromium`, or put chromium or google-chrome on PATH. An .html file does not need it."
)


def render_image(view: View, image_format: str) -> bytes:
    """Return the slide of `view` in one of `IMAGE_FORMATS`, as its Save menu would download it."""
    with open_view(view) as page:
        menu = page.locator(".wgk-save").first
        if not menu.count():
            raise InputError("This view has no figure to export.")
        menu.locator("summary").dispatch_event("click")
        wait_until_idle(page)
        button = menu.get_by_label(f"The whole view as {image_format.upper()}")
        if not button.is_visible():
            button = menu.get_by_label(f"This figure as {image_format.upper()}")
        with page.expect_download() as download:
            button.dispatch_event("click")
        return download.value.path().read_bytes()


@contextmanager
def open_view(view: View) -> Iterator[Page]:
    """Yield an idle page that shows `view`, with requests answered by the handlers in Python.

    Raises
    ------
    InputError
        If Playwright or Chromium is missing.
    """
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError:
        raise InputError(_MISSING_EXTRA_MESSAGE) from None
    recording = record_view(view)
    data = StandaloneData(components=recording.components, query=dict(view.query), lookup=None)

    def answer_request(token: str, endpoint: str, request_json: str) -> dict[str, Any]:
        return handle_request(
            recording.handlers.get(token, SHARED_HANDLERS)[endpoint], request_json
        )

    with sync_playwright() as playwright:
        try:
            executable_path = _find_chromium(playwright.chromium.executable_path)
            browser = playwright.chromium.launch(executable_path=executable_path)
        except Error:
            raise InputError(_MISSING_CHROMIUM_MESSAGE) from None
        with browser:
            page = browser.new_page(
                viewport={"width": 1366, "height": 680},
                color_scheme="light",
                reduced_motion="reduce",
                offline=True,
            )
            page.set_default_timeout(_TIMEOUT_MS)
            page.expose_function("wgkHandleRequest", answer_request)
            page.set_content(build_document(data, "wgk", ""))
            wait_until_idle(page)
            yield page


def wait_until_idle(page: Page) -> None:
    """Wait until the components of `page` are mounted, and none has a request in flight."""
    page.evaluate("async () => (await import('wgk/standalone/main.js')).waitUntilIdle()")


def _find_chromium(playwright_path: str) -> str | None:
    """Return the first installed browser. With None, Playwright tries its headless shell."""
    candidates = (playwright_path, "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, candidates)), None)
