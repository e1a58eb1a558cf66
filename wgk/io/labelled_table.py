"""Exporting the user's own table with a new column of labels."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wgk.core.clustering import Clustering
from wgk.io.dataset import Dataset
from wgk.io.export import escape_cells, format_clustering_csv, format_csv
from wgk.io.inference.roles import ID_ROLES
from wgk.io.readers.grid import find_empty_rows

_BLOCK_CELLS = 1_000_000  # Cells formatted at a time, which bounds peak memory.


def export_labelled_table(
    dataset: Dataset, clustering: Clustering, delimiter: str | None = None
) -> bytes:
    """Return the table of `dataset` as CSV, with the labels of `clustering` as a last column.

    Every cell is unchanged, except that a formula gets a leading apostrophe. Rows that were left
    out get an empty label, and an existing column `label` becomes `label_before`. If the rows of
    the file are not points, as in a list of pairs, the result is the square distance matrix.
    `delimiter` defaults to a semicolon if the file has semicolons, and otherwise to a comma.
    """
    grid = dataset.table.grid
    layout = dataset.table.layout
    delimiter = delimiter or (";" if grid.delimiter == ";" else ",")
    if dataset.row_indices is None:
        return _format_matrix(dataset, clustering, delimiter).encode()
    codes = np.full(len(grid.widths), clustering.k)
    codes[layout.rows[dataset.row_indices]] = clustering.codes
    labels = pa.array([*map(str, clustering.names.tolist()), ""]).take(codes)

    first_row = layout.rows[0] if layout.header_row is None else layout.header_row + 1
    rows = first_row + np.flatnonzero(grid.widths[first_row:])
    if len(grid.columns) == 1:  # In a single column, a blank line is a missing value.
        rows = np.arange(first_row, rows[-1] + 1)
    names = layout.names or _make_names(dataset)
    empty_counts = [len(find_empty_rows([column.take(rows)])) for column in grid.columns]
    indices = [index for index, name in enumerate(names) if name or empty_counts[index] < len(rows)]
    header = _rename_existing([names[index] for index in indices], "label")
    parts = [format_csv([[*header, "label"]], delimiter)]
    for block in np.array_split(rows, 1 + len(rows) * len(indices) // _BLOCK_CELLS):
        # A cell that was escaped in an earlier export must not gain a second apostrophe.
        columns = [grid.columns[index].take(block) for index in indices]
        columns = [pc.replace_substring_regex(c, r"^'('*[=@])", r"\1") for c in columns]
        cells = (escape_cells(column, delimiter) for column in [*columns, labels.take(block)])
        lines = pc.binary_join_element_wise(*cells, delimiter)
        parts.append("".join(f"{line}\n" for line in lines.to_pylist()))
    text = "".join(parts)
    # Excel reads a file as UTF-8 only if it starts with a byte order mark.
    is_from_excel = bool(grid.sheet) or grid.encoding not in ("", "ascii", "utf-8")
    return text.encode("utf-8-sig" if is_from_excel and not text.isascii() else "utf-8")


def _format_matrix(dataset: Dataset, clustering: Clustering, delimiter: str) -> str:
    distances = dataset.clustering.distances
    if not dataset.columns or distances is None:
        return format_clustering_csv(dataset.clustering.relabel(clustering.labels), (), delimiter)
    rows = zip(dataset.columns, distances, clustering.labels.tolist(), strict=True)
    return format_csv([["id", *dataset.columns, "label"]], delimiter) + "".join(
        format_csv([[name, *row.tolist(), label]], delimiter) for name, row, label in rows
    )


def _make_names(dataset: Dataset) -> list[str]:
    """Return a header for a table that has none. Ids are named so that they read back as ids."""
    names = [""] * len(dataset.table.grid.columns)
    for column in dataset.table.columns:
        names[column.grid_index] = column.vector_name or column.name
    first_column = dataset.table.columns[0]
    names_matrix_rows = dataset.clustering.dim is None and dataset.columns
    if names_matrix_rows or dataset.excluded_columns.get(first_column.name) in ID_ROLES:
        names[first_column.grid_index] = "id"
    return names


def _rename_existing(names: list[str], name: str) -> list[str]:
    """Return `names` with `name` replaced by name_before, which is renamed likewise."""
    if name not in names:
        return names
    renamed = _rename_existing(names, f"{name}_before")
    return [f"{name}_before" if other == name else other for other in renamed]
