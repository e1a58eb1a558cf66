"""Grading: every goal is re-evaluated on the scenes and answers in a submission."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from wgk.core.errors import InputError
from wgk.core.formatting import format_list
from wgk.lessons.model import Lesson, LessonStep, normalize_student_name
from wgk.lessons.submission import Submission, read_submission
from wgk.lessons.work import Status, StepWork, evaluate_step

Grade = Status | Literal["wrong scene"]

# Limits that keep one note readable in a spreadsheet cell.
_MAX_LISTED_GRADES = 50
_MAX_LISTED_STUDENTS = 7
_MAX_QUOTED_TITLE_LENGTH = 80


@dataclass
class GradedSubmission:
    """A submission with one grade for each step, and notes for the teacher."""

    file_name: str
    submission: Submission
    step_grades: list[Grade]
    correct_prediction_count: int
    notes: list[str] = field(default_factory=list)


def _grade_step(step: LessonStep, work: StepWork) -> tuple[Grade, bool]:
    """Return the step's grade, and whether the student's prediction was correct."""
    try:
        scene, params = work.restore_state(step)
        evaluation = evaluate_step(step, scene, params, work)
    except InputError:
        return "wrong scene", False
    # A drag never lands exactly on the solution's offset, so a match means that Show me was
    # used, even if `work.shown` has been edited.
    matches_solution = step.solution and step.solution.move and scene == step.apply_solution()[0]
    grade = "shown" if matches_solution else evaluation.status
    return grade, work.prediction in evaluation.correct_choices


def grade_submission(lesson: Lesson, file_name: str, data: bytes) -> GradedSubmission:
    """Grade one submission file, or raise InputError if it is invalid or for another lesson."""
    submission = read_submission(data)
    if submission.lesson != lesson.title:
        title = submission.lesson[:_MAX_QUOTED_TITLE_LENGTH]
        raise InputError(f"The submission is for another lesson, {title!r}.")
    if len(submission.steps) != len(lesson.steps):
        raise InputError(
            f"The submission is for another version of the lesson, with {len(submission.steps)}"
            f" steps instead of {len(lesson.steps)}."
        )
    steps = lesson.personalize(submission.name).steps
    results = list(map(_grade_step, steps, submission.steps, strict=True))
    grades = [grade for grade, _ in results]
    correct_count = sum(is_correct for _, is_correct in results)
    graded = GradedSubmission(file_name, submission, grades, correct_count)
    invalid_steps = [number for number, grade in enumerate(grades, 1) if grade == "wrong scene"]
    if invalid_steps:
        origin = "another student or another version" if lesson.vary else "another version"
        graded.notes.append(
            f"The scene of step {format_list(invalid_steps)} was edited, or is from {origin} of"
            " the lesson."
        )
    return graded


def select_latest_submissions(submissions: list[GradedSubmission]) -> list[GradedSubmission]:
    """Return each student's latest submission, sorted by name.

    Notes are added for the student's other submissions, and for students with identical drags.
    """
    by_student = defaultdict(list)
    for graded in submissions:
        by_student[normalize_student_name(graded.submission.name)].append(graded)
    selected = []
    for name in sorted(by_student):
        latest, *duplicates = sorted(
            by_student[name], key=lambda graded: graded.submission.saved, reverse=True
        )
        latest.notes += [_describe_duplicate(duplicate, latest) for duplicate in duplicates]
        selected.append(latest)
    _flag_identical_drags(selected)
    return selected


def _describe_duplicate(duplicate: GradedSubmission, latest: GradedSubmission) -> str:
    if duplicate.submission.steps == latest.submission.steps:
        return f"{duplicate.file_name} is a duplicate of it."
    grades = format_list(duplicate.step_grades, _MAX_LISTED_GRADES)
    return (
        f"{duplicate.file_name} is a duplicate by name, with other work ({grades})."
        " The one saved last counts."
    )


def _flag_identical_drags(submissions: list[GradedSubmission]) -> None:
    """Add a note to each submission whose dragged scenes all equal those of another."""
    by_drags = defaultdict(list)
    for graded in submissions:
        if drags := _serialize_drags(graded):
            by_drags[drags].append(graded)
    for group in by_drags.values():
        for graded in group:
            others = (other for other in group[:_MAX_LISTED_STUDENTS] if other is not graded)
            if names := [other.submission.name for other in others]:
                graded.notes.append(
                    f"Every drag is exactly the same as that of {format_list(names)}."
                )


def _serialize_drags(graded: GradedSubmission) -> str:
    """Return a comparison key for the scenes of the steps that were completed by dragging."""
    return "".join(
        str(work.scene)
        for work, grade in zip(graded.submission.steps, graded.step_grades, strict=True)
        if grade == "done" and any(edit.get("kind") == "motion" for edit in work.scene["edits"])
    )


def build_grade_table(lesson: Lesson, submissions: list[GradedSubmission]) -> list[list[str | int]]:
    """Return a header row, then one row for each submission with a column for each step."""
    step_columns = [f"step {number}" for number in range(1, len(lesson.steps) + 1)]
    rows: list[list[str | int]] = [
        ["name", *step_columns, "done", "shown", "predicted right", "file", "notes"]
    ]
    for graded in submissions:
        name = graded.submission.name
        if name[0].isdigit():
            name = f"'{name}"  # A spreadsheet would otherwise convert 007 to 7.
        grades = graded.step_grades
        counts = [grades.count("done"), grades.count("shown"), graded.correct_prediction_count]
        rows.append([name, *grades, *counts, graded.file_name, " ".join(graded.notes)])
    return rows
