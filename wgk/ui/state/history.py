"""A scene with its URL parameters, and the undo history of both."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from wgk.scenes.scene import Scene
from wgk.ui.state.params import UNDOABLE_NAMES

_MAX_UNDO_DEPTH = 100


@dataclass(frozen=True)
class Snapshot:
    """One state in the undo history.

    Attributes
    ----------
    scene : Scene
    undoable_params : dict of str to str
        The parameters in `UNDOABLE_NAMES` that are set.
    extra_params : dict of str to str
        Other parameters that changed in the same step, and are restored with it.
    """

    scene: Scene
    undoable_params: dict[str, str]
    extra_params: dict[str, str] = field(default_factory=dict)


@dataclass
class Workspace:
    """A scene, its URL parameters and their history. A lesson step has a workspace of its own.

    Examples
    --------
    >>> workspace = Workspace(Scene())
    >>> workspace.commit(Snapshot(Scene.from_preset("moons"), {}))
    >>> workspace.undo()
    >>> workspace.scene == Scene()
    True
    """

    scene: Scene
    params: dict[str, str] = field(default_factory=dict)
    undo_stack: list[Snapshot] = field(default_factory=list)
    redo_stack: list[Snapshot] = field(default_factory=list)

    @property
    def snapshot(self) -> Snapshot:
        """The current state. Its scene holds no computed points, so the history stays small."""
        return Snapshot(self.scene.without_cache(), select_undoable_params(self.params))

    @property
    def past_scenes(self) -> list[Scene]:
        """The scenes on the undo stack, oldest first."""
        return [snapshot.scene for snapshot in self.undo_stack]

    def commit(self, snapshot: Snapshot) -> None:
        """Make `snapshot` the current state as one undo step, unless it changes nothing."""
        inverse = self._build_inverse(snapshot)
        if snapshot != inverse:
            self.undo_stack = [*self.undo_stack, inverse][-_MAX_UNDO_DEPTH:]
            self.redo_stack = []
            self._restore(snapshot)

    def undo(self) -> None:
        """Restore the previous state, if there is one."""
        self._pop_snapshot(self.undo_stack, self.redo_stack)

    def redo(self) -> None:
        """Restore the last state that was undone, if there is one."""
        self._pop_snapshot(self.redo_stack, self.undo_stack)

    def copy(self) -> Workspace:
        """Return a workspace with the same contents that can change independently."""
        return Workspace(
            self.scene, dict(self.params), list(self.undo_stack), list(self.redo_stack)
        )

    def set_scene(self, scene: Scene) -> None:
        """Replace the scene without adding an undo step."""
        self.scene = scene

    def _pop_snapshot(self, source_stack: list[Snapshot], target_stack: list[Snapshot]) -> None:
        if source_stack:
            target_stack.append(self._build_inverse(source_stack[-1]))
            self._restore(source_stack.pop())

    def _build_inverse(self, snapshot: Snapshot) -> Snapshot:
        """Return the current state, including every parameter that `snapshot` would replace."""
        extra_params = {name: self.params.get(name, "") for name in snapshot.extra_params}
        return replace(self.snapshot, extra_params=extra_params)

    def _restore(self, snapshot: Snapshot) -> None:
        if snapshot.scene != self.scene:
            self.set_scene(snapshot.scene.reuse_cache_from(self.scene))
        other_params = {
            name: text for name, text in self.params.items() if name not in UNDOABLE_NAMES
        }
        self.params = other_params | snapshot.extra_params | snapshot.undoable_params


def select_undoable_params(query: Mapping[str, str]) -> dict[str, str]:
    """Return the non-empty entries of `query` that Undo restores together with the scene."""
    return {name: query[name] for name in UNDOABLE_NAMES if query.get(name)}
