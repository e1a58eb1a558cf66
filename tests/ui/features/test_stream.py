"""The streaming view of the k-means page, without a browser."""

import pytest

from tests.ui.features.pages import get_html, open_page
from wgk.kmeans.incremental import record_stream_run
from wgk.scenes.scene import Scene


def test_stream_run_uses_given_k():
    run = record_stream_run(Scene.from_preset("noise").clustering, "shuffled", k=5)
    assert len(run.steps[-1].centroids) == len(set(run.codes)) == 5


@pytest.mark.slow
def test_stream_follows_k_and_finds_nothing_in_noise():
    app = open_page("kmeans", Scene.from_preset("noise"), view="stream")
    for k, expected in ((5, "k is 5 and the scene has 1 cluster"), (1, "With k = 1")):
        app.number_input(key="control-k").set_value(k).run()
        assert get_html(app).count(expected) == 2
        assert 'wgk-holds"' not in get_html(app)
