"""The text, layout and file names of slides, and GIFs."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageChops
from playwright.sync_api import expect

from tests.browser.driver import (
    capture_download,
    click_button,
    drag_pointer,
    get_handle_position,
    get_url_scene,
    interpolate_handles,
    save_from_menu,
    wait_until_idle,
    wait_until_settled,
)
from tests.browser.test_export import read_svg_text
from wgk.certification.criteria import CRITERIA
from wgk.scenes.scene import Recipe, Scene

GIF_TIMEOUT_MS = 180_000
CANVAS_BOX = (14, 60, 530, 480)


def open_move_page(visit, server, **options):
    page = visit(server.url, **options)
    wait_until_settled(page)
    expect(page.locator("[data-view] .js-plotly-plot")).to_have_count(3)
    return page


def read_figure_boxes(path):
    """Return the (x, y, width, height) of each figure on an SVG slide."""
    figures = ElementTree.parse(path).getroot().findall("{*}svg")
    return [[float(svg.get(name)) for name in ("x", "y", "width", "height")] for svg in figures]


def read_frame_count(path):
    with Image.open(path) as gif:
        assert (gif.format, gif.size) == ("GIF", (960, 540))
        return gif.n_frames


def has_change_in(path, box):
    """Return whether the first and last frames of a GIF differ within the pixel `box`."""
    with Image.open(path) as gif:
        first_frame = gif.convert("RGB").crop(box)
        gif.seek(gif.n_frames - 1)
        return (
            ImageChops.difference(first_frame, gif.convert("RGB").crop(box)).getbbox() is not None
        )


def save_gif(page, name):
    page.locator(".wgk-save summary").first.click()
    with page.expect_download(timeout=GIF_TIMEOUT_MS) as download:
        click_button(page, f"{name} as GIF")
    expect(page.locator(".wgk-gif-dialog")).to_have_count(0)
    return download.value.path()


def test_move_saves_each_chart_alone_and_gifs_with_charts(visit, server):
    page = open_move_page(visit, server)
    file_names = []
    page.on("download", lambda download: file_names.append(download.suggested_filename))
    titles = {
        "margins": "Separation ratio:",
        "seeding": "Seeding probability:",
        "membership": "Points that change cluster:",
    }
    for view, title in titles.items():
        page.locator(f"[data-view={view}] .wgk-save summary").click()
        path = capture_download(page, lambda: click_button(page, "This figure as SVG"))
        text = read_svg_text(path)
        assert [other for other in titles.values() if other in text] == [title]
        assert "36 points" in text
        assert len(read_figure_boxes(path)) == 1
    assert len({re.sub(r"\d", "", name) for name in file_names}) == 3

    drag_pointer(page, get_handle_position(page, 0), interpolate_handles(page, 0, 1, 0.5), steps=4)
    wait_until_settled(page)
    panel = page.locator(".wgk-panel")
    initial_text = panel.inner_text()
    scene = get_url_scene(page)
    *_, (x, y, width, height) = read_figure_boxes(save_from_menu(page, "The whole view as SVG"))
    for name in ("Your drags", "Radius sweep"):
        path = save_gif(page, name)
        assert read_frame_count(path) >= 3
        assert has_change_in(path, CANVAS_BOX)
        assert has_change_in(path, (x, y, x + width, y + height))
        expect(panel).to_have_css("opacity", "1")
        expect(panel).to_have_text(initial_text, use_inner_text=True)
    assert get_url_scene(page) == scene


def test_whole_view_fills_slide_from_phone(visit, server):
    page = open_move_page(visit, server, viewport={"width": 390, "height": 844})
    canvas, *charts = read_figure_boxes(save_from_menu(page, "The whole view as SVG"))
    assert canvas[2] > 480
    assert canvas[3] > 380
    assert len(charts) == 3
    for x, _, width, height in charts:
        assert x > canvas[0] + canvas[2]
        assert x + width == pytest.approx(946, abs=1)
        assert height > 85
    assert charts[-1][1] + charts[-1][3] == pytest.approx(canvas[1] + canvas[3], abs=1)


def test_run_slide_names_step_and_gif_has_every_step(visit, server):
    page = visit(server.build_url(page="kmeans"))
    expect(page.get_by_text("Make a guess")).to_be_visible()
    step_slider = page.get_by_role("slider", name="Step")
    last_step = int(step_slider.get_attribute("max"))
    text = read_svg_text(save_from_menu(page, "This figure as SVG"))
    assert f"step 0 of {last_step}" in text
    assert not re.search(r"\?|guess|press", text)

    assert read_frame_count(save_gif(page, "Every step")) == last_step + 1
    expect(step_slider).to_have_value("0")


def test_generate_slide_names_recipe_and_slider_gif_keeps_scene(visit, server):
    scene = Scene(Recipe(separation="dual", margin=0.35))
    page = visit(server.build_url(scene, "generate"))
    headline = page.locator(".wgk-headline b")
    expect(headline).to_contain_text("1.35×")
    wait_until_idle(page)
    text = read_svg_text(save_from_menu(page, "This figure as SVG"))
    assert f"{CRITERIA['dual'].title}, margin +35%" in text

    page.locator(".wgk-save summary").click()
    click_button(page, "Margin sweep as GIF")
    expect(headline).not_to_contain_text("1.35×")
    click_button(page, "Cancel")
    expect(headline).to_contain_text("1.35×")

    assert read_frame_count(save_gif(page, "Margin sweep")) == 21
    expect(headline).to_contain_text("1.35×")
    assert get_url_scene(page) == scene


def test_sweep_slide_has_no_question_and_gif_restores_marker(visit, server):
    page = visit(server.build_url(page="sweep"))
    page.wait_for_selector(".wgk-sweep[data-complete]", timeout=GIF_TIMEOUT_MS)
    panel = page.locator(".wgk-sweep-panel")
    initial_text = panel.inner_text()
    text = read_svg_text(save_from_menu(page, "The whole view as SVG"))
    assert "5 radii apart, with 64 points per cluster" in text
    assert "?" not in text
    assert read_frame_count(save_gif(page, "Points sweep")) == 12
    expect(panel).to_have_text(initial_text, use_inner_text=True)


def test_axioms_slide_omits_prompt(visit, server):
    page = visit(server.build_url(page="axioms", view="view=consistency"))
    expect(page.get_by_text("Tighten the clusters, and separate them")).to_be_visible()
    wait_until_idle(page)
    text = read_svg_text(save_from_menu(page, "The whole view as SVG"))
    assert "Before any change" in text
    assert not re.search(r"\?|Tighten", text)


def test_command_writes_gif(browser, tmp_path):
    arguments = ["export", "http://class.test/", "-o", tmp_path / "move.gif"]
    subprocess.run(
        [sys.executable, "-c", "from wgk.cli import main; main()", *arguments], check=True
    )
    assert read_frame_count(tmp_path / "move.gif") == 31
