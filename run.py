"""`python3 run.py` starts wgk, and `python3 run.py test` tests it. Both set up .venv first."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = {
    "test": ["-m", "pytest"],
    "bench": ["-m", "benchmarks"],
    "screenshots": ["-m", "tools.screenshots"],
}


def install_package(extra: str) -> None:
    """Install wgk with `extra` into .venv, unless that was done for this pyproject.toml."""
    stamp_path = VENV / f"installed-{extra}"
    project_file = (ROOT / "pyproject.toml").read_bytes()
    if stamp_path.exists() and stamp_path.read_bytes() == project_file:
        return
    print("Setting up .venv; this takes a minute or two, once.", file=sys.stderr)
    setup_command = (
        [PYTHON, "-m", "ensurepip"] if PYTHON.exists() else [sys.executable, "-m", "venv", VENV]
    )
    if subprocess.call(setup_command, stdout=subprocess.DEVNULL):  # a .venv made by uv has no pip
        sys.exit("Could not create .venv. On Debian or Ubuntu, install python3-venv.")
    target = f"{ROOT}[{extra}]" if extra else str(ROOT)
    if subprocess.call(
        [PYTHON, "-m", "pip", "install", "--quiet", "-e", target], stdout=sys.stderr
    ):
        sys.exit("The set-up failed; see above. If an older Python made .venv, delete it.")
    stamp_path.write_bytes(project_file)


def install_axe() -> None:
    """Install axe-core from npm, for the accessibility tests."""
    if (ROOT / "node_modules/axe-core").is_dir() or not (npm := shutil.which("npm")):
        return
    command = [npm, "install", "--no-audit", "--no-fund", "--no-package-lock"]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("npm could not install axe-core; see the messages above.")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 14):  # noqa: UP036 (this file runs before anything is installed)
        sys.exit("wgk needs Python 3.14 or newer.")
    if task := TASKS.get(arguments[0] if arguments else ""):
        install_package("test")
        if arguments[0] == "test":
            install_axe()
        return subprocess.call([PYTHON, *task, *arguments[1:]], cwd=ROOT)
    install_package("")
    command = [str(PYTHON.with_name("wgk")), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)  # so that stopping this process stops the server
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
