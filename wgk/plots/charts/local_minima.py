"""Local minima of k-means: their basins of attraction, and the results of many restarts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from wgk.analysis.local_minima import (
    COMPARED_METHODS,
    NEAR_OPTIMAL_EXCESS,
    RESTART_COUNT,
    BasinMap,
    RestartResults,
    group_local_minima,
    is_same_family,
)
from wgk.certification.answer import compute_excess
from wgk.core.validation import FloatArray, IntArray
from wgk.kmeans.batched import LocalMinimum
from wgk.motion.contours import SampledField, join_rings
from wgk.plots.canvas.traces import build_area_trace, build_line_trace, build_text_trace
from wgk.plots.style import (
    BACKGROUND,
    CAUTION,
    FOREGROUND,
    HOLDS,
    LOCAL_MINIMUM_COLORS,
    MUTED,
    NEAR_OPTIMUM_COLOR,
    OPTIMUM_COLOR,
    Figure,
    Trace,
    build_chart,
    build_marker_series,
    with_opacity,
)

# Families with their own colour in each view. The sum must not exceed len(LOCAL_MINIMUM_COLORS).
_MAX_RESTART_FAMILIES = 3
_MAX_BASIN_FAMILIES = 5
# The restarts chart has one block of markers for each method. Lengths are in marker spacings.
_BLOCK_COLUMNS = 25
_BLOCK_ROWS = RESTART_COUNT // _BLOCK_COLUMNS
_BLOCK_TITLE_HEIGHT = 1.9
_LABEL_CLEARANCE = 4  # Grid cells that a basin needs around its label.
_LABEL_SAMPLING = (1, 0.5)  # A label is wider than tall, so horizontal distances count half.


@dataclass(frozen=True)
class MinimumGroup:
    """Local minima that share a colour and a label.

    Attributes
    ----------
    kind : {"lowest", "near_optimal", "family", "others"}
    label, color : str
    indices : tuple of int
        Indices into a list of local minima, the most frequent first.
    representative : LocalMinimum or None
        For a family, the minimum whose inertia the label gives.
    """

    kind: Literal["lowest", "near_optimal", "family", "others"]
    label: str
    color: str
    indices: tuple[int, ...]
    representative: LocalMinimum | None = None


def format_excess(excess: float) -> str:
    """Format a relative excess as a percentage with at least two significant digits.

    Examples
    --------
    >>> format_excess(0.35), format_excess(0.00012)
    ('35%', '0.012%')
    """
    if np.isinf(excess):
        return "∞"
    if excess >= 0.1:
        return f"{100 * excess:,.0f}%"
    return np.format_float_positional(100 * excess, 2, fractional=False, trim="-") + "%"


def _build_groups(
    minima: Sequence[LocalMinimum],
    indices: IntArray,
    lowest_inertia: float,
    lowest_label: str,
    max_families: int,
    reference_groups: Sequence[MinimumGroup] = (),
) -> list[MinimumGroup]:
    """Label and colour the non-empty groups of `group_local_minima`.

    A family that also appears in `reference_groups` keeps its colour and label from there, and no
    other family uses that colour.
    """
    lowest, near_optimal, *families = group_local_minima(
        minima, indices, lowest_inertia, max_families
    )
    near_label = f"Within {NEAR_OPTIMAL_EXCESS:.0%}"
    groups = [
        MinimumGroup("lowest", lowest_label, OPTIMUM_COLOR, lowest),
        MinimumGroup("near_optimal", near_label, NEAR_OPTIMUM_COLOR, near_optimal),
    ]
    references = {
        group.color: group.representative for group in reference_groups if group.representative
    }
    unused_colors = (color for color in LOCAL_MINIMUM_COLORS if color not in references)
    families_by_color: dict[str, tuple[int, ...]] = {}
    for family in sorted(families[:max_families], key=lambda family: minima[family[0]].inertia):
        matching_colors = (
            color
            for color, reference in references.items()
            if is_same_family(reference, minima[family[0]], lowest_inertia)
        )
        color = next(matching_colors, None) or next(unused_colors)
        families_by_color[color] = families_by_color.get(color, ()) + family
    for color, family in families_by_color.items():
        most_frequent = minima[family[0]]
        representative = references.get(color, most_frequent)
        is_exact = len(family) == 1 and np.isclose(
            representative.inertia, most_frequent.inertia, atol=0
        )
        excess = format_excess(compute_excess(representative.inertia, lowest_inertia))
        label = f"Local minimum, +{excess}" if is_exact else f"Local minima, ≈ +{excess}"
        groups.append(MinimumGroup("family", label, color, family, representative))
    for others in families[max_families:]:
        groups.append(MinimumGroup("others", "Other local minima", MUTED, others))
    return [group for group in groups if group.indices]


def group_restart_minima(
    restarts: RestartResults, lowest_inertia: float, lowest_label: str
) -> list[MinimumGroup]:
    """Group the results of all methods. `lowest_label` names the group at `lowest_inertia`."""
    indices = np.concatenate(list(restarts.minimum_indices.values()))
    return _build_groups(
        restarts.minima, indices, lowest_inertia, lowest_label, _MAX_RESTART_FAMILIES
    )


def group_basin_minima(
    basin_map: BasinMap, restarts: RestartResults, lowest_inertia: float, lowest_label: str
) -> list[MinimumGroup]:
    """Group the minima of the map in the colours of `restarts`, which can share the screen."""
    return _build_groups(
        basin_map.minima,
        basin_map.minimum_indices,
        lowest_inertia,
        lowest_label,
        _MAX_BASIN_FAMILIES,
        group_restart_minima(restarts, lowest_inertia, lowest_label),
    )


def build_basin_traces(
    basin_map: BasinMap, groups: Sequence[MinimumGroup], points: FloatArray
) -> list[Trace]:
    """Return a tinted region for each group, labelled away from the `points`, of shape (n, 2).

    A region with no room for its label gets a legend entry instead.
    """
    from scipy import ndimage

    xs = basin_map.xs
    ys = basin_map.ys
    masks = np.array([np.isin(basin_map.minimum_indices, group.indices) for group in groups])
    # Smoothing removes the grid's staircase pattern from the boundaries.
    smoothed = ndimage.gaussian_filter(masks.astype(float), (0, 0.7, 0.7))
    # Labels keep off the edges, and further off the top, where the canvas has its title.
    is_labelable = np.zeros_like(basin_map.is_evaluated)
    is_labelable[2:-6, 2:-2] = True
    point_counts = np.histogram2d(points[:, 1], points[:, 0], [ys, xs])[0]
    is_empty = np.pad(point_counts, (0, 1)) == 0
    point_distances = ndimage.distance_transform_edt(is_empty, _LABEL_SAMPLING)
    regions = []
    labels = []
    for index, (group, mask) in enumerate(zip(groups, masks, strict=True)):
        strongest_other = np.delete(smoothed, index, axis=0).max(axis=0, initial=0)
        # The field is negative inside the basin. The offset puts exact ties outside.
        field = SampledField(xs, ys, strongest_other - smoothed[index] + 1e-9)
        outline = join_rings([ring for region in field.trace_regions() for ring in region])
        fill_color = with_opacity(group.color, 0.2 if group.kind == "lowest" else 0.36)
        edge_color = with_opacity(group.color, 0.8)
        regions.append(build_area_trace(outline, fill_color))
        regions.append(
            build_line_trace(field.trace_boundaries(), 2, edge_color, 1, meta={"under": True})
        )
        clearance = ndimage.distance_transform_edt(mask & is_labelable, _LABEL_SAMPLING)
        clearance = np.minimum(clearance, _LABEL_CLEARANCE + point_distances / 2)
        if clearance.max() >= _LABEL_CLEARANCE:
            row, column = np.unravel_index(clearance.argmax(), clearance.shape)
            text_color = HOLDS if group.kind in ("lowest", "near_optimal") else CAUTION
            position = np.array([[xs[column], ys[row]]])
            labels.append(build_text_trace(position, [group.label], text_color, 14))
        elif len(outline):
            legend_entry = build_line_trace(
                [], 2, group.color, name=group.label, fill="toself", fillcolor=fill_color
            )
            labels.append(legend_entry | {"showlegend": True})
    return regions + labels


def build_restarts_figure(restarts: RestartResults, groups: Sequence[MinimumGroup]) -> Figure:
    """Return a block of markers for each method, one for each run, by increasing inertia.

    A marker's `customdata` holds the row indices of its run's seeds.
    """
    inertias = np.array([minimum.inertia for minimum in restarts.minima])
    group_of_minimum = np.zeros(len(inertias), dtype=np.intp)
    for group_index, group in enumerate(groups):
        group_of_minimum[list(group.indices)] = group_index
    block_height = _BLOCK_ROWS + _BLOCK_TITLE_HEIGHT
    traces = []
    titles = []
    for block_index, (method, indices) in enumerate(restarts.minimum_indices.items()):
        run_groups = group_of_minimum[indices]
        run_order = np.lexsort((inertias[indices], run_groups))
        block_top = block_index * block_height
        for group_index, group in enumerate(groups):
            slots = np.flatnonzero(run_groups[run_order] == group_index)
            runs = run_order[slots]
            trace = _build_group_markers(
                group,
                (slots // _BLOCK_ROWS).tolist(),
                (block_top + slots % _BLOCK_ROWS).tolist(),
                hovertemplate="Inertia %{text}<br>Click to replay<extra></extra>",
                showlegend=False,
                customdata=restarts.seeds[method][runs].tolist(),
                text=[f"{inertia:.5g}" for inertia in inertias[indices[runs]]],
            )
            traces.append(trace)
        titles.append(_build_block_title(method, [groups[i] for i in run_groups], block_top))
    for group in groups:
        legend_entry = _build_group_markers(group, [None], [None])
        if group.kind in ("lowest", "family"):
            legend_entry["name"] = f"{group.label}: inertia {inertias[group.indices[0]]:.6g}"
        traces.append(legend_entry)
    legend = {"orientation": "h", "x": 0, "y": 0, "yanchor": "top"}
    bottom = len(restarts.seeds) * block_height - _BLOCK_TITLE_HEIGHT - 0.3
    return build_chart(
        traces,
        {"visible": False, "range": [-0.6, _BLOCK_COLUMNS - 0.4]},
        {"visible": False, "range": [bottom, -_BLOCK_TITLE_HEIGHT]},
        annotations=titles,
        # The cards under the chart replace the legend on the page, but not in a saved slide.
        showlegend=False,
        meta={"saved": {"showlegend": True, "legend": legend}},
        hovermode="closest",
        hoverlabel={"bgcolor": BACKGROUND, "font": {"color": FOREGROUND}},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )


def _build_block_title(
    method: str, run_groups: Sequence[MinimumGroup], block_top: float
) -> dict[str, Any]:
    """Return the annotation above a method's block. `run_groups` holds each run's group."""
    kinds = [group.kind for group in run_groups]
    text = f"<b>{COMPARED_METHODS[method]}</b>: {kinds.count('lowest')} reach the best"
    if near_count := kinds.count("near_optimal"):
        text += f", {near_count} come close"
    return {
        "text": text,
        "showarrow": False,
        "font": {"color": FOREGROUND},
        "x": -0.5,
        "y": block_top - 0.45,
        "xanchor": "left",
        "yanchor": "bottom",
    }


def _build_group_markers(group: MinimumGroup, x: Any, y: Any, **options: Any) -> Trace:
    symbol = "square" if group.kind == "lowest" else "circle"
    return build_marker_series(group.label, x, y, group.color, symbol, 12, **options)
