"""A student's work on one step: its stored form, and its evaluation against the goal."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from wgk.analysis.axioms.settings import CHANGE_PARAMETERS
from wgk.core.errors import InputError
from wgk.lessons.facts import Facts
from wgk.lessons.goals import is_goal_met
from wgk.lessons.model import LessonStep, Tool
from wgk.scenes.scene import (
    MotionEdit,
    PresetSource,
    Recipe,
    RelabelEdit,
    Scene,
    StoredModel,
    TransformEdit,
)
from wgk.scenes.storage import deserialize_scene, serialize_scene

Status = Literal["done", "shown", "not done", "not tried"]

# The URL parameters that each tool lets the student change. The lesson fixes all others.
_STUDENT_PARAMS: dict[Tool, tuple[str, ...]] = {
    "order": ("order", "seed"),
    "axioms": CHANGE_PARAMETERS,
    "figure": ("figure",),
    "sweep": ("at", "distance"),
}
# The edits that each tool can append to the step's scene.
_ALLOWED_EDITS: dict[Tool, tuple[type, ...]] = {
    "drag": (MotionEdit, RelabelEdit),
    "centres": (RelabelEdit,),
    "proof": (RelabelEdit,),
}
_SOURCE_ADAPTER = TypeAdapter[Recipe | PresetSource](Recipe | PresetSource)


class StepWork(StoredModel):
    """The work on one step, as submissions and saved progress store it.

    `scene` is the JSON of a scene file, `view` holds the URL parameters that the student set, and
    `shown` is whether they used Show me.
    """

    scene: dict[str, Any]
    view: dict[str, Annotated[str, Field(max_length=450)]] = Field(default_factory=dict)
    prediction: str | None = None
    number: float | None = None
    shown: bool = False

    @classmethod
    def from_step(cls, step: LessonStep) -> StepWork:
        """Return the work on a step that has not been tried."""
        return cls(scene={}).with_state(step, step.build_scene(), step.view)

    def with_state(self, step: LessonStep, scene: Scene, params: Mapping[str, str]) -> StepWork:
        """Return a copy with the same answers, and this scene and these URL parameters."""
        scene_json = json.loads(serialize_scene(scene))
        student_params = get_student_settings(step, params)
        return self.model_copy(update={"scene": scene_json, "view": student_params})

    def restore_state(self, step: LessonStep) -> tuple[Scene, dict[str, str]]:
        """Return the scene and URL parameters.

        Raises InputError if the step's tool cannot produce the scene.
        """
        # Compare the source before deserialising, so that no foreign scene is ever built.
        try:
            source = _SOURCE_ADAPTER.validate_python(self.scene.get("source"))
        except ValidationError:
            source = None
        if source != step.build_scene().source:
            raise InputError("The stored scene has a different source from the step's scene.")
        scene = deserialize_scene(json.dumps(self.scene).encode())
        if not is_reachable(step, scene):
            raise InputError(f"The stored scene has edits that the tool {step.tool!r} cannot make.")
        return scene, step.view | get_student_settings(step, self.view)


def get_student_settings(step: LessonStep, params: Mapping[str, str]) -> dict[str, str]:
    """Return the non-empty `params` that the step's tool lets the student change."""
    return {name: params[name] for name in _STUDENT_PARAMS.get(step.tool, ()) if params.get(name)}


def is_reachable(step: LessonStep, scene: Scene) -> bool:
    """Return whether the step's tool can turn its initial scene into `scene`."""
    initial_scene = step.build_scene()
    if scene.source != initial_scene.source:
        return False
    initial_transform = initial_scene.last_transform
    if step.tool == "strength" and isinstance(initial_transform, TransformEdit):
        transform = scene.last_transform
        if not isinstance(transform, TransformEdit):
            return False
        expected_transform = initial_transform.model_copy(update={"strength": transform.strength})
        return scene.edits == initial_scene.with_last_edit(expected_transform).edits
    fixed_count = len(initial_scene.edits)
    if step.tool == "drag" and initial_scene.poses:
        fixed_count -= 1  # A drag is merged into a trailing MotionEdit, which may thus differ.
    return scene.edits[:fixed_count] == initial_scene.edits[:fixed_count] and all(
        _is_edit_allowed(step.tool, scene, index) for index in range(fixed_count, len(scene.edits))
    )


def _is_edit_allowed(tool: Tool, scene: Scene, index: int) -> bool:
    """Return whether `tool` can make `scene.edits[index]`. Relabelling must lower the inertia."""
    edit = scene.edits[index]
    if not isinstance(edit, _ALLOWED_EDITS.get(tool, ())):
        return False
    if isinstance(edit, RelabelEdit):
        return scene.get_clustering_after(index + 1).cost < scene.get_clustering_after(index).cost
    return True


@dataclass(frozen=True)
class StepEvaluation:
    """The result of evaluating a student's work against a step.

    Attributes
    ----------
    facts : Facts
        The facts of the scene that met the goal, or else of the current scene.
    is_attempted : bool
        Whether the student changed the scene or a parameter, or entered a number.
    is_goal_met, is_number_correct : bool
        Each is also True if the step does not ask for it.
    used_solution : bool
        Whether the student used Show me.
    met_before_relabelling : bool
        Whether only a scene from before adopting a lower-inertia clustering meets the goal.
    correct_choices : list of str
        The correct choices of the prediction. Empty until the step is finished.
    """

    facts: Facts
    is_attempted: bool
    is_goal_met: bool
    is_number_correct: bool
    used_solution: bool
    met_before_relabelling: bool
    correct_choices: list[str]

    @property
    def is_finished(self) -> bool:
        """Whether the goal is met and the number is correct."""
        return self.is_goal_met and self.is_number_correct

    @property
    def status(self) -> Status:
        """The status that progress and grades record."""
        if self.used_solution:
            return "shown"
        if self.is_finished:
            return "done"
        return "not done" if self.is_attempted else "not tried"


def evaluate_step(
    step: LessonStep, scene: Scene, params: Mapping[str, str], work: StepWork
) -> StepEvaluation:
    """Evaluate the step's goal on `scene` and `params`, and its questions on `work`.

    A goal stays met if the student then adopts a clustering with lower inertia.
    """
    initial_scene = step.build_scene()
    current_facts = step.build_facts(scene, params)
    candidates = [current_facts] + [
        step.build_facts(scene.with_edits(scene.edits[:index]), params)
        for index, edit in enumerate(scene.edits)
        if isinstance(edit, RelabelEdit) and index >= len(initial_scene.edits)
    ]
    goal_facts = next(
        (facts for facts in candidates if is_goal_met(step.goal or {}, facts, allow_rounding=True)),
        None,
    )
    is_number_correct = not step.number or step.number.is_correct(work.number, current_facts)
    has_changed_params = get_student_settings(step, params) != get_student_settings(step, step.view)
    correct_choices = []
    if step.predict and goal_facts and is_number_correct:
        correct_choices = step.predict.find_correct_choices(goal_facts)
    return StepEvaluation(
        facts=goal_facts or current_facts,
        is_attempted=scene != initial_scene or has_changed_params or work.number is not None,
        is_goal_met=goal_facts is not None,
        is_number_correct=is_number_correct,
        used_solution=work.shown,
        met_before_relabelling=goal_facts is not None and goal_facts is not current_facts,
        correct_choices=correct_choices,
    )


def evaluate_stored_work(step: LessonStep, work: StepWork) -> Status | None:
    """Return the status of `work` on the current version of `step`, or None if it does not fit."""
    try:
        return evaluate_step(step, *work.restore_state(step), work).status
    except InputError:
        return None


class Demonstration(NamedTuple):
    """The state that Show me puts on screen."""

    scene: Scene
    params: dict[str, str]
    number: float | None


def build_demonstration(step: LessonStep) -> Demonstration | None:
    """Apply the step's solution. Returns None if it has none, or if that misses the goal."""
    if step.solution is None:
        return None
    scene, params = step.apply_solution()
    facts = step.build_facts(scene, params)
    number = facts[step.number.fact] if step.number else None
    if not is_goal_met(step.goal or {}, facts, allow_rounding=True) or isinstance(number, str):
        return None
    if step.number and number:
        rounded_number = float(f"{number:.6g}")  # The precision of the number input.
        if step.number.is_correct(rounded_number, facts):
            number = rounded_number
    return Demonstration(scene, params, number)
