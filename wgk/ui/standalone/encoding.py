"""The compact JSON and the compression of a standalone file's data."""

import base64
import gzip
import json
import re

import numpy as np

_PACKED_FLOAT64_ARRAY = re.compile(r'\{"dtype":"f8","bdata":"([\w+/=]+)"\}')
_MAX_RELATIVE_ERROR = 1e-5  # Of an array's range: a hundredth of a pixel on a wide canvas.


def encode_json(value: object) -> bytes:
    """Return `value` as JSON, with each packed array in single precision if that is not visible.

    Packed arrays are only drawn. Verdicts, readings and poses keep their precision.

    Examples
    --------
    >>> from wgk.ui.server.serialization import to_json_value
    >>> arrays = to_json_value([np.array([0.1, 0.2]), 1e9 + np.array([0.1, 0.2])])
    >>> [array["dtype"] for array in json.loads(encode_json(arrays))]
    ['f4', 'f8']
    """
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return _PACKED_FLOAT64_ARRAY.sub(_reduce_precision, text).encode()


def _reduce_precision(match: re.Match[str]) -> str:
    values = np.frombuffer(base64.b64decode(match[1]), "<f8")
    # NaN separates the segments of a line, and fmax and fmin ignore it.
    with np.errstate(all="ignore"):
        rounded = values.astype("<f4")
        value_range = np.fmax.reduce(values) - np.fmin.reduce(values)
        if np.fmax.reduce(abs(rounded - values)) > _MAX_RELATIVE_ERROR * value_range:
            return match[0]
    return f'{{"dtype":"f4","bdata":"{base64.b64encode(rounded.tobytes()).decode()}"}}'


def compress_to_base64(content: bytes) -> str:
    """Return gzip as Base64, in which no text of the user's can close the enclosing element."""
    return base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()
