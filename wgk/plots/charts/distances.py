"""Charts of a transform's effect on the distances, and of the Euclidean repair."""

import numpy as np

from wgk.certification.criteria import CRITERIA
from wgk.core.clustering import Clustering
from wgk.core.embedding import Spectrum, compute_repair_margins
from wgk.core.formatting import format_significant
from wgk.plots.style import (
    ACCENT,
    FAILS,
    FOREGROUND,
    MUTED,
    Figure,
    Trace,
    build_axis,
    build_chart,
    build_line_series,
    build_marker_series,
    build_reference_line,
)
from wgk.transforms.comparison import Breach, PairwiseDistances

_MAX_DISPLAYED_PAIRS = 1200  # For the within-cluster and the between-cluster pairs separately.


def build_pairs_figure(
    before: Clustering, after: Clustering, violation: Breach | None = None
) -> Figure:
    """Plot each pair's distance after a change against its distance before."""
    distances = PairwiseDistances(before, after)
    groups = (
        ("Within a cluster", distances.cluster_codes >= 0, ACCENT, "circle"),
        ("Between clusters", distances.cluster_codes < 0, MUTED, "cross"),
    )
    traces = []
    for title, mask, color, symbol in groups:
        indices = np.flatnonzero(mask)
        sample = indices[:: 1 + len(indices) // _MAX_DISPLAYED_PAIRS]
        sample_note = (
            f" ({len(sample):,} of {len(indices):,})" if len(sample) < len(indices) else ""
        )
        traces.append(
            build_marker_series(
                title + sample_note,
                distances.before[sample],
                distances.after[sample],
                color,
                symbol,
                6,
            )
        )
    diagonal = [0, float(distances.before.max(initial=0))]
    traces.append(build_line_series("Unchanged", diagonal, diagonal, FOREGROUND, "dot"))
    if violation:
        traces.extend(_build_violation_markers(violation))
    return build_chart(
        traces,
        build_axis("Distance before", rangemode="tozero"),
        build_axis("Distance after", rangemode="tozero"),
    )


def _build_violation_markers(violation: Breach) -> list[Trace]:
    """Mark the pair that violates a condition, and the pair that it is compared with, if any."""
    traces = []
    for pair, title, symbol in (
        (violation.pair, "Violation", "circle-open"),
        (violation.against, "Compared with", "square-open"),
    ):
        if pair:
            name = f"{title}: points {pair.rows[0]} and {pair.rows[1]}"
            trace = build_marker_series(name, [pair.before], [pair.after], FAILS, symbol, 18)
            trace["marker"]["line"] = {"width": 3}
            traces.append(trace)
    return traces


def build_spectrum_figure(spectrum: Spectrum) -> Figure:
    """Plot the Gram matrix's eigenvalues on an arcsinh scale, which keeps small ones visible."""
    eigenvalues = spectrum.eigenvalues
    # The scale is linear up to the magnitude of the most negative eigenvalue, if there is one.
    linear_width = spectrum.delta / 2 or float(eigenvalues.max(initial=0)) / 10 or 1.0
    ranks = np.arange(1, len(eigenvalues) + 1)
    heights = np.arcsinh(eigenvalues / linear_width)
    bars = [
        {
            "type": "bar",
            "name": name,
            "x": ranks[mask],
            "y": heights[mask],
            "customdata": eigenvalues[mask],
            "hovertemplate": "%{customdata:.4g}",
            "marker": {"color": color},
        }
        for name, mask, color in (
            ("Positive: a real dimension", eigenvalues > 0, ACCENT),
            ("Negative: not Euclidean", eigenvalues < 0, FAILS),
        )
    ]
    tick_values = np.array([-1, 0, 1, 10, 100, 1e3, 1e4, 1e5]) * float(f"{linear_width:.0e}")
    x_axis = build_axis(
        "Eigenvalue index, largest first",
        showgrid=False,
        range=[0.4, max(len(eigenvalues), 8) + 0.6],
        tickformat="d",
    )
    y_axis = build_axis(
        "Eigenvalue",
        tickvals=np.arcsinh(tick_values / linear_width),
        ticktext=[format_significant(value, 1) for value in tick_values],
    )
    return build_chart(bars, x_axis, y_axis, showlegend=True, barmode="overlay")


def build_repair_figure(
    clustering: Clustering, min_delta: float, current_delta: float | None = None
) -> Figure:
    """Plot the gap criteria's separation ratios as Δ is added to every squared distance.

    `min_delta` is the smallest Δ that makes the distances Euclidean.
    """
    # The Δ at which the variational criterion stops holding.
    crossing_delta = (clustering.gap**2 - 2 * clustering.cost) / max(
        clustering.n - clustering.k - 1, 1
    )
    notable_deltas = [
        delta for delta in (min_delta, crossing_delta, current_delta or 0) if delta > 0
    ] or [clustering.gap**2 or 1.0]
    deltas = np.geomspace(min(notable_deltas) / 30, max(notable_deltas) * 4, 80)
    margins = compute_repair_margins(clustering, deltas)
    traces = [
        build_line_series(CRITERIA[name].title, deltas, 1 + margins[name], color, dash)
        for name, color, dash in (
            ("variational", ACCENT, "solid"),
            ("residual", FOREGROUND, "dash"),
        )
    ]
    if current_delta:
        current_margins = compute_repair_margins(clustering, np.array([current_delta]))
        current_ratios = 1 + np.concatenate(list(current_margins.values()))
        x_values = [current_delta] * len(current_ratios)
        traces.append(
            build_marker_series("This Δ", x_values, current_ratios, FOREGROUND, "diamond", 11)
        )

    threshold_line = build_reference_line("y", 1, "a criterion fails below this", "solid", FAILS)
    threshold_line["label"] |= {"textposition": "start", "xanchor": "left"}
    reference_lines = [threshold_line]
    if min_delta:
        reference_lines.append(build_reference_line("x", min_delta, "Euclidean from here"))
    return build_chart(
        traces,
        build_axis("Δ, added to every squared distance", type="log", dtick=1),
        build_axis("Separation ratio", tickformat=".2f", ticksuffix="×"),
        shapes=reference_lines,
    )
