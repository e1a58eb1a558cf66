import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.distance import cdist, pdist

import wgk
from tests import reference


@given(reference.labelled_points(min_size=1))
def test_inertia_gap_and_sigma_match_definitions(data):
    points, labels = data
    distances = reference.compute_distances(points)
    for clustering in (
        wgk.Clustering(points, labels),
        wgk.Clustering.from_distances(distances, labels),
    ):
        assert clustering.cost == pytest.approx(reference.compute_inertia(distances, labels))
        assert clustering.gap == pytest.approx(reference.compute_gap(distances, labels))
        assert clustering.sigma == pytest.approx(reference.compute_sigma(distances))
        assert distances[clustering.closest_pair] == pytest.approx(clustering.gap)


@pytest.mark.parametrize("dim", [1, 2, 3, 8, 40])
@pytest.mark.parametrize("spacing", [0.0, 0.5, 2.0, 30.0])
def test_gap_and_sigma_match_brute_force_on_large_clusters(dim, spacing):
    points, labels = reference.make_blobs(dim, [1500, 1200, 300], dim, spacing)
    clustering = wgk.Clustering(points, labels)
    expected_gap = min(
        cdist(points[labels == label], points[labels > label]).min() for label in (0, 1)
    )
    assert clustering.gap == pytest.approx(expected_gap, rel=1e-9)
    assert clustering.sigma == pytest.approx(pdist(points).min(), rel=1e-6)


@pytest.mark.parametrize("dim", [2, 30])
def test_gap_and_sigma_are_exactly_zero_for_duplicates(dim):
    points, labels = reference.make_blobs(0, [600, 600], dim, 1.0)
    first_rows, second_rows = reference.group_indices(labels)
    duplicate_within = points.copy()
    duplicate_within[first_rows[-1]] = points[first_rows[-2]]
    duplicate_between = points.copy()
    duplicate_between[second_rows[-1]] = points[first_rows[-2]]
    assert wgk.Clustering(duplicate_within, labels).sigma == 0
    assert wgk.Clustering(duplicate_between, labels).gap == 0


def test_clustering_accepts_labels_of_any_type():
    points = [[0], [1], [10], [11]]
    assert wgk.Clustering(points, ["b", "b", "a", "a"]).labels.tolist() == ["b", "b", "a", "a"]
    assert wgk.Clustering(points, [1, 1, "1", "1"]).k == 2
    assert wgk.Clustering(points, [-1.5, -1.5, 7, 7]).cost == 1


def test_clustering_is_immutable_and_copies_input():
    points = np.array([[0.0], [1.0]])
    clustering = wgk.Clustering(points, [0, 0])
    points[0] = 99
    assert clustering.cost == 0.5
    with pytest.raises(ValueError, match="read-only"):
        clustering.points[0] = 5
    with pytest.raises(AttributeError, match="immutable"):
        clustering.cost = 0
    with pytest.raises(AttributeError, match="immutable"):
        del clustering.codes


def test_cluster_parameter_is_a_label_not_an_index():
    clustering = wgk.Clustering([0, 5, 9], ["1", "2", "3"])
    assert wgk.move(clustering, "1", 1).points.ravel().tolist() == [1, 5, 9]
    for invalid_cluster in (0, 1, np.array([1, 2])):
        with pytest.raises(wgk.InputError, match="the labels are '1', '2', '3'"):
            wgk.move(clustering, invalid_cluster, 1)


@pytest.mark.parametrize("labels", [[3, 0, 3, 1, 1], [7, -1, 7, 90, 90]])
def test_renamed_matches_relabel(labels):
    clustering = wgk.Clustering([0, 1, 2, 8, 9], labels)
    assert clustering.names.tolist() == sorted(set(labels))
    assert clustering.labels.tolist() == labels
    new_names = np.array(["b", "a", "b"])
    renamed = clustering.renamed(new_names)
    expected = clustering.relabel(new_names[clustering.codes])
    assert renamed.names.tolist() == ["a", "b"]
    assert renamed.codes.tolist() == expected.codes.tolist()
    assert renamed.cost == expected.cost


@pytest.mark.parametrize(("dim", "value_count"), [(2, 5), (12, 2)])
def test_gap_searches_only_distinct_points(dim, value_count):
    """Without deduplication these have 10¹⁰ pairs, which is past the limit in 12 dimensions."""
    rng = np.random.default_rng(0)
    distinct_points = np.unique(rng.integers(value_count, size=(200, dim)), axis=0)
    distinct_labels = distinct_points.sum(axis=1) % 2
    rows = rng.integers(len(distinct_points), size=220_000)
    clustering = wgk.Clustering(distinct_points[rows], distinct_labels[rows])
    expected_gap = reference.compute_gap(cdist(distinct_points, distinct_points), distinct_labels)
    assert clustering.gap == pytest.approx(expected_gap)
    assert clustering.sigma == 0
    assert sum(len(geometry.distinct_rows) for geometry in clustering.geometries) == len(
        distinct_points
    )


@pytest.mark.parametrize("outlier", [0, 1e12])
def test_gap_among_duplicates_identifies_closest_pair(outlier):
    rng = np.random.default_rng(1)
    distinct_points = rng.normal(size=(1500, 2))
    distinct_points[0] += outlier
    distinct_labels = np.arange(1500) % 3
    rows = rng.permutation(12_000) % 1500
    clustering = wgk.Clustering(distinct_points[rows], distinct_labels[rows])
    distances = cdist(distinct_points, distinct_points)
    assert clustering.gap == pytest.approx(
        distances[distinct_labels[:, None] != distinct_labels].min()
    )
