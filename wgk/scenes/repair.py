"""The Euclidean repair as an edit of a scene."""

from wgk.scenes.scene import Scene, TransformEdit

# A strength of 1 adds the smallest Δ that makes the distances Euclidean.
_MINIMAL_REPAIR = TransformEdit(transform="repair", strength=1.0)


def get_last_repair(scene: Scene) -> TransformEdit | None:
    """Return the last edit of `scene` if it is a Euclidean repair."""
    edit = scene.last_transform
    return edit if isinstance(edit, TransformEdit) and edit.transform == "repair" else None


def repair_scene(scene: Scene) -> Scene:
    """Return `scene` ending in the minimal repair, which replaces a repair that it already ends in.

    Examples
    --------
    >>> scene = Scene.from_preset("kernel_kmeans_cycles")
    >>> scene.clustering.points is None, repair_scene(scene).clustering.points is None
    (True, False)
    """
    if get_last_repair(scene):
        return scene.with_last_edit(_MINIMAL_REPAIR)
    return scene.with_edit(_MINIMAL_REPAIR)
