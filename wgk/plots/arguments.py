"""Conversion of the arguments that a notebook passes to the public plots."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

import numpy as np

from wgk.certification.inputs import build_labelled_clustering
from wgk.core.arguments import check_clustering
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.validation import as_points, as_positive_int
from wgk.kmeans.initialization import Initialization

_SKLEARN_METHOD_NAMES = {"k-means++": "kmeans++"}


def accept_labelled_data[ResultT](
    plot: Callable[Concatenate[Clustering, ...], ResultT],
) -> Callable[..., ResultT]:
    """Let `plot` also take the data and labels of `certify` in place of its first argument."""

    @wraps(plot)
    def convert_arguments(c: Any, *arguments: Any, **options: Any) -> ResultT:
        labels = options.pop("labels", None)
        metric = options.pop("metric", "euclidean")
        if labels is None and arguments and not isinstance(c, Clustering):
            labels, arguments = arguments[0], arguments[1:]
        if labels is None:
            check_clustering(c, f"plots.{plot.__name__}")
        return plot(build_labelled_clustering(c, labels, metric), *arguments, **options)

    return convert_arguments


def resolve_kmeans_arguments(
    data: Any, start: Any, k: int | None, labels: Any
) -> tuple[Clustering, Initialization | str]:
    """Return the data with k clusters, and the initialisation, for `plots.kmeans`.

    Where `data` is not a `Clustering`, `start` may instead be one label per point, or a model.
    """
    if not isinstance(data, Clustering) and labels is None and _are_labels(data, start):
        labels, start = start, "kmeans++"
    if isinstance(start, str):
        initialization: Initialization | str = _SKLEARN_METHOD_NAMES.get(start, start)
    else:
        centroids = as_points(start)
        if k not in (None, len(centroids)):
            raise InputError(f"k={k}, but start has {len(centroids)} centroids.")
        k = len(centroids)
        initialization = Initialization(centres=centroids.tolist())

    if isinstance(data, Clustering) or labels is not None:
        clustering = build_labelled_clustering(data, labels)
    elif k is None:
        raise InputError("plots.kmeans needs k, labels, or initial centroids as start.")
    else:
        clustering = Clustering.from_unlabelled(data)
    if k is None or as_positive_int(k, "k") == clustering.k:
        return clustering, initialization
    if k > clustering.n:
        raise InputError(f"k={k} exceeds the number of points, {clustering.n}.")
    return clustering.relabel(np.arange(clustering.n) % k), initialization


def _are_labels(data: Any, value: Any) -> bool:
    if isinstance(value, str):
        return value in getattr(data, "columns", ())
    return hasattr(value, "fit") or np.shape(value) == np.shape(data)[:1]
