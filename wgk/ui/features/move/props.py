"""The contract between Python and `move/drag_editor.js`: props, events and endpoints.

Every request carries the poses of all clusters, so the server keeps only the unposed clustering.
"""

from typing import Annotated, Literal, NotRequired, TypedDict

from pydantic import Field

from wgk.plots.style import Figure, Trace
from wgk.ui.features.move.edit_props import (
    BaselineProps,
    EditClusterEvent,
    EditingProps,
    EditOperation,
    SetBaselineEvent,
)
from wgk.ui.messages.criteria import CriteriaResults, CriterionGroup, CriterionState
from wgk.ui.messages.headline import Headline
from wgk.ui.messages.readings import Reading
from wgk.ui.protocol import Component, Endpoint, Matrix, Message

# The parts of the results panel that presentation mode and lessons can show or hide.
PANELS = ("verdict", "margins", "seeding", "membership", "drag")

_Pixels = Annotated[float, Field(ge=1, le=20_000)]
_CanvasSize = Annotated[list[_Pixels], Field(min_length=2, max_length=2)]
_Disc = Annotated[list[float], Field(min_length=3, max_length=3)]
_FigureVector = Annotated[list[float], Field(min_length=2, max_length=3)]
_PlaneBasis = Annotated[list[_FigureVector], Field(min_length=2, max_length=2)]


class ClusterPose(Message):
    """A `Pose` as JSON, in the dimensions of the data."""

    offset: list[float]
    rotation: list[list[float]] | None = None


class PoseProps(TypedDict):
    """A `Pose` as sent to the browser."""

    offset: list[float]
    rotation: Matrix | None


class ClusterHandle(TypedDict):
    """An unposed cluster's bounding ball, in figure coordinates."""

    name: str
    color: str
    center: list[float]
    radius: float


class EditorGeometry(TypedDict):
    """The unposed figure, and the poses that the browser applies to it."""

    figure: Figure
    clusters: list[ClusterHandle]  # Empty for a distance matrix, which cannot be dragged.
    poses: list[PoseProps]
    projection_axes: Matrix  # Shape (data dim, figure dim).


class PosedRequest(Message):
    """The pose of each cluster, by code, and the code of the selected cluster."""

    poses: list[ClusterPose]
    cluster: Annotated[int, Field(ge=0)] = 0
    operation: EditOperation | None = None  # An edit in progress, applied after the poses.


class EvaluationRequest(PosedRequest):
    """Poses to evaluate, after any steering.

    If `constraint`, `target` and `plane` are given, the selected cluster first moves toward
    `target` within `plane`, as far as `constraint` allows and by at most `max_step_length`.
    """

    constraint: float | str | None = None
    target: ClusterPose | None = None
    plane: _PlaneBasis | None = None
    max_step_length: Annotated[float, Field(gt=0)] | None = None
    includes_table: bool = True  # Whether the response must have `criteria`.


class ChartReading(TypedDict):
    """A point on a chart's cursor, its label, and the color of its curve."""

    value: float
    text: str
    color: str


class NeighborDistance(TypedDict):
    """The position of the charts' cursor, and the title of their shared axis."""

    neighbor: int
    distance: float
    title: str


class Evaluation(TypedDict):
    """Everything that is fast enough to compute on each pointer move."""

    cluster: int
    headline: Headline
    criterion_states: dict[str, CriterionState]
    criteria: NotRequired[CriteriaResults]  # The text of the table, if it was requested.
    criteria_tally: str
    ratios: list[ChartReading]
    membership: Reading
    nearest: NeighborDistance | None
    traces: list[Trace]
    path: NotRequired[list[PoseProps]]  # The poses reached, if the request had a constraint.
    preview: NotRequired[EditorGeometry]  # The edited clusters, if the request had an operation.


class OptimalityResponse(TypedDict):
    """The final verdict after a release: that of the solver, and the result of running k-means."""

    headline: Headline
    membership_note: str
    criteria_csv: str


class ProfileResponse(TypedDict):
    """The charts for `cluster` approaching `neighbor`, by their `data-view` attribute."""

    cluster: int
    neighbor: int
    figures: dict[str, Figure]


class RegionMapRequest(PosedRequest):
    """The canvas to map. Each vector translates the selected cluster, in figure coordinates."""

    constraint: float | str | None = None  # None maps the guarantee levels.
    origin: _FigureVector  # To the top left corner of the canvas.
    basis: _PlaneBasis  # One pixel right, and one pixel down.
    size: _CanvasSize
    cluster_discs: list[_Disc]  # (x, y, radius) in pixels.
    text_scale: Annotated[float, Field(ge=0.5, le=4)] = 1


class RegionMapResponse(TypedDict):
    """The background traces of the canvas, and the caption below it."""

    traces: list[Trace]
    caption: str


class DragPathRequest(PosedRequest):
    """The offsets through which the cluster passed, and the constraint whose margin to plot."""

    path: Annotated[list[list[float]], Field(min_length=1, max_length=5000)]
    constraint: float | str | None = None


class DragPathResponse(TypedDict):
    """Whether the drag was a motion-transform, and the chart of its margins."""

    text: str
    figure: Figure


class DragKeyframe(PosedRequest):
    """The poses in one frame of an animation."""

    is_released: bool = False


class DragAnimationRequest(Message):
    """The frames of an animation of the user's drags."""

    keyframes: Annotated[list[DragKeyframe], Field(min_length=1, max_length=200)]


class DragFrame(TypedDict):
    """The overlay traces and the Plotly title of one frame."""

    traces: list[Trace]
    title: Figure


class DragAnimationResponse(TypedDict):
    """One frame per keyframe, and the Plotly layout of the player."""

    frames: list[DragFrame]
    layout: Figure


class DragEditorProps(EditorGeometry):
    """The scene's geometry, its evaluation, and the controls that edit it."""

    token: str
    base_id: int  # Equal for scenes that differ only by drags, edits in place and the baseline.
    editing: EditingProps | None  # None hides the controls.
    baseline: BaselineProps | None
    caption: str
    height: str
    camera_padding: float  # Radii around each centroid that the camera includes.
    is_rotatable: bool
    initial_cluster: int
    evaluation: Evaluation
    criterion_groups: list[CriterionGroup]
    panels: list[str]
    show_map: bool
    constraint: float | str | None
    criterion: str | None


class CommitPosesEvent(Message):
    """A drag has ended with these poses."""

    action: Literal["commit_poses"]
    token: str
    poses: list[ClusterPose]


class AdoptImprovementEvent(Message):
    """The user has asked for the clustering with lower inertia."""

    action: Literal["adopt_improvement"]
    token: str


type DragEditorEvent = (
    CommitPosesEvent | AdoptImprovementEvent | EditClusterEvent | SetBaselineEvent
)

DRAG_EDITOR = Component[DragEditorProps, DragEditorEvent]("move/drag_editor")

EVALUATE_POSES = Endpoint[EvaluationRequest, Evaluation]("evaluate_poses", "interactive")
SEEDING_PROBABILITY = Endpoint[PosedRequest, Reading]("seeding_probability", "background")
CHECK_OPTIMALITY = Endpoint[PosedRequest, OptimalityResponse]("check_optimality", "idle")
DISTANCE_PROFILE = Endpoint[PosedRequest, ProfileResponse]("distance_profile", "idle")
REGION_MAP = Endpoint[RegionMapRequest, RegionMapResponse]("region_map", "background")
DRAG_PATH = Endpoint[DragPathRequest, DragPathResponse]("drag_path", "idle")
DRAG_ANIMATION = Endpoint[DragAnimationRequest, DragAnimationResponse](
    "drag_animation", "background"
)
