"""Wide Gap, Thms 4, 6 and 7: what adding Δ to every squared distance does to each margin."""

import math
from functools import partial

import numpy as np

from wgk.certification.criteria import CRITERIA
from wgk.core.clustering import Clustering
from wgk.core.embedding import add_to_squared_distances
from wgk.plots.canvas.diagram import build_diagram, build_label_trace, build_polygon_trace
from wgk.plots.canvas.traces import build_line_trace
from wgk.plots.style import ACCENT, FOREGROUND, MUTED, REGION_FAILS, REGION_HOLDS, Trace
from wgk.ui.features.papers.figures.base import (
    PaperFigure,
    build_comparison,
    define_slider_figure,
)
from wgk.ui.features.papers.props import FigureComparison, FigureContent
from wgk.ui.messages.headline import Headline
from wgk.ui.widgets.slider_props import Slider

# Two triangles that satisfy every gap criterion at Δ = 0, and lose two within the slider's range.
_TRIANGLE = np.array([[0, 0], [1.5, 0], [0.6, 1.2]])
_CLUSTERING = Clustering(np.vstack([_TRIANGLE, _TRIANGLE + np.array([4.9, 0])]), [0, 0, 0, 1, 1, 1])
_SLIDER = Slider("delta", "Δ", 0.5, 0, 7, 0.05, hint="Added to every squared distance")
_ROW_HEIGHT = 4.0
_BAR_HEIGHT = 1.5
_RELATIVE_TOLERANCE = 1e-9
_SQUARED_GAP = "gap²"


def _measure_terms(clustering: Clustering) -> dict[str, float]:
    return {
        _SQUARED_GAP: clustering.gap**2,
        "β": clustering.beta,
        "2β": 2 * clustering.beta,
        "2Q": 2 * clustering.cost,
        "Q": clustering.cost,
        "σ²": clustering.sigma**2,
    }


def _build_bar_traces(
    terms: dict[str, float], delta: float, margins_hold: dict[str, bool]
) -> list[Trace]:
    """Draw one bar for each term: its value at Δ = 0, and in a lighter color what Δ adds."""
    initial_terms = _measure_terms(_CLUSTERING)
    descriptions = {"β": ", residual", "2β": ", Def. 7 as printed", "2Q": ", variational"}
    traces = []
    for row_index, (name, value) in enumerate(terms.items()):
        bottom = -row_index * _ROW_HEIGHT
        top = bottom + _BAR_HEIGHT
        color = ACCENT if name == _SQUARED_GAP else MUTED
        label = f"{name} = {value:.2f}{descriptions.get(name, '')}"
        if name in margins_hold:
            color = REGION_HOLDS if margins_hold[name] else REGION_FAILS
            label += " ✓" if margins_hold[name] else " ✗"
        initial_value = initial_terms[name]
        for left, right, opacity in ((0, initial_value, 0.8), (initial_value, value, 0.25)):
            corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
            traces.append(build_polygon_trace(corners, color, opacity))
        traces.append(build_label_trace([0, top + 0.9], label, side="middle right"))
        if delta:
            rate = round((value - initial_value) / delta)
            rise_text = f"+{rate if rate > 1 else ''}Δ"
            position = [value + 0.4, (bottom + top) / 2]
            traces.append(build_label_trace(position, rise_text, side="middle right"))
    squared_gap = terms[_SQUARED_GAP]
    gap_line = np.array([[squared_gap, _BAR_HEIGHT], [squared_gap, -3 * _ROW_HEIGHT - 0.6]])
    return [build_line_trace([gap_line], 2, FOREGROUND, 1.5, "dash"), *traces]


def _build_headline(margins_hold: dict[str, bool]) -> Headline:
    detail = "β rises only as fast as the squared gap. 2β and 2Q rise faster."
    if all(margins_hold.values()):
        return Headline(title="All three margins remain", detail=detail, severity="open")
    if margins_hold["2β"]:
        return Headline(title="The variational margin is gone", detail=detail, severity="caution")
    return Headline(title="Only the residual margin survives", detail=detail, severity="caution")


def build_shift_content(comparison_names: tuple[str, ...], delta: float) -> FigureContent:
    """Show the terms after adding `delta`, and the comparisons in `comparison_names`."""
    clustering = add_to_squared_distances(_CLUSTERING, delta)
    terms = _measure_terms(clustering)
    squared_gap = terms[_SQUARED_GAP]
    margins_hold = {
        "β": CRITERIA["residual"].holds(clustering),
        "2β": squared_gap > terms["2β"] * (1 + _RELATIVE_TOLERANCE),
        "2Q": CRITERIA["variational"].holds(clustering),
    }

    def compare_with_gap(title: str, name: str) -> FigureComparison:
        values = {"Squared gap": squared_gap, name: terms[name]}
        return build_comparison(title, margins_hold[name], values)

    min_inertia = (clustering.n - clustering.k) * terms["σ²"] / 2
    beta_rise = round(clustering.beta - _CLUSTERING.beta, 9)
    comparisons = {
        "min_inertia": build_comparison(
            "Q is at least (n − k)σ²/2",
            clustering.cost >= min_inertia,
            {"Inertia Q": clustering.cost, "(n − k)σ²/2": min_inertia},
        ),
        "beta_rise": build_comparison(
            "β rises by Δ", math.isclose(beta_rise, delta), {"Rise of β": beta_rise, "Δ": delta}
        ),
        "residual": compare_with_gap("Residual gap", "β"),
        "printed": compare_with_gap("Def. 7 as printed", "2β"),
        "variational": compare_with_gap("Variational gap", "2Q"),
    }
    traces = _build_bar_traces(terms, delta, margins_hold)
    return FigureContent(
        figure=build_diagram(traces, (0, -5 * _ROW_HEIGHT), (39, _ROW_HEIGHT)),
        handles=[],
        headline=_build_headline(margins_hold),
        comparisons=[comparisons[name] for name in comparison_names],
    )


def define_shift_figure(*comparison_names: str) -> PaperFigure:
    """Define the figure with the Δ slider, and the comparisons that one statement is about."""
    return define_slider_figure(
        "Slide Δ, for 6 points in 2 clusters. Which bars stay shorter than the squared gap?",
        _SLIDER,
        partial(build_shift_content, comparison_names),
    )
