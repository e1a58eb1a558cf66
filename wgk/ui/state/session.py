"""The data that the server keeps for one browser tab."""

import secrets
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, override

from wgk.scenes.scene import Scene
from wgk.ui.state.cache import Cache
from wgk.ui.state.history import Snapshot, Workspace
from wgk.ui.state.params import PERSISTENT_NAMES

type NoticeSeverity = Literal["info", "warning", "error"]

# Results per scene. A result can be an (n, n) matrix, so a large scene keeps fewer.
_SMALL_SCENE_CACHE_SIZE = 40
_LARGE_SCENE_CACHE_SIZE = 12
_MAX_SMALL_SCENE_POINTS = 500
# More than the number of keys that the app passes to `get_cached_for`, so none is evicted.
_SESSION_CACHE_SIZE = 64


class PersistentState:
    """Base class of a feature's state that has to survive a reload of the tab."""


@dataclass
class ActiveLessonStep:
    """The lesson step on screen.

    Attributes
    ----------
    initial_snapshot : Snapshot
        The state that Reset restores.
    save_work : callable
        Stores the student's work. It is called when the step is left.
    suspended_workspace : Workspace
        The user's own workspace, which is restored when the step is left.
    """

    initial_snapshot: Snapshot
    save_work: Callable[[], object]
    suspended_workspace: Workspace


@dataclass
class Session(Workspace):
    """The workspace on screen, and all other state of one tab. Sessions share nothing.

    Attributes
    ----------
    id : str
        A secret that only this tab knows. After a reload, it proves ownership of the workspace.
    page : str
        The name of the page that ran last.
    notices : list of (severity, text)
        Messages that the next header shows once.
    step : ActiveLessonStep or None
        The lesson step on screen.
    linked_workspace : Workspace or None
        The scene and parameters of a link to a lesson step, until the step has taken them.
    route_change_count : int
        Changes of lesson, step or part. The browser adds a history entry for each.
    history_navigation_count : int
        Uses of the browser's Back or Forward button.
    stopped_tasks : set of str
        Labels of the computations that the user has stopped on this scene.
    feature_states : dict
        One instance of each feature's state class, by class.
    session_cache : Cache
        Results that outlive the scene.
    lock : threading.RLock
        Held while an event changes the session. See `store.lock_session`.
    """

    id: str = field(default_factory=secrets.token_urlsafe)
    page: str = ""
    notices: list[tuple[NoticeSeverity, str]] = field(default_factory=list)
    step: ActiveLessonStep | None = None
    linked_workspace: Workspace | None = None
    route_change_count: int = 0
    history_navigation_count: int = 0
    stopped_tasks: set[str] = field(default_factory=set)
    feature_states: dict[type, Any] = field(default_factory=dict)
    session_cache: Cache = field(default_factory=lambda: Cache(_SESSION_CACHE_SIZE))
    lock: threading.RLock = field(default_factory=threading.RLock)
    _scene_cache: Cache | None = None

    @property
    def scene_cache(self) -> Cache:
        """Results that are valid for the current scene only."""
        if self._scene_cache is None:
            is_small = self.scene.clustering.n <= _MAX_SMALL_SCENE_POINTS
            max_size = _SMALL_SCENE_CACHE_SIZE if is_small else _LARGE_SCENE_CACHE_SIZE
            self._scene_cache = Cache(max_size)
        return self._scene_cache

    @property
    def user_workspace(self) -> Workspace:
        """The user's own workspace, even while a lesson step has replaced it on screen."""
        return self.step.suspended_workspace if self.step else self

    @override
    def set_scene(self, scene: Scene) -> None:
        """Replace the scene, and discard the results for the previous one."""
        super().set_scene(scene)
        self._scene_cache = None
        self.stopped_tasks = set()

    def replace_params(self, query: Mapping[str, str]) -> None:
        """Replace every URL parameter except those in `PERSISTENT_NAMES`."""
        persistent_params = {
            name: text for name, text in self.params.items() if name in PERSISTENT_NAMES
        }
        self.params = dict(query) | persistent_params

    def load_workspace(self, workspace: Workspace) -> None:
        """Take the scene, history and non-persistent parameters of `workspace`."""
        self.replace_params(
            {name: text for name, text in workspace.params.items() if name not in PERSISTENT_NAMES}
        )
        self.set_scene(workspace.scene)
        self.undo_stack = workspace.undo_stack
        self.redo_stack = workspace.redo_stack

    def leave_lesson_step(self) -> None:
        """Save the work on the current lesson step, if any, and restore the user's workspace."""
        if self.step:
            self.step.save_work()
            self.load_workspace(self.step.suspended_workspace)
            self.step = None
