"""Which initialisations lead k-means to the global minimum, and which to other local minima."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wgk.certification.answer import compute_excess
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError, LimitError
from wgk.core.validation import FloatArray, IntArray, ProgressCallback
from wgk.kmeans.batched import BatchedLloyd, LocalMinimum
from wgk.kmeans.initialization import draw_seeds_for_k

RESTART_COUNT = 100
NEAR_OPTIMAL_EXCESS = 0.01  # A local minimum with at most this relative excess is near-optimal.
COMPARED_METHODS = {
    "random": "Random seeds",
    "kmeans++": "k-means++",
    "greedy": "scikit-learn's seeding",
}

# Work is the size of one assignment step: points × columns × k. These limits keep the restarts
# and the basin map interactive.
_MAX_RESTART_WORK = 1_000_000
_MAX_KERNEL_RESTART_WORK = 10_000_000  # On distances a step is one matrix product, which is faster.
_MAX_BASIN_WORK = 60_000
# The coarsest grid of the basin map has _BASIN_GRID_BUDGET / work cells, within these limits.
_BASIN_GRID_BUDGET = 1e7
_MAX_COARSE_CELLS = 1100
_COARSE_CELLS_PER_AXIS = (2, 80)
_REFINEMENT_LEVELS = 2  # Each level halves the grid spacing along the basin boundaries.
_MIN_FAMILY_AGREEMENT = 0.85  # The fraction of points on which two minima of a family agree.


def group_local_minima(
    minima: Sequence[LocalMinimum], indices: IntArray, lowest_inertia: float, max_families: int
) -> list[tuple[int, ...]]:
    """Group the local minima that a set of runs reached.

    Parameters
    ----------
    minima : sequence of LocalMinimum
    indices : ndarray of int, any shape
        For each run, the index in `minima` of its result.
    lowest_inertia : float
        The lowest known inertia for this k.
    max_families : int

    Returns
    -------
    list of tuple of int
        Groups of indices into `minima`, each sorted by decreasing frequency. The first group
        reaches `lowest_inertia` and the second is near-optimal; either may be empty. Up to
        `max_families` families of similar minima follow, and then one group of any others.
    """
    counts = np.bincount(indices.ravel(), minlength=len(minima))
    by_frequency = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    optimal: list[int] = []
    near_optimal: list[int] = []
    families: list[list[int]] = []
    others: list[int] = []
    for index in by_frequency.tolist():
        minimum = minima[index]
        excess = compute_excess(minimum.inertia, lowest_inertia)
        if excess <= NEAR_OPTIMAL_EXCESS:
            (near_optimal if excess else optimal).append(index)
            continue
        for family in families:
            if is_same_family(minima[family[0]], minimum, lowest_inertia):
                family.append(index)
                break
        else:
            if len(families) < max_families:
                families.append([index])
            else:
                others.append(index)
    groups = [optimal, near_optimal, *families]
    if others:
        groups.append(others)
    return [tuple(group) for group in groups]


def is_same_family(
    representative: LocalMinimum, candidate: LocalMinimum, lowest_inertia: float
) -> bool:
    """Return whether `candidate` has nearly the labels and the inertia of `representative`.

    The inertias may differ by a quarter of the representative's distance from `lowest_inertia`.
    """
    k = max(representative.codes.max(), candidate.codes.max()) + 1
    pair_codes = representative.codes * k + candidate.codes
    contingency = np.bincount(pair_codes, minlength=k * k).reshape(k, k)
    agreement_count = min(contingency.max(axis=0).sum(), contingency.max(axis=1).sum())
    inertia_tolerance = (representative.inertia - lowest_inertia) / 4
    return bool(
        abs(representative.inertia - candidate.inertia) <= inertia_tolerance
        and agreement_count >= _MIN_FAMILY_AGREEMENT * len(representative.codes)
    )


@dataclass(frozen=True, eq=False)
class RestartResults:
    """The results of `RESTART_COUNT` runs for each seeding method.

    Attributes
    ----------
    seeds : mapping of str to ndarray of shape (RESTART_COUNT, k)
        The row indices of each run's seeds, by method.
    minimum_indices : mapping of str to ndarray of shape (RESTART_COUNT,)
        The index in `minima` of each run's result, by method.
    minima : list of LocalMinimum
    """

    seeds: Mapping[str, IntArray]
    minimum_indices: Mapping[str, IntArray]
    minima: list[LocalMinimum]


def draw_restart_seeds(clustering: Clustering, k: int) -> dict[str, IntArray]:
    """Draw seeds of shape (RESTART_COUNT, k) with each of `COMPARED_METHODS`, reproducibly.

    Greedy k-means++ needs coordinates, and is omitted for a distance matrix.
    """
    methods = [method for method in COMPARED_METHODS if clustering.dim or method != "greedy"]
    return {method: draw_seeds_for_k(clustering, k, method, RESTART_COUNT, 0) for method in methods}


def run_restarts(
    clustering: Clustering, k: int, progress: ProgressCallback | None = None
) -> RestartResults:
    """Run k-means to convergence from the seeds of `draw_restart_seeds`."""
    max_work = _MAX_RESTART_WORK if clustering.dim else _MAX_KERNEL_RESTART_WORK
    _check_work_limit(_estimate_work(clustering, k), max_work, f"{RESTART_COUNT} restarts")
    seeds = draw_restart_seeds(clustering, k)
    lloyd = BatchedLloyd(clustering)
    indices = lloyd.run_from_seeds(np.vstack(list(seeds.values())), progress)
    indices_by_method = dict(zip(seeds, indices.reshape(-1, RESTART_COUNT), strict=True))
    return RestartResults(seeds, indices_by_method, lloyd.local_minima)


@dataclass(frozen=True, eq=False)
class BasinMap:
    """Basins of attraction: the result of k-means for each initial position of one centroid.

    Attributes
    ----------
    xs : ndarray of shape (n_columns,)
    ys : ndarray of shape (n_rows,)
    minimum_indices : ndarray of shape (n_rows, n_columns)
        The index in `minima` of the result from `(xs[column], ys[row])`.
    is_evaluated : ndarray of bool, shape (n_rows, n_columns)
        Where k-means was run. Other entries are copied from neighbours that all agree.
    minima : list of LocalMinimum
    """

    xs: FloatArray
    ys: FloatArray
    minimum_indices: IntArray
    is_evaluated: np.ndarray
    minima: list[LocalMinimum]


def compute_basin_map(
    clustering: Clustering,
    centroids: FloatArray,
    centroid_index: int,
    axes: FloatArray,
    corners: FloatArray,
    progress: ProgressCallback | None = None,
) -> BasinMap:
    """Run k-means on an adaptive grid of initial positions for one centroid.

    Parameters
    ----------
    clustering : Clustering
    centroids : ndarray of shape (k, dim)
        The initial centroids.
    centroid_index : int
        The centroid whose position varies. Its component orthogonal to `axes` is kept.
    axes : ndarray of shape (dim, 2)
        Orthonormal axes of the plane in which it varies.
    corners : ndarray of shape (2, 2)
        Two opposite corners of the rectangle to cover, in that plane.
    progress : callable, optional
    """
    if clustering.dim is None or axes.shape[1] != 2:
        raise InputError("The basin map needs points with coordinates, shown in two dimensions.")
    work = _estimate_work(clustering, len(centroids))
    _check_work_limit(work, _MAX_BASIN_WORK, "the basin map")
    stride = 2**_REFINEMENT_LEVELS
    xs, ys = _build_grid_axes(corners, min(_BASIN_GRID_BUDGET / work, _MAX_COARSE_CELLS), stride)
    positions = np.stack(np.meshgrid(xs, ys), axis=2)
    indices = np.zeros(positions.shape[:2], dtype=np.intp)
    is_evaluated = np.zeros(positions.shape[:2], dtype=bool)
    is_ambiguous = np.ones_like(is_evaluated[::stride, ::stride])
    lloyd = BatchedLloyd(clustering)
    while stride:
        level = np.s_[::stride, ::stride]
        is_pending = is_ambiguous & ~is_evaluated[level]
        offsets = positions[level][is_pending] - centroids[centroid_index] @ axes
        initial_centroids = np.repeat(centroids[None], len(offsets), axis=0)
        initial_centroids[:, centroid_index] += offsets @ axes.T
        indices[level][is_pending] = lloyd.run_from_centroids(initial_centroids, progress)
        is_evaluated[level][is_pending] = True
        stride //= 2
        if stride:
            indices[::stride, ::stride], is_ambiguous = _upsample_grid(indices[level])
    return BasinMap(xs, ys, indices, is_evaluated, lloyd.local_minima)


def _build_grid_axes(
    corners: FloatArray, cell_count: float, subdivisions: int
) -> tuple[FloatArray, FloatArray]:
    """Cover the rectangle with about `cell_count` square cells, each subdivided along both axes."""
    low = corners.min(axis=0)
    high = corners.max(axis=0)
    if not (high > low).all():
        raise InputError(f"corners must span a rectangle with an area, got {corners.tolist()}.")
    cell_size = np.sqrt((high - low).prod() / cell_count)
    cell_counts = np.ceil((high - low) / cell_size).astype(int).clip(*_COARSE_CELLS_PER_AXIS)
    xs, ys = map(np.linspace, low, high, subdivisions * cell_counts + 1, strict=True)
    return xs, ys


def _upsample_grid(grid: IntArray) -> tuple[IntArray, np.ndarray]:
    """Halve the spacing of a grid of shape (n_rows, n_columns).

    Returns two arrays of shape (2 n_rows - 1, 2 n_columns - 1): the value of a neighbouring coarse
    node, and whether the neighbouring coarse nodes disagree.
    """
    rows, columns = (np.arange(2 * size - 1) for size in grid.shape)
    neighbors = np.array(
        [
            grid[np.ix_((rows + row_offset) // 2, (columns + column_offset) // 2)]
            for row_offset in (0, 1)
            for column_offset in (0, 1)
        ]
    )
    return neighbors[0], (neighbors != neighbors[0]).any(axis=0)


def _estimate_work(clustering: Clustering, k: int) -> int:
    """Return points × columns × k. A distance matrix has one column for each point."""
    return clustering.n * (clustering.dim or clustering.n) * k


def _check_work_limit(work: int, max_work: int, task_name: str) -> None:
    if work > max_work:
        raise LimitError(
            f"There is too much data for {task_name}: points × columns × k is {work:,}, and the"
            f" limit is {max_work:,}."
        )
