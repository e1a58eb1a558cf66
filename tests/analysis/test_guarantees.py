import numpy as np
import pytest

import wgk
from wgk.analysis.guarantees import (
    GUARANTEE_LEVELS,
    SamplingWindow,
    choose_initial_cluster,
    find_blocking_pair,
    get_guarantee_level,
    sample_guarantee_fields,
)


def ignore_progress(fraction):
    pass


def compute_reference_level(report):
    if report["variational"].holds:
        return "wide_gap"
    if any(report[name].holds for name in report if wgk.CRITERIA[name].guarantee_type == "best"):
        return "proven"
    return "stable" if report["stable"].holds else "unstable"


@pytest.mark.parametrize(
    ("sizes", "dim"), [((12, 12, 12), 2), ((8, 30), 2), ((9, 9, 9), 3), ((6, 6), 5)]
)
def test_guarantee_fields_match_level_of_moved_clustering(sizes, dim):
    clustering = wgk.make_clusters(sizes, dim, rng=1)
    window = SamplingWindow(
        clustering.centroid_offsets[0, 1], np.eye(2, dim), np.full(2, -12.0), np.full(2, 12.0), 0.1
    )
    fields, omitted_criteria = sample_guarantee_fields(clustering, 0, window, ignore_progress)
    assert omitted_criteria == []

    grid = fields["wide_gap"]
    rng = np.random.default_rng(0)
    node_offsets = rng.normal(size=(300, 2)) * rng.choice([12, 35], (300, 1))
    observed_levels = set()
    for column, row in (len(grid.xs) // 2 + node_offsets).astype(int):
        offset = window.to_offsets(np.array([grid.xs[column], grid.ys[row]]))
        moved = wgk.move(clustering, 0, offset)
        reached_levels = (level for level, field in fields.items() if field.values[row, column] > 0)
        mapped_level = next(reached_levels, "unstable")
        assert mapped_level == get_guarantee_level(wgk.certify(moved))
        assert mapped_level == compute_reference_level(wgk.certify(moved))
        observed_levels.add(mapped_level)
    assert observed_levels == set(GUARANTEE_LEVELS)


def test_guarantee_fields_report_criteria_omitted_for_large_data():
    clustering = wgk.make_clusters((30, 30, 30), 20, rng=0)
    window = SamplingWindow(np.zeros(20), np.eye(2, 20), np.full(2, -9.0), np.full(2, 9.0), 0.5)
    _, omitted_criteria = sample_guarantee_fields(clustering, 0, window, ignore_progress)
    assert omitted_criteria == ["dual"]


def test_separated_clusters_have_no_blocking_pair():
    clustering = wgk.make_clusters(rng=0)
    assert find_blocking_pair(clustering, 0) is None
    assert choose_initial_cluster(clustering) == 0


def test_overlapping_pair_blocks_other_cluster_and_is_selected_first():
    clustering = wgk.make_clusters(rng=0)
    overlapping = wgk.move(clustering, 1, clustering.centroid_offsets[1, 2] * 0.95)
    assert find_blocking_pair(overlapping, 0) == ("stable", (1, 2))
    assert find_blocking_pair(overlapping, 1) is None
    assert choose_initial_cluster(overlapping) == 1
