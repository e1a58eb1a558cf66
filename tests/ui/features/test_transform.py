"""The Transform page, without a browser."""

import numpy as np
import pytest

import wgk
from tests.ui.features.pages import get_html, open_page, run_action
from wgk.scenes.scene import Scene, TransformEdit
from wgk.ui.features.transform.feature_scaling import preview_feature_scaling
from wgk.ui.features.transform.handlers import (
    ClusteringAnalysis,
    RangeOptions,
    build_comparison_figures,
)
from wgk.ui.features.transform.state import update_active_step


@pytest.mark.slow
def test_menu_changes_no_scene_and_slider_appends_step():
    scene = Scene().with_edit(TransformEdit(transform="consistent", strength=0.5))
    app = open_page("transform", scene)
    session = app.session_state["session"]
    for name in ("carve", "unit", "consistent", "repair"):
        app.selectbox(key="control-transform").set_value(name).run()
        assert (session.scene, session.undo_stack) == (scene, [])
        assert 'role="alert"' not in get_html(app)
    run_action(app, lambda: update_active_step(strength=1.0))
    assert [edit.transform for edit in session.scene.edits] == ["consistent", "repair"]
    assert session.scene.clustering.dim > 2


def test_first_screen_marks_destinations_of_unapplied_transform():
    clustering = Scene().clustering
    analysis = ClusteringAnalysis(clustering, RangeOptions())
    traces = build_comparison_figures(analysis, analysis, "shrink")["after"]["figure"]["data"]
    markers = [trace for trace in traces if trace.get("marker", {}).get("symbol") == "circle-open"]
    destinations = np.vstack([np.column_stack([trace["x"], trace["y"]]) for trace in markers])
    assert destinations == pytest.approx(wgk.transform(clustering, "shrink", 0.5, push=1.5).points)


@pytest.mark.parametrize("is_preview", [True, False])
@pytest.mark.parametrize(
    ("factor", "expected"), [(0.1, "same"), (1.8, "same"), (2.2, "20 points"), (5, "20 points")]
)
def test_unit_changes_optimal_clustering(factor, expected, is_preview):
    base_scene = Scene.from_preset("units")
    scene = base_scene.with_edit(TransformEdit(transform="unit", strength=factor))
    assert scene.clustering.points == pytest.approx(base_scene.clustering.points * [factor, 1])
    contents = preview_feature_scaling(base_scene.clustering, scene, is_preview=is_preview)
    assert expected in contents["unit-headline"]["title"]


def test_lesson_factor_equalises_standard_deviations():
    deviations = wgk.transform(Scene.from_preset("units").clustering, "unit", 2).points.std(axis=0)
    assert deviations[0] == pytest.approx(deviations[1], rel=0.04)
