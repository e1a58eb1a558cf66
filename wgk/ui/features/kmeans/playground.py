"""The k-means playground: a canvas that plays a run, and a side panel that evaluates it."""

from functools import partial

from wgk.datasets.painting import can_paint
from wgk.plots.canvas.point_names import add_point_names
from wgk.plots.canvas.runs import build_run_figure, build_run_frames
from wgk.plots.charts.inertia import build_inertia_figure
from wgk.plots.style import get_cluster_color
from wgk.scenes.point_names import get_point_names
from wgk.ui.features.kmeans import props
from wgk.ui.features.kmeans.controls import redraw_centroids
from wgk.ui.features.kmeans.edits import (
    apply_brush,
    apply_explicit_initialization,
    get_max_centroids,
)
from wgk.ui.features.kmeans.handlers import PlaygroundHandlers
from wgk.ui.features.kmeans.messages import build_frame_headlines
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.component import mount_component, register_handlers, render_animation_button
from wgk.ui.widgets.props import STRETCH, format_scene_caption
from wgk.ui.widgets.text import compute_with_progress

_SHEET_TITLES = {"cost": "Inertia", "starts": "100 restarts", "elbow": "Elbow plot"}


def _get_handlers() -> PlaygroundHandlers:
    clustering = store.get_scene().clustering
    return store.get_cached_for(clustering, "playground", lambda: PlaygroundHandlers(clustering))


def render_playground(*, allow_painting: bool) -> None:
    """Show the canvas and its side panel. Without `allow_painting`, the points cannot change."""
    scene = store.get_scene()
    clustering = scene.clustering
    handlers = _get_handlers()
    projection = handlers.projection
    k = scene.kmeans.count_centroids(clustering)
    run = compute_with_progress(
        "run", "Running k-means", partial(handlers.run_kmeans, scene.kmeans)
    )
    frames = store.get_cached("run frames", lambda: build_run_frames(projection, run))
    tools: list[props.BrushTool] = []
    if allow_painting:
        tools = ["paint", "erase", "blank"] if can_paint(clustering) else ["blank"]
    token = register_handlers("playground", handlers, handlers.bind_endpoints())
    playground_props = props.PlaygroundProps(
        token=token,
        initialization=scene.kmeans.model_dump(),
        resolved_initialization=run.initialization.model_dump(),
        centroids=handlers.project_centroids(run.initialization).tolist(),
        colors=[get_cluster_color(code) for code in range(max(k, get_max_centroids(clustering)))],
        figure=store.get_cached(
            "run figure",
            lambda: add_point_names(
                build_run_figure(projection, run), projection, get_point_names(scene)
            ),
        ),
        inertia_chart=build_inertia_figure(frames),
        headlines=build_frame_headlines(clustering, run, frames, k),
        tools=tools,
        is_blank=allow_painting and store.get_param(params.BLANK),
        show_end=store.get_param(params.SHOW_END),
        show_basin_map=store.get_param(params.SHOW_MAP),
        show_headline=controls.is_panel_visible("verdict"),
        sheet_titles=_SHEET_TITLES if controls.is_panel_visible("margins") else {},
        sheet=store.get_param(params.SHEET),
        caption=format_scene_caption(scene),
        height=STRETCH,
    )
    on_event = partial(_handle_event, handlers, token)
    mount_component(props.PLAYGROUND, "run", playground_props, on_event)


def render_run_download() -> None:
    """Show the button that downloads the run as an HTML animation."""
    initialization = store.get_scene().kmeans
    handlers = _get_handlers()
    render_animation_button(
        lambda: build_run_figure(handlers.projection, handlers.run_kmeans(initialization)),
        "k-means.",
        "kmeans",
        type="tertiary",
    )


def _handle_event(handlers: PlaygroundHandlers, token: str, event: props.PlaygroundEvent) -> None:
    scene = store.get_scene()
    if event.type == "select_sheet":
        store.set_params(sheet=event.sheet)
    elif event.type == "clear_canvas":
        store.set_params(blank=True)
    elif event.token != token or scene.clustering is not handlers.clustering:
        return  # The event refers to points that have since been replaced.
    elif event.type == "brush":
        store.update_scene(lambda: apply_brush(scene, event))
    elif event.type == "set_k":
        redraw_centroids(k=event.k)
    else:
        store.update_scene(
            lambda: apply_explicit_initialization(scene, handlers.resolve_initialization(event))
        )
