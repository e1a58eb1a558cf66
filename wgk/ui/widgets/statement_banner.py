"""The statement from the Papers page that stays in view while its scene is open on another page."""

from collections.abc import Callable

import streamlit as st

from wgk.lessons.loading import load_claims
from wgk.ui.messages.claims import format_statement_html
from wgk.ui.state import params, store


def render_statement_banner(switch_page: Callable[[str], None]) -> bool:
    """Show the statement in the URL if its scene is on screen, and return whether it is."""
    claim = load_claims().get(store.get_param(params.STATEMENT))
    if claim is None or claim.build_scene().source != store.get_scene().source:
        return False
    with st.container(horizontal=True, vertical_alignment="center", key="wgk-statement-banner"):
        st.html(format_statement_html(claim, is_brief=True))
        if st.button("Back to Papers"):
            is_selected = store.get_param(params.RESULT) == claim.slug
            values = store.get_param(params.FIGURE_VALUES) if is_selected else ""
            store.set_params(result=claim.slug, values=values, statement="")
            switch_page("papers")
        st.button("Hide", on_click=lambda: store.set_params(statement=""), type="tertiary")
    return True
