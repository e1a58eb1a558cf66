"""Submissions of the example homework, for the tests and the benchmark."""

import numpy as np

from wgk.kmeans.initialization import Initialization
from wgk.lessons.loading import EXAMPLE_HOMEWORK_PATH, read_lesson
from wgk.lessons.model import Solution
from wgk.lessons.submission import write_submission
from wgk.lessons.work import StepWork

HOMEWORK = read_lesson(EXAMPLE_HOMEWORK_PATH.read_bytes(), EXAMPLE_HOMEWORK_PATH.name)


def move_cluster(scene, cluster, offset):
    return Solution(move=[{"cluster": cluster, "offset": list(offset)}]).apply_to(scene)


def approach_until(step, predicate):
    """Move cluster 0 towards cluster 1, and return the first scene whose facts meet `predicate`."""
    initial_scene = step.build_scene()
    source, target = initial_scene.clustering.centroids[:2]
    for fraction in np.arange(0, 1, 0.004):
        scene = move_cluster(initial_scene, 0, (fraction * (target - source)).tolist())
        if predicate(step.build_facts(scene, {})):
            return scene
    raise AssertionError("No position on the segment meets the predicate.")


def solve_homework(student_name):
    """Return correct work on each step of this student's variant."""
    steps = HOMEWORK.personalize(student_name).steps
    gap_step, inertia_step, boundary_step, minimum_step = steps
    first, second, third = minimum_step.build_scene().clustering.centroids
    centroids = np.array([first, first + 0.01, (second + third) / 2])
    scenes = [
        approach_until(gap_step, lambda facts: facts["variational_ratio"] < 1.04),
        inertia_step.build_scene(),
        approach_until(boundary_step, lambda facts: facts["strays"] > 0),
        minimum_step.build_scene().with_kmeans(Initialization(centres=centroids.tolist())),
    ]
    rounded_inertia = float(f"{inertia_step.build_scene().clustering.cost:.3g}")
    answers = [{}, {"number": rounded_inertia}, {"prediction": "No, it will have failed"}, {}]
    return [
        StepWork(scene={}, **step_answers).with_state(step, scene, {})
        for step, scene, step_answers in zip(steps, scenes, answers, strict=True)
    ]


def make_submission(student_name, steps=None):
    return write_submission(HOMEWORK.title, student_name, steps or solve_homework(student_name))
