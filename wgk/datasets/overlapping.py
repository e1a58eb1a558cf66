"""Hard test sets: overlapping clusters, labelled with the proven k-means optimum."""

from collections.abc import Sequence

import numpy as np

from wgk.certification.optimum import best_clustering
from wgk.certification.report import Report
from wgk.core.arguments import check_clustering
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.limits import check_limit
from wgk.core.validation import FloatArray, ProgressCallback, Seed, as_positive_int, as_random_state

# Beyond these sizes, the lower bounds rarely prove optimality.
MAX_OVERLAPPING_POINTS = 5000
MAX_OVERLAPPING_DIM = 6
MAX_OVERLAPPING_CLUSTERS = 20
_MAX_SPACING = 1000
_MAX_ATTEMPTS = 8  # Each attempt draws a new data set, and gets the full `effort`.


def make_overlapping(
    sizes: Sequence[int] = (50, 50, 50),
    dim: int = 2,
    spacing: float = 3.0,
    rng: Seed = None,
    *,
    shuffle: bool = False,
    effort: float = 1.0,
    progress: ProgressCallback | None = None,
) -> Report:
    """Generate overlapping Gaussian blobs, labelled with the proven optimal clustering.

    The clusters have no wide gap, so methods such as single linkage fail on these data sets.

    Parameters
    ----------
    sizes : sequence of int, default (50, 50, 50)
        The number of points drawn for each blob: up to 20 blobs, and 5,000 points in total. The
        labels are the optimum, not the blob of origin, so the cluster sizes can differ from these.
    dim : int, default 2
        The number of coordinates, up to 6.
    spacing : float, default 3
        The distance from each blob's mean to the nearest other, in standard deviations.
    rng : int, numpy.random.Generator or None
        The same seed gives the same data set.
    shuffle : bool, default False
        Whether the rows are in random order instead of grouped by blob.
    effort : float, default 1
        As in `certify`, for each of up to eight attempts. Unproven data sets are discarded.
    progress : callable, optional
        Called with the fraction completed. It may raise to cancel.

    Returns
    -------
    Report
        Its `clustering` is the data set, and `certificate()` returns the proof.

    Examples
    --------
    >>> import wgk
    >>> report = wgk.make_overlapping((10, 10), rng=0)
    >>> report.clustering.n, report.optimal
    (20, True)
    """
    blob_sizes = [as_positive_int(size, f"sizes[{index}]") for index, size in enumerate(sizes)]
    k = len(blob_sizes)
    n = sum(blob_sizes)
    if k < 2:
        raise InputError(f"sizes must have two or more entries, not {blob_sizes}.")
    check_limit(k, MAX_OVERLAPPING_CLUSTERS, "overlapping clusters")
    check_limit(n, MAX_OVERLAPPING_POINTS, "points for overlapping clusters")
    check_limit(
        as_positive_int(dim, "dim"), MAX_OVERLAPPING_DIM, "columns for overlapping clusters"
    )
    if not 0 <= spacing <= _MAX_SPACING:
        raise InputError(
            f"spacing must be from 0 to {_MAX_SPACING} standard deviations, not {spacing}."
        )
    random_state = as_random_state(rng)
    for _ in range(_MAX_ATTEMPTS):
        means = spacing * _sample_adjacent_means(k, dim, random_state)
        points = means.repeat(blob_sizes, axis=0) + random_state.standard_normal((n, dim))
        if shuffle:
            points = random_state.permutation(points)
        report = best_clustering(
            points, k, effort=effort, watch=lambda answer: progress and progress(answer.progress)
        )
        if report.answer().is_best_proven:
            return report
    raise InputError(
        f"None of {_MAX_ATTEMPTS} data sets could be proven optimal with spacing={spacing:g} and "
        f"effort={effort:g}. Increase spacing or effort, or use fewer points or columns."
    )


def _sample_adjacent_means(k: int, dim: int, random_state: np.random.RandomState) -> FloatArray:
    """Sample positions (k, dim), each at distance 1 from its nearest neighbor."""
    means = np.zeros((1, dim))
    while len(means) < k:
        direction = random_state.standard_normal(dim)
        candidate = means[random_state.randint(len(means))] + direction / np.linalg.norm(direction)
        if np.linalg.norm(means - candidate, axis=1).min() > 1 - 1e-9:
            means = np.vstack([means, candidate])
    return means


def shuffled(c: Clustering, rng: Seed = None) -> Clustering:
    """Permute the rows randomly, so that their order does not reveal the labels.

    Parameters
    ----------
    c : Clustering
        Points or distances, with their labels.
    rng : int, numpy.random.Generator or None
        The same seed gives the same order.

    Returns
    -------
    Clustering
        With the same inertia and the same verdicts.

    Examples
    --------
    >>> import wgk
    >>> wgk.shuffled(wgk.Clustering([0, 1, 8, 9], list("aabb")), rng=1).labels.tolist()
    ['b', 'b', 'a', 'a']
    """
    check_clustering(c, "shuffled")
    order = as_random_state(rng).permutation(c.n)
    if c.distances is None:
        return Clustering(c.coordinates[order], c.labels[order])
    return Clustering.from_distances(c.distances[np.ix_(order, order)], c.labels[order])
