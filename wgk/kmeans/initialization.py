"""The initialization of a k-means run: k, and centroids that are random or explicit.

Stored links and lesson results depend on the order and number of random draws in this module.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from wgk.core.assignment import align_codes
from wgk.core.clustering import Clustering
from wgk.core.embedding import compute_projection_axes
from wgk.core.errors import InputError
from wgk.core.limits import MAX_CLUSTERS, MAX_MAGNITUDE, MAX_POINTS
from wgk.core.validation import (
    FloatArray,
    IntArray,
    ProgressCallback,
    Seed,
    as_float_array,
    as_generator,
    check_choice,
)
from wgk.kmeans.lloyd import NO_INDICES, Lloyd, Run
from wgk.kmeans.seeding import draw_seeds

INITIALIZATION_METHODS = {
    "slow": "Slow to converge",
    "random": "Random seeds",
    "kmeans++": "k-means++",
    "random_set": "Random partition",
}
# The URL parameters with which released links and lesson files specify an initialization.
INITIALIZATION_PARAMETERS = ("centres", "start", "seed")

_DEFAULT_K = 3  # For data with a single cluster, on which k = 1 would demonstrate nothing.
# The "slow" method aims for this many iterations: enough to animate, few enough to step through.
_SLOW_TARGET_ITERATIONS = 7
_SLOW_MAX_TRIALS = 60
_SLOW_WORK_BUDGET = 400_000  # Limits trials × n × dim × k, since the page waits for the result.

_PointIndex = Annotated[int, Field(ge=0, lt=MAX_POINTS)]
_Position = tuple[Annotated[float, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)], ...]


class Initialization(BaseModel):
    """How a k-means run is initialized. Its fields are part of the stored scene format.

    Attributes
    ----------
    centres : tuple of positions
        Explicit initial centroids. They take precedence over all other fields.
    rows : tuple of int
        The indices of the points to use as initial centroids, if `centres` is empty.
    method : str
        A key of `INITIALIZATION_METHODS`, used if `centres` and `rows` are both empty.
    k : int or None
        The number of centroids for `method`. None means the clustering's k, or 3 if that is 1.
    seed : int
        The random seed for `method`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    method: Literal["slow", "random", "kmeans++", "random_set"] = "slow"
    k: Annotated[int, Field(ge=1, le=MAX_CLUSTERS)] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    rows: Annotated[tuple[_PointIndex, ...], Field(max_length=MAX_CLUSTERS)] = ()
    centres: Annotated[tuple[_Position, ...], Field(max_length=MAX_CLUSTERS)] = ()

    @property
    def is_explicit(self) -> bool:
        """Whether the centroids are given by `centres` or `rows`, rather than drawn."""
        return bool(self.centres or self.rows)

    def count_centroids(self, clustering: Clustering) -> int:
        """Return the number of initial centroids on `clustering`."""
        default_k = clustering.k if clustering.k > 1 else _DEFAULT_K
        return len(self.centres) or len(self.rows) or min(self.k or default_k, clustering.n)

    def replace_fields(self, **fields: Any) -> Initialization:
        """Return a validated copy with `fields` replaced."""
        return Initialization.model_validate(self.model_dump() | fields)

    def to_random(self, **fields: Any) -> Initialization:
        """Return a copy that draws the same number of centroids, with `fields` replaced."""
        k = len(self.centres) or len(self.rows) or self.k
        return self.replace_fields(**{"k": k, "rows": (), "centres": ()} | fields)

    def check_compatible(self, clustering: Clustering) -> None:
        """Raise `InputError` if this initialization cannot be applied to `clustering`."""
        for centroid in self.centres:
            if len(centroid) != clustering.dim:
                raise InputError(
                    f"The initial centroids have {len(centroid)} coordinates, but the points "
                    f"have {clustering.dim or 'none'}."
                )
        required_count = max(max(self.rows, default=0) + 1, self.count_centroids(clustering))
        if required_count > clustering.n:
            raise InputError(
                f"The initial centroids require {required_count:,} points, but there are only "
                f"{clustering.n:,}."
            )

    def build_run_arguments(self, clustering: Clustering) -> dict[str, Any]:
        """Return the keyword argument for `Lloyd.run`: `centres`, `seeds` or `codes`."""
        self.check_compatible(clustering)
        if self.centres:
            return {"centres": np.array(self.centres)}
        if self.rows:
            return {"seeds": np.array(self.rows)}
        k = self.count_centroids(clustering)
        return _draw_run_arguments(clustering, self.method, k, self.seed)


@dataclass(frozen=True, eq=False, repr=False)
class InitializedRun(Run):
    """A `Run` with its `seeds` (k,), if it was initialized at data points."""

    seeds: IntArray | None = None

    @property
    def initialization(self) -> Initialization:
        """The run's first centroids, as an explicit `Initialization`.

        A random partition of distances has no centroids, so the first point of each final
        cluster is used instead.
        """
        centroids = next((step.centres for step in self.steps if step.centres is not None), None)
        if centroids is not None:
            return Initialization().replace_fields(centres=centroids.tolist())
        if self.seeds is not None:
            return Initialization().replace_fields(rows=self.seeds.tolist())
        _, first_indices = np.unique(self.codes, return_index=True)
        return Initialization().replace_fields(rows=first_indices.tolist())


def run_kmeans(
    clustering: Clustering,
    initialization: Initialization | str,
    rng: Seed = 0,
    recorded_indices: IntArray = NO_INDICES,
    progress: ProgressCallback | None = None,
) -> InitializedRun:
    """Run Lloyd's algorithm, recording the codes of `recorded_indices` at each step.

    `initialization` may be a key of `INITIALIZATION_METHODS`, which is then drawn with `rng`.
    """
    if isinstance(initialization, str):
        arguments = _draw_run_arguments(clustering, initialization, clustering.k, rng)
    else:
        arguments = initialization.build_run_arguments(clustering)
    run = Lloyd(clustering).run(**arguments, watch=recorded_indices, progress=progress)
    return InitializedRun(run.steps, run.codes, run.cost, run.ending, arguments.get("seeds"))


def draw_seeds_for_k(
    clustering: Clustering, k: int, method: str, trial_count: int, rng: Seed
) -> IntArray:
    """Call `draw_seeds` for a `k` that may differ from `clustering.k`."""
    if k != clustering.k:
        clustering = clustering.relabel(np.arange(clustering.n) % k)
    return draw_seeds(clustering, method, trial_count, rng)


def _draw_run_arguments(clustering: Clustering, method: str, k: int, rng: Seed) -> dict[str, Any]:
    """Draw an initialization, as a keyword argument for `Lloyd.run`."""
    check_choice(method, INITIALIZATION_METHODS, "initialisation method")
    if method == "slow":
        return _draw_slow_run_arguments(clustering, k, rng)
    if method != "random_set":
        return {"seeds": draw_seeds_for_k(clustering, k, method, 1, rng)[0]}
    generator = as_generator(rng)
    codes = generator.integers(k, size=clustering.n)
    codes[generator.choice(clustering.n, k, replace=False)] = np.arange(k)  # No cluster is empty.
    return {"codes": codes}


def _draw_slow_run_arguments(clustering: Clustering, k: int, rng: Seed) -> dict[str, Any]:
    """Among random initializations, select one that reaches the lowest inertia slowly."""
    n = clustering.n
    trial_count = min(_SLOW_WORK_BUDGET // (n * (clustering.dim or n) * k), _SLOW_MAX_TRIALS)
    generator = as_generator(rng)
    seeds = draw_seeds_for_k(clustering, k, "random", max(trial_count, 1), generator)
    if trial_count < 2:
        return {"seeds": seeds[0]}
    parameter_name = "seeds"
    candidates = list[Any](seeds)
    if clustering.dim:
        # Centroids between data points converge more slowly than centroids at data points.
        points = clustering.coordinates
        other_points = points[generator.integers(n, size=seeds.shape)]
        fractions = generator.uniform(0, 0.5, (*seeds.shape, 1))
        parameter_name = "centres"
        candidates = list(points[seeds] * (1 - fractions) + other_points * fractions)
    lloyd = Lloyd(clustering)
    runs = [lloyd.run(**{parameter_name: candidate}, watch=NO_INDICES) for candidate in candidates]
    min_inertia = min(run.cost for run in runs)

    def compute_penalties(trial: int) -> tuple[bool, bool, int]:
        run = runs[trial]
        is_suboptimal = run.cost > min_inertia + 1e-9 * abs(min_inertia)
        had_empty_cluster = any(step.refilled for step in run.steps)
        return is_suboptimal, had_empty_cluster, abs(len(run.steps) // 2 - _SLOW_TARGET_ITERATIONS)

    best_trial = min(range(trial_count), key=compute_penalties)
    # Order the centroids so that each has the code, and so the color, of the cluster it finds.
    final_codes = runs[best_trial].codes
    aligned_codes = np.arange(k)
    aligned_codes[final_codes] = align_codes(clustering, final_codes)
    return {parameter_name: candidates[best_trial][np.argsort(aligned_codes)]}


def parse_initialization(
    clustering: Clustering, parameters: Mapping[str, str]
) -> Initialization | None:
    """Parse the `INITIALIZATION_PARAMETERS` of a URL or lesson. Return None if there are none."""
    is_steps_view = parameters.get("view", "steps") == "steps"
    if not is_steps_view or not any(map(parameters.get, INITIALIZATION_PARAMETERS)):
        return None
    seed = parse_seed(parameters.get("seed", ""))
    try:
        centroids = _parse_centroids(clustering, parameters.get("centres", ""))
        return Initialization().replace_fields(centres=centroids.tolist(), seed=seed)
    except ValueError:
        method = parameters.get("start")
        if method not in INITIALIZATION_METHODS:
            method = "kmeans++"
        return Initialization().replace_fields(method=method, seed=seed)


def _parse_centroids(clustering: Clustering, text: str) -> FloatArray:
    """Parse underscore-separated canvas coordinates into centroids of shape (k, dim).

    The coordinates are relative to the mean centroid, in thousandths of the scene's extent.
    """
    values = as_float_array([float(part) for part in text.split("_")], "centres")
    axes, _ = compute_projection_axes(clustering)
    extent = float(clustering.centroid_distances.max() + clustering.radii.max()) or 1.0
    offsets = values.reshape(clustering.k, -1) @ axes.T * extent / 1000
    return clustering.centroids.mean(axis=0) + offsets


def parse_seed(text: str) -> int:
    """Parse a random seed from a URL parameter. Return 0 unless it is a non-negative integer."""
    return int(text) % 2**31 if text.isdecimal() else 0
