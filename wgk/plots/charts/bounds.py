"""Figures of lower bounds: the pricing objective, the solver's convergence, and the elbow plot."""

from collections.abc import Sequence

import numpy as np
from contourpy import contour_generator

from wgk.certification.answer import Answer
from wgk.certification.bounds.lagrangian.evidence import LAGRANGIAN_KEY
from wgk.certification.bounds.lagrangian.objective_grid import compute_objective_grid
from wgk.certification.model_selection import KChoice
from wgk.certification.wording import (
    BEST_FOUND,
    PROVEN_OPTIMAL,
    describe_optimality,
    format_inertia,
)
from wgk.core.formatting import format_count
from wgk.core.validation import FloatArray
from wgk.plots.canvas.figure import build_canvas_figure, build_cluster_markers
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import build_line_trace, build_marker_trace
from wgk.plots.style import (
    ACCENT,
    BACKGROUND,
    FOREGROUND,
    HOLDS,
    MUTED,
    NEUTRAL,
    REGION_HOLDS,
    Figure,
    Trace,
    build_axis,
    build_chart,
    build_line_series,
    build_marker_series,
    with_opacity,
)

# Fractions of the maximum pricing objective. They are denser near the top, which is flat.
_CONTOUR_LEVELS = (0.1, 0.4, 0.65, 0.82, 0.92, 0.97, 0.993)
_LOWER_BOUND_LABEL = "Lower bound"


def can_draw_proof(answer: Answer) -> bool:
    """Return whether `answer` has duals and two-dimensional points."""
    return answer.prices is not None and answer.clustering.dim == 2


def format_proof_caption(answer: Answer) -> str:
    """Return the caption of `build_proof_figure`."""
    subject = f"The {format_count(answer.best.k, 'centroid')}"
    if answer.cheaper:
        subject += " of the better clustering"
    if answer.is_best_proven and answer.method == LAGRANGIAN_KEY:
        conclusion = "lie on the highest peaks, so no others can do better"
    else:
        conclusion = "lie close to the highest peaks, so no others can do much better"
    return (
        "The lower bound as a contour map: the deeper the green, the more inertia a centroid there"
        f" could save. {subject} {conclusion}."
    )


def build_proof_traces(projection: Projection, answer: Answer) -> list[Trace]:
    """Return the contours of the pricing objective, then the centroids' halos and markers.

    The list is empty unless `can_draw_proof`.
    """
    if answer.prices is None or not can_draw_proof(answer):
        return []
    grid = compute_objective_grid(answer, answer.prices)
    contours = contour_generator(*grid, line_type="Separate")
    contour_traces = [
        build_line_trace(
            [projection.project(np.asarray(outline)) for outline in contours.lines(level)],
            2,
            with_opacity(REGION_HOLDS, 0.15 + 0.6 * level**4),
            0.8,
            fill="toself",
            fillcolor=with_opacity(REGION_HOLDS, 0.11),
            meta={"under": True},
        )
        for level in _CONTOUR_LEVELS
    ]
    centroids = projection.project(answer.best.centroids)
    name = "Centroids of the better clustering" if answer.cheaper else "Centroids"
    return [
        *contour_traces,
        build_marker_trace(centroids, BACKGROUND, 16, "diamond"),
        build_marker_trace(centroids, FOREGROUND, 11, "diamond", name),
    ]


def build_proof_figure(
    projection: Projection, answer: Answer, axis_names: Sequence[str] = ()
) -> Figure:
    """Draw the points over the pricing objective. The enclosing balls would hide it."""
    *contour_traces, halo_trace, centroid_trace = build_proof_traces(projection, answer)
    low = projection.points.min(axis=0)
    high = projection.points.max(axis=0)
    padding = 0.01 * (high - low).max()
    bounds = np.array([[*low, padding], [*high, padding]])
    traces = [*contour_traces, *build_cluster_markers(projection), halo_trace, centroid_trace]
    return build_canvas_figure(projection, traces, bounds=bounds, axis_names=axis_names)


def build_convergence_figure(history: Sequence[Answer]) -> Figure:
    """Draw the best inertia and the lower bound, at each step at which either changed."""
    final = history[-1]
    # Early bounds can be far below the rest, so the axis starts near the final one.
    axis_margin = max(2 * (final.cost - final.lower_bound), final.cost / 8)
    y_min = max(final.lower_bound - axis_margin, 0)
    points = [
        (answer.best.cost, answer.lower_bound if answer.lower_bound > y_min else 0.0)
        for answer in history
    ]
    points = list(dict.fromkeys([(final.cost, 0.0), *points]))
    # The last point is repeated further right, to leave space for the labels.
    inertias, lower_bounds = np.array([*points, points[-1]]).T
    x_max = 2.2 * max(len(points) - 1, 1)
    steps = np.append(np.arange(len(points)), x_max)

    bound_trace = _build_step_series(_LOWER_BOUND_LABEL, steps, lower_bounds, HOLDS)
    bound_trace |= {"fill": "tozeroy", "fillcolor": with_opacity(REGION_HOLDS, 0.14)}
    inertia_trace = _build_step_series(BEST_FOUND, steps, inertias, ACCENT)
    inertia_trace |= {"fill": "tonexty", "fillcolor": with_opacity(MUTED, 0.18)}

    best_label = describe_optimality(final.restrict_to_best()).title
    inertia_text = f"{best_label}: {format_inertia(inertias[-1])}"
    bound_text = f"{_LOWER_BOUND_LABEL}: {format_inertia(final.lower_bound)}"
    annotations = [
        _build_annotation(x_max, inertias[-1], inertia_text, ACCENT, "bottom"),
        _build_annotation(x_max, lower_bounds[-1], bound_text, HOLDS, "top"),
    ]
    y_padding = 0.14 * (inertias[0] - y_min) or 1.0
    return build_chart(
        [bound_trace, inertia_trace],
        build_axis("Solver steps", range=[0, x_max], showticklabels=False, showgrid=False),
        build_axis("Inertia", range=[y_min, inertias[0] + 1.5 * y_padding], nticks=5),
        showlegend=False,
        annotations=annotations,
    )


def build_elbow_figure(choice: KChoice, selected_k: int | None = None) -> Figure:
    """Draw the inertia against k above the silhouettes, marking `selected_k` or the suggestion."""
    marked_k = selected_k or choice.suggested
    highlight = {
        "type": "rect",
        "layer": "below",
        "yref": "paper",
        "x0": marked_k - 0.42,
        "x1": marked_k + 0.42,
        "y0": 0,
        "y1": 1,
        "fillcolor": with_opacity(ACCENT, 0.1),
        "line": {"width": 0},
    }
    label_text = "suggested" if marked_k == choice.suggested else "chosen"
    label = _build_annotation(marked_k, 1, label_text, ACCENT, "top")
    label |= {"yref": "paper", "xanchor": "center"}

    scores = list(choice.silhouettes.values())
    silhouette_axis = build_axis(
        "Silhouette",
        domain=[0, 0.28],
        range=[min([0, *scores]), 1.35 * max([0.1, *scores])],
        showgrid=False,
        showticklabels=False,
    )
    silhouette_axis["title"]["font"] = {"size": 12}
    k_range = [0.5, max(choice.answers) + 0.5]
    inertia_range = [0, 1.22 * choice.answers[1].cost or 1]
    return build_chart(
        [*_build_inertia_traces(choice), _build_silhouette_bars(choice)],
        build_axis("Clusters, k", dtick=1, range=k_range, showgrid=False, anchor="y2"),
        build_axis("Inertia", domain=[0.38, 1], range=inertia_range, nticks=5),
        yaxis2=silhouette_axis,
        shapes=[highlight],
        annotations=[label],
    )


def _build_inertia_traces(choice: KChoice) -> list[Trace]:
    """Return the inertia curve, with an interval down to the lower bound at each unproven k."""
    k_values = np.array(list(choice.answers))
    answers = list(choice.answers.values())
    inertias = np.array([answer.cost for answer in answers])
    lower_bounds = np.array([answer.lower_bound for answer in answers])
    is_proven = np.array([bool(answer.optimal) for answer in answers])
    titles = np.array([describe_optimality(answer).title for answer in answers])

    # A NaN after each interval breaks the line.
    intervals = np.column_stack([lower_bounds, inertias, np.full(len(answers), np.nan)])
    line_options: Trace = {"showlegend": False, "hoverinfo": "skip"}
    traces = [
        build_line_series("", k_values, inertias, MUTED, **line_options),
        build_line_series(
            "",
            k_values[~is_proven].repeat(3),
            intervals[~is_proven].ravel(),
            NEUTRAL,
            **line_options,
        ),
    ]
    for name, mask, values, color, symbol, size, line_width in (
        (PROVEN_OPTIMAL, is_proven, inertias, HOLDS, "circle", 11, 0),
        (BEST_FOUND, ~is_proven, inertias, NEUTRAL, "circle-open", 11, 2),
        (_LOWER_BOUND_LABEL, ~is_proven, lower_bounds, HOLDS, "line-ew-open", 14, 2),
    ):
        trace = build_marker_series(name, k_values[mask], values[mask], color, symbol, size)
        trace["marker"]["line"] = {"width": line_width}
        trace |= {
            "text": titles[mask].tolist(),
            "hovertemplate": "k = %{x}: %{y:.6g}<br>%{text}<extra></extra>",
            "cliponaxis": False,
        }
        traces.append(trace)
    return traces


def _build_silhouette_bars(choice: KChoice) -> Trace:
    scores = choice.silhouettes
    colors = [ACCENT if k == choice.suggested else with_opacity(MUTED, 0.45) for k in scores]
    return {
        "type": "bar",
        "name": "Silhouette",
        "showlegend": False,
        "yaxis": "y2",
        "x": list(scores),
        "y": list(scores.values()),
        "width": 0.5,
        "marker": {"color": colors},
        "text": [f"{score:.2f}" for score in scores.values()],
        "textposition": "outside",
        "textfont": {"size": 11},
        "cliponaxis": False,
        "hovertemplate": "k = %{x}: silhouette %{y:.3f}<extra></extra>",
    }


def _build_step_series(name: str, x: FloatArray, y: FloatArray, color: str) -> Trace:
    trace = build_line_series(name, x, y, color, hovertemplate="%{y:.6g}")
    trace["line"]["shape"] = "hv"
    return trace


def _build_annotation(
    x: float, y: float, text: str, color: str, y_anchor: str
) -> dict[str, object]:
    return {
        "x": x,
        "y": y,
        "xanchor": "right",
        "yanchor": y_anchor,
        "text": f"<b>{text}</b>",
        "font": {"color": color},
        "showarrow": False,
    }
