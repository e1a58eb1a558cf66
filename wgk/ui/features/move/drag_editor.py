"""The canvas on which clusters are dragged, with the results panel beside it."""

from collections.abc import Sequence
from functools import partial

from wgk.analysis.guarantees import choose_initial_cluster
from wgk.certification.report import QUICK_EFFORT
from wgk.motion.constraints import Constraint
from wgk.ui.features.move.context import EditorContext
from wgk.ui.features.move.edit_props import EditClusterEvent, SetBaselineEvent
from wgk.ui.features.move.evaluation import build_evaluation
from wgk.ui.features.move.figure import (
    build_geometry,
    compute_camera_padding,
)
from wgk.ui.features.move.handlers import build_handlers
from wgk.ui.features.move.operations import apply_operation, build_editing_props
from wgk.ui.features.move.props import (
    DRAG_EDITOR,
    PANELS,
    AdoptImprovementEvent,
    CommitPosesEvent,
    DragEditorEvent,
    DragEditorProps,
)
from wgk.ui.messages.criteria import build_criterion_groups
from wgk.ui.state import store
from wgk.ui.widgets import controls
from wgk.ui.widgets.component import mount_component, register_handlers
from wgk.ui.widgets.props import STRETCH, format_scene_caption

# The canvas stores its camera in the URL parameter `camera` under this key only.
_COMPONENT_KEY = "board"


def render_drag_editor(
    height: str = STRETCH,
    *,
    constraint: Constraint | None = None,
    criterion: str | None = None,
    panels: Sequence[str] = PANELS,
    is_editable: bool = False,
    show_map: bool = True,
) -> None:
    """Render the editor for the current scene.

    The figure is sent unposed and the browser applies the poses, so a rerun that arrives during a
    drag cannot move a cluster back.

    Parameters
    ----------
    height : str
        A CSS length, or `STRETCH` to take the height that the rest of the page leaves.
    constraint : float or str, optional
        The ball gap or the criterion that a drag must keep.
    criterion : str, optional
        A criterion whose zone is mapped at first, with the table of criteria open.
    panels : sequence of str
        The members of `PANELS` to show. If it is empty, all are shown; other names are ignored.
    is_editable : bool
        Whether to offer editing in place and Pin baseline.
    show_map : bool, default=True
        Whether to draw the map behind the clusters.
    """
    scene = store.get_scene()
    unposed = scene.unposed_clustering
    dependency = (unposed, scene.baseline)
    context = store.get_cached_for(dependency, "editor_context", lambda: EditorContext(scene))
    token = register_handlers(_COMPONENT_KEY, context, build_handlers(context))
    initial_cluster = store.get_cached("initial_cluster", lambda: choose_initial_cluster(unposed))
    evaluation = store.get_cached(
        "editor_evaluation", lambda: build_evaluation(context, store.get_report(), initial_cluster)
    )
    editing = None
    if is_editable and unposed.dim:
        editing = store.get_cached(
            "editing", lambda: build_editing_props(scene, context.projection)
        )
    props = DragEditorProps(
        **build_geometry(context.projection, scene),
        token=token,
        base_id=context.base_id,
        editing=editing,
        baseline=context.baseline_props,
        caption=format_scene_caption(scene),
        height=height,
        camera_padding=compute_camera_padding(context.projection),
        is_rotatable=unposed.dim in (2, 3),
        initial_cluster=initial_cluster,
        evaluation=evaluation,
        criterion_groups=build_criterion_groups(),
        panels=[
            panel
            for panel in panels or PANELS
            if panel in PANELS and controls.is_panel_visible(panel)
        ],
        constraint=constraint,
        criterion=criterion,
        show_map=show_map,
    )
    mount_component(DRAG_EDITOR, _COMPONENT_KEY, props, partial(_handle_event, context, token))


def _handle_event(context: EditorContext, token: str, event: DragEditorEvent) -> None:
    """Apply an event to the scene, unless it refers to a scene that has since been replaced."""
    if event.token != token or store.get_scene().unposed_clustering is not context.clustering:
        return
    match event:
        # A drag that waited behind an edit is outdated if that edit added or deleted a cluster.
        case CommitPosesEvent(poses=poses) if len(poses) == context.clustering.k:
            store.update_scene(lambda: store.get_scene().with_poses(context.parse_poses(poses)))
        case AdoptImprovementEvent():
            adopt_better_clustering()
        case EditClusterEvent(operation=operation):
            store.update_scene(
                lambda: apply_operation(store.get_scene(), context.projection, operation)
            )
        case SetBaselineEvent(is_pinned=is_pinned):
            store.set_baseline(is_pinned)


def adopt_better_clustering() -> None:
    """Relabel the scene with the clustering of lower inertia, if the quick solver finds one."""
    if improvement := store.get_report().answer(QUICK_EFFORT).cheaper:
        store.update_scene(lambda: store.get_scene().with_labels_from(improvement))
