"""What each bound method proves."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, load_wine
from sklearn.preprocessing import scale

import wgk

IRIS = load_iris().data
WINE = scale(load_wine().data)
ISOMETRY_TO_300_DIMENSIONS = np.linalg.qr(np.random.default_rng(0).random((300, 4)))[0].T


@pytest.mark.parametrize(("k", "optimum"), [(2, 152.347952), (3, 78.851441), (5, 46.446182)])
def test_iris_is_proven_at_published_optima(k, optimum):
    report = wgk.best_clustering(IRIS, k)
    assert report.optimal
    assert report.lower_bound == pytest.approx(optimum, abs=1e-6)


@pytest.mark.parametrize(
    ("data", "metric", "k", "expected_method"),
    [
        (IRIS + 1e6, "euclidean", 3, "prices"),
        (np.column_stack([IRIS, np.full(150, 1e18)]), "euclidean", 3, "prices"),
        (IRIS @ ISOMETRY_TO_300_DIMENSIONS, "euclidean", 3, "prices"),
        (cdist(IRIS, IRIS), "precomputed", 3, "prices"),
        (cdist(IRIS, IRIS, "cityblock"), "precomputed", 3, "matrix"),
        (IRIS[:, 0], "euclidean", 3, "one_column"),
        (IRIS[:, :1] * [1, 2], "euclidean", 3, "one_column"),
        (IRIS[::15], "euclidean", 4, "search"),
    ],
)
def test_solver_selects_method_by_data(data, metric, k, expected_method):
    report = wgk.best_clustering(data, k, metric=metric)
    assert report.proof == expected_method
    assert report.lower_bound == pytest.approx(report.clustering.cost, rel=1e-10)


def test_bound_is_close_on_rounded_distances():
    report = wgk.best_clustering(cdist(IRIS, IRIS).round(5), 3, metric="precomputed", effort=0.05)
    assert report.answer().excess < 1e-3


def test_bound_is_close_on_aggregated_points():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(60_000, 2)) + rng.integers(3, size=(60_000, 1)) * [3, 0]
    answer = wgk.certify(points, points[:, 0] // 3 % 3).answer(0.15)
    assert answer.method == "prices"
    assert 0.98 * answer.best.cost < answer.lower_bound < answer.best.cost
    candidate_centers = np.vstack([answer.best.centroids, points[:50]])
    terms = answer.prices - cdist(candidate_centers, points, "sqeuclidean")
    max_objective = np.maximum(terms, 0).sum(axis=1).max()
    assert answer.lower_bound <= answer.prices.sum() - 3 * max_objective


def test_solver_finds_clustering_that_restarts_miss():
    points = np.random.default_rng(3).random((250, 2))
    report = wgk.certify(wgk.best_kmeans(points, 10), effort=0.05)
    heuristic_best = report.find_improvement() or report.clustering
    assert report.answer().best.cost < heuristic_best.cost
    assert report.cheaper is report.answer().best
