import numpy as np
import pytest
from scipy.spatial.distance import cdist

import wgk
from wgk.analysis.distance_profile import compute_distance_profile, compute_path_profile
from wgk.analysis.guarantees import GUARANTEE_LEVELS


def test_distance_profile_matches_moved_clusterings():
    clustering = wgk.move(wgk.make_clusters(rng=0), 0, (2, 1))
    profile = compute_distance_profile(clustering, 0, lambda fraction: None)
    assert profile.current_distance == pytest.approx(clustering.centroid_distances[0, 1:].min())
    assert profile.current_distance in profile.distances
    assert set(profile.levels) == set(GUARANTEE_LEVELS)
    assert np.isfinite(profile.seeding_probabilities).sum() >= 10

    direction = clustering.centroid_offsets[0, profile.neighbor] / profile.current_distance
    # The first distance is skipped: the two centroids coincide there, so assignments tie.
    for index, distance in enumerate(profile.distances[1:], start=1):
        moved = wgk.move(clustering, 0, (profile.current_distance - distance) * direction)
        nearest_codes = cdist(moved.points, moved.centroids).argmin(axis=1)
        assert profile.misassigned_counts[index] == np.count_nonzero(nearest_codes != moved.codes)
        report = wgk.certify(moved)
        for name, ratios in profile.ratios.items():
            assert ratios[index] == pytest.approx(max(report[name].margin + 1, 0), abs=1e-7)
        if not np.isnan(profile.seeding_probabilities[index]):
            assert profile.seeding_probabilities[index] == pytest.approx(wgk.exact_success(moved))


@pytest.mark.parametrize(
    ("third_centroid", "start_offset", "overlaps_on_path", "overlaps_at_end"),
    [(20, -5, False, False), (20, 15, True, False), (11, -5, False, True)],
)
def test_path_profile_detects_overlapping_balls(
    third_centroid, start_offset, overlaps_on_path, overlaps_at_end
):
    points = [[centroid + side, 0] for centroid in (0, 10, third_centroid) for side in (-1, 1)]
    clustering = wgk.Clustering(points, [0, 0, 1, 1, 2, 2])
    profile = compute_path_profile(clustering, 0, np.array([[start_offset, 0.0], [0, 0]]), "stable")
    assert profile.overlaps_on_path is overlaps_on_path
    assert profile.overlaps_at_end is overlaps_at_end
