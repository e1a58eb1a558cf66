"""The colours of the basin map and of the restarts chart, which can share the screen."""

import numpy as np
import pytest

from wgk.analysis.local_minima import compute_basin_map, is_same_family, run_restarts
from wgk.kmeans.initialization import Initialization, run_kmeans
from wgk.plots.charts.local_minima import group_basin_minima, group_restart_minima
from wgk.scenes.scene import Scene


def select_families(groups):
    return [group for group in groups if group.kind == "family"]


@pytest.mark.parametrize(("preset", "k"), [("blobs", 4), ("blobs", 6), ("outlier", 3)])
def test_family_has_one_color_in_both_views(preset, k):
    clustering = Scene.from_preset(preset).clustering
    restarts = run_restarts(clustering, k)
    centroids = np.array(run_kmeans(clustering, Initialization(k=k)).initialization.centres)
    corners = np.array([clustering.points.min(axis=0), clustering.points.max(axis=0)])
    shared_family_count = 0
    for centroid_index in range(k):
        basin_map = compute_basin_map(clustering, centroids, centroid_index, np.eye(2), corners)
        lowest_inertia = min(minimum.inertia for minimum in basin_map.minima + restarts.minima)
        restart_groups = group_restart_minima(restarts, lowest_inertia, "Best")
        restart_families = {group.color: group for group in select_families(restart_groups)}
        families = select_families(group_basin_minima(basin_map, restarts, lowest_inertia, "Best"))
        assert len({family.color for family in families}) == len(families)
        for family in families:
            minimum = basin_map.minima[family.indices[0]]
            matching_colors = [
                color
                for color, other in restart_families.items()
                if is_same_family(other.representative, minimum, lowest_inertia)
            ]
            if not matching_colors:
                assert family.color not in restart_families
                continue
            shared_family_count += 1
            assert family.color in matching_colors
            assert family.label.split("+")[1] == restart_families[family.color].label.split("+")[1]
    assert shared_family_count > 0
