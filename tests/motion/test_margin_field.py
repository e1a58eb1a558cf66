import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wgk
from wgk.motion.margin_field import MarginField


@pytest.mark.parametrize("name", wgk.CRITERIA)
@given(st.integers(0, 10_000), st.sampled_from([1, 2, 3, 5]), st.sampled_from([2, 3, 4]))
def test_margin_field_is_positive_exactly_where_criterion_holds(name, seed, dim, k):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, 12, 2 if name == "two_cluster" else k)
    margin = rng.choice([-0.1, 0.5, 1])
    clustering = wgk.make_clusters(sizes, dim, name, margin, seed, shapes="ellipsoid")
    fractions = rng.uniform(-0.5, 2, (12, 1))
    offsets = clustering.centroid_offsets[0, 1] * fractions + rng.normal(size=(12, dim))
    field = MarginField(clustering, 0)
    assert field.is_vectorized(name)
    expected = [wgk.certify(wgk.move(clustering, 0, offset))[name].holds for offset in offsets]
    assert (field.evaluate(name, offsets) > 0).tolist() == expected


@pytest.mark.parametrize("name", ["variational", "dual", "stable"])
def test_margin_field_locates_boundary_of_large_clusters_from_hull_vertices(name):
    clustering = wgk.make_clusters((900, 700), separation=name, margin=1e-6, rng=2)
    margins = MarginField(clustering, 0).evaluate(name, np.zeros((1, 2)))
    assert margins == pytest.approx([0], abs=1e-3)
