import json

import numpy as np
import pytest

import wgk
from wgk.scenes.scene import Scene, UserData
from wgk.ui.features.move.context import EditorContext
from wgk.ui.features.move.handlers import build_handlers
from wgk.ui.server.rpc import handle_request

DEFAULT_CLUSTERING = Scene().clustering
EDGE_CASES = {
    "default": DEFAULT_CLUSTERING,
    "1D": wgk.make_clusters((4, 4), 1, rng=0),
    "3D": wgk.make_clusters((5, 6, 7, 8), 3, rng=0),
    "9D": wgk.make_clusters((4, 4), 9, rng=0),
    "singleton clusters": wgk.Clustering([[0, 0], [1, 0], [5, 5]], list("abc")),
    "identical points": wgk.Clustering(np.ones((6, 2)), [0, 0, 0, 1, 1, 1]),
    "coincident centroids": wgk.Clustering([[-1, 0], [1, 0], [0, 2], [0, -2]], [0, 0, 1, 1]),
    "far from origin": wgk.Clustering(DEFAULT_CLUSTERING.points + 1e12, DEFAULT_CLUSTERING.labels),
    "tiny scale": wgk.Clustering(DEFAULT_CLUSTERING.points * 1e-80, DEFAULT_CLUSTERING.labels),
    "50 clusters": pytest.param(wgk.make_clusters((3,) * 50, rng=0), marks=pytest.mark.slow),
}


def build_requests(context):
    """Return a list of requests for each endpoint, covering every constraint."""
    clustering = context.clustering
    extent = float(clustering.centroid_distances.max()) or 1.0
    identity = {"offset": [0] * clustering.dim}
    translation = {"offset": [extent / 3] + [0] * (clustering.dim - 1)}
    posed = {"poses": [translation] + [identity] * (clustering.k - 1)}
    plane = np.eye(2, context.projection.dim)
    viewport = {
        "origin": (-extent * plane.sum(axis=0)).tolist(),
        "basis": (plane * extent / 200).tolist(),
        "size": [600, 400],
        "cluster_discs": [[200, 200, 30]],
    }
    steered = {"poses": [identity] * clustering.k, "target": translation, "plane": plane.tolist()}
    report = wgk.certify(clustering)
    applicable = [name for name, verdict in report.items() if verdict.holds is not None]
    return {
        "evaluate_poses": [posed, *(steered | {"constraint": name} for name in (0.0, *applicable))],
        "seeding_probability": [posed],
        "check_optimality": [posed],
        "distance_profile": [posed],
        "region_map": [
            posed | viewport | {"constraint": name} for name in (None, 0.0, *wgk.CRITERIA)
        ],
        "drag_path": [posed | {"path": [identity["offset"], translation["offset"]]}],
        "drag_animation": [{"keyframes": [posed, posed | {"is_released": True}]}],
    }


def create_context(clustering):
    return EditorContext(Scene(UserData(clustering, "case")))


def get_handlers(context):
    return {handler.name: handler for handler in build_handlers(context)}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("clustering", EDGE_CASES.values(), ids=EDGE_CASES)
def test_every_endpoint_responds_on_edge_cases(clustering):
    context = create_context(clustering)
    requests = build_requests(context)
    for name, handler in get_handlers(context).items():
        for request in requests[name]:
            response = handle_request(handler, json.dumps(request))
            assert "error" not in response, (name, request.get("constraint"))
            json.dumps(response, allow_nan=False)


def test_evaluate_poses_stops_cluster_where_constraint_would_fail():
    clustering = wgk.Clustering([[-1, 0], [1, 0], [9, 0], [11, 0]], [0, 0, 1, 1])
    request = {
        "poses": [{"offset": [0, 0]}] * 2,
        "constraint": "nice_ball",
        "target": {"offset": [10, 0]},
        "plane": [[1, 0], [0, 1]],
    }
    handler = get_handlers(create_context(clustering))["evaluate_poses"]
    response = handle_request(handler, json.dumps(request))
    assert response["path"][-1]["offset"] == pytest.approx([6, 0], abs=1e-4)
    assert response["criteria"]["rows"]["nice_ball"]["holds"] is True


def test_evaluation_without_table_has_same_verdicts_in_under_half_the_size():
    handler = get_handlers(create_context(DEFAULT_CLUSTERING))["evaluate_poses"]
    request = {"poses": [{"offset": [1, 0]}]}
    full = handle_request(handler, json.dumps(request))
    brief = handle_request(handler, json.dumps(request | {"includes_table": False}))
    assert brief["criterion_states"] == {
        name: {"holds": row["holds"], "value": row["value"]}
        for name, row in full["criteria"]["rows"].items()
    }
    assert len(json.dumps(brief)) < len(json.dumps(full)) / 2


def test_steering_replans_after_another_cluster_moves():
    clustering = wgk.Clustering([[-1, 0], [1, 0], [9, 0], [11, 0]], [0, 0, 1, 1])
    handler = get_handlers(create_context(clustering))["evaluate_poses"]
    for neighbor_shift in (0, 1, 0):
        request = {
            "poses": [{"offset": [1, 0]}, {"offset": [neighbor_shift, 0]}],
            "constraint": "nice_ball",
            "target": {"offset": [9, 0]},
            "plane": [[1, 0], [0, 1]],
        }
        end = handle_request(handler, json.dumps(request))["path"][-1]["offset"]
        assert end == pytest.approx([6 + neighbor_shift, 0], abs=1e-4)
    limited = handle_request(handler, json.dumps(request | {"max_step_length": 2}))
    assert limited["path"][-1]["offset"] == pytest.approx([3, 0])
