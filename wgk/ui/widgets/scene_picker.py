"""The Scenes menu, and the description of the selected preset."""

from functools import cache
from typing import NamedTuple

import streamlit as st

from wgk.plots.thumbnails import render_thumbnail
from wgk.scenes.presets import shapes
from wgk.scenes.presets.registry import PRESETS
from wgk.scenes.scene import PresetSource, Recipe, Scene
from wgk.ui.state import store
from wgk.ui.widgets import controls
from wgk.ui.widgets.gallery import GalleryCard, render_gallery
from wgk.ui.widgets.text import render_text

_MENU_KEY = "scenes"
# The presets of all other groups come from the papers, and are in a collapsed section.
_INTRODUCTORY_GROUPS = (shapes.GROUP, PRESETS["iris"].group)


class _StarterScene(NamedTuple):
    title: str
    description: str
    recipe: Recipe


_STARTER_SCENES = {
    "opening": _StarterScene(
        "Three clusters", "The opening scene: three clusters with a wide gap.", Recipe()
    ),
    "3d": _StarterScene(
        "Three in 3D", "Three clusters in space, with a wide gap.", Recipe(sizes=(20,) * 3, dim=3)
    ),
    "uneven": _StarterScene(
        "Five, all different",
        "Five clusters of different sizes and shapes, placed close together.",
        Recipe(
            sizes=(60, 20, 40, 30, 50),
            separation="dual",
            margin=1.0,
            radii=(1.3, 0.7, 1.0, 1.2, 1.0),
            shapes=("ball", "ball", "shell", "ellipsoid", "gaussian"),
        ),
    ),
}


def _create_scene(name: str) -> Scene:
    if name in _STARTER_SCENES:
        return Scene(_STARTER_SCENES[name].recipe)
    return Scene.from_preset(name)


@cache
def get_scene_card(name: str) -> GalleryCard:
    """Return the gallery card of the preset or starter scene with this name."""
    entry = _STARTER_SCENES.get(name) or PRESETS[name]
    thumbnail = render_thumbnail(_create_scene(name).clustering)
    return GalleryCard(name, entry.title, thumbnail, entry.description)


def get_selected_preset(is_scene_hidden: bool) -> str | None:
    """Return the name of the preset on screen, or None if there is none or it is hidden."""
    source = store.get_scene().source
    return source.name if isinstance(source, PresetSource) and not is_scene_hidden else None


def render_scene_menu(is_scene_hidden: bool) -> None:
    """Show the Scenes button and, while its menu is open, the gallery of scenes."""
    menu = st.popover("Scenes", key=_MENU_KEY, on_change="rerun", icon=":material/grid_view:")
    if not menu.open:
        return
    groups = {"Start here": [get_scene_card(name) for name in _STARTER_SCENES]}
    paper_groups: dict[str, list[GalleryCard]] = {}
    for name, preset in PRESETS.items():
        section = groups if preset.group in _INTRODUCTORY_GROUPS else paper_groups
        section.setdefault(preset.group, []).append(get_scene_card(name))
    selected = get_selected_preset(is_scene_hidden)
    is_paper_preset = selected is not None and PRESETS[selected].group in paper_groups

    def load_scene(name: str) -> None:
        store.update_scene(lambda: _create_scene(name))
        controls.set_menu_open(_MENU_KEY, False)

    with menu:
        render_gallery("ready-made", groups, load_scene, selected)
        with st.expander("The papers' examples and counter-examples", expanded=is_paper_preset):
            render_gallery("paper-scenes", paper_groups, load_scene, selected)


def render_scene_description(title_only: bool = False) -> None:
    """Describe the preset on screen, if any. Its description holds only until the first edit."""
    scene = store.get_scene()
    if not isinstance(scene.source, PresetSource):
        return
    preset = PRESETS[scene.source.name]
    if title_only:
        text = f"Scene: {scene.title}."
    elif scene.edits == scene.without_user_edits().edits:
        text = f"{preset.title}. {preset.description}"
    else:
        text = f"You have changed “{preset.title}”. Reset restores it and its description."
    render_text(text, "story")
