"""The results of the two papers, each with an interactive figure."""

from wgk.ui.features.papers.view import render_page

render_page()
