"""`wgk mark`: grading the submissions for a lesson."""

from pathlib import Path
from typing import Annotated

import typer

from wgk.cli.common_options import ForceOption
from wgk.cli.files import OutputFiles, read_file
from wgk.cli.terminal import align_rows, print_text, show_progress
from wgk.core.errors import InputError
from wgk.core.formatting import format_count, format_list

_LessonArgument = Annotated[
    str, typer.Argument(metavar="LESSON", help="A lesson file, or the name of a built-in lesson.")
]
_SubmissionsArgument = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="Submissions, or directories of them.")
]
_OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write the marks to this CSV file.")
]


def mark_submissions(
    lesson_name: _LessonArgument,
    locations: _SubmissionsArgument,
    output: _OutputOption = None,
    force: ForceOption = False,
) -> None:
    """Mark students' submissions. Unreadable files are reported and skipped."""
    from wgk.io.export import choose_delimiter, format_csv
    from wgk.lessons import grading, loading

    lesson_path = Path(lesson_name)
    paths = [path for location in locations for path in _list_files(location, output)]
    outputs = OutputFiles([output], [lesson_path, *paths], force)
    delimiter = choose_delimiter(output) if output else None
    if lesson_path.is_file():
        lesson = loading.read_lesson(read_file(lesson_path), lesson_path.name)
    elif lesson_name in (built_in_lessons := loading.load_lessons()[0]):
        lesson = built_in_lessons[lesson_name]
    else:
        names = format_list(list(built_in_lessons))
        raise InputError(f"LESSON is {lesson_name!r}, which is neither a file nor one of {names}.")

    grades = []
    warnings = []
    with show_progress("Marking") as draw_bar:
        for index, path in enumerate(paths):
            draw_bar(index / len(paths))
            try:
                grades.append(grading.grade_submission(lesson, str(path), read_file(path)))
            except InputError as error:
                warnings.append(f"{path} was not marked. {error}")
            except OSError as error:
                warnings.append(f"{path} was not marked. {error.strerror}.")
    latest_grades = grading.select_latest_submissions(grades)
    warnings += [f"{grade.file_name}: {note}" for grade in latest_grades for note in grade.notes]
    for warning in warnings:
        print_text(warning, to_stderr=True)
    if not latest_grades:
        raise InputError("None of these files is a submission for this lesson.")

    rows = grading.build_grade_table(lesson, latest_grades)
    summary = f"Marked {format_count(len(latest_grades), 'student')}"
    summary += f" from {format_count(len(paths), 'file')}"
    if output:
        # Excel reads a file as UTF-8 only if it starts with a byte order mark.
        outputs.write(output, format_csv(rows, delimiter or ",").encode("utf-8-sig"))
        summary += f", in {output}"
    else:
        print_text("\n".join(align_rows([list(map(str, row[:-2])) for row in rows])))
    print_text(f"{summary}.")


def _list_files(location: Path, output: Path | None) -> list[Path]:
    """Return `location`, or the files under it except the marks of an earlier run at `output`."""
    if not location.is_dir():
        return [location]
    paths = sorted(path for path in location.rglob("[!.]*") if path.is_file())
    if output is None or output.suffix.lower() not in (".csv", ".tsv") or not output.is_file():
        return paths
    is_json = read_file(output).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    return [path for path in paths if is_json or not path.samefile(output)]
