import pytest

from wgk.kmeans.initialization import Initialization
from wgk.lessons.loading import load_lessons
from wgk.scenes.scene import Recipe, Scene, TransformEdit
from wgk.ui.state.migration import Link, find_lesson_step, migrate_link

CARVED_SCENE = Scene().with_edit(TransformEdit(transform="carve", strength=0.8, seed=2))
INITIALIZED_SCENE = Scene().with_kmeans(Initialization(method="random", seed=4))


@pytest.mark.parametrize(
    ("old_link", "expected_link"),
    [
        (
            Link("transform", Scene(), {"view": "axioms"}),
            Link("axioms", Scene(), {"view": "richness", "rule": "range"}),
        ),
        (
            Link("transform", Scene(), {"view": "pairs", "draft": "carve~0.8~2~1"}),
            Link("transform", CARVED_SCENE, {"view": "pairs"}),
        ),
        (Link("transform", Scene(), {"draft": "carve~x"}), Link("transform", Scene(), {})),
        (
            Link("kmeans", Scene(), {"start": "random", "seed": "4"}),
            Link("kmeans", INITIALIZED_SCENE, {}),
        ),
        (Link("kmeans", INITIALIZED_SCENE, {"seed": "9"}), Link("kmeans", INITIALIZED_SCENE, {})),
        (
            Link("kmeans", Scene(), {"view": "stream", "seed": "4"}),
            Link("kmeans", Scene(), {"view": "stream", "shuffle": "4"}),
        ),
        (
            Link("seeding", Scene(), {"seed": "4", "draw": "7"}),
            Link("seeding", Scene(), {"draw": "7"}),
        ),
        (Link("lessons", Scene(), {"seed": "4"}), Link("lessons", Scene(), {"seed": "4"})),
    ],
)
def test_migrate_link_translates_old_form_once(old_link, expected_link):
    assert migrate_link(old_link) == expected_link
    assert migrate_link(expected_link) == expected_link


def test_migrate_link_reports_inapplicable_draft_and_keeps_scene():
    link = migrate_link(Link("transform", Scene(), {"draft": "no_such_transform~1~0~1"}))
    assert (link.scene, link.query) == (Scene(), {})
    assert "no_such_transform" in link.error


def test_find_lesson_step_follows_scene_to_its_step():
    course, _ = load_lessons()
    scene = course["balls"].steps[0].build_scene()
    assert find_lesson_step(scene, "balls", "1") == ("balls", "1")
    assert find_lesson_step(scene, "stream", "1") == ("balls", "1")
    assert find_lesson_step(Scene(Recipe(seed=987)), "balls", "1") is None
