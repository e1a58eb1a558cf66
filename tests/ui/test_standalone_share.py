"""Share's standalone file: the warning about the user's data, and a file of the current view."""

import pytest

from tests.ui.features.pages import get_html, open_page, run_action
from wgk.scenes.scene import Scene, UserData
from wgk.ui.standalone import budget
from wgk.ui.standalone.share import _ExportState
from wgk.ui.state import store


def has_download_button(app):
    return any("Download HTML" in button.proto.label for button in app.get("download_button"))


def run_with_share_open(app, action=None):
    app.session_state["share"] = True
    return run_action(app, action)


def request_export():
    store.get_feature_state(_ExportState).requested_query = {}


@pytest.mark.slow
def test_file_is_offered_until_the_view_changes(monkeypatch):
    monkeypatch.setattr(budget, "_ENCODED_BUDGET_BYTES", 55_000)
    app = run_with_share_open(open_page("transform", Scene(UserData(Scene().clustering, "Mine"))))
    assert "It will hold your own data" in get_html(app)
    assert not has_download_button(app)
    assert has_download_button(run_with_share_open(app, request_export))
    assert has_download_button(run_with_share_open(app))
    run_with_share_open(app, lambda: store.update_scene(Scene))
    assert not has_download_button(app)
    assert "It will hold your own data" not in get_html(app)
