"""Charts of the probability that seeding puts one seed in each cluster."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from wgk.analysis.seeding import Rate, SeedingBoundStatus, seeding_bound
from wgk.analysis.seeding_methods import GapCurve, SeedingRates
from wgk.certification.criteria import CRITERIA
from wgk.core.formatting import format_percent
from wgk.kmeans.seeding import SEEDING_METHODS
from wgk.plots.style import (
    ACCENT,
    FOREGROUND,
    HOLDS,
    MUTED,
    TRANSPARENT,
    Figure,
    Trace,
    build_axis,
    build_chart,
    build_line_series,
    build_marker_series,
    build_reference_line,
    with_opacity,
)

HIT_TITLE = "Seeding probability"
RECOVERY_TITLE = "Recovery probability"
_BOUND_TITLE = "Seeding bound (eq. 5)"
_PROVEN_BOUND_TITLE = "Proven lower bound"
_RECOVERY_COLOR = with_opacity(ACCENT, 0.5)
_CRITERION_ROW_HEIGHT = 0.036  # As a fraction of the chart's height.


def build_probability_figure(
    status: SeedingBoundStatus,
    lower_bound: float | None,
    hit_rate: Rate,
    exact_probability: float | None,
    recovery_rate: Rate | None = None,
) -> Figure:
    """Draw a bar for each bound and each value of the probability. A value of None gets no bar."""
    if status.applies:
        bars = [_build_bar(_BOUND_TITLE, status.bound, MUTED)]
    else:
        label = f"{_BOUND_TITLE},<br>does not apply"
        bars = [_build_bar(label, status.bound, MUTED, is_hatched=True)]
    if lower_bound is not None:
        bars.append(_build_bar(_PROVEN_BOUND_TITLE, lower_bound, MUTED))
    bars.append(_build_bar(f"{HIT_TITLE},<br>simulated", hit_rate, ACCENT))
    if exact_probability is not None:
        bars.append(_build_bar(f"{HIT_TITLE},<br>exact", exact_probability, ACCENT))
    if recovery_rate is not None:
        bars.append(_build_bar(f"{RECOVERY_TITLE},<br>simulated", recovery_rate, _RECOVERY_COLOR))
    return build_chart(
        bars,
        build_axis("Probability", range=[0, 1.02], tickformat=".0%"),
        build_axis(autorange="reversed", ticksuffix=" "),
        showlegend=False,
        bargap=0.45,
        barmode="overlay",
    )


def build_methods_figure(results: Mapping[str, SeedingRates]) -> Figure:
    """Draw the hit rate and the recovery rate of each seeding method as grouped bars."""
    method_titles = [SEEDING_METHODS[method] for method in results]

    def build_bars(name: str, rates: list[Rate], color: str, pattern: str) -> Trace:
        return {
            "type": "bar",
            "name": name,
            "x": method_titles,
            "y": [estimate.rate for estimate in rates],
            "error_y": _build_error_bars(rates),
            "marker": {
                "color": color,
                "pattern": {"shape": pattern, "fillmode": "overlay", "solidity": 0.15},
            },
            "hovertemplate": "%{y:.1%}",
        }

    hit_rates = [result.hit_rate for result in results.values()]
    recovery_rates = [result.recovery_rate for result in results.values()]
    traces = [
        build_bars(HIT_TITLE, hit_rates, ACCENT, ""),
        build_bars(RECOVERY_TITLE, recovery_rates, _RECOVERY_COLOR, "/"),
    ]
    y_axis = build_axis("Probability", range=[0, 1.03], tickformat=".0%")
    return build_chart(traces, build_axis(), y_axis)


def build_gap_figure(
    curve: GapCurve, bound: float, current_gap: float, current_rate: Rate, residual: bool
) -> Figure:
    """Plot the seeding probability against the gap, below a bar for each criterion's range."""
    min_gap = min(curve.gaps)
    max_gap = max(curve.gaps)
    bound_start = curve.criterion_gaps.get("residual" if residual else "variational", max_gap)
    probabilities = [estimate.rate for estimate in curve.hit_rates]
    error_bars = _build_error_bars(curve.hit_rates) | {"color": ACCENT}
    traces = [
        build_line_series("Simulated", curve.gaps, probabilities, ACCENT, error_y=error_bars),
        build_line_series(_BOUND_TITLE, [bound_start, max_gap], [bound, bound], FOREGROUND),
        build_line_series("Not claimed", [min_gap, bound_start], [bound, bound], MUTED, "dot"),
    ]
    if not residual:
        traces.append(
            build_line_series(_PROVEN_BOUND_TITLE, curve.gaps, curve.lower_bounds, MUTED, "dash")
        )
    traces.append(_build_scene_marker(current_gap, current_rate.rate))

    # Each criterion has its own row above the curves, so that labels cannot overlap.
    names = sorted(curve.criterion_gaps, key=lambda name: -curve.criterion_gaps[name])
    thresholds = [curve.criterion_gaps[name] for name in names]
    traces.append(
        {
            "type": "bar",
            "orientation": "h",
            "yaxis": "y2",
            "y": [CRITERIA[name].title for name in names],
            "base": thresholds,
            "x": [max_gap - threshold for threshold in thresholds],
            "marker": {"color": HOLDS, "opacity": 0.4},
            "hovertemplate": "%{y} holds from a gap of %{base:.3~g}<extra></extra>",
            "name": "Criterion holds",
        }
    )
    threshold_lines = [
        build_reference_line("x", threshold)
        | {"y1": 1 - _CRITERION_ROW_HEIGHT * (len(names) - 1 - row_index)}
        for row_index, threshold in enumerate(thresholds)
    ]
    curves_top = 0.98 - _CRITERION_ROW_HEIGHT * len(names)
    return build_chart(
        traces,
        build_axis("Gap between clusters", showgrid=False),
        build_axis(HIT_TITLE, tickformat=".0%", range=[0, 1.03], domain=[0, curves_top]),
        yaxis2=build_axis(
            domain=[curves_top + 0.02, 1],
            dtick=1,
            tickfont={"size": 12},
            ticksuffix=" ",
            showgrid=False,
        ),
        shapes=threshold_lines,
    )


def build_bound_figure(k: int, m: int, variable: Literal["m", "k"]) -> Figure:
    """Plot the seeding bound against `variable`, with the other parameter fixed."""
    if variable == "m":
        x_values = np.unique(np.geomspace(1, max(100, 2 * m), 50).astype(int)).tolist()
        bounds = [seeding_bound(k, size) for size in x_values]
        x_axis = build_axis(f"Size of the smallest cluster, m (k = {k})", type="log", dtick=1)
    else:
        x_values = list(range(2, max(13, k + 3)))
        bounds = [seeding_bound(cluster_count, m) for cluster_count in x_values]
        x_axis = build_axis(f"Number of clusters, k (m = {m})")
    traces = [
        build_line_series(_BOUND_TITLE, x_values, bounds, ACCENT),
        _build_scene_marker(m if variable == "m" else k, seeding_bound(k, m)),
    ]
    return build_chart(traces, x_axis, build_axis(tickformat=".0%"))


def _build_scene_marker(x: float, y: float) -> Trace:
    return build_marker_series("This scene", [x], [y], FOREGROUND, "diamond", 13)


def _build_error_bars(rates: Sequence[Rate]) -> dict[str, Any]:
    return {
        "array": [estimate.high - estimate.rate for estimate in rates],
        "arrayminus": [estimate.rate - estimate.low for estimate in rates],
        "color": FOREGROUND,
        "thickness": 1.2,
    }


def _build_bar(
    label: str, probability: Rate | float, color: str, *, is_hatched: bool = False
) -> Trace:
    """Return a horizontal bar. A simulated probability also gets its confidence interval."""
    marker = {"color": color, "line": {"color": color, "width": 2}}
    if is_hatched:
        marker |= {"color": TRANSPARENT, "pattern": {"shape": "/", "fgcolor": color}}
    bar: Trace = {
        "type": "bar",
        "orientation": "h",
        "x": [float(probability)],
        "y": [f"{label}  <b>{format_percent(float(probability))}</b>"],
        "hoverinfo": "skip",
        "marker": marker,
    }
    if isinstance(probability, Rate):
        bar["error_x"] = _build_error_bars([probability])
    return bar
