"""The handlers, edits and headlines of the k-means playground, without a browser."""

import json

import numpy as np
import pytest

import wgk
from wgk.certification.answer import Answer, LowerBound
from wgk.kmeans.initialization import Initialization, run_kmeans
from wgk.scenes.scene import Recipe, Scene
from wgk.scenes.storage import deserialize_scene, serialize_scene
from wgk.ui.features.kmeans.edits import apply_brush
from wgk.ui.features.kmeans.handlers import PlaygroundHandlers
from wgk.ui.features.kmeans.messages import build_result_headline
from wgk.ui.features.kmeans.props import BrushEvent, InitializationRequest
from wgk.ui.server.rpc import handle_request

EDGE_CASES = {
    "3D": Scene(Recipe(dim=3, sizes=(4, 5))).clustering,
    "one point": wgk.Clustering([[1, 2]], ["a"]),
    "1D": wgk.Clustering([0, 1, 5, 6, 9], list("aabbc")),
    "identical points": wgk.Clustering(np.ones((6, 2)), [0, 0, 0, 1, 1, 1]),
    "distances": Scene.from_preset("kernel_kmeans_cycles").clustering,
    "5D": wgk.make_clusters((4, 4), 5, rng=0),
    "subsampled": Scene(Recipe(sizes=(2500, 2500, 3))).clustering,
}


def build_request(handlers, initialization):
    """Return the JSON of an `InitializationRequest` in which no centroid has been moved."""
    resolved = handlers.run_kmeans(initialization).initialization
    centroids = [
        {"position": position, "source_index": index}
        for index, position in enumerate(handlers.project_centroids(resolved).tolist())
    ]
    return {"initialization": resolved.model_dump(), "centroids": centroids}


@pytest.mark.slow
@pytest.mark.parametrize("method", ["slow", "random_set"])
@pytest.mark.parametrize("case", EDGE_CASES)
def test_every_endpoint_responds_or_gives_reason(case, method):
    handlers = PlaygroundHandlers(EDGE_CASES[case])
    request = build_request(handlers, Initialization(method=method))
    request |= {
        "show_end": True,
        "centroid_index": 0,
        "corners": [[limit] * handlers.projection.dim for limit in (-9, 9)],
        "positions": [centroid["position"] for centroid in request["centroids"]],
    }
    for handler in handlers.bind_endpoints():
        if (handler.name, case) == ("elbow", "subsampled"):
            continue  # Too slow for a test.
        response = handle_request(handler, json.dumps(request))
        if handler.name == "basin_map" and case in ("3D", "distances"):
            assert "two dimensions" in response["error"]
        else:
            assert "error" not in response, handler.name


def test_moved_centroid_keeps_component_outside_projection():
    handlers = PlaygroundHandlers(Scene.from_preset("iris").clustering)
    original = handlers.run_kmeans(Initialization(method="random")).initialization
    current = original
    for offset, expected_distance in ((0.4, 0.4), (-0.4, 0)):
        request = build_request(handlers, current)
        request["centroids"][1]["position"][0] += offset
        current = handlers.resolve_initialization(InitializationRequest.model_validate(request))
        distances = np.linalg.norm(np.subtract(current.centres, original.centres), axis=1)
        assert distances == pytest.approx([0, expected_distance, 0], abs=1e-12)


def test_moved_seed_on_distances_snaps_to_nearest_point():
    handlers = PlaygroundHandlers(EDGE_CASES["distances"])
    request = build_request(handlers, Initialization(rows=(0, 1)))
    request["centroids"][1]["position"] = (handlers.projection.points[3] + 0.1).tolist()
    initialization = handlers.resolve_initialization(InitializationRequest.model_validate(request))
    assert initialization.rows == (0, 3)


def paint_line(scene, tool, y):
    event = BrushEvent(type="brush", token="", tool=tool, stroke=[[0, y], [2, y]], radius=0.3)
    return apply_brush(scene, event)


def test_brush_fixes_centroids_of_existing_scene():
    scene = Scene.from_preset("blobs")
    expected_centroids = run_kmeans(scene.clustering, scene.kmeans).initialization.centres
    assert paint_line(scene, "paint", 20).kmeans.centres == expected_centroids


def test_brush_keeps_drawing_centroids_after_blank_canvas():
    scene = paint_line(paint_line(Scene(), "blank", 0), "paint", 5)
    assert scene.clustering.k == 2
    assert scene.kmeans == Initialization(k=3)
    restored = deserialize_scene(serialize_scene(scene))
    assert np.array_equal(restored.clustering.points, scene.clustering.points)


@pytest.mark.parametrize(
    ("bound_fraction", "expected_title"),
    [
        (1, "Proven optimal for k = 2"),
        (0.98, "Within 2.1% of optimal for k = 2"),
        (0.5, "Best found for k = 2"),
    ],
)
def test_result_headline_claims_only_what_lower_bound_proves(bound_fraction, expected_title):
    clustering = wgk.Clustering([0, 1, 9, 10], [0, 0, 1, 1])
    answer = Answer(clustering, clustering, LowerBound(bound_fraction * clustering.cost, "prices"))
    run = run_kmeans(clustering, Initialization())
    assert build_result_headline(clustering, run, 2, answer)["title"] == expected_title
