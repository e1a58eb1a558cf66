"""The Sweep page's handlers: the diagram, the marker's verdict and the download agree."""

import io

import numpy as np
import pandas as pd
import pytest

import wgk
from wgk.analysis.guarantees import get_guarantee_level
from wgk.analysis.separation_thresholds import OptimalityBoundary, SeparationThresholds
from wgk.scenes.sweep import SWEEP_AXES, SweepSettings
from wgk.ui.features.sweep.handlers import advance_sweep, build_explorer_props, preview_marker
from wgk.ui.features.sweep.messages import build_marker_headline
from wgk.ui.features.sweep.props import SweepMarker
from wgk.ui.features.sweep.results import DRAW_COUNT, Sweep


def ignore_progress(fraction):
    pass


@pytest.mark.parametrize("parameter", SWEEP_AXES)
def test_marker_verdict_matches_its_region_and_its_scene(parameter):
    sweep = Sweep(SweepSettings(vary=parameter))
    sweep.compute_criterion_curves()
    distances = sweep.get_curves().distances
    for index in (0, -1):
        value = sweep.settings.axis.values[index]
        for key, level_above, level_below in [
            ("variational", "wide_gap", "proven"),
            ("proven", "proven", "stable"),
            ("stable", "stable", "unstable"),
        ]:
            for factor, expected in ((1.001, level_above), (0.999, level_below)):
                distance = factor * distances[key][0, index]
                marker = SweepMarker(at=value, distance=distance)
                preview = preview_marker(sweep, marker, ignore_progress)
                assert preview["headline"]["guarantee"] == expected
                settings = SweepSettings(vary=parameter, at=value, distance=distance)
                report = wgk.certify(settings.build_marker_scene().clustering)
                assert get_guarantee_level(report) == expected


@pytest.mark.parametrize(
    ("distance", "is_proven", "expected"),
    [
        (2.3, True, "Not optimal: a local minimum"),
        (2.41, True, "No lower inertia found, but no proof"),
        (2.45, False, "No lower inertia found, but no proof"),
        (2.45, True, "Proven optimal, by a slower proof"),
    ],
)
def test_headline_claims_proof_only_where_one_was_found(distance, is_proven, expected):
    thresholds = SeparationThresholds(SweepSettings().build_sample(1000).generate)
    thresholds.boundary = OptimalityBoundary(2.4, is_proven)
    report = wgk.certify(thresholds.spread_to(distance))
    assert build_marker_headline(report, thresholds, distance)["title"] == expected


@pytest.mark.slow
def test_diagram_fills_in_and_download_matches_python():
    sweep = Sweep(SweepSettings(vary="radius_ratio", base_k=2, sample=7), ("two_cluster",))
    diagram = build_explorer_props(sweep, None, "", can_open_move=True)["diagram"]
    assert "(0 of 9)" in diagram["caption"]
    while not diagram["is_complete"]:
        diagram = advance_sweep(sweep, None, SweepMarker(at=1, distance=5), ignore_progress)
    assert "(9 of 9)" in diagram["caption"]
    curves = sweep.get_curves()
    assert not any(np.isnan(distances).any() for distances in curves.distances.values())
    assert len(set(curves.distances["variational"][:, 0])) == DRAW_COUNT

    download = pd.read_csv(io.StringIO(sweep.export_csv()), index_col=["rng", "radius_ratio"])
    assert len(download) == DRAW_COUNT * 9
    expected = wgk.sweep_separation("radius_ratio", [1, 16], (12, 12), rng=7)
    np.testing.assert_allclose(download.loc[7].loc[[1, 16], expected.columns], expected)
    assert set(download.loc[7, "optimal_status"]) == {"proven"}
    # The seeding bound is a theorem for two clusters with a wide gap.
    assert (download["seeding_probability"] >= download["seeding_bound"]).all()
