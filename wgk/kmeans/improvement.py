"""A heuristic search for a clustering with lower inertia, which disproves optimality."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from wgk.core.assignment import align_codes, iter_distance_differences, relabel_with_derived_names
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.validation import RELATIVE_TOLERANCE, FloatArray, IntArray, ProgressCallback
from wgk.kmeans.lloyd import MAX_ITERATIONS, Lloyd
from wgk.kmeans.local_search import HartiganMove, find_hartigan_move
from wgk.kmeans.restarts import count_runs, estimate_iteration_work, estimate_run_work, run_restarts
from wgk.kmeans.spaces import KernelSpace

# Above this many points, the search stops at the first improvement, and Lloyd's algorithm is
# truncated to _LARGE_DATA_ITERATIONS. Most of its decrease occurs in the first iterations.
_MAX_POINTS_FOR_FULL_SEARCH = 20_000
_LARGE_DATA_ITERATIONS = 6
_LLOYD_WORK_FACTOR = 4  # `Lloyd` at worst, relative to scikit-learn's iteration.


def find_improvement(
    clustering: Clustering, progress: ProgressCallback | None = None, work_limit: float = math.inf
) -> Clustering | None:
    """Return a clustering with the same k and lower inertia, or None if none is found.

    Beyond a few passes over the points, it keeps to `work_limit`, in the units of
    `estimate_iteration_work`.
    """
    best = clustering
    for codes in _iter_candidates(clustering, progress, work_limit):
        candidate = clustering.relabel(codes)
        if candidate.k == clustering.k and candidate.cost < best.cost * (1 - RELATIVE_TOLERANCE):
            best = candidate
            if clustering.n > _MAX_POINTS_FOR_FULL_SEARCH:
                break
    if best is clustering:
        return None
    return relabel_with_derived_names(clustering, align_codes(clustering, best.codes))


def estimate_improvement_work(clustering: Clustering) -> float:
    """Return a `work_limit` that is high enough to cut nothing short in `find_improvement`."""
    return count_runs(clustering, clustering.k) * (
        estimate_run_work(clustering, clustering.k)
        + 2 * MAX_ITERATIONS * estimate_iteration_work(clustering, clustering.k)
    )


def fill_empty_clusters(codes: IntArray, k: int) -> IntArray:
    """Move points from the largest cluster into empty clusters, modifying `codes` (n,) in place.

    This never raises the inertia. It is needed when there are fewer than k distinct points.
    """
    while (sizes := np.bincount(codes, minlength=k)).min() == 0:
        codes[np.argmax(codes == sizes.argmax())] = sizes.argmin()
    return codes


def _iter_candidates(
    clustering: Clustering, progress: ProgressCallback | None, work_limit: float
) -> Iterator[IntArray]:
    """Yield codes (n,) from Lloyd's algorithm, restarts, a merge and split, and a Hartigan move."""
    is_small = clustering.n <= _MAX_POINTS_FOR_FULL_SEARCH
    max_iterations = MAX_ITERATIONS if is_small else _LARGE_DATA_ITERATIONS
    iteration_work = _LLOYD_WORK_FACTOR * estimate_iteration_work(clustering, clustering.k)
    iteration_count = int(np.clip(work_limit / iteration_work, 2, max_iterations))
    for step in islice(Lloyd(clustering).steps(codes=clustering.codes), 2 * iteration_count):
        codes = step.codes
    yield clustering.codes if codes is None else codes

    if estimate_run_work(clustering, clustering.k) <= work_limit:
        yield _restart(clustering, progress, work_limit)
    if clustering.k > 2 and clustering.dim is not None:
        with suppress(InputError):  # The cluster to split has only one distinct point.
            yield _merge_and_split(clustering, work_limit)
    yield _apply_best_hartigan_move(clustering)


def _restart(
    clustering: Clustering, progress: ProgressCallback | None, work_limit: float
) -> IntArray:
    """Return the codes (n,) of the best of several k-means++ runs."""
    try:
        return run_restarts(clustering, clustering.k, work_limit, progress=progress).codes
    except InputError:
        # There are fewer than k distinct points, so each can have a cluster of its own.
        data = clustering.coordinates if clustering.distances is None else clustering.distances
        distinct_indices = np.unique(data, axis=0, return_inverse=True)[1].ravel()
        return fill_empty_clusters(np.minimum(distinct_indices, clustering.k - 1), clustering.k)


def _merge_and_split(clustering: Clustering, work_limit: float) -> IntArray:
    """Merge the two clusters of lowest Ward distance, and bisect the other of highest inertia."""
    sizes = clustering.sizes
    merge_costs = (
        np.outer(sizes, sizes) / np.add.outer(sizes, sizes) * clustering.centroid_distances**2
    )
    np.fill_diagonal(merge_costs, np.inf)
    merged_code, freed_code = divmod(int(merge_costs.argmin()), clustering.k)
    split_code = max(
        set(range(clustering.k)) - {merged_code, freed_code},
        key=lambda code: clustering.geometries[code].inertia,
    )
    codes = np.where(clustering.codes == freed_code, merged_code, clustering.codes)
    bisection = run_restarts(clustering.extract_cluster(split_code), 2, work_limit)
    codes[clustering.member_indices[split_code][bisection.codes == 1]] = freed_code
    return codes


def _apply_best_hartigan_move(clustering: Clustering) -> IntArray:
    """Return the codes (n,) after the single-point move that lowers the inertia most, if any."""
    best_move = HartiganMove(0.0, 0, int(clustering.codes[0]))
    for code, rows, own_distances, squared_distances in _iter_distance_blocks(clustering):
        if clustering.sizes[code] > 1:
            move = find_hartigan_move(
                squared_distances, own_distances, clustering.codes[rows], clustering.sizes
            )
            best_move = min(best_move, move._replace(point_index=int(rows[move.point_index])))
    codes = clustering.codes.copy()
    codes[best_move.point_index] = best_move.target_code
    return codes


def _iter_distance_blocks(
    clustering: Clustering,
) -> Iterator[tuple[int, IntArray, FloatArray, FloatArray]]:
    """Yield squared point-to-centroid distances for blocks of m points of one cluster.

    Each item is the cluster's code, the point indices (m,), the squared distances to their own
    centroid (m,), and those to every centroid (k, m).
    """
    if clustering.distances is not None:
        space = KernelSpace(clustering.distances)
        squared_distances, _ = space.compute_centroids(clustering.codes, clustering.sizes)
        for code, rows in enumerate(clustering.member_indices):
            yield code, rows, squared_distances[code, rows], squared_distances[:, rows]
        return
    for code, rows in enumerate(clustering.member_indices):
        for block, differences in iter_distance_differences(clustering, code):
            own_distances = clustering.geometries[code].squared_norms[block]
            yield code, rows[block], own_distances, differences + own_distances
