"""The Axioms page."""

from wgk.ui.features.axioms.view import render_page

render_page()
