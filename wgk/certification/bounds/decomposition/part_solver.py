"""A few ADMM iterations on each part of a large table, and the rigorous bound that they give.

Rows at the same index of different parts are similar, so each part starts from the last one's
solution. Matrices are in multiples of the ADMM penalty, where the leading eigenvalues are near 1.
"""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from wgk.certification.bounds.precision import EPS, RealArray
from wgk.certification.bounds.sdp.admm import (
    AdmmSolver,
    build_cluster_indicators,
    compute_ritz_pairs,
    estimate_iteration_work,
    estimate_typical_rank,
)
from wgk.certification.bounds.sdp.eigenvalue_bound import bound_by_cholesky, bound_by_eigenvalues
from wgk.certification.bounds.sdp.relaxation import estimate_bound_work
from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray, IntArray

_PENALTY = 1.3  # In multiples of a part's inertia per cluster.
_DUAL_OFFSET = 0.4  # Of the inertia per cluster, for the first part's duals.
_MAX_CAP_FACTOR = 16  # Larger squared distances are capped, which keeps them within float32.
_CORRECTION_DECAY = 0.8  # Part of each correction suits only its own part, and must not accumulate.
_MAX_CANCELLATION_ERROR = 1e-4  # Beyond this, distances come from differences of coordinates.
_MAX_ITERATIONS = 200
_KRYLOV_DEPTH = 3
_INITIAL_MARGIN = 2e-3  # For the error of the approximate eigenvalues.
_MIN_MARGIN = 2e-4
_MAX_MARGIN = 0.05
_MARGIN_GROWTH = 2  # After a factorisation fails.
_MARGIN_DECAY = 0.92  # After one succeeds.
_FAILURE_RATE = 0.15  # Of the factorisations, which follows from those two factors.
_MAX_FACTORIZATIONS = 4  # For one part, before its eigenvalues are computed instead.
_MIN_CHOLESKY_SIZE = 300  # Below this, computing all the eigenvalues is as fast.


def estimate_part_work(size: int, iteration_count: int, clustering: Clustering) -> float:
    """Estimate `PartSolver.bound_part` for `size` rows, at a typical rank."""
    rank = estimate_typical_rank(clustering.k)
    return (
        _estimate_setup_work(size, clustering)
        + iteration_count * estimate_iteration_work(size, rank)
        + _estimate_certification_work(size, rank)
        + _FAILURE_RATE * _estimate_factorization_work(size)
    )


def _estimate_setup_work(size: int, clustering: Clustering) -> float:
    return 200_000 + size**2 * (6 + (clustering.dim or 0) / 20)


def _estimate_factorization_work(size: int) -> float:
    return 100_000 + size**2 * (4 + size / 120)


def _estimate_certification_work(size: int, rank: int) -> float:
    if size < _MIN_CHOLESKY_SIZE:
        return estimate_bound_work(size)
    return 2 * estimate_iteration_work(size, rank) + _estimate_factorization_work(size)


class PartSolver:
    """Bounds parts of equal size, one after another.

    Parameters
    ----------
    clustering : Clustering
        The incumbent, from which the first part starts.
    own_distances : array of shape (n,)
        Each row's squared distance to its centroid.
    part_count : int
    charge_work : callable
    """

    def __init__(
        self,
        clustering: Clustering,
        own_distances: FloatArray,
        part_count: int,
        charge_work: Callable[[float], None],
    ) -> None:
        self._clustering = clustering
        self._charge_work = charge_work
        inertia_per_cluster = clustering.cost / clustering.k
        cluster_weights = np.bincount(clustering.codes, clustering.weights)[clustering.codes]
        self._penalty = _PENALTY * inertia_per_cluster / part_count
        duals = own_distances + _DUAL_OFFSET * inertia_per_cluster / cluster_weights
        self._duals = duals / (2 * self._penalty)
        self._previous: AdmmSolver | None = None
        self._correction: RealArray | float = 0.0  # What ADMM added to the last part's caps.
        self._margin = _INITIAL_MARGIN

    def bound_part(self, rows: IntArray, weights: FloatArray, work_limit: float) -> float:
        """Return a rigorous lower bound on the inertia of `rows`, weighted by `weights`."""
        size = len(rows)
        if size <= self._clustering.k:
            return 0.0
        setup_work = _estimate_setup_work(size, self._clustering)
        self._charge_work(setup_work)
        root_weights = np.sqrt(weights)
        points = self._clustering.coordinates[rows]
        objective = _bound_squared_distances(points, root_weights, 2 * self._penalty)
        # Capping each squared distance at the sum of two duals is close to the optimal matrix.
        cap_factors = np.array([self._duals[rows] * root_weights, root_weights], np.float32)
        caps = cap_factors.T @ cap_factors[::-1]
        admm = self._start_admm(objective, caps, rows, root_weights)
        iteration_count = self._run_iterations(admm, work_limit - setup_work)

        matrix = np.minimum(admm.iterate, 0)
        matrix += admm.objective
        if iteration_count:
            correction = np.subtract(matrix, caps, out=caps)
            correction *= np.float32(_CORRECTION_DECAY)
            # Where no multiplier acts, the cap has no reason to fall.
            self._correction = np.maximum(correction, 0, out=correction, where=admm.iterate >= 0)
            self._previous = admm
        else:  # The work limit allows no more than the typical rank.
            admm.eigenvectors = admm.eigenvectors[:, : estimate_typical_rank(admm.k)]
        return max(self._certify_matrix(matrix, objective, admm), 0) * self._penalty

    def _run_iterations(self, admm: AdmmSolver, work_limit: float) -> int:
        """Iterate while `work_limit` leaves enough for the bound, and return the count."""
        size = len(admm.iterate)
        for iteration_count in range(_MAX_ITERATIONS):
            rank = admm.eigenvectors.shape[1]
            iteration_work = estimate_iteration_work(size, rank)
            if work_limit < iteration_work / 2 + _estimate_certification_work(size, rank):
                return iteration_count
            admm.run_iteration()
            self._charge_work(iteration_work)
            work_limit -= iteration_work
        return _MAX_ITERATIONS

    def _start_admm(
        self, objective: FloatArray, caps: RealArray, rows: IntArray, root_weights: FloatArray
    ) -> AdmmSolver:
        """Return ADMM at the last part's solution, or at the incumbent for the first part."""
        k = self._clustering.k
        if self._previous:
            solution = np.maximum(self._previous.iterate, 0)
            eigenvectors = self._previous.eigenvectors
        else:
            codes = self._clustering.codes[rows]
            indicators = build_cluster_indicators(codes, root_weights**2, k).astype(np.float32)
            solution = indicators @ indicators.T
            eigenvectors = np.random.RandomState(0).standard_normal(
                (len(rows), estimate_typical_rank(k))
            )
            eigenvectors = np.column_stack([indicators, np.minimum(objective, caps) @ eigenvectors])
        capped_objective = caps * np.float32(_MAX_CAP_FACTOR)
        np.minimum(objective, capped_objective, out=capped_objective, casting="same_kind")
        iterate = caps + self._correction
        iterate -= capped_objective
        solution *= iterate >= 0
        np.minimum(iterate, 0, out=iterate)
        iterate += solution
        unit_vector = root_weights / np.linalg.norm(root_weights)
        return AdmmSolver(capped_objective, iterate, unit_vector, eigenvectors, k)

    def _certify_matrix(self, matrix: RealArray, objective: FloatArray, admm: AdmmSolver) -> float:
        """Return the rigorous bound of `matrix`, after lowering it to at most `objective`."""
        size = len(matrix)
        k = admm.k
        unit_vector = admm.unit_vector
        if size >= _MIN_CHOLESKY_SIZE:
            self._charge_work(2 * estimate_iteration_work(size, admm.eigenvectors.shape[1]))
            values, vectors = compute_ritz_pairs(matrix, admm.eigenvectors, unit_vector)
            values, vectors = compute_ritz_pairs(
                matrix, vectors[:, -2 * k :], unit_vector, _KRYLOV_DEPTH
            )
            values = values[1 - k :]
            factor = vectors[:, 1 - k :] * np.sqrt(values[0] - values)
            for _ in range(_MAX_FACTORIZATIONS):
                self._charge_work(_estimate_factorization_work(size))
                shift = self._margin - values[0]
                bound = bound_by_cholesky(
                    np.minimum(objective, matrix), unit_vector, k, shift, factor
                )
                if bound is not None:
                    self._margin = max(self._margin * _MARGIN_DECAY, _MIN_MARGIN)
                    return bound
                self._margin *= _MARGIN_GROWTH
            self._margin = min(self._margin, _MAX_MARGIN)
        self._charge_work(estimate_bound_work(size))
        lowered_matrix = np.minimum(objective, matrix)
        return bound_by_eigenvalues(np.minimum(lowered_matrix, lowered_matrix.T), unit_vector, k)


def _bound_squared_distances(
    points: FloatArray, root_weights: FloatArray, unit: float
) -> FloatArray:
    """Return lower bounds on the squared distances over `unit`, times both rows' `root_weights`."""
    relative_error = 8 * (points.shape[1] + 8) * EPS
    offsets = (points - np.median(points, axis=0)) / np.sqrt(unit)
    norms = np.einsum("ij,ij->i", offsets, offsets)
    if relative_error * (norms @ root_weights**2) > _MAX_CANCELLATION_ERROR:
        squared_distances: FloatArray = cdist(points, points, "sqeuclidean") / unit
        return squared_distances * np.outer(root_weights * (1 - relative_error), root_weights)
    # One matrix product is much faster than `cdist`. The norms are reduced by its rounding error.
    norms *= 1 - relative_error
    ones = np.ones(len(offsets))
    left = np.column_stack([-2 * offsets, norms, ones]) * root_weights[:, None]
    right = np.column_stack([offsets, ones, norms]) * root_weights[:, None]
    products: FloatArray = left @ right.T
    return np.maximum(products, 0, out=products)
