import csv

import pytest

import wgk
from wgk.certification.report import QUICK_EFFORT
from wgk.scenes.repair import repair_scene
from wgk.scenes.scene import Scene
from wgk.ui.messages.criteria import (
    build_criteria_results,
    build_criterion_groups,
    format_criteria_csv,
)
from wgk.ui.messages.readings import build_seeding_reading
from wgk.ui.messages.verdicts import build_criterion_headline, build_headline


def certify_after_approach(fraction):
    """Move cluster 0 of the default scene this fraction of the way to cluster 1."""
    clustering = Scene().clustering
    return wgk.certify(wgk.move(clustering, 0, clustering.centroid_offsets[0, 1] * fraction))


@pytest.mark.parametrize(
    ("fraction", "guarantee", "title", "detail"),
    [
        (0, "wide_gap", "Proven optimal, with a wide gap", "the proof needs only 5.58"),
        (0.5, "proven", "Still proven optimal", "The wide-gap proof is lost"),
        (0.8, "stable", "k-means converges here", "is lost: the dual certificate"),
        (0.92, "unstable", "Points change cluster", "nearer another centroid"),
    ],
)
def test_headline_states_level_and_lost_guarantee(fraction, guarantee, title, detail):
    headline = build_headline(certify_after_approach(fraction), previous_level="wide_gap")
    assert headline["guarantee"] == guarantee
    assert headline["title"] == title
    assert detail in headline["detail"]


def test_headline_does_not_call_proof_lost_if_it_never_held():
    report = certify_after_approach(0.5)
    headline = build_headline(report, previous_level="unstable")
    assert headline["title"] == "Proven optimal"
    assert headline["detail"] == (
        f"The wide-gap proof does not hold: the gap is {report.clustering.gap:.3g}, "
        "and it needs 5.58."
    )


@pytest.mark.parametrize(
    ("fraction", "title", "severity"),
    [
        (0.8, "k-means converges here, and it is optimal", "holds"),
        (0.92, "Not optimal: points change cluster", "fails"),
    ],
)
def test_headline_includes_solver_result(fraction, title, severity):
    report = certify_after_approach(fraction)
    headline = build_headline(report, report.answer(QUICK_EFFORT))
    assert headline["title"] == title
    assert headline["severity"] == severity


def test_headline_identifies_local_minimum_only_after_solving():
    report = wgk.certify([[0, 0], [9, 0], [0, 1], [9, 1]], [0, 0, 1, 1])
    assert build_headline(report)["title"] == "k-means converges here"
    assert "is_improvable" not in build_headline(report)
    headline = build_headline(report, report.answer(QUICK_EFFORT))
    assert headline["title"] == "Not optimal: a local minimum"
    assert headline["is_improvable"]


def test_criterion_headline_reports_failure_before_overall_verdict():
    report = wgk.certify(wgk.make_clusters(margin=-0.1, rng=0))
    headline = build_criterion_headline(report, "variational")
    assert headline["title"] == "Variational gap: not met, separation ratio 0.90×"
    assert "Proven optimal" in headline["detail"]


def test_seeding_reading_flags_simulated_probability_below_bound():
    report = wgk.certify(Scene.from_preset("bound_fails_on_distances").clustering)
    reading = build_seeding_reading(report)
    assert reading["severity"] == "fails"
    assert reading["note"] == "below the seeding bound, 92.9%"


def test_criteria_table_lists_every_criterion_once():
    names = [label["name"] for group in build_criterion_groups() for label in group["criteria"]]
    assert sorted(names) == sorted(wgk.CRITERIA)


def test_criteria_rows_have_unrounded_values():
    report = certify_after_approach(0.5)
    row = build_criteria_results(report)["rows"]["variational"]
    assert row["holds"] is False
    assert float(row["value"]) == report["variational"].value
    assert row["threshold"] == report["variational"].threshold


def test_criteria_csv_has_one_row_per_criterion():
    report = certify_after_approach(0.5)
    text = format_criteria_csv(build_criteria_results(report))
    rows = {row["criterion"]: row for row in csv.DictReader(text.splitlines())}
    assert list(rows) == [criterion.title for criterion in wgk.CRITERIA.values()]
    variational_row = rows[wgk.CRITERIA["variational"].title]
    assert variational_row["holds"] == "false"
    assert float(variational_row["value"]) == report["variational"].value
    assert float(variational_row["threshold"]) == report["variational"].threshold
    assert rows[wgk.CRITERIA["two_cluster"].title]["holds"] == "n/a"


@pytest.mark.parametrize(
    ("previous_level", "expected_start"),
    [(None, "The residual gap proves it"), ("wide_gap", "The variational gap is lost, but")],
)
def test_headline_credits_residual_gap_after_euclidean_repair(previous_level, expected_start):
    report = wgk.certify(repair_scene(Scene.from_preset("residual_threshold")).clustering)
    assert report["residual"].holds
    assert not report["variational"].holds
    detail = build_headline(report, previous_level=previous_level)["detail"]
    assert detail.startswith(expected_start)
    assert detail.endswith(f"needs only {report['residual'].threshold:.3g}.")


def test_local_minimum_headline_names_failing_criterion():
    report = wgk.certify([[0, 0], [9, 0], [0, 1], [9, 1]], [0, 0, 1, 1])
    detail = build_headline(report, report.answer(QUICK_EFFORT))["detail"]
    assert detail.startswith(build_headline(report)["detail"].removesuffix("."))
    assert detail.endswith("lower inertia.")
