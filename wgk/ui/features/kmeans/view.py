"""The k-means page."""

import streamlit as st

from wgk.ui.features.kmeans.controls import (
    render_dataset_gallery,
    render_initialization_controls,
    render_k_input,
)
from wgk.ui.features.kmeans.optimum import render_optimum
from wgk.ui.features.kmeans.playground import render_playground, render_run_download
from wgk.ui.features.kmeans.stream import render_streams
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.header import render_header

_VIEW_TITLES = {"steps": "Step by step", "ideal": "Ideal k-means", "stream": "One point at a time"}
_HEADINGS = {
    "steps": "Pick some data, place the centroids, and watch k-means work.",
    "ideal": "Which clustering really has the lowest inertia, and how can anyone know?",
    "stream": "The points arrive one by one, and only k centroids are kept. Does the order matter?",
}


def render_page() -> None:
    """Show the header, the toolbar and the selected view."""
    view = store.get_param(params.KMEANS_VIEW)
    has_controls = controls.is_panel_visible("controls")
    is_blank = view == "steps" and has_controls and store.get_param(params.BLANK)
    render_header(_HEADINGS[view], is_scene_hidden=is_blank)
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.render_tabs(params.KMEANS_VIEW, _VIEW_TITLES)
        if view == "steps" and not is_blank:
            render_run_download()
        if has_controls:
            st.space("stretch")
        if view != "steps" or is_blank:
            render_k_input(is_blank)
        else:
            render_initialization_controls()

    if view == "steps":
        with st.container(horizontal=True, key="wgk-playground"):
            if has_controls:
                render_dataset_gallery()
            render_playground(allow_painting=has_controls)
    elif view == "ideal":
        render_optimum()
    else:
        scene = store.get_scene()
        render_streams(k=scene.kmeans.count_centroids(scene.clustering))
