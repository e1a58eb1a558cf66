"""Scene files saved by the first release, whose tables the current rules would read differently."""

from pathlib import Path

import pytest

from wgk.io.labelled_table import export_labelled_table
from wgk.scenes.storage import deserialize_scene, serialize_scene

SCENES_DIRECTORY = Path(__file__).parents[1] / "data" / "table_scenes"


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("centroid_rows", (23, 2)),
        ("cp1250", (3, 1)),
        ("embedding_column", (12, 1)),
        ("phylip_spaced_names", (8, 9)),
        ("recoded_labels", (80, 3)),
        ("wb_bulk_full", (13, 3)),
        ("yard12", (12, 2)),
    ],
)
def test_format_2_scene_opens_with_its_table(name, shape):
    scene = deserialize_scene((SCENES_DIRECTORY / f"{name}.wgk.json").read_bytes())
    assert scene.clustering.points.shape == shape
    assert scene.dataset.clustering.points.tolist() == scene.clustering.points.tolist()
    assert export_labelled_table(scene.dataset, scene.clustering).count(b"\n") > shape[0]
    assert deserialize_scene(serialize_scene(scene)).dataset.source == scene.dataset.source
