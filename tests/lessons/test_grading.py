"""Grading of submissions, and the `wgk mark` command."""

import csv
import json
from collections import Counter
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.lessons.submissions import HOMEWORK, make_submission, solve_homework
from wgk.cli import app
from wgk.core.errors import InputError
from wgk.lessons.grading import build_grade_table, grade_submission, select_latest_submissions
from wgk.lessons.loading import EXAMPLE_HOMEWORK_PATH, load_lessons, read_lesson
from wgk.lessons.submission import write_submission
from wgk.lessons.work import StepWork
from wgk.scenes.scene import RelabelEdit, TransformEdit

DATA_DIRECTORY = Path(__file__).parents[1] / "data/lessons"
COURSE, _ = load_lessons()
SUBMISSION = make_submission("Ann")


def edit_submission(mutate):
    document = json.loads(SUBMISSION)
    mutate(document)
    return json.dumps(document).encode()


def replace_fields(**fields):
    return edit_submission(lambda document: document.update(fields))


def get_step(slug, step_number):
    return COURSE[slug].steps[step_number - 1]


def grade_step_work(slug, step_number, scene, params=None, **answers):
    """Grade a submission of a built-in lesson in which only this step has been worked on."""
    lesson = COURSE[slug]
    steps = [StepWork.from_step(step) for step in lesson.steps]
    work = StepWork(scene={}, **answers).with_state(get_step(slug, step_number), scene, {})
    steps[step_number - 1] = work.model_copy(update={"view": params or {}})
    return grade_submission(lesson, "file", write_submission(lesson.title, "Ann", steps))


def get_step_grade(slug, step_number, scene, params=None, **answers):
    return grade_step_work(slug, step_number, scene, params, **answers).step_grades[step_number - 1]


def test_format_1_submission_keeps_its_grades():
    lesson = read_lesson((DATA_DIRECTORY / "hand-in-1-lesson.toml").read_bytes(), "lesson")
    graded = grade_submission(lesson, "file", (DATA_DIRECTORY / "hand-in-1.json").read_bytes())
    assert graded.submission.name == "Zoë Ng"
    assert graded.step_grades == ["done"] * 4
    assert graded.correct_prediction_count == 1


@pytest.mark.parametrize(
    ("slug", "step_number", "stored_choice"),
    [("seeding", 2, "Only the true chance"), ("real-data", 6, "It is about 1% too dear at most")],
)
def test_released_prediction_stays_correct_after_rewording(slug, step_number, stored_choice):
    step = get_step(slug, step_number)
    assert step.predict.get_label(stored_choice) != stored_choice
    graded = grade_step_work(slug, step_number, step.apply_solution()[0], prediction=stored_choice)
    assert graded.correct_prediction_count == 1


def test_name_variant_gets_same_scenes():
    data = make_submission(" aNN ", solve_homework("Ann"))
    assert grade_submission(HOMEWORK, "file", data).step_grades == ["done"] * 4


def test_copied_submission_has_wrong_scenes():
    graded = grade_submission(HOMEWORK, "file", replace_fields(name="Bob"))
    assert graded.step_grades == ["wrong scene"] * 4
    assert "another student" in graded.notes[0]


def test_copied_answers_rarely_fit_other_variants():
    original_work = solve_homework("Ann")
    done_count = 0
    for student_name in map(str, range(20)):
        blank_work = map(StepWork.from_step, HOMEWORK.personalize(student_name).steps)
        copied_work = [
            work.model_copy(update={"scene": work.scene | {"source": blank.scene["source"]}})
            for blank, work in zip(blank_work, original_work, strict=True)
        ]
        graded = grade_submission(HOMEWORK, "file", make_submission(student_name, copied_work))
        done_count += graded.step_grades[:2].count("done")
    assert done_count <= 4  # Out of 40.


@pytest.mark.parametrize(
    ("slug", "shown", "expected_grade"),
    [("repair", True, "shown"), ("repair", False, "done"), ("balls", False, "shown")],
)
def test_show_me_is_detected_from_flag_or_exact_drag(slug, shown, expected_grade):
    solved_scene, _ = get_step(slug, 1).apply_solution()
    assert get_step_grade(slug, 1, solved_scene, shown=shown) == expected_grade


def test_edit_outside_step_tool_is_wrong_scene():
    shrink = TransformEdit(transform="shrink", strength=0.9)
    shrunk = get_step("seeding", 2).build_scene().with_edit(shrink)
    assert get_step_grade("seeding", 2, shrunk) == "wrong scene"
    shuffled = get_step("cost", 3).build_scene().with_edit(RelabelEdit(codes=(0, 1) * 10))
    assert get_step_grade("cost", 3, shuffled) == "wrong scene"
    other_transform = TransformEdit(transform="inner", strength=0.5)
    replaced = get_step("repair", 1).build_scene().with_last_edit(other_transform)
    assert get_step_grade("repair", 1, replaced) == "wrong scene"


def test_parameters_fixed_by_lesson_are_ignored():
    easier_params = {"view": "scale", "rule": "distance", "factor": "3"}
    scene = get_step("axioms", 3).build_scene()
    assert get_step_grade("axioms", 3, scene, easier_params) == "not done"


INVALID_SUBMISSIONS = {
    "truncated": (SUBMISSION[:200], "truncated"),
    "empty": (b"", "not a submission"),
    "scene file": (b'{"wgk_scene": 1}', "not a submission"),
    "newer format": (replace_fields(wgk_hand_in=2), "format 2"),
    "other lesson": (replace_fields(lesson="Other"), "another lesson, 'Other'"),
    "blank name": (replace_fields(name=" "), r"Invalid submission \(name\)"),
    "missing step": (edit_submission(lambda document: document["steps"].pop()), "with 3 steps"),
    "extra field": (
        edit_submission(lambda document: document["steps"][1].update(done=True)),
        "steps, 2, done",
    ),
}


@pytest.mark.parametrize(("data", "message"), INVALID_SUBMISSIONS.values(), ids=INVALID_SUBMISSIONS)
def test_invalid_submission_raises_with_reason(data, message):
    with pytest.raises(InputError, match=message):
        grade_submission(HOMEWORK, "file", data)


def iter_json_paths(node, path):
    yield path
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield from iter_json_paths(node[key], (*path, key))


@pytest.mark.slow
def test_mutated_submission_is_graded_or_rejected():
    outcomes = Counter()
    for *parent_keys, key in iter_json_paths(json.loads(SUBMISSION)["steps"], ("steps",)):
        for value in (None, -1, 1e300, 10**30, "x", [], {}, [[]], True):
            document = json.loads(SUBMISSION)
            parent = document
            for parent_key in parent_keys:
                parent = parent[parent_key]
            parent[key] = value
            try:
                graded = grade_submission(HOMEWORK, "file", json.dumps(document).encode())
            except InputError:
                outcomes["rejected"] += 1
                continue
            outcomes["graded"] += 1
            assert graded.step_grades.count("done") >= 3  # Only the mutated step is affected.
            assert len(build_grade_table(HOMEWORK, select_latest_submissions([graded]))) == 2
    assert outcomes["graded"] > outcomes["rejected"] > 0


def test_identical_drags_are_noted():
    lesson = HOMEWORK.personalize("Ann").model_copy(update={"vary": False})
    files = [make_submission(name, solve_homework("Ann")) for name in ("Ann", "Bob")]
    ann, bob = select_latest_submissions([grade_submission(lesson, "file", data) for data in files])
    assert "same as that of Bob" in ann.notes[0]
    assert "same as that of Ann" in bob.notes[0]


def test_mark_command_grades_directory_and_reports_unusable_files(tmp_path):
    def make_earlier_and_wrong(document):
        document["saved"] = "2001-01-01T00:00:00Z"
        document["steps"][1]["number"] = 0

    input_directory = tmp_path / "submissions"
    input_directory.mkdir()
    output_path = tmp_path / "grades.csv"
    blank_work = list(map(StepWork.from_step, HOMEWORK.personalize("007").steps))
    files = {
        "a-early.json": edit_submission(make_earlier_and_wrong),
        "ann.json": SUBMISSION,
        "ann-copy.json": SUBMISSION,
        "cut.json": SUBMISSION[:99],
        "formula.json": make_submission('=HYPERLINK("x"), Ö'),
        "number.json": make_submission("007", blank_work),
    }
    for file_name, data in files.items():
        (input_directory / file_name).write_bytes(data)
    arguments = ["mark", EXAMPLE_HOMEWORK_PATH, input_directory, "gone.json", "-o", output_path]
    arguments = list(map(str, arguments))
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0
    for message in (
        "cut.json was not",
        "gone.json was not",
        "json is a duplicate of",
        "a-early.json is",
    ):
        assert message in result.stderr
    header, *rows = csv.reader(output_path.read_text("utf-8-sig").splitlines())
    assert header[:6] == ["name", "step 1", "step 2", "step 3", "step 4", "done"]
    assert [row[:8] for row in rows] == [
        ["'007", *["not tried"] * 4, "0", "0", "0"],
        ['\'=HYPERLINK("x"), Ö', *["done"] * 4, "4", "0", "1"],
        ["Ann", *["done"] * 4, "4", "0", "1"],
    ]
    assert "exists" in str(CliRunner().invoke(app, arguments).exception)
