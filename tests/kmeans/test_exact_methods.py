"""Single linkage and planar 2-means, against brute force."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import reference
from wgk.kmeans.planar_two_means import MAX_DISTINCT_POINTS, solve_planar_two_means
from wgk.kmeans.single_linkage import cluster_by_count, cluster_by_threshold

# On a small grid, ties, duplicates and collinear points are common.
grid_points = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=9)
normal_points = reference.seeds.map(lambda seed: np.random.default_rng(seed).normal(size=(8, 2)))
planar_points = grid_points | normal_points


def run_reference_linkage(points, should_stop):
    """Kleinberg's definition: link pairs by ascending distance until `should_stop` is true."""
    distances = reference.compute_distances(points)
    labels = list(range(len(points)))
    for first, second in sorted(combinations(range(len(points)), 2), key=distances.__getitem__):
        if should_stop(labels, distances[first, second]):
            break
        labels = [labels[first] if label == labels[second] else label for label in labels]
    return reference.to_partition(labels)


@given(planar_points, st.integers(1, 9), st.sampled_from([1, 0.1, 1e-7, 3.3e9]))
def test_cluster_by_count_matches_definition_at_any_scale(points, k, scale):
    expected = run_reference_linkage(points, lambda labels, _: len(set(labels)) <= k)
    codes, _ = cluster_by_count(reference.compute_distances(np.array(points) * scale), k)
    assert reference.to_partition(codes) == expected


@given(planar_points, st.sampled_from([0.5, 1, 2]), st.sampled_from([1, 0.1, 1e-7]))
def test_cluster_by_threshold_matches_definition_at_any_scale(points, threshold, scale):
    expected = run_reference_linkage(points, lambda _, distance: distance > threshold)
    distances = reference.compute_distances(np.array(points) * scale)
    assert reference.to_partition(cluster_by_threshold(distances, threshold * scale)) == expected


@given(planar_points.filter(lambda points: np.ptp(points, axis=0).any()))
def test_planar_two_means_matches_enumeration(points):
    distances = reference.compute_distances(points)
    codes = solve_planar_two_means(np.array(points, dtype=float))
    assert set(codes) == {0, 1}
    expected_inertia = reference.compute_optimal_inertia(distances, 2)
    assert reference.compute_inertia(distances, codes) == pytest.approx(expected_inertia)


def test_planar_two_means_returns_none_for_one_or_too_many_distinct_points():
    assert solve_planar_two_means(np.ones((5, 2))) is None
    points = np.random.default_rng(0).normal(size=(MAX_DISTINCT_POINTS + 1, 2))
    assert solve_planar_two_means(points) is None
