"""The submission file. The meaning of a released format version must never change."""

import codecs
import re
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, StringConstraints, ValidationError

from wgk.core.errors import InputError
from wgk.core.limits import check_limit
from wgk.lessons.loading import format_validation_error
from wgk.lessons.work import StepWork
from wgk.scenes.scene import StoredModel

FORMAT_VERSION = 1
MAX_NAME_LENGTH = 80
MAX_SUBMISSION_BYTES = 20_000_000
_MAX_SLUG_LENGTH = 40  # With the student's name, this keeps a file name within common limits.


class _VersionHeader(BaseModel):
    wgk_hand_in: int


class Submission(StoredModel):
    """A student's work on one lesson. It stores no grades: grading recomputes them.

    `wgk_hand_in` is the format version, `lesson` the lesson's title, `name` the student's name,
    and `saved` the server's time.
    """

    wgk_hand_in: int = FORMAT_VERSION
    lesson: str
    name: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH)
    ]
    saved: AwareDatetime
    steps: tuple[StepWork, ...]


def write_submission(lesson_title: str, student_name: str, steps: list[StepWork]) -> bytes:
    """Serialise a submission as JSON, stamped with the current time."""
    timestamp = datetime.now(UTC).replace(microsecond=0)
    submission = Submission(
        lesson=lesson_title, name=student_name, saved=timestamp, steps=tuple(steps)
    )
    return submission.model_dump_json().encode()


def make_submission_filename(lesson_slug: str, student_name: str) -> str:
    """Return a file name that is valid on every common file system.

    Examples
    --------
    >>> make_submission_filename("week 2", "Zoë O'Neil")
    'week-2-Zoë-O-Neil.json'
    """
    stem = f"{lesson_slug[:_MAX_SLUG_LENGTH]} {student_name}"
    return re.sub(r"\W+", "-", stem).strip("-") + ".json"


def read_submission(data: bytes) -> Submission:
    """Parse a submission file, or raise InputError with the reason why it is invalid."""
    check_limit(len(data), MAX_SUBMISSION_BYTES, "bytes in a submission")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        version = _VersionHeader.model_validate_json(data).wgk_hand_in
    except ValidationError as error:
        if error.errors()[0]["type"] == "json_invalid" and b"wgk_hand_in" in data:
            raise InputError("Invalid submission: the JSON is corrupt or truncated.") from None
        raise InputError("The file is not a submission: it has no wgk_hand_in version.") from None
    if version != FORMAT_VERSION:
        raise InputError(
            f"The submission is in format {version}, but this wgk reads format {FORMAT_VERSION}."
            " Upgrade wgk."
        )
    try:
        return Submission.model_validate_json(data)
    except ValidationError as error:
        raise InputError(f"Invalid submission{format_validation_error(error)}.") from None
