"""An animation of one k-means++ seeding, with a frame before each seed and one at the end."""

import numpy as np

from wgk.analysis.seeding_methods import iter_draw_probabilities
from wgk.core.clustering import Clustering
from wgk.core.formatting import format_percent
from wgk.core.validation import FloatArray, IntArray
from wgk.plots.canvas.figure import (
    build_canvas_figure,
    build_cluster_balls,
    get_bounding_balls,
    get_marker_size,
)
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import build_marker_trace, build_text_trace
from wgk.plots.style import (
    BACKGROUND,
    FOREGROUND,
    Figure,
    Trace,
    format_cluster_name,
    get_cluster_color,
    get_cluster_symbol,
)

_MARKER_SIZE_RANGE = (1.5, 40)  # Pixels.
_PROBABILITY_DECIMALS = 12  # Removes the rounding error from a sum that should be 0 or 1.


def build_seeding_animation(
    projection: Projection, seeds: IntArray, residual: bool = False
) -> Figure:
    """Animate the draw of `seeds`, which are k point indices.

    A marker's area is proportional to the probability that its point is drawn next, and each
    cluster is labelled with its total probability.
    """
    clustering = projection.clustering
    label_positions = _compute_label_positions(projection)
    uniform_probabilities = np.full(clustering.n, 1 / clustering.n)
    frame_probabilities = [
        *iter_draw_probabilities(clustering, seeds, residual),
        uniform_probabilities,
    ]

    frames = []
    for drawn_count, probabilities in enumerate(frame_probabilities):
        drawn_seeds = seeds[:drawn_count]
        labels = [""] * clustering.k
        if drawn_count < clustering.k:
            totals = np.bincount(clustering.codes, probabilities).round(_PROBABILITY_DECIMALS)
            labels = [format_percent(total) for total in totals.clip(0, 1).tolist()]
        seed_positions = projection.get_positions(drawn_seeds)
        traces = [
            *_build_weighted_markers(projection, probabilities),
            build_marker_trace(seed_positions, BACKGROUND, 22, "diamond"),
            build_marker_trace(seed_positions, FOREGROUND, 17, "diamond", "Seed")
            | {"showlegend": True},
            build_text_trace(label_positions, labels, size=17, textposition="top center"),
        ]
        frames.append((_format_frame_caption(clustering, drawn_seeds, probabilities), traces))

    first_traces = [*build_cluster_balls(projection), *frames[0][1]]
    figure = build_canvas_figure(projection, first_traces, frames)
    figure["layout"]["meta"]["note"] = (
        f"The larger a point, the more likely it is to be the next seed. {projection.note}"
    )
    return figure


def _compute_label_positions(projection: Projection) -> FloatArray:
    """Return the top of each cluster's ball, or of its points if no balls are drawn."""
    if projection.is_exact:
        balls = get_bounding_balls(projection)
        positions = balls[:, :-1].copy()
        positions[:, -1] += balls[:, -1]
        return positions
    cluster_points = map(projection.get_cluster_points, range(projection.clustering.k))
    positions = np.array([points[points[:, 1].argmax()] for points in cluster_points])
    positions[:, 1] += 0.015 * np.ptp(projection.points, axis=0).max()
    return positions


def _build_weighted_markers(projection: Projection, probabilities: FloatArray) -> list[Trace]:
    displayed_probabilities = probabilities[projection.rows]
    relative_areas = displayed_probabilities / (displayed_probabilities.mean() or 1)
    sizes = np.clip(get_marker_size(projection) * np.sqrt(relative_areas), *_MARKER_SIZE_RANGE)
    return [
        build_marker_trace(
            projection.get_cluster_points(code),
            get_cluster_color(code),
            sizes[projection.codes == code],
            get_cluster_symbol(code),
            format_cluster_name(name),
        )
        for code, name in enumerate(projection.clustering.names)
    ]


def _format_frame_caption(
    clustering: Clustering, drawn_seeds: IntArray, probabilities: FloatArray
) -> str:
    seeded_codes = np.unique(clustering.codes[drawn_seeds])
    if len(drawn_seeds) == 0:
        return "Seed 1: every point has the same probability."
    if len(drawn_seeds) < clustering.k:
        probability = float(probabilities[~np.isin(clustering.codes, seeded_codes)].sum())
        percentage = format_percent(round(probability, _PROBABILITY_DECIMALS))
        return f"Seed {len(drawn_seeds) + 1}: in a new cluster with probability {percentage}."
    if len(seeded_codes) == clustering.k:
        return "One seed in each cluster."
    return f"A miss: only {len(seeded_codes)} of {clustering.k} clusters have a seed."
