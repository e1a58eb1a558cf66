"""A file as a table of named, typed columns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wgk.core.errors import InputError
from wgk.core.formatting import format_count, format_list
from wgk.core.validation import IntArray
from wgk.io.inference.columns import Column, parse_columns
from wgk.io.inference.layout import Layout, find_layout
from wgk.io.inference.names import clean_text
from wgk.io.inference.roles import ID_ROLES, Role, infer_role
from wgk.io.inference.summary_rows import build_summary_question, find_captioned_rows
from wgk.io.options import ReadOptions
from wgk.io.readers.formats import read_grid
from wgk.io.readers.grid import Grid


@dataclass(frozen=True, eq=False)
class Table:
    """The non-empty columns of a file. `grid` keeps the whole file for preview and export."""

    columns: tuple[Column, ...]
    grid: Grid
    layout: Layout
    id_names: tuple[str, ...] | None = None  # `ReadOptions.ids`

    def __len__(self) -> int:
        return len(self.layout.rows)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def row_numbers(self) -> IntArray:
        """The number of each data row in the file, from 1."""
        return self.layout.rows + 1

    @cached_property
    def roles(self) -> dict[Column, Role]:
        declared = self.grid.categorical
        roles = {c: infer_role(c, self.columns, c.grid_index in declared) for c in self.columns}
        if self.layout.has_row_names and self.columns[0].grid_index == 0:
            is_counter = self.columns[0].is_unique and self.columns[0].is_consecutive
            roles[self.columns[0]] = Role.ROW_NUMBERS if is_counter else Role.IDS
        if self.id_names is not None:
            roles |= {column: Role.CATEGORIES for column in roles if roles[column] in ID_ROLES}
            roles |= dict.fromkeys(self.get_columns(self.id_names), Role.IDS)
        return roles

    def holds_ids(self, column: Column) -> bool:
        """Return whether `column` identifies the rows, by its role or as unique text."""
        role = self.roles[column]
        is_unique_text = role is Role.TEXT and self.id_names is None and column.is_unique
        return role in ID_ROLES or is_unique_text

    @cached_property
    def _lookup(self) -> dict[str, list[Column]]:
        lookup = {str(position): [column] for position, column in enumerate(self.columns, 1)}
        for column in self.columns:
            if column.vector_name:
                lookup.setdefault(column.vector_name.casefold(), []).append(column)
        lookup |= {column.name.casefold(): [column] for column in reversed(self.columns)}
        return lookup | {column.name: [column] for column in self.columns}

    def get_columns(self, references: Iterable[str]) -> list[Column]:
        """Look up columns by name in any letter case, by position from 1, or by vector name."""
        columns: list[Column] = []
        for name in references:
            matches = self._lookup.get(name) or self._lookup.get(clean_text(name).casefold())
            if matches is None:
                raise InputError(
                    f"There is no column {name!r}; the columns are {format_list(self.names)}."
                )
            columns += matches
        return list(dict.fromkeys(columns))

    def get_column(self, reference: str) -> Column:
        return self.get_columns([reference])[0]

    def get_references(self, columns: Iterable[Column]) -> tuple[str, ...]:
        """Return the shortest arguments for which `get_columns` gives `columns`."""
        positions = {column: str(position) for position, column in enumerate(self.columns, 1)}
        references = []
        for column in columns:
            is_awkward = not column.header or "," in column.name
            is_free = self.get_column(positions[column]) is column
            name = positions[column] if is_awkward and is_free else column.name
            references.append(column.vector_name or name)
        return tuple(dict.fromkeys(references))


def read_table(data: bytes, options: ReadOptions | None = None) -> Table:
    """Read a file in any supported format."""
    options = options or ReadOptions()
    return build_table(read_grid(data, options), options)


def build_table(grid: Grid, options: ReadOptions) -> Table:
    """Find the table in `grid`, and drop rows that are captioned as totals or statistics."""
    layout = find_layout(grid, options)
    columns = parse_columns(grid, layout, options.decimal)
    if options.totals is not False and not grid.is_matrix:
        summary_rows, is_certain = find_captioned_rows(columns)
        if len(summary_rows):
            if not (is_certain or options.totals):
                raise build_summary_question(layout.rows[summary_rows] + 1)
            note = f"{format_count(len(summary_rows), 'summary row')} skipped."
            rows = np.delete(layout.rows, summary_rows)
            layout = replace(layout, rows=rows, notes=(*layout.notes, note))
            columns = parse_columns(grid, layout, options.decimal)
    return Table(columns, grid, layout, options.ids)
