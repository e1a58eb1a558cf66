"""The stored result of editing clusters in place: one specification per cluster.

A specification describes the end state, not the gestures, so its size does not grow with repeated
changes. Each cluster has a local frame, whose origin is the centroid of its base cluster, and
local coordinates are those before `scale` and `stretch`. Each point has an id: sampled points count
up from 0, starting with those of the base cluster, and points of strokes count down from -1.
"""

from functools import lru_cache
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.limits import MAX_CLUSTERS, check_limit
from wgk.core.validation import FloatArray, IntArray, check_choice, make_read_only
from wgk.datasets.distributions import (
    GeneratorSettings,
    KernelDensity,
    ShapeDistribution,
    recover_distributions,
    sample_prefix,
)
from wgk.datasets.generators import MAX_STROKE_POINTS, SHAPES, sample_along_stroke
from wgk.scenes.records import BoundedFloat, StoredModel

MAX_GENERATED_NUMBERS = 3_000_000  # Points × dimensions that a recipe or one edit may create.
MAX_STRETCH = 100

_Vector = tuple[BoundedFloat, ...]
_Index = Annotated[int, Field(ge=0, lt=2**31)]
_PointId = Annotated[int, Field(gt=-(2**31), lt=2**31)]
_Stretch = Annotated[float, Field(ge=1 / MAX_STRETCH, le=MAX_STRETCH)]


class Stroke(StoredModel):
    """Points within `radius` of a polyline, under the `stretch` that the cluster had then.

    With `radius` 0, the first vertex is the only point.
    """

    vertices: Annotated[tuple[_Vector, ...], Field(min_length=1)]
    radius: Annotated[float, Field(ge=0, le=1e100)] = 0
    stretch: _Stretch = 1


class ClusterSpec(StoredModel):
    """How one cluster is derived from the clustering before the edit.

    Attributes
    ----------
    base : int or None
        The code of the cluster whose points it starts from.
    number : int or None
        The number in the name of an added cluster. None keeps the name of `base`.
    shape : str or None
        A key of `SHAPES`, whose points replace those of `base`.
    size : int or None
        The number of sampled points, including removed ones. None is the size of `base`.
    scale, stretch : float
        The factor on every local coordinate, and a further factor on the first.
    shift : tuple of float
        A translation, applied last. () is zero.
    strokes : tuple of Stroke
    removed : tuple of int
        The ascending ids of removed points, delta-encoded, which keeps links short.
    moved : tuple of (int, tuple of float)
        The id and the local coordinates of each moved point.
    """

    base: _Index | None = None
    number: _Index | None = None
    shape: str | None = None
    size: _Index | None = None
    scale: Annotated[float, Field(gt=0, le=1e100)] = 1
    stretch: _Stretch = 1
    shift: _Vector = ()
    strokes: tuple[Stroke, ...] = ()
    removed: tuple[_PointId, ...] = ()
    moved: tuple[tuple[_PointId, _Vector], ...] = ()

    @property
    def removed_ids(self) -> IntArray:
        """The decoded ids in `removed`."""
        return np.cumsum(self.removed, dtype=np.intp)


class ClusterPoints(NamedTuple):
    """The ids (n,) and the coordinates (n, dim) of one cluster's points, in row order."""

    ids: IntArray
    points: FloatArray


class ClusterBuilder:
    """Computes the points of specifications that refer to `base`.

    `settings` are those that generated `base`, if no edit has changed it since.
    """

    def __init__(self, base: Clustering, settings: GeneratorSettings | None) -> None:
        self.base = base
        self.settings = settings
        self.dim = base.coordinates.shape[1]

    def get_base_size(self, spec: ClusterSpec) -> int:
        """Return the number of points in the base cluster, or 0 if there is none."""
        return 0 if spec.base is None else int(self.base.sizes[spec.base])

    def get_sample_size(self, spec: ClusterSpec) -> int:
        """Return the number of sampled points, including removed ones."""
        return self.get_base_size(spec) if spec.size is None else spec.size

    def get_name(self, spec: ClusterSpec) -> object:
        """Return the cluster's label. An added one sorts last, so the others keep their codes."""
        if spec.number is None:
            return self.base.names.tolist()[spec.base or 0]
        return spec.number if self.base.names.dtype.kind in "iuf" else f"№ {spec.number}"

    def get_origin(self, spec: ClusterSpec) -> FloatArray:
        """Return the position (dim,) of the origin of the local frame."""
        centroid = np.zeros(self.dim) if spec.base is None else self.base.centroids[spec.base]
        return centroid + (spec.shift or 0)

    def get_axis_factors(self, spec: ClusterSpec) -> FloatArray:
        """Return the factor (dim,) on each local coordinate."""
        return spec.scale * _get_stretch_factors(spec.stretch, self.dim)

    def check_specs(self, specs: tuple[ClusterSpec, ...]) -> None:
        """Raise `InputError` if a field does not fit `base`, or there would be too many points."""
        check_limit(len(specs), MAX_CLUSTERS, "clusters")
        for spec in specs:
            self._check_spec(spec)
        point_count = sum(
            self.get_sample_size(spec) + MAX_STROKE_POINTS * len(spec.strokes) for spec in specs
        )
        added_numbers = (point_count - self.base.n) * self.dim
        check_limit(added_numbers, MAX_GENERATED_NUMBERS, "added numbers (points × dimensions)")

    def build_points(self, spec: ClusterSpec) -> ClusterPoints:
        """Compute the points of one cluster."""
        samples = self._sample_points(spec)
        strokes = [_sample_stroke(stroke, index) for index, stroke in enumerate(spec.strokes)]
        local_points = np.concatenate([samples, *strokes])
        stroke_point_count = len(local_points) - len(samples)
        ids = np.concatenate([np.arange(len(samples)), -1 - np.arange(stroke_point_count)])
        factors = self.get_axis_factors(spec)
        origin = self.get_origin(spec)
        points = origin + local_points * factors
        if spec.base is not None and not spec.shape and not spec.shift and (factors == 1).all():
            # Unchanged points are copied, since the round trip through the local frame rounds.
            base_rows = self.base.member_indices[spec.base][: len(samples)]
            points[: len(base_rows)] = self.base.coordinates[base_rows]
        for point_id, position in spec.moved:
            if -stroke_point_count <= point_id < len(samples):
                row = point_id if point_id >= 0 else len(samples) - 1 - point_id
                points[row] = origin + factors * position
        is_retained = ~np.isin(ids, spec.removed_ids)
        return ClusterPoints(ids[is_retained], points[is_retained])

    def _sample_points(self, spec: ClusterSpec) -> FloatArray:
        """Return the sampled points in local coordinates."""
        size = self.get_sample_size(spec)
        if size == 0:
            return np.empty((0, self.dim))
        added_index = 1 + (spec.number or 0) if spec.base is None else 0
        seed: tuple[int, ...] = (spec.base or 0, added_index)
        if spec.shape:
            first_axis = np.eye(1, self.dim)[0]
            return sample_prefix(ShapeDistribution(spec.shape, first_axis), size, seed)
        code = spec.base or 0
        offsets = self.base.geometries[code].offsets
        if size <= len(offsets):
            return offsets[:size]
        distribution: ShapeDistribution | KernelDensity
        if self.settings:
            distribution = recover_distributions(self.settings)[code]
            seed += (self.settings.seed % 2**32,)
        else:
            distribution = KernelDensity(offsets)
        return np.concatenate([offsets, sample_prefix(distribution, size - len(offsets), seed)])

    def _check_spec(self, spec: ClusterSpec) -> None:
        if spec.base is not None and spec.base >= self.base.k:
            raise InputError(
                f"clusters: base must be between 0 and {self.base.k - 1}, got {spec.base}."
            )
        if spec.shape is not None:
            check_choice(spec.shape, SHAPES, "shape")
        if spec.base is None and (spec.number is None or (spec.size and not spec.shape)):
            raise InputError(
                "clusters: a cluster without base needs a number, and a shape if it has a size."
            )
        vectors = [
            *([spec.shift] if spec.shift else []),
            *(vertex for stroke in spec.strokes for vertex in stroke.vertices),
            *(position for _, position in spec.moved),
        ]
        for vector in vectors:
            if len(vector) != self.dim:
                raise InputError(
                    f"clusters: a position must have {self.dim} numbers, got {len(vector)}."
                )


def _get_stretch_factors(stretch: float, dim: int) -> FloatArray:
    factors = np.ones(dim)
    factors[0] = stretch
    return factors


@lru_cache(maxsize=256)
def _sample_stroke(stroke: Stroke, seed: int) -> FloatArray:
    """Return the points of `stroke` in local coordinates."""
    vertices = np.array(stroke.vertices)
    if stroke.radius == 0:
        return make_read_only(vertices[:1])
    factors = _get_stretch_factors(stroke.stretch, vertices.shape[1])
    return make_read_only(sample_along_stroke(vertices * factors, stroke.radius, seed) / factors)


class ClusterEdit(StoredModel):
    """Any number of consecutive edits in place. A cluster that no entry names is deleted."""

    kind: Literal["clusters"] = "clusters"
    clusters: Annotated[tuple[ClusterSpec, ...], Field(min_length=1)]

    @property
    def title(self) -> str:
        """The name of the edit on screen."""
        return "Clusters edited"

    def apply(self, clustering: Clustering, settings: GeneratorSettings | None) -> Clustering:
        """Return the edited clustering. Existing rows keep their order, and new rows follow."""
        builder = ClusterBuilder(clustering, settings)
        builder.check_specs(self.clusters)
        names = [builder.get_name(spec) for spec in self.clusters]
        if len(set(names)) < len(names):
            raise InputError(f"clusters: the names must be distinct, got {names}.")
        cluster_points = []
        sort_keys = []
        for spec, name in zip(self.clusters, names, strict=True):
            ids, points = builder.build_points(spec)
            if not len(ids):
                raise InputError(f"clusters: cluster {name} has no points.")
            keys = np.full(len(ids), clustering.n)
            if spec.base is not None and spec.number is None:
                base_rows = clustering.member_indices[spec.base]
                has_base_row = (ids >= 0) & (ids < len(base_rows))
                keys[has_base_row] = base_rows[ids[has_base_row]]
            cluster_points.append(points)
            sort_keys.append(keys)
        order = np.argsort(np.concatenate(sort_keys), kind="stable")
        codes = np.repeat(np.arange(len(names)), [len(keys) for keys in sort_keys])
        edited = Clustering(np.concatenate(cluster_points)[order], codes[order])
        return edited.renamed(names)  # type: ignore[arg-type]
