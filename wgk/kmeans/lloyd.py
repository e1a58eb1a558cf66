"""Lloyd's algorithm, step by step, on points or (as kernel k-means) on distances.

- In a tie, the centroid with the lowest index wins.
- An empty cluster takes the point farthest from its centroid, among clusters with more than one
  point. If every such point coincides with its centroid, the cluster stays empty and its centroid
  does not move.
- A run stops when a labelling repeats. After a cycle, the labelling of lowest inertia is returned.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from wgk.core.arguments import as_clustering
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.validation import (
    FloatArray,
    IntArray,
    ProgressCallback,
    as_array,
    as_points,
    make_read_only,
)
from wgk.kmeans.hamerly import Assignment, HamerlyStepper
from wgk.kmeans.margins import MarginAssigner
from wgk.kmeans.spaces import KernelSpace, PointSpace

MAX_ITERATIONS = 300  # scikit-learn's default max_iter.
NO_INDICES: IntArray = np.empty(0, dtype=np.intp)  # As `watch`, records no intermediate codes.
_MIN_HAMERLY_WORK = 20_000  # From this n × k × dim, Hamerly's bounds save more than they cost.
_NOMINAL_STEP_COUNT = 30  # A run's length is unknown, so progress reaches 50% at this step.

type StopReason = Literal["settled", "cycled", "limit"]
type _AssignmentStep = Callable[[FloatArray], Assignment]
# Maps (codes, sizes) to (centroids, inertia).
type _UpdateStep = Callable[[IntArray, IntArray], tuple[FloatArray, float]]


@dataclass(frozen=True, eq=False)
class HalfStep:
    """The state of a k-means run after its initialization, an assignment step or an update step.

    Attributes
    ----------
    kind : {"start", "assign", "move"}
        The initialization, an assignment step or an update step, respectively.
    codes : ndarray of shape (n,), or None before the first assignment
        The cluster index of each point.
    centres : ndarray of shape (k, dim), or None
        The centroids. None on distances, and for an initialization from `codes`.
    cost : float, or None for the initialization
        The inertia.
    changed : int
        The number of points that changed cluster in this step.
    refilled : int
        The number of empty clusters that were given a point in this step.

    Examples
    --------
    >>> import wgk
    >>> wgk.Lloyd([0, 1, 9, 10]).run(seeds=[0, 1]).steps[:2]
    (HalfStep('start'), HalfStep('assign', cost=145, changed=4))
    """

    kind: Literal["start", "assign", "move"]
    codes: IntArray | None
    centres: FloatArray | None
    cost: float | None
    changed: int = 0
    refilled: int = 0

    def __post_init__(self) -> None:
        for array in (self.codes, self.centres):
            if array is not None:
                make_read_only(array)

    def __repr__(self) -> str:
        details = "" if self.cost is None else f", cost={self.cost:.6g}, changed={self.changed}"
        return f"HalfStep({self.kind!r}{details})"


@dataclass(frozen=True, eq=False)
class Run:
    """The result of `Lloyd.run`.

    Attributes
    ----------
    steps : tuple of HalfStep
    codes : ndarray of shape (n,)
        The final cluster index of each point. If the run did not converge, this is the labelling
        of lowest inertia that it visited.
    cost : float
        The inertia of `codes`.
    ending : {"settled", "cycled", "limit"}
        Whether the run converged, repeated an earlier labelling, or reached 300 iterations.

    Examples
    --------
    >>> import wgk
    >>> run = wgk.Lloyd([0, 1, 9, 10]).run(seeds=[0, 1])
    >>> run.codes.tolist(), run.cost, run.ending
    ([0, 0, 1, 1], 1.0, 'settled')
    """

    steps: tuple[HalfStep, ...]
    codes: IntArray
    cost: float
    ending: StopReason

    def __repr__(self) -> str:
        return f"Run(cost={self.cost:.6g}, ending={self.ending!r}, steps={len(self.steps)})"


class Lloyd:
    """Lloyd's algorithm for k-means on one data set, reusable for any number of initializations.

    On distances it is kernel k-means.

    Parameters
    ----------
    clustering : Clustering, or array-like of shape (n, dim) or (n, n)
        The points or distances. The labels of a clustering are ignored.
    metric : {"euclidean", "precomputed"}, default "euclidean"
        Whether an array holds points or distances.

    Examples
    --------
    >>> import wgk
    >>> run = wgk.Lloyd([0, 1, 9, 10]).run(seeds=[0, 1])
    >>> run
    Run(cost=1, ending='settled', steps=6)
    >>> run.codes.tolist(), run.steps[1]
    ([0, 0, 1, 1], HalfStep('assign', cost=145, changed=4))
    """

    def __init__(self, clustering: Clustering | ArrayLike, metric: str = "euclidean") -> None:
        data = as_clustering(clustering, metric)
        self.space = (
            PointSpace(data.coordinates) if data.distances is None else KernelSpace(data.distances)
        )

    def steps(
        self,
        *,
        seeds: ArrayLike | None = None,
        centres: ArrayLike | None = None,
        codes: ArrayLike | None = None,
    ) -> Iterator[HalfStep]:
        """Yield the steps of `run` lazily, from the same `seeds`, `centres` or `codes`.

        The last is the assignment step that repeats an earlier labelling, or the update step of
        iteration 300.
        """
        argument_count = sum(argument is not None for argument in (seeds, centres, codes))
        if argument_count != 1:
            raise InputError(
                f"Exactly one of seeds, centres and codes is required, not {argument_count}."
            )
        space = self.space
        # The hash is a random linear form of the codes, less that of the first labelling.
        labels_hash = 0
        visited_hashes = {labels_hash}
        if codes is None:
            labels = None
            if seeds is None:
                centroids = self._validate_centroids(centres)
            else:
                centroids = space.rows[self._validate_indices(seeds, "seeds")]
            yield HalfStep("start", None, self._to_coordinates(centroids), None)
        else:
            labels = self._validate_indices(codes, "codes")
            sizes = np.bincount(labels)
            if len(labels) != len(space.rows) or not sizes.all():
                raise InputError(
                    f"codes must label all {len(space.rows)} points and leave no cluster empty, "
                    f"but the cluster sizes are {sizes.tolist()}."
                )
            yield HalfStep("start", labels, None, None)
            centroids, inertia = space.compute_centroids(labels, sizes)
            yield HalfStep("move", labels, self._to_coordinates(centroids), inertia)

        k = len(centroids)
        assign_points, compute_centroids = self._create_step_functions(k)
        for _ in range(MAX_ITERATIONS):
            previous_labels = labels
            labels, sizes, inertia, changed_rows = assign_points(centroids)
            refilled_count = 0
            if not sizes.all():
                _, squared_distances = space.assign_points(centroids)
                refilled_count = _refill_empty_clusters(labels, squared_distances, sizes)
            if previous_labels is None:
                changed_count = len(labels)
            else:
                if changed_rows is None or refilled_count:
                    changed_rows = np.flatnonzero(labels != previous_labels)
                changed_count = len(changed_rows)
                code_changes = labels[changed_rows] - previous_labels[changed_rows]
                labels_hash += int(self._hash_coefficients[changed_rows] @ code_changes)
                labels_hash %= 2**64
            coordinates = self._to_coordinates(centroids)
            yield HalfStep("assign", labels, coordinates, inertia, changed_count, refilled_count)
            if previous_labels is not None and labels_hash in visited_hashes:
                return
            visited_hashes.add(labels_hash)
            means, inertia = compute_centroids(labels, sizes)
            centroids = np.where(sizes[:, None] > 0, means, centroids)
            yield HalfStep("move", labels, self._to_coordinates(centroids), inertia)

    def run(
        self,
        *,
        seeds: ArrayLike | None = None,
        centres: ArrayLike | None = None,
        codes: ArrayLike | None = None,
        watch: IntArray | slice = slice(None),
        progress: ProgressCallback | None = None,
    ) -> Run:
        """Run k-means, initialized by exactly one of `seeds`, `centres` and `codes`.

        Parameters
        ----------
        seeds : array-like of shape (k,), optional
            The indices of the points to use as initial centroids.
        centres : array-like of shape (k, dim), optional
            The initial centroids. This requires points.
        codes : array-like of shape (n,), optional
            An initial labelling, with values from 0 to k − 1.
        watch : ndarray of int or slice, default all points
            The points whose codes are recorded in each step. A subset saves memory.
        progress : callable, optional
            Called with the fraction completed. It may raise to cancel.

        Returns
        -------
        Run
            With `steps`, `codes`, `cost` and `ending`.

        Examples
        --------
        >>> import wgk
        >>> wgk.Lloyd([0, 1, 9, 10]).run(codes=[0, 1, 1, 1]).codes.tolist()
        [0, 0, 1, 1]
        """
        n = len(self.space.rows)
        try:
            np.empty(n, dtype=bool)[watch]
        except IndexError:
            raise InputError(f"watch must be integers from 0 to {n - 1}, not {watch}.") from None
        steps: list[HalfStep] = []
        last_codes = NO_INDICES
        last_inertia = np.inf
        best_codes = NO_INDICES
        best_inertia = np.inf
        for step in self.steps(seeds=seeds, centres=centres, codes=codes):
            if step.kind == "move" and step.codes is not None and step.cost is not None:
                last_codes = step.codes
                last_inertia = step.cost
                if last_inertia < best_inertia:
                    best_codes = last_codes
                    best_inertia = last_inertia
            steps.append(step if step.codes is None else replace(step, codes=step.codes[watch]))
            if progress:
                progress(len(steps) / (len(steps) + _NOMINAL_STEP_COUNT))
        if steps[-1].kind == "assign" and not steps[-1].changed:
            return Run(tuple(steps), last_codes, last_inertia, "settled")
        stop_reason: StopReason = "limit" if steps[-1].kind == "move" else "cycled"
        return Run(tuple(steps), best_codes, best_inertia, stop_reason)

    @cached_property
    def _assigner(self) -> MarginAssigner:
        return MarginAssigner(self.space.rows)

    @cached_property
    def _hash_coefficients(self) -> IntArray:
        return np.random.PCG64(0).random_raw(len(self.space.rows)).view(np.intp)

    def _create_step_functions(self, k: int) -> tuple[_AssignmentStep, _UpdateStep]:
        """Return the assignment and update steps for one run. They may share mutable state."""
        space = self.space
        if isinstance(space, PointSpace) and space.rows.size * k >= _MIN_HAMERLY_WORK:
            stepper = HamerlyStepper(space, self._assigner, k)
            return stepper.assign_points, stepper.compute_centroids

        def assign_points(centroids: FloatArray) -> Assignment:
            codes, squared_distances = space.assign_points(centroids)
            return Assignment(
                codes, np.bincount(codes, minlength=k), float(squared_distances.sum())
            )

        return assign_points, space.compute_centroids

    def _to_coordinates(self, centroids: FloatArray) -> FloatArray | None:
        """Convert centroids to the coordinates of the input, or to None on distances."""
        return centroids + self.space.origin if isinstance(self.space, PointSpace) else None

    def _validate_centroids(self, values: ArrayLike | None) -> FloatArray:
        """Validate initial centroids (k, dim), and return them relative to the space's origin."""
        if not isinstance(self.space, PointSpace):
            raise InputError(
                "centres requires coordinates, and there are only distances; pass seeds or codes."
            )
        centroids = as_points(values)
        dim = len(self.space.origin)
        if centroids.shape[1] != dim:
            raise InputError(
                f"centres has {centroids.shape[1]} columns, but the points have {dim}."
            )
        return centroids - self.space.origin

    def _validate_indices(self, values: ArrayLike, name: str) -> IntArray:
        """Return a copy of `values` as a non-empty 1D array of integers from 0 to n − 1."""
        indices = as_array(values, name)
        n = len(self.space.rows)
        is_integer_vector = indices.ndim == 1 and indices.size and indices.dtype.kind in "iu"
        if not is_integer_vector or indices.min() < 0 or indices.max() >= n:
            raise InputError(f"{name} must be integers from 0 to {n - 1}, not {indices}.")
        return indices.astype(np.intp)


def _refill_empty_clusters(codes: IntArray, squared_distances: FloatArray, sizes: IntArray) -> int:
    """Move one point into each empty cluster, and return the number of clusters refilled.

    `codes` (n,) and `sizes` (k,) are modified in place. `squared_distances` (n,) holds each
    point's squared distance to its centroid.
    """
    refilled_count = 0
    for empty_code in np.flatnonzero(sizes == 0):
        eligible_distances = np.where(sizes[codes] > 1, squared_distances, 0.0)
        farthest_index = eligible_distances.argmax()
        if eligible_distances[farthest_index] <= 0:
            break
        sizes[codes[farthest_index]] -= 1
        codes[farthest_index] = empty_code
        sizes[empty_code] = 1
        refilled_count += 1
    return refilled_count


def run_to_convergence(
    clustering: Clustering, *, progress: ProgressCallback | None = None
) -> IntArray:
    """Return the final codes (n,) of Lloyd's algorithm, initialized with `clustering.codes`."""
    return Lloyd(clustering).run(codes=clustering.codes, watch=NO_INDICES, progress=progress).codes
