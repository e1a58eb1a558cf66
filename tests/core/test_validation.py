import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import wgk
from tests import reference
from wgk.core import limits


@pytest.mark.parametrize(
    ("points", "labels", "message"),
    [
        ([[0, 1], [2, np.nan]], [0, 1], r"points\[1, 1\] is NaN"),
        ([[np.inf, 1], [2, 3]], [0, 1], r"points\[0, 0\] is inf"),
        ([[1e200], [0]], [0, 1], r"1e\+200"),
        ([[1e-200], [0]], [0, 1], "rescale"),
        ([[0], [1]], [0], "2 points but 1 labels"),
        ([], [], "no points"),
        ([[0, 1], [2]], [0, 1], "rows of equal length"),
        ([["a"], ["b"]], [0, 1], "real numbers"),
        (np.array(["2020-01-01", "NaT"], dtype="datetime64[D]"), [0, 1], "datetime64"),
        ([[0], [1]], [0, np.nan], r"labels\[1\] is nan"),
        ([[0], [1]], [{0}, {1}], "labels must be hashable"),
        ([[0], [1]], [None, "a"], r"labels\[0\] is None"),
    ],
)
def test_invalid_points_or_labels_are_rejected(points, labels, message):
    with pytest.raises(wgk.InputError, match=message):
        wgk.Clustering(points, labels)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0, 1, 2], [1, 0, 2]], "square"),
        ([[0, -1], [-1, 0]], r"distances\[0, 1\] is -1"),
        ([[0, np.nan], [1, 0]], r"distances\[0, 1\] is NaN"),
        ([[0, 1], [1, 3]], r"distances\[1, 1\] is 3"),
        ([[0, 1], [1.01, 0]], r"distances\[0, 1\] is 1, but distances\[1, 0\] is 1.01"),
    ],
)
def test_invalid_distances_are_rejected(matrix, message):
    with pytest.raises(wgk.InputError, match=message):
        wgk.Clustering.from_distances(matrix, [0, 1])


def test_asymmetry_within_rounding_is_accepted():
    clustering = wgk.Clustering.from_distances([[0, 0.1 + 0.2], [0.3, 0]], [0, 1])
    assert clustering.gap == pytest.approx(0.3)


def test_symmetry_tolerance_is_not_inflated_by_one_large_distance():
    matrix = squareform(pdist([[0], [1], [3], [7], [1e20]]))
    matrix[0, 1] = 4
    with pytest.raises(wgk.InputError, match="symmetric"):
        wgk.Clustering.from_distances(matrix, [0] * 5)


@pytest.mark.parametrize(
    ("limit", "build_input"),
    [
        (limits.MAX_POINTS, lambda n: wgk.Clustering(np.zeros(n), np.zeros(n))),
        (
            limits.MAX_CLUSTERS,
            lambda k: wgk.certify(wgk.Clustering(np.arange(k), range(k))).to_dict(),
        ),
        (limits.MAX_WIDE_TABLE_COLUMNS, lambda dim: wgk.Clustering(np.ones((2, dim)), [0, 1])),
        (limits.MAX_COLUMNS, lambda dim: wgk.Clustering(np.ones((1001, dim)), [0] * 1001)),
        (
            limits.MAX_MATRIX_POINTS,
            lambda n: wgk.Clustering(range(n), [0] * n).compute_distance_matrix(),
        ),
    ],
)
def test_size_limit_is_inclusive(limit, build_input):
    build_input(limit)
    with pytest.raises(wgk.LimitError, match=f"the limit is {limit:,}"):
        build_input(limit + 1)


def test_masked_values_are_rejected():
    masked_points = np.ma.masked_equal([[0, 1], [2, -999], [4, 5]], -999)
    for points in (masked_points, list(masked_points)):
        with pytest.raises(wgk.InputError, match=r"points\[1, 1\] is masked"):
            wgk.Clustering(points, [0, 0, 1])
    with pytest.raises(wgk.InputError, match=r"labels\[2\] is masked"):
        wgk.Clustering([0, 1, 2], np.ma.masked_equal([0, 1, -999], -999))
    with pytest.raises(wgk.InputError, match=r"distances\[0, 1\] is masked"):
        wgk.Clustering.from_distances(np.ma.masked_equal([[0, 9], [9, 0]], 9), [0, 1])
    assert wgk.Clustering(np.ma.masked_equal([0, 2], -999), [0, 0]).cost == 2


@pytest.mark.parametrize(
    "run_algorithm",
    [
        lambda points: wgk.best_kmeans(points, 2),
        lambda points: wgk.incremental_kmeans(points, 2),
        lambda points: wgk.incremental_kmeans(iter(points), 2),
        lambda points: wgk.incremental_kmeans([points], 2),
        lambda points: wgk.Lloyd(points.data).run(centres=points),
        wgk.find_clustering,
    ],
)
def test_algorithms_reject_masked_values(run_algorithm):
    with pytest.raises(wgk.InputError, match="is masked"):
        run_algorithm(np.ma.masked_equal([[0, 1], [2, -999], [4, 5]], -999))


def test_common_distance_formats_are_accepted():
    points, labels = reference.make_blobs(0, [4, 5])
    condensed = pdist(points)
    expected_inertia = wgk.Clustering(points, labels).cost
    noisy_float64 = squareform(condensed) + np.diag(np.resize([2e-16, -2e-16], 9))
    noisy_float32 = (squareform(condensed) - 1e-7 * np.eye(9)).astype(np.float32)
    for matrix in (condensed, condensed.tolist(), noisy_float64, noisy_float32):
        clustering = wgk.Clustering.from_distances(matrix, labels)
        assert clustering.cost == pytest.approx(expected_inertia)
        assert not clustering.distances.diagonal().any()
    with pytest.raises(wgk.InputError, match="pdist"):
        wgk.Clustering.from_distances(condensed[:-1], labels)


def test_sparse_matrix_is_accepted_as_points_but_not_as_distances():
    points, labels = reference.make_blobs(0, [4, 5])
    expected_inertia = wgk.Clustering(points, labels).cost
    assert wgk.Clustering(sparse.csr_array(points), labels).cost == expected_inertia
    with pytest.raises(wgk.InputError, match=r"sparse.*toarray"):
        wgk.Clustering.from_distances(sparse.csr_array(squareform(pdist(points))), labels)
