import asyncio
import gc
import json
import logging
import threading
import time

import pytest

import wgk
from wgk.ui.protocol import Endpoint, Message
from wgk.ui.server.rpc import HandlerGroup, handle_request, serve_websocket


class ValueRequest(Message):
    value: float = 0


def bind_handler(name, function, scheduling_policy="interactive"):
    return Endpoint[ValueRequest, dict](name, scheduling_policy).bind(function)


def bind_raising_handler(error):
    def raise_error(request, progress):
        raise error

    return bind_handler("fail", raise_error)


class FakeWebSocket:
    """Delivers `messages`, and disconnects after `response_count` responses."""

    def __init__(self, messages, response_count):
        self.messages = messages
        self.response_count = response_count
        self.responses = []
        self.close_code = None

    async def accept(self):
        pass

    async def iter_text(self):
        for message in self.messages:
            yield json.dumps(message)
        while len(self.responses) < self.response_count:
            await asyncio.sleep(0.001)

    async def send_text(self, text):
        self.responses.append(json.loads(text))

    async def close(self, code):
        self.close_code = code


def exchange_messages(messages, response_count):
    socket = FakeWebSocket(messages, response_count)
    asyncio.run(asyncio.wait_for(serve_websocket(socket), 30))
    return socket


def test_handle_request_returns_input_error_without_logging(caplog):
    with caplog.at_level(logging.ERROR):
        response = handle_request(bind_raising_handler(wgk.InputError("Too far.")), "{}")
    assert response == {"error": "Too far."}
    assert not caplog.records


def test_handle_request_logs_unexpected_error_and_hides_details(caplog):
    with caplog.at_level(logging.ERROR):
        response = handle_request(bind_raising_handler(ValueError("shapes differ")), "{}")
    assert "internal error" in response["error"]
    assert "shapes differ" not in response["error"]
    assert "shapes differ" in caplog.text


def test_handle_request_names_invalid_field():
    handler = bind_handler("echo", lambda request, progress: {"value": request.value})
    assert handle_request(handler, '{"value": 2}') == {"value": 2}
    assert handle_request(handler, '{"value": "x"}')["error"].startswith("Invalid request: value:")


@pytest.mark.parametrize(
    ("slow_policy", "fast_policy", "is_superseded"),
    [
        ("idle", "inline", True),
        ("idle", "interactive", True),
        ("idle", "inline_passive", False),
        ("background", "interactive", False),
    ],
)
def test_scheduling_policy_decides_cancellation(slow_policy, fast_policy, is_superseded):
    fast_has_run = threading.Event()

    def run_slowly(request, progress):
        while not fast_has_run.is_set():
            time.sleep(0.001)
        progress(0.5)
        return {}

    def run_quickly(request, progress):
        fast_has_run.set()
        return {}

    group = HandlerGroup()
    group.handlers["slow"] = bind_handler("slow", run_slowly, slow_policy)
    group.handlers["fast"] = bind_handler("fast", run_quickly, fast_policy)
    requests = [{"endpoint": name, "token": group.token} for name in ("slow", "fast")]
    responses = {item["endpoint"]: item for item in exchange_messages(requests, 2).responses}
    assert responses["slow"].get("superseded", False) == is_superseded
    assert "error" not in responses["slow"] | responses["fast"]


def test_token_expires_with_its_handler_group():
    group = HandlerGroup()
    group.handlers["echo"] = bind_handler("echo", lambda request, progress: {})
    requests = [{"endpoint": "echo", "token": group.token}]
    assert "expired" not in exchange_messages(requests, 1).responses[0]
    del group
    gc.collect()
    assert exchange_messages(requests, 1).responses[0]["expired"]


def test_malformed_message_closes_websocket():
    assert exchange_messages([{"value": 1}], 0).close_code == 1003
