"""The schema of URL parameters: each one's name, type, default and pages.

Names and values are released, so old links depend on them. `wgk.ui.state.migration` translates the
forms that the app no longer writes. The scene itself is the parameter ``s``. The browser owns the
camera and selection parameters: see ``frontend/runtime/url_sync.js``.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from wgk.analysis.axioms.settings import CHANGE_PARAMETERS, RANGES, Settings
from wgk.certification.criteria import CRITERIA
from wgk.certification.range_clustering import SEARCH_METHODS, SEARCHABLE_CRITERIA
from wgk.kmeans.incremental import STREAM_ORDERS
from wgk.kmeans.initialization import parse_seed
from wgk.lessons.loading import load_claims
from wgk.scenes.sweep import SweepSettings
from wgk.transforms.comparison import CONDITIONS
from wgk.transforms.consistency import TRANSFORMS

SCENE_KEY = "s"
MAX_VALUE_LENGTH = 450  # Characters. Longer values in a link are truncated.


@dataclass(frozen=True)
class Param[T]:
    """A URL parameter.

    Attributes
    ----------
    name : str
        The key in the query string.
    default : T
        The value when the parameter is missing or invalid.
    parse : callable
        Converts the text in the query string, or raises `ValueError`.
    limits : tuple of (float, float) or None
        The inclusive range of a number.
    is_default_fixed : bool
        False if the page derives its own default from the scene. Every valid value is then written
        to the URL, even one that equals `default`.

    Examples
    --------
    >>> GAP.read({"gap": "2.5"}), GAP.read({"gap": "-1"}), GAP.read({})
    (2.5, 0.0, 0.0)
    """

    name: str
    default: T
    parse: Callable[[str], T]
    limits: tuple[float, float] | None = None
    is_default_fixed: bool = True

    def read(self, query: Mapping[str, str], default: T | None = None) -> T:
        """Return the value in `query`. If it is missing or invalid, return the default."""
        try:
            return self.parse(query[self.name])
        except KeyError, ValueError:
            return self.default if default is None else default

    def is_set_in(self, query: Mapping[str, str]) -> bool:
        """Return whether `query` holds a valid value that a link has to carry."""
        try:
            value = self.parse(query[self.name])
        except KeyError, ValueError:
            return False
        return value != self.default or not self.is_default_fixed


def _define_choice(name: str, choices: Iterable[str]) -> Param[str]:
    """Define a parameter that takes one of `choices`. The first is the default."""
    allowed_values = tuple(choices)

    def parse_choice(text: str) -> str:
        if text not in allowed_values:
            raise ValueError(f"{name} must be one of {allowed_values}, got {text!r}.")
        return text

    return Param(name, allowed_values[0], parse_choice)


def _define_number[T: (int, float)](name: str, default: T, low: float, high: float) -> Param[T]:
    def parse_number(text: str) -> T:
        value = type(default)(text)
        if not low <= value <= high:
            raise ValueError(f"{name} must be between {low} and {high}, got {value}.")
        return value

    return Param(name, default, parse_number, (low, high))


def _define_flag(name: str) -> Param[bool]:
    return Param(name, False, lambda text: text in ("1", "true"))


def _with_scene_default[T](param: Param[T]) -> Param[T]:
    return replace(param, is_default_fixed=False)


def _parse_axiom_setting(name: str, text: str) -> Any:
    return getattr(Settings().with_values({name: text}), name)


def _define_axiom_setting(name: str) -> Param[Any]:
    """Define a parameter whose default and validation are those of a field of `Settings`."""
    default = getattr(Settings(), name)
    if name in RANGES:
        return _define_number(name, default, *RANGES[name])
    return Param(name, default, partial(_parse_axiom_setting, name))


def _define_sweep_setting(name: str) -> Param[Any]:
    """Define a parameter whose default and validation are those of a field of `SweepSettings`."""
    return Param(name, getattr(SweepSettings(), name), partial(SweepSettings.parse_field, name))


def _parse_criterion_names(text: str) -> tuple[str, ...]:
    """Return the distinct criteria in a comma-separated list, ignoring unknown names."""
    return tuple(name for name in dict.fromkeys(text.split(",")) if name in CRITERIA)


# Every page
PRESENT = _define_flag("present")
PANELS: Param[tuple[str, ...]] = Param(
    "show", ("verdict", "margins", "seeding", "membership"), lambda text: tuple(text.split(","))
)

# Move
KEEP = _define_choice("keep", ("off", "balls", *CRITERIA))
GAP = _define_number("gap", 0.0, 0, 20)

# Sweep
SWEEP_BASE_K: Param[int] = _define_sweep_setting("base_k")
SWEEP_SAMPLE: Param[int] = _define_sweep_setting("sample")
SWEEP_CURVES: Param[tuple[str, ...]] = Param("curves", (), _parse_criterion_names)
SWEEP_SEEDING = _define_flag("seeding")
_SWEEP_MARKER_PARAMS = tuple(map(_define_sweep_setting, ("vary", "at", "distance")))

# Transform
TRANSFORM_VIEW = _define_choice("view", ("both", "pairs", "repair"))
TRANSFORM_KIND = _with_scene_default(replace(_define_choice("kind", TRANSFORMS), default="shrink"))
CONDITION = replace(_define_choice("condition", CONDITIONS), default="consistent")
MAX_CLUSTERS: Param[int] = _with_scene_default(_define_axiom_setting("most"))
RANGE_CRITERION = _with_scene_default(_define_choice("by", SEARCHABLE_CRITERIA))
RANGE_SEARCH = _define_choice("search", SEARCH_METHODS)

# Axioms
AXIOMS_VIEW: Param[str] = _define_axiom_setting("view")
_AXIOM_METHOD_PARAMS = tuple(
    _with_scene_default(_define_axiom_setting(name)) for name in ("clusters", "reach", "share")
)
_AXIOM_OTHER_PARAMS = tuple(
    map(_define_axiom_setting, ("rule", "claim", "proof", *CHANGE_PARAMETERS))
)

# Seeding
SEEDING_VIEW = _define_choice("view", ("draws", "chances", "curves", "methods"))
SEEDING_METHOD = _define_choice("method", ("kmeans++", "residual"))
SEEDING_RUN = _define_choice("run", ("any", "miss"))
DRAW_SEED = Param("draw", 0, parse_seed)

# k-means
KMEANS_VIEW = _define_choice("view", ("steps", "ideal", "stream"))
SHOW_END = _define_flag("end")
SHOW_MAP = _define_flag("map")
SHEET = _define_choice("sheet", ("cost", "starts", "elbow"))
BLANK = _define_flag("blank")  # An empty canvas covers the scene, which cannot itself be empty.
STREAM_ORDER = _define_choice("order", STREAM_ORDERS)
SHUFFLE_SEED = Param("shuffle", 0, parse_seed)

# Your data
DATA_SOURCE = _define_choice("source", ("file", "paste", "draw"))
DATA_CHECK = _define_choice("check", ("", "scene"))
DATA_VIEW = _define_choice("look", ("yours", "cheaper", "moves", "room", "k"))
DERIVED_CRITERION = _with_scene_default(_define_choice("keeping", CRITERIA))
DERIVED_COUNT = _define_number("sets", 10, 1, 100)

# Lessons
LESSON = Param("lesson", "", str)
STEP = Param("step", "1", lambda text: text or "1")
LESSON_FIGURE = Param("figure", "", str)  # An encoded `FigureState`.
LESSON_SEED = Param("seed", 0, parse_seed)

# Papers
RESULT = replace(_define_choice("result", load_claims()), default="why-a-ball")
FIGURE_VALUES = Param("values", "", str)  # An encoded `FigureState`. It is not in the undo history.
STATEMENT = _define_choice("statement", ("", *load_claims()))  # Shown on the other pages.

GLOBAL_PARAMS: tuple[Param[Any], ...] = (PRESENT, PANELS, STATEMENT)
PAGE_PARAMS: dict[str, tuple[Param[Any], ...]] = {
    "move": (KEEP, GAP),
    "generate": (),
    "sweep": (*_SWEEP_MARKER_PARAMS, SWEEP_BASE_K, SWEEP_SAMPLE, SWEEP_CURVES, SWEEP_SEEDING),
    "transform": (
        TRANSFORM_VIEW,
        TRANSFORM_KIND,
        CONDITION,
        MAX_CLUSTERS,
        RANGE_CRITERION,
        RANGE_SEARCH,
    ),
    "axioms": (
        AXIOMS_VIEW,
        *_AXIOM_OTHER_PARAMS,
        *_AXIOM_METHOD_PARAMS,
        MAX_CLUSTERS,
        RANGE_CRITERION,
    ),
    "seeding": (SEEDING_VIEW, SEEDING_METHOD, SEEDING_RUN, DRAW_SEED),
    "kmeans": (KMEANS_VIEW, SHOW_END, SHOW_MAP, SHEET, BLANK, STREAM_ORDER, SHUFFLE_SEED),
    "data": (DATA_SOURCE, DATA_CHECK, DATA_VIEW, DERIVED_CRITERION, DERIVED_COUNT),
    "lessons": (LESSON, STEP),
    "papers": (RESULT, FIGURE_VALUES),
}
ALL_PARAMS: tuple[Param[Any], ...] = (
    *GLOBAL_PARAMS,
    *PAGE_PARAMS["lessons"],
    LESSON_SEED,
    LESSON_FIGURE,
    *(param for page, params in PAGE_PARAMS.items() if page != "lessons" for param in params),
)

# A change of one of these adds an entry to the browser's history.
ROUTE_NAMES = (LESSON.name, STEP.name)
# These keep their values when a lesson step replaces the workspace.
PERSISTENT_NAMES = (*ROUTE_NAMES, PRESENT.name, PANELS.name)
# These describe the points of one scene, so Undo and Reset restore them with the scene.
UNDOABLE_NAMES = (
    *CHANGE_PARAMETERS,
    *(param.name for param in _AXIOM_METHOD_PARAMS),
    BLANK.name,
    LESSON_FIGURE.name,
)
_DECLARED_NAMES = frozenset(param.name for param in ALL_PARAMS)


def format_params(values: Mapping[str, object]) -> dict[str, str]:
    """Convert values to their text in a URL. Raise `KeyError` for a name outside the schema.

    Examples
    --------
    >>> format_params({"end": True, "gap": 1.5, "show": ["verdict", "drag"]})
    {'end': '1', 'gap': '1.5', 'show': 'verdict,drag'}
    """
    if undeclared_names := values.keys() - _DECLARED_NAMES:
        raise KeyError(f"Undeclared URL parameters: {sorted(undeclared_names)}.")
    return {name: _format_value(value) for name, value in values.items()}


def _format_value(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(value)
    return str(int(value) if isinstance(value, bool) else value)


def select_url_params(
    page: str, query: Mapping[str, str], *, in_lesson_step: bool = False
) -> dict[str, str]:
    """Return the entries of `query` that a link to `page` has to carry.

    A lesson step can embed the view of any page, so it carries the parameters of all of them.

    Examples
    --------
    >>> select_url_params("move", {"keep": "balls", "gap": "0", "view": "pairs"})
    {'keep': 'balls'}
    """
    page_params = ALL_PARAMS if in_lesson_step else (*GLOBAL_PARAMS, *PAGE_PARAMS[page])
    return {param.name: query[param.name] for param in page_params if param.is_set_in(query)}
