"""The WebSocket that answers requests during a drag, without a Streamlit rerun.

A view registers a `HandlerGroup` and gives its token to a component. Each request carries that
token and all changes since the view was rendered, so the server keeps no state of a drag.
"""

import asyncio
import json
import logging
import secrets
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any
from weakref import WeakValueDictionary

from pydantic import BaseModel, ValidationError
from starlette.status import WS_1003_UNSUPPORTED_DATA
from starlette.websockets import WebSocket, WebSocketDisconnect

from wgk.core.errors import InputError
from wgk.ui.protocol import RequestHandler
from wgk.ui.server.gif import encode_gif
from wgk.ui.server.gif_props import ENCODE_GIF
from wgk.ui.server.serialization import describe_validation_error, to_json_value
from wgk.ui.state.priority import BUSY_THREAD_LEASE, prioritize_task, yield_to_inline_requests

_logger = logging.getLogger("wgk")
# These depend on no scene, so their requests need no valid token.
SHARED_HANDLERS = {ENCODE_GIF.name: ENCODE_GIF.bind(encode_gif)}
_INLINE_POLICIES = ("inline", "inline_passive")


class HandlerGroup:
    """The request handlers of one component, by endpoint name.

    The group's `token` is valid for as long as a session holds a reference to the group.
    """

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe()
        self.handlers: dict[str, RequestHandler] = {}
        _groups_by_token[self.token] = self


_groups_by_token: WeakValueDictionary[str, HandlerGroup] = WeakValueDictionary()


class _Envelope(BaseModel):
    endpoint: str
    token: str


class _RequestCancelledError(Exception):
    """Raised when a newer request supersedes this one, or the WebSocket closes."""


def handle_request(
    handler: RequestHandler, request_json: str, is_cancelled: Callable[[], bool] = lambda: False
) -> dict[str, Any]:
    """Validate a request, run its handler, and return the response as a JSON value.

    Parameters
    ----------
    handler : RequestHandler
    request_json : str
        The request. Fields that the handler's request type does not declare are ignored.
    is_cancelled : callable, optional
        Polled each time the handler reports progress.

    Returns
    -------
    dict
        The handler's response, ``{"error": message}`` or ``{"superseded": True}``.
    """

    def check_cancellation(*_: object) -> None:
        if is_cancelled():
            raise _RequestCancelledError

    try:
        request = handler.request_type.model_validate_json(request_json)
    except ValidationError as error:
        return {"error": f"Invalid request: {describe_validation_error(error)}."}
    try:
        return to_json_value(handler.function(request, check_cancellation))
    except _RequestCancelledError:
        return {"superseded": True}
    except InputError as error:
        return {"error": str(error)}
    except Exception:
        _logger.exception("The handler of the endpoint %r failed.", handler.name)
        return {"error": "wgk hit an internal error. The server's log has the details."}


class _Connection:
    """One WebSocket. It runs at most one request per endpoint at a time."""

    def __init__(self, socket: WebSocket) -> None:
        self.is_open = True
        self._socket = socket
        self._interaction_count = 0  # Requests so far that cancel "idle" work.
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def dispatch_request(self, request_json: str) -> None:
        envelope = _Envelope.model_validate_json(request_json)
        group = _groups_by_token.get(envelope.token)
        handler = (group.handlers if group else SHARED_HANDLERS).get(envelope.endpoint)
        if handler and handler.scheduling_policy in ("inline", "interactive"):
            self._interaction_count += 1
        if envelope.endpoint not in self._tasks:
            self._tasks[envelope.endpoint] = asyncio.create_task(
                self._respond(envelope.endpoint, handler, request_json, self._interaction_count)
            )
            if handler and handler.scheduling_policy in _INLINE_POLICIES:
                prioritize_task(self._tasks[envelope.endpoint])

    async def _respond(
        self,
        endpoint: str,
        handler: RequestHandler | None,
        request_json: str,
        interaction_count: int,
    ) -> None:
        response: dict[str, Any]
        if handler is None:
            response = {"error": "The server no longer has this scene.", "expired": True}
        elif handler.scheduling_policy in _INLINE_POLICIES:
            response = handle_request(handler, request_json)
        else:
            is_idle_work = handler.scheduling_policy == "idle"

            def is_cancelled() -> bool:
                yield_to_inline_requests()
                is_superseded = is_idle_work and self._interaction_count != interaction_count
                return is_superseded or not self.is_open

            def run_handler() -> dict[str, Any]:
                is_interactive = handler.scheduling_policy == "interactive"
                with nullcontext() if is_interactive else BUSY_THREAD_LEASE.acquire():
                    return handle_request(handler, request_json, is_cancelled)

            response = await asyncio.to_thread(run_handler)
        del self._tasks[endpoint]
        with suppress(WebSocketDisconnect, RuntimeError):  # The client has disconnected.
            await self._socket.send_text(json.dumps(response | {"endpoint": endpoint}))


async def serve_websocket(socket: WebSocket) -> None:
    """Answer requests until the client disconnects or sends a message that is not a request."""
    await socket.accept()
    connection = _Connection(socket)
    try:
        async for request_json in socket.iter_text():
            connection.dispatch_request(request_json)
    except ValidationError, KeyError:  # Starlette raises KeyError for a binary message.
        await socket.close(WS_1003_UNSUPPORTED_DATA)
    finally:
        connection.is_open = False
