"""The time and size of a standalone file of the opening scene, against their targets."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measurement import Measurement, measure_seconds
from tests.browser.driver import WGK_EXECUTABLE

TARGET_SECONDS = 20
TARGET_MEGABYTES = 5


def measure_export(page, output_path):
    command = [WGK_EXECUTABLE, "export", f"http://localhost/{page}", "-o", output_path]
    run_command = partial(subprocess.run, command, check=True, capture_output=True)
    seconds = measure_seconds(run_command, repeat_count=1)
    yield Measurement(f"`wgk export`, {page}", seconds, "the target", TARGET_SECONDS)
    megabytes = output_path.stat().st_size / 1e6
    yield Measurement(f"The file of {page}", megabytes, "the target", TARGET_MEGABYTES, "MB")


def measure_exports():
    with tempfile.TemporaryDirectory() as directory:
        for page in ("move", "kmeans", "generate"):
            yield from measure_export(page, Path(directory, f"{page}.html"))


PARTS = {"export": measure_exports}
