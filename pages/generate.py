"""The Generate page."""

from wgk.ui.features.generate.view import render_page

render_page()
