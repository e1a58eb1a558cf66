"""A run of Lloyd's algorithm as an animation on the canvas."""

from dataclasses import dataclass

import numpy as np

from wgk.core.formatting import format_count
from wgk.core.validation import FloatArray, IntArray
from wgk.core.voronoi import compute_cell_polygon
from wgk.kmeans.initialization import InitializedRun
from wgk.kmeans.lloyd import HalfStep
from wgk.plots.canvas.figure import build_canvas_figure, get_marker_size, get_view_bounds
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.traces import build_line_trace, build_marker_trace
from wgk.plots.style import (
    BACKGROUND,
    FOREGROUND,
    MUTED,
    Figure,
    Trace,
    get_cluster_color,
    with_opacity,
)

# Limits on the size of an animation, all of whose frames are sent to the browser at once.
MAX_FRAMES = 120
_MAX_ASSIGNMENT_LINES = 400
_MAX_ASSIGNMENT_LINES_PER_RUN = 16_000
_MAX_HIGHLIGHTED_POINTS = 300
_MAX_VORONOI_CELLS = 30
# Unbounded Voronoi cells are clipped at this multiple of the data's extent, far outside the view.
_CELL_CLIP_FACTOR = 12
_FALLBACK_CLIP_DISTANCE = 9  # Used when all points and centroids coincide.
_UNCONVERGED_CAPTIONS = {
    "cycled": "The labels cycle for ever, so those with the lowest inertia are kept.",
    "limit": "The iteration limit is reached, so the labels with the lowest inertia are kept.",
}


@dataclass(frozen=True, eq=False)
class RunFrame:
    """The state of a run after `step_index` assignment and update steps.

    Attributes
    ----------
    step_index : int
    caption : str
    codes : ndarray of shape (n_displayed,), or None
        The cluster of each displayed point. None before the first assignment step.
    centroids : ndarray of shape (k, projection.dim), or None
        In the coordinates of the projection. None before a random partition is averaged.
    inertia : float or None
    """

    step_index: int
    caption: str
    codes: IntArray | None
    centroids: FloatArray | None
    inertia: float | None


def build_run_frames(projection: Projection, run: InitializedRun) -> list[RunFrame]:
    """Return a frame for each step; beyond `MAX_FRAMES`, the first steps and the last.

    `run` must have recorded the labels of `projection.rows`.
    """
    frames: list[RunFrame] = []
    centroids = None if run.seeds is None else projection.get_positions(run.seeds)
    for step_index, step in enumerate(run.steps):
        inertia = step.cost
        if step.centres is not None:
            centroids = projection.project(step.centres)
        elif step.codes is not None and step.kind == "move":
            centroids = _compute_projected_means(projection, step.codes, centroids)
        elif step.codes is not None and step.kind == "assign":
            # On non-Euclidean distances, the squared distances to the previous centroids can be
            # negative, so show the inertia of the labelling instead of their sum.
            inertia = projection.clustering.relabel(step.codes).cost
        caption = _format_caption(step_index, step)
        frames.append(RunFrame(step_index, caption, step.codes, centroids, inertia))
    if run.ending != "settled":
        codes = run.codes[projection.rows]
        centroids = _compute_projected_means(projection, codes, centroids)
        caption = _UNCONVERGED_CAPTIONS[run.ending]
        frames.append(RunFrame(len(frames), caption, codes, centroids, run.cost))
    return frames if len(frames) <= MAX_FRAMES else frames[: MAX_FRAMES - 1] + frames[-1:]


def _compute_projected_means(
    projection: Projection, codes: IntArray, previous: FloatArray | None = None
) -> FloatArray:
    """Return the mean of each cluster's displayed points. An empty one keeps its `previous` row."""
    means = np.zeros((codes.max() + 1, projection.dim)) if previous is None else previous.copy()
    for code in np.unique(codes):
        means[code] = projection.points[codes == code].mean(axis=0)
    return means


def _format_caption(step_index: int, step: HalfStep) -> str:
    if step.kind == "start":
        if step.codes is not None:
            return "Initialisation: a random partition."
        return "Initialisation: the first centroids."
    if step.kind == "move":
        return f"{step_index}. Update step: each centroid moves to the mean of its points."
    if not step.changed:
        return f"{step_index}. Assignment step: no point changes, so k-means has converged."
    points = format_count(step.changed, "point")
    caption = f"{step_index}. Assignment step: {points} went to the nearest centroid."
    if step.refilled:
        caption += f" {format_count(step.refilled, 'empty cluster')} took the farthest point."
    return caption


def build_voronoi_traces(projection: Projection, centroids: FloatArray) -> list[Trace]:
    """Return a tinted Voronoi cell for each of the `centroids`, of shape (k, projection.dim).

    The list is empty in 3D, and for an inexact projection, where the cells would be wrong.
    """
    if projection.dim == 3 or not projection.is_exact or len(centroids) > _MAX_VORONOI_CELLS:
        return []
    extent = float(max(np.ptp(projection.points, axis=0).max(), np.ptp(centroids, axis=0).max()))
    clip_distance = _CELL_CLIP_FACTOR * extent or _FALLBACK_CLIP_DISTANCE
    traces = []
    for code in range(len(centroids)):
        vertices = compute_cell_polygon(centroids, code, projection.points[0], clip_distance)
        trace = build_line_trace(
            [np.vstack([vertices, vertices[:1]])],
            2,
            with_opacity(MUTED, 0.35),
            1,
            meta={"role": "cell"},
            fill="toself",
            fillcolor=with_opacity(get_cluster_color(code), 0.13),
        )
        traces.append(trace)
    return traces


def build_points_trace(projection: Projection, codes: IntArray | None) -> Trace:
    """Return the displayed points, coloured by `codes`, or grey if that is None."""
    color = MUTED if codes is None else codes
    size = 1.5 * get_marker_size(projection) - 1.5  # Larger than usual: no balls are drawn here.
    return build_marker_trace(projection.points, color, size, meta={"role": "points"})


class _FrameTraceBuilder:
    """Builds the same list of traces for every frame, so that the browser can interpolate."""

    def __init__(self, projection: Projection, frames: list[RunFrame]) -> None:
        self.projection = projection
        self.frames = frames
        # Shape (frames with centroids, k, projection.dim).
        self.trajectory = np.array(
            [frame.centroids for frame in frames if frame.centroids is not None]
        )
        self.k = self.trajectory.shape[1]
        max_lines = min(_MAX_ASSIGNMENT_LINES, _MAX_ASSIGNMENT_LINES_PER_RUN // len(frames))
        point_count = len(projection.rows)
        sample = np.arange(0, point_count, 1 + point_count // (max_lines + 1))
        sample_codes = np.array(
            [frame.codes[sample] for frame in frames if frame.codes is not None]
        ).reshape(-1, len(sample))
        # For each cluster, the sampled points that belong to it in any frame.
        self.line_indices = [sample[(sample_codes == code).any(axis=0)] for code in range(self.k)]

    def build_traces(self, index: int) -> list[Trace]:
        """Return the traces of `frames[index]`, from back to front."""
        frame = self.frames[index]
        centroids = self.trajectory[0] if frame.centroids is None else frame.centroids
        visibility = {"opacity": float(frame.centroids is not None)}
        diamond_layers = ((BACKGROUND, 23), (FOREGROUND, 19), (np.arange(self.k), 13))
        return [
            *(trace | visibility for trace in build_voronoi_traces(self.projection, centroids)),
            *(self._build_assignment_lines(frame, code) for code in range(self.k)),
            build_points_trace(self.projection, frame.codes),
            self._build_reassigned_rings(index),
            self._build_centroid_paths(index),
            *(
                build_marker_trace(centroids, color, size, "diamond", meta={"role": "centroid"})
                | visibility
                for color, size in diamond_layers
            ),
        ]

    def _build_assignment_lines(self, frame: RunFrame, code: int) -> Trace:
        """Join points to centroid `code`. A point in another cluster gets a zero-length line."""
        indices = self.line_indices[code]
        points = self.projection.points[indices]
        endpoints = points
        if frame.codes is not None and frame.centroids is not None:
            is_member = frame.codes[indices] == code
            endpoints = np.where(is_member[:, None], frame.centroids[code], points)
        dim = self.projection.dim
        segments = np.stack([points, endpoints, points * np.nan], axis=1).reshape(-1, dim)
        color = with_opacity(get_cluster_color(code), 0.38)
        return build_line_trace([segments], dim, color, 1, meta={"role": "assignment"})

    def _build_reassigned_rings(self, index: int) -> Trace:
        previous_codes = self.frames[index - 1].codes if index else None
        points = self.projection.points[:0]
        if previous_codes is not None:
            points = self.projection.points[self.frames[index].codes != previous_codes]
        size = get_marker_size(self.projection) + 5
        trace = build_marker_trace(
            points[:_MAX_HIGHLIGHTED_POINTS], FOREGROUND, size, "circle-open", "Just reassigned"
        )
        # The legend entry stays during update steps too, so that it does not flicker.
        return trace | {"showlegend": 1 < index < len(self.frames) - 1}

    def _build_centroid_paths(self, index: int) -> Trace:
        """Draw each centroid's path so far. Vertices that it has not reached repeat the last."""
        last_reached = max(index - (len(self.frames) - len(self.trajectory)), 0)
        vertex_indices = np.arange(0, len(self.trajectory) + 1, 2).clip(0, last_reached)
        paths = self.trajectory[vertex_indices].swapaxes(0, 1)
        return build_line_trace(paths, self.projection.dim, FOREGROUND, 1.6)


def _drop_point_coordinates(traces: list[Trace]) -> list[Trace]:
    """Remove the coordinates from the trace of the points, which are the same in every frame."""
    return [
        {key: value for key, value in trace.items() if key not in ("x", "y", "z")}
        if trace.get("meta") == {"role": "points"}
        else trace
        for trace in traces
    ]


def build_final_traces(projection: Projection, frames: list[RunFrame]) -> list[Trace]:
    """Return the traces of the last frame, without the coordinates of the points."""
    builder = _FrameTraceBuilder(projection, frames)
    return _drop_point_coordinates(builder.build_traces(len(frames) - 1))


def build_clustering_traces(projection: Projection, codes: IntArray) -> list[Trace]:
    """Return `build_final_traces` for a converged clustering with `codes` of shape (n,)."""
    clustering = projection.clustering
    displayed_codes = codes[projection.rows]
    if clustering.dim is None:
        centroids = _compute_projected_means(projection, displayed_codes)
    else:
        centroids = np.zeros((codes.max() + 1, projection.dim))
        centroids[np.unique(codes)] = projection.project(clustering.relabel(codes).centroids)
    return build_final_traces(projection, [RunFrame(0, "", displayed_codes, centroids, None)])


def build_run_figure(projection: Projection, run: InitializedRun) -> Figure:
    """Return the animation of `run`, which must have recorded the labels of `projection.rows`."""
    frames = build_run_frames(projection, run)
    builder = _FrameTraceBuilder(projection, frames)
    animation = [
        (frame.caption, _drop_point_coordinates(builder.build_traces(index)))
        for index, frame in enumerate(frames)
    ]
    bounds = _compute_camera_bounds(projection, builder.trajectory[0])
    return build_canvas_figure(projection, builder.build_traces(0), animation, bounds)


def _compute_camera_bounds(projection: Projection, centroids: FloatArray) -> FloatArray:
    """Return rows of (position, radius) that enclose the points and the initial `centroids`."""
    zero_radius = [(0, 0), (0, 1)]
    if projection.dim == 3:
        return np.vstack([get_view_bounds(projection), np.pad(centroids, zero_radius)])
    positions = np.vstack([projection.points, centroids])
    return np.pad([positions.min(axis=0), positions.max(axis=0)], zero_radius)
