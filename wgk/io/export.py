"""CSV and JSON output. All CSV text is escaped by `escape_cells`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from pathlib import PurePath

import pyarrow as pa
import pyarrow.compute as pc

from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.io.cells import match_cells

_BLOCK_ROWS = 10_000  # Rows converted to Python floats at a time, which bounds peak memory.
_NON_CSV_SUFFIXES = (
    ".arff .bz2 .doc .docx .feather .gz .h5 .html .json .mat .npy .npz .numbers .ods .parquet .pdf"
    " .pkl .rds .sav .toml .xls .xlsb .xlsm .xlsx .xml .xz .zip"
)


def choose_delimiter(path: PurePath) -> str | None:
    """Return a tab for a TSV file name and None for CSV. Reject the suffix of another format."""
    suffix = path.suffix.lower()
    if suffix in _NON_CSV_SUFFIXES.split():
        raise InputError(f"The output is CSV or TSV, not {suffix}: name the file {path.stem}.csv.")
    return "\t" if suffix in (".tsv", ".tab") else None


def escape_cells(cells: pa.Array, delimiter: str) -> pa.Array:
    """Quote cells as needed, and prefix an apostrophe to those a spreadsheet would evaluate."""
    formula_pattern = r"^['\s]*([=@]|[-+]\s*\S)"
    number_pattern = r"^\s*[-+]([\d.,]+([eE][-+]?\d+)?\s?[%\p{Sc}]?|[iI]nf)\s*$"
    is_formula = match_cells(cells, formula_pattern) & ~match_cells(cells, number_pattern)
    cells = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
    quoted_cells = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    # A spreadsheet may split at any common delimiter. Only a decimal comma stays unquoted.
    comma_pattern = r",\s*\D" if delimiter == ";" else ","
    needs_quotes = pc.match_substring_regex(cells, rf"""^['#%]|[";\t\r\n]|{comma_pattern}""")
    return pc.if_else(needs_quotes, quoted_cells, cells)


def format_csv(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """Format rows of any values as CSV. None gives an empty cell.

    Examples
    --------
    >>> print(format_csv([["name", "mark"], ["=Ann", -1.5]]), end="")
    name,mark
    "'=Ann",-1.5
    """
    rows = list(rows)
    cells = ["" if value is None else str(value) for value in chain.from_iterable(rows)]
    escaped_cells = iter(escape_cells(pa.array(cells, pa.string()), delimiter).to_pylist())
    return "".join(delimiter.join(islice(escaped_cells, len(row))) + "\n" for row in rows)


def format_clustering_csv(
    clustering: Clustering, column_names: Sequence[str] = (), delimiter: str = ","
) -> str:
    """Format the points or the distance matrix at full precision, with a last column `label`."""
    has_points = clustering.distances is None
    values = clustering.coordinates if clustering.distances is None else clustering.distances
    if len(column_names) != values.shape[1] or "label" in map(str.casefold, column_names):
        prefix = "x" if has_points else "to"
        column_names = [f"{prefix}{index + 1}" for index in range(values.shape[1])]
    line_ends = [format_csv([["", name]], delimiter) for name in clustering.names.tolist()]
    blocks = [format_csv([[*column_names, "label"]], delimiter)]
    for start in range(0, clustering.n, _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        rows = zip(values[block].tolist(), clustering.codes[block].tolist(), strict=True)
        blocks.append("".join(delimiter.join(map(repr, row)) + line_ends[i] for row, i in rows))
    return "".join(blocks)


def format_json(values: Mapping[str, object]) -> str:
    """Format `values` as strict, indented JSON."""
    return json.dumps(values, indent=2, allow_nan=False)
