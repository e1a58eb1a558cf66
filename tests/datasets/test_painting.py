import numpy as np
import pytest

import wgk
from wgk.datasets.painting import erase_stroke, paint_stroke

CLUSTERING = wgk.Clustering([[0, 0], [1, 0], [9, 0], [10, 0]], ["a", "a", "0", "0"])


def test_stroke_starting_on_cluster_extends_it():
    result = paint_stroke(CLUSTERING, np.array([[0.0, 0.2], [0, 5]]), 0.5)
    assert set(result.labels[4:]) == {"a"}


def test_stroke_starting_in_empty_space_creates_cluster():
    result = paint_stroke(CLUSTERING, np.array([[5.0, 2], [5, 5]]), 0.5)
    assert set(result.labels[4:]) == {"1"}
    assert result.points[:4].tolist() == CLUSTERING.points.tolist()
    assert np.abs(result.points[4:] - [5, 3.5]).max(axis=0) == pytest.approx([0.4, 1.7], abs=0.3)


def test_click_adds_one_point_to_nearest_cluster():
    result = paint_stroke(CLUSTERING, np.array([[30.0, 4]]), 0.5)
    assert result.points[4:].tolist() == [[30, 4]]
    assert result.labels[4] == "0"


def test_eraser_removes_points_between_stroke_vertices():
    result = erase_stroke(CLUSTERING, np.array([[-20.0, 0.4], [9.2, 0.4]]), 0.5)
    assert result.points.tolist() == [[10, 0]]
    assert result.labels.tolist() == ["0"]


def test_eraser_returns_same_object_if_no_point_is_hit():
    assert erase_stroke(CLUSTERING, np.array([[5.0, 0]]), 0.5) is CLUSTERING


def test_erasing_every_point_is_rejected():
    with pytest.raises(wgk.InputError, match="every point"):
        erase_stroke(CLUSTERING, np.array([[5.0, 0]]), 6)
