"""`wgk export`: what a standalone file holds, and the command's refusals."""

import base64
import gzip
import itertools
import json
import re
import socket
import sys
import time

import numpy as np
import pytest

import wgk
from wgk.scenes.scene import Scene, UserData
from wgk.scenes.storage import serialize_scene
from wgk.ui.standalone import budget, images, sampling

MARKUP = "</script><img src=x onerror=alert(1)>"


def read_data(document):
    encoded = re.search(r'id="wgk-data">([^<]*)<', document)[1]
    return json.loads(gzip.decompress(base64.b64decode(encoded)))


def export_document(run_wgk, tmp_path, arguments):
    result = run_wgk(f"export {arguments} -o out.html")
    assert result.status == 0, result.stderr
    return (tmp_path / "out.html").read_text("utf-8")


def test_each_cell_matches_certify_and_no_host_is_contacted(run_wgk, tmp_path, monkeypatch):
    connections = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: connections.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address: connections.append(address))
    document = export_document(run_wgk, tmp_path, "http://class.test/?cluster=1 --samples 30")
    lookup = read_data(document)["lookup"]
    assert (lookup["index"], connections) == (1, [])
    outcomes = set()
    for offset, cell in zip(sampling.list_positions(lookup["grid"]), lookup["cells"], strict=True):
        verdict = wgk.certify(wgk.move(Scene().clustering, 1, offset))["variational"]
        state = cell["evaluate_poses"]["criterion_states"]["variational"]
        assert state["holds"] == verdict.holds
        assert float(state["value"]) == pytest.approx(verdict.value)
        outcomes.add(verdict.holds)
    assert outcomes == {True, False}
    for cell, index in zip(lookup["cells"], lookup["profile_indices"], strict=True):
        assert (
            lookup["profiles"][index]["neighbor"] == cell["evaluate_poses"]["nearest"]["neighbor"]
        )


@pytest.mark.parametrize(
    ("arguments", "label"),
    [
        ("http://class.test/generate", "Margin"),
        ("http://class.test/prefix/transform", "Strength"),
        ("http://class.test/axioms?view=consistency --control Separate", "Separate"),
    ],
)
def test_file_has_one_slider_that_reaches_only_evaluated_values(
    run_wgk, tmp_path, arguments, label
):
    data = read_data(export_document(run_wgk, tmp_path, f"{arguments} --samples 4"))
    [slider] = [slider for props in data["components"] for slider in props.get("sliders", ())]
    values = data["lookup"]["values"]
    assert slider["label"] == label
    assert slider["value"] in values
    assert values == pytest.approx(slider["low"] + slider["step"] * np.arange(len(values)))
    assert slider["high"] == values[-1]
    assert len({json.dumps(response["views"]) for response in data["lookup"]["responses"]}) > 1


def test_each_kmeans_cell_starts_at_its_position(run_wgk, tmp_path):
    arguments = "http://class.test/kmeans --control 2 --samples 4"
    data = read_data(export_document(run_wgk, tmp_path, arguments))
    [initial_props] = data["components"]
    lookup = data["lookup"]
    for position, cell in zip(
        sampling.list_positions(lookup["grid"]), lookup["cells"], strict=True
    ):
        expected = [initial_props["centroids"][0], position, initial_props["centroids"][2]]
        np.testing.assert_allclose((initial_props | cell["props"])["centroids"], expected)


def test_user_text_stays_text(run_wgk, tmp_path):
    original = Scene().clustering
    labels = np.array([MARKUP, "b", "c"])[original.codes]
    scene = Scene(UserData(wgk.Clustering(original.coordinates, labels), MARKUP))
    (tmp_path / "scene.json").write_bytes(serialize_scene(scene))
    result = run_wgk("export scene.json -o out.html --samples 4")
    document = (tmp_path / "out.html").read_text("utf-8")
    assert "It holds your own data." in result.stdout
    assert "<img" not in document
    assert "&lt;/script&gt;&lt;img" in document


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("http://class.test/ -o out.pdf", "must end in one of .html, .png, .svg"),
        ("missing.json -o out.html", "neither a file nor a link"),
        ("http://class.test/?s=file -o out.html", "does not hold its scene"),
        ("http://class.test/lessons -o out.html", "cannot be exported"),
        ("http://class.test/sweep -o out.html", "Export an image"),
        ("http://class.test/ -o out.html --control 7", "no cluster '7'. Use one of: 0, 1, 2"),
        ("http://class.test/ -o out.png --samples 9", "applies only to an .html file"),
    ],
)
def test_invalid_input_is_refused(run_wgk, tmp_path, arguments, message):
    result = run_wgk(f"export {arguments}")
    assert result.status == 1
    assert message in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_existing_output_is_kept(run_wgk, tmp_path):
    (tmp_path / "out.html").write_text("notes")
    assert "--force" in run_wgk("export http://class.test/ -o out.html").stderr
    assert (tmp_path / "out.html").read_text() == "notes"


def test_scene_over_the_size_budget_is_refused(run_wgk, monkeypatch):
    monkeypatch.setattr(budget, "_ENCODED_BUDGET_BYTES", 10_000)
    assert "too large" in run_wgk("export http://class.test/ -o out.html").stderr


@pytest.mark.parametrize("page", ["move", "kmeans"])
def test_file_does_not_depend_on_the_clock(run_wgk, tmp_path, monkeypatch, page):
    monkeypatch.setattr(budget, "_CPU_BUDGET_MS", 500)
    document = export_document(run_wgk, tmp_path, f"http://class.test/{page}")
    for name in ("process_time", "perf_counter"):
        monkeypatch.setattr(time, name, itertools.count(step=10.0).__next__)
    is_identical = document == export_document(
        run_wgk, tmp_path, f"http://class.test/{page} --force"
    )
    assert is_identical  # A diff of several megabytes would take minutes.


@pytest.mark.parametrize("axes", [[[1.0, 0.0]], [[1.0, 0.0], [0.0, 1.0]]], ids=["1d", "2d"])
@pytest.mark.parametrize("count", [40, 300])
def test_grid_nearly_fills_its_count_and_includes_the_start(axes, count):
    box = np.array([[0.0, 0.0], [9.0, 5.0]])
    origin = np.full(len(axes), 0.3)
    grid = sampling.build_grid(box, np.array([2.0, 1.0]), origin, np.array(axes), count)
    positions = sampling.list_positions(grid)
    assert 0.8 * count <= len(positions) <= count
    assert origin.tolist() in positions


def test_missing_extra_is_named(run_wgk, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.sync_api", None)
    assert "pip install 'wgk[export]'" in run_wgk("export http://class.test/ -o out.png").stderr


@pytest.mark.slow
def test_missing_chromium_is_named(run_wgk, monkeypatch, tmp_path):
    monkeypatch.setattr(images, "_find_chromium", lambda _: str(tmp_path / "chromium"))
    assert "Images need Chromium" in run_wgk("export http://class.test/ -o out.svg").stderr
