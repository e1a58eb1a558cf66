"""The bounds for large tables, called directly on cases small enough to enumerate."""

import numpy as np
import pytest
from scipy.linalg import null_space, sqrtm
from scipy.spatial.distance import cdist

import wgk
from tests.certification.bounds import optima
from tests.certification.bounds.test_soundness import DISTORTIONS
from wgk.certification.answer import Answer
from wgk.certification.bounds.decomposition import part_solver
from wgk.certification.bounds.decomposition.coreset_search import run_coreset_search
from wgk.certification.bounds.decomposition.partition import split_into_parts
from wgk.certification.bounds.decomposition.parts import run_parts_bound
from wgk.certification.bounds.decomposition.subspace import run_subspace_bound, split_subspace
from wgk.certification.bounds.lagrangian.aggregation import aggregate_points
from wgk.certification.bounds.sdp.eigenvalue_bound import bound_by_cholesky, bound_by_eigenvalues
from wgk.certification.bounds.state import SolverState
from wgk.certification.serialization import serialize_arrays
from wgk.certification.verification.bound_checks import BoundClaim, verify_bound
from wgk.core.weighted_clustering import WeightedClustering

pytestmark = pytest.mark.filterwarnings("error")

METHOD_RUNNERS = {
    "one axis": lambda state: run_subspace_bound(state, 1, state.remaining_work),
    "two axes": lambda state: run_subspace_bound(state, 2, state.remaining_work),
    "one part": lambda state: run_parts_bound(state, state.remaining_work, 64),
    "two parts": lambda state: run_parts_bound(state, state.remaining_work, 6),
    "tiny parts": lambda state: run_parts_bound(state, state.remaining_work, 3),
    "one part by Cholesky": lambda state: run_parts_by_cholesky(state, 64),
    "two parts by Cholesky": lambda state: run_parts_by_cholesky(state, 6),
}


def run_parts_by_cholesky(state, part_size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(part_solver, "_MIN_CHOLESKY_SIZE", 0)
        run_parts_bound(state, state.remaining_work, part_size)


def run_method(clustering, method, effort=0.01):
    state = SolverState(Answer(clustering, clustering), effort)
    METHOD_RUNNERS[method](state)
    return state


def make_plane_with_narrow_axes(n, narrow_axis_count):
    rng = np.random.default_rng(0)
    plane = rng.normal(size=(n, 2)) + rng.integers(3, size=(n, 1)) * [3, 0]
    return np.column_stack([plane, 0.01 * rng.normal(size=(n, narrow_axis_count))])


@pytest.mark.parametrize("distortion", DISTORTIONS)
@pytest.mark.parametrize("method", METHOD_RUNNERS)
def test_bound_is_at_most_enumerated_optimum(method, distortion):
    positive_bound_count = 0
    for seed in range(4):
        rng = np.random.default_rng([seed, list(DISTORTIONS).index(distortion)])
        k = 2 + seed % 2
        points = rng.normal(size=(9, 6)) * rng.choice([0.3, 0.7, 1]) ** np.arange(6)
        points = DISTORTIONS[distortion](rng, points)
        state = run_method(wgk.Clustering(points, rng.permutation(9) % k), method)
        optimum = optima.solve_by_subset_enumeration(cdist(points, points, "sqeuclidean"), k)
        assert state.bound.value <= optimum * (1 + 1e-14)
        positive_bound_count += state.bound.value > 0
    # The rounding error bound of an extreme outlier may absorb the whole bound.
    assert positive_bound_count > 0 or distortion == "outlier"


@pytest.mark.parametrize("method", METHOD_RUNNERS)
def test_weighted_bound_is_at_most_optimum_of_repeated_rows(method):
    counts = np.array([1, 3, 1, 1, 2, 1])
    for seed in range(5):
        points = np.random.default_rng(seed).normal(size=(6, 4)) * [3, 1, 0.3, 0.2]
        state = run_method(WeightedClustering(points, [0, 1] * 3, counts.astype(float)), method)
        repeated = points.repeat(counts, axis=0)
        optimum = optima.solve_by_subset_enumeration(cdist(repeated, repeated, "sqeuclidean"), 2)
        assert 0 < state.bound.value <= optimum


@pytest.mark.parametrize("method", ["two axes", "one part", "one part by Cholesky"])
def test_bound_is_close_to_enumerated_optimum(method):
    points = make_plane_with_narrow_axes(10, 3)
    optimum = optima.solve_by_subset_enumeration(cdist(points, points, "sqeuclidean"), 3)
    assert 0.95 * optimum < run_method(wgk.best_kmeans(points, 3), method).bound.value <= optimum


def test_wide_residual_gets_sdp_bound_below_its_enumerated_optimum():
    points = np.random.default_rng(0).normal(size=(10, 3)) * [3, 1, 1]
    clustering = wgk.best_kmeans(points, 4)
    split = split_subspace(clustering, 1)
    distances = cdist(split.residual_points, split.residual_points, "sqeuclidean")
    optimum = optima.solve_by_subset_enumeration(distances, 4)
    assert split.residual_bound == 0
    residual_bound = run_method(clustering, "one axis", 0.05).bound.evidence["residual_bound"]
    assert 0.8 * optimum < residual_bound <= optimum


def test_sdp_bound_on_residual_is_verified_by_repetition():
    clustering = wgk.best_kmeans(np.random.default_rng(0).normal(size=(10, 3)) * [3, 1, 1], 4)
    bound = run_method(clustering, "one axis", 0.05).bound
    evidence = serialize_arrays(bound.evidence)
    assert verify_bound(BoundClaim(clustering, bound.value, "subspace", evidence, 1))
    false_bound = 1.01 * clustering.cost
    forged_evidence = evidence | {"residual_bound": false_bound}
    with pytest.raises(wgk.InputError, match="is false"):
        verify_bound(BoundClaim(clustering, false_bound, "subspace", forged_evidence, 1))


@pytest.mark.parametrize("seed", range(20))
def test_cholesky_bound_is_at_most_eigenvalue_bound_and_fails_on_negative_margin(seed):
    rng = np.random.default_rng(seed)
    n, k = rng.integers(8, 40), rng.integers(2, 6)
    matrix = rng.normal(size=(n, n))
    matrix += matrix.T
    unit_vector = rng.uniform(0.2, 1, n)
    unit_vector /= np.linalg.norm(unit_vector)
    basis = null_space(unit_vector[None])
    eigenvalues, eigenvectors = np.linalg.eigh(basis.T @ matrix @ basis)
    expected = unit_vector @ matrix @ unit_vector + eigenvalues[: k - 1].sum()
    assert bound_by_eigenvalues(matrix, unit_vector, k) == pytest.approx(expected)

    level = eigenvalues[k - 2]
    factor = basis @ eigenvectors[:, : k - 1] * np.sqrt(level - eigenvalues[: k - 1])
    bound = bound_by_cholesky(matrix.copy(), unit_vector, k, 1e-6 - level, factor)
    assert expected - 0.02 < bound <= expected
    assert bound_by_cholesky(matrix.copy(), unit_vector, k, -1e-6 - level, factor) is None
    arbitrary_factor = rng.normal(size=(n, 3))
    assert bound_by_cholesky(matrix.copy(), unit_vector, k, 30.0, arbitrary_factor) <= expected
    assert bound_by_cholesky(matrix * np.nan, unit_vector, k, 30.0, factor) is None


def test_cholesky_and_eigenvalues_agree_on_large_parts(monkeypatch):
    points = np.random.default_rng(0).lognormal(size=(1200, 8))
    clustering = wgk.best_kmeans(points, 5)
    bound_pairs = []

    def record_bounds(matrix, unit_vector, k, shift, factor):
        symmetric_matrix = np.tril(matrix) + np.tril(matrix, -1).T
        expected = bound_by_eigenvalues(symmetric_matrix, unit_vector, k)
        bound = bound_by_cholesky(matrix, unit_vector, k, shift, factor)
        bound_pairs.extend([] if bound is None else [(bound, expected)])
        return bound

    monkeypatch.setattr(part_solver, "bound_by_cholesky", record_bounds)
    state = SolverState(Answer(clustering, clustering), 0.02)
    run_parts_bound(state, state.remaining_work, 400)
    assert len(bound_pairs) >= 3
    assert all(0.99 * expected < bound <= expected for bound, expected in bound_pairs)
    assert 0.85 * clustering.cost < state.bound.value < clustering.cost


@pytest.mark.parametrize(("scale", "spacing"), [(1, 40), (1, 1e9), (1e96, 40), (1e-96, 40)])
def test_parts_bound_is_just_below_proven_optimum(scale, spacing):
    blobs = np.arange(900) % 3
    noise = np.random.default_rng(0).normal(size=(900, 6))
    clustering = wgk.Clustering((spacing * np.eye(6)[blobs] + noise) * scale, blobs)
    assert wgk.certify(clustering).instant_proof
    state = SolverState(Answer(clustering, clustering), 0.02)
    run_parts_bound(state, state.remaining_work, 480)
    assert 0.98 * clustering.cost < state.bound.value <= clustering.cost


def test_coreset_search_escapes_local_minimum():
    rng = np.random.default_rng(0)
    blobs = np.arange(8000) % 4
    points = 10 * np.eye(6)[blobs] + rng.normal(size=(8000, 6))
    # Two blobs share a cluster, and another is split in two.
    codes = np.where((blobs == 0) & (points[:, 5] > 0), 3, np.minimum(blobs, 2))
    clustering = wgk.Clustering(points, codes)
    state = SolverState(Answer(clustering, clustering), 0.02)
    run_coreset_search(state, state.remaining_work)
    assert state.incumbent.cost == pytest.approx(wgk.Clustering(points, blobs).cost)
    assert state.remaining_work >= 0


def test_parts_are_balanced_and_share_copied_rows():
    values = np.random.default_rng(0).permutation(100).astype(float)
    copy_counts = np.where(values == 99, 11, 1)
    parts = split_into_parts(values[:, None], (values == 99).astype(int), copy_counts, 11)
    assert np.bincount(parts.ravel()).tolist() == copy_counts.tolist()
    assert (np.sort(values[parts]) // 11 == np.arange(10)).all()


def test_parts_bound_is_close_to_one_dimensional_optimum_with_heavy_tail():
    report = wgk.best_clustering(np.random.default_rng(0).lognormal(size=1500), 3)
    assert report.proof == "one_column"
    state = SolverState(Answer(report.clustering, report.clustering), 0.05)
    run_parts_bound(state, state.remaining_work, 96)
    assert 0.8 * report.lower_bound < state.bound.value <= report.lower_bound


def test_narrow_axes_do_not_reduce_aggregate_count():
    points = make_plane_with_narrow_axes(5000, 28)
    aggregates = aggregate_points(points - points.mean(axis=0), np.ones(5000), 1000)
    assert 500 < len(aggregates) <= 1000
    assert aggregates.scatter < 0.02 * 5000


@pytest.mark.slow
def test_large_table_with_narrow_axes_gets_close_bound_with_valid_evidence():
    points = make_plane_with_narrow_axes(12_000, 28)
    answer = wgk.best_clustering(points, 3, effort=0.1).answer()
    assert answer.method == "subspace"
    assert answer.excess < 0.01

    evidence = answer.bound.evidence
    transform = evidence["transform"]
    centered = points - points.mean(axis=0)
    residual = centered @ sqrtm(np.eye(30) - transform @ transform.T).real
    residual_bound = (np.linalg.svdvals(residual)[2:] ** 2).sum()
    assert evidence["residual_bound"] == pytest.approx(residual_bound)
    assert answer.lower_bound == pytest.approx(evidence["subspace_bound"] + residual_bound)
    duals = evidence["subspace_evidence"]["prices"]
    terms = duals - cdist(centered[:300] @ transform, centered @ transform, "sqeuclidean")
    assert evidence["subspace_bound"] <= duals.sum() - 3 * terms.clip(min=0).sum(axis=1).max()


@pytest.mark.slow
def test_large_table_with_many_wide_axes_gets_useful_bound():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(4000, 12)) * 0.85 ** np.arange(12)
    report = wgk.best_clustering(points, 6, effort=0.1)
    assert report.answer().method == "matrix"
    assert report.answer().excess < 0.1
    certificate = report.certificate()
    assert wgk.verify_certificate(points, certificate) == report.lower_bound
