import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wgk
from tests import reference
from wgk.datasets.generators import SHAPES


@given(
    st.sampled_from(list(wgk.CRITERIA)),
    st.lists(st.integers(3, 20), min_size=2, max_size=12),
    st.sampled_from([1, 2, 3, 5]),
    st.sampled_from([-0.3, -0.01, 0, 0.2, 5]),
    st.sampled_from(list(SHAPES)),
    reference.seeds,
)
def test_make_clusters_attains_requested_margin(criterion, sizes, dim, margin, shape, seed):
    sizes = sizes[:2] if criterion == "two_cluster" else sizes
    shape = "ball" if dim == 1 else shape
    radii = np.linspace(0.5, 2, len(sizes))
    clustering = wgk.make_clusters(sizes, dim, criterion, margin, seed, radii=radii, shapes=shape)
    value, threshold = reference.compute_criterion_terms(
        clustering.points, clustering.labels, criterion
    )
    assert value / threshold - 1 == pytest.approx(margin, abs=1e-6)
    assert wgk.certify(clustering)[criterion].holds == (margin >= 0)
    assert clustering.sizes.tolist() == sizes
    assert clustering.dim == dim
    assert clustering.radii == pytest.approx(radii)


def test_make_clusters_is_determined_by_seed():
    points = wgk.make_clusters(rng=4).points
    assert np.array_equal(points, wgk.make_clusters(rng=4).points)
    assert not np.allclose(points, wgk.make_clusters(rng=5).points)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sizes": ()}, "sizes"),
        ({"sizes": (3, 0)}, r"sizes\[1\] .* not 0"),
        ({"sizes": (3, 1)}, "2 or more points"),
        ({"sizes": (10**9, 2)}, "Too many points"),
        ({"separation": "two_cluster"}, "exactly two"),
        ({"separation": "wide"}, "no criterion 'wide'"),
        ({"margin": -1}, "margin .* not -1"),
        ({"margin": np.nan}, "margin is NaN"),
        ({"radii": (1, 2)}, "3 clusters but 2 radii"),
        ({"radii": 0}, "radii .* not 0"),
        ({"shapes": "cube"}, "no shape 'cube'"),
        ({"rng": -1}, "rng.* not -1"),
    ],
)
def test_make_clusters_rejects_invalid_arguments(arguments, message):
    with pytest.raises(wgk.InputError, match=message):
        wgk.make_clusters(**arguments)


@pytest.mark.parametrize("criterion", ["dual", "stable", "two_cluster", "nice_ball"])
def test_singleton_clusters_reject_negative_margin(criterion):
    title = wgk.CRITERIA[criterion].title
    with pytest.raises(wgk.InputError, match=f"{title} cannot be made to fail"):
        wgk.make_clusters((1, 1), separation=criterion, margin=-0.5)
    assert wgk.certify(wgk.make_clusters((1, 1), separation=criterion, margin=0.5))[criterion].holds


@pytest.mark.parametrize("criterion", wgk.CRITERIA)
@pytest.mark.parametrize(("margin", "expected"), [(-1e-12, False), (0, True)])
def test_verdict_follows_sign_of_tiny_margin(criterion, margin, expected):
    clustering = wgk.make_clusters((5, 6), separation=criterion, margin=margin, rng=0)
    assert wgk.certify(clustering)[criterion].holds is expected


def test_inapplicable_criterion_error_uses_title():
    title = wgk.CRITERIA["two_cluster"].title
    with pytest.raises(wgk.InputError, match=f"^{title} does not apply"):
        wgk.make_clusters(separation="two_cluster")


def test_margin_within_rounding_error_is_rejected():
    with pytest.raises(wgk.InputError, match="too different"):
        wgk.make_clusters(
            (2, 3, 2), 1, "nice_ball", 0, 479, radii=[1e-12, 1e-12, 1], shapes="shell"
        )
