"""The grid of text that every file format is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wgk.core import limits
from wgk.core.validation import IntArray
from wgk.io.cells import match_cells, to_numpy, trim_cells

UNCOMPUTED_FORMULA = "(formula with no value)"  # The text of such a workbook cell.
MAX_PREAMBLE_ROWS = 100  # Titles, comments and the header are searched for within these rows.


@dataclass(frozen=True, eq=False)
class Grid:
    """Columns of text of equal length. Row index i is row number i + 1 of the file."""

    columns: Sequence[pa.Array]
    widths: IntArray  # Cells in each row before padding; 0 for a blank line or a comment.
    delimiter: str = ""
    has_header: bool | None = None  # Set if the format declares it.
    is_matrix: bool = False  # Whether the format declares a distance matrix.
    categorical: frozenset[int] = frozenset()  # Columns that the format declares non-numeric.
    comments: dict[int, list[str]] = field(default_factory=dict)  # The fields of each, by row.
    sheet: str = ""
    sheets: tuple[str, ...] = ()
    encoding: str = ""  # Empty for binary formats.

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[str]]) -> Grid:
        """Build a grid from rows of any lengths."""
        widths = np.array([len(row) for row in rows], dtype=np.intp)
        width = int(widths.max(initial=0))
        check_grid_size(len(rows), width)
        padded_rows = ([*row, *[""] * (width - len(row))] for row in rows)
        return cls([pa.array(c, pa.string()) for c in zip(*padded_rows, strict=True)], widths)

    def get_row(self, row: int | np.integer) -> list[str]:
        """Return the cells of a row without padding or surrounding spaces."""
        return [column[row].as_py().strip() for column in self.columns[: self.widths[row]]]

    def transpose(self) -> Grid:
        """Swap rows and columns, without the titles, footnotes and empty rows."""
        filled_counts = np.sum([match_cells(column, r"\S") for column in self.columns], axis=0)
        rows = np.flatnonzero(filled_counts)
        full_rows = rows[2 * filled_counts[rows] > filled_counts.max()]
        if self.delimiter == " ":  # A sentence can have more words than the table has columns.
            width = int(np.bincount(self.widths[rows]).argmax())
            full_rows = rows[np.isin(self.widths[rows], (width - 1, width))]
        rows = rows[(rows >= full_rows[0]) & (rows <= full_rows[-1])]
        check_grid_size(len(self.columns), len(rows))
        cells = [self.get_row(row) for row in rows]
        width = max(map(len, cells))
        if len(cells[0]) == width - 1:  # R writes no header cell for the row names.
            cells[0].insert(0, "")
        return replace(
            self,
            columns=[pa.array(row + [""] * (width - len(row))) for row in cells],
            widths=np.full(width, len(rows)),
            has_header=False if self.has_header is False else None,
            categorical=frozenset(),
            comments={},
        )

    def drop_left_margin(self) -> Grid:
        """Drop the columns left of the table, which are empty except for titles and footnotes."""
        grid = self
        while grid.has_header is None and len(grid.columns) > 1:
            head = [column[:MAX_PREAMBLE_ROWS] for column in grid.columns]
            empty_rows = find_empty_rows(head[1:])
            margin_rows = np.flatnonzero(match_cells(head[0], r"\S"))
            is_table = 2 * len(margin_rows) > len(head[0]) - len(empty_rows) + len(margin_rows)
            if is_table or not np.isin(margin_rows, empty_rows).all():
                break
            grid = replace(grid, columns=grid.columns[1:], widths=np.maximum(grid.widths - 1, 0))
        return grid


def check_grid_size(row_count: int, column_count: int) -> None:
    """Raise `LimitError` for a grid beyond the limits. Call this before allocating it."""
    if row_count > limits.MAX_POINTS + MAX_PREAMBLE_ROWS:
        limits.check_limit(row_count, limits.MAX_POINTS, "rows")
    max_columns = limits.get_max_columns(row_count)
    if column_count > max_columns + 2:  # An id column and a label column are extra.
        limits.check_limit(column_count, max_columns, "columns")
    limits.check_limit(row_count * column_count, limits.MAX_TABLE_CELLS, "cells")


def take_rows(cells: pa.Array, rows: IntArray) -> pa.Array:
    """Return the cells at the ascending indices `rows`, without a copy if they are contiguous."""
    if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
        return cells.slice(rows[0], len(rows))
    return cells.take(rows)


def find_empty_rows(columns: Sequence[pa.Array]) -> IntArray:
    """Return the indices of the rows that hold only whitespace."""
    rows = np.arange(len(columns[0]))
    for column in columns:
        if len(rows):
            rows = rows[to_numpy(pc.equal(trim_cells(take_rows(column, rows)), ""))]
    return rows
