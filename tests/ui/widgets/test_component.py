"""Delivery of a component's events while a newer rerun interrupts or overtakes the current one."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from types import SimpleNamespace

import pytest
import streamlit as st
from streamlit.runtime.scriptrunner import StopException
from streamlit.runtime.state import SafeSessionState, SessionState

from wgk.scenes.scene import Scene
from wgk.ui.protocol import Component, Message
from wgk.ui.state import store
from wgk.ui.state.session import Session
from wgk.ui.widgets.component import mount_component


class NoteEvent(Message):
    text: str


NOTE = Component[dict[str, object], NoteEvent]("components/note")


@pytest.fixture
def tab(monkeypatch):
    """A session with a pending event. As in Streamlit, a stopped run raises on reading state."""
    tab = SimpleNamespace(session=Session(Scene()), is_stopped=False)

    def check_stop_request():
        if tab.is_stopped:
            raise StopException

    state = SessionState()
    state["session"] = tab.session
    state["note"] = {"event": {"text": "a", "event_id": "1"}}
    safe_state = SafeSessionState(state, check_stop_request)
    monkeypatch.setattr(
        "streamlit.runtime.state.session_state_proxy.get_session_state", lambda: safe_state
    )

    def record_mount(key, data, on_event_change):
        tab.acknowledged_ids = data["acknowledged_event_ids"]
        tab.send_event = on_event_change

    monkeypatch.setattr(st.components.v2, "component", lambda *_, **__: record_mount)
    return tab


def test_interrupted_rerun_applies_event_completely_and_once(tab):
    def handle_note(event):
        store.add_notice("info", event.text)
        tab.is_stopped = True
        store.add_notice("info", event.text.upper())

    mount_component(NOTE, "note", {}, handle_note)
    tab.send_event()
    with pytest.raises(StopException):  # The rest of the stopped run must not reach the session.
        store.get_session()

    tab.is_stopped = False
    tab.send_event()
    mount_component(NOTE, "note", {}, handle_note)
    assert tab.session.notices == [("info", "a"), ("info", "A")]
    assert tab.acknowledged_ids == ["1"]


def test_newer_rerun_does_not_acknowledge_event_with_previous_state(tab):
    has_started = threading.Event()
    may_finish = threading.Event()

    def handle_note(event):
        has_started.set()
        may_finish.wait()
        store.add_notice("info", event.text)

    def render_page():
        notices = list(store.get_session().notices)
        mount_component(NOTE, "note", {}, handle_note)
        return notices, tab.acknowledged_ids

    render_page()
    with ThreadPoolExecutor() as executor:
        executor.submit(tab.send_event)
        assert has_started.wait(10)
        newer_run = executor.submit(render_page)
        wait([newer_run], timeout=0.2)  # Lets it overtake the handler, if it can.
        may_finish.set()
    assert newer_run.result() == ([("info", "a")], ["1"])
