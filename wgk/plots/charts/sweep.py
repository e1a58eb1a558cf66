"""The sweep diagram: regions of guarantees, by a cluster property and the centroid distance."""

from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgk.certification.criteria import CRITERIA
from wgk.core.validation import FloatArray
from wgk.plots.canvas.regions import GUARANTEE_STYLES, RegionStyle
from wgk.plots.style import (
    ACCENT,
    BACKGROUND,
    CAUTION,
    FAILS,
    FOREGROUND,
    HOLDS,
    NEUTRAL,
    REGION_CAUTION,
    REGION_FAILS,
    REGION_HOLDS,
    Figure,
    Trace,
    build_axis,
    build_chart,
    build_line_series,
    build_marker_series,
    with_opacity,
)
from wgk.scenes.sweep import SweepAxis

# Fixed margins, in pixels, let the browser position the marker without inspecting Plotly's output.
_MARGINS = {"l": 56, "r": 18, "t": 8, "b": 46}
_DISTANCE_TICKS = (0.25, 0.5, 1, 2, 3, 5, 10, 20, 30, 50)
_RANGE_PADDING = (-1e-9, 1e-9)  # Otherwise rounding makes Plotly drop a dot at an end.
_SEEDING_DOMAIN = [0, 0.24]  # Fractions of the plot's height.
_DIAGRAM_DOMAIN_ABOVE_SEEDING = [0.3, 1]
_MIN_LABEL_HEIGHT = 0.035  # Fractions of the vertical axis: a lower region gets no label,
_MAX_LABEL_OFFSET = 0.22  # and the label of a higher one stays this near to its upper boundary.

# The curves between the guarantee levels, from the top: key, name, line colour and band colour.
_BOUNDARIES = (
    ("variational", "Wide gap", HOLDS, REGION_HOLDS),
    ("proven", "Proven optimal", HOLDS, REGION_HOLDS),
    ("stable", "k-means converges", FAILS, REGION_FAILS),
)


@dataclass(frozen=True, eq=False)
class SweepCurves:
    """The results of a sweep so far.

    Attributes
    ----------
    axis : SweepAxis
    distances : mapping of str to ndarray of shape (draw_count, value_count)
        By criterion name, "proven" (the least distance of any proving criterion) or "optimal".
        An entry is NaN if it has not been computed, or if the criterion does not apply.
    is_proven : ndarray of shape (value_count,)
        Whether each "optimal" distance of the first draw is proven.
    added_criteria : tuple of str
        The criteria to draw as labelled curves.
    """

    axis: SweepAxis
    distances: Mapping[str, FloatArray]
    is_proven: NDArray[np.bool_]
    added_criteria: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class SeedingCurves:
    """Probabilities of one k-means++ seed in each cluster, each of shape (value_count,)."""

    bound: FloatArray
    at_wide_gap: FloatArray
    at_marker: FloatArray


def build_sweep_figure(curves: SweepCurves, seeding: SeedingCurves | None = None) -> Figure:
    """Build the diagram. Lines show the first draw, and bands the range over all draws."""
    axis = curves.axis
    values = np.array(axis.values, dtype=float)
    traces = [
        _build_band(values, lower, upper, style.fill_color)
        for style, lower, upper in _list_regions(curves)
    ]
    optimal = curves.distances["optimal"][0]
    local_minimum_color = with_opacity(REGION_CAUTION, 0.25)
    traces.append(_build_band(values, curves.distances["stable"][0], optimal, local_minimum_color))
    for key, name, line_color, band_color in _BOUNDARIES:
        traces += _build_curve(name, values, curves.distances[key], line_color, band_color)
    traces += _build_curve("Optimal", values, curves.distances["optimal"], FOREGROUND, NEUTRAL)
    is_visible = optimal >= axis.distance_range[0]  # The dots are not clipped to the axes.
    for name, mask, fill_color in (
        ("Proven", curves.is_proven & is_visible, FOREGROUND),
        ("Found by search", ~curves.is_proven & is_visible, BACKGROUND),
    ):
        markers = build_marker_series(name, values[mask], optimal[mask], fill_color, size=7)
        markers["marker"]["line"] = {"color": FOREGROUND, "width": 1.5}
        traces.append(markers | {"cliponaxis": False})

    annotations = _build_region_labels(curves)
    for index, name in enumerate(curves.added_criteria):
        distances = curves.distances[name]
        known_indices = np.flatnonzero(~np.isnan(distances[0]))
        if not known_indices.size:
            continue
        title = CRITERIA[name].title
        traces += _build_curve(title, values, distances, NEUTRAL, NEUTRAL, "dash")
        if known_indices.size == 1:
            traces.append(build_marker_series(title, values, distances[0], NEUTRAL, size=12))
        # The labels are staggered, since several criteria can share a curve.
        label_index = known_indices[
            len(known_indices) * (index + 1) // (len(curves.added_criteria) + 1)
        ]
        x, y = np.log10([values[label_index], distances[0, label_index]]).tolist()
        anchor = "right" if label_index else "left"
        annotations.append(_build_label(title, x, y, NEUTRAL, xanchor=anchor, yanchor="bottom"))

    axis_options = {"type": "log", "automargin": False, "showgrid": False, "ticks": "outside"}
    x_axis = build_axis(
        axis.title,
        range=(np.log10(values[[0, -1]]) + _RANGE_PADDING).tolist(),
        tickvals=list(axis.ticks),
        ticktext=[f"{tick:,g}" for tick in axis.ticks],
        **axis_options,
    )
    y_axis = build_axis(
        "Distance between centroids, in radii",
        range=np.log10(axis.distance_range).tolist(),
        domain=_DIAGRAM_DOMAIN_ABOVE_SEEDING if seeding else [0, 1],
        tickvals=list(_DISTANCE_TICKS),
        ticktext=[f"{tick:g}" for tick in _DISTANCE_TICKS],
        **axis_options,
    )
    figure = build_chart(
        traces, x_axis, y_axis, margin=dict(_MARGINS), annotations=annotations, showlegend=False
    )
    if seeding:
        _add_seeding_chart(figure, values, seeding)
    return figure


def _list_regions(curves: SweepCurves) -> list[tuple[RegionStyle, FloatArray, FloatArray]]:
    """Return the style, lower boundary and upper boundary of each guarantee level's region."""
    min_distance, max_distance = curves.axis.distance_range
    value_count = len(curves.axis.values)
    boundaries = [
        np.full(value_count, max_distance),
        *(curves.distances[key][0].clip(min_distance, max_distance) for key, *_ in _BOUNDARIES),
        np.full(value_count, min_distance),
    ]
    return [
        (style, lower, upper)
        for style, (upper, lower) in zip(
            GUARANTEE_STYLES.values(), pairwise(boundaries), strict=True
        )
    ]


def _build_band(values: FloatArray, lower: FloatArray, upper: FloatArray, color: str) -> Trace:
    """Fill the area between two curves, over the values at which both are known."""
    is_known = ~np.isnan(lower + upper)
    return {
        "type": "scatter",
        "mode": "none",
        "x": np.concatenate([values[is_known], values[is_known][::-1]]),
        "y": np.concatenate([lower[is_known], upper[is_known][::-1]]),
        "fill": "toself",
        "fillcolor": color,
    }


def _build_curve(
    name: str,
    values: FloatArray,
    distances: FloatArray,
    line_color: str,
    band_color: str,
    dash: str = "solid",
) -> list[Trace]:
    """Build the band of `distances` (draw_count, value_count), and the line of its first row."""
    lower = np.fmin.reduce(distances)
    upper = np.fmax.reduce(distances)
    return [
        _build_band(values, lower, upper, with_opacity(band_color, 0.15)),
        build_line_series(name, values, distances[0], line_color, dash),
    ]


def _build_label(text: str, x: float, y: float, color: str, **options: Any) -> dict[str, Any]:
    """Build an annotation. On a logarithmic axis, Plotly takes the log₁₀ of its coordinate."""
    font = {"color": color, "weight": 600}
    return {"text": text, "x": x, "y": y, "showarrow": False, "font": font, **options}


def _build_region_labels(curves: SweepCurves) -> list[dict[str, Any]]:
    """Label each region at the end of the axis where it is higher, if the label fits there."""
    wide_gap, proven, stable, unstable = (region[1:] for region in _list_regions(curves))
    optimal = curves.distances["optimal"][0]
    proven_label = "Still proven optimal"
    if np.array_equal(curves.distances["proven"][0], curves.distances["dual"][0]):
        proven_label += ",<br>by the dual certificate"
    regions = [
        ("Wide gap: the paper's proof holds", HOLDS, *wide_gap),
        (proven_label, HOLDS, *proven),
        ("Points change cluster", FAILS, *unstable),
    ]
    if np.isnan(optimal).any():
        regions.append(("k-means converges, but no quick proof", CAUTION, *stable))
    else:
        qualifier = "by a slower proof" if curves.is_proven.all() else "as far as a search can tell"
        regions.append((f"Optimal, {qualifier}", CAUTION, optimal, stable[1]))
        regions.append(("A local minimum", FOREGROUND, stable[0], optimal))

    log_values = np.log10(curves.axis.values)
    axis_height = float(np.ptp(np.log10(curves.axis.distance_range)))
    # A label covers about a quarter of the axis, so it must clear the curves along that length.
    label_width = np.ptp(log_values) / 4
    left_xs = np.linspace(log_values[0], log_values[0] + label_width)
    right_xs = np.linspace(log_values[-1], log_values[-1] - label_width)
    labels = []
    for text, color, lower, upper in regions:
        candidates = []
        for anchor, shift, xs in (("left", 10, left_xs), ("right", -10, right_xs)):
            bottom = float(np.interp(xs, log_values, np.log10(lower)).max())
            top = float(np.interp(xs, log_values, np.log10(upper)).min())
            candidates.append((top - bottom, anchor, shift, float(xs[0]), top))
        height, anchor, shift, x, top = max(candidates)
        line_count = 1 + text.count("<br>")
        if height >= line_count * _MIN_LABEL_HEIGHT * axis_height:
            y = top - min(height / 2, _MAX_LABEL_OFFSET * axis_height)
            labels.append(_build_label(text, x, y, color, xanchor=anchor, xshift=shift))
    return labels


def _add_seeding_chart(figure: Figure, values: FloatArray, seeding: SeedingCurves) -> None:
    """Add a chart of the seeding probabilities below the diagram, in place."""
    layout = figure["layout"]
    series = (
        ("At the wide gap", seeding.at_wide_gap, HOLDS, "solid"),
        ("At the marker's distance", seeding.at_marker, ACCENT, "solid"),
        ("Seeding bound (eq. 5)", seeding.bound, FOREGROUND, "dash"),
    )
    for trace in figure["data"]:
        trace["showlegend"] = False
    figure["data"] += [
        build_line_series(name, values, probabilities, color, dash, yaxis="y2")
        for name, probabilities, color, dash in series
    ]
    layout["xaxis"]["anchor"] = "y2"
    layout["yaxis2"] = build_axis(
        "Seeding", domain=_SEEDING_DOMAIN, tickformat=".0%", nticks=4, automargin=False
    )
    layout["showlegend"] = True
    layout["legend"] = {"orientation": "h", "x": 0, "y": _DIAGRAM_DOMAIN_ABOVE_SEEDING[0]}
    layout["legend"] |= {"yanchor": "top", "font": {"size": 12}}


def render_sweep_thumbnail(curves: SweepCurves) -> str:
    """Return a data URL of an SVG image of the regions, which stretches to any size."""
    log_values = np.log(curves.axis.values)
    xs = np.interp(log_values, log_values[[0, -1]], [0, 100])

    def format_points(distances: FloatArray) -> list[str]:
        ys = np.interp(np.log(distances), np.log(curves.axis.distance_range), [100, 0])
        return [f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True)]

    elements = [
        f'<polygon points="{" ".join(format_points(lower) + format_points(upper)[::-1])}"'
        f' fill="{style.fill_color}"/>'
        for style, lower, upper in _list_regions(curves)
    ]
    elements += [
        f'<polyline points="{" ".join(format_points(curves.distances[key][0]))}" fill="none"'
        f' stroke="{color}" stroke-width="1.5" vector-effect="non-scaling-stroke"/>'
        for key, _, _, color in _BOUNDARIES
    ]
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" preserveAspectRatio="none">'
        f"{''.join(elements)}</svg>"
    )
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
