"""The controls of the k-means playground."""

from typing import Any

import streamlit as st

from wgk.kmeans.initialization import INITIALIZATION_METHODS
from wgk.scenes.presets import shapes
from wgk.scenes.scene import Scene
from wgk.ui.features.kmeans.edits import get_max_centroids
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.gallery import render_gallery
from wgk.ui.widgets.scene_picker import get_scene_card, get_selected_preset

_EXPLICIT_OPTION = "explicit"  # Stands in the menu of methods while the user's centroids apply.
_SEED_MODULUS = 2**32  # The range of `Initialization.seed`.


def render_dataset_gallery() -> None:
    """Show the thumbnails of the data sets."""
    render_gallery(
        "data-sets",
        {"": [get_scene_card(name) for name in (*shapes.PRESETS, "iris")]},
        lambda name: store.update_scene(lambda: Scene.from_preset(name)),
        get_selected_preset(store.get_param(params.BLANK)),
        compact=True,
    )


def redraw_centroids(*, keep_blank: bool = False, **fields: Any) -> None:
    """Draw the initial centroids anew, with these `fields` of `Initialization` changed."""
    scene = store.get_scene()
    url_params = {params.BLANK.name: True} if keep_blank else {}
    store.update_scene(lambda: scene.with_kmeans(scene.kmeans.to_random(**fields)), **url_params)


def render_k_input(is_blank: bool = False) -> None:
    """Show the input for k. On a blank canvas, it applies to the points still to be painted."""
    scene = store.get_scene()
    if controls.is_panel_visible("controls"):
        st.html('<b class="wgk-text" aria-hidden="true">k</b>', width="content")
    controls.render_bound_widget(
        st.number_input,
        "k, the number of centroids",
        "k",
        scene.kmeans.count_centroids(scene.clustering),
        lambda k: redraw_centroids(keep_blank=is_blank, k=k),
        min_value=1,
        max_value=get_max_centroids(scene.clustering),
        label_visibility="collapsed",
        width=125,
    )


def render_initialization_controls() -> None:
    """Show k, the seeding method and the display toggles, in the enclosing horizontal container."""
    initialization = store.get_scene().kmeans
    titles = dict(INITIALIZATION_METHODS)
    if initialization.is_explicit:
        titles[_EXPLICIT_OPTION] = "Chosen centroids"
    render_k_input()
    controls.render_bound_widget(
        st.selectbox,
        "Initialisation",
        "initialization",
        _EXPLICIT_OPTION if initialization.is_explicit else initialization.method,
        lambda method: None if method == _EXPLICIT_OPTION else redraw_centroids(method=method),
        options=list(titles),
        format_func=titles.get,
        label_visibility="collapsed",
        width=170,
    )
    if controls.is_panel_visible("controls"):
        # "slow" selects runs that reach the lowest inertia, so it would hide the local minima.
        method = "random" if initialization.method == "slow" else initialization.method
        next_seed = (initialization.seed + 1) % _SEED_MODULUS
        st.button(
            "Reinitialise",
            on_click=lambda: redraw_centroids(method=method, seed=next_seed),
            icon=":material/casino:",
        )
    controls.render_toggle("End result", params.SHOW_END)
    controls.render_toggle("Basin map", params.SHOW_MAP)
