"""Restarts, basins of attraction and families of local minima."""

import numpy as np
import pytest

import wgk
from wgk.analysis.local_minima import compute_basin_map, group_local_minima, run_restarts
from wgk.certification.answer import compute_excess
from wgk.certification.optimum import OptimumCache
from wgk.core.assignment import find_changed_points
from wgk.core.errors import LimitError
from wgk.kmeans.batched import LocalMinimum
from wgk.scenes.scene import Scene


@pytest.mark.slow
@pytest.mark.parametrize(
    "preset", ["unequal_sizes", "unequal_spreads", "stretched", "moons", "rings", "outlier"]
)
def test_global_minimum_differs_from_visible_shapes(preset):
    clustering = Scene.from_preset(preset).clustering
    answer = OptimumCache(clustering).compute_answer(clustering.k, 1)
    assert answer.is_best_proven
    assert len(find_changed_points(clustering, answer.best.codes)) > 10


def test_global_minimum_is_zero_when_k_exceeds_distinct_points():
    clustering = wgk.Clustering([[0, 0], [0, 0], [1, 1], [1, 1]], [0, 0, 0, 1])
    assert OptimumCache(clustering).compute_answer(4, 1).best.cost == 0


def test_restarts_match_individual_runs():
    clustering = Scene.from_preset("blobs").clustering
    restarts = run_restarts(clustering, 4)
    lloyd = wgk.Lloyd(clustering)
    optimal_counts = {}
    for method, seeds in restarts.seeds.items():
        inertias = [restarts.minima[index].inertia for index in restarts.minimum_indices[method]]
        assert inertias == pytest.approx([lloyd.run(seeds=rows).cost for rows in seeds])
        excesses = [compute_excess(inertia, clustering.cost) for inertia in inertias]
        optimal_counts[method] = excesses.count(0)
    assert optimal_counts["random"] < optimal_counts["kmeans++"] < optimal_counts["greedy"]


@pytest.mark.parametrize("preset", ["blobs", "iris"])
def test_basin_map_matches_individual_runs(preset):
    clustering = Scene.from_preset(preset).clustering
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(clustering.dim, 2)))[0]
    centroids = clustering.points[[0, 1, 70, 140][: clustering.k]]
    projected = clustering.points @ axes
    corners = np.array([projected.min(axis=0), projected.max(axis=0)])
    basin_map = compute_basin_map(clustering, centroids, 1, axes, corners)
    assert len(np.unique(basin_map.minimum_indices)) > 1
    lloyd = wgk.Lloyd(clustering)
    mismatch_count = 0
    for row, column in np.random.default_rng(1).integers(
        basin_map.is_evaluated.shape, size=(200, 2)
    ):
        initial_centroids = centroids.copy()
        position = [basin_map.xs[column], basin_map.ys[row]]
        initial_centroids[1] += axes @ (position - centroids[1] @ axes)
        expected = lloyd.run(centres=initial_centroids).cost
        mapped = basin_map.minima[basin_map.minimum_indices[row, column]].inertia
        if compute_excess(max(expected, mapped), min(expected, mapped)):
            # The map can miss a small basin only between evaluated nodes.
            assert not basin_map.is_evaluated[row, column]
            mismatch_count += 1
    assert mismatch_count <= 4


@pytest.mark.parametrize(
    ("max_families", "expected_groups"),
    [(3, [(0,), (1,), (2, 3), (4,), (5,)]), (1, [(0,), (1,), (2, 3), (4, 5)])],
)
def test_group_local_minima_merges_similar_suboptimal_minima(max_families, expected_groups):
    alternating = np.tile([0, 1], 10)
    minima = [
        LocalMinimum(np.repeat([0, 1], 10), 10),
        LocalMinimum(np.repeat([0, 1], [9, 11]), 10.01),
        LocalMinimum(alternating, 20),
        LocalMinimum(np.r_[alternating[:-1], 0], 20.1),
        LocalMinimum(np.tile([0, 0, 1, 1], 5), 20),
        LocalMinimum(alternating, 30),
    ]
    indices = np.repeat(np.arange(6), [1, 3, 5, 4, 2, 1])
    assert group_local_minima(minima, indices, 10, max_families) == expected_groups


def test_run_restarts_rejects_data_above_work_limit():
    clustering = wgk.Clustering.from_unlabelled(np.arange(400_000.0))
    with pytest.raises(LimitError, match="too much data"):
        run_restarts(clustering, 3)
