"""Every view of every page on degenerate scenes, and a seeded random walk over their controls."""

import random
import sys
from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import wgk
from wgk.scenes.scene import Recipe, Scene, UserData
from wgk.ui.state.session import Session
from wgk.ui.widgets import controls

pytestmark = pytest.mark.slow

PAGES_DIRECTORY = Path(__file__).parents[2] / "pages"
QUERIES_BY_PAGE = {
    "move": [{}, {"keep": "balls", "present": "1"}],
    "generate": [{}],
    "transform": (
        [{"view": view, "draft": "carve~0.8~0~1"} for view in ("both", "pairs")]
        + [{"view": view} for view in ("both", "pairs", "repair")]
    ),
    "axioms": [
        *(
            {"view": view, "rule": rule, "factor": "2", "tighten": "0.5"}
            for view in ("scale", "consistency")
            for rule in ("count", "kmeans", "range")
        ),
        *({"view": view} for view in ("richness", "impossible", "weakened")),
    ],
    "seeding": [{"view": view} for view in ("chances", "curves", "methods", "draws")]
    + [{"run": "miss", "draw": "3"}],
    "kmeans": [{"view": view} for view in ("steps", "ideal", "stream")]
    + [
        {"start": "random_set"},
        {"centres": "1_2_3_4_5_6"},
        {"end": "1", "map": "1", "sheet": "starts", "present": "1"},
    ],
    "data": [{}, {"source": "draw"}],
    "sweep": [{"vary": "radius_ratio", "curves": "two_cluster,x", "seeding": "1", "at": "nan"}],
    "lessons": [{}],
    "papers": [{}, {"result": "takeover"}],
}
SCENES = {
    "default": Scene(),
    "3D": Scene(Recipe(dim=3, sizes=(4, 5))),
    "one cluster": Scene(Recipe(sizes=(5,))),
    "one point": Scene(UserData(wgk.Clustering([[1, 2]], ["a"]), "own")),
    "singletons": Scene(UserData(wgk.Clustering([[0], [1], [5]], ["a", "b", "c"]), "own")),
    "identical points": Scene(UserData(wgk.Clustering(np.ones((6, 2)), [0, 0, 0, 1, 1, 1]), "own")),
    "same centroid": Scene(
        UserData(wgk.Clustering([[-1, 0], [1, 0], [0, 2], [0, -2]], [0, 0, 1, 1]), "own")
    ),
    "distances": Scene.from_preset("kernel_kmeans_cycles"),
    "five dimensions": Scene(UserData(wgk.make_clusters((4, 4), 5, rng=0), "own")),
}
# The only errors that these scenes may show. Each says what the scene lacks.
EXPECTED_ERRORS = ("Carving needs", "same centroid", "This curve needs")
NAVIGATION_BUTTONS = ("See it", "New here", "All lessons")
WALK_LENGTH = 45


def run_page(pages_directory, page_name):
    from pathlib import Path

    import streamlit as st

    from wgk.ui import shell

    paths = sorted(Path(pages_directory).glob("[a-z]*.py"))
    shell.run_app({path.stem: st.Page(path, default=path.stem == page_name) for path in paths})


def run_failing_page():
    import streamlit as st

    from wgk.ui import shell

    def raise_error():
        raise ValueError("shapes differ")

    shell.run_app({"move": st.Page(raise_error)})


def start_app(page_name, scene, query):
    app = AppTest.from_function(
        run_page, args=(str(PAGES_DIRECTORY), page_name), default_timeout=60
    )
    app.session_state["session"] = Session(scene.without_cache(), params=dict(query))
    return app.run()


def get_alerts(app):
    bodies = [element.proto.body for element in app.get("html")]
    return [body for body in bodies if 'role="alert"' in body]


def assert_no_exception(app):
    assert not app.exception, (app.exception[0].message, app.exception[0].stack_trace)


@pytest.mark.parametrize("scene", SCENES.values(), ids=SCENES)
@pytest.mark.parametrize("page_name", QUERIES_BY_PAGE)
def test_view_renders_or_explains_what_scene_lacks(page_name, scene):
    for query in QUERIES_BY_PAGE[page_name]:
        app = start_app(page_name, scene, query)
        assert_no_exception(app)
        assert app.session_state["session"].page == page_name
        for alert in get_alerts(app):
            assert any(reason in alert for reason in EXPECTED_ERRORS), (query, alert)


@pytest.mark.parametrize("page_name", QUERIES_BY_PAGE)
def test_rerun_changes_neither_scene_nor_params(page_name):
    query = {"view": "unknown", "keep": "balls"}
    app = start_app(page_name, Scene(), query).run()
    assert_no_exception(app)
    session = app.session_state["session"]
    assert (session.scene, session.params, session.undo_stack) == (Scene(), query, [])


def test_unexpected_error_propagates_and_leaves_undo_available():
    app = AppTest.from_function(run_failing_page, default_timeout=60).run()
    assert "Undo" in [button.label for button in app.button]
    assert len(app.exception) == 1
    assert get_alerts(app) == []


def record_widget_options(monkeypatch):
    """Return a dict that collects the options of each widget, since AppTest has only titles."""
    options_by_key = {}
    render_bound_widget = controls.render_bound_widget

    def render_and_record(widget, label, key, *arguments, **options):
        options_by_key[f"control-{key}"] = options.get("options")
        return render_bound_widget(widget, label, key, *arguments, **options)

    for name, module in list(sys.modules.items()):
        if name.startswith("wgk.ui") and hasattr(module, "render_bound_widget"):
            monkeypatch.setattr(module, "render_bound_widget", render_and_record)
    return options_by_key


@pytest.mark.parametrize("page_name", QUERIES_BY_PAGE)
def test_random_walk_raises_no_exception(page_name, monkeypatch):
    query = {"lesson": "balls"} if page_name == "lessons" else {}
    app = start_app(page_name, Scene(), query)  # Imports the modules that are patched next.
    options_by_key = record_widget_options(monkeypatch)
    app.run()
    rng = random.Random(page_name)
    used_labels = set()
    for _ in range(WALK_LENGTH):
        widgets = [
            button
            for button in app.button
            if not button.disabled and not button.label.startswith(NAVIGATION_BUTTONS)
        ]
        widgets += [*app.selectbox, *app.slider, *app.number_input, *app.get("button_group")]
        if not widgets:  # The remaining controls need a browser.
            app = start_app(page_name, Scene(), query)
            continue
        widget = rng.choice(widgets)
        used_labels.add(widget.label)
        if widget.type == "button":
            widget.click()
        elif widget.type in ("slider", "number_input"):
            widget.set_value(type(widget.value)(rng.uniform(widget.min, min(widget.max, 30))))
        else:
            widget.set_value(rng.choice(options_by_key.get(widget.key) or [widget.value]))
        assert_no_exception(app.run())
    assert len(used_labels) >= 2
