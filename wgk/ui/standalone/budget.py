"""How many positions or slider values fit in a file.

No clock is read, so the number does not depend on the machine's speed or load.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wgk.analysis.distance_profile import has_fast_exact_probability
from wgk.core.clustering import Clustering
from wgk.core.errors import LimitError
from wgk.ui.standalone.encoding import compress_to_base64, encode_json

# With start-up, the charts, the maps and Plotly.js, these keep a file within about 20 s and 5 MB.
_CPU_BUDGET_MS = 10_000
_ENCODED_BUDGET_BYTES = 2_000_000
_JSON_BUDGET_BYTES = 40_000_000  # What a phone's browser parses without trouble.
_MAX_TRIAL_COUNT = 60
_TRIAL_FRACTION = 0.04  # Of the samples for which there is time.
_SEEDING_SIMULATION_MS = 3.0


class CostModel(NamedTuple):
    """The CPU time of one sample, fitted to generated scenes of 24 to 90,000 points."""

    base_ms: float
    ms_per_cluster_pair: float  # Multiplies k².
    ms_per_distance_term: float  # Multiplies n × k × dim.

    def estimate_ms(self, clustering: Clustering) -> float:
        """Return the estimated milliseconds for a scene of the size of `clustering`."""
        term_count = clustering.n * clustering.k * (clustering.dim or clustering.n)
        return (
            self.base_ms
            + (0 if has_fast_exact_probability(clustering) else _SEEDING_SIMULATION_MS)
            + self.ms_per_cluster_pair * clustering.k**2
            + self.ms_per_distance_term * term_count
        )


CLUSTER_COST = CostModel(1.4, 0.015, 2.6e-5)
CENTROID_COST = CostModel(10.0, 0.17, 1e-4)
SLIDER_COST = CostModel(6.0, 0.05, 1.5e-4)
PAPER_SAMPLE_MS = 3.0  # A figure of the Papers page has a fixed size.


@dataclass(frozen=True)
class SampleBudget:
    """The number of samples that the user requested, if any, and the estimated time of one."""

    requested_count: int | None
    sample_ms: float

    def choose_count[T](
        self, evaluate: Callable[[T], object], samples: Sequence[T], min_count: int, unit: str
    ) -> int:
        """Return the requested count, or else how many of `samples` fit in time and in size.

        Raises
        ------
        LimitError
            If fewer than `min_count` fit. `unit` names the samples in the message.
        """
        if self.requested_count is not None:
            return self.requested_count
        min_count = min(min_count, len(samples))
        count = int(_CPU_BUDGET_MS / self.sample_ms)
        if count >= min_count:
            trial_count = int(np.clip(_TRIAL_FRACTION * count, 4, _MAX_TRIAL_COUNT))
            # Evenly spaced indices could all fall in one column of a grid.
            indices = np.random.default_rng(0).permutation(len(samples))[:trial_count].tolist()
            count = min(count, _count_fitting_results([evaluate(samples[i]) for i in indices]))
        if count < min_count:
            raise LimitError(
                f"This scene is too large for a standalone file: only {count} {unit} fit in about"
                f" 20 s and 5 MB, and it needs {min_count}. Use fewer points or clusters, or export"
                " an image."
            )
        return min(count, len(samples))


def _count_fitting_results(results: list[object]) -> int:
    """Return how many results like these fit the budgets of size."""
    content = encode_json(results)
    # Text that all results share is paid for once, so the first half is not counted.
    half_count = len(results) // 2
    first_half_size = len(compress_to_base64(encode_json(results[:half_count])))
    added_size = max(len(compress_to_base64(content)) - first_half_size, 1)
    return min(
        _ENCODED_BUDGET_BYTES * (len(results) - half_count) // added_size,
        _JSON_BUDGET_BYTES * len(results) // len(content),
    )
