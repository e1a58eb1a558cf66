"""The button that gives coordinates to a scene that has only distances."""

import streamlit as st

from wgk.core.embedding import compute_spectrum
from wgk.scenes.repair import repair_scene
from wgk.ui.state import store
from wgk.ui.widgets import controls


def repair_current_scene() -> None:
    """Apply the minimal Euclidean repair to the scene on screen."""
    store.update_scene(lambda: repair_scene(store.get_scene()))


def render_embed_button() -> None:
    """Offer to embed the scene's distances as points, in a view that needs coordinates."""
    if not controls.is_panel_visible("controls"):
        return
    if compute_spectrum(store.get_scene().clustering).is_euclidean:
        label = "Turn the distances into points"
        hint = "Points with exactly these distances exist, so no distance changes."
    else:
        label = "Repair the distances to get points"
        hint = "No points have these distances. Adding Δ to every squared distance fixes that."
    st.button(label, type="primary", on_click=repair_current_scene, help=hint)
