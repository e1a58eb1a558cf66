import pytest

from wgk.scenes.scene import Scene
from wgk.ui.state.cache import Cache
from wgk.ui.state.history import Snapshot
from wgk.ui.state.session import Session


def test_cache_evicts_least_recently_used_entry():
    cache = Cache(max_size=2)
    for key in "abac":
        cache.get_or_compute(key, lambda: "first")
    assert [cache.get_or_compute(key, lambda: "second") for key in "acb"] == [
        "first",
        "first",
        "second",
    ]


def test_cache_stores_nothing_if_compute_raises():
    cache = Cache(max_size=2)
    with pytest.raises(ZeroDivisionError):
        cache.get_or_compute("key", lambda: 1 / 0)
    assert cache.get_or_compute("key", lambda: 1) == 1


def test_scene_change_clears_scene_cache_but_not_session_cache():
    session = Session(Scene())

    def get_values(value):
        caches = (session.scene_cache, session.session_cache)
        return [cache.get_or_compute("key", lambda: value) for cache in caches]

    assert get_values(1) == [1, 1]
    session.commit(Snapshot(Scene(), {"factor": "2"}))
    assert get_values(2) == [1, 1]
    session.commit(Snapshot(Scene.from_preset("moons"), {}))
    assert get_values(3) == [3, 1]
