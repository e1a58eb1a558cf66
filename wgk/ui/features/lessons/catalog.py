"""The list of lessons with the student's progress, and the menus above it."""

import html
from functools import lru_cache

import streamlit as st

from wgk.core.errors import InputError
from wgk.core.formatting import format_count
from wgk.lessons.loading import EXAMPLE_HOMEWORK_PATH, load_lessons
from wgk.lessons.model import Lesson
from wgk.lessons.submission import read_submission
from wgk.lessons.work import Status
from wgk.plots.thumbnails import render_thumbnail
from wgk.scenes.scene import Edit, PresetSource, Recipe, Scene
from wgk.ui.features.lessons.navigation import (
    SUBMISSION_STEP,
    navigate_to_step,
    render_step_button,
)
from wgk.ui.features.lessons.progress_sync import get_lesson_progress
from wgk.ui.state import store
from wgk.ui.widgets import controls
from wgk.ui.widgets.file_input import render_file_input
from wgk.ui.widgets.text import render_text

_OPEN_MENU_KEY = "lesson-menu"
_RESTORE_MENU_KEY = "restore-menu"
_CLEAR_MENU_KEY = "clear-menu"
_MAX_STATUS_DOTS = 12  # As many as fit on one line of a card.


def get_scene_thumbnail(scene: Scene) -> str:
    """Return the data URL of a thumbnail of a lesson's scene."""
    return _render_cached_thumbnail(scene.source, scene.edits)


@lru_cache(maxsize=64)
def _render_cached_thumbnail(source: Recipe | PresetSource, edits: tuple[Edit, ...]) -> str:
    """The cache key is not the `Scene`, which would keep its points in memory."""
    return render_thumbnail(Scene(source, edits).clustering)


def render_catalog(course: dict[str, Lesson], uploaded_lessons: dict[str, Lesson]) -> None:
    """Show a card for each uploaded lesson, and then a numbered card for each of the course."""
    with st.container(key="wgk-course"):
        for slug, lesson in uploaded_lessons.items():
            _render_card(slug, lesson, lesson.title, is_removable=True)
        for number, (slug, lesson) in enumerate(course.items(), 1):
            _render_card(slug, lesson, f"{number}. {lesson.title}", is_removable=False)
    render_text(
        "Your progress stays in this browser, and reaches your teacher only if you submit it.",
        "small",
    )


def _render_card(slug: str, lesson: Lesson, title: str, *, is_removable: bool) -> None:
    progress = get_lesson_progress()
    statuses = progress.get_statuses(slug, lesson)
    resume_step = progress.find_resume_step(slug, lesson)
    step = lesson.steps[lesson.picture - 1]
    # Steps with the strength tool start from nearly the same picture, so show the solution.
    scene = step.apply_solution()[0] if step.tool == "strength" else step.build_scene()
    with st.container(border=True):
        st.html(
            f'<div class="wgk-lesson" data-lesson="{html.escape(slug)}">'
            f'<img src="{get_scene_thumbnail(scene)}" alt=""><h2>{html.escape(title)}</h2>'
            f"<p>{html.escape(lesson.summary)}</p>"
            f"<p>{_format_progress_html(statuses, has_begun=resume_step is not None)}</p></div>"
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            key = f"start-{slug}"
            if resume_step is None:
                render_step_button("Start", slug, 1, key=key)
            elif all(status in ("done", "shown") for status in statuses):
                render_step_button("Review", slug, 1, key=key)
            else:
                render_step_button("Resume", slug, resume_step, key=key, type="primary")
            if resume_step is not None:
                render_step_button(
                    "Submit", slug, SUBMISSION_STEP, key=f"submit-{slug}", type="tertiary"
                )
            if is_removable:
                st.button(
                    "Remove",
                    key=f"remove-{slug}",
                    help="Takes it off this list. Your work comes back if you open the file again.",
                    on_click=progress.remove_lesson,
                    args=(slug,),
                    type="tertiary",
                )


def _format_progress_html(statuses: list[Status], *, has_begun: bool) -> str:
    dots = "".join(f'<i data-status="{status}"></i>' for status in statuses[:_MAX_STATUS_DOTS])
    summary = format_count(len(statuses), "step")
    if has_begun:
        summary = f"{statuses.count('done')} of {len(statuses)} done"
    if revealed_count := statuses.count("shown"):
        summary += f", {revealed_count} only shown"
    return f"{dots} {summary}"


def _open_lesson(file_name: str, data: bytes) -> None:
    controls.set_menu_open(_OPEN_MENU_KEY, False)
    course, _ = load_lessons()
    try:
        slug = get_lesson_progress().add_lesson(data, file_name, set(course))
    except InputError as error:
        store.add_notice("error", f"This lesson could not be opened. {error}")
    else:
        navigate_to_step(slug, 1)


def _restore_work(data: bytes) -> None:
    controls.set_menu_open(_RESTORE_MENU_KEY, False)
    progress = get_lesson_progress()
    lessons = progress.load_uploaded_lessons()[0] | load_lessons()[0]
    try:
        slug = progress.restore_submission(read_submission(data), lessons)
    except InputError as error:
        store.add_notice("error", f"This work could not be restored. {error}")
    else:
        store.add_notice("info", "Restored. A step that was as far along here kept its own work.")
        navigate_to_step(slug, SUBMISSION_STEP)


def _clear_progress() -> None:
    get_lesson_progress().clear()
    controls.set_menu_open(_CLEAR_MENU_KEY, False)
    store.add_notice("info", "Your name and all your lessons' work are cleared.")


def render_catalog_menus() -> None:
    """Show the menus that open a lesson file, restore saved work and clear a shared computer."""
    with st.popover(
        "Open a lesson", key=_OPEN_MENU_KEY, on_change="rerun", icon=":material/folder_open:"
    ):
        render_file_input(
            "A lesson file from your teacher (.toml)",
            "lesson-file",
            lambda file: _open_lesson(file.name, file.data),
        )
        example_name = EXAMPLE_HOMEWORK_PATH.name
        example_data = EXAMPLE_HOMEWORK_PATH.read_bytes()
        with st.container(horizontal=True):
            st.button(
                "Try the example homework", on_click=_open_lesson, args=(example_name, example_data)
            )
            st.download_button(
                "Save its file", example_data, example_name, on_click="ignore", type="tertiary"
            )
    with st.popover("Restore my work", key=_RESTORE_MENU_KEY, on_change="rerun"):
        render_file_input(
            "A submission that you saved (.json)",
            "lesson-file-submission",
            lambda file: _restore_work(file.data),
        )
    with st.popover("Clear my work", key=_CLEAR_MENU_KEY, on_change="rerun"):
        render_text(
            "This removes your name, your work on every lesson, and the lesson files that you"
            " opened, from this browser. It cannot be undone, so submit your work first."
        )
        st.button("Clear it all", on_click=_clear_progress, type="primary")
