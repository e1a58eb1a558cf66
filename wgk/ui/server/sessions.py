"""Release of the sessions whose tab has closed, or has been disconnected for too long.

Streamlit keeps a disconnected session for `server.disconnectedSessionTTL`, whatever the cause. That
is an hour here, so that a tab survives a lost connection. A browser closes the sockets of a closed
tab with the code 1001, and such a session is released much sooner.
"""

import asyncio
import gc
import time
from typing import Any

import streamlit as st
from starlette.status import WS_1001_GOING_AWAY
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# A reload also closes the tab's sockets. The new page has this long to claim the old workspace.
_RELOAD_TIMEOUT_SECONDS = 35
# A poll that releases sessions runs a full garbage collection, which pauses every drag.
_MAX_POLL_INTERVAL_SECONDS = 20
_CONNECTION_KEY = "wgk.connection"

# The monotonic time at which each closed tab's session is due for release, by session id.
_release_times: dict[str, float] = {}


def _get_session_manager() -> Any:
    return st.runtime.get_instance()._session_mgr


def detect_closed_tabs(app: ASGIApp) -> ASGIApp:
    """Wrap `app` so that a session is scheduled for release when its tab closes."""

    async def observe_connection(scope: Scope, receive: Receive, send: Send) -> None:
        connection = scope[_CONNECTION_KEY] = object()

        async def receive_message() -> Message:
            message = await receive()
            if message["type"] == "websocket.disconnect" and message["code"] == WS_1001_GOING_AWAY:
                _schedule_release(connection)
            return message

        await app(scope, receive_message if scope["type"] == "websocket" else receive, send)

    return observe_connection


def _schedule_release(connection: object) -> None:
    for info in _get_session_manager().list_active_sessions():
        if info.client._websocket.scope[_CONNECTION_KEY] is connection:
            _release_times[info.session.id] = time.monotonic() + _RELOAD_TIMEOUT_SECONDS


async def release_expired_sessions() -> None:
    """Periodically clear the state of each session that has expired or is due for release.

    Streamlit expires a session only when it stores another, and its event loop keeps a reference to
    the last session that it served.
    """
    manager = _get_session_manager()
    previous_sessions: dict[str, Any] = {}
    while True:
        time_to_live = st.get_option("server.disconnectedSessionTTL")
        await asyncio.sleep(min(_MAX_POLL_INTERVAL_SECONDS, time_to_live / 4))
        for session_id, release_time in list(_release_times.items()):
            if manager.is_active_session(session_id):  # Restored from the back/forward cache.
                del _release_times[session_id]
            elif release_time <= time.monotonic():
                del _release_times[session_id]
                manager.close_session(session_id)
        with manager._storage_lock:
            manager._session_storage._cache.expire()
        current_sessions = {info.session.id: info.session for info in manager.list_sessions()}
        expired_ids = previous_sessions.keys() - current_sessions.keys()
        for session_id in expired_ids:
            _clear_session(previous_sessions.pop(session_id))
        if expired_ids:
            gc.collect()
        previous_sessions = current_sessions


def _clear_session(session: Any) -> None:
    session.shutdown()  # Releases its uploads and downloads.
    session.session_state.clear()
