"""Vectorized k-means++ seeding for many trials, by rejection sampling.

The points are partitioned into a few cells. For each cell, one of the seeds already drawn gives
an upper bound on the weight of every point in it. A candidate is drawn in proportion to these
bounds and accepted with probability weight / bound. This yields exactly the k-means++
distribution, without a pass over all points for each trial.

Stored links and lesson results depend on the order and number of random draws in this module.
"""

import numpy as np
from scipy.spatial.distance import cdist

from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray, IntArray

_RESIDUAL_TOLERANCE = 1e-12  # A squared distance this close to σ², relatively, has weight 0.
_MAX_REJECTION_ROUNDS = 60  # Trials still pending after this many rounds use exact weights.
_MAX_DIRECT_WEIGHTS = 20_000  # This many exact weights cost about as much as one rejection round.
_BLOCK_ELEMENTS = 2_000_000  # Limits each temporary array to 16 MB.
_MAX_TABLE_POINTS = 1000  # Limits the table of all n² weights to 8 MB.
_TABLE_ENTRIES_PER_DRAW = 10  # The table pays off if it has at most this many entries per draw.


class SeedingWeights:
    """The weight of a point given one seed: d², or max(d² − σ², 0) for res-k-means++."""

    def __init__(self, clustering: Clustering, residual: bool = False) -> None:
        self.clustering = clustering
        self._sigma_squared = clustering.sigma**2 if residual and clustering.n > 1 else 0.0

    def compute_rows(self, seeds: IntArray, rows: IntArray | slice = slice(None)) -> FloatArray:
        """Return the weight of each of `rows` given each seed, of shape (len(seeds), len(rows))."""
        if (distances := self.clustering.distances) is not None:
            return self._subtract_sigma(distances[seeds][:, rows] ** 2)
        points = self.clustering.coordinates
        return self._subtract_sigma(cdist(points[seeds], points[rows], "sqeuclidean"))

    def compute_elementwise(self, seeds: IntArray, rows: IntArray) -> FloatArray:
        """Return the weights for `seeds` broadcast against `rows`. Requires coordinates."""
        points = self.clustering.coordinates
        return self._subtract_sigma(_compute_squared_distances(points, seeds, rows))

    def draw_seeds(self, k: int, rng: np.random.Generator) -> IntArray:
        """Draw one set of seed indices, of shape (k,), directly from the definition."""
        seeds = rng.integers(self.clustering.n, size=1)
        min_weights = np.full(self.clustering.n, np.inf)
        while len(seeds) < k:
            np.minimum(min_weights, self.compute_rows(seeds[-1:])[0], out=min_weights)
            probabilities = compute_draw_probabilities(min_weights, seeds)
            seeds = np.append(seeds, _sample_rows(probabilities.cumsum()[:, None], rng))
        return seeds

    def _subtract_sigma(self, squared_distances: FloatArray) -> FloatArray:
        if not self._sigma_squared:
            return squared_distances
        is_positive = squared_distances > self._sigma_squared * (1 + _RESIDUAL_TOLERANCE)
        return np.where(is_positive, squared_distances - self._sigma_squared, 0.0)


def compute_draw_probabilities(weights: FloatArray, seeds: IntArray) -> FloatArray:
    """Return each point's probability of being the next seed, of shape (..., n).

    `weights` has shape (..., n), and `seeds` has shape (..., seed_count). If all weights are 0,
    the distribution is uniform over the points not yet chosen.
    """
    probabilities = np.where(weights.any(axis=-1, keepdims=True), weights, 1.0)
    np.put_along_axis(probabilities, seeds, 0.0, axis=-1)
    probabilities /= probabilities.sum(axis=-1, keepdims=True)
    return probabilities


def draw_unchosen_indices(n: int, chosen: IntArray, rng: np.random.Generator) -> IntArray:
    """Draw one index per trial, uniformly from range(n) excluding `chosen` (count, trials)."""
    chosen_count, trial_count = chosen.shape
    indices: IntArray = rng.integers(n - chosen_count, size=trial_count)
    for excluded_indices in np.sort(chosen, axis=0):
        indices += indices >= excluded_indices
    return indices


def _compute_squared_distances(
    points: FloatArray, first_indices: IntArray, second_indices: IntArray
) -> FloatArray:
    """Return the squared distances between two broadcast arrays of point indices."""
    offsets = points.take(first_indices, axis=0) - points.take(second_indices, axis=0)
    return np.einsum("...i,...i->...", offsets, offsets)


def _sample_rows(cumulative_weights: FloatArray, rng: np.random.Generator) -> IntArray:
    """Draw one row index per column of `cumulative_weights`, in proportion to the weights."""
    quantiles = rng.random(cumulative_weights.shape[1]) * cumulative_weights[-1]
    return (cumulative_weights[:-1] <= quantiles).sum(axis=0)


class _CellDistributions:
    """One categorical distribution over points for each row of `weights` and each cell.

    Distribution i has its cumulative distribution function shifted to the interval [i, i + 1],
    so that one binary search of a single sorted array samples any number of them.

    Parameters
    ----------
    weights : ndarray of shape (row_count, n)
    cells : list of ndarray
        A partition of the point indices.

    Attributes
    ----------
    totals : ndarray of shape (cell_count, row_count)
        The total weight of each cell.
    """

    def __init__(self, weights: FloatArray, cells: list[IntArray]) -> None:
        self._point_indices = np.concatenate(cells)
        self._cell_count = len(cells)
        self.totals = np.empty((len(cells), len(weights)))
        shifted_cdfs = np.empty_like(weights)
        start = 0
        for cell_index, members in enumerate(cells):
            cdfs = weights[:, members].cumsum(axis=1)
            self.totals[cell_index] = cdfs[:, -1]
            cdfs /= np.where(cdfs[:, -1] > 0, cdfs[:, -1], 1.0)[:, None]
            distribution_indices = np.arange(len(weights)) * len(cells) + cell_index
            shifted_cdfs[:, start : start + len(members)] = cdfs + distribution_indices[:, None]
            start += len(members)
        self._shifted_cdfs = shifted_cdfs.ravel()

    def draw_points(
        self, weight_rows: IntArray, cell_indices: IntArray, rng: np.random.Generator
    ) -> IntArray:
        """Draw one point index for each element of `weight_rows` and `cell_indices`."""
        distribution_indices = weight_rows * self._cell_count + cell_indices
        # The upper limit prevents rounding from carrying a quantile into the next distribution.
        quantiles = np.minimum(
            distribution_indices + rng.random(len(distribution_indices)),
            distribution_indices + (1 - 1e-9),
        )
        positions = self._shifted_cdfs.searchsorted(quantiles, side="right")
        return self._point_indices.take(positions, mode="wrap")


class _TableProposal:
    """A proposal distribution from the table of all n² weights. The cells are the clusters."""

    def __init__(self, weights: SeedingWeights) -> None:
        self._n = weights.clustering.n
        self._table = weights.compute_rows(np.arange(self._n))
        self._distributions = _CellDistributions(
            self._table, list(weights.clustering.member_indices)
        )

    def compute_weights(self, seeds: IntArray, rows: IntArray) -> FloatArray:
        """Return the exact weights for `seeds` broadcast against `rows`."""
        return self._table.take(seeds * self._n + rows)

    def compute_cell_masses(self, seeds: IntArray) -> FloatArray:
        """Return the sum of the upper bounds in each cell, of shape (cell_count, len(seeds))."""
        return self._distributions.totals.take(seeds, axis=1)

    def draw_candidates(
        self, seeds: IntArray, cell_indices: IntArray, rng: np.random.Generator
    ) -> tuple[IntArray, FloatArray]:
        """Draw one point per seed and cell. Return the points and their upper bounds."""
        candidates = self._distributions.draw_points(seeds, cell_indices, rng)
        return candidates, self.compute_weights(seeds, candidates)


class _TriangleProposal:
    """A proposal distribution from the triangle inequality, with `_TableProposal`'s interface.

    If a point and a seed are at distances a and b from the pivot of the point's cell, the weight
    is at most (a + b)² = b² + 2ab + a². That is a mixture of three distributions, with weights 1,
    2a and a², none of which depends on the seed. The pivots are one k-means++ draw of 2k seeds,
    which keeps the bounds tight for outliers and overlapping clusters.
    """

    def __init__(self, weights: SeedingWeights, rng: np.random.Generator) -> None:
        clustering = weights.clustering
        self.compute_weights = weights.compute_elementwise
        self._points = clustering.coordinates
        plain_weights = SeedingWeights(clustering)
        pivots = [int(rng.integers(clustering.n))]
        min_squared_distances = plain_weights.compute_rows(np.array(pivots))[0]
        cell_indices = np.zeros(clustering.n, dtype=np.intp)
        while len(pivots) < 2 * clustering.k and min_squared_distances.any():
            pivots.append(int(_sample_rows(min_squared_distances.cumsum()[:, None], rng)[0]))
            squared_distances = plain_weights.compute_rows(np.array(pivots[-1:]))[0]
            cell_indices[squared_distances < min_squared_distances] = len(pivots) - 1
            np.minimum(min_squared_distances, squared_distances, out=min_squared_distances)
        self._pivots = np.array(pivots)
        self._pivot_distances = np.sqrt(min_squared_distances)
        component_weights = np.stack(
            [np.ones(clustering.n), 2 * self._pivot_distances, min_squared_distances]
        )
        cells = [np.flatnonzero(cell_indices == index) for index in range(len(pivots))]
        self._distributions = _CellDistributions(component_weights, cells)

    def compute_cell_masses(self, seeds: IntArray) -> FloatArray:
        seed_distances = cdist(self._points[self._pivots], self._points.take(seeds, axis=0))
        counts, linear_terms, constant_terms = self._distributions.totals.T[:, :, None]
        return (counts * seed_distances + linear_terms) * seed_distances + constant_terms

    def draw_candidates(
        self, seeds: IntArray, cell_indices: IntArray, rng: np.random.Generator
    ) -> tuple[IntArray, FloatArray]:
        seed_distances = np.sqrt(
            _compute_squared_distances(self._points, seeds, self._pivots[cell_indices])
        )
        cumulative_masses = self._distributions.totals.T.take(cell_indices, axis=1)
        cumulative_masses[0] *= seed_distances * seed_distances
        cumulative_masses[1] = cumulative_masses[0] + cumulative_masses[1] * seed_distances
        cumulative_masses[2] += cumulative_masses[1]
        components = _sample_rows(cumulative_masses, rng)
        candidates = self._distributions.draw_points(components, cell_indices, rng)
        return candidates, (self._pivot_distances[candidates] + seed_distances) ** 2


class PlusPlusSampler:
    """Draws k-means++ seeds, or res-k-means++ seeds if `residual` is true, for one clustering.

    `expected_trials` is the total number of trials planned, which selects the proposal.

    Attributes
    ----------
    batch_size : int
        The number of trials per call of `draw_seeds` that keeps its temporary arrays small.
    """

    def __init__(
        self, clustering: Clustering, residual: bool, expected_trials: int, rng: np.random.Generator
    ) -> None:
        self._clustering = clustering
        self._rng = rng
        self._weights = SeedingWeights(clustering, residual)
        self._proposal: _TableProposal | _TriangleProposal
        is_table_faster = (
            clustering.n <= _MAX_TABLE_POINTS
            and clustering.n**2 <= _TABLE_ENTRIES_PER_DRAW * expected_trials * clustering.k
        )
        if clustering.points is None or is_table_faster:
            self._proposal = _TableProposal(self._weights)
            elements_per_seed = 2
        else:
            self._proposal = _TriangleProposal(self._weights, rng)
            elements_per_seed = max(2, clustering.points.shape[1])
        batch_size = _BLOCK_ELEMENTS // (clustering.k * elements_per_seed)
        self.batch_size = int(np.clip(batch_size, 16, 8192))

    def draw_seeds(self, trial_count: int, *, hits_only: bool = False) -> IntArray:
        """Draw seed indices, of shape (trial_count, k).

        With `hits_only`, a trial is dropped as soon as two of its seeds share a cluster, so the
        result can have fewer rows.
        """
        clustering = self._clustering
        seeds = self._rng.integers(clustering.n, size=(1, trial_count))
        # For each cell and trial: the smallest mass so far, and the seed that gives it.
        cell_masses = self._proposal.compute_cell_masses(seeds[0])
        bounding_seeds: IntArray = np.broadcast_to(seeds, cell_masses.shape)
        while len(seeds) < clustering.k:
            seeds = np.vstack([seeds, self._draw_next_seeds(seeds, cell_masses, bounding_seeds)])
            if hits_only:
                seed_codes = clustering.codes[seeds]
                is_new_cluster = (seed_codes[:-1] != seed_codes[-1]).all(axis=0)
                if not is_new_cluster.all():
                    seeds = seeds.compress(is_new_cluster, axis=1)
                    cell_masses = cell_masses.compress(is_new_cluster, axis=1)
                    bounding_seeds = bounding_seeds.compress(is_new_cluster, axis=1)
            if len(seeds) < clustering.k:
                new_masses = self._proposal.compute_cell_masses(seeds[-1])
                bounding_seeds = np.where(new_masses < cell_masses, seeds[-1], bounding_seeds)
                cell_masses = np.minimum(cell_masses, new_masses)
        return seeds.T

    def _draw_next_seeds(
        self, seeds: IntArray, cell_masses: FloatArray, bounding_seeds: IntArray
    ) -> IntArray:
        """Draw one more seed per trial, given `seeds` of shape (seed_count, trial_count)."""
        rng = self._rng
        n = self._clustering.n
        cumulative_masses = cell_masses.copy()
        # This loop is several times as fast as cumsum along a short axis.
        for row in range(1, len(cumulative_masses)):
            cumulative_masses[row] += cumulative_masses[row - 1]
        next_seeds = np.empty(seeds.shape[1], dtype=np.intp)
        has_zero_mass = cumulative_masses[-1] == 0
        if has_zero_mass.any():
            next_seeds[has_zero_mass] = draw_unchosen_indices(n, seeds[:, has_zero_mass], rng)

        pending_trials: IntArray = np.flatnonzero(~has_zero_mass)
        for _ in range(_MAX_REJECTION_ROUNDS):
            if len(pending_trials) * len(seeds) * n <= _MAX_DIRECT_WEIGHTS:
                break
            cell_indices = _sample_rows(cumulative_masses.take(pending_trials, axis=1), rng)
            candidates, upper_bounds = self._proposal.draw_candidates(
                bounding_seeds[cell_indices, pending_trials], cell_indices, rng
            )
            pending_seeds = seeds.take(pending_trials, axis=1)
            weights = self._proposal.compute_weights(pending_seeds, candidates).min(axis=0)
            next_seeds[pending_trials] = candidates
            is_rejected = rng.random(len(candidates)) * upper_bounds >= weights
            pending_trials = pending_trials[is_rejected]

        block_size = max(1, _BLOCK_ELEMENTS // (n * len(seeds)))
        for start in range(0, len(pending_trials), block_size):
            trials = pending_trials[start : start + block_size]
            next_seeds[trials] = self._draw_from_exact_weights(seeds[:, trials])
        return next_seeds

    def _draw_from_exact_weights(self, seeds: IntArray) -> IntArray:
        weights = self._weights.compute_rows(seeds.ravel()).reshape(*seeds.shape, -1).min(axis=0)
        probabilities = compute_draw_probabilities(weights, seeds.T)
        return _sample_rows(probabilities.cumsum(axis=1).T, self._rng)
