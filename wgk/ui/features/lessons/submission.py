"""The end of a lesson: a review of each step, and the download of the submission file."""

import streamlit as st

from wgk.lessons.model import Lesson, LessonStep
from wgk.lessons.progress import SavedStep
from wgk.lessons.submission import make_submission_filename, write_submission
from wgk.lessons.work import Status, StepWork, evaluate_stored_work
from wgk.ui.features.lessons.catalog import get_scene_thumbnail
from wgk.ui.features.lessons.navigation import render_catalog_button, render_step_button
from wgk.ui.features.lessons.progress_sync import get_lesson_progress
from wgk.ui.features.lessons.student_name import render_change_name_menu, render_name_form
from wgk.ui.widgets.text import render_text

_STATUS_LABELS: dict[Status, str] = {
    "done": "✓ Done",
    "shown": "◐ Only shown",
    "not done": "Not done yet",
    "not tried": "Not tried",
}


def _reevaluate_step(step: LessonStep, saved: SavedStep | None) -> tuple[StepWork, Status]:
    """Return the work and its status. The lesson may have changed since the status was saved."""
    if saved and (status := evaluate_stored_work(step, saved.work)):
        return saved.work, status
    return StepWork.from_step(step), "not tried"


def render_submission(slug: str, lesson: Lesson, next_slug: str | None) -> None:
    """Show each step's status, the download, and a link to the lesson `next_slug`, if any."""
    progress = get_lesson_progress()
    steps = []
    with st.container(key="wgk-review"):
        for number, step in enumerate(lesson.steps, 1):
            saved = progress.load_step(progress.get_step_key(slug, lesson, number))
            work, status = _reevaluate_step(step, saved)
            steps.append(work)
            scene, _ = work.restore_state(step)
            with st.container(border=True, horizontal_alignment="center"):
                st.html(
                    f'<img src="{get_scene_thumbnail(scene)}" alt="">'
                    f'<p class="wgk-text" data-status="{status}">{_STATUS_LABELS[status]}</p>'
                )
                render_step_button(f"Step {number}", slug, number)
    if progress.student_name:
        _render_download(slug, lesson, progress.student_name, steps)
    else:
        render_name_form("To submit this, give your name as your teacher knows it.")
    with st.container(horizontal=True, key="wgk-lesson-navigation"):
        render_catalog_button()
        if next_slug:
            render_step_button("Next lesson", next_slug, 1)


def _render_download(slug: str, lesson: Lesson, student_name: str, steps: list[StepWork]) -> None:
    render_text(
        f"Your submission is one small file, with the name {student_name} and each step's scene"
        " and answers. Save it and send it to your teacher: nothing is sent from here. If this"
        " browser loses your work, Restore my work reads it back from that file."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Save submission",
            lambda: write_submission(lesson.title, student_name, steps),
            make_submission_filename(slug, student_name),
            "application/json",
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
        render_change_name_menu()
    if lesson.vary:
        render_text("These scenes belong to this name. Another name gets other scenes.", "small")
