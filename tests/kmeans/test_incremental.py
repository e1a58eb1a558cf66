import tracemalloc
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings

import wgk
from tests import reference
from wgk.core.assignment import find_changed_points
from wgk.kmeans.incremental import (
    STREAM_ORDERS,
    SequentialKMeans,
    draw_stream_order,
    iter_stream_steps,
)
from wgk.kmeans.spaces import assign_to_nearest
from wgk.scenes.presets.algorithms import PRESETS


@pytest.mark.parametrize("order", STREAM_ORDERS)
@given(seed=reference.seeds)
@settings(max_examples=10)
def test_incremental_kmeans_finds_perfect_balls_in_any_order(order, seed):
    balls = wgk.make_clusters((9, 3, 20, 1), 2, "perfect_ball", 0.01, seed, radii=(1, 0.3, 2, 1))
    indices = draw_stream_order(balls, order, seed)
    assert sorted(indices) == list(range(balls.n))
    result = wgk.incremental_kmeans(balls.points[indices], 4)
    assert reference.to_partition(result.labels) == reference.to_partition(balls.labels[indices])
    assert result.perfect is True


def test_verification_rejects_slightly_negative_margin():
    clustering = wgk.make_clusters(separation="perfect_ball", margin=-0.01, rng=0)
    assert wgk.incremental_kmeans(clustering.points, 3).perfect is False


def test_stream_gives_no_labels_and_is_verified_only_if_repeatable():
    clustering = wgk.make_clusters(rng=0)
    chunks = np.array_split(clustering.points, 5)
    iterator_result = wgk.incremental_kmeans(iter(chunks), 3)
    list_result = wgk.incremental_kmeans(chunks, 3)
    row_result = wgk.incremental_kmeans(iter(clustering.points), 3)
    assert (iterator_result.labels, iterator_result.perfect) == (None, None)
    assert (list_result.labels, list_result.perfect) == (None, True)
    assert row_result.centers == pytest.approx(iterator_result.centers)
    expected_centroids = np.sort(clustering.centroids, axis=0)
    assert np.sort(iterator_result.centers, axis=0) == pytest.approx(expected_centroids)


def measure_peak_memory(chunk_count):
    tracemalloc.start()
    wgk.incremental_kmeans(
        lambda: (np.random.default_rng(seed).random((200, 4)) for seed in range(chunk_count)), 3
    )
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak_bytes


def test_memory_does_not_grow_with_stream_length():
    assert measure_peak_memory(40) < 1.5 * measure_peak_memory(4)


def test_sequential_kmeans_fails_on_witness_in_every_order(witnesses):
    clustering = PRESETS["sequential_kmeans_fails"].build()
    assert clustering.points.tolist() == witnesses["sequential_kmeans_fails"]["points"]
    for order in permutations(range(4)):
        *_, final_step = iter_stream_steps(clustering.points[list(order)], 2, SequentialKMeans)
        codes, _ = assign_to_nearest(clustering.points, final_step.centroids)
        assert final_step.weights.tolist() != [2, 2] or find_changed_points(clustering, codes).size


def test_distant_first_point_does_not_affect_other_centroids():
    result = wgk.incremental_kmeans([1e20, 0, 1, 100, 101], 3)
    assert sorted(result.centers.ravel()) == [0.5, 100.5, 1e20]
    assert result.perfect is True
