"""Runs the trial that the settings of the Axioms page describe, on one data set."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache, partial

import numpy as np

from wgk.analysis.axioms.counterexamples import (
    COUNTEREXAMPLES,
    Counterexample,
    find_counterexample,
    interpolate_arrays,
)
from wgk.analysis.axioms.impossibility import compute_proof_state
from wgk.analysis.axioms.methods import ClusteringMethod
from wgk.analysis.axioms.richness import run_richness_trial
from wgk.analysis.axioms.settings import RANGES, Settings
from wgk.analysis.axioms.trials import Trial, run_consistency_trial, run_scale_trial
from wgk.core.clustering import Clustering
from wgk.core.limits import MAX_CLUSTERS
from wgk.core.validation import FloatArray
from wgk.kmeans.single_linkage import cluster_by_count

# Single linkage can put every point in a cluster of its own.
MAX_SAMPLE_SIZE = MAX_CLUSTERS

# Where to draw the points before and after a change. Each has shape (n, 2).
type SketchPositions = tuple[FloatArray, FloatArray]


class AxiomExperiment:
    """A data set on which the axioms are tested.

    Attributes
    ----------
    data : Clustering
        At most `MAX_SAMPLE_SIZE` points of the input.
    point_names : sequence of str
        The name of each point of the input, or empty.
    total_point_count : int
        The number of points before sampling.
    diameter : float
        The largest distance in `data`, or 1 if all points coincide.

    Examples
    --------
    >>> experiment = AxiomExperiment(Clustering([0, 1, 5, 6], [0, 0, 1, 1]))
    >>> settings = experiment.default_settings.with_values({"rule": "distance", "factor": "3"})
    >>> experiment.run_trial(settings)[0].detail
    'Every distance is 3 times as long, yet 2 clusters became 4 clusters.'
    """

    def __init__(self, clustering: Clustering, point_names: Sequence[str] = ()) -> None:
        self.point_names = point_names
        self._counterexample = find_counterexample(clustering)
        if self._counterexample:
            self.data = self._counterexample.before
        else:
            self.data = _sample_clusters(clustering)
        self.total_point_count = clustering.n
        self.diameter = float(self.data.compute_distance_matrix().max()) or 1.0
        # A slider that changes the data leaves the method, and so its first result, unchanged.
        self._cluster_original = lru_cache(maxsize=1)(
            partial(ClusteringMethod.cluster_data, data=self.data)
        )

    @cached_property
    def default_settings(self) -> Settings:
        """The settings under which each method comes closest to the data's own clusters."""
        k = int(np.clip(self.data.k, 2, RANGES["clusters"][1]))
        distances = self.data.compute_distance_matrix()
        _, longest_link = cluster_by_count(distances, k)
        _, next_link = cluster_by_count(distances, k - 1)
        midpoint = np.sqrt(longest_link * next_link) / self.diameter
        relative_threshold = round(float(np.clip(midpoint, *RANGES["share"])), 2)
        return Settings(
            clusters=k,
            reach=relative_threshold,
            share=relative_threshold,
            most=get_default_max_clusters(self.data.k),
        )

    def build_method(self, settings: Settings) -> ClusteringMethod:
        """Return the method of the selected claim, with the parameters in `settings`."""
        return ClusteringMethod(
            settings.selected_claim.rule,
            cluster_count=settings.clusters,
            link_threshold=settings.reach * self.diameter,
            relative_threshold=settings.share,
            max_clusters=settings.most,
            criterion=settings.required_criterion or settings.by,
        )

    def get_counterexample(self, settings: Settings) -> Counterexample | None:
        """Return the data's own counter-example, unless an unrelated weakened axiom is selected."""
        if settings.view == "weakened":
            claim_counterexample = COUNTEREXAMPLES.get(settings.selected_claim.preset_name or "")
            if claim_counterexample is not self._counterexample:
                return None
        return self._counterexample

    def run_trial(self, settings: Settings) -> tuple[Trial, SketchPositions | None]:
        """Run the trial of the selected claim.

        The positions are None if the points are to be drawn at their own coordinates, or projected.
        """
        method = self.build_method(settings)
        claim = settings.selected_claim
        if claim.axiom == "richness":
            labels = [int(digit) - 1 for digit in settings.groups]
            trial, positions = run_richness_trial(method, labels)
            return trial, (trial.before.data.coordinates, positions)

        before = self._cluster_original(method)
        if claim.axiom == "scale":
            return run_scale_trial(method, before, settings.factor), None

        counterexample = self.get_counterexample(settings)
        moved_data = None
        if counterexample and settings.moved:
            moved_data = counterexample.interpolate_data(settings.moved)
        trial = run_consistency_trial(method, before, settings.tighten, settings.apart, moved_data)
        if claim.evaluate_trial:
            trial = claim.evaluate_trial(trial)

        # The sketch depicts only the counter-example's own change; see `sketch_consistent_change`.
        if counterexample and counterexample.sketch_positions:
            start, end = counterexample.sketch_positions
            return trial, (start, interpolate_arrays(start, end, settings.moved))
        return trial, None


def get_default_max_clusters(cluster_count: int) -> int:
    """Return a maximum for the range clustering that leaves room for clusters to split."""
    return int(np.clip(cluster_count + 2, Settings.most, RANGES["most"][1]))


def compute_axiom_facts(clustering: Clustering, params: Mapping[str, str]) -> dict[str, float]:
    """Return the facts that a lesson's goal can test, for this data and these URL parameters.

    Examples
    --------
    >>> facts = compute_axiom_facts(Clustering([0, 1, 5, 6], [0, 0, 1, 1]), {"factor": "3"})
    >>> facts["axiom_broken"], facts["clusters_after"]
    (True, 4)
    """
    experiment = AxiomExperiment(clustering)
    settings = experiment.default_settings.with_values(params)
    trial = None if settings.shows_proof else experiment.run_trial(settings)[0]
    proof_state = compute_proof_state(settings.proof, settings.along)
    return {
        "factor": settings.factor,
        "tighten": settings.tighten,
        "apart": settings.apart,
        "moved": settings.moved,
        "axiom_broken": trial is not None and trial.outcome == "violated",
        "axiom_kept": trial is not None and trial.outcome == "satisfied",
        "clusters_before": trial.before.cluster_count if trial else 0,
        "clusters_after": trial.after.cluster_count if trial else 0,
        "clusters_painted": len(set(settings.groups)),
        "proof_step": proof_state.step,
        "pairs_longer": proof_state.longer_pair_count,
        "contradiction": settings.shows_proof and proof_state.is_contradiction,
    }


def _sample_clusters(clustering: Clustering) -> Clustering:
    """Return a stratified sample of at most `MAX_SAMPLE_SIZE` points, labelled by their codes."""
    counts = clustering.sizes
    if clustering.n > MAX_SAMPLE_SIZE:
        # Reserve two points for each cluster if they fit, so that small clusters keep some width.
        reserved_count = min(2, MAX_SAMPLE_SIZE // clustering.k)
        remaining_count = MAX_SAMPLE_SIZE - reserved_count * clustering.k
        counts = np.minimum(counts, reserved_count + counts * remaining_count // clustering.n)
    cluster_samples = [
        members[np.arange(count) * len(members) // count]
        for members, count in zip(clustering.member_indices, counts, strict=True)
    ]
    indices = np.sort(np.concatenate(cluster_samples))
    codes = clustering.codes[indices]
    if clustering.distances is not None:
        return Clustering.from_distances(clustering.distances[np.ix_(indices, indices)], codes)
    # Scaling data that lies far from the origin would lose its distances to rounding.
    points = clustering.coordinates[indices]
    return Clustering(points - points[0], codes)
