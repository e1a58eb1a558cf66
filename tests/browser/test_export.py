"""Exporting figures, whole views, tables and animations."""

import json
import struct
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import wgk
from tests.browser.driver import (
    capture_download,
    click_button,
    drag_pointer,
    get_handle_position,
    interpolate_handles,
    save_from_menu,
    wait_until_idle,
    wait_until_settled,
)
from wgk.scenes.scene import Scene, TransformEdit, UserData
from wgk.scenes.storage import serialize_scene


def read_svg_text(path):
    """Return the text of an SVG file, with each run of white space as one space."""
    return " ".join(" ".join(ElementTree.parse(path).getroot().itertext()).split())


def test_save_menu_exports_view_figure_and_table(visit, server):
    page = visit(server.url)
    wait_until_settled(page)
    expect(page.get_by_text("The map shows")).to_be_visible()
    expect(page.locator("[data-view] .js-plotly-plot")).to_have_count(3)
    png = save_from_menu(page, "The whole view as PNG").read_bytes()
    assert struct.unpack(">II", png[16:24]) == (1920, 1080)

    view_text = read_svg_text(save_from_menu(page, "The whole view as SVG"))
    view_only_phrases = ("The map of guarantees for cluster 0", "Seeding bound", "36 points")
    for phrase in (*view_only_phrases, "Proven optimal", "change cluster"):
        assert phrase in view_text

    page.locator(".wgk-save summary").first.click()
    page.get_by_role("checkbox", name="With title and caption").uncheck()
    figure_path = capture_download(page, lambda: click_button(page, "This figure as SVG"))
    figure_text = read_svg_text(figure_path)
    assert "change cluster" in figure_text
    assert not any(phrase in figure_text for phrase in view_only_phrases)
    assert "<image" not in figure_path.read_text()

    click_button(page, "All criteria")
    table_path = capture_download(page, lambda: click_button(page, "Save table"))
    first_row = table_path.read_text("utf-8-sig").splitlines()[1].split(",")
    assert float(first_row[2]) == pytest.approx(Scene().clustering.gap)


def test_save_menu_is_operable_by_keyboard(visit, server):
    page = visit(server.url)
    wait_until_settled(page)
    menu = page.locator(".wgk-save").first
    summary = menu.locator("summary")
    summary.focus()
    page.keyboard.press("Shift+Tab")
    expect(page.get_by_role("button", name="Fit all clusters")).to_be_focused()

    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="This figure as PNG")).to_be_focused()
    page.keyboard.press("Escape")
    expect(menu).to_have_js_property("open", False)
    expect(summary).to_be_focused()

    for key in ("Enter", "Tab", "Tab"):
        page.keyboard.press(key)
    assert "36 points" in read_svg_text(
        capture_download(page, lambda: page.keyboard.press("Enter"))
    )
    expect(summary).to_be_focused()

    page.keyboard.press("Enter")
    expect(menu).to_have_js_property("open", True)
    menu.get_by_label("With title and caption").press("Tab")
    expect(page.locator(".wgk-viewport > button:focus")).to_have_count(1)
    expect(menu).to_have_js_property("open", False)


def test_transform_view_exports_before_and_after_together(visit, server):
    scene = Scene().with_edit(TransformEdit(transform="shrink", strength=0.5))
    page = visit(server.build_url(scene, "transform"))
    expect(page.locator(".wgk-readings")).to_have_count(2)
    wait_until_idle(page)
    text = read_svg_text(save_from_menu(page, "The whole view as SVG"))
    for phrase in ("Shrink and push", "Before", "After", "1.20×", "3.01×"):
        assert phrase in text


def test_svg_export_is_valid_with_control_characters_in_labels(visit, server):
    labels = ["a\x01<b>", "a\x01<b>", "c\x1b", "c\x1b"]
    clustering = wgk.Clustering([[0, 0], [0, 1], [9, 0], [9, 1]], labels)
    page = visit(server.url)
    click_button(page, "Share")
    scene_file = {
        "name": "scene.json",
        "mimeType": "application/json",
        "buffer": serialize_scene(Scene(UserData(clustering, "t\x02"))),
    }
    page.locator("input[type=file]").set_input_files(scene_file)
    expect(page.locator("[data-cluster]")).to_have_count(2)
    page.keyboard.press("Escape")
    wait_until_settled(page)
    assert "a <b>" in read_svg_text(save_from_menu(page, "The whole view as SVG"))


def test_animation_export_follows_drag_path_and_ends_on_current_verdict(visit, server):
    page = visit(server.url)
    wait_until_settled(page)
    start_x, start_y = get_handle_position(page, 0)
    end_x, end_y = interpolate_handles(page, 0, 1, 0.95)
    drag_pointer(page, (start_x, start_y), (start_x, start_y + 90), release=False)
    page.mouse.move(end_x, end_y, steps=12)
    page.mouse.up()
    expect(page.locator("[data-guarantee]")).to_contain_text("Not optimal")
    wait_until_settled(page)
    page.reload()
    wait_until_settled(page)
    viewport_top = page.locator(".wgk-viewport").bounding_box()["y"]

    path = save_from_menu(page, "Animation")
    figure_json = path.read_text().rsplit('newPlot("animation", ', 1)[1]
    frames = json.loads(figure_json.removesuffix(")</script></html>"))["frames"]
    centroid_ys = [
        viewport_top + sum(trace["y"]) / len(trace["y"])
        for frame in frames
        for trace in frame["data"]
        if trace.get("name") == "Cluster 0"
    ]
    assert len(centroid_ys) == len(frames)
    assert centroid_ys[0] == pytest.approx(start_y, abs=2)
    assert max(centroid_ys) == pytest.approx(start_y + 90, abs=2)
    assert centroid_ys[-1] == pytest.approx(end_y, abs=2)

    offline_page = visit(path.rename(path.with_suffix(".html")).as_uri(), offline=True)
    expect(offline_page.locator(".gtitle")).to_contain_text("Proven optimal")
    offline_page.get_by_text("Play", exact=True).click(force=True)
    expect(offline_page.locator(".gtitle")).to_contain_text("Not optimal")
