"""Lloyd's algorithm on large data, skipping the points that cannot have changed cluster.

If a point's second-nearest centroid is farther than its nearest by a margin m, the point cannot
change cluster until the centroids have moved by m in total. The idea is from G. Hamerly, "Making
k-means even faster".
"""

from typing import NamedTuple

import numpy as np

from wgk.core.validation import FloatArray, IntArray
from wgk.kmeans.margins import MarginAssigner
from wgk.kmeans.spaces import PointSpace

_BOUND_TOLERANCE = 1e-9  # Each bound is relaxed by this fraction, to allow for rounding.
# The inertia is updated by subtraction only if it falls by less than 1 part in this many. A
# larger decrease would lose digits to cancellation.
_INERTIA_TO_DECREASE_RATIO = 100


class Assignment(NamedTuple):
    """The result of an assignment step."""

    codes: IntArray  # (n,)
    sizes: IntArray  # (k,)
    inertia: float
    changed_rows: IntArray | None = None  # Since the previous assignment, or None if unknown.


class HamerlyStepper:
    """The assignment and update steps of one run.

    Calls must alternate: `assign_points` with the centroids that `compute_centroids` last
    returned, and then `compute_centroids` with the resulting codes.
    """

    def __init__(self, space: PointSpace, assigner: MarginAssigner, k: int) -> None:
        self._space = space
        self._assigner = assigner
        self._sizes = np.zeros(0, dtype=np.intp)
        # The smallest integer type keeps random access within the CPU cache.
        self._codes = np.zeros(len(space.rows), dtype=np.min_scalar_type(k))
        self._centroids: FloatArray | None = None
        self._inertia = 0.0
        # An upper bound on the total decrease of any point's margin since the run began.
        self._total_drift = 0.0
        # Shape (n,): the total drift at which each point must be reassigned.
        self._drift_limits = np.zeros(len(space.rows))
        # Shape (k, dim): each cluster's sum of offsets from its centroid, or None if unknown.
        self._offset_sums: FloatArray | None = None

    def assign_points(self, centroids: FloatArray) -> Assignment:
        """Assign the points to `centroids`, of shape (k, dim)."""
        points = self._space.rows
        k = len(centroids)
        is_incremental = self._centroids is not None
        if self._centroids is not None:
            displacements = np.linalg.norm(centroids - self._centroids, axis=1)
            self._total_drift += float(np.sort(displacements)[-2:].sum()) * (1 + _BOUND_TOLERANCE)
        stale_rows = np.flatnonzero(self._drift_limits <= self._total_drift)
        stale_codes, margins = self._assigner.assign_rows(stale_rows, centroids)
        margins += self._total_drift
        margins *= 1 - _BOUND_TOLERANCE
        self._drift_limits[stale_rows] = margins
        changes = np.flatnonzero(stale_codes != self._codes.take(stale_rows))
        changed_rows = stale_rows.take(changes)
        old_codes = self._codes.take(changed_rows)
        self._codes[changed_rows] = new_codes = stale_codes.take(changes)
        codes = self._codes.astype(np.intp)
        if not is_incremental:
            sizes = np.bincount(codes, minlength=k)
        else:
            sizes = self._sizes + np.bincount(new_codes, minlength=k)
            sizes -= np.bincount(old_codes, minlength=k)

        self._offset_sums = None
        # An incremental update is faster than a full pass only if few points changed cluster.
        has_inertia = False
        if is_incremental and len(changed_rows) < len(points) / 4:
            changed_points = points.take(changed_rows, axis=0)
            old_offsets = changed_points - centroids.take(old_codes, axis=0)
            new_offsets = changed_points - centroids.take(new_codes, axis=0)
            decrease = float(np.vdot(old_offsets, old_offsets) - np.vdot(new_offsets, new_offsets))
            if decrease < self._inertia / _INERTIA_TO_DECREASE_RATIO:
                self._offset_sums = _sum_by_code(
                    np.concatenate([new_offsets, -old_offsets]),
                    np.concatenate([new_codes, old_codes]),
                    k,
                )
            # After a large decrease the update step recomputes the inertia, so no error builds up.
            has_inertia = decrease < self._inertia / 2
            self._inertia -= decrease
        if not has_inertia:
            offsets = centroids.take(codes, axis=0)
            offsets -= points
            self._inertia = float(np.vdot(offsets, offsets))
        self._sizes = sizes
        self._centroids = centroids
        if not sizes.all():
            # The caller will move points into the empty clusters, which invalidates this state.
            self._centroids = None
            self._offset_sums = None
            self._drift_limits[:] = 0
        return Assignment(codes, sizes, self._inertia, changed_rows if is_incremental else None)

    def compute_centroids(self, codes: IntArray, sizes: IntArray) -> tuple[FloatArray, float]:
        """Return the centroids (k, dim) and inertia, given `codes` (n,) and `sizes` (k,)."""
        if self._offset_sums is not None and self._centroids is not None:
            shifts = self._offset_sums / sizes[:, None]
            decrease = float(np.vdot(self._offset_sums, shifts))
            if decrease < self._inertia / _INERTIA_TO_DECREASE_RATIO:
                self._inertia -= decrease
                return self._centroids + shifts, self._inertia
        centroids, self._inertia = self._space.compute_centroids(codes, sizes)
        return centroids, self._inertia


def _sum_by_code(rows: FloatArray, codes: IntArray, k: int) -> FloatArray:
    """Return the sums, of shape (k, dim), of the `rows` (m, dim) that have each of `codes` (m,)."""
    dim = rows.shape[1]
    flat_indices = (codes * dim + np.arange(dim)[:, None]).ravel()
    return np.bincount(flat_indices, rows.T.ravel(), k * dim).astype(float).reshape(k, dim)
