"""Synchronisation of the session's `LessonProgress` with the browser's local storage."""

import time

from wgk.lessons.progress import LessonProgress
from wgk.ui.features.lessons.props import (
    PROGRESS_STORAGE,
    ProgressReportEvent,
    ProgressStorageProps,
)
from wgk.ui.state import store
from wgk.ui.widgets.component import mount_component

_STORAGE_FAILED_MESSAGE = (
    "This browser does not let wgk store anything, so your work lasts only until the page is"
    " reloaded or closed. Save your submission before you leave."
)


def get_lesson_progress() -> LessonProgress:
    """Return the session's progress. It is empty until the browser's first report."""
    return store.get_feature_state(LessonProgress)


def _handle_report(event: ProgressReportEvent) -> None:
    if event.session_id != store.get_session().id:
        return
    get_lesson_progress().merge_browser_entries(event.entries, event.serial)
    if event.has_write_errors:
        store.add_notice("warning", _STORAGE_FAILED_MESSAGE)


def sync_lesson_progress() -> None:
    """Send the pending changes to the browser, or first request the entries that it holds."""
    progress = get_lesson_progress()
    props = ProgressStorageProps(
        session_id=store.get_session().id,
        # Nothing is written until the stored entries have been read.
        pending_changes=dict(progress.pending_changes) if progress.is_loaded else {},
        report_request_time=None if progress.is_loaded else time.monotonic(),
    )
    mount_component(PROGRESS_STORAGE, "browser-progress", props, _handle_report)
