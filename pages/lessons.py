"""Guided lessons and homework."""

from wgk.ui.features.lessons.view import render_page

render_page()
