"""A table as data to cluster, with a description of what was used and what was left out."""

from dataclasses import dataclass, replace

import numpy as np

from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.formatting import format_count, format_list
from wgk.core.validation import FloatArray, IntArray, as_points
from wgk.io.inference.columns import Column
from wgk.io.inference.distances import DistanceMatrix, find_distance_matrix
from wgk.io.inference.features import check_formulas, check_numbers, choose_features
from wgk.io.inference.join import join_labels
from wgk.io.inference.labels import Labels, parse_labels
from wgk.io.inference.roles import Role, choose_label_column
from wgk.io.inference.summary_rows import build_summary_question, find_summary_block
from wgk.io.options import AmbiguityError, DataSource
from wgk.io.readers.formats import LEGACY_ENCODINGS
from wgk.io.table import Table, read_table

_MAX_NAMED_FEATURES = 12
_MAX_TRIAL_BYTES = 500_000  # Trying a suggestion is a full read, too slow for a larger file.


@dataclass(frozen=True, eq=False)
class Dataset:
    """The result of reading a source. Without labels, `clustering` has a single cluster."""

    source: DataSource
    table: Table
    clustering: Clustering
    row_indices: IntArray | None  # The table row of each point; None if rows are not points.
    columns: tuple[str, ...]  # The feature names, or the point names of a distance matrix.
    label_column: str | None
    excluded_columns: dict[str, Role]
    excluded_row_count: int
    notes: tuple[str, ...]

    @property
    def standardised(self) -> bool:
        return self.source.options.standardise and self.clustering.dim is not None

    @property
    def feature_names(self) -> tuple[str, ...]:
        """`columns`, marked if their values are no longer in the units of the file."""
        suffix = " (standardised)" if self.standardised else ""
        return tuple(name + suffix for name in self.columns)

    def has_same_values(self, other: Clustering) -> bool:
        """Return whether `other` has the same points or distances, up to rounding."""
        own = self.clustering
        if (own.n, own.dim) != (other.n, other.dim):
            return False
        left, right = (c.coordinates if c.distances is None else c.distances for c in (own, other))
        return np.allclose(left, right, rtol=1e-12, atol=1e-14 * np.ptp(left))

    def describe_subject(self, k: int) -> str:
        """Return the start of a headline: the labels, the file, the row count and the features."""
        options = self.source.options
        grid = self.table.grid
        if self.label_column is None:
            has_labels = options.ignores_labels and Role.LABELS in self.excluded_columns.values()
            subject = f"No labels {'used' if has_labels else 'given'}; the best"
            subject += f" {format_count(k, 'cluster')} found"
        else:
            origin = f" of {self.source.labels_file.name}" if self.source.labels_file else ""
            subject = f"Your labels (column {self.label_column.removeprefix('column ')}{origin})"
        parts = [f"{subject} in {self.source.file.name}"]
        if grid.sheet:
            parts.append(f"sheet {grid.sheet}")
        if grid.encoding in LEGACY_ENCODINGS and not options.encoding:
            parts.append(f"read as {grid.encoding} (a guess)")
        if options.transpose:
            parts.append("transposed")
        return f"{', '.join(parts)}: {self.describe_shape()}"

    def describe_shape(self) -> str:
        """Return the row count and the features, such as "150 rows, features x, y"."""
        rows = format_count(self.clustering.n, "row")
        if self.excluded_row_count:
            rows += f" ({self.excluded_row_count:,} more left out)"
        if self.clustering.dim is None:
            return f"a distance matrix of {rows}"
        names = list(self.columns)
        noun = "feature" if len(names) == 1 else "features"
        if len(names) > _MAX_NAMED_FEATURES:  # Columns that a tool appended are last.
            noun = f"{len(names):,} features"
            names[_MAX_NAMED_FEATURES - 4 : -3] = ["..."]
        return f"{rows}, {'standardised ' if self.standardised else ''}{noun} {', '.join(names)}"

    def describe_reading(self) -> list[str]:
        """Return sentences that say what was left out of the file, and why."""
        reasons = [f"{name} ({role})" for name, role in self.excluded_columns.items()]
        exclusions = [f"Columns left out: {format_list(reasons)}."] if reasons else []
        return [*exclusions, *self.table.layout.notes, *self.notes]

    def to_dict(self) -> dict[str, object]:
        """Return what a certificate records so that the same data can be read again."""
        encoding = self.table.grid.encoding
        return {
            "file": self.source.file.name,
            "sheet": self.table.grid.sheet or None,
            "encoding": None if encoding in ("", "ascii", "utf-8") else encoding,
            "labels_file": self.source.labels_file.name if self.source.labels_file else None,
            "labels_column": self.label_column,
            "columns": list(self.columns),
            "columns_left_out": self.excluded_columns,
            "rows_left_out": self.excluded_row_count,
            "standardised": self.standardised,
            "choices": self.source.options.model_dump(exclude_defaults=True),
        }


def read_dataset(source: DataSource, table: Table | None = None) -> Dataset:
    """Read the points or distances of `source`, with their labels.

    Pass `table` if it has been read already. Raises `AmbiguityError` if plausible interpretations
    give different data.

    Examples
    --------
    >>> from wgk.io.options import InputFile
    >>> file = InputFile("a.csv", b"id,x,cluster_id\\n7,0.5,1\\n9,2.5,1\\n")
    >>> read_dataset(DataSource(file)).describe_subject(k=1)
    'Your labels (column cluster_id) in a.csv: 2 rows, feature x'
    """
    options = source.options
    if options.ignores_labels and (options.labels is not None or source.labels_file):
        raise InputError("Give --labels or --k, not both.")
    table = table or read_table(source.file.data, options)
    label_column, features, matrix = _select_columns(source, table)
    labels = None
    label_name = None
    key_name = None
    if source.labels_file:
        labels, label_name, key_name = join_labels(source.labels_file, table, matrix, options)
    elif label_column:
        check_formulas(table, [label_column])
        labels = parse_labels(label_column, options)
        label_name = label_column.name
    notes = list(labels.notes) if labels else []
    if not features:
        candidates = [c for c in table.columns if c is not label_column and c.name != key_name]
        features = choose_features(table, candidates, label_column, labels, options)
    check_numbers(table, features, options, is_matrix=matrix is not None)

    has_row_per_point = matrix is None or matrix.has_row_per_point
    row_count = len(matrix.values) if matrix else len(table)
    row_numbers = table.row_numbers if has_row_per_point else np.arange(1, row_count + 1)
    rows = _select_rows([] if matrix else features, labels, row_numbers, notes)
    if matrix:
        is_confirmed = bool(options.distances) or table.grid.is_matrix
        values = matrix.symmetrize(is_confirmed)[np.ix_(rows, rows)]
        names = [matrix.names[row] for row in rows] if matrix.names else []
    else:
        values = np.column_stack([column.numbers for column in features])
        values = values[rows] if len(rows) < row_count else values
        end = len(rows)
        for codes in () if options.totals is False else _list_groupings(table, features, labels):
            end = find_summary_block(features, rows, values, codes[rows]) or end
        if end < len(rows):
            if not options.totals:
                raise build_summary_question(row_numbers[rows[end:]])
            notes.append(f"{format_count(len(rows) - end, 'summary row')} left out at the end.")
        rows = rows[:end]
        values = _standardise(values[:end]) if options.standardise else values[:end]
        names = [column.name for column in features]
    build_clustering = Clustering.from_distances if matrix else Clustering
    clustering = build_clustering(values, labels.codes[rows] if labels else np.zeros_like(rows))
    if labels and labels.names is not None:
        clustering = clustering.renamed(labels.names[clustering.names])
    used_columns = {*features, label_column}
    return Dataset(
        source=source,
        table=table,
        clustering=clustering,
        row_indices=rows if has_row_per_point else None,
        columns=tuple(names),
        label_column=label_name,
        excluded_columns={
            column.name: Role.IDS if column.name == key_name else role
            for column, role in table.roles.items()
            if column not in used_columns and (column.header or not matrix)
        },
        excluded_row_count=row_count - len(rows),
        notes=tuple(notes),
    )


def filter_interpretations(error: AmbiguityError, source: DataSource) -> InputError:
    """Return `error` without the interpretations that lead to a failure or the same question."""
    if len(source.file.data) > _MAX_TRIAL_BYTES:
        return error
    viable = []
    failure = ""
    for interpretation in error.interpretations:
        try:
            read_dataset(replace(source, options=source.options.replace(**interpretation.changes)))
        except InputError as next_error:
            if not isinstance(next_error, AmbiguityError) or next_error.question == error.question:
                failure = f" With {interpretation.arguments}: {str(next_error).splitlines()[0]}"
                continue
        viable.append(interpretation)
    question = error.question
    return AmbiguityError(question, *viable) if viable else InputError(question + failure)


def _select_columns(
    source: DataSource, table: Table
) -> tuple[Column | None, list[Column], DistanceMatrix | None]:
    """Return the label column, the value columns if they are known yet, and any matrix."""
    options = source.options
    label_column = None if options.labels is None else table.get_column(options.labels)
    features = [c for c in table.get_columns(options.columns or ()) if c is not label_column]
    if options.columns is not None and not features:
        raise InputError("Choose at least one numeric column other than the labels.")
    candidates = features or [column for column in table.columns if column is not label_column]
    matrix = find_distance_matrix(table, candidates, options)
    features = matrix.columns if matrix else features
    if matrix and not matrix.has_row_per_point:
        if label_column:
            raise InputError("The rows of this table are not points, so give a file of labels.")
    elif not (label_column or options.ignores_labels or source.labels_file):
        used_columns = set(features)
        roles = {column: role for column, role in table.roles.items() if column not in used_columns}
        label_column = choose_label_column(roles)
    return label_column, features, matrix


def _select_rows(
    features: list[Column], labels: Labels | None, row_numbers: IntArray, notes: list[str]
) -> IntArray:
    """Return the indices of the complete rows that are not noise, and note the others."""
    is_missing = labels.is_missing.copy() if labels else np.zeros(len(row_numbers), dtype=bool)
    for column in features:
        is_missing |= column.is_missing
    is_noise = labels.is_noise & ~is_missing if labels else np.zeros_like(is_missing)
    if (is_missing | is_noise).all():
        raise InputError("Every row has a missing value, or is labelled as noise.")
    for mask, reason in ((is_missing, "for a missing value or label"), (is_noise, "as noise")):
        if mask.any():
            listing = format_list(row_numbers[mask].tolist(), 6)
            notes.append(f"{format_count(mask.sum(), 'row')} left out, {reason}: {listing}.")
    return np.flatnonzero(~(is_missing | is_noise))


def _list_groupings(table: Table, features: list[Column], labels: Labels | None) -> list[IntArray]:
    """Return the labels, or else the last categories, which may be an earlier clustering."""
    if labels:
        return [labels.codes]
    categories = [c for c in table.columns if c not in features and c.has_few_values]
    return [column.factorized[1] for column in categories[-4:]] or [np.zeros(len(table), np.intp)]


def _standardise(values: FloatArray) -> FloatArray:
    points = as_points(values)
    return (points - points.mean(axis=0)) / np.where(np.ptp(points, axis=0), points.std(axis=0), 1)
