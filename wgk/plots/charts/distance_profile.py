"""Three charts against centroid distance: separation ratios, seeding, and misassigned points."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from wgk.analysis.distance_profile import DistanceProfile
from wgk.certification.criteria import CRITERIA
from wgk.core.formatting import format_percent
from wgk.core.validation import FloatArray
from wgk.plots.canvas.regions import GUARANTEE_STYLES
from wgk.plots.style import (
    BACKGROUND,
    CAUTION,
    FAILS,
    FOREGROUND,
    HOLDS,
    NEUTRAL,
    THEME,
    Figure,
    Trace,
    build_axis,
    build_chart,
    build_line_series,
    build_reference_line,
    with_opacity,
)

# The color of each criterion's curve, and of its label on the cursor.
CURVE_COLORS = {"variational": HOLDS, "dual": THEME["accent"][0], "stable": CAUTION}
_LINE_DASHES = {"variational": "solid", "dual": "dash", "stable": "dot"}
# Lower end of the separation ratio axis, as log₁₀ of the ratio.
_MIN_LOG_RATIO = -0.9


def build_profile_figures(profile: DistanceProfile, seeding_bound: float) -> dict[str, Figure]:
    """Build the charts, keyed by their `data-view` attribute.

    Plot margins and axis ranges are fixed, so that the browser can position a cursor over them.
    """
    return {
        "margins": _build_ratio_chart(profile),
        "seeding": _build_seeding_chart(profile, seeding_bound),
        "membership": _build_membership_chart(profile),
    }


def add_baseline_curves(figures: dict[str, Figure], baseline: DistanceProfile) -> None:
    """Add the curves of `baseline`, dashed, and a dashed line at its centroid distance.

    Dashes then mark only the baseline, so the scene's own separation ratios become solid.
    """
    for trace in figures["margins"]["data"]:
        trace["line"]["dash"] = "solid"
    baseline_figures = build_profile_figures(baseline, seeding_bound=1)
    for name, figure in figures.items():
        curves = baseline_figures[name]["data"]
        # The other charts have one measured curve, which is drawn last.
        for curve in curves if name == "margins" else curves[-1:]:
            line = curve["line"] | {"dash": "5px,4px", "width": 1.5}
            dashed = {"name": f"{curve['name']}, baseline", "line": line, "fill": "none"}
            figure["data"].append(curve | dashed | {"opacity": 0.7, "meta": {"role": "baseline"}})
        layout = figure["layout"]
        ranges = [*layout["yaxis"]["range"], *baseline_figures[name]["layout"]["yaxis"]["range"]]
        layout["yaxis"]["range"] = [min(ranges), max(ranges)]
        layout["shapes"].append(
            build_reference_line("x", baseline.current_distance, dash="dash", color=NEUTRAL)
        )


def _build_ratio_chart(profile: DistanceProfile) -> Figure:
    """Plot the separation ratio of each applicable criterion on a log axis.

    The curves have no labels here: the browser names each beside its value on the cursor.
    """
    curves = {name: ratios for name, ratios in profile.ratios.items() if not np.isnan(ratios).all()}
    max_ratio = max((np.nanmax(ratios) for ratios in curves.values()), default=1)
    max_log_ratio = float(np.log10(np.clip(2.2 * max_ratio, 8, 200)))
    traces = [
        build_line_series(
            CRITERIA[name].title,
            profile.distances,
            ratios.clip(1e-3, 1e4),
            CURVE_COLORS[name],
            _LINE_DASHES[name],
        )
        for name, ratios in curves.items()
    ]
    y_axis = build_axis(
        type="log",
        range=[_MIN_LOG_RATIO, max_log_ratio],
        tickvals=[0.25, 1, 4, 16, 64],
        ticktext=["¼", "1×", "4×", "16×", "64×"],
    )
    threshold_line = build_reference_line("y", 1, dash="solid", color=NEUTRAL)
    return _build_profile_chart(profile, traces, y_axis, reference_lines=[threshold_line])


def _build_seeding_chart(profile: DistanceProfile, bound: float) -> Figure:
    """Plot the seeding probability, and the seeding bound where the wide gap makes it apply."""
    is_computed = ~np.isnan(profile.seeding_probabilities)
    probabilities = profile.seeding_probabilities[is_computed]
    probability_curve = build_line_series(
        "Seeding probability", profile.distances[is_computed], probabilities, FOREGROUND
    )
    bound_guide = build_line_series(
        "Seeding bound, where it does not apply",
        profile.distances[[0, -1]],
        [bound, bound],
        HOLDS,
        "dot",
    )
    bound_guide["line"]["width"] = 1.2
    bound_values = np.where(np.array(profile.levels) == "wide_gap", bound, np.nan)
    bound_curve = build_line_series("Seeding bound (eq. 5)", profile.distances, bound_values, HOLDS)
    bound_curve["line"]["width"] = 4

    y_min = max(0.0, min(float(probabilities.min()), bound - 0.3) - 0.04)
    y_max = 1.04
    label_text = f"Seeding bound (eq. 5): {format_percent(bound)},<br>only with a wide gap"
    return _build_profile_chart(
        profile,
        [bound_guide, bound_curve, probability_curve],
        build_axis(range=[y_min, y_max], tickformat=".0%", dtick=0.25 if y_min < 0.5 else 0.1),
        annotations=[_build_annotation(profile, label_text, bound, HOLDS)],
    )


def _build_membership_chart(profile: DistanceProfile) -> Figure:
    """Plot the number of misassigned points as a filled step curve."""
    step_curve = build_line_series(
        "Points that change cluster",
        profile.distances,
        profile.misassigned_counts,
        FAILS,
        fill="tozeroy",
        fillcolor=with_opacity(FAILS, 0.55),
    )
    step_curve["line"] |= {"shape": "hvh", "width": 1.2}
    max_count = max(*profile.misassigned_counts, 3)
    y_axis = build_axis(range=[-0.06 * max_count, 1.12 * max_count], nticks=4, tickformat="~s")
    return _build_profile_chart(profile, [step_curve], y_axis)


def _to_axis_fractions(profile: DistanceProfile, distances: FloatArray) -> FloatArray:
    """Convert distances to positions on the x axis, from 0 at its left end to 1 at its right."""
    transform = np.log if profile.is_log_scale else np.array
    x_min, x_max = transform(profile.distances[[0, -1]])
    return (transform(distances.clip(profile.distances[0])) - x_min) / (x_max - x_min)


def _choose_label_position(profile: DistanceProfile) -> float:
    """Return the axis fraction at which labels end: the right end, unless the cursor is near it."""
    cursor_x = float(_to_axis_fractions(profile, np.array([profile.current_distance]))[0])
    return cursor_x - 0.15 if cursor_x > 0.66 else 0.995


def _build_annotation(profile: DistanceProfile, text: str, y: float, color: str) -> dict[str, Any]:
    """Build a right-aligned label beside the line at the probability `y`, clear of the cursor."""
    return {
        "text": text,
        "xref": "paper",
        "x": _choose_label_position(profile),
        "xanchor": "right",
        "y": y,
        "yanchor": "top" if y > 0.5 else "bottom",
        "yshift": -3 if y > 0.5 else 3,
        "align": "right",
        "showarrow": False,
        "font": {"color": color},
        "bgcolor": BACKGROUND,
        "opacity": 0.88,
        "borderpad": 0,
    }


def _build_level_backgrounds(profile: DistanceProfile) -> list[dict[str, Any]]:
    """Build one rectangle for each run of equal guarantee levels, in the colours of the map."""
    distances = profile.distances
    midpoints = (distances[:-1] + distances[1:]) / 2
    boundaries = np.concatenate([distances[:1], midpoints, distances[-1:]])
    rectangles = []
    start = 0
    for level, run in groupby(profile.levels):
        end = start + len(list(run))
        rectangles.append(
            {
                "type": "rect",
                "x0": boundaries[start],
                "x1": boundaries[end],
                "yref": "paper",
                "y0": 0,
                "y1": 1,
                "fillcolor": GUARANTEE_STYLES[level].fill_color,
                "line": {"width": 0},
                "layer": "below",
            }
        )
        start = end
    return rectangles


def _build_profile_chart(
    profile: DistanceProfile,
    traces: list[Trace],
    y_axis: dict[str, Any],
    annotations: Sequence[dict[str, Any]] = (),
    reference_lines: Sequence[dict[str, Any]] = (),
) -> Figure:
    """Build a chart on the shared distance axis, with the guarantee levels as its background."""
    x_range = profile.distances[[0, -1]]
    x_axis = build_axis(showgrid=False, automargin=False, range=x_range.tolist())
    if profile.is_log_scale:
        x_axis |= {
            "type": "log",
            "range": np.log10(x_range.clip(1e-300)).tolist(),
            "dtick": "D2",
            "tickformat": "~g",
            "minorloglabels": "complete",
        }
    return build_chart(
        traces,
        x_axis,
        y_axis | {"ticklabeloverflow": "allow", "showgrid": False, "automargin": False},
        shapes=[*_build_level_backgrounds(profile), *reference_lines],
        annotations=list(annotations),
        showlegend=False,
        margin={"l": 42, "r": 6, "t": 5, "b": 21},
        font={"color": NEUTRAL, "size": 12},
    )
