"""Which step of the scene the Transform controls edit, and the actions that change it."""

from dataclasses import dataclass
from typing import Any

from wgk.scenes.presets.shapes import UNITS_PRESET_NAME
from wgk.scenes.scene import PresetEdit, PresetSource, Scene, TransformEdit
from wgk.ui.state import params, store


@dataclass
class TransformState:
    """The session state of the Transform page.

    Attributes
    ----------
    appending_to : Scene or None
        The scene for which the user pressed "Add a step". While it is on screen, the controls
        append a step instead of editing the last one.
    """

    appending_to: Scene | None = None


def get_active_step() -> TransformEdit | PresetEdit | None:
    """Return the step that the controls edit, or None if their next change appends one."""
    scene = store.get_scene()
    if store.get_feature_state(TransformState).appending_to == scene:
        return None
    return scene.last_transform


def get_base_scene() -> Scene:
    """Return the scene without the active step."""
    scene = store.get_scene()
    return scene.with_edits(scene.edits[:-1]) if get_active_step() else scene


def get_displayed_edit() -> TransformEdit:
    """Return the active step, or else the selected transform at a strength that changes nothing."""
    step = get_active_step()
    if isinstance(step, TransformEdit):
        return step
    is_units_preset = store.get_scene().source == PresetSource(name=UNITS_PRESET_NAME)
    name = store.get_param(params.TRANSFORM_KIND, "unit" if is_units_preset else None)
    return TransformEdit(transform=name, strength=1.0 if name in ("scale", "unit") else 0.0)


def update_active_step(**changes: Any) -> None:
    """Change fields of the active step, or append a step if there is none."""
    base_scene = get_base_scene()
    old_edit = get_displayed_edit()
    new_edit = old_edit.model_copy(update=changes)
    if new_edit == old_edit and not get_active_step():
        return
    store.update_scene(lambda: base_scene.with_edit(new_edit))
    state = store.get_feature_state(TransformState)
    # If the step was rejected, the scene is unchanged and the next change must still append.
    if store.get_scene() != state.appending_to:
        state.appending_to = None


def select_transform(name: str) -> None:
    """Select a key of `TRANSFORMS` for the sliders. The scene changes only once they move.

    They then append a step, or edit the last one if it is of this kind.
    """
    store.set_params(kind=name)
    last_step = store.get_scene().last_transform
    if isinstance(last_step, TransformEdit) and last_step.transform == name:
        store.get_feature_state(TransformState).appending_to = None
    else:
        start_new_step()


def start_new_step() -> None:
    """Make the next change append a step."""
    store.get_feature_state(TransformState).appending_to = store.get_scene()
