"""Text, tables and progress bars. All text is escaped, so a user's input never becomes markup."""

import html
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import quote

import streamlit as st

from wgk.core.errors import InputError
from wgk.core.validation import ProgressCallback
from wgk.io.export import format_csv
from wgk.ui.messages.glossary import format_with_terms
from wgk.ui.state import store
from wgk.ui.widgets import controls

_VERDICT_STYLES = ("holds", "fails", "open")
_NOTICE_STYLES = ("info", "warning", "error")
_PROGRESS_INTERVAL_SECONDS = 0.4  # Also the delay before a progress bar first appears.


def render_text(text: str, style: str = "plain") -> None:
    """Show a paragraph, with its glossary terms explained. Empty text shows nothing.

    Parameters
    ----------
    text : str
    style : str, default="plain"
        - "plain", "lead" or "story": always shown.
        - "small": a hint, which presentation mode shows with the controls.
        - "holds", "fails" or "open": a verdict, which presentation mode shows with the verdicts.
        - "info", "warning" or "error": a notice. It has no glossary terms, as it may quote input.
    """
    role = "alert" if style == "error" else "note"
    is_visible = True
    if style in _VERDICT_STYLES:
        role = "status"
        is_visible = controls.is_panel_visible("verdict")
    elif style == "small":
        is_visible = controls.is_panel_visible("controls")
    if text and is_visible:
        markup = html.escape(text) if style in _NOTICE_STYLES else format_with_terms(text)
        st.html(f'<p class="wgk-text wgk-{style}" role="{role}">{markup}</p>')


def render_table(column_names: Sequence[str], rows: Iterable[Sequence[str]], label: str) -> None:
    """Show a table with a button that saves it as CSV. `label` is its accessible name."""
    if not controls.is_panel_visible("margins"):
        return
    rows = list(rows)
    escaped_label = html.escape(label)
    header = "".join(f"<th>{format_with_terms(name)}</th>" for name in column_names)
    body = "".join(
        f"<tr>{''.join(f'<td>{html.escape(cell)}</td>' for cell in row)}</tr>" for row in rows
    )
    save_button = ""
    if controls.is_panel_visible("controls"):
        encoded_csv = quote(format_csv([column_names, *rows]))
        save_button = (
            f'<button type="button" data-name="{escaped_label}" data-csv="{encoded_csv}"'
            f' aria-label="Save the table: {escaped_label}">Save table</button>'
        )
    st.html(
        f'<div class="wgk-table" role="group" tabindex="0" aria-label="{escaped_label}">'
        f"<table><tr>{header}</tr>{body}</table>{save_button}</div>"
    )


class ComputationStoppedError(InputError):
    """Raised instead of restarting a computation that the user has stopped."""


def clear_stop_request(label: str) -> None:
    """Allow the computation with this `label` to run again after the user has stopped it."""
    store.get_session().stopped_tasks.discard(label)


@contextmanager
def show_progress(label: str, at_once: bool = False) -> Iterator[ProgressCallback]:
    """Yield a progress callback that shows a bar and a Stop button once the work is slow.

    Any interaction interrupts the computation, as Streamlit then reruns the page. After Stop, this
    function raises `ComputationStoppedError` until the user retries or the scene changes.

    Parameters
    ----------
    label : str
        Names the computation, on screen and for `clear_stop_request`.
    at_once : bool, default=False
        Show every call of the callback, with no initial delay.
    """
    placeholder = st.empty()
    stopped_tasks = store.get_session().stopped_tasks
    if label in stopped_tasks:
        placeholder.button(
            "Try again", key=f"again-{label}", on_click=clear_stop_request, args=(label,)
        )
        raise ComputationStoppedError(f"{label} was stopped.")
    interval = 0 if at_once else _PROGRESS_INTERVAL_SECONDS
    last_update_time = time.monotonic()
    bar = None

    def report_progress(fraction: float) -> None:
        nonlocal last_update_time, bar
        if time.monotonic() - last_update_time < interval:
            return
        if bar is None:
            row = placeholder.container(horizontal=True, vertical_alignment="center")
            bar = row.empty()
            row.button("Stop", key=f"stop-{label}", on_click=stopped_tasks.add, args=(label,))
        bar.progress(min(max(float(fraction), 0.0), 1.0), f"{label}…")
        last_update_time = time.monotonic()

    yield report_progress
    if bar is not None:
        placeholder.empty()


def compute_with_progress[T](
    key: Hashable, label: str, compute: Callable[[ProgressCallback], T]
) -> T:
    """Run `compute` under `show_progress`, and cache its result until the scene changes."""
    with show_progress(label) as report_progress:
        return store.get_cached(key, lambda: compute(report_progress))
