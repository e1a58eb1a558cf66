"""Tests of Kleinberg's consistency conditions on a change of distances."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist, squareform

from wgk.core.arguments import check_clustering
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.frozen_mapping import FrozenMapping
from wgk.core.validation import FloatArray, IntArray

_DISTANCE_TOLERANCE = 1e-9  # Smaller relative changes of a distance are attributed to rounding.


@dataclass(frozen=True)
class Condition:
    """The display name and description of one flag of a `Comparison`."""

    title: str
    meaning: str


CONDITIONS: dict[str, Condition] = {
    "consistent": Condition(
        "Consistent", "No distance within a cluster grows, and none between clusters shrinks."
    ),
    "inner": Condition("Inner", "Consistent, and the distances between clusters are unchanged."),
    "outer": Condition("Outer", "Consistent, and the distances within clusters are unchanged."),
    "convergent": Condition(
        "Convergent",
        "Consistent, and within a cluster a longer distance never keeps a larger fraction of its "
        "length than a shorter one.",
    ),
    "keeps_order": Condition(
        "Keeps the order", "Within a cluster, a shorter distance never becomes the longer one."
    ),
    "keeps_lowest": Condition(
        "Keeps the minimum", "The minimum distance between two points does not decrease."
    ),
    "scaled": Condition("Scaled", "Every distance is multiplied by the same number."),
}


@dataclass(frozen=True)
class Pair:
    """Two points, with their distance before and after a change.

    Attributes
    ----------
    rows : tuple of int
        The two row indices.
    before, after : float
        Their distance in each clustering.

    Examples
    --------
    >>> import wgk
    >>> before = wgk.Clustering([0, 1, 9], [0, 0, 1])
    >>> wgk.compare(before, wgk.Clustering([0, 1, 5], [0, 0, 1])).breaches["consistent"].pair
    Pair(rows=(1, 2), before=8.0, after=4.0)
    """

    rows: tuple[int, int]
    before: float
    after: float


@dataclass(frozen=True)
class Breach:
    """The worst violation of one condition of `compare`.

    Attributes
    ----------
    pair : Pair
        The pair of points that violates the condition most.
    against : Pair or None
        The pair that it is compared with, for a condition that relates two pairs.

    Examples
    --------
    >>> import wgk
    >>> before = wgk.Clustering([0, 1, 9], [0, 0, 1])
    >>> breach = wgk.compare(before, wgk.Clustering([0, 2, 9], [0, 0, 1])).breaches["scaled"]
    >>> breach.pair.rows, breach.against.rows
    ((0, 1), (0, 2))
    """

    pair: Pair
    against: Pair | None = None


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`: a flag for each condition, and evidence for each that fails.

    Attributes
    ----------
    scaled, consistent, inner, outer, convergent, keeps_order, keeps_lowest : bool
        See `compare` for the definitions.
    breaches : mapping from str to Breach
        The worst violation of each condition that fails.

    Examples
    --------
    >>> import wgk
    >>> before = wgk.Clustering([0, 1, 9], [0, 0, 1])
    >>> comparison = wgk.compare(before, wgk.Clustering([0, 1, 12], [0, 0, 1]))
    >>> comparison.outer, list(comparison.breaches)
    (True, ['scaled', 'inner'])
    """

    scaled: bool
    consistent: bool
    inner: bool
    outer: bool
    convergent: bool
    keeps_order: bool
    keeps_lowest: bool
    breaches: Mapping[str, Breach]

    def __repr__(self) -> str:
        satisfied_conditions = [name for name in CONDITIONS if name not in self.breaches]
        return f"Comparison(meets: {', '.join(satisfied_conditions) or 'none'})"


class PairwiseDistances:
    """The distances of all m = n (n − 1) / 2 pairs of points, in SciPy's condensed order.

    Attributes
    ----------
    before, after : ndarray of shape (m,)
        The distances in each clustering.
    first_indices, second_indices : ndarray of shape (m,)
        The row indices of each pair.
    cluster_codes : ndarray of shape (m,)
        The code, in `before`, of the cluster that contains both points, or −1 if there is none.
    """

    def __init__(self, before: Clustering, after: Clustering) -> None:
        if before.n != after.n:
            raise InputError(
                "before and after must have the same number of points, not "
                f"{before.n} and {after.n}."
            )
        self.before: FloatArray = squareform(before.compute_distance_matrix(), checks=False)
        self.after: FloatArray = squareform(after.compute_distance_matrix(), checks=False)
        self.first_indices, self.second_indices = np.triu_indices(before.n, 1)
        first_codes = before.codes[self.first_indices]
        is_within = first_codes == before.codes[self.second_indices]
        self.cluster_codes: IntArray = np.where(is_within, first_codes, -1)

    def __getitem__(self, index: int | np.integer) -> Pair:
        rows = int(self.first_indices[index]), int(self.second_indices[index])
        return Pair(rows, float(self.before[index]), float(self.after[index]))


def compare(before: Clustering, after: Clustering) -> Comparison:
    """Test which of Kleinberg's conditions a change of distances satisfies.

    Differences within rounding error are ignored.

    Parameters
    ----------
    before, after : Clustering
        The same rows, at most 3,000 of them, as points or distances. The conditions refer to the
        clusters of `before`.

    Returns
    -------
    Comparison
        It has these flags, and in `breaches` the worst pair of points for each that is False.

        - `scaled`: every distance is multiplied by the same number.
        - `consistent`: no distance within a cluster grows, and none between clusters shrinks.
        - `inner`: consistent, and the distances between clusters are unchanged.
        - `outer`: consistent, and the distances within clusters are unchanged.
        - `convergent`: consistent, and within a cluster a longer distance never keeps a larger
          fraction of its length than a shorter one.
        - `keeps_order`: within a cluster, a shorter distance never becomes the longer one.
        - `keeps_lowest`: the minimum distance between two points does not decrease.

    Examples
    --------
    >>> import wgk
    >>> before = wgk.Clustering([0, 1, 8, 9], [0, 0, 1, 1])
    >>> comparison = wgk.compare(before, wgk.Clustering([-3, 1, 8, 9], before.labels))
    >>> comparison
    Comparison(meets: keeps_order, keeps_lowest)
    >>> comparison.breaches["consistent"].pair
    Pair(rows=(0, 1), before=1.0, after=4.0)
    """
    check_clustering(before, "compare")
    check_clustering(after, "compare")
    pairs = PairwiseDistances(before, after)
    before_tolerances = _estimate_rounding_errors(before, pairs.before)
    after_tolerances = _estimate_rounding_errors(after, pairs.after)
    # A transform can separate duplicate points by a rounding error. Near the origin, the estimate
    # above does not cover that, so also allow a fraction of the minimum positive distance.
    min_distance = pairs.after.min(where=pairs.before > 0, initial=pairs.after.max(initial=0))
    after_tolerances[pairs.before == 0] += _DISTANCE_TOLERANCE * min_distance
    tolerances = before_tolerances + after_tolerances

    is_within = pairs.cluster_codes >= 0
    changes = pairs.after - pairs.before
    inconsistency = _find_worst_breach(pairs, np.where(is_within, changes, -changes) - tolerances)
    significant_changes = np.abs(changes) - tolerances
    has_ratio = is_within & (pairs.before > before_tolerances)  # Excludes duplicate points.
    divisors = np.where(has_ratio, pairs.before, 1.0)
    breach_by_condition = {
        "scaled": _find_scaling_breach(pairs, before_tolerances, after_tolerances),
        "consistent": inconsistency,
        "inner": (
            inconsistency
            or _find_worst_breach(pairs, np.where(is_within, 0.0, significant_changes))
        ),
        "outer": (
            inconsistency
            or _find_worst_breach(pairs, np.where(is_within, significant_changes, 0.0))
        ),
        "convergent": (
            inconsistency
            or _find_monotonicity_breach(
                pairs, has_ratio, before_tolerances, -pairs.after / divisors, tolerances / divisors
            )
        ),
        "keeps_order": _find_monotonicity_breach(
            pairs, is_within, before_tolerances, pairs.after, after_tolerances
        ),
        "keeps_lowest": _find_min_distance_breach(pairs, before_tolerances, after_tolerances),
    }
    flags = {name: breach is None for name, breach in breach_by_condition.items()}
    breaches = {name: breach for name, breach in breach_by_condition.items() if breach}
    return Comparison(**flags, breaches=FrozenMapping(breaches))


def _estimate_rounding_errors(clustering: Clustering, distances: FloatArray) -> FloatArray:
    """Return a bound on the rounding error of each of the condensed `distances` (m,).

    Large coordinates have large absolute errors, which affect a pair only in the columns in which
    its points differ. That term is capped at 1e-3 of the median distance, so that a large change
    is never ignored.
    """
    relative_errors = _DISTANCE_TOLERANCE * distances
    if clustering.points is None or not distances.any():
        return relative_errors
    # Σ |x − y| (|x| + |y|) / distance, over the columns, approximates the error in epsilons.
    sensitivities = pdist(clustering.points * np.abs(clustering.points), "cityblock")
    np.divide(sensitivities, distances, out=sensitivities, where=distances > 0)
    median_distance = np.median(distances[distances > 0])
    return relative_errors + np.minimum(4 * np.spacing(1.0) * sensitivities, median_distance / 1000)


def _find_worst_breach(
    pairs: PairwiseDistances, violations: FloatArray, against: Pair | None = None
) -> Breach | None:
    """Return the pair with the largest of `violations` (m,), or None if none is positive."""
    return Breach(pairs[violations.argmax()], against) if (violations > 0).any() else None


def _find_scaling_breach(
    pairs: PairwiseDistances, before_tolerances: FloatArray, after_tolerances: FloatArray
) -> Breach | None:
    """Find the pair that deviates most from the scale factor of the longest distance."""
    if not pairs.before.any():
        return _find_worst_breach(pairs, pairs.after - after_tolerances)
    longest_pair = pairs[pairs.before.argmax()]
    factor = longest_pair.after / longest_pair.before
    if factor == 0:
        return Breach(longest_pair)
    tolerances = 2 * (after_tolerances + factor * before_tolerances)
    violations = np.abs(pairs.after - factor * pairs.before) - tolerances
    return _find_worst_breach(pairs, violations, longest_pair)


def _find_min_distance_breach(
    pairs: PairwiseDistances, before_tolerances: FloatArray, after_tolerances: FloatArray
) -> Breach | None:
    """Find the pair that falls furthest below the original minimum distance."""
    if not pairs.before.size:
        return None
    closest_index = pairs.before.argmin()
    min_distance = pairs.before[closest_index] - before_tolerances[closest_index]
    violations = min_distance - pairs.after - after_tolerances
    return _find_worst_breach(pairs, violations, pairs[closest_index])


def _find_monotonicity_breach(
    pairs: PairwiseDistances,
    mask: NDArray[np.bool_],
    before_tolerances: FloatArray,
    values: FloatArray,
    value_tolerances: FloatArray,
) -> Breach | None:
    """Find a pair whose value is below that of a strictly shorter pair in the same cluster.

    All arrays have shape (m,). Only the pairs selected by `mask` are considered.
    """
    selected_indices = np.flatnonzero(mask)
    for code in np.unique(pairs.cluster_codes[selected_indices]):
        indices = selected_indices[pairs.cluster_codes[selected_indices] == code]
        indices = indices[np.argsort(pairs.before[indices])]
        distances = pairs.before[indices]
        tolerances = before_tolerances[indices]
        shorter_counts = np.searchsorted(distances + tolerances, distances - tolerances)
        lower_values = values[indices] - value_tolerances[indices]
        prefix_maxima = np.concatenate([[-np.inf], np.maximum.accumulate(lower_values)])
        violations = prefix_maxima[shorter_counts] - values[indices] - value_tolerances[indices]
        worst = violations.argmax()
        if violations[worst] > 0:
            against_index = indices[lower_values[: shorter_counts[worst]].argmax()]
            return Breach(pairs[indices[worst]], pairs[against_index])
    return None
