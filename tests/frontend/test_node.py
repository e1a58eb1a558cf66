"""Runs the JavaScript unit tests in this directory with `node --test`."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.browser.conftest import skip_missing_tool

TEST_FILES = sorted(Path(__file__).parent.glob("*.test.js"))


@pytest.mark.parametrize("test_file", TEST_FILES, ids=lambda path: path.name)
def test_javascript_unit_tests_pass(test_file):
    node = shutil.which("node") or skip_missing_tool("Node.js is missing. Install version 26.")
    result = subprocess.run([node, "--test", test_file], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
