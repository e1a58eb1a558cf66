"""The lower bound that the multipliers of an SDP certificate prove. See docs/theory.md."""

import numpy as np
from scipy.linalg import null_space
from scipy.spatial.distance import cdist

from wgk.certification.verification.schema import SdpEvidence, SdpNode, SdpPart
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.limits import MAX_MATRIX_POINTS, check_limit
from wgk.core.validation import FloatArray, IntArray

_EPS = float(np.finfo(float).eps)


def compute_sdp_bound(data: Clustering, evidence: SdpEvidence) -> float:
    """Return the sum of the parts' bounds, or raise `InputError` if the parts are invalid."""
    rows = [row for part in evidence.parts for row in part.rows]
    if len(set(rows)) < len(rows):
        raise InputError("evidence.parts lists a row more than once.")
    if max(rows) >= data.n:
        raise InputError(f"evidence.parts lists row {max(rows)}, but there are {data.n} rows.")
    if data.distances is not None and len(evidence.parts[0].rows) < data.n:
        raise InputError("evidence.parts splits a distance matrix; only points can be split.")
    return sum(_compute_part_bound(data, part, evidence.largest_squared) for part in evidence.parts)


def compute_residual_scatter(centered_points: FloatArray, k: int) -> float:
    """Return the sum of squares off the best k − 1 dimensions, which no k centroids can remove."""
    singular_values = np.linalg.svd(centered_points, compute_uv=False)
    rounding_error_bound = 8 * _EPS * singular_values[0]
    return float((np.maximum(singular_values[k - 1 :] - rounding_error_bound, 0) ** 2).sum())


def _compute_part_bound(data: Clustering, part: SdpPart, max_squared_distance: float) -> float:
    check_limit(len(part.rows), MAX_MATRIX_POINTS, "rows in one of evidence.parts")
    if data.distances is None:
        points = data.coordinates[part.rows]
        squared_distances = cdist(points, points, "sqeuclidean")
    else:
        squared_distances = data.distances[np.ix_(part.rows, part.rows)] ** 2
    weights = np.ones(len(part.rows))
    if part.groups is not None:
        groups = np.array(part.groups)
        if (
            data.distances is not None
            or groups.shape != weights.shape
            or groups.max() >= len(set(part.groups))
            or squared_distances[groups[:, None] == groups].any()
        ):
            raise InputError("evidence.parts has groups that are not sets of identical points.")
        squared_distances, weights = _merge_points(squared_distances, weights, groups)
    squared_distances = np.minimum(squared_distances, max_squared_distance)
    return max(_compute_node_bound(squared_distances, weights, part, data.k), 0.0)


def _merge_points(
    squared_distances: FloatArray, weights: FloatArray, groups: IntArray
) -> tuple[FloatArray, FloatArray]:
    """Return the weighted mean squared distances between the groups, and the groups' weights."""
    member_weights = (groups == np.arange(groups.max() + 1)[:, None]) * weights
    group_weights = member_weights.sum(axis=1)
    fractions = member_weights / group_weights[:, None]
    return fractions @ squared_distances @ fractions.T, group_weights


def _compute_node_bound(
    squared_distances: FloatArray, weights: FloatArray, node: SdpNode, k: int
) -> float:
    """Return the higher of the bounds from the node's multipliers and from its two children."""
    point_count = len(weights)
    lower_bound = -np.inf
    if node.multipliers is not None and point_count >= k:
        lower_bound = _compute_multiplier_bound(squared_distances, weights, node, k)
    if (branch := node.branch) and point_count > k:
        a, b = branch.pair
        if not a < b < point_count:
            raise InputError(f"evidence branches on the invalid pair {[a, b]}.")
        groups = np.insert(np.arange(point_count - 1), b, a)
        raised_distances = squared_distances.copy()
        raised_distances[[a, b], [b, a]] += branch.added_squared
        child_bound = min(
            _compute_node_bound(
                *_merge_points(squared_distances, weights, groups), branch.must_link, k
            ),
            _compute_node_bound(raised_distances, weights, branch.cannot_link, k),
        )
        lower_bound = max(lower_bound, child_bound)
    return lower_bound


def _compute_multiplier_bound(
    squared_distances: FloatArray, weights: FloatArray, node: SdpNode, k: int
) -> float:
    point_count = len(weights)
    multipliers = node.multipliers or []
    if {len(multipliers), *map(len, multipliers)} != {point_count}:
        raise InputError(f"evidence.multipliers must have shape ({point_count}, {point_count}).")
    if len(node.cuts) != len(node.cut_weights) or any(max(cut) >= point_count for cut in node.cuts):
        raise InputError("evidence.cuts does not match cut_weights or the part's rows.")

    roots = np.sqrt(weights)
    matrix = squared_distances * np.outer(roots, roots) / 2 - multipliers
    magnitude = np.abs(matrix).sum() + np.sum(multipliers) + 4 * sum(node.cut_weights)
    for (a, b, c), cut_weight in zip(node.cuts, node.cut_weights, strict=True):
        terms = [(a, a, 1), (a, b, -1)]
        if c >= 0:
            terms += [(a, c, -1), (b, c, 1)]
        for row, column, sign in terms:
            matrix[row, column] -= sign * cut_weight / (roots[row] * roots[column])
    matrix = (matrix + matrix.T) / 2
    basis = null_space(roots[None])
    smallest_eigenvalues = np.linalg.eigvalsh(basis.T @ matrix @ basis)[: k - 1]
    lower_bound = roots @ matrix @ roots / weights.sum() + smallest_eigenvalues.sum()
    return float(lower_bound - 4 * k * _EPS * magnitude)
