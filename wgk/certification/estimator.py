"""scikit-learn's `KMeans` with a lower bound. `wgk` defers this import, which is slow."""

import warnings
from contextlib import suppress
from typing import Any, Self

import numpy as np
from sklearn.cluster import KMeans
from sklearn.utils import check_array

from wgk.certification.answer import Answer, compute_excess
from wgk.certification.bounds.local_search import allocate_local_search_work, improve_incumbent
from wgk.certification.bounds.solver import run_solver
from wgk.certification.bounds.state import SolverState
from wgk.certification.criteria import CRITERIA
from wgk.certification.report import certify, validate_effort
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError, LimitError
from wgk.core.limits import MAX_CLUSTERS, check_limit
from wgk.core.validation import FloatArray, IntArray, as_points, exceeds_threshold
from wgk.core.weighted_clustering import MAX_TOTAL_WEIGHT, WeightedClustering
from wgk.kmeans.improvement import fill_empty_clusters
from wgk.kmeans.spaces import assign_to_nearest


class CertifiedKMeans(KMeans):  # type: ignore[misc]
    """scikit-learn's `KMeans`, followed by a search for lower inertia and a lower bound on it.

    Unless `init` is an array, clusters are numbered in lexicographic order of their centroids.

    Parameters
    ----------
    n_clusters : int
        The number of clusters.
    init, n_init, max_iter, tol, verbose, random_state, copy_x, algorithm : as in `KMeans`
        These control the initial clustering, which is replaced if a better one is found.
    effort : float
        The work budget for the lower bound. 1 is about ten seconds of one core at worst.

    Attributes
    ----------
    labels_, cluster_centers_, inertia_, n_iter_ : as in `KMeans`
        For the best clustering found.
    lower_bound_ : float
        No clustering into `n_clusters` clusters has lower inertia.
    optimal_ : True or None
        True if the lower bound reaches the inertia, which proves the clustering optimal.

    Examples
    --------
    >>> import wgk
    >>> X = [[0], [2], [4], [5], [7], [9]]
    >>> model = wgk.CertifiedKMeans(n_clusters=2, random_state=0).fit(X)
    >>> model.labels_.tolist(), model.inertia_, round(model.lower_bound_, 6), model.optimal_
    ([0, 0, 0, 1, 1, 1], 16.0, 16.0, True)
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
        effort: float = 1.0,
    ) -> None:
        super().__init__(
            n_clusters,
            init=init,
            n_init=n_init,
            max_iter=max_iter,
            tol=tol,
            verbose=verbose,
            random_state=random_state,
            copy_x=copy_x,
            algorithm=algorithm,
        )
        self.effort = effort

    def fit(self, X: Any, y: object = None, sample_weight: Any = None) -> Self:
        """Cluster `X`, of shape (n, dim), and compute the lower bound. `y` is ignored."""
        effort = validate_effort(self.effort)
        check_array(X, accept_sparse=True, estimator=self, input_name="X")  # scikit-learn's errors.
        with suppress(LimitError):
            as_points(X)  # Raises if `KMeans` would round away differences between the points.
        super().fit(X, y, sample_weight)
        self.lower_bound_: float = 0.0
        self.optimal_: bool | None = None
        try:
            self._certify_fit(as_points(X), sample_weight, effort)
        except LimitError as error:
            warnings.warn(f"{error} lower_bound_ is therefore 0.", stacklevel=2)
        return self

    def _certify_fit(self, points: FloatArray, sample_weight: Any, effort: float) -> None:
        """Improve the fitted clustering, and set `lower_bound_` and `optimal_`."""
        check_limit(self.n_clusters, MAX_CLUSTERS, "clusters")
        weights = np.ones(len(points)) * (1 if sample_weight is None else np.array(sample_weight))
        if weights.min() < 0:
            raise InputError(f"sample_weight must not be negative, but contains {weights.min():g}.")

        candidates = [self.cluster_centers_.astype(float)]
        labels = self.labels_.astype(np.intp)
        if result := _compute_weighted_bound(points, weights, labels, self.n_clusters, effort):
            best_centroids, self.lower_bound_ = result
            candidates.insert(0, best_centroids)
        if isinstance(self.init, str) or not hasattr(self.init, "__len__"):
            candidates = [centroids[np.lexsort(centroids.T[::-1])] for centroids in candidates]
        assignments = [assign_to_nearest(points, centroids) for centroids in candidates]
        inertias = [float(squared_distances @ weights) for _, squared_distances in assignments]
        best_index = int(np.argmin(inertias))

        dtype = self.cluster_centers_.dtype
        self.cluster_centers_: Any = np.array(candidates[best_index], dtype=dtype)
        self.labels_: Any = assignments[best_index][0].astype(np.int32)
        self.inertia_ = inertias[best_index]
        self.lower_bound_ = min(self.lower_bound_, self.inertia_)
        self.optimal_ = True if compute_excess(self.inertia_, self.lower_bound_) == 0 else None


def _compute_weighted_bound(
    points: FloatArray, weights: FloatArray, labels: IntArray, k: int, effort: float
) -> tuple[FloatArray, float] | None:
    """Return the best centroids found and a lower bound, or None if under k points have weight."""
    # Omitting points only lowers the optimum, so negligible weights are omitted.
    is_included = weights > 4 * weights.sum() / MAX_TOTAL_WEIGHT
    points, weights, labels = points[is_included], weights[is_included], labels[is_included]
    if len(weights) < k:
        return None
    labels = fill_empty_clusters(labels, k)
    if np.ptp(weights) == 0:
        answer = certify(Clustering(points, labels), effort=effort).answer()
        return answer.best.centroids, answer.lower_bound * float(weights[0])

    # Dividing by a power of 2 is exact.
    unit_weight = 2.0 ** (int(np.frexp(weights.min())[1]) - 1)
    clustering = WeightedClustering(points, labels, weights / unit_weight)
    if k == 1 or clustering.cost == 0 or _has_wide_gap(clustering):
        return clustering.centroids, clustering.cost * unit_weight
    state = SolverState(Answer(clustering, clustering), effort)
    if work_limit := allocate_local_search_work(state):
        improve_incumbent(state, clustering.codes, work_limit)
    run_solver(state)
    answer = state.to_answer()
    return answer.best.centroids, answer.lower_bound * unit_weight


def _has_wide_gap(clustering: Clustering) -> bool:
    """Return whether the variational criterion holds, for weights of at least 1."""
    # Any other clustering joins two points across the gap, which adds at least gap² / 2.
    criterion = CRITERIA["variational"]
    with suppress(LimitError):
        return criterion.may_hold(clustering) and exceeds_threshold(
            clustering.gap, np.sqrt(2 * clustering.cost)
        )
    return False
