"""No lower bound may exceed the optimum. Each method also runs alone, on data it does not suit."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import wgk
from tests.certification.bounds import optima
from wgk.certification.answer import Answer
from wgk.certification.bounds.branch_and_bound import run_branch_and_bound
from wgk.certification.bounds.dynamic_programming import run_dynamic_programming
from wgk.certification.bounds.lagrangian import bound as lagrangian_bound
from wgk.certification.bounds.lagrangian import pricing
from wgk.certification.bounds.lagrangian.aggregation import aggregate_points, disaggregate_duals
from wgk.certification.bounds.lagrangian.enumeration import find_best_partition
from wgk.certification.bounds.projection import compute_projection
from wgk.certification.bounds.sdp.bound import run_sdp_bound
from wgk.certification.bounds.solver import run_solver
from wgk.certification.bounds.state import SolverState

pytestmark = pytest.mark.filterwarnings("error")


def make_regular_polygon(vertex_count):
    return np.exp(2j * np.pi * np.arange(vertex_count) / vertex_count)[:, None].view(float)


def add_outlier(rng, points):
    is_outlier = np.arange(len(points)) == 0
    return points + np.where(is_outlier, 10.0 ** rng.integers(3, 13), 0)[:, None]


METHOD_RUNNERS = {
    "prices": lambda state: lagrangian_bound.run_lagrangian_bound(
        state, compute_projection(state.incumbent), state.remaining_work
    ),
    "matrix": lambda state: run_sdp_bound(state, state.remaining_work / 8),
    "search": lambda state: run_branch_and_bound(state, state.remaining_work),
    "one_column": lambda state: run_dynamic_programming(state, state.remaining_work),
    "all": run_solver,
}
DISTORTIONS = {
    "none": lambda rng, points: points,
    "ties": lambda rng, points: rng.integers(3, size=points.shape).astype(float),
    "near ties": lambda rng, points: rng.integers(3, size=points.shape) + 1e-9 * points,
    "duplicates": lambda rng, points: points[rng.integers(len(points), size=len(points))],
    "offset": lambda rng, points: points + 1e12,
    "outlier": add_outlier,
    "anisotropic": lambda rng, points: points * 10.0 ** -rng.integers(9, size=points.shape[1]),
    "tiny": lambda rng, points: points * 1e-60,
    "polygon": lambda rng, points: make_regular_polygon(len(points)),
}


def run_method(clustering, method, effort=0.03):
    """Return the solver state after one method, with no criterion or heuristic before it."""
    state = SolverState(Answer(clustering, clustering), effort)
    METHOD_RUNNERS[method](state)
    return state


def ignore_work(work):
    """Accept any amount of work."""


@pytest.mark.parametrize("distortion", DISTORTIONS)
@pytest.mark.parametrize("method", ["prices", "matrix", "search", "all"])
def test_bound_is_at_most_enumerated_optimum(method, distortion):
    positive_bound_count = 0
    for seed in range(6):
        rng = np.random.default_rng([seed, list(DISTORTIONS).index(distortion)])
        n = rng.integers(6, 9)
        k = 2 + seed % 3
        points = DISTORTIONS[distortion](rng, rng.normal(size=(n, rng.choice([1, 2, 2, 3, 9]))))
        distances = cdist(points, points)
        labels = rng.permutation(n) % k
        clustering = wgk.Clustering(points, labels)
        if seed >= 4:
            noise_scale = 1 if seed == 5 else 0  # Noise makes the distances non-Euclidean.
            noise = noise_scale * rng.random((n, n))
            distances *= 1 + noise + noise.T
            clustering = wgk.Clustering.from_distances(distances, labels)
        if clustering.cost == 0:
            continue
        state = run_method(clustering, method)
        optimum = optima.solve_by_subset_enumeration(distances**2, k)
        assert state.bound.value <= optimum * (1 + 1e-14)
        positive_bound_count += state.bound.value > 0
        if method == "all":
            assert state.is_converged
            assert state.incumbent.cost == pytest.approx(optimum, rel=1e-9, abs=0)
    assert positive_bound_count > 0


@pytest.mark.parametrize("distortion", [name for name in DISTORTIONS if name != "polygon"])
def test_bound_is_at_most_one_dimensional_optimum(distortion):
    rng = np.random.default_rng(1)
    for k in (2, 3, 7):
        values = DISTORTIONS[distortion](rng, rng.normal(size=(45, 1)))
        clustering = wgk.Clustering(values, np.arange(45) % k)
        optimum = optima.solve_one_dimensional(values[:, 0], k)
        for method in ("one_column", "prices"):
            assert run_method(clustering, method).bound.value <= optimum * (1 + 1e-14)
        answer = wgk.certify(clustering).answer(0.1)
        assert answer.is_best_proven
        assert answer.best.cost == pytest.approx(optimum, rel=1e-9, abs=0)


@pytest.mark.parametrize("seed", range(6))
def test_bound_is_at_most_planar_two_means_optimum(seed):
    points = np.random.default_rng(seed).normal(size=(50, 2))
    (optimum, optimal_labels), *runners_up = optima.enumerate_planar_bipartitions(points)
    assert wgk.certify(points, optimal_labels).optimal
    for inertia, labels in runners_up[:3]:
        for method in ("prices", "matrix"):
            state = run_method(wgk.Clustering(points, labels), method)
            assert state.bound.value <= optimum < inertia


@pytest.mark.parametrize("method", ["prices", "matrix", "all"])
@pytest.mark.parametrize("stretch", [1e-3, 1e-6, 3e-9])
def test_nearly_optimal_local_minimum_is_not_proven(method, stretch):
    """Four groups lie at the corners of a rectangle that is slightly wider than it is high."""
    group = np.array([[0.1, 0.2], [0.2, 0.1], [0.3, 0.3], [-0.1, -0.1]]) + 1
    points = np.vstack([group * (x, y) for x in (1, -1) for y in (1, -1)]) * (1 + stretch, 1)
    optimum = wgk.Clustering(points, points[:, 0] > 0)
    local_minimum = wgk.Clustering(points, points[:, 1] > 0)
    assert wgk.certify(local_minimum)["stable"].holds
    state = run_method(local_minimum, method)
    assert state.bound.value <= optimum.cost
    assert not state.to_answer().optimal


@pytest.mark.parametrize(("max_aggregates", "max_stored"), [(40, 1e9), (400, 1e9), (400, 500)])
@pytest.mark.parametrize("dim", [1, 2, 4])
def test_pricing_upper_bound_is_valid_at_every_step(dim, max_aggregates, max_stored, monkeypatch):
    monkeypatch.setattr(pricing, "_MAX_STORED_INDICES", max_stored)
    rng = np.random.default_rng(dim)
    points = rng.normal(size=(300, dim))
    aggregates = aggregate_points(points, np.ones(300), max_aggregates)
    duals = rng.exponential(size=len(aggregates))
    point_duals = disaggregate_duals(aggregates, duals, points)
    local_maxima = points
    for _ in range(20):
        is_active = point_duals > cdist(local_maxima, points, "sqeuclidean")
        local_maxima = is_active @ points / is_active.sum(axis=1, keepdims=True)
    terms = point_duals - cdist(local_maxima, points, "sqeuclidean")
    max_objective = np.maximum(terms, 0).sum(axis=1).max()

    solver = pricing.PricingSolver(aggregates, duals, ignore_work)
    for _ in range(150):
        if not solver.is_finished:
            solver.branch(solver.best_objective)
        assert solver.upper_bound >= max_objective
    if not aggregates.scatter:
        assert solver.upper_bound == pytest.approx(max_objective, rel=0.02)


@pytest.mark.slow
def test_bounds_from_aggregates_and_subsets_are_at_most_optimum(monkeypatch):
    values = np.random.default_rng(0).lognormal(size=6000)
    report = wgk.best_clustering(values, 3)
    optimum = report.clustering.cost
    assert report.proof == "one_column"
    monkeypatch.setattr(lagrangian_bound, "_MASTER_SIZE_RANGE", (200, 200))
    monkeypatch.setattr(lagrangian_bound, "_MAX_PRICING_AGGREGATES", 1000)
    assert 0.98 * optimum < run_method(report.clustering, "prices", 0.2).bound.value <= optimum
    assert 0.1 * optimum < run_method(report.clustering, "matrix", 0.8).bound.value <= optimum


@pytest.mark.parametrize("seed", range(8))
def test_enumeration_finds_optimum_from_arbitrary_duals(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(9, 2)).round(1)
    k = 2 + seed % 3
    aggregates = aggregate_points(points, np.ones(9), 9)
    optimum = optima.solve_by_subset_enumeration(cdist(points, points) ** 2, k)
    duals = rng.uniform(0.5, 1.5, len(aggregates))
    solver = pricing.PricingSolver(aggregates, duals, ignore_work)
    while not solver.is_finished:
        solver.branch(solver.best_objective)
    duality_gap = optimum - (duals @ aggregates.weights - k * solver.upper_bound)

    def enumerate_within(gap):
        return find_best_partition(aggregates, duals, solver.upper_bound, gap, k, ignore_work)

    codes, inertia = enumerate_within(duality_gap + 0.05)
    assert inertia == pytest.approx(optimum)
    assert wgk.Clustering(points, codes[aggregates.assignments]).cost == pytest.approx(optimum)
    assert enumerate_within(duality_gap * 0.999) is None


def test_enumeration_closes_duality_gap():
    """The relaxation gives each of two pentagons two and a half centres."""
    pentagon = make_regular_polygon(5)
    points = np.vstack([pentagon, pentagon + 9])
    state = run_method(wgk.Clustering(points, [0, 0, 1, 1, 1, 2, 2, 3, 3, 4]), "prices", 0.2)
    optimum = optima.solve_by_subset_enumeration(cdist(points, points) ** 2, 5)
    assert state.bound.method == "shortlist"
    assert optimum * (1 - 1e-10) <= state.bound.value <= optimum


@pytest.mark.parametrize("seed", range(4))
def test_lagrangian_bound_is_sound_from_very_poor_start(seed):
    """The initial inertia sets the numerical scale, so every sum cancels almost completely."""
    values = np.random.default_rng(seed).normal(size=8)
    values[:2] += 1e9
    state = run_method(wgk.Clustering(values, np.arange(8) % 4), "prices")
    assert state.bound.value <= optima.solve_one_dimensional(values, 4)
