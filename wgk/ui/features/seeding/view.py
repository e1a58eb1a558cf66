"""The Seeding page: the probability of one seed in each cluster, beside its bounds."""

import numpy as np
import streamlit as st

from wgk.analysis.seeding import Rate
from wgk.analysis.seeding_methods import choose_run_count, detect_hits
from wgk.core.formatting import format_percent
from wgk.kmeans.seeding import SEEDING_METHODS, draw_seeds
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.seeding import build_seeding_animation
from wgk.plots.charts.seeding import (
    build_bound_figure,
    build_gap_figure,
    build_methods_figure,
    build_probability_figure,
)
from wgk.ui.features.seeding import results
from wgk.ui.features.seeding.messages import METHOD_DESCRIPTIONS, build_term_rows
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.component import render_animation_button, render_canvas, render_chart
from wgk.ui.widgets.header import render_header
from wgk.ui.widgets.props import STRETCH, build_canvas_props, build_chart_props
from wgk.ui.widgets.text import render_table, render_text

_VIEW_TITLES = {
    "draws": "One seeding",
    "chances": "Probability",
    "curves": "Curves",
    "methods": "Compare methods",
}
# The panels of each view that presentation mode can show or hide.
_VIEW_PANELS = {
    "draws": ("verdict", "seeding"),
    "chances": ("verdict", "margins"),
    "curves": (),
    "methods": ("margins",),
}
# The number of seedings drawn in search of one that misses a cluster.
_MISS_SEARCH_COUNT = 2000
# A marker's size is hard to read among more points than this.
_MAX_DISPLAYED_POINTS = 1000


def render_page() -> None:
    """Render the Seeding page."""
    view = store.get_param(params.SEEDING_VIEW)
    render_header(
        "k-means starts from k seeds. How often does one land in each cluster?",
        panels=_VIEW_PANELS[view],
    )
    _render_toolbar(view)
    method = store.get_param(params.SEEDING_METHOD)
    if view == "draws":
        _render_single_seeding(method)
    elif view == "chances":
        _render_probabilities(method)
    elif view == "curves":
        _render_curves(method)
    else:
        _render_method_comparison()


def _render_toolbar(view: str) -> None:
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        controls.render_tabs(params.SEEDING_VIEW, _VIEW_TITLES)
        with st.container(horizontal=True, width="content", vertical_alignment="center"):
            if view == "draws":
                run_titles = {"any": "Any run", "miss": "A run that missed"}
                controls.render_segments("Which run", params.SEEDING_RUN, run_titles)
                controls.render_reseed_button("Another run", params.DRAW_SEED)
            if view != "methods":
                controls.render_select(
                    "Seeding",
                    params.SEEDING_METHOD,
                    {name: SEEDING_METHODS[name] for name in ("kmeans++", "residual")},
                    label_visibility="collapsed",
                    width=170,
                )


def _render_single_seeding(method: str) -> None:
    scene = store.get_scene()
    clustering = scene.clustering
    seeks_miss = store.get_param(params.SEEDING_RUN) == "miss"
    run_count = _MISS_SEARCH_COUNT if seeks_miss else 1
    random_seed = store.get_param(params.DRAW_SEED)
    seeds = store.get_cached(
        ("seeds", method, random_seed, run_count),
        lambda: draw_seeds(clustering, method, run_count, random_seed),
    )
    is_hit = detect_hits(clustering, seeds)
    projection = store.get_cached(
        "seeding projection", lambda: Projection(clustering, _MAX_DISPLAYED_POINTS)
    )
    # argmin selects the first miss, or the first run if there is none.
    figure = build_seeding_animation(projection, seeds[np.argmin(is_hit)], method == "residual")

    canvas_column, panel_column = st.columns([2, 1], gap="medium")
    with canvas_column:
        props = build_canvas_props(figure, "One seeding, seed by seed", scene, autoplay=True)
        render_canvas("draws", props)
    with panel_column:
        if seeks_miss and is_hit.all():
            render_text(
                f"None of {run_count:,} runs missed a cluster, so this one hits all.", "info"
            )
        if controls.is_panel_visible("seeding"):
            render_text("Over many runs, how often does every cluster get a seed?", "lead")
            _render_probability_chart(method, height="17rem")
        _render_bound_verdict(method)
        render_animation_button(lambda: figure, "Seeding.", "seeding")


def _render_probabilities(method: str) -> None:
    recovery_rate = results.get_seeding_rates(method).recovery_rate
    status = results.get_bound_status(method)
    chart_column, panel_column = st.columns([3, 2], gap="medium")
    with chart_column:
        _render_probability_chart(method, recovery_rate)
    with panel_column:
        _render_bound_verdict(method)
        rows = build_term_rows(
            store.get_scene().clustering,
            has_lower_bound=results.get_proven_lower_bound(method) is not None,
            has_exact_value=results.get_exact_probability(method) is not None,
            run_count=recovery_rate.trials,
        )
        render_table(["Term", "Meaning"], rows, "Terms")
        formula = r"\text{eq. 5} = \prod_{i=1}^{k-1} \left(1 - \frac{1}{m(k-i)+1}\right)"
        st.latex(f"{formula} = {status.bound:.4f}")


def _render_probability_chart(
    method: str, recovery_rate: Rate | None = None, height: str = STRETCH
) -> None:
    status = results.get_bound_status(method)
    figure = build_probability_figure(
        status,
        results.get_proven_lower_bound(method),
        results.get_hit_rate(method),
        results.get_exact_probability(method),
        recovery_rate,
    )
    caption = f"The probability that {SEEDING_METHODS[method]} puts one seed in each cluster"
    props = build_chart_props(
        figure, caption, store.get_scene(), height=height, description=status.message
    )
    render_chart("probabilities", props)


def _render_bound_verdict(method: str) -> None:
    """State whether the seeding bound applies, and whether the probability satisfies it."""
    status = results.get_bound_status(method)
    hit_rate = results.get_hit_rate(method)
    exact_probability = results.get_exact_probability(method)
    if status.is_violated_by(hit_rate if exact_probability is None else exact_probability):
        render_text("The probability is below the bound that the paper claims here.", "fails")
        render_text(status.message)
    else:
        render_text(status.message, "holds" if status.applies and status.proof else "open")
    interval = f"{format_percent(hit_rate.low)} to {format_percent(hit_rate.high)}"
    render_text(f"Simulated: {format_percent(hit_rate.rate)} (95% confidence interval {interval}).")


def _render_curves(method: str) -> None:
    scene = store.get_scene()
    k = scene.clustering.k
    m = int(scene.clustering.sizes.min())
    gap_column, bound_column = st.columns([3, 2], gap="medium")
    # These two charts are rendered first, because the gap curve is slow and can fail.
    with bound_column:
        caption = "The seeding bound against the size of the smallest cluster"
        render_chart("by-m", build_chart_props(build_bound_figure(k, m, "m"), caption, scene))
        caption = "The seeding bound against the number of clusters"
        render_chart("by-k", build_chart_props(build_bound_figure(k, m, "k"), caption, scene))
    with gap_column:
        figure = build_gap_figure(
            results.get_gap_curve(method),
            results.get_bound_status(method).bound,
            scene.clustering.gap,
            results.get_hit_rate(method),
            method == "residual",
        )
        props = build_chart_props(
            figure,
            "Seeding as the clusters move apart",
            scene,
            description="Each bar covers the gaps at which its criterion holds.",
        )
        render_chart("by-gap", props)


def _render_method_comparison() -> None:
    scene = store.get_scene()
    has_points = scene.clustering.dim is not None
    rates_by_method = {
        method: results.get_seeding_rates(method)
        for method in SEEDING_METHODS
        if has_points or method != "greedy"
    }
    error_bar_note = "Error bars are 95% confidence intervals."
    chart_column, table_column = st.columns([3, 2], gap="medium")
    with chart_column:
        figure = build_methods_figure(rates_by_method)
        props = build_chart_props(figure, "Seeding methods", scene, description=error_bar_note)
        render_chart("methods", props)
    with table_column:
        rows = [
            (
                SEEDING_METHODS[method],
                format_percent(rates.hit_rate.rate),
                format_percent(rates.recovery_rate.rate),
                METHOD_DESCRIPTIONS[method],
            )
            for method, rates in rates_by_method.items()
        ]
        render_table(["Method", "Seeding", "Recovery", "How it draws"], rows, "Seeding methods")
        render_text(
            "The seeding probability is that of one seed in each cluster. The recovery probability"
            " is that k-means then converges to these clusters. Both are from"
            f" {choose_run_count(scene.clustering)} runs. {error_bar_note}",
            "small",
        )
        if not has_points:
            render_text("scikit-learn's seeding needs coordinates, so it is left out.", "small")
