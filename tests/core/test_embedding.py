import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import wgk
from tests import reference
from wgk.core import embedding
from wgk.core.embedding import add_to_squared_distances, compute_mds_projection
from wgk.core.polylines import make_unit_circle


def make_distance_clustering(points):
    return wgk.Clustering.from_unlabelled(pdist(points), "precomputed")


# These are factories, because decompositions are cached per instance.
CLUSTERING_FACTORIES = {
    "non-Euclidean": lambda: wgk.transform(wgk.make_clusters([50] * 3, rng=0), "consistent", 0.5),
    "two tied eigenvalues": lambda: make_distance_clustering(make_unit_circle(120)[:-1]),
    "many tied eigenvalues": lambda: wgk.distances_for(np.arange(120) % 5),
    "collinear": lambda: make_distance_clustering(np.arange(120)[:, None]),
    "coincident": lambda: make_distance_clustering(np.zeros((120, 1))),
}


@pytest.mark.parametrize("name", CLUSTERING_FACTORIES)
def test_mds_projection_matches_full_eigendecomposition(name, monkeypatch):
    positions, variance_ratio = compute_mds_projection(CLUSTERING_FACTORIES[name]())
    monkeypatch.setattr(embedding, "_compute_leading_eigenvectors", lambda clustering: None)
    expected_positions, expected_ratio = compute_mds_projection(CLUSTERING_FACTORIES[name]())
    assert positions == pytest.approx(expected_positions, abs=1e-9)
    assert variance_ratio == pytest.approx(expected_ratio)


@given(reference.seeds, st.floats(0.3, 0.9))
def test_embed_adds_delta_and_preserves_residual_criterion(seed, strength):
    original = wgk.make_clusters((4, 4, 4), rng=seed)
    transformed = wgk.transform(original, "consistent", strength, rng=seed)
    result = wgk.embed(transformed)
    centering = np.eye(12) - 1 / 12
    gram = -centering @ transformed.distances**2 @ centering / 2
    assert result.delta == pytest.approx(-2 * np.linalg.eigvalsh(gram)[0])
    expected = transformed.distances**2 + result.delta * (1 - np.eye(12))
    assert reference.compute_distances(result.clustering.points) ** 2 == pytest.approx(expected)
    assert result.dim == result.clustering.dim == 10
    assert wgk.certify(result.clustering)["residual"].holds


@given(reference.labelled_points())
def test_embed_gives_zero_delta_for_euclidean_distances(data):
    points, labels = data
    result = wgk.embed(wgk.Clustering.from_distances(reference.compute_distances(points), labels))
    assert result.delta == 0
    assert result.dim == min(points.shape[1], len(points) - 1)


@pytest.mark.parametrize("delta", [0, 10])
def test_embedded_coordinates_are_stable_under_rounding_noise(delta):
    distances = reference.compute_distances([[0, 0], [0, 1], [1, 0], [1, 1], [0.5, 0.5]])
    embeddings = []
    for seed in range(8):
        noise = np.random.default_rng(seed).normal(size=(5, 5)) * 1e-15
        noisy = wgk.Clustering.from_distances(distances * (1 + noise + noise.T), [0, 0, 1, 1, 1])
        embeddings.append(add_to_squared_distances(noisy, delta).points)
    assert np.ptp(embeddings, axis=0).max() < 1e-9


def test_added_delta_matches_residual_threshold_witness(witnesses):
    witness = witnesses["residual_threshold"]
    original = wgk.Clustering(witness["points"], witness["labels"])
    for expected in witness["expect"]:
        clustering = add_to_squared_distances(original, expected["delta"])
        assert clustering.cost == pytest.approx(expected["cost"])
        assert clustering.gap**2 == pytest.approx(expected["gap_squared"])
        assert clustering.beta == pytest.approx(expected["beta"])
        for criterion in ("variational", "residual"):
            assert wgk.certify(clustering)[criterion].holds == expected[criterion]
        assert (clustering.gap**2 > 2 * clustering.beta) == expected["residual_as_printed"]
