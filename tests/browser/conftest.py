import os

import pytest

from tests.browser.driver import CHROMIUM_MISSING_MESSAGE, Server, create_context, launch_chromium

LOCAL_URL_PREFIXES = (
    "http://127.0.0.1",
    "http://class.test:",
    "http://notes.test:",
    "data:",
    "blob:",
    "file:",
)


def skip_missing_tool(reason):
    """Skip the current test, or fail it in CI, where every tool must be installed."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="package")
def browser():
    with launch_chromium() as chromium:
        yield chromium or skip_missing_tool(CHROMIUM_MISSING_MESSAGE)


@pytest.fixture(scope="package")
def server(browser):
    with Server() as running_server:
        yield running_server
        assert "Traceback" not in running_server.read_log()


@pytest.fixture
def visit(browser):
    """Open a URL in a new context. A script error or a request to another host fails the test."""
    contexts = []
    errors = []

    def check_request(request):
        if not request.url.startswith(LOCAL_URL_PREFIXES):
            errors.append(request.url)

    def open_page(url, **options):
        contexts.append(create_context(browser, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("request", check_request)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
