"""The contract between Python and `move/cluster_tools.js`: edit operations and their controls.

An operation states its result absolutely, so applying it twice is harmless, and a gesture can
continue across the rerun that commits the one before it.
"""

from typing import Annotated, Literal, TypedDict

from pydantic import Field

from wgk.plots.style import Trace
from wgk.scenes.records import BoundedFloat
from wgk.ui.protocol import Message

_Index = Annotated[int, Field(ge=0)]
_Position = Annotated[list[BoundedFloat], Field(min_length=2, max_length=3)]  # Figure coordinates.
_ViewBasis = Annotated[list[_Position], Field(min_length=2, max_length=2)]  # Right, then up.
_PositiveFloat = Annotated[float, Field(gt=0, le=1e100)]


class SliderOperation(Message):
    """Set a cluster's number of points, radius or stretch."""

    kind: Literal["size", "radius", "stretch"]
    cluster: _Index
    value: _PositiveFloat


class ShapeOperation(Message):
    """Redraw a cluster in a shape. "" restores its original points."""

    kind: Literal["shape"]
    cluster: _Index
    shape: str


class ClusterOperation(Message):
    """Add a cluster, or duplicate or delete `cluster`."""

    kind: Literal["add_cluster", "duplicate_cluster", "delete_cluster"]
    cluster: _Index


class PointOperation(Message):
    """Change the displayed point `index` of a cluster, or add a point to the cluster."""

    kind: Literal["move_point", "delete_point", "add_point"]
    cluster: _Index
    index: _Index = 0
    position: _Position
    view: _ViewBasis


class StrokeOperation(Message):
    """Apply a stroke of the brush."""

    kind: Literal["paint", "erase"]
    cluster: _Index
    stroke: Annotated[list[_Position], Field(min_length=1, max_length=2000)]
    radius: _PositiveFloat
    view: _ViewBasis


type EditOperation = (
    SliderOperation | ShapeOperation | ClusterOperation | PointOperation | StrokeOperation
)


class EditClusterEvent(Message):
    """A gesture that edits a cluster has ended."""

    action: Literal["edit_cluster"]
    token: str
    operation: EditOperation


class SetBaselineEvent(Message):
    """The user has pinned the scene as the baseline, or unpinned it."""

    action: Literal["set_baseline"]
    token: str
    is_pinned: bool


class SliderState(TypedDict):
    """The value and the range of one slider. A typed value may reach `input_max`."""

    value: float
    min: float
    max: float
    input_max: float
    step: float
    is_disabled: bool


class ClusterControls(TypedDict):
    """The controls of one cluster."""

    sliders: dict[str, SliderState]  # By the `kind` of `SliderOperation`.
    shape: str
    shape_titles: dict[str, str]
    note: str  # Why Points is off, or where its points come from if that is only an estimate.


class EditingProps(TypedDict):
    """The controls of every cluster, by code."""

    clusters: list[ClusterControls]
    has_exact_balls: bool  # Whether the canvas shows true radii, so that a rim can be dragged.
    can_paint: bool


class BaselineProps(TypedDict):
    """The ghost of the pinned scene, and the sentence that describes it on a slide."""

    traces: list[Trace]
    bounds: list[list[float]]
    caption: str
