from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wgk
from tests import reference
from wgk.kmeans.improvement import _apply_best_hartigan_move
from wgk.kmeans.local_search import find_hartigan_move, iter_local_search, make_distance_function


def compute_best_single_move_inertia(points, labels, weights):
    """Return the minimum inertia over all moves of one point, including no move."""
    distances = reference.compute_distances(points.repeat(weights, axis=0))
    inertias = []
    for index, target in product(range(len(labels)), set(labels)):
        new_labels = labels.copy()
        new_labels[index] = target
        inertias.append(reference.compute_inertia(distances, new_labels.repeat(weights)))
    return min(inertias)


@given(reference.labelled_points(min_size=1), reference.seeds)
def test_weighted_hartigan_move_matches_brute_force(data, seed):
    points, labels = data
    rng = np.random.default_rng(seed)
    labels = rng.permutation(labels)
    weights = rng.integers(1, 4, len(points))
    squared_distances = make_distance_function(points, weights)(labels)
    own_distances = squared_distances[labels, np.arange(len(points))]
    sizes = np.bincount(labels, weights)
    move = find_hartigan_move(squared_distances, own_distances, labels, sizes, weights)
    expected_inertia = compute_best_single_move_inertia(points, labels, weights)
    inertia = own_distances @ weights
    assert inertia + move.inertia_change == pytest.approx(expected_inertia, abs=1e-9)


@given(reference.labelled_points(min_size=1), reference.seeds, st.booleans())
def test_best_move_on_clustering_matches_brute_force(data, seed, use_distances):
    points, labels = data
    labels = np.random.default_rng(seed).permutation(labels)
    distances = reference.compute_distances(points)
    if use_distances:
        clustering = wgk.Clustering.from_distances(distances, labels)
    else:
        clustering = wgk.Clustering(points, labels)
    inertia = reference.compute_inertia(distances, _apply_best_hartigan_move(clustering))
    assert inertia == pytest.approx(compute_best_single_move_inertia(points, labels, 1))


def test_local_search_escapes_fixed_point_of_lloyd():
    points = np.array([[0.0], [2.0], [3.5]])
    codes = np.array([0, 0, 1])
    assert wgk.Lloyd(points).run(codes=codes).cost == 2
    weights = np.ones(3)
    states = iter_local_search(make_distance_function(points, weights), weights, codes)
    assert [inertia for inertia, _ in states] == [2, 1.125]
