"""The stored form of a student's progress, and its exchange with the browser."""

import pytest

from wgk.core.errors import InputError
from wgk.lessons.loading import EXAMPLE_HOMEWORK_PATH, load_lessons
from wgk.lessons.progress import LessonProgress, SavedStep
from wgk.lessons.submission import read_submission, write_submission
from wgk.lessons.work import StepWork

COURSE, _ = load_lessons()


def test_first_report_wins_over_earlier_changes_but_not_later_ones():
    progress = LessonProgress()
    progress.set_entry("a", "early")
    progress.set_entry("b", "early")
    progress.merge_browser_entries({"a": "stored"}, 0)
    assert progress.entries == {"a": "stored", "b": "early"}
    progress.set_entry("a", None)
    progress.merge_browser_entries({"a": "stored", "b": "other tab"}, 2)
    assert progress.entries == {"b": "other tab"}
    assert list(progress.pending_changes) == ["a"]


def test_entry_keys_match_released_format():
    progress = LessonProgress(is_loaded=True)
    slug = progress.add_lesson(EXAMPLE_HOMEWORK_PATH.read_bytes(), "cost.toml", set(COURSE))
    homework = LessonProgress(progress.entries).load_uploaded_lessons()[0][slug]
    progress.set_student_name("Ann  LEE")
    progress.set_last_step(slug, homework, 2)
    assert list(progress.entries) == [
        "file/cost-file",
        "origin/cost-file",
        "name",
        "place/cost-file/Homework on gaps and borders/ann lee",
    ]
    assert progress.get_step_key("balls", COURSE["balls"], 3) == "3/balls/Why balls/"


def test_corrupt_lesson_entry_is_reported():
    lessons, (error,) = LessonProgress({"file/x": "["}).load_uploaded_lessons()
    assert lessons == {}
    assert "not valid TOML" in error


def build_lesson_file(title="Homework", goal="k = 3"):
    return (
        f'title = "{title}"\nsummary = ""\n[[steps]]\nclaim = ""\ntask = ""\ngoal = {{ {goal} }}'
    ).encode()


def test_lesson_replaces_only_one_with_same_file_name_and_title():
    progress = LessonProgress(is_loaded=True)
    uploads = [
        ("homework.toml", "Homework", "homework"),
        ("4-homework.toml", "Homework", "homework-2"),
        ("homework.toml", "Week 2", "homework-3"),
    ]
    for goal in ("k = 3", "k = 4"):
        for file_name, title, slug in uploads:
            assert progress.add_lesson(build_lesson_file(title, goal), file_name, set()) == slug
    lessons, _ = progress.load_uploaded_lessons()
    assert [lesson.steps[0].goal for lesson in lessons.values()] == [{"k": (4, 4)}] * 3
    progress.remove_lesson("homework")
    assert progress.add_lesson(build_lesson_file(), "4-homework.toml", set()) == "homework-2"


def test_lesson_stored_without_origin_is_identified_by_title():
    progress = LessonProgress({"file/homework": build_lesson_file().decode()})
    assert progress.add_lesson(build_lesson_file("Other"), "homework.toml", set()) == "homework-2"
    assert progress.add_lesson(build_lesson_file(), "4-homework.toml", set()) == "homework"


def test_status_follows_corrected_goal():
    progress = LessonProgress(is_loaded=True)
    for goal, expected in (("k = 3", "done"), ("k = 4", "not tried"), ("k = 3", "done")):
        slug = progress.add_lesson(build_lesson_file(goal=goal), "homework.toml", set())
        lesson = progress.load_uploaded_lessons()[0][slug]
        key = progress.get_step_key(slug, lesson, 1)
        if key not in progress.entries:
            saved = SavedStep(work=StepWork.from_step(lesson.steps[0]), status="done")
            progress.set_entry(key, saved.model_dump_json())
        progress.refresh_statuses(slug, lesson)
        assert progress.get_statuses(slug, lesson) == [expected]


def build_submission(name, shown=False):
    """Return a submission of lesson 1 in which only the first step is finished."""
    steps = COURSE["cost"].steps
    work = [StepWork.from_step(step) for step in steps]
    work[0] = StepWork(scene={}, shown=shown).with_state(steps[0], *steps[0].apply_solution())
    return read_submission(write_submission(COURSE["cost"].title, name, work))


def test_submission_restores_name_and_work_without_replacing_finished_steps():
    progress = LessonProgress(is_loaded=True)
    submission = build_submission("Ann")
    assert progress.restore_submission(submission, COURSE) == "cost"
    progress.restore_submission(build_submission("ann", shown=True), COURSE)
    assert progress.student_name == "Ann"
    assert progress.get_statuses("cost", COURSE["cost"]) == ["done"] + ["not tried"] * 5
    assert progress.find_resume_step("cost", COURSE["cost"]) == 2
    saved = progress.load_step(progress.get_step_key("cost", COURSE["cost"], 1))
    assert saved.work == submission.steps[0]


@pytest.mark.parametrize(
    ("name", "lessons", "message"),
    [("Bob", COURSE, "work of Bob"), ("Ann", {}, "Open that lesson's file first")],
)
def test_rejected_submission_changes_nothing(name, lessons, message):
    progress = LessonProgress({"name": "Ann"})
    with pytest.raises(InputError, match=message):
        progress.restore_submission(build_submission(name), lessons)
    assert progress.entries == {"name": "Ann"}
