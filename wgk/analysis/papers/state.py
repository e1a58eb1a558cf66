"""The state of an interactive figure, and its text in a URL."""

import base64
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from wgk.core.validation import FloatArray

type Position = tuple[float, float]

# A trail stores each coordinate as a signed byte in this unit, so it spans ±5.08.
TRAIL_RESOLUTION = 0.04
# At 8 characters for 3 positions, this leaves room for the values in a URL parameter.
MAX_TRAIL_LENGTH = 130
_DECIMALS = 4
_MAX_MAGNITUDE = 1000


@dataclass(frozen=True)
class FigureState:
    """The values of a figure's sliders and handles, and the positions that a handle has visited.

    Examples
    --------
    >>> FigureState({"x": 1.5}, ((0.0, -2.0),)).encode()
    'x:1.5~AM4='
    >>> FigureState({"x": 0.0, "y": 3.0}).decode("x:1.5~AM4=")
    FigureState(values={'x': 1.5, 'y': 3.0}, trail=((0.0, -2.0),))
    """

    values: Mapping[str, float] = field(default_factory=dict)
    trail: tuple[Position, ...] = ()

    def __getitem__(self, name: str) -> float:
        return self.values[name]

    def get_position(self, name: str) -> FloatArray:
        """Return the values ``<name>x`` and ``<name>y``, as an array of shape (2,)."""
        return np.array([self[f"{name}x"], self[f"{name}y"]])

    def with_values(self, values: Mapping[str, float]) -> FigureState:
        """Return a copy with `values`, rounded as `encode` writes them."""
        rounded_values = {name: round(float(value), _DECIMALS) for name, value in values.items()}
        return replace(self, values={**self.values, **rounded_values})

    def with_position(self, name: str, position: FloatArray) -> FigureState:
        """Return a copy with the values ``<name>x`` and ``<name>y`` set to `position`."""
        return self.with_values({f"{name}x": position[0], f"{name}y": position[1]})

    def encode(self) -> str:
        """Return the text ``name:value_name:value~trail``, with the trail in Base64."""
        text = "_".join(f"{name}:{value:.8g}" for name, value in self.values.items())
        if not self.trail:
            return text
        trail_bytes = np.round(np.array(self.trail) / TRAIL_RESOLUTION).astype(np.int8).tobytes()
        return f"{text}~{base64.urlsafe_b64encode(trail_bytes).decode()}"

    def decode(self, text: str) -> FigureState:
        """Return this state, overridden by `text`. Empty or invalid text overrides nothing."""
        values_text, _, trail_text = text.partition("~")
        try:
            pairs = (entry.split(":") for entry in values_text.split("_"))
            values = {name: float(value) for name, value in pairs}
            coordinates = np.frombuffer(base64.urlsafe_b64decode(trail_text), np.int8)
            positions = coordinates.reshape(-1, 2)[-MAX_TRAIL_LENGTH:] * TRAIL_RESOLUTION
        except ValueError:
            return self
        is_in_range = all(math.fabs(value) <= _MAX_MAGNITUDE for value in values.values())
        if not (is_in_range and values.keys() <= self.values.keys()):
            return self
        trail = tuple((x, y) for x, y in positions.tolist())
        return replace(self.with_values(values), trail=trail)
