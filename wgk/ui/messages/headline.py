"""The data shown by a headline component."""

from typing import Literal, NotRequired, TypedDict

from wgk.analysis.guarantees import GuaranteeLevel

# Selects a status colour. "open" is neutral: nothing has been decided either way.
type Severity = Literal["holds", "caution", "fails", "open"]


class Headline(TypedDict):
    """A short result and one sentence of detail.

    A verdict on a clustering also has its `guarantee` level, which becomes the `data-guarantee`
    attribute, and sets `is_improvable` if a clustering with lower inertia was found.
    If the text prompts the user, `slide_text` has the title and detail that a slide shows instead.
    """

    title: str
    detail: str
    severity: Severity
    guarantee: NotRequired[GuaranteeLevel]
    is_improvable: NotRequired[bool]
    slide_text: NotRequired[list[str]]


def append_prompt(headline: Headline, prompt: str) -> Headline:
    """Return `headline` with `prompt` after its detail on screen, but not on a slide."""
    title, detail = headline["title"], headline["detail"]
    return {**headline, "detail": f"{detail} {prompt}", "slide_text": [title, detail]}
