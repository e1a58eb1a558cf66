"""Access to the current Streamlit session: getters for views, and actions for callbacks.

A ``get_`` function never changes the scene, the URL parameters or the history.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType

import streamlit as st

from wgk.certification.report import Report, certify
from wgk.core.errors import InputError
from wgk.scenes.scene import Scene
from wgk.ui.state import params
from wgk.ui.state.history import Snapshot, Workspace, select_undoable_params
from wgk.ui.state.navigation import create_session
from wgk.ui.state.priority import yield_to_inline_requests
from wgk.ui.state.recording import ACTIVE_RECORDING
from wgk.ui.state.session import ActiveLessonStep, NoticeSeverity, Session

_LOCKED_SESSION: ContextVar[Session | None] = ContextVar("locked_session", default=None)


def get_session() -> Session:
    """Return this tab's session. The first call creates it from the URL."""
    if recording := ACTIVE_RECORDING.get():
        return recording.session
    if locked_session := _LOCKED_SESSION.get():
        return locked_session
    yield_to_inline_requests()
    session: Session | None = st.session_state.get("session")
    if session is None:
        session = st.session_state.session = create_session(st.query_params.to_dict())
    with session.lock:  # Waits for a `lock_session` block of an earlier run.
        return session


@contextmanager
def lock_session() -> Iterator[None]:
    """Make the enclosed actions atomic with respect to the tab's other runs.

    Streamlit starts a new run without waiting for the previous one, which it stops at its next use
    of `st.session_state`. In this block `get_session` avoids that, and blocks in every other run.
    """
    session = get_session()
    with session.lock, _LOCKED_SESSION.set(session):
        yield


def get_scene() -> Scene:
    """Return the scene on screen."""
    return get_session().scene


def get_report() -> Report:
    """Return the certification report of the scene on screen."""
    return get_cached("report", lambda: certify(get_scene().clustering))


def get_param[T](param: params.Param[T], default: T | None = None) -> T:
    """Return the value of a URL parameter. `default` overrides the default in the schema."""
    return param.read(get_session().params, default)


def get_raw_params() -> Mapping[str, str]:
    """Return the unparsed URL parameters, read-only."""
    return MappingProxyType(get_session().params)


def is_presenting() -> bool:
    """Return whether presentation mode is on."""
    return get_param(params.PRESENT)


def get_feature_state[T](state_type: type[T]) -> T:
    """Return this session's instance of `state_type`, a dataclass whose fields have defaults."""
    feature_states = get_session().feature_states
    if state_type not in feature_states:
        feature_states[state_type] = state_type()
    return feature_states[state_type]


def get_cached[T](key: Hashable, compute: Callable[[], T]) -> T:
    """Return the result of `compute`, cached under `key` until the scene changes."""
    return get_session().scene_cache.get_or_compute(key, compute)


def get_cached_for[T](dependency: object, key: Hashable, compute: Callable[[], T]) -> T:
    """Return the result of `compute`, cached under `key` until `dependency` changes."""
    return get_session().session_cache.get_or_compute(key, compute, dependency)


def add_notice(severity: NoticeSeverity, text: str) -> None:
    """Queue a message that the next header shows once."""
    get_session().notices.append((severity, text))


def set_params(**values: object) -> None:
    """Set URL parameters by name. A change of undoable parameters is one undo step."""
    session = get_session()
    new_params = session.params | params.format_params(values)
    if any(new_params.get(name, "") != session.params.get(name, "") for name in params.ROUTE_NAMES):
        session.linked_workspace = None
        if session.page == "lessons":  # From any other page, Streamlit adds the history entry.
            session.route_change_count += 1
    session.commit(Snapshot(session.scene, select_undoable_params(new_params)))
    session.params = new_params


def replace_params(query: Mapping[str, str]) -> None:
    """Replace every URL parameter except the lesson route and presentation mode."""
    get_session().replace_params(query)


def update_scene(build_scene: Callable[[], Scene], **values: object) -> None:
    """Replace the scene and set the URL parameters `values`, as one undo step.

    If the new scene is invalid, the current one stays and a notice gives the reason. Unless they
    are in `values`, a new source clears the undoable parameters, and any change clears ``blank``.
    A pinned baseline stays, unless the new scene has its own.
    """
    session = get_session()
    try:
        scene = build_scene()
        if session.scene.baseline and not scene.baseline:
            scene = scene.with_baseline(session.scene.baseline)
        scene.reuse_cache_from(session.scene).validate()
    except InputError as error:
        add_notice("error", str(error))
        return
    if session.scene.baseline and not scene.baseline:
        add_notice("info", "The baseline was unpinned, because it holds your previous data.")
    has_same_source = scene.source == session.scene.source
    retained_params = select_undoable_params(session.params) if has_same_source else {}
    retained_params.pop(params.BLANK.name, None)
    new_params = params.format_params(values)
    extra_params = {
        name: text for name, text in new_params.items() if name not in params.UNDOABLE_NAMES
    }
    session.commit(
        Snapshot(scene, select_undoable_params(retained_params | new_params), extra_params)
    )


def set_baseline(is_pinned: bool) -> None:
    """Pin the scene on screen as the baseline, or unpin the baseline, as one undo step."""
    session = get_session()
    scene = session.scene.with_baseline(session.scene if is_pinned else None)
    session.commit(Snapshot(scene, select_undoable_params(session.params)))


def undo() -> None:
    """Restore the previous state."""
    get_session().undo()


def redo() -> None:
    """Restore the last state that was undone."""
    get_session().redo()


def _get_initial_snapshot() -> Snapshot:
    session = get_session()
    if session.step:
        return session.step.initial_snapshot
    return Snapshot(session.scene.without_user_edits(), {})


def can_reset() -> bool:
    """Return whether `reset` would change anything."""
    return _get_initial_snapshot() != get_session().snapshot


def reset() -> None:
    """Restore the scene without the user's edits, or the initial state of the lesson step."""
    get_session().commit(_get_initial_snapshot())


def enter_lesson_step(
    initial_snapshot: Snapshot, workspace: Workspace, save_work: Callable[[], object]
) -> None:
    """Suspend the user's workspace and show `workspace`. See `ActiveLessonStep`."""
    session = get_session()
    session.leave_lesson_step()
    session.step = ActiveLessonStep(initial_snapshot, save_work, session.copy())
    session.load_workspace(workspace)


def leave_lesson_step() -> None:
    """Save the work on the current lesson step, if any, and restore the user's workspace."""
    get_session().leave_lesson_step()
