"""The contract between Python and `papers/figure.js`."""

from typing import Annotated, Any, TypedDict

from pydantic import Field

from wgk.plots.style import Figure
from wgk.ui.messages.headline import Headline
from wgk.ui.protocol import Component, Endpoint, Message

FIGURE_KEY = "figure"
_MAX_COORDINATE = 1e6

type _Coordinate = Annotated[float, Field(ge=-_MAX_COORDINATE, le=_MAX_COORDINATE)]


class FigureHandle(TypedDict):
    """A draggable point. `radius` is that of its drag area, in scene units."""

    name: str
    color: str
    position: list[float]
    radius: float


class ComparedNumber(TypedDict):
    """One side of a comparison. `fill` is the length of its bar, from 0 to 1."""

    label: str
    value: float | None
    text: str
    fill: float


class FigureComparison(TypedDict):
    """Two numbers, and whether the relation in `title` holds between them here."""

    title: str
    holds: bool
    numbers: list[ComparedNumber]


class FigureContent(TypedDict):
    """What a figure shows in one state."""

    figure: Figure
    handles: list[FigureHandle]
    headline: Headline
    comparisons: list[FigureComparison]


class PaperFigureProps(FigureContent):
    token: str
    state: str
    caption: str
    height: str


class HandleDragMessage(Message):
    """A handle's new position, and the encoded state that the drag has reached so far."""

    state: str
    handle: Annotated[int, Field(ge=0)]
    position: tuple[_Coordinate, _Coordinate]


class HandleDragResponse(TypedDict):
    """Props that override those of components during the drag, by component key."""

    views: dict[str, dict[str, Any]]


PAPER_FIGURE = Component[PaperFigureProps, HandleDragMessage]("papers/figure")
DRAG_HANDLE = Endpoint[HandleDragMessage, HandleDragResponse]("drag_handle")
