"""The controls of the Transform page: the active step, the list of steps, the range clustering."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from wgk.analysis.axioms.experiment import get_default_max_clusters
from wgk.certification.criteria import CRITERIA
from wgk.certification.range_clustering import SEARCH_METHODS, SEARCHABLE_CRITERIA
from wgk.scenes.presets.transforms import TRANSFORM_CASES
from wgk.scenes.scene import PresetEdit, PresetSource, Scene, TransformEdit
from wgk.transforms.consistency import MAX_PUSH, TRANSFORMS
from wgk.ui.features.transform.handlers import RangeOptions
from wgk.ui.features.transform.state import (
    get_active_step,
    get_base_scene,
    get_displayed_edit,
    select_transform,
    start_new_step,
    update_active_step,
)
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.sliders import Slider, render_live_sliders
from wgk.ui.widgets.text import render_text

# Returns the props of the view's components, by key, for the scene that a slider would commit.
type ScenePreview = Callable[[Scene], Mapping[str, Any]]

_STEPS_MENU_KEY = "steps"


def render_step_sliders(
    base_scene: Scene, edit: TransformEdit, preview: ScenePreview, *, has_push: bool = True
) -> None:
    """Render the sliders of `edit`, which is applied to `base_scene`."""
    transform = TRANSFORMS[edit.transform]
    sliders = [
        Slider(
            "strength",
            "Strength",
            edit.strength,
            transform.low,
            transform.high,
            0.01,
            hint=transform.strength_means,
        )
    ]
    if has_push and edit.transform == "shrink":
        hint = "At 1×, clusters move just far enough apart that no distance between them shrinks."
        sliders.append(
            Slider("push", "Extra separation", edit.push, 1.0, MAX_PUSH, 0.05, "×", hint)
        )
    render_live_sliders(
        "step",
        sliders,
        lambda values: preview(base_scene.with_edit(edit.model_copy(update=values))),
        lambda values: update_active_step(**values),
        always=True,
    )


def render_step_controls(preview: ScenePreview) -> None:
    """Render the transform, sliders and random seed of the active step, and "Add a step"."""
    step = get_active_step()
    edit = get_displayed_edit()
    if not controls.is_panel_visible("controls"):
        if not isinstance(step, PresetEdit):
            render_step_sliders(get_base_scene(), edit, preview)
        return

    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="wgk-change"):
        if isinstance(step, PresetEdit):
            render_text("This scene is about one particular change, which has no settings.")
        else:
            controls.render_bound_widget(
                st.selectbox,
                "Transform",
                "transform",
                edit.transform,
                select_transform,
                options=list(TRANSFORMS),
                format_func=lambda name: TRANSFORMS[name].title,
                width=240,
            )
            with st.container(key="wgk-change-sliders"):
                render_step_sliders(get_base_scene(), edit, preview)
        if isinstance(step, TransformEdit) and TRANSFORMS[step.transform].random:
            controls.render_bound_widget(
                st.number_input,
                "Random seed",
                "transform-seed",
                step.seed,
                lambda seed: update_active_step(seed=seed),
                min_value=0,
                max_value=2**32 - 1,
                width=130,
            )
        st.button("Add a step", on_click=start_new_step, disabled=step is None)


def render_steps_menu() -> None:
    """Render the menu that lists the scene's edits and removes any of them."""
    scene = store.get_scene()
    menu = st.popover(
        f"Steps: {len(scene.edits)}",
        key=_STEPS_MENU_KEY,
        on_change="rerun",
        disabled=not scene.edits,
    )
    if not menu.open:
        return

    def remove_step(index: int) -> None:
        store.update_scene(lambda: scene.with_edits(scene.edits[:index] + scene.edits[index + 1 :]))
        controls.set_menu_open(_STEPS_MENU_KEY, bool(store.get_scene().edits))

    for index, edit in enumerate(scene.edits):
        with menu, st.container(horizontal=True, vertical_alignment="center"):
            render_text(f"{index + 1}. {edit.title}")
            st.button("Remove", key=f"remove-{index}", on_click=remove_step, args=(index,))


def get_range_options() -> RangeOptions:
    """Return the options of the range clustering: from the URL, or else suited to the scene."""
    scene = store.get_scene()
    defaults = RangeOptions(get_default_max_clusters(scene.clustering.k))
    if isinstance(scene.source, PresetSource) and scene.source.name in TRANSFORM_CASES:
        case = TRANSFORM_CASES[scene.source.name]
        defaults = RangeOptions(case.k_max, case.criterion)
    return RangeOptions(
        store.get_param(params.MAX_CLUSTERS, defaults.max_clusters),
        store.get_param(params.RANGE_CRITERION, defaults.criterion),
        store.get_param(params.RANGE_SEARCH),
    )


def render_range_menu() -> None:
    """Render the menu that edits `get_range_options`."""
    menu = st.popover("Range clustering", key="search", on_change="rerun")
    if not menu.open:
        return
    options = get_range_options()
    with menu:
        render_text(
            "The widest split of the data into clusters that do not split again. It is listed under"
            " All criteria, and a new sub-cluster is outlined in the picture.",
            "small",
        )
        controls.render_number(
            "Maximum number of clusters", params.MAX_CLUSTERS, st.number_input, options.max_clusters
        )
        controls.render_bound_widget(
            st.radio,
            "Separation criterion",
            params.RANGE_CRITERION.name,
            options.criterion,
            lambda name: store.set_params(by=name),
            options=list(SEARCHABLE_CRITERIA),
            format_func=lambda name: CRITERIA[name].title,
        )
        controls.render_select("Search method", params.RANGE_SEARCH, SEARCH_METHODS, st.radio)
