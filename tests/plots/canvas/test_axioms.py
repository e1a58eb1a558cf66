"""The figures of an axiom trial."""

import numpy as np
import pytest

from tests import reference
from tests.analysis.test_axioms import load_claim
from wgk.analysis.axioms.claims import CLAIM_GRID
from wgk.plots.canvas.axioms import build_trial_figures
from wgk.plots.style import CLUSTER_COLORS


@pytest.mark.parametrize(
    "name", [name for name, claim in CLAIM_GRID.items() if claim.axiom != "richness"]
)
def test_trial_figures_share_bounds_and_color_points_by_cluster(name):
    experiment, settings = load_claim(name)
    trial, sketch_positions = experiment.run_trial(settings)
    method = experiment.build_method(settings)
    figures = build_trial_figures(CLAIM_GRID[name].axiom, method, trial, sketch_positions)

    before_bounds, after_bounds = (figure["layout"]["meta"]["bounds"] for figure in figures)
    assert before_bounds == after_bounds
    (*lower_corner, padding), (*upper_corner, _) = np.array(before_bounds)
    for figure, result in zip(figures, (trial.before, trial.after), strict=True):
        points = result.data.points
        assert (points + padding > lower_corner).all()
        assert (points - padding < upper_corner).all()
        color_by_position = {
            (x, y): trace["marker"]["color"]
            for trace in figure["data"]
            if trace.get("meta", {}).get("role", "").startswith("points")
            for x, y in zip(trace["x"], trace["y"], strict=True)
        }
        colors = [color_by_position[x, y] for x, y in points]
        expected_color_indices = result.clustering.labels % len(CLUSTER_COLORS)
        assert reference.to_partition(colors) == reference.to_partition(expected_color_indices)
