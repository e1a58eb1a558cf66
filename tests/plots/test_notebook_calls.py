"""The first calls that one would type in a notebook."""

from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris

import wgk
from wgk import plots

X, SPECIES = load_iris(return_X_y=True)
TABLE = pd.DataFrame(X, columns=list("abcd")).assign(species=SPECIES)
MODEL = KMeans(3, n_init=10, random_state=0).fit(X)


@pytest.mark.parametrize("plot", [plots.scene, plots.margins, plots.chances, plots.kmeans])
def test_plot_takes_labels_as_certify_does(plot):
    expected_figure = plot(wgk.Clustering(X, SPECIES))

    assert plot(X, SPECIES) == plot(X, labels=SPECIES) == plot(TABLE, "species") == expected_figure


def test_clustering_and_scene_take_fitted_model():
    assert wgk.Clustering(X, MODEL).cost == pytest.approx(MODEL.inertia_)
    assert plots.scene(X, MODEL) == plots.scene(X, MODEL.labels_)


def test_scene_title_reports_better_clustering():
    assert "lower inertia" in plots.scene(X, SPECIES).layout.title.text.replace("<br>", " ")


def test_kmeans_takes_k_and_sklearn_method_name():
    expected_figure = plots.kmeans(wgk.Clustering(X, np.arange(150) % 4), "kmeans++")

    assert plots.kmeans(X, k=4) == plots.kmeans(X, k=4, start="k-means++") == expected_figure


def test_kmeans_starts_at_given_centroids():
    points = np.array([[0.0, 0], [1, 0], [10, 0], [11, 0]])

    first_frame = plots.kmeans(points, start=[[3.25, 1], [4.5, 1]]).frames[0]

    first_x_values = np.hstack([trace.x for trace in first_frame.data if trace.x is not None])
    assert {3.25, 4.5} <= set(first_x_values)


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "needs k"), ({"k": 151}, "k=151"), ({"k": 2, "start": X[:3]}, "3 centroids")],
)
def test_kmeans_names_invalid_argument(options, message):
    with pytest.raises(wgk.InputError, match=message):
        plots.kmeans(X, **options)


def test_choice_of_k_converts_to_data_frame():
    table = pd.DataFrame(wgk.choose_k([0, 1, 9, 10], k_max=2))

    assert table[["k", "cost"]].to_numpy().tolist() == [[1, 82], [2, 1]]


@pytest.mark.parametrize("value", [np.nan, "tall"])
def test_error_names_data_frame_column(value):
    table = pd.DataFrame({"width": [1.0, 2.0, 3.0], "height": [1.0, value, 3.0]})
    for call in (wgk.certify, wgk.Clustering, lambda data, _: wgk.best_kmeans(data, 2)):
        with pytest.raises(wgk.InputError, match="height"):
            call(table, [0, 0, 1])


@pytest.mark.slow
def test_lab_notebook_runs():
    notebook = nbformat.read(Path(__file__).parents[2] / "examples/lab.ipynb", as_version=4)

    NotebookClient(notebook, timeout=300).execute()

    assert "Not optimal" in str([cell.get("outputs") for cell in notebook.cells])
