"""The inputs for a table, its preview, and the controls for its reading options."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from wgk.certification.feature_scale import describe_dominant_feature
from wgk.core.formatting import format_count
from wgk.core.limits import MAX_CLUSTERS
from wgk.io.export import format_csv
from wgk.io.options import DataSource, InputFile, ReadOptions
from wgk.io.readers.formats import LEGACY_ENCODINGS, SUPPORTED_FORMATS
from wgk.io.readers.grid import Grid
from wgk.io.readers.text import DELIMITERS
from wgk.io.table import Table
from wgk.ui.features.data.importing import (
    TableImport,
    get_displayed_import,
    get_pending_import,
    import_file,
    start_import,
    update_options,
)
from wgk.ui.features.data.preview import (
    assign_role,
    build_preview_props,
    choose_labels,
    get_column_roles,
)
from wgk.ui.features.data.preview_props import TABLE_PREVIEW, ColumnRoleEvent, HeaderRowEvent
from wgk.ui.state import store
from wgk.ui.widgets import controls
from wgk.ui.widgets.component import mount_component
from wgk.ui.widgets.file_input import render_file_input
from wgk.ui.widgets.text import render_text

_SAMPLE_TITLES = {"iris": "Iris", "wine": "Wine"}
_PASTED_FILE_NAME = "pasted text"
# Entries of the Labels menu. The others are column indices.
_NO_LABELS = -1
_LABELS_FILE = -2

_YES_NO = {True: "Yes", False: "No"}
_ENCODING_TITLES = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (cp1252)",
    "cp1250": "Central European (cp1250)",
    "cp1251": "Cyrillic (cp1251)",
    "cp1253": "Greek (cp1253)",
    "cp1254": "Turkish (cp1254)",
    "cp932": "Japanese (cp932)",
    "gb18030": "Chinese (gb18030)",
    "cp949": "Korean (cp949)",
}
# For each `ReadOptions` field with a menu: its label, and the title of each value.
_OPTION_MENUS: dict[str, tuple[str, dict[Any, str]]] = {
    "encoding": ("Encoding", _ENCODING_TITLES),
    "delimiter": ("Delimiter", {name: name.capitalize() for name in DELIMITERS}),
    "decimal": ("Decimal mark", {".": "Point: 1.5", ",": "Comma: 1,5"}),
    "distances": ("The numbers are", {True: "Distances", False: "Points"}),
    "row_names": ("The first column names the rows", _YES_NO),
    "totals": ("Some rows are totals or centroids", _YES_NO),
    "comments": ("A row such as #a,1,2 is a comment", _YES_NO),
    "noise": ("The label −1 is", {"omit": "Noise", "cluster": "A cluster"}),
    "match_case": ("AA and aa are different labels", _YES_NO),
    "na_label": ("NA is a label", _YES_NO),
}
_AUTOMATIC = "automatic"  # Stands for None, which a Streamlit menu reads as no selection.
_RESET_COLUMNS = {"columns": None, "labels": None, "ids": None}
_RESET_ROWS = _RESET_COLUMNS | {"skip": (), "header": None, "header_row": None}
# The options that refer to names or row numbers which a change of each field invalidates.
_RESETS_BY_FIELD: dict[str, dict[str, Any]] = {
    "sheet": _RESET_ROWS,
    "transpose": _RESET_ROWS,
    "encoding": _RESET_COLUMNS,
    "delimiter": _RESET_COLUMNS,
    "row_names": _RESET_COLUMNS,
}


def render_source_input(input_method: str) -> None:
    """Show the file picker if `input_method` is "file", and otherwise a box for pasted text."""
    if input_method == "file":
        render_file_input(f"{SUPPORTED_FORMATS}; or a scene file", "table-file", import_file)
        return
    displayed = get_displayed_import()
    file = displayed.source.file if displayed else None
    controls.render_bound_widget(
        st.text_area,
        "One point per row, or a distance matrix",
        "pasted",
        file.data.decode(errors="replace") if file and file.name == _PASTED_FILE_NAME else "",
        lambda text: import_file(InputFile(_PASTED_FILE_NAME, text.encode(errors="replace"))),
        placeholder="x, y, label\n0.1, 0.2, a\n…",
    )
    st.button("Check it")  # The click moves the focus, which submits the text.


def render_sample_buttons() -> None:
    """Show a button for each sample data set."""
    for name, title in _SAMPLE_TITLES.items():
        st.button(title, on_click=_import_sample, args=(name,))


def _import_sample(name: str) -> None:
    from sklearn import datasets

    sample = getattr(datasets, f"load_{name}")()
    labels = sample.target_names[sample.target]
    rows = ([*point, label] for point, label in zip(sample.data.tolist(), labels, strict=True))
    text = format_csv([[*sample.feature_names, "label"], *rows])
    import_file(InputFile(_SAMPLE_TITLES[name], text.encode()))


def render_table_controls() -> None:
    """Show the preview and the options of the displayed table. Each change is one undo step."""
    displayed = get_displayed_import()
    if displayed is None:
        render_text("Your table stays in your session: never on disk, or in the URL.", "small")
        return
    options = displayed.source.options
    has_legacy_encoding = bool(displayed.grid and displayed.grid.encoding in LEGACY_ENCODINGS)
    shows_encoding = has_legacy_encoding or bool(options.encoding)
    if displayed.grid:
        _render_preview(displayed, displayed.grid)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if displayed.table:
            _render_clustering_options(displayed, displayed.table)
        if shows_encoding:
            _render_option_menu(displayed, "encoding", *_OPTION_MENUS["encoding"])
    if displayed.awaits_labels or displayed.source.labels_file:
        _render_labels_file_input(displayed.source)
    if dataset := displayed.dataset:
        render_text(" ".join(dataset.describe_reading()), "small")
        if (
            warning := describe_dominant_feature(dataset.clustering, dataset.columns)
        ) and not options.standardise:
            advice = "If the features are in different units, tick Standardise."
            render_text(f"{warning} {advice}", "warning")
    expander = st.expander("How the file is read", key="read-options", on_change="rerun")
    if expander.open:
        with expander, st.container(horizontal=True, key="wgk-read-options"):
            _render_read_options(displayed, includes_encoding=not shows_encoding)


def _get_inferred_k(displayed: TableImport) -> int | None:
    """Return the k on screen, even if it was only suggested, so that other changes keep it."""
    is_clustered = displayed.dataset and not displayed.dataset.label_column
    if is_clustered and not get_pending_import():
        return store.get_scene().get_clustering_after(0).k
    return displayed.source.options.k


def _render_preview(displayed: TableImport, grid: Grid) -> None:
    source = displayed.source
    table = displayed.table
    roles = get_column_roles(source, table, displayed.dataset) if table else {}
    source_with_k = replace(source, options=source.options.replace(k=_get_inferred_k(displayed)))

    def handle_event(event: ColumnRoleEvent | HeaderRowEvent) -> None:
        if isinstance(event, HeaderRowEvent):
            has_header = None if event.header_row else False
            update_options(header=has_header, header_row=event.header_row, **_RESET_COLUMNS)
        elif table:
            start_import(assign_role(source_with_k, table, roles, event.column_index, event.role))

    caption = source.file.name + (f" has {format_count(len(table), 'row')}." if table else ":")
    if grid.has_header is None:
        caption += " Click a row number to make it the header."
    render_text(caption, "small")
    mount_component(TABLE_PREVIEW, "preview", build_preview_props(grid, table, roles), handle_event)


def _render_clustering_options(displayed: TableImport, table: Table) -> None:
    """Show the origin of the labels, k if there are none, and Standardise."""
    source = displayed.source
    dataset = displayed.dataset
    label_name = dataset.label_column if dataset else source.options.labels
    selection = None
    if source.labels_file or displayed.awaits_labels:
        selection = _LABELS_FILE
    elif label_name in table.names:
        selection = table.names.index(label_name)
    elif dataset or source.options.ignores_labels:
        selection = _NO_LABELS
    titles = {_NO_LABELS: "None: find clusters", _LABELS_FILE: "In a second file"}
    titles |= dict(enumerate(table.names))
    controls.render_bound_widget(
        st.selectbox,
        "Labels",
        "labels",
        selection,
        partial(_select_labels, source, table),
        options=list(titles),
        format_func=titles.get,
        index=None if selection is None else 0,
        placeholder="Not chosen yet",
    )
    k = _get_inferred_k(displayed)
    if selection == _NO_LABELS:
        controls.render_bound_widget(
            st.number_input,
            "Clusters, k",
            "k",
            k or 1,
            lambda new_k: update_options(k=new_k),
            width=140,
            step=1,
            min_value=1,
            max_value=min(dataset.clustering.n if dataset else len(table), MAX_CLUSTERS),
        )
    if not dataset or dataset.clustering.dim is not None:
        controls.render_bound_widget(
            st.checkbox,
            "Standardise",
            "standardise",
            source.options.standardise,
            lambda is_checked: update_options(standardise=is_checked, k=k),
            help="Give every feature mean 0 and standard deviation 1, so that none outweighs the"
            " others because of its unit.",
        )


def _select_labels(source: DataSource, table: Table, selection: int | None) -> None:
    column_name = table.names[selection] if selection is not None and selection >= 0 else None
    options = choose_labels(source.options, column_name).replace(no_labels=selection == _NO_LABELS)
    start_import(DataSource(source.file, options), awaits_labels=selection == _LABELS_FILE)


def _render_labels_file_input(source: DataSource) -> None:
    def import_labels(file: InputFile) -> None:
        options = source.options.replace(labels_column=None, pair_by=None)
        start_import(DataSource(source.file, options, file))

    hint = "Rows are paired by the ids that the two files share, or else in order."
    if source.labels_file:
        hint += f" Current file: {source.labels_file.name}"
    render_text(hint, "small")
    render_file_input("The file of labels", "labels-file", import_labels)


def _render_read_options(displayed: TableImport, includes_encoding: bool) -> None:
    source = displayed.source
    if displayed.grid and len(displayed.grid.sheets) > 1:
        sheet_titles = {name: name for name in displayed.grid.sheets}
        _render_option_menu(displayed, "sheet", "Sheet", sheet_titles)
    for name, (label, titles) in _OPTION_MENUS.items():
        if includes_encoding or name != "encoding":
            _render_option_menu(displayed, name, label, titles)
    controls.render_bound_widget(
        st.text_input,
        "Noise label",
        "noise_label",
        source.options.noise_label or "",
        lambda text: update_options(noise_label=text.strip() or None, noise=None),
        help="Rows with this label are left out.",
    )
    controls.render_bound_widget(
        st.checkbox,
        "Transpose: each column is a point",
        "transpose",
        bool(source.options.transpose),
        lambda is_checked: _set_option("transpose", is_checked or None),
    )
    if source.options != ReadOptions():
        default_source = replace(source, options=ReadOptions())
        st.button("Reset these options", on_click=start_import, args=(default_source,))


def _render_option_menu(
    displayed: TableImport, name: str, label: str, titles: dict[Any, str]
) -> None:
    value = getattr(displayed.source.options, name)
    automatic_title = "Automatic"
    if name == "encoding" and value is None and displayed.grid and displayed.grid.encoding:
        automatic_title = f"Detected: {displayed.grid.encoding}"
    titles = {_AUTOMATIC: automatic_title} | titles
    if value is not None:  # A scene file can hold any value.
        titles.setdefault(value, str(value))
    controls.render_bound_widget(
        st.selectbox,
        label,
        name,
        _AUTOMATIC if value is None else value,
        lambda selection: _set_option(name, None if selection == _AUTOMATIC else selection),
        options=list(titles),
        format_func=titles.get,
    )


def _set_option(name: str, value: object) -> None:
    update_options(**{name: value}, **_RESETS_BY_FIELD.get(name, {}))
