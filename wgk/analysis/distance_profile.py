"""Criteria, seeding and stability as one cluster approaches its neighbour or follows a path."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wgk.analysis.guarantees import DECIDING_CRITERIA, GuaranteeLevel, get_guarantee_level
from wgk.analysis.seeding import Rate, exact_success, seeding_success
from wgk.analysis.stability import count_misassigned_points
from wgk.certification.criteria import CRITERIA
from wgk.certification.report import Report
from wgk.certification.verdict import Verdict
from wgk.core.clustering import Clustering
from wgk.core.polylines import resample_polyline
from wgk.core.validation import RELATIVE_TOLERANCE, FloatArray, ProgressCallback
from wgk.motion.constraints import compute_required_distances, path_margin, violates_separation
from wgk.motion.poses import apply_poses, isolate_cluster, translate_cluster

PROFILE_CRITERIA = tuple(DECIDING_CRITERIA.values())

# Seed sequences (n to the power k) that `exact_success` sums in about a millisecond.
_MAX_EXACT_SEQUENCES = 100_000
# One simulated seeding takes time proportional to k², so trials × k² is held near this budget.
_SIMULATION_BUDGET = 36_000
_TRIAL_COUNT_RANGE = (200, 4000)
# Budget for the number of sampled distances × n × k × max(dim, k), and the limits on that number.
_PROFILE_BUDGET = 2e7
_SAMPLE_COUNT_RANGE = (10, 36)
# Bisections that locate each change of guarantee level, if the budget allows over 20 samples.
_BISECTION_COUNT = 4
_MIN_SAMPLES_FOR_BISECTION = 21
# With more points than this, the quantities that read every point are sampled less densely.
_LARGE_POINT_COUNT = 30_000
# A profile longer than this many sums of the two radii needs a log scale to show the overlap.
_LOG_SCALE_RATIO = 12
# A log scale starts just below the present distance, within these fractions of the sum of the two
# radii.
_LOG_START_RANGE = (1e-3, 0.25)


def find_nearest_cluster(clustering: Clustering, code: int) -> int:
    """Return the code of the nearest other centroid; the lowest code among ties within rounding."""
    is_self = np.arange(clustering.k) == code
    distances = np.where(is_self, np.inf, clustering.centroid_distances[code])
    return int((distances <= distances.min() * (1 + RELATIVE_TOLERANCE)).argmax())


def has_fast_exact_probability(clustering: Clustering) -> bool:
    """Return whether the exact seeding probability takes about a millisecond at most."""
    return bool(clustering.n**clustering.k <= _MAX_EXACT_SEQUENCES)


def estimate_seeding_probability(clustering: Clustering) -> Rate | float:
    """Return the probability that k-means++ seeds every cluster, within a few milliseconds.

    The result is a float if it is exact, and a `Rate` if it is simulated.
    """
    if has_fast_exact_probability(clustering):
        probability = exact_success(clustering)
        if probability is not None:
            return probability
    trial_count = int(np.clip(_SIMULATION_BUDGET // clustering.k**2, *_TRIAL_COUNT_RANGE))
    return seeding_success(clustering, trial_count, rng=0)


def get_separation_ratio(verdict: Verdict) -> float:
    """Return value / threshold, clipped below at 0; NaN if the criterion does not apply."""
    return np.nan if verdict.margin is None else max(verdict.margin + 1, 0)


@dataclass(frozen=True, eq=False)
class DistanceProfile:
    """Measurements as one cluster moves along the line through its nearest neighbour's centroid.

    Attributes
    ----------
    neighbor : int
        The code of the nearest cluster.
    current_distance : float
        The present distance between the two centroids.
    distances : ndarray of shape (n_samples,)
        The sampled centroid distances, in increasing order.
    levels : list of GuaranteeLevel
        The guarantee level at each distance.
    ratios : dict of ndarray of shape (n_samples,)
        The separation ratio of each of `PROFILE_CRITERIA`.
    misassigned_counts : list of int
        The number of points that are nearer another centroid.
    seeding_probabilities : ndarray of shape (n_samples,)
        The probability that k-means++ seeds every cluster; NaN where it was not computed.
    is_log_scale : bool
        Whether the distances are spaced for a logarithmic axis.
    """

    neighbor: int
    current_distance: float
    distances: FloatArray
    levels: list[GuaranteeLevel]
    ratios: dict[str, FloatArray]
    misassigned_counts: list[int]
    seeding_probabilities: FloatArray
    is_log_scale: bool


def compute_distance_profile(
    clustering: Clustering, code: int, progress: ProgressCallback
) -> DistanceProfile:
    """Sample cluster `code` from on top of its nearest neighbour to beyond the wide-gap limit."""
    neighbor = find_nearest_cluster(clustering, code)
    current_distance = float(clustering.centroid_distances[code, neighbor])
    if current_distance:
        direction = -clustering.centroid_offsets[code, neighbor] / current_distance
    else:
        direction = np.eye(clustering.centroids.shape[1])[0]
    grid, is_log_scale = _choose_distance_grid(clustering, code, neighbor)
    reports: dict[float, Report] = {}

    def get_report(distance: float) -> Report:
        progress(min(len(reports) / (2 * len(grid)), 1))
        if distance not in reports:
            offset = (distance - current_distance) * direction
            reports[distance] = Report(translate_cluster(clustering, code, offset))
        return reports[distance]

    def get_level(distance: float) -> GuaranteeLevel:
        return get_guarantee_level(get_report(distance))

    base_distances = sorted({*grid.tolist(), max(current_distance, grid[0])})
    if len(grid) >= _MIN_SAMPLES_FOR_BISECTION:
        # Each midpoint is recorded in `reports`, and so becomes a sample.
        for lower, upper in pairwise(base_distances):
            if get_level(lower) == get_level(upper):
                continue
            for _ in range(_BISECTION_COUNT):
                midpoint = (lower + upper) / 2
                if get_level(midpoint) == get_level(lower):
                    lower = midpoint
                else:
                    upper = midpoint
    distances = sorted({*base_distances, *reports})

    # The seeding probability is smooth and expensive, so it is computed at fewer distances.
    stride = 2 if clustering.n <= _LARGE_POINT_COUNT else 4
    seeding_distances = {*base_distances[::stride], base_distances[-1], current_distance}

    def compute_probability(distance: float) -> float:
        if distance not in seeding_distances:
            return np.nan
        # Use a copy, so that `reports` does not retain the moved points of every distance.
        clustering_copy = apply_poses(get_report(distance).clustering, {})
        return float(estimate_seeding_probability(clustering_copy))

    return DistanceProfile(
        neighbor=neighbor,
        current_distance=current_distance,
        distances=np.array(distances),
        levels=[get_level(distance) for distance in distances],
        ratios={
            name: np.array(
                [get_separation_ratio(get_report(distance)[name]) for distance in distances]
            )
            for name in PROFILE_CRITERIA
        },
        misassigned_counts=[
            count_misassigned_points(get_report(distance)) for distance in distances
        ],
        seeding_probabilities=np.array([compute_probability(distance) for distance in distances]),
        is_log_scale=is_log_scale,
    )


def _choose_distance_grid(
    clustering: Clustering, code: int, neighbor: int
) -> tuple[FloatArray, bool]:
    """Return the distances to sample, denser near the neighbour, and whether they are geometric."""
    current_distance = float(clustering.centroid_distances[code, neighbor])
    contact_distance = float(clustering.radii[[code, neighbor]].sum())
    wide_gap_distance = 0.0
    if CRITERIA["variational"].holds(isolate_cluster(clustering, code)):
        wide_gap_distance = compute_required_distances(clustering, "variational")[code, neighbor]
    max_distance = 1.15 * max(current_distance, wide_gap_distance, 2 * contact_distance) or 1.0

    work_per_sample = clustering.n * clustering.k * max(clustering.dim or 0, clustering.k)
    sample_count = int(np.clip(_PROFILE_BUDGET // work_per_sample, *_SAMPLE_COUNT_RANGE))
    if max_distance > _LOG_SCALE_RATIO * contact_distance > 0:
        start_fraction = np.clip(0.8 * current_distance / contact_distance, *_LOG_START_RANGE)
        return np.geomspace(start_fraction * contact_distance, max_distance, sample_count), True
    return max_distance * np.linspace(0, 1, sample_count) ** 1.6, False


@dataclass(frozen=True, eq=False)
class PathProfile:
    """Measurements at evenly spaced positions along the path of one cluster.

    Attributes
    ----------
    ball_gaps : ndarray of shape (n_samples,)
        The gap from the cluster's bounding ball to the nearest other, in units of the largest
        radius.
    margins : ndarray of shape (n_samples,)
        One criterion's margin; NaN if it does not apply.
    overlaps_on_path : bool
        Whether the cluster's ball overlaps another anywhere on the path, not only at the samples.
    overlaps_at_end : bool
        Whether any two balls overlap at the end of the path.
    """

    ball_gaps: FloatArray
    margins: FloatArray
    overlaps_on_path: bool
    overlaps_at_end: bool


def compute_path_profile(
    clustering: Clustering, code: int, path: FloatArray, criterion_name: str
) -> PathProfile:
    """Measure the `path`, offsets of shape (n_vertices, dim), that led to the current position."""
    label = clustering.names[code]
    offsets = resample_polyline(path, 40 if clustering.n <= _LARGE_POINT_COUNT else 8)
    samples = [translate_cluster(clustering, code, offset) for offset in offsets]
    zero_offset = np.zeros_like(offsets[0])
    ball_gaps = np.array([path_margin(sample, label, zero_offset) for sample in samples])
    criterion = CRITERIA[criterion_name]
    return PathProfile(
        ball_gaps=ball_gaps / (clustering.radii.max() or 1),
        margins=np.array([criterion(sample).margin for sample in samples], dtype=float),
        overlaps_on_path=path_margin(clustering, label, path[::-1]) < 0,
        overlaps_at_end=violates_separation(clustering, 0.0),
    )
