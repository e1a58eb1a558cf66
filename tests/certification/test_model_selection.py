import json

import numpy as np
import pytest
from sklearn.metrics import silhouette_score

import wgk
from tests import reference
from wgk.certification.model_selection import cluster_unlabelled, compute_mean_silhouette

POINTS = np.random.default_rng(0).normal(size=(60, 2)) + np.arange(60)[:, None] % 3 * [6, 0]


def test_choose_k_proves_each_k_and_suggests_best_silhouette():
    progress_values = []
    choice = wgk.choose_k(POINTS, 5, progress=progress_values.append)
    assert list(choice.answers) == [1, 2, 3, 4, 5]
    assert choice.suggested == 3
    for k, answer in choice.answers.items():
        assert (answer.clustering.k, answer.optimal) == (k, True)
    for k, score in choice.silhouettes.items():
        assert score == pytest.approx(silhouette_score(POINTS, choice.answers[k].clustering.codes))
    assert len(progress_values) > 1
    assert progress_values == sorted(progress_values)
    assert "does not choose" in repr(choice)
    assert json.loads(json.dumps(choice.to_dict()))["rows"][0]["silhouette"] is None


def test_choose_k_gives_same_silhouettes_for_distances():
    choice = wgk.choose_k(reference.compute_distances(POINTS), 4, metric="precomputed")
    assert choice.silhouettes == pytest.approx(wgk.choose_k(POINTS, 4).silhouettes)


@pytest.mark.parametrize(
    ("points", "expected_k_values", "expected_suggestion"),
    [([5], [1], 1), ([5, 5, 5], [1], 1), ([1, 2], [1, 2], 1), ([0, 0, 1, 1, 5], [1, 2, 3], 3)],
)
def test_choose_k_stops_at_number_of_distinct_points(
    points, expected_k_values, expected_suggestion
):
    choice = wgk.choose_k(points)
    assert list(choice.answers) == expected_k_values
    assert choice.suggested == expected_suggestion


def test_sampled_silhouette_is_close_to_exact_value():
    points = np.random.default_rng(0).normal(size=(3500, 2))
    clustering = wgk.Clustering(points, points[:, 0] > 2.5)
    expected = silhouette_score(points, clustering.codes)
    assert compute_mean_silhouette(clustering) == pytest.approx(expected, abs=0.02)


def test_cluster_unlabelled_prefers_wide_gaps():
    selection = cluster_unlabelled(wgk.Clustering.from_unlabelled(wgk.make_clusters(rng=0).points))
    assert selection.clustering.k == 3
    assert selection.choice is None


def test_cluster_unlabelled_falls_back_to_suggested_k():
    selection = cluster_unlabelled(wgk.Clustering.from_unlabelled(POINTS), effort=0.1)
    assert selection.clustering is selection.choice.answers[3].clustering
    assert "k = 3 is suggested" in selection.note
