"""Test sets with known labels, derived from one clustering by random motion-transforms."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wgk.certification.criteria import get_criterion
from wgk.core.arguments import check_clustering
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.validation import FloatArray, Seed, as_generator, as_positive_int
from wgk.motion.constraints import compute_required_distances, slide_toward
from wgk.motion.poses import Pose, apply_poses
from wgk.transforms.push import spread, spread_needed

_SOURCE_MARGIN = 0.1  # A source that fails the criterion is first spread to this margin.
_MAX_ATTEMPTS = 60
_SPREAD_GROWTH = 1.1  # Each failed attempt spreads the clusters by this additional factor.
_INERTIA_TOLERANCE = 1e-3  # A larger relative change means that rounding deformed the clusters.


@dataclass(frozen=True, eq=False)
class Derivation:
    """The result of `derive`: an iterable that generates the same clusterings on every pass.

    Attributes
    ----------
    source : Clustering
        The clustering that the sets are derived from, after any spreading.
    spread : float
        The factor by which its centroid distances had to be increased, or 1.
    criterion : str
        The key in `CRITERIA` of the criterion that every set satisfies.
    count : int
        The number of sets.
    seed : int
        The seed of the random motions.
    note : str
        A sentence that says whether spreading was necessary.

    Examples
    --------
    >>> import wgk
    >>> derivation = wgk.derive(wgk.make_clusters(rng=0), 3)
    >>> len(derivation), derivation.spread
    (3, 1.0)
    """

    source: Clustering
    spread: float
    criterion: str
    count: int
    seed: int

    @property
    def note(self) -> str:
        """A sentence that says whether the clusters had to be moved apart."""
        if self.spread == 1:
            return f"The source meets the {self.criterion} criterion."
        return (
            f"The source does not meet the {self.criterion} criterion, so its clusters were first "
            f"moved {self.spread:.3g} times as far apart."
        )

    def __repr__(self) -> str:
        return (
            f"Derivation(count={self.count}, criterion={self.criterion!r}, "
            f"spread={self.spread:.3g})"
        )

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Clustering]:
        rng = np.random.default_rng(self.seed)
        return (_apply_random_motion(self.source, self.criterion, rng) for _ in range(self.count))


def derive(
    c: Clustering, count: int = 10, criterion: str = "variational", *, rng: Seed = 0
) -> Derivation:
    """Derive test sets by translating and rotating each cluster so that a criterion holds.

    Parameters
    ----------
    c : Clustering
        It must have points. If it fails the criterion, its clusters are first moved apart.
    count : int, default 10
        The number of sets.
    criterion : str, default "variational"
        A key of `CRITERIA`. It is verified on the final coordinates of every set.
    rng : int, numpy.random.Generator or None, default 0
        The source of randomness for the motions.

    Returns
    -------
    Derivation
        An iterable of `count` clusterings with the labels of `c`. Its `note` says whether the
        clusters had to be moved apart.

    Examples
    --------
    >>> import wgk
    >>> derivation = wgk.derive(wgk.make_clusters(rng=0), 3)
    >>> [wgk.certify(clustering)["variational"].holds for clustering in derivation]
    [True, True, True]
    """
    check_clustering(c, "derive")
    count = as_positive_int(count, "count")
    target_criterion = get_criterion(criterion)
    if c.distances is not None:
        raise InputError("derive needs coordinates, and there are only distances.")
    factor = 1.0 if target_criterion.holds(c) else spread_needed(c, criterion, _SOURCE_MARGIN)
    seed = int(as_generator(rng).integers(2**32))
    return Derivation(c if factor == 1 else spread(c, factor), factor, criterion, count, seed)


def _apply_random_motion(
    source: Clustering, criterion_name: str, rng: np.random.Generator
) -> Clustering:
    """Spread the clusters until they can rotate freely, then translate and rotate each one."""
    criterion = get_criterion(criterion_name)
    # Without a rotation-invariant form of the criterion, only keep the enclosing balls disjoint.
    constraint: float | str = criterion_name if criterion.required_distances else 0.0
    is_off_diagonal = ~np.eye(source.k, dtype=bool)
    required_distances = compute_required_distances(source, constraint)[is_off_diagonal]
    required_factor = float((required_distances / source.centroid_distances[is_off_diagonal]).max())
    min_factor = max(1.0, 1.001 * required_factor)
    dim = source.centroids.shape[1]
    for attempt in range(_MAX_ATTEMPTS):
        initial = spread(source, min_factor * rng.uniform(1, 1.3) * _SPREAD_GROWTH**attempt)
        step_scale = initial.centroid_distances[is_off_diagonal].min() / np.sqrt(dim)
        translations = {}
        translated = initial
        for code in rng.permutation(source.k).tolist():
            target_offset = step_scale * rng.normal(size=dim) / 2
            translations[code] = Pose(slide_toward(translated, code, target_offset, constraint)[-1])
            translated = apply_poses(initial, translations)
        poses = {
            code: Pose(translation.offset, _sample_rotation(dim, rng))
            for code, translation in translations.items()
        }
        result = Clustering(apply_poses(initial, poses).coordinates, source.labels)
        if not np.isclose(result.cost, source.cost, rtol=_INERTIA_TOLERANCE, atol=0):
            raise InputError(
                "The points are so far from the origin that rounding would deform the rotated "
                "clusters. Subtract a nearby value from each column first."
            )
        if criterion.holds(result):
            return result
    raise InputError(
        f"None of {_MAX_ATTEMPTS} random motions of these clusters satisfied {criterion.title}."
    )


def _sample_rotation(dim: int, rng: np.random.Generator) -> FloatArray | None:
    """Sample a uniformly random rotation matrix (dim, dim), or return None if `dim` is 1."""
    from scipy.stats import special_ortho_group

    return np.array(special_ortho_group.rvs(dim, random_state=rng)) if dim > 1 else None
