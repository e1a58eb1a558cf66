"""The citations of the two papers, and the statement of a claim with its status."""

import html
from typing import NamedTuple

from wgk.lessons.model import Claim
from wgk.ui.messages.glossary import format_with_terms


class Citation(NamedTuple):
    """A reference to a paper."""

    authors: str
    title: str
    venue: str
    url: str


CITATIONS = {
    "Cluster Shape": Citation(
        "Kłopotek, Wierzchoń and Kłopotek",
        "k-means Cluster Shape Implications",
        "AIAI 2020",
        "https://doi.org/10.1007/978-3-030-49161-1_10",
    ),
    "Wide Gap": Citation(
        "Kłopotek",
        "High-Dimensional Wide Gap k-Means Versus Clustering Axioms",
        "2022",
        "https://arxiv.org/abs/2211.17036",
    ),
}
# The symbol, label and severity of each status.
_STATUSES = {
    "definition": ("•", "Definition", "open"),
    "holds": ("✓", "Holds", "holds"),
    "conditional": ("△", "Needs a condition", "caution"),
    "corrected": ("△", "Needs a correction", "caution"),
    "fails": ("✗", "Fails as printed", "fails"),
    "added": ("+", "Not in the paper: model-written proof", "open"),
}
STATUS_SYMBOLS = {status: symbol for status, (symbol, _, _) in _STATUSES.items()}


def format_statement_html(claim: Claim, *, is_brief: bool = False) -> str:
    """Format a claim's statement and status. If `is_brief`, name the paper and omit the note."""
    symbol, label, severity = _STATUSES[claim.status]
    heading = f"{claim.paper}, {claim.item}." if is_brief else f"{claim.item}: {claim.title}."
    note = ""
    if claim.note and not is_brief:
        note = f'<p class="wgk-text wgk-small">{format_with_terms(claim.note)}</p>'
    return (
        f'<div class="wgk-statement" data-severity="{severity}" data-status="{claim.status}">'
        f'<p class="wgk-text"><b>{html.escape(heading)}</b> {format_with_terms(claim.says)}'
        f' <span class="wgk-status">{symbol} {label}</span></p>{note}</div>'
    )
