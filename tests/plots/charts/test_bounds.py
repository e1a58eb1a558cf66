import numpy as np
import pytest
from plotly.graph_objects import Figure

import wgk
from wgk.certification.bounds.lagrangian.objective_grid import compute_objective_grid, ensure_duals
from wgk.plots.canvas.projection import Projection
from wgk.plots.charts.bounds import (
    build_convergence_figure,
    build_elbow_figure,
    build_proof_figure,
    build_proof_traces,
    format_proof_caption,
)

OPTIMUM = wgk.make_overlapping(rng=0).clustering
POOR_LABELS = np.arange(OPTIMUM.n) % 3


@pytest.mark.parametrize(
    "clustering",
    [OPTIMUM, wgk.make_clusters(rng=0), wgk.Clustering(OPTIMUM.points + 1e9, OPTIMUM.labels)],
)
def test_objective_grid_peaks_at_optimal_centroids(clustering):
    answer = ensure_duals(wgk.certify(clustering).answer(), 0.1)
    grid = compute_objective_grid(answer, answer.prices)
    for x, y in clustering.centroids:
        row = np.abs(grid.y - y).argmin()
        column = np.abs(grid.x - x).argmin()
        assert grid.values[row, column] == pytest.approx(1)
    assert not grid.values[[0, -1]].any()
    assert not grid.values[:, [0, -1]].any()
    figure = Figure(build_proof_figure(Projection(clustering), answer))
    assert figure.data[-1].x == pytest.approx(clustering.centroids[:, 0])


def test_proof_figure_of_suboptimal_clustering_shows_better_centroids():
    answer = wgk.certify(OPTIMUM.points, POOR_LABELS).answer()
    assert "of the better clustering" in format_proof_caption(answer)
    centroid_trace = build_proof_traces(Projection(answer.clustering), answer)[-1]
    assert sorted(centroid_trace["x"]) == pytest.approx(sorted(OPTIMUM.centroids[:, 0]))


def test_proof_traces_are_empty_in_three_dimensions():
    report = wgk.make_overlapping(dim=3, rng=0)
    assert build_proof_traces(Projection(report.clustering), report.answer()) == []


def test_convergence_figure_ends_at_final_answer():
    history = []
    history.append(wgk.certify(OPTIMUM.points, POOR_LABELS).answer(watch=history.append))
    bound_trace, inertia_trace = Figure(build_convergence_figure(history)).data
    assert inertia_trace.y[0] == history[0].cost
    assert bound_trace.y[-1] == pytest.approx(OPTIMUM.cost)
    assert inertia_trace.y[-1] == pytest.approx(OPTIMUM.cost)
    assert Figure(build_convergence_figure(history[:1])).data[0].y[-1] == 0


@pytest.mark.parametrize(
    ("points", "effort"), [(OPTIMUM.points, 1), (OPTIMUM.points, 1e-5), ([[1, 1]], 1)]
)
def test_elbow_figure_marks_only_proven_k_as_optimal(points, effort):
    choice = wgk.choose_k(points, 4, effort=effort)
    k_by_trace = {trace.name: list(trace.x) for trace in Figure(build_elbow_figure(choice)).data}
    proven_k = [k for k, answer in choice.answers.items() if answer.optimal]
    assert k_by_trace["Proven optimal"] == proven_k
    assert sorted(proven_k + k_by_trace["Best found"]) == list(choice.answers)
