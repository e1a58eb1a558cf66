"""Named columns, with their cells parsed as numbers where possible."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wgk.core.validation import FloatArray, IntArray
from wgk.io import cells as cell_types
from wgk.io.cells import Mask, match_cells, to_numpy
from wgk.io.inference.layout import Layout
from wgk.io.inference.names import clean_text
from wgk.io.readers.grid import UNCOMPUTED_FORMULA, Grid, check_grid_size, take_rows

MAX_CATEGORIES = 20  # More distinct values than this do not look like labels.
_MIN_PARALLEL_ROWS = 50_000  # Below this, starting threads costs more than it saves.


@dataclass(frozen=True, eq=False)
class Column:
    """One column of the data rows. All arrays have shape (n_rows,)."""

    name: str  # Unique within the table.
    header: str  # The name in the file; empty if there is none.
    grid_index: int
    cells: pa.Array
    numbers: FloatArray  # NaN for a missing value or text.
    is_missing: Mask
    is_numeric: bool
    vector_name: str | None = None  # The column of vectors that this is a component of.

    @property
    def title(self) -> str:
        """The name as it follows the word "column" in a message."""
        return self.name if self.header else self.name.removeprefix("column ")

    @cached_property
    def values(self) -> FloatArray:
        """The numbers without NaN."""
        is_nan = np.isnan(self.numbers)
        return self.numbers[~is_nan] if is_nan.any() else self.numbers

    @cached_property
    def is_integer(self) -> bool:
        parts = (self.values[:100], self.values)  # The first values usually suffice to say no.
        has_no_fractions = all((part == np.floor(part)).all() for part in parts)
        return self.is_numeric and len(self.values) > 0 and has_no_fractions

    @cached_property
    def factorized(self) -> tuple[pa.Array, IntArray]:
        """The distinct cells in order of appearance, and each row's index into them."""
        encoded = self.cells.dictionary_encode()
        return encoded.dictionary, to_numpy(encoded.indices).astype(np.intp)

    @cached_property
    def distinct_count(self) -> int:
        return int(np.count_nonzero(~cell_types.is_missing(self.factorized[0])))

    @cached_property
    def is_unique(self) -> bool:
        """Whether no value repeats, and at most a few rows, such as totals, have none."""
        if self.is_numeric and (self.numbers[1:] > self.numbers[:-1]).all():
            return True
        if len(self.cells[:1000].unique()) <= min(len(self.cells), 1000) / 2:
            return False
        present_count = np.count_nonzero(~self.is_missing)
        return bool(self.distinct_count == present_count > 0.75 * len(self.cells))

    @property
    def is_consecutive(self) -> bool:
        """Whether the distinct values are consecutive integers, in any order."""
        count = len(self.values) if self.is_unique else self.distinct_count
        return self.is_integer and bool(np.ptp(self.values) == count - 1)

    @cached_property
    def has_few_values(self) -> bool:
        """Whether the values repeat as labels do."""
        if len(self.cells[:1000].unique()) > MAX_CATEGORIES + len(cell_types.MISSING_VALUES):
            return False
        return 2 <= self.distinct_count <= min(MAX_CATEGORIES, len(self.cells) / 2)

    @cached_property
    def has_uncomputed_formulas(self) -> bool:
        has_text = len(self.values) < len(self.cells)
        return has_text and pc.index(self.cells, UNCOMPUTED_FORMULA).as_py() >= 0

    def match(self, pattern: str) -> Mask:
        """Return which rows contain the RE2 `pattern`."""
        distinct_cells, codes = self.factorized
        return match_cells(distinct_cells, pattern)[codes]


def parse_columns(grid: Grid, layout: Layout, decimal_mark: str | None) -> tuple[Column, ...]:
    """Return the non-empty columns of the data rows, with vectors split into their components."""
    all_cells = [take_rows(column, layout.rows) for column in grid.columns]
    with ThreadPoolExecutor(4) as pool:  # Arrow releases the GIL while it parses.
        map_columns = pool.map if len(layout.rows) > _MIN_PARALLEL_ROWS else map
        all_floats = list(map_columns(cell_types.cast_to_floats, all_cells))
    mixed = {i: _MixedColumn(all_cells[i]) for i, floats in enumerate(all_floats) if floats is None}
    if grid.has_header is not None:  # The reader itself formatted the numbers.
        decimal_mark = "."
    voting_cells = [column.number_cells for column in mixed.values() if column.is_mostly_numbers]
    has_commas = any(match_cells(cells, ",").any() for cells in voting_cells)
    if not decimal_mark and (has_commas or grid.delimiter == ";"):
        voting_cells += [cells for index, cells in enumerate(all_cells) if index not in mixed]
        decimal_mark = cell_types.infer_decimal_mark(voting_cells, grid.delimiter)
    columns: dict[str, Column] = {}
    for index, (cells, floats) in enumerate(zip(all_cells, all_floats, strict=True)):
        header = clean_text(layout.names[index]) if layout.names else ""
        name = header or f"column {len(columns) + 1}"
        if floats is not None and decimal_mark != ",":
            parts = [Column(name, header, index, cells, floats, np.zeros(len(cells), bool), True)]
        else:
            mixed_column = mixed.get(index) or _MixedColumn(cells)
            parts = mixed_column.parse(name, header, index, decimal_mark)
        for part in parts:
            while part.name in columns:
                part = replace(part, name=f"{part.name} ({len(columns) + 1})")
            columns[part.name] = part
    return tuple(columns.values())


class _MixedColumn:
    """A column that is not float literals throughout. Each distinct cell is parsed once."""

    def __init__(self, cells: pa.Array) -> None:
        self.cells = cell_types.trim_cells(cells)
        encoded = self.cells.dictionary_encode()
        self.codes = to_numpy(encoded.indices)
        self.distinct = encoded.dictionary
        self.is_missing = cell_types.is_missing(self.distinct)
        self.is_number_like = cell_types.is_number_like(self.distinct)
        counts = np.bincount(self.codes)
        self.fractions = counts / (counts[~self.is_missing].sum() or 1)
        self.is_mostly_numbers = self.fractions[self.is_number_like].sum() >= 0.8
        self.number_cells = cell_types.strip_unit_sign(self.distinct.filter(self.is_number_like))

    def parse(self, name: str, header: str, index: int, decimal_mark: str | None) -> list[Column]:
        """Return no column if all cells are empty, several for vectors, and otherwise one."""
        if self.distinct[:2].to_pylist() == [""]:
            return []
        numbers = np.full(len(self.distinct), np.nan)
        is_numeric = self.is_number_like.copy()
        numbers[is_numeric] = cell_types.parse_numbers(self.number_cells, decimal_mark or ".")
        if not self.is_mostly_numbers:  # Among words, "1,2" is a list.
            is_numeric &= ~(np.isnan(numbers) & match_cells(self.distinct, r"^[\d,]+$"))
        is_vector = match_cells(self.distinct, cell_types.VECTOR)
        if is_vector.any() and (is_vector | self.is_missing).all():
            cells = pc.if_else(is_vector[self.codes], self.cells, None)
            cells = pc.replace_substring_regex(cells, r"^[\w.]*\s?[\[({]+|(?s:[\])}].*)", "")
            vectors = pc.split_pattern_regex(pc.utf8_trim(cells, ",;| \n"), r"[,;|\s]+")
            lengths = pc.list_value_length(vectors).drop_null().unique().to_pylist()
            if len(lengths) == 1 and not match_cells(self.distinct, r"\.\.\.").any():
                check_grid_size(len(vectors), lengths[0])
                return [_build_component(vectors, name, index, i) for i in range(lengths[0])]
        # Ragged or truncated vectors count as numeric, so that they are reported as invalid.
        fraction = float(self.fractions[is_numeric | is_vector].sum())
        content = (self.cells, numbers[self.codes], self.is_missing[self.codes])
        return [Column(name, header, index, *content, fraction > cell_types.MIN_NUMERIC_FRACTION)]


def _build_component(vectors: pa.Array, vector_name: str, grid_index: int, axis: int) -> Column:
    cells = pc.list_element(vectors, axis).fill_null("nan")
    numbers = cell_types.parse_numbers(cells, ".")
    name = f"{vector_name} {axis + 1}"
    return Column(name, name, grid_index, cells, numbers, np.isnan(numbers), True, vector_name)
