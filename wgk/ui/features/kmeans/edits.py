"""The scenes that the playground's events produce."""

import numpy as np

from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.datasets.painting import erase_stroke, paint_stroke
from wgk.kmeans.initialization import Initialization, run_kmeans
from wgk.scenes.scene import Scene, UserData
from wgk.ui.features.kmeans.props import BrushEvent

DEFAULT_MAX_CENTROIDS = 20
_PAINTED_TITLE = "Painted points"


class _PaintedData(UserData):
    """Marks a source that was painted on this page. A scene file stores it as plain `UserData`."""


def get_max_centroids(clustering: Clustering) -> int:
    """Return the largest k that the page offers. A scene's own k is always allowed."""
    return min(clustering.n, max(clustering.k, DEFAULT_MAX_CENTROIDS))


def apply_explicit_initialization(scene: Scene, initialization: Initialization) -> Scene:
    """Return `scene` with the centroids of `initialization`.

    The seeding method and random seed are kept, so that Reinitialise continues from them.
    """
    clustering = scene.clustering
    initialization.check_compatible(clustering)
    k = initialization.count_centroids(clustering)
    max_centroids = get_max_centroids(clustering)
    if k > max(max_centroids, scene.kmeans.count_centroids(clustering)):
        raise InputError(f"This page takes at most {max_centroids} centroids, got {k}.")
    return scene.with_kmeans(
        scene.kmeans.replace_fields(rows=initialization.rows, centres=initialization.centres)
    )


def apply_brush(scene: Scene, event: BrushEvent) -> Scene:
    """Return the scene after a stroke.

    Existing initial centroids are fixed in position, so that only the change of points affects
    the run. Points that were painted on a blank canvas keep drawing their own.
    """
    clustering = scene.clustering
    stroke = np.array(event.stroke)[:, :2]
    if event.tool == "blank":
        initialization = Initialization(k=scene.kmeans.count_centroids(clustering))
        painted = paint_stroke(None, stroke, event.radius)
        return Scene(_PaintedData(painted, _PAINTED_TITLE), (), initialization)
    if event.tool == "erase":
        painted = erase_stroke(clustering, stroke, event.radius)
    else:
        painted = paint_stroke(clustering, stroke, event.radius, clustering.n)
    if painted is clustering:
        return scene
    initialization = scene.kmeans
    if initialization.is_explicit or not isinstance(scene.source, _PaintedData):
        centroids = run_kmeans(clustering, initialization).initialization.centres
        initialization = initialization.replace_fields(centres=centroids[: painted.n], rows=())
    return Scene(_PaintedData(painted, _PAINTED_TITLE), (), initialization)
