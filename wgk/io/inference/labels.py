"""Parsing a column as cluster labels, including missing labels and noise."""

import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wgk.core.formatting import format_count, format_list
from wgk.core.precision import MAX_EXACT_INTEGER
from wgk.core.validation import IntArray
from wgk.io.cells import EXCEL_ERROR, Mask, parse_numbers, to_numpy
from wgk.io.inference.columns import Column
from wgk.io.inference.names import clean_text
from wgk.io.options import AmbiguityError, Interpretation, ReadOptions

_NOISE_LABELS = ("noise", "outlier", "outliers", "unassigned", "-1")
# North America, sodium and a null hypothesis look like missing values. Each maps to the pattern
# of the labels that it fits among, and the fraction of the rows that it must exceed.
_NA_LOOKALIKES = {"NA": ("[A-Z]{2,5}", 0.0), "Na": ("[A-Z][a-z]?", 0.0), "null": ("[a-z]+", 0.2)}


@dataclass(frozen=True, eq=False)
class Labels:
    """The label of each row. `codes` is undefined where a row is missing or noise."""

    codes: IntArray  # Integer labels themselves, or indices into `names`.
    names: NDArray[Any] | None
    is_missing: Mask
    is_noise: Mask
    notes: tuple[str, ...] = ()

    def reindex(self, rows: IntArray, note: str) -> Labels:
        """Return the labels at `rows`, where -1 gives a missing label."""
        is_missing = self.is_missing[rows] | (rows < 0)
        is_noise = self.is_noise[rows] & (rows >= 0)
        return Labels(self.codes[rows], self.names, is_missing, is_noise, (*self.notes, note))


def parse_labels(column: Column, options: ReadOptions) -> Labels:
    """Read `column` as integer labels if possible, and otherwise as text."""
    is_missing = column.is_missing
    if len(column.values) < len(column.numbers):
        is_missing = is_missing | column.match(f"^{EXCEL_ERROR}$")
        is_missing &= ~_find_na_labels(column, options.na_label)
    is_numeric = len(column.values) + is_missing.sum() == len(column.numbers)
    if is_numeric and column.is_integer and np.abs(column.values).max() < MAX_EXACT_INTEGER:
        codes = np.where(is_missing, 0, column.numbers).astype(np.intp)
        other_labels = column.values[column.values != -1]
        # The labels -1 and 1 alone are two classes.
        can_be_noise = len(other_labels) and other_labels.min() >= 0 and (other_labels != 1).any()
        is_noise = (column.numbers == -1) & bool(can_be_noise)
        label_names = None
        notes: list[str] = []
    else:
        if not is_numeric:  # Among words, a sign is a label too.
            is_missing = is_missing & ~column.match("^[-–—.]$")
        cells, codes = column.factorized
        counts = np.bincount(codes[~is_missing], minlength=len(cells))
        spellings, notes = _merge_spellings(cells.to_pylist(), counts, options.match_case)
        label_names = np.array(spellings, dtype=object)
        is_noise = np.array([name.casefold() in _NOISE_LABELS for name in spellings])[codes]
        is_noise &= len(set(spellings)) > 2
    if options.noise_label is not None:
        label = options.noise_label.strip().replace("−", "-")
        is_noise = to_numpy(pc.equal(pc.utf8_lower(column.cells), label.lower()))
        is_noise |= column.numbers == parse_numbers(pa.array([label]), ".")[0]
        is_missing = is_missing & ~is_noise
    elif is_noise.any() and options.noise is None:
        raise AmbiguityError(
            f"{format_count(is_noise.sum(), 'row')} of column {column.title} with the label"
            f" {column.cells[is_noise.argmax()]} may be noise, as DBSCAN marks it.",
            Interpretation("Leave the noise out", noise="omit"),
            Interpretation("It is a cluster", noise="cluster"),
        )
    is_noise &= options.noise != "cluster"
    return Labels(codes, label_names, is_missing, is_noise, tuple(notes))


def _find_na_labels(column: Column, na_is_label: bool | None) -> Mask:
    """Return the rows in which a word for a missing value is a label."""
    is_label = np.zeros_like(column.is_missing)
    for word, (peer_pattern, min_fraction) in _NA_LOOKALIKES.items():
        has_word = column.match(f"^{word}$")
        is_peer = column.match(f"^{peer_pattern}$") & ~column.is_missing
        fits_peers = 2 * is_peer.sum() > np.count_nonzero(~column.is_missing)
        if na_is_label is None and fits_peers and has_word.mean() > min_fraction:
            raise AmbiguityError(
                f"In {format_count(has_word.sum(), 'row')} of column {column.title}, {word} may be"
                f" a label like {column.cells[is_peer.argmax()]}, or a missing value.",
                Interpretation("Those rows have no label", na_label=False),
                Interpretation(f"{word} is a label", na_label=True),
            )
        is_label |= has_word & bool(na_is_label)
    return is_label


def _merge_spellings(
    cells: list[str], counts: IntArray, match_case: bool | None
) -> tuple[list[str], list[str]]:
    """Map each cell to the most common spelling of its label. Return those, and any note."""

    def fold_case(label: str) -> str:
        if match_case or (len(label) < 2 and match_case is None):  # Single letters stay distinct.
            return label
        return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")

    spellings = [unicodedata.normalize("NFC", clean_text(cell)) for cell in cells]
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for spelling, count in zip(spellings, counts.tolist(), strict=True):
        groups[fold_case(spelling)][spelling] += count
    for key, group in groups.items():
        usual_count = max(group.values())
        other_count = group.total() - usual_count
        is_typo = len(key) > 2 and other_count <= max(1, usual_count / 10)
        if other_count and not is_typo and match_case is None:
            variants = [f"{name} ({format_count(count, 'row')})" for name, count in group.items()]
            raise AmbiguityError(
                f"The labels {format_list(variants, 4)} differ only in letter case or spelling.",
                Interpretation("They are different labels", match_case=True),
                Interpretation("They are one label", match_case=False),
            )
    merged = [groups[fold_case(spelling)].most_common(1)[0][0] for spelling in spellings]
    changes = [f"{old} as {new}" for old, new in zip(spellings, merged, strict=True) if old != new]
    note = f"Labels that differ only in case or spelling count as one: {format_list(changes)}."
    return merged, [note] if changes else []
