import numpy as np

from tests.motion.polygons import contains_point
from wgk.motion.contours import join_rings, sample_adaptively

DISC_CENTER = (7.2, 7.2)


def compute_signed_distance(points):
    """Return values that are negative in an annulus, and in a disc smaller than a coarse cell."""
    to_annulus = np.abs(np.linalg.norm(points, axis=1) - 3) - 1
    to_disc = np.linalg.norm(points - DISC_CENTER, axis=1) - 0.12
    return np.minimum(to_annulus, to_disc)


def test_sample_adaptively_preserves_holes_and_finds_small_regions():
    field = sample_adaptively(
        compute_signed_distance, np.full(2, -8.0), np.full(2, 8.0), 0.1, np.array([DISC_CENTER])
    )
    outlines = [join_rings(rings) for rings in field.trace_regions()]
    assert contains_point(outlines, (3, 0.1))
    assert contains_point(outlines, DISC_CENTER)
    assert not contains_point(outlines, (0, 0.1))
    assert not contains_point(outlines, (5, 5))
    boundary_points = np.concatenate(field.trace_boundaries())
    assert np.abs(compute_signed_distance(boundary_points)).max() < 0.02
