"""Kleinberg's consistency transforms and their restrictions, each with a strength parameter."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import squareform

from wgk.core.arguments import check_clustering
from wgk.core.clustering import Clustering
from wgk.core.embedding import add_to_squared_distances, compute_spectrum
from wgk.core.errors import InputError
from wgk.core.registry import Registry
from wgk.core.validation import (
    FloatArray,
    IntArray,
    Seed,
    as_float,
    as_random_state,
    check_choice,
    check_matrix_size,
)
from wgk.transforms.push import shrink_and_push

MAX_PUSH = 10.0
_CARVE_SEPARATION_STRENGTH = 0.6  # From this strength, the parts are variationally separated.


@dataclass(frozen=True)
class TransformOptions:
    """The parameters of a transform. Only random kinds use `seed`, and only "shrink" `push`."""

    strength: float
    seed: Seed
    push: float


@dataclass(frozen=True)
class Transform:
    """One kind of transform: an entry of `TRANSFORMS`.

    Attributes
    ----------
    title : str
        Its display name.
    meaning : str
        A description of its effect.
    claims : tuple of str
        The conditions of `compare` that it always satisfies.
    strength_means : str
        A description of its `strength` parameter.
    low, high, default : float
        The range of `strength`, and a typical value.
    random : bool
        Whether it uses `rng`.

    Examples
    --------
    >>> import wgk
    >>> wgk.TRANSFORMS["inner"].claims
    ('consistent', 'inner')
    """

    title: str
    meaning: str
    apply: Callable[[Clustering, TransformOptions], Clustering]
    claims: tuple[str, ...]
    strength_means: str
    default: float = 0.5
    low: float = 0.0
    high: float = 0.95
    random: bool = False

    def __repr__(self) -> str:
        return f"Transform({self.title!r}, low={self.low:g}, high={self.high:g})"


def scale_distances(
    clustering: Clustering, within_factors: FloatArray | float, between_factors: FloatArray | float
) -> Clustering:
    """Multiply within-cluster and between-cluster distances by scalars or (n, n) arrays."""
    is_within = clustering.codes[:, None] == clustering.codes
    factors = np.where(is_within, within_factors, between_factors)
    distances = clustering.compute_distance_matrix() * factors
    return Clustering.from_distances(distances, clustering.labels)


def _sample_pair_noise(clustering: Clustering, options: TransformOptions) -> FloatArray:
    """Return a symmetric matrix (n, n) with one uniform draw from [0, strength) per pair."""
    check_matrix_size(clustering.n)  # Check the limit before allocating n² / 2 values.
    pair_count = clustering.n * (clustering.n - 1) // 2
    return squareform(as_random_state(options.seed).random_sample(pair_count)) * options.strength


def _apply_shrink(clustering: Clustering, options: TransformOptions) -> Clustering:
    if clustering.points is None:
        return scale_distances(clustering, 1 - options.strength, options.push)
    return shrink_and_push(clustering, 1 - options.strength, options.push)


def _apply_scale(clustering: Clustering, options: TransformOptions) -> Clustering:
    if clustering.points is None:
        return scale_distances(clustering, options.strength, options.strength)
    mean = clustering.points.mean(axis=0)
    return Clustering(mean + (clustering.points - mean) * options.strength, clustering.labels)


def _apply_unit(clustering: Clustering, options: TransformOptions) -> Clustering:
    points = clustering.coordinates.copy()
    points[:, 0] *= options.strength
    return Clustering(points, clustering.labels)


def _apply_consistent(clustering: Clustering, options: TransformOptions) -> Clustering:
    noise = _sample_pair_noise(clustering, options)
    return scale_distances(clustering, 1 - noise, 1 + noise)


def _apply_inner(clustering: Clustering, options: TransformOptions) -> Clustering:
    return scale_distances(clustering, 1 - _sample_pair_noise(clustering, options), 1.0)


def _apply_outer(clustering: Clustering, options: TransformOptions) -> Clustering:
    return scale_distances(clustering, 1.0, 1 + _sample_pair_noise(clustering, options))


def _apply_concave_map(clustering: Clustering, strength: float, fixed_limit: float) -> Clustering:
    """Apply an increasing concave function to within-cluster distances, and scale up the others.

    The function is the identity up to `fixed_limit`. It is increasing, so it preserves the order
    of the distances, and concave, so longer distances shrink by a larger fraction.
    """
    old_distances = clustering.compute_distance_matrix()
    new_distances = old_distances * (1 + strength / 2)
    for rows in clustering.member_indices:
        block = np.ix_(rows, rows)
        excess = np.maximum(old_distances[block] - fixed_limit, 0)
        relative_excess = excess / (excess.max() or 1.0)
        reduced_excess = excess / (1 + relative_excess * strength / (1 - strength))
        new_distances[block] = np.minimum(old_distances[block], fixed_limit + reduced_excess)
    return Clustering.from_distances(new_distances, clustering.labels)


def _apply_convergent(clustering: Clustering, options: TransformOptions) -> Clustering:
    return _apply_concave_map(clustering, options.strength, 0.0)


def _apply_convergent_lowest(clustering: Clustering, options: TransformOptions) -> Clustering:
    check_matrix_size(clustering.n)  # Check the limit before the closest-pair search for σ.
    min_distance = clustering.sigma if clustering.n > 1 else 0.0
    return _apply_concave_map(clustering, options.strength, min_distance)


def _find_best_cut(distances: FloatArray) -> tuple[float, IntArray]:
    """Find a wide, balanced cut across the diameter of one cluster's `distances` (size, size).

    Return its score, gap² × the product of the two sizes, and the indices on one side. Each side
    has at least two points.
    """
    size = len(distances)
    first_end, second_end = np.unravel_index(distances.argmax(), distances.shape)
    order = np.argsort(distances[first_end] ** 2 - distances[second_end] ** 2, kind="stable")
    # Entry [i, j] is the minimum distance from the first i + 1 points in that order to point j.
    prefix_distances = np.minimum.accumulate(distances[np.ix_(order, order)])
    score, cut_index = max(
        (prefix_distances[index - 1, index:].min() ** 2 * index * (size - index), index)
        for index in range(2, size - 1)
    )
    return float(score), order[:cut_index]


def _apply_carve(clustering: Clustering, options: TransformOptions) -> Clustering:
    """Split one cluster, then shrink all within-cluster distances except those across the cut."""
    distances = clustering.compute_distance_matrix()
    cuts = [
        (*_find_best_cut(distances[np.ix_(rows, rows)]), rows)
        for rows in clustering.member_indices
        if len(rows) >= 4
    ]
    if not any(score for score, _, _ in cuts):
        raise InputError(
            "Carving needs a cluster that can be split into two separate parts of 2 or more "
            f"points; there is none (the largest cluster has {max(clustering.sizes)})."
        )
    _, side_indices, rows = max(cuts, key=lambda cut: cut[0])
    codes = np.array(clustering.codes)
    codes[rows[side_indices]] = clustering.k
    split_clustering = clustering.relabel(codes)
    cut_gap = distances[np.ix_(rows[side_indices], np.delete(rows, side_indices))].min()
    separating_factor = 0.5
    if split_clustering.cost:
        separating_factor = min(cut_gap / np.sqrt(2 * split_clustering.cost), separating_factor)
    factor = separating_factor ** (options.strength / _CARVE_SEPARATION_STRENGTH)
    return scale_distances(split_clustering, factor, 1.0).relabel(clustering.labels)


def _apply_repair(clustering: Clustering, options: TransformOptions) -> Clustering:
    delta = options.strength * compute_spectrum(clustering).delta
    return add_to_squared_distances(clustering, delta)


TRANSFORMS: Registry[Transform] = Registry(
    shrink=Transform(
        "Shrink and push",
        "Each cluster shrinks about its centroid, and the clusters move apart until no distance "
        "between them has decreased.",
        _apply_shrink,
        ("consistent", "convergent", "keeps_order"),
        "The fraction by which each cluster's radius decreases.",
    ),
    scale=Transform(
        "Scale",
        "Every distance is multiplied by the same number, as in a change of units.",
        _apply_scale,
        ("scaled",),
        "The factor by which every distance is multiplied.",
        default=2.0,
        low=0.1,
        high=10.0,
    ),
    consistent=Transform(
        "Kleinberg consistency",
        "Distances within clusters shrink, and those between them grow, by random amounts.",
        _apply_consistent,
        ("consistent",),
        "The largest fraction by which a distance may change.",
        random=True,
    ),
    inner=Transform(
        "Inner consistency",
        "Distances within clusters shrink by random amounts; those between them are unchanged.",
        _apply_inner,
        ("consistent", "inner"),
        "The largest fraction by which a distance may shrink.",
        random=True,
    ),
    outer=Transform(
        "Outer consistency",
        "Distances between clusters grow by random amounts; those within them are unchanged.",
        _apply_outer,
        ("consistent", "outer"),
        "The largest fraction by which a distance may grow.",
        random=True,
    ),
    convergent=Transform(
        "Convergent",
        "Within a cluster, long distances shrink by a larger fraction than short ones; distances "
        "between clusters grow.",
        _apply_convergent,
        ("consistent", "convergent", "keeps_order"),
        "The fraction by which each cluster's longest distance shrinks.",
    ),
    convergent_lowest=Transform(
        "Convergent, keeping the minimum",
        "Convergent, and no distance falls below the original minimum distance.",
        _apply_convergent_lowest,
        ("consistent", "convergent", "keeps_order", "keeps_lowest"),
        "How far each cluster's longest distance shrinks towards the minimum distance, as a "
        "fraction.",
    ),
    carve=Transform(
        "Carve a sub-cluster",
        "An adversary cuts one cluster in two and shrinks every distance within clusters, except "
        "those across the cut.",
        _apply_carve,
        ("consistent", "inner"),
        f"How much each part shrinks. Above {_CARVE_SEPARATION_STRENGTH} the cut is a wide gap.",
        default=0.8,
    ),
    repair=Transform(
        "Euclidean repair",
        "The same amount Δ is added to every squared distance, until points with those distances "
        "exist.",
        _apply_repair,
        (),
        "Δ, as a multiple of the smallest Δ that makes the distances Euclidean.",
        default=1.0,
        high=3.0,
    ),
    unit=Transform(
        "Change one unit",
        "The first column alone is multiplied, as when its unit changes. This is not consistent.",
        _apply_unit,
        (),
        "The factor by which the first column is multiplied.",
        default=3.0,
        low=0.1,
        high=5.0,
    ),
)
TRANSFORMS.__doc__ = """The kinds of transform that `transform` accepts, by name.

The names are "shrink", "scale", "consistent", "inner", "outer", "convergent",
"convergent_lowest", "carve", "repair" and "unit". Each entry is a `Transform`.

Examples
--------
>>> import wgk
>>> wgk.TRANSFORMS["scale"]
Transform('Scale', low=0.1, high=10)
"""


def transform(
    c: Clustering, kind: str, strength: float, *, rng: Seed = 0, push: float = 1.0
) -> Clustering:
    """Transform the distances of a clustering. Rows and labels are preserved, so calls compose.

    Parameters
    ----------
    c : Clustering
        All kinds except "shrink", "scale" and "unit" accept at most 3,000 points.
    kind : str
        A key of `TRANSFORMS`, whose entry describes it.
    strength : float
        The magnitude of the change, from the entry's `low` to its `high`.
    rng : int, numpy.random.Generator or None, default 0
        For the random kinds. An integer gives the same result in every release.
    push : float, default 1
        For "shrink": the spread of the centroids, as a multiple of the minimum spread that makes
        the transform consistent. From 1 to 10.

    Returns
    -------
    Clustering
        "shrink", "scale" and "unit" preserve points, "repair" produces them, and the other kinds
        return distances only. "unit" requires points.

    Examples
    --------
    >>> import wgk
    >>> clustering = wgk.Clustering([0, 2, 4, 6], [0, 0, 1, 1])
    >>> wgk.transform(clustering, "scale", 2)
    Clustering(n=4, k=2, dim=1, cost=16)
    >>> wgk.compare(clustering, wgk.transform(clustering, "inner", 0.5)).inner
    True
    """
    check_clustering(c, "transform")
    strength = as_float(strength, "strength")
    push = as_float(push, "push")
    check_choice(kind, TRANSFORMS, "transform")
    definition = TRANSFORMS[kind]
    if not definition.low <= strength <= definition.high:
        raise InputError(
            f"The strength of {kind!r} must be from {definition.low:g} to {definition.high:g}, "
            f"not {strength:g}."
        )
    if not 1 <= push <= MAX_PUSH:
        raise InputError(f"push must be from 1 to {MAX_PUSH:g}, not {push:g}.")
    if strength == 0 and kind not in ("shrink", "repair"):
        return c
    return definition.apply(c, TransformOptions(strength, rng, push))
