"""Goals and text templates, both of which refer to facts by name."""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from wgk.core.errors import InputError
from wgk.core.formatting import round_ratio
from wgk.lessons.facts import FACTS, Fact, Facts

# The lookahead skips the @ of an e-mail address: one between a word and a dotted domain name.
_PLACEHOLDER = re.compile(r"(?!(?<=\w)@[\w-]+\.\w)@([a-z][a-z0-9_]*)")
# From this ratio on, the criteria table is coarser than a lesson's text, whose rounding applies.
_MAX_TABLE_RATIO = 100


def _check_fact_names(names: Iterable[str]) -> None:
    for name in names:
        if name not in FACTS:
            raise InputError(f"there is no fact named {name!r}")


def _validate_fact_name(name: str) -> str:
    _check_fact_names([name])
    return name


def _validate_template(template: str) -> str:
    _check_fact_names(_PLACEHOLDER.findall(template))
    return template


def _parse_expectation(value: object) -> object:
    """Convert a number to the interval that holds it alone, and reject unsupported types."""
    match value:
        case bool() | str() | [_, _]:
            return value
        case int() | float():
            return value, value
    raise InputError(f"expected true, false, a word, a number or [low, high], got {value!r}")


# A pair is a closed interval.
Expectation = Annotated[bool | str | tuple[float, float], BeforeValidator(_parse_expectation)]


def _validate_goal(goal: dict[str, Expectation]) -> dict[str, Expectation]:
    _check_fact_names(goal)
    return goal


FactName = Annotated[str, AfterValidator(_validate_fact_name)]
Template = Annotated[str, AfterValidator(_validate_template)]
Goal = Annotated[dict[str, Expectation], Field(min_length=1), AfterValidator(_validate_goal)]


def is_goal_met(goal: Goal, facts: Facts, *, allow_rounding: bool = False) -> bool:
    """Return whether every fact in `goal` has its expected value.

    With `allow_rounding`, a number also matches an interval if it does at display precision.
    """

    def matches_expectation(name: str, expected: Expectation) -> bool:
        value = facts[name]
        if not isinstance(expected, tuple):
            return value == expected
        if not isinstance(value, int | float):
            return False
        low, high = expected
        if low <= value <= high:
            return True
        return allow_rounding and low <= _round_for_display(name, value) <= high

    return all(matches_expectation(name, expected) for name, expected in goal.items())


def _round_for_display(name: str, value: float) -> float:
    """Round a separation ratio like the criteria table, and any other fact like `format_fact`."""
    if "_ratio" in name and value < _MAX_TABLE_RATIO:
        return round_ratio(value)
    return float(format(float(value), _get_format_spec(value)))


def _get_format_spec(value: float) -> str:
    """Return a spec for four significant digits, or for all integer digits if there are more."""
    return ".0f" if abs(value) >= 1000 else ".4g"


def format_fact(value: Fact) -> str:
    """Format the value of a fact for a lesson's text.

    Examples
    --------
    >>> format_fact(2 / 3), format_fact(12345.6), format_fact(None)
    ('0.6667', '12346', '?')
    """
    if isinstance(value, float):
        return format(value, _get_format_spec(value))
    return "?" if value is None else str(value)


def substitute_facts(template: str, facts: Facts) -> str:
    """Replace each `@name` in `template` with the formatted value of that fact."""
    return _PLACEHOLDER.sub(lambda match: format_fact(facts[match[1]]), template)


def sanitize_markdown(markdown: str) -> str:
    r"""Disable the Markdown constructs that make the browser send a request.

    An image becomes a link. A fenced block loses its language, which could make it a diagram.
    HTML needs no handling, because Streamlit renders it as text.

    Examples
    --------
    >>> sanitize_markdown("![a](b)\n```mermaid\nc\n```")
    '!\u2060[a](b)\n```\nc\n```'
    """
    return re.sub(r"(`{3,}|~{3,})[^\r\n]*", r"\1", markdown).replace("![", "!\u2060[")
