"""A student's progress, which the browser stores as text entries by key.

The keys are a stored format:

- `name`: the student's name.
- `file/SLUG`: the text of an uploaded lesson file.
- `origin/SLUG`: that file's name and title, which identify it when it is opened again.
- `NUMBER/SLUG/TITLE/STUDENT`: a `SavedStep` as JSON.
- `place/SLUG/TITLE/STUDENT`: the number of the step that was last open.

STUDENT is empty unless the lesson varies by student.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from pydantic import ValidationError

from wgk.core.errors import InputError
from wgk.lessons.loading import get_lesson_slug, read_lesson
from wgk.lessons.model import Lesson, LessonStep, normalize_student_name
from wgk.lessons.submission import Submission
from wgk.lessons.work import Status, StepWork, evaluate_stored_work
from wgk.scenes.scene import StoredModel

_NAME_KEY = "name"
_FILE_KEY_PREFIX = "file/"
_ORIGIN_KEY_PREFIX = "origin/"
_LAST_STEP_FIELD = "place"
_MAX_SLUG_LENGTH = 60  # The slug appears in URLs.
_STATUS_RANKS: dict[Status, int] = {"not tried": 0, "not done": 1, "done": 2, "shown": 2}


class SavedStep(StoredModel):
    """The work on one step. `status` is a cache for the lesson list, and is never submitted."""

    work: StepWork
    status: Status


class PendingChange(NamedTuple):
    """A change that the browser has not acknowledged. A `text` of None deletes the entry."""

    serial: int
    text: str | None


@dataclass
class LessonProgress:
    """The server's copy of the browser's entries, and the changes still to be sent to it.

    Attributes
    ----------
    entries : dict of str to str
        The entries, with `pending_changes` applied.
    pending_changes : dict of str to PendingChange
    serial : int
        The serial number of the latest change.
    is_loaded : bool
        Whether the browser has reported its entries.
    """

    entries: dict[str, str] = field(default_factory=dict)
    pending_changes: dict[str, PendingChange] = field(default_factory=dict)
    serial: int = 0
    is_loaded: bool = False
    _lessons_by_text: dict[str, Lesson | InputError] = field(default_factory=dict)
    # The version of the step against which each entry's status was last evaluated, by key.
    _evaluated_steps: dict[str, LessonStep] = field(default_factory=dict)

    def merge_browser_entries(self, entries: dict[str, str], acknowledged_serial: int) -> None:
        """Adopt the browser's `entries`, which include the changes up to `acknowledged_serial`.

        A change made before the browser's first report never overwrites an existing entry.
        """
        self.pending_changes = {
            key: change
            for key, change in self.pending_changes.items()
            if change.serial > acknowledged_serial and (self.is_loaded or key not in entries)
        }
        merged = entries | {key: change.text for key, change in self.pending_changes.items()}
        self.entries = {key: text for key, text in merged.items() if text is not None}
        self.is_loaded = True

    def set_entry(self, key: str, text: str | None) -> None:
        """Set an entry, or delete it if `text` is None, and queue the change for the browser."""
        if text == self.entries.get(key):
            return
        self.serial += 1
        self.pending_changes[key] = PendingChange(self.serial, text)
        if text is None:
            del self.entries[key]
        else:
            self.entries[key] = text

    def clear(self) -> None:
        """Delete every entry."""
        for key in list(self.entries):
            self.set_entry(key, None)

    @property
    def student_name(self) -> str:
        """The student's name, or an empty string if none has been given."""
        return self.entries.get(_NAME_KEY, "")

    def set_student_name(self, name: str) -> None:
        """Set the name. Work on a varying lesson stays stored under the previous name."""
        self.set_entry(_NAME_KEY, name)

    def get_step_key(self, slug: str, lesson: Lesson, step_number: int) -> str:
        """Return the key of the entry that holds the work on a step."""
        return self._build_key(str(step_number), slug, lesson)

    def _build_key(self, field_name: str, slug: str, lesson: Lesson) -> str:
        student = normalize_student_name(self.student_name) if lesson.vary else ""
        return f"{field_name}/{slug}/{lesson.title}/{student}"

    def load_step(self, key: str) -> SavedStep | None:
        """Return the work stored under `key`, or None if the entry is missing or corrupt."""
        with suppress(KeyError, ValidationError):
            return SavedStep.model_validate_json(self.entries[key])
        return None

    def get_statuses(self, slug: str, lesson: Lesson) -> list[Status]:
        """Return the stored status of each step."""
        step_numbers = range(1, len(lesson.steps) + 1)
        steps = (self.load_step(self.get_step_key(slug, lesson, number)) for number in step_numbers)
        return [saved.status if saved else "not tried" for saved in steps]

    def refresh_statuses(self, slug: str, lesson: Lesson) -> None:
        """Re-evaluate the stored statuses, once for each version of a step.

        `lesson` must already be personalised. The work itself is never changed.
        """
        for number, step in enumerate(lesson.steps, 1):
            key = self.get_step_key(slug, lesson, number)
            if self._evaluated_steps.get(key) == step or not (saved := self.load_step(key)):
                continue
            self._evaluated_steps[key] = step
            status = evaluate_stored_work(step, saved.work) or "not tried"
            if status != saved.status:
                self.set_entry(key, SavedStep(work=saved.work, status=status).model_dump_json())

    def restore_submission(self, submission: Submission, lessons: dict[str, Lesson]) -> str:
        """Store the work in `submission`, and return the slug of its lesson among `lessons`.

        A step that is at least as far along here keeps its work. Raises InputError, and changes
        nothing, if no lesson fits or this browser holds another student's name.
        """
        name = submission.name
        if normalize_student_name(self.student_name) not in ("", normalize_student_name(name)):
            raise InputError(
                f"It is the work of {name}, and this browser is set to {self.student_name}. Use"
                " Clear my work first, or Change the name."
            )
        statuses_by_slug = {
            slug: list(
                map(
                    evaluate_stored_work,
                    lesson.personalize(name).steps,
                    submission.steps,
                    strict=True,
                )
            )
            for slug, lesson in lessons.items()
            if (lesson.title, len(lesson.steps)) == (submission.lesson, len(submission.steps))
        }
        slug = min(
            statuses_by_slug, key=lambda slug: statuses_by_slug[slug].count(None), default=""
        )
        if not any(statuses_by_slug.get(slug, ())):
            raise InputError(
                f"No lesson here matches its title, “{submission.lesson}”, and its scenes. Open"
                " that lesson's file first."
            )
        self.set_student_name(self.student_name or name)
        results = zip(submission.steps, statuses_by_slug[slug], strict=True)
        for number, (work, status) in enumerate(results, 1):
            key = self.get_step_key(slug, lessons[slug], number)
            saved = self.load_step(key)
            is_empty = status == "not tried" and work.prediction is None
            if status is None or is_empty:
                continue
            if saved is None or _STATUS_RANKS[status] > _STATUS_RANKS[saved.status]:
                self.set_entry(key, SavedStep(work=work, status=status).model_dump_json())
        self.set_last_step(slug, lessons[slug], 1)
        return slug

    def set_last_step(self, slug: str, lesson: Lesson, step_number: int) -> None:
        """Record which step is open, for `find_resume_step`."""
        self.set_entry(self._build_key(_LAST_STEP_FIELD, slug, lesson), str(step_number))

    def find_resume_step(self, slug: str, lesson: Lesson) -> int | None:
        """Return the first unfinished step from the one last open, or None if none was opened.

        The search wraps around, and returns 1 if every step is finished.
        """
        last_step = self.entries.get(self._build_key(_LAST_STEP_FIELD, slug, lesson), "")
        if not last_step.isdecimal():
            return None
        unfinished = [
            number
            for number, status in enumerate(self.get_statuses(slug, lesson), 1)
            if status not in ("done", "shown")
        ]
        first_unfinished = unfinished[0] if unfinished else 1
        return next((number for number in unfinished if number >= int(last_step)), first_unfinished)

    def add_lesson(self, data: bytes, file_name: str, reserved_slugs: set[str]) -> str:
        """Validate and store a lesson file, and return its slug.

        It replaces only a lesson with the same file name and the same title.
        """
        lesson = read_lesson(data, file_name)
        origin = f"{file_name}/{lesson.title}"
        base_slug = get_lesson_slug(file_name)[:_MAX_SLUG_LENGTH] or "lesson"
        if base_slug in reserved_slugs:
            base_slug += "-file"
        stored_lessons, _ = self.load_uploaded_lessons()
        for number in count(1):
            slug = base_slug if number == 1 else f"{base_slug}-{number}"
            # A lesson that wgk 0.2 stored has no origin entry, so its title alone identifies it.
            stored_origin = self.entries.get(
                _ORIGIN_KEY_PREFIX + slug, f"{file_name}/{stored_lessons.get(slug, lesson).title}"
            )
            if stored_origin == origin and slug not in reserved_slugs:
                break
        text = data.decode("utf-8-sig")
        self._lessons_by_text[text] = lesson
        self.set_entry(_FILE_KEY_PREFIX + slug, text)
        self.set_entry(_ORIGIN_KEY_PREFIX + slug, origin)
        return slug

    def remove_lesson(self, slug: str) -> None:
        """Delete a stored lesson file. The work on its steps is kept."""
        self.set_entry(_FILE_KEY_PREFIX + slug, None)

    def load_uploaded_lessons(self) -> tuple[dict[str, Lesson], list[str]]:
        """Return the stored lessons by slug, and an error message for each invalid one."""
        lessons = {}
        errors = []
        for key, text in self.entries.items():
            if not key.startswith(_FILE_KEY_PREFIX):
                continue
            slug = key.removeprefix(_FILE_KEY_PREFIX)
            if text not in self._lessons_by_text:
                try:
                    self._lessons_by_text[text] = read_lesson(text.encode(), slug)
                except InputError as error:
                    self._lessons_by_text[text] = error
            result = self._lessons_by_text[text]
            if isinstance(result, Lesson):
                lessons[slug] = result
            else:
                errors.append(str(result))
        return lessons, errors
