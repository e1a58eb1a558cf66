"""The Axioms page, without a browser."""

import numpy as np
import pytest

import wgk
from tests.ui.features.pages import get_html, open_page, run_action
from wgk.analysis.axioms.experiment import AxiomExperiment
from wgk.scenes.scene import Scene, UserData
from wgk.ui.features.axioms.claims import _select_grid_claim
from wgk.ui.features.axioms.handlers import build_experiment_content
from wgk.ui.features.axioms.props import ClaimSelectEvent

USER_SCENE = Scene(UserData(wgk.make_clusters((5, 5), 2, rng=0), "Painted points"))


def select_claim(app, name):
    run_action(app, lambda: _select_grid_claim(ClaimSelectEvent(name=name)))


@pytest.mark.slow
def test_theorem_restores_user_scene_after_counterexamples():
    app = open_page("axioms", USER_SCENE)
    select_claim(app, "kmeans-consistency")
    assert "brings yours back" in get_html(app)
    select_claim(app, "share-consistency")
    assert app.session_state["session"].scene == Scene.from_preset("far_cluster_breaks_consistency")
    select_claim(app, "kmeans-scale")
    assert app.session_state["session"].scene == USER_SCENE


@pytest.mark.slow
def test_painted_partition_is_kept_until_counterexample_is_requested():
    app = open_page("axioms", Scene(), view="richness", groups="12312344")
    session = app.session_state["session"]
    for name in ("count-richness", "share-richness", "share-scale", "kmeans-richness"):
        select_claim(app, name)
        assert session.params["groups"] == "12312344"
    select_claim(app, "kmeans-richness")
    assert session.params["groups"] == "11221122"


@pytest.mark.parametrize("preset", ["bound_fails_on_distances", "clumps_break_consistency"])
def test_tighten_shrinks_displayed_clusters_of_distance_scene(preset):
    experiment = AxiomExperiment(Scene.from_preset(preset).clustering)
    values = {"view": "consistency", "rule": "count", "tighten": 0.5}
    settings = experiment.default_settings.with_values(values)
    figure = build_experiment_content(experiment, settings).canvases["after"]["figure"]
    index = next(
        index
        for index, trace in enumerate(figure["data"])
        if trace.get("meta", {}).get("role") == "previous_positions"
    )
    trails = figure["data"][index - 1]  # Each trail is a start, an end and a NaN.
    starts, ends, _ = np.column_stack([trails["x"], trails["y"]]).reshape(-1, 3, 2).swapaxes(0, 1)
    codes = experiment.run_trial(settings)[0].before.clustering.codes
    initial_radii = wgk.Clustering(starts, codes).radii
    assert initial_radii.max() > 0.01 * np.ptp(starts)
    assert wgk.Clustering(ends, codes).radii == pytest.approx(initial_radii / 2)
