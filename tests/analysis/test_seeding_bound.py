"""When eq. 5 counts as proven, and the bound with 2m/5 against exact probabilities."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import wgk
from wgk.analysis.seeding import compute_euclidean_seeding_bound, get_seeding_bound_status
from wgk.scenes.scene import Scene
from wgk.transforms.push import spread, spread_needed


def get_status(clustering, residual=False):
    return get_seeding_bound_status(wgk.certify(clustering), residual)


def make_barely_separated_clustering(seed):
    """Return clusters with heavy tails, which bias the draw most, just above the threshold."""
    rng = np.random.default_rng(seed)
    k = rng.integers(2, 5)
    codes = np.repeat(np.arange(k), rng.integers(2, 7, k))
    dim = rng.integers(1, 4)
    offsets = rng.standard_cauchy((len(codes), dim)) * rng.lognormal(0, 2, k)[codes, None]
    clustering = wgk.Clustering(offsets + rng.normal(0, 1e3, (k, dim))[codes], codes)
    return spread(clustering, spread_needed(clustering, "variational", 1e-3))


def iter_restricted_draws(clustering, seeds=(), probability=1.0):
    """Yield each sequence of seeds in distinct clusters, and its restricted probability."""
    if len(seeds) == clustering.k:
        yield list(seeds), probability
        return
    weights = np.ones(clustering.n)
    if seeds:
        weights = cdist(clustering.points[list(seeds)], clustering.points, "sqeuclidean").min(0)
        weights[np.isin(clustering.codes, clustering.codes[list(seeds)])] = 0
    for index in np.flatnonzero(weights):
        draw_probability = weights[index] / weights.sum()
        yield from iter_restricted_draws(
            clustering, (*seeds, index), probability * draw_probability
        )


def test_exact_probability_exceeds_euclidean_bound():
    for seed in range(150):
        clustering = make_barely_separated_clustering(seed)
        assert wgk.certify(clustering)["variational"].holds
        bound = compute_euclidean_seeding_bound(clustering.k, clustering.sizes.min())
        assert wgk.exact_success(clustering) >= bound


def test_mean_weight_on_seeded_clusters_is_at_most_five_times_inertia():
    clusterings = [c for c in map(make_barely_separated_clustering, range(20)) if c.k <= 3]
    mean_ratios = []
    for clustering in clusterings:
        is_within = clustering.codes[:, None] == clustering.codes
        cluster_weights = (clustering.compute_distance_matrix() ** 2 * is_within).sum(axis=1)
        draws = iter_restricted_draws(clustering)
        mean_weight = sum(
            probability * cluster_weights[seeds].sum() for seeds, probability in draws
        )
        mean_ratios.append(mean_weight / clustering.cost)
    # A ratio above 2 shows that the draw is not uniform, as the paper assumes.
    assert 2.001 < max(mean_ratios) <= 5


def test_euclidean_bound_is_violated_by_pseudo_distances():
    clustering = Scene.from_preset("bound_fails_on_distances").clustering
    assert wgk.exact_success(clustering) < compute_euclidean_seeding_bound(3, 20)
    assert get_status(clustering).message.endswith("That is not proven for this scene.")


def test_default_scene_is_proven_by_exact_probability():
    message = get_status(Scene().clustering).message
    assert "is proven for this scene, by the exact probability" in message
    assert "not proven" not in message


def test_large_scene_is_proven_only_if_lower_bound_reaches_seeding_bound():
    codes = np.repeat(np.arange(3), 100)
    clustering = wgk.Clustering(np.random.default_rng(0).normal(50 * codes), codes)
    clustering = spread(clustering, spread_needed(clustering, "variational", 0.01))
    assert wgk.seeding_floor(clustering) < wgk.seeding_bound(3, 100)
    assert "not proven for this scene. A model-written proof" in get_status(clustering).message
    separated = spread(clustering, 3)
    assert "proven for this scene, by the proven lower bound" in get_status(separated).message
    assert get_status(separated, residual=True).message.endswith("not proven for this scene.")


@pytest.mark.parametrize("residual", [False, True])
def test_two_separated_clusters_need_no_exact_probability(residual):
    status = get_status(wgk.make_clusters([2000, 2000], rng=0), residual)
    assert "two clusters" in status.proof


def test_unseparated_scene_is_proven_only_if_probability_reaches_bound():
    assert get_status(Scene.from_preset("bound_needs_wide_gap").clustering).proof == ""
    message = get_status(spread(wgk.make_clusters(margin=0.01, rng=0), 0.98)).message
    assert "does not apply" in message
    assert "still proven for this scene" in message
