"""The centroid distance that each guarantee needs, as one property of the clusters varies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from wgk.analysis.separation_thresholds import SeparationThresholds
from wgk.certification.criteria import CRITERIA
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.limits import MAX_CLUSTERS, MAX_POINTS, check_limit
from wgk.core.validation import (
    Seed,
    as_array,
    as_float_array,
    as_generator,
    as_positive_int,
    check_choice,
    check_points_size,
)
from wgk.datasets.generators import make_clusters

if TYPE_CHECKING:
    import pandas as pd

SweepParameter = Literal["cluster_size", "cluster_count", "dim", "size_ratio", "radius_ratio"]

DEFAULT_CLUSTER_SIZE = 12
_MAX_VALUE_COUNT = 1000
_MAX_RADIUS_RATIO = 1e6  # Beyond this, rounding errors distort the smaller clusters.
_MIN_INTEGER_VALUES = {"cluster_size": 2, "cluster_count": 2, "dim": 1}


@dataclass(frozen=True)
class ClusterSample:
    """The arguments of `make_clusters` that determine the clusters, but not their distance."""

    sizes: tuple[int, ...]
    dim: int
    seed: int
    radii: tuple[float, ...] = (1.0,)

    def with_parameter(self, parameter: str, value: float) -> ClusterSample:
        """Return the sample with one `SweepParameter` set. See `sweep_separation`."""
        min_value = _MIN_INTEGER_VALUES.get(parameter, 1)
        if value < min_value:
            raise InputError(f"values of {parameter} must be at least {min_value}, not {value:g}.")
        if parameter in _MIN_INTEGER_VALUES and value != int(value):
            raise InputError(f"values of {parameter} must be integers, not {value:g}.")
        first_size, *other_sizes = self.sizes
        match parameter:
            case "cluster_size":
                return replace(self, sizes=(int(value),) * len(self.sizes))
            case "cluster_count":
                check_limit(value, MAX_CLUSTERS, "clusters")
                return replace(self, sizes=tuple(np.resize(self.sizes, int(value)).tolist()))
            case "dim":
                return replace(self, dim=int(value))
            case "size_ratio":
                check_limit(value * first_size, MAX_POINTS, "points")
                return replace(self, sizes=(round(value * first_size), *other_sizes))
        if value > _MAX_RADIUS_RATIO:
            raise InputError(
                f"values of {parameter} must be at most {_MAX_RADIUS_RATIO:,.0f}, not {value:g}."
            )
        return replace(self, radii=(1.0, *[1 / value] * len(other_sizes)))

    def generate(self) -> Clustering:
        """Generate the clusters, four radii apart."""
        return make_clusters(self.sizes, self.dim, "perfect_ball", 0, self.seed, radii=self.radii)


def sweep_separation(
    parameter: str,
    values: ArrayLike,
    sizes: Sequence[int] = (DEFAULT_CLUSTER_SIZE,) * 3,
    dim: int = 2,
    rng: Seed = 0,
) -> pd.DataFrame:
    """Find how far apart clusters must be for each criterion, as one of their properties varies.

    For each value, the clusters are the uniform balls of `make_clusters`, and `spread` moves them.

    Parameters
    ----------
    parameter : {"cluster_size", "cluster_count", "dim", "size_ratio", "radius_ratio"}
        "cluster_size" replaces every entry of `sizes`, "cluster_count" repeats or truncates
        `sizes`, and "dim" replaces `dim`. "size_ratio" multiplies the first cluster's size.
        "radius_ratio" divides the radius of every cluster but the first.
    values : array-like of shape (n_values,)
        At most 1,000 values. Sizes and counts are at least 2, and ratios at least 1.
    sizes : sequence of int, default (12, 12, 12)
        The number of points in each of two or more clusters, at least 2 each.
    dim : int, default 2
        The number of coordinates.
    rng : int, numpy.random.Generator or None, default 0
        An integer gives the points of ``make_clusters(..., rng=rng)`` for every value.

    Returns
    -------
    pandas.DataFrame
        Indexed by `values`. Each entry is a distance between the closest two centroids, in radii
        of the largest cluster. There is a column for each key of `CRITERIA`, which is NaN where the
        criterion does not apply, and a column "optimal", below which another partition has lower
        inertia. ``attrs["is_proven"][value]`` is True if the clusters are proven optimal at 1.01
        times that distance, and False if a search merely found no better partition there.

    Examples
    --------
    >>> import wgk
    >>> table = wgk.sweep_separation("cluster_size", [4, 64])
    >>> table[["variational", "dual", "optimal"]].round(1).to_numpy().tolist()
    [[4.4, 2.3, 1.6], [14.9, 2.5, 1.8]]
    """
    import pandas as pd  # Slow to import, and `import wgk` does not otherwise need it.

    check_choice(parameter, get_args(SweepParameter), "parameter")
    value_array = as_array(values, "values")
    if value_array.ndim != 1 or not len(value_array):
        raise InputError(f"values must be a non-empty sequence of numbers, not {values!r}.")
    check_limit(len(value_array), _MAX_VALUE_COUNT, "values")
    if as_array(sizes, "sizes").ndim != 1 or not len(sizes):
        raise InputError(f"sizes must be a non-empty sequence of cluster sizes, not {sizes!r}.")
    base_sample = ClusterSample(
        sizes=tuple(as_positive_int(size, f"sizes[{index}]") for index, size in enumerate(sizes)),
        dim=as_positive_int(dim, "dim"),
        seed=int(rng if isinstance(rng, int | np.integer) else as_generator(rng).integers(2**32)),
    )
    samples = [
        base_sample.with_parameter(parameter, value)
        for value in as_float_array(value_array, "values").tolist()
    ]
    for sample in samples:
        if len(sample.sizes) < 2 or min(sample.sizes) < 2:
            raise InputError(
                f"sizes must give 2 or more clusters of 2 or more points each, not {sizes!r}."
            )
        check_points_size(sum(sample.sizes), sample.dim)

    rows = []
    is_proven = {}
    for value, sample in zip(value_array.tolist(), samples, strict=True):
        thresholds = SeparationThresholds(sample.generate)
        boundary = thresholds.prove_boundary()
        rows.append([*map(thresholds.find_criterion_distance, CRITERIA), boundary.distance])
        is_proven[value] = boundary.is_proven
    table = pd.DataFrame(rows, pd.Index(value_array, name=parameter), [*CRITERIA, "optimal"])
    table.attrs["is_proven"] = is_proven
    return table
