"""The probability that k-means++ puts one seed in each cluster: bounds, exact value and estimate.

A *hit* is a seeding with exactly one seed in each cluster. The *seeding bound* is eq. 5 of
Kłopotek, "High-Dimensional Wide Gap k-Means Versus Clustering Axioms".
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wgk.certification.report import Report
from wgk.core.arguments import check_clustering
from wgk.core.clustering import Clustering
from wgk.core.formatting import format_percent
from wgk.core.validation import FloatArray, ProgressCallback, Seed, as_generator, as_positive_int
from wgk.kmeans.plusplus import PlusPlusSampler, SeedingWeights, compute_draw_probabilities

# The exact sum holds up to n**k float64 weights at once. This limits an array to 40 MB.
_MAX_EXACT_WEIGHT_COUNT = 5_000_000
# The rounding error allowed in an exact probability before it counts as below the bound.
_PROBABILITY_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Rate:
    """An estimate of a probability from repeated trials, as `seeding_success` returns.

    Attributes
    ----------
    successes, trials : int
    rate : float
        ``successes / trials``.
    low, high : float
        The limits of the 95% Clopper–Pearson confidence interval.

    Examples
    --------
    >>> from wgk.analysis.seeding import Rate
    >>> estimate = Rate(successes=90, trials=100)
    >>> estimate.rate, round(estimate.low, 3), round(estimate.high, 3)
    (0.9, 0.824, 0.951)
    """

    successes: int
    trials: int

    @property
    def rate(self) -> float:
        return self.successes / self.trials

    def __float__(self) -> float:
        return self.rate

    @cached_property
    def low(self) -> float:
        return self.compute_interval()[0]

    @cached_property
    def high(self) -> float:
        return self.compute_interval()[1]

    def compute_interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """Return the Clopper–Pearson interval at this confidence level."""
        # scipy.stats is slow to import, and `import wgk` does not otherwise need it.
        from scipy.stats import binomtest

        low, high = binomtest(self.successes, self.trials).proportion_ci(confidence)
        return float(low), float(high)

    def __repr__(self) -> str:
        return (
            f"Rate(rate={self.rate:.5g}, low={self.low:.5g}, high={self.high:.5g}, "
            f"trials={self.trials})"
        )


@dataclass(frozen=True)
class SeedingBoundStatus:
    """The seeding bound of a clustering, and what is known about it there.

    `proof` and `message` are lazy, because they can need the exact probability.

    Attributes
    ----------
    clustering : Clustering
    residual : bool
        Whether the method is res-k-means++ instead of k-means++.
    is_separated : bool or None
        Whether the criterion that the paper assumes holds. None if it cannot be evaluated.
    """

    clustering: Clustering
    residual: bool
    is_separated: bool | None

    @property
    def applies(self) -> bool:
        """Whether the paper claims the bound for this clustering."""
        return bool(self.is_separated)

    @property
    def bound(self) -> float:
        """The value of eq. 5."""
        return seeding_bound(self.clustering.k, int(self.clustering.sizes.min()))

    @cached_property
    def proof(self) -> str:
        """What proves that the probability is at least `bound` here, or "" if nothing does."""
        if self.applies and self.clustering.k == 2:
            return "the paper's argument for two clusters"
        min_proving_value = self.bound + _PROBABILITY_TOLERANCE
        exact_probability = exact_success(self.clustering, self.residual)
        if exact_probability is not None:
            is_proven = exact_probability >= min_proving_value
            return (
                f"the exact probability, {format_percent(exact_probability)}" if is_proven else ""
            )
        if self.residual:
            return ""
        lower_bound = seeding_floor(self.clustering)
        is_proven = lower_bound >= min_proving_value
        return f"the proven lower bound, {format_percent(lower_bound)}" if is_proven else ""

    @property
    def message(self) -> str:
        """State whether the bound applies, and whether it is proven for this clustering."""
        clustering = self.clustering
        if clustering.k == 1:
            return "The seeding bound (eq. 5) is not needed: any seed is in the only cluster."
        bound_text = format_percent(self.bound)
        if not self.applies:
            criterion = "residual" if self.residual else "variational"
            is_untested = self.is_separated is None
            reason = "that cannot be tested here" if is_untested else "this gap is too narrow"
            message = (
                f"The seeding bound (eq. 5) of {bound_text} does not apply: it needs {criterion}"
                f" separation, and {reason}."
            )
            if self.proof:
                message += f" Its value is still proven for this scene, by {self.proof}."
            return message

        method_title = "res-k-means++" if self.residual else "k-means++"
        claim = f"{method_title} seeds every cluster with probability at least {bound_text}"
        if self.proof:
            return f"The seeding bound (eq. 5) is proven for this scene, by {self.proof}: {claim}."
        message = f"The paper claims (eq. 5) that {claim}. That is not proven for this scene."
        if not self.residual and clustering.dim is not None:
            weaker_bound = compute_euclidean_seeding_bound(
                clustering.k, int(clustering.sizes.min())
            )
            message += f" A model-written proof gives at least {format_percent(weaker_bound)}."
        return message

    def is_violated_by(self, probability: Rate | float) -> bool:
        """Return whether the bound applies and `probability` is significantly below it."""
        if not self.applies:
            return False
        if isinstance(probability, Rate):
            # The first comparison avoids computing the interval in the common case.
            return probability.rate < self.bound and probability.high < self.bound
        return probability + _PROBABILITY_TOLERANCE < self.bound


def seeding_bound(k: int, m: int) -> float:
    """Compute the paper's lower bound (eq. 5) on the probability of one seed in each cluster.

    It is claimed for k-means++ only under variational separation, and proven only for k = 2.

    Parameters
    ----------
    k : int
        The number of clusters.
    m : int
        The size of the smallest cluster.

    Returns
    -------
    float
        The product of ``1 - 1 / (m * (k - i) + 1)`` for i from 1 to k − 1.

    References
    ----------
    M. A. Kłopotek, "High-Dimensional Wide Gap k-Means Versus Clustering Axioms", arXiv 2211.17036.

    Examples
    --------
    >>> import wgk
    >>> round(wgk.seeding_bound(3, 50), 6)
    0.970685
    """
    k = as_positive_int(k, "k")
    m = as_positive_int(m, "m")
    return _evaluate_bound_product(k, m)


def compute_euclidean_seeding_bound(k: int, m: int) -> float:
    """Compute eq. 5 with 2m/5 in place of m, which is a lower bound for every k.

    It holds for plain k-means++ on variationally separated Euclidean data. The proof, in
    docs/theory.md, is model-written.

    Examples
    --------
    >>> round(compute_euclidean_seeding_bound(3, 50), 4), round(seeding_bound(3, 20), 4)
    (0.9292, 0.9292)
    """
    return _evaluate_bound_product(k, 2 * m / 5)


def _evaluate_bound_product(k: int, m: float) -> float:
    return math.prod((1 - 1 / (m * unseeded + 1) for unseeded in range(1, k)), start=1.0)


def get_seeding_bound_status(report: Report, residual: bool = False) -> SeedingBoundStatus:
    """Return whether the seeding bound applies to k-means++, or with `residual` res-k-means++."""
    criterion = "residual" if residual else "variational"
    return SeedingBoundStatus(report.clustering, residual, report[criterion].holds)


def seeding_floor(clustering: Clustering) -> float:
    """Compute a proven lower bound on the probability of one k-means++ seed in each cluster.

    The bound holds at any gap. With i clusters seeded, each point of the others has a sampling
    weight of at least gap², and a seeded cluster has at most the weight that its worst seed leaves.

    Parameters
    ----------
    clustering : Clustering
        Points or distances.

    Returns
    -------
    float
        The lower bound, for plain k-means++.

    Examples
    --------
    >>> import wgk
    >>> clustering = wgk.Clustering([0, 1, 4, 5], [0, 0, 1, 1])
    >>> round(wgk.seeding_floor(clustering), 4), round(wgk.exact_success(clustering), 4)
    (0.9474, 0.9689)
    """
    check_clustering(clustering, "seeding_floor")
    if clustering.k == 1:
        return 1.0
    if clustering.gap == 0:
        return 0.0
    max_cluster_weights = _compute_max_cluster_weights(clustering)
    # Entry i - 1 is the worst case with i clusters seeded, for i from 1 to k - 1.
    max_seeded_weights = np.cumsum(np.sort(max_cluster_weights)[::-1])[:-1]
    min_unseeded_weights = clustering.gap**2 * np.cumsum(np.sort(clustering.sizes))[-2::-1]
    return float(np.prod(min_unseeded_weights / (min_unseeded_weights + max_seeded_weights)))


def _compute_max_cluster_weights(clustering: Clustering) -> FloatArray:
    """Return each cluster's largest sum of squared distances to one of its points: shape (k,)."""
    distances = clustering.distances
    if distances is None:
        # The sum is largest for the point that is farthest from the centroid.
        inertias = np.array([geometry.inertia for geometry in clustering.geometries])
        return inertias + clustering.sizes * clustering.radii**2
    blocks = (distances[np.ix_(indices, indices)] for indices in clustering.member_indices)
    return np.array([(block**2).sum(axis=1).max() for block in blocks])


def exact_success(c: Clustering, residual: bool = False) -> float | None:
    """Compute the exact probability that k-means++ puts one seed in each cluster, for small data.

    Parameters
    ----------
    c : Clustering
        Points or distances.
    residual : bool, default False
        Use res-k-means++, which weights a point by d² − σ² in place of d².

    Returns
    -------
    float or None
        The sum over all sequences of seeds, or None if nᵏ exceeds 5,000,000. `seeding_success`
        estimates the probability at any size.

    Examples
    --------
    >>> import wgk
    >>> round(wgk.exact_success(wgk.Clustering([0, 1, 4, 5], [0, 0, 1, 1])), 4)
    0.9689
    """
    check_clustering(c, "exact_success")
    if c.k == 1:
        return 1.0
    if c.n**c.k > _MAX_EXACT_WEIGHT_COUNT:
        return None
    pair_weights = SeedingWeights(c, residual).compute_rows(np.arange(c.n))

    # Each row of these arrays describes one sequence of seeds, all in different clusters.
    seeds = np.arange(c.n)[:, None]
    closest_weights = pair_weights
    probabilities = np.full(c.n, 1 / c.n)
    while True:
        in_unseeded_cluster = (c.codes[seeds][:, :, None] != c.codes).all(axis=1)
        draw_probabilities = compute_draw_probabilities(closest_weights, seeds)
        extended_probabilities = probabilities[:, None] * draw_probabilities * in_unseeded_cluster
        if seeds.shape[1] == c.k - 1:
            return min(float(extended_probabilities.sum()), 1.0)
        sequence_indices, next_seeds = np.nonzero(extended_probabilities)
        seeds = np.column_stack([seeds[sequence_indices], next_seeds])
        probabilities = extended_probabilities[sequence_indices, next_seeds]
        closest_weights = np.minimum(closest_weights[sequence_indices], pair_weights[next_seeds])


def seeding_success(
    clustering: Clustering,
    trials: int = 100_000,
    residual: bool = False,
    rng: Seed = None,
    *,
    progress: ProgressCallback | None = None,
) -> Rate:
    """Estimate by simulation the probability that k-means++ puts one seed in each cluster.

    This is plain k-means++, with one draw for each seed. scikit-learn's default is greedy.

    Parameters
    ----------
    clustering : Clustering
        Points or distances.
    trials : int, default 100,000
        The number of seedings to draw.
    residual : bool, default False
        Use res-k-means++, which weights a point by d² − σ² in place of d².
    rng : int, numpy.random.Generator or None
        The source of randomness.
    progress : callable, optional
        Called with the fraction completed. It may raise to interrupt.

    Returns
    -------
    Rate
        The estimate `rate`, and its 95% confidence interval from `low` to `high`.

    Examples
    --------
    >>> import wgk
    >>> clustering = wgk.Clustering([0, 1, 4, 5], [0, 0, 1, 1])
    >>> round(wgk.seeding_success(clustering, rng=0).rate, 2)
    0.97
    """
    check_clustering(clustering, "seeding_success")
    trials = as_positive_int(trials, "trials")
    if clustering.k == 1:
        return Rate(trials, trials)
    sampler = PlusPlusSampler(clustering, residual, trials, as_generator(rng))
    hit_count = 0
    for completed_count in range(0, trials, sampler.batch_size):
        if progress:
            progress(completed_count / trials)
        batch_size = min(sampler.batch_size, trials - completed_count)
        hit_count += len(sampler.draw_seeds(batch_size, hits_only=True))
    return Rate(hit_count, trials)


def estimate_hit_rate(
    clustering: Clustering, residual: bool = False, progress: ProgressCallback | None = None
) -> Rate:
    """Run `seeding_success` with a fixed random seed, so that every view shows the same rate."""
    # The time of a trial grows with k, so many clusters get fewer trials.
    trial_count = 20_000 if clustering.k <= 12 else 2000
    return seeding_success(clustering, trial_count, residual, rng=0, progress=progress)
