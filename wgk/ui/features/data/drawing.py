"""The canvas on which the user draws data, with one stroke for each cluster."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import streamlit as st

from wgk.core.clustering import Clustering
from wgk.datasets.generators import sample_along_stroke
from wgk.plots.canvas.figure import build_scene_figure
from wgk.plots.canvas.projection import Projection
from wgk.scenes.scene import DRAWING_TITLE, Scene, UserData
from wgk.ui.state import store
from wgk.ui.widgets.component import render_canvas
from wgk.ui.widgets.props import StrokeEvent, build_canvas_props

_VIEW_BOUNDS = np.array([[-5.0, 0, 5], [5, 0, 5]])  # Two balls of radius 5, side by side.
_BRUSH_RADIUS = 0.6  # In scene units.


@dataclass
class DrawingState:
    """`cleared_source` is a drawing that stays the scene until the first stroke of the next one."""

    cleared_source: object = None


def render_drawing_canvas() -> bool:
    """Render the canvas. Return True if it shows the scene, and False if it is blank."""
    scene = store.get_scene()
    drawing = _get_drawing(scene)
    projection = Projection(drawing or Clustering([[0, 0]], [0]))
    figure = build_scene_figure(projection, bounds=_VIEW_BOUNDS)
    if drawing is None:
        figure["data"] = []
    props = build_canvas_props(
        figure, DRAWING_TITLE, scene, prompt="Click or drag to draw a cluster.", brush=True
    )
    render_canvas("draw", props, _add_stroke)
    st.button("Start a new drawing", on_click=_clear_drawing, disabled=drawing is None)
    return drawing is not None


def _get_drawing(scene: Scene) -> Clustering | None:
    """Return the clustering that the next stroke extends, or None if it starts a new drawing."""
    source = scene.source
    if not isinstance(source, UserData) or not source.is_drawing or scene.clustering.dim != 2:
        return None
    is_cleared = source is store.get_feature_state(DrawingState).cleared_source
    return None if is_cleared else scene.clustering


def _clear_drawing() -> None:
    store.get_feature_state(DrawingState).cleared_source = store.get_scene().source


def _add_stroke(event: StrokeEvent) -> None:
    store.update_scene(partial(_extend_drawing, _get_drawing(store.get_scene()), event))


def _extend_drawing(drawing: Clustering | None, event: StrokeEvent) -> Scene:
    points = sample_along_stroke(event.stroke, _BRUSH_RADIUS)
    labels = np.full(len(points), drawing.k if drawing else 0)
    if drawing:
        points = np.vstack([drawing.coordinates, points])
        labels = np.append(drawing.codes, labels)
    return Scene(UserData(Clustering(points, labels), DRAWING_TITLE, is_drawing=True))
