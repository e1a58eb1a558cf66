"""The positions of one cluster's centroid at which a criterion fails."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from wgk.certification.criteria import get_criterion
from wgk.core.arguments import check_clustering
from wgk.core.clustering import Clustering
from wgk.core.formatting import format_count
from wgk.core.polylines import make_unit_circle
from wgk.core.validation import FloatArray
from wgk.motion.contours import join_rings, sample_adaptively
from wgk.motion.margin_field import MarginField
from wgk.motion.poses import isolate_cluster

# Segments in the outline of a union of discs: one every two degrees.
_OUTLINE_SEGMENTS = 180
# Grid cells along each side of a traced square, and samples on its perimeter.
_GRID_CELLS = 400
# A traced square grows by this factor until it contains the zone, at most 1.3³⁰ ≈ 2,600-fold.
_GROWTH_FACTOR = 1.3
_MAX_GROWTH_STEPS = 30


@dataclass(frozen=True, eq=False)
class Zone:
    """The centroid positions at which a criterion fails, as returned by `zone`.

    Attributes
    ----------
    outlines : tuple of arrays of shape (n_vertices, 2)
        In 2D, closed polygons whose union is the zone.
    spheres : tuple of (center, radius)
        In 3D, balls whose union is the zone.
    reason : str or None
        Why the zone has neither outlines nor spheres.

    Examples
    --------
    >>> import wgk
    >>> c = wgk.make_clusters(dim=3, rng=0)
    >>> [round(radius, 6) for center, radius in wgk.zone(c, 0, "nice_ball").spheres]
    [4.0, 4.0]
    """

    outlines: tuple[FloatArray, ...] = ()
    spheres: tuple[tuple[FloatArray, float], ...] = ()
    reason: str | None = None

    def __repr__(self) -> str:
        noun = "sphere" if self.spheres else "outline"
        return f"<Zone: {self.reason or format_count(len(self.spheres or self.outlines), noun)}>"


def zone(c: Clustering, cluster: object, criterion: str) -> Zone:
    """Compute the positions of one cluster's centroid at which a criterion fails.

    Parameters
    ----------
    c : Clustering
        A clustering of points in two or three dimensions.
    cluster : object
        The label of the cluster that moves. The other clusters stay fixed.
    criterion : str
        A key of `CRITERIA`.

    Returns
    -------
    Zone
        `outlines` in 2D, `spheres` in 3D, or the `reason` why neither is available.

    Examples
    --------
    >>> import wgk
    >>> wgk.zone(wgk.make_clusters(rng=0), 0, "nice_ball")
    <Zone: 2 outlines>
    """
    check_clustering(c, "zone")
    definition = get_criterion(criterion)
    code = c.get_code(cluster)
    if reason := definition.explain_inapplicability(c):
        return Zone(reason=reason)
    if c.dim not in (2, 3):
        return Zone(reason="Zones are computed only for points in two or three dimensions.")
    if not definition.holds(isolate_cluster(c, code)):
        return Zone(reason="The criterion holds nowhere: the fixed clusters already fail it.")
    other_codes = [other for other in range(c.k) if other != code]

    if c.dim == 3:
        if not definition.is_spherical or definition.required_distances is None:
            return Zone(reason="In 3D, zones are computed only for the ball criteria.")
        radii = definition.required_distances(c)[code]
        spheres = ((c.centroids[other], float(radii[other])) for other in other_codes)
        return Zone(spheres=tuple(spheres))

    if definition.exclusion_discs is not None:
        outlines = (
            c.centroids[other] + outline
            for other in other_codes
            for outline in _outline_discs(*definition.exclusion_discs(c, code, other))
        )
        return Zone(tuple(outlines))

    field = MarginField(c, code)
    if not field.is_vectorized(criterion):
        return Zone(reason="This zone has no closed form, and the data is too large to trace it.")
    return Zone(tuple(c.centroids[code] + outline for outline in _trace_outlines(field, criterion)))


def _outline_discs(centers: FloatArray, radii: FloatArray) -> list[FloatArray]:
    """Return polygons whose union is that of the discs with `centers` (n_discs, 2) and `radii`.

    The discs that contain the origin form a star-shaped set, which gets a single outline. Every
    other disc gets its own circle.
    """
    directions = make_unit_circle(_OUTLINE_SEGMENTS)
    slack = radii**2 - (centers**2).sum(axis=1)
    contains_origin = slack >= -1e-9 * radii**2
    projections = directions @ centers[contains_origin].T
    exit_distances = projections + np.sqrt(np.maximum(projections**2 + slack[contains_origin], 0))
    star_outline = directions * exit_distances.max(axis=1, initial=0)[:, None]
    other_discs = zip(centers[~contains_origin], radii[~contains_origin], strict=True)
    return [star_outline, *(center + radius * directions[::4] for center, radius in other_discs)]


def _trace_outlines(field: MarginField, criterion_name: str) -> Iterator[FloatArray]:
    """Yield the zone's outlines, as offsets, by contouring the field around the fixed clusters.

    Each contoured square is centered on a fixed cluster, and grows until the criterion holds on
    its whole perimeter.
    """
    clustering = field.clustering
    evaluate_margin = partial(field.evaluate, criterion_name)
    fixed_centroids = np.delete(clustering.centroid_offsets[field.code], field.code, axis=0)
    is_uncovered = np.ones(len(fixed_centroids), dtype=bool)
    unit_circle = make_unit_circle(_GRID_CELLS)
    unit_square = unit_circle / np.abs(unit_circle).max(axis=1, keepdims=True)
    while is_uncovered.any():
        center = fixed_centroids[is_uncovered.argmax()]
        half_width = 3 * clustering.radii.max() or clustering.centroid_distances.max()
        for _ in range(_MAX_GROWTH_STEPS):
            if (evaluate_margin(center + half_width * unit_square) > 0).all():
                break
            half_width *= _GROWTH_FACTOR
        is_uncovered &= np.abs(fixed_centroids - center).max(axis=1) > half_width
        sampled_field = sample_adaptively(
            evaluate_margin,
            center - half_width,
            center + half_width,
            2 * half_width / _GRID_CELLS,
            fixed_centroids,
        )
        yield from map(join_rings, sampled_field.trace_regions())
