"""Drag a cluster, and watch the criteria hold and fail."""

from wgk.ui.features.move.view import render_page

render_page()
