"""The Transform page."""

from wgk.ui.features.transform.view import render_page

render_page()
