"""The bound methods on weighted points, and on values near the limits of float64."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import wgk
from tests.certification.bounds import optima
from tests.certification.bounds.test_soundness import DISTORTIONS, run_method
from wgk.certification.bounds.double_double import DoubleDouble
from wgk.core.weighted_clustering import WeightedClustering

pytestmark = pytest.mark.filterwarnings("error")


def enumerate_weighted_optimum(points, weights, k):
    labellings = np.array(list(product(range(k), repeat=len(points))))
    pair_terms = ((points[:, None] - points) ** 2).sum(axis=2) * np.outer(weights, weights)
    inertias = 0
    for code in range(k):
        members = (labellings == code).astype(float)
        inertias += ((members @ pair_terms) * members).sum(1) / (2 * (members @ weights).clip(1))
    return inertias.min()


@pytest.mark.parametrize("max_weight", [3, 1e4, 1e11])
@pytest.mark.parametrize("method", ["prices", "matrix", "search", "one_column", "all"])
def test_weighted_bound_is_at_most_enumerated_optimum(method, max_weight):
    ratios = []
    for seed, distortion in enumerate(["none", "ties", "duplicates", "offset", "outlier", "none"]):
        rng = np.random.default_rng(seed)
        k = 2 + seed % 2
        dim = 1 if method == "one_column" else rng.choice([2, 3, 9])
        points = DISTORTIONS[distortion](rng, rng.normal(size=(8, dim)))
        weights = max_weight ** rng.random(8)
        state = run_method(WeightedClustering(points, np.arange(8) % k, weights), method)
        optimum = enumerate_weighted_optimum(points, weights, k)
        assert state.bound.value <= optimum * (1 + 1e-14)
        assert state.incumbent.cost >= optimum * (1 - 1e-12)
        ratios.append(state.bound.value / optimum if optimum else 1)
        assert state.is_converged or method != "all"
    assert max(ratios) > 0.99


@pytest.mark.parametrize("scale", [1e-99, 1e77, 1e99])
@pytest.mark.parametrize("dim", [1, 2, 12])
def test_results_are_invariant_under_extreme_scaling(dim, scale):
    points = np.random.default_rng(0).normal(size=(70, dim))
    expected = wgk.best_clustering(points, 2, effort=0.01)
    report = wgk.best_clustering(points * scale, 2, effort=0.01)
    assert report.lower_bound / scale**2 == pytest.approx(expected.lower_bound, rel=0.01)
    assert [verdict.margin for verdict in report.values()] == pytest.approx(
        [verdict.margin for verdict in expected.values()]
    )


def test_one_column_proof_survives_cancellation():
    """The sum of squares is 10¹⁰ times the inertia, which leaves 6 digits in float64."""
    values = np.random.default_rng(0).normal(size=60) + np.arange(60) % 6 * 1e5
    state = run_method(wgk.best_kmeans(values, 9), "one_column")
    optimum = optima.solve_one_dimensional(values, 9)
    assert optimum * (1 - 1e-10) <= state.bound.value <= optimum


def test_double_double_matches_exact_arithmetic():
    def to_fractions(numbers):
        return np.array(
            [Fraction(a) + Fraction(b) for a, b in zip(numbers.high, numbers.low, strict=True)]
        )

    first, second, third = map(
        DoubleDouble.from_float, np.random.default_rng(0).uniform(1, 2, (3, 500))
    )
    x, y, z = map(to_fractions, (first, second, third))
    terms = (first * second + third) * third / (second * second) - first
    assert abs(to_fractions(terms) - ((x * y + z) * z / (y * y) - x)).max() < 1e-29
    assert (
        abs(to_fractions(terms.compute_prefix_sums())[1:] - to_fractions(terms).cumsum()).max()
        < 1e-26
    )
