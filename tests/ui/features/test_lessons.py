"""The Lessons page, without a browser."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from wgk.lessons.loading import EXAMPLE_HOMEWORK_PATH, load_lessons
from wgk.lessons.progress import LessonProgress
from wgk.scenes.scene import Recipe, Scene
from wgk.ui.state.history import Workspace
from wgk.ui.state.session import Session

pytestmark = pytest.mark.slow

COURSE, _ = load_lessons()
USER_SCENE = Scene(Recipe(sizes=(3, 4)))
PAGE_PATH = Path(__file__).parents[3] / "pages/lessons.py"


def run_page(path):
    import streamlit as st

    from wgk.ui import shell

    shell.run_app({"lessons": st.Page(path, title="Lessons")})


def open_page(progress, linked_scene=None, **params):
    app = AppTest.from_function(run_page, args=(str(PAGE_PATH),), default_timeout=60)
    app.session_state["session"] = Session(
        USER_SCENE,
        params,
        linked_workspace=linked_scene and Workspace(linked_scene),
        feature_states={LessonProgress: progress},
    )
    return app.run()


def get_html(app):
    return " ".join(element.proto.body for element in app.get("html"))


def click_button(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception, app.exception[0].stack_trace
    assert 'role="alert"' not in get_html(app)


@pytest.mark.parametrize("slug", COURSE)
def test_show_me_finishes_and_records_every_step(slug):
    progress = LessonProgress(is_loaded=True)
    app = open_page(progress, lesson=slug)
    steps = COURSE[slug].steps
    for step in steps:
        assert not app.success
        click_button(app, "Show me")
        assert app.success[0].value.startswith("**Shown.**")
        click_button(app, "Finish" if step is steps[-1] else "Next")
    assert progress.get_statuses(slug, COURSE[slug]) == ["shown"] * len(steps)
    assert app.session_state["session"].scene == USER_SCENE


def test_stream_result_is_hidden_until_prediction():
    app = open_page(LessonProgress(is_loaded=True), lesson="stream")
    assert "It found" not in get_html(app)
    click_button(app, "Yes")
    assert get_html(app).count("It found") == 1
    assert "towards the new point" in get_html(app)
    assert "Second pass" not in get_html(app)


def test_prediction_shows_label_and_stores_choice():
    progress = LessonProgress(is_loaded=True)
    app = open_page(progress, lesson="seeding", step="2")
    click_button(app, "Only the seeding bound")
    click_button(app, "Show me")
    assert "You predicted “Only the seeding bound”" in app.success[0].value
    saved = progress.load_step(progress.get_step_key("seeding", COURSE["seeding"], 2))
    assert saved.work.prediction == "Only eq. 5"


def test_link_shows_its_scene_without_overwriting_saved_work():
    progress = LessonProgress(is_loaded=True)
    step = COURSE["repair"].steps[0]
    click_button(open_page(progress, lesson="repair"), "Show me")
    stored_entries = dict(progress.entries)
    linked_edit = step.edits[0].model_copy(update={"strength": 0.7})
    linked_scene = step.build_scene().with_last_edit(linked_edit)
    app = open_page(progress, linked_scene, lesson="repair")
    assert app.session_state["session"].scene == linked_scene
    assert progress.entries == stored_entries
    click_button(app, "Undo")
    assert app.session_state["session"].scene == step.apply_solution()[0]


def test_linked_scene_of_no_step_becomes_user_scene():
    linked_scene = Scene(Recipe(seed=99))
    app = open_page(LessonProgress(is_loaded=True), linked_scene, lesson="repair")
    click_button(app, "All lessons")
    session = app.session_state["session"]
    assert session.scene == linked_scene
    assert session.past_scenes == [USER_SCENE]


def test_varying_lesson_keeps_work_per_student():
    progress = LessonProgress(is_loaded=True)
    slug = progress.add_lesson(EXAMPLE_HOMEWORK_PATH.read_bytes(), "week.toml", set(COURSE))
    homework = progress.load_uploaded_lessons()[0][slug]
    progress.set_student_name("Ann")
    app = open_page(progress, lesson=slug, step="2")
    app.text_input[0].set_value("1")
    click_button(app, "Check")
    for name, status, resume_step in (("Bob", "not tried", None), ("ann", "not done", 2)):
        progress.set_student_name(name)
        assert progress.get_statuses(slug, homework)[1] == status
        assert progress.find_resume_step(slug, homework) == resume_step


def test_corrupt_step_entry_is_replaced():
    lesson = COURSE["repair"]
    key = LessonProgress().get_step_key("repair", lesson, 1)
    progress = LessonProgress({"file/x": "[", key: "{"}, is_loaded=True)
    click_button(open_page(progress, lesson="repair"), "Show me")
    assert progress.get_statuses("repair", lesson)[0] == "shown"


def test_typed_number_is_saved_or_rejected_with_reason():
    progress = LessonProgress({"name": "Ann"}, is_loaded=True)
    slug = progress.add_lesson(EXAMPLE_HOMEWORK_PATH.read_bytes(), "week.toml", set(COURSE))
    key = progress.get_step_key(slug, progress.load_uploaded_lessons()[0][slug], 2)
    app = open_page(progress, lesson=slug, step="2")
    cases = [
        ("9,65", 9.65, ""),
        ("1,234", None, "Type 1234 or 1.234"),
        ("0,125", 0.125, ""),
        ("inf", None, "Type one number"),
    ]
    for text, expected, message in cases:
        app.text_input[0].set_value(text).run()
        assert progress.load_step(key).work.number == expected
        assert app.text_input[0].value == text
        assert message in get_html(app)


def test_kmeans_step_withholds_tick_until_played_and_reopens_at_end():
    step = COURSE["cost"].steps[5]
    app = open_page(LessonProgress(is_loaded=True), lesson="cost", step="6")
    click_button(app, "No")
    app.session_state["session"].set_scene(step.apply_solution()[0])
    app.run()
    assert "press Play" in app.info[0].value
    assert app.button(key="step-unplayed").label == "6"
    click_button(app, "Back")
    click_button(app, "6✓")
    assert not app.info
    assert app.success[0].value.startswith("**Done.**")
