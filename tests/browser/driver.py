"""Drives a real server and browser, for the tests, the benchmarks and the screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect, sync_playwright

from wgk.scenes.scene import Scene
from wgk.scenes.storage import decode_link, encode_link

REPOSITORY_ROOT = Path(__file__).parents[2]
WGK_EXECUTABLE = str(Path(sys.executable).with_name("wgk"))
CHROMIUM_MISSING_MESSAGE = (
    "Chromium is missing. Install it (apt install chromium, or .venv/bin/playwright install "
    "chromium), or set CHROMIUM to its path."
)
STARTUP_TIMEOUT_SECONDS = 90
IDLE_TIMEOUT_MS = 90_000
SLIDER_THUMB_RADIUS = 8  # Pixels, in Chromium.
expect.set_options(timeout=30_000)


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """A server process on a free port, as a context manager. `command` may contain "{port}"."""

    def __init__(
        self,
        *options,
        command=(WGK_EXECUTABLE, "--no-browser", "--port={port}"),
        prefix="",
        cwd=REPOSITORY_ROOT,
    ):
        self.port = find_free_port()
        self.command = [str(part).format(port=self.port) for part in (*command, *options)]
        self.url = f"http://127.0.0.1:{self.port}{prefix}"
        self.cwd = cwd

    def __enter__(self):
        self._log = tempfile.TemporaryFile("w+")
        self.process = subprocess.Popen(
            self.command, stdout=self._log, stderr=self._log, cwd=self.cwd
        )
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            with suppress(OSError):
                opener.open(f"{self.url}/_stcore/health").close()
                return self
            assert self.process.poll() is None, self.read_log()
            time.sleep(0.1)
        self.process.kill()
        raise TimeoutError(self.read_log())

    def __exit__(self, *exception_info):
        self.process.kill()
        self.process.wait()

    def read_log(self):
        self._log.seek(0)
        return self._log.read()

    def build_url(self, scene=None, page="", view=""):
        query = "&".join(filter(None, [view, scene and f"s={encode_link(scene)}"]))
        return f"{self.url}/{page}" + (f"?{query}" if query else "")


@contextmanager
def launch_chromium():
    """Yield a Chromium browser, or None if none is installed."""
    with sync_playwright() as playwright:
        names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
        path = next(
            filter(None, map(shutil.which, (*names, playwright.chromium.executable_path))), None
        )
        flags = ["--disable-background-networking", "--disable-component-update"]
        flags.append("--host-resolver-rules=MAP *.test 127.0.0.1")  # Names for hosting tests.
        yield path and playwright.chromium.launch(executable_path=path, args=flags)


def create_context(browser, **options):
    """Create a browser context whose pages support `wait_until_idle`."""
    context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
    context.add_init_script(path=Path(__file__).with_name("readiness.js"))
    return context


def get_element_center(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def get_handle_position(page, cluster):
    return get_element_center(page, f'[data-cluster="{cluster}"]')


def interpolate_handles(page, start_cluster, end_cluster, fraction):
    """Return the page position at `fraction` of the way from one cluster's handle to another's."""
    start_x, start_y = get_handle_position(page, start_cluster)
    end_x, end_y = get_handle_position(page, end_cluster)
    return start_x + fraction * (end_x - start_x), start_y + fraction * (end_y - start_y)


def drag_pointer(page, start, end, steps=8, release=True):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=steps)
    if release:
        page.mouse.up()


def get_criterion_row(page, criterion):
    return page.locator(f'[data-criterion="{criterion}"]')


def get_criterion_value(page, criterion):
    return float(get_criterion_row(page, criterion).get_attribute("data-value"))


def wait_until_settled(page):
    """Wait until the results panel has its final result and the page is idle."""
    expect(page.locator(".wgk-panel[data-settled]")).to_be_attached()
    wait_until_idle(page)


def wait_until_idle(page):
    """Wait until readiness.js reports no rerun, event, request, short timer or loading element."""
    assert page.evaluate("'waitUntilIdle' in window"), "Open the page from create_context(browser)."
    pending_work = page.evaluate("timeout => waitUntilIdle(timeout)", IDLE_TIMEOUT_MS)
    assert not pending_work, f"The page is still busy after {IDLE_TIMEOUT_MS} ms: {pending_work}"


def click_button(page, name):
    expect(page.locator(".st-key-address")).to_be_attached()  # The last element of a page.
    page.get_by_role("button", name=name).or_(page.get_by_role("radio", name=name)).locator(
        "visible=true"
    ).first.click()


def select_option(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).first.click()


def drag_slider(page, name, fraction, release=True):
    """Drag a range input's thumb to `fraction` of its track."""
    slider = page.get_by_role("slider", name=name)
    start_fraction = slider.evaluate("({value, min, max}) => (value - min) / (max - min)")
    box = slider.bounding_box()
    left = box["x"] + SLIDER_THUMB_RADIUS
    length = box["width"] - 2 * SLIDER_THUMB_RADIUS
    y = box["y"] + box["height"] / 2
    start = (left + start_fraction * length, y)
    end = (left + fraction * length, y)
    drag_pointer(page, start, end, release=release)


def load_preset(page, title):
    """Load a preset from the Scenes menu."""
    click_button(page, "Scenes")
    menu = page.locator('[data-testid="stPopoverBody"]')
    card = menu.locator("[data-card]").filter(has_text=title)
    expect(card).to_be_attached()
    if card.evaluate("card => Boolean(card.closest('details:not([open])'))"):
        menu.locator("summary").click()
    card.click()
    wait_until_idle(page)


def capture_download(page, start_download):
    """Call `start_download` and return the path of the downloaded file."""
    with page.expect_download() as download:
        start_download()
    return download.value.path()


def save_from_menu(page, option):
    """Download an option of the first Save menu, such as "This figure as SVG"."""
    page.locator(".wgk-save summary").first.click()
    return capture_download(page, lambda: click_button(page, option))


def get_url_scene(page):
    """Decode the scene in the page's URL."""
    values = parse_qs(urlsplit(page.url).query).get("s")
    return decode_link(values[0]) if values else Scene()


def navigate_to(page, title):
    page.get_by_role("link", name=title, exact=True).click()
