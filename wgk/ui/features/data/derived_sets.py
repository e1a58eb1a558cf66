"""The download of test data sets that are derived from a clustering and have known labels."""

import io
import zipfile

import streamlit as st

from wgk.certification.criteria import CRITERIA
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.limits import check_limit
from wgk.datasets.derivation import Derivation, derive
from wgk.io.export import format_clustering_csv
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.text import render_text

# The archive is built in memory. This many coordinates are about 100 MB of CSV text.
_MAX_DOWNLOAD_VALUES = 5_000_000


def render_derived_sets(clustering: Clustering) -> None:
    """Render the options and the download button for data sets derived from `clustering`."""
    render_text(
        "Many data sets with the same known labels: each cluster is moved and rotated at random,"
        " and the criterion is checked again."
    )
    criterion_titles = {
        name: criterion.title
        for name, criterion in CRITERIA.items()
        if not criterion.explain_inapplicability(clustering)
    }
    if clustering.dim is None or not criterion_titles:
        render_text("This needs coordinates, and two or more clusters.", "info")
        return
    criterion_name = controls.render_select(
        "Criterion to keep", params.DERIVED_CRITERION, criterion_titles
    )
    set_count = controls.render_number("Sets", params.DERIVED_COUNT)
    try:
        check_limit(
            set_count * clustering.n * clustering.dim,
            _MAX_DOWNLOAD_VALUES,
            "numbers for one download (use wgk derive)",
        )
        derivation = store.get_cached(
            ("derived sets", clustering, criterion_name, set_count),
            lambda: derive(clustering, set_count, criterion_name),
        )
    except InputError as error:
        render_text(str(error), "error")
        return
    render_text(derivation.note, "small")
    st.download_button(
        "Download the sets",
        lambda: _build_archive(derivation),
        "wgk-sets.zip",
        "application/zip",
        on_click="ignore",
    )


def _build_archive(derivation: Derivation) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("about.txt", f"Each set meets {derivation.criterion}. {derivation.note}\n")
        for number, clustering in enumerate(derivation, 1):
            archive.writestr(f"set-{number:03}.csv", format_clustering_csv(clustering))
    return buffer.getvalue()
