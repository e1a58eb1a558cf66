"""Props and events of the invisible components on the Lessons page."""

from typing import TypedDict

from wgk.ui.protocol import Component, Message


class ProgressStorageProps(TypedDict):
    """The props of ``lessons/progress_storage.js``.

    Attributes
    ----------
    session_id : str
    pending_changes : dict
        (serial, text) by key, as in `LessonProgress`.
    report_request_time : float or None
        Set to request a report. It differs on every rerun, so that a lost request is repeated.
    """

    session_id: str
    pending_changes: dict[str, tuple[int, str | None]]
    report_request_time: float | None


class ProgressReportEvent(Message):
    """The browser's entries, which include this session's changes up to `serial`."""

    session_id: str
    serial: int
    entries: dict[str, str]
    has_write_errors: bool


class ToolLockProps(TypedDict):
    is_locked: bool


PROGRESS_STORAGE = Component[ProgressStorageProps, ProgressReportEvent]("lessons/progress_storage")
TOOL_LOCK = Component[ToolLockProps, None]("lessons/tool_lock")
