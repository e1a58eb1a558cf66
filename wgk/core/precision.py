"""Checks and corrections for the limited precision of float64."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgk.core.errors import InputError
from wgk.core.limits import MIN_DISTANCE

MAX_EXACT_INTEGER = 2.0**53  # float64 represents every integer up to this exactly.

# A column is shifted to the origin if its range is at most this fraction of its first value.
_MAX_RELATIVE_RANGE = 1e-6


def check_conversion_precision(
    original: NDArray[Any],
    converted: NDArray[np.float64],
    column_names: Sequence[str] | None = None,
) -> None:
    """Raise `InputError` if conversion to float64 changed the differences within a column.

    This can happen to large integers, long doubles, decimals, fractions and numeric strings. The
    difference between two adjacent sorted values may change by 1e-6 of itself. If it is much
    smaller than the column's median difference, it may change by 1e-6 of that median, up to 1% of
    itself.

    Parameters
    ----------
    original, converted : ndarray of shape (n, dim)
        The values before and after conversion.
    column_names : sequence of str, optional
        Names for the error message, which otherwise gives the column index.
    """
    for column_index, (exact, rounded) in enumerate(zip(original.T, converted.T, strict=True)):
        order = np.argsort(rounded)
        exact = exact[order]
        rounded = rounded[order]
        differences = np.diff(rounded)
        median_difference = np.median(differences[differences > 0]) if differences.any() else 0.0
        tolerances = np.clip(1e-6 * median_difference, 1e-6 * differences, 1e-2 * differences)
        float_spacings = np.spacing(np.maximum(np.abs(rounded[:-1]), np.abs(rounded[1:])))
        for row in np.flatnonzero((float_spacings > tolerances) & (exact[:-1] != exact[1:])):
            lower, upper = exact[row : row + 2]
            exact_difference = to_fraction(upper) - to_fraction(lower)
            if abs(exact_difference - Fraction(differences[row])) > tolerances[row]:
                column = column_names[column_index] if column_names else column_index
                raise InputError(
                    f"Column {column} holds {lower!s} and {upper!s}, whose difference is lost in "
                    "the 16 digits of a 64-bit float. Subtract a nearby value from the column "
                    "first."
                )


def to_fraction(number: Any) -> Fraction:
    """Convert a number of any type, or a numeric string, to a `Fraction` without rounding."""
    if hasattr(number, "as_integer_ratio"):
        return Fraction(*number.as_integer_ratio())
    return Fraction(str(number))


def check_distance_underflow(points: NDArray[np.float64]) -> None:
    """Raise `InputError` if the squared distance between two distinct points could underflow."""
    is_tiny = (points < MIN_DISTANCE) & (points > -MIN_DISTANCE)
    if not is_tiny.any() or not points[is_tiny].any():
        return
    rows = np.flatnonzero(is_tiny.any(axis=1))
    flushed_points = np.where(is_tiny[rows], 0.0, points[rows])
    _, first_indices, group_indices = np.unique(
        flushed_points, axis=0, return_index=True, return_inverse=True
    )
    representative_rows = rows[first_indices[group_indices.ravel()]]
    mismatches = np.flatnonzero((points[rows] != points[representative_rows]).any(axis=1))
    if mismatches.size:
        raise InputError(
            f"points[{representative_rows[mismatches[0]]}] and points[{rows[mismatches[0]]}] "
            f"differ only in values below {MIN_DISTANCE:g}, so their squared distance underflows "
            "in a 64-bit float. Round such values to 0, or rescale the data."
        )


def shift_to_origin(
    points: NDArray[np.float64],
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Subtract the first value from each column whose offset is large relative to its range.

    The subtraction is exact. It prevents rounding errors in sums over such a column from
    exceeding the differences in other columns.

    Returns
    -------
    shifted_points : ndarray of shape (n, dim)
    origin : ndarray of shape (dim,)
        The subtracted values, with 0 for each unchanged column.
    """
    origin = points[0].copy()
    # Comparing the first and last rows excludes most columns without a pass over the data.
    origin[np.abs(points[-1] - origin) > _MAX_RELATIVE_RANGE * np.abs(origin)] = 0
    for column in np.flatnonzero(origin):
        if np.ptp(points[:, column]) > _MAX_RELATIVE_RANGE * abs(origin[column]):
            origin[column] = 0
    return (points - origin if origin.any() else points), origin


def center_points(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Subtract the mean from `points`, accurately even for columns with a large offset."""
    shifted_points, _ = shift_to_origin(points)
    return shifted_points - shifted_points.mean(axis=0)
