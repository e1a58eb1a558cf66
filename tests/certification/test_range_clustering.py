"""A search that exceeds a limit raises, and never reports a single cluster instead."""

import numpy as np
import pytest

import wgk
from wgk.core import closest_pairs


def test_residual_search_names_its_point_limit():
    points = np.random.default_rng(0).random((3001, 100))
    with pytest.raises(wgk.InputError, match=r"residual search for 20 clusters .* 3,000"):
        wgk.find_clustering(points, 20, "residual")
    assert wgk.find_clustering(points, 5, "residual").k == 1


def test_criterion_past_limit_raises_instead_of_failing(monkeypatch):
    wide_clustering = wgk.make_clusters((400, 400), 20, "residual", margin=2, rng=0)
    narrow_clustering = wgk.make_clusters((400, 400), 20, "residual", margin=0.01, rng=0)
    assert not wgk.certify(narrow_clustering)["variational"]
    monkeypatch.setattr(closest_pairs, "MAX_PAIR_WORK", 1e6)
    assert wgk.find_clustering(wide_clustering.points, 2, "residual").k == 2
    with pytest.raises(wgk.InputError, match="criterion='residual' cannot be evaluated"):
        wgk.find_clustering(narrow_clustering.points, 2, "residual")
