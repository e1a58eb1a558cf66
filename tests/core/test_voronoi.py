import numpy as np
import pytest
from scipy.spatial.distance import cdist

from wgk.core.voronoi import compute_boundary_faces, compute_boundary_segments, compute_cell_polygon


@pytest.mark.parametrize("dim", [2, 3])
def test_boundary_vertices_are_equidistant_from_two_nearest_centroids(dim):
    centroids = np.random.default_rng(0).normal(size=(7, dim))
    if dim == 2:
        boundaries = compute_boundary_segments(centroids, 50)
    else:
        boundaries = compute_boundary_faces(centroids, 0, 1.0)
    sorted_distances = np.sort(cdist(np.concatenate(boundaries), centroids))
    assert len(sorted_distances) > 10
    assert sorted_distances[:, 0] == pytest.approx(sorted_distances[:, 1])


def test_cell_polygons_tile_the_box_and_are_nearest_their_centroids():
    centroids = np.random.default_rng(1).normal(size=(6, 2))
    total_area = 0
    for code in range(6):
        vertices = compute_cell_polygon(centroids, code, np.zeros(2), 5)
        distances = cdist(vertices, centroids)
        assert distances[:, code] == pytest.approx(distances.min(axis=1))
        x, y = vertices.T
        total_area += (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
    assert total_area == pytest.approx(100)
