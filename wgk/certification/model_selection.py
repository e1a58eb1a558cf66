"""Choosing the number of clusters for unlabelled data."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from wgk.certification.answer import Answer
from wgk.certification.feature_scale import warn_about_dominant_feature
from wgk.certification.optimum import best_clustering
from wgk.certification.range_clustering import find_finest_separable_clustering
from wgk.certification.report import validate_effort
from wgk.certification.serialization import format_html
from wgk.certification.wording import describe_optimality
from wgk.core.arguments import as_clustering
from wgk.core.clustering import Clustering
from wgk.core.limits import MAX_CLUSTERS, check_limit
from wgk.core.validation import ProgressCallback, as_positive_int
from wgk.kmeans.restarts import best_kmeans

DEFAULT_K_MAX = 10
_SILHOUETTE_SAMPLE_SIZE = 2000  # The silhouette is quadratic in the number of points.
_MIN_CLUSTER_SAMPLE_SIZE = 20  # So that a small cluster is still represented in the sample.
_REFERENCE_COUNT = 4  # Uniform samples, whose silhouettes show what no structure looks like.
_MAX_REFERENCE_SIZE = 400  # Points. Larger samples have nearly the same silhouette.
_MAX_REFERENCE_DIM = 50  # Principal axes. The narrower ones hardly change the silhouette.
_MIN_SILHOUETTE_RATIO = 1.15  # To the highest reference. It allows for picking the best of all k.
_STRONG_SILHOUETTE = 0.7  # Kaufman and Rousseeuw read a higher value as strong structure.
_MIN_CLEAR_SILHOUETTE = 0.25  # Kaufman and Rousseeuw read a lower value as no real structure.


@dataclass(frozen=True, eq=False)
class KChoice:
    """The result of `choose_k`. It prints as a table, and converts to a DataFrame.

    Attributes
    ----------
    answers : mapping from k to Answer
        The best `clustering` found for each k from 1 up, with its `cost` and `lower_bound`.
    silhouettes : mapping from k to float
        The mean silhouette of each, from −1 to 1. It is undefined for k = 1 and for k = n.

    Examples
    --------
    >>> import wgk
    >>> choice = wgk.choose_k([0, 1, 9, 10], k_max=3)
    >>> list(choice.answers), list(choice.silhouettes), choice.suggested
    ([1, 2, 3], [2, 3], 2)
    """

    answers: Mapping[int, Answer]
    silhouettes: Mapping[int, float]

    @property
    def suggested(self) -> int:
        """The k with the highest silhouette."""
        return max(self.silhouettes, key=self.silhouettes.__getitem__, default=1)

    @cached_property
    def has_clear_structure(self) -> bool:
        """Whether the suggested k has a higher silhouette than it would on uniform noise."""
        if not self.silhouettes:
            return False
        clustering = self.answers[self.suggested].clustering
        score = self.silhouettes[self.suggested]
        return score > _STRONG_SILHOUETTE or score > _compute_silhouette_threshold(clustering)

    def sentence(self) -> str:
        """Return the suggested k and the reason for it, as text."""
        if not self.silhouettes:
            return "There are too few distinct points to compare values of k, so k = 1 is used."
        score = self.silhouettes[self.suggested]
        if not self.has_clear_structure:
            return (
                "The data shows no clear cluster structure: its highest silhouette,"
                f" {score:.2f} at k = {self.suggested}, is what noise would give."
            )
        return (
            f"k = {self.suggested} is suggested, as it has the highest silhouette ({score:.2f})."
            " A proof is about one k, and does not choose it."
        )

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Yield one row of the table for each k."""
        return (
            {
                "k": k,
                "cost": answer.cost,
                "lower_bound": answer.lower_bound,
                "optimal": answer.optimal,
                "silhouette": self.silhouettes.get(k),
            }
            for k, answer in self.answers.items()
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the suggestion and the table as JSON values."""
        return {
            "suggested": self.suggested,
            "has_clear_structure": self.has_clear_structure,
            "rows": list(self),
        }

    def format_rows(self) -> Iterator[list[str]]:
        """Yield the table's header, and then one row of text for each k."""
        yield ["k", "inertia", "lower bound", "silhouette", "result"]
        for k, answer in self.answers.items():
            yield [
                str(k),
                f"{answer.cost:.6g}",
                f"{answer.lower_bound:.6g}",
                f"{self.silhouettes[k]:.3f}" if k in self.silhouettes else "",
                describe_optimality(answer).title,
            ]

    def format_table(self) -> str:
        """Return the table as plain text."""
        row_format = "{:>2} {:>12} {:>12} {:>11}  {}"
        return "\n".join(row_format.format(*row) for row in self.format_rows())

    def __repr__(self) -> str:
        return f"{self.format_table()}\n{self.sentence()}"

    def _repr_html_(self) -> str:
        return format_html([self.sentence()], self.format_rows())


def choose_k(
    data: ArrayLike | Clustering,
    k_max: int = DEFAULT_K_MAX,
    *,
    metric: str = "euclidean",
    effort: float = 1.0,
    progress: ProgressCallback | None = None,
) -> KChoice:
    """Compute the inertia, lower bound and silhouette for each k up to `k_max`, and suggest a k.

    A proof shows that a clustering is optimal for its own k. It does not show which k is right.

    Parameters
    ----------
    data : array of shape (n, dim), or Clustering
        The points. Any labels are ignored.
    k_max : int
        The largest k to try. The table ends earlier if there are fewer distinct points.
    metric : {"euclidean", "precomputed"}
        With "precomputed", `data` is a distance matrix of shape (n, n).
    effort : float
        As in `certify`, but divided among the values of k.
    progress : callable, optional
        Receives the fraction completed, and may raise to interrupt.

    Returns
    -------
    KChoice
        With `answers`, `silhouettes`, `suggested` and `has_clear_structure`. Above 2,000 points,
        silhouettes are estimated from a fixed sample.

    Examples
    --------
    >>> import wgk
    >>> choice = wgk.choose_k([0, 1, 2, 6, 7, 8, 12, 13, 14], k_max=4)
    >>> choice.suggested, choice.answers[3].cost, choice.answers[3].optimal
    (3, 6.0, True)
    """
    table = data
    data = as_clustering(table, metric)
    warn_about_dominant_feature(table, data)
    check_limit(as_positive_int(k_max, "k_max"), MAX_CLUSTERS, "clusters")
    k_max = min(k_max, data.n)
    effort_per_k = validate_effort(effort) / max(k_max - 1, 1)  # k = 1 needs no work.
    answers: dict[int, Answer] = {}

    def report_progress(interim: Answer) -> None:
        if progress:
            progress((len(answers) + interim.progress) / k_max)

    for k in range(1, k_max + 1):
        answers[k] = best_clustering(data, k, effort=effort_per_k, watch=report_progress).answer()
        if answers[k].cost == 0:  # Every distinct point has its own cluster.
            break
    silhouettes = {
        k: compute_mean_silhouette(answer.clustering)
        for k, answer in answers.items()
        if 1 < k < data.n
    }
    return KChoice(answers, silhouettes)


def compute_mean_silhouette(clustering: Clustering) -> float:
    """Return the mean silhouette (Rousseeuw, 1987), on a fixed stratified sample if n is large."""
    from sklearn.metrics import silhouette_samples  # Deferred, because the import is slow.

    proportional_sizes = clustering.sizes * _SILHOUETTE_SAMPLE_SIZE // clustering.n
    sample_sizes = np.minimum(
        clustering.sizes, np.maximum(proportional_sizes, _MIN_CLUSTER_SAMPLE_SIZE)
    )
    rng = np.random.RandomState(0)
    indices = np.concatenate(
        [
            rng.permutation(member_indices)[:size]
            for member_indices, size in zip(clustering.member_indices, sample_sizes, strict=True)
        ]
    )
    codes = np.repeat(np.arange(clustering.k), sample_sizes)
    if clustering.distances is None:
        distances = cdist(clustering.coordinates[indices], clustering.coordinates[indices])
    else:
        distances = clustering.distances[np.ix_(indices, indices)]
    scores = silhouette_samples(distances, codes, metric="precomputed")
    return float(np.average(scores, weights=(clustering.sizes / sample_sizes)[codes]))


def _compute_silhouette_threshold(clustering: Clustering) -> float:
    """Return the silhouette that k-means exceeds only on data with clusters.

    The reference is uniform noise with the same variance along each principal axis, as in the gap
    statistic (Tibshirani, Walther and Hastie, 2001).
    """
    if clustering.distances is not None:
        return _MIN_CLEAR_SILHOUETTE
    rng = np.random.RandomState(0)
    sample_size = min(clustering.n, max(_MAX_REFERENCE_SIZE, 4 * clustering.k))
    sample = clustering.coordinates[rng.permutation(clustering.n)[:sample_size]]
    axis_scales = np.linalg.svd(sample - sample.mean(axis=0), compute_uv=False)[:_MAX_REFERENCE_DIM]
    if not axis_scales.any():  # The sample has missed every point that differs from the rest.
        return _MIN_CLEAR_SILHOUETTE
    references = rng.uniform(size=(_REFERENCE_COUNT, sample_size, len(axis_scales)))
    return _MIN_SILHOUETTE_RATIO * max(
        compute_mean_silhouette(best_kmeans(reference * axis_scales / axis_scales[0], clustering.k))
        for reference in references
    )


@dataclass(frozen=True, eq=False)
class SelectedClustering:
    """A clustering of unlabelled data. `note` explains its k, which `choice` gave if it is set."""

    clustering: Clustering
    note: str
    choice: KChoice | None = None


def cluster_unlabelled(
    data: Clustering, *, effort: float = 1.0, progress: ProgressCallback | None = None
) -> SelectedClustering:
    """Return the wide-gap clustering if there is one, and otherwise that of the suggested k."""
    clustering = find_finest_separable_clustering(data, DEFAULT_K_MAX, "variational")
    if clustering.k > 1:
        note = f"There are no labels, but wide gaps separate the data into k = {clustering.k}."
        return SelectedClustering(clustering, note)
    choice = choose_k(data, effort=effort, progress=progress)
    note = f"There are no labels and no wide gaps. {choice.sentence()}"
    return SelectedClustering(choice.answers[choice.suggested].clustering, note, choice)
