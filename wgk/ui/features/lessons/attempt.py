"""The lesson step on screen: its workspace, and saving its work to the student's progress."""

from contextlib import suppress
from dataclasses import dataclass, replace

from wgk.core.errors import InputError
from wgk.kmeans.initialization import INITIALIZATION_PARAMETERS, Initialization
from wgk.lessons.model import LessonStep, apply_initialization_params
from wgk.lessons.progress import LessonProgress, SavedStep
from wgk.lessons.work import (
    Demonstration,
    StepEvaluation,
    StepWork,
    evaluate_step,
    get_student_settings,
    is_reachable,
)
from wgk.scenes.scene import Scene
from wgk.ui.features.lessons.progress_sync import get_lesson_progress
from wgk.ui.state import store
from wgk.ui.state.history import Snapshot, Workspace, select_undoable_params
from wgk.ui.state.params import SHOW_END


@dataclass
class Attempt:
    """A student's work in progress on one step.

    Attributes
    ----------
    progress : LessonProgress
    key : str
        The key of the step's entry in `progress`.
    step : LessonStep
    work : StepWork
        The work as it was last saved.
    stored_entry : str or None
        The entry at that time. If `progress` now holds another, a different tab has changed it.
    is_from_link : bool
        Whether the scene on screen came from a link, and the student has not changed it yet.
    """

    progress: LessonProgress
    key: str
    step: LessonStep
    work: StepWork
    stored_entry: str | None
    is_from_link: bool = False

    def evaluate(self) -> StepEvaluation:
        """Evaluate the step on the scene on screen."""
        params = dict(store.get_raw_params())
        cache_key = ("step evaluation", *sorted(params.items()), self.work.number, self.work.shown)
        return store.get_cached(
            cache_key, lambda: evaluate_step(self.step, store.get_scene(), params, self.work)
        )

    def save(self, **answers: object) -> None:
        """Save the scene on screen and these fields of `StepWork`, if anything has changed."""
        scene = store.get_scene()
        if not is_reachable(self.step, scene):
            return
        work = self.work.with_state(self.step, scene, store.get_raw_params())
        work = work.model_copy(update=answers)
        if work == self.work:
            return
        self.work = work
        self.is_from_link = False
        self.stored_entry = SavedStep(work=work, status=self.evaluate().status).model_dump_json()
        self.progress.set_entry(self.key, self.stored_entry)

    def show_solution(self, demonstration: Demonstration) -> None:
        """Put the solution on screen as one undo step, and record that it was shown."""
        store.get_session().commit(_build_snapshot(demonstration.scene, demonstration.params))
        store.replace_params(_select_url_params(self.step, demonstration.params))
        self.save(shown=True, number=demonstration.number)


@dataclass
class _AttemptState:
    attempt: Attempt | None = None


def _build_snapshot(scene: Scene, params: dict[str, str]) -> Snapshot:
    return Snapshot(scene, select_undoable_params(params))


def _select_url_params(step: LessonStep, params: dict[str, str]) -> dict[str, str]:
    """Drop the parameters of a k-means initialisation, which the scene already holds."""
    excluded_names = INITIALIZATION_PARAMETERS if step.tool == "centres" else ()
    return {name: value for name, value in params.items() if name not in excluded_names}


def open_attempt(key: str, step: LessonStep) -> Attempt:
    """Return the current attempt at `step`, or start one from the saved work or from a link."""
    progress = get_lesson_progress()
    state = store.get_feature_state(_AttemptState)
    attempt = state.attempt if store.get_session().step else None
    if (
        attempt
        and attempt.key == key
        and attempt.step == step
        and attempt.stored_entry == progress.entries.get(key)
    ):
        return attempt
    store.leave_lesson_step()
    work = StepWork.from_step(step)
    scene = step.build_scene()
    params = step.view
    if saved := progress.load_step(key):
        with suppress(InputError):  # The teacher has changed the step's scene, so start afresh.
            scene, params = saved.work.restore_state(step)
            work = saved.work
    workspace = Workspace(scene, _select_url_params(step, params))
    attempt = Attempt(progress, key, step, work, progress.entries.get(key))
    linked_state = _get_linked_state(step)
    if linked_state and linked_state != (scene, params):
        linked_scene, linked_params = linked_state
        workspace.commit(_build_snapshot(linked_scene, linked_params))
        workspace.params = _select_url_params(step, linked_params)
        attempt.work = work.with_state(step, linked_scene, linked_params)
        attempt.is_from_link = True
    elif step.tool == "centres" and saved and saved.status in ("done", "shown"):
        workspace.params[SHOW_END.name] = "1"  # A finished step does not ask for Play again.
    state.attempt = attempt
    store.enter_lesson_step(_build_snapshot(step.build_scene(), step.view), workspace, attempt.save)
    return attempt


def _get_linked_state(step: LessonStep) -> tuple[Scene, dict[str, str]] | None:
    """Return the scene and parameters of the opened link, if it holds any work on `step`."""
    link = store.get_session().linked_workspace
    if link is None or not (link.scene == Scene() or is_reachable(step, link.scene)):
        return None
    initial_scene = step.build_scene()
    # A link may have no scene, or may give the initialisation in its parameters instead.
    is_initial = link.scene in (Scene(), replace(initial_scene, kmeans=Initialization()))
    scene = initial_scene if is_initial else link.scene
    if step.tool == "centres":
        scene = apply_initialization_params(scene, link.params)
    params = step.view | get_student_settings(step, link.params)
    return None if (scene, params) == (initial_scene, step.view) else (scene, params)
