"""Opens a page in Streamlit's AppTest, and reads or drives its components."""

from pathlib import Path

from streamlit.testing.v1 import AppTest

from wgk.ui.state.session import Session

PAGES_DIRECTORY = Path(__file__).parents[3] / "pages"


def run_page(name, path):
    import streamlit as st

    from wgk.ui import shell

    if action := st.session_state.pop("action", None):
        action()
    shell.run_app({name: st.Page(path, title=name)})


def open_page(name, scene, **params):
    arguments = (name, str(PAGES_DIRECTORY / f"{name}.py"))
    app = AppTest.from_function(run_page, args=arguments, default_timeout=60)
    app.session_state["session"] = Session(scene, params)
    return run_action(app, None)


def run_action(app, action):
    """Rerun the page after calling `action` in its session, as a component's callback would."""
    app.session_state["action"] = action
    app.run()
    assert not app.exception, app.exception[0].stack_trace
    return app


def get_html(app):
    return " ".join(element.proto.body for element in app.get("html"))
