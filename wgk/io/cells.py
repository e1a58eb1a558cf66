"""Vectorised tests and conversions on Arrow arrays of cell text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wgk.core.validation import FloatArray
from wgk.io.options import AmbiguityError, Interpretation

type Mask = NDArray[np.bool_]

MISSING_VALUES = ["", *"na n/a #n/a <na> nan null #null! ? - – — . .. ... … :".split()]  # noqa: SIM905
# A column with more than this fraction of numbers is numeric, and text in it is an error.
MIN_NUMERIC_FRACTION = 0.3
EXCEL_ERROR = r"#[A-Z/0]+[!?]"  # For example #DIV/0!
_GROUP_SPACE = "[ '’\u00a0\u202f]"
# A number with either decimal mark and optional thousands separators.
NUMBER = (
    rf"[-+−]?((\d{{1,3}}(([.,]|{_GROUP_SPACE})\d{{3}})+|\d+)(\.|[.,]\d+)?|[.,]\d+)([eE][-+]?\d+)?"
)
_FLOAT = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
# Two or more numbers in brackets, as Python, R and SQL print them, or bare with decimal points.
VECTOR = (
    rf"^[\w.]*\s?[\[({{]+\s*({_FLOAT}|nan)([,;\s]+({_FLOAT}|nan|\.\.\.))+,?\s*[\])}}]"
    r"|^([-+]?\d*\.\d+([eE][-+]?\d+)?([,;|\s]+|$)){2,}$"
)
_UNIT_SIGN = r"[\s\pZ]?(%|[A-Z]{0,2}\p{Sc}|zł|Kč|kr|Ft|CHF|EUR|GBP|PLN|USD)[\s\pZ]?"
# A quantity such as "5 cm" or "<0.1". Its column is reported as invalid, not ignored as text.
_DIGITS = r"[-+−]?\d[\d.,\pZ]*"
_QUANTITY = (
    rf"[-−]?({_UNIT_SIGN}|[<>~'(]\s?){_DIGITS}\)?|{_DIGITS}({_UNIT_SIGN}|\s?\*|\s[a-zA-Zµ°]{{1,3}}"
    rf"|[ck]?[mg]|D[-+]\d+)|\d\d?(,\d\d)+,\d{{3}}[.\d]*|[-+]?[iI]nf(inity)?|{EXCEL_ERROR}"
)


def to_numpy(array: pa.Array) -> NDArray[Any]:
    return array.to_numpy(zero_copy_only=False, writable=True)


def match_cells(cells: pa.Array, pattern: str) -> Mask:
    """Return which cells contain the RE2 `pattern`."""
    return to_numpy(pc.match_substring_regex(cells, pattern))


def trim_cells(cells: pa.Array) -> pa.Array:
    return pc.utf8_trim(cells, " \t\r\n\u00a0\u200b\ufeff")


def is_missing(cells: pa.Array) -> Mask:
    return to_numpy(pc.is_in(pc.utf8_lower(cells), pa.array(MISSING_VALUES)))


def is_number(cells: pa.Array) -> Mask:
    return match_cells(cells, f"^{NUMBER}$")


def is_number_like(cells: pa.Array) -> Mask:
    """Return which cells are numbers, or quantities such as "5 cm"."""
    return match_cells(cells, f"^({NUMBER}|{_QUANTITY})$")


def strip_unit_sign(cells: pa.Array) -> pa.Array:
    """Remove a percent or currency sign, provided that all numbers in `cells` have the same one."""
    if not match_cells(cells, _UNIT_SIGN).any():
        return cells
    stripped_cells = pc.replace_substring_regex(cells, _UNIT_SIGN, "", max_replacements=1)
    numbers = cells.filter(is_number(stripped_cells))
    signs = pc.replace_substring_regex(numbers, r"[-+−\d.,'’\s\pZ]", "")
    return stripped_cells if len(signs.unique()) == 1 else cells


def cast_to_floats(cells: pa.Array) -> FloatArray | None:
    """Return the values if every cell is a finite float literal, and otherwise None."""
    try:
        pc.cast(cells[:50], pa.float64())  # A failing cast is slow, so a sample goes first.
        values = pc.cast(cells, pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return values if np.isfinite(values).all() else None


def parse_numbers(cells: pa.Array, decimal_mark: str) -> FloatArray:
    """Return the value of each cell, with NaN where it is not a finite number."""
    cells = pc.replace_substring(cells, "−", "-")
    separator = f"([{',' if decimal_mark == '.' else '.'}]|{_GROUP_SPACE})"
    grouped_pattern = rf"^[-+]?[1-9]\d{{0,2}}({separator}\d{{3}})+([{decimal_mark}]\d*)?$"
    is_grouped = pc.match_substring_regex(cells, grouped_pattern)
    ungrouped_cells = pc.replace_substring_regex(cells.filter(is_grouped), separator, "")
    cells = pc.replace_with_mask(cells, is_grouped, ungrouped_cells)
    if decimal_mark == ",":
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
    literals = pc.if_else(pc.match_substring_regex(cells, f"^{_FLOAT}$"), cells, "nan")
    values = to_numpy(pc.cast(literals, pa.float64()))
    values[np.isinf(values)] = np.nan
    return values


def infer_decimal_mark(numeric_columns: Sequence[pa.Array], delimiter: str) -> str:
    """Return the decimal mark, or raise `AmbiguityError` if it may separate thousands."""
    cells = pa.concat_arrays([pa.array([], pa.string()), *numeric_columns])
    cells = cells.filter(match_cells(cells, "[.,]") & is_number(cells))
    is_ambiguous = match_cells(cells, r"^[-+−]?[1-9]\d{0,2}[.,]\d{3}$")  # 1.125 or 1,125
    clear_cells = cells.filter(~is_ambiguous)
    point_count = match_cells(clear_cells, r"^[^.]*\.[^.,]*$|^[^.]*,[^.]*,[^.]*$").sum()
    comma_count = match_cells(clear_cells, r"^[^,]*,[^.,]*$|^[^,]*\.[^,]*\.[^,]*$").sum()
    if point_count:
        return "," if comma_count > point_count else "."
    ambiguous_cells = cells.filter(is_ambiguous)
    has_point = match_cells(ambiguous_cells, "[.]")
    if delimiter == ";":  # Semicolons are written by locales that have decimal commas.
        if comma_count or not has_point.all():
            return ","
    else:
        ambiguous_cells = ambiguous_cells.filter(has_point if comma_count else ~has_point)
    if len(ambiguous_cells):
        cell = ambiguous_cells[0].as_py()
        mark, other_mark = (".", ",") if "." in cell else (",", ".")
        raise AmbiguityError(
            f"The {'point' if mark == '.' else 'comma'} in {cell!r} could mark decimals or"
            " thousands.",
            Interpretation("Decimals", decimal=mark),
            Interpretation(f"Thousands, so it is {cell.replace(mark, '')}", decimal=other_mark),
        )
    return "," if comma_count else "."
