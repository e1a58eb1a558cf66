"""A faint drawing of an earlier clustering, beneath the current one."""

from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray
from wgk.plots.canvas.figure import build_cluster_markers, get_bounding_balls
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import build_ball_trace, build_line_trace, compute_outline
from wgk.plots.style import NEUTRAL, Trace

_MAX_GHOST_POINTS = 600  # Enough to show the shapes, without slowing a drag.
_POINT_OPACITY = 0.3


def build_ghost(clustering: Clustering, projection: Projection) -> tuple[list[Trace], FloatArray]:
    """Draw `clustering` with dashed outlines and faint points, on the axes of `projection`.

    Returns
    -------
    traces : list of Trace
    bounds : ndarray of shape (k, dim + 1)
        The center and the radius of each displayed cluster.
    """
    ghost = Projection(clustering, _MAX_GHOST_POINTS, axes=projection.axes)
    bounds = get_bounding_balls(ghost)
    traces = []
    for code, ball in enumerate(bounds):
        name = "Baseline" if code == 0 else ""
        if ghost.is_exact:
            outline = build_ball_trace(ball[:-1], float(ball[-1]), NEUTRAL, name, "dash", 0)
        else:
            hull = compute_outline(ghost.get_cluster_points(code), 0.03 * float(ball[-1]))
            outline = build_line_trace([hull], 2, NEUTRAL, 1.2, "dash", name, meta={})
        meta = outline["meta"] | {"role": "baseline"}
        if "sphere" in meta:
            meta["sphere"] |= {"edge": NEUTRAL, "highlight": meta["sphere"]["fill"]}
        traces.append(outline | {"fill": None, "meta": meta})
    meta = {"role": "baseline", "under": True}
    traces += [
        markers | {"name": "", "showlegend": False, "opacity": _POINT_OPACITY, "meta": meta}
        for markers in build_cluster_markers(ghost)
    ]
    return traces, bounds
