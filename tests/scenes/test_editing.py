import json
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import kstest

import wgk
from tests.scenes.test_storage import compute_signature, encode_document, replace_each_number
from wgk.core.errors import InputError
from wgk.motion.poses import make_pose
from wgk.scenes.editing import ClusterEditor
from wgk.scenes.scene import Recipe, Scene, TransformEdit, UserData
from wgk.scenes.storage import decode_link, deserialize_scene, encode_link, serialize_scene

in_2d_and_3d = pytest.mark.parametrize("dim", [2, 3])
STORED_LINKS_PATH = Path(__file__).parents[1] / "data/scenes/v3-links.json"


def get_points(scene, code):
    return scene.clustering.points[scene.clustering.codes == code]


def drag_cluster(scene, code, offset, turn=0.0):
    return scene.with_poses(scene.poses | {code: make_pose(scene.unposed_clustering, offset, turn)})


def create_posed_scene(dim):
    """Cluster 0 is stretched, scaled, rotated and translated, so every frame differs."""
    scene = drag_cluster(Scene(Recipe(dim=dim)), 0, np.arange(dim) + 0.5, 0.7)
    scene = ClusterEditor(scene).set_stretch(0, 2)
    return ClusterEditor(scene).set_radius(0, 1.5)


def create_fully_edited_scene(dim):
    plane = np.eye(2, dim)
    scene = ClusterEditor(create_posed_scene(dim)).set_size(0, 20)
    scene = ClusterEditor(scene).set_shape(1, "ellipsoid")
    scene = ClusterEditor(scene).add_point(0, np.ones(dim))
    scene = ClusterEditor(scene).move_point(3, np.zeros(dim))
    scene = ClusterEditor(scene).remove_points(np.array([1, 5]))
    scene = ClusterEditor(scene).duplicate_cluster(0, plane)
    scene = ClusterEditor(scene).add_cluster(plane)
    scene = ClusterEditor(scene).paint_points(None, 9 + plane, 0.5)
    return ClusterEditor(scene).delete_cluster(2).with_baseline(Scene(Recipe(dim=dim)))


def test_scale_cluster_scales_about_centroid():
    clustering = wgk.make_clusters((5, 6, 7), 3, rng=0).renamed(["c", "a", "b"])
    scaled = wgk.scale_cluster(clustering, "c", 2.5)
    is_member = clustering.labels == "c"
    members = clustering.points[is_member]
    expected = members.mean(axis=0) + 2.5 * (members - members.mean(axis=0))
    assert np.allclose(scaled.points[is_member], expected)
    assert np.array_equal(scaled.points[~is_member], clustering.points[~is_member])
    assert np.array_equal(scaled.labels, clustering.labels)


@pytest.mark.parametrize("factor", [0, -1, np.nan, np.inf, "two"])
def test_scale_cluster_rejects_invalid_factor(factor):
    with pytest.raises(InputError, match="factor"):
        wgk.scale_cluster(Scene().clustering, 0, factor)


@in_2d_and_3d
def test_set_size_keeps_existing_points_and_is_reversible(dim):
    scene = create_posed_scene(dim)
    larger = ClusterEditor(scene).set_size(0, 300)
    largest = ClusterEditor(larger).set_size(0, 700)
    assert largest.clustering.sizes.tolist() == [700, 12, 12]
    assert np.allclose(larger.clustering.points[:36], scene.clustering.points, atol=1e-12)
    assert np.allclose(largest.clustering.points[:324], larger.clustering.points, atol=1e-12)
    assert np.array_equal(get_points(largest, 1), get_points(Scene(Recipe(dim=dim)), 1))
    assert ClusterEditor(ClusterEditor(Scene()).set_size(1, 3)).set_size(1, 12) == Scene()


def test_added_points_follow_generating_distribution():
    scene = Scene(Recipe(shapes=("ellipsoid", "shell", "ball"), radii=(1, 2, 3), seed=5))
    for code in range(3):
        scene = ClusterEditor(scene).set_size(code, 4000)
    # Old and new points of the shell lie on one circle, which is not centred on the old centroid.
    shell = get_points(scene, 1)
    design = np.column_stack([shell, np.ones(4000)])
    assert np.linalg.lstsq(design, (shell**2).sum(axis=1))[1] < 1e-12
    for code, axis_ratio in ((0, 2.5), (2, 1)):
        offsets = get_points(scene, code) - scene.clustering.centroids[code]
        variances, axes = np.linalg.eigh(np.cov(offsets.T))
        assert np.sqrt(variances[1] / variances[0]) == pytest.approx(axis_ratio, rel=0.05)
        squared_radii = ((offsets @ axes) ** 2 / (4 * variances)).sum(axis=1)
        assert kstest(squared_radii, "uniform").statistic < 0.03
        assert squared_radii[:12].max() < 1.08


def test_added_points_of_preset_stay_near_its_points():
    scene = Scene.from_preset("moons")
    original = get_points(scene, 0)
    added = get_points(ClusterEditor(scene).set_size(0, 500), 0)[len(original) :]
    distances = np.linalg.norm(added[:, None] - original, axis=2).min(axis=1)
    assert 0 < distances.min() < distances.max() < 0.3 * scene.clustering.radii[0]


def test_user_data_has_fixed_size_and_keeps_row_order():
    clustering = wgk.Clustering([[0, 0], [9, 0], [0, 1], [9, 1]], ["z", "a", "z", "a"])
    scene = Scene(UserData(clustering, "table"))
    with pytest.raises(InputError, match="your own data is unknown"):
        ClusterEditor(scene).set_size(0, 5)
    scene = ClusterEditor(scene).move_point(1, np.array([7.0, 0]))
    scene = ClusterEditor(scene).duplicate_cluster(0, np.eye(2))
    restored = deserialize_scene(serialize_scene(scene)).clustering
    assert restored.points[:4].tolist() == [[0, 0], [7, 0], [0, 1], [9, 1]]
    assert restored.names.tolist() == ["a", "z", "№ 3"]


@in_2d_and_3d
def test_radius_stretch_and_shape_keep_centroid(dim):
    scene = ClusterEditor(create_posed_scene(dim)).add_point(0, np.full(dim, 2.0))
    radius = scene.clustering.radii[0]
    editor = ClusterEditor(scene)
    doubled = editor.set_radius(0, 2 * radius)
    assert np.allclose(doubled.clustering.points, wgk.scale_cluster(scene.clustering, 0, 2).points)
    for edited in (editor.set_stretch(0, 0.5), editor.set_shape(0, "shell")):
        assert np.allclose(edited.clustering.centroids, scene.clustering.centroids)
        assert np.allclose(edited.clustering.radii, scene.clustering.radii)
        assert edited.clustering.sizes.tolist() == [13, 12, 12]
        assert not np.allclose(get_points(edited, 0), get_points(scene, 0))


@in_2d_and_3d
def test_point_operations_change_only_their_points(dim):
    scene = create_posed_scene(dim)
    expected = np.vstack([scene.clustering.points, np.full(dim, 8.0)])
    scene = ClusterEditor(scene).add_point(0, expected[36])
    for row in (4, 36):
        expected[row] += 1.25
        scene = ClusterEditor(scene).move_point(row, expected[row])
    scene = ClusterEditor(scene).remove_points(np.array([2, 20]))
    assert np.allclose(scene.clustering.points, np.delete(expected, [2, 20], axis=0), atol=1e-3)
    resized = ClusterEditor(scene).set_size(0, 5)
    assert np.allclose(get_points(resized, 0), expected[[0, 1, 3, 4, 36]], atol=1e-3)


@pytest.mark.parametrize("dim", [2, 3, 20])
def test_add_duplicate_and_delete_keep_other_clusters(dim):
    scene = drag_cluster(Scene(Recipe(dim=dim)), 2, np.ones(dim), 0.4 if dim < 4 else 0)
    copied = ClusterEditor(scene).duplicate_cluster(2, np.eye(2, dim))
    extended = ClusterEditor(copied).add_cluster(np.eye(2, dim))
    assert np.array_equal(extended.clustering.points[:36], scene.clustering.points)
    assert np.ptp(get_points(extended, 3) - get_points(scene, 2), axis=0).max() < 1e-12
    assert (extended.clustering.centroid_distances + 9 * np.eye(5)).min() > 3
    reduced = ClusterEditor(extended).delete_cluster(0).clustering
    assert reduced.names.tolist() == [1, 2, 3, 4]
    assert np.array_equal(reduced.points, extended.clustering.points[12:])
    with pytest.raises(InputError, match="every point"):
        ClusterEditor(Scene(Recipe(sizes=(4,)))).delete_cluster(0)


def test_long_session_stays_two_edits_and_fits_in_link():
    rng = np.random.default_rng(0)
    scene = Scene().with_baseline(Scene())
    for step in range(150):
        code = int(rng.integers(3))
        scene = drag_cluster(scene, code, rng.normal(size=2), rng.normal())
        scene = ClusterEditor(scene).set_size(code, int(rng.integers(30, 90)))
        scene = ClusterEditor(scene).set_radius(code, rng.uniform(0.5, 2))
        if step % 5 == 0:
            scene = ClusterEditor(scene).add_point(code, rng.normal(size=2))
    assert len(scene.edits) == 2
    assert np.array_equal(
        decode_link(encode_link(scene)).clustering.points, scene.clustering.points
    )


def test_format_3_is_written_only_when_needed():
    def get_version(scene):
        data = serialize_scene(scene)
        assert deserialize_scene(data) == scene
        return json.loads(data)["wgk_scene"]

    step = TransformEdit(transform="scale", strength=1.01)
    assert get_version(Scene(edits=(step,) * 16)) == 1
    assert get_version(Scene(edits=(step,) * 17)) == 3
    assert get_version(Scene(Recipe(dim=100))) == 3
    assert get_version(Scene().with_baseline(Scene.from_preset("moons"))) == 3
    assert get_version(create_fully_edited_scene(3)) == 3


def test_baseline_survives_edits_and_reset_but_never_leaks_user_data():
    pinned = create_posed_scene(2)
    scene = ClusterEditor(pinned.with_baseline(pinned)).set_size(1, 40)
    assert scene.baseline == scene.without_user_edits().baseline == pinned
    own = Scene(UserData(pinned.clustering, "table"))
    assert Scene().with_baseline(own).baseline is None
    restored = deserialize_scene(serialize_scene(own.with_baseline(own)))
    assert restored.baseline.source is restored.source


@pytest.mark.parametrize("replacement", [-1, 0, 7, 10**9, 1e-300, 1e100])
def test_extreme_number_in_cluster_edit_opens_or_raises_input_error(replacement):
    document = json.loads(serialize_scene(create_fully_edited_scene(2)))
    refusal_count = 0
    for edit in replace_each_number(document["edits"][0], replacement):
        try:
            scene = decode_link(encode_document(document | {"edits": [edit]}))
        except InputError:
            refusal_count += 1
        else:
            assert np.isfinite(scene.clustering.points).all()
    assert refusal_count


def test_stored_format_3_links_open_to_same_points():
    for sample in json.loads(STORED_LINKS_PATH.read_text("utf-8")).values():
        scene = decode_link(sample["link"])
        assert compute_signature(scene.clustering) == pytest.approx(sample["signature"], rel=1e-7)
        if "baseline_signature" in sample:
            signature = compute_signature(scene.baseline.clustering)
            assert signature == pytest.approx(sample["baseline_signature"], rel=1e-7)
