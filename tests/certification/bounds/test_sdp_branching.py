"""Branching on pairs: every node's bound is at most the optimum under that node's decisions."""

from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import wgk
from tests.certification.bounds import optima
from tests.certification.bounds.test_soundness import DISTORTIONS, make_regular_polygon
from wgk.certification.answer import Answer
from wgk.certification.bounds.sdp import branching
from wgk.certification.bounds.sdp.bound import run_sdp_bound
from wgk.certification.bounds.sdp.relaxation import SdpRelaxation
from wgk.certification.bounds.state import SolverState

pytestmark = pytest.mark.filterwarnings("error")


def solve_relaxation(relaxation):
    """Return the highest bound of a short solve with cuts."""
    bounds = []
    for _ in range(5):
        relaxation.separate_cuts()
        for _ in range(20):
            relaxation.run_iteration()
        bounds.append(relaxation.compute_bound())
    return max(bounds)


@pytest.mark.parametrize("seed", range(8))
def test_node_bound_is_at_most_constrained_optimum(seed):
    rng = np.random.default_rng(seed)
    n, k = 8, 2 + seed % 2
    points = rng.normal(size=(n, 3))
    squared_distances = cdist(points, points, "cityblock" if seed % 4 > 1 else "euclidean") ** 2
    weights = rng.uniform(1, 5, n) if seed >= 4 else np.ones(n)
    labellings = np.array([codes for codes in product(range(k), repeat=n) if len(set(codes)) == k])
    members = (labellings[:, None] == np.arange(k)[:, None]) * weights
    inertias = (((members @ squared_distances) * members).sum(2) / members.sum(2)).sum(1) / 2

    relaxation = SdpRelaxation(squared_distances, np.arange(n) % k, k, weights)
    root_bound = solve_relaxation(relaxation)
    rows = list(range(n))  # One row of each merged point.
    is_feasible = np.ones(len(labellings), dtype=bool)
    for _ in range(4):
        a, b = sorted(rng.choice(len(rows), 2, replace=False))
        is_together = labellings[:, rows[a]] == labellings[:, rows[b]]
        children = [relaxation.forbid_pair(a, b)[0], relaxation.merge_pair(a, b)]
        masks = [is_feasible & ~is_together, is_feasible & is_together]
        bounds = [solve_relaxation(child) for child in children]
        for bound, mask in zip(bounds, masks, strict=True):
            assert bound <= inertias[mask].min(initial=np.inf)
        is_merged = int(rng.integers(2))
        relaxation, is_feasible = children[is_merged], masks[is_merged]
        if is_merged:
            del rows[b]
    assert max(bounds) > root_bound * 1.01


@pytest.mark.parametrize("distortion", DISTORTIONS)
def test_tree_bound_is_at_most_enumerated_optimum(distortion, monkeypatch):
    """Nodes split after every batch, and the incumbent stays poor, so that the tree grows."""
    monkeypatch.setattr(branching.BranchNode, "is_stalled", lambda node, _: any(node.bound_history))
    monkeypatch.setattr(SolverState, "update_incumbent", lambda state, codes: None)
    rng = np.random.default_rng(list(DISTORTIONS).index(distortion))
    points = DISTORTIONS[distortion](rng, rng.normal(size=(9, 3)))
    clustering = wgk.Clustering(points, np.arange(9) % 3)
    state = SolverState(Answer(clustering, clustering), effort=2)
    run_sdp_bound(state, 4e8)
    optimum = optima.solve_by_subset_enumeration(cdist(points, points) ** 2, 3)
    assert state.bound.value <= optimum * (1 + 1e-14)
    assert state.bound.value > 0.99 * optimum or distortion == "outlier"


@pytest.mark.slow
def test_branching_closes_gap_of_relaxation_with_verifiable_certificate():
    """The relaxation gives each of two pentagons two and a half centres. One point is repeated."""
    pentagon = make_regular_polygon(5)
    points = np.vstack([pentagon, pentagon + 9, [[30, 30]] * 2])
    clustering = wgk.best_clustering(points, 6).clustering
    states = [SolverState(Answer(clustering, clustering), effort) for effort in (1, 2)]
    for state in states:
        run_sdp_bound(state, state.remaining_work)
    assert [state.is_converged for state in states] == [False, True]

    certificate = wgk.certify(clustering).certificate(states[1].to_answer())
    (part,) = certificate["evidence"]["parts"]
    assert part["groups"][-1] == part["groups"][-2]
    assert wgk.verify_certificate(points, certificate) == pytest.approx(clustering.cost)
    del part["branch"]
    with pytest.raises(wgk.InputError, match="does not prove"):
        wgk.verify_certificate(points, certificate)
