"""Props and events of the components that several features share."""

from typing import Annotated, TypedDict

from pydantic import Field

from wgk.core.formatting import format_count
from wgk.plots.style import Figure
from wgk.scenes.scene import Scene
from wgk.ui.protocol import Component, Message

STRETCH = "stretch"  # As a height: take the room that the rest of the page leaves.
MAX_STROKE_POINTS = 2000


class ChartProps(TypedDict):
    """See `build_chart_props`."""

    figure: Figure
    caption: str
    description: str
    height: str


class CanvasProps(ChartProps):
    """See `build_canvas_props`."""

    title: str
    prompt: str
    view_title: str
    brush: bool
    autoplay: bool
    start_at_end: bool


class StrokeEvent(Message):
    """A brush stroke: positions in scene coordinates."""

    stroke: Annotated[list[tuple[float, ...]], Field(min_length=1, max_length=MAX_STROKE_POINTS)]


class GalleryCardProps(TypedDict):
    name: str
    title: str
    image: str
    description: str


class GalleryGroupProps(TypedDict):
    title: str
    cards: list[GalleryCardProps]


class GalleryProps(TypedDict):
    groups: list[GalleryGroupProps]
    selected: str | None
    compact: bool


class GallerySelectEvent(Message):
    name: str


class CopyLinkProps(TypedDict):
    """The component reads the browser's URL, and replaces its origin with that of `public_url`."""

    public_url: str | None


class UrlSyncProps(TypedDict):
    """The server's part of the URL, and the counters that decide how the browser writes it."""

    query: dict[str, str]
    page: str
    session_id: str
    route_change_count: int
    history_navigation_count: int
    is_restored: bool


class UrlSyncEvent(Message):
    """Asks for a rerun. With a `query`, it also restores a new session from the browser's URL."""

    query: dict[str, str] | None = None
    previous_session_id: str = ""


CANVAS = Component[CanvasProps, StrokeEvent]("components/viewer")
CHART = Component[ChartProps, None]("components/chart")
GALLERY = Component[GalleryProps, GallerySelectEvent]("components/gallery")
COPY_LINK = Component[CopyLinkProps, None]("components/copy_link")
URL_SYNC = Component[UrlSyncProps, UrlSyncEvent]("runtime/url_sync")


def format_scene_caption(scene: Scene) -> str:
    """Describe `scene` in one sentence.

    Examples
    --------
    >>> format_scene_caption(Scene())
    'Generated clusters: 36 points in 3 clusters.'
    """
    point_count = format_count(scene.clustering.n, "point")
    cluster_count = format_count(scene.clustering.k, "cluster")
    return f"{scene.title}: {point_count} in {cluster_count}."


def build_chart_props(
    figure: Figure,
    caption: str,
    scene: Scene | None,
    *,
    height: str = STRETCH,
    description: str = "",
) -> ChartProps:
    """Build the props of a Plotly chart.

    Parameters
    ----------
    figure : Figure
    caption : str
        What the figure shows. It is the accessible name, and the title of a saved slide.
    scene : Scene or None
        If given, its caption is appended to `description`.
    height : str, default="stretch"
        A CSS length, or "stretch".
    description : str, optional
        The text under the title of a saved slide.
    """
    if scene is not None:
        description = f"{description} {format_scene_caption(scene)}".lstrip()
    return ChartProps(figure=figure, caption=caption, description=description, height=height)


def build_canvas_props(
    figure: Figure,
    caption: str,
    scene: Scene | None,
    *,
    height: str = STRETCH,
    description: str = "",
    title: str = "",
    prompt: str = "",
    view_title: str = "",
    brush: bool = False,
    autoplay: bool = False,
    start_at_end: bool = False,
) -> CanvasProps:
    """Build the props of a canvas, which draws a figure and plays its frames.

    Parameters
    ----------
    figure, caption, scene, height, description
        As for `build_chart_props`.
    title : str, optional
        Shown on the canvas.
    prompt : str, optional
        Shown on a canvas that has no `title`, but not on a slide.
    view_title : str, optional
        The title of a slide that holds every figure on the page.
    brush : bool, default=False
        Whether a drag draws a stroke instead of moving the camera.
    autoplay : bool, default=False
        Whether a new animation plays at once.
    start_at_end : bool, default=False
        Whether a new animation opens on its last frame.
    """
    return {
        **build_chart_props(figure, caption, scene, height=height, description=description),
        "title": title,
        "prompt": prompt,
        "view_title": view_title,
        "brush": brush,
        "autoplay": autoplay,
        "start_at_end": start_at_end,
    }
