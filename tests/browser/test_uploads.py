"""An upload is never written to disk, and is released from the server's memory."""

import sys
import time

from playwright.sync_api import expect

from tests.browser.driver import Server, create_context
from tests.browser.test_data import upload_file

# The real app, which logs each file that it writes and how many uploads and scenes it holds.
INSTRUMENTED_APP = """
import gc, os, sys, threading, time
os.environ["STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL"] = "2"
import wgk.cli
from streamlit.runtime.uploaded_file_manager import UploadedFileRec
from wgk.scenes.scene import UserData

def log_writes(event, arguments):
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        if ".pyc" not in str(arguments[0]):
            print("wrote", arguments[0], flush=True)

def log_object_count():
    while True:
        time.sleep(0.5)
        count = sum(type(item) in (UserData, UploadedFileRec) for item in gc.get_objects())
        print("objects", count, flush=True)

sys.addaudithook(log_writes)
threading.Thread(target=log_object_count, daemon=True).start()
wgk.cli.main()
"""
SERVER_COMMAND = (sys.executable, "-c", INSTRUMENTED_APP, "--no-browser", "--port={port}")
TIMEOUT_SECONDS = 40


def read_object_counts(server):
    lines = server.read_log().splitlines()
    return [int(line.split()[1]) for line in lines if line.startswith("objects")]


def wait_for_object_count(server, predicate):
    """Wait until a count that is logged after this call satisfies `predicate`."""
    start = len(read_object_counts(server))
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not any(map(predicate, read_object_counts(server)[start:])):
        assert time.monotonic() < deadline, read_object_counts(server)[start:]
        time.sleep(0.2)


def test_upload_stays_off_disk_and_is_released_after_tab_closes(browser):
    rows = "".join(
        f"{i % 2 * 1e4 + i / 1e5:.12f},{i % 7 / 7:.12f},{'ab'[i % 2]}\n" for i in range(40_000)
    )
    assert len(rows) > 2**20  # Starlette's default limit for uploads in memory.
    with Server(command=SERVER_COMMAND) as server, create_context(browser) as context:
        page = context.new_page()
        page.goto(server.build_url(page="data"))
        expect(page.locator("input[type=file]").first).to_be_attached()
        write_count = server.read_log().count("wrote")
        upload_file(page, f"x,y,label\n{rows}")
        expect(page.get_by_text("Your labels").first).to_be_visible()
        wait_for_object_count(server, lambda count: count > 0)
        assert server.read_log().count("wrote") == write_count, server.read_log()
        page.close()
        wait_for_object_count(server, lambda count: count == 0)


def test_refused_uploads_do_not_accumulate(browser):
    with Server(command=SERVER_COMMAND) as server, create_context(browser) as context:
        page = context.new_page()
        page.goto(server.build_url(page="data"))
        for index in range(4):
            upload_file(page, b"%PDF-1.4", f"paper-{index}.csv")
            expect(page.get_by_role("alert")).to_contain_text(f"paper-{index}.csv")
        wait_for_object_count(server, lambda count: count <= 1)
