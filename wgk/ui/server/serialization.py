"""Conversion of props and responses to JSON values."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError
from pydantic_core import to_jsonable_python


def to_json_value(value: Any) -> Any:
    """Convert `value` recursively to the types that `json.dumps` accepts.

    A one-dimensional array is packed in Base64, as Plotly packs it. Any other array becomes nested
    lists. An infinite or NaN scalar becomes None.

    Examples
    --------
    >>> to_json_value({"x": np.array([1.0]), "margin": np.inf})
    {'x': {'dtype': 'f8', 'bdata': 'AAAAAAAA8D8='}, 'margin': None}
    """
    return to_jsonable_python(value, by_alias=False, inf_nan_mode="null", fallback=_convert_numpy)


def _convert_numpy(value: NDArray[Any] | np.generic) -> object:
    if value.ndim != 1:
        return value.tolist()
    dtype = "u1" if value.dtype == np.uint8 else "f8"
    packed_bytes = value.astype(f"<{dtype}").tobytes()
    return {"dtype": dtype, "bdata": base64.b64encode(packed_bytes).decode()}


def describe_validation_error(error: ValidationError) -> str:
    """Return the field and the reason of the first problem in `error`."""
    problem = error.errors()[0]
    field_path = ".".join(map(str, problem["loc"]))
    return f"{field_path}: {problem['msg']}" if field_path else problem["msg"]
