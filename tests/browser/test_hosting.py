"""Hosting by Streamlit's own settings. Chromium maps every name under `.test` to loopback."""

import socket
import sys

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser.driver import (
    Server,
    click_button,
    drag_pointer,
    get_criterion_value,
    get_handle_position,
    interpolate_handles,
    wait_until_settled,
)
from tests.browser.nginx import create_nginx_server, read_documented_config
from wgk.ui.server.network import list_external_hosts

STREAMLIT_COMMAND = (sys.executable, "-m", "streamlit", "run", "app.py", "--server.port={port}")


def assert_drag_reduces_gap(page):
    wait_until_settled(page)
    initial_gap = get_criterion_value(page, "variational")
    drag_pointer(page, get_handle_position(page, 0), interpolate_handles(page, 0, 1, 0.5))
    wait_until_settled(page)
    assert get_criterion_value(page, "variational") < 0.7 * initial_gap


def test_streamlit_run_on_all_adapters_serves_any_host_name_and_copies_link(visit):
    with Server("--server.address=0.0.0.0", command=STREAMLIT_COMMAND) as server:
        page = visit(f"http://class.test:{server.port}/")
        assert_drag_reduces_gap(page)
        assert not page.evaluate("isSecureContext")

        click_button(page, "Share")
        click_button(page, "Copy link")
        paste_page = page.context.new_page()
        paste_page.set_content("<textarea></textarea>")
        paste_page.locator("textarea").press("ControlOrMeta+V")
        expect(paste_page.locator("textarea")).to_have_value(page.url)
        assert f"wgk is at {server.url}/" in server.read_log()
        assert "External URL" not in server.read_log()


def test_link_copied_on_loopback_has_classroom_address(visit):
    external_hosts = list_external_hosts("0.0.0.0")
    if not external_hosts:
        pytest.skip("This machine is on no network.")
    with Server("--host=0.0.0.0") as server:
        page = visit(server.url)
        click_button(page, "Share")
        link_field = page.get_by_role("textbox", name="Link to this scene")
        expect(link_field).to_have_value(page.url.replace("127.0.0.1", external_hosts[0]))


def test_documented_proxy_works_with_streamlit_settings(visit, tmp_path):
    with Server("--browser.serverAddress=class.test", command=STREAMLIT_COMMAND) as server:
        site_config = read_documented_config(0).replace("8501", str(server.port))
        with create_nginx_server(site_config, tmp_path) as proxy:
            assert_drag_reduces_gap(visit(f"http://class.test:{proxy.port}/"))


@pytest.mark.parametrize("path", ["wgk/live", "_stcore/stream"])
def test_loopback_default_rejects_and_logs_other_host_name(server, path):
    with (
        socket.create_connection(("127.0.0.1", server.port)) as connection,
        pytest.raises(InvalidStatus, match="403"),
    ):
        connect(f"ws://class.test/{path}", sock=connection, origin="http://class.test")
    assert "'class.test' is not served" in server.read_log()
    assert "server.allowedHosts" in server.read_log()


def test_refused_upload_in_cross_site_iframe_is_explained(visit):
    with Server("--browser.serverAddress=class.test", command=STREAMLIT_COMMAND) as server:
        page = visit(f"http://notes.test:{server.port}/_stcore/health")
        page.evaluate(
            """(src) => document.body.replaceChildren(
              Object.assign(document.createElement("iframe"), {src, width: 1200, height: 700}))""",
            f"http://class.test:{server.port}/data",
        )
        frame = page.frame_locator("iframe")
        expect(frame.locator("[data-drawn]").first).to_be_attached()
        frame.locator("input[type=file]").first.set_input_files(
            {"name": "mine.csv", "mimeType": "text/csv", "buffer": b"x,y\n0,0\n1,1\n"}
        )
        expect(frame.get_by_role("alert").filter(has_text="xsrfCookieSameSite")).to_be_visible()
