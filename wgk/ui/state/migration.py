"""Translation of links that earlier releases wrote into the current schema of URL parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from wgk.core.errors import InputError
from wgk.kmeans.initialization import (
    INITIALIZATION_PARAMETERS,
    Initialization,
    parse_initialization,
)
from wgk.lessons.loading import load_claims, load_lessons
from wgk.lessons.work import is_reachable
from wgk.scenes.scene import Scene, TransformEdit
from wgk.ui.state import params


@dataclass(frozen=True)
class Link:
    """The contents of a URL.

    Attributes
    ----------
    page : str
        The name of the page.
    scene : Scene
        The scene in the parameter ``s``.
    query : mapping of str to str
        The other parameters.
    error : str
        Why a part of the link could not be applied, or "".
    """

    page: str
    scene: Scene
    query: Mapping[str, str]
    error: str = ""


def migrate_link(link: Link) -> Link:
    """Return the equivalent link in the current schema. A current link is returned unchanged.

    Examples
    --------
    >>> migrate_link(Link("seeding", Scene(), {"seed": "3"})).query
    {'draw': '3'}
    """
    for migrate in (
        _redirect_claims_table,
        _redirect_axioms_view,
        _apply_draft,
        _rename_seed,
        _move_initialization,
    ):
        link = migrate(link)
    return link


def _omit_keys(query: Mapping[str, str], *names: str) -> dict[str, str]:
    return {name: text for name, text in query.items() if name not in names}


def _redirect_claims_table(link: Link) -> Link:
    """Redirect ``lessons?part=claims&paper=...`` to that paper's first result on Papers."""
    if link.page != "lessons" or link.query.get("part") != "claims":
        return link
    query = _omit_keys(link.query, "part", "paper")
    if params.LESSON.read(query):
        return replace(link, query=query)
    paper = "Cluster Shape" if link.query.get("paper") == "Cluster Shape" else "Wide Gap"
    slug = next(slug for slug, claim in load_claims().items() if claim.paper == paper)
    return replace(link, page="papers", query=query | {params.RESULT.name: slug})


def _redirect_axioms_view(link: Link) -> Link:
    """Redirect ``transform?view=axioms`` to the Axioms page."""
    if link.page != "transform" or link.query.get("view") != "axioms":
        return link
    return replace(link, page="axioms", query={**link.query, "view": "richness", "rule": "range"})


def _apply_draft(link: Link) -> Link:
    """Append ``draft=kind~strength~seed~push`` to the scene as its last edit."""
    if link.page != "transform" or "draft" not in link.query:
        return link
    values = link.query["draft"].split("~")
    link = replace(link, query=_omit_keys(link.query, "draft"))
    try:
        fields = zip(("transform", "strength", "seed", "push"), values, strict=True)
        edit = TransformEdit.model_validate(dict(fields))
    except ValueError:
        return link
    try:
        return replace(link, scene=link.scene.with_edit(edit).validate())
    except InputError as error:
        return replace(link, error=str(error))


def _rename_seed(link: Link) -> Link:
    """Give ``seed``, which once named every random seed, the name of the one that the page uses."""
    if "seed" not in link.query:
        return link
    if link.page == "seeding":
        name = params.DRAW_SEED.name
    elif link.page == "kmeans" and params.KMEANS_VIEW.read(link.query) == "stream":
        name = params.SHUFFLE_SEED.name
    else:
        return link
    return replace(link, query={name: link.query["seed"]} | _omit_keys(link.query, "seed"))


def _move_initialization(link: Link) -> Link:
    """Move ``centres``, ``start`` and ``seed`` into the scene, unless it has an initialisation."""
    if link.page != "kmeans":
        return link
    scene = link.scene
    initialization = parse_initialization(scene.clustering, link.query)
    if initialization is None:
        return link
    if scene.kmeans == Initialization():
        scene = scene.with_kmeans(initialization)
    return replace(link, scene=scene, query=_omit_keys(link.query, *INITIALIZATION_PARAMETERS))


def find_lesson_step(scene: Scene, lesson_name: str, step: str) -> tuple[str, str] | None:
    """Find the step that a link's scene belongs to, since steps can move between releases.

    Returns
    -------
    tuple of (str, str) or None
        The values of ``lesson`` and ``step``: the given ones if they fit, otherwise those of a step
        from which `scene` is reachable, preferably in the same lesson. None if there is none.
    """
    course, _ = load_lessons()
    if scene == Scene() or lesson_name not in course or course[lesson_name].vary:
        return lesson_name, step
    candidates = [
        (name, str(step_number))
        for name, lesson in course.items()
        for step_number, lesson_step in enumerate(lesson.steps, 1)
        if is_reachable(lesson_step, scene)
    ]
    return min(
        candidates, key=lambda route: (route[0] != lesson_name, route[1] != step), default=None
    )
