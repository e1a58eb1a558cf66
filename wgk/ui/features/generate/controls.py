"""The controls that edit the recipe of a generated scene."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from wgk.certification.criteria import CRITERIA
from wgk.datasets.generators import SHAPE_TITLES, SHAPES
from wgk.scenes.scene import MAX_RECIPE_CLUSTERS, MAX_RECIPE_DIM, MAX_RECIPE_POINTS, Recipe, Scene
from wgk.ui.features.generate.handlers import preview_recipe
from wgk.ui.state import store
from wgk.ui.widgets import controls
from wgk.ui.widgets.sliders import Slider, render_live_sliders
from wgk.ui.widgets.text import render_text

_DEFAULT_HIGH_DIM = 10


class _ClusterControl(NamedTuple):
    """The widget for a field of `Recipe` that has a value for each cluster."""

    label: str
    widget: Callable[..., Any]
    options: dict[str, Any]
    default_argument: str  # Passing None as this argument lets the widget be empty.


_CLUSTER_CONTROLS = {
    "sizes": _ClusterControl(
        "Points",
        st.number_input,
        {"min_value": 1, "max_value": MAX_RECIPE_POINTS, "step": 1},
        "value",
    ),
    "radii": _ClusterControl(
        "Radius", st.number_input, {"min_value": 0.01, "max_value": 100.0, "step": 0.25}, "value"
    ),
    "shapes": _ClusterControl(
        "Shape", st.selectbox, {"options": list(SHAPES), "format_func": SHAPE_TITLES.get}, "index"
    ),
}


def get_recipe() -> Recipe:
    """Return the scene's recipe, or the default one if the scene was not generated.

    Every callback reads it again, because a typed value and a click can arrive in one rerun.
    """
    source = store.get_scene().source
    return source if isinstance(source, Recipe) else Recipe()


def render_margin_slider() -> None:
    """Render the slider for `Recipe.margin`. It displays the separation ratio, 1 + margin."""
    recipe = get_recipe()
    hint = "The criterion's value ÷ its threshold. Below 1×, the criterion fails."
    slider = Slider("margin", "Margin", recipe.margin, -0.5, 2.0, 0.01, "ratio", hint)
    render_live_sliders(
        "margin",
        [slider],
        partial(preview_recipe, recipe),
        lambda values: _update_recipe(**values),
        always=True,
    )


def render_criterion_select() -> None:
    """Render the choice of criterion, and its definition."""
    name = controls.render_bound_widget(
        st.selectbox,
        "Criterion to meet",
        "separation",
        get_recipe().separation,
        _set_criterion,
        options=list(CRITERIA),
        format_func=lambda name: CRITERIA[name].title,
    )
    render_text(CRITERIA[name].meaning, "small")


def render_cluster_controls() -> None:
    """Render the number of clusters, the dimension, the random seed and each cluster's form."""
    recipe = get_recipe()
    with st.container(horizontal=True, vertical_alignment="top"):
        controls.render_bound_widget(
            st.number_input,
            "Clusters",
            "k",
            len(recipe.sizes),
            lambda cluster_count: _update_recipe(**_resize_cluster_fields(cluster_count)),
            min_value=1,
            max_value=MAX_RECIPE_CLUSTERS,
        )
        controls.render_bound_widget(
            st.segmented_control,
            "Dimensions",
            "dim",
            recipe.dim if recipe.dim <= 3 else _DEFAULT_HIGH_DIM,
            lambda dim: _update_recipe(dim=dim),
            options=[2, 3, _DEFAULT_HIGH_DIM],
            format_func=lambda dim: f"{dim}D" if dim <= 3 else "More",
            required=True,
        )
        controls.render_bound_widget(
            st.number_input,
            "Random seed",
            "draw",
            recipe.seed,
            lambda seed: _update_recipe(seed=seed),
            min_value=0,
            max_value=2**32 - 1,
            help="Each seed gives other points, and always the same ones.",
        )
    if recipe.dim > 3:
        controls.render_bound_widget(
            st.number_input,
            f"Number of dimensions, up to {MAX_RECIPE_DIM}",
            "high-dim",
            recipe.dim,
            lambda dim: _update_recipe(dim=dim),
            min_value=2,
            max_value=MAX_RECIPE_DIM,
        )
    _render_cluster_row(None)
    if controls.is_panel_visible("controls"):
        expander = st.expander("Set each cluster separately", key="each", on_change="rerun")
        if expander.open:
            with expander:
                for code in range(len(recipe.sizes)):
                    _render_cluster_row(code)


def _render_cluster_row(code: int | None) -> None:
    """Render the size, radius and shape of cluster `code`, or of all clusters if it is None."""
    with st.container(horizontal=True):
        for field, control in _CLUSTER_CONTROLS.items():
            values = _get_cluster_values(field, len(get_recipe().sizes))
            distinct_values = set(values) if code is None else {values[code]}
            is_mixed = len(distinct_values) > 1
            # Streamlit adds a clear button to a widget that can be empty, so only a mixed one can.
            empty_option = {control.default_argument: None} if is_mixed else {}
            controls.render_bound_widget(
                partial(control.widget, **empty_option),
                f"{control.label}, each" if code is None else f"{control.label}, cluster {code}",
                f"{field}-{code}-{is_mixed}",
                None if is_mixed else distinct_values.pop(),
                partial(_set_cluster_value, field, code),
                placeholder="They differ",
                **control.options,
            )


def _update_recipe(**changes: Any) -> None:
    store.update_scene(lambda: Scene(Recipe.model_validate(get_recipe().model_dump() | changes)))


def _get_cluster_values(field: str, cluster_count: int) -> list[Any]:
    """Return `cluster_count` values of a recipe's field, repeating its last value as needed."""
    values = list(getattr(get_recipe(), field))
    return (values + values[-1:] * cluster_count)[:cluster_count]


def _resize_cluster_fields(cluster_count: int) -> dict[str, list[Any]]:
    return {field: _get_cluster_values(field, cluster_count) for field in _CLUSTER_CONTROLS}


def _set_cluster_value(field: str, code: int | None, new_value: Any) -> None:
    old_values = _get_cluster_values(field, len(get_recipe().sizes))
    values = [
        new_value if code in (None, index) else old_value
        for index, old_value in enumerate(old_values)
    ]
    _update_recipe(**{field: values})


def _set_criterion(name: str) -> None:
    # The two-cluster criterion is defined only for k = 2.
    resized_fields = _resize_cluster_fields(2) if name == "two_cluster" else {}
    _update_recipe(separation=name, **resized_fields)
