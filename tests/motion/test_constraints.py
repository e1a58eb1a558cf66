import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wgk
from tests import reference
from wgk.motion.constraints import slide_toward

DISTANCE_CRITERIA = [
    name for name, criterion in wgk.CRITERIA.items() if criterion.required_distances
]
# Two clusters of radius 1, with centroids at (0, 0) and (10, 0).
TWO_UNIT_BALLS = wgk.Clustering([[-1, 0], [1, 0], [9, 0], [11, 0]], [0, 0, 1, 1])


@given(reference.labelled_points(dims=(2, 3)), reference.seeds)
def test_path_margin_is_minimum_ball_gap_along_path(labelled_points, seed):
    clustering = wgk.Clustering(*labelled_points)
    path = np.random.default_rng(seed).normal(size=(2, clustering.dim)) * 9
    segments = pairwise([np.zeros(clustering.dim), *path])
    offsets = np.vstack([np.linspace(start, end, 20_000) for start, end in segments])
    positions = clustering.centroids[0] + offsets
    distances = np.linalg.norm(positions[:, None] - clustering.centroids[1:], axis=2)
    ball_gaps = distances - clustering.radii[0] - clustering.radii[1:]
    assert wgk.path_margin(clustering, 0, path) == pytest.approx(ball_gaps.min(), abs=2e-3)


def test_path_margin_treats_criteria_as_strict_inequalities():
    assert not wgk.certify(wgk.move(TWO_UNIT_BALLS, 0, (6, 0)))["nice_ball"].holds
    assert wgk.path_margin(TWO_UNIT_BALLS, 0, [[6, 0]], "nice_ball") < 0


def test_path_margin_allows_balls_to_touch():
    assert wgk.path_margin(TWO_UNIT_BALLS, 0, [[8, 0]]) == 0


@pytest.mark.parametrize(
    ("path", "keep", "message"),
    [
        ([[1, 2, 3]], 0.0, r"path must have shape \(n_vertices, 2\), got \(1, 3\)"),
        ([[1, 2]], "dual", "'dual' cannot be kept"),
    ],
)
def test_path_margin_rejects_invalid_arguments(path, keep, message):
    with pytest.raises(wgk.InputError, match=message):
        wgk.path_margin(TWO_UNIT_BALLS, 0, path, keep)


def test_path_margin_bounds_memory_on_long_high_dimensional_path():
    clustering = wgk.Clustering(*reference.make_blobs(0, [2] * 50, dim=200))
    path = np.random.default_rng(0).normal(size=(400, 200))
    wgk.path_margin(clustering, 0, path[:1])  # Fills the clustering's caches.
    tracemalloc.start()
    margin = wgk.path_margin(clustering, 0, path)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 10e6  # Without blocks, each temporary array would take 31 MB.

    segment_margins = [
        wgk.path_margin(wgk.move(clustering, 0, start), 0, [end - start])
        for start, end in pairwise([np.zeros(200), *path])
    ]
    assert margin == pytest.approx(min(segment_margins))


@given(st.sampled_from(DISTANCE_CRITERIA), st.sampled_from([2, 3]), reference.seeds)
def test_slide_toward_preserves_criterion_for_distant_targets(name, dim, seed):
    sizes = (5, 8) if name == "two_cluster" else (5, 8, 6, 4)
    clustering = wgk.make_clusters(sizes, dim, name, 1.5, seed)
    rng = np.random.default_rng(seed)
    for _ in range(6):
        target = clustering.centroid_offsets[0, 1] * rng.uniform(0.5, 30) + rng.normal(size=dim)
        path = slide_toward(clustering, 0, target, name)
        assert wgk.path_margin(clustering, 0, path, name) > 0
        clustering = wgk.move(clustering, 0, path[-1], turn=rng.normal())
        assert wgk.certify(clustering)[name].holds


def test_slide_toward_passes_around_obstacle():
    path = slide_toward(TWO_UNIT_BALLS, 0, np.array([20.0, 1]), 1.0, max_steps=200)
    assert path[-1] == pytest.approx([20, 1])


def test_slide_toward_stops_at_feasible_point_nearest_target():
    path = slide_toward(TWO_UNIT_BALLS, 0, np.array([10.0, 2]), 1.0, max_steps=200)
    assert path[-1] == pytest.approx([10, 3], abs=0.01)
