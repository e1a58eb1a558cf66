"""The semidefinite relaxation of k-means (Peng and Wei, 2007), on squared distances D.

A clustering is a matrix Z ≥ 0 with inertia ⟨D/2, Z⟩, which projects onto k dimensions that include
the vector of ones. Let N be symmetric with ⟨N, Z⟩ ≥ 0 for every clustering: a non-negative matrix
plus any weighted cuts. With M = D/2 − N, every clustering has inertia at least sum(M)/n plus the
k − 1 smallest eigenvalues of M on the vectors that sum to 0. No triangle inequality is required.
ADMM finds a good N. Only `SdpRelaxation.compute_bound` has to be rigorous.

With weights w, the vector √w replaces the vector of ones, and D_ab is multiplied by √(w_a w_b).
"""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgk.certification.bounds.precision import RealArray
from wgk.certification.bounds.sdp.admm import (
    SPARE_EIGENVECTORS,
    AdmmSolver,
    build_cluster_indicators,
    estimate_iteration_work,
)
from wgk.certification.bounds.sdp.cuts import CutPool
from wgk.certification.bounds.sdp.eigenvalue_bound import bound_by_eigenvalues
from wgk.core.validation import FloatArray, IntArray

_MAX_FLOAT64_POINTS = 300  # Larger problems iterate in float32, which is twice as fast.
_CANNOT_LINK_COST = 4  # In multiples of the penalty, which is enough to drive an entry of Z to 0.


def estimate_bound_work(n: float) -> float:
    """Estimate one bound: call overhead, 40 per matrix entry, and a dense eigenvalue solve."""
    return 200_000 + n * n * (40 + n / 30)


def estimate_separation_work(n: float, cut_count: int) -> float:
    """Estimate one separation: overhead, each row's scan and candidates, and the cut matrix."""
    return 1e6 + n * (30 * n + 5000) + 1000 * cut_count


class SdpRelaxation:
    """The relaxation of one set of points, with its cuts and the state of ADMM.

    Parameters
    ----------
    squared_distances : array of shape (n, n)
    codes : array of shape (n,)
        The clustering that ADMM starts from.
    k : int
    weights : array of shape (n,), optional
        At least 1 each. The default is 1.
    groups : array of shape (row_count,), optional
        The point that represents each row of the data. The default is one point for each row.
    """

    def __init__(
        self,
        squared_distances: FloatArray,
        codes: IntArray,
        k: int,
        weights: FloatArray | None = None,
        groups: IntArray | None = None,
    ) -> None:
        self.n = len(squared_distances)
        self.k = k
        weights = np.ones(self.n) if weights is None else weights
        self._groups = np.arange(self.n) if groups is None else groups
        self._root_weights = root_weights = np.sqrt(weights)
        self._unit_vector = root_weights / np.sqrt(weights.sum())  # An eigenvector of every Z.
        self._merge_count = 0
        self.cuts = CutPool(root_weights)
        # Dividing by a power of 2 is exact, and keeps the squares of the entries within range.
        self._scale = 2.0 ** int(np.frexp(squared_distances.max())[1])
        self._objective = squared_distances * (root_weights / (2 * self._scale))
        self._objective *= root_weights[:, None]
        indicators = build_cluster_indicators(codes, weights, k)
        inertia = float(np.vdot(indicators, self._objective @ indicators))
        self.initial_inertia = inertia * self._scale
        total_scatter = float(self._unit_vector @ self._objective @ self._unit_vector)
        # The ADMM penalty is a heuristic blend of the inertia and the total scatter, per cluster.
        self._penalty = (2 * inertia + 0.7 * total_scatter) / k or 1.0
        random_vectors = np.random.RandomState(0).standard_normal((self.n, 2 * SPARE_EIGENVECTORS))
        self._start_admm(
            (indicators @ indicators.T).astype(
                np.float64 if self.n <= _MAX_FLOAT64_POINTS else np.float32
            ),
            np.column_stack([indicators[:, 1:], random_vectors / self.n**0.5]),
        )

    def _start_admm(self, iterate: RealArray, eigenvectors: RealArray) -> None:
        """Continue ADMM from `iterate`, in its precision."""
        objective = (self._objective / self._penalty).astype(iterate.dtype)
        self._admm = AdmmSolver(objective, iterate, self._unit_vector, eigenvectors, self.k)

    @property
    def iteration_work(self) -> float:
        """The estimated work of one iteration at the current rank."""
        return estimate_iteration_work(self.n, self._admm.eigenvectors.shape[1], len(self.cuts))

    def build_evidence(self) -> dict[str, Any]:
        """Return N, as its non-negative part and the active cuts with their multipliers."""
        is_active = self.cuts.multipliers > 0
        return {
            "multipliers": self._compute_multipliers() * self._scale,
            "cuts": self.cuts.triples[is_active],
            "cut_weights": self.cuts.multipliers[is_active] * (self._penalty * self._scale),
        }

    def _compute_multipliers(self) -> FloatArray:
        negative_part = np.minimum(self._admm.iterate, 0).astype(float)
        multipliers: FloatArray = (negative_part + negative_part.T) * (-self._penalty / 2)
        return multipliers

    def compute_bound(self) -> float:
        """Return a rigorous lower bound on the inertia of these points in k clusters."""
        matrix = self._objective - self._compute_multipliers()
        self.cuts.add_weighted_sum(matrix, -self._penalty)
        input_norm = self._penalty * self.cuts.multipliers.sum() + np.linalg.norm(self._objective)
        # Each merge rounds the entries and weights a few times.
        input_norm *= 1 + 4 * self._merge_count / (self.n + 16)
        return bound_by_eigenvalues(matrix, self._unit_vector, self.k, input_norm) * self._scale

    def switch_to_float64(self) -> None:
        """Iterate in float64 from now on, which the last digits of a proof require."""
        iterate = self._admm.iterate
        if iterate.dtype != np.float64:
            embedding = self._admm.embedding
            self._start_admm((iterate + iterate.T).astype(float) / 2, self._admm.eigenvectors)
            self._admm.embedding = embedding

    def compute_row_embedding(self) -> RealArray:
        """Return the coordinates of each row in the relaxed solution, (row_count, rank)."""
        return (self._admm.embedding / self._root_weights[:, None])[self._groups]

    def select_branching_pair(self) -> tuple[int, int]:
        """Return points a < b that are far from both sharing and not sharing a cluster."""
        solution = np.maximum(self._admm.iterate, 0) / np.outer(
            self._root_weights, self._root_weights
        )
        diagonal = solution.diagonal()
        # In a clustering, one of these is 0 for every pair.
        scores = np.minimum(solution, diagonal + diagonal[:, None] - 2 * solution)
        scores *= np.minimum.outer(self._root_weights, self._root_weights)
        scores[np.tri(self.n, dtype=bool)] = -np.inf
        return divmod(int(scores.argmax()), self.n)

    def merge_pair(self, a: int, b: int) -> SdpRelaxation:
        """Return the relaxation in which points a < b share a cluster: a absorbs b."""
        merged_root_weight = np.hypot(*self._root_weights[[a, b]])
        coefficients = self._root_weights[[a, b]] / merged_root_weight

        def merge_rows(array: RealArray) -> NDArray[Any]:
            merged_array = np.delete(array, b, axis=0)
            merged_array[a] = coefficients @ array[[a, b]]
            return merged_array

        new_indices = np.arange(self.n) - (np.arange(self.n) > b)
        new_indices[b] = a
        child = copy.copy(self)
        child.n -= 1
        child._merge_count += 1
        child._groups = new_indices[self._groups]
        child._root_weights = merge_rows(self._root_weights)
        child._unit_vector = merge_rows(self._unit_vector)
        child._objective = merge_rows(merge_rows(self._objective).T).copy()
        child._start_admm(
            merge_rows(merge_rows(self._admm.iterate).T).copy(), merge_rows(self._admm.eigenvectors)
        )
        child._admm.embedding = merge_rows(self._admm.embedding)
        child.cuts = self.cuts.remap(new_indices, child._root_weights)
        return child

    def forbid_pair(self, a: int, b: int) -> tuple[SdpRelaxation, float]:
        """Return the relaxation in which points a and b are in different clusters.

        Their squared distance is then part of no inertia, so it is raised until Z_ab is 0. The
        second result is the amount added to it.
        """
        child = copy.deepcopy(self)
        entries = [a, b], [b, a]
        added_cost = _CANNOT_LINK_COST * self._penalty
        child._objective[entries] += added_cost
        child._admm.objective[entries] += _CANNOT_LINK_COST
        child._admm.iterate[entries] = -_CANNOT_LINK_COST  # The multiplier starts by cancelling it.
        return child, float(2 * added_cost * self._scale / self._root_weights[[a, b]].prod())

    def separate_cuts(self) -> None:
        """Replace the inactive cuts with cuts that the current iterate violates."""
        self.cuts.separate(np.maximum(self._admm.iterate, 0), self.k)

    def run_iteration(self) -> None:
        """Run one ADMM iteration in place."""
        self._admm.run_iteration(self.cuts)
