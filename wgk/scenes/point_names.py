"""The names of a scene's points, such as cities, where the user's file gives them."""

from wgk.scenes.cluster_edit import ClusterEdit
from wgk.scenes.scene import Scene, UserData

MAX_NAMED_POINTS = 40  # More names would cover each other.


def get_point_names(scene: Scene) -> tuple[str, ...]:
    """Return a name for each point, or () if they are unnamed, only numbered, or too many."""
    source = scene.source
    if not isinstance(source, UserData) or source.clustering.n > MAX_NAMED_POINTS:
        return ()
    if any(isinstance(edit, ClusterEdit) for edit in scene.edits):
        return ()  # Such an edit can add and remove rows.
    names: tuple[str, ...] = ()
    dataset = source.dataset
    if source.clustering.dim is None:
        names = source.columns
    elif dataset and dataset.row_indices is not None:
        for column in dataset.table.columns:
            if column.name in dataset.excluded_columns and not column.is_numeric:
                cells = tuple(map(str, column.cells.take(dataset.row_indices).to_pylist()))
                if len(set(cells)) == len(cells):
                    names = cells
                    break
    is_valid = len(names) == source.clustering.n and not all(map(str.isdecimal, names))
    return names if is_valid else ()
