"""Markup for glossary terms. ``frontend/components/glossary.js`` shows their definitions."""

import html
import json
import re
from pathlib import Path

GLOSSARY_PATH = Path(__file__).parents[1] / "frontend" / "components" / "glossary.json"

_TERMS_BY_ALIAS: dict[str, str] = {
    alias.lower(): entry["term"]
    for entry in json.loads(GLOSSARY_PATH.read_text("utf-8"))
    for alias in (entry["term"], *entry["aliases"])
}
# Longest first, so that an alias wins over any other that is a prefix of it.
_ALIASES = "|".join(map(re.escape, sorted(_TERMS_BY_ALIAS, key=len, reverse=True)))
_TERM_PATTERN = re.compile(rf"(?<![\w-])({_ALIASES})(?![\w-])", re.IGNORECASE | re.ASCII)


def format_with_terms(text: str) -> str:
    """Escape `text` as HTML, and mark the first occurrence of each glossary term.

    Examples
    --------
    >>> format_with_terms("Inertia < inertia")
    '<span class="wgk-term" tabindex="0" data-term="inertia">Inertia</span> &lt; inertia'
    """
    marked_terms = set()
    fragments = []
    for index, fragment in enumerate(_TERM_PATTERN.split(text)):
        markup = html.escape(fragment)
        is_match = index % 2 == 1
        if is_match and (term := _TERMS_BY_ALIAS[fragment.lower()]) not in marked_terms:
            marked_terms.add(term)
            markup = f'<span class="wgk-term" tabindex="0" data-term="{term}">{markup}</span>'
        fragments.append(markup)
    return "".join(fragments)
