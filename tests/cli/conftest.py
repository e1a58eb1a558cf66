import shlex
import sys
from typing import NamedTuple

import pytest

from wgk.cli import main


class Result(NamedTuple):
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def run_wgk(monkeypatch, capsys, tmp_path):
    """Return a function that runs a `wgk` command line in an empty directory."""
    monkeypatch.chdir(tmp_path)

    def run(command_line):
        monkeypatch.setattr(sys, "argv", ["wgk", *shlex.split(command_line)])
        with pytest.raises(SystemExit) as exit_info:
            main()
        return Result(exit_info.value.code, *capsys.readouterr())

    return run
