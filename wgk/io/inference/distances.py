"""Recognising a table as a distance matrix: square, triangular, condensed or a list of pairs."""

import math
import re
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pyarrow as pa

from wgk.core.errors import InputError
from wgk.core.validation import FloatArray, as_distances, check_matrix_size
from wgk.io.cells import to_numpy
from wgk.io.inference.columns import Column
from wgk.io.inference.names import clean_text
from wgk.io.inference.roles import ID_ROLES, Role, is_axis
from wgk.io.options import AmbiguityError, Interpretation, ReadOptions
from wgk.io.table import Table

_TOLERANCE = 1e-6  # Relative to the largest distance; covers float32 and printed values.
_AS_POINTS = Interpretation("The rows are points", distances=False)


@dataclass(frozen=True, eq=False)
class DistanceMatrix:
    """Distances as stored in a file, before validation."""

    values: FloatArray  # Shape (n, n), with NaN where the file has no value.
    names: list[str] | None
    columns: list[Column]  # The columns that hold the distances.
    has_row_per_point: bool = True
    is_ordered: bool = True  # False for a list of pairs.

    def symmetrize(self, is_confirmed: bool) -> FloatArray:
        """Return the full matrix, mirroring a triangle and removing rounding errors."""
        matrix = self.values.copy()
        names = self.names or [str(index + 1) for index in range(len(matrix))]
        np.fill_diagonal(matrix, np.nan_to_num(matrix.diagonal()))
        lower = np.tri(len(matrix), k=-1, dtype=bool)
        for triangle in (lower, lower.T):
            if (matrix[triangle] == 0).all() and np.nan_to_num(matrix[triangle.T]).any():
                matrix[triangle] = np.nan
        matrix = np.where(np.isnan(matrix), matrix.T, matrix)
        try:
            for row, column in np.argwhere(np.isnan(matrix))[:1]:
                raise InputError(f"The distance from {names[row]} to {names[column]} is missing.")
            tolerance = _TOLERANCE * np.abs(matrix).max()
            matrix[(np.abs(matrix) <= tolerance) & (~(lower | lower.T) | (matrix < 0))] = 0
            is_close = np.abs(matrix - matrix.T) <= tolerance
            return as_distances(np.where(is_close, (matrix + matrix.T) / 2, matrix), names)
        except InputError as error:
            if is_confirmed:
                raise
            message = f"The table looks like a distance matrix, but is not a valid one. {error}"
            raise AmbiguityError(message, _AS_POINTS) from None


def find_distance_matrix(
    table: Table, columns: list[Column], options: ReadOptions
) -> DistanceMatrix | None:
    """Return the distances in `columns`, or None if they hold points.

    An invalid matrix is returned too, so that it is reported and never read as points.
    """
    if options.distances is False:
        return None
    if table.grid.is_matrix:
        names = table.columns[0].cells.to_pylist()
        return DistanceMatrix(_stack(list(table.columns[1:])), names, list(table.columns[1:]))
    is_forced = bool(options.distances)
    numeric_columns = [c for c in columns if c.is_numeric and table.roles[c] is Role.FEATURE]
    matrix = (
        _match_by_names(table, columns, is_forced)
        or _match_pairs(table, columns, is_forced)
        or _match_by_shape(table, numeric_columns, is_forced)
        or _match_condensed(table, numeric_columns, is_forced)
    )
    if matrix is None and is_forced:
        raise InputError(
            "A distance matrix must be square, triangular, condensed or a list of pairs; got"
            f" {len(table):,} rows and {len(numeric_columns):,} numeric columns."
        )
    return matrix


def _stack(columns: list[Column]) -> FloatArray:
    return np.column_stack([column.numbers for column in columns])


def _resembles_distances(square: FloatArray) -> bool:
    """Return whether `square` is mostly symmetric, or is positive around a zero diagonal."""
    if len(square) < 3:
        return False
    indices = np.triu_indices(len(square), 1)
    upper = square[indices]
    lower = square.T[indices]
    is_symmetric = np.isclose(upper, lower, rtol=1e-3) | np.isnan(upper + lower)
    if np.nan_to_num(np.abs(square.diagonal())).max() > _TOLERANCE * np.nanmax(square, initial=0):
        return len(square) > 3 and bool(is_symmetric.all()) and not np.isnan(square).any()
    is_triangular = not np.nan_to_num(upper).any() or not np.nan_to_num(lower).any()
    is_positive = np.mean(np.fmax(upper, lower) > 0) > 0.7
    return bool(is_symmetric.mean() > 0.7 or (is_positive and (is_triangular or len(square) > 3)))


def _match_by_names(table: Table, columns: list[Column], is_forced: bool) -> DistanceMatrix | None:
    """Match a square table whose rows and columns have the same names, in any order."""
    if len(table) > 2 * len(columns):
        return None
    id_columns = [c for c in table.columns if c is table.columns[0] or not c.is_numeric]
    for normalize, id_column in product((clean_text, _apply_r_name_rules), id_columns):
        row_names = [normalize(cell) for cell in id_column.cells.to_pylist()]
        value_columns = [c for c in columns if c.is_numeric or c.is_missing.all()]
        by_name = {normalize(c.header): c for c in value_columns if c.header and c is not id_column}
        shared_names = by_name.keys() & row_names
        if len(shared_names) <= max(1, len(table) / 2) or len(set(row_names)) < len(table):
            continue
        ordered_columns = [by_name[name] for name in row_names if name in by_name]
        lone_rows = table.row_numbers[[name not in by_name for name in row_names]]
        lone_columns = [c for c in by_name.values() if table.roles[c] is Role.FEATURE]
        problems = [f"No column is named like row {number}." for number in lone_rows]
        problems += [f"No row is named {c.name}." for c in lone_columns if c not in ordered_columns]
        values = _stack(ordered_columns)
        # Row and column numbers also agree in a table of points.
        is_certain = is_forced or not all(map(str.isdecimal, shared_names))
        if not problems and (is_certain or _resembles_distances(values)):
            names = list(map(clean_text, id_column.cells.to_pylist()))
            return DistanceMatrix(values, names, ordered_columns)
        # R prints a triangle without its first row and its last column.
        if is_certain and _expand_triangle(_stack(list(by_name.values()))) is None:
            message = "Rows and columns share names, as in a distance matrix, which must be square."
            raise AmbiguityError(f"{message} {problems[0]}", _AS_POINTS)
    return None


def _apply_r_name_rules(name: str) -> str:
    """Return a form in which a name equals its version from R's check.names, a.b or X1."""
    return re.sub(r"^X(?=[\d_])", "", re.sub(r"\W", ".", clean_text(name)))


def _match_by_shape(table: Table, columns: list[Column], is_forced: bool) -> DistanceMatrix | None:
    """Match a square or a triangle by position, possibly after an unnamed column of ids."""
    if len(columns) < 2 or abs(len(columns) - len(table)) > 1:
        return None
    first_column = table.columns[0]
    has_numeric_ids = first_column is columns[0] and columns[0].is_integer and columns[0].is_unique
    if has_numeric_ids and len(columns) > len(table):
        columns = columns[1:]
    block = _stack(columns)
    values = _expand_triangle(block)
    if values is None:
        if len(columns) != len(table) or not (is_forced or _resembles_distances(block)):
            return None
        values = block
    elif not (is_forced or len(values) > 3 or _resembles_distances(values)):
        return None
    names = None
    if len(values) == len(table) and first_column not in columns and first_column.is_unique:
        names = [clean_text(cell) for cell in first_column.cells.to_pylist()]
    elif len(values) == len(table) + 1 and columns[0].header and first_column not in columns:
        names = [columns[0].name, *map(clean_text, first_column.cells.to_pylist())]
    elif len(values) == len(columns) and all(column.header for column in columns):
        names = [column.name for column in columns]
    return DistanceMatrix(values, names, columns, has_row_per_point=len(values) == len(table))


def _expand_triangle(block: FloatArray) -> FloatArray | None:
    """Return a square matrix if each row has one number more, or one fewer, than the last."""
    is_present = ~np.isnan(block)
    counts = is_present.sum(axis=1)
    is_lower = counts[0] < counts[-1]
    if counts.min() > 1 or not counts.any() or (np.diff(counts) != (1 if is_lower else -1)).any():
        return None
    ends = [row[~np.isnan(row)][-1 if is_lower else 0] for row in block[counts > 0]]
    offset = int(np.abs(ends).max() > _TOLERANCE * np.nanmax(block))  # 0 if it has the diagonal.
    size = int(counts.max()) + offset
    square = np.full((size, size), np.nan)
    indices = np.tril_indices(size, -offset) if is_lower else np.triu_indices(size, offset)
    square[indices] = block[is_present]
    return square


def _match_pairs(table: Table, columns: list[Column], is_forced: bool) -> DistanceMatrix | None:
    """Match a list of pairs: two columns with the same ids, and a column of their distances."""
    counters = [c for c in table.columns[:2] if table.roles[c] in ID_ROLES and c.is_unique]
    id_columns = [column for column in table.columns[:6] if column not in counters]
    id_pairs = list(combinations([column for column in id_columns if not column.is_numeric], 2))
    if len(id_columns) > 2 and id_columns[0].is_integer and id_columns[1].is_integer:
        is_dense = id_columns[0].distinct_count ** 2 <= 8 * len(table)
        if is_dense and (is_forced or not is_axis(id_columns[0], table.columns)):
            id_pairs.append((id_columns[0], id_columns[1]))
    for first, second in id_pairs:
        candidates = [c for c in columns if c.is_numeric and c not in (first, second, *counters)]
        matrix = _build_pair_matrix(first, second, candidates[0], is_forced) if candidates else None
        if matrix and len(candidates) > 1:
            raise AmbiguityError(
                f"Columns {first.title} and {second.title} list pairs of points. Which column holds"
                " their distance?",
                *(
                    Interpretation(f"Column {name}", distances=True, columns=(name,))
                    for name in table.get_references(candidates)
                ),
                _AS_POINTS,
            )
        if matrix:
            return matrix
    return None


def _build_pair_matrix(
    first: Column, second: Column, distances: Column, is_forced: bool
) -> DistanceMatrix | None:
    """Return the matrix in the natural order of the ids, if the rows are distinct pairs of ids."""
    encoded = pa.concat_arrays([first.cells, second.cells]).dictionary_encode()
    size = len(encoded.dictionary)
    shared_count = first.distinct_count + second.distinct_count - size
    if size < 3 or shared_count < (size - 2 if first.is_numeric else size / 3):
        return None
    names = [clean_text(name) for name in encoded.dictionary.to_pylist()]
    order = np.argsort([re.sub(r"\d+", lambda digits: digits[0].zfill(30), name) for name in names])
    rows, partners = np.argsort(order)[to_numpy(encoded.indices)].reshape(2, -1)
    # Two sets of labels also share their values, but repeat their pairs.
    if len(np.unique(rows * size + partners)) < 0.9 * len(rows) or np.mean(rows == partners) > 0.5:
        return None
    check_matrix_size(size)
    values = np.full((size, size), np.nan)
    values[rows, partners] = distances.numbers
    is_conflict = values[rows, partners] != distances.numbers  # A pair with two distances has none.
    values[rows[is_conflict], partners[is_conflict]] = np.nan
    if first.is_numeric and not is_forced:  # Integers may as well be coordinates on a grid.
        is_one_sided = (rows <= partners).all() or (rows >= partners).all()
        is_symmetric = not (np.abs(values - values.T) > _TOLERANCE * np.nanmax(values)).any()
        is_listing = len(rows) >= (1.5 * size if is_one_sided else size * (size - 1))
        has_diagonal = np.nan_to_num(values.diagonal()).round(6).any()
        if size < 4 or has_diagonal or not (is_listing and is_symmetric):
            return None
    return DistanceMatrix(values, [names[i] for i in order], [distances], False, is_ordered=False)


def _match_condensed(table: Table, columns: list[Column], is_forced: bool) -> DistanceMatrix | None:
    """Match the output of SciPy's pdist, stored as one column or one row."""
    if not columns or (len(columns) > 1 and len(table) > 1):
        return None
    vector = _stack(columns).ravel()
    size = (1 + math.isqrt(1 + 8 * len(vector))) // 2
    is_unnamed = re.fullmatch(r"(?i)|0|.*dist.*|[^(]* [^(]*", columns[0].header)  # Or a title.
    is_alone = len(table.columns) == len(columns) + table.layout.has_row_names
    is_plausible = is_unnamed and is_alone and size > 4 and vector.min() >= 0
    if size * (size - 1) // 2 != len(vector) or not (is_forced or is_plausible):
        return None
    check_matrix_size(size)
    values = np.zeros((size, size))
    values[np.triu_indices(size, 1)] = vector
    values += values.T
    if is_forced:
        return DistanceMatrix(values, None, columns, has_row_per_point=False)
    # The square root makes squared distances and 1 − r satisfy the triangle inequality too.
    sample = np.sqrt(values[:30, :30])
    if (sample[:, None] <= sample[:, :, None] + sample + _TOLERANCE).all():
        raise AmbiguityError(
            f"These {len(vector):,} numbers could be condensed distances from SciPy's pdist.",
            Interpretation(f"Distances between {size:,} points", distances=True),
            Interpretation("Points", distances=False),
        )
    return None
