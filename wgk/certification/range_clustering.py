"""Finding wide-gap clusters in unlabelled data (Wide Gap, Defs. 3, 4, 8 and 9)."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import squareform

from wgk.certification.criteria import CRITERIA
from wgk.core.arguments import as_clustering
from wgk.core.assignment import renumber_by_first_appearance
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError, LimitError
from wgk.core.limits import MAX_CLUSTERS, MAX_MATRIX_POINTS, check_limit
from wgk.core.validation import (
    IntArray,
    Seed,
    as_array,
    as_generator,
    as_positive_int,
    check_choice,
    check_matrix_size,
)
from wgk.kmeans.lloyd import NO_INDICES, Lloyd
from wgk.kmeans.plusplus import SeedingWeights

SEARCHABLE_CRITERIA = ("variational", "residual")
SEARCH_METHODS = {"exact": "Exact search", "kmeans++": "The paper's, on k-means++"}


def find_clustering(
    data: ArrayLike | Clustering,
    k_max: int = 5,
    criterion: str = "variational",
    metric: str = "euclidean",
    *,
    k: int | None = None,
    method: str = "exact",
    rng: Seed = None,
) -> Clustering | None:
    """Find the wide-gap clusters of unlabelled data, and their number.

    This is the range clustering of the Wide Gap paper: the separable clustering with the most
    clusters, up to `k_max`, provided that none of its clusters is separable by itself.

    Parameters
    ----------
    data : array-like of shape (n, dim) or (n, n), or Clustering
        Points, or distances with ``metric="precomputed"``. Any labels are ignored.
    k_max : int, default 5
        The maximum number of clusters.
    criterion : {"variational", "residual"}, default "variational"
        The criterion that a separable clustering satisfies.
    metric : {"euclidean", "precomputed"}, default "euclidean"
        Whether an array holds points or distances.
    k : int, optional
        Search for exactly this many clusters instead, whether or not they split further.
    method : {"exact", "kmeans++"}, default "exact"
        "kmeans++" is the paper's method, which can miss the clustering.
    rng : int, numpy.random.Generator or None
        The source of randomness for "kmeans++".

    Returns
    -------
    Clustering or None
        One cluster means that the data does not split. None means that no solution exists: a
        cluster of the finest separable clustering splits further, or none has `k` clusters.

    Raises
    ------
    InputError
        If the residual search exceeds its limit. It accepts more than 3,000 points only if there
        are at least ``k_max * (2 * dim + 4)`` of them.

    Examples
    --------
    >>> import wgk
    >>> wgk.find_clustering([0, 1, 50, 51, 90, 91]).labels.tolist()
    [0, 0, 1, 1, 2, 2]
    >>> wgk.find_clustering([0, 1, 2, 3, 4, 5]).k
    1
    """
    check_choice(criterion, SEARCHABLE_CRITERIA, "criterion")
    check_choice(method, SEARCH_METHODS, "method")
    k_max = as_positive_int(k_max, "k_max") if k is None else as_positive_int(k, "k")
    check_limit(k_max, MAX_CLUSTERS, "clusters")
    data = as_clustering(data, metric)
    generator = as_generator(rng) if method == "kmeans++" else None
    clustering = find_finest_separable_clustering(data, k_max, criterion, generator)
    if k is not None:
        return clustering if clustering.k == k else None
    return None if find_subclusters(clustering, k_max, criterion, generator) else clustering


def find_finest_separable_clustering(
    data: Clustering, k_max: int, criterion: str, rng: np.random.Generator | None = None
) -> Clustering:
    """Return the separable clustering with the most clusters, up to `k_max`, or a single cluster.

    With `rng`, the candidates come from k-means++ as in the paper, and the search can miss.
    """
    k_max = min(k_max, data.n // 2)
    if k_max > 1:
        if rng:
            candidates = _iter_kmeans_partitions(data, k_max, criterion, rng)
        else:
            candidates = iter_exact_partitions(data, k_max, criterion)
        for codes in candidates:
            if _is_separable(data.relabel(codes), criterion):
                return data.relabel(renumber_by_first_appearance(codes))
    return data.relabel(np.zeros(data.n, dtype=int))


def find_subclusters(
    clustering: Clustering, k_max: int, criterion: str, rng: np.random.Generator | None = None
) -> list[IntArray]:
    """Return the point indices of each part of every cluster that is separable by itself."""
    if not 1 < clustering.k < k_max:
        return []
    max_part_count = k_max - clustering.k + 1
    subclusters = []
    for code, point_indices in enumerate(clustering.member_indices):
        cluster = clustering.extract_cluster(code)
        split = find_finest_separable_clustering(cluster, max_part_count, criterion, rng)
        if split.k > 1:
            subclusters += [point_indices[part] for part in split.member_indices]
    return subclusters


def _is_separable(clustering: Clustering, criterion_name: str) -> bool:
    """Return whether the criterion holds. Past a size limit it raises, as False could be wrong."""
    criterion = CRITERIA[criterion_name]
    if criterion.explain_inapplicability(clustering) or not criterion.may_hold(clustering):
        return False
    # The variational criterion implies the residual one, and does not need σ.
    if criterion_name == "residual" and CRITERIA["variational"].holds(clustering):
        return True
    verdict = criterion(clustering)
    if verdict.holds is None:
        raise LimitError(f"criterion={criterion_name!r} cannot be evaluated. {verdict.reason}")
    return verdict.holds


def iter_exact_partitions(data: Clustering, k_max: int, criterion: str) -> Iterator[IntArray]:
    """Yield, for each k from `k_max` down to 2, the only partition that can be separable."""
    # Farthest-first traversal is exact if every cluster is narrower than the gap. The variational
    # criterion implies that, and the residual one does once some cluster has 2 · dim + 4 points.
    # docs/theory.md has the proof.
    if data.dim is None:
        return _iter_single_linkage_partitions(data, k_max)
    if criterion == "variational" or data.n >= k_max * (2 * data.dim + 4):
        return _iter_farthest_first_partitions(data, k_max)
    description = f"points for a residual search for {k_max} clusters in {data.dim} dimensions"
    check_limit(data.n, MAX_MATRIX_POINTS, description)
    return _iter_single_linkage_partitions(data, k_max)


def _iter_farthest_first_partitions(data: Clustering, k_max: int) -> Iterator[IntArray]:
    seeding_weights = SeedingWeights(data)
    nearest_distances = seeding_weights.compute_rows(np.array([0]))[0]
    codes = np.zeros(data.n, dtype=np.uint8)  # One byte per point, as every partition is stored.
    partitions: list[NDArray[np.uint8]] = []
    while len(partitions) < k_max - 1 and nearest_distances.any():
        new_distances = seeding_weights.compute_rows(nearest_distances.argmax(keepdims=True))[0]
        codes = np.where(new_distances < nearest_distances, np.uint8(len(partitions) + 1), codes)
        np.minimum(nearest_distances, new_distances, out=nearest_distances)
        partitions.append(codes)
    for partition in reversed(partitions):
        yield partition.astype(np.intp)


def _iter_single_linkage_partitions(data: Clustering, k_max: int) -> Iterator[IntArray]:
    from scipy.cluster.hierarchy import fcluster, linkage  # Deferred, because the import is slow.

    dendrogram = linkage(squareform(data.compute_distance_matrix(), checks=False), "single")
    for k in range(k_max, 1, -1):
        yield fcluster(dendrogram, k, "maxclust")


def _iter_kmeans_partitions(
    data: Clustering, k_max: int, criterion: str, rng: np.random.Generator
) -> Iterator[IntArray]:
    """Yield the result of one k-means++ run for each k from `k_max` down to 2."""
    seeding_weights = SeedingWeights(data, residual=criterion == "residual")
    lloyd = Lloyd(data)
    for k in range(k_max, 1, -1):
        yield lloyd.run(seeds=seeding_weights.draw_seeds(k, rng), watch=NO_INDICES).codes


def distances_for(labels: ArrayLike) -> Clustering:
    """Construct distances under which `find_clustering` returns a partition: Kleinberg's richness.

    Parameters
    ----------
    labels : array-like of shape (n,)
        The partition, of at most 3,000 points and with 2 or more in each cluster.

    Returns
    -------
    Clustering
        Its distances are 1 within clusters, and large enough between them for both gap criteria.

    Examples
    --------
    >>> import wgk
    >>> clustering = wgk.distances_for(["a", "b", "b", "a"])
    >>> wgk.find_clustering(clustering.distances, metric="precomputed").labels.tolist()
    [0, 1, 1, 0]
    """
    n = as_array(labels, "labels").size
    check_matrix_size(n)
    partition = Clustering(np.zeros(n), labels)
    if partition.sizes.min() < 2:
        label = partition.names.item(int(partition.sizes.argmin()))
        raise InputError(f"labels has only one point in cluster {label!r}; each needs 2 or more.")
    # With distances of 1 within clusters, 2Q = n − k.
    same_cluster = partition.codes[:, None] == partition.codes
    distances = np.where(same_cluster, 1.0, 2 * np.sqrt(n - partition.k))
    np.fill_diagonal(distances, 0)
    return Clustering.from_distances(distances, labels)
