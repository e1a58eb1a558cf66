"""An unlabelled table keeps the best clustering that the solver has found."""

import re

import numpy as np
import pandas as pd
import pytest

import wgk
from tests.ui.features.pages import get_html, open_page, run_action
from wgk.io.options import DataSource, InputFile, ReadOptions
from wgk.scenes.scene import Scene
from wgk.ui.features.data import importing

POINTS = np.random.default_rng(0).random((60, 2)).round(3)
SOURCE = DataSource(
    InputFile("a.csv", pd.DataFrame(POINTS, columns=["x", "y"]).to_csv(index=False).encode()),
    ReadOptions(k=4),
)


@pytest.fixture
def app(monkeypatch):
    """The page, where the first clustering of an import is poor."""
    monkeypatch.setattr(
        importing, "find_initial_clustering", lambda data, k: data.relabel(np.arange(data.n) % k)
    )
    return open_page("data", Scene())


def test_improvement_replaces_found_clustering_in_one_undo_step(app):
    run_action(app, lambda: importing.start_import(SOURCE))

    session = app.session_state["session"]
    assert session.scene.clustering.cost == pytest.approx(
        wgk.best_clustering(POINTS, 4).lower_bound
    )
    assert "features x, y. Proven optimal" in re.sub("<[^>]*>", "", get_html(app))
    assert len(session.undo_stack) == 1


def test_stop_keeps_clusters_and_bound(app, monkeypatch):
    def stop_at_first_bound(report, effort, callback):
        def check_answer(answer):
            if answer.lower_bound > 0:
                raise InterruptedError

        with pytest.raises(InterruptedError):
            report.answer(effort, check_answer)

    monkeypatch.setattr("wgk.ui.features.data.result.solve_with_gauge", stop_at_first_bound)
    monkeypatch.setattr(importing, "find_initial_clustering", wgk.best_kmeans)
    run_action(app, lambda: importing.start_import(SOURCE))

    session = app.session_state["session"]
    assert session.scene.clustering.k == 4
    assert session.scene.dataset.source == SOURCE
    assert 'data-lower-bound="0.0"' not in get_html(app)
    assert "data-lower-bound" in get_html(app)
