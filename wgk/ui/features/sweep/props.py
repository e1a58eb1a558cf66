"""Props, events and endpoints of the sweep explorer."""

from typing import Annotated, TypedDict

from pydantic import Field

from wgk.analysis.sweep import SweepParameter
from wgk.plots.style import Figure
from wgk.ui.messages.headline import Headline
from wgk.ui.protocol import Component, Endpoint, Message


class SweepMarker(Message):
    """A position on the diagram: a value of the parameter, and a centroid distance in radii."""

    at: Annotated[float, Field(gt=0)]
    distance: Annotated[float, Field(gt=0)]


class SweepMarkerEvent(SweepMarker):
    """The marker was released. With `opens_move`, its scene is also opened on Move."""

    opens_move: bool = False


class SweepParameterEvent(Message):
    vary: SweepParameter


class SweepPreview(TypedDict):
    """The scene at the marker, and its verdict."""

    figure: Figure
    caption: str
    headline: Headline


class SweepChoice(TypedDict):
    """A parameter to choose. `thumbnail` is a data URL, or None until its curves are computed."""

    name: SweepParameter
    title: str
    thumbnail: str | None


class SweepDiagram(TypedDict):
    """The results so far, and the verdict at the marker in the light of them."""

    figure: Figure
    caption: str
    choices: list[SweepChoice]
    headline: Headline
    is_complete: bool


class SweepExplorerProps(TypedDict):
    token: str
    title: str
    parameter_label: str
    vary: SweepParameter
    values: list[float]
    at: float
    distance: float
    diagram: SweepDiagram
    preview: SweepPreview
    can_open_move: bool
    height: str


SWEEP_EXPLORER = Component[SweepExplorerProps, SweepMarkerEvent | SweepParameterEvent](
    "sweep/explorer"
)
PREVIEW_MARKER = Endpoint[SweepMarker, SweepPreview]("sweep_preview", "interactive")
ADVANCE_SWEEP = Endpoint[SweepMarker, SweepDiagram]("sweep_advance", "idle")
