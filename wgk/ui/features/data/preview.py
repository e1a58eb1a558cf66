"""The table preview: its props, and the reading options that its events ask for."""

from dataclasses import replace
from typing import Literal

import numpy as np

from wgk.io.dataset import Dataset
from wgk.io.inference.columns import Column
from wgk.io.inference.roles import Role
from wgk.io.options import DataSource, ReadOptions
from wgk.io.readers.grid import MAX_PREAMBLE_ROWS, Grid, find_empty_rows
from wgk.io.table import Table
from wgk.ui.features.data.preview_props import (
    ColumnRole,
    PreviewColumnProps,
    PreviewRowProps,
    TablePreviewProps,
)

_DATA_ROW_COUNT = 4
_MAX_ROWS_ABOVE_DATA = 6
_MAX_COLUMNS = 200
_LAST_COLUMN_COUNT = 20  # Shown even in a wider table, since tools append their columns there.
_MAX_CELL_LENGTH = 24


def get_column_roles(
    source: DataSource, table: Table, dataset: Dataset | None
) -> dict[Column, ColumnRole | None]:
    """Return the roles in `dataset`, or those that are known so far if reading it failed."""
    options = source.options
    label_name = dataset.label_column if dataset else options.labels
    if not (dataset or label_name or options.ignores_labels):
        named_columns = [column for column, role in table.roles.items() if role is Role.LABELS]
        label_name = named_columns[0].name if len(named_columns) == 1 else None
    is_matrix = dataset is not None and dataset.clustering.dim is None
    roles: dict[Column, ColumnRole | None] = {}
    for column, role in table.roles.items():
        if dataset:
            role = dataset.excluded_columns.get(column.name, role)
            is_used = column.name not in dataset.excluded_columns
        elif options.columns is not None:
            is_used = table.get_references([column])[0] in options.columns
        else:
            is_used = role is Role.FEATURE
        if not source.labels_file and label_name in (column.name, column.title):
            roles[column] = "label"
        elif is_used:
            roles[column] = None if is_matrix else "feature"
        else:
            roles[column] = "id" if role is Role.IDS or table.holds_ids(column) else "ignored"
    return roles


def build_preview_props(
    grid: Grid, table: Table | None, roles: dict[Column, ColumnRole | None]
) -> TablePreviewProps:
    """Return the rows around the header, and the role of each column if `table` is known."""
    columns_by_index = {column.grid_index: column for column in roles}
    indices = list(columns_by_index) or list(range(len(grid.columns)))
    if len(indices) > _MAX_COLUMNS:
        del indices[_MAX_COLUMNS - _LAST_COLUMN_COUNT : -_LAST_COLUMN_COUNT]
    head = [column[: MAX_PREAMBLE_ROWS + _DATA_ROW_COUNT] for column in grid.columns]
    rows = np.delete(np.arange(len(head[0])), find_empty_rows(head))
    header_row = table.layout.header_row if table else None
    data_rows = table.layout.rows[:_DATA_ROW_COUNT] if table else rows[:0]
    if table:
        rows = np.union1d(rows[rows < data_rows[0]][-_MAX_ROWS_ABOVE_DATA:], data_rows)
    rows = rows[: _MAX_ROWS_ABOVE_DATA + _DATA_ROW_COUNT]

    def build_column(index: int) -> PreviewColumnProps:
        if column := columns_by_index.get(index):
            name = column.vector_name or column.name
            return {
                "index": index,
                "name": name,
                "role": roles[column],
                "is_numeric": column.is_numeric,
            }
        return {"index": index, "name": f"column {index + 1}", "role": None, "is_numeric": False}

    def build_row(row: int) -> PreviewRowProps:
        kind: Literal["header", "data", "skipped"] = "skipped"
        cells = [grid.columns[index][row].as_py() for index in indices]
        if table and table.layout.names and row == header_row:
            kind = "header"
            cells = [table.layout.names[index] for index in indices]
        elif row in data_rows or not table:
            kind = "data"
        return {"number": row + 1, "kind": kind, "cells": [c[:_MAX_CELL_LENGTH] for c in cells]}

    # A header in a comment is an empty row of the grid, so it is added separately.
    row_indices = sorted({*rows.tolist(), *([] if header_row is None else [header_row])})
    return {
        "columns": [build_column(index) for index in indices],
        "rows": [build_row(row) for row in row_indices],
        "can_choose_header": grid.has_header is None,
    }


def assign_role(
    source: DataSource,
    table: Table,
    roles: dict[Column, ColumnRole | None],
    column_index: int,
    role: ColumnRole,
) -> DataSource:
    """Return `source` with options that give one column `role`, and the others their `roles`."""
    targets = [column for column in roles if column.grid_index == column_index]
    if not targets:
        return source
    options = source.options
    old_role = roles[targets[0]]
    new_roles = roles | dict.fromkeys(targets, role)

    def get_references(selected_role: ColumnRole) -> tuple[str, ...]:
        return table.get_references(c for c in new_roles if new_roles[c] == selected_role)

    if None not in roles.values():  # The columns of a distance matrix are not chosen.
        options = options.replace(columns=get_references("feature"))
    if "id" in (old_role, role):
        options = options.replace(ids=get_references("id"), pair_by=None)
    if role == "label":
        return DataSource(source.file, choose_labels(options, targets[0].name))
    if old_role == "label":
        options = choose_labels(options, None).replace(no_labels=True)
    return replace(source, options=options)


def choose_labels(options: ReadOptions, column_name: str | None) -> ReadOptions:
    """Return `options` with a new label column, and without the options for the previous labels."""
    stale_fields = ("labels_column", "pair_by", "noise", "noise_label", "match_case", "na_label")
    return options.replace(
        labels=column_name, no_labels=False, k=None, **dict.fromkeys(stale_fields)
    )
