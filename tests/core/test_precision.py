"""Values at the limits of float64 give correct results, or an error that names the cause."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

import wgk
from tests import reference
from wgk.core.precision import check_conversion_precision

LARGE_INTEGERS = [2**60 + offset for offset in (0, 1, 100, 101)]


@pytest.mark.parametrize(
    "points",
    [
        LARGE_INTEGERS,
        np.array(LARGE_INTEGERS, dtype=np.uint64) + np.uint64(2**63),
        [2**60 + offset for offset in (0, 300, 700, 1000)],
        [10**30 + offset for offset in range(4)],
        [[value, 0.5] for value in LARGE_INTEGERS],
        [[np.int64(value), 0.5] for value in LARGE_INTEGERS],
        pd.DataFrame({"time": LARGE_INTEGERS, "size": 0.5}),
        pd.DataFrame({"time": pd.array(LARGE_INTEGERS, dtype="Int64")}),
        [str(value) for value in LARGE_INTEGERS],
        [1 + Decimal(offset) / 10**20 for offset in range(4)],
        [1 + Fraction(offset, 10**20) for offset in range(4)],
        [Decimal("1e-400"), Decimal("2e-400"), 1, 1],
        sparse.csr_array(np.array(LARGE_INTEGERS)[:, None]),
    ],
)
def test_lossy_conversion_is_rejected(points):
    with pytest.raises(wgk.InputError, match=r"Column 0 holds .* 64-bit float"):
        wgk.Clustering(points, [0, 1, 0, 1])


def test_lossy_conversion_error_uses_column_name():
    original = np.column_stack([range(4), LARGE_INTEGERS])
    with pytest.raises(wgk.InputError, match="Column time holds"):
        check_conversion_precision(original, original.astype(float), ["size", "time"])


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-17, reason="long double is float64 here")
def test_long_double_is_rejected_only_if_conversion_is_lossy():
    with pytest.raises(wgk.InputError, match="64-bit float"):
        wgk.Clustering(np.array(LARGE_INTEGERS, dtype=np.longdouble), [0, 1, 0, 1])
    thirds = np.arange(4, dtype=np.longdouble) / 3
    assert wgk.Clustering(thirds, [0, 0, 1, 1]).gap == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("points", "expected_inertia"),
    [
        ([2**60 + 256 * offset for offset in (0, 1, 100, 101)], 256**2),
        ([[2**60 + 1, value] for value in (0, 1, 100, 101)], 1),
        ([1_700_000_000_000_000_001 + 10**12 * offset for offset in (0, 1, 100, 101)], 1e24),
        ([Decimal(text) for text in ("52.1", "52.2", "60.1", "60.2")], 0.01),
        (["0", "1.0", "100", "1.01e2"], 1),
        ([[1e-200, 0], [1e-300, 1], [0, 100], [1e-170, 101]], 1),
    ],
)
def test_conversion_that_preserves_differences_is_accepted(points, expected_inertia):
    assert wgk.Clustering(points, [0, 0, 1, 1]).cost == pytest.approx(expected_inertia)


def test_large_integer_labels_stay_distinct():
    assert wgk.Clustering([0, 1, 2], [2**60, 2**60 + 1, 0.5]).k == 3


def test_distances_whose_squares_underflow_are_rejected():
    points = np.array([1e-170, 2e-170, 9e-170, 1e-169, 1, 1])
    labels = [0, 1, 0, 1, 2, 2]
    with pytest.raises(wgk.InputError, match=r"points\[0\] and points\[1\] differ only"):
        wgk.Clustering(points, labels)
    with pytest.raises(wgk.InputError, match=r"distances\[0, 1\] is 1e-170"):
        wgk.Clustering.from_distances(np.abs(points[:, None] - points), labels)
    with pytest.raises(wgk.InputError, match="underflows"):
        wgk.Clustering.from_distances([Decimal("1e-400"), 1, 1], [0, 0, 1])


def test_distances_near_the_minimum_are_measured_accurately():
    clustering = wgk.Clustering([1e-120, 2e-120, 9e-120, 1e-119, 1, 1], [0, 1, 0, 1, 2, 2])
    assert clustering.cost / 1e-240 == pytest.approx(64)
    assert clustering.gap / 1e-120 == pytest.approx(1)
    assert wgk.certify(clustering).optimal is False


def test_closest_pair_is_exact_with_a_distant_outlier():
    clustering = wgk.Clustering([0, 3, 1e20, 50, 4, 60], [0, 0, 0, 1, 1, 1])
    assert clustering.gap == 1
    assert clustering.sigma == 1
    assert clustering.min_within_distance == 3
    assert clustering.closest_pair == (1, 4)


@pytest.mark.parametrize("dim", [1, 3, 30])
@pytest.mark.parametrize("sizes", [[4, 5], [400, 300, 200], [7] * 21])
@pytest.mark.parametrize("outlier", [1e7, 1e13, 1e20, 1e90])
def test_gap_and_sigma_are_exact_for_outliers_of_any_magnitude(dim, sizes, outlier):
    points, labels = reference.make_blobs(dim, sizes, dim, 1.0)
    points[np.argmax(labels == 0)] = outlier
    points[np.argmax(labels == 1)] = -outlier / 3
    clustering = wgk.Clustering(points, labels)
    expected_gap = cdist(points, points)[labels[:, None] != labels].min()
    assert clustering.gap == pytest.approx(expected_gap, rel=1e-12)
    assert clustering.sigma == pytest.approx(pdist(points).min(), rel=1e-12)


@pytest.mark.parametrize(("seed", "spacing"), list(enumerate([0.0, 1.0, 30.0, 1e6])))
def test_gap_is_exact_for_many_high_dimensional_clusters(seed, spacing):
    points, labels = reference.make_blobs(seed, [60] * 40, 60, spacing)
    expected_gap = cdist(points, points)[labels[:, None] != labels].min()
    assert wgk.Clustering(points, labels).gap == pytest.approx(expected_gap, rel=1e-9)
