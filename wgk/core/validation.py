"""Input validation, and the array types that validated input has."""

from collections.abc import Callable, Iterable
from math import isqrt
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse

from wgk.core import limits
from wgk.core.errors import InputError
from wgk.core.limits import check_limit
from wgk.core.precision import (
    MAX_EXACT_INTEGER,
    check_conversion_precision,
    check_distance_underflow,
    to_fraction,
)

type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.intp]
type Seed = int | np.integer | np.random.Generator | None
# Called with the fraction of the work completed. It may raise to cancel the computation.
type ProgressCallback = Callable[[float], object]

RELATIVE_TOLERANCE = 1e-10  # Smaller relative differences are attributed to rounding.


def exceeds_threshold(value: float, threshold: float, error: float = 0.0) -> bool:
    """Return whether `value` exceeds `threshold` by more than rounding and an absolute `error`."""
    return bool(value > threshold * (1 + RELATIVE_TOLERANCE) + error)


def make_read_only[Array: NDArray[Any]](array: Array) -> Array:
    """Clear the writeable flag of `array` in place, and return it."""
    array.flags.writeable = False
    return array


def as_positive_int(value: object, name: str) -> int:
    """Convert `value` to an int of at least 1. `name` identifies it in the error message."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be a positive integer, not {value!r}.")
    return int(value)


def check_choice(value: object, choices: Iterable[str], name: str) -> None:
    """Raise `InputError` unless `value` is one of `choices`."""
    valid_choices = list(choices)
    if value not in valid_choices:
        raise InputError(f"There is no {name} {value!r}; choose from {', '.join(valid_choices)}.")


def as_generator(rng: Seed) -> np.random.Generator:
    """Convert a seed to a `Generator`. An existing `Generator` is returned unchanged."""
    try:
        return np.random.default_rng(rng)
    except TypeError, ValueError:
        raise InputError(
            f"rng must be a non-negative integer, a NumPy Generator or None, not {rng!r}."
        ) from None


def as_random_state(rng: Seed) -> np.random.RandomState:
    """Convert a seed to a `RandomState`, whose output NumPy keeps identical across versions."""
    if not isinstance(rng, int | np.integer):
        rng = int(as_generator(rng).integers(2**32))
    if not 0 <= rng < 2**32:
        raise InputError(f"The random seed (rng) must be from 0 to {2**32 - 1}, not {rng}.")
    return np.random.RandomState(rng)


def as_array(values: ArrayLike, name: str) -> NDArray[Any]:
    """Convert like `np.asarray`, but reject masked values instead of discarding the mask."""
    has_masked_rows = isinstance(values, list | tuple) and any(
        issubclass(row_type, np.ma.MaskedArray) for row_type in set(map(type, values))
    )
    try:
        array = np.ma.stack(values) if has_masked_rows else np.asanyarray(values)  # type: ignore[arg-type]
    except ValueError:
        raise InputError(f"{name} must have rows of equal length.") from None
    if np.ma.is_masked(array):
        index = np.argwhere(np.atleast_1d(np.ma.getmaskarray(array)))[0].tolist()
        raise InputError(
            f"{name}{index} is masked; fill in the missing values, or drop their rows."
        )
    return np.asarray(array)


def as_float_array(values: ArrayLike, name: str) -> FloatArray:
    """Copy `values` to a C-contiguous float64 array, and check that they are finite."""
    input_array = as_array(values, name)
    try:
        if input_array.dtype.kind in "cmM":  # Complex, timedelta and datetime.
            raise TypeError(f"the dtype is {input_array.dtype}")
        with np.errstate(over="ignore"):
            array = np.array(input_array, dtype=float, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be real numbers, in rows of equal length: {error}") from None
    max_magnitude = limits.MAX_MAGNITUDE
    # The comparisons are negated so that NaN fails them.
    if array.size and not (array.min() >= -max_magnitude and array.max() <= max_magnitude):
        index = np.argwhere(~(np.abs(np.atleast_1d(array)) <= max_magnitude))[0].tolist()
        value = np.atleast_1d(array)[tuple(index)]
        raise InputError(
            f"{name}{index if array.ndim else ''} is {'NaN' if np.isnan(value) else value}; "
            f"numbers must be finite, and within ±{max_magnitude:g}."
        )
    return array


def as_float(value: float, name: str) -> float:
    """Convert `value` to a finite float."""
    array = as_float_array(value, name)
    if array.ndim:
        raise InputError(f"{name} must be a scalar, not {value!r}.")
    return float(array)


def as_points(values: Any) -> FloatArray:
    """Convert `values` to a read-only array of shape (n, dim). 1D input gives dim = 1."""
    if issparse(values):
        check_points_size(values.shape[0], values.shape[-1])
        values = values.toarray()
    input_array = as_array(values, "points")
    if input_array.size == 0:
        raise InputError(
            f"There are no points: the array is empty, with shape {input_array.shape}."
        )
    if input_array.ndim not in (1, 2):
        raise InputError(f"points must have shape (n, dim) or (n,), not {input_array.shape}.")
    n = len(input_array)
    check_points_size(n, input_array.size // n)
    try:
        points = as_float_array(input_array, "points").reshape(n, -1)
    except InputError:
        if hasattr(values, "columns"):  # Repeat the check by column, to raise with its name.
            for column_name, column in values.items():
                as_float_array(column, f"points[{column_name!r}]")
        raise
    max_magnitude = max(points.max(), -points.min())
    _check_magnitude(max_magnitude)

    has_large_values = max_magnitude >= MAX_EXACT_INTEGER
    if has_large_values:
        input_array = _recover_exact_values(values, input_array)
    dtype = input_array.dtype
    has_extended_precision = dtype.kind in "OU" or dtype == np.longdouble
    if has_extended_precision or (dtype.kind in "iu" and has_large_values):
        check_conversion_precision(input_array.reshape(points.shape), points)
    check_distance_underflow(points)
    return make_read_only(points)


def _recover_exact_values(values: Any, converted: NDArray[Any]) -> NDArray[Any]:
    """Return `values` as an object array if NumPy may have rounded integers in `converted`."""
    if converted.dtype != float or isinstance(values, np.ndarray):
        return converted
    return np.asarray(values.astype(object) if hasattr(values, "iloc") else values, dtype=object)


def check_points_size(n: int, dim: int) -> None:
    """Raise `LimitError` if an array of points of shape (n, dim) would be too large."""
    check_limit(n, limits.MAX_POINTS, "points")
    check_limit(dim, limits.get_max_columns(n), f"columns for {n:,} points")
    check_limit(n * dim, limits.MAX_NUMBERS, "numbers (points × columns)")


def as_distances(values: ArrayLike, point_names: list[str] | None = None) -> FloatArray:
    """Convert `values` to a read-only symmetric matrix of shape (n, n) with a zero diagonal.

    1D input is read as SciPy's condensed form. Error messages identify rows and columns by
    `point_names`, or else by index.
    """
    input_matrix = _as_square_matrix(values)
    matrix = as_float_array(input_matrix, "distances")

    def describe_entry(row: np.intp, column: np.intp) -> str:
        index = f"{point_names[row]}, {point_names[column]}" if point_names else f"{row}, {column}"
        return f"distances[{index}] is {matrix[row, column]:.12g}"

    # Distances computed from dot products, or in float32, have a relative rounding error. For an
    # entry that should be 0, the error is relative to a typical distance, or to the 1 in 1 − cos.
    is_float32 = input_matrix.dtype == np.float32
    relative_tolerance = 1e-6 if is_float32 else 1e-9
    median_distance = np.median(matrix[:: 1 + len(matrix) // 100])
    scale = max(median_distance, min(np.abs(matrix).max(), 1))
    absolute_tolerance = (1e-6 if is_float32 else 1e-12) * scale

    is_negative = matrix < -absolute_tolerance
    if is_negative.any():
        raise InputError(
            f"{describe_entry(*np.argwhere(is_negative)[0])}; a distance cannot be negative."
        )
    nonzero_diagonal = np.flatnonzero(matrix.diagonal() > absolute_tolerance)
    if nonzero_diagonal.size:
        row = nonzero_diagonal[0]
        raise InputError(f"{describe_entry(row, row)}; the diagonal must be 0.")
    is_asymmetric = np.abs(matrix - matrix.T) > relative_tolerance * matrix + 2 * absolute_tolerance
    if is_asymmetric.any():
        row, column = np.argwhere(is_asymmetric)[0]
        raise InputError(
            f"{describe_entry(row, column)}, but {describe_entry(column, row)}; "
            "the matrix must be symmetric."
        )
    _check_magnitude(matrix.max())
    is_tiny = (matrix >= 0) & (matrix < limits.MIN_DISTANCE)
    np.fill_diagonal(is_tiny, False)
    for row, column in np.argwhere(is_tiny & (input_matrix != 0)):
        if to_fraction(input_matrix[row, column]):
            raise InputError(
                f"distances[{row}, {column}] is {input_matrix[row, column]!s}, whose square "
                f"underflows in a 64-bit float. Round distances below {limits.MIN_DISTANCE:g} "
                "to 0, or rescale the data."
            )
    matrix = np.maximum((matrix + matrix.T) / 2, 0)
    np.fill_diagonal(matrix, 0)
    return make_read_only(matrix)


def _as_square_matrix(values: ArrayLike) -> NDArray[Any]:
    """Convert square or condensed distances to shape (n, n), preserving their dtype."""
    if issparse(values):
        raise InputError(
            "The distance matrix is sparse, and every distance is required. If the omitted "
            "entries really are 0, pass matrix.toarray()."
        )
    array = as_array(values, "distances")
    if array.size == 0:
        raise InputError("There are no points: the distance matrix is empty.")
    n = isqrt(2 * array.size) + 1 if array.ndim < 2 else len(array)
    check_matrix_size(n)
    if array.shape == (n * (n - 1) // 2,):
        # SciPy's squareform corrupts memory on an object array, such as one of decimals.
        matrix = np.full((n, n), 0, array.dtype)
        upper_triangle = np.triu_indices(n, 1)
        matrix[upper_triangle] = array
        matrix.T[upper_triangle] = array
        return matrix
    if array.shape != (n, n):
        raise InputError(
            "A distance matrix must be square, or a 1D array of n(n − 1)/2 distances as SciPy's "
            f"pdist returns, not of shape {array.shape}."
        )
    return array


def check_matrix_size(n: int) -> None:
    """Raise `LimitError` if a distance matrix of shape (n, n) would be too large."""
    check_limit(n, limits.MAX_MATRIX_POINTS, "points for a full distance matrix")


def extract_labels(labels: Any) -> Any:
    """Return the `labels_` of a fitted model, or `labels` itself if it is not a model."""
    type_name = type(labels).__name__
    if hasattr(labels, "labels_"):
        if -1 in labels.labels_:
            raise InputError(
                f"{type_name}.labels_ contains the noise label -1. Remove those points, or pass"
                " labels_ itself to treat the noise as one more cluster."
            )
        return labels.labels_
    if hasattr(labels, "named_steps"):
        raise InputError(
            f"labels is a {type_name}, whose clusters refer to the transformed points. Pass"
            " pipeline[:-1].transform(X) and pipeline[-1]."
        )
    if hasattr(labels, "fit"):
        raise InputError(
            f"labels is a {type_name} with no labels_ attribute. Fit it first, or pass the labels"
            " that it predicts."
        )
    return labels


def encode_labels(values: ArrayLike, n: int) -> tuple[NDArray[Any], IntArray]:
    """Validate `n` labels and encode them as integers.

    Returns
    -------
    names : ndarray of shape (k,)
        The distinct labels, sorted unless they have mixed types.
    codes : ndarray of shape (n,)
        The index in `names` of each label.
    """
    values = extract_labels(values)
    labels = as_array(values, "labels")
    if labels.dtype == float and (np.abs(labels) >= MAX_EXACT_INTEGER).any():
        labels = _recover_exact_values(values, labels)
    if labels.dtype.kind == "U" and not isinstance(values, np.ndarray):
        labels = np.asarray(values, dtype=object)  # A string dtype would merge 1 and "1".
    if labels.ndim != 1:
        raise InputError(f"labels must be one-dimensional, not of shape {labels.shape}.")
    if len(labels) != n:
        raise InputError(f"There are {n} points but {len(labels)} labels.")
    if labels.dtype == object:
        try:
            distinct_labels = list(dict.fromkeys(labels))
        except TypeError as error:
            raise InputError(f"labels must be hashable, such as numbers: {error}") from None
        if all(isinstance(label, str) for label in distinct_labels):
            distinct_labels.sort()
        code_by_label = {label: code for code, label in enumerate(distinct_labels)}
        names = np.fromiter(distinct_labels, dtype=object)
        codes = np.fromiter(map(code_by_label.__getitem__, labels), np.intp, n)
    elif labels.dtype == np.intp and n and 0 <= labels.min() <= labels.max() < n:
        is_used = np.bincount(labels) > 0  # Counting is faster than sorting.
        names = np.flatnonzero(is_used)
        codes = (np.cumsum(is_used) - 1)[labels]
    else:
        names = np.unique(labels)
        codes = np.searchsorted(names, labels)
    check_limit(len(names), limits.MAX_CLUSTERS, "clusters")
    for code, name in enumerate(names.tolist()):
        # NaN is unequal to itself. For pandas.NA the comparison is NA, on which bool() raises.
        if name is None or str(name == name) != "True":
            raise InputError(
                f"labels[{np.argmax(codes == code)}] is {name}; every point needs a label."
            )
    return make_read_only(names), make_read_only(codes)


def _check_magnitude(max_magnitude: float) -> None:
    if 0 < max_magnitude < limits.MIN_MAGNITUDE:
        raise InputError(
            f"The largest absolute value is {max_magnitude:g}; rescale the data to above "
            f"{limits.MIN_MAGNITUDE:g}."
        )
