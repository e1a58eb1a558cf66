"""The streaming algorithms, each played over one pass through the scene's points."""

from collections.abc import Collection
from typing import NamedTuple

import streamlit as st

from wgk.core.assignment import find_changed_points
from wgk.core.clustering import Clustering
from wgk.core.formatting import format_count
from wgk.kmeans.incremental import (
    STREAM_ORDERS,
    IncrementalKMeans,
    SequentialKMeans,
    StreamRun,
    record_stream_run,
)
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.stream import build_stream_figure
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.component import render_animation_button, render_canvas
from wgk.ui.widgets.embed_button import render_embed_button
from wgk.ui.widgets.props import build_canvas_props
from wgk.ui.widgets.text import compute_with_progress, render_text

_MAX_DISPLAYED_POINTS = 400  # Every frame holds every displayed point.


class StreamAlgorithm(NamedTuple):
    """`component_key` also names the camera's URL parameter and the downloaded files."""

    implementation: type[IncrementalKMeans]
    component_key: str
    title: str
    description: str


STREAM_ALGORITHMS = {
    "incremental": StreamAlgorithm(
        IncrementalKMeans,
        "merger",
        "Incremental k-means",
        "Adds the new point to k representatives, and merges the closest two.",
    ),
    "sequential": StreamAlgorithm(
        SequentialKMeans,
        "sequential",
        "Sequential k-means",
        "Always moves the nearest centroid towards the new point.",
    ),
}


def render_streams(
    algorithm_names: Collection[str] = STREAM_ALGORITHMS,
    seed_param: params.Param[int] = params.SHUFFLE_SEED,
    *,
    k: int | None = None,
    show_results: bool = True,
) -> None:
    """Show the controls for the order of arrival, and a column for each algorithm.

    Parameters
    ----------
    algorithm_names : collection of str
        Keys of `STREAM_ALGORITHMS`.
    seed_param : Param
        The URL parameter that holds the random seed of the order.
    k : int, optional
        The number of centroids. The default is the scene's number of clusters.
    show_results : bool, default=True
        Whether to say if each algorithm recovered the scene's clusters.
    """
    if store.get_scene().clustering.dim is None:
        render_text("These algorithms average points, and this scene has only distances.", "info")
        render_embed_button()
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        order = controls.render_segments("Order of arrival", params.STREAM_ORDER, STREAM_ORDERS)
        seed = controls.render_reseed_button("Reshuffle", seed_param)
    k = k or store.get_scene().clustering.k
    columns = st.container(key="wgk-aligned").columns(len(algorithm_names))
    for column, name in zip(columns, algorithm_names, strict=True):
        with column:
            _render_stream(STREAM_ALGORITHMS[name], order, seed, k, show_results)


def _render_stream(
    algorithm: StreamAlgorithm, order: str, seed: int, k: int, show_result: bool
) -> None:
    scene = store.get_scene()
    clustering = scene.clustering
    projection = store.get_cached(
        "stream projection", lambda: Projection(clustering, _MAX_DISPLAYED_POINTS)
    )
    run_key = (algorithm.component_key, order, seed, k)
    run = compute_with_progress(
        ("stream run", run_key),
        algorithm.title,
        lambda progress: record_stream_run(
            clustering, order, algorithm.implementation, k=k, rng=seed, progress=progress
        ),
    )
    figure = store.get_cached(
        ("stream figure", run_key), lambda: build_stream_figure(projection, run)
    )
    canvas_props = build_canvas_props(
        figure,
        f"{algorithm.title}, order: {STREAM_ORDERS[order].lower()}",
        scene,
        title=algorithm.title,
        description=algorithm.description,
        start_at_end=True,
    )
    render_canvas(algorithm.component_key, canvas_props)
    if not show_result:
        return
    _render_result(clustering, algorithm, run, k)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            render_text(algorithm.description, "small")
        render_animation_button(lambda: figure, f"{algorithm.title}.", algorithm.component_key)


def _render_result(
    clustering: Clustering, algorithm: StreamAlgorithm, run: StreamRun, k: int
) -> None:
    if k == 1:
        render_text("With k = 1 all points form one cluster, whatever their order.", "open")
        return
    if k != clustering.k:
        clusters = format_count(clustering.k, "cluster")
        render_text(f"k is {k} and the scene has {clusters}, so the two are not compared.", "open")
    elif changed_count := len(find_changed_points(clustering, run.codes)):
        points = format_count(changed_count, "point")
        render_text(f"It did not find the scene's clusters: it differs at {points}.", "open")
    else:
        render_text("It found the scene's clusters.", "holds")
    if algorithm.implementation is not IncrementalKMeans or run.perfect is None:
        return
    if run.perfect:
        text = "Second pass: these are perfect balls, so any order of arrival gives them."
        render_text(text, "holds")
    else:
        render_text("Second pass: these are not perfect balls, so nothing is confirmed.", "open")
