"""Props, events, requests and responses of the k-means playground."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict

from pydantic import Field

from wgk.core.limits import MAX_CLUSTERS, MAX_MAGNITUDE
from wgk.kmeans.initialization import Initialization
from wgk.plots.style import Figure, Trace
from wgk.ui.messages.headline import Headline
from wgk.ui.protocol import Component, Endpoint, Message
from wgk.ui.widgets.props import MAX_STROKE_POINTS

# Coordinates in the projection that the canvas shows.
Position = Annotated[
    list[Annotated[float, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]],
    Field(min_length=2, max_length=3),
]
type BrushTool = Literal["paint", "erase", "blank"]


class PlaygroundProps(TypedDict):
    """The props of ``kmeans/playground.js``. None of them reveals whether the run is optimal.

    Attributes
    ----------
    token : str
        Identifies the data set in requests and events.
    initialization : dict
        The scene's `Initialization`.
    resolved_initialization : dict
        The same with explicit centroids, to which `EditedCentroid.source_index` refers.
    centroids : list of position
        The initial centroids, projected.
    colors : list of str
        One for each centroid that may exist, so its length is the maximum k.
    figure, inertia_chart : Figure
        The animation of the run, and its inertia after each step.
    headlines : list of Headline
        One for each frame of `figure`.
    tools : list of BrushTool
    is_blank : bool
        Whether an empty canvas covers the scene.
    sheet_titles : dict of str to str
        The tabs of the side panel, by the value of the URL parameter ``sheet``.
    """

    token: str
    initialization: dict[str, Any]
    resolved_initialization: dict[str, Any]
    centroids: list[list[float]]
    colors: list[str]
    figure: Figure
    inertia_chart: Figure
    headlines: list[Headline]
    tools: list[BrushTool]
    is_blank: bool
    show_end: bool
    show_basin_map: bool
    show_headline: bool
    sheet_titles: dict[str, str]
    sheet: str
    caption: str
    height: str


class EditedCentroid(Message):
    """A centroid on the canvas. `source_index` is its index in the initialisation, unless new."""

    position: Position
    source_index: Annotated[int, Field(ge=0)] | None = None


class InitializationRequest(Message):
    """An initialisation, and its centroids after the user's edits (empty if there are none)."""

    initialization: Initialization
    centroids: Annotated[tuple[EditedCentroid, ...], Field(max_length=MAX_CLUSTERS)] = ()


class RunPreviewRequest(InitializationRequest):
    show_end: bool


class BasinMapRequest(InitializationRequest):
    centroid_index: Annotated[int, Field(ge=0)]
    corners: tuple[Position, Position]


class VoronoiCellsRequest(Message):
    positions: Annotated[list[Position], Field(min_length=1, max_length=MAX_CLUSTERS)]


class ClusteringCard(TypedDict):
    """A thumbnail under the chart.

    A click replays the run from `seed_rows`, or else shows `traces`, or else the current run.
    `color` ties the card to the chart's markers.
    """

    title: str
    detail: str
    image: str
    color: NotRequired[str]
    seed_rows: NotRequired[list[int]]
    traces: NotRequired[list[Trace]]


class RunTracesResponse(TypedDict):
    traces: list[Trace]


class RunPreviewResponse(RunTracesResponse):
    headline: Headline


class SheetResponse(TypedDict):
    """The content of one tab of the side panel. A slide has `note`, but not `prompt`."""

    chart: Figure
    cards: list[ClusteringCard]
    note: str
    prompt: NotRequired[str]


class RunVerdictResponse(SheetResponse):
    """`is_final` is False if more effort could still prove the best clustering optimal."""

    headline: Headline
    is_final: bool


class SelectSheetEvent(Message):
    type: Literal["select_sheet"]
    sheet: str


class ClearCanvasEvent(Message):
    type: Literal["clear_canvas"]


class SetKEvent(Message):
    type: Literal["set_k"]
    token: str
    k: Annotated[int, Field(ge=1, le=MAX_CLUSTERS)]


class SetInitializationEvent(InitializationRequest):
    type: Literal["set_initialization"]
    token: str


class BrushEvent(Message):
    """A stroke and its radius in scene units. The tool "blank" paints on an empty canvas."""

    type: Literal["brush"]
    token: str
    tool: BrushTool
    stroke: Annotated[list[Position], Field(min_length=1, max_length=MAX_STROKE_POINTS)]
    radius: Annotated[float, Field(gt=0)]


type PlaygroundEvent = Annotated[
    SelectSheetEvent | ClearCanvasEvent | SetKEvent | SetInitializationEvent | BrushEvent,
    Field(discriminator="type"),
]

PLAYGROUND = Component[PlaygroundProps, PlaygroundEvent]("kmeans/playground")
VORONOI_CELLS = Endpoint[VoronoiCellsRequest, RunTracesResponse]("voronoi_cells", "inline")
RUN_PREVIEW = Endpoint[RunPreviewRequest, RunPreviewResponse]("run_preview", "interactive")
RUN_VERDICT = Endpoint[InitializationRequest, RunVerdictResponse]("run_verdict", "background")
RUN_PROOF = Endpoint[InitializationRequest, RunVerdictResponse]("run_proof", "idle")
BASIN_MAP = Endpoint[BasinMapRequest, RunTracesResponse]("basin_map", "idle")
RESTARTS = Endpoint[InitializationRequest, SheetResponse]("restarts", "background")
ELBOW = Endpoint[InitializationRequest, SheetResponse]("elbow", "background")
