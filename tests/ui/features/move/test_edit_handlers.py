import json

import numpy as np
import pytest

import wgk
from tests.ui.features.move.test_handlers import EDGE_CASES, get_handlers
from wgk.scenes.editing import ClusterEditor
from wgk.scenes.scene import Recipe, Scene, UserData
from wgk.ui.features.move.context import EditorContext
from wgk.ui.features.move.operations import build_editing_props
from wgk.ui.server.rpc import handle_request


def request_endpoint(context, name, **fields):
    poses = [{"offset": [0] * context.clustering.dim}] * context.clustering.k
    return handle_request(get_handlers(context)[name], json.dumps({"poses": poses, **fields}))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("clustering", EDGE_CASES.values(), ids=EDGE_CASES)
def test_every_operation_is_previewed_on_edge_cases(clustering):
    scene = Scene(UserData(clustering, "case"))
    context = EditorContext(scene.with_baseline(scene))
    projection = context.projection
    json.dumps(build_editing_props(scene, projection), allow_nan=False)
    length = ClusterEditor(scene).get_reference_radius()
    view = np.eye(2, projection.dim).tolist()
    position = projection.centroids[0] + 3 * length
    point = {"position": position.tolist(), "view": view}
    stroke = {"stroke": [position.tolist(), (position + length).tolist()], "view": view}
    for operation in (
        {"kind": "radius", "value": length},
        {"kind": "stretch", "value": 2},
        {"kind": "shape", "shape": "gaussian"},
        *({"kind": f"{verb}_cluster"} for verb in ("add", "duplicate", "delete")),
        *({"kind": f"{verb}_point", **point} for verb in ("add", "move", "delete")),
        *({"kind": kind, "radius": length / 2, **stroke} for kind in ("paint", "erase")),
    ):
        response = request_endpoint(context, "evaluate_poses", operation=operation | {"cluster": 0})
        assert "preview" in response, (operation, response)
        json.dumps(response, allow_nan=False)
    assert "error" not in request_endpoint(context, "distance_profile")
    assert len(context.baseline_props["bounds"]) == clustering.k


def test_preview_reads_edited_scene_beside_baseline():
    context = EditorContext(Scene().with_baseline(Scene()))
    operation = {"kind": "radius", "cluster": 0, "value": 2}
    response = request_endpoint(context, "evaluate_poses", operation=operation)
    verdict = wgk.certify(wgk.scale_cluster(Scene().clustering, 0, 2))["variational"]
    assert response["ratios"][0]["value"] == pytest.approx(verdict.value / verdict.threshold)
    assert response["ratios"][0]["text"].endswith("(was 1.20×)")


def test_edit_keeps_projection_of_other_clusters():
    scene = Scene(Recipe(dim=100))
    before = EditorContext(scene)
    after = EditorContext(ClusterEditor(scene).set_radius(0, 30))
    assert np.array_equal(after.projection.points[12:], before.projection.points[12:])
    assert after.base_id == before.base_id != EditorContext(Scene()).base_id
