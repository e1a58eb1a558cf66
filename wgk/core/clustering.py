"""Labelled points or distances, and the quantities from which the criteria are computed."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import pdist, squareform

from wgk.core.closest_pairs import MAX_TREE_DIM, check_pair_work
from wgk.core.errors import InputError
from wgk.core.formatting import format_list
from wgk.core.gap import GapPair, find_gap_pair
from wgk.core.geometry import ClusterGeometry
from wgk.core.validation import (
    FloatArray,
    IntArray,
    as_distances,
    as_points,
    check_choice,
    check_matrix_size,
    encode_labels,
    make_read_only,
)

# Up to this k × k × dim, all offsets between centroids are computed at once, in fewer NumPy calls.
_MAX_CACHED_OFFSET_ELEMENTS = 2000


class _Layout(NamedTuple):
    """The shape and position of each cluster.

    A centroid is stored as an anchor (one of the cluster's points) plus a small shift, both of
    shape (k, dim), so that data far from the origin loses no precision.
    """

    geometries: tuple[ClusterGeometry, ...]
    anchors: FloatArray
    shifts: FloatArray


class Clustering:
    """An immutable set of labelled points, with measurements of its clusters.

    Each measurement is computed on first access. Arrays with one entry per cluster follow the
    order of `names`.

    Parameters
    ----------
    points : array-like of shape (n, dim)
        One row per point. A 1D array is n points on a line.
    labels : array-like of shape (n,), or fitted model
        The cluster of each point, as any hashable values. A model supplies its `labels_`.

    Attributes
    ----------
    points : ndarray of shape (n, dim), or None if there are only distances
    distances : ndarray of shape (n, n), or None if there are points
    labels : ndarray of shape (n,)
    names : ndarray of shape (k,)
        The distinct labels, sorted if they are all numbers or all strings.
    codes : ndarray of shape (n,)
        The index in `names` of each point's label.
    n, k : int
        The number of points and of clusters.
    dim : int, or None if there are only distances
    sizes : ndarray of shape (k,)
    centroids : ndarray of shape (k, dim)
    radii : ndarray of shape (k,)
        The distance from each centroid to the farthest point of its cluster.
    cost : float
        The inertia Q: the sum of squared distances from the points to their centroids.
    gap : float
        The minimum distance between points of different clusters.
    sigma : float
        σ, the minimum distance between any two points.
    beta : float
        β = 2Q − (n − k − 1)σ², the square of the residual criterion's threshold.

    Raises
    ------
    InputError
        If a value is missing, masked or not finite, if float64 cannot represent the differences
        between the points, or if the data exceeds a limit.

    Examples
    --------
    >>> import wgk
    >>> clustering = wgk.Clustering([[0, 0], [0, 1], [9, 0], [9, 1]], ["a", "a", "b", "b"])
    >>> clustering
    Clustering(n=4, k=2, dim=2, cost=1)
    >>> clustering.gap, clustering.centroids.tolist()
    (9.0, [[0.0, 0.5], [9.0, 0.5]])
    """

    names: NDArray[Any]
    codes: IntArray
    distances: FloatArray | None = None
    is_weighted = False
    _points: FloatArray | Callable[[], FloatArray] | None = None

    def __init__(self, points: ArrayLike, labels: ArrayLike) -> None:
        point_array = as_points(points)
        names, codes = encode_labels(labels, len(point_array))
        vars(self).update(_points=point_array, names=names, codes=codes)

    @classmethod
    def _from_attributes(cls, **attributes: object) -> Clustering:
        """Create an instance without validation. `attributes` may preset cached properties."""
        clustering = cls.__new__(cls)
        vars(clustering).update(attributes)
        return clustering

    @classmethod
    def _from_validated_data(
        cls, labels: ArrayLike, n: int, **data: FloatArray | None
    ) -> Clustering:
        """Create an instance from `n` labels and already validated `_points` or `distances`."""
        names, codes = encode_labels(labels, n)
        return cls._from_attributes(names=names, codes=codes, **data)

    @classmethod
    def from_distances(cls, matrix: ArrayLike, labels: ArrayLike) -> Clustering:
        """Create a clustering from pairwise distances.

        Parameters
        ----------
        matrix : array-like of shape (n, n) or (n (n − 1) / 2,)
            Symmetric distances, not squared, or their condensed form as from SciPy's `pdist`.
            They need not satisfy the triangle inequality.
        labels : array-like of shape (n,)
            The cluster of each point.

        Returns
        -------
        Clustering
            It has `distances` instead of `points`, and no centroids or radii.

        Examples
        --------
        >>> import wgk
        >>> wgk.Clustering.from_distances([[0, 1, 5], [1, 0, 9], [5, 9, 0]], [0, 0, 1])
        Clustering(n=3, k=2, distances only, cost=0.5)
        """
        distances = as_distances(matrix)
        return cls._from_validated_data(labels, len(distances), distances=distances)

    @classmethod
    def from_unlabelled(cls, data: ArrayLike, metric: str = "euclidean") -> Clustering:
        """Create a single cluster from points, or from distances if `metric` is "precomputed"."""
        check_choice(metric, ("euclidean", "precomputed"), "metric")
        array = as_points(data) if metric == "euclidean" else as_distances(data)
        labels = np.zeros(len(array), dtype=int)
        if metric == "euclidean":
            return cls._from_validated_data(labels, len(array), _points=array)
        return cls._from_validated_data(labels, len(array), distances=array)

    def relabel(self, labels: ArrayLike) -> Clustering:
        """Return the same data with a new label for each point.

        Parameters
        ----------
        labels : array-like of shape (n,)
            The new cluster of each point.

        Returns
        -------
        Clustering

        Examples
        --------
        >>> import wgk
        >>> wgk.Clustering([0, 1, 9], [0, 1, 1]).relabel([0, 0, 1]).cost
        0.5
        """
        return Clustering._from_validated_data(
            labels, self.n, _points=self.points, distances=self.distances
        )

    def renamed(self, names: ArrayLike) -> Clustering:
        """Return the same data with a new label for each cluster. Equal labels merge clusters.

        Parameters
        ----------
        names : array-like of shape (k,)
            The new label for each of `self.names`.

        Returns
        -------
        Clustering

        Examples
        --------
        >>> import wgk
        >>> wgk.Clustering([0, 1, 9], [0, 0, 1]).renamed(["low", "high"]).labels.tolist()
        ['low', 'low', 'high']
        """
        new_names, new_codes = encode_labels(names, self.k)
        return Clustering._from_attributes(
            _points=self.points,
            distances=self.distances,
            names=new_names,
            codes=make_read_only(new_codes[self.codes]),
        )

    def extract_cluster(self, code: int) -> Clustering:
        """Return the cluster with index `code` as a separate clustering."""
        rows = self.member_indices[code]
        if self.distances is None:
            points = make_read_only(self.coordinates[rows])
            return Clustering._from_validated_data(self.labels[rows], len(rows), _points=points)
        distances = make_read_only(self.distances[np.ix_(rows, rows)])
        return Clustering._from_validated_data(self.labels[rows], len(rows), distances=distances)

    def replace_geometries(
        self,
        geometries: Sequence[ClusterGeometry],
        translations: FloatArray,
        compute_points: Callable[[], FloatArray],
    ) -> Clustering:
        """Return a clustering with new `geometries`, its centroids moved by `translations`.

        `translations` has shape (k, dim). `compute_points` returns the new coordinates, and is
        called only when `points` is first accessed.
        """
        _, anchors, shifts = self._layout
        return Clustering._from_attributes(
            names=self.names,
            codes=self.codes,
            member_indices=self.member_indices,
            sizes=self.sizes,
            _points=compute_points,
            _layout=_Layout(tuple(geometries), anchors, shifts + translations),
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"Clustering is immutable; {name} cannot be set.")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"Clustering is immutable; {name} cannot be deleted.")

    def __reduce__(self) -> tuple[Any, ...]:
        if self.distances is None:
            return Clustering, (self.points, self.labels)
        return Clustering.from_distances, (self.distances, self.labels)

    def __repr__(self) -> str:
        dimension = "distances only" if self.dim is None else f"dim={self.dim}"
        return f"Clustering(n={self.n}, k={self.k}, {dimension}, cost={self.cost:.6g})"

    @cached_property
    def points(self) -> FloatArray | None:
        """Shape (n, dim), or None if there are only distances."""
        return make_read_only(self._points()) if callable(self._points) else self._points

    @property
    def coordinates(self) -> FloatArray:
        """Shape (n, dim): `points`, raising `InputError` if there are only distances."""
        if self.points is None:
            raise InputError("This operation needs coordinates, and there are only distances.")
        return self.points

    @cached_property
    def labels(self) -> NDArray[Any]:
        """Shape (n,): the label of each point."""
        return make_read_only(self.names[self.codes])

    @property
    def n(self) -> int:
        """The number of points."""
        return len(self.codes)

    @property
    def k(self) -> int:
        """The number of clusters."""
        return len(self.names)

    @property
    def dim(self) -> int | None:
        """The number of coordinates, or None if there are only distances."""
        return None if self.distances is not None else int(self.centroids.shape[1])

    @cached_property
    def sizes(self) -> IntArray:
        """Shape (k,): the number of points in each cluster."""
        return make_read_only(np.bincount(self.codes))

    @cached_property
    def weights(self) -> FloatArray:
        """Shape (n,): the weight of each point, which is 1 except in a `WeightedClustering`."""
        return make_read_only(np.ones(self.n))

    @cached_property
    def member_indices(self) -> tuple[IntArray, ...]:
        """For each cluster, the ascending indices of its points."""
        # NumPy uses radix sort for a stable sort of uint8.
        order = make_read_only(np.argsort(self.codes.astype(np.uint8), kind="stable"))
        return tuple(np.split(order, self.sizes.cumsum()[:-1]))

    def get_code(self, cluster: object) -> int:
        """Return the index in `names` of the label `cluster`."""
        names = self.names.tolist()
        label = cluster.tolist() if isinstance(cluster, np.generic | np.ndarray) else cluster
        if label in names:
            return int(names.index(label))
        raise InputError(
            f"There is no cluster {label!r}; the labels are {format_list([*map(repr, names)])}."
        )

    @cached_property
    def _layout(self) -> _Layout:
        anchors = self.coordinates[[rows[0] for rows in self.member_indices]]
        shifts = np.empty_like(anchors)
        geometries = []
        for code, rows in enumerate(self.member_indices):
            offsets = _take_rows(self.coordinates, rows)
            offsets -= anchors[code]
            shifts[code] = np.ones(len(rows)) @ offsets / len(rows)
            offsets -= shifts[code]
            geometries.append(ClusterGeometry(offsets, partial(_take_rows, self.coordinates, rows)))
        return _Layout(tuple(geometries), anchors, shifts)

    @property
    def geometries(self) -> tuple[ClusterGeometry, ...]:
        """For each cluster, its points relative to its centroid."""
        return self._layout.geometries

    @cached_property
    def centroids(self) -> FloatArray:
        """Shape (k, dim): the mean of each cluster."""
        return make_read_only(self._layout.anchors + self._layout.shifts)

    @cached_property
    def radii(self) -> FloatArray:
        """Shape (k,): the distance from each centroid to the farthest point of its cluster."""
        return make_read_only(np.array([geometry.radius for geometry in self.geometries]))

    @cached_property
    def centroid_offsets(self) -> FloatArray:
        """Shape (k, k, dim): every `compute_centroid_offsets`. At the limits this takes 1 GB."""
        if self._has_few_offsets:
            _, anchors, shifts = self._layout
            return make_read_only((anchors - anchors[:, None]) + (shifts - shifts[:, None]))
        offsets = np.empty((self.k, *self.centroids.shape))
        for code in range(self.k):
            offsets[code] = self.compute_centroid_offsets(code)
        return make_read_only(offsets)

    @cached_property
    def _has_few_offsets(self) -> bool:
        return self.k * self._layout.anchors.size <= _MAX_CACHED_OFFSET_ELEMENTS

    def compute_centroid_offsets(
        self, code: int, other_codes: int | slice = slice(None)
    ) -> FloatArray:
        """Return the vectors (k, dim) from centroid `code` to each centroid, or (dim,) to one."""
        if self._has_few_offsets:
            return self.centroid_offsets[code, other_codes]
        _, anchors, shifts = self._layout
        offsets: FloatArray = anchors[other_codes] - anchors[code]
        offsets += shifts[other_codes] - shifts[code]
        return offsets

    @cached_property
    def centroid_distances(self) -> FloatArray:
        """Shape (k, k): the distances between centroids."""
        if self._has_few_offsets:
            offsets = self.centroid_offsets
            return make_read_only(np.sqrt(np.einsum("abi,abi->ab", offsets, offsets)))
        rows = map(self.compute_centroid_offsets, range(self.k))
        return make_read_only(np.sqrt([np.einsum("bi,bi->b", row, row) for row in rows]))

    @cached_property
    def cost(self) -> float:
        """The inertia Q: the sum of squared distances from the points to their centroids."""
        if (distances := self.distances) is None:
            return sum(geometry.inertia for geometry in self.geometries)
        blocks = (distances[np.ix_(rows, rows)] for rows in self.member_indices)
        return sum(float(np.vdot(block, block)) / (2 * len(block)) for block in blocks)

    @cached_property
    def gap_pair(self) -> GapPair:
        """The closest two points of different clusters."""
        if self.distances is None:
            return find_gap_pair(
                self.geometries,
                self.compute_centroid_offsets,
                self.centroid_distances,
                lambda code: _take_rows(self.coordinates, self.member_indices[code]),
            )
        between_distances = np.where(self.codes[:, None] < self.codes, self.distances, np.inf)
        first_row, second_row = divmod(int(between_distances.argmin()), self.n)
        first_code = int(self.codes[first_row])
        second_code = int(self.codes[second_row])
        return GapPair(
            float(between_distances[first_row, second_row]),
            first_code,
            int(self.member_indices[first_code].searchsorted(first_row)),
            second_code,
            int(self.member_indices[second_code].searchsorted(second_row)),
        )

    @property
    def closest_pair(self) -> tuple[int, int]:
        """The row indices of the closest two points of different clusters."""
        pair = self.gap_pair
        return (
            int(self.member_indices[pair.first_cluster][pair.first_index]),
            int(self.member_indices[pair.second_cluster][pair.second_index]),
        )

    @cached_property
    def gap(self) -> float:
        """The minimum distance between points of different clusters; inf for one cluster."""
        if self.k == 1 or not isinstance(self._points, np.ndarray):
            return self.gap_pair.distance
        # Recompute from the coordinates, so that duplicate points give exactly 0.
        first_point, second_point = self._points[list(self.closest_pair)]
        return float(np.linalg.norm(first_point - second_point))

    @cached_property
    def min_within_distance(self) -> float:
        """The minimum distance between two points of the same cluster."""
        if self.distances is not None:
            is_within = (self.codes[:, None] == self.codes) & ~np.eye(self.n, dtype=bool)
            return float(self.distances.min(where=is_within, initial=np.inf))
        if (dim := self.centroids.shape[1]) > MAX_TREE_DIM:
            for geometry in self.geometries:
                if len(geometry.distinct_rows) < len(geometry.offsets) and geometry.sigma == 0:
                    return 0.0
            check_pair_work(float(self.sizes @ self.sizes) / 2, dim)
        return min(geometry.sigma for geometry in self.geometries)

    @property
    def sigma(self) -> float:
        """σ, the minimum distance between any two points."""
        return min(self.min_within_distance, self.gap)

    @property
    def beta(self) -> float:
        """β, the square of the residual criterion's threshold."""
        return self.compute_beta(self.sigma)

    def compute_beta(self, sigma: float) -> float:
        """Return β = 2Q − (n − k − 1)σ² for the given σ."""
        return 2 * self.cost - (self.n - self.k - 1) * sigma**2

    def compute_distance_matrix(self) -> FloatArray:
        """Return all pairwise distances, of shape (n, n). The limit is 3,000 points."""
        if self.distances is not None:
            return self.distances
        check_matrix_size(self.n)
        return squareform(pdist(self.coordinates))


def _take_rows(points: FloatArray, rows: IntArray) -> FloatArray:
    return points.take(rows, axis=0)  # Several times as fast as points[rows].
