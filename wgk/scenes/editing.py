"""Editing a scene's clusters in place. Each operation returns a new scene.

Every operation rewrites the `ClusterEdit` that precedes the trailing `MotionEdit`, so any sequence
of operations and drags adds at most those two edits to a scene.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from wgk.core.errors import InputError
from wgk.core.polylines import compute_arc_lengths, resample_polyline
from wgk.core.validation import FloatArray, IntArray
from wgk.motion.poses import make_rotation_matrix
from wgk.scenes.cluster_edit import ClusterBuilder, ClusterEdit, ClusterSpec, Stroke
from wgk.scenes.scene import Edit, MotionEdit, Placement, Scene, UserData

_POSITION_DIGITS = 4  # Stored digits of a position, relative to the cluster's radius.
_STROKE_DIGITS = 1  # Stored digits of a stroke's vertex, relative to the brush radius.
_MAX_STROKE_VERTICES = 40
_MIN_ADDED_SIZE = 12
_MAX_ADDED_SIZE = 1000
_CANDIDATES_PER_AXIS = 61  # The grid that is searched for a vacant position.
_NEGLIGIBLE_SHIFT = 1e-13  # As a fraction of the cluster's radius.


class _Entry(NamedTuple):
    """One cluster's specification, and its placement if it has been dragged."""

    spec: ClusterSpec
    placement: Placement | None


class ClusterEditor:
    """The operations on one scene. Positions are those on screen, after every drag.

    Examples
    --------
    >>> scene = ClusterEditor(Scene()).set_size(0, 120)
    >>> scene = ClusterEditor(scene).set_radius(1, 2.0)
    >>> scene.clustering.sizes.tolist(), round(float(scene.clustering.radii[1]), 9)
    ([120, 12, 12], 2.0)
    >>> len(scene.edits)
    1
    """

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        edits = scene.edits
        placements = {}
        if edits and isinstance(motion := edits[-1], MotionEdit):
            placements = {placement.cluster: placement for placement in motion.placements}
            edits = edits[:-1]
        last_edit = edits[-1] if edits else None
        self._base_edits = edits[:-1] if isinstance(last_edit, ClusterEdit) else edits
        base_index = len(self._base_edits)
        self.builder = ClusterBuilder(
            scene.get_clustering_after(base_index), scene.get_generator_settings(base_index)
        )
        self._initial_specs = tuple(ClusterSpec(base=code) for code in range(self.builder.base.k))
        specs = last_edit.clusters if isinstance(last_edit, ClusterEdit) else self._initial_specs
        unposed = scene.unposed_clustering
        self.specs = sorted(specs, key=lambda spec: unposed.get_code(self.builder.get_name(spec)))
        self._entries = [_Entry(spec, placements.get(code)) for code, spec in enumerate(self.specs)]

    def get_base_shape(self, code: int) -> str | None:
        """Return the shape from which the cluster was generated, if it is known."""
        base_code = self.specs[code].base
        if base_code is None or not (settings := self.builder.settings):
            return None
        return settings.shapes[base_code % len(settings.shapes)]

    def explain_fixed_size(self, code: int) -> str:
        """Return why the number of points cannot be set, or "" if it can."""
        spec = self.specs[code]
        if spec.shape or self.get_base_shape(code):
            return ""
        if spec.base is None:
            return "Painted points have no distribution to draw more from. Choose a shape first."
        if isinstance(self.scene.source, UserData):
            return (
                "The distribution of your own data is unknown, so more points would be invented."
                " Choose a shape to replace them."
            )
        if self.builder.base.radii[spec.base] == 0:
            return "One position gives no distribution to draw more from. Choose a shape first."
        return ""

    def count_stroke_points(self, code: int) -> int:
        """Return the number of added and painted points, which `set_size` never removes."""
        spec = self.specs[code]
        return int((self.builder.build_points(spec).ids < 0).sum()) if spec.strokes else 0

    def set_size(self, code: int, point_count: int) -> Scene:
        """Draw more points from the cluster's distribution, or drop the last ones drawn."""
        if reason := self.explain_fixed_size(code):
            raise InputError(reason)
        spec = self.specs[code]
        stroke_point_count = self.count_stroke_points(code)
        if point_count < (min_count := max(stroke_point_count, 1)):
            raise InputError(f"Points must be at least {min_count}, got {point_count}.")
        size = point_count - stroke_point_count
        for removed_id in spec.removed_ids.tolist():
            size += 0 <= removed_id < size
        is_base_size = not spec.shape and size == self.builder.get_base_size(spec)
        return self._replace(code, self._update_points(code, size=None if is_base_size else size))

    def set_radius(self, code: int, radius: float) -> Scene:
        """Scale the cluster about its centroid."""
        return self._reshape(code, radius)

    def set_stretch(self, code: int, stretch: float) -> Scene:
        """Set the factor on the cluster's first axis. Its centroid and radius stay."""
        return self._reshape(code, self.scene.unposed_clustering.radii[code], stretch=stretch)

    def set_shape(self, code: int, shape: str | None) -> Scene:
        """Redraw the cluster with the same centroid and radius. None restores its base points."""
        spec = self.specs[code]
        if shape is None and spec.base is None:
            raise InputError("An added cluster has no original points to restore.")
        unposed = self.scene.unposed_clustering
        keeps_size = shape is not None
        return self._reshape(
            code,
            unposed.radii[code] or self.get_reference_radius(),
            shape=None if shape == self.get_base_shape(code) else shape,
            size=int(unposed.sizes[code]) if keeps_size else None,
            strokes=(),
            removed=(),
            moved=(),
        )

    def get_reference_radius(self) -> float:
        """Return a positive length that is typical of the clusters, and that no edit changes."""
        base = self.builder.base
        return float(base.radii.max() or base.centroid_distances.max() / 8 or 1)

    def add_cluster(self, plane: FloatArray) -> Scene:
        """Add a ball of typical size at a vacant position in `plane`, of shape (2, dim)."""
        clustering = self.scene.clustering
        radius = float(np.median(clustering.radii)) or self.get_reference_radius()
        size = int(np.clip(np.median(clustering.sizes), _MIN_ADDED_SIZE, _MAX_ADDED_SIZE))
        spec = ClusterSpec(number=self._choose_number(), shape="ball", size=size)
        spec = self._fit_spec(spec, self._find_vacant_position(radius, plane), radius)
        return self._build_scene([*self._entries, _Entry(spec, None)])

    def duplicate_cluster(self, code: int, plane: FloatArray) -> Scene:
        """Add a copy of the cluster at a vacant position in `plane`, of shape (2, dim)."""
        spec, placement = self._entries[code]
        unposed = self.scene.unposed_clustering
        position = self._find_vacant_position(unposed.radii[code], plane)
        shift = position - unposed.centroids[code] + (spec.shift or 0)
        copy = _update_spec(spec, number=self._choose_number(), shift=shift.tolist())
        rotation = None
        if placement and placement.turn:
            rotation = placement.model_copy(update={"offset": (0.0,) * len(shift)})
        return self._build_scene([*self._entries, _Entry(copy, rotation)])

    def delete_cluster(self, code: int) -> Scene:
        """Remove the cluster and its points."""
        return self.remove_points(self.scene.clustering.member_indices[code])

    def move_point(self, row: int, position: FloatArray) -> Scene:
        """Move the point in `row` to `position`, of shape (dim,)."""
        clustering = self.scene.clustering
        code = int(clustering.codes[row])
        spec = self.specs[code]
        index = clustering.member_indices[code].searchsorted(row)
        point_id = int(self.builder.build_points(spec).ids[index])
        moved = dict(spec.moved) | {point_id: self._encode_position(code, position)}
        return self._replace(code, self._update_points(code, moved=sorted(moved.items())))

    def add_point(self, code: int, position: FloatArray) -> Scene:
        """Add one point to the cluster at `position`, of shape (dim,)."""
        stroke = Stroke(vertices=(self._encode_position(code, position),))
        strokes = (*self.specs[code].strokes, stroke)
        return self._replace(code, self._update_points(code, strokes=strokes))

    def paint_points(self, code: int | None, vertices: FloatArray, radius: float) -> Scene:
        """Add points within `radius` of a polyline to the cluster, or to a new one for None."""
        length = compute_arc_lengths(vertices)[-1]
        vertices = resample_polyline(vertices, int(min(length / radius + 2, _MAX_STROKE_VERTICES)))
        if code is None:
            stroke = _encode_stroke(vertices, radius, stretch=1)
            spec = ClusterSpec(number=self._choose_number(), strokes=(stroke,))
            return self._build_scene([*self._entries, _Entry(spec, None)])
        spec = self.specs[code]
        stroke = _encode_stroke(self._to_local(code, vertices), radius / spec.scale, spec.stretch)
        return self._replace(code, self._update_points(code, strokes=(*spec.strokes, stroke)))

    def remove_points(self, rows: IntArray) -> Scene:
        """Remove the points in `rows`, and each cluster that has none left."""
        entries = []
        for code, member_rows in enumerate(self.scene.clustering.member_indices):
            is_removed = np.isin(member_rows, rows)
            if not is_removed.any():
                entries.append(self._entries[code])
            elif not is_removed.all():
                spec = self.specs[code]
                ids = np.union1d(spec.removed_ids, self.builder.build_points(spec).ids[is_removed])
                moved = [item for item in spec.moved if item[0] not in ids]
                removed = np.diff(ids, prepend=0).tolist()
                entries.append(self._update_points(code, removed=removed, moved=moved))
        if not entries:
            raise InputError("That would delete every point. A scene needs at least one.")
        return self._build_scene(entries)

    def _get_rotation(self, code: int) -> FloatArray | None:
        placement = self._entries[code].placement
        return make_rotation_matrix(placement.turn, self.builder.dim) if placement else None

    def _to_local(self, code: int, positions: FloatArray) -> FloatArray:
        """Convert positions (..., dim) on screen to the cluster's local coordinates."""
        spec = self.specs[code]
        offsets = positions - self.scene.clustering.centroids[code]
        if (rotation := self._get_rotation(code)) is not None:
            offsets = offsets @ rotation
        centroid = self.scene.unposed_clustering.centroids[code] - self.builder.get_origin(spec)
        local_positions: FloatArray = (offsets + centroid) / self.builder.get_axis_factors(spec)
        return local_positions

    def _encode_position(self, code: int, position: FloatArray) -> tuple[float, ...]:
        radius = self.scene.unposed_clustering.radii[code] or self.get_reference_radius()
        local_radius = radius / self.builder.get_axis_factors(self.specs[code]).max()
        return _round_vector(self._to_local(code, position), local_radius, _POSITION_DIGITS)

    def _update_points(self, code: int, **changes: Any) -> _Entry:
        """Change which points the cluster has, and keep its other points where they are."""
        spec, placement = self._entries[code]
        spec = _update_spec(spec, **changes)
        if placement and (rotation := self._get_rotation(code)) is not None:
            # The rotation is about the centroid, which the change moves.
            self.builder.check_specs((spec,))
            centroid = self.builder.build_points(spec).points.mean(axis=0)
            drift = centroid - self.scene.unposed_clustering.centroids[code]
            offset = placement.offset + rotation @ drift - drift
            placement = placement.model_copy(update={"offset": tuple(offset.tolist())})
        return _Entry(spec, placement)

    def _reshape(self, code: int, radius: float, **changes: Any) -> Scene:
        spec, placement = self._entries[code]
        centroid = self.scene.unposed_clustering.centroids[code]
        spec = self._fit_spec(_update_spec(spec, **changes), centroid, radius)
        return self._replace(code, _Entry(spec, placement))

    def _fit_spec(self, spec: ClusterSpec, centroid: FloatArray, radius: float) -> ClusterSpec:
        """Return `spec` with the scale and the shift that give it this centroid and radius."""
        self.builder.check_specs((spec,))
        points = self.builder.build_points(spec).points
        mean = points.mean(axis=0)
        current_radius = np.linalg.norm(points - mean, axis=1).max()
        factor = radius / current_radius if current_radius else 1.0
        origin = self.builder.get_origin(spec)
        shift = centroid - origin - factor * (mean - origin) + (spec.shift or 0)
        is_shifted = np.abs(shift).max() > _NEGLIGIBLE_SHIFT * radius
        return _update_spec(
            spec, scale=float(spec.scale * factor), shift=shift.tolist() if is_shifted else ()
        )

    def _choose_number(self) -> int:
        """Return a number for a new cluster's name, above those in use."""
        names = self.scene.unposed_clustering.names
        if self.builder.base.names.dtype.kind in "iuf":
            number = max(int(names.max()) + 1, 0)
            if number < 2**31:
                return number
        used_names = {str(name).removeprefix("№ ").removesuffix(".0") for name in names}
        return next(
            n for n in range(len(names) + 1, 2 * len(names) + 2) if str(n) not in used_names
        )

    def _find_vacant_position(self, radius: float, plane: FloatArray) -> FloatArray:
        """Return the position nearest the middle at which a ball keeps the typical gap."""
        clustering = self.scene.clustering
        radii = clustering.radii
        gap = radius or self.get_reference_radius()
        if clustering.k > 1:
            ball_gaps = clustering.centroid_distances - radii - radii[:, None]
            np.fill_diagonal(ball_gaps, np.inf)
            gap = max(gap, float(np.median(ball_gaps.min(axis=1))))
        middle = clustering.centroids.mean(axis=0)
        centroids = (clustering.centroids - middle) @ plane.T
        required_distances = radii + radius + gap
        extent = 1.01 * (np.abs(centroids).max() + required_distances.max())
        steps = np.linspace(-extent, extent, _CANDIDATES_PER_AXIS)
        candidates = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        candidates = candidates[np.isclose(candidates @ plane @ plane.T, candidates).all(axis=1)]
        candidates = candidates[(cdist(candidates, centroids) >= required_distances).all(axis=1)]
        # The canvas is wider than it is tall, so a vertical distance counts more.
        nearest = candidates[np.linalg.norm(candidates * (1, 1.6), axis=1).argmin()]
        position: FloatArray = middle + nearest @ plane
        return position

    def _replace(self, code: int, entry: _Entry) -> Scene:
        return self._build_scene([*self._entries[:code], entry, *self._entries[code + 1 :]])

    def _build_scene(self, entries: list[_Entry]) -> Scene:
        specs = tuple(entry.spec for entry in entries)
        edits: tuple[Edit, ...] = self._base_edits
        if specs != self._initial_specs:
            edits = (*edits, ClusterEdit(clusters=specs))
        unposed_scene = self.scene.with_edits(edits)
        placements = tuple(
            placement.model_copy(
                update={"cluster": unposed_scene.clustering.get_code(self.builder.get_name(spec))}
            )
            for spec, placement in entries
            if placement
        )
        if not placements:
            return unposed_scene
        return unposed_scene.with_edit(MotionEdit(placements=placements))


def _update_spec(spec: ClusterSpec, **changes: Any) -> ClusterSpec:
    try:
        return ClusterSpec.model_validate(dict(spec) | changes)
    except ValueError:
        raise InputError(f"The cluster's {' or '.join(changes)} is out of range.") from None


def _round_vector(vector: FloatArray, length: float, digits: int) -> tuple[float, ...]:
    """Round to `digits` decimal digits below the leading digit of `length`."""
    decimals = digits - int(np.floor(np.log10(length)))
    return tuple(round(value, decimals) for value in vector.tolist())


def _encode_stroke(vertices: FloatArray, radius: float, stretch: float) -> Stroke:
    length = radius / max(stretch, 1)
    return Stroke(
        vertices=tuple(_round_vector(vertex, length, _STROKE_DIGITS) for vertex in vertices),
        radius=float(f"{radius:.3g}"),
        stretch=stretch,
    )
