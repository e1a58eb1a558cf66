"""The data that a standalone file carries for `standalone/main.js`, and Share's export button."""

from typing import Annotated, Any, Literal, TypedDict

from pydantic import Field

from wgk.ui.protocol import Component, Message

type JsonObject = dict[str, Any]


class PositionGrid(TypedDict):
    """The positions ``origin + column * steps[0] + row * steps[1]``, listed row by row.

    `columns` and `rows` are inclusive ranges, which contain 0. The steps are orthogonal.
    """

    origin: list[float]
    steps: list[list[float]]
    columns: list[int]
    rows: list[int]


class SizedResponse(TypedDict):
    """The response for a canvas of about `size` pixels."""

    size: list[float]
    response: JsonObject


class ClusterLookup(TypedDict):
    """The responses for each offset of the cluster `index`."""

    kind: Literal["cluster"]
    index: int
    grid: PositionGrid
    cells: list[JsonObject]  # Responses by endpoint name.
    profiles: list[JsonObject]
    profile_indices: list[int]  # Into `profiles`, for each cell.
    maps: list[SizedResponse]


class CentroidLookup(TypedDict):
    """The responses for each position of the initial centroid `index`."""

    kind: Literal["centroid"]
    index: int
    grid: PositionGrid
    cells: list[JsonObject]  # Responses by endpoint name, and the changed props under "props".


class HandleLookup(TypedDict):
    """The response for each position of the handle `index` in a figure of the Papers page."""

    kind: Literal["handle"]
    index: int
    grid: PositionGrid
    cells: list[JsonObject]


class SliderLookup(TypedDict):
    """The response for each value of the slider `name`."""

    kind: Literal["slider"]
    name: str
    values: list[float]
    responses: list[JsonObject]


type Lookup = ClusterLookup | CentroidLookup | HandleLookup | SliderLookup


class StandaloneData(TypedDict):
    """With no `lookup`, requests go to the function `wgkHandleRequest` if the window has one."""

    components: list[JsonObject]
    query: dict[str, str]
    lookup: Lookup | None


class ExportButtonProps(TypedDict):
    label: str


class ExportEvent(Message):
    """A click, with the browser's URL parameters, which include the selected cluster."""

    query: Annotated[dict[str, str], Field(max_length=100)]


EXPORT_BUTTON = Component[ExportButtonProps, ExportEvent]("standalone/export_button")
