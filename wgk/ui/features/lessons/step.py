"""One step of a lesson: its text and feedback on the left, and its tool on the right."""

import streamlit as st

from wgk.lessons.facts import Facts
from wgk.lessons.goals import sanitize_markdown, substitute_facts
from wgk.lessons.model import Lesson, LessonStep, Prediction
from wgk.lessons.work import Status, StepEvaluation, build_demonstration, is_reachable
from wgk.ui.features.lessons.attempt import Attempt, open_attempt
from wgk.ui.features.lessons.navigation import (
    SUBMISSION_STEP,
    render_catalog_button,
    render_step_button,
)
from wgk.ui.features.lessons.number_input import render_number_input
from wgk.ui.features.lessons.progress_sync import get_lesson_progress
from wgk.ui.features.lessons.student_name import render_change_name_menu
from wgk.ui.features.lessons.tools import render_tool
from wgk.ui.state import params, store
from wgk.ui.widgets.header import render_header, switch_page
from wgk.ui.widgets.text import render_text

_STATUS_SYMBOLS: dict[Status, str] = {"done": "✓", "shown": "◐"}


def begin_step(slug: str, lesson: Lesson, step_number: int) -> Attempt:
    """Open the step and save its work. If the user has loaded another scene, switch to Move."""
    progress = get_lesson_progress()
    key = progress.get_step_key(slug, lesson, step_number)
    attempt = open_attempt(key, lesson.steps[step_number - 1])
    scene = store.get_scene()
    if not is_reachable(attempt.step, scene):
        store.leave_lesson_step()
        store.update_scene(lambda: scene)
        store.add_notice("info", "This scene is not the step's. Your lesson waits on Lessons.")
        switch_page("move")
    attempt.save()
    progress.set_last_step(slug, lesson, step_number)
    return attempt


def render_step(attempt: Attempt, slug: str, lesson: Lesson, step_number: int) -> None:
    """Show the step that `begin_step` opened."""
    step = attempt.step
    if attempt.is_from_link and attempt.progress.is_loaded:
        advice = (
            "Undo brings back your own."
            if attempt.stored_entry
            else "Reset starts the step afresh."
        )
        store.add_notice("info", f"This is the scene from your link. {advice}")
    position = f"step {step_number} of {len(lesson.steps)}"
    render_header(f"{lesson.title}: {position}")
    with st.container(key="wgk-step"):
        text_column, tool_column = st.columns([1, 3], gap="medium")
    with text_column:
        if store.is_presenting():
            unbreakable_position = position.replace(" ", "\N{NO-BREAK SPACE}")
            render_text(f"{lesson.title}: {unbreakable_position}", "lead")
        # Rendered before the evaluation, so that the student can leave a step that raises.
        _render_step_selector(slug, lesson, step_number)
    evaluation = attempt.evaluate()
    facts = evaluation.facts
    if evaluation.met_before_relabelling:
        facts = step.build_facts(store.get_scene(), store.get_raw_params())
    has_begun = attempt.work.prediction is not None or evaluation.is_attempted
    open_prediction = None if has_begun else step.predict
    with text_column:
        st.markdown(_format_template(step.claim, facts))
        with st.container(key="wgk-formula"):
            for line in step.formula.split(r"\qquad") if step.formula else ():
                st.markdown(_format_template(f"${line.strip()}$", facts))
        with st.container(key="wgk-task"):
            if open_prediction:
                _render_prediction(attempt, open_prediction, facts)
            else:
                st.markdown(f"**Try it.** {_format_template(step.task, facts)}")
                if step.number:
                    render_number_input(attempt, _format_template(step.number.question, facts))
                with st.container(key="wgk-answer"):
                    _render_feedback(attempt, evaluation)
            _render_step_navigation(attempt, slug, lesson, step_number)
        if lesson.vary:
            _render_student_name(attempt.progress.student_name)
    with tool_column, st.container(key="wgk-tool"):
        render_tool(step, is_locked=open_prediction is not None)


def _format_template(template: str, facts: Facts) -> str:
    """Return the sanitised Markdown of a lesson's text, with its facts substituted."""
    return sanitize_markdown(substitute_facts(template, facts))


def _render_student_name(name: str) -> None:
    """Show the name, so that nobody at a shared computer works as the previous student."""
    with st.container(horizontal=True, vertical_alignment="center", key="wgk-student"):
        render_text(f"These scenes are for {name}.", "small")
        render_change_name_menu()


def _needs_playback(step: LessonStep) -> bool:
    """Return whether the step's result stays hidden until its run has been played to the end."""
    return step.tool == "centres" and not store.get_param(params.SHOW_END)


def _render_step_selector(slug: str, lesson: Lesson, current_number: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="wgk-steps"):
        for number, status in enumerate(get_lesson_progress().get_statuses(slug, lesson), 1):
            # lessons.css adds the tick of an unplayed step once the run has ended.
            is_unplayed = (
                number == current_number
                and status == "done"
                and _needs_playback(lesson.steps[number - 1])
            )
            render_step_button(
                f"{number}{'' if is_unplayed else _STATUS_SYMBOLS.get(status, '')}",
                slug,
                number,
                key="step-unplayed" if is_unplayed else f"step-{number}",
                type="primary" if number == current_number else "secondary",
            )
        st.space("stretch")
        render_catalog_button(type="tertiary")


def _render_prediction(attempt: Attempt, prediction: Prediction, facts: Facts) -> None:
    st.markdown(f"**Predict first.** {_format_template(prediction.question, facts)}")
    with st.container(horizontal=True, key="wgk-choices"):
        for index, choice in enumerate(prediction.choices):
            st.button(
                sanitize_markdown(prediction.get_label(choice)),
                f"choice-{index}-{attempt.key}",
                on_click=attempt.save,
                kwargs={"prediction": choice},
            )


def _render_feedback(attempt: Attempt, evaluation: StepEvaluation) -> None:
    step = attempt.step
    if evaluation.is_finished:
        if _needs_playback(step):
            # lessons.css shows this prompt instead of the success message until the run has ended.
            prompt = st.container(key="wgk-play-prompt")
            prompt.info("**Good.** Now press Play, and see how it ends.")
        st.success(_format_success(attempt, evaluation))
    elif evaluation.is_goal_met and step.number:
        if attempt.work.number is not None:
            hint = _format_template(step.hint, evaluation.facts)
            st.info(f"**Not yet.** That number does not fit. {hint}")
        elif step.goal:
            st.info("**Good.** Now give the number.")
    elif evaluation.is_attempted:
        st.info(f"**Not yet.** {_format_template(step.hint, evaluation.facts)}")


def _format_success(attempt: Attempt, evaluation: StepEvaluation) -> str:
    step = attempt.step
    status = "Shown" if evaluation.used_solution else "Done"
    if evaluation.met_before_relabelling:
        status += ", before you adopted the better clustering"
    choice = attempt.work.prediction
    remark = ""
    if choice in evaluation.correct_choices:
        remark = "As you predicted."
    elif step.predict and choice is not None and evaluation.correct_choices:
        remark = f"You predicted “{step.predict.get_label(choice)}”, but see:"
    success = substitute_facts(step.success, evaluation.facts)
    return sanitize_markdown(f"**{status}.** {remark} {success}")


def _render_step_navigation(attempt: Attempt, slug: str, lesson: Lesson, step_number: int) -> None:
    is_finished = attempt.evaluate().is_finished
    is_last = step_number == len(lesson.steps)
    demonstration = store.get_cached("demonstration", lambda: build_demonstration(attempt.step))
    with st.container(horizontal=True, key="wgk-step-navigation"):
        render_step_button("Back", slug, step_number - 1, disabled=step_number == 1)
        if demonstration:
            st.button(
                "Show me",
                on_click=attempt.show_solution,
                args=(demonstration,),
                disabled=is_finished,
            )
        render_step_button(
            "Finish" if is_last else "Next",
            slug,
            SUBMISSION_STEP if is_last else step_number + 1,
            type="primary" if is_finished else "secondary",
        )
