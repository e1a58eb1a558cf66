"""Props and events of the components on the Axioms page."""

from typing import TypedDict

from wgk.ui.messages.headline import Severity
from wgk.ui.protocol import Component, Message


class SliderPlayerProps(TypedDict):
    """A Play button that moves the slider `slider_name` from `start` to `end`.

    It also plays whenever `autoplay_id` changes to a nonzero value.
    """

    slider_name: str
    start: float
    end: float
    autoplay_id: int


class ClaimItem(TypedDict):
    """A selectable claim or proof step. `mark` is a check mark, a cross or a step number."""

    name: str
    mark: str
    label: str
    severity: Severity | None


class ClaimGridLabels(TypedDict):
    rows: list[str]
    columns: list[str]


class ClaimDetails(TypedDict):
    """The text of the selected item. An empty `action_label` hides the button that replays it."""

    title: str
    statement: str
    evidence: str
    action_label: str
    severity: Severity | None


class ClaimPickerProps(TypedDict):
    """With `grid`, the items are table cells in row-major order. Otherwise they are a list."""

    heading: str
    items: list[ClaimItem]
    grid: ClaimGridLabels | None
    selected: str
    details: ClaimDetails


class ClaimSelectEvent(Message):
    name: str


SLIDER_PLAYER = Component[SliderPlayerProps, None]("components/slider_player")
CLAIM_PICKER = Component[ClaimPickerProps, ClaimSelectEvent]("axioms/claim_picker")
