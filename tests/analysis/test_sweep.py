"""`sweep_separation`, against the criteria and an enumeration of all partitions."""

from itertools import product

import numpy as np
import pytest

import wgk


def make_clusters_at(distance, sizes, dim=2, rng=0, radii=1.0):
    """Return the generator's clusters with their closest centroids `distance` apart."""
    clustering = wgk.make_clusters(sizes, dim, rng=rng, radii=radii)
    distances = clustering.centroid_distances
    return wgk.spread(clustering, distance / distances[distances > 0].min())


def is_optimal_by_enumeration(clustering):
    points = clustering.points
    codes = np.array(list(product(range(clustering.k), repeat=clustering.n)))
    membership = codes[:, None, :] == np.arange(clustering.k)[:, None]
    explained = ((membership @ points) ** 2).sum(axis=2) / membership.sum(axis=2).clip(1)
    return (points**2).sum() - explained.sum(axis=1).max() > clustering.cost * (1 - 1e-9)


@pytest.mark.parametrize(
    ("parameter", "value", "arguments"),
    [
        ("cluster_size", 5, {"sizes": (5, 5)}),
        ("cluster_count", 3, {"sizes": (4, 6, 4)}),
        ("dim", 7, {"sizes": (4, 6), "dim": 7}),
        ("size_ratio", 2.5, {"sizes": (10, 6)}),
        ("radius_ratio", 4, {"sizes": (4, 6), "radii": (1, 0.25)}),
    ],
)
def test_each_criterion_starts_to_hold_at_its_distance(parameter, value, arguments):
    table = wgk.sweep_separation(parameter, [value], sizes=(4, 6))
    assert table.index.name == parameter
    assert list(table.columns) == [*wgk.CRITERIA, "optimal"]
    for name, criterion in wgk.CRITERIA.items():
        distance = table.loc[value, name]
        if name == "two_cluster" and parameter == "cluster_count":
            assert np.isnan(distance)
            continue
        assert criterion(make_clusters_at(distance * 1.0001, **arguments)).holds
        assert not criterion(make_clusters_at(distance * 0.9999, **arguments)).holds


@pytest.mark.parametrize("rng", range(4))
@pytest.mark.parametrize("sizes", [(3, 3, 3), (9, 2)])
def test_optimal_distance_matches_enumeration(sizes, rng):
    table = wgk.sweep_separation("dim", [2], sizes, rng=rng)
    distance = table.loc[2, "optimal"]
    assert table.attrs["is_proven"] == {2: True}
    assert not is_optimal_by_enumeration(make_clusters_at(0.999 * distance, sizes, rng=rng))
    for factor in (1.01, 1.5, 4):
        assert is_optimal_by_enumeration(make_clusters_at(factor * distance, sizes, rng=rng))


@pytest.mark.slow
def test_only_wide_gap_distance_grows_with_cluster_size():
    row = wgk.sweep_separation("cluster_size", [1000]).loc[1000]
    # A uniform unit disc has inertia n / 2, so the gap must exceed √3000. Two radii are added.
    assert row["variational"] == pytest.approx(3000**0.5 + 2, rel=0.03)
    assert row["dual"] == pytest.approx(2.7, abs=0.1)
    assert row["optimal"] == pytest.approx(2, abs=0.05)


def test_generator_gives_same_clusters_for_every_value():
    table = wgk.sweep_separation("dim", [2, 2], (3, 3), rng=np.random.default_rng(1))
    assert table.iloc[0].equals(table.iloc[1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("color", [1]), "no parameter 'color'"),
        (("dim", []), "non-empty"),
        (("dim", 3), "non-empty"),
        (("dim", [2.5]), "integers, not 2.5"),
        (("dim", [np.nan]), "values"),
        (("dim", ["two"]), "values"),
        (("dim", range(1, 1002)), "Too many values"),
        (("cluster_size", [4, 1]), "at least 2, not 1"),
        (("cluster_size", [4, 10**9]), "Too many points"),
        (("cluster_count", [10**9]), "Too many clusters"),
        (("size_ratio", [0.5]), "at least 1"),
        (("radius_ratio", [1e9]), "at most 1,000,000"),
        (("dim", [2], (5,)), "2 or more clusters"),
        (("dim", [2], (5, 1)), "2 or more points"),
        (("dim", [2], (5, 5), 2, -1), "rng"),
    ],
)
def test_invalid_arguments_raise_input_error(arguments, message):
    with pytest.raises(wgk.InputError, match=message):
        wgk.sweep_separation(*arguments)
