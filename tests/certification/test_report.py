import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import load_iris
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import wgk
from wgk.certification import report as report_module
from wgk.certification.answer import LowerBound

IRIS, SPECIES = load_iris(return_X_y=True)
IRIS_OPTIMUM = wgk.best_kmeans(IRIS, 3)
IRIS_SENTENCE = "Proven optimal: no partition into 3 clusters has inertia below 78.8514."
DISTANCES = [[0, 1, 5], [1, 0, 5], [5, 5, 0]]


class StopRequestedError(Exception):
    pass


@pytest.fixture
def forbid_solver(monkeypatch):
    monkeypatch.setattr(report_module, "run_solver", lambda state: pytest.fail("run_solver ran."))


def test_sentence_states_result_on_iris():
    assert wgk.certify(IRIS_OPTIMUM).sentence() == IRIS_SENTENCE
    assert wgk.certify(IRIS, SPECIES).sentence() == (
        "Within 14% of optimal: the optimal clustering has 11.7% lower inertia (78.8514 against"
        " 89.2974), and moves 16 of 150 rows."
    )


def test_instant_results_and_refutation_do_not_run_solver(forbid_solver):
    report = wgk.certify(IRIS_OPTIMUM)
    assert report.instant_proof is None
    assert report.sentence(search=False).startswith("Not proven")
    assert report.find_improvement() is None
    assert wgk.certify(IRIS, SPECIES).optimal is False
    separated_report = wgk.certify(wgk.make_clusters(rng=0))
    assert separated_report.lower_bound == separated_report.clustering.cost


@pytest.mark.parametrize("shape", [(30_000, 2), (4000, 30)])
def test_optimal_does_not_run_solver_if_proof_is_impossible(shape, forbid_solver, monkeypatch):
    monkeypatch.setattr(report_module, "find_improvement", lambda *arguments: None)
    points = np.random.default_rng(0).normal(size=shape)
    assert wgk.certify(points, points[:, 0] > 0).optimal is None


def test_answer_history_is_monotone():
    history = []
    history.append(wgk.certify(IRIS, SPECIES).answer(watch=history.append))
    assert len({answer.lower_bound for answer in history[:-1]}) > 2
    assert (np.diff([answer.lower_bound for answer in history]) >= 0).all()
    assert (np.diff([answer.progress for answer in history]) >= 0).all()
    assert (np.diff([answer.best.cost for answer in history]) <= 0).all()


def test_certificate_is_deterministic():
    assert wgk.certify(IRIS, SPECIES).certificate() == wgk.certify(IRIS, SPECIES).certificate()


def test_interrupted_answer_keeps_bound_and_can_be_repeated():
    def make_stop_callback(min_lower_bound):
        def stop_at_bound(answer):
            if answer.lower_bound >= min_lower_bound:
                raise StopRequestedError

        return stop_at_bound

    report = wgk.certify(IRIS_OPTIMUM)
    for min_lower_bound in (60, 0):  # The second run stops at once, and must keep the first bound.
        with pytest.raises(StopRequestedError):
            report.answer(watch=make_stop_callback(min_lower_bound))
        assert 60 <= report.reached.lower_bound < IRIS_OPTIMUM.cost
    assert report.to_dict(report.reached)["optimal"] is None
    assert report.optimal is True


def test_optimum_is_zero_with_fewer_distinct_points_than_clusters():
    answer = wgk.certify(IRIS[:3].repeat(30, axis=0), np.arange(90) % 5).answer()
    assert (answer.best.k, answer.best.cost, answer.is_best_proven) == (5, 0, True)


def test_bound_above_incumbent_raises_instead_of_proving(monkeypatch):
    unsound_bound = LowerBound(1.001 * IRIS_OPTIMUM.cost, "prices")
    monkeypatch.setattr(
        report_module, "run_solver", lambda state: state.update_bound(unsound_bound)
    )
    with pytest.raises(RuntimeError, match="bug"):
        wgk.certify(IRIS_OPTIMUM).answer()


def test_higher_effort_gives_higher_bound():
    report = wgk.certify(IRIS_OPTIMUM)
    assert report.answer(1e-4).lower_bound < report.answer(0.1).lower_bound


@pytest.mark.parametrize("effort", [0, -1, np.nan, np.inf, "much", True])
def test_certify_rejects_invalid_effort(effort):
    with pytest.raises(wgk.InputError, match=f"effort .* not {effort!r}"):
        wgk.certify(IRIS_OPTIMUM, effort=effort)


def test_certify_accepts_arrays_frames_columns_and_fitted_models():
    model = KMeans(3, n_init=10, random_state=0).fit(IRIS)
    frame = pd.DataFrame(IRIS, columns=list("abcd"))
    labelled_frame = frame.assign(cluster=model.labels_)
    for report in [
        wgk.certify(IRIS, model),
        wgk.certify(frame, model),
        wgk.certify(frame, pd.Series(model.labels_)),
        wgk.certify(frame.assign(group=model.labels_.astype(str)), "group"),
        wgk.certify(labelled_frame, labelled_frame["cluster"]),
        wgk.certify(labelled_frame, KMeans(3, n_init=10, random_state=0).fit(frame)),
        wgk.certify(pd.DataFrame(np.column_stack([model.labels_, IRIS])), 0),
        wgk.certify(IRIS_OPTIMUM.compute_distance_matrix(), model, metric="precomputed"),
    ]:
        assert report.clustering.cost == pytest.approx(model.inertia_)


@pytest.mark.parametrize(
    ("data", "labels", "expected_message"),
    [
        (IRIS, None, "labels is None"),
        (IRIS, "species", "labels='species' .* requires a DataFrame"),
        (IRIS, KMeans(3), "Fit it first"),
        (IRIS, DBSCAN().fit(IRIS), "noise label -1"),
        (IRIS, make_pipeline(StandardScaler(), KMeans(3)), "transformed points"),
        (DISTANCES, DBSCAN(2, min_samples=1, metric="precomputed").fit(DISTANCES), "on distances"),
        (pd.DataFrame({"x": [1, 2], "c": [0, 1]}), np.array([0, 1]), "'c' equals the labels"),
        (pd.DataFrame({"x": [1, 2]}), "y", "labels='y' is not a column"),
        (pd.DataFrame({"x": [1, 2], "name": ["a", "b"]}), [0, 1], "are not: name"),
        (pd.DataFrame({"x": [1, 2]}), pd.Series([0, 1], index=[1, 0]), "different order"),
    ],
)
def test_certify_names_cause_of_invalid_input(data, labels, expected_message):
    with pytest.raises(wgk.InputError, match=expected_message):
        wgk.certify(data, labels)


def test_report_repr_shows_result_and_escapes_html(monkeypatch):
    report = wgk.certify(IRIS_OPTIMUM)
    assert repr(report).startswith(IRIS_SENTENCE)
    assert report._repr_html_().count("<tr>") == 1 + len(wgk.CRITERIA)
    monkeypatch.setitem(report._verdicts, "dual", wgk.Verdict(None, reason="<script>"))
    assert "&lt;script&gt;" in report._repr_html_()
