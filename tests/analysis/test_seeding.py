"""The seeding probability and its bounds, against definitions, witnesses and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.cluster import kmeans_plusplus

import wgk
from tests import reference
from wgk.analysis.seeding import Rate, SeedingBoundStatus, get_seeding_bound_status
from wgk.analysis.seeding_methods import compute_gap_curve, iter_draw_probabilities, simulate_runs
from wgk.kmeans.seeding import SEEDING_METHODS, draw_seeds
from wgk.scenes.scene import Scene


def assert_interval_contains(estimate, probability):
    low, high = estimate.compute_interval(confidence=1 - 1e-6)
    assert low <= probability <= high


def build_preset(name):
    return Scene.from_preset(name).clustering


@pytest.mark.parametrize(
    ("k", "m", "expected"),
    [(2, 50, 0.980392), (3, 50, 0.970685), (3, 10, 0.865801), (4, 10, 0.837872), (1, 3, 1)],
)
def test_seeding_bound_matches_known_values(k, m, expected):
    assert wgk.seeding_bound(k, m) == pytest.approx(expected, abs=1e-6)


def test_seeding_bound_rejects_empty_cluster():
    with pytest.raises(ValueError, match=r"m must be .* 0"):
        wgk.seeding_bound(3, 0)


@pytest.mark.parametrize("name", ["bound_holds", "bound_needs_wide_gap"])
def test_seeding_probability_matches_witness(witnesses, name):
    clustering = build_preset(name)
    expected = witnesses[name]["expect"]
    assert clustering.points == pytest.approx(np.array(witnesses[name]["points"]), abs=1e-8)
    assert get_seeding_bound_status(wgk.certify(clustering)).applies == expected["variational"]
    assert wgk.seeding_floor(clustering) == pytest.approx(expected["floor"])
    for residual, key in ((False, "exact"), (True, "exact_residual")):
        assert wgk.exact_success(clustering, residual) == pytest.approx(expected[key])
        estimate = wgk.seeding_success(clustering, residual=residual, rng=0)
        assert_interval_contains(estimate, expected[key])


def test_seeding_bound_fails_on_non_euclidean_distances():
    clustering = build_preset("bound_fails_on_distances")
    assert wgk.certify(clustering)["variational"].holds
    assert wgk.exact_success(clustering) == pytest.approx(0.78846, abs=1e-5)
    embedded = wgk.embed(clustering).clustering
    assert wgk.exact_success(embedded, residual=True) < wgk.seeding_bound(3, 20)


@given(reference.labelled_points(min_size=1, max_size=4, max_clusters=3))
@settings(max_examples=20)
def test_exact_value_estimate_and_lower_bound_agree_with_definition(sample):
    points, labels = sample
    clustering = wgk.Clustering(points, labels)
    distances = reference.compute_distances(points)
    expected = min(reference.compute_seeding_probability(distances, labels), 1)
    assert wgk.exact_success(clustering) == pytest.approx(expected)
    assert_interval_contains(wgk.seeding_success(clustering, 20_000, rng=0), expected)
    assert wgk.seeding_floor(clustering) <= expected + 1e-12


@pytest.mark.slow
@pytest.mark.parametrize("spacing", [0.3, 3.0])
def test_seeding_success_agrees_with_scikit_learn(spacing):
    points, labels = reference.make_blobs(5, [700, 400, 100], spacing=spacing)
    random_state = np.random.RandomState(0)
    trial_count = 2000
    seedings = [
        kmeans_plusplus(points, 3, n_local_trials=1, random_state=random_state)[1]
        for _ in range(trial_count)
    ]
    expected = np.mean([len(set(labels[seeds])) == 3 for seeds in seedings])
    rate = wgk.seeding_success(wgk.Clustering(points, labels), rng=0).rate
    standard_error = np.sqrt(rate * (1 - rate) / trial_count)
    assert rate == pytest.approx(expected, abs=4 * standard_error)


def test_seeding_is_uniform_over_unchosen_points_if_all_weights_are_zero():
    clustering = wgk.Clustering(np.zeros(4), [0, 0, 1, 1])
    assert wgk.exact_success(clustering) == pytest.approx(2 / 3)
    assert_interval_contains(wgk.seeding_success(clustering, rng=0), 2 / 3)


def test_simulate_runs_counts_hits_and_recoveries_separately():
    rates = simulate_runs(build_preset("hit_is_not_enough"), "kmeans++", 1500)
    assert rates.hit_rate.high < 1
    assert rates.hit_rate.successes != rates.recovery_rate.successes


@pytest.mark.parametrize("method", SEEDING_METHODS)
def test_draw_seeds_returns_distinct_indices(method):
    seedings = draw_seeds(wgk.make_clusters(rng=0), method, 50, 0)
    assert [len(set(seeds)) for seeds in seedings.tolist()] == [3] * 50


def test_draw_probabilities_are_proportional_to_squared_distance():
    clustering = wgk.Clustering([0, 1, 3], [0, 0, 1])
    _, second_probabilities = iter_draw_probabilities(clustering, np.array([0, 2]))
    assert second_probabilities == pytest.approx([0, 0.1, 0.9])


def test_gap_curve_increases_and_covers_every_threshold():
    curve = compute_gap_curve(wgk.make_clusters(rng=0))
    assert curve.hit_rates[0].high < curve.hit_rates[-1].low
    assert curve.gaps[0] <= min(curve.criterion_gaps.values()) * 1.001
    assert curve.gaps[-1] >= max(curve.criterion_gaps.values())


@pytest.mark.parametrize(
    ("estimate", "expected"),
    [(Rate(0, 10), (0, 1 - 0.025**0.1)), (Rate(10, 10), (0.025**0.1, 1))],
)
def test_confidence_interval_for_extreme_rates(estimate, expected):
    assert (estimate.low, estimate.high) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("applies", "probability", "expected"),
    [
        (True, Rate(800, 1000), True),
        (True, Rate(8, 10), False),
        (True, 0.89, True),
        (True, 0.9, False),
        (False, Rate(800, 1000), False),
    ],
)
def test_bound_is_violated_only_if_it_applies_and_difference_is_significant(
    applies, probability, expected
):
    status = SeedingBoundStatus(wgk.make_clusters([9, 9], rng=0), False, applies)
    assert status.bound == pytest.approx(0.9)
    assert status.is_violated_by(probability) == expected
