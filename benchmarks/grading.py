"""Grading of a large class against a small one, on the example homework."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measurement import Measurement, measure_seconds
from tests.browser.driver import WGK_EXECUTABLE
from tests.lessons.submissions import make_submission
from wgk.lessons.loading import EXAMPLE_HOMEWORK_PATH


def measure_mark_command(submission_paths, output_path):
    command = [WGK_EXECUTABLE, "mark", EXAMPLE_HOMEWORK_PATH, *submission_paths]
    command += ["-o", output_path, "--force"]
    run_command = partial(subprocess.run, command, check=True, capture_output=True)
    return measure_seconds(run_command, repeat_count=3, time_budget=20)


def measure_grading():
    with tempfile.TemporaryDirectory() as directory:
        submission_paths = [Path(directory, f"{index}.json") for index in range(300)]
        for path in submission_paths:
            path.write_bytes(make_submission(f"Student {path.stem}"))
        output_path = Path(directory, "marks.csv")
        yield Measurement(
            "`wgk mark`, 300 submissions",
            measure_mark_command(submission_paths, output_path),
            "30",
            measure_mark_command(submission_paths[:30], output_path),
        )


PARTS = {"marking": measure_grading}
