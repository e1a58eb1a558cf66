"""Separation constraints expressed as spheres that a moving centroid must stay outside."""

import numpy as np
from numpy.typing import ArrayLike

from wgk.certification.criteria import get_criterion
from wgk.core.arguments import check_clustering
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.validation import RELATIVE_TOLERANCE, FloatArray, as_float_array

# A minimum gap between the clusters' bounding balls, or the name of a criterion that must hold.
type Constraint = float | str

# Relative clearance at which a constrained cluster stops, so that strict inequalities still hold.
CLEARANCE = 1e-6
# Array elements per block of path segments, which bounds temporary arrays at 1.6 MB each.
_BLOCK_ELEMENTS = 200_000
# Length of one tangential step, as a fraction of the radius of the sphere in contact.
_STEP_FRACTION = 0.1


def compute_required_distances(clustering: Clustering, constraint: Constraint) -> FloatArray:
    """Return the (k, k) centroid distances that satisfy `constraint` under any rotation."""
    if not isinstance(constraint, str):
        radius_sums = np.add.outer(clustering.radii, clustering.radii)
        distances: FloatArray = radius_sums + as_float_array(constraint, "keep")
        return distances
    criterion = get_criterion(constraint)
    if reason := criterion.explain_inapplicability(clustering):
        raise InputError(f"The criterion {constraint!r} cannot be kept here. {reason}")
    if criterion.required_distances is None:
        raise InputError(
            f"The criterion {constraint!r} cannot be kept: no fixed centroid distance implies it."
        )
    return criterion.required_distances(clustering)


def violates_separation(clustering: Clustering, constraint: Constraint) -> bool:
    """Return whether any two centroids are closer than `constraint` requires."""
    required_distances = compute_required_distances(clustering, constraint)
    return bool(np.triu(clustering.centroid_distances < required_distances, 1).any())


def compute_exclusion_spheres(
    clustering: Clustering, code: int, constraint: Constraint
) -> tuple[FloatArray, FloatArray]:
    """Return the spheres that the centroid of cluster `code` must stay outside.

    The centers, of shape (k - 1, dim), are relative to that centroid. The radii have shape
    (k - 1,).
    """
    is_other = np.arange(clustering.k) != code
    radii = compute_required_distances(clustering, constraint)[code, is_other]
    return clustering.centroid_offsets[code, is_other], radii


def path_margin(c: Clustering, cluster: object, path: ArrayLike, keep: float | str = 0.0) -> float:
    """Compute the minimum slack of a separation constraint as one cluster follows a path.

    Parameters
    ----------
    c : Clustering
        A clustering of points.
    cluster : object
        The label of the cluster that moves. The other clusters stay fixed.
    path : array of shape (n_vertices, dim)
        The vertices of a polyline, as offsets from the cluster's current position, where the
        path starts.
    keep : float or str
        The constraint: a minimum gap between the bounding balls, or the name of a criterion. A
        motion-transform keeps a gap of 0.

    Returns
    -------
    float
        A distance, negative if the moving cluster violates `keep` anywhere on the path. A
        criterion is a strict inequality, so reaching its threshold exactly is a violation. Pairs
        of fixed clusters are not checked.

    Examples
    --------
    >>> import wgk
    >>> c = wgk.Clustering([[-1, 0], [1, 0], [9, 0], [11, 0]], [0, 0, 1, 1])
    >>> wgk.path_margin(c, 0, [[0, 3], [20, 3]])
    1.0
    >>> wgk.path_margin(c, 0, [[6, 0]], keep="nice_ball") < 0
    True
    """
    check_clustering(c, "path_margin")
    code = c.get_code(cluster)
    dim = c.centroids.shape[1]
    offsets = np.atleast_2d(as_float_array(path, "path"))
    if offsets.ndim != 2 or offsets.shape[1] != dim:
        raise InputError(f"path must have shape (n_vertices, {dim}), got {offsets.shape}.")
    if c.k == 1:
        return np.inf
    centers, radii = compute_exclusion_spheres(c, code, keep)
    if isinstance(keep, str):
        radii = np.nextafter(radii * (1 + RELATIVE_TOLERANCE), np.inf)
    vertices = np.vstack([np.zeros(dim), offsets])
    block_size = max(1, _BLOCK_ELEMENTS // centers.size)
    min_slack = np.inf
    for start in range(0, len(offsets), block_size):
        block = vertices[start : start + block_size + 1]
        distances = compute_segment_distances(block[:-1], block[1:], centers)
        min_slack = min(min_slack, float((distances - radii).min()))
    return min_slack


def compute_segment_distances(
    starts: FloatArray, ends: FloatArray, centers: FloatArray
) -> FloatArray:
    """Return the distance from each segment to each center, shape (n_segments, n_centers)."""
    segments = ends - starts
    residuals = centers - starts[:, None]
    squared_lengths = (segments**2).sum(axis=1).clip(1e-300)
    fractions = np.einsum("sci,si->sc", residuals, segments) / squared_lengths[:, None]
    residuals -= fractions.clip(0, 1)[..., None] * segments[:, None]
    distances: FloatArray = np.sqrt(np.einsum("sci,sci->sc", residuals, residuals))
    return distances


def slide_toward(
    clustering: Clustering,
    code: int,
    target: FloatArray,
    constraint: Constraint,
    max_steps: int = 6,
    plane: FloatArray | None = None,
) -> FloatArray:
    """Move a centroid toward `target`, sliding along the exclusion spheres in its way.

    A cluster that already violates `constraint` moves no closer to the clusters concerned.

    Parameters
    ----------
    clustering : Clustering
        A clustering of points.
    code : int
        The code of the cluster that moves.
    target : ndarray of shape (dim,)
        The requested offset.
    constraint : float or str
        A minimum gap between the bounding balls, or the name of a criterion.
    max_steps : int
        The maximum number of tangential steps. A small value lets a drag animate the slide.
    plane : ndarray of shape (2, dim), optional
        An orthonormal basis of the plane to which the motion is confined.

    Returns
    -------
    ndarray of shape (n_vertices, dim)
        The path, as offsets.
    """
    from scipy.optimize import nnls

    centers, radii = compute_exclusion_spheres(clustering, code, constraint)
    radii = np.minimum(radii * (1 + CLEARANCE), np.linalg.norm(centers, axis=1))
    if plane is not None:
        # Replace each sphere by its circular cross-section in the plane.
        projected_centers = centers @ plane.T @ plane
        radii = np.sqrt((radii**2 - ((centers - projected_centers) ** 2).sum(axis=1)).clip(0))
        centers = projected_centers
    path = [_advance_to_contact(np.zeros_like(target), target, centers, radii)]
    for _ in range(max_steps):
        position = path[-1]
        distances = np.linalg.norm(centers - position, axis=1)
        in_contact = (distances <= radii * (1 + 1e-9)) & (radii > 0)
        if not in_contact.any():
            break
        # Project the remaining displacement onto the cone of directions that enter no sphere.
        inward_normals = ((centers - position)[in_contact] / distances[in_contact, None]).T
        displacement = target - position
        tangent = displacement - inward_normals @ nnls(inward_normals, displacement)[0]
        tangent_length = float(np.linalg.norm(tangent))
        contact_radius = radii[in_contact].min()
        if tangent_length < 1e-4 * contact_radius:
            break
        step = tangent * min(1, _STEP_FRACTION * contact_radius / tangent_length)
        path.append(_advance_to_contact(position, position + step, centers, radii))
        path.append(_advance_to_contact(path[-1], target, centers, radii))
    return np.array(path)


def _advance_to_contact(
    start: FloatArray, end: FloatArray, centers: FloatArray, radii: FloatArray
) -> FloatArray:
    """Return the first point at which the segment enters a sphere, or `end` if there is none."""
    # The discriminant has fourth powers of lengths, which would overflow without rescaling.
    scale = float(radii.max()) or 1.0
    segment = (end - start) / scale
    centers = (centers - start) / scale
    radii = radii / scale
    squared_length = float(segment @ segment)
    projections = centers @ segment
    discriminants = projections**2 - squared_length * ((centers**2).sum(axis=1) - radii**2)
    is_blocking = (projections > 1e-9 * radii * np.sqrt(squared_length)) & (discriminants > 0)
    if not is_blocking.any():
        return end
    roots = (projections - np.sqrt(np.abs(discriminants)))[is_blocking] / squared_length
    return start + (end - start) * float(np.clip(roots.min(), 0, 1))
