import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

import wgk
from tests.certification.bounds import optima
from wgk.core.assignment import find_changed_points


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_labels_are_optimal(seed):
    clustering = wgk.make_overlapping((20, 25), rng=seed, shuffle=True).clustering
    optimal_inertia = optima.enumerate_planar_bipartitions(clustering.points)[0][0]
    assert clustering.cost == pytest.approx(optimal_inertia)


@pytest.mark.parametrize("seed", range(5))
def test_single_linkage_fails_on_overlapping_clusters(seed):
    report = wgk.make_overlapping(rng=seed)
    clustering = report.clustering
    assert report.optimal
    linkage_codes = fcluster(linkage(clustering.points), 3, "maxclust") - 1
    assert len(find_changed_points(clustering, linkage_codes)) > clustering.n / 5


def test_make_overlapping_is_determined_by_seed():
    points = wgk.make_overlapping(rng=1).clustering.points
    assert np.array_equal(points, wgk.make_overlapping(rng=1).clustering.points)
    assert not np.array_equal(points, wgk.make_overlapping(rng=2).clustering.points)


def test_shuffled_changes_only_row_order():
    point_clustering = wgk.make_clusters(rng=0)
    distance_clustering = wgk.Clustering.from_distances(
        point_clustering.compute_distance_matrix(), point_clustering.labels
    )
    for original in (point_clustering, distance_clustering):
        result = wgk.shuffled(original, 0)
        assert result.cost == pytest.approx(point_clustering.cost)
        assert np.count_nonzero(np.diff(result.codes)) > original.n / 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sizes": [9]}, "two or more"),
        ({"sizes": [9, 0]}, r"sizes\[1\]"),
        ({"sizes": [5000, 1]}, "limit is 5,000"),
        ({"dim": 7}, "limit is 6"),
        ({"spacing": -1}, "spacing"),
        ({"effort": 1e-6}, "None of 8 data sets"),
    ],
)
def test_make_overlapping_rejects_infeasible_arguments(arguments, message):
    with pytest.raises(wgk.InputError, match=message):
        wgk.make_overlapping(rng=0, **arguments)
