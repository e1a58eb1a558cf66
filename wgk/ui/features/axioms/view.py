"""The Axioms page: Kleinberg's three axioms, and why no clustering method satisfies them all."""

import streamlit as st

from wgk.analysis.axioms.claims import AXIOM_TITLES
from wgk.ui.features.axioms.claims import render_claims_panel
from wgk.ui.features.axioms.controls import render_method_controls
from wgk.ui.features.axioms.experiment import render_axiom_experiment
from wgk.ui.features.axioms.state import get_experiment, get_settings
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.header import render_header

_VIEW_TITLES = {**AXIOM_TITLES, "impossible": "Why not all three", "weakened": "Weaker axioms"}
_HEADINGS = {
    "scale": "Scale-invariance: metres or miles should not change the clusters.",
    "richness": "Richness: any partition should be possible. Draw through points to group them.",
    "consistency": "Consistency: tightening and separating clusters should not change them.",
    "impossible": "Kleinberg's theorem: no method satisfies all three axioms.",
    "weakened": "The paper weakens the axioms. Which does its range clustering satisfy?",
}
# The view that follows each, and the label of the link to it.
_NEXT_VIEWS = {
    **dict.fromkeys(AXIOM_TITLES, ("impossible", "Next: why not all three")),
    "impossible": ("weakened", "Next: weaker axioms"),
    "weakened": ("scale", "Back to the three axioms"),
}


def render_page() -> None:
    """Render the Axioms page."""
    settings = get_settings()
    render_header(
        _HEADINGS[settings.view],
        has_scene=not settings.shows_proof,
        title_only=True,
        is_scene_hidden=settings.shows_richness,
        panels=("verdict",),
    )
    experiment_column, panel_column = st.columns([2.15, 1])
    with experiment_column:
        controls.render_tabs(params.AXIOMS_VIEW, _VIEW_TITLES)
        render_axiom_experiment()
    with panel_column:
        render_claims_panel(settings)
        if not settings.shows_proof:
            render_method_controls(get_experiment(), settings)
        # Presentation mode hides the tabs, so a lecture moves between the views with this link.
        next_view, label = _NEXT_VIEWS[settings.view]
        st.button(
            label,
            on_click=lambda: store.set_params(view=next_view),
            type="tertiary",
            icon=":material/arrow_forward:",
        )
