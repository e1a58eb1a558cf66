"""Single-pass clustering: incremental k-means (Cluster Shape, §5) and sequential k-means.

Among equally close pairs or centroids, the lowest index wins. With fewer than k distinct points,
some centroids coincide, and the clusters are not perfect balls.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist, pdist

from wgk.core.assignment import find_changed_points
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.limits import MAX_CLUSTERS, check_limit
from wgk.core.validation import (
    FloatArray,
    IntArray,
    ProgressCallback,
    Seed,
    as_generator,
    as_points,
    as_positive_int,
    check_choice,
    exceeds_threshold,
    make_read_only,
)
from wgk.kmeans.spaces import assign_to_nearest

STREAM_ORDERS = {
    "shuffled": "Shuffled",
    "by_cluster": "Cluster by cluster",
    "hostile": "Adversarial",
}

_CHUNK_ROWS = 10_000  # An array is read in chunks of this size, with one progress report each.
_NOMINAL_STREAM_ROWS = 1e6  # Progress on a stream of unknown length reaches 50% at this row.
_MAX_RECORDED_STEPS = 120  # Limits the number of frames in an animation.
# The search for an adversarial order tries this many orders, and streams this many points in all.
_MAX_ADVERSARIAL_ATTEMPTS = 30
_MAX_ADVERSARIAL_POINTS = 10_000


@dataclass(frozen=True, eq=False)
class StreamResult:
    """The result of `incremental_kmeans`.

    Attributes
    ----------
    labels : ndarray of shape (n,), or None for a stream
        The index of each point's nearest centroid.
    centers : ndarray of shape (k, dim)
        The centroids.
    perfect : bool or None
        Whether the clusters are perfect balls. It is None for one cluster, and for a stream that
        can be read only once.

    Examples
    --------
    >>> import wgk
    >>> result = wgk.incremental_kmeans([0, 1, 9, 10], 2)
    >>> result.labels.tolist(), result.perfect
    ([0, 0, 1, 1], True)
    """

    labels: IntArray | None
    centers: FloatArray
    perfect: bool | None

    def __repr__(self) -> str:
        return f"StreamResult(k={len(self.centers)}, perfect={self.perfect})"


@dataclass(frozen=True, eq=False)
class StreamStep:
    """The state of a single-pass algorithm after one point.

    Attributes
    ----------
    centroids : ndarray of shape (min(points read, k), dim)
    weights : ndarray of shape (min(points read, k),)
        The number of points that each centroid represents.
    merged_pair : ndarray of shape (2, dim), or None
        The two centroids that this step merged, if any.
    """

    centroids: FloatArray
    weights: FloatArray
    merged_pair: FloatArray | None


class IncrementalKMeans:
    """Algorithm 1 of the paper: add each point as a centroid, then merge the closest two.

    A centroid is stored as an anchor (one of its points) plus a small shift, so that rounding
    errors do not accumulate far from the origin. Each array has k + 1 rows, of which the last
    holds the newest point.
    """

    def __init__(self, k: int, dim: int) -> None:
        self._k = k
        self._point_count = 0
        self._anchors = np.zeros((k + 1, dim))
        self._shifts = np.zeros((k + 1, dim))
        self._centroids = np.zeros((k + 1, dim))
        self._weights = np.ones(k + 1)
        self._squared_distances = np.full((k + 1, k + 1), np.inf)  # The diagonal stays inf.

    def add_point(self, point: FloatArray) -> FloatArray | None:
        """Add `point` (dim,). Return the two centroids that were merged (2, dim), if any."""
        anchors = self._anchors
        shifts = self._shifts
        weights = self._weights
        new_row = min(self._point_count, self._k)
        anchors[new_row] = point
        self._update_centroid(new_row)
        self._point_count += 1
        if new_row < self._k:
            return None
        target, source = self._select_pair()
        merged_pair: FloatArray = self._centroids.take((target, source), axis=0)
        weights[target] += weights[source]
        offset = anchors[source] - anchors[target] + shifts[source] - shifts[target]
        shifts[target] += offset * (weights[source] / weights[target])
        if source != new_row:  # The new point takes the row that the merge freed.
            anchors[source] = point
            shifts[source] = 0
            weights[source] = 1
            self._update_centroid(source)
        self._update_centroid(target)
        return merged_pair

    def get_state(self, merged_pair: FloatArray | None = None) -> StreamStep:
        """Return a copy of the current centroids and weights."""
        centroid_count = min(self._point_count, self._k)
        return StreamStep(
            make_read_only(self._centroids[:centroid_count].copy()),
            make_read_only(self._weights[:centroid_count].copy()),
            merged_pair,
        )

    def _update_centroid(self, row: int) -> None:
        """Recompute one centroid and its squared distances to the others."""
        self._centroids[row] = self._anchors[row] + self._shifts[row]
        squared_distances = cdist(self._centroids[row : row + 1], self._centroids, "sqeuclidean")[0]
        squared_distances[row] = np.inf
        self._squared_distances[row] = squared_distances
        self._squared_distances[:, row] = squared_distances

    def _select_pair(self) -> tuple[int, int]:
        """Return the rows of the two centroids to merge, in ascending order."""
        return divmod(int(self._squared_distances.argmin()), self._k + 1)


class SequentialKMeans(IncrementalKMeans):
    """Sequential k-means, which always merges the new point into its nearest centroid."""

    def _select_pair(self) -> tuple[int, int]:
        return int(self._squared_distances[-1].argmin()), self._k


def iter_stream_steps(
    points: FloatArray,
    k: int,
    algorithm: type[IncrementalKMeans] = IncrementalKMeans,
    interval: int = 1,
) -> Iterator[StreamStep]:
    """Yield the state after every `interval` rows of `points` (n, dim), and after the last."""
    model = algorithm(k, points.shape[1])
    for point_count, point in enumerate(points, 1):
        merged_pair = model.add_point(point)
        if point_count % interval == 0 or point_count == len(points):
            yield model.get_state(merged_pair)


def incremental_kmeans(
    points: Clustering | ArrayLike | Iterable[ArrayLike] | Callable[[], Iterable[ArrayLike]],
    k: int,
    *,
    progress: ProgressCallback | None = None,
) -> StreamResult:
    """Run incremental k-means in constant memory: one pass to cluster, and one to verify.

    Each point becomes a centroid, and then the closest two centroids are merged. If the data
    consists of perfect balls, this finds them in any order of arrival.

    Parameters
    ----------
    points : array-like of shape (n, dim), Clustering, iterable or callable
        The points, or a stream of rows or of 2D chunks. Verification requires a stream that can
        be read twice: a list, or a function that returns a new iterator.
    k : int
        The number of clusters.
    progress : callable, optional
        Called with the fraction completed. It may raise to cancel.

    Returns
    -------
    StreamResult
        With `centers`; `labels`, unless the input was a stream; and `perfect`, which is whether
        the clusters are perfect balls.

    Examples
    --------
    >>> import wgk
    >>> result = wgk.incremental_kmeans([0, 1, 9, 10], 2)
    >>> result, result.centers.tolist()
    (StreamResult(k=2, perfect=True), [[0.5], [9.5]])
    """
    k = as_positive_int(k, "k")
    check_limit(k, MAX_CLUSTERS, "clusters")
    source: Any = points.coordinates if isinstance(points, Clustering) else points
    point_array = None
    if not _is_stream(source):
        point_array = as_points(source)
        source = np.array_split(point_array, 1 + len(point_array) // _CHUNK_ROWS)

    model = None
    point_count = 0
    dim = 0
    for chunk in _iter_chunks(source):
        if model is None:
            dim = chunk.shape[1]
            model = IncrementalKMeans(k, dim)
        if chunk.shape[1] != dim:
            raise InputError(
                f"A chunk of points has {chunk.shape[1]} columns, but the first chunk had {dim}."
            )
        for point in chunk:
            model.add_point(point)
        point_count += len(chunk)
        if progress:
            total = point_count + _NOMINAL_STREAM_ROWS if point_array is None else len(point_array)
            progress(point_count / total)
    if model is None or point_count < k:
        raise InputError(f"{point_count} points cannot form k={k} clusters.")

    centroids = model.get_state().centroids
    is_perfect = None
    if not isinstance(source, Iterator):
        is_perfect = verify_perfect_balls(_iter_chunks(source), centroids, point_count)
    labels = None
    if point_array is not None:
        labels = make_read_only(assign_to_nearest(point_array, centroids)[0])
    return StreamResult(labels, centroids, is_perfect)


def _is_stream(source: Any) -> bool:
    """Return whether `source` yields rows or chunks, as opposed to being an array of points."""
    if isinstance(source, list | tuple):
        return bool(source) and np.ndim(source[0]) > 1
    is_array = hasattr(source, "__array__") or hasattr(source, "shape")
    return not is_array and (callable(source) or isinstance(source, Iterable))


def _iter_chunks(stream: Any) -> Iterator[FloatArray]:
    """Yield each non-empty row or chunk of `stream` as a validated 2D array."""
    for chunk in filter(np.size, stream() if callable(stream) else stream):
        yield as_points(chunk if np.ndim(chunk) > 1 else [chunk])


def verify_perfect_balls(
    chunks: Iterable[FloatArray], centroids: FloatArray, expected_count: int
) -> bool | None:
    """Algorithm 2 of the paper: test whether `centroids` (k, dim) define perfect balls.

    Return None if k is 1, or if `chunks` does not hold `expected_count` points in all.
    """
    sizes = np.zeros(len(centroids), dtype=int)
    max_radius = 0.0
    # A centroid's coordinate is exact if all its points share it. Otherwise it may be rounded.
    may_be_rounded = np.zeros(centroids.shape, dtype=bool)
    for chunk in chunks:
        codes, squared_distances = assign_to_nearest(chunk, centroids)
        sizes += np.bincount(codes, minlength=len(centroids))
        rows, columns = np.nonzero(chunk != centroids[codes])
        may_be_rounded[codes[rows], columns] = True
        max_radius = max(max_radius, float(np.sqrt(squared_distances.max())))
    if sizes.sum() != expected_count or len(centroids) == 1:
        return None
    # A centroid's error enters the distance twice and the radius four times; 8 adds a reserve.
    error_bound = 8 * float(np.linalg.norm(np.spacing(centroids) * may_be_rounded, axis=1).max())
    min_distance = pdist(centroids).min()
    return bool(sizes.all()) and exceeds_threshold(min_distance, 4 * max_radius, error_bound)


def draw_stream_order(clustering: Clustering, order: str, rng: Seed = 0) -> IntArray:
    """Return the point indices (n,) in the order of arrival named by a key of `STREAM_ORDERS`.

    "hostile" starts with one entire cluster, so that all initial centroids lie in it. Several
    such orders are tried, and the first on which sequential k-means fails is returned.
    """
    check_choice(order, STREAM_ORDERS, "order")
    generator = as_generator(rng)
    n = clustering.n
    indices = generator.permutation(n)
    if order == "shuffled":
        return indices
    if order == "by_cluster":
        return indices[np.argsort(clustering.codes[indices], kind="stable")]
    for attempt in range(max(1, min(_MAX_ADVERSARIAL_ATTEMPTS, _MAX_ADVERSARIAL_POINTS // n))):
        indices = generator.permutation(n)
        is_other_cluster = clustering.codes[indices] != attempt % clustering.k
        indices = indices[np.argsort(is_other_cluster, kind="stable")]
        if n > _MAX_ADVERSARIAL_POINTS:
            break
        points = clustering.coordinates
        (final_step,) = iter_stream_steps(points[indices], clustering.k, SequentialKMeans, n)
        codes, _ = assign_to_nearest(points, final_step.centroids)
        if find_changed_points(clustering, codes).size:
            break
    return indices


@dataclass(frozen=True, eq=False)
class StreamRun:
    """A recording of one pass, for animation.

    Attributes
    ----------
    order : ndarray of shape (n,)
        The point indices in order of arrival.
    steps : tuple of StreamStep
        Evenly spaced states, including the last.
    codes : ndarray of shape (n,)
        The index of each point's nearest final centroid.
    perfect : bool or None
        The result of `verify_perfect_balls`.
    """

    order: IntArray
    steps: tuple[StreamStep, ...]
    codes: IntArray
    perfect: bool | None


def record_stream_run(
    clustering: Clustering,
    order: str,
    algorithm: type[IncrementalKMeans] = IncrementalKMeans,
    *,
    k: int | None = None,
    rng: Seed = 0,
    progress: ProgressCallback | None = None,
) -> StreamRun:
    """Run `algorithm` on the points in the given `order`, a key of `STREAM_ORDERS`.

    `k` is the number of centroids; the default is `clustering.k`.
    """
    indices = draw_stream_order(clustering, order, rng)
    points = clustering.coordinates
    interval = 1 + clustering.n // _MAX_RECORDED_STEPS
    steps = []
    for step in iter_stream_steps(points[indices], k or clustering.k, algorithm, interval):
        steps.append(step)
        if progress:
            progress(step.weights.sum() / clustering.n)
    centroids = steps[-1].centroids
    codes, _ = assign_to_nearest(points, centroids)
    is_perfect = verify_perfect_balls([points], centroids, clustering.n)
    return StreamRun(indices, tuple(steps), codes, is_perfect)
