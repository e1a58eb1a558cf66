"""How the time and memory of each public function and command grow with the input."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import wgk
from benchmarks.datasets import make_high_dimensional_points, make_labelled_points
from benchmarks.measurement import Measurement, measure_peak_megabytes, measure_seconds
from tests.browser.driver import WGK_EXECUTABLE


def make_random_path(clustering, step_count=2000):
    return np.random.default_rng(0).normal(size=(step_count, clustering.dim)) / 100


def evaluate_all_criteria(clustering):
    return list(wgk.certify(clustering).values())


# Each operation takes a `Clustering`, named `c` as in the public signatures.
LINEAR_OPERATIONS = {
    "`make_clusters`": lambda c: wgk.make_clusters(c.sizes, c.dim, rng=0),
    "`certify`, every criterion": evaluate_all_criteria,
    "`move`": lambda c: wgk.move(c, 0, [1] * c.dim, turn=1),
    "`path_margin`": lambda c: wgk.path_margin(c, 0, make_random_path(c), "variational"),
    "`spread`": lambda c: wgk.spread(c, 2).points,
    "`Lloyd`, one run": lambda c: wgk.Lloyd(c).run(seeds=[rows[0] for rows in c.member_indices]),
    "`zone`": lambda c: wgk.zone(c, 0, "variational"),
    "`shrink_and_push`": lambda c: wgk.shrink_and_push(c, 0.5),
    "`spread_needed`": lambda c: wgk.spread_needed(c, "dual"),
    "`derive`, one set": lambda c: list(wgk.derive(c, 1)),
    "`find_clustering`": lambda c: wgk.find_clustering(c.points),
    "`seeding_floor`": wgk.seeding_floor,
    "`best_kmeans`": lambda c: wgk.best_kmeans(c, c.k),
}
QUADRATIC_OPERATIONS = {
    "`transform`": lambda c: wgk.transform(c, "consistent", 0.5),
    "`compare`": lambda c: wgk.compare(c, wgk.spread(c, 2)),
    "`embed`": lambda c: wgk.embed(wgk.transform(c, "consistent", 0.5)),
    "`distances_for`": lambda c: wgk.distances_for(c.labels),
}
HIGH_DIMENSIONAL_OPERATIONS = {
    "`gap`": lambda c: c.gap,
    "`seeding_floor`": wgk.seeding_floor,
    "`certify`, every criterion": evaluate_all_criteria,
}


def run_uncached(operation, dataset):
    """Apply `operation` to a new `Clustering` of `dataset`, a pair of points and labels."""
    return operation(wgk.Clustering(*dataset))


def measure_growth(case, operation, large_dataset, small_dataset):
    return Measurement(
        f"{case}, {len(large_dataset[0]):,} points",
        measure_seconds(partial(run_uncached, operation, large_dataset)),
        f"{len(small_dataset[0]):,}",
        measure_seconds(partial(run_uncached, operation, small_dataset)),
    )


def measure_max_peak_megabytes(dataset):
    return max(
        measure_peak_megabytes(partial(run_uncached, operation, dataset))
        for operation in LINEAR_OPERATIONS.values()
    )


def measure_commands(large_dataset, small_dataset):
    with tempfile.TemporaryDirectory() as directory:
        durations = {}
        for points, labels in (large_dataset, small_dataset):
            table_path = Path(directory, "table.csv")
            table = pd.DataFrame(points, columns=["x", "y"]).assign(label=labels)
            table.to_csv(table_path, index=False)
            cluster_size = len(points) // 2
            for command, *arguments in [
                ["check", table_path],
                ["generate", f"--sizes={cluster_size},{cluster_size}"],
                ["derive", table_path, "--count=1", "--force"],
            ]:
                run_command = partial(
                    subprocess.run,
                    [WGK_EXECUTABLE, command, *arguments],
                    cwd=directory,
                    check=True,
                    capture_output=True,
                )
                durations.setdefault(command, []).append(measure_seconds(run_command))
    for command, (large_duration, small_duration) in durations.items():
        case = f"`wgk {command}`, 1,000,000 rows"
        yield Measurement(case, large_duration, "100,000", small_duration)


def measure_functions():
    datasets = [make_labelled_points(n) for n in (1_000_000, 100_000)]
    for name, operation in LINEAR_OPERATIONS.items():
        yield measure_growth(name, operation, *datasets)
    large_peak, small_peak = map(measure_max_peak_megabytes, datasets)
    yield Measurement("the highest peak memory of those", large_peak, "100,000", small_peak, "MB")
    yield measure_growth(
        "the search for a lower inertia, overlapping, k = 8, 10D",
        lambda clustering: wgk.certify(clustering).find_improvement(),
        *(make_labelled_points(n, 8, 10, "overlapping") for n in (300_000, 30_000)),
    )
    for name, operation in QUADRATIC_OPERATIONS.items():
        yield measure_growth(name, operation, make_labelled_points(3000), make_labelled_points(300))
    yield from measure_commands(*datasets)


def measure_small_inputs():
    """Measure the functions that are meant for small inputs, against half as many points."""
    for name, n, kind, operation in [
        ("`certify`, every criterion", 30, "separated", evaluate_all_criteria),
        ("`exact_success`", 168, "separated", wgk.exact_success),
        ("`ideal_kmeans`, overlapping", 30, "overlapping", wgk.ideal_kmeans),
    ]:
        datasets = [make_labelled_points(size, kind=kind) for size in (n, n // 2)]
        yield measure_growth(name, operation, *datasets)


def measure_high_dimensions():
    """Measure the maximum k, in so many dimensions that the clusters' balls overlap."""
    datasets = [make_high_dimensional_points(n) for n in (20_000, 10_000)]
    for name, operation in HIGH_DIMENSIONAL_OPERATIONS.items():
        yield measure_growth(f"{name}, k = 200, 1,000D", operation, *datasets)
    clustering = wgk.Clustering(*datasets[1])
    check_long_path, check_short_path = (
        partial(wgk.path_margin, clustering, 0, make_random_path(clustering, step_count))
        for step_count in (2000, 200)
    )
    for case, measure, unit in [
        ("`path_margin`, 2,000 offsets, k = 200, 1,000D", measure_seconds, "s"),
        ("its peak memory", measure_peak_megabytes, "MB"),
    ]:
        yield Measurement(case, measure(check_long_path), "200", measure(check_short_path), unit)


PARTS = {
    "functions": measure_functions,
    "small": measure_small_inputs,
    "wide": measure_high_dimensions,
}
