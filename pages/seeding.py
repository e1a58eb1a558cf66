"""The Seeding page."""

from wgk.ui.features.seeding.view import render_page

render_page()
