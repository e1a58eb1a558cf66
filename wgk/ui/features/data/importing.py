"""Turning a file and its reading options into the scene.

The scene holds the table and its options. Only a source that is not the scene yet is kept here.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from wgk.analysis.evaluation import DatasetEvaluation, evaluate_dataset
from wgk.certification.model_selection import KChoice
from wgk.certification.optimum import find_initial_clustering
from wgk.certification.report import certify
from wgk.core.errors import InputError
from wgk.io.dataset import Dataset, filter_interpretations, read_dataset
from wgk.io.options import AmbiguityError, DataSource, InputFile
from wgk.io.readers.formats import read_grid
from wgk.io.readers.grid import Grid
from wgk.io.table import Table, build_table
from wgk.scenes.loading import create_dataset_scene
from wgk.scenes.scene import Scene
from wgk.scenes.storage import deserialize_scene, is_scene_file
from wgk.ui.state import params, store
from wgk.ui.state.navigation import LAUNCH_CONFIG
from wgk.ui.state.session import PersistentState
from wgk.ui.widgets.text import ComputationStoppedError, clear_stop_request, show_progress

_CLUSTERING_TASK = "Finding clusters"


@dataclass
class TableImport:
    """A source, and the stages of reading it that have succeeded.

    Attributes
    ----------
    source : DataSource
    base_scene : Scene
        The scene on screen when the import began. Any other scene cancels a pending import.
    awaits_labels : bool
        Whether the user has chosen a file of labels as the origin, but not uploaded it yet.
    error : InputError or None
        Why the next stage failed.
    """

    source: DataSource
    base_scene: Scene
    grid: Grid | None = None
    table: Table | None = None
    dataset: Dataset | None = None
    awaits_labels: bool = False
    error: InputError | None = None


def _create_launch_import() -> TableImport | None:
    """Return the import of the ambiguous file that ``--open`` was given, if any."""
    file = LAUNCH_CONFIG.ambiguous_file
    return TableImport(DataSource(file), LAUNCH_CONFIG.scene) if file else None


@dataclass
class _ImportState(PersistentState):
    pending: TableImport | None = field(default_factory=_create_launch_import)


@dataclass
class _KSelectionState:
    source: DataSource | None = None  # Without k, since the comparison covers every k.
    choice: KChoice | None = None


def get_pending_import() -> TableImport | None:
    """Return the import that has not become the scene, if any."""
    pending = store.get_feature_state(_ImportState).pending
    return pending if pending and pending.base_scene == store.get_scene() else None


def get_displayed_import() -> TableImport | None:
    """Return what the controls describe: the pending import, or else the scene's table."""
    scene = store.get_scene()
    if (pending := get_pending_import()) or not scene.dataset:
        return pending
    table = scene.dataset.table
    return TableImport(scene.dataset.source, scene, table.grid, table, scene.dataset)


def cancel_import() -> None:
    """Discard the pending import."""
    store.get_feature_state(_ImportState).pending = None


def import_file(file: InputFile) -> None:
    """Start importing a new file with default options."""
    start_import(DataSource(file))


def update_options(**changes: Any) -> None:
    """Read the displayed file again with these `ReadOptions` fields changed."""
    if displayed := get_displayed_import():
        options = displayed.source.options.replace(**changes)
        start_import(replace(displayed.source, options=options), displayed.awaits_labels)


def start_import(source: DataSource, awaits_labels: bool = False) -> None:
    """Make `source` the pending import, reusing the displayed table if it is unaffected."""
    pending = TableImport(source, store.get_scene(), awaits_labels=awaits_labels)
    displayed = get_displayed_import()
    if (
        displayed
        and displayed.source.file == source.file
        and displayed.source.options.gives_same_table(source.options)
    ):
        pending.grid = displayed.grid
        pending.table = displayed.table
    store.get_feature_state(_ImportState).pending = pending
    clear_stop_request(_CLUSTERING_TASK)


def run_pending_import() -> None:
    """Make the pending import the scene, or record the error that prevents it."""
    pending = get_pending_import()
    if pending is None:
        cancel_import()  # Frees an import that a change of scene has cancelled.
        return
    has_failed = pending.error and not isinstance(pending.error, ComputationStoppedError)
    if pending.awaits_labels or has_failed:
        return
    evaluation = None
    try:
        if is_scene_file(pending.source.file.data):
            scene = deserialize_scene(pending.source.file.data)
        else:
            with st.spinner("Reading…"):
                dataset = _read_stages(pending)
            evaluation = _find_clusters(dataset)
            scene = create_dataset_scene(dataset, evaluation.report.clustering)
    except InputError as error:
        error.__context__ = None  # Tracebacks would keep the parser's buffers alive.
        pending.error = error.with_traceback(None)
        return
    cancel_import()
    store.update_scene(lambda: scene)
    k_choice = evaluation.selection.choice if evaluation and evaluation.selection else None
    shows_elbow_plot = k_choice or store.get_param(params.DATA_VIEW) == "k"
    store.set_params(check="", look="k" if shows_elbow_plot else "yours")
    if evaluation:
        store.get_cached("report", lambda: evaluation.report)
    if k_choice:
        store_k_selection(pending.source, k_choice)


def _find_clusters(dataset: Dataset) -> DatasetEvaluation:
    """Return the clustering to show. For a given k the page runs the solver, so Stop keeps it."""
    if k := dataset.source.options.k:
        with st.spinner(f"{_CLUSTERING_TASK}…"):
            return DatasetEvaluation(certify(find_initial_clustering(dataset.clustering, k)))
    with show_progress(_CLUSTERING_TASK) as report_progress:
        return evaluate_dataset(dataset, progress=report_progress)


def adopt_best_found() -> None:
    """Give an unlabelled table the best clustering so far. It is the same step for Undo."""
    scene = store.get_scene()
    report = store.get_report()
    if not scene.dataset or scene.dataset.label_column or scene.edits or not report.reached.cheaper:
        return
    session = store.get_session()
    stopped_tasks = session.stopped_tasks
    best_report = report.transfer_to_best()
    best_scene = create_dataset_scene(scene.dataset, best_report.clustering)
    session.set_scene(best_scene.with_kmeans(scene.kmeans))
    session.stopped_tasks = stopped_tasks
    store.get_cached("report", lambda: best_report)


def _read_stages(pending: TableImport) -> Dataset:
    """Read the data set, keeping each stage so that the preview can show it after a failure."""
    source = pending.source
    try:
        pending.grid = pending.grid or read_grid(source.file.data, source.options)
        pending.table = pending.table or build_table(pending.grid, source.options)
        pending.dataset = pending.dataset or read_dataset(source, pending.table)
    except AmbiguityError as error:
        raise filter_interpretations(error, source) from None
    return pending.dataset


def _remove_k(source: DataSource) -> DataSource:
    return replace(source, options=source.options.replace(k=None, no_labels=False))


def store_k_selection(source: DataSource, choice: KChoice) -> None:
    """Keep the comparison of all k, so that it survives a change of k."""
    state = store.get_feature_state(_KSelectionState)
    state.source = _remove_k(source)
    state.choice = choice


def get_stored_k_selection(source: DataSource) -> KChoice | None:
    """Return the stored comparison of all k, if it was made for `source`."""
    state = store.get_feature_state(_KSelectionState)
    return state.choice if state.source == _remove_k(source) else None
