"""Lloyd's algorithm from many initializations at once.

Runs that reach the same partition continue identically, so each partition is iterated only once.
A run that encounters a tie falls back to `Lloyd`, so every result equals that of `Lloyd`.
"""

from dataclasses import dataclass

import numpy as np

from wgk.core.assignment import renumber_by_first_appearance
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.validation import FloatArray, IntArray, ProgressCallback
from wgk.kmeans.lloyd import MAX_ITERATIONS, NO_INDICES, Lloyd
from wgk.kmeans.spaces import assign_to_nearest

_BLOCK_ELEMENTS = 60_000  # Keeps each block of point-to-centroid distances in the CPU cache.
_UNRESOLVED = -1  # In place of an index into `local_minima`: the run must fall back to `Lloyd`.

# A hash of a partition that is independent of the cluster numbering, or None after a tie.
type _PartitionKey = tuple[float, ...] | None


@dataclass(frozen=True, eq=False)
class LocalMinimum:
    """A clustering at which k-means stops. `codes` (n,) is numbered by first appearance."""

    codes: IntArray
    inertia: float


class BatchedLloyd:
    """Runs k-means on one data set from any number of initializations.

    Attributes
    ----------
    local_minima : list of LocalMinimum
        The distinct results of all runs so far.

    Examples
    --------
    >>> batch = BatchedLloyd(Clustering.from_unlabelled([0, 1, 10, 11, 20, 21]))
    >>> indices = batch.run_from_seeds(np.array([[0, 2, 4], [0, 1, 2]]))
    >>> [batch.local_minima[index].inertia for index in indices]
    [1.5, 101.0]
    """

    def __init__(self, clustering: Clustering) -> None:
        self.local_minima: list[LocalMinimum] = []
        self._clustering = clustering
        self._lloyd = Lloyd(clustering)
        self._stepper = (
            _BatchStepper(clustering.coordinates, self._lloyd) if clustering.dim else None
        )
        # Both dictionaries hold indices into `local_minima`.
        self._index_by_codes: dict[bytes, int] = {}
        self._result_by_partition: dict[_PartitionKey, int] = {None: _UNRESOLVED}

    def run_from_seeds(self, seeds: IntArray, progress: ProgressCallback | None = None) -> IntArray:
        """Run from point indices (run_count, k). Return each run's index in `local_minima`."""
        if self._stepper:
            return self.run_from_centroids(self._clustering.coordinates[seeds], progress)
        return self._run_individually("seeds", seeds, progress)

    def run_from_centroids(
        self, centroids: FloatArray, progress: ProgressCallback | None = None
    ) -> IntArray:
        """Run from centroids (run_count, k, dim). Return each run's index in `local_minima`."""
        if self._stepper is None:
            raise InputError("Initial centroids need coordinates, and there are only distances.")
        successors: dict[_PartitionKey, _PartitionKey] = {}
        initial_keys, means = self._stepper.iterate(centroids, progress, is_initial=True)
        keys = initial_keys
        for _ in range(MAX_ITERATIONS):
            run_by_new_key = {
                key: run_index
                for run_index, key in enumerate(keys)
                if key not in successors and key not in self._result_by_partition
            }
            if not run_by_new_key:
                break
            previous_means = means[list(run_by_new_key.values())]
            keys, means = self._stepper.iterate(previous_means, progress, is_initial=False)
            for key, next_key, run_means in zip(run_by_new_key, keys, previous_means, strict=True):
                successors[key] = next_key
                if next_key == key:
                    codes, squared_distances = assign_to_nearest(self._stepper.points, run_means)
                    inertia = float(squared_distances.sum())
                    self._result_by_partition[key] = self._register_minimum(codes, inertia)
        results = np.array([self._resolve_result(key, successors) for key in initial_keys], int)
        is_unresolved = results == _UNRESOLVED
        results[is_unresolved] = self._run_individually(
            "centres", centroids[is_unresolved], progress
        )
        return results

    def _resolve_result(
        self, key: _PartitionKey, successors: dict[_PartitionKey, _PartitionKey]
    ) -> int:
        """Follow `successors` from `key` to a result, and cache it for each partition on the path.

        The result is `_UNRESOLVED` after a tie, a cycle, or the iteration limit.
        """
        path = []
        while key not in self._result_by_partition:
            path.append(key)
            key = successors.pop(key, None)
        result = self._result_by_partition[key]
        self._result_by_partition.update(dict.fromkeys(path, result))
        return result

    def _run_individually(
        self,
        parameter_name: str,
        initializations: FloatArray | IntArray,
        progress: ProgressCallback | None,
    ) -> IntArray:
        """Pass each initialization to `Lloyd.run` as `parameter_name`."""
        results: list[int] = []
        for initialization in initializations:
            run = self._lloyd.run(**{parameter_name: initialization}, watch=NO_INDICES)
            results.append(self._register_minimum(run.codes, run.cost))
            if progress:
                progress(len(results) / len(initializations))
        return np.array(results, dtype=np.intp)

    def _register_minimum(self, codes: IntArray, inertia: float) -> int:
        """Return the index of a partition in `local_minima`, appending it if it is new."""
        codes = renumber_by_first_appearance(codes.astype(np.uint8))
        codes_bytes = codes.astype(np.uint8).tobytes()
        index = self._index_by_codes.setdefault(codes_bytes, len(self.local_minima))
        if index == len(self.local_minima):
            self.local_minima.append(LocalMinimum(codes, inertia))
        return index


class _BatchStepper:
    """Computes one iteration of many runs by matrix products, on centered `points`."""

    def __init__(self, points: FloatArray, lloyd: Lloyd) -> None:
        self._lloyd = lloyd
        self._origin = points.mean(axis=0)
        self.points = points - self._origin
        self._max_squared_norm = float((self.points**2).sum(axis=1).max())
        ones = np.ones(len(points))
        # Sums of these random integers are exact in float64, and serve as hashes of clusters.
        point_hashes = np.random.default_rng(0).integers(2**53 // len(points), size=len(points))
        self._homogeneous_points = np.vstack([self.points.T, ones])
        # One product with a membership matrix gives each cluster's coordinate sum, size and hash.
        self._summands = np.column_stack([self.points, ones, point_hashes])

    def iterate(
        self, centroids: FloatArray, progress: ProgressCallback | None, *, is_initial: bool
    ) -> tuple[list[_PartitionKey], FloatArray]:
        """Return each run's next partition key, and its means, of shape (run_count, k, dim).

        Initial `centroids` are in the coordinates of the input. Later ones are the centered means
        that this method returned. Their order and last digits may differ from `Lloyd`'s, so a tie
        among them gives the key None.
        """
        run_count, k, dim = centroids.shape
        n = len(self.points)
        centered = centroids - self._origin if is_initial else centroids
        squared_norms = np.einsum("rki,rki->rk", centered, centered)
        coefficients = np.concatenate([-2 * centered, squared_norms[..., None]], axis=2)
        relative_error = 1e-14 * (dim + 8)  # Bounds the error of a float64 dot product.
        scales = self._max_squared_norm + squared_norms.max(axis=1, initial=0)
        error_bounds = relative_error * scales[:, None, None]

        sums = np.empty((run_count, k, dim + 2))
        block_size = max(1, _BLOCK_ELEMENTS // (n * k))
        for start in range(0, run_count, block_size):
            block = slice(start, start + block_size)
            # Squared distances without the |x|² term, which is the same for every centroid.
            scores = coefficients[block].reshape(-1, dim + 1) @ self._homogeneous_points
            scores = scores.reshape(-1, k, n)
            thresholds = scores.min(axis=1, keepdims=True) + error_bounds[block]
            membership = np.less_equal(scores, thresholds, out=scores)
            sums[block] = (membership.reshape(-1, n) @ self._summands).reshape(-1, k, dim + 2)
            if progress:
                progress(start / run_count)

        sizes = sums[..., dim]  # A view, which reflects the corrections below.
        has_tie = sizes.sum(axis=1) != n  # A tied point is counted in several clusters.
        needs_lloyd_step = (has_tie & is_initial) | (~has_tie & ~sizes.all(axis=1))
        for run_index in np.flatnonzero(needs_lloyd_step):
            origin = 0 if is_initial else self._origin
            steps = self._lloyd.steps(centres=centroids[run_index] + origin)
            codes = next(step.codes for step in steps if step.codes is not None)
            sums[run_index] = (codes == np.arange(k)[:, None]) @ self._summands
        is_ambiguous = (has_tie & (not is_initial)) | ~sizes.all(axis=1)
        cluster_hashes = np.sort(sums[..., -1]).tolist()
        keys = [
            None if is_run_ambiguous else tuple(run_hashes)
            for is_run_ambiguous, run_hashes in zip(
                is_ambiguous.tolist(), cluster_hashes, strict=True
            )
        ]
        return keys, sums[..., :dim] / np.maximum(sizes, 1)[..., None]
