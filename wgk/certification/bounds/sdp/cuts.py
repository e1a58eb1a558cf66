"""Cutting planes: inequalities that every clustering matrix Z satisfies and a relaxed one may not.

Z_ab is 1 / size if a and b share a cluster, and 0 otherwise. This gives the pair inequality
Z_aa ≥ Z_ab. If a shares a cluster with both b and c then so do they, which gives the triangle
inequality Z_aa + Z_bc ≥ Z_ab + Z_ac. A cut is a triple (a, b, c), with c = −1 for a pair.
For weighted points, the cuts apply to Z_ab / √(w_a w_b), which is 1 / (the cluster's weight) or 0.
"""

import numpy as np
from scipy.sparse import csr_array

from wgk.certification.bounds.precision import RealArray
from wgk.core.validation import FloatArray, IntArray

_NEIGHBOR_COUNT = 16  # Sampled per point. Each gives one pair cut and one triangle cut.
_LARGE_K = 8  # From this many clusters, the bound stalls early unless more neighbours are sampled.
_LARGE_K_NEIGHBOR_COUNT = 40
_MAX_NEW_CUTS_PER_POINT = 8  # In one separation.
_MULTIPLIER_STEPS = 4  # Projected gradient steps per ADMM iteration.
_STEP_SCALE = 1.5  # Over a row's Lipschitz bound. Gradient steps are stable below 2.
_MIN_VIOLATION = 0.01  # Relative to the diagonal entry. A smaller one is not worth a cut.
CACHE_BLOCK_SIZE = 64_000  # Matrix entries that are processed together, within the CPU cache.
_PAIR_PRIORITY = 1.5  # A pair violation counts this much more than a triangle violation.

# The coefficients of Z_aa, Z_ab, Z_ac and Z_bc, and those entries' positions in a triple.
_TRIANGLE_COEFFICIENTS = [1.0, -1, -1, 1]
_PAIR_COEFFICIENTS = [1.0, -1, 0, 0]
_ROW_POSITIONS = [0, 0, 0, 1]
_COLUMN_POSITIONS = [0, 1, 2, 2]


class CutPool:
    """The current cuts and their multipliers, for n points with `root_weights` √w.

    Attributes
    ----------
    triples : array of shape (cut_count, 3)
    multipliers : array of shape (cut_count,)
        Non-negative.
    """

    def __init__(self, root_weights: FloatArray) -> None:
        self._n = len(root_weights)
        self._root_weights = root_weights
        self._rng = np.random.default_rng(0)
        self._set_cuts(np.zeros((0, 3), dtype=np.intp), np.zeros(0))

    def __len__(self) -> int:
        return len(self.multipliers)

    def _set_cuts(self, triples: IntArray, multipliers: FloatArray) -> None:
        """Store the cuts, and build their sparse constraint matrix on the upper triangle."""
        n = self._n
        self.triples = triples
        self.multipliers = multipliers
        rows, columns = triples[:, _ROW_POSITIONS], triples[:, _COLUMN_POSITIONS]
        coefficients = np.where(triples[:, 2:] >= 0, _TRIANGLE_COEFFICIENTS, _PAIR_COEFFICIENTS)
        coefficients /= self._root_weights[rows] * self._root_weights[columns]
        is_nonzero = coefficients != 0
        flat_indices = np.minimum(rows, columns) * n + np.maximum(rows, columns)
        self._upper_indices, positions = np.unique(flat_indices[is_nonzero], return_inverse=True)
        self._lower_indices = self._upper_indices % n * n + self._upper_indices // n
        row_starts = np.append(0, is_nonzero.sum(axis=1).cumsum())
        self._constraints = csr_array(
            (coefficients[is_nonzero], positions.astype(np.int32), row_starts.astype(np.int32)),
            shape=(len(triples), len(self._upper_indices)),
        )
        # In a symmetric matrix, each of two mirrored entries gets half of the coefficient.
        fractions = np.where(self._upper_indices == self._lower_indices, 1.0, 0.5)
        self._adjoint = self._constraints.T.copy()
        self._adjoint.data *= fractions[positions]
        # A cut that shares its entries with many others takes shorter steps.
        entry_loads = abs(self._adjoint) @ np.ones(len(triples))
        self._step_sizes = _STEP_SCALE / (abs(self._constraints) @ entry_loads)
        self._weighted_sum: FloatArray = self._adjoint @ multipliers

    def add_weighted_sum(self, matrix: RealArray, factor: float = 1.0) -> None:
        """Add the cuts' matrices, times their multipliers and `factor`, to a symmetric `matrix`."""
        self._set_entries(matrix, matrix.take(self._upper_indices) + factor * self._weighted_sum)

    def _set_entries(self, matrix: RealArray, entries: RealArray) -> None:
        flat_matrix = matrix.reshape(-1, copy=False)
        flat_matrix[self._upper_indices] = flat_matrix[self._lower_indices] = entries.astype(
            matrix.dtype
        )

    def separate(self, relaxed_solution: RealArray, k: int) -> None:
        """Drop the inactive cuts, and add cuts that `relaxed_solution`, (n, n), violates."""
        root_weights = self._root_weights.astype(np.float32)
        solution = relaxed_solution.astype(np.float32) / root_weights / root_weights[:, None]
        neighbor_count = _NEIGHBOR_COUNT if k < _LARGE_K else _LARGE_K_NEIGHBOR_COUNT
        new_triples = _find_violated_cuts(solution, min(neighbor_count, self._n - 1), self._rng)
        is_active = self.multipliers > 0
        all_triples = np.vstack([self.triples[is_active], new_triples])
        all_multipliers = np.append(self.multipliers[is_active], np.zeros(len(new_triples)))
        keys = all_triples @ (self._n + 1) ** np.arange(2, -1, -1)
        _, unique_indices = np.unique(keys, return_index=True)
        self._set_cuts(all_triples[unique_indices], all_multipliers[unique_indices])

    def remap(self, new_indices: IntArray, root_weights: FloatArray) -> CutPool:
        """Return the cuts whose points stay distinct when point i becomes ``new_indices[i]``."""
        triples = np.where(self.triples < 0, -1, new_indices[self.triples])
        is_retained = (triples != np.roll(triples, 1, axis=1)).all(axis=1)
        pool = CutPool(root_weights)
        pool._set_cuts(triples[is_retained], self.multipliers[is_retained])
        return pool

    def update_multipliers(self, iterate: RealArray) -> None:
        """Update the multipliers, and `iterate` in place, to reduce the violation of the cuts."""
        entries_without_cuts = iterate.take(self._upper_indices) - self._weighted_sum
        for _ in range(_MULTIPLIER_STEPS):
            slack = self._constraints @ np.maximum(entries_without_cuts + self._weighted_sum, 0)
            self.multipliers = np.maximum(self.multipliers - self._step_sizes * slack, 0)
            self._weighted_sum = self._adjoint @ self.multipliers
        self._set_entries(iterate, entries_without_cuts + self._weighted_sum)


def _find_violated_cuts(
    solution: RealArray, neighbor_count: int, rng: np.random.Generator
) -> IntArray:
    """Return triples, of shape (cut_count, 3), whose cuts `solution`, (n, n), violates most.

    For each a, some b are sampled with a bias towards large Z_ab, and each gets its best c.
    """
    n = len(solution)
    rows = np.arange(n)[:, None]
    diagonal = solution.diagonal()[:, None]
    priorities = solution * rng.random((n, n), dtype=np.float32)
    np.fill_diagonal(priorities, -1)
    b = np.argpartition(-priorities, neighbor_count)[:, :neighbor_count]
    c = np.empty_like(b)
    block_rows = CACHE_BLOCK_SIZE // (n * neighbor_count) + 1
    for start in range(0, n, block_rows):
        block = slice(start, start + block_rows)
        differences = solution.take(b[block], axis=0)
        differences -= solution[block, None]
        c[block] = differences.argmin(axis=2)
    pair_violations = solution[rows, b] - diagonal
    triangle_violations = pair_violations + solution[rows, c] - solution[b, c]
    triangle_violations[(c == b) | (c == rows)] = 0
    violations = np.column_stack([triangle_violations, _PAIR_PRIORITY * pair_violations])
    c = np.column_stack([c, np.full_like(b, -1)])
    b = np.column_stack([b, b])

    new_count = min(_MAX_NEW_CUTS_PER_POINT, violations.shape[1] - 1)
    most_violated = np.argpartition(-violations, new_count)[:, :new_count]
    a, ranks = np.nonzero(violations[rows, most_violated] > diagonal * _MIN_VIOLATION)
    b = b[a, most_violated[a, ranks]]
    c = c[a, most_violated[a, ranks]]
    return np.column_stack([a, np.maximum(b, c), np.minimum(b, c)])
