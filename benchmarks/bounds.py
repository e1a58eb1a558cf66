"""The optimality gap that the lower bounds reach, and their running time.

Set WGK_DATA to a directory with the files that docs/lower-bounds.md lists. Cases whose files are
missing are skipped. The comparison with CVXPY needs the extra `benchmark`.
"""

import os
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.preprocessing import scale

import wgk
from benchmarks.measurement import Measurement, measure_peak_megabytes, measure_seconds

# Seconds that the fastest exact solver takes to a gap of 0.01%, on its authors' machine, for each
# k: Sudoso and Aloise, doi 10.1287/ijoc.2024.0938, from the results in its repository.
PUBLISHED_CLUSTER_COUNTS = (2, 4, 6, 8, 10)
PUBLISHED_SECONDS = {
    "pr299": (61, 89, 29, 128, 21),
    "fl417": (49, 8, 8, 11, 10),
    "ali535": (850, 193, 744, 739, 573),
    "gr666": (2905, 3516, 1894, 1006, 963),
}
# The gap at the root node in percent, for each k, from the same source.
PUBLISHED_ROOT_GAPS = {
    "u1060": {10: 0.01, 20: 0.06, 40: 0.04},
    "fl3795": {40: 0.33, 60: 0.08, 80: 0.01},
    "rl5934": {60: 0.07, 80: 0.05, 100: 0.09},
}
LARGE_TABLE_NAMES = ("diamonds", "flights", "movies", "countymurders")
MAX_TABLE_SHAPE = (100_000, 50)
CLASS_COUNTS = {"hepta": 7, "tetra": 4, "atom": 2, "lsun": 3, "r15": 15, "unbalance": 8}
IRIS = datasets.load_iris().data
WINE = datasets.load_wine().data


def find_data_file(file_name):
    """Return the path of `file_name` in WGK_DATA, or None with a warning."""
    data_directory = os.environ.get("WGK_DATA")
    if data_directory and (path := Path(data_directory) / file_name).exists():
        return path
    print(f"Skipping {file_name}: not found in WGK_DATA={data_directory!r}.", file=sys.stderr)
    return None


def solve_timed(data, k, metric="euclidean", effort=1):
    """Return the `Answer` for unlabelled data and its duration, including the cluster search."""
    start_time = time.perf_counter()
    answer = wgk.best_clustering(data, k, metric=metric, effort=effort).answer()
    return answer, time.perf_counter() - start_time


def report_optimality_gap(case, answer):
    gap = 0.0 if answer.is_best_proven else answer.best.cost / answer.lower_bound - 1
    return Measurement(f"{case}: optimality gap", 100 * gap, unit="%")


def iter_low_dimensional_cases():
    """Yield (points, k). k is the class count, or each of several values for unlabelled data."""
    cancer = datasets.load_breast_cancer().data
    yield from ((IRIS, k) for k in (2, 3, 4, 5))
    yield from [(scale(IRIS), 3), (WINE, 3), (cancer, 2), (scale(cancer[:, :5]), 2)]
    yield scale(datasets.load_diabetes().data[:, 2:6]), 4
    yield datasets.load_sample_image("china.jpg")[::10, ::10].reshape(-1, 3), 5
    for name, k in CLASS_COUNTS.items():
        if path := find_data_file(f"{name}.data.gz"):
            yield np.loadtxt(path), k
    for name in ("ruspini", "faithful", "penguins"):
        if path := find_data_file(f"{name}.csv"):
            table = pd.read_csv(path).select_dtypes("number").dropna()
            points = table.drop(columns=["rownames", "year"], errors="ignore").to_numpy(float)
            for variant in (points, scale(points)):
                yield from ((variant, k) for k in (2, 3, 4, 6))


def measure_real_datasets():
    results = [solve_timed(points, k) for points, k in iter_low_dimensional_cases()]
    case = f"{len(results)} real low-dimensional cases"
    proven_count = sum(bool(answer.optimal) for answer, _ in results)
    yield Measurement(f"{case}: proven optimal", proven_count, unit="cases")
    yield Measurement(f"{case}: the slowest", max(duration for _, duration in results))

    digits = datasets.load_digits().data
    cancer = scale(datasets.load_breast_cancer().data)
    cases = [
        ("scaled Breast cancer", cancer, 2, "euclidean"),
        ("scaled Breast cancer", cancer, 10, "euclidean"),
        ("scaled Diabetes", scale(datasets.load_diabetes().data), 6, "euclidean"),
        ("Digits", digits, 10, "euclidean"),
        ("Digits by city-block distance", cdist(digits, digits, "cityblock"), 10, "precomputed"),
    ]
    if path := find_data_file("eurodist.csv"):
        cases.append(("eurodist", pd.read_csv(path, index_col=0), 4, "precomputed"))
    for name, data, k, metric in cases:
        answer, duration = solve_timed(data, k, metric)
        yield report_optimality_gap(f"{name}, k = {k}, in {duration:.1f} s", answer)


def measure_published_cases():
    solved_cases = []
    case_count = 0
    for name, published_durations in PUBLISHED_SECONDS.items():
        if not (path := find_data_file(f"{name}.txt")):
            return
        points = np.loadtxt(path, skiprows=1)
        for k, published in zip(PUBLISHED_CLUSTER_COUNTS, published_durations, strict=True):
            case_count += 1
            answer, duration = solve_timed(points, k)
            if answer.excess <= 1e-4:
                solved_cases.append((published / duration, f"{name}, k = {k}", duration, published))
    case = f"{case_count} published cases: within 0.01%"
    yield Measurement(case, len(solved_cases), unit="cases")
    solved_cases.sort()
    for rank, index in [("smallest", 0), ("median", len(solved_cases) // 2)]:
        _, case, duration, published = solved_cases[index]
        yield Measurement(
            f"the {rank} speedup: {case}",
            duration,
            "published, on another machine",
            published,
            is_speedup=True,
        )


def measure_against_cvxpy():
    try:
        import cvxpy
    except ImportError:
        print("Skipping the comparison with CVXPY: it is not installed.", file=sys.stderr)
        return
    for name, points in [("Iris", IRIS), ("scaled Wine", scale(WINE))]:
        answer, duration = solve_timed(points, 3)
        start_time = time.perf_counter()
        Z = cvxpy.Variable((len(points),) * 2, PSD=True)
        objective = cvxpy.sum(cvxpy.multiply(cdist(points, points, "sqeuclidean") / 2, Z))
        constraints = [Z >= 0, cvxpy.sum(Z, axis=1) == 1, cvxpy.trace(Z) == 3]
        lower_bound = cvxpy.Problem(cvxpy.Minimize(objective), constraints).solve(solver="SCS")
        yield Measurement(
            f"{name}, k = 3",
            duration,
            f"CVXPY with SCS, to a gap of {answer.cost / lower_bound - 1:.1%}",
            time.perf_counter() - start_time,
            is_speedup=True,
        )
        yield report_optimality_gap(name, answer)


def make_overlapping_points(n, k):
    rng = np.random.default_rng(k)
    return 2 * rng.normal(size=(k, 2))[rng.integers(k, size=n)] + rng.normal(size=(n, 2))


def compute_lower_bound(*certify_arguments):
    return wgk.certify(*certify_arguments).lower_bound


def measure_large_inputs():
    for k in (3, 8):
        points = make_overlapping_points(1_000_000, k)
        start_time = time.perf_counter()
        model = KMeans(k, n_init=10, random_state=0).fit(points)
        fit_duration = time.perf_counter() - start_time
        answer = wgk.certify(points, model).answer()
        certify_duration = time.perf_counter() - start_time - fit_duration
        case = f"1,000,000 overlapping points, k = {k}"
        yield Measurement(case, certify_duration, "`KMeans(n_init=10)`", fit_duration)
        yield report_optimality_gap(case, answer)

    clusterings = [wgk.best_kmeans(make_overlapping_points(n, 3), 3) for n in (1_000_000, 250_000)]
    large_peak, small_peak = (
        measure_peak_megabytes(partial(compute_lower_bound, clustering))
        for clustering in clusterings
    )
    yield Measurement("peak memory for 1,000,000 points", large_peak, "250,000", small_peak, "MB")

    separated = wgk.make_clusters((100_000,) * 3, rng=0)
    points, labels = separated.points, separated.labels
    yield Measurement(
        "the lower bound of 300,000 separated points",
        measure_seconds(partial(compute_lower_bound, points, labels), repeat_count=41),
        "the criteria alone",
        measure_seconds(lambda: wgk.certify(points, labels).instant_proof, repeat_count=41),
    )


def measure_bounds():
    wgk.best_clustering(make_overlapping_points(3000, 3), 3)  # Triggers the lazy imports.
    yield from measure_against_cvxpy()
    yield from measure_published_cases()
    yield from measure_real_datasets()
    yield from measure_large_inputs()


def measure_large_planar_cases(effort):
    for name, root_gaps in PUBLISHED_ROOT_GAPS.items():
        if not (path := find_data_file(f"{name}.txt")):
            continue
        points = np.loadtxt(path, skiprows=1)
        for k, root_gap in root_gaps.items():
            answer, duration = solve_timed(points, k, effort=effort)
            case = f"{name}, k = {k}, effort {effort}, in {duration:.1f} s"
            measurement = report_optimality_gap(case, answer)
            yield replace(measurement, baseline="published, at the root", baseline_value=root_gap)


def iter_large_tables():
    """Yield (name, points). Real tables are measured in their own units and standardised."""
    rng = np.random.default_rng(0)
    max_row_count, max_column_count = MAX_TABLE_SHAPE
    narrow_columns = 0.01 * rng.normal(size=(max_row_count, 28))
    plane = make_overlapping_points(max_row_count, 10)
    yield "a plane with narrow columns", np.column_stack([plane, narrow_columns])

    image = datasets.load_sample_image("china.jpg").mean(axis=2)
    patches = np.lib.stride_tricks.sliding_window_view(image, (7, 7)).reshape(-1, 49)
    yield "patches of a photograph", rng.permutation(patches)[:max_row_count]

    for name in LARGE_TABLE_NAMES:
        if path := find_data_file(f"{name}.csv"):
            table = pd.read_csv(path).select_dtypes("number")
            table = table.drop(columns="rownames", errors="ignore")
            table = table.loc[:, (table.isna().mean() < 0.15) & (table.std() > 0)].dropna()
            points = rng.permutation(table.to_numpy(float))[:max_row_count, :max_column_count]
            yield name, points
            yield f"scaled {name}", scale(points)


def measure_large_tables():
    for name, points in iter_large_tables():
        answer, duration = solve_timed(points, 10)
        row_count, column_count = points.shape
        case = f"{name}, {row_count:,} × {column_count}, k = 10, in {duration:.1f} s"
        yield report_optimality_gap(case, answer)


PARTS = {
    "floors": measure_bounds,
    "large_tables": measure_large_tables,
    "large_planar": partial(measure_large_planar_cases, effort=1),
    "large_planar_effort_10": partial(measure_large_planar_cases, effort=10),
}
