"""The view of the transform "unit": the optimal clustering before and after a unit changes."""

from functools import partial
from typing import Any

import streamlit as st

from wgk.certification.report import QUICK_EFFORT, Report
from wgk.certification.wording import BEST_FOUND, format_best_label
from wgk.core.assignment import find_changed_points
from wgk.core.clustering import Clustering
from wgk.core.formatting import format_count, format_significant
from wgk.plots.canvas.figure import build_canvas_figure
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.runs import build_clustering_traces, build_points_trace
from wgk.scenes.scene import Scene
from wgk.ui.features.transform.controls import ScenePreview
from wgk.ui.features.transform.handlers import TitledFigure
from wgk.ui.messages.headline import Headline
from wgk.ui.state import store
from wgk.ui.widgets import controls
from wgk.ui.widgets.component import mount_component, render_canvas
from wgk.ui.widgets.props import build_canvas_props
from wgk.ui.widgets.summary_props import BANNER

_HEADLINE_KEY = "unit-headline"


def _find_optimum(clustering: Clustering, *, is_preview: bool) -> tuple[Clustering, str]:
    """Return the best clustering found and its label. A preview computes no lower bound."""
    report = Report(clustering)
    if is_preview:
        return report.find_improvement() or clustering, BEST_FOUND
    answer = report.answer(QUICK_EFFORT)
    return answer.best, format_best_label(answer)


def _build_side(side: str, optimum: Clustering, label: str) -> TitledFigure:
    """Draw `optimum` with its centroids. Voronoi cells are omitted: they cannot be tweened."""
    projection = Projection(optimum)
    points_trace = build_points_trace(projection, projection.codes)
    traces = [
        points_trace if trace.get("meta", {}).get("role") == "points" else trace
        for trace in build_clustering_traces(projection, optimum.codes)
        if trace.get("meta", {}).get("role") != "cell"
    ]
    axis_names = ("First column", "Second column") if optimum.dim == 2 else ()
    figure = build_canvas_figure(projection, traces, axis_names=axis_names)
    return TitledFigure(figure=figure, title=f"{side}: {label.lower()} for k = {optimum.k}")


def _build_headline(before: Clustering, after: Clustering) -> Headline:
    first, *others = (format_significant(value, 3) for value in after.coordinates.std(axis=0)[:2])
    detail = f"The first column's standard deviation is {first}"
    detail += f", and the second's is {others[0]}." if others else "."
    if changed_count := len(find_changed_points(before, after.codes)):
        title = f"The unit alone moves {format_count(changed_count, 'point')} to another cluster"
        return Headline(title=title, detail=detail, severity="caution")
    return Headline(title="The same clusters in both pictures", detail=detail, severity="open")


def preview_feature_scaling(
    base_optimum: Clustering, scene: Scene, *, is_preview: bool = True
) -> dict[str, Any]:
    """Return the headline and the "after" figure, by component key."""
    optimum, label = _find_optimum(scene.clustering, is_preview=is_preview)
    return {
        _HEADLINE_KEY: _build_headline(base_optimum, optimum),
        "after": _build_side("After", optimum, label),
    }


def _get_base_optimum(base_scene: Scene) -> tuple[Clustering, str]:
    clustering = base_scene.clustering
    return store.get_cached_for(
        clustering, "optimum before", lambda: _find_optimum(clustering, is_preview=False)
    )


def get_feature_scaling_preview(base_scene: Scene) -> ScenePreview:
    """Return the function that updates this view while the slider is dragged."""
    return partial(preview_feature_scaling, _get_base_optimum(base_scene)[0])


def render_feature_scaling(base_scene: Scene) -> None:
    """Render the optimal clustering of `base_scene` beside that of the scene on screen."""
    scene = store.get_scene()
    base_optimum, base_label = _get_base_optimum(base_scene)
    contents = store.get_cached(
        ("feature scaling", base_optimum),
        lambda: {
            "before": _build_side("Before", base_optimum, base_label),
            **preview_feature_scaling(base_optimum, scene, is_preview=False),
        },
    )
    if controls.is_panel_visible("verdict"):
        mount_component(BANNER, _HEADLINE_KEY, contents[_HEADLINE_KEY])
    columns = st.container(key="wgk-sides").columns(2)
    for column, side, side_scene in zip(
        columns, ("before", "after"), (base_scene, scene), strict=True
    ):
        title = contents[side]["title"]
        props = build_canvas_props(
            contents[side]["figure"], title, side_scene, title=title, view_title="A change of unit"
        )
        with column:
            render_canvas(side, props)
