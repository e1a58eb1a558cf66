"""Simulations for the Seeding page: full k-means runs, single draws, and a sweep of the gap."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wgk.analysis.seeding import Rate, seeding_floor, seeding_success
from wgk.certification.criteria import CRITERIA
from wgk.core.assignment import find_changed_points
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.validation import FloatArray, IntArray, ProgressCallback, Seed
from wgk.kmeans.lloyd import NO_INDICES, Lloyd
from wgk.kmeans.plusplus import SeedingWeights, compute_draw_probabilities
from wgk.kmeans.seeding import draw_seeds
from wgk.transforms.consistency import scale_distances
from wgk.transforms.push import spread, spread_needed

# Under either criterion, k-means is proven to converge from a hit to the given clusters.
_CONVERGENCE_CRITERIA = ("nice_ball", "variational")
# Above this many points, greedy seedings are slow, so each is drawn alone and reports progress.
_MAX_BATCHED_GREEDY_POINTS = 2000
# The work allowed for all runs of one method, in point-to-centroid distance evaluations.
_RUN_WORK_BUDGET = 3e7
_MIN_RUN_COUNT = 10
_MAX_RUN_COUNT = 300
_CURVE_POINT_COUNT = 16
_CURVE_TRIAL_COUNT = 5000  # Gives a 95% confidence interval within ±1.4 percentage points.


@dataclass(frozen=True)
class SeedingRates:
    """The results of repeated k-means runs from one seeding method.

    Attributes
    ----------
    hit_rate : Rate
        The fraction of runs with one seed in each cluster.
    recovery_rate : Rate
        The fraction of runs that converged to the given clusters.
    """

    hit_rate: Rate
    recovery_rate: Rate


@dataclass(frozen=True)
class GapCurve:
    """The seeding probability as a function of the gap between clusters.

    Attributes
    ----------
    gaps : list of float
    hit_rates : list of Rate
        The simulated probability at each gap.
    lower_bounds : list of float
        `seeding_floor` at each gap.
    criterion_gaps : dict of str to float
        The gap at which each applicable criterion starts to hold.
    """

    gaps: list[float]
    hit_rates: list[Rate]
    lower_bounds: list[float]
    criterion_gaps: dict[str, float]


def detect_hits(clustering: Clustering, seeds: IntArray) -> NDArray[np.bool_]:
    """Return whether each row of `seeds`, of shape (n_runs, k), has one seed in each cluster."""
    seed_codes = np.sort(clustering.codes[seeds], axis=1)
    is_hit: NDArray[np.bool_] = (seed_codes == np.arange(clustering.k)).all(axis=1)
    return is_hit


def simulate_runs(
    clustering: Clustering,
    method: str,
    run_count: int,
    rng: Seed = 0,
    progress: ProgressCallback | None = None,
) -> SeedingRates:
    """Seed k-means with `method`, a key of `SEEDING_METHODS`, and run it `run_count` times."""
    generator = np.random.default_rng(rng)
    lloyd = Lloyd(clustering)
    hit_implies_recovery = clustering.dim is not None and any(
        CRITERIA[name].holds(clustering) for name in _CONVERGENCE_CRITERIA
    )
    is_slow_to_draw = method == "greedy" and clustering.n > _MAX_BATCHED_GREEDY_POINTS
    batch_size = 1 if is_slow_to_draw else run_count

    hit_count = 0
    recovery_count = 0
    for batch_start in range(0, run_count, batch_size):
        batch_seeds = draw_seeds(clustering, method, batch_size, generator)
        runs = zip(batch_seeds, detect_hits(clustering, batch_seeds), strict=True)
        for run_index, (seeds, is_hit) in enumerate(runs, batch_start):
            if progress:
                progress(run_index / run_count)
            hit_count += bool(is_hit)
            if is_hit and hit_implies_recovery:
                recovery_count += 1
            else:
                final_codes = lloyd.run(seeds=seeds, watch=NO_INDICES).codes
                recovery_count += find_changed_points(clustering, final_codes).size == 0
    return SeedingRates(Rate(hit_count, run_count), Rate(recovery_count, run_count))


def choose_run_count(clustering: Clustering) -> int:
    """Return the number of full k-means runs that fit in the work budget of a page."""
    # A run takes about ten iterations. On a distance matrix, an iteration also scales with n.
    work_per_pair = 10 if clustering.dim else clustering.n / 20
    run_count = _RUN_WORK_BUDGET // (clustering.n * clustering.k * work_per_pair)
    return int(np.clip(run_count, _MIN_RUN_COUNT, _MAX_RUN_COUNT))


def iter_draw_probabilities(
    clustering: Clustering, seeds: IntArray, residual: bool = False
) -> Iterator[FloatArray]:
    """Yield each point's probability of being drawn, of shape (n,), before each of `seeds`."""
    weights = SeedingWeights(clustering, residual)
    closest_weights = np.full(clustering.n, np.inf)
    yield np.full(clustering.n, 1 / clustering.n)
    for drawn_count in range(1, len(seeds)):
        (last_seed_weights,) = weights.compute_rows(seeds[drawn_count - 1 : drawn_count])
        closest_weights = np.minimum(closest_weights, last_seed_weights)
        yield compute_draw_probabilities(closest_weights, seeds[:drawn_count])


def compute_gap_curve(
    clustering: Clustering, residual: bool = False, progress: ProgressCallback | None = None
) -> GapCurve:
    """Simulate seeding over a range of gaps that includes the threshold of every criterion.

    Points are moved with `spread`. In a distance matrix, the between-cluster distances are scaled.
    """
    names = [name for name in CRITERIA if not CRITERIA[name].explain_inapplicability(clustering)]
    if not names or clustering.cost == 0 or clustering.gap == 0:
        raise InputError("This curve needs two or more clusters, with non-zero inertia and gap.")
    if clustering.dim:
        factors = {name: spread_needed(clustering, name) for name in names}
        criterion_gaps = {name: spread(clustering, factors[name]).gap for name in names}
    else:
        criterion_gaps = {
            name: CRITERIA[name](clustering).threshold or clustering.gap for name in names
        }
        factors = {name: gap / clustering.gap for name, gap in criterion_gaps.items()}

    min_factor = min(*factors.values(), 1)
    max_factor = 1.2 * max(*factors.values(), 1)
    if not clustering.dim:
        # Only the gap criteria apply to distances, and the probability falls well below them.
        min_factor /= 4

    curve = GapCurve([], [], [], criterion_gaps)
    for index, factor in enumerate(np.geomspace(min_factor, max_factor, _CURVE_POINT_COUNT)):
        if progress:
            progress(index / _CURVE_POINT_COUNT)
        if clustering.dim:
            separated = spread(clustering, factor)
        else:
            separated = scale_distances(clustering, 1.0, factor)
        curve.gaps.append(separated.gap)
        curve.hit_rates.append(seeding_success(separated, _CURVE_TRIAL_COUNT, residual, rng=index))
        curve.lower_bounds.append(seeding_floor(separated))
    return curve
