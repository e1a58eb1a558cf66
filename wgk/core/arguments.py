"""Conversion and checking of the `Clustering` argument of public functions."""

from numpy.typing import ArrayLike

from wgk.core.clustering import Clustering
from wgk.core.errors import InputError


def as_clustering(data: Clustering | ArrayLike, metric: str = "euclidean") -> Clustering:
    """Wrap an array of points or distances as one cluster, for functions that ignore labels."""
    return data if isinstance(data, Clustering) else Clustering.from_unlabelled(data, metric)


def check_clustering(value: object, function_name: str) -> None:
    """Raise `InputError` unless `value` is a `Clustering`, for functions that need labels."""
    if not isinstance(value, Clustering):
        raise InputError(
            f"{function_name} requires a Clustering, not {type(value).__name__}. Create one with "
            "wgk.Clustering(points, labels), or with wgk.best_kmeans(points, k) if there are no "
            "labels yet."
        )
