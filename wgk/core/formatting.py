"""Number formatting that never rounds a value onto or across a threshold."""

import math
from collections.abc import Sequence

import numpy as np


def format_percent(probability: float) -> str:
    """Format a probability as a percentage, which reads 0% or 100% only if it is exactly that."""
    if probability in (0, 1):
        return f"{probability:.0%}"
    for decimals in (1, 2, 3):
        if 0 < round(100 * probability, decimals) < 100:
            return f"{probability:.{decimals}%}"
    return "over 99.999%" if probability > 0.5 else "under 0.001%"


def round_ratio(ratio: float) -> float:
    """Round a ratio below 100 to the value that `format_ratio` displays."""
    return round(max(float(ratio), 0.0), _select_ratio_decimals(ratio))


def format_ratio(ratio: float) -> str:
    """Format a ratio such as "1.40×", with enough decimals to distinguish it from 1."""
    if math.isinf(ratio):
        return "∞"
    if ratio >= 100:
        return f"{ratio:.0f}×" if ratio < 1e5 else f"{ratio:.0e}×"
    return f"{round_ratio(ratio):.{_select_ratio_decimals(ratio)}f}×"


def _select_ratio_decimals(ratio: float) -> int:
    """Return the number of decimals that distinguishes `ratio` from 1, or 0 if 6 are too few."""
    return next((decimals for decimals in (2, 3, 4, 6) if round(ratio, decimals) != 1), 0)


def format_significant(number: float, digits: int) -> str:
    """Format with `digits` significant digits, using an exponent only for extreme magnitudes."""
    text = f"{number:,.0f}" if 10**digits <= abs(number) < 1e9 else f"{number:.{digits}g}"
    return text.replace("-", "−")


def format_count(count: int | np.integer, noun: str) -> str:
    """Format a count with the singular or regular plural of `noun`, such as "1,200 points"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_list(items: Sequence[object], max_items: int = 12, separator: str = ", ") -> str:
    """Join the first `max_items` items, followed by the number omitted, if any."""
    suffix = f" and {len(items) - max_items:,} more" if len(items) > max_items else ""
    return separator.join(map(str, items[:max_items])) + suffix
