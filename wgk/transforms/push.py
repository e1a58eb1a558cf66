"""Moving clusters apart, by scaling their centroids about the mean centroid."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from wgk.certification.criteria import get_criterion
from wgk.core.arguments import check_clustering
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.limits import PAIR_OVERHEAD, check_limit
from wgk.core.validation import FloatArray, as_float
from wgk.motion.poses import Pose, apply_poses

_MAX_PUSH_WORK = 1e10  # Limits candidate pairs × (dim + PAIR_OVERHEAD) in `compute_min_push`.
_BLOCK_ELEMENTS = 1_000_000  # Limits each temporary array to 8 MB.
# With more clusters, a Python loop over their pairs is slower than evaluating all point pairs.
_MAX_CLUSTERS_FOR_PAIRWISE_LOOP = 12
_MAX_BRACKET_STEPS = 80  # Covers spread factors from 0.85⁸⁰ to 2⁸⁰ times the initial estimate.


def spread(c: Clustering, factor: float) -> Clustering:
    """Move the clusters apart or together, preserving their shapes.

    Parameters
    ----------
    c : Clustering
        It must have points.
    factor : float
        Every distance between centroids is multiplied by this. The mean centroid stays fixed.

    Returns
    -------
    Clustering

    Examples
    --------
    >>> import wgk
    >>> clustering = wgk.Clustering([0, 2, 4, 6], [0, 0, 1, 1])
    >>> wgk.spread(clustering, 3).points.ravel().tolist()
    [-4.0, -2.0, 8.0, 10.0]
    """
    check_clustering(c, "spread")
    factor = as_float(factor, "factor")
    radial_offsets = c.centroid_offsets.mean(axis=0)
    return apply_poses(c, {code: Pose((factor - 1) * radial_offsets[code]) for code in range(c.k)})


def spread_needed(c: Clustering, criterion: str, margin: float = 0.0) -> float:
    """Find the factor for `spread` at which a criterion has a given margin.

    Parameters
    ----------
    c : Clustering
        It must have points.
    criterion : str
        A key of `CRITERIA`.
    margin : float, default 0
        The target ``value / threshold - 1``. At 0 the criterion just holds, and below 0 it fails.

    Returns
    -------
    float
        It is below 1 if the margin is already larger. Clusters of radius 0 satisfy every
        criterion at any spacing, and give 1.

    Raises
    ------
    InputError
        If the criterion does not apply, or if no spacing gives that margin.

    Examples
    --------
    >>> import wgk
    >>> clustering = wgk.Clustering([0, 2, 4, 6], [0, 0, 1, 1])
    >>> round(wgk.spread_needed(clustering, "nice_ball", margin=0.5), 6)
    1.5
    """
    from scipy.optimize import brentq

    check_clustering(c, "spread_needed")
    definition = get_criterion(criterion)
    margin = as_float(margin, "margin")
    if reason := definition.explain_inapplicability(c):
        raise InputError(f"{definition.title} does not apply. {reason}")
    _check_distinct_centroids(c)
    if c.cost == 0:
        if margin < 0:
            raise InputError(
                f"{definition.title} cannot be made to fail with margin={margin:g}: every cluster "
                "has radius 0, so it holds at any spacing. Use a non-negative margin, or clusters "
                "with a positive radius."
            )
        return 1.0
    # Aim slightly high, so that a margin of 0 holds despite rounding. A negative one must fail.
    target_margin = margin + 1e-9 * (1 + abs(margin))
    if margin < 0:
        target_margin = min(target_margin, 0.0)

    def compute_residual(factor: float) -> float:
        verdict = definition(spread(c, factor))
        if verdict.margin is None:
            raise InputError(f"{definition.title} cannot be tested. {verdict.reason}")
        return min(verdict.margin, 1e300) - target_margin  # brentq requires finite values.

    # Start where the enclosing balls touch. At smaller factors the gap is slow to compute, and
    # is not monotonic.
    is_off_diagonal = ~np.eye(c.k, dtype=bool)
    radius_sums = np.add.outer(c.radii, c.radii)[is_off_diagonal]
    lower_factor = float((radius_sums / c.centroid_distances[is_off_diagonal]).max())
    upper_factor = lower_factor
    for _ in range(_MAX_BRACKET_STEPS):
        if compute_residual(upper_factor) < 0:
            lower_factor = upper_factor
            upper_factor *= 2
        elif compute_residual(lower_factor) >= 0:
            upper_factor = lower_factor
            lower_factor *= 0.85
        else:
            root = brentq(compute_residual, lower_factor, upper_factor, xtol=1e-300, rtol=1e-13)
            return float(root)
    raise InputError(f"No spacing gives these clusters margin={margin:g} for {definition.title}.")


def compute_min_push(clustering: Clustering, shrink: float) -> float:
    """Return the minimum t ≥ 1 such that every spread by t or more is consistent after `shrink`.

    Let v be the vector between two centroids, and w the difference between two points' offsets
    from those centroids. The points' distance does not decrease if |t v + shrink w| ≥ |v + w|,
    which is a quadratic inequality in t. The result is its largest root over all pairs.
    """
    _check_distinct_centroids(clustering)
    if clustering.k > _MAX_CLUSTERS_FOR_PAIRWISE_LOOP and clustering.n**2 <= _BLOCK_ELEMENTS:
        return _compute_min_push_brute_force(clustering, shrink)

    min_push = 1.0
    candidates = []
    candidate_pair_count = 0
    for first, second in combinations(range(clustering.k), 2):
        first_offsets, first_projections = _normalize_offsets(clustering, first, (first, second))
        second_offsets, second_projections = _normalize_offsets(clustering, second, (first, second))
        first_min = first_projections.min()
        first_max = first_projections.max()
        second_min = second_projections.min()
        second_max = second_projections.max()
        # The two outermost points along v give a lower bound on the result.
        outer_difference = (
            second_offsets[second_projections.argmax()] - first_offsets[first_projections.argmin()]
        )
        outer_root = _compute_push_root(
            second_max - first_min, outer_difference @ outer_difference, shrink
        )
        min_push = max(min_push, float(outer_root))
        first_mask = _can_exceed_push(
            second_min - first_projections,
            second_max - first_projections,
            _compute_max_norms(clustering, first, second),
            shrink,
            min_push,
        )
        second_mask = _can_exceed_push(
            second_projections - first_max,
            second_projections - first_min,
            _compute_max_norms(clustering, second, first),
            shrink,
            min_push,
        )
        if first_mask.sum() * second_mask.sum() > _BLOCK_ELEMENTS:
            # The inequality is concave in w, so only vertices of the convex hulls matter.
            first_mask &= clustering.geometries[first].hull_mask
            second_mask &= clustering.geometries[second].hull_mask
        if first_mask.any() and second_mask.any():
            candidates.append((first, second, first_mask, second_mask))
            candidate_pair_count += int(first_mask.sum()) * int(second_mask.sum())

    max_pair_count = _MAX_PUSH_WORK / (clustering.centroids.shape[1] + PAIR_OVERHEAD)
    check_limit(
        candidate_pair_count, max_pair_count, "pairs of points to push overlapping clusters apart"
    )
    for first, second, first_mask, second_mask in candidates:
        first_offsets, first_projections = _normalize_offsets(clustering, first, (first, second))
        second_offsets, second_projections = _normalize_offsets(clustering, second, (first, second))
        second_offsets = second_offsets[second_mask]
        second_projections = second_projections[second_mask]
        block_count = 1 + first_mask.sum() * len(second_offsets) // _BLOCK_ELEMENTS
        for rows in np.array_split(np.flatnonzero(first_mask), block_count):
            roots = _compute_push_root(
                second_projections - first_projections[rows, None],
                cdist(first_offsets[rows], second_offsets, "sqeuclidean"),
                shrink,
            )
            min_push = max(min_push, float(roots.max(initial=0)))
    return min_push


def _compute_min_push_brute_force(clustering: Clustering, shrink: float) -> float:
    """Evaluate `compute_min_push` on all between-cluster pairs of points at once."""
    offsets = np.concatenate([geometry.offsets for geometry in clustering.geometries])
    # Entry [i, b] is the dot product of point i's offset with the vector to centroid b.
    dot_products = np.concatenate(
        [
            geometry.offsets @ clustering.centroid_offsets[code].T
            for code, geometry in enumerate(clustering.geometries)
        ]
    )
    codes = np.arange(clustering.k).repeat(clustering.sizes)
    first, second = np.nonzero(codes[:, None] < codes)
    squared_scales = clustering.centroid_distances[codes[first], codes[second]] ** 2
    projections = -(dot_products[first, codes[second]] + dot_products[second, codes[first]])
    squared_norms = cdist(offsets, offsets, "sqeuclidean")[first, second]
    roots = _compute_push_root(projections / squared_scales, squared_norms / squared_scales, shrink)
    return float(roots.max(initial=1.0))


def _normalize_offsets(
    clustering: Clustering, code: int, pair: tuple[int, int]
) -> tuple[FloatArray, FloatArray]:
    """Return one cluster's offsets (size, dim) and their projections (size,) onto v.

    v is the vector between the centroids of `pair`. Both results are in units of |v|.
    """
    distance = clustering.centroid_distances[pair]
    offsets = clustering.geometries[code].offsets / distance
    return offsets, offsets @ clustering.centroid_offsets[pair] / distance


def _compute_max_norms(clustering: Clustering, code: int, other_code: int) -> FloatArray:
    """Return an upper bound on |w| / |v| for each point of cluster `code`, of shape (size,)."""
    norms = np.sqrt(clustering.geometries[code].squared_norms)
    return (norms + clustering.radii[other_code]) / clustering.centroid_distances[code, other_code]


def _compute_push_root(
    projections: FloatArray | float, squared_norms: FloatArray | float, shrink: float
) -> FloatArray:
    """Return the larger root in t, or 0 if none is real, given w·v and |w|² for |v| = 1."""
    discriminants = (
        (shrink * projections) ** 2 + 1 + 2 * projections + (1 - shrink**2) * squared_norms
    )
    return np.where(discriminants >= 0, np.sqrt(np.abs(discriminants)) - shrink * projections, 0.0)


def _can_exceed_push(
    min_projections: FloatArray,
    max_projections: FloatArray,
    max_norms: FloatArray,
    shrink: float,
    push: float,
) -> NDArray[np.bool_]:
    """Return, per point, whether any w within the bounds on w·v and |w| has a root above `push`."""
    slope = 2 * (1 - push * shrink)
    max_linear_terms = np.maximum(slope * min_projections, slope * max_projections)
    max_violations = max_linear_terms + (1 - shrink**2) * max_norms**2 + 1 - push**2
    is_decreasing_at_push = -shrink * min_projections > push
    return (max_violations > 0) | is_decreasing_at_push


def shrink_and_push(c: Clustering, shrink: float, push: float = 1.0) -> Clustering:
    """Shrink each cluster, then move the clusters apart until no distance between them is lower.

    Shrinking alone is not consistent in Kleinberg's sense, because the far side of a cluster
    moves closer to the other clusters.

    Parameters
    ----------
    c : Clustering
        It must have points, and distinct centroids.
    shrink : float
        The factor by which each cluster is scaled about its centroid: above 0 and at most 1.
    push : float, default 1
        The spread of the centroids, as a multiple of the minimum spread that makes the transform
        consistent.

    Returns
    -------
    Clustering

    Examples
    --------
    >>> import wgk
    >>> clustering = wgk.Clustering([0, 2, 4, 6], [0, 0, 1, 1])
    >>> wgk.shrink_and_push(clustering, 0.5).points.ravel().tolist()
    [0.0, 1.0, 5.0, 6.0]
    """
    check_clustering(c, "shrink_and_push")
    shrink = as_float(shrink, "shrink")
    push = as_float(push, "push")
    if not 0 < shrink <= 1:
        raise InputError(f"shrink must be above 0 and at most 1, not {shrink}.")
    if push < 1:
        raise InputError(f"push must be at least 1, not {push}.")
    if shrink == push == 1:
        return c
    translations = (compute_min_push(c, shrink) * push - 1) * c.centroid_offsets.mean(axis=0)
    points = c.coordinates.copy()
    for code, rows in enumerate(c.member_indices):
        points[rows] += translations[code] + (shrink - 1) * c.geometries[code].offsets
    return Clustering(points, c.labels)


def _check_distinct_centroids(clustering: Clustering) -> None:
    tolerances = 1e-12 * np.add.outer(clustering.radii, clustering.radii)
    is_coincident = np.triu(clustering.centroid_distances <= tolerances, 1)
    if is_coincident.any():
        first_name, second_name = clustering.names[np.argwhere(is_coincident)[0]].tolist()
        raise InputError(
            f"Clusters {first_name!r} and {second_name!r} have the same centroid, so spreading "
            "cannot separate them."
        )
