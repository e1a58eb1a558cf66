"""Links and marks depend on draws from NumPy's `Generator`, whose stream NumPy does not freeze."""

import json
from pathlib import Path

import numpy as np
import pytest

from wgk.kmeans.incremental import draw_stream_order
from wgk.kmeans.initialization import Initialization, run_kmeans
from wgk.scenes.storage import decode_link

SAMPLES = json.loads((Path(__file__).parents[1] / "data/released-draws.json").read_bytes())


@pytest.mark.parametrize("sample", SAMPLES["initializations"], ids=lambda sample: sample["id"])
def test_initialization_reproduces_released_draw(sample):
    clustering = decode_link(SAMPLES["scenes"][sample["scene"]]).clustering
    initialization = Initialization.model_validate(sample["start"])

    (drawn_values,) = initialization.build_run_arguments(clustering).values()

    np.testing.assert_allclose(drawn_values, sample["values"], rtol=1e-9, atol=1e-9)
    assert run_kmeans(clustering, initialization).cost == pytest.approx(sample["inertia"], rel=1e-9)


@pytest.mark.parametrize("sample", SAMPLES["stream_orders"], ids=lambda sample: sample["id"])
def test_stream_order_reproduces_released_draw(sample):
    clustering = decode_link(SAMPLES["scenes"][sample["scene"]]).clustering

    assert draw_stream_order(clustering, sample["order"], sample["seed"]).tolist() == sample["rows"]
