from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wgk
from tests import reference
from wgk.scenes.presets.transforms import TRANSFORM_CASES


def evaluate_conditions(before, after, labels):
    """Evaluate each condition of `compare` directly on two distance matrices."""
    pairs = list(combinations(range(len(before)), 2))
    within_pairs = [pair for pair in pairs if labels[pair[0]] == labels[pair[1]]]
    between_pairs = [pair for pair in pairs if pair not in within_pairs]
    ordered_pairs = [
        (shorter, longer)
        for shorter in within_pairs
        for longer in within_pairs
        if labels[shorter[0]] == labels[longer[0]] and before[shorter] < before[longer] - 1e-9
    ]
    changes = after - before
    is_consistent = all(changes[pair] <= 1e-9 for pair in within_pairs) and all(
        changes[pair] >= -1e-7 for pair in between_pairs
    )
    has_decreasing_ratios = all(
        after[longer] / before[longer] <= after[shorter] / before[shorter] + 1e-9
        for shorter, longer in ordered_pairs
    )
    return {
        "scaled": np.allclose(after, before * after.max() / before.max(), rtol=1e-9),
        "consistent": is_consistent,
        "inner": is_consistent and all(abs(changes[pair]) < 1e-9 for pair in between_pairs),
        "outer": is_consistent and all(abs(changes[pair]) < 1e-9 for pair in within_pairs),
        "convergent": is_consistent and has_decreasing_ratios,
        "keeps_order": all(
            after[shorter] <= after[longer] + 1e-9 for shorter, longer in ordered_pairs
        ),
        "keeps_lowest": reference.compute_sigma(after) >= reference.compute_sigma(before) - 1e-9,
    }


@pytest.mark.parametrize("kind", wgk.TRANSFORMS)
@given(reference.labelled_points(min_size=4, max_size=6, max_clusters=3), st.floats(0.1, 0.9))
@settings(max_examples=15)
def test_transform_satisfies_claims_and_compare_matches_definitions(kind, data, strength):
    before = wgk.Clustering(*data)
    after = wgk.transform(before, kind, strength)
    expected = evaluate_conditions(
        before.compute_distance_matrix(), after.compute_distance_matrix(), before.labels
    )
    comparison = wgk.compare(before, after)
    assert {name: getattr(comparison, name) for name in expected} == expected
    assert all(expected[claim] for claim in wgk.TRANSFORMS[kind].claims)
    assert set(comparison.breaches) == {name for name, holds in expected.items() if not holds}


def test_breach_identifies_violating_pair():
    before = wgk.Clustering([0, 1, 5, 6], [0, 0, 1, 1])
    after = wgk.Clustering([0, 1, 5, 7], [0, 0, 1, 1])
    assert wgk.compare(before, after).breaches["consistent"].pair == wgk.Pair((2, 3), 1, 2)


@pytest.mark.parametrize(
    "name", ["convergent_transform_splits", "pseudo_distance_splits", "residual_transform_splits"]
)
def test_convergent_transform_can_split_cluster(witnesses, name):
    witness = witnesses[name]
    expected = witness["expect"]
    case = TRANSFORM_CASES[name]
    clusterings = {"before": case.build_initial(), "after": case.preset.build()}
    comparison = wgk.compare(**clusterings)
    for condition in ("consistent", "convergent", "keeps_order", "keeps_lowest"):
        assert getattr(comparison, condition) == expected[condition]
    for key, clustering in clusterings.items():
        assert clustering.distances == pytest.approx(np.array(witness[key]))
        result = wgk.find_clustering(
            witness[key], witness["k_max"], witness["criterion"], "precomputed"
        )
        assert result.labels.tolist() == expected[f"range_clustering_{key}"]
    assert wgk.certify(clusterings["after"])[witness["criterion"]].holds


def test_consistent_transform_can_break_perfect_balls(witnesses):
    witness = witnesses["consistency_breaks_perfect_ball"]
    case = TRANSFORM_CASES["consistency_breaks_perfect_ball"]
    before = case.build_initial()
    after = case.preset.build()
    assert after.points == pytest.approx(np.array(witness["points_after"]))
    assert wgk.compare(before, after).consistent
    assert wgk.certify(before)["perfect_ball"].holds is True
    assert wgk.certify(after)["perfect_ball"].holds is False


@pytest.mark.parametrize(
    "large_column", [[1.7e18] * 6, [0, 0, 1.7e18, 1.7e18, -1e30, -1e30], [0, 0, 0, 0, 0, 1e20]]
)
def test_compare_detects_change_beside_large_column(large_column):
    def make_clustering(first_value):
        points = np.column_stack([[first_value, 1, 20, 21, 40, 41], large_column])
        return wgk.Clustering(points, [0, 0, 1, 1, 2, 2])

    comparison = wgk.compare(make_clustering(0), make_clustering(-3))
    assert not comparison.consistent
    assert not comparison.scaled
    assert comparison.breaches["consistent"].pair == wgk.Pair((0, 1), 1, 4)
    assert not wgk.compare(make_clustering(0), make_clustering(0)).breaches


def test_compare_detects_large_change_in_imprecise_coordinates():
    before = wgk.Clustering(np.add([0, 256, 5120, 5376], 1.7e18), [0, 0, 1, 1])
    after = wgk.Clustering(np.add([-768, 256, 5120, 5376], 1.7e18), [0, 0, 1, 1])
    assert not wgk.compare(before, after).consistent


def test_compare_tolerates_embedded_duplicates_at_origin():
    points = np.array([[-3.3], [0], [0], [3.3]])
    clustering = wgk.Clustering.from_distances(np.abs(points - points.T), [0, 0, 0, 1])
    assert not wgk.compare(clustering, wgk.embed(clustering).clustering).breaches
