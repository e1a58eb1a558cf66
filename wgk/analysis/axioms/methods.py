"""The five clustering methods on which the axioms are tested."""

from dataclasses import dataclass

import numpy as np

from wgk.certification.optimum import ideal_kmeans
from wgk.certification.range_clustering import find_clustering
from wgk.certification.report import QUICK_EFFORT, certify
from wgk.core.assignment import align_codes
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.formatting import format_count
from wgk.core.validation import RELATIVE_TOLERANCE, IntArray
from wgk.kmeans.lloyd import run_to_convergence
from wgk.kmeans.planar_two_means import solve_planar_two_means
from wgk.kmeans.restarts import best_kmeans
from wgk.kmeans.single_linkage import cluster_by_count, cluster_by_threshold

# The keys are the values of the URL parameter `rule`.
METHOD_TITLES = {
    "count": "Single linkage: k clusters",
    "distance": "Single linkage: fixed threshold",
    "share": "Single linkage: relative threshold",
    "kmeans": "k-means",
    "range": "The paper's range clustering",
}
METHOD_DESCRIPTIONS = {
    "count": "Links the closest points first, until k clusters remain.",
    "distance": "Links every two points that are within a fixed distance.",
    "share": "Links every two points that are within this fraction of the largest distance.",
    "kmeans": "Finds the k clusters of lowest inertia.",
    "range": "Finds the most clusters with wide gaps, up to a maximum.",
}


@dataclass(frozen=True, eq=False)
class MethodResult:
    """The output of a clustering method.

    Attributes
    ----------
    data : Clustering
        The input points or distances. Its labels are not part of the result.
    clustering : Clustering or None
        None if no range clustering exists. The labels are integers, which select the colours.
    link_threshold : float or None
        For single linkage, the distance up to which points were linked.
    is_exact : bool
        False if k-means returned a clustering that is not proven optimal.
    """

    data: Clustering
    clustering: Clustering | None
    link_threshold: float | None = None
    is_exact: bool = True

    @property
    def cluster_count(self) -> int:
        """The number of clusters, or 0 if the method has no result."""
        return self.clustering.k if self.clustering else 0

    @property
    def description(self) -> str:
        """The number of clusters, as text."""
        return format_count(self.cluster_count, "cluster") if self.clustering else "no clustering"


@dataclass(frozen=True)
class ClusteringMethod:
    """A clustering method and its parameters.

    Attributes
    ----------
    rule : str
        A key of `METHOD_TITLES`. "count", "distance" and "share" are single linkage with
        Kleinberg's three stopping conditions.
    cluster_count : int
        k, for "count" and "kmeans".
    link_threshold : float
        The longest link, for "distance".
    relative_threshold : float
        The longest link as a fraction of the largest distance, for "share".
    max_clusters : int
        The largest number of clusters, for "range".
    criterion : {"variational", "residual"}
        The separation criterion, for "range".

    Examples
    --------
    >>> data = Clustering.from_unlabelled([0, 1, 5, 6, 20])
    >>> method = ClusteringMethod("distance", link_threshold=2)
    >>> method.cluster_data(data).clustering.sizes.tolist()
    [2, 2, 1]
    >>> ClusteringMethod("share", relative_threshold=0.25).cluster_data(data).description
    '2 clusters'
    """

    rule: str
    cluster_count: int = 3
    link_threshold: float = 1.0
    relative_threshold: float = 0.25
    max_clusters: int = 5
    criterion: str = "variational"

    @property
    def title(self) -> str:
        """The method's name and parameters, as text."""
        return {
            "count": f"Single linkage, stopped at {format_count(self.cluster_count, 'cluster')}",
            "distance": f"Single linkage, up to a distance of {self.link_threshold:.3g}",
            "share": f"Single linkage, up to {self.relative_threshold:.0%} of the largest distance",
            "kmeans": f"k-means, with k = {self.cluster_count}",
            "range": (
                f"The {self.criterion} range clustering, of at most {self.max_clusters} clusters"
            ),
        }[self.rule]

    def cluster_data(self, data: Clustering, *, fast: bool = False) -> MethodResult:
        """Cluster `data`, and number the clusters to agree with its labels where possible.

        With `fast`, k-means computes no lower bound, and also runs from the labels of `data`.
        """
        if self.rule == "kmeans":
            codes, is_exact = _minimize_inertia(data, self.cluster_count, fast)
            return MethodResult(data, _align_labels(data, codes), is_exact=is_exact)
        if self.rule == "range":
            clustering = find_clustering(data, self.max_clusters, self.criterion)
            return MethodResult(data, _align_labels(data, clustering.codes) if clustering else None)

        distances = data.compute_distance_matrix()
        if self.rule == "count":
            codes, threshold = cluster_by_count(distances, self.cluster_count)
        else:
            threshold = self.link_threshold
            if self.rule == "share":
                threshold = self.relative_threshold * float(distances.max())
            codes = cluster_by_threshold(distances, threshold)
        return MethodResult(data, _align_labels(data, codes), threshold)


def _minimize_inertia(data: Clustering, k: int, fast: bool) -> tuple[IntArray, bool]:
    """Return the codes, of shape (n,), with the lowest inertia found, and whether that is optimal.

    On a tie, the codes of `data` are kept.
    """
    if data.k == k and certify(data).instant_proof:
        return data.codes, True

    exact_codes = solve_planar_two_means(data.coordinates) if (k, data.dim) == (2, 2) else None
    if exact_codes is not None:
        candidate_codes = [exact_codes]
    elif fast and data.k == k:
        candidate_codes = [run_to_convergence(data), _run_restarts(data, k)]
    else:
        candidate_codes = [_run_restarts(data, k)]

    incumbent = data if data.k == k else data.relabel(candidate_codes[0])
    for candidate in map(data.relabel, candidate_codes):
        if candidate.k == k and candidate.cost < incumbent.cost * (1 - RELATIVE_TOLERANCE):
            incumbent = candidate

    if exact_codes is not None:
        return incumbent.codes, True
    if fast:
        return incumbent.codes, bool(certify(incumbent).instant_proof)
    optimum = ideal_kmeans(incumbent, effort=QUICK_EFFORT)
    return optimum.clustering.codes, optimum.how in ("proof", "search")


def _run_restarts(data: Clustering, k: int) -> IntArray:
    """Return the codes, of shape (n,), of the best of several k-means runs."""
    try:
        return best_kmeans(data, k).codes
    except InputError:
        # There are fewer than k distinct points, so splitting duplicates gives an inertia of 0.
        return cluster_by_count(data.compute_distance_matrix(), k)[0]


def _align_labels(data: Clustering, codes: IntArray) -> Clustering:
    """Give each new cluster the label of the most similar old one, or else an unused integer."""
    unused_labels = np.setdiff1d(np.arange(data.k + codes.max() + 1), data.names)
    return data.relabel(np.append(data.names, unused_labels)[align_codes(data, codes)])
