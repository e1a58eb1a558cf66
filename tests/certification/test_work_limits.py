"""Many clusters in many columns: memory stays small, and `effort` bounds the search."""

import tracemalloc

import numpy as np
import pytest

import wgk
from wgk.certification import report as report_module
from wgk.kmeans import restarts


def make_noise(n, dim, k):
    return wgk.Clustering(np.random.default_rng(0).normal(size=(n, dim)), np.arange(n) % k)


@pytest.mark.slow
def test_criteria_do_not_store_all_centroid_offsets():
    """The offsets between 200 centroids in 500 columns would take 160 MB."""
    report = wgk.certify(make_noise(400, 500, 200))
    tracemalloc.start()
    verdicts = dict(report)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert verdicts["dual"].holds is not None
    assert peak_bytes < 40e6


def test_printing_skips_slow_criteria_until_they_are_read(monkeypatch):
    monkeypatch.setattr(report_module, "_REPR_EFFORT", 1e-5)
    report = wgk.certify(make_noise(600, 20, 3))
    assert "report['dual'] evaluates it" in repr(report)
    assert report["dual"].holds is False
    assert "report['dual']" not in repr(report)
    assert "evaluates it" not in report.table()


@pytest.mark.parametrize(("affordable_runs", "expected_runs"), [(0.1, 1), (5.5, 5), (1e9, 40)])
def test_restarts_keep_to_work_limit(affordable_runs, expected_runs):
    clustering = make_noise(1000, 2, 3)
    progress_values = []
    work_limit = affordable_runs * restarts.estimate_run_work(clustering, 3)
    result = restarts.run_restarts(clustering, 3, work_limit, progress=progress_values.append)
    assert (result.k, len(progress_values)) == (3, expected_runs)
