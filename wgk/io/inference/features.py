"""Choosing the feature columns, and checking that their cells are valid numbers."""

from collections.abc import Container

import numpy as np

from wgk.core.errors import InputError
from wgk.core.formatting import format_list
from wgk.core.precision import MAX_EXACT_INTEGER, check_conversion_precision
from wgk.io.cells import match_cells, to_numpy
from wgk.io.inference import names
from wgk.io.inference.columns import Column
from wgk.io.inference.labels import Labels
from wgk.io.inference.layout import MAX_SKIPPED_ROWS
from wgk.io.inference.roles import MIN_PATTERN_ROWS, Role, is_axis
from wgk.io.options import AmbiguityError, Interpretation, ReadOptions
from wgk.io.table import Table

_MAX_LISTED = 6  # Columns named in one question.
_MAX_TITLE_ROWS = 10  # Text in the first rows of a table with no header may be its header.


def choose_features(
    table: Table,
    candidates: list[Column],
    label_column: Column | None,
    labels: Labels | None,
    options: ReadOptions,
) -> list[Column]:
    """Return the features among `candidates`. Ask about any ambiguous column."""
    features = [column for column in candidates if table.roles[column] is Role.FEATURE]
    if not features:
        raise InputError(
            f"No numeric column to cluster; the columns are {format_list(table.names)}."
        )
    code_columns = _find_code_columns(features)
    reasons = {column: reason for column in features if (reason := _find_other_role(table, column))}
    if labels:
        recodings = [column for column in code_columns if _is_recoding(column, labels)]
        reasons |= dict.fromkeys(recodings, "follows the labels, and may be another clustering")
    for column, role in table.roles.items():
        is_earlier_result = role is Role.LABELS and names.is_clustering_name(column.header)
        if column is label_column or (is_earlier_result and not label_column):
            reason = f"is to the right of column {column.title}, where tools append their results"
            reasons |= dict.fromkeys(_find_appended(features, column, reasons), reason)
    if any(column.vector_name for column in features):
        scalars = [column for column in features if not column.vector_name]
        reasons |= dict.fromkeys(scalars, "is not part of the column of vectors")

    needs_labels = not labels and not options.ignores_labels
    if needs_labels:
        declared = [c for c in candidates if table.roles[c] is Role.CATEGORIES and c.has_few_values]
        label_like = code_columns + declared
    else:  # The only integer column, with k consecutive values, may be an earlier result.
        is_alone = not labels and sum(column.is_integer for column in features) == 1
        label_like = [c for c in code_columns if is_alone and c.is_consecutive]
        label_like = [c for c in label_like if options.k in (None, c.distinct_count)]
    if label_like:
        certain = [column for column in features if column not in reasons or column in label_like]
        appended = _find_appended(certain, label_like[-1], label_like)
        references = table.get_references(label_like[-_MAX_LISTED:] if needs_labels else [])
        raise AmbiguityError(
            f"Column {format_list([column.title for column in label_like], _MAX_LISTED)} has only a"
            " few integer values, like a column of labels.",
            *(
                Interpretation(f"Column {name} holds the labels", labels=name)
                for name in references
            ),
            *(_build_selections(table, certain, label_like + appended)[:1] if appended else []),
            *_build_selections(table, certain, label_like),
        )
    if 0 < len(reasons) < len(features):
        sentences = [f"Column {column.title} {reason}." for column, reason in reasons.items()]
        question = " ".join(sentences[:_MAX_LISTED])
        raise AmbiguityError(question, *_build_selections(table, features, list(reasons)))
    return features


def _find_appended(
    features: list[Column], divider: Column, reasons: Container[Column]
) -> list[Column]:
    """Return the features to the right of `divider`, if there are also features to its left."""
    right = [column for column in features if column.grid_index > divider.grid_index]
    left = [column for column in features if column.grid_index < divider.grid_index]
    return right if any(column not in reasons for column in left) else []


def _build_selections(
    table: Table, features: list[Column], ambiguous: list[Column]
) -> list[Interpretation]:
    """Return the interpretations that exclude, and that include, the `ambiguous` columns."""
    titles = format_list([column.name for column in ambiguous], 3)
    selections = {
        f"Leave out {titles}": [column for column in features if column not in ambiguous],
        f"Also cluster by {titles}": sorted({*features, *ambiguous}, key=table.columns.index),
    }
    return [
        Interpretation(description, columns=table.get_references(columns))
        for description, columns in selections.items()
        if columns
    ]


def _find_other_role(table: Table, column: Column) -> str | None:
    """Return what else than a measurement a numeric column may be."""
    header = column.header
    if column.vector_name:
        return None
    if names.rank_label_name(header) or names.match_name(header, "silhouette"):
        return "may describe the clusters, by its name"
    if 2 * column.is_missing.sum() > len(table):
        return "is mostly empty"
    if not column.is_integer:
        return None
    is_target = header.casefold() == "y" and "x" not in map(str.casefold, table.names)
    if (is_target or names.match_name(header, names.POSSIBLE_LABEL)) and column.has_few_values:
        return "may be another set of labels"
    if is_axis(column, table.columns):
        return None
    if not header and any((table.layout.names or [])[column.grid_index :]):
        return "has no name, and may be part of the index"
    if names.match_name(header, names.SUBJECT) or _may_hold_ids(table, column):
        return "may be an id"
    is_recent_year = bool(header) and column.values.min() >= 1900 and column.values.max() <= 2100
    is_time = is_recent_year or names.match_name(header, names.TIME)
    return "may be a year or a date" if is_time else None


def _may_hold_ids(table: Table, column: Column) -> bool:
    """Return whether unique integers are named, ordered or spaced like ids."""
    if not column.is_unique or len(table) < 3:
        return False
    if names.match_name(column.header, names.POSSIBLE_ID) or column.header in names.R_INDEX_NAMES:
        return True
    is_first = column is table.columns[0]
    others = [c for c in table.columns if c is not column and table.roles[c] is Role.FEATURE]
    is_only_integer = not any(other.is_integer for other in others)
    if column.is_consecutive:
        is_prominent = (is_first and is_only_integer) or len(column.header) > 1
        return len(table) >= (4 if is_prominent else MIN_PATTERN_ROWS)
    if len(table) < MIN_PATTERN_ROWS:
        return False
    if is_first and is_only_integer and (np.diff(column.values) > 0).all():
        return True
    low = int(column.values.min())
    high = int(column.values.max())
    has_fixed_length = is_first and low >= 1000 and len(str(low)) == len(str(high))
    # Measurements this dense would repeat 4 times on average, and never only 2% of the time.
    is_dense = len(table) ** 2 > 8 * (high - low + 1)
    return has_fixed_length or (is_dense and not all(c.is_integer and c.is_unique for c in others))


def _find_code_columns(features: list[Column]) -> list[Column]:
    """Return the columns with a few integer values, provided that other features have many."""
    columns = [c for c in features if c.is_integer and c.has_few_values and not c.vector_name]
    if {column.header.casefold() for column in features} >= {"x", "y"}:
        columns = [column for column in columns if column.header.casefold() not in ("x", "y")]
    return columns if len(columns) < len(features) else []


def _is_recoding(column: Column, labels: Labels) -> bool:
    """Return whether `column` numbers groups that nearly nest with the labelled clusters."""
    rows = ~(np.isnan(column.numbers) | labels.is_missing)
    if abs(column.values.min()) > 1 or not column.is_consecutive or rows.sum() < MIN_PATTERN_ROWS:
        return False
    from scipy.stats.contingency import crosstab

    counts = crosstab(column.numbers[rows], labels.codes[rows]).count
    # Goodman and Kruskal's λ exceeds 0.7: one column saves that share of errors about the other.
    return any(
        rows.sum() - table.max(axis=1).sum() < 0.3 * (rows.sum() - table.sum(axis=0).max())
        for table in (counts, counts.T)
    )


def check_formulas(table: Table, columns: list[Column]) -> None:
    """Reject workbook formulas with no cached value, which must not count as missing values."""
    if invalid := [column for column in columns if column.has_uncomputed_formulas]:
        message = (
            f"Column {format_list([column.name for column in invalid])} holds formulas with no"
            " stored values. Open the workbook in a spreadsheet and save it to compute them."
        )
        if len(invalid) == len(columns):
            raise InputError(message)
        raise AmbiguityError(message, _build_selections(table, columns, invalid)[0])


def check_numbers(
    table: Table, columns: list[Column], options: ReadOptions, is_matrix: bool
) -> None:
    """Reject text among numbers. Outside a matrix, offer to leave out its rows or its column."""
    check_formulas(table, columns)
    for column in columns:
        invalid_rows = np.flatnonzero(np.isnan(column.numbers) & ~column.is_missing)
        if not len(invalid_rows):
            _check_precision(column)
            continue
        first_row = int(invalid_rows[0])
        row_numbers = table.row_numbers[invalid_rows].tolist()
        is_all_text = all(np.isnan(other.numbers[first_row]) for other in columns)
        rows_below = table.row_numbers[first_row:].tolist()
        fixes = []
        if table.layout.names is None and first_row < (_MAX_TITLE_ROWS if is_all_text else 1):
            fixes.append(Interpretation("It is the header", header_row=row_numbers[0]))
        if is_all_text and len(invalid_rows) < len(rows_below) <= min(50, first_row):
            fixes.append(Interpretation("The data end there", skip=(*options.skip, *rows_below)))
        if len(invalid_rows) <= min(MAX_SKIPPED_ROWS, len(table) / 2):
            skip = (*options.skip, *row_numbers)
            fixes.append(Interpretation(f"Skip row {format_list(row_numbers)}", skip=skip))
        fixes += _build_selections(table, columns, [column])[:-1]
        message = (
            f"Row {row_numbers[0]}, column {column.title}: {column.cells[first_row].as_py()[:40]!r}"
            " is not a number. Correct it in the file."
        )
        raise (InputError(message) if is_matrix or not fixes else AmbiguityError(message, *fixes))


def _check_precision(column: Column) -> None:
    """Reject large numbers that differ only in digits that float64 drops."""
    magnitude = np.abs(column.values).max(initial=0)
    is_narrow = magnitude and np.ptp(column.values) < 1e-9 * magnitude
    has_many_digits = is_narrow and match_cells(column.cells, r"^-?(\d\.?){18}").any()
    if magnitude >= MAX_EXACT_INTEGER or has_many_digits:
        is_decimal = match_cells(column.cells, r"^-?\d{1,60}(\.\d{1,60})?$")
        cells = to_numpy(column.cells)[is_decimal, None]
        check_conversion_precision(cells, column.numbers[is_decimal, None], [column.title])
