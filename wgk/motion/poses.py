"""Rigid motion of whole clusters (Cluster Shape, Defs. 1–3)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from wgk.core.arguments import check_clustering
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.validation import FloatArray, as_float_array

# Largest float64 spacing at a moved centroid, as a fraction of the cluster's radius, for which the
# cached geometry is reused. Beyond it, rounding the moved points can change a verdict.
_MAX_RELATIVE_SPACING = 1e-11
# An isolated cluster is moved this many times the scene's extent, which satisfies every criterion.
_ISOLATION_FACTOR = 20


@dataclass(frozen=True, eq=False)
class Pose:
    """A rotation of one cluster about its centroid, followed by a translation.

    Attributes
    ----------
    offset : ndarray of shape (dim,)
        The translation.
    rotation : ndarray of shape (dim, dim) or None
        The rotation matrix, or None for the identity.
    """

    offset: FloatArray
    rotation: FloatArray | None = None


def make_rotation_matrix(turn: ArrayLike, dim: int) -> FloatArray | None:
    """Convert `turn` to a (dim, dim) rotation matrix, or to None if it is a zero angle.

    `turn` is an angle in radians (about the z axis in 3D), a 3D rotation vector, or a matrix.
    """
    if isinstance(turn, float) and turn == 0:  # Most poses of a drag.
        return None
    parameters = as_float_array(turn, "turn")
    if parameters.shape == (dim, dim):
        is_orthogonal = np.allclose(parameters @ parameters.T, np.eye(dim), atol=1e-9)
        if not is_orthogonal or np.linalg.det(parameters) < 0:
            raise InputError(
                "turn must be a rotation matrix (orthogonal, with determinant 1), "
                f"got {parameters.tolist()}."
            )
        return parameters
    if not parameters.any():
        return None
    if parameters.size == 1 and dim >= 2:
        angle = parameters.item()
        matrix = np.eye(dim)
        matrix[:2, :2] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
        return matrix
    if parameters.shape == (3,) and dim == 3:
        from scipy.spatial.transform import Rotation

        return np.array(Rotation.from_rotvec(parameters).as_matrix())
    raise InputError(f"turn={parameters.tolist()} does not define a rotation for dim={dim}.")


def get_rotation_parameters(rotation: FloatArray | None) -> tuple[float, ...]:
    """Return the angle (2D) or rotation vector (3D) that `make_rotation_matrix` inverts."""
    if rotation is None:
        return ()
    if len(rotation) == 2:
        return (float(np.arctan2(rotation[1, 0], rotation[0, 0])),)
    from scipy.spatial.transform import Rotation

    return tuple(Rotation.from_matrix(rotation).as_rotvec().tolist())


def make_pose(
    clustering: Clustering, offset: ArrayLike | None = None, turn: ArrayLike = 0.0
) -> Pose:
    """Validate `offset` and `turn` against the dimension of `clustering`, and return the pose."""
    dim = clustering.centroids.shape[1]
    if offset is None:
        translation = np.zeros(dim)
    else:
        translation = np.atleast_1d(as_float_array(offset, "offset"))
    if translation.shape != (dim,):
        raise InputError(f"offset must have {dim} numbers, got {translation.tolist()}.")
    return Pose(translation, make_rotation_matrix(turn, dim))


def move(
    c: Clustering, cluster: object, offset: ArrayLike | None = None, *, turn: ArrayLike = 0.0
) -> Clustering:
    """Rotate one cluster about its centroid, then translate it.

    Parameters
    ----------
    c : Clustering
        A clustering of points.
    cluster : object
        The label of the cluster to move.
    offset : array of shape (dim,), optional
        The translation.
    turn : float, array of shape (3,), or array of shape (dim, dim)
        The rotation: an angle in radians (about the z axis in 3D), a rotation vector, or a
        rotation matrix.

    Returns
    -------
    Clustering
        The moved points, with the same labels.

    Examples
    --------
    >>> import wgk
    >>> c = wgk.Clustering([[0, 0], [0, 1], [9, 0], [9, 1]], ["a", "a", "b", "b"])
    >>> wgk.move(c, "a", (5, 0)).gap
    4.0
    """
    check_clustering(c, "move")
    moved = apply_poses(c, {c.get_code(cluster): make_pose(c, offset, turn)})
    return Clustering(moved.coordinates, c.labels)


def apply_poses(clustering: Clustering, poses: Mapping[int, Pose]) -> Clustering:
    """Apply a pose to each cluster code in `poses`.

    The result shares every cached quantity that is invariant under rigid motion, and computes its
    points lazily.
    """
    geometries = list(clustering.geometries)
    translations = np.zeros_like(clustering.centroids)
    loses_precision = False
    for code, pose in poses.items():
        translations[code] = pose.offset
        if pose.rotation is not None:
            geometries[code] = geometries[code].rotate(pose.rotation)
        spacing = np.spacing(np.abs(clustering.centroids[code] + pose.offset).max())
        length_scale = clustering.radii[code] or clustering.radii.max() or np.inf
        loses_precision |= bool(spacing > _MAX_RELATIVE_SPACING * length_scale)

    def compute_points() -> FloatArray:
        points = clustering.coordinates.copy()
        for code, pose in poses.items():
            rotation_shift = geometries[code].offsets - clustering.geometries[code].offsets
            points[clustering.member_indices[code]] += rotation_shift + pose.offset
        return points

    if loses_precision:
        return Clustering(compute_points(), clustering.labels)
    return clustering.replace_geometries(geometries, translations, compute_points)


def translate_cluster(clustering: Clustering, code: int, offset: FloatArray) -> Clustering:
    """Translate cluster `code` by `offset`, of shape (dim,), without validating the arguments."""
    return apply_poses(clustering, {code: Pose(offset)})


def isolate_cluster(clustering: Clustering, code: int) -> Clustering:
    """Move cluster `code` so far from the others that it causes no criterion to fail."""
    extent = clustering.centroid_distances.max() + np.sqrt(clustering.cost) or 1.0
    direction = np.eye(clustering.centroids.shape[1])[0]
    return translate_cluster(clustering, code, direction * _ISOLATION_FACTOR * extent)
