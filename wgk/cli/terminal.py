"""Terminal output: text, tables and a progress bar."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

import typer

_BAR_WIDTH = 20  # Characters.
_BAR_DELAY = 1.0  # Seconds. Quicker work shows no bar, and a log gets one update per interval.
_REDRAW_INTERVAL = 0.1  # Seconds, on a terminal.


class ProgressBar(Protocol):
    def __call__(self, progress: float, detail: str = "") -> None: ...


@contextmanager
def show_progress(label: str) -> Iterator[ProgressBar]:
    """Yield a callback that draws a progress bar on standard error, and erase the bar on exit."""
    next_draw_time = time.monotonic() + _BAR_DELAY
    line_width = 0

    def draw_bar(progress: float, detail: str = "") -> None:
        nonlocal next_draw_time, line_width
        if time.monotonic() >= next_draw_time:
            interval = _REDRAW_INTERVAL if sys.stderr.isatty() else _BAR_DELAY
            next_draw_time = time.monotonic() + interval
            bar = "#" * round(progress * _BAR_WIDTH)
            line = f"{label} [{bar:-<{_BAR_WIDTH}}] {progress:4.0%} {detail}"
            print(f"\r{line:<{line_width}}", end="", file=sys.stderr, flush=True)
            line_width = len(line)

    try:
        yield draw_bar
    finally:
        if line_width:
            print(f"\r{'':<{line_width}}\r", end="", file=sys.stderr, flush=True)


def print_text(text: str, *, to_stderr: bool = False) -> None:
    """Print untrusted text without control characters, escaping what the code page lacks."""
    encoding = (sys.stderr if to_stderr else sys.stdout).encoding or "utf-8"
    text = "".join(char if char.isprintable() or char == "\n" else " " for char in text)
    if not "×".encode(encoding, "ignore"):
        text = text.replace("×", "x")
    typer.echo(text.encode(encoding, "backslashreplace").decode(encoding), err=to_stderr)


def align_rows(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return the lines of a table, with the first column left-aligned and the others right."""
    first_width, *other_widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join([name.ljust(first_width), *map(str.rjust, cells, other_widths, strict=True)])
        for name, *cells in rows
    ]
