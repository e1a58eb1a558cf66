import numpy as np
import pytest

import wgk
from wgk.core.polylines import compute_arc_lengths, make_unit_circle
from wgk.motion.poses import make_rotation_matrix
from wgk.motion.steering import TranslationSteering, constrain_rotation


def steer_until_stopped(steering, target, max_length):
    """Return the offsets through which repeated steps toward `target` lead, starting with zero."""
    offsets = [np.zeros_like(target)]
    for _ in range(400):
        displacements = steering.find_path(offsets[-1], target, max_length)
        offsets.extend(offsets[-1] + displacements)
        if np.linalg.norm(displacements[-1]) < 1e-4 * max_length:
            return np.array(offsets)
    pytest.fail("The cluster does not come to rest.")


def holds_at(clustering, name, offset):
    return wgk.CRITERIA[name].holds(wgk.move(clustering, 0, offset))


def make_pairs(*centroids):
    """Return clusters of radius 1, each of two points, around `centroids`."""
    points = np.array(centroids, dtype=float)[:, None] + [[-1, 0], [1, 0]]
    return wgk.Clustering(points.reshape(-1, 2), np.repeat(range(len(centroids)), 2))


@pytest.mark.parametrize("name", wgk.CRITERIA)
@pytest.mark.parametrize(("dim", "margin"), [(2, 0.01), (2, 0.05), (3, 0.05)])
@pytest.mark.parametrize("seed", [0, 1])
def test_constrained_motion_preserves_criterion(name, dim, margin, seed):
    sizes = (12, 12) if name == "two_cluster" else (12, 12, 12)
    clustering = wgk.make_clusters(sizes, dim, name, margin, seed, shapes="ellipsoid")
    rng = np.random.default_rng(seed)
    plane = np.eye(2, dim)
    total_displacement = 0
    for _ in range(6):
        target = clustering.centroid_offsets[0, 1] * rng.uniform(0.5, 3) + rng.normal(size=dim)
        steering = TranslationSteering(clustering, 0, name, plane)
        path = steering.find_path(np.zeros(dim), target @ plane.T @ plane)
        assert all(wgk.certify(wgk.move(clustering, 0, offset))[name].holds for offset in path)
        assert not path[:, 2:].any()
        clustering = wgk.move(clustering, 0, path[-1])
        total_displacement += np.linalg.norm(path[-1])

        rotation = make_rotation_matrix(rng.uniform(-3, 3), dim)
        clustering = wgk.move(clustering, 0, turn=constrain_rotation(clustering, 0, rotation, name))
        assert wgk.certify(clustering)[name].holds
    assert total_displacement > 0


@pytest.mark.parametrize("name", ["stable", "variational", "dual", "perfect_ball"])
@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_throw_through_neighbor_reaches_every_feasible_target(name, dim, seed):
    clustering = wgk.make_clusters((12,) * 3, dim, name, 0.05, seed, shapes="ellipsoid")
    plane = np.eye(2, dim)
    steering = TranslationSteering(clustering, 0, name, plane)
    neighbor_offsets = clustering.centroid_offsets[0, 1:] @ plane.T @ plane
    targets = [2.6 * neighbor_offsets[0], 2.6 * neighbor_offsets[1], 1.3 * neighbor_offsets.sum(0)]
    targets = [target for target in targets if holds_at(clustering, name, target)]
    assert targets
    for target in targets:
        offsets = steer_until_stopped(steering, target, np.linalg.norm(target) / 6)
        assert offsets[-1] == pytest.approx(target, abs=1e-9)
        assert all(holds_at(clustering, name, offset) for offset in offsets)


@pytest.mark.parametrize("name", ["stable", "variational", "dual", "nice_ball"])
@pytest.mark.parametrize("seed", range(2))
def test_infeasible_target_stops_cluster_at_nearest_feasible_position(name, seed):
    clustering = wgk.make_clusters((12,) * 3, 2, name, 0.05, seed, shapes="ellipsoid")
    target = 1.3 * clustering.centroid_offsets[0, 1]
    steering = TranslationSteering(clustering, 0, name, np.eye(2))
    end = steer_until_stopped(steering, target, np.linalg.norm(target) / 6)[-1]
    assert 0 < wgk.certify(wgk.move(clustering, 0, end))[name].margin < 1e-3
    nearer_offsets = target + 0.99 * np.linalg.norm(end - target) * make_unit_circle(90)
    assert not any(holds_at(clustering, name, offset) for offset in nearer_offsets)


@pytest.mark.parametrize("distance", [10, 10_000])
def test_path_around_ball_is_nearly_shortest_and_keeps_gap(distance):
    clustering = make_pairs((0, 0), (distance, 0), (-distance, 5 * distance))
    steering = TranslationSteering(clustering, 0, 1.0, np.eye(2))
    offsets = steer_until_stopped(steering, np.array([2.0 * distance, 0]), distance / 4)
    assert offsets[-1] == pytest.approx([2 * distance, 0], abs=1e-9)
    assert wgk.path_margin(clustering, 0, offsets, keep=1.0) >= 0
    # Two tangents to the exclusion circle of radius 3, and the arc between them.
    shortest_length = 2 * np.sqrt(distance**2 - 9) + 6 * np.arcsin(3 / distance)
    assert compute_arc_lengths(offsets)[-1] < 1.02 * shortest_length


def test_enclosed_target_stops_cluster_outside_enclosure():
    clustering = make_pairs((0, 0), *([20, 0] + 6 * make_unit_circle(8)[:-1]))
    steering = TranslationSteering(clustering, 0, 1.0, np.eye(2))
    offsets = steer_until_stopped(steering, np.array([20.0, 0]), 3)
    assert wgk.path_margin(clustering, 0, offsets, keep=1.0) >= 0
    # The nearest reachable positions are the outer intersections of adjacent exclusion circles.
    notch_distance = 6 * np.cos(np.pi / 8) + np.sqrt(9 - (6 * np.sin(np.pi / 8)) ** 2)
    assert np.linalg.norm(offsets[-1] - [20, 0]) == pytest.approx(notch_distance, abs=0.02)


@pytest.mark.parametrize("name", ["equal_ball", "stable", "dual"])
def test_cluster_cannot_pass_neighbor_in_one_dimension(name):
    clustering = wgk.Clustering([-1, 1, 9, 11], [0, 0, 1, 1])
    steering = TranslationSteering(clustering, 0, name, np.eye(2, 1))
    end = steer_until_stopped(steering, np.array([30.0]), 5)[-1]
    assert 0 < end[0] < 10
    assert holds_at(clustering, name, end)
    assert not holds_at(clustering, name, end + 0.001)


def test_cluster_that_violates_gap_moves_no_closer():
    steering = TranslationSteering(make_pairs((0, 0), (3, 0)), 0, 2.0, np.eye(2))
    assert steering.find_path(np.zeros(2), np.array([1.0, 0]))[-1] == pytest.approx([0, 0])
    assert steering.find_path(np.zeros(2), np.array([-5.0, 0]))[-1] == pytest.approx([-5, 0])
