"""Standalone files, used with the pointer and the keyboard, and images from `wgk export`."""

import html
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import wgk
from tests.browser.driver import (
    click_button,
    drag_pointer,
    get_element_center,
    get_handle_position,
    interpolate_handles,
)
from wgk.scenes.scene import Scene
from wgk.ui.standalone.interactive import ExportOptions, build_interactive_html
from wgk.ui.standalone.views import parse_view_url

pytestmark = [pytest.mark.browser, pytest.mark.slow]
TIMEOUT_MS = 60_000


def write_file(directory, path, sample_count):
    view = parse_view_url(f"http://class.test/{path}")
    document = build_interactive_html(view, ExportOptions(None, sample_count), lambda _: None)
    (directory / "view.html").write_text(document, "utf-8")
    return (directory / "view.html").as_uri()


def open_file(visit, url, **options):
    page = visit(url, **options)
    page.wait_for_selector("body[data-ready] canvas", timeout=TIMEOUT_MS)
    return page


def test_verdict_is_exact_for_the_position_shown(visit, tmp_path):
    page = open_file(visit, write_file(tmp_path, "", 150), viewport={"width": 600, "height": 800})
    page.wait_for_selector(".wgk-map-caption[data-drawn]")
    expect(page.locator("[data-view] .js-plotly-plot")).to_have_count(3, timeout=TIMEOUT_MS)
    clustering = Scene().clustering
    start, fixed = (np.array(get_handle_position(page, code)) for code in (0, 1))
    scale = np.linalg.norm(fixed - start) / clustering.centroid_distances[0, 1]

    drag_pointer(page, tuple(start), interpolate_handles(page, 0, 1, 0.47), steps=3)
    page.wait_for_selector('.wgk-panel[data-settled] [data-guarantee="proven"]')
    offset = (get_handle_position(page, 0) - start) * [1, -1] / scale
    expected = wgk.certify(wgk.move(clustering, 0, offset))["variational"].value
    value = page.locator('[data-criterion="variational"]').get_attribute("data-value")
    assert float(value) == pytest.approx(expected, abs=0.005)
    expect(page.locator('[data-cluster="1"]')).to_have_attribute("inert", "")
    assert page.evaluate("document.documentElement.scrollWidth") <= 600


def test_notebook_view_drags_in_its_sandbox(visit, tmp_path):
    clustering = Scene().clustering
    names = np.array(["<img src=x onerror=alert(1)>", "b", "c"])
    view = wgk.explore_clustering(
        clustering.coordinates, names[clustering.codes], cluster=names[0], position_count=150
    )
    (tmp_path / "notebook.html").write_text(view._repr_html_(), "utf-8")
    page = visit((tmp_path / "notebook.html").as_uri())
    frame = page.frame_locator("iframe")
    expect(frame.locator(".wgk-map-caption")).to_contain_text(names[0], timeout=TIMEOUT_MS)
    assert html.escape(names[0]) in view.html
    frame.locator('[data-cluster="0"]').drag_to(frame.locator('[data-cluster="1"]'), force=True)
    expect(frame.locator('[data-guarantee="unstable"]')).to_be_visible()
    expect(frame.locator("img")).to_have_count(0)


@pytest.mark.parametrize(
    "path", ["generate", "transform", "axioms", "papers?result=variational-gap"]
)
def test_slider_changes_the_headline(visit, tmp_path, path):
    page = open_file(visit, write_file(tmp_path, path, 5))
    text = page.locator("#wgk-components").inner_text()
    slider = page.locator(".wgk-slider input")
    is_at_start = slider.input_value() == slider.get_attribute("min")
    headline = page.locator(".wgk-headline").last
    initial_headline = headline.inner_text()
    slider.press("End" if is_at_start else "Home")
    expect(headline).not_to_have_text(initial_headline, use_inner_text=True)
    slider.blur()
    page.wait_for_selector("body:not([data-unsaved])")
    assert page.locator("#wgk-components").inner_text() != text
    expect(slider).to_have_value(slider.get_attribute("max" if is_at_start else "min"))


def test_paper_figure_without_a_slider_has_a_draggable_handle(visit, tmp_path):
    page = open_file(visit, write_file(tmp_path, "papers?result=motion", 60))
    page.wait_for_selector('[data-point="0"][style*=transform]')
    initial_text = page.locator(".wgk-panel").inner_text()
    start = get_element_center(page, '[data-point="0"]')
    drag_pointer(page, start, (start[0] + 150, start[1] - 120), steps=2)
    page.wait_for_selector("body:not([data-unsaved])")
    expect(page.locator(".wgk-panel")).not_to_have_text(initial_text, use_inner_text=True)
    expect(page.locator(".wgk-panel")).not_to_contain_text("No preview")
    expect(page.locator(".wgk-statement")).to_contain_text("motion-transform")


def test_kmeans_centroid_moves_and_its_run_can_be_stepped(visit, tmp_path):
    page = open_file(visit, write_file(tmp_path, "kmeans", 12))
    page.wait_for_selector('[data-centroid="0"][style*=transform]')
    start = get_element_center(page, '[data-centroid="0"]')
    center = get_element_center(page, "canvas")
    drag_pointer(page, start, center, steps=3)
    page.wait_for_selector(".wgk-playground:not([data-editing])")
    assert get_element_center(page, '[data-centroid="0"]') != start
    # The grid is far coarser than the step of an arrow key.
    dragged_x, _ = get_element_center(page, '[data-centroid="0"]')
    page.locator('[data-centroid="0"]').press("ArrowLeft")
    page.wait_for_function(
        "(x) => document.querySelector('[data-centroid]').getBoundingClientRect().right < x",
        arg=dragged_x,
    )
    page.wait_for_selector(".wgk-playground:not([data-editing])")
    page.locator('[data-centroid="0"]').press("Delete")
    expect(page.locator("[data-centroid]")).to_have_count(3)
    page.wait_for_selector(".wgk-playground:not([data-editing])")
    page.locator(".wgk-player input").press("End")
    page.wait_for_selector(".wgk-playground[data-ended]")


def test_share_builds_a_file_of_the_view_on_screen(visit, server, tmp_path):
    page = visit(server.build_url(page="transform"))
    page.wait_for_selector(".wgk-slider input", timeout=TIMEOUT_MS)
    click_button(page, "Share")
    page.get_by_role("button", name="Standalone HTML").click()
    button = page.get_by_role("button", name="Download HTML")
    button.wait_for(timeout=3 * TIMEOUT_MS)
    with page.expect_download() as download:
        button.click()
    download.value.save_as(tmp_path / "view.html")
    file_page = open_file(visit, (tmp_path / "view.html").as_uri())
    expect(file_page.get_by_role("slider", name="Strength")).to_be_visible()
    expect(file_page.locator("#wgk-fixed")).to_contain_text("Everything else is fixed")


def test_command_writes_images(browser, tmp_path):
    for name, path in (("move.svg", "?cluster=2"), ("generate.png", "generate")):
        arguments = ["export", f"http://class.test/{path}", "-o", tmp_path / name]
        subprocess.run(
            [sys.executable, "-c", "from wgk.cli import main; main()", *arguments], check=True
        )
    slide = (tmp_path / "move.svg").read_text("utf-8")
    assert "The map of guarantees for cluster 2" in slide
    assert "Proven optimal" in slide
    with Image.open(tmp_path / "generate.png") as image:
        assert image.size == (1920, 1080)
        assert len(image.getcolors(1 << 24)) > 100
