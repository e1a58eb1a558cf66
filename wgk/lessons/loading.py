"""Loading of TOML files: the built-in course, a teacher's lessons, and the papers' claims."""

import os
import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from wgk.core.errors import InputError
from wgk.core.limits import check_limit
from wgk.lessons.model import Claim, Lesson
from wgk.scenes.scene import StoredModel

MAX_LESSON_BYTES = 200_000
_PACKAGE_DIRECTORY = Path(__file__).parent
_COURSE_DIRECTORY = _PACKAGE_DIRECTORY / "course"
EXAMPLE_HOMEWORK_PATH = _PACKAGE_DIRECTORY / "example-homework.toml"
# An error message can quote the file, so its parts are truncated.
_MAX_FIELD_NAME_LENGTH = 40
_MAX_MESSAGE_LENGTH = 300


class _ClaimsFile(StoredModel):
    claims: tuple[Claim, ...]


def format_validation_error(error: ValidationError) -> str:
    """Format the first error as " (steps, 2, goal): message", with indices counted from 1."""
    details = error.errors()[0]
    path = [str(part + 1 if isinstance(part, int) else part) for part in details["loc"]]
    # Pydantic also lists the member of a union that it tried, such as "tuple[str, ...]".
    location = ", ".join(part[:_MAX_FIELD_NAME_LENGTH] for part in path if "[" not in part)
    message = details["msg"].removeprefix("Value error, ")[:_MAX_MESSAGE_LENGTH]
    return f" ({location}): {message}" if location else f": {message}"


def _parse_toml[Model: StoredModel](data: bytes, file_name: str, model: type[Model]) -> Model:
    try:
        return model.model_validate(tomllib.loads(data.decode("utf-8-sig")))
    except ValidationError as error:
        raise InputError(f"{file_name}{format_validation_error(error).rstrip('.')}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{file_name} is not UTF-8 text. Save it with that encoding.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file_name} is not valid TOML: {error}.") from None


def read_lesson(data: bytes, file_name: str) -> Lesson:
    """Parse a lesson file and build each of its scenes.

    Raises InputError with the step and field of the first error.
    """
    check_limit(len(data), MAX_LESSON_BYTES, f"bytes in the lesson {file_name}")
    lesson = _parse_toml(data, file_name, Lesson)
    for step_number, step in enumerate(lesson.steps, 1):
        try:
            for scene in (step.build_scene(), step.apply_solution()[0]):
                scene.kmeans.check_compatible(scene.clustering)
        except InputError as error:
            raise InputError(f"{file_name} (steps, {step_number}): {error}") from None
    return lesson


def get_lesson_slug(file_name: str) -> str:
    """Return the name by which URLs refer to the lesson in this file.

    Examples
    --------
    >>> get_lesson_slug("3-far-enough.toml")
    'far-enough'
    """
    return re.sub(r"^\d+-", "", Path(file_name).stem)


@cache
def _load_lesson_file(path: Path, modified_time_ns: int) -> Lesson:
    """Load a lesson. `modified_time_ns` is only a cache key, so that an edited file is reloaded."""
    if path.parent == _COURSE_DIRECTORY:
        # Skip building the scenes, which is slow. The tests build those of the course.
        return _parse_toml(path.read_bytes(), path.name, Lesson)
    return read_lesson(path.read_bytes(), path.name)


def load_course() -> dict[str, Lesson]:
    """Load the built-in lessons by slug, in the order of the numbers in their file names."""
    paths = sorted(_COURSE_DIRECTORY.glob("*.toml"), key=lambda path: int(path.name.split("-")[0]))
    return {
        get_lesson_slug(path.name): _load_lesson_file(path, path.stat().st_mtime_ns)
        for path in paths
    }


def load_lessons() -> tuple[dict[str, Lesson], list[str]]:
    """Load the built-in course and the lessons in the directory $WGK_LESSONS.

    Returns the lessons by slug, and an error message for each file that could not be loaded.
    """
    directory = os.environ.get("WGK_LESSONS")
    paths = sorted(Path(directory).glob("*.toml")) if directory else []
    # Of files that differ only in their number, the last gets the slug and the others their name.
    slugs_by_path = {
        path: slug for slug, path in {get_lesson_slug(path.name): path for path in paths}.items()
    }
    lessons = load_course()
    errors = []
    for path in paths:
        slug = slugs_by_path.get(path, path.name)
        try:
            lessons[slug] = _load_lesson_file(path, path.stat().st_mtime_ns)
        except (InputError, OSError) as error:
            errors.append(str(error))
    return lessons, errors


@cache
def load_claims() -> Mapping[str, Claim]:
    """Load the papers' claims by slug, in the order of the papers."""
    path = _PACKAGE_DIRECTORY / "claims.toml"
    claims = _parse_toml(path.read_bytes(), path.name, _ClaimsFile).claims
    return {claim.slug: claim for claim in claims}
