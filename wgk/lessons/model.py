"""The schema of lessons and claims. Field names are the file format: see docs/lessons.md."""

import hashlib
import math
import unicodedata
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from wgk.certification.criteria import CRITERIA
from wgk.certification.report import certify
from wgk.core.errors import InputError
from wgk.core.validation import check_choice
from wgk.kmeans.initialization import (
    INITIALIZATION_PARAMETERS,
    Initialization,
    parse_initialization,
)
from wgk.lessons.facts import Facts
from wgk.lessons.goals import FactName, Goal, Template, is_goal_met
from wgk.scenes.scene import (
    Edit,
    MotionEdit,
    Placement,
    Recipe,
    Scene,
    StoredModel,
    TransformEdit,
)
from wgk.scenes.sweep import SweepSettings

Tool = Literal["drag", "strength", "centres", "order", "axioms", "proof", "figure", "sweep"]

_DEFAULT_INITIALIZATION = Initialization(method="kmeans++")
_SEED_MODULUS = 2**31


def _validate_criterion(name: str) -> str:
    check_choice(name, CRITERIA, "criterion")
    return name


def normalize_student_name(name: str) -> str:
    """Normalise case, whitespace and Unicode form, so that a retyped name compares equal.

    Examples
    --------
    >>> normalize_student_name("  Ann  LEE ")
    'ann lee'
    """
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def apply_initialization_params(scene: Scene, params: Mapping[str, str]) -> Scene:
    """Return `scene` with the k-means initialisation in `params`, if they specify one."""
    if not any(map(params.get, INITIALIZATION_PARAMETERS)):
        return scene  # Returning early avoids building the scene's points.
    initialization = parse_initialization(scene.clustering, params)
    return scene.with_kmeans(initialization) if initialization else scene


class SceneSetup(StoredModel):
    """A scene, given as a preset or a recipe with edits, and its URL parameters (`view`)."""

    preset: str | None = None
    recipe: Recipe = Recipe()
    edits: tuple[Edit, ...] = ()
    kmeans: Initialization | None = None
    view: dict[str, str] = Field(default_factory=dict)

    def build_scene(self) -> Scene:
        """Return the scene that the fields describe."""
        source_scene = Scene.from_preset(self.preset) if self.preset else Scene(self.recipe)
        scene = source_scene.with_edits(source_scene.edits + self.edits)
        return scene.with_kmeans(self.kmeans) if self.kmeans else scene


class Solution(StoredModel):
    """One way to meet a step's goal, which Show me applies."""

    move: tuple[Placement, ...] = ()
    strength: float | None = None
    adopt: bool = False
    kmeans: Initialization | None = None
    view: dict[str, str] = Field(default_factory=dict)

    def apply_to(self, scene: Scene) -> Scene:
        """Apply the first of `move`, `strength`, `kmeans` and `adopt` that is set."""
        if self.move:
            poses = MotionEdit(placements=self.move).compute_poses(scene.unposed_clustering)
            return scene.with_poses(scene.poses | poses)
        transform = scene.last_transform
        if self.strength is not None and isinstance(transform, TransformEdit):
            return scene.with_last_edit(transform.model_copy(update={"strength": self.strength}))
        if self.kmeans:
            return scene.with_kmeans(self.kmeans)
        improvement = certify(scene.clustering).find_improvement() if self.adopt else None
        return scene.with_labels_from(improvement) if improvement else scene


class Prediction(StoredModel):
    """A multiple-choice question that is answered before the tool is unlocked.

    Either `answer` names the correct choice, or `choices` maps each choice to the facts that make
    it correct. Submissions store the choice itself, so `labels` rewords a choice on screen without
    changing any grade.
    """

    question: Template
    choices: Annotated[tuple[str, ...] | dict[str, Goal], Field(min_length=2, max_length=6)]
    answer: str | None = None
    labels: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_choice_references(self) -> Self:
        if self.answer is not None and self.answer not in self.choices:
            raise InputError(f"the answer {self.answer!r} is not one of the choices")
        for choice in self.labels:
            if choice not in self.choices:
                raise InputError(f"the key {choice!r} of labels is not one of the choices")
        return self

    def get_label(self, choice: str) -> str:
        """Return the text that the screen shows for `choice`."""
        return self.labels.get(choice, choice)

    def find_correct_choices(self, facts: Facts) -> list[str]:
        """Return the correct choices. The list is empty for a poll."""
        if self.answer is not None:
            return [self.answer]
        if isinstance(self.choices, dict):
            return [choice for choice, goal in self.choices.items() if is_goal_met(goal, facts)]
        return []


class NumericQuestion(StoredModel):
    """A question whose answer is the value of `fact`.

    `within` is the relative tolerance. An integer fact must match exactly.
    """

    question: Template
    fact: FactName
    within: Annotated[float, Field(ge=0, le=1)] = 0.01

    def is_correct(self, answer: float | None, facts: Facts) -> bool:
        """Return whether `answer` matches the fact within the tolerance."""
        expected = facts[self.fact]
        if answer is None or not isinstance(expected, int | float) or not math.isfinite(expected):
            return False
        tolerance = self.within * abs(expected) if isinstance(expected, float) else 0
        return abs(answer - expected) <= tolerance


class LessonStep(SceneSetup):
    """A scene, a task to perform on it with one tool, and the goal that completes the task."""

    claim: Template
    formula: Template = ""
    predict: Prediction | None = None
    task: Template
    tool: Tool = "drag"
    criterion: Annotated[str, AfterValidator(_validate_criterion)] | None = None
    panels: tuple[str, ...] = ("verdict", "margins", "membership")
    show_map: bool = True
    goal: Goal | None = None
    number: NumericQuestion | None = None
    hint: Template = ""
    success: Template = ""
    solution: Solution | None = None

    @model_validator(mode="after")
    def _check_has_goal_or_number(self) -> Self:
        if not self.goal and not self.number:
            raise InputError("a step needs a goal, a number, or both")
        return self

    def build_scene(self) -> Scene:
        """Return the scene at the start of the step."""
        scene = super().build_scene()
        if self.tool != "centres" or self.kmeans:
            return scene
        return apply_initialization_params(scene.with_kmeans(_DEFAULT_INITIALIZATION), self.view)

    def apply_solution(self) -> tuple[Scene, dict[str, str]]:
        """Return the scene and URL parameters after Show me."""
        solution = self.solution or Solution()
        scene = solution.apply_to(self.build_scene())
        if self.tool == "centres":
            scene = apply_initialization_params(scene, solution.view)
        return scene, self.view | solution.view

    def build_facts(self, scene: Scene, params: Mapping[str, str]) -> Facts:
        """Return the facts of `scene` as this step evaluates them."""
        if self.tool == "sweep":
            # The facts describe the scene at the marker, which the URL parameters position.
            marker_scene = SweepSettings.from_params(params).build_marker_scene()
            initial_settings = SweepSettings.from_params(self.view)
            return Facts(marker_scene, params, initial_settings.build_marker_scene)
        if self.tool != "centres":
            # The student cannot change the initialisation, so the lesson's own applies.
            scene = scene.with_kmeans(self.kmeans or _DEFAULT_INITIALIZATION)
            scene = apply_initialization_params(scene, params)
        return Facts(scene, params, self.build_scene)

    def build_variant(self, seed_offset: int, scale: float) -> LessonStep:
        """Return a copy with `seed_offset` added to each random seed, and lengths times `scale`.

        A step with a preset is returned unchanged.
        """
        if self.preset:
            return self

        def offset_seed(model: Recipe | TransformEdit) -> Recipe | TransformEdit:
            return model.model_copy(update={"seed": (model.seed + seed_offset) % _SEED_MODULUS})

        def scale_lengths(lengths: tuple[float, ...]) -> tuple[float, ...]:
            return tuple(scale * length for length in lengths)

        def scale_placements(placements: tuple[Placement, ...]) -> tuple[Placement, ...]:
            return tuple(
                placement.model_copy(update={"offset": scale_lengths(placement.offset)})
                for placement in placements
            )

        def scale_centroids(initialization: Initialization | None) -> Initialization | None:
            if initialization is None:
                return None
            centroids = tuple(map(scale_lengths, initialization.centres))
            return initialization.replace_fields(centres=centroids)

        def vary_edit(edit: Edit) -> StoredModel:
            if isinstance(edit, MotionEdit):
                return MotionEdit(placements=scale_placements(edit.placements))
            return offset_seed(edit) if isinstance(edit, TransformEdit) else edit

        radii = scale_lengths(self.recipe.radii)
        solution = self.solution and self.solution.model_copy(
            update={
                "move": scale_placements(self.solution.move),
                "kmeans": scale_centroids(self.solution.kmeans),
            }
        )
        return self.model_copy(
            update={
                "recipe": offset_seed(self.recipe).model_copy(update={"radii": radii}),
                "edits": tuple(map(vary_edit, self.edits)),
                "kmeans": scale_centroids(self.kmeans),
                "solution": solution,
            }
        )


class Lesson(StoredModel):
    """A titled sequence of steps. `picture` is the number of the step used as the thumbnail."""

    title: str
    summary: str
    vary: bool = False
    picture: Annotated[int, Field(ge=1)] = 1
    steps: Annotated[tuple[LessonStep, ...], Field(min_length=1)]

    @model_validator(mode="after")
    def _check_fields_against_steps(self) -> Self:
        if self.vary and all(step.preset for step in self.steps):
            raise InputError("vary needs a step with a recipe, since a preset cannot vary")
        if self.picture > len(self.steps):
            raise InputError(f"picture is {self.picture}, but the last step is {len(self.steps)}")
        return self

    def personalize(self, student_name: str) -> Lesson:
        """Return the student's variant of the lesson, or the lesson itself unless `vary` is set.

        Stored submissions depend on this derivation, so it must never change.
        """
        if not self.vary:
            return self
        digest = hashlib.sha256(normalize_student_name(student_name).encode()).digest()
        high_bits, seed_offset = divmod(int.from_bytes(digest[:8]), _SEED_MODULUS)
        scale = round(0.5 * 16 ** (high_bits % 1000 / 1000), 3)  # Log-uniform in [0.5, 8).
        steps = tuple(step.build_variant(seed_offset, scale) for step in self.steps)
        return self.model_copy(update={"steps": steps})


class Claim(SceneSetup):
    """A statement of a paper (`says`), its `figure`, and the facts that its scene `shows`.

    The status "added" marks a result that is not in the paper.
    """

    slug: str
    paper: Literal["Wide Gap", "Cluster Shape"]
    item: str
    title: str
    says: str
    status: Literal["definition", "holds", "conditional", "corrected", "fails", "added"]
    figure: str
    note: str = ""
    page: str = "move"
    shows: Goal
