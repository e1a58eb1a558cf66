from dataclasses import dataclass

from wgk.scenes.scene import Recipe, Scene, UserData
from wgk.scenes.storage import encode_link
from wgk.ui.state.history import Snapshot
from wgk.ui.state.navigation import build_url_query, create_session, load_url
from wgk.ui.state.session import PersistentState


@dataclass
class UploadState(PersistentState):
    file_name: str = ""


@dataclass
class MenuState:
    is_open: bool = False


def test_url_round_trips_through_session():
    query = {"keep": "balls", "gap": "2", "s": encode_link(Scene(Recipe(seed=4)))}
    session = create_session(query)
    session.page = "move"
    assert session.scene == Scene(Recipe(seed=4))
    assert build_url_query(session) == query


def test_reload_restores_user_data_and_persistent_state_only_with_session_id():
    previous_session = create_session({})
    previous_session.page = "data"
    scene = Scene(UserData(Scene().clustering, "table.csv"))
    previous_session.commit(Snapshot(scene, {}))
    previous_session.feature_states = {UploadState: UploadState("a"), MenuState: MenuState(True)}
    query = build_url_query(previous_session)
    assert query == {"s": "file"}

    session = create_session(query)
    assert (session.scene, session.feature_states) == (Scene(), {})
    assert [severity for severity, _ in session.notices] == ["warning"]

    load_url(session, query, previous_session.id)
    assert (session.scene, session.past_scenes, session.notices) == (scene, [Scene()], [])
    assert session.feature_states == {UploadState: UploadState("a")}
