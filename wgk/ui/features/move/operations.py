"""The scene that each edit operation produces, and the controls that offer the operations."""

import numpy as np

from wgk.core.errors import InputError
from wgk.core.limits import check_limit
from wgk.core.validation import FloatArray
from wgk.datasets.generators import SHAPE_TITLES
from wgk.datasets.painting import (
    MAX_PAINTED_POINTS,
    find_erased_points,
    find_extended_point,
    is_click,
)
from wgk.plots.canvas.projection import Projection
from wgk.scenes.cluster_edit import MAX_GENERATED_NUMBERS
from wgk.scenes.editing import ClusterEditor
from wgk.scenes.scene import Scene
from wgk.ui.features.move.edit_props import (
    ClusterControls,
    ClusterOperation,
    EditingProps,
    EditOperation,
    PointOperation,
    ShapeOperation,
    SliderOperation,
    SliderState,
    StrokeOperation,
)

# A slider reaches this multiple of the value before any edit, so its range stays put during edits.
_SLIDER_RANGE_FACTOR = 4
_MIN_SIZE_RANGE = 300
_MAX_PREVIEWED_EXTRA_POINTS = 10_000  # More would make the slider lag. They can still be typed.
_MAX_TYPED_RADIUS_FACTOR = 1000
_ESTIMATE_NOTE = "More points come from a kernel density estimate of this cluster."


def apply_operation(scene: Scene, projection: Projection, operation: EditOperation) -> Scene:
    """Return `scene` after `operation`, whose positions are in the coordinates of `projection`."""
    editor = ClusterEditor(scene)
    code = operation.cluster
    if code >= scene.clustering.k:
        raise InputError(f"cluster must be between 0 and {scene.clustering.k - 1}, got {code}.")
    match operation:
        case SliderOperation(kind="size"):
            return editor.set_size(code, round(operation.value))
        case SliderOperation(kind="radius"):
            return editor.set_radius(code, operation.value)
        case SliderOperation():
            return editor.set_stretch(code, operation.value)
        case ShapeOperation():
            return editor.set_shape(code, operation.shape or None)
        case ClusterOperation(kind="add_cluster"):
            return editor.add_cluster(projection.axes.T[:2])
        case ClusterOperation(kind="duplicate_cluster"):
            return editor.duplicate_cluster(code, projection.axes.T[:2])
        case ClusterOperation():
            return editor.delete_cluster(code)
        case PointOperation():
            return _apply_point_operation(editor, projection, operation)
        case StrokeOperation():
            return _apply_stroke(editor, projection, operation)


class _ViewPlane:
    """Converts between data coordinates and 2D coordinates parallel to the screen."""

    def __init__(self, projection: Projection, view: list[list[float]]) -> None:
        self._projection = projection
        self._view = self._check_vectors(view)

    def _check_vectors(self, vectors: list[list[float]]) -> FloatArray:
        if any(len(vector) != self._projection.dim for vector in vectors):
            raise InputError(f"Each position must have {self._projection.dim} numbers.")
        return np.array(vectors)

    def flatten_positions(self, positions: list[list[float]]) -> FloatArray:
        """Convert figure coordinates to shape (n, 2)."""
        return self._check_vectors(positions) @ self._view.T

    def flatten_points(self, points: FloatArray) -> FloatArray:
        """Convert data coordinates (..., dim) to shape (..., 2)."""
        return self._projection.project(points) @ self._view.T

    def unproject(self, positions: FloatArray, reference: FloatArray) -> FloatArray:
        """Return the data coordinates of `positions` (n, 2), at the depth of `reference` (dim,)."""
        offsets = positions - self.flatten_points(reference)
        return reference + offsets @ self._view @ self._projection.axes.T


def _apply_point_operation(
    editor: ClusterEditor, projection: Projection, operation: PointOperation
) -> Scene:
    clustering = editor.scene.clustering
    code = operation.cluster
    plane = _ViewPlane(projection, operation.view)
    position = plane.flatten_positions([operation.position])
    if operation.kind == "add_point":
        return editor.add_point(code, plane.unproject(position, clustering.centroids[code])[0])
    rows = projection.rows[projection.codes == code]
    if operation.index >= len(rows):
        raise InputError(f"index must be between 0 and {len(rows) - 1}, got {operation.index}.")
    row = int(rows[operation.index])
    if operation.kind == "delete_point":
        return editor.remove_points(np.array([row]))
    return editor.move_point(row, plane.unproject(position, clustering.coordinates[row])[0])


def _apply_stroke(
    editor: ClusterEditor, projection: Projection, operation: StrokeOperation
) -> Scene:
    """Paint or erase as seen on screen. In 3D, paint lands at the depth of its cluster."""
    clustering = editor.scene.clustering
    check_limit(clustering.n, MAX_PAINTED_POINTS, "points to paint")
    plane = _ViewPlane(projection, operation.view)
    points = plane.flatten_points(clustering.coordinates)
    stroke = plane.flatten_positions(operation.stroke)
    radius = operation.radius
    if operation.kind == "erase":
        rows = np.flatnonzero(find_erased_points(points, stroke, radius))
        return editor.remove_points(rows) if len(rows) else editor.scene
    row = find_extended_point(points, clustering.k, stroke, radius)
    if row is None:
        return editor.paint_points(
            None, plane.unproject(stroke, clustering.centroids.mean(axis=0)), radius
        )
    code = int(clustering.codes[row])
    vertices = plane.unproject(stroke, clustering.centroids[code])
    if is_click(stroke, radius):
        return editor.add_point(code, vertices[0])
    return editor.paint_points(code, vertices, radius)


def build_editing_props(scene: Scene, projection: Projection) -> EditingProps:
    """Describe the controls of each cluster of a scene that has coordinates."""
    editor = ClusterEditor(scene)
    clustering = scene.unposed_clustering
    return EditingProps(
        clusters=[_build_cluster_controls(editor, code) for code in range(clustering.k)],
        has_exact_balls=projection.is_exact,
        can_paint=clustering.n <= MAX_PAINTED_POINTS,
    )


def _build_cluster_controls(editor: ClusterEditor, code: int) -> ClusterControls:
    clustering = editor.scene.unposed_clustering
    spec = editor.specs[code]
    base_shape = editor.get_base_shape(code)
    fixed_size_reason = editor.explain_fixed_size(code)
    shape = spec.shape or base_shape or ""
    has_original = not base_shape and (spec.base is not None or not shape)

    size = int(clustering.sizes[code])
    base_size = int(editor.builder.base.sizes.max())
    max_size = min(_SLIDER_RANGE_FACTOR * base_size, base_size + _MAX_PREVIEWED_EXTRA_POINTS)
    radius = float(clustering.radii[code])
    reference_radius = float(f"{editor.get_reference_radius():.1g}")
    radius_step = float(10 ** (np.floor(np.log10(reference_radius)) - 2))
    sliders = {
        "size": SliderState(
            value=size,
            min=max(editor.count_stroke_points(code), 1),
            max=max(max_size, _MIN_SIZE_RANGE, size),
            input_max=size + MAX_GENERATED_NUMBERS // editor.builder.dim,
            step=1,
            is_disabled=bool(fixed_size_reason),
        ),
        "radius": SliderState(
            value=radius,
            min=radius_step,
            max=max(_SLIDER_RANGE_FACTOR * reference_radius, radius),
            input_max=_MAX_TYPED_RADIUS_FACTOR * reference_radius,
            step=radius_step,
            is_disabled=radius == 0,
        ),
        "stretch": SliderState(
            value=spec.stretch,
            min=0.2,
            max=max(5, spec.stretch),
            input_max=20,
            step=0.05,
            is_disabled=radius == 0 or editor.builder.dim == 1,
        ),
    }
    return ClusterControls(
        sliders=sliders,
        shape=shape,
        shape_titles=({"": "Original"} if has_original else {}) | SHAPE_TITLES,
        note=fixed_size_reason or ("" if shape else _ESTIMATE_NOTE),
    )
