"""Text formats that declare a distance matrix: PHYLIP and TSPLIB."""

import re
from dataclasses import replace

import numpy as np

from wgk.core import limits
from wgk.core.errors import InputError
from wgk.core.validation import check_matrix_size
from wgk.io.cells import Mask
from wgk.io.readers.grid import Grid

_FLOAT = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|(?i:nan?)")
_PHYLIP_NAME_WIDTH = 10
_HEADER_CHARACTERS = 10_000  # The declarations of both formats are searched for within these.
_TSPLIB_SECTION = re.compile(r"(?im)^[ \t]*(EDGE_WEIGHT|NODE_COORD)_SECTION[ \t:]*$")


def _get_stored_entries(size: int) -> dict[str, Mask]:
    """Return a (size, size) mask of the stored entries for each TSPLIB layout name."""
    lower = np.tri(size, dtype=bool)
    return {
        "FULL_MATRIX": lower | lower.T,
        "LOWER_DIAG_ROW": lower,
        "LOWER_ROW": ~lower.T,
        "UPPER_DIAG_ROW": lower.T,
        "UPPER_ROW": ~lower,
    }


def _build_matrix_grid(names: list[str], values: list[str], is_stored: Mask) -> Grid:
    """Return a square matrix with row and column names. Entries that are not stored are empty."""
    matrix = np.full(is_stored.shape, "", dtype=object)
    matrix[is_stored] = values
    np.fill_diagonal(matrix, [cell or "0" for cell in matrix.diagonal()])
    rows = [["", *names], *([name, *row] for name, row in zip(names, matrix, strict=True))]
    return replace(Grid.from_rows(rows), has_header=True, is_matrix=True)


def read_tsplib(text: str) -> Grid | None:
    """Read the explicit distances or the node coordinates, or return None if not TSPLIB."""
    section = _TSPLIB_SECTION.search(text, 0, _HEADER_CHARACTERS)
    if section is None:
        return None
    fields = dict(re.findall(r"(\w+)[ \t]*:[ \t]*(\w+)", text[: section.start()].upper()))
    body = re.split(r"(?m)^[ \t]*[A-Za-z]", text[section.end() :], maxsplit=1)[0]
    dimension = fields.get("DIMENSION", "")
    size = int(dimension[:20]) if dimension.isdecimal() else 0
    if section[1].upper() == "NODE_COORD":
        rows = [line.split() for line in body.splitlines() if line.strip()]
        if len(rows) != size or {len(row) for row in rows} not in ({3}, {4}):
            raise InputError(
                f"Invalid TSPLIB file: expected DIMENSION ({dimension}) rows, each with a node"
                f" number and 2 or 3 coordinates; found {len(rows):,} rows."
            )
        header = ["id", "x", "y", "z"][: len(rows[0])]
        return replace(Grid.from_rows([header, *rows]), has_header=True)
    check_matrix_size(size)
    layout = fields.get("EDGE_WEIGHT_FORMAT", "")
    if layout.endswith("_COL"):  # One triangle by columns is the other triangle by rows.
        layout = ("UPPER" if layout.startswith("LOWER") else "LOWER") + layout[5:-3] + "ROW"
    is_stored = _get_stored_entries(size).get(layout)
    values = body.split()
    if is_stored is None or not values or len(values) != is_stored.sum():
        raise InputError(
            f"Invalid TSPLIB file: {len(values):,} weights do not fit DIMENSION {dimension!r} and"
            f" EDGE_WEIGHT_FORMAT {fields.get('EDGE_WEIGHT_FORMAT', '')!r}."
        )
    return _build_matrix_grid([str(node + 1) for node in range(size)], values, is_stored)


def read_phylip(text: str) -> Grid | None:
    """Read a count line and that many named rows of a square or triangle, or return None."""
    head = text[:_HEADER_CHARACTERS]
    count_line = re.search(r"(?m)^[ \t]*(\d{1,4})[ \t]*\n", head)
    size = int(count_line[1]) if count_line else 0
    if count_line is None or not 2 < size <= limits.MAX_MATRIX_POINTS:
        return None
    if re.search(r"(?m)^[-\d.,; \t]*\d[ \t]*$", head[: count_line.start()]):
        return None  # The integer is part of a table that began above it.
    body = text[count_line.end() :].replace(";", " ")
    has_decimal_commas = ";" in head or re.search(r"[ \t]\d+,\d+\s", head)
    records = _split_records(body if has_decimal_commas else body.replace(",", " "), size)
    if records is None:
        return None
    # A name that fills its fixed-width field can touch the first distance.
    separated = [f"{line[:_PHYLIP_NAME_WIDTH]} {line[_PHYLIP_NAME_WIDTH:]}" for line in records]
    for lines in records, separated:
        rows = [line.split() for line in lines]
        for is_stored in _get_stored_entries(size).values():
            if (grid := _parse_phylip_rows(rows, is_stored)) is not None:
                return grid
    return None


def _split_records(text: str, size: int) -> list[str] | None:
    """Return `size` records with wrapped lines joined, or None if the text has another number."""
    records: list[str] = []
    has_text_names = not _FLOAT.fullmatch("".join(text[:_HEADER_CHARACTERS].split()[:1]))
    for match in re.finditer(r"(?m)^[ \t]*(\S+).*", text):
        line = match[0]
        is_indented = bool(records) and line[0].isspace() and not records[0][0].isspace()
        if _FLOAT.fullmatch(match[1]) and (has_text_names or is_indented):
            if has_text_names and not all(map(_FLOAT.fullmatch, line.split())):
                records.append(line)
            else:
                records[-1] += f" {line}"
        elif len(records) < size:
            records.append(line)
        elif all(map(_FLOAT.fullmatch, line.split()[1:] or [match[1]])):
            return None  # A further row of data, as opposed to a footnote.
    return records[:size] if len(records) >= size else None


def _parse_phylip_rows(rows: list[list[str]], is_stored: Mask) -> Grid | None:
    """Return the matrix if each row is a name and then the entries that `is_stored` marks."""
    size = len(rows)
    is_triangle = not is_stored.all()
    if is_triangle and 2 * abs(len(rows[0]) - len(rows[-1])) < size - 1:
        return None
    names = []
    values = []
    for index, (row, value_count) in enumerate(zip(rows, is_stored.sum(axis=1), strict=True)):
        name = row[: max(len(row) - value_count, 0)]
        distances = row[len(name) :]
        # A name may have several words, such as "strain 1", but only one of them is a number.
        numbers_in_name = [word for word in name if _FLOAT.fullmatch(word)]
        if not name or (len(name) > 1 and not all(map(str.isdecimal, numbers_in_name))):
            return None
        if len(numbers_in_name) > 1 or not all(map(_FLOAT.fullmatch, distances)):
            return None
        if is_triangle and is_stored[index, index]:
            diagonal_entry = distances[int(is_stored[index, :index].sum())]
            if not re.fullmatch(r"-?0*[.,]?0*([eE].*)?", diagonal_entry):
                return None
        names.append(" ".join(name).strip('"'))
        values += [distance.replace(",", ".") for distance in distances]
    return _build_matrix_grid(names, values, is_stored)
