"""The Papers page: the results of a paper in order, and the selected one with its figure."""

import html

import streamlit as st

from wgk.lessons.loading import load_claims
from wgk.lessons.model import Claim
from wgk.ui.features.papers.figure_view import render_figure
from wgk.ui.features.papers.figures.registry import get_figure
from wgk.ui.messages.claims import CITATIONS, STATUS_SYMBOLS, format_statement_html
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.header import get_page, render_header, switch_page


def render_page() -> None:
    """Show the result that the URL parameter ``result`` selects."""
    claim = load_claims()[store.get_param(params.RESULT)]
    render_header(get_figure(claim.slug).instruction, has_scene=False, panels=())
    if not controls.is_panel_visible("controls"):
        _render_result(claim)
        return
    with st.container(key="wgk-papers"):
        contents_column, result_column = st.columns([1, 3.7], gap="medium")
    with contents_column:
        _render_contents(claim)
    with result_column:
        _render_result(claim)


def _select_result(slug: str) -> None:
    store.set_params(result=slug, values="")


def _get_paper_slugs(paper: str) -> list[str]:
    return [slug for slug, claim in load_claims().items() if claim.paper == paper]


def _format_entry(slug: str) -> str:
    claim = load_claims()[slug]
    return f"{STATUS_SYMBOLS[claim.status]} {claim.item} · {claim.title}"


def _render_contents(claim: Claim) -> None:
    """Show the choice of paper, its results and its citation."""
    controls.render_bound_widget(
        st.segmented_control,
        "Paper",
        "paper",
        claim.paper,
        lambda paper: _select_result(_get_paper_slugs(paper)[0]),
        options=list(CITATIONS),
        required=True,
        label_visibility="collapsed",
    )
    # papers.css shows the list on a wide screen, and the menu on a narrow one.
    for key, widget in (("result-list", st.radio), ("result-menu", st.selectbox)):
        controls.render_bound_widget(
            widget,
            "Result",
            key,
            claim.slug,
            _select_result,
            options=_get_paper_slugs(claim.paper),
            format_func=_format_entry,
            label_visibility="collapsed",
        )


def _render_result(claim: Claim) -> None:
    st.html(format_statement_html(claim))
    render_figure(claim.slug, params.FIGURE_VALUES)
    if not controls.is_panel_visible("controls"):
        return
    slugs = _get_paper_slugs(claim.paper)
    index = slugs.index(claim.slug)
    citation = CITATIONS[claim.paper]
    with st.container(horizontal=True, vertical_alignment="center", key="wgk-result-footer"):
        st.html(
            f'<p class="wgk-text wgk-small">{html.escape(citation.authors)},'
            f' <a href="{citation.url}"'
            f' target="_blank" rel="noopener noreferrer">{html.escape(citation.title)}</a>,'
            f" {html.escape(citation.venue)}.</p>"
        )
        if st.button(f"Open on {get_page(claim.page).title}", type="tertiary"):
            store.update_scene(claim.build_scene)
            selection = {params.STATEMENT.name: claim.slug, params.RESULT.name: claim.slug}
            values = {params.FIGURE_VALUES.name: store.get_param(params.FIGURE_VALUES)}
            store.replace_params(claim.view | selection | values)
            switch_page(claim.page)
        for label, target_index in (("Previous", index - 1), ("Next", index + 1)):
            exists = 0 <= target_index < len(slugs)
            target_slug = slugs[target_index] if exists else claim.slug
            st.button(label, on_click=_select_result, args=(target_slug,), disabled=not exists)
