"""Run k-means on the scene, one step at a time."""

from wgk.ui.features.kmeans.view import render_page

render_page()
