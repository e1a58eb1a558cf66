"""`find_clustering` and `distances_for`, against the definition of range clustering."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wgk
from tests import reference

GAP_CRITERIA = ["variational", "residual"]


def test_missing_range_clustering_differs_from_single_cluster(witnesses):
    witness = witnesses["no_range_clustering"]
    assert wgk.find_clustering(witness["points"], 2).labels.tolist() == witness["expect"]["k_max=2"]
    assert wgk.find_clustering(witness["points"], 3) is None
    assert wgk.find_clustering(np.arange(10), 3).k == 1


@pytest.mark.parametrize("criterion", GAP_CRITERIA)
@pytest.mark.parametrize("is_euclidean", [True, False])
def test_find_clustering_matches_enumeration(criterion, is_euclidean):
    cluster_counts = set()
    for seed in range(30):
        rng = np.random.default_rng(seed)
        means = np.repeat(np.cumsum(30.0 ** rng.integers(0, 3, (4, 1)), axis=0), 2, axis=0)
        deviations = np.repeat(30.0 ** rng.integers(-1, 1, (4, 1)), 2, axis=0)
        points = means + rng.normal(size=(8, 1 + seed % 2)) * deviations
        distances = reference.compute_distances(points)
        if is_euclidean:
            result = wgk.find_clustering(points, 3, criterion)
        else:
            noise = rng.random(distances.shape)
            distances *= 1 + noise + noise.T
            result = wgk.find_clustering(distances, 3, criterion, "precomputed")
        expected_labels = reference.find_range_clustering(distances, 3, criterion)
        assert (result and result.labels.tolist()) == expected_labels
        cluster_counts.add(result and result.k)
    assert cluster_counts >= {None, 2, 3}


@pytest.mark.parametrize("criterion", GAP_CRITERIA)
@pytest.mark.parametrize("method", ["exact", "kmeans++"])
def test_find_clustering_handles_more_points_than_matrix_limit(criterion, method):
    expected = wgk.make_clusters((3000, 2000, 1000), separation=criterion, margin=0.01, rng=0)
    result = wgk.find_clustering(expected.points, 6, criterion, method=method, rng=0)
    assert result.labels.tolist() == expected.labels.tolist()
    assert wgk.find_clustering(expected.points, criterion=criterion, k=4) is None


@given(st.lists(st.integers(0, 3), min_size=1, max_size=5), reference.seeds)
def test_find_clustering_recovers_partition_from_distances_for(pair_labels, seed):
    labels = np.random.default_rng(seed).permutation(pair_labels * 2)
    for criterion in GAP_CRITERIA:
        result = wgk.find_clustering(wgk.distances_for(labels), 5, criterion)
        assert reference.to_partition(result.labels) == reference.to_partition(labels)
