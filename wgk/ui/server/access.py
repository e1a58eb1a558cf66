"""Which host names and origins may open a WebSocket, according to Streamlit's own settings.

Streamlit's check covers only its own socket, logs no reason, accepts any port of localhost, and
asks an internet service for this machine's address before it rejects an origin. This one runs
first, on every socket.
"""

import logging
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit.config import is_manually_set
from streamlit.url_util import get_hostname
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from wgk.ui.server.network import LOOPBACK_HOSTS

_logger = logging.getLogger("wgk")


def check_websocket_access(app: ASGIApp) -> ASGIApp:
    """Wrap `app` so that it rejects, and logs, each WebSocket that the settings do not allow."""

    async def check_access(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            headers = Headers(scope=scope)
            if reason := _find_rejection_reason(headers.get("host", ""), headers.get("origin")):
                _logger.warning("Rejected a WebSocket: %s", reason)
                await send({"type": "websocket.close", "code": WS_1008_POLICY_VIOLATION})
                return
        await app(scope, receive, send)

    return check_access


def _find_rejection_reason(host: str, origin: str | None) -> str | None:
    if not _is_host_served(host):
        return f"the host {host!r} is not served. To allow it, add it to server.allowedHosts."
    if origin is None or not st.get_option("server.enableCORS"):
        return None
    if origin.partition("://")[2] == host or _parse_hostname(origin) in _list_public_hostnames():
        return None
    return (
        f"the origin {origin!r} differs from the host {host!r}. To allow it, add it to"
        " server.corsAllowedOrigins."
    )


def _is_host_served(host: str) -> bool:
    """Apply server.allowedHosts. If it is unset on loopback, prevent DNS rebinding."""
    if st.get_option("server.allowedHosts"):
        return is_host_allowed(host)
    is_protected = st.get_option("server.address") in LOOPBACK_HOSTS
    if not (is_protected and st.get_option("server.enableCORS")):
        return True
    return _parse_hostname(f"//{host}") in {*LOOPBACK_HOSTS, *_list_public_hostnames()}


def _list_public_hostnames() -> set[str]:
    """Return the host names under which the settings say that browsers reach the app."""
    urls = list(st.get_option("server.corsAllowedOrigins"))
    if is_manually_set("browser.serverAddress"):
        urls.append(st.get_option("browser.serverAddress"))
    return {hostname for url in urls if (hostname := get_hostname(url.strip()))}


def _parse_hostname(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None
