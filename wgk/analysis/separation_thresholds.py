"""The centroid distances at which fixed clusters meet each criterion, and become optimal.

A distance here is that between the closest two centroids, in radii of the largest cluster.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wgk.certification.criteria import CRITERIA, OPTIMALITY_CRITERIA
from wgk.certification.report import QUICK_EFFORT, Report
from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray, IntArray, ProgressCallback
from wgk.transforms.push import spread, spread_needed

# The boundary of optimality counts as proven if a proof succeeds at this multiple of it. At the
# boundary itself two partitions tie, and the bound methods converge slowly.
PROOF_FACTOR = 1.01
_SEARCH_FACTOR = 1.001  # The search resumes at this multiple of the largest distance refuted.


class OptimalityBoundary(NamedTuple):
    """The distance below which the clusters are not optimal.

    If `is_proven`, they are optimal from ``PROOF_FACTOR * distance`` on. Otherwise a search found
    no partition with lower inertia just above `distance`, and the true boundary may be higher.
    """

    distance: float
    is_proven: bool


def measure_relative_distance(clustering: Clustering) -> float:
    """Return the distance between the closest two centroids, in radii of the largest cluster."""
    distances = clustering.centroid_distances[np.triu_indices(clustering.k, 1)]
    return float(distances.min() / clustering.radii.max())


class SeparationThresholds:
    """Finds and caches the distances that one set of clusters needs, as `spread` moves them.

    Parameters
    ----------
    generate_clustering : callable
        Returns two or more clusters of points, with distinct centroids and a positive largest
        radius. It is called when they are first needed.

    Attributes
    ----------
    criterion_distances : dict of str to float
        The results of `find_criterion_distance` so far.
    proof_distance : float
        The result of `find_proof_distance`, or NaN until it is called.
    boundary : OptimalityBoundary or None
        The latest result of `search_boundary` or `prove_boundary`.

    Examples
    --------
    >>> thresholds = SeparationThresholds(lambda: Clustering([0, 2, 4, 6], [0, 0, 1, 1]))
    >>> boundary = thresholds.prove_boundary()
    >>> round(boundary.distance, 3), boundary.is_proven  # The two-cluster limit, 1 + √3.
    (2.732, True)
    """

    def __init__(self, generate_clustering: Callable[[], Clustering]) -> None:
        self._generate_clustering = generate_clustering
        self.criterion_distances: dict[str, float] = {}
        self.proof_distance = math.nan
        self.boundary: OptimalityBoundary | None = None
        self._searched_boundary: OptimalityBoundary | None = None
        self._final_boundary: OptimalityBoundary | None = None

    @cached_property
    def clustering(self) -> Clustering:
        """The clusters, at any distance."""
        return self._generate_clustering()

    @cached_property
    def _initial_distance(self) -> float:
        return measure_relative_distance(self.clustering)

    @property
    def is_proof_attempted(self) -> bool:
        """Whether `prove_boundary` has finished."""
        return self._final_boundary is not None

    def spread_to(self, distance: float) -> Clustering:
        """Return the clusters at this distance."""
        return spread(self.clustering, distance / self._initial_distance)

    def find_criterion_distance(self, name: str) -> float:
        """Return the distance at which the criterion starts to hold; NaN if it does not apply."""
        if name not in self.criterion_distances:
            if CRITERIA[name].explain_inapplicability(self.clustering):
                distance = math.nan
            else:
                distance = self._initial_distance * spread_needed(self.clustering, name)
            self.criterion_distances[name] = distance
        return self.criterion_distances[name]

    def find_proof_distance(self) -> float:
        """Return the least distance at which any criterion proves the clusters optimal."""
        if math.isnan(self.proof_distance):
            # The dual certificate usually needs least, and then no other root is computed.
            distance = self.find_criterion_distance("dual")
            clustering = self.spread_to(distance)
            for name, criterion in OPTIMALITY_CRITERIA.items():
                if name != "dual" and criterion.holds(clustering):
                    distance = min(distance, self.find_criterion_distance(name))
            self.proof_distance = distance
        return self.proof_distance

    def search_boundary(self, progress: ProgressCallback | None = None) -> OptimalityBoundary:
        """Raise the distance past each better partition, until the search finds no other.

        Clusters that are optimal stay so at every larger distance, so the boundary is one number.
        It is at least the distance at which every point is nearest to its own centroid.
        """
        if self._searched_boundary is None:
            distance = self._raise_distance(self.find_criterion_distance("stable"), progress)
            self._searched_boundary = OptimalityBoundary(distance, False)
            self.boundary = self._final_boundary or self._searched_boundary
        return self._searched_boundary

    def prove_boundary(self, progress: ProgressCallback | None = None) -> OptimalityBoundary:
        """Continue `search_boundary` with the bound methods, at the effort of a released drag."""
        if self._final_boundary is None:
            distance = self.search_boundary(progress).distance
            while True:
                report = Report(self.spread_to(PROOF_FACTOR * distance), QUICK_EFFORT)
                report.find_improvement(progress)  # Cached, and unlike `cheaper` it can be stopped.
                if report.cheaper is None:
                    break
                tie_distance = self._compute_tie_distance(report.cheaper.codes)
                distance = self._raise_distance(tie_distance, progress)
            self._final_boundary = OptimalityBoundary(distance, bool(report.optimal))
            self.boundary = self._final_boundary
        return self._final_boundary

    def _raise_distance(self, distance: float, progress: ProgressCallback | None) -> float:
        """Return the tie distance of the last better partition found above `distance`."""
        while True:
            report = Report(self.spread_to(_SEARCH_FACTOR * distance), QUICK_EFFORT)
            improvement = report.find_improvement(progress)
            if improvement is None:
                return distance
            distance = self._compute_tie_distance(improvement.codes)

    def _compute_tie_distance(self, codes: IntArray) -> float:
        """Return the largest distance at which the partition `codes` ties with the clusters.

        At spread factor t the points are t M + Y, where M holds their centroids. Subtracting the
        means of the partition is linear, so its inertia is a quadratic in t.
        """
        clustering = self.clustering
        centroids = clustering.centroids[clustering.codes]
        slopes = _subtract_cluster_means(centroids, codes)
        intercepts = _subtract_cluster_means(clustering.coordinates - centroids, codes)
        coefficients = [
            slopes @ slopes,
            2 * slopes @ intercepts,
            intercepts @ intercepts - clustering.cost,
        ]
        return self._initial_distance * float(np.roots(coefficients).real.max())


def _subtract_cluster_means(points: FloatArray, codes: IntArray) -> FloatArray:
    """Return the offsets of `points` (n, dim) from their clusters' means, flattened."""
    partition = Clustering(points, codes)
    offsets: FloatArray = points - partition.centroids[partition.codes]
    return offsets.ravel()
