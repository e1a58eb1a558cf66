"""Sparse column generation and the swap search, against exact optima."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import wgk
from tests.certification.bounds import optima
from tests.certification.bounds.test_soundness import DISTORTIONS, ignore_work
from wgk.certification.answer import Answer
from wgk.certification.bounds.lagrangian.aggregation import aggregate_points
from wgk.certification.bounds.lagrangian.sparse_column_generation import (
    run_sparse_column_generation,
)
from wgk.certification.bounds.lagrangian.sparse_master import SparseMasterProblem
from wgk.certification.bounds.lagrangian.swap_search import SwapSearch
from wgk.certification.bounds.projection import compute_projection
from wgk.certification.bounds.state import SolverState
from wgk.kmeans.local_search import compute_weighted_centroids

pytestmark = pytest.mark.filterwarnings("error")


def run_sparse_method(clustering, effort, level_sizes=(10_000,)):
    state = SolverState(Answer(clustering, clustering), effort)
    projection = compute_projection(clustering)
    levels = [aggregate_points(projection.points, projection.weights, level_sizes[0])]
    for size in level_sizes[1:]:
        levels.append(aggregate_points(levels[-1].means, levels[-1].weights, size))
    run_sparse_column_generation(state, projection, levels, state.remaining_work)
    return state


def make_separated_groups(group_count, group_size):
    """Return points in distant groups, and the optimum for each k by a knapsack over the groups."""
    rng = np.random.default_rng(0)
    groups = rng.normal(size=(group_count, group_size, 2))
    best_inertias = {0: 0.0}
    for group in groups:
        squared_distances = cdist(group, group, "sqeuclidean")
        costs = {
            count: optima.solve_by_subset_enumeration(squared_distances, count)
            for count in range(1, group_size + 1)
        }
        totals = {}
        for k, inertia in best_inertias.items():
            for count, cost in costs.items():
                totals[k + count] = min(totals.get(k + count, np.inf), inertia + cost)
        best_inertias = totals
    offsets = 100 * np.column_stack(np.divmod(np.arange(group_count), 4))
    return (groups + offsets[:, None]).reshape(-1, 2), best_inertias


@pytest.mark.parametrize("distortion", DISTORTIONS)
def test_bound_is_at_most_enumerated_optimum(distortion):
    positive_bound_count = 0
    for seed in range(3):
        rng = np.random.default_rng([seed, list(DISTORTIONS).index(distortion)])
        k = 2 + seed
        points = DISTORTIONS[distortion](rng, rng.normal(size=(9, rng.choice([1, 2, 2, 3]))))
        state = run_sparse_method(wgk.Clustering(points, rng.permutation(9) % k), 0.01)
        optimum = optima.solve_by_subset_enumeration(cdist(points, points, "sqeuclidean"), k)
        assert state.bound.value <= optimum * (1 + 1e-14)
        positive_bound_count += state.bound.value > 0
    assert positive_bound_count > 0


def test_bound_and_incumbent_approach_optimum_with_many_clusters():
    points, best_inertias = make_separated_groups(12, 7)
    state = run_sparse_method(wgk.best_kmeans(points, 30), 0.1)
    assert 0.98 * best_inertias[30] < state.bound.value <= best_inertias[30]
    assert state.incumbent.cost == pytest.approx(best_inertias[30], rel=0.005)


def test_bound_on_aggregates_is_at_most_one_dimensional_optimum():
    report = wgk.best_clustering(np.random.default_rng(0).lognormal(size=2000), 8)
    assert report.proof == "one_column"
    state = run_sparse_method(report.clustering, 0.04, level_sizes=(700, 250))
    assert 0.9 * report.lower_bound < state.bound.value <= report.lower_bound


def test_find_pairs_matches_dense_distances():
    rng = np.random.default_rng(0)
    aggregates = aggregate_points(rng.random((500, 2)), np.ones(500), 500)
    master = SparseMasterProblem(aggregates, rng.random((300, 2)), ignore_work)
    max_distances = 0.02 * rng.random(500)
    distances = cdist(master.candidate_centers, aggregates.means, "sqeuclidean")
    expected = np.where(distances < max_distances, distances, 0)
    np.testing.assert_allclose(master.find_pairs(max_distances).toarray(), expected)


def test_swaps_move_surplus_centroids_to_uncovered_groups():
    points, best_inertias = make_separated_groups(12, 4)
    search = SwapSearch(aggregate_points(points, np.ones(48), 48), points[:12], ignore_work)
    assert search.inertia > 10 * best_inertias[12]
    for _ in range(15):
        search.try_swap()
    assert search.inertia == pytest.approx(best_inertias[12])


@pytest.mark.slow
def test_solver_gets_close_bound_with_many_clusters():
    points = np.random.default_rng(0).random((2000, 2))
    answer = wgk.best_clustering(points, 60, effort=0.2).answer()
    assert answer.method == "prices"
    assert answer.excess < 0.03
    terms = answer.prices - cdist(np.vstack([answer.best.centroids, points]), points, "sqeuclidean")
    assert answer.lower_bound <= answer.prices.sum() - 60 * terms.clip(min=0).sum(axis=1).max()


def test_centroids_of_many_clusters_are_weighted_means():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(2000, 3))
    weights = 1 + rng.random(2000)
    codes = np.arange(2000) % 40
    expected = [
        np.average(points[code::40], axis=0, weights=weights[code::40]) for code in range(40)
    ]
    np.testing.assert_allclose(compute_weighted_centroids(points, weights, codes), expected)
