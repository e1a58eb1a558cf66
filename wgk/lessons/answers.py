"""Parsing of the number that a student types."""

import math
import re

from wgk.core.errors import InputError

# A comma before exactly three digits separates thousands in some locales and decimals in others.
_AMBIGUOUS_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def parse_number(text: str) -> float | None:
    """Parse a number with a decimal point or a decimal comma. Blank text gives None.

    Raises InputError if `text` is not a finite number, or has two readings.

    Examples
    --------
    >>> parse_number("9,65"), parse_number(" 1e3 "), parse_number("")
    (9.65, 1000.0, None)
    """
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if not text:
        return None
    if _AMBIGUOUS_NUMBER.fullmatch(text):
        raise InputError(
            f"{text} has two readings. Type {text.replace(',', '')} or {text.replace(',', '.')}."
        )
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError("Type one number, such as 1234.5, with no unit or thousands separator.")
    return number
