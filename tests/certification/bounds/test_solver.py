"""The solver loop treats every bound method alike."""

import numpy as np
import pytest

import wgk
from wgk.certification.answer import Answer, LowerBound
from wgk.certification.bounds import solver
from wgk.certification.bounds.interface import BoundMethod
from wgk.certification.bounds.state import SolverState

CLUSTERING = wgk.Clustering(np.random.default_rng(0).normal(size=(30, 2)), np.arange(30) % 3)


def test_run_solver_follows_list_order_skips_inapplicable_and_stops_at_proof(monkeypatch):
    calls = []

    def make_method(name, work_limit, bound_fraction):
        def run_method(state, work_limit):
            calls.append((name, work_limit))
            state.update_bound(LowerBound(bound_fraction * CLUSTERING.cost, name))

        return BoundMethod(allocate_work=lambda state: work_limit, run=run_method)

    methods = [
        make_method("weak", 10, 0.5),
        make_method("inapplicable", None, 1),
        make_method("tight", 20, 1),
        make_method("unneeded", 30, 1),
    ]
    monkeypatch.setattr(solver, "BOUND_METHODS", methods)
    state = SolverState(Answer(CLUSTERING, CLUSTERING), effort=1)
    solver.run_solver(state)
    assert calls == [("weak", 10), ("tight", 20)]
    assert state.to_answer().proof == "tight"


def test_methods_registry_includes_every_bound_method():
    bound_keys = [key for method in solver.BOUND_METHODS for key in method.descriptions]
    assert bound_keys == ["search", "one_column", "subspace", "prices", "shortlist", "matrix"]
    assert list(wgk.METHODS)[-len(bound_keys) :] == bound_keys


@pytest.mark.parametrize(
    ("shape", "expected"),
    [((30, 9), True), ((30_000, 1), True), ((5000, 2), True), ((30_000, 2), False)],
)
def test_can_prove_optimality_depends_on_size_and_dimension(shape, expected):
    points = np.random.default_rng(0).normal(size=shape)
    assert solver.can_prove_optimality(wgk.Clustering(points, points[:, 0] > 0), 1) is expected


@pytest.mark.parametrize(("dim", "expected_fraction"), [(2, 1), (5, 0.175)])
def test_high_effort_goes_to_sdp_bound_in_several_dimensions(dim, expected_fraction):
    points = np.random.default_rng(0).normal(size=(500, dim))
    clustering = wgk.Clustering(points, points[:, 0] > 0)
    state = SolverState(Answer(clustering, clustering), effort=10)
    (method,) = [method for method in solver.BOUND_METHODS if "prices" in method.descriptions]
    assert method.allocate_work(state) / state.total_work == pytest.approx(
        expected_fraction, rel=0.01
    )
