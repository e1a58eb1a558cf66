"""Conversion of arrays, DataFrames and fitted models to a labelled `Clustering`."""

from typing import Any

from wgk.certification.feature_scale import warn_about_dominant_feature
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.formatting import format_list
from wgk.core.validation import as_array, check_choice, extract_labels


def build_labelled_clustering(data: Any, labels: Any, metric: str = "euclidean") -> Clustering:
    """Build a clustering. `labels` is an array, a column name of `data`, or a fitted model."""
    check_choice(metric, ("euclidean", "precomputed"), "metric")
    if isinstance(data, Clustering):
        return data if labels is None else data.relabel(labels)
    if labels is None:
        raise InputError(
            "labels is None. Pass one label for each point, a column name, or a fitted model."
        )
    if hasattr(data, "columns") and isinstance(labels, str | int):
        data, labels = _split_label_column(data, labels)
    elif isinstance(labels, str):
        raise InputError(
            f"labels={labels!r} is a column name, which requires a DataFrame, but the points are"
            f" of type {type(data).__name__}."
        )
    if hasattr(data, "select_dtypes"):
        if metric == "euclidean":
            data = _drop_label_columns(data, labels)
        _check_numeric_columns(data)
        _check_index_order(data, labels)

    if metric == "precomputed":
        return Clustering.from_distances(data, labels)
    clustering = Clustering(data, labels)
    if clustering.dim == clustering.n and getattr(labels, "metric", None) == "precomputed":
        raise InputError(
            f"The {type(labels).__name__} was fitted on distances, but metric={metric!r}. Pass"
            " metric='precomputed'."
        )
    warn_about_dominant_feature(data, clustering)
    return clustering


def _split_label_column(frame: Any, column_name: str | int) -> tuple[Any, Any]:
    """Return the other columns of `frame`, and the column named `column_name`."""
    column_names = list(frame.columns)
    if column_name not in column_names:
        raise InputError(
            f"labels={column_name!r} is not a column. The columns are {format_list(column_names)}."
        )
    return frame[[name for name in column_names if name != column_name]], frame[column_name]


def _drop_label_columns(frame: Any, labels: Any) -> Any:
    """Drop any column that equals the labels, since as a coordinate it would separate the clusters.

    A column that is not clearly the label column raises an `InputError` instead.
    """
    label_values = as_array(extract_labels(labels), "labels")
    if label_values.shape != (len(frame),) or frame.shape[1] < 2:
        return frame
    feature_names = list(getattr(labels, "feature_names_in_", ()))
    for name, column in frame.items():
        if name in feature_names or not column.eq(label_values).all():
            continue
        if not feature_names and name != getattr(labels, "name", None):
            raise InputError(
                f"Column {name!r} equals the labels. Pass labels={name!r}, or pass X.to_numpy() if"
                " the column is also a coordinate."
            )
        frame = frame.drop(columns=name)
    return frame


def _check_numeric_columns(frame: Any) -> None:
    non_numeric_names = list(frame.select_dtypes(exclude=["number", "bool"]).columns)
    if non_numeric_names:
        raise InputError(
            f"Coordinates must be numeric, and these columns are not:"
            f" {format_list(non_numeric_names)}. Drop them, or pass the label column's name as"
            " labels."
        )


def _check_index_order(frame: Any, labels: Any) -> None:
    """Reject a Series of labels whose index is a permutation of the index of `frame`."""
    if not hasattr(labels, "to_frame") or len(labels) != len(frame):
        return
    if not labels.index.equals(frame.index) and labels.index.isin(frame.index).all():
        raise InputError(
            "labels.index is in a different order from the index of the points. Pass"
            " labels.loc[X.index] to align them by index, or labels.to_numpy() by position."
        )
