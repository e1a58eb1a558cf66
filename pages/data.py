"""Import a table, and test whether its clustering is optimal."""

from wgk.ui.features.data.view import render_page

render_page()
