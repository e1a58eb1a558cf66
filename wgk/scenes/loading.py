"""Creation of a scene from a table or from a scene file."""

from typing import TYPE_CHECKING

from wgk.analysis.evaluation import evaluate_dataset
from wgk.core.clustering import Clustering
from wgk.io.options import DataSource, InputFile
from wgk.scenes.scene import Scene, UserData
from wgk.scenes.storage import deserialize_scene, is_scene_file

if TYPE_CHECKING:
    from wgk.io.dataset import Dataset


def create_dataset_scene(dataset: Dataset, clustering: Clustering) -> Scene:
    """Create the scene in which the rows of `dataset` have the labels of `clustering`."""
    return Scene(UserData(clustering, dataset.source.file.name, dataset.columns, dataset))


def load_scene_or_table(data: bytes, name: str) -> tuple[Scene, list[str]]:
    """Load a scene file, or read a table with the default options.

    Returns
    -------
    scene : Scene
    notes : list of str
        Sentences that describe how a table was read. Empty for a scene file.

    Raises
    ------
    AmbiguityError
        If the table can be read in more than one way.
    """
    if is_scene_file(data):
        return deserialize_scene(data), []
    from wgk.io.dataset import read_dataset  # Slow to import.

    dataset = read_dataset(DataSource(InputFile(name, data)))
    evaluation = evaluate_dataset(dataset)
    clustering = evaluation.report.clustering
    notes = [f"{dataset.describe_subject(clustering.k)}.", *dataset.describe_reading()]
    if evaluation.selection:
        notes.append(evaluation.selection.note)
    return create_dataset_scene(dataset, clustering), notes
