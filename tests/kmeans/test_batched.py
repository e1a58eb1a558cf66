from itertools import permutations

import numpy as np
import pytest
from sklearn.datasets import load_iris

import wgk
from wgk.core.assignment import renumber_by_first_appearance
from wgk.kmeans.batched import BatchedLloyd
from wgk.kmeans.initialization import draw_seeds_for_k


def make_datasets():
    rng = np.random.default_rng(0)
    return {
        "ties": np.stack(np.meshgrid(range(6), range(5)), axis=2).reshape(-1, 2),
        "large offset": 1e9 + rng.normal(size=(50, 2)),
        "duplicates": rng.integers(2, size=(30, 2)),
        "mixed scales": np.r_[rng.normal(size=30) * 1e-7, 1e4, 1e4 + 1e-7][:, None],
        "iris": load_iris().data,
        "uniform": rng.uniform(size=(80, 2)),
    }


DATASETS = make_datasets()


@pytest.mark.parametrize("k", [1, 3, 5])
@pytest.mark.parametrize("name", DATASETS)
def test_batched_runs_match_individual_runs(name, k):
    clustering = wgk.Clustering.from_unlabelled(DATASETS[name])
    rng = np.random.default_rng(k)
    seed_points = clustering.points[draw_seeds_for_k(clustering, k, "random", 25, rng)]
    noise = rng.normal(size=seed_points.shape) * clustering.points.std(axis=0) * 2
    batch = BatchedLloyd(clustering)
    lloyd = wgk.Lloyd(clustering)
    for initializations in (seed_points, seed_points + noise):
        result_indices = batch.run_from_centroids(initializations)
        for centroids, index in zip(initializations, result_indices, strict=True):
            expected = lloyd.run(centres=centroids)
            minimum = batch.local_minima[index]
            assert minimum.codes.tolist() == renumber_by_first_appearance(expected.codes).tolist()
            assert minimum.inertia == pytest.approx(expected.cost, rel=1e-9, abs=0)


def test_batched_runs_on_distances_return_lowest_inertia_of_a_cycle(witnesses):
    distances = witnesses["kernel_kmeans_cycles"]["distances"]
    clustering = wgk.Clustering.from_unlabelled(distances, "precomputed")
    seeds = np.array(list(permutations(range(4), 2)))
    batch = BatchedLloyd(clustering)
    inertias = [batch.local_minima[index].inertia for index in batch.run_from_seeds(seeds)]
    expected_runs = [wgk.Lloyd(clustering).run(seeds=run_seeds) for run_seeds in seeds]
    assert any(run.ending == "cycled" for run in expected_runs)
    assert inertias == [run.cost for run in expected_runs]
