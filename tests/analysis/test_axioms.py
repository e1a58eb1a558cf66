"""Each theorem is tested on random changes, and each counter-example by brute force."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

import wgk
from tests import reference
from wgk.analysis.axioms.claims import CLAIM_GRID, WEAKENED_CLAIMS
from wgk.analysis.axioms.counterexamples import COUNTEREXAMPLES, find_counterexample
from wgk.analysis.axioms.experiment import MAX_SAMPLE_SIZE, AxiomExperiment, compute_axiom_facts
from wgk.analysis.axioms.impossibility import SECOND_POINTS, compute_proof_state
from wgk.analysis.axioms.methods import METHOD_TITLES, ClusteringMethod, MethodResult
from wgk.analysis.axioms.richness import make_ring, paint_partition, run_richness_trial
from wgk.analysis.axioms.settings import Settings
from wgk.analysis.axioms.trials import run_consistency_trial, run_scale_trial
from wgk.scenes.scene import Scene

ALL_CLAIMS = CLAIM_GRID | WEAKENED_CLAIMS
WHEEL = COUNTEREXAMPLES["wheel_breaks_consistency"]

small_samples = reference.labelled_points(max_size=3, max_clusters=3, dims=(1, 2, 3))
medium_samples = reference.labelled_points(max_size=6)
range_methods = st.builds(
    ClusteringMethod,
    rule=st.just("range"),
    cluster_count=st.integers(1, 4),
    link_threshold=st.floats(0.2, 8),
    relative_threshold=st.floats(0.01, 0.95),
    max_clusters=st.integers(2, 6),
    criterion=st.sampled_from(["variational", "residual"]),
)


def compute_labels(method, distances):
    clustering = method.cluster_data(
        wgk.Clustering.from_unlabelled(distances, "precomputed")
    ).clustering
    return None if clustering is None else clustering.labels


def compute_range_labels(method, distances):
    """Return the labels of the range clustering. Hypothesis fails if too few samples have one."""
    labels = compute_labels(method, distances)
    assume(labels is not None)
    return labels


def is_same_partition(first_labels, second_labels):
    if first_labels is None or second_labels is None:
        return first_labels is second_labels
    return reference.to_partition(first_labels) == reference.to_partition(second_labels)


def draw_consistent_change(distances, labels, seed):
    pair_count = len(distances) * (len(distances) - 1) // 2
    factors = squareform(np.random.default_rng(seed).uniform(0.05, 1, pair_count))
    return distances * np.where(labels[:, None] == labels, factors, 2 - factors)


def list_satisfying_rules(axiom):
    return [rule for rule in METHOD_TITLES if CLAIM_GRID[f"{rule}-{axiom}"].holds]


def load_claim(name):
    """Return the experiment and the settings that selecting this claim loads."""
    claim = ALL_CLAIMS[name]
    scene = Scene.from_preset(claim.preset_name) if claim.preset_name else Scene()
    experiment = AxiomExperiment(scene.clustering)
    view = "weakened" if name in WEAKENED_CLAIMS else claim.axiom
    values = {"view": view, "rule": claim.rule, "claim": name, **claim.demo_settings}
    return experiment, experiment.default_settings.with_values(values)


def run_claim_trial(name):
    experiment, claim_settings = load_claim(name)
    return experiment.build_method(claim_settings), experiment.run_trial(claim_settings)[0]


def test_no_method_satisfies_all_three_axioms():
    rule_sets = [
        set(list_satisfying_rules(axiom)) for axiom in ("scale", "richness", "consistency")
    ]
    assert not set.intersection(*rule_sets)


@pytest.mark.parametrize("name", ALL_CLAIMS)
def test_claim_demo_has_claimed_outcome(name):
    _, trial = run_claim_trial(name)
    assert trial.outcome == ("satisfied" if ALL_CLAIMS[name].holds else "violated")
    assert trial.before.is_exact
    assert trial.after.is_exact


@pytest.mark.parametrize("rule", list_satisfying_rules("scale"))
@settings(max_examples=20)
@given(small_samples, range_methods, st.floats(0.01, 100))
def test_scale_invariant_method_keeps_partition(rule, sample, method, factor):
    method = replace(method, rule=rule)
    distances = reference.compute_distances(sample[0])
    labels = compute_labels(method, distances)
    assert is_same_partition(labels, compute_labels(method, factor * distances))
    trial = run_scale_trial(method, method.cluster_data(wgk.Clustering(*sample)), factor)
    assert trial.outcome == ("inconclusive" if factor == 1 else "satisfied")


@pytest.mark.parametrize("rule", list_satisfying_rules("consistency"))
@given(medium_samples, range_methods, reference.seeds, st.booleans())
def test_consistent_method_keeps_partition(rule, sample, method, seed, has_ties):
    method = replace(method, rule=rule)
    distances = reference.compute_distances(sample[0])
    if has_ties:
        distances = np.ceil(distances)
    labels = compute_labels(method, distances)
    changed_distances = draw_consistent_change(distances, labels, seed)
    assert is_same_partition(labels, compute_labels(method, changed_distances))


@pytest.mark.parametrize("rule", METHOD_TITLES)
@given(st.lists(st.integers(0, 7), min_size=8, max_size=8), st.integers(1, 8), range_methods)
def test_richness_trial_reaches_exactly_the_reachable_partitions(rule, digits, label_count, method):
    method = replace(method, rule=rule)
    labels = np.array(digits) % label_count
    sizes = [len(indices) for indices in reference.group_indices(labels)]
    is_reachable = {
        "count": len(sizes) == method.cluster_count,
        "kmeans": len(sizes) == method.cluster_count,
        "range": len(sizes) <= method.max_clusters and min(sizes) > 1,
    }.get(rule, True)
    trial, _ = run_richness_trial(method, labels)
    assert trial.outcome == ("satisfied" if is_reachable else "violated")
    actual_labels = compute_labels(method, trial.after.data.compute_distance_matrix())
    assert is_same_partition(labels, actual_labels) == is_reachable


@pytest.mark.parametrize("criterion", ["variational", "residual"])
def test_range_clustering_reaches_every_partition_without_singletons(criterion):
    method = ClusteringMethod("range", max_clusters=4, criterion=criterion)
    for sizes in [(8,), (6, 2), (5, 3), (4, 4), (4, 2, 2), (3, 3, 2), (2, 2, 2, 2)]:
        labels = np.repeat(range(len(sizes)), sizes)
        trial, _ = run_richness_trial(method, labels)
        distances = trial.after.data.compute_distance_matrix()
        assert is_same_partition(labels, reference.find_range_clustering(distances, 4, criterion))


@settings(max_examples=15)
@given(small_samples, st.integers(2, 3))
def test_kmeans_method_finds_global_minimum(sample, k):
    result = ClusteringMethod("kmeans", k).cluster_data(wgk.Clustering(*sample))
    assert result.is_exact
    expected = reference.compute_optimal_inertia(reference.compute_distances(sample[0]), k)
    assert result.clustering.cost == pytest.approx(expected)


@pytest.mark.slow
@settings(max_examples=150)
@given(medium_samples, range_methods, st.floats(0.05, 1), reference.seeds)
def test_range_clustering_is_invariant_under_uniform_shrinking(sample, method, factor, seed):
    distances = reference.compute_distances(sample[0])
    labels = compute_range_labels(method, distances)
    changed_distances = np.where(
        labels[:, None] == labels,
        factor * distances,
        draw_consistent_change(distances, labels, seed),
    )
    assert is_same_partition(labels, compute_labels(method, changed_distances))


@pytest.mark.slow
@settings(max_examples=150)
@given(medium_samples, range_methods, reference.seeds)
def test_variational_range_clustering_only_refines_under_consistent_change(sample, method, seed):
    method = replace(method, criterion="variational")
    distances = reference.compute_distances(sample[0])
    labels = compute_range_labels(method, distances)
    new_labels = compute_range_labels(method, draw_consistent_change(distances, labels, seed))
    assert all(len(set(labels[indices])) == 1 for indices in reference.group_indices(new_labels))


@pytest.mark.slow
@settings(max_examples=150)
@given(medium_samples, range_methods, reference.seeds)
def test_order_preserving_convergent_change_keeps_range_clustering(sample, method, seed):
    method = replace(method, criterion="variational")
    distances = reference.compute_distances(sample[0])
    labels = compute_range_labels(method, distances)
    rng = np.random.default_rng(seed)
    changed_distances = distances.copy()
    for indices in reference.group_indices(labels):
        block = np.ix_(indices, indices)
        values, ranks = np.unique(distances[block], return_inverse=True)
        # Each new value exceeds the previous one by a ratio between 1 and the original ratio.
        exponents = rng.choice([0, 1, rng.random()], len(values) - 2)
        ratios = (values[2:] / values[1:-1]) ** exponents
        new_values = values[1] * rng.uniform(0.1, 1) * np.cumprod([1, *ratios])
        changed_distances[block] = np.append(0, new_values)[ranks].reshape(len(indices), -1)
    comparison = wgk.compare(
        wgk.Clustering.from_distances(distances, labels),
        wgk.Clustering.from_distances(changed_distances, labels),
    )
    assert comparison.convergent
    assert comparison.keeps_order
    assert is_same_partition(labels, compute_labels(method, changed_distances))


@pytest.mark.parametrize("counterexample", COUNTEREXAMPLES.values(), ids=COUNTEREXAMPLES)
def test_counterexample_change_is_consistent_throughout(counterexample):
    original_distances = counterexample.before.compute_distance_matrix()
    labels = counterexample.before.labels
    for progress in np.linspace(0, 1, 21):
        distances = counterexample.interpolate_data(progress).compute_distance_matrix()
        increases = distances - original_distances
        assert (np.where(labels[:, None] == labels, increases, -increases) <= 1e-12).all()


@pytest.mark.parametrize("name", ["convergent", "residual"])
def test_convergent_counterexample_by_brute_force(name):
    method, trial = run_claim_trial(name)
    old = trial.before.data.compute_distance_matrix()
    new = trial.after.data.compute_distance_matrix()
    for shorter, longer in product(combinations(range(len(old)), 2), repeat=2):
        if old[shorter] <= old[longer]:
            assert new[shorter] / old[shorter] >= new[longer] / old[longer] - 1e-12
            assert name == "convergent" or new[shorter] <= new[longer]
    assert name == "convergent" or reference.compute_sigma(new) == reference.compute_sigma(old)
    for distances, result, expected_k in ((old, trial.before, 1), (new, trial.after, 2)):
        assert result.cluster_count == expected_k
        expected = reference.find_range_clustering(distances, method.max_clusters, method.criterion)
        assert is_same_partition(result.clustering.labels, expected)


def test_block_counterexample_by_brute_force():
    method, trial = run_claim_trial("range-consistency")
    old = trial.before.data.compute_distance_matrix()
    new = trial.after.data.compute_distance_matrix()
    assert reference.is_separable(new, trial.after.clustering.labels, "variational")
    # No gap in the block exceeds 1, while 2Q ≥ (n − k)σ² > 1 for every clustering.
    assert len(set(compute_labels(ClusteringMethod("distance", link_threshold=1), old))) == 1
    assert (len(old) - method.max_clusters) * reference.compute_sigma(old) ** 2 > 1


def test_wheel_counterexample_by_brute_force():
    def compute_split_inertia(points, mask):
        return sum(
            ((part - part.mean(axis=0)) ** 2).sum() for part in (points[mask], points[~mask])
        )

    _, trial = run_claim_trial("kmeans-consistency")
    for result, expected in ((trial.before, 40), (trial.after, 18.887805)):
        points = result.data.points
        inertias = [
            compute_split_inertia(points, offsets > threshold)
            for offsets in (points @ direction for direction in make_ring(161)[:81])
            for threshold in np.unique(offsets)[:-1]
        ]
        assert min(inertias) == pytest.approx(expected) == result.clustering.cost
    assert trial.after.data.relabel(trial.before.clustering.labels).cost == pytest.approx(20)


def test_inconsistent_change_is_inconclusive():
    method = ClusteringMethod("kmeans", 4)
    trial = run_consistency_trial(method, method.cluster_data(WHEEL.before), moved_data=WHEEL.after)
    assert (trial.outcome, trial.title) == ("inconclusive", "Not consistent for these clusters")


def test_unproven_kmeans_result_is_inconclusive():
    unproven = MethodResult(WHEEL.before, WHEEL.before, is_exact=False)
    trial = run_consistency_trial(ClusteringMethod("kmeans", 2), unproven, moved_data=WHEEL.after)
    assert trial.outcome == "inconclusive"


@given(medium_samples, st.floats(0.01, 0.9), st.floats(1, 3))
def test_consistency_trial_makes_only_consistent_changes(sample, shrink_fraction, separation):
    method = ClusteringMethod("count", 3)
    before = method.cluster_data(wgk.Clustering(*sample))
    trial = run_consistency_trial(method, before, shrink_fraction, separation)
    assert wgk.compare(trial.before.clustering, trial.after.data).consistent
    assert trial.outcome == "satisfied"


def test_proof_scales_second_set_and_only_stretches_first():
    progress_values = np.linspace(0, 1, 51)
    for progress in progress_values:
        state = compute_proof_state(2, progress)
        assert pdist(state.second_points) == pytest.approx(
            state.scale_factor * pdist(SECOND_POINTS)
        )
    states = [compute_proof_state(3, progress) for progress in progress_values]
    assert (np.diff([pdist(state.first_points) for state in states], axis=0) > 0).all()
    assert [state.is_contradiction for state in states] == [False] * 50 + [True]


def test_paint_partition_groups_touched_points():
    ring = make_ring(8)
    assert paint_partition("11111111", ring[[0, 4]]) == "21112111"
    assert paint_partition("12345678", ring[[7]]) == "12345678"
    assert paint_partition("12345678", ring[[0, 1]]) == "11345678"
    assert paint_partition("11223344", np.zeros((1, 2))) == "11223344"


@pytest.mark.parametrize("text", ["", "nan", "-1", "1e999", "x", "999", "1111111９"])
def test_settings_ignore_invalid_values(text):
    assert Settings().with_values(dict.fromkeys(vars(Settings()), text)) == Settings()


@pytest.mark.parametrize("preset_name", ["kmeans_breaks_consistency", *COUNTEREXAMPLES])
def test_default_max_clusters_allows_four_pairs(preset_name):
    params = {"view": "richness", "rule": "range", "groups": "11223344"}
    assert compute_axiom_facts(Scene.from_preset(preset_name).clustering, params)["axiom_kept"]


def test_richness_trial_reports_exceeded_max_clusters():
    method = ClusteringMethod("range", max_clusters=3)
    trial, _ = run_richness_trial(method, [0, 0, 1, 1, 2, 2, 3, 3])
    assert trial.detail.startswith("Its maximum is 3 clusters, and you painted 4.")


def test_find_counterexample_matches_only_unedited_preset():
    clustering = Scene.from_preset("wheel_breaks_consistency").clustering
    assert find_counterexample(clustering) is WHEEL
    assert find_counterexample(wgk.transform(clustering, "scale", 2)) is None


def test_experiment_samples_every_cluster_of_large_data():
    sample = AxiomExperiment(wgk.make_clusters((3000, 3, 3, 400), rng=0)).data
    assert sample.n <= MAX_SAMPLE_SIZE
    assert sample.k == 4
    assert sample.sizes.min() >= 2
