from wgk.kmeans.initialization import Initialization
from wgk.scenes.scene import Scene
from wgk.ui.state.history import Snapshot, Workspace


def test_undo_restores_initialization_and_undoable_params_only():
    initial_scene = Scene().with_kmeans(Initialization(k=5))
    workspace = Workspace(initial_scene, {"factor": "2", "view": "scale"})
    workspace.commit(Snapshot(Scene.from_preset("moons"), {}))
    assert workspace.params == {"view": "scale"}
    workspace.params["view"] = "richness"
    workspace.undo()
    assert workspace.scene == initial_scene
    assert workspace.params == {"factor": "2", "view": "richness"}
    workspace.redo()
    assert workspace.scene == Scene.from_preset("moons")
    assert workspace.past_scenes == [initial_scene]


def test_commit_of_current_state_adds_no_undo_step():
    workspace = Workspace(Scene(), {"factor": "2"})
    workspace.commit(Snapshot(Scene(), {"factor": "2"}))
    assert workspace.undo_stack == []
