"""The "Before and after" view: the scene on both sides of a step, each with its summary."""

from functools import partial

import streamlit as st

from wgk.scenes.point_names import get_point_names
from wgk.scenes.scene import Scene, TransformEdit
from wgk.transforms.consistency import TRANSFORMS
from wgk.ui.features.transform.controls import get_range_options, render_step_sliders
from wgk.ui.features.transform.feature_scaling import (
    get_feature_scaling_preview,
    render_feature_scaling,
)
from wgk.ui.features.transform.handlers import (
    ClusteringAnalysis,
    TitledFigure,
    build_comparison_figures,
    preview_comparison,
)
from wgk.ui.features.transform.messages import describe_conditions
from wgk.ui.features.transform.state import TransformState, get_displayed_edit
from wgk.ui.messages.summary import build_summary
from wgk.ui.state import store
from wgk.ui.widgets.component import render_canvas
from wgk.ui.widgets.props import build_canvas_props
from wgk.ui.widgets.summary import render_summary, run_quick_optimality_check
from wgk.ui.widgets.text import render_text, show_progress

# Analysing a distance matrix with more rows takes long enough to show a progress bar at once.
_MAX_FAST_MATRIX_SIZE = 800


def analyze_base_scene(base_scene: Scene) -> ClusteringAnalysis:
    """Return the analysis of the scene before the step. It is reused while the step changes."""
    clustering = base_scene.clustering
    options = get_range_options()
    return store.get_cached_for(
        (clustering, options),
        "analysis before",
        lambda: ClusteringAnalysis(clustering, options, point_names=get_point_names(base_scene)),
    )


def render_before_after(base_scene: Scene) -> None:
    """Render `base_scene` beside the scene on screen, which is the same or has one more step."""
    scene = store.get_scene()
    has_step = len(scene.edits) > len(base_scene.edits)
    before = analyze_base_scene(base_scene)
    after = before
    note = ""
    is_slow = scene.clustering.dim is None and scene.clustering.n > _MAX_FAST_MATRIX_SIZE
    with show_progress("Comparing the distances", at_once=is_slow) as report_progress:
        report_progress(0.1)
        if has_step:
            after = store.get_cached(
                ("analysis after", before.options),
                lambda: ClusteringAnalysis(scene.clustering, before.options, before.projection),
            )
        report_progress(0.5)
        next_transform = None if has_step else get_displayed_edit().transform
        figures = store.get_cached(
            ("comparison figures", before.options, next_transform),
            lambda: build_comparison_figures(before, after, next_transform),
        )
        report_progress(0.8)
        if has_step:
            note = store.get_cached(
                "conditions", lambda: describe_conditions(before.clustering, after.clustering)
            )

    view_title = _format_view_title(scene) if has_step else scene.title
    before_column, after_column = st.container(key="wgk-sides").columns(2)
    with before_column:
        _render_side_canvas("before", figures["before"], base_scene, view_title)
        _render_side_summary("before", before)
    with after_column:
        _render_side_canvas("after", figures["after"], scene, view_title)
        _render_side_summary("after", after, before if has_step else None, note)


def _format_view_title(scene: Scene) -> str:
    """Name the last step without its strength, which a slider's preview changes."""
    edit = scene.edits[-1]
    name = TRANSFORMS[edit.transform].title if isinstance(edit, TransformEdit) else edit.title
    return f"{name}: before and after"


def _render_side_canvas(side: str, content: TitledFigure, scene: Scene, view_title: str) -> None:
    props = build_canvas_props(
        content["figure"],
        f"{side.title()}: {scene.title}",
        scene,
        title=content["title"],
        view_title=view_title,
    )
    render_canvas(side, props)


def _render_side_summary(
    side: str,
    analysis: ClusteringAnalysis,
    previous: ClusteringAnalysis | None = None,
    note: str = "",
) -> None:
    answer = run_quick_optimality_check(analysis.report, f"Checking optimality {side} the change")
    previous_level = previous.guarantee_level if previous else None
    summary = build_summary(analysis.report, answer, previous_level, collapse_facts=True)
    summary["facts"] = analysis.facts
    summary["note"] = note
    render_summary(f"summary-{side}", summary, is_primary=side == "after")


def render_strength_tool() -> None:
    """For a lesson: render the Strength slider of the scene's last transform, and this view."""
    store.get_feature_state(TransformState).appending_to = None
    scene = store.get_scene()
    edit = scene.last_transform
    if not isinstance(edit, TransformEdit):
        render_text("This step's transform is gone. Press Reset to get it back.", "info")
        return
    base_scene = scene.with_edits(scene.edits[:-1])
    if edit.transform == "unit":
        preview = get_feature_scaling_preview(base_scene)
        render_step_sliders(base_scene, edit, preview)
        render_feature_scaling(base_scene)
        return
    preview = partial(preview_comparison, analyze_base_scene(base_scene))
    render_step_sliders(base_scene, edit, preview, has_push=False)
    render_before_after(base_scene)
