"""Conversion of results to text rows, HTML and JSON values. A table's first row is its header."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import Any

import numpy as np

from wgk.certification.verdict import Verdict
from wgk.core.clustering import Clustering


def format_verdict_rows(verdicts: Mapping[str, Verdict]) -> Iterator[list[str]]:
    """Yield the header, then one row per verdict. An inapplicable criterion's row is shorter."""
    yield ["criterion", "holds", "value", "threshold", "margin"]
    for name, verdict in verdicts.items():
        if verdict.holds is None:
            yield [name, "n/a", str(verdict.reason)]
        else:
            yield [
                name,
                "yes" if verdict.holds else "no",
                f"{verdict.value:.6g}",
                f"{verdict.threshold:.6g}",
                f"{verdict.margin:+.1%}",
            ]


def format_html(
    caption_lines: Iterable[str], rows: Iterable[list[str]], collapsed_title: str | None = None
) -> str:
    """Return a caption above a table, all escaped. The last cell of a short row spans the rest.

    With `collapsed_title`, the table is folded away under that title.
    """
    header, *body = ([escape(cell) for cell in row] for row in rows)
    html_rows = ["".join(f"<th>{cell}</th>" for cell in header)]
    for *leading_cells, last_cell in body:
        leading_html = "".join(f"<td>{cell}</td>" for cell in leading_cells)
        column_span = len(header) - len(leading_cells)
        html_rows.append(f'{leading_html}<td colspan="{column_span}">{last_cell}</td>')
    caption = "<br>".join(map(escape, caption_lines))
    table = f"<table>{''.join(f'<tr>{row}</tr>' for row in html_rows)}</table>"
    if collapsed_title:
        table = f"<details><summary>{escape(collapsed_title)}</summary>{table}</details>"
    return f"<p>{caption}</p>{table}"


def compute_data_hash(data: Clustering) -> str:
    """Return the SHA-256 of the shape and the little-endian float64 values, in row order."""
    kind, values = (
        ("points", data.points) if data.distances is None else ("distances", data.distances)
    )
    assert values is not None
    digest = hashlib.sha256(f"{kind} {values.shape[0]} {values.shape[1]}\n".encode())
    digest.update(np.ascontiguousarray(values + 0.0, dtype="<f8").data)  # -0.0 + 0.0 is 0.0.
    return digest.hexdigest()


def serialize_verdict(verdict: Verdict) -> dict[str, Any]:
    """Return the fields of `verdict` as JSON values."""
    return {
        "holds": verdict.holds,
        "value": serialize_number(verdict.value),
        "threshold": serialize_number(verdict.threshold),
        "margin": serialize_number(verdict.margin),
        "pair": verdict.pair and [str(label) for label in verdict.pair],
        "reason": verdict.reason,
    }


def serialize_number(number: float | None) -> float | None:
    """Return `number`, or None if it is not finite, which JSON cannot represent."""
    return number if number is not None and math.isfinite(number) else None


def serialize_arrays(value: Any) -> Any:
    """Return a copy of nested mappings and lists, with every NumPy array converted to a list."""
    if isinstance(value, Mapping):
        return {name: serialize_arrays(item) for name, item in value.items()}
    if isinstance(value, list):
        return [serialize_arrays(item) for item in value]
    return np.array(value).tolist()
