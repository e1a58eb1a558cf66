"""The one table of criteria, which the report, the motion code, the generators and the CLI read."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from wgk.certification.dual_certificate import compute_dual_terms, may_have_dual_certificate
from wgk.certification.verdict import Criterion, Measurement
from wgk.core.assignment import compute_assignment_margins
from wgk.core.closest_pairs import MAX_TREE_DIM
from wgk.core.clustering import Clustering
from wgk.core.limits import PAIR_OVERHEAD
from wgk.core.polylines import make_unit_circle
from wgk.core.registry import Registry
from wgk.core.validation import FloatArray, check_choice

# The values of `Criterion.guarantee_type`, strongest first, with their headings.
GUARANTEE_TYPES = {
    "best": "Global minimum",
    "found": "Found from a good initialisation",
    "stable": "Local minimum",
}

_MAX_UNFILTERED_POINTS = 60  # Of a larger cluster, only boundary points get an exclusion disc.
_PROBE_COUNT = 120  # Positions on a circle, from which the boundary points are found.


def _check_has_coordinates(clustering: Clustering) -> str | None:
    if clustering.distances is not None:
        return "It needs coordinates, and there are only distances."
    return None


def _check_no_singletons(clustering: Clustering) -> str | None:
    if clustering.sizes.min() < 2:
        return "It needs 2 or more points in every cluster."
    return None


def _check_two_clusters(clustering: Clustering) -> str | None:
    if reason := _check_has_coordinates(clustering):
        return reason
    return None if clustering.k == 2 else "It needs exactly two clusters."


def _build_gap_fields(
    compute_sigma: Callable[[Clustering], float], bound_sigma: Callable[[Clustering], float]
) -> dict[str, Any]:
    """Return the computational fields of a criterion of the form gap² > 2Q − (n − k − 1)σ².

    `compute_sigma` returns σ within the clusters, and `bound_sigma` a fast upper bound on it.
    """

    def compute_threshold(clustering: Clustering, sigma: float) -> float:
        return math.sqrt(max(clustering.compute_beta(sigma), 0))

    def measure_gap(clustering: Clustering) -> Measurement:
        threshold = compute_threshold(clustering, min(compute_sigma(clustering), clustering.gap))
        cancellation_error = 1e-13 * clustering.cost / threshold if threshold else 0.0
        codes = clustering.gap_pair.first_cluster, clustering.gap_pair.second_cluster
        return Measurement(clustering.gap, threshold, codes, cancellation_error)

    def may_hold(clustering: Clustering) -> bool:
        if clustering.distances is not None:
            return True
        # gap² is at most the mean squared distance between the points of any two clusters.
        inertias = np.array([geometry.inertia for geometry in clustering.geometries])
        variances = inertias / clustering.sizes
        mean_squares = clustering.centroid_distances**2 + np.add.outer(variances, variances)
        np.fill_diagonal(mean_squares, np.inf)
        min_threshold = compute_threshold(clustering, bound_sigma(clustering))
        return bool(np.sqrt(mean_squares.min()) > 0.999 * min_threshold)  # 0.1% for rounding.

    def compute_required_distances(clustering: Clustering) -> FloatArray:
        radius_sums = np.add.outer(clustering.radii, clustering.radii)
        return radius_sums + compute_threshold(clustering, compute_sigma(clustering))

    def compute_exclusion_discs(
        clustering: Clustering, moving_code: int, fixed_code: int
    ) -> tuple[FloatArray, FloatArray]:
        fixed_offsets = _select_boundary_offsets(clustering, fixed_code)
        centers = fixed_offsets[:, None] - _select_boundary_offsets(clustering, moving_code)
        centers = centers.reshape(-1, centers.shape[-1])
        radius = compute_threshold(clustering, compute_sigma(clustering))
        return centers, np.full(len(centers), radius)

    return {
        "value_description": "the gap",
        "measure": measure_gap,
        "check_precondition": _check_no_singletons,
        "required_distances": compute_required_distances,
        "exclusion_discs": compute_exclusion_discs,
        "may_hold": may_hold,
        "estimate_work": _estimate_gap_work,
    }


def _estimate_gap_work(clustering: Clustering) -> float:
    """Estimate comparing all pairs, which is needed where no k-d tree applies."""
    dim = clustering.dim or 0
    return clustering.n**2 * (dim + PAIR_OVERHEAD) / 60 if dim > MAX_TREE_DIM else 0.0


def _count_factor_entries(clustering: Clustering) -> float:
    dim = clustering.coordinates.shape[1]
    return float(np.minimum(clustering.sizes, dim).sum() * (dim + clustering.k))


def _select_boundary_offsets(clustering: Clustering, code: int) -> FloatArray:
    """Return the offsets, of shape (m, 2), of the points of a planar cluster that shape a zone."""
    geometry = clustering.geometries[code]
    if len(geometry.offsets) <= _MAX_UNFILTERED_POINTS:
        return geometry.offsets
    # A disc that rolls around a cluster touches it at the point nearest to a distant probe.
    probes = make_unit_circle(_PROBE_COUNT)[:-1] * np.sqrt(2 * clustering.cost) * 1.1
    nearest_indices = [
        (2 * geometry.offsets @ probe - geometry.squared_norms).argmax() for probe in probes
    ]
    return geometry.offsets[np.unique(nearest_indices)]


def _bound_sigma_by_sample(clustering: Clustering) -> float:
    return clustering.geometries[int(clustering.sizes.argmax())].sigma_upper_bound


def _build_centroid_fields(
    compute_required_distances: Callable[[Clustering], FloatArray],
) -> dict[str, Any]:
    """Return the computational fields of a criterion that is a minimum on centroid distances."""

    def measure_distances(clustering: Clustering) -> Measurement:
        distances = clustering.centroid_distances
        required_distances = compute_required_distances(clustering)
        # Where no distance is required, the ratio is huge but below the diagonal's infinity.
        ratios = np.where(distances > 0, 1e300, 0)
        np.divide(distances, required_distances, out=ratios, where=required_distances > 0)
        np.fill_diagonal(ratios, np.inf)
        codes = divmod(int(ratios.argmin()), clustering.k)
        return Measurement(float(distances[codes]), float(required_distances[codes]), codes)

    def compute_exclusion_disc(
        clustering: Clustering, moving_code: int, fixed_code: int
    ) -> tuple[FloatArray, FloatArray]:
        radii = compute_required_distances(clustering)[moving_code, [fixed_code]]
        return np.zeros_like(clustering.centroids[:1]), radii

    return {
        "value_description": "the distance between centroids",
        "measure": measure_distances,
        "required_distances": compute_required_distances,
        "exclusion_discs": compute_exclusion_disc,
        "is_spherical": True,
    }


def _compute_pairwise_max_radii(clustering: Clustering) -> FloatArray:
    max_radii: FloatArray = np.maximum.outer(clustering.radii, clustering.radii)
    return max_radii


def _compute_two_cluster_distances(clustering: Clustering) -> FloatArray:
    size_ratios = clustering.sizes / clustering.sizes[::-1]
    return np.full((2, 2), (clustering.radii * (1 + np.sqrt(2 + size_ratios))).max())


def _compute_perfect_ball_distances(clustering: Clustering) -> FloatArray:
    return np.full((clustering.k, clustering.k), 4 * clustering.radii.max())


def _measure_assignment_ratio(clustering: Clustering) -> Measurement:
    margins = compute_assignment_margins(clustering)
    return Measurement(margins.ratio, 1.0, margins.pair)


def _compute_stability_discs(
    clustering: Clustering, moving_code: int, fixed_code: int
) -> tuple[FloatArray, FloatArray]:
    """Return one disc per convex hull vertex. All discs share a point, so these cover the rest."""
    moving = clustering.geometries[moving_code]
    fixed = clustering.geometries[fixed_code]
    centers = np.concatenate([-moving.offsets[moving.hull_mask], fixed.offsets[fixed.hull_mask]])
    return centers, np.linalg.norm(centers, axis=1)


CRITERIA: Registry[Criterion] = Registry(
    variational=Criterion(
        title="Variational gap",
        guarantee_type="best",
        condition="the closest points of different clusters are so far apart that joining them"
        " would alone add more than the inertia of this whole clustering",
        formula=r"\text{gap} > \sqrt{2Q}",
        guarantee="No clustering into k clusters has lower inertia.",
        source="Wide Gap, Def. 2 and Thm 1",
        **_build_gap_fields(lambda clustering: 0.0, lambda clustering: 0.0),
    ),
    residual=Criterion(
        title="Residual gap",
        guarantee_type="best",
        condition="joining the closest points of different clusters would add more than the inertia"
        " of this clustering, less the part that every clustering has",
        formula=r"\text{gap} > \sqrt{2Q - (n - k - 1)\,\sigma^2}",
        guarantee="No clustering into k clusters has lower inertia, even after the Euclidean"
        " repair.",
        source="Wide Gap, Def. 7 (corrected) and Thms 5–7",
        **_build_gap_fields(
            lambda clustering: clustering.min_within_distance, _bound_sigma_by_sample
        ),
    ),
    two_cluster=Criterion(
        title="Two-cluster limit",
        guarantee_type="best",
        condition="the two clusters are so far apart that moving any points between them would"
        " raise the inertia",
        formula=r"D > r_b \left(1 + \sqrt{2 + n_b / n_a}\right) \text{, both ways round}",
        guarantee="No clustering into two clusters has lower inertia.",
        source="Cluster Shape, eq. 3 and Thm 2",
        check_precondition=_check_two_clusters,
        **_build_centroid_fields(_compute_two_cluster_distances),
    ),
    dual=Criterion(
        title="Dual certificate",
        guarantee_type="best",
        condition="every point prefers its own centroid by more than any reassignment could gain,"
        " which needs far less separation than the gap criteria",
        formula=r"z > \lambda_{\max}\left(PBP + 2YY^\top\right)",
        guarantee="No clustering into k clusters has lower inertia.",
        source="Iguchi, Mixon, Peterson and Villar",
        value_description="the dual certificate's z",
        measure=lambda clustering: Measurement(*compute_dual_terms(clustering)),
        check_precondition=_check_has_coordinates,
        may_hold=may_have_dual_certificate,
        # About 200 products with the matrix, at one unit per entry of its factors.
        estimate_work=lambda clustering: 200 * _count_factor_entries(clustering),
    ),
    perfect_ball=Criterion(
        title="Perfect balls",
        guarantee_type="found",
        condition="all centroids are more than four times the largest radius apart",
        formula=r"D_{ab} > 4 \max_j r_j",
        guarantee="Incremental k-means finds these clusters, in any order.",
        source="Cluster Shape, Def. 4 and Thm 4",
        check_precondition=_check_has_coordinates,
        **_build_centroid_fields(_compute_perfect_ball_distances),
    ),
    nice_ball=Criterion(
        title="Nice balls",
        guarantee_type="found",
        condition="every two centroids are more than four times the larger of their radii apart",
        formula=r"D_{ab} > 4 \max(r_a, r_b)",
        guarantee="With one seed in each cluster, k-means finds these clusters.",
        source="Cluster Shape, Thm 3",
        check_precondition=_check_has_coordinates,
        **_build_centroid_fields(lambda clustering: 4 * _compute_pairwise_max_radii(clustering)),
    ),
    equal_ball=Criterion(
        title="Equal balls",
        guarantee_type="stable",
        condition="every two clusters fit in equal balls that do not touch",
        formula=r"D_{ab} > 2 \max(r_a, r_b)",
        guarantee="k-means converges here, however the clusters are rotated.",
        source="Cluster Shape, Thm 1",
        check_precondition=_check_has_coordinates,
        **_build_centroid_fields(lambda clustering: 2 * _compute_pairwise_max_radii(clustering)),
    ),
    stable=Criterion(
        title="Nearest centroid",
        guarantee_type="stable",
        condition="every point is nearer its own centroid than any other",
        formula=r"\min_x \frac{|x - \mu_{\text{other}}|}{|x - \mu_{\text{own}}|} > 1",
        guarantee="k-means converges here.",
        source="The definition of k-means",
        value_description="the smallest ratio of a point's distances to another centroid and its"
        " own",
        measure=_measure_assignment_ratio,
        check_precondition=_check_has_coordinates,
        required_distances=lambda clustering: 2 * _compute_pairwise_max_radii(clustering),
        exclusion_discs=_compute_stability_discs,
    ),
)
CRITERIA.__doc__ = """Every criterion, by the name that a report and the other functions use.

The names are "variational", "residual", "two_cluster" and "dual", which prove a clustering
optimal; "perfect_ball" and "nice_ball", under which an algorithm finds it; and "equal_ball" and
"stable", under which it is a local minimum of k-means. Each entry has these attributes.

Attributes
----------
title : str
    The display name.
meaning : str
    When the criterion holds, as a sentence. `condition` is the clause after "Holds if".
formula : str
    The condition in LaTeX.
guarantee : str
    What follows if the criterion holds.
guarantee_type : {"best", "found", "stable"}
    The type of that guarantee.
source : str
    Where the guarantee is proven.

Examples
--------
>>> import wgk
>>> wgk.CRITERIA["stable"].meaning
'Holds if every point is nearer its own centroid than any other.'
>>> wgk.CRITERIA["stable"].guarantee
'k-means converges here.'
"""

# The criteria that prove a clustering optimal, in the order of `CRITERIA`.
OPTIMALITY_CRITERIA = {
    name: criterion for name, criterion in CRITERIA.items() if criterion.guarantee_type == "best"
}


def get_criterion(name: str) -> Criterion:
    """Return ``CRITERIA[name]``, or raise an `InputError` that lists the valid names."""
    check_choice(name, CRITERIA, "criterion")
    return CRITERIA[name]
