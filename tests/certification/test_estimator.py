import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import wgk

IRIS = load_iris().data


@pytest.mark.filterwarnings("ignore")
@pytest.mark.slow
def test_estimator_passes_scikit_learn_checks():
    results = check_estimator(wgk.CertifiedKMeans(n_clusters=3, effort=0.005), on_fail=None)
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []
    assert len(results) > 40


def test_fit_reaches_proven_optimum_from_poor_init():
    model = wgk.CertifiedKMeans(3, init=IRIS[:3], max_iter=1).fit(IRIS)
    assert model.optimal_ is True
    assert model.inertia_ == pytest.approx(78.851441)
    assert model.lower_bound_ == pytest.approx(model.inertia_, rel=1e-10)
    assert model.predict(IRIS).tolist() == model.labels_.tolist()
    assert model.score(IRIS) == pytest.approx(-model.inertia_)


def test_estimator_works_in_pipeline():
    pipeline = make_pipeline(StandardScaler(), wgk.CertifiedKMeans(3, random_state=0))
    assert pipeline.fit_transform(IRIS).shape == (150, 3)
    assert pipeline[-1].optimal_


@pytest.mark.slow
def test_lower_bound_accounts_for_sample_weight():
    counts = np.arange(150) % 4
    optimum = wgk.CertifiedKMeans(3, random_state=0).fit(IRIS.repeat(counts, axis=0)).inertia_
    integer_model = wgk.CertifiedKMeans(3, random_state=0).fit(IRIS, sample_weight=counts)
    assert integer_model.optimal_
    assert integer_model.inertia_ == pytest.approx(optimum)
    real_model = wgk.CertifiedKMeans(3, random_state=0, effort=0.1)
    real_model.fit(IRIS, sample_weight=counts * np.pi)
    assert real_model.optimal_
    assert real_model.lower_bound_ / np.pi == pytest.approx(optimum, rel=1e-10)


@pytest.mark.parametrize(
    ("points", "weights", "expected_inertia"),
    [
        ([2, 7], [1.5, 0.5], 0),
        ([2, 7, 9], [1.5, 0, 0], 0),
        ([0, 4, 9], [0.3, 0.1, 0.15], 1.2),
        ([0, 4, 9], [30, 1e-30, 0.15], 0),
        ([0, 4, 900, 901], [0.3, 0.1, 1, 1], 1.7),
    ],
)
def test_fit_accepts_fractional_weights(points, weights, expected_inertia):
    model = wgk.CertifiedKMeans(2, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(np.array(points, float)[:, None], sample_weight=weights)
    assert model.inertia_ == pytest.approx(expected_inertia)
    assert model.lower_bound_ == pytest.approx(expected_inertia)


def test_fit_relocates_empty_cluster_of_init():
    model = wgk.CertifiedKMeans(2, init=np.array([[-1], [10]]), n_init=1)
    model.fit([[-1], [1]], sample_weight=[1.9, 0.1])
    assert (model.cluster_centers_.tolist(), model.optimal_) == ([[-1], [1]], True)


@pytest.mark.parametrize("convert", [np.array, np.ndarray.tolist, pd.DataFrame])
def test_fit_rejects_integers_that_float64_would_round(convert):
    offsets = np.array([[-130], [0], [130], [1918], [2048], [2178]])
    model = wgk.CertifiedKMeans(2)
    with pytest.raises(wgk.InputError, match="Subtract a nearby value"):
        model.fit(convert(1_700_000_000_000_000_000 + offsets))
    assert not hasattr(model, "labels_")
    assert model.fit(convert(offsets)).lower_bound_ == pytest.approx(67_600)


def test_fit_past_limit_warns_and_keeps_kmeans_result():
    with pytest.warns(UserWarning, match="lower_bound_ is therefore 0"):
        model = wgk.CertifiedKMeans(201).fit(np.arange(300.0)[:, None])
    assert (model.lower_bound_, model.optimal_, len(model.cluster_centers_)) == (0, None, 201)


def test_import_wgk_does_not_import_scikit_learn():
    script = "import sys, wgk; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
