from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import wgk
from tests import reference
from wgk.transforms.push import compute_min_push


def compute_between_distances(clustering):
    return cdist(*(clustering.points[indices] for indices in clustering.member_indices))


@given(reference.labelled_points(max_size=30), st.floats(0.05, 0.99))
def test_shrink_and_push_uses_smallest_consistent_push(labelled_points, shrink):
    clustering = wgk.Clustering(*labelled_points)
    for push in (1, 1.01, 3):
        assert wgk.compare(clustering, wgk.shrink_and_push(clustering, shrink, push)).consistent
    pushed = wgk.shrink_and_push(clustering, shrink)
    if pushed.centroid_distances.max() > clustering.centroid_distances.max() * 1.001:
        assert not wgk.compare(clustering, wgk.spread(pushed, 0.9999)).consistent


@pytest.mark.parametrize("dim", [2, 3, 6])
def test_shrink_and_push_is_minimal_for_large_overlapping_clusters(dim):
    clustering = wgk.Clustering(*reference.make_blobs(dim, [1300, 1300], dim, 0.3))
    pushed = wgk.shrink_and_push(clustering, 0.5)
    original_distances = compute_between_distances(clustering)
    assert (compute_between_distances(pushed) >= original_distances * (1 - 1e-9)).all()
    assert (compute_between_distances(wgk.spread(pushed, 0.9999)) < original_distances).any()


def test_shrink_and_push_rejects_coincident_centroids():
    with pytest.raises(ValueError, match="same centroid"):
        wgk.shrink_and_push(wgk.Clustering([-1, 1, -2, 2], [0, 0, 1, 1]), 0.5)


@pytest.mark.parametrize("shrink", [0.05, 0.5, 1])
@pytest.mark.parametrize("dim", [1, 2, 5])
def test_min_push_for_many_clusters_equals_maximum_over_pairs(dim, shrink):
    points, labels = reference.make_blobs(dim, [1, 2, 5] * 5, dim)
    pair_masks = (np.isin(labels, pair) for pair in combinations(range(15), 2))
    expected = max(
        compute_min_push(wgk.Clustering(points[mask], labels[mask]), shrink) for mask in pair_masks
    )
    assert compute_min_push(wgk.Clustering(points, labels), shrink) == pytest.approx(expected)
