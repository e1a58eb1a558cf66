"""Whether a first row of numbers is a data point, a header, or a count of the rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wgk.core.formatting import format_list
from wgk.core.validation import FloatArray, IntArray
from wgk.io.cells import match_cells, parse_numbers, trim_cells
from wgk.io.inference.names import is_role_name
from wgk.io.options import AmbiguityError, Interpretation
from wgk.io.readers.grid import Grid

_MAX_COMPARED_CELLS = 50_000  # The first row is compared with this many cells below it.


def is_counter(values: FloatArray) -> bool:
    """Return whether `values` is 0, 1, 2, ... or 1, 2, 3, ..."""
    return len(values) > 0 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


class FirstRow:
    """The first of `rows`, compared with the rows below it."""

    def __init__(self, grid: Grid, rows: IntArray) -> None:
        self.grid = grid
        self.rows = rows
        self.cells = grid.get_row(rows[0])
        sample = rows[: max(4, _MAX_COMPARED_CELLS // len(grid.columns))]
        cells = trim_cells(pa.concat_arrays([column.take(sample) for column in grid.columns]))
        self.numbers = parse_numbers(pc.replace_substring(cells, ",", "."), ".")
        self.numbers = self.numbers.reshape(-1, len(sample)).T
        is_number = ~np.isnan(self.numbers[0])
        self.values = self.numbers[0, is_number]
        self.below = self.numbers[1:, is_number]
        is_fraction = match_cells(cells, "[.,eE]").reshape(-1, len(sample)).T[:, is_number]
        self.fractions_below = is_fraction[1:][~np.isnan(self.below)]
        self.is_integer = len(self.values) > 0 and not is_fraction[0].any()
        self.is_only_integer_row = self.is_integer and len(rows) > 3 and self.fractions_below.all()
        self.is_all_numbers = len(self.values) == sum(map(bool, self.cells))
        is_near = np.abs(self.below - self.values) < 200
        is_in_range = self.is_integer and (np.abs(self.values - 2000) <= 200).all()
        self.has_years = bool(is_in_range and 10 * is_near.sum() < is_near.size)  # Unlike the rest.

    def build_question(self, interpretation: Interpretation) -> AmbiguityError:
        question = f"Is row {self.rows[0] + 1} ({format_list(self.cells, 6)[:120]}) a data point?"
        as_point = Interpretation(f"It is one of {len(self.rows):,} points", header=False)
        return AmbiguityError(question, interpretation, as_point)

    def is_count_line(self) -> bool | None:
        """Return whether the row gives the shape of the table, or None if it may be a point."""
        counts = self.values.tolist()
        row_count = len(self.rows) - 1
        width = self.grid.widths[self.rows[-1]]
        if not (self.is_integer and self.is_all_numbers and len(counts) <= 3 and row_count > 1):
            return False
        if counts[0] != row_count and counts != [width, row_count]:
            return False
        if len(counts) < width:
            return True
        if len(counts) > 1 and width not in counts[:2]:
            return None if self.is_only_integer_row else False
        is_in_range = (self.below <= counts).any(axis=0) & (self.below >= counts).any(axis=0)
        return True if self.fractions_below.any() or not is_in_range.all() else None

    def lists_years(self) -> bool:
        """Return whether the row is a sorted sequence of years, far from the values below it."""
        is_sorted = abs(np.sign(np.diff(self.values)).sum()) == len(self.values) - 1 > 0
        return self.has_years and bool(is_sorted)

    def is_header(self) -> bool | None:
        """Return whether the row names the columns, or None if it may be a point."""
        has_role_name = any(
            is_role_name(cell) and pc.index(column.take(self.rows[1:]), cell).as_py() < 0
            for cell, column in zip(self.cells, self.grid.columns, strict=False)
            if len(cell) > 1 or len(self.values)
        )
        if len(self.rows) == 1 or not len(self.values):
            return has_role_name
        has_corner = not self.cells[0] or len(self.cells) < int(self.grid.widths[self.rows].max())
        if self.lists_years() or self._names_matrix_columns(has_corner):
            return True
        is_square = len(self.grid.columns) == len(self.rows) > 2
        if is_square and not np.nan_to_num(self.numbers.diagonal()).any():
            return False  # The first row of a distance matrix.
        is_numbered = self.is_integer and is_counter(self.values)
        is_zero_based = is_numbered and self.values[0] == 0 and len(self.values) > 1
        has_text_row_names = np.isnan(self.numbers[1:, 0]).all()
        if (
            (is_numbered and (has_corner or has_role_name) and len(self.cells) > 1)
            or (not self.cells[0] and has_text_row_names)
            or (is_zero_based and self.is_only_integer_row)  # pandas writes the value 0 as 0.0.
        ):
            return True
        steps = np.diff([self.values, *self.below[:20]])
        is_rising = (steps > 0).all(axis=1) & (len(self.values) > 2)
        # Like times or wavelengths. A few values can rise by chance, but hardly in equal steps.
        is_scale = is_rising & (len(self.values) > 3)
        is_scale &= np.isclose(steps, steps[:, :1], 1e-3).all(axis=1) | (len(self.values) > 5)
        is_plausible = (
            has_role_name
            or self.has_years
            or (is_scale[0] and not is_scale[1:].any())
            or (is_zero_based and self.is_all_numbers)
            or (self.is_only_integer_row and (is_rising[0] or is_numbered))
        )
        return None if is_plausible else False

    def _names_matrix_columns(self, has_corner: bool) -> bool:
        """Return whether the row holds one distinct integer id for each row of a matrix."""
        if not (self.is_integer and len(set(self.values)) == len(self.rows) - 1 > 1):
            return False
        shared_count = len(np.intersect1d(self.numbers[1:, 0], self.values))
        if has_corner or np.isnan(self.numbers[0, 0]):
            return shared_count >= max(2, len(self.below) - 1)
        return len(self.values) == len(self.rows) - 1 > 2 and not self.below.diagonal().any()
