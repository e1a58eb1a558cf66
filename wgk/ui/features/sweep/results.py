"""The results of the page's sweeps, computed step by step and shared by all sessions."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from wgk.analysis.distance_profile import estimate_seeding_probability
from wgk.analysis.seeding import seeding_bound
from wgk.analysis.separation_thresholds import SeparationThresholds
from wgk.analysis.sweep import ClusterSample
from wgk.certification.criteria import CRITERIA
from wgk.core.validation import ProgressCallback
from wgk.io.export import format_csv
from wgk.plots.charts.sweep import SeedingCurves, SweepCurves
from wgk.scenes.sweep import SWEEP_AXES, SweepSettings

DRAW_COUNT = 5
_REGION_CRITERIA = ("variational", "dual", "stable")


# All five axes have about 240 samples, of at most 3,000 points each.
@lru_cache(maxsize=600)
def get_thresholds(sample: ClusterSample) -> SeparationThresholds:
    """Return the shared thresholds of `sample`. They depend on nothing that a session holds."""
    return SeparationThresholds(sample.generate)


@dataclass(frozen=True)
class Sweep:
    """One diagram.

    Attributes
    ----------
    settings : SweepSettings
    added_criteria : tuple of str
        The criteria that have curves of their own.
    has_thumbnails : bool
        Whether the regions of the other parameters are computed too.
    """

    settings: SweepSettings
    added_criteria: tuple[str, ...] = ()
    has_thumbnails: bool = False

    def list_thresholds(self, draw_index: int = 0) -> list[SeparationThresholds]:
        """Return the thresholds at each value of the axis."""
        return [
            get_thresholds(self.settings.build_sample(value, draw_index))
            for value in self.settings.axis.values
        ]

    def list_thumbnail_sweeps(self) -> list[Sweep]:
        """Return the sweep of each parameter, or nothing unless `has_thumbnails`."""
        names = SWEEP_AXES if self.has_thumbnails else ()
        return [Sweep(self.settings.model_copy(update={"vary": name})) for name in names]

    def compute_criterion_curves(self) -> None:
        """Compute the first draw's criteria, without which there is no diagram."""
        for thresholds in self.list_thresholds():
            self._compute_criteria(thresholds)

    def _compute_criteria(self, thresholds: SeparationThresholds) -> None:
        for name in (*_REGION_CRITERIA, *self.added_criteria):
            thresholds.find_criterion_distance(name)
        thresholds.find_proof_distance()

    def iter_pending_steps(self, progress: ProgressCallback) -> Iterator[Callable[[], object]]:
        """Yield the computations that remain after `compute_criterion_curves`, by priority."""
        first_draw = self.list_thresholds()
        for thresholds in first_draw:
            if thresholds.boundary is None:
                yield partial(thresholds.search_boundary, progress)
        for sweep in self.list_thumbnail_sweeps():
            yield from sweep._iter_criterion_steps(0)
        for draw_index in range(1, DRAW_COUNT):
            yield from self._iter_criterion_steps(draw_index)
        for thresholds in first_draw:
            if not thresholds.is_proof_attempted:
                yield partial(thresholds.prove_boundary, progress)
        for draw_index in range(1, DRAW_COUNT):
            for thresholds in self.list_thresholds(draw_index):
                if thresholds.boundary is None:
                    yield partial(thresholds.search_boundary, progress)

    def _iter_criterion_steps(self, draw_index: int) -> Iterator[Callable[[], object]]:
        names = {*_REGION_CRITERIA, *self.added_criteria}
        for thresholds in self.list_thresholds(draw_index):
            if names - set(thresholds.criterion_distances) or math.isnan(thresholds.proof_distance):
                yield partial(self._compute_criteria, thresholds)

    def get_curves(self) -> SweepCurves:
        """Return the results so far."""
        draws = [self.list_thresholds(draw_index) for draw_index in range(DRAW_COUNT)]
        distances = {
            key: np.array([[_get_distance(thresholds, key) for thresholds in row] for row in draws])
            for key in (*_REGION_CRITERIA, *self.added_criteria, "proven", "optimal")
        }
        is_proven = [bool(item.boundary and item.boundary.is_proven) for item in draws[0]]
        return SweepCurves(self.settings.axis, distances, np.array(is_proven), self.added_criteria)

    def compute_seeding_curves(self) -> SeedingCurves:
        """Compute the first draw's seeding probabilities, and the paper's bound."""
        rows = [
            (
                *_compute_wide_gap_seeding(thresholds),
                _compute_seeding_probability(thresholds, self.settings.marker_distance),
            )
            for thresholds in self.list_thresholds()
        ]
        return SeedingCurves(*np.array(rows).T)

    def export_csv(self) -> str:
        """Compute every criterion for every draw, and return one row per value and draw."""
        settings = self.settings
        header = [settings.vary, "rng", *CRITERIA, "optimal", "optimal_status"]
        rows: list[list[object]] = [[*header, "seeding_bound", "seeding_probability"]]
        for draw_index in range(DRAW_COUNT):
            all_thresholds = self.list_thresholds(draw_index)
            for value, thresholds in zip(settings.axis.values, all_thresholds, strict=True):
                boundary = (
                    thresholds.search_boundary() if draw_index else thresholds.prove_boundary()
                )
                distances = map(thresholds.find_criterion_distance, CRITERIA)
                rows.append(
                    [
                        value,
                        settings.sample + draw_index,
                        *(None if math.isnan(distance) else distance for distance in distances),
                        boundary.distance,
                        "proven" if boundary.is_proven else "search",
                        *_compute_wide_gap_seeding(thresholds),
                    ]
                )
        return format_csv(rows)


def _get_distance(thresholds: SeparationThresholds, key: str) -> float:
    """Return the entry of `SweepCurves.distances`, without computing it."""
    if key == "optimal":
        return thresholds.boundary.distance if thresholds.boundary else math.nan
    if key == "proven":
        return thresholds.proof_distance
    return thresholds.criterion_distances.get(key, math.nan)


def _compute_wide_gap_seeding(thresholds: SeparationThresholds) -> tuple[float, float]:
    """Return the seeding bound, and the probability at the distance from which it is claimed."""
    clustering = thresholds.clustering
    distance = thresholds.find_criterion_distance("variational")
    bound = seeding_bound(clustering.k, int(clustering.sizes.min()))
    return bound, _compute_seeding_probability(thresholds, distance)


@lru_cache(maxsize=100)
def _compute_seeding_probability(thresholds: SeparationThresholds, distance: float) -> float:
    return float(estimate_seeding_probability(thresholds.spread_to(distance)))
