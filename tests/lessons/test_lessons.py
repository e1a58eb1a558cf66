"""The built-in course, and loading a teacher's lesson file."""

import re
import tomllib
from pathlib import Path

import pytest

from tests.lessons.submissions import HOMEWORK, move_cluster
from wgk import CRITERIA
from wgk.core.errors import InputError
from wgk.core.formatting import format_ratio
from wgk.kmeans.initialization import Initialization
from wgk.lessons.facts import FACTS
from wgk.lessons.goals import substitute_facts
from wgk.lessons.loading import EXAMPLE_HOMEWORK_PATH, load_lessons, read_lesson
from wgk.lessons.model import LessonStep, Solution
from wgk.lessons.work import StepWork, build_demonstration, evaluate_step, is_reachable
from wgk.transforms.comparison import CONDITIONS

COURSE, LOAD_ERRORS = load_lessons()
COURSE_STEPS = {
    f"{slug}-{number}": step
    for slug, lesson in COURSE.items()
    for number, step in enumerate(lesson.steps, 1)
}
HOMEWORK_STEPS = {f"homework-{number}": step for number, step in enumerate(HOMEWORK.steps, 1)}
BUILT_IN_STEPS = COURSE_STEPS | HOMEWORK_STEPS
MANUAL = (Path(__file__).parents[2] / "docs/lessons.md").read_text("utf-8")
EXAMPLE_LESSON, *EXAMPLE_FRAGMENTS = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)


def evaluate_scene(step, scene, params=None, **answers):
    return evaluate_step(step, scene, params or step.view, StepWork(scene={}, **answers))


def assert_step_is_solvable(step):
    initial = evaluate_scene(step, step.build_scene())
    assert initial.status == "not tried"
    assert not initial.is_finished
    scene, params, number = build_demonstration(step)
    solved = evaluate_scene(step, scene, params, number=number)
    assert solved.status == "done"
    assert is_reachable(step, scene)
    assert len(solved.correct_choices) == (1 if step.predict else 0)
    formula = substitute_facts(step.formula, initial.facts)
    success = substitute_facts(step.success, solved.facts)
    assert not {"@", "?"} & set(formula + success)


def test_course_loads_completely():
    assert LOAD_ERRORS == []
    assert list(COURSE)[8] == "narrowing"
    assert list(COURSE)[-2:] == ["feature-scaling", "cluster-shape"]
    assert all(3 <= len(lesson.steps) <= 6 for lesson in COURSE.values())


@pytest.mark.parametrize("step", COURSE_STEPS.values(), ids=COURSE_STEPS)
def test_step_starts_unsolved_and_solution_solves_it(step):
    assert_step_is_solvable(step)


@pytest.mark.parametrize("step", BUILT_IN_STEPS.values(), ids=BUILT_IN_STEPS)
def test_step_text_assumes_no_keyboard_or_wide_screen(step):
    text = f"{step.claim} {step.task} {step.hint} {step.success}"
    assert not re.search(r"arrow key|on the (left|right)\b", text)
    # The criteria table is out of view on a phone, so the hint must give the ratio.
    assert all(f"@{name}" in step.hint for name in step.goal or () if name.endswith("_ratio"))
    assert "×" not in step.hint or "_ratio×" in step.hint


@pytest.mark.parametrize(
    "term",
    [
        "centroid",
        "inertia",
        "Voronoi boundary",
        "optimal",
        "assignment step",
        "update step",
        "local minimum",
        "Voronoi cell",
        "seeding bound",
    ],
)
def test_course_defines_term_in_bold_at_first_use(term):
    step_texts = (
        f"{step.claim} {step.task} {step.hint} {step.success}" for step in COURSE_STEPS.values()
    )
    assert f"**{term}**" in next(text for text in step_texts if term in text)


def test_homework_number_follows_from_task_text():
    step = HOMEWORK.personalize("Ann").steps[1]
    task = substitute_facts(step.task, evaluate_scene(step, step.build_scene()).facts)
    threshold = float(re.search(r"\d+\.?\d*", task)[0])
    assert evaluate_scene(step, step.build_scene(), number=threshold**2 / 2).is_finished


@pytest.mark.parametrize("name", ["axioms", "cost", "seeding", "stream"])
def test_released_lesson_file_is_solvable(name):
    path = Path(__file__).parents[1] / f"data/lessons/v1-{name}.toml"
    for step in read_lesson(path.read_bytes(), path.name).steps:
        assert_step_is_solvable(step)


def test_initial_inertia_fact_ignores_drag_after_relabelling():
    step = COURSE_STEPS["cost-3"]
    relabelled, _ = step.apply_solution()
    facts = evaluate_scene(step, move_cluster(relabelled, 0, [-1, 0])).facts
    expected = f"from {step.build_scene().clustering.cost:.4g} to {relabelled.clustering.cost:.4g}"
    assert expected in substitute_facts(step.success, facts)


def test_ratio_goal_agrees_with_displayed_ratio():
    step = COURSE_STEPS["far-enough-1"]
    displayed_ratios = set()
    for hundredths in range(30):
        scene = move_cluster(step.build_scene(), 1, [-hundredths / 100, 0])
        evaluation = evaluate_scene(step, scene)
        displayed = format_ratio(evaluation.facts["two_cluster_ratio"])
        assert evaluation.is_finished == (1 <= float(displayed[:-1]) <= 1.04), displayed
        displayed_ratios.add(displayed)
    assert {"1.04×", "1.05×"} <= displayed_ratios


def test_step_stays_done_after_relabelling():
    step = COURSE_STEPS["far-enough-2"]
    evaluation = evaluate_scene(step, Solution(adopt=True).apply_to(step.apply_solution()[0]))
    assert evaluation.status == "done"
    assert evaluation.met_before_relabelling


@pytest.mark.parametrize(
    "initialization",
    [
        *(Initialization(method="kmeans++", seed=seed) for seed in range(4)),
        Initialization(rows=(0, 12, 24)),
    ],
)
def test_drawn_or_replayed_seeds_do_not_count_as_placed(initialization):
    step = COURSE_STEPS["seeding-1"]
    assert evaluate_scene(step, step.build_scene().with_kmeans(initialization)).status == "not done"


def test_load_lessons_reads_custom_directory_and_reports_errors(tmp_path, monkeypatch):
    invalid_lesson = EXAMPLE_LESSON.replace("goal = { ", "goal = { x")
    (tmp_path / "mine.toml").write_text(EXAMPLE_LESSON, "utf-8")
    (tmp_path / "typo.toml").write_text(invalid_lesson, "utf-8")
    monkeypatch.setenv("WGK_LESSONS", str(tmp_path))
    course, (error,) = load_lessons()
    assert_step_is_solvable(course["mine"].steps[0])
    assert "typo.toml (steps, 1, goal): there is no fact named 'xnice_ball'" in error


def insert_prediction(fields):
    return f'predict = {{question = "", choices = ["a", "b"], {fields}}}\nhint = '


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        pytest.param('title = "', "title = ", "not valid TOML", id="syntax"),
        pytest.param("[1, 1.05]", "[1]", r"a number or \[low, high\], got \[1\]", id="range"),
        pytest.param("goal = ", "# ", "needs a goal, a number, or both", id="no goal"),
        pytest.param("recipe = ", 'preset = "x"\nrecipe = ', r"\(steps, 1\).*preset", id="preset"),
        pytest.param("cluster = 0", "cluster = 7", r"\(steps, 1\).*cluster.* 7", id="cluster"),
        pytest.param("hint = ", insert_prediction('answer = "c"'), "answer 'c'", id="answer"),
        pytest.param("hint = ", insert_prediction('labels.c = "C"'), "'c' of labels", id="label"),
        pytest.param(
            "[[steps]]", 'vary = true\n[[steps]]\npreset = "iris"', "cannot vary", id="vary"
        ),
        pytest.param("[[steps]]", "#" * 200_000 + "\n[[steps]]", "200,000", id="size"),
    ],
)
def test_read_lesson_names_error(old, new, message):
    with pytest.raises(InputError, match=message):
        read_lesson(EXAMPLE_LESSON.replace(old, new).encode(), "mine.toml")


@pytest.mark.parametrize(("old", "new"), [("solution", "# "), ("1.9", "0.1")])
def test_missing_or_wrong_solution_gives_no_demonstration(old, new):
    lesson = read_lesson(EXAMPLE_LESSON.replace(old, new).encode(), "mine.toml")
    assert build_demonstration(lesson.steps[0]) is None


def test_example_homework_has_no_answers_and_starts_unsolved():
    text = EXAMPLE_HOMEWORK_PATH.read_text("utf-8")
    assert not re.search(r"^(solution|predict\.answer)", text, re.MULTILINE)
    for index in range(10):
        steps = HOMEWORK.personalize(f"Student {index}").steps
        assert not any(evaluate_scene(step, step.build_scene()).is_finished for step in steps)


@pytest.mark.parametrize("fragment", EXAMPLE_FRAGMENTS)
def test_manual_fragment_is_valid_in_step(fragment):
    step_fields = tomllib.loads(EXAMPLE_LESSON)["steps"][0] | tomllib.loads(fragment)
    step = LessonStep.model_validate(step_fields)
    assert step.predict or step.number


def test_manual_lists_every_fact():
    derived_pattern = r".*_(before|at_start|value|threshold|ratio)"
    names = {name for name in FACTS if not re.fullmatch(derived_pattern, name)}
    names -= {*CRITERIA, *CONDITIONS}
    assert {name for name in names if f"`{name}`" not in MANUAL} == set()


def test_email_address_is_not_a_placeholder():
    text = r"Ask ann@uni.edu or b.c@k.example.org about $2@k$, @k.Then"
    step = LessonStep(claim="", task="", hint=text, goal={"k": 3})
    facts = evaluate_scene(step, step.build_scene()).facts
    expected = r"Ask ann@uni.edu or b.c@k.example.org about $23$, 3.Then"
    assert substitute_facts(step.hint, facts) == expected


@pytest.mark.parametrize(("k", "expected"), [(1, False), (2, False), (3, True)])
def test_number_in_goal_must_match_exactly(k, expected):
    step = LessonStep(claim="", task="", goal={"k": k})
    assert evaluate_scene(step, step.build_scene()).is_finished == expected


def test_custom_lessons_that_differ_only_in_number_are_all_listed(tmp_path, monkeypatch):
    for file_name in ("homework.toml", "4-homework.toml"):
        (tmp_path / file_name).write_text(EXAMPLE_LESSON, "utf-8")
    monkeypatch.setenv("WGK_LESSONS", str(tmp_path))
    assert list(load_lessons()[0]) == [*COURSE, "4-homework.toml", "homework"]


def test_scale_hint_names_factors_that_meet_goal():
    step = COURSE_STEPS["axioms-1"]
    limit = float(re.search(r"below (\d\.\d+)", step.hint)[1])
    for hundredths in range(25, round(100 * limit) + 1):
        params = step.view | {"factor": str(hundredths / 100)}
        assert evaluate_scene(step, step.build_scene(), params).is_finished
