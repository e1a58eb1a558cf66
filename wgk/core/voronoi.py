"""Voronoi boundaries and cells of a set of centroids, clipped for drawing."""

from collections.abc import Iterable

import numpy as np

from wgk.core.validation import FloatArray

_SQUARE_VERTICES = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])


def compute_boundary_segments(centroids: FloatArray, max_extent: float) -> FloatArray:
    """Return the Voronoi boundaries of `centroids` (k, 2), of shape (segment_count, 2, 2).

    Each segment has two endpoints, at most `max_extent` from the midpoint of its two centroids.
    """
    codes = np.arange(len(centroids))
    differences = centroids - centroids[:, None]
    distance_matrix = np.hypot(differences[..., 0], differences[..., 1])
    first, second = ((codes[:, None] < codes) & (distance_matrix > 0)).nonzero()
    distances = distance_matrix[first, second]
    midpoints = (centroids[first] + centroids[second]) / 2
    directions = differences[first, second, ::-1] * [-1, 1] / distances[:, None]

    # At midpoint + t × direction, the squared distance to another centroid exceeds the squared
    # distance to the pair's own centroids by slack − t × slope. The boundary ends where that is 0.
    offsets = centroids - midpoints[:, None]
    slacks = (offsets**2).sum(axis=2) - (distances[:, None] / 2) ** 2
    pair_indices = np.arange(len(first))
    slacks[pair_indices, first] = np.inf
    slacks[pair_indices, second] = np.inf
    slopes = 2 * (offsets * directions[:, None]).sum(axis=2)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = slacks / slopes
    starts = np.where(slopes < 0, crossings, -max_extent).max(axis=1, initial=-max_extent)
    ends = np.where(slopes > 0, crossings, max_extent).min(axis=1, initial=max_extent)
    is_boundary = (starts < ends) & ((slopes != 0) | (slacks > 0)).all(axis=1)
    segments = midpoints[:, None] + np.stack([starts, ends], 1)[..., None] * directions[:, None]
    return segments[is_boundary]


def compute_boundary_faces(
    centroids: FloatArray, code: int, half_height: float
) -> list[FloatArray]:
    """Return a polygon of shape (vertex_count, 3) on each face of the Voronoi cell `code`.

    `centroids` has shape (k, 3). Each polygon is a rectangle around the midpoint of two
    centroids, clipped to the cell.
    """
    faces = []
    for other_code, offset in enumerate(centroids - centroids[code]):
        distance = float(np.linalg.norm(offset))
        if not distance:
            continue
        horizontal = np.array([-offset[1], offset[0], 0] if offset[:2].any() else [1.0, 0, 0])
        horizontal /= np.linalg.norm(horizontal)
        vertical = np.cross(offset / distance, horizontal)
        half_sides = np.array([horizontal * max(distance / 2, half_height), vertical * half_height])
        rectangle = centroids[code] + offset / 2 + _SQUARE_VERTICES @ half_sides
        other_centroids = np.delete(centroids, [code, other_code], axis=0)
        faces.append(clip_to_cell(rectangle, centroids[code], other_centroids))
    return [face for face in faces if len(face)]


def compute_cell_polygon(
    centroids: FloatArray, code: int, box_center: FloatArray, half_width: float
) -> FloatArray:
    """Return the Voronoi cell `code` of `centroids` (k, 2), of shape (vertex_count, 2).

    The cell is clipped to the square of the given `half_width` around `box_center`.
    """
    return clip_to_cell(box_center + half_width * _SQUARE_VERTICES, centroids[code], centroids)


def clip_to_cell(
    vertices: FloatArray, centroid: FloatArray, other_centroids: Iterable[FloatArray]
) -> FloatArray:
    """Clip a convex polygon to the Voronoi cell of `centroid` (Sutherland–Hodgman)."""
    for other in other_centroids:
        # Proportional to each vertex's distance from the bisector; positive outside the cell.
        signed_distances = ((vertices - (centroid + other) / 2) @ (other - centroid)).tolist()
        if max(signed_distances, default=0) <= 0:
            continue
        clipped_vertices = []
        for index, distance in enumerate(signed_distances):
            previous_distance = signed_distances[index - 1]
            if (distance > 0) != (previous_distance > 0):
                fraction = distance / (distance - previous_distance)
                edge = vertices[index - 1] - vertices[index]
                clipped_vertices.append(vertices[index] + fraction * edge)
            if distance <= 0:
                clipped_vertices.append(vertices[index])
        vertices = np.reshape(clipped_vertices, (-1, len(centroid)))
    return vertices
