"""Thirty simulated visitors on one server process. CLASS_MINUTES sets the duration."""

import asyncio
import os
import time
from dataclasses import dataclass

import numpy as np
import psutil

from benchmarks.measurement import Measurement
from benchmarks.simulated_client import SimulatedClient
from tests.browser.driver import Server
from wgk.scenes.scene import Recipe, Scene, TransformEdit

CLASS_SECONDS = 60 * float(os.environ.get("CLASS_MINUTES", "3"))
SESSION_RELEASE_SECONDS = 65  # The server releases a closed tab's session within a minute.
# For each description, the scene and path of a request that occupies the server for seconds.
HEAVY_REQUESTS = {
    "transforms 3,000 points": (
        Scene(Recipe(sizes=(1000,) * 3)).with_edit(
            TransformEdit(transform="consistent", strength=0.5)
        ),
        "transform",
    ),
    "seeds 1,000,000 points": (Scene(Recipe(sizes=(500_000,) * 2)), "seeding"),
    "certifies 9,000 points": (
        Scene(Recipe(sizes=(1500,) * 6, dim=3, separation="equal_ball", margin=-0.7)),
        "kmeans?view=ideal",
    ),
}


@dataclass(frozen=True)
class LoadResult:
    verdict_latencies: list[float]
    rerun_latencies: list[float]
    cpu_utilization: float
    peak_megabytes: float


def get_resident_megabytes(server):
    return psutil.Process(server.process.pid).memory_info().rss / 1e6


def get_cpu_seconds(server):
    cpu_times = psutil.Process(server.process.pid).cpu_times()
    return cpu_times.user + cpu_times.system


def run_load(server, dragging_count, browsing_count, duration, heavy_request=None, pause_scale=1):
    """Run that many dragging and browsing clients for `duration` seconds."""
    start_time = time.perf_counter()
    initial_cpu_seconds = get_cpu_seconds(server)
    client_count = dragging_count + browsing_count
    clients = [
        SimulatedClient(server, Scene(Recipe(seed=seed)), pause_scale)
        for seed in range(client_count)
    ]
    memory_samples = []

    async def run_client(index, client):
        await asyncio.sleep(index / 3)
        async with client:
            run_session = client.run_dragging if index < dragging_count else client.run_browsing
            await run_session(start_time + duration)

    async def send_heavy_request(scene, path):
        async with SimulatedClient(server, scene) as client:
            await client.rerun(path)

    async def run_clients():
        coroutines = [run_client(index, client) for index, client in enumerate(clients)]
        if heavy_request:
            coroutines.append(send_heavy_request(*heavy_request))
        completion = asyncio.gather(*coroutines)
        while not completion.done():
            await asyncio.wait([completion], timeout=0.5)
            memory_samples.append(get_resident_megabytes(server))
        completion.result()

    asyncio.run(run_clients())
    return LoadResult(
        [latency for client in clients for latency in client.verdict_latencies],
        [latency for client in clients for latency in client.rerun_latencies],
        (get_cpu_seconds(server) - initial_cpu_seconds) / (time.perf_counter() - start_time),
        max(memory_samples),
    )


def compare_percentile(case, percentile, latencies, single_visitor_latencies):
    return Measurement(
        f"{case}, {percentile}th percentile",
        np.percentile(latencies, percentile),
        "one visitor",
        np.percentile(single_visitor_latencies, percentile),
    )


def measure_class():
    with Server() as server:
        run_load(server, 1, 14, 25)  # Loads every library that the pages use.
        # Short pauses give one visitor enough samples for a 95th percentile.
        single_reruns = run_load(server, 0, 1, 30, pause_scale=0.05).rerun_latencies
        single_verdicts = run_load(server, 1, 0, 20).verdict_latencies
        initial_megabytes = get_resident_megabytes(server)

        result = run_load(server, 10, 20, CLASS_SECONDS)
        yield compare_percentile("verdict", 50, result.verdict_latencies, single_verdicts)
        yield compare_percentile("verdict", 95, result.verdict_latencies, single_verdicts)
        yield compare_percentile("page or control", 95, result.rerun_latencies, single_reruns)
        yield Measurement("server CPU utilisation", 100 * result.cpu_utilization, unit="%")
        yield Measurement("server peak memory", result.peak_megabytes, unit="MB")
        time.sleep(SESSION_RELEASE_SECONDS)
        yield Measurement(
            f"its memory {SESSION_RELEASE_SECONDS} s after the class",
            get_resident_megabytes(server),
            "before the class",
            initial_megabytes,
            "MB",
        )
        for description, heavy_request in HEAVY_REQUESTS.items():
            latencies = run_load(server, 1, 0, 12, heavy_request).verdict_latencies
            yield Measurement(f"slowest verdict while another {description}", max(latencies))
        assert "Traceback" not in server.read_log()


PARTS = {"class": measure_class}
