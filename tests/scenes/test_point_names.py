"""The names of points, from a file to the canvas."""

import pytest

from wgk.io.dataset import read_dataset
from wgk.io.options import DataSource, InputFile
from wgk.plots.canvas.figure import build_scene_figure
from wgk.plots.canvas.point_names import add_point_names
from wgk.plots.canvas.projection import Projection
from wgk.scenes.cluster_edit import ClusterEdit, ClusterSpec
from wgk.scenes.loading import create_dataset_scene
from wgk.scenes.point_names import get_point_names

MATRIX = b",Oslo,Rome,<b>\nOslo,0,3,4\nRome,3,0,5\n<b>,4,5,0\n"
TABLE = b"city,x,y\nOslo,0.5,1.5\nRome,3.5,0.5\n<b>,4.5,5.5\n"


def load_scene(data):
    dataset = read_dataset(DataSource(InputFile("cities.csv", data)))
    return create_dataset_scene(dataset, dataset.clustering.relabel([0, 1, 0]))


@pytest.mark.parametrize("data", [MATRIX, TABLE])
def test_names_are_drawn_as_text_at_their_points(data):
    scene = load_scene(data)
    assert get_point_names(scene) == ("Oslo", "Rome", "<b>")
    projection = Projection(scene.clustering)
    figure = add_point_names(build_scene_figure(projection), projection, get_point_names(scene))
    first, second = figure["data"][-2:]
    assert (first["text"], second["text"]) == (["Oslo", "&lt;b&gt;"], ["Rome"])
    assert [second["x"][0], second["y"][0]] == projection.points[1].tolist()


def test_numbered_points_have_no_names():
    assert get_point_names(load_scene(b"0,3,4\n3,0,5\n4,5,0\n")) == ()


def test_names_are_dropped_once_rows_may_have_changed():
    edit = ClusterEdit(clusters=(ClusterSpec(base=1), ClusterSpec(base=0)))
    assert get_point_names(load_scene(TABLE).with_edit(edit).validate()) == ()
