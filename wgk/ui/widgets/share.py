"""The Share menu: link, scene file, data downloads and presentation mode."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import PurePath

import streamlit as st

from wgk.certification.report import Report, certify
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.io.export import format_clustering_csv, format_json
from wgk.io.options import InputFile
from wgk.scenes.scene import Scene, UserData
from wgk.scenes.storage import deserialize_scene, encode_link, serialize_scene
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.component import mount_component
from wgk.ui.widgets.file_input import render_file_input
from wgk.ui.widgets.join_banner import list_public_urls
from wgk.ui.widgets.props import COPY_LINK
from wgk.ui.widgets.text import render_text

_PANEL_TITLES = {
    "verdict": "The verdict",
    "margins": "Criteria",
    "seeding": "Seeding",
    "membership": "Membership",
    "drag": "The last drag",
    "controls": "Controls",
}


@dataclass
class ShareState:
    """The shell supplies `render_export`, because an export runs the pages that use this menu."""

    render_export: Callable[[], None] | None = None


def render_share_menu(panels: Collection[str], exports_best: bool) -> None:
    """Show the contents of the menu. See `render_header` for the parameters."""
    scene = store.get_scene()
    try:
        encode_link(scene)
    except InputError as error:
        message = f"{error} Save it as a file instead."
        if scene.dataset:
            message += " The file holds your whole table, including the unused columns."
        render_text(message, "small")
    else:
        public_url = next(iter(list_public_urls()), None)
        mount_component(COPY_LINK, "link", {"public_url": public_url})
        if public_url is None:
            render_text("This link opens wherever wgk runs on the same port.", "small")
    with st.container(horizontal=True):
        _render_download_button(
            "Save scene", lambda: serialize_scene(scene), "scene.wgk.json", "share"
        )
        render_download_buttons("share", exports_best=exports_best)
    if render_export := store.get_feature_state(ShareState).render_export:
        render_export()
    render_file_input("Open a scene file", "scene-file", open_scene_file)
    if store.get_session().step is None:
        _render_panel_selector(panels)
    st.button(
        "Present", on_click=lambda: store.set_params(present=True), icon=":material/slideshow:"
    )


def _render_panel_selector(panels: Collection[str]) -> None:
    """Offer the panels of this view, and preserve the selection of those that it lacks."""
    titles = {name: title for name, title in _PANEL_TITLES.items() if name in (*panels, "controls")}
    if "margins" in panels and "membership" not in panels:
        titles["margins"] = "Charts and tables"
    selected_panels = store.get_param(params.PANELS)
    other_panels = [name for name in selected_panels if name not in titles]

    def set_panels(selection: list[str]) -> None:
        store.set_params(show=[name for name in _PANEL_TITLES if name in other_panels + selection])

    controls.render_bound_widget(
        st.pills,
        "Presentation mode shows the canvas and",
        params.PANELS.name,
        [name for name in selected_panels if name in titles],
        set_panels,
        options=list(titles),
        format_func=titles.get,
        selection_mode="multi",
    )


def render_download_buttons(key_prefix: str = "page", *, exports_best: bool = False) -> None:
    """Show the CSV and Certificate buttons.

    With `exports_best`, they export the lowest-inertia clustering found instead of the scene's.
    """
    scene = store.get_scene()
    report = store.get_report()
    file_name = "scene.csv"
    help_text = None
    if scene.dataset and scene.has_original_points:
        file_name = f"{PurePath(scene.dataset.source.file.name).stem}-labelled.csv"
        help_text = "Your own table, with these clusters in a last column."
    _render_download_button(
        "CSV",
        lambda: _export_csv(scene, report.reached.best if exports_best else scene.clustering),
        file_name,
        key_prefix,
        help_text,
    )
    _render_download_button(
        "Certificate",
        lambda: _export_certificate(scene, report, exports_best),
        "certificate.json",
        key_prefix,
    )


def _export_csv(scene: Scene, clustering: Clustering) -> str | bytes:
    source = scene.source
    if scene.dataset and scene.has_original_points:
        from wgk.io.labelled_table import export_labelled_table  # Slow to import.

        return export_labelled_table(scene.dataset, clustering)
    if isinstance(source, UserData) and clustering.dim is None and source.clustering.dim is None:
        return format_clustering_csv(clustering, source.columns)
    return format_clustering_csv(clustering, scene.axis_names)


def _export_certificate(scene: Scene, report: Report, exports_best: bool) -> str:
    answer = report.reached if report.reached.progress else report.answer()
    title = scene.title
    if exports_best and (improvement := answer.cheaper):
        report = certify(improvement)
        answer = answer.restrict_to_best()
        title += ", the clustering with lower inertia"
    dataset_fields = scene.dataset.to_dict() if scene.dataset else {}
    return format_json(report.certificate(answer) | dataset_fields | {"scene": title})


def _render_download_button(
    label: str,
    build_content: Callable[[], str | bytes],
    file_name: str,
    key_prefix: str,
    help_text: str | None = None,
) -> None:
    st.download_button(
        label,
        build_content,
        file_name,
        mime="text/csv" if file_name.endswith(".csv") else "application/json",
        key=f"{key_prefix}-{label}",
        help=help_text,
        on_click="ignore",
        icon=":material/download:",
    )


def open_scene_file(file: InputFile) -> None:
    """Replace the scene with the one in `file`, or show why the file is invalid."""
    try:
        scene = deserialize_scene(file.data)
    except InputError as error:
        store.add_notice("error", f"This file could not be opened. {error}")
    else:
        store.update_scene(lambda: scene)
