"""Measurement of time and memory, and the table row that reports a result."""

import statistics
import time
import tracemalloc
from dataclasses import dataclass

TABLE_HEADER = "| case | wgk | baseline | its value | ratio |\n|---|---|---|---|---|"


@dataclass(frozen=True)
class Measurement:
    """One table row: a value for wgk and, optionally, the value of a baseline.

    The ratio is `value / baseline_value`. With `is_speedup` it is inverted and reads "× faster".
    """

    case: str
    value: float
    baseline: str = ""
    baseline_value: float | None = None
    unit: str = "s"
    is_speedup: bool = False

    def __str__(self):
        cells = [self.case, self._format_value(self.value), self.baseline, "", ""]
        if self.baseline_value is not None:
            cells[3:] = [self._format_value(self.baseline_value), self._format_ratio()]
        return f"| {' | '.join(cells)} |"

    def _format_ratio(self):
        ratio = self.value / self.baseline_value
        suffix = ""
        if self.is_speedup:
            suffix = " faster" if ratio <= 1 else " slower"
            ratio = max(ratio, 1 / ratio)
        decimal_count = 2 if ratio < 1 else 1 if ratio < 100 else 0
        return f"{ratio:,.{decimal_count}f}×{suffix}"

    def _format_value(self, value):
        scales = [(1, "s"), (1e3, "ms"), (1e6, "µs")] if self.unit == "s" else [(1, self.unit)]
        scale, unit = next((pair for pair in scales if value * pair[0] >= 1), scales[-1])
        digit_count = 3 if value * scale < 999 else 6
        return f"{value * scale:.{digit_count}g} {unit}"


def measure_seconds(function, repeat_count=5, time_budget=2.0):
    """Return the median duration of `function()`, which must not reuse cached results.

    The repetitions stop early once their total duration exceeds `time_budget` seconds.
    """
    durations = []
    while len(durations) < repeat_count and sum(durations) < time_budget:
        start_time = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start_time)
    return statistics.median(durations)


def measure_speedup(case, function, baseline, baseline_function):
    """Time `function` and `baseline_function`, and report how much faster the first is."""
    duration = measure_seconds(function)
    baseline_duration = measure_seconds(baseline_function)
    return Measurement(case, duration, baseline, baseline_duration, is_speedup=True)


def measure_peak_megabytes(function):
    """Return the peak of the memory that `function()` allocates through Python and NumPy."""
    tracemalloc.start()
    function()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak_bytes / 1e6
