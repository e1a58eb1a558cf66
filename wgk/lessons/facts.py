"""Facts: the named properties of a scene that lessons and claims refer to.

The names are part of the lesson file format, and are listed in docs/lessons.md.
"""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from wgk.analysis.axioms.experiment import compute_axiom_facts
from wgk.analysis.papers import ball_shape
from wgk.analysis.seeding import exact_success, seeding_bound, seeding_success
from wgk.analysis.separation_thresholds import measure_relative_distance
from wgk.certification.answer import Answer, compute_excess
from wgk.certification.criteria import CRITERIA
from wgk.certification.optimum import OptimumCache
from wgk.certification.range_clustering import find_clustering
from wgk.certification.report import QUICK_EFFORT, certify
from wgk.core.assignment import compute_assignment_margins, find_changed_points
from wgk.core.embedding import compute_spectrum
from wgk.core.formatting import format_count
from wgk.core.validation import FloatArray
from wgk.kmeans.incremental import (
    STREAM_ORDERS,
    IncrementalKMeans,
    SequentialKMeans,
    record_stream_run,
)
from wgk.kmeans.initialization import parse_seed, run_kmeans
from wgk.kmeans.lloyd import Run
from wgk.kmeans.spaces import assign_to_nearest
from wgk.scenes.scene import Scene, TransformEdit
from wgk.transforms.comparison import CONDITIONS, compare

Fact = float | int | bool | str | None

_AXIOM_FACTS = (
    "axiom_broken",
    "axiom_kept",
    "factor",
    "tighten",
    "apart",
    "pairs_longer",
    "contradiction",
    "clusters_before",
    "clusters_after",
    "clusters_painted",
)
# A seed counts as inside a cluster's ball up to this multiple of its radius, so that the
# outermost point of the cluster counts despite rounding.
_BALL_RADIUS_TOLERANCE = 1.01
# Simulated seedings when the exact probability is too expensive; the standard error is below 0.4%.
_SEEDING_TRIALS = 20_000


class Facts:
    """Lazily evaluated facts about one scene.

    `facts[name]` computes the fact on first access and caches it. A fact is None where it does
    not apply.

    Parameters
    ----------
    scene : Scene
    params : mapping of str to str
        URL parameters, which select the axiom, the stream order and the like.
    build_initial_scene : callable, optional
        Returns the scene at the start of the lesson step, for the `_at_start` facts. The default
        is `scene` without the user's edits.
    """

    def __init__(
        self,
        scene: Scene,
        params: Mapping[str, str],
        build_initial_scene: Callable[[], Scene] | None = None,
    ) -> None:
        self.scene = scene
        self.params = params
        self.clustering = scene.clustering
        self.report = certify(self.clustering)
        self._build_initial_scene = build_initial_scene or scene.without_user_edits
        self._cache: dict[str, Fact] = {}

    def __getitem__(self, name: str) -> Fact:
        if name not in self._cache:
            value = FACTS[name](self)
            self._cache[name] = value.item() if isinstance(value, np.generic) else value
        return self._cache[name]

    @cached_property
    def previous_facts(self) -> Facts:
        """The facts of the scene before its last edit."""
        return Facts(self.scene.with_edits(self.scene.edits[:-1]), self.params)

    @cached_property
    def initial_facts(self) -> Facts:
        """The facts of the scene at the start of the lesson step."""
        return Facts(self._build_initial_scene().reuse_cache_from(self.scene), self.params)

    @property
    def answer(self) -> Answer:
        """The optimality result at the effort of a released drag, as the headline shows it."""
        return self.report.answer(QUICK_EFFORT)

    @property
    def centroid_count(self) -> int:
        """The k of the scene's k-means initialisation."""
        return self.scene.kmeans.count_centroids(self.clustering)

    @cached_property
    def run(self) -> Run:
        """The k-means run from the scene's initialisation."""
        return run_kmeans(self.clustering, self.scene.kmeans)

    @cached_property
    def lowest_inertia(self) -> float:
        """The lowest inertia found for `centroid_count` clusters."""
        answer = OptimumCache(self.clustering).compute_answer(self.centroid_count, QUICK_EFFORT)
        return min(answer.best.cost, self.run.cost)

    @cached_property
    def axiom_facts(self) -> dict[str, float]:
        """The result of the axiom experiment that `params` describe."""
        return compute_axiom_facts(self.clustering, self.params)

    @property
    def stream_order(self) -> str:
        """The key of `STREAM_ORDERS` that `params` select, or else the first."""
        order = self.params.get("order", "")
        return order if order in STREAM_ORDERS else next(iter(STREAM_ORDERS))


def _kmeans_recovers_clusters(facts: Facts) -> bool | None:
    """Return whether k-means ends at the scene's clusters, or None if it has another k."""
    if facts.centroid_count != facts.clustering.k:
        return None
    return not find_changed_points(facts.clustering, facts.run.codes).size


def _stream_recovers_clusters(algorithm: type[IncrementalKMeans], facts: Facts) -> bool:
    """Return whether one pass of `algorithm` ends at the scene's clusters."""
    seed = parse_seed(facts.params.get("seed", ""))
    run = record_stream_run(facts.clustering, facts.stream_order, algorithm, rng=seed)
    return not find_changed_points(facts.clustering, run.codes).size


def _has_seed_in_each_cluster(facts: Facts) -> bool:
    """Return whether exactly one initial centroid lies in each cluster's ball."""
    clustering = facts.clustering
    seeds = next((step.centres for step in facts.run.steps if step.centres is not None), None)
    if seeds is None or len(seeds) != clustering.k:
        return False
    codes, squared_distances = assign_to_nearest(seeds, clustering.centroids)
    is_inside = squared_distances <= (_BALL_RADIUS_TOLERANCE * clustering.radii[codes]) ** 2
    return len(set(codes)) == clustering.k and bool(is_inside.all())


def _count_range_clusters(facts: Facts) -> int:
    """Return the k of the range clustering, or 0 if none exists."""
    max_clusters = int(facts.params.get("most", "5"))
    criterion = facts.params.get("by", "variational")
    range_clustering = find_clustering(facts.clustering, max_clusters, criterion)
    return range_clustering.k if range_clustering else 0


def _format_range_clustering(facts: Facts) -> str:
    cluster_count = _count_range_clusters(facts)
    return format_count(cluster_count, "cluster") if cluster_count else "none"


def _compute_seeding_probability(facts: Facts, residual: bool = False) -> float:
    """Return the probability that k-means++ draws one seed in each cluster."""
    exact_probability = exact_success(facts.clustering, residual)
    if exact_probability is not None:
        return exact_probability
    return seeding_success(facts.clustering, _SEEDING_TRIALS, residual, 0).rate


def _compute_seeding_bound(facts: Facts) -> float:
    return seeding_bound(facts.clustering.k, int(facts.clustering.sizes.min()))


def _is_below_seeding_bound(facts: Facts, residual: bool = False) -> bool:
    return _compute_seeding_probability(facts, residual) < _compute_seeding_bound(facts)


def _measure_centroid_distance(facts: Facts) -> float | None:
    """Return the least centroid distance in radii of the largest cluster, where that is defined."""
    clustering = facts.clustering
    if clustering.dim is None or clustering.k == 1 or clustering.cost == 0:
        return None
    return measure_relative_distance(clustering)


def _compute_max_displacement(facts: Facts) -> float:
    offsets = (pose.offset for pose in facts.scene.poses.values())
    return max((float(np.linalg.norm(offset)) for offset in offsets), default=0)


def _has_explicit_centroids(facts: Facts) -> bool:
    initialization = facts.scene.kmeans
    return bool(initialization.centres if facts.clustering.dim else initialization.rows)


def _get_transform_strength(facts: Facts) -> float | None:
    transform = facts.scene.last_transform
    return transform.strength if isinstance(transform, TransformEdit) else None


def _compute_inertia_over_minimum(facts: Facts) -> float:
    """Return the inertia divided by the paper's lower bound (n - k) σ² / 2."""
    clustering = facts.clustering
    return 2 * clustering.cost / ((clustering.n - clustering.k) * clustering.sigma**2)


def _get_verdict_field(criterion: str, field: str, facts: Facts) -> Fact:
    """Return a field of the criterion's `Verdict`; `field="ratio"` is its margin plus 1."""
    verdict = facts.report[criterion]
    if field == "ratio":
        return None if verdict.margin is None else verdict.margin + 1
    value: Fact = getattr(verdict, field)
    return value


def _last_edit_satisfies(condition: str, facts: Facts) -> bool:
    return bool(getattr(compare(facts.previous_facts.clustering, facts.clustering), condition))


def _get_path_positions(facts: Facts) -> FloatArray:
    state = ball_shape.EMPTY_PATH_STATE.decode(facts.params.get("figure", ""))
    return ball_shape.get_path_positions(state)


def _compute_safe_radius(facts: Facts) -> float:
    return ball_shape.compute_safe_radius(
        ball_shape.compute_safe_region(_get_path_positions(facts))
    )


def _can_shape_lose_points(facts: Facts) -> bool:
    state = ball_shape.DEFAULT_SHAPES_STATE.decode(facts.params.get("figure", ""))
    return ball_shape.can_lose_points(state["shape"])


def _get_axiom_fact(name: str, facts: Facts) -> Fact:
    return facts.axiom_facts[name]


def _get_previous_fact(name: str, facts: Facts) -> Fact:
    return facts.previous_facts[name]


def _get_initial_fact(name: str, facts: Facts) -> Fact:
    return facts.initial_facts[name]


FACTS: dict[str, Callable[[Facts], Any]] = {
    # The scene
    "n": lambda facts: facts.clustering.n,
    "k": lambda facts: facts.clustering.k,
    "m": lambda facts: facts.clustering.sizes.min(),
    "cost": lambda facts: facts.clustering.cost,
    "gap": lambda facts: facts.clustering.gap,
    "sigma": lambda facts: facts.clustering.sigma,
    "beta": lambda facts: facts.clustering.beta,
    "radius": lambda facts: facts.clustering.radii.max(),
    "distance": _measure_centroid_distance,
    "strays": lambda facts: len(compute_assignment_margins(facts.clustering).misassigned_points),
    # Optimality
    "proven": lambda facts: bool(facts.report.instant_proof),
    "beaten": lambda facts: facts.report.find_improvement() is not None,
    "floor": lambda facts: facts.answer.lower_bound,
    "optimal": lambda facts: bool(facts.answer.optimal),
    "excess": lambda facts: facts.answer.excess,
    # The student's edits
    "moved": _compute_max_displacement,
    "turned": lambda facts: any(pose.rotation is not None for pose in facts.scene.poses.values()),
    "adopted": lambda facts: any(edit.kind == "regroup" for edit in facts.scene.edits),
    "strength": _get_transform_strength,
    "order": lambda facts: facts.stream_order,
    # Seeding
    "eq5": _compute_seeding_bound,
    "hit": _compute_seeding_probability,
    "below_eq5": _is_below_seeding_bound,
    "residual_below_eq5": partial(_is_below_seeding_bound, residual=True),
    # k-means
    "centres": lambda facts: facts.centroid_count,
    "placed": _has_explicit_centroids,
    "seeded_each": _has_seed_in_each_cluster,
    "kmeans_finds": _kmeans_recovers_clusters,
    "kmeans_cost": lambda facts: facts.run.cost,
    "least_cost": lambda facts: facts.lowest_inertia,
    "trapped": lambda facts: compute_excess(facts.run.cost, facts.lowest_inertia) > 0,
    "incremental_finds": partial(_stream_recovers_clusters, IncrementalKMeans),
    "sequential_finds": partial(_stream_recovers_clusters, SequentialKMeans),
    # The range clustering
    "level": _count_range_clusters,
    "range_clustering": _format_range_clustering,
    # The figures on the shape of a cluster
    "boundary_count": lambda facts: len(_get_path_positions(facts)),
    "safe_radius": _compute_safe_radius,
    "shape_loses_points": _can_shape_lose_points,
    # Distances
    "euclidean": lambda facts: compute_spectrum(facts.clustering).is_euclidean,
    "delta": lambda facts: compute_spectrum(facts.clustering).delta,
    "dimensions": lambda facts: compute_spectrum(facts.clustering).dim,
    "residual_as_printed": lambda facts: facts.clustering.gap**2 > 2 * facts.clustering.beta,
    "cost_over_floor": _compute_inertia_over_minimum,
    "beta_rise": lambda facts: facts.clustering.beta - facts.previous_facts.clustering.beta,
}
FACTS |= {name: partial(_get_axiom_fact, name) for name in _AXIOM_FACTS}
FACTS |= {condition: partial(_last_edit_satisfies, condition) for condition in CONDITIONS}
FACTS |= {criterion: partial(_get_verdict_field, criterion, "holds") for criterion in CRITERIA}
FACTS |= {
    f"{criterion}_{field}": partial(_get_verdict_field, criterion, field)
    for criterion in CRITERIA
    for field in ("value", "threshold", "ratio")
}
FACTS |= {
    f"{name}_{suffix}": partial(get_fact, name)
    for name in FACTS
    for suffix, get_fact in (("before", _get_previous_fact), ("at_start", _get_initial_fact))
}
