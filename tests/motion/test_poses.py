import numpy as np
import pytest
from hypothesis import given

import wgk
from tests import reference
from wgk.motion.poses import Pose, apply_poses, get_rotation_parameters, make_rotation_matrix


def test_move_rotates_about_centroid_then_translates():
    clustering = wgk.Clustering([[0, 0], [2, 0], [9, 9]], ["a", "a", "b"])
    moved = wgk.move(clustering, "a", (0, 5), turn=np.pi / 2)
    assert moved.points == pytest.approx(np.array([[1, 4], [1, 6], [9, 9]]))
    assert wgk.move(clustering, "b", (1, 0)).points[2].tolist() == [10, 9]
    assert clustering.points[0].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cluster": 7, "offset": (0, 0)}, "no cluster 7"),
        ({"cluster": 0, "offset": (0, 0, 0)}, "offset must have 2 numbers"),
        ({"cluster": 0, "offset": (0, np.nan)}, "NaN"),
        ({"cluster": 0, "turn": [[2, 0], [0, 2]]}, "turn must be a rotation matrix"),
        ({"cluster": 0, "turn": [1, 2, 3]}, r"turn=\[1.0, 2.0, 3.0\] .* dim=2"),
    ],
)
def test_move_rejects_invalid_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        wgk.move(wgk.make_clusters(rng=0), **arguments)


@given(reference.labelled_points(dims=(2, 3)), reference.seeds)
def test_apply_poses_gives_same_verdicts_as_new_clustering(labelled_points, seed):
    clustering = wgk.Clustering(*labelled_points)
    rng = np.random.default_rng(seed)
    turn = rng.uniform(-1, 1, 1 if clustering.dim == 2 else 3)
    rotation = make_rotation_matrix(turn, clustering.dim)
    assert get_rotation_parameters(rotation) == pytest.approx(turn)

    moved = apply_poses(clustering, {0: Pose(rng.normal(size=clustering.dim), rotation)})
    expected = wgk.certify(wgk.Clustering(moved.points, clustering.labels))
    for name, verdict in wgk.certify(moved).items():
        assert verdict.holds == expected[name].holds
        assert verdict.margin == pytest.approx(expected[name].margin)
