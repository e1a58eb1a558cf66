import numpy as np
import pytest

import wgk
from wgk.certification.optimum import OptimumCache, prepare_optimum_search

POINTS = np.random.default_rng(0).random((100, 2))
CLUSTERING = wgk.Clustering(POINTS, np.arange(100) % 3)


def test_ideal_kmeans_reports_kind_of_proof():
    rng = np.random.default_rng(0)

    def solve_random_instance(n, dim, effort=1):
        clustering = wgk.Clustering(rng.random((n, dim)), np.arange(n) % 3)
        return wgk.ideal_kmeans(clustering, effort=effort)

    assert solve_random_instance(10, 3).how == "search"
    assert solve_random_instance(100, 2).proof == "prices"
    result = solve_random_instance(300, 20, effort=0.01)
    assert result.how == "best found"
    assert 0.8 * result.clustering.cost < result.lower_bound < result.clustering.cost


def test_every_entry_point_finds_same_optimum():
    optimum = wgk.best_clustering(POINTS, 3).clustering.cost
    assert wgk.ideal_kmeans(CLUSTERING).clustering.cost == pytest.approx(optimum)
    assert OptimumCache(CLUSTERING).compute_answer(3, 1).best.cost == pytest.approx(optimum)


def test_prepare_optimum_search_keeps_labels_only_for_same_k():
    assert prepare_optimum_search(CLUSTERING, 3).clustering is CLUSTERING
    assert prepare_optimum_search(CLUSTERING, 4).clustering.k == 4


def test_prepare_optimum_search_limits_k_to_distinct_points():
    duplicates = wgk.Clustering([0, 0, 1, 1, 5, 5], [0, 0, 0, 1, 1, 1])
    answer = prepare_optimum_search(duplicates, 5).answer()
    assert (answer.best.k, answer.best.cost) == (3, 0)


def test_optimum_cache_recomputes_only_unproven_answer_at_higher_effort():
    cache = OptimumCache(CLUSTERING)
    assert cache.get_cached_answer(4) is None
    unproven_answer = cache.compute_answer(4, 1e-4)
    assert not unproven_answer.is_best_proven
    assert cache.compute_answer(4, 1e-5) is unproven_answer
    proven_answer = cache.compute_answer(4, 1)
    assert proven_answer.is_best_proven
    assert cache.compute_answer(4, 10) is proven_answer
    assert cache.get_cached_answer(4) is proven_answer
