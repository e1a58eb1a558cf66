"""The start-up message. It replaces Streamlit's, which asks an internet service for our address."""

import socket
import string
import threading
import time
import webbrowser
from contextlib import suppress
from urllib.parse import quote

import streamlit as st

from wgk.ui.server.network import (
    LOOPBACK_BY_WILDCARD,
    LOOPBACK_HOSTS,
    format_url,
    list_external_hosts,
)
from wgk.ui.state.navigation import LAUNCH_CONFIG


def start_announcement() -> None:
    """Record the URLs for other machines, and print them once the server is listening."""
    host = st.get_option("server.address") or "0.0.0.0"  # Streamlit's default is every adapter.
    if host.startswith("unix://"):
        return
    port = st.get_option("server.port")
    prefix = st.get_option("server.baseUrlPath")
    LAUNCH_CONFIG.classroom_urls = tuple(
        format_url(external_host, port, prefix) for external_host in list_external_hosts(host)
    )
    threading.Thread(
        target=_announce_when_listening, args=(host, port, prefix), daemon=True
    ).start()


def format_startup_message(host: str, local_url: str, classroom_urls: tuple[str, ...]) -> str:
    """Return the text that the terminal shows once the server is listening.

    Examples
    --------
    >>> format_startup_message("127.0.0.1", "http://127.0.0.1:8501/", ())
    'wgk is at http://127.0.0.1:8501/ (Ctrl+C stops it)'
    """
    lines = [f"wgk is at {local_url} (Ctrl+C stops it)"]
    if host not in LOOPBACK_HOSTS:
        lines.append(f"Listening on {host}: anyone who can reach this machine can use the app.")
        if classroom_urls:
            lines.append(f"Students should type {classroom_urls[0]}")
            lines += [f"If that fails, try {url}" for url in classroom_urls[1:]]
        else:
            lines.append("This machine is on no network, so students cannot reach it.")
    return "\n".join(lines)


def _announce_when_listening(host: str, port: int, prefix: str) -> None:
    local_host = LOOPBACK_BY_WILDCARD.get(host, host)
    while True:
        with suppress(OSError), socket.create_connection((local_host, port), timeout=1):
            break
        time.sleep(0.1)
    local_url = format_url(local_host, port, prefix)
    if LAUNCH_CONFIG.ambiguous_file:
        local_url += "data"
    message = format_startup_message(host, local_url, LAUNCH_CONFIG.classroom_urls)
    print(quote(message, safe=string.printable), flush=True)  # Every code page can print ASCII.
    if LAUNCH_CONFIG.opens_browser:
        webbrowser.open(local_url)
