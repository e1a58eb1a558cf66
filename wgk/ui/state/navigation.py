"""Synchronisation of a session with its URL: opening a link, Back and Forward, writing the URL."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from wgk.core.errors import InputError
from wgk.io.options import InputFile
from wgk.scenes.scene import Scene
from wgk.scenes.storage import decode_link, encode_link
from wgk.ui.state import params
from wgk.ui.state.history import Snapshot, Workspace, select_undoable_params
from wgk.ui.state.migration import Link, find_lesson_step, migrate_link
from wgk.ui.state.session import PersistentState, Session

FILE_ONLY_SCENE = "file"  # The value of ``s`` for a scene that cannot go into a URL.
_FILE_ONLY_NOTICE = (
    "A URL does not hold your own data or painting. Open the file again, or a saved scene, under"
    " Share or on Your data."
)


@dataclass
class LaunchConfig:
    """The options of the ``wgk`` command that apply to every session.

    Attributes
    ----------
    scene : Scene
        The initial scene, from ``--open``.
    notice : str
        How that file was read.
    ambiguous_file : InputFile or None
        The file from ``--open``, if it can be read in more than one way.
    classroom_urls : tuple of str
        The URLs for other machines, most likely first.
    opens_browser : bool
        Whether to open the app in a browser once the server is listening.
    """

    scene: Scene = field(default_factory=Scene)
    notice: str = ""
    ambiguous_file: InputFile | None = None
    classroom_urls: tuple[str, ...] = ()
    opens_browser: bool = False


LAUNCH_CONFIG = LaunchConfig()

# A closed tab's session lasts a minute, so that a reloaded tab can still claim its workspace.
_sessions_by_id: WeakValueDictionary[str, Session] = WeakValueDictionary()


def create_session(query: Mapping[str, str]) -> Session:
    """Create the session of a tab that was opened with the URL parameters `query`."""
    session = Session(LAUNCH_CONFIG.scene)
    _sessions_by_id[session.id] = session
    load_url(session, query)
    return session


def load_url(session: Session, query: Mapping[str, str], previous_session_id: str = "") -> None:
    """Load the scene and parameters of a URL into `session`.

    If the session that wrote the URL still exists, its history, its own data and its
    `PersistentState` objects are restored too.
    """
    session.leave_lesson_step()
    scene_code = query.get(params.SCENE_KEY)
    url_params = {
        name: text[: params.MAX_VALUE_LENGTH]
        for name, text in query.items()
        if name != params.SCENE_KEY
    }
    previous_session = _sessions_by_id.get(previous_session_id)
    if previous_session:
        workspace = previous_session.user_workspace.copy()
        for state_type, state in previous_session.feature_states.items():
            if isinstance(state, PersistentState):
                session.feature_states[state_type] = copy(state)
    else:
        workspace = Workspace(LAUNCH_CONFIG.scene)
    session.notices = []
    session.params = url_params
    session.linked_workspace = None
    linked_scene = _decode_scene(session, scene_code)
    if params.LESSON.read(url_params):
        session.linked_workspace = Workspace(linked_scene or Scene(), url_params)
    else:
        if linked_scene and previous_session:
            workspace.commit(Snapshot(linked_scene, select_undoable_params(url_params)))
        workspace.set_scene(linked_scene or workspace.scene)
        workspace.params |= url_params
    session.load_workspace(workspace)

    if previous_session is None:
        if LAUNCH_CONFIG.notice and scene_code in (None, FILE_ONLY_SCENE):
            session.notices.append(("info", LAUNCH_CONFIG.notice))
        elif scene_code == FILE_ONLY_SCENE:
            session.notices.append(("warning", _FILE_ONLY_NOTICE))


def _decode_scene(session: Session, scene_code: str | None) -> Scene | None:
    if not scene_code or scene_code == FILE_ONLY_SCENE:
        return None
    try:
        return decode_link(scene_code)
    except InputError as error:
        session.notices.append(("error", f"This link could not be opened. {error}"))
        return None


def handle_history_navigation(session: Session, query: Mapping[str, str]) -> None:
    """Follow the browser's Back or Forward button, which changes the route but undoes no work."""
    session.history_navigation_count += 1
    session.linked_workspace = None
    workspace = session.user_workspace
    has_history = bool(workspace.undo_stack or workspace.redo_stack)
    if session.page == "lessons":
        session.params |= {name: query.get(name, "") for name in params.ROUTE_NAMES}
    elif params.SCENE_KEY in query and workspace.scene == LAUNCH_CONFIG.scene and not has_history:
        load_url(session, query)  # After a server restart, only the URL has the scene.


def migrate_session(session: Session) -> str:
    """Translate outdated URL parameters in `session`, and return the name of the page to show."""
    if session.page == "lessons":
        _follow_moved_lesson_step(session)
    link = migrate_link(Link(session.page, session.scene, session.params))
    session.params = dict(link.query)
    if link.scene is not session.scene:
        session.set_scene(link.scene)
    if link.error:
        session.notices.append(("error", link.error))
    return link.page


def _follow_moved_lesson_step(session: Session) -> None:
    """Go to the step of a linked scene. If there is none, make it the user's own scene."""
    if session.linked_workspace is None:
        return
    scene = session.linked_workspace.scene
    route = find_lesson_step(
        scene, params.LESSON.read(session.params), params.STEP.read(session.params)
    )
    if route:
        session.params |= zip((params.LESSON.name, params.STEP.name), route, strict=True)
        return
    session.leave_lesson_step()
    session.commit(Snapshot(scene, {}))
    session.linked_workspace = None
    notice = "The scene in this link is not this step's. It is open on the other pages."
    session.notices.append(("info", notice))


def build_url_query(session: Session) -> dict[str, str]:
    """Return the URL parameters that reproduce what `session` shows."""
    in_lesson_step = session.step is not None
    query = params.select_url_params(session.page, session.params, in_lesson_step=in_lesson_step)
    if session.scene == Scene() and (in_lesson_step or LAUNCH_CONFIG.scene == Scene()):
        return query
    try:
        return query | {params.SCENE_KEY: encode_link(session.scene)}
    except InputError:
        return query if in_lesson_step else query | {params.SCENE_KEY: FILE_ONLY_SCENE}
