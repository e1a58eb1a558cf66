from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import wgk
from tests import reference
from wgk import plots
from wgk.plots.canvas.overlays import build_misassigned_traces
from wgk.plots.canvas.projection import Projection
from wgk.plots.style import get_cluster_color
from wgk.plots.thumbnails import render_thumbnail
from wgk.scenes.presets.registry import PRESETS
from wgk.scenes.scene import Scene


@pytest.mark.parametrize("dim", [1, 2, 3, 5])
def test_public_plots_return_valid_plotly_figures(dim):
    clustering = wgk.make_clusters(dim=dim, rng=0)
    transformed = wgk.transform(clustering, "consistent", 0.5)
    figure = plots.scene(clustering, zone="nice_ball")
    markers = next(trace for trace in figure.data if trace.name == "Cluster 1")
    assert markers.type == ("scatter3d" if dim == 3 else "scatter")
    assert len(markers.x) == 12
    assert plots.margins(clustering).data[0].x[0] == pytest.approx(np.log2(1.2))
    assert len(plots.stream(clustering).frames) == clustering.n
    assert plots.kmeans(clustering).frames
    assert plots.kmeans(transformed).frames
    assert plots.pairs(clustering, transformed).data
    for plot in (plots.spectrum, plots.repair, plots.chances):
        assert plot(transformed).data
    assert "A projection" in plots.scene(transformed).layout.title.subtitle.text


@pytest.mark.parametrize(("cluster_size", "is_sampled"), [(500, False), (5000, True)])
def test_misassigned_points_are_all_marked_or_counted_in_legend(cluster_size, is_sampled):
    original = wgk.make_clusters((cluster_size,) * 3, rng=0)
    offset = original.centroid_offsets[0, 1] * (1 - 0.4 / original.centroid_distances[0, 1])
    moved = wgk.move(original, 0, offset)
    nearest_codes = np.linalg.norm(moved.points[:, None] - moved.centroids, axis=2).argmin(axis=1)
    expected_codes = nearest_codes[nearest_codes != moved.codes]
    *_, rings, legend_entry = build_misassigned_traces(Projection(moved), moved)
    assert len(expected_codes) > 300
    assert (f"{len(rings['x'])} of {len(expected_codes):,}" in legend_entry["name"]) is is_sampled
    if not is_sampled:
        assert rings["marker"]["color"].tolist() == expected_codes.tolist()


@pytest.mark.parametrize("preset_name", PRESETS)
def test_preset_thumbnail_shows_every_cluster(preset_name):
    clustering = Scene.from_preset(preset_name).clustering
    svg = b64decode(render_thumbnail(clustering).split(",")[1]).decode()
    assert len(ElementTree.fromstring(svg)) >= clustering.k
    assert all(get_cluster_color(code) in svg for code in range(clustering.k))
    assert "nan" not in svg


def test_projection_note_reports_sample_size_and_explained_variance():
    points, labels = reference.make_blobs(0, [9000, 5], dim=6)
    projection = Projection(wgk.Clustering(points, labels))
    variances = np.linalg.eigvalsh(np.cov(points.T))
    assert len(projection.get_cluster_points(1)) == 5
    assert "of 9,005 points" in projection.note
    percentage = float(projection.note.split("showing ")[1].split("%")[0])
    assert percentage == pytest.approx(100 * variances[-2:].sum() / variances.sum(), abs=0.5)


def test_scene_plot_escapes_cluster_labels():
    figure = plots.scene(wgk.Clustering([0, 1], ["<b>$x$</b>", "b"]))
    assert "&lt;b&gt;&#36;x&#36;&lt;/b&gt;" in [trace.name for trace in figure.data]


def test_projection_spreads_only_overlapping_points():
    overlapping = Projection(Scene.from_preset("bound_fails_on_distances").clustering)
    assert pdist(overlapping.points).min() > 0.012 * np.ptp(overlapping.points, axis=0).max()
    assert "spread out" in overlapping.note
    separate = Projection(wgk.transform(wgk.make_clusters(rng=0), "inner", 0.5))
    assert "spread out" not in separate.note
