"""The map of where the selected cluster can go, sampled for the browser's current camera."""

import numpy as np

from wgk.analysis.guarantees import (
    SamplingWindow,
    find_blocking_pair,
    sample_constraint_field,
    sample_guarantee_fields,
)
from wgk.certification.criteria import CRITERIA, get_criterion
from wgk.core.clustering import Clustering
from wgk.core.formatting import format_list
from wgk.core.validation import ProgressCallback
from wgk.motion.constraints import Constraint
from wgk.plots.canvas.regions import (
    GUARANTEE_STYLES,
    Viewport,
    build_constraint_regions,
    build_guarantee_regions,
)
from wgk.ui.features.move.context import EditorContext
from wgk.ui.features.move.props import RegionMapRequest, RegionMapResponse

# The map extends beyond the canvas by this fraction of its size, which covers a small pan, and to
# at least this aspect ratio, which covers an exported slide.
_OVERSCAN_FRACTION = 0.12
_MIN_ASPECT_RATIO = 2.3
# The canvas is divided into the square of this many cells, each about 4 pixels wide on a laptop.
_GRID_RESOLUTION = 170


def build_region_map(
    context: EditorContext, request: RegionMapRequest, progress: ProgressCallback
) -> RegionMapResponse:
    """Map the guarantee levels, or the request's constraint, over the canvas."""
    clustering, code = context.resolve_request(request)
    size = np.array(request.size)
    origin = np.array(request.origin)
    basis = np.array(request.basis)

    top_left = context.projection.project(clustering.centroids[code]) + origin
    viewport = Viewport(
        size=size,
        cluster_discs=np.reshape(request.cluster_discs, (-1, 3)),
        to_figure=lambda pixels: top_left + pixels @ basis,
        text_scale=request.text_scale,
    )
    min_size = np.array([_MIN_ASPECT_RATIO * size[1], 0])
    overscan = np.maximum(_OVERSCAN_FRACTION * size, (min_size - size) / 2)
    window = SamplingWindow(
        origin=origin @ context.projection.axes.T,
        basis=basis @ context.projection.axes.T,
        lower_corner=-overscan,
        upper_corner=size + overscan,
        cell_size=float(np.sqrt(size.prod()) / _GRID_RESOLUTION),
    )
    if request.constraint is None:
        return _build_guarantee_map(clustering, code, window, viewport, progress)
    return _build_constraint_map(clustering, code, window, viewport, request.constraint)


def _build_guarantee_map(
    clustering: Clustering,
    code: int,
    window: SamplingWindow,
    viewport: Viewport,
    progress: ProgressCallback,
) -> RegionMapResponse:
    fields, omitted_criteria = sample_guarantee_fields(clustering, code, window, progress)
    name = clustering.names[code]
    sentences = [f"The map shows the verdict for each position of cluster {name}'s centroid (+)."]
    if blocking_pair := find_blocking_pair(clustering, code):
        region = GUARANTEE_STYLES[blocking_pair.level].short_label.replace("<br>", " ")
        first, second = blocking_pair.labels
        sentences.append(
            f"“{region}” is out of reach until {first} and {second} move farther apart."
        )
    if omitted_criteria:
        titles = format_list([CRITERIA[omitted].title for omitted in omitted_criteria])
        sentences.append(f"The scene is too large to map these criteria: {titles}.")
    return RegionMapResponse(
        traces=build_guarantee_regions(fields, viewport), caption=" ".join(sentences)
    )


def _build_constraint_map(
    clustering: Clustering,
    code: int,
    window: SamplingWindow,
    viewport: Viewport,
    constraint: Constraint,
) -> RegionMapResponse:
    if isinstance(constraint, str):
        criterion = get_criterion(constraint)
        if criterion.explain_inapplicability(clustering):
            return RegionMapResponse(traces=[], caption="")
        holds_label = f"{criterion.title}:<br>holds here"
        fails_label = f"{criterion.title}:<br>fails here"
    else:
        holds_label = "The gap is<br>kept here"
        fails_label = "The gap is<br>too small here"
    field = sample_constraint_field(clustering, code, window, constraint)
    if field is None:
        caption = "The scene is too large to map this criterion."
        return RegionMapResponse(traces=[], caption=caption)
    return RegionMapResponse(
        traces=build_constraint_regions(field, holds_label, fails_label, viewport),
        caption=f"The map is for the centroid (+) of cluster {clustering.names[code]}.",
    )
