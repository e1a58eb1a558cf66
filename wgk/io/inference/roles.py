"""The role of each column, as far as its name and its values determine it."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from wgk.core.formatting import format_list
from wgk.io.cells import match_cells
from wgk.io.inference import names
from wgk.io.inference.columns import MAX_CATEGORIES, Column
from wgk.io.options import AmbiguityError, Interpretation

MIN_PATTERN_ROWS = 10  # In fewer rows, integers can be consecutive or sorted by chance.


class Role(StrEnum):
    """What a column holds. The values appear in the JSON output as reasons for exclusion."""

    FEATURE = "not chosen"
    LABELS = "other labels"
    IDS = "ids"
    ROW_NUMBERS = "row numbers"
    CATEGORIES = "categories"
    YEAR = "a year"
    DATE = "a date"
    TEXT = "text"
    EMPTY = "empty"


ID_ROLES = (Role.IDS, Role.ROW_NUMBERS)


def infer_role(column: Column, columns: Sequence[Column], is_categorical: bool) -> Role:
    """Return the role of `column`, one of `columns`. Any other numeric column is a feature."""
    if column.has_uncomputed_formulas or column.vector_name:
        return Role.FEATURE
    if _is_label_column(column):
        return Role.LABELS
    has_id_name = names.match_name(column.header, names.ID)
    has_id_name = has_id_name and not names.rank_label_name(column.header)
    if not column.is_numeric:
        if column.is_missing.all():
            return Role.EMPTY
        return Role.IDS if has_id_name else Role.TEXT
    if column.is_integer and (has_id_name or _is_id_sequence(column, columns)):
        return Role.ROW_NUMBERS if column.is_unique and column.is_consecutive else Role.IDS
    if is_categorical:
        return Role.CATEGORIES
    if column.is_integer and names.match_name(column.header, names.TIME):
        if column.values.min() >= 1500 and column.values.max() <= 2200:
            return Role.YEAR
        if column.values.min() > 10_000 and names.match_name(column.header, names.DATE):
            return Role.DATE  # A spreadsheet's serial date, or a timestamp.
    return Role.FEATURE


def _is_label_column(column: Column) -> bool:
    """Return whether the name has a label word, and the values could be labels."""
    rank = names.rank_label_name(column.header)
    if rank is None or column.is_missing.all():
        return False
    row_count = len(column.cells)
    if not names.is_clustering_name(column.header) and row_count > 3:
        if column.is_unique or column.distinct_count > max(MAX_CATEGORIES, row_count / 2):
            return False
    elif not column.is_numeric and row_count > MAX_CATEGORIES and column.is_unique:
        return False  # A caption for each row, as in a plot.
    if rank[1] < 2:
        return not column.is_numeric or column.is_integer or column.has_few_values
    if column.is_unique or names.match_name(column.header, names.MEASURE):
        return False
    if not column.is_integer:
        return not column.is_numeric
    are_codes = np.ptp(column.values) <= column.distinct_count
    return bool(are_codes) or names.match_name(column.header, names.LABEL_SUFFIX)


def _is_id_sequence(column: Column, columns: Sequence[Column]) -> bool:
    """Return whether unique integers are zero-padded, or count the rows."""
    if is_axis(column, columns) or names.rank_label_name(column.header) or not column.is_unique:
        return False
    if match_cells(column.cells[:1000], r"^0\d+$").any():
        return True
    is_leading = column is columns[0] and sum(other.is_numeric for other in columns) > 1
    is_counter = is_leading and len(column.cells) >= MIN_PATTERN_ROWS
    is_counter = is_counter and column.values.min() in (0, 1)
    has_id_name = names.match_name(column.header, names.POSSIBLE_ID)
    return column.is_consecutive and (is_counter or has_id_name)


def is_axis(column: Column, columns: Sequence[Column]) -> bool:
    """Return whether the column is named x, y or z. R's index X counts only beside others."""
    if column.header in names.R_INDEX_NAMES:
        return sum(names.match_name(other.header, names.AXIS) for other in columns[:10]) > 1
    return names.match_name(column.header, names.AXIS)


def choose_label_column(roles: dict[Column, Role], option: str = "labels") -> Column | None:
    """Return the label column with the best name. `option` is suggested if several tie."""
    columns = [column for column, role in roles.items() if role is Role.LABELS]
    ranks = {c: (c.is_unique, names.rank_label_name(c.header) or (0, 0)) for c in columns}
    if not ranks:
        return None
    best, *ties = (column for column, rank in ranks.items() if rank == min(ranks.values()))
    if not names.is_clustering_name(best.header):  # A ground truth must not hide a result.
        codes = [c for c in roles if c.has_few_values and (c.is_integer or not c.is_numeric)]
        results = [column for column in codes if names.match_name(column.header, names.METHOD)]
        ties += [column for column in results if column not in (best, *ties)]
    if not all(np.array_equal(best.factorized[1], tie.factorized[1]) for tie in ties):
        candidates = [column.name for column in (best, *ties)]
        raise AmbiguityError(
            f"Columns {format_list(candidates)} could each be the labels.",
            *(Interpretation(f"Check {name}", **{option: name}) for name in candidates),
        )
    return best
