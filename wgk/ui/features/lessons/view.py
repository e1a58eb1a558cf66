"""The Lessons page: the list of lessons, a step or a submission."""

from itertools import pairwise

import streamlit as st

from wgk.lessons.loading import load_course, load_lessons
from wgk.lessons.model import Lesson
from wgk.ui.features.lessons.catalog import render_catalog, render_catalog_menus
from wgk.ui.features.lessons.navigation import SUBMISSION_STEP, render_catalog_button
from wgk.ui.features.lessons.progress_sync import get_lesson_progress, sync_lesson_progress
from wgk.ui.features.lessons.step import begin_step, render_step
from wgk.ui.features.lessons.student_name import render_name_form
from wgk.ui.features.lessons.submission import render_submission
from wgk.ui.state import params, store
from wgk.ui.widgets.header import render_header
from wgk.ui.widgets.text import render_text


def render_page() -> None:
    """Show the view that the URL parameters ``lesson`` and ``step`` select."""
    progress = get_lesson_progress()
    course, course_errors = load_lessons()
    uploaded_lessons, upload_errors = progress.load_uploaded_lessons()
    slug = store.get_param(params.LESSON)
    step_param = store.get_param(params.STEP)
    lesson = (uploaded_lessons | course).get(slug)
    _refresh_statuses(uploaded_lessons | course)
    needs_name = lesson is not None and lesson.vary and not progress.student_name
    attempt = None
    if lesson and not needs_name:
        lesson = lesson.personalize(progress.student_name)
        if step_param != SUBMISSION_STEP:
            attempt = begin_step(slug, lesson, _parse_step_number(step_param, lesson))
    if progress.is_loaded:
        # Until now, the link was needed to reopen the step once the saved work arrived.
        store.get_session().linked_workspace = None
    if attempt is None:
        store.leave_lesson_step()
    with st.container(key="wgk-progress"):
        sync_lesson_progress()

    if lesson and attempt:
        render_step(attempt, slug, lesson, _parse_step_number(step_param, lesson))
    elif slug and not progress.is_loaded:
        render_header("Fetching your work from this browser…", has_scene=False)
    elif lesson and needs_name:
        render_header(lesson.title, has_scene=False)
        render_name_form(
            f"{lesson.summary} Its scenes are made from your name, so give it as your teacher"
            " knows it."
        )
        render_catalog_button()
    elif lesson:
        render_header(f"{lesson.title}: your work", has_scene=False)
        render_submission(slug, lesson, next_slug=dict(pairwise(course)).get(slug))
    else:
        _render_index(course, uploaded_lessons, slug, course_errors + upload_errors)


def _refresh_statuses(lessons: dict[str, Lesson]) -> None:
    """Re-evaluate the work on teachers' lessons, whose goals may have been corrected since."""
    progress = get_lesson_progress()
    built_in_lessons = load_course()
    for slug, lesson in lessons.items():
        if lesson is not built_in_lessons.get(slug):
            progress.refresh_statuses(slug, lesson.personalize(progress.student_name))


def _parse_step_number(text: str, lesson: Lesson) -> int:
    """Return the nearest valid step number, or 1 if `text` is not a number."""
    return min(max(int(text), 1), len(lesson.steps)) if text.isdecimal() else 1


def _render_index(
    course: dict[str, Lesson],
    uploaded_lessons: dict[str, Lesson],
    unknown_slug: str,
    errors: list[str],
) -> None:
    render_header(
        "Each lesson takes about five minutes. All you need to know is what a mean is.",
        has_scene=False,
    )
    if unknown_slug:
        render_text(
            f"There is no lesson “{unknown_slug}” here. If you have its file, use Open a lesson.",
            "warning",
        )
    for error in errors:
        render_text(f"A lesson could not be read. {error}", "error")
    with st.container(horizontal=True, horizontal_alignment="right"):
        render_catalog_menus()
    render_catalog(course, uploaded_lessons)
