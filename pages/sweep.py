"""The Sweep page."""

from wgk.ui.features.sweep.view import render_page

render_page()
