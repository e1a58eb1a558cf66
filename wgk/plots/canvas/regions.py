"""The map behind the clusters: nested regions of guarantees or of one constraint, with labels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wgk.analysis.guarantees import GuaranteeLevel
from wgk.core.validation import FloatArray
from wgk.motion.contours import SampledField, join_rings
from wgk.plots.canvas.traces import build_area_trace, build_line_trace, build_text_trace
from wgk.plots.style import (
    CAUTION,
    FAILS,
    HOLDS,
    REGION_CAUTION,
    REGION_FAILS,
    REGION_HOLDS,
    Trace,
    with_opacity,
)

# Label layout, in pixels.
_LABEL_HALF_SIZE = np.array([74.0, 22.0])
_NARROW_CANVAS_WIDTH = 560  # A narrower canvas gets the short labels.
_VERTICAL_INSET = 34  # Clears the toolbar and the legend.
_HORIZONTAL_INSET = 4
_CLUSTER_PADDING = 14
_LINE_WIDTH = 1.1
# The longest leader line, in units of `_LABEL_HALF_SIZE`.
_MAX_LEADER_LENGTH = 4
# Anchors and label positions are subsampled to these counts before all pairs are compared.
_MAX_ANCHORS = 100
_MAX_LABEL_POSITIONS = 2000


@dataclass(frozen=True)
class RegionStyle:
    """The labels, as Plotly text, and the colours of one region."""

    label: str
    short_label: str
    line_color: str
    fill_color: str


GUARANTEE_STYLES: dict[GuaranteeLevel, RegionStyle] = {
    "wide_gap": RegionStyle(
        "Wide gap: the<br>papers' proof holds",
        "Wide<br>gap",
        HOLDS,
        with_opacity(REGION_HOLDS, 0.22),
    ),
    "proven": RegionStyle(
        "Still proven<br>optimal", "Proven<br>optimal", HOLDS, with_opacity(REGION_HOLDS, 0.09)
    ),
    "stable": RegionStyle(
        "k-means converges,<br>but no quick proof",
        "k-means<br>converges",
        CAUTION,
        with_opacity(REGION_CAUTION, 0.27),
    ),
    "unstable": RegionStyle(
        "Points<br>change cluster", "Points<br>change", FAILS, with_opacity(REGION_FAILS, 0.24)
    ),
}
# Covers the two weakest levels when stability could not be sampled.
_UNPROVEN_STYLE = RegionStyle(
    "No quick proof", "No quick<br>proof", CAUTION, GUARANTEE_STYLES["stable"].fill_color
)


@dataclass(frozen=True, eq=False)
class Viewport:
    """The canvas on which a map is laid out.

    Attributes
    ----------
    size : ndarray of shape (2,)
        Width and height, in pixels.
    cluster_discs : ndarray of shape (k, 3)
        The (x, y, radius) of each cluster, in pixels. Labels avoid these discs.
    to_figure : callable
        Converts pixels of shape (n, 2) to figure coordinates of shape (n, 2) or (n, 3).
    text_scale : float
        The factor on label sizes, which is above 1 in presentation mode, and below 1 on a slide.
    """

    size: FloatArray
    cluster_discs: FloatArray
    to_figure: Callable[[FloatArray], FloatArray]
    text_scale: float = 1.0


def build_guarantee_regions(
    fields: Mapping[GuaranteeLevel, SampledField], viewport: Viewport
) -> list[Trace]:
    """Draw the result of `sample_guarantee_fields`, sampled in pixel coordinates."""
    if not fields:
        return []
    styles = [GUARANTEE_STYLES[level] for level in fields]
    styles.append(GUARANTEE_STYLES["unstable"] if "stable" in fields else _UNPROVEN_STYLE)
    return _build_nested_regions(styles, list(fields.values()), viewport)


def build_constraint_regions(
    field: SampledField, holds_label: str, fails_label: str, viewport: Viewport
) -> list[Trace]:
    """Draw the result of `sample_constraint_field`, sampled in pixel coordinates."""
    styles = [
        RegionStyle(holds_label, "Holds", HOLDS, GUARANTEE_STYLES["wide_gap"].fill_color),
        RegionStyle(fails_label, "Fails", CAUTION, with_opacity(REGION_CAUTION, 0.18)),
    ]
    return _build_nested_regions(styles, [field], viewport)


def _build_nested_regions(
    styles: list[RegionStyle], fields: list[SampledField], viewport: Viewport
) -> list[Trace]:
    """Fill, outline and label regions; `styles` has one more entry than `fields`.

    Region i is where field i is the first positive one. The last region is where none is positive.
    """
    xs = fields[0].xs
    ys = fields[0].ys
    window_ring = np.column_stack([xs[[0, -1, -1, 0, 0]], ys[[0, 0, -1, -1, 0]]])
    field_rings = [[ring for rings in field.trace_regions() for ring in rings] for field in fields]
    traces = []
    for style, outer_rings, inner_rings in zip(
        styles, [[window_ring], *field_rings], [*field_rings, []], strict=True
    ):
        # Reversing the inner rings makes them holes under the nonzero winding rule.
        polygon = join_rings(outer_rings + [ring[::-1] for ring in inner_rings])
        traces.append(
            build_area_trace(viewport.to_figure(polygon), style.fill_color, meta={"role": "region"})
        )

    dim = viewport.to_figure(window_ring).shape[1]
    for field, style in zip(fields, styles[1:], strict=True):
        polylines = map(viewport.to_figure, field.trace_boundaries())
        meta = {"under": True, "role": "boundary"}
        traces.append(
            build_line_trace(polylines, dim, style.line_color, _LINE_WIDTH, opacity=0.75, meta=meta)
        )

    masks = [*(field.values > 0 for field in fields), np.ones((len(ys), len(xs)), dtype=bool)]
    return traces + _build_labels(styles, np.stack(masks).argmax(axis=0), xs, ys, viewport)


def _build_labels(
    styles: list[RegionStyle],
    region_indices: NDArray[np.intp],
    xs: FloatArray,
    ys: FloatArray,
    viewport: Viewport,
) -> list[Trace]:
    """Label each region at its widest part, or nearby with a leader line if the label cannot fit.

    `region_indices`, of shape (len(ys), len(xs)), gives the region at each grid node.
    """
    from scipy.ndimage import distance_transform_cdt, minimum_filter

    width, height = viewport.size
    visible_rows = (ys > _VERTICAL_INSET) & (ys < height - _VERTICAL_INSET)
    visible_columns = (xs > _HORIZONTAL_INSET) & (xs < width - _HORIZONTAL_INSET)
    region_indices = region_indices[np.ix_(visible_rows, visible_columns)][::2, ::2]
    if min(region_indices.shape) < 3:
        return []
    xs = xs[visible_columns][::2]
    ys = ys[visible_rows][::2]

    is_narrow = width < _NARROW_CANVAS_WIDTH * min(viewport.text_scale, 1)
    half_size = _LABEL_HALF_SIZE * ((0.5, 0.7) if is_narrow else 1) * viewport.text_scale
    font_size = round((12 if is_narrow else 14) * viewport.text_scale)
    # The label's extent in grid nodes, as (rows, columns), rounded up to odd numbers.
    footprint = (2 * half_size / (xs[1] - xs[0], ys[1] - ys[0])).astype(int)[::-1] | 1
    pixels = np.stack(np.meshgrid(xs, ys), axis=2)
    is_free = np.ones(region_indices.shape, dtype=bool)
    for x, y, radius in viewport.cluster_discs:
        is_free &= np.linalg.norm(pixels - (x, y), axis=2) > radius + _CLUSTER_PADDING

    def find_label_centers(index: int) -> NDArray[np.bool_]:
        """Return a mask of the nodes at which a label lies wholly in free space of the region."""
        return minimum_filter((region_indices == index) & is_free, footprint, mode="constant")

    traces = []
    indices = range(len(styles))
    # Labels that need a leader line are placed first, from the innermost region outward, because
    # they must be near their regions.
    for index in sorted(indices, key=lambda index: (find_label_centers(index).any(), -index)):
        style = styles[index]
        is_center = find_label_centers(index)
        if is_center.any():
            deepest = np.unravel_index(distance_transform_cdt(is_center).argmax(), is_center.shape)
            position = pixels[deepest]
        else:
            candidates = pixels[np.any([find_label_centers(other) for other in indices], axis=0)]
            leader = _choose_leader_line(
                pixels, region_indices == index, is_free, candidates, half_size
            )
            if leader is None:
                continue
            position = leader[0]
            line = viewport.to_figure(leader[1:])
            traces.append(
                build_line_trace(
                    [line], line.shape[1], style.line_color, _LINE_WIDTH, meta={"role": "leader"}
                )
            )
        is_free &= (np.abs(pixels - position) > half_size).any(axis=2)
        traces.append(
            build_text_trace(
                viewport.to_figure(position[None]),
                [style.short_label if is_narrow else style.label],
                style.line_color,
                font_size,
                meta={"role": f"region label {index}"},
            )
        )
    return traces


def _choose_leader_line(
    pixels: FloatArray,
    in_region: NDArray[np.bool_],
    is_free: NDArray[np.bool_],
    candidates: FloatArray,
    half_size: FloatArray,
) -> FloatArray | None:
    """Choose the label position in `candidates` with the shortest line into a region.

    Returns the label's center, the line's start and its end as an array of shape (3, 2), or None
    if no line is short enough.
    """
    from scipy.ndimage import distance_transform_edt

    if not in_region.any() or not len(candidates):
        return None
    # Prefer anchors that are deep inside the region and not under a cluster or a label.
    depths = distance_transform_edt(in_region) * np.where(is_free, 1, 0.3)
    anchors = pixels[depths >= 0.7 * depths.max()]
    anchors = anchors[:: 1 + len(anchors) // _MAX_ANCHORS]
    candidates = candidates[:: 1 + len(candidates) // _MAX_LABEL_POSITIONS]
    lengths = np.linalg.norm((candidates[:, None] - anchors) / half_size, axis=2)
    if lengths.min() > _MAX_LEADER_LENGTH:
        return None
    candidate_index, anchor_index = np.unravel_index(lengths.argmin(), lengths.shape)
    center = candidates[candidate_index]
    anchor = anchors[anchor_index]
    direction = anchor - center
    start = center + 0.9 * direction / max(np.abs(direction / half_size).max(), 1)
    return np.array([center, start, anchor])
