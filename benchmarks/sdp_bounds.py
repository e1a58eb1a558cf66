"""The optimality gap at high effort, on the public data sets of SOS-SDP with 7 to 140 columns.

Set WGK_DATA as for `benchmarks.bounds`. Each case takes up to about two minutes.
"""

import time

import numpy as np

import wgk
from benchmarks.bounds import find_data_file, report_optimality_gap
from benchmarks.measurement import Measurement

EFFORT = 10
TARGET_GAP = 1e-4  # The gap at which SOS-SDP stops, doi 10.1287/ijoc.2022.1166.
CLUSTER_COUNTS = {
    "glass": 6,
    "wholesale_std": 6,
    "ECG5000": 2,
    "hungarian": 2,
    "vehicle_silhouettes": 3,
    "phishing": 9,
    "wifi_localization": 5,
}


def measure_high_effort_cases():
    gaps = []
    for name, k in CLUSTER_COUNTS.items():
        if path := find_data_file(f"{name}.txt"):
            points = np.loadtxt(path, skiprows=1)
            start_time = time.perf_counter()
            answer = wgk.best_clustering(points, k, effort=EFFORT).answer()
            duration = time.perf_counter() - start_time
            gaps.append(answer.excess)
            yield report_optimality_gap(f"{name}, k = {k}, in {duration:.0f} s", answer)
    case = f"{len(gaps)} cases at effort {EFFORT}: within {TARGET_GAP:.2%}"
    yield Measurement(case, sum(gap <= TARGET_GAP for gap in gaps), unit="cases")


PARTS = {"sdp": measure_high_effort_cases}
