"""The optimal clustering for a given k, with a proof or a lower bound."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wgk.certification.answer import Answer, AnswerCallback
from wgk.certification.bounds.branch_and_bound import BRANCH_AND_BOUND_KEY
from wgk.certification.bounds.state import WORK_PER_EFFORT
from wgk.certification.feature_scale import warn_about_dominant_feature
from wgk.certification.range_clustering import find_finest_separable_clustering
from wgk.certification.report import MIN_SEARCH_EFFORT, Report, certify, validate_effort
from wgk.core.arguments import as_clustering, check_clustering
from wgk.core.clustering import Clustering
from wgk.core.limits import MAX_CLUSTERS, check_limit
from wgk.core.validation import ProgressCallback, as_positive_int
from wgk.kmeans.restarts import run_restarts

_DISTINCT_SAMPLE_SIZE = 1000  # These first rows usually show that there are k distinct points.


def find_initial_clustering(data: Clustering, k: int, effort: float = 1.0) -> Clustering:
    """Return the wide-gap clustering into `k` if there is one, and else the best k-means restart.

    The labels of `data` are ignored. Fewer than `k` distinct points raise an `InputError`.
    """
    separable_clustering = find_finest_separable_clustering(data, k, "variational")
    if separable_clustering.k == k:
        return separable_clustering
    return run_restarts(data, k, max(effort, MIN_SEARCH_EFFORT) * WORK_PER_EFFORT)


def prepare_optimum_search(clustering: Clustering, k: int) -> Report:
    """Return a report whose `answer` searches for the optimum of this data in `k` clusters.

    The search starts from `clustering` if that has `k` clusters. `k` is reduced to the number of
    distinct points, because further centroids cannot lower the inertia.
    """
    if k == clustering.k:
        return certify(clustering)
    rows = clustering.coordinates if clustering.distances is None else clustering.distances
    if len(np.unique(rows[:_DISTINCT_SAMPLE_SIZE], axis=0)) < k:
        k = min(k, len(np.unique(rows, axis=0)))
    return certify(find_initial_clustering(clustering, k))


class _CacheEntry(NamedTuple):
    effort: float
    answer: Answer


class OptimumCache:
    """The results of `prepare_optimum_search` on one data set, by k. Threads may share it."""

    def __init__(self, clustering: Clustering) -> None:
        self.clustering = clustering
        self._entries: dict[int, _CacheEntry] = {}

    def get_cached_answer(self, k: int) -> Answer | None:
        """Return the answer for `k` with the highest effort so far, or None."""
        return self._entries[k].answer if k in self._entries else None

    def compute_answer(self, k: int, effort: float, watch: AnswerCallback | None = None) -> Answer:
        """Return an answer whose `best` is proven optimal, or was sought with at least `effort`."""
        entry = self._entries.get(k)
        if entry and (entry.effort >= effort or entry.answer.is_best_proven):
            return entry.answer
        answer = prepare_optimum_search(self.clustering, k).answer(effort, watch)
        entry = self._entries.get(k)  # Another thread may have stored a higher effort meanwhile.
        if entry is None or effort > entry.effort:
            self._entries[k] = _CacheEntry(effort, answer)
        return answer


def best_clustering(
    data: ArrayLike | Clustering,
    k: int,
    *,
    metric: str = "euclidean",
    effort: float = 1.0,
    watch: AnswerCallback | None = None,
) -> Report:
    """Search for the clustering into `k` clusters with the lowest inertia, and bound the optimum.

    Parameters
    ----------
    data : array of shape (n, dim), or Clustering
        The points. Any labels are ignored.
    k : int
        The number of clusters.
    metric : {"euclidean", "precomputed"}
        With "precomputed", `data` is a distance matrix of shape (n, n).
    effort : float
        As in `certify`: 1 is about ten seconds of one core at worst.
    watch : callable, optional
        As in `Report.answer`.

    Returns
    -------
    Report
        Its `clustering` is the best one found, and its answer is already computed.

    Examples
    --------
    >>> import wgk
    >>> report = wgk.best_clustering([0, 2, 4, 5, 7, 9], 2)
    >>> report.clustering.labels.tolist(), round(report.lower_bound, 6)
    ([0, 0, 0, 1, 1, 1], 16.0)
    """
    table = data
    data = as_clustering(table, metric)
    warn_about_dominant_feature(table, data)
    check_limit(as_positive_int(k, "k"), MAX_CLUSTERS, "clusters")
    report = certify(find_initial_clustering(data, k, validate_effort(effort)), effort=effort)
    report.answer(watch=watch)
    return report.certify_best()


@dataclass(frozen=True, eq=False)
class IdealKMeansResult:
    """The result of `ideal_kmeans`.

    Attributes
    ----------
    clustering : Clustering
        The clustering with the lowest inertia found.
    how : {"proof", "search", "best found"}
        Whether it is proven optimal, shown optimal by branch and bound, or only the best found.
    proof : str or None
        The key in `METHODS` of the proof, if `how` is "proof".
    lower_bound : float
        A lower bound on the inertia of every clustering of this data into k clusters.

    Examples
    --------
    >>> import wgk
    >>> wgk.ideal_kmeans(wgk.Clustering([0, 1, 9, 10], [0, 0, 1, 1])).proof
    'variational'
    """

    clustering: Clustering
    how: Literal["proof", "search", "best found"]
    proof: str | None
    lower_bound: float


def ideal_kmeans(
    c: Clustering, progress: ProgressCallback | None = None, *, effort: float = 1.0
) -> IdealKMeansResult:
    """Search for the optimal clustering of the data of `c`, into as many clusters as `c` has.

    Parameters
    ----------
    c : Clustering
        The data and k. Its labels are only the initial solution.
    progress : callable, optional
        Receives the fraction of the effort used, and may raise to interrupt.
    effort : float
        As in `certify`: 1 is about ten seconds of one core at worst.

    Returns
    -------
    IdealKMeansResult
        With `clustering`, `how`, `proof` and `lower_bound`.

    Examples
    --------
    >>> import wgk
    >>> result = wgk.ideal_kmeans(wgk.Clustering([0, 1, 2, 9, 10], [0, 0, 1, 1, 1]))
    >>> result.clustering.labels.tolist(), result.how
    ([0, 0, 0, 1, 1], 'proof')
    """
    check_clustering(c, "ideal_kmeans")
    answer = certify(c).answer(effort, lambda interim: progress and progress(interim.progress))
    if not answer.is_best_proven:
        return IdealKMeansResult(answer.best, "best found", None, answer.lower_bound)
    if answer.method == BRANCH_AND_BOUND_KEY:
        return IdealKMeansResult(answer.best, "search", None, answer.lower_bound)
    return IdealKMeansResult(answer.best, "proof", answer.method, answer.lower_bound)
