"""The optimal clustering for the page's k, with the lower bound that converges to its inertia."""

import streamlit as st

from wgk.certification.answer import Answer
from wgk.certification.optimum import prepare_optimum_search
from wgk.certification.wording import format_best_label, format_inertia, format_inertia_reduction
from wgk.core.assignment import find_changed_points
from wgk.core.clustering import Clustering
from wgk.core.formatting import format_count
from wgk.plots.charts.bounds import build_convergence_figure
from wgk.ui.state import store
from wgk.ui.widgets.certificate import (
    render_adopt_button,
    render_certificate_canvas,
    render_certificate_summary,
    render_method_description,
)
from wgk.ui.widgets.component import render_chart
from wgk.ui.widgets.gauge import solve_with_gauge
from wgk.ui.widgets.props import build_chart_props
from wgk.ui.widgets.text import render_text

_MIN_CHART_STEPS = 3  # With fewer distinct solver states, the gauge replaces the chart.


def render_optimum() -> None:
    """Search for the optimum of the scene's data, and show it beside its certificate."""
    scene = store.get_scene()
    k = scene.kmeans.count_centroids(scene.clustering)
    report, history = store.get_cached(
        "optimum search", lambda: (prepare_optimum_search(scene.clustering, k), list[Answer]())
    )
    canvas_column, text_column = st.columns([2, 1], gap="medium")
    with text_column:
        summary_container = st.container()
        answer = solve_with_gauge(report, callback=history.append)
        best_answer = answer.restrict_to_best()
        steps = [*history, answer]
        has_chart = len({(step.lower_bound, step.best.cost) for step in steps}) >= _MIN_CHART_STEPS
        with summary_container:
            render_certificate_summary(best_answer, shows_gauge=not has_chart)
        if has_chart:
            caption = "The lower bound and the inertia converge"
            figure = build_convergence_figure(steps)
            render_chart("convergence", build_chart_props(figure, caption, scene, height="14rem"))
        _render_scene_comparison(scene.clustering, answer)
        render_method_description(answer)
    with canvas_column:
        title = f"{format_best_label(answer)} for k = {answer.best.k}"
        render_certificate_canvas("optimum", best_answer, title=title)


def _render_scene_comparison(scene_clustering: Clustering, answer: Answer) -> None:
    """Compare the scene's clusters with `answer.best`. For the same k, the search began there."""
    if answer.best.k != scene_clustering.k:
        clusters = format_count(scene_clustering.k, "cluster")
        render_text(f"The scene itself has {clusters}, so the two are not compared.")
    elif answer.best is scene_clustering:
        render_text("These are the scene's own clusters.")
    else:
        comparison = Answer(scene_clustering, answer.best, answer.bound)
        changed_count = len(find_changed_points(scene_clustering, answer.best.codes))
        render_text(
            f"The scene's own clusters have inertia {format_inertia(scene_clustering.cost)}."
            f" This clustering has {format_inertia_reduction(comparison)}, and differs at"
            f" {format_count(changed_count, 'point')}."
        )
        render_adopt_button(comparison)
