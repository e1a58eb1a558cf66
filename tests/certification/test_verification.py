"""Every method's certificate verifies, and forgeries of it do not."""

import copy
import json
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, load_wine
from sklearn.preprocessing import scale

import wgk
from wgk.certification.verification.certificate import load_certificate, verify_claims
from wgk.certification.verification.pricing_check import check_lagrangian_bound

IRIS, SPECIES = load_iris(return_X_y=True)
WINE = scale(load_wine().data)


def make_subspace_points():
    rng = np.random.default_rng(0)
    planar_points = rng.normal(size=(2500, 2)) + rng.integers(3, size=(2500, 1)) * [2, 0]
    return np.column_stack([planar_points, 0.2 * rng.normal(size=(2500, 14))])


def make_uniform_points(n, dim, seed=0):
    return np.random.default_rng(seed).random((n, dim))


def make_simplex_points():
    """Return three regular simplices, whose large minimum distance suits the residual gap."""
    return np.column_stack([np.eye(30), 3 * np.eye(3).repeat(10, axis=0)])


def make_two_cluster_points():
    return wgk.make_clusters((30, 30), separation="two_cluster", margin=0.01, rng=0).points


# For each case: the expected method, whether it is recomputed, the data, k, and further options.
CASES = {
    "variational": ("variational", True, lambda: wgk.make_clusters(rng=0).points, 3, {}),
    "residual": ("residual", True, make_simplex_points, 3, {}),
    "two_cluster": ("two_cluster", True, make_two_cluster_points, 2, {}),
    "dual": ("dual", True, lambda: wgk.make_clusters(separation="dual", rng=0).points, 3, {}),
    "search": ("search", True, lambda: make_uniform_points(11, 3), 3, {}),
    "one_column": ("one_column", True, lambda: make_uniform_points(200, 1), 5, {}),
    "prices": ("prices", False, lambda: IRIS, 3, {}),
    "prices on distances": (
        "prices",
        False,
        lambda: cdist(IRIS, IRIS),
        3,
        {"metric": "precomputed"},
    ),
    "prices with an outlier": ("prices", False, lambda: np.vstack([IRIS, [1e9] * 4]), 4, {}),
    "shortlist": ("shortlist", True, lambda: make_uniform_points(60, 2, 8), 6, {}),
    "prices of many clusters": (
        "prices",
        False,
        lambda: make_uniform_points(400, 2),
        100,
        {"effort": 0.1},
    ),
    "matrix": ("matrix", False, lambda: WINE, 3, {}),
    "matrix on distances": (
        "matrix",
        False,
        lambda: cdist(WINE[::3], WINE[::3], "cityblock"),
        3,
        {"metric": "precomputed", "effort": 0.05},
    ),
    "matrix of 600 points": (
        "matrix",
        True,
        lambda: make_uniform_points(600, 12),
        8,
        {"effort": 0.2},
    ),
    "subspace": ("subspace", False, make_subspace_points, 3, {"effort": 0.05}),
}
SLOW_CASES = ("prices of many clusters", "matrix of 600 points", "subspace")
parametrize_cases = pytest.mark.parametrize(
    "case",
    [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW_CASES)) for name in CASES],
)


@cache
def solve_case(case):
    _, _, make_data, k, options = CASES[case]
    data = make_data()
    return data, wgk.best_clustering(data, k, **options)


def get_certificate(case):
    data, report = solve_case(case)
    return data, json.loads(json.dumps(report.certificate(), allow_nan=False))


@parametrize_cases
def test_certificate_verifies(case):
    expected_method, is_recomputed, *_ = CASES[case]
    _, report = solve_case(case)
    _, certificate = get_certificate(case)

    assert certificate["lower_bound_method"] == expected_method
    verification = verify_claims(report.clustering, load_certificate(certificate))
    assert verification == (report.lower_bound, is_recomputed)


@parametrize_cases
def test_forged_proof_of_suboptimal_labels_is_rejected(case):
    """The forgery is consistent in itself, so only the check of the bound can reject it."""
    data, certificate = get_certificate(case)
    clustering = solve_case(case)[1].clustering
    labels = list(certificate["labels"])
    donor_index = clustering.member_indices[clustering.sizes.argmax()][0]
    labels[donor_index] = next(label for label in labels if label != labels[donor_index])
    inertia = clustering.relabel(labels).cost
    forgery = certificate | {"labels": labels, "cost": inertia, "lower_bound": inertia}

    with pytest.raises(wgk.InputError, match=r"does not prove|is false|proves only"):
        wgk.verify_certificate(data, forgery | {"optimal": True})


def test_certificate_of_suboptimal_labels_verifies_from_frame_and_file(tmp_path):
    table = pd.DataFrame(IRIS, columns=list("abcd")).assign(species=SPECIES)
    path = tmp_path / "certificate.json"
    path.write_text(json.dumps(wgk.certify(table, "species").certificate()))

    assert wgk.verify_certificate(table, path) == pytest.approx(78.851441)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"cost": 70.0}, "cost is 70"),
        ({"k": 2}, "k = 2"),
        ({"labels": ["0"]}, "150 rows"),
        ({"lower_bound": 80.0}, "is false"),
        ({"lower_bound": 70.0}, "too far below"),
        ({"lower_bound": float("nan")}, "lower_bound"),
        ({"optimal": False}, "cheaper_labels"),
        ({"lower_bound_method": "magic"}, "magic"),
        ({"lower_bound_method": "variational"}, "does not prove"),
        ({"evidence": {}}, "prices"),
        ({"evidence": {"prices": [1.0]}}, "150 rows"),
        ({"evidence": {"prices": [1e30] + [0.0] * 149}}, "does not prove"),
    ],
)
def test_inconsistent_field_is_rejected(changes, message):
    data, certificate = get_certificate("prices")
    with pytest.raises(wgk.InputError, match=message):
        wgk.verify_certificate(data, certificate | changes)


def test_other_data_is_rejected():
    data, certificate = get_certificate("prices")
    for other_data in (data[::-1], data[:-1], np.nextafter(data, np.inf)):
        with pytest.raises(wgk.InputError, match="other data"):
            wgk.verify_certificate(other_data, certificate)


def test_permuted_duals_are_rejected():
    data, certificate = get_certificate("prices")
    certificate["evidence"]["prices"].reverse()
    with pytest.raises(wgk.InputError, match="does not prove"):
        wgk.verify_certificate(data, certificate)


@pytest.mark.parametrize(
    ("forge_parts", "message"),
    [
        (lambda part: [part, part], "more than once"),
        (lambda part: [part | {"rows": [*part["rows"][1:], 999]}], "row 999"),
        (lambda part: [part | {"groups": [0, *range(len(part["rows"]) - 1)]}], "identical points"),
        (lambda part: [part | {"multipliers": -np.array(part["multipliers"])}], "multipliers"),
        (lambda part: [part | {"multipliers": [[0.0]]}], "shape"),
        (lambda part: [part | {"cuts": [[0, 1, 999]], "cut_weights": [1.0]}], "cuts"),
    ],
)
def test_invalid_sdp_parts_are_rejected(forge_parts, message):
    data, certificate = get_certificate("matrix")
    evidence = certificate["evidence"]
    evidence["parts"] = forge_parts(*evidence["parts"])
    with pytest.raises(wgk.InputError, match=message):
        wgk.verify_certificate(data, certificate)


@pytest.mark.slow
def test_stretching_subspace_transform_is_rejected():
    data, certificate = get_certificate("subspace")
    forgery = copy.deepcopy(certificate)
    forgery["evidence"]["transform"] = (2 * np.array(forgery["evidence"]["transform"])).tolist()
    with pytest.raises(wgk.InputError, match="stretches"):
        wgk.verify_certificate(data, forgery)


@pytest.mark.parametrize("seed", range(12))
def test_pricing_check_agrees_with_enumeration(seed):
    """The maximum of the pricing objective is that of Σ duals − inertia over all subsets."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(8, 1 + seed % 4)) + 1e3 * (seed % 2)
    duals = rng.uniform(-0.5, 3, size=8)
    max_objective = max(
        duals[rows].sum() - points[rows].var(axis=0).sum() * size
        for size in range(1, 9)
        for rows in map(list, combinations(range(8), size))
    )
    exact_bound = duals.sum() - max_objective

    assert check_lagrangian_bound(points, duals, 1, exact_bound - 1e-8, 1e9) is True
    assert check_lagrangian_bound(points, duals, 1, exact_bound + 1e-8, 1e9) is False
