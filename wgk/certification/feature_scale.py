"""Detection of a feature whose unit all but determines the clustering."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wgk.core.clustering import Clustering

_VARIANCE_SAMPLE_SIZE = 20_000  # Points; enough for a warning about orders of magnitude.
_PACKAGE_DIRECTORY = str(Path(__file__).parents[1])


def describe_dominant_feature(data: Clustering, feature_names: Sequence[object]) -> str | None:
    """Return a sentence if the scale of one feature all but determines the distances."""
    if (data.dim or 0) < 2:
        return None
    variances = data.coordinates[:: max(1, data.n // _VARIANCE_SAMPLE_SIZE)].var(axis=0)
    index = int(variances.argmax())
    # A feature that separates the clusters is wide too, but rarely ten times as wide as the rest.
    is_tenfold = variances[index] > 100 * np.delete(variances, index).mean() > 0
    if not is_tenfold or variances[index] < 0.9 * variances.sum():
        return None
    percentage = min(int(100 * variances[index] / variances.sum()), 99)
    name = feature_names[index] if len(feature_names) == data.dim else f"Column {index}"
    return f"{name} has over {percentage}% of the variance, and dominates."


def warn_about_dominant_feature(table: object, data: Clustering) -> None:
    """Warn if `data` has a dominant feature and was built from a user's array or DataFrame."""
    if isinstance(table, Clustering):
        return
    if sentence := describe_dominant_feature(data, list(getattr(table, "columns", ()))):
        warnings.warn(
            f"{sentence} If its unit is arbitrary, standardise the columns first.",
            skip_file_prefixes=(_PACKAGE_DIRECTORY,),
        )
