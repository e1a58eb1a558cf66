"""What the result tells a user about an ordinary table."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.preprocessing import scale

import wgk
from wgk.certification.wording import describe_optimality
from wgk.core.embedding import compute_projection_axes


def test_tiny_improvement_is_no_failure_and_shows_distinct_inertias():
    points = [-100_000, 0, 0.001, 100_000.01]
    answer = wgk.certify(points, [0, 1, 1, 1]).answer()

    text = describe_optimality(answer)

    assert answer.optimal is False
    assert (text.title, text.severity) == ("Within 0.0001% of optimal", "open")
    assert "moves 2 of 4 rows" in text.detail
    inertias = text.detail.partition("(")[2].partition(")")[0].split(" against ")
    assert len(set(inertias)) == 2


def test_weak_bound_has_no_figure_and_names_effort():
    clustering = wgk.Clustering([0, 1, 9, 10], [0, 0, 1, 1])
    answer = wgk.Answer(clustering, clustering, wgk.LowerBound(0.04, "matrix"), effort=1)

    assert "%" not in answer.sentence()
    assert "effort of 10 " in answer.sentence()


def test_proven_report_folds_criteria_away():
    report = wgk.best_clustering(load_iris().data, 3)

    assert "nice_ball" not in repr(report)
    assert "<details>" in report._repr_html_()
    assert "nice_ball" in report.table()


def test_dominant_column_is_named_in_warning():
    wine = load_wine(as_frame=True)
    with pytest.warns(UserWarning, match="proline has over 99% of the variance") as records:
        wgk.certify(wine.data, wine.target)
    assert records[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        wgk.certify(pd.DataFrame(scale(wine.data)), wine.target)


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(200, 1), (300, 2), (150, 5)])
def test_choose_k_finds_no_structure_in_uniform_noise(shape):
    choice = wgk.choose_k(np.random.default_rng(1).random(shape), effort=0.01)

    assert not choice.has_clear_structure
    assert "no clear cluster structure" in choice.sentence()


@pytest.mark.slow
@pytest.mark.parametrize("points", [load_iris().data, scale(load_wine().data)])
def test_choose_k_finds_structure_in_real_clusters(points):
    assert wgk.choose_k(points, effort=0.01).has_clear_structure


def test_estimator_keeps_order_of_given_init():
    points = load_iris().data
    model = wgk.CertifiedKMeans(3, init=points[[100, 0, 50]], n_init=1).fit(points)

    assert model.optimal_
    assert model.labels_[[100, 0, 55]].tolist() == [0, 1, 2]


def test_wide_table_gives_result_of_its_rotation():
    rng = np.random.default_rng(0)
    narrow_points = rng.normal(size=(30, 3)) * [3, 2, 1]
    wide_points = narrow_points @ np.linalg.qr(rng.normal(size=(6830, 3)))[0].T

    report = wgk.best_clustering(wide_points, 3)

    assert report.optimal
    assert report.lower_bound == pytest.approx(wgk.best_clustering(narrow_points, 3).lower_bound)
    axes, variance_ratio = compute_projection_axes(report.clustering)
    expected_ratio = compute_projection_axes(
        wgk.Clustering(np.pad(narrow_points, ((0, 0), (0, 1))), [0] * 30)
    )[1]
    assert axes.shape == (6830, 2)
    assert variance_ratio == pytest.approx(expected_ratio)
