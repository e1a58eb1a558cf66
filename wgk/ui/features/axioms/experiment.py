"""The interactive part of the Axioms page, which lessons also embed."""

import numpy as np
import streamlit as st

from wgk.analysis.axioms.richness import paint_partition
from wgk.ui.features.axioms.controls import render_change_controls
from wgk.ui.features.axioms.handlers import (
    HEADLINE_KEY,
    PARTITION_CANVAS_KEY,
    build_experiment_content,
)
from wgk.ui.features.axioms.state import get_experiment, get_settings
from wgk.ui.state import store
from wgk.ui.widgets import controls
from wgk.ui.widgets.component import mount_component, render_canvas
from wgk.ui.widgets.props import StrokeEvent
from wgk.ui.widgets.summary_props import BANNER


def render_axiom_experiment() -> None:
    """Render the headline, the canvases and the sliders. They never change the scene."""
    experiment = get_experiment()
    settings = get_settings()
    content = build_experiment_content(experiment, settings)
    if controls.is_panel_visible("verdict"):
        mount_component(BANNER, HEADLINE_KEY, content.headline)
    if settings.shows_proof:
        render_canvas("proof", content.canvases["proof"])
    else:
        with st.container(horizontal=True, key="wgk-pair"):
            for key, props in content.canvases.items():
                render_canvas(key, props, _paint_stroke if key == PARTITION_CANVAS_KEY else None)
    with st.container(horizontal=True, vertical_alignment="center", key="wgk-change-controls"):
        render_change_controls(experiment, settings)


def _paint_stroke(event: StrokeEvent) -> None:
    store.set_params(groups=paint_partition(get_settings().groups, np.array(event.stroke)))
