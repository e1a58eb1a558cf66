import numpy as np
import pytest

import wgk
from tests.motion.polygons import contains_point


@pytest.mark.parametrize("name", wgk.CRITERIA)
@pytest.mark.parametrize("size", [7, 150])
def test_zone_outline_separates_holding_from_failing(name, size):
    clustering = wgk.make_clusters((size, size + 3), separation=name, rng=3, shapes="ellipsoid")
    (outline,) = wgk.zone(clustering, 0, name).outlines
    tolerance = 0.02 if name == "dual" else 0.002
    for radial_vector in outline[::7] - clustering.centroids[1]:
        for factor, expected in ((1 + tolerance, True), (1 - tolerance, False)):
            offset = clustering.centroid_offsets[0, 1] + radial_vector * factor
            assert wgk.certify(wgk.move(clustering, 0, offset))[name].holds is expected


def test_zone_of_dual_certificate_contains_only_failing_positions():
    clustering = wgk.make_clusters(
        [70, 2, 200], 2, "dual", 0.01, 88, radii=[1, 10, 1], shapes=["ball", "shell", "ball"]
    )
    outlines = wgk.zone(clustering, 0, "dual").outlines
    positions = [(-0.26, 9.88), *np.random.default_rng(0).uniform(-40, 40, (150, 2))]
    margins = [
        wgk.certify(wgk.move(clustering, 0, position - clustering.centroids[0]))["dual"].margin
        for position in positions
    ]
    assert margins[0] == pytest.approx(0.67, abs=0.01)
    assert min(margins) < 0
    for position, margin in zip(positions, margins, strict=True):
        if abs(margin) > 0.05:
            assert contains_point(outlines, position) == (margin < 0)


def test_zone_returns_spheres_in_3d():
    spheres = wgk.zone(wgk.make_clusters(dim=3, rng=0), 0, "nice_ball").spheres
    assert [radius for _, radius in spheres] == pytest.approx([4, 4])


def test_zone_gives_reason_if_fixed_clusters_fail_criterion():
    clustering = wgk.make_clusters(dim=3, rng=0)
    overlapping = wgk.move(clustering, 1, clustering.centroid_offsets[1, 2] * 0.9)
    assert "nowhere" in wgk.zone(overlapping, 0, "nice_ball").reason
    assert wgk.zone(overlapping, 1, "nice_ball").spheres
