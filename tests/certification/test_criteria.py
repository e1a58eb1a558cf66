import json

import numpy as np
import pytest
from hypothesis import given, settings

import wgk
from tests import reference
from wgk.certification import dual_certificate
from wgk.certification.criteria import OPTIMALITY_CRITERIA
from wgk.core import closest_pairs
from wgk.core.assignment import compute_assignment_margins


@given(reference.labelled_points(min_size=1))
@settings(max_examples=150)
def test_verdict_matches_reference_definition(labelled_points):
    for name, verdict in wgk.certify(wgk.Clustering(*labelled_points)).items():
        if verdict.holds is None:
            assert verdict.reason
            continue
        value, threshold = reference.compute_criterion_terms(*labelled_points, name)
        assert verdict.holds == (value > threshold)
        if threshold > 1e-9 and value < 1e9:
            assert (verdict.value, verdict.threshold) == pytest.approx((value, threshold), rel=1e-6)


@pytest.mark.slow
def test_no_partition_is_falsely_proven_or_refuted():
    """Small integer instances have many ties, duplicates and singleton clusters."""
    observed_proofs = set()
    refutation_count = 0
    for seed in range(24):
        rng = np.random.default_rng(seed)
        k = 2 + seed % 2
        dim = 1 + seed % 3
        points = rng.integers(3, size=(6, dim)) + rng.integers(k, size=(6, 1)) * (seed % 6) * 2
        distances = reference.compute_distances(points)
        optimum = reference.compute_optimal_inertia(distances, k)
        for labels in reference.enumerate_partitions(6, k):
            report = wgk.certify(wgk.Clustering(points, labels))
            inertia = reference.compute_inertia(distances, labels)
            proofs = {name for name in OPTIMALITY_CRITERIA if report[name].holds}
            assert report.instant_proof or not proofs
            observed_proofs |= proofs
            if report.instant_proof:
                assert inertia == pytest.approx(optimum)
            elif hash(tuple(labels)) % 20 == 0 and (improvement := report.find_improvement()):
                assert improvement.k == k
                assert reference.compute_inertia(distances, improvement.labels) < inertia - 1e-9
                refutation_count += 1
    assert observed_proofs == {"variational", "residual", "two_cluster", "dual"}
    assert refutation_count > 0


@pytest.mark.parametrize("scale", [1, 0.1, 0.3, 1e-9, 7e11])
def test_criterion_fails_on_exact_tie(scale):
    def compute_verdict(points, name):
        return wgk.certify(wgk.Clustering(np.array(points) * scale, [0, 0, 1, 1]))[name]

    assert compute_verdict([0, 3, 8, 12], "variational").holds is False
    assert compute_verdict([0, 3, 8.000001, 12.000001], "variational").holds is True
    assert compute_verdict([0, 2, 4, 6], "perfect_ball").holds is False
    assert compute_verdict([0, 2, 2, 4], "stable").holds is False


@pytest.mark.parametrize(
    "convert_points",
    [
        lambda points: points + 1e9,
        lambda points: points * 1e-9,
        lambda points: points.astype(np.float32),
        lambda points: points.astype(np.int16),
    ],
)
def test_margin_is_invariant_to_offset_scale_and_dtype(convert_points):
    clustering = wgk.make_clusters(sizes=(9, 14), rng=1)
    points = np.round(clustering.points * 1000)
    converted_report = wgk.certify(convert_points(points), clustering.labels)
    for name, expected in wgk.certify(points, clustering.labels).items():
        assert converted_report[name].holds
        assert converted_report[name].margin == pytest.approx(expected.margin, rel=1e-9)


def test_single_cluster_is_optimal_with_no_applicable_criterion():
    report = wgk.certify([[0], [1]], [0, 0])
    assert all(verdict.holds is None and verdict.reason for verdict in report.values())
    assert report.optimal is True


def test_singleton_clusters_give_infinite_margin_and_valid_json():
    report = wgk.certify([[0], [5]], ["a", "b"])
    assert report["variational"].holds is None
    assert report["perfect_ball"].margin == np.inf
    assert report["perfect_ball"].pair == ("a", "b")
    parsed_report = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert parsed_report["criteria"]["dual"]["margin"] is None


def test_perfect_balls_do_not_imply_optimality(witnesses):
    witness = witnesses["perfect_ball_not_optimal"]
    report = wgk.certify(witness["points"], witness["labels"])
    assert report["perfect_ball"].holds
    assert report.optimal is False
    assert report.cheaper.cost == pytest.approx(witness["expect"]["cheaper_cost"])
    assert report.sentence().startswith(
        "Not optimal: the optimal clustering has 47.1% lower inertia"
    )


def test_better_clustering_does_not_reuse_class_names():
    improvement = wgk.certify([0, 1, 2, 9, 10], list("aabbb")).cheaper
    assert improvement.labels.tolist() == ["like a"] * 3 + ["like b"] * 2


def test_failed_criterion_is_not_a_refutation():
    report = wgk.certify(wgk.make_clusters((40, 40, 40), separation="dual", margin=-0.2, rng=0))
    assert report.instant_proof is None
    assert report.find_improvement() is None


@given(reference.labelled_points())
def test_misassigned_points_are_nearer_another_centroid(labelled_points):
    clustering = wgk.Clustering(*labelled_points)
    distances = np.linalg.norm(clustering.points[:, None] - clustering.centroids, axis=2)
    expected = np.flatnonzero(distances.argmin(axis=1) != clustering.codes)
    assert compute_assignment_margins(clustering).misassigned_points.tolist() == expected.tolist()


def test_criterion_past_limit_gives_reason_and_leaves_others_intact(monkeypatch):
    clustering = wgk.make_clusters((400, 400), dim=20, rng=0)
    monkeypatch.setattr(closest_pairs, "MAX_PAIR_WORK", 1e6)
    report = wgk.certify(clustering)
    assert report.optimal is True
    assert report["residual"].holds is None
    assert "limit" in report["residual"].reason


def test_verdict_is_truthy_only_if_criterion_holds():
    report = wgk.certify([0, 2, 3, 5, 20, 22], [0, 0, 1, 1, 2, 2])
    names = ("stable", "variational", "two_cluster")
    assert [report[name].holds for name in names] == [True, False, None]
    assert [bool(report[name]) for name in names] == [True, False, False]


@pytest.mark.parametrize("name", ["bound_holds", "bound_needs_wide_gap"])
def test_dual_terms_match_witness(witnesses, name):
    witness = witnesses[name]
    verdict = wgk.certify(witness["points"], witness["labels"])["dual"]
    expected = witness["expect"]["dual_z_and_eigenvalue"]
    assert [verdict.value, verdict.threshold] == pytest.approx(expected)


@given(reference.labelled_points())
def test_dual_iterative_eigenvalue_matches_dense_eigenvalue(labelled_points):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dual_certificate, "_MAX_PREFERRED_DENSE_ROWS", 1)
        verdict = wgk.certify(*labelled_points)["dual"]
    _, expected = reference.compute_criterion_terms(*labelled_points, "dual")
    assert verdict.threshold == pytest.approx(expected, rel=1e-6)


def test_dual_certificate_holds_with_nearly_tied_eigenvalues():
    """Each cluster's scatter matrix has 210 eigenvalues, and the largest are almost equal."""
    axes = np.diag(np.sqrt(1 - np.linspace(0, 0.99, 210) ** 4))
    labels = np.repeat([0, 1], 420)
    points = np.column_stack([np.vstack([axes, -axes] * 2), 9 * labels])
    verdict = wgk.certify(points, labels)["dual"]
    assert verdict.holds
    assert (verdict.value, verdict.threshold) == pytest.approx((420 * 81, 8), rel=1e-12)


@given(reference.labelled_points())
def test_dual_fallback_threshold_is_at_least_eigenvalue(labelled_points):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dual_certificate, "_MAX_FALLBACK_DENSE_ROWS", 0)
        verdict = wgk.certify(*labelled_points)["dual"]
    _, eigenvalue = reference.compute_criterion_terms(*labelled_points, "dual")
    assert eigenvalue * (1 - 1e-6) <= verdict.threshold


@given(reference.labelled_points())
def test_dual_terms_batch_matches_individual_terms(labelled_points):
    clustering = wgk.Clustering(*labelled_points)
    arrangements = [wgk.spread(clustering, factor) for factor in (0.1, 1, 30)]
    batch_terms = dual_certificate.compute_dual_terms_batch(
        clustering,
        np.array([arrangement.centroid_offsets for arrangement in arrangements]),
        np.array(
            [
                compute_assignment_margins(arrangement).min_distance_differences
                for arrangement in arrangements
            ]
        ),
    )
    expected = [
        (z, eigenvalue) if z > 0 else (0, 1)
        for z, eigenvalue, _ in map(dual_certificate.compute_dual_terms, arrangements)
    ]
    assert np.transpose(batch_terms) == pytest.approx(np.array(expected))
