"""The gap: the exact minimum distance between points of different clusters."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wgk.core.closest_pairs import (
    MAX_BRUTE_FORCE_PAIRS,
    MAX_TREE_DIM,
    build_kd_tree,
    check_pair_work,
    find_closest_pair_across_groups,
    find_closest_pair_between,
    select_distinct_rows,
)
from wgk.core.geometry import ClusterGeometry
from wgk.core.validation import FloatArray, IntArray

# From this many clusters, in high dimensions, bounding balls exclude few pairs of clusters.
_MIN_CLUSTERS_FOR_PROJECTION = 15
# Up to this mean cluster size, one search of all points is about ten times as fast per pair of
# points as a search of each pair of clusters. It is used if over a tenth of the pairs remain.
_MAX_MEAN_SIZE_FOR_GLOBAL_SEARCH = 128
_MIN_FRACTION_FOR_GLOBAL_SEARCH = 0.1
_FRONT_POINT_COUNT = 40  # Points per cluster that give the initial upper bound on the gap.
_PAIRS_PER_TREE_POINT = 50  # A k-d tree search costs about this many distances per point.
_ROUNDING_TOLERANCE = 1e-12  # Bounds are relaxed by this fraction of the extent of two clusters.
# Offsets from a centroid have a rounding error of about 1e-16 of the radius. A gap below this
# fraction of the radius is therefore recomputed from the original coordinates.
_MIN_RELATIVE_GAP = 1e-8

type _OffsetFunction = Callable[..., FloatArray]  # `Clustering.compute_centroid_offsets`.


class GapPair(NamedTuple):
    """Two points of different clusters. Each index is relative to its cluster's points."""

    distance: float
    first_cluster: int
    first_index: int
    second_cluster: int
    second_index: int


class _ClusterPairSearch:
    """Closest-pair search between two clusters, pruned by projection onto the centroid axis.

    `centroid_offset`, of shape (dim,), is the vector from the first centroid to the second.
    """

    def __init__(
        self,
        geometries: Sequence[ClusterGeometry],
        first_code: int,
        second_code: int,
        centroid_offset: FloatArray,
    ) -> None:
        self._first_code = first_code
        self._second_code = second_code
        self._first = geometries[first_code]
        self._second = geometries[second_code]
        self._centroid_offset = centroid_offset
        distance = float(np.linalg.norm(centroid_offset))
        axis = centroid_offset / distance if distance else np.eye(len(centroid_offset))[0]
        self._first_projections = self._first.offsets @ axis
        self._second_projections = self._second.offsets @ axis + distance
        extent = distance + self._first.radius + self._second.radius
        self._tolerance = _ROUNDING_TOLERANCE * extent

    def search_subsets(self, first_indices: IntArray, second_indices: IntArray) -> GapPair:
        """Find the closest pair among the given points of each cluster."""
        if not first_indices.size or not second_indices.size:
            return self._make_pair(np.inf, 0, 0)
        distance, row, column = find_closest_pair_between(
            self._first.offsets[first_indices],
            self._second.offsets[second_indices] + self._centroid_offset,
        )
        return self._make_pair(distance, first_indices[row], second_indices[column])

    def search_fronts(self) -> GapPair:
        """Find an upper bound on the gap, from the points that project nearest to each other."""
        count = min(_FRONT_POINT_COUNT, len(self._first_projections), len(self._second_projections))
        return self.search_subsets(
            np.argpartition(-self._first_projections, count - 1)[:count],
            np.argpartition(self._second_projections, count - 1)[:count],
        )

    def select_candidates(self, max_distance: float) -> tuple[IntArray, IntArray]:
        """Return each cluster's distinct points that could be in a pair within `max_distance`."""
        max_distance += self._tolerance
        is_first_near = self._first_projections > self._second_projections.min() - max_distance
        is_second_near = self._second_projections < self._first_projections.max() + max_distance
        first_indices = np.flatnonzero(is_first_near)
        second_indices = np.flatnonzero(is_second_near)
        if len(first_indices) * len(second_indices) <= MAX_BRUTE_FORCE_PAIRS:
            return first_indices, second_indices
        first_rows, second_rows = self._first.distinct_rows, self._second.distinct_rows
        return first_rows[is_first_near[first_rows]], second_rows[is_second_near[second_rows]]

    def search_tree(self, second_indices: IntArray, best_pair: GapPair) -> GapPair:
        """Improve `best_pair` by querying the first cluster's k-d tree with the given points."""
        # The batches grow geometrically, and each one tightens the search radius for the next.
        for batch in np.split(second_indices, [128, 2048, 32768]):
            if batch.size and best_pair.distance > 0:
                distances, neighbors = self._first.tree.query(
                    self._second.offsets[batch] + self._centroid_offset,
                    distance_upper_bound=best_pair.distance,
                )
                nearest = int(distances.argmin())
                if distances[nearest] < best_pair.distance:
                    first_index = self._first.distinct_rows[neighbors[nearest]]
                    best_pair = self._make_pair(distances[nearest], first_index, batch[nearest])
        return best_pair

    def _make_pair(self, distance: float, first_index: int, second_index: int) -> GapPair:
        return GapPair(
            float(distance),
            self._first_code,
            int(first_index),
            self._second_code,
            int(second_index),
        )


def find_gap_pair(
    geometries: Sequence[ClusterGeometry],
    compute_offsets: _OffsetFunction,
    centroid_distances: FloatArray,
    get_cluster_points: Callable[[int], FloatArray],
) -> GapPair:
    """Find the closest two points of different clusters.

    Parameters
    ----------
    geometries : sequence of k ClusterGeometry
    compute_offsets : callable
        Returns the vectors from one centroid to each centroid, or to a given one.
    centroid_distances : ndarray of shape (k, k)
    get_cluster_points : callable
        Returns the coordinates of the cluster with a given code. Most searches never call it.
    """
    lower_bounds = _compute_lower_bounds(geometries, compute_offsets, centroid_distances)
    if not _should_search_globally(geometries, compute_offsets, lower_bounds):
        pair = _search_cluster_pairs(geometries, compute_offsets, lower_bounds)
        if pair.distance > _MIN_RELATIVE_GAP * max(geometry.radius for geometry in geometries):
            return pair
        first_point = get_cluster_points(pair.first_cluster)[pair.first_index]
        second_point = get_cluster_points(pair.second_cluster)[pair.second_index]
        if np.array_equal(first_point, second_point):
            return pair._replace(distance=0.0)
    return _search_all_points([get_cluster_points(code) for code in range(len(geometries))])


def _has_many_high_dimensional_clusters(geometries: Sequence[ClusterGeometry]) -> bool:
    dim = geometries[0].offsets.shape[1]
    return len(geometries) >= _MIN_CLUSTERS_FOR_PROJECTION and dim > MAX_TREE_DIM


def _compute_lower_bounds(
    geometries: Sequence[ClusterGeometry],
    compute_offsets: _OffsetFunction,
    centroid_distances: FloatArray,
) -> FloatArray:
    """Return lower bounds on the gap between clusters a < b, of shape (k, k); inf for a ≥ b."""
    radii = np.array([geometry.radius for geometry in geometries])
    radius_sums = radii[:, None] + radii
    extents = radius_sums
    if _has_many_high_dimensional_clusters(geometries):
        # A cluster's extent along the axis to another cluster is much smaller than its radius.
        max_projections = np.array(
            [
                (geometry.offsets @ compute_offsets(code).T).max(axis=0)
                for code, geometry in enumerate(geometries)
            ]
        )
        extents = np.divide(
            max_projections + max_projections.T,
            centroid_distances,
            out=radius_sums.copy(),
            where=centroid_distances > 0,
        )
    tolerances = _ROUNDING_TOLERANCE * (centroid_distances + radius_sums)
    lower_bounds = centroid_distances - extents - tolerances
    codes = np.arange(len(geometries))
    lower_bounds[codes[:, None] >= codes] = np.inf
    return lower_bounds


def _should_search_globally(
    geometries: Sequence[ClusterGeometry],
    compute_offsets: _OffsetFunction,
    lower_bounds: FloatArray,
) -> bool:
    """Return whether one search of all points is faster than one per pair of clusters."""
    if not _has_many_high_dimensional_clusters(geometries):
        return False
    sizes = np.array([len(geometry.offsets) for geometry in geometries], dtype=float)
    if sizes.mean() > _MAX_MEAN_SIZE_FOR_GLOBAL_SEARCH:
        return False
    first, second = divmod(int(lower_bounds.argmin()), len(geometries))
    search = _ClusterPairSearch(geometries, first, second, compute_offsets(first, second))
    is_candidate = lower_bounds < search.search_fronts().distance
    min_pair_count = _MIN_FRACTION_FOR_GLOBAL_SEARCH * sizes @ np.isfinite(lower_bounds) @ sizes
    return bool(sizes @ is_candidate @ sizes > min_pair_count)


def _search_all_points(clusters: list[FloatArray]) -> GapPair:
    """Search the original coordinates, which is exact regardless of the clusters' radii."""
    distinct_rows = [select_distinct_rows(cluster) for cluster in clusters]
    points = np.concatenate([clusters[code][rows] for code, rows in enumerate(distinct_rows)])
    sizes = [len(rows) for rows in distinct_rows]
    codes = np.repeat(np.arange(len(sizes)), sizes)
    if points.shape[1] > MAX_TREE_DIM:
        distance, *pair_rows = find_closest_pair_across_groups(points, codes)
    else:
        distance = np.inf
        pair_rows = [0, 0]
        # Two distinct codes differ in some bit, so one search per bit covers every pair.
        for bit in range((len(sizes) - 1).bit_length()):
            tree_rows = np.flatnonzero((codes >> bit) & 1 == 0)
            query_rows = np.flatnonzero((codes >> bit) & 1 == 1)
            tree = build_kd_tree(points[tree_rows])
            # A small first batch gives a search radius for the remaining queries.
            for batch in np.split(query_rows, [128]):
                distances, neighbors = tree.query(points[batch], distance_upper_bound=distance)
                if batch.size and distances[nearest := distances.argmin()] < distance:
                    distance = float(distances[nearest])
                    pair_rows = [tree_rows[neighbors[nearest]], batch[nearest]]
    first_row, second_row = sorted(pair_rows)
    member_indices = np.concatenate(distinct_rows)
    return GapPair(
        distance,
        int(codes[first_row]),
        int(member_indices[first_row]),
        int(codes[second_row]),
        int(member_indices[second_row]),
    )


def _search_cluster_pairs(
    geometries: Sequence[ClusterGeometry],
    compute_offsets: _OffsetFunction,
    lower_bounds: FloatArray,
) -> GapPair:
    """Search pairs of clusters by ascending lower bound, until the bounds exclude the rest."""
    dim = geometries[0].offsets.shape[1]
    best_pair = GapPair(np.inf, 0, 0, 0, 0)
    deferred_cluster_pairs = []
    deferred_pair_count = 0
    for flat_index in np.argsort(lower_bounds, axis=None).tolist():
        first, second = divmod(flat_index, len(geometries))
        if lower_bounds[first, second] >= best_pair.distance or best_pair.distance == 0:
            break
        first_offsets = geometries[first].offsets
        second_offsets = geometries[second].offsets
        if len(first_offsets) * len(second_offsets) * dim <= 3 * MAX_BRUTE_FORCE_PAIRS:
            distance, row, column = find_closest_pair_between(
                first_offsets, second_offsets + compute_offsets(first, second)
            )
            best_pair = min(best_pair, GapPair(distance, first, row, second, column))
            continue
        search = _ClusterPairSearch(geometries, first, second, compute_offsets(first, second))
        best_pair = min(best_pair, search.search_fronts())
        first_indices, second_indices = search.select_candidates(best_pair.distance)
        pair_count = len(first_indices) * len(second_indices)
        if pair_count <= _PAIRS_PER_TREE_POINT * (len(first_offsets) + len(second_offsets)):
            best_pair = min(best_pair, search.search_subsets(first_indices, second_indices))
        elif dim <= MAX_TREE_DIM:
            best_pair = search.search_tree(second_indices, best_pair)
        else:
            # Defer expensive searches, so that the total is checked before any of them runs.
            deferred_cluster_pairs.append((first, second))
            deferred_pair_count += pair_count
            check_pair_work(deferred_pair_count, dim)
    for first, second in deferred_cluster_pairs:
        search = _ClusterPairSearch(geometries, first, second, compute_offsets(first, second))
        candidates = search.select_candidates(best_pair.distance)
        best_pair = min(best_pair, search.search_subsets(*candidates))
    return best_pair
