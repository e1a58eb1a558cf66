"""Choosing the clustering of a data set to check, and comparing it with a better one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from wgk.certification.model_selection import (
    SelectedClustering,
    cluster_unlabelled,
)
from wgk.certification.optimum import best_clustering
from wgk.certification.report import Report, certify
from wgk.core.clustering import Clustering
from wgk.core.validation import ProgressCallback

if TYPE_CHECKING:
    from wgk.io.dataset import Dataset

_MAX_TABLE_CLUSTERS = 12  # Rows or columns of a contingency table that fit a terminal.


@dataclass(frozen=True, eq=False)
class DatasetEvaluation:
    """A report, and how k was selected if neither labels nor k were given."""

    report: Report
    selection: SelectedClustering | None = None


def evaluate_dataset(
    dataset: Dataset, effort: float = 1.0, progress: ProgressCallback | None = None
) -> DatasetEvaluation:
    """Certify the labels of `dataset`, or else the lowest-inertia clustering that is found."""
    data = dataset.clustering
    if dataset.label_column:
        return DatasetEvaluation(certify(data, effort=effort))
    k = dataset.source.options.k
    selection = None
    selection_fraction = 0.0 if k else 0.5  # Of the progress bar.

    def report_progress(fraction: float) -> None:
        if progress:
            progress(fraction)

    if k is None:
        selection = cluster_unlabelled(
            data,
            effort=effort,
            progress=lambda fraction: report_progress(selection_fraction * fraction),
        )
        k = selection.clustering.k
        if selection.choice is None or selection.choice.answers[k].optimal:
            return DatasetEvaluation(certify(selection.clustering, effort=effort), selection)
    # The selection divided its effort among all values of k, so this k is solved again.
    report = best_clustering(
        data,
        k,
        effort=effort,
        watch=lambda answer: report_progress(
            selection_fraction + (1 - selection_fraction) * answer.progress
        ),
    )
    return DatasetEvaluation(report, selection)


def format_contingency_table(old: Clustering, new: Clustering) -> list[list[str]]:
    """Return point counts by old cluster (rows) and new cluster (columns), with a header row.

    With many clusters, only those that change most are included.
    """
    counts = np.bincount(old.codes * new.k + new.codes, minlength=old.k * new.k).reshape(old.k, -1)
    moved_counts = counts.sum(axis=1) - counts.max(axis=1)
    rows = np.sort(np.argsort(-moved_counts, kind="stable")[:_MAX_TABLE_CLUSTERS])
    columns = np.sort(np.argsort(-counts[rows].sum(axis=0), kind="stable")[:_MAX_TABLE_CLUSTERS])
    return [
        ["old \\ new", *(str(new.names[code]) for code in columns)],
        *([str(old.names[row]), *(f"{count:,}" for count in counts[row, columns])] for row in rows),
    ]
