"""A disconnected tab keeps its data, and a closed tab's data is released."""

import asyncio
import sys
import threading
import time
from contextlib import contextmanager, suppress

from playwright.sync_api import expect

from tests.browser.driver import Server, find_free_port, wait_until_idle

# The real app with a short reload timeout. It logs the number of users' tables in memory.
INSTRUMENTED_APP = """
import gc, threading, time
import wgk.cli
from wgk.scenes.scene import UserData
from wgk.ui.server import sessions

sessions._RELOAD_TIMEOUT_SECONDS = 1
sessions._MAX_POLL_INTERVAL_SECONDS = 0.25

def log_table_count():
    while True:
        time.sleep(0.5)
        print("tables", sum(type(item) is UserData for item in gc.get_objects()), flush=True)

threading.Thread(target=log_table_count, daemon=True).start()
wgk.cli.main()
"""
TABLE = b"x,y,label\n0,0,a\n0,1,a\n9,0,b\n9,1,b\n"


@contextmanager
def forward_port(port, target_port):
    """Forward TCP connections on loopback. On exit they break with no WebSocket close frame."""
    is_listening = threading.Event()
    should_stop = threading.Event()

    async def copy_stream(reader, writer):
        try:
            with suppress(OSError):
                while chunk := await reader.read(65_536):
                    writer.write(chunk)
        finally:
            writer.close()

    async def forward_connection(reader, writer):
        target_reader, target_writer = await asyncio.open_connection("127.0.0.1", target_port)
        await asyncio.gather(copy_stream(reader, target_writer), copy_stream(target_reader, writer))

    async def serve():
        listener = await asyncio.start_server(forward_connection, "127.0.0.1", port)
        is_listening.set()
        await asyncio.to_thread(should_stop.wait)
        listener.close()
        listener.abort_clients()

    thread = threading.Thread(target=lambda: asyncio.run(serve()))
    thread.start()
    is_listening.wait()
    try:
        yield
    finally:
        should_stop.set()
        thread.join()


def read_table_counts(server):
    lines = server.read_log().splitlines()
    return [int(line.split()[1]) for line in lines if line.startswith("tables")]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_disconnected_tab_keeps_table_and_closed_tab_releases_it(visit):
    command = (sys.executable, "-c", INSTRUMENTED_APP, "--no-browser", "--port={port}")
    port = find_free_port()
    with Server(command=command) as server:
        with forward_port(port, server.port):
            page = visit(f"http://127.0.0.1:{port}/data")
            page.locator("input[type=file]").first.set_input_files(
                {"name": "mine.csv", "mimeType": "text/csv", "buffer": TABLE}
            )
            expect(page.get_by_text("Proven optimal").first).to_be_visible()
            wait_until_idle(page)

        app = page.get_by_test_id("stApp")
        expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED")
        sample_count = len(read_table_counts(server))
        wait_until(lambda: len(read_table_counts(server)) > sample_count + 6)  # Three timeouts.
        assert read_table_counts(server)[-1] > 0

        with forward_port(port, server.port):
            expect(app).to_have_attribute("data-test-connection-state", "CONNECTED")
            wait_until_idle(page)
            expect(page.get_by_text("mine.csv").first).to_be_visible()
            page.close()
            wait_until(lambda: read_table_counts(server)[-1] == 0)
