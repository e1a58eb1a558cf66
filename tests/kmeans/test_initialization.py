import pytest

import wgk
from wgk.core.assignment import find_changed_points
from wgk.kmeans.initialization import (
    INITIALIZATION_METHODS,
    Initialization,
    parse_initialization,
    run_kmeans,
)
from wgk.scenes.scene import Scene


@pytest.mark.parametrize("preset", [None, "blobs", "moons", "iris"])
def test_default_initialization_reaches_best_inertia_in_several_iterations(preset):
    clustering = (Scene.from_preset(preset) if preset else Scene()).clustering
    run = run_kmeans(clustering, Initialization())
    assert len(run.steps) // 2 >= (5 if preset else 3)
    assert run.cost == pytest.approx(wgk.best_kmeans(clustering, clustering.k).cost)
    # The codes are already aligned with the scene's, so the clusters keep their colors.
    assert (run.codes != clustering.codes).sum() == len(find_changed_points(clustering, run.codes))


@pytest.mark.parametrize("method", INITIALIZATION_METHODS)
@pytest.mark.parametrize("preset", ["blobs", "hit_is_not_enough_on_distances"])
def test_k_is_independent_of_labels(preset, method):
    clustering = Scene.from_preset(preset).clustering
    run = run_kmeans(clustering, Initialization(method=method, k=3))
    assert clustering.k != 3
    assert len(set(run.codes)) == 3
    assert run.initialization.count_centroids(clustering) == 3


def test_released_centroid_parameter_leads_to_local_minimum():
    clustering = Scene().clustering
    initialization = parse_initialization(clustering, {"centres": "-480_-230_-410_-290_220_130"})
    assert find_changed_points(clustering, run_kmeans(clustering, initialization).codes).size


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"seed": "4"}, Initialization(method="kmeans++", seed=4)),
        ({"start": "random", "centres": "1_2"}, Initialization(method="random")),
        ({"seed": "4", "view": "stream"}, None),
        ({}, None),
    ],
)
def test_parse_initialization_reads_released_parameters(parameters, expected):
    assert parse_initialization(Scene().clustering, parameters) == expected


@pytest.mark.parametrize(
    ("initialization", "message"),
    [
        (Initialization(centres=[[0, 0, 0]]), "have 3 coordinates, but the points have 2"),
        (Initialization(rows=[36]), "require 37 points, but there are only 36"),
    ],
)
def test_incompatible_initialization_is_rejected(initialization, message):
    with pytest.raises(wgk.InputError, match=message):
        run_kmeans(Scene().clustering, initialization)
