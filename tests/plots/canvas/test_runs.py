"""The frames and traces of a k-means animation."""

import numpy as np
import pytest

from wgk.kmeans.initialization import Initialization, run_kmeans
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.runs import build_run_figure, build_run_frames
from wgk.scenes.scene import Scene


def test_frame_inertia_on_distances_matches_its_labels():
    clustering = Scene.from_preset("kernel_kmeans_cycles").clustering
    projection = Projection(clustering)
    initialization = Initialization(method="kmeans++", seed=4)
    run = run_kmeans(clustering, initialization, recorded_indices=projection.rows)
    frames = build_run_frames(projection, run)[1:]
    assert run.ending == "cycled"
    expected_inertias = [clustering.relabel(frame.codes).cost for frame in frames]
    assert [frame.inertia for frame in frames] == pytest.approx(expected_inertias)
    assert frames[-1].inertia == run.cost


def test_squared_assignment_line_lengths_sum_to_inertia():
    clustering = Scene.from_preset("moons").clustering
    projection = Projection(clustering)
    run = run_kmeans(clustering, Initialization(), recorded_indices=projection.rows)
    traces = build_run_figure(projection, run)["frames"][-1]["data"]
    lines = [trace for trace in traces if trace.get("meta") == {"role": "assignment"}]
    total = sum(np.nansum(np.diff(trace[axis]) ** 2) for trace in lines for axis in "xy")
    assert total == pytest.approx(run.cost)
