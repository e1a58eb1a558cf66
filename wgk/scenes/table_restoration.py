"""Reattaching the table in a scene file, which may have been saved under other reading rules."""

from collections import deque
from dataclasses import replace
from itertools import product

import numpy as np

from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.io.dataset import Dataset, read_dataset
from wgk.io.options import AmbiguityError, DataSource, ReadOptions
from wgk.io.readers.formats import LEGACY_ENCODINGS
from wgk.io.readers.text import DELIMITERS

# Both limits keep the search for a table that matches no reading to a few seconds.
_MAX_READS = 200
_MAX_TOTAL_BYTES = 200_000_000


def restore_dataset(
    source: DataSource, clustering: Clustering, feature_names: tuple[str, ...]
) -> Dataset | None:
    """Return a reading of `source` that gives the stored `clustering`, or None if none does.

    The options that `source` leaves open are searched, and the result records those it needed.
    """
    has_points = clustering.dim is not None
    positions = tuple(name.removeprefix("column ") for name in feature_names)
    hint_groups: list[list[dict[str, object]]] = [
        [{}, {"distances": not has_points, "totals": False}],
        [{}, {"header": False}, {"header": True}],
        [{}, {"columns": feature_names}, {"columns": positions}] if has_points else [{}],
    ]
    hints = [first | second | third for first, second, third in product(*hint_groups)]
    hints += [{"encoding": name} for name in LEGACY_ENCODINGS]
    hints += [{"delimiter": name} for name in DELIMITERS]
    open_fields = {name for name, value in source.options if value is None}
    queue = deque(
        source.options.replace(**{name: hint[name] for name in hint.keys() & open_fields})
        for hint in hints
    )
    max_reads = max(4, min(_MAX_READS, _MAX_TOTAL_BYTES // (len(source.file.data) + 1)))
    visited: set[ReadOptions] = set()
    while queue and len(visited) < max_reads:
        options = queue.popleft()
        if options in visited:
            continue
        visited.add(options)
        try:
            dataset = read_dataset(replace(source, options=options))
        except AmbiguityError as error:
            answers = [options.replace(**answer.changes) for answer in error.interpretations]
            queue.extendleft(reversed(answers))
        except InputError:
            continue
        else:
            has_same_labels = np.array_equal(dataset.clustering.codes, clustering.codes)
            if dataset.has_same_values(clustering) and (
                has_same_labels or not dataset.label_column
            ):
                return dataset
    return None
