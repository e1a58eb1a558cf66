import pytest

import wgk
from wgk.analysis.stability import count_misassigned_points, count_reassigned_points


@pytest.mark.parametrize(("labels", "expected"), [("aaaabb", 0), ("aabbbb", 2), ("aaaaaa", 0)])
def test_count_reassigned_points(labels, expected):
    assert count_reassigned_points(wgk.certify([0, 1, 2, 3, 20, 21], list(labels))) == expected


def test_count_misassigned_points_counts_only_first_assignment_step():
    # The centroids are 0 and 8.6, so only 1 and 3 are misassigned; 5 follows in later iterations.
    report = wgk.certify([0, 1, 3, 5, 16, 18], list("abbbbb"))
    assert count_misassigned_points(report) == 2
    assert count_reassigned_points(report) == 3
