"""Double-double arithmetic: about 31 digits from pairs of float64 arrays, on every platform.

The algorithms are Knuth's two-sum and Dekker's product. A result's error is a few EPS² times the
magnitude of the operands.
"""

from dataclasses import dataclass

import numpy as np

from wgk.core.validation import FloatArray, IntArray

_SPLIT_FACTOR = 2.0**27 + 1  # Splits a float64 into two halves whose products are exact.


@dataclass(frozen=True, eq=False)
class DoubleDouble:
    """An array of finite numbers, each the exact sum of `high` and a much smaller `low`."""

    high: FloatArray
    low: FloatArray

    @classmethod
    def from_float(cls, values: FloatArray) -> DoubleDouble:
        """Convert float64 values."""
        return cls(values, np.zeros_like(values))

    def __getitem__(self, indices: IntArray | slice) -> DoubleDouble:
        return DoubleDouble(self.high[indices], self.low[indices])

    def __setitem__(self, indices: IntArray | slice, values: DoubleDouble) -> None:
        self.high[indices] = values.high
        self.low[indices] = values.low

    def __add__(self, other: DoubleDouble) -> DoubleDouble:
        total = _add_exactly(self.high, other.high)
        return _add_exactly(total.high, total.low + self.low + other.low)

    def __sub__(self, other: DoubleDouble) -> DoubleDouble:
        return self + DoubleDouble(-other.high, -other.low)

    def __mul__(self, other: DoubleDouble) -> DoubleDouble:
        product = _multiply_exactly(self.high, other.high)
        cross_terms = self.high * other.low + self.low * other.high
        return DoubleDouble(product.high, product.low + cross_terms)

    def __truediv__(self, other: DoubleDouble) -> DoubleDouble:
        quotient = self.high / other.high
        product = _multiply_exactly(quotient, other.high)
        remainder = self.high - product.high - product.low + self.low - quotient * other.low
        return DoubleDouble(quotient, remainder / other.high)

    def compute_prefix_sums(self) -> DoubleDouble:
        """Return the m + 1 prefix sums of m terms, within 2 m EPS² times the sum of magnitudes."""
        high_sums, high_errors = _accumulate(self.high)
        low_sums, low_errors = _accumulate(high_errors + self.low)
        return _add_exactly(high_sums, low_sums + np.append(0, low_errors.cumsum()))


def _accumulate(terms: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the m + 1 rounded prefix sums, and the exact error of each of the m additions."""
    sums = np.append(0, terms.cumsum())
    return sums, _add_exactly(sums[:-1], terms).low


def _add_exactly(first: FloatArray, second: FloatArray) -> DoubleDouble:
    total = first + second
    second_part = total - first
    return DoubleDouble(total, (first - (total - second_part)) + (second - second_part))


def _multiply_exactly(first: FloatArray, second: FloatArray) -> DoubleDouble:
    first_high, first_low = _split_mantissa(first)
    second_high, second_low = _split_mantissa(second)
    product = first * second
    error = first_high * second_high - product + first_high * second_low + first_low * second_high
    return DoubleDouble(product, error + first_low * second_low)


def _split_mantissa(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    scaled_values = _SPLIT_FACTOR * values
    high = scaled_values - (scaled_values - values)
    return high, values - high
