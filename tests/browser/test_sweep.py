"""The Sweep page and its lesson, with real pointer and key events."""

import math

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    capture_download,
    click_button,
    drag_pointer,
    get_element_center,
    get_url_scene,
    navigate_to,
    save_from_menu,
    select_option,
    wait_until_idle,
    wait_until_settled,
)
from tests.browser.lesson_driver import get_feedback
from wgk.scenes.scene import Scene
from wgk.scenes.sweep import SWEEP_AXES

MARKER = ".wgk-sweep-marker"


def get_diagram_position(page, value, distance, parameter="cluster_size"):
    axis = SWEEP_AXES[parameter]
    box = page.locator(".wgk-sweep-area").bounding_box()
    min_distance, max_distance = axis.distance_range
    x = math.log(value / axis.values[0]) / math.log(axis.values[-1] / axis.values[0])
    y = math.log(max_distance / distance) / math.log(max_distance / min_distance)
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def drag_marker(page, *position, release=True):
    end = get_diagram_position(page, *position)
    drag_pointer(page, get_element_center(page, MARKER), end, release=release)


def expect_guarantee(page, level):
    expect(page.locator(".wgk-headline")).to_have_attribute("data-guarantee", level)


@pytest.mark.slow
def test_marker_drives_scene_survives_reload_and_opens_in_move(server, visit):
    page = visit(server.build_url(page="sweep"))
    expect_guarantee(page, "proven")
    wait_until_idle(page)
    expect(page.locator(".wgk-sweep[data-complete]")).to_be_attached()

    drag_marker(page, 250, 1.4, release=False)
    expect_guarantee(page, "unstable")
    page.mouse.move(*get_diagram_position(page, 16, 20))
    expect_guarantee(page, "wide_gap")
    page.mouse.up()
    for _ in range(5):
        page.keyboard.press("ArrowRight")
    expect_guarantee(page, "proven")
    page.wait_for_url("**at=160*")

    page.reload()
    expect(page.locator(".wgk-sweep-panel")).to_contain_text("160 points per cluster")
    wait_until_idle(page)
    assert get_element_center(page, MARKER) == pytest.approx(
        get_diagram_position(page, 160, 20), abs=3
    )
    assert "Points per cluster" in save_from_menu(page, "This figure as SVG").read_text()

    click_button(page, "Open in Move")
    wait_until_settled(page)
    expect_guarantee(page, "proven")
    clustering = get_url_scene(page).clustering
    assert clustering.sizes.tolist() == [160] * 3
    assert clustering.centroid_distances[0, 1] == pytest.approx(20, rel=0.02)
    click_button(page, "Undo")
    expect_guarantee(page, "wide_gap")
    wait_until_idle(page)
    assert get_url_scene(page) == Scene()
    navigate_to(page, "Sweep")
    expect(page.locator(".wgk-sweep-panel")).to_contain_text("160 points per cluster")


@pytest.mark.slow
def test_controls_change_curves_and_download(server, visit):
    page = visit(server.build_url(page="sweep", view="base_k=2"))
    click_button(page, "Radius ratio")
    chart = page.locator(".wgk-sweep-chart")
    expect(chart).to_contain_text("Radius of the first cluster")
    select_option(page, "Add a criterion", "Two-cluster limit")
    expect(chart).to_contain_text("Two-cluster limit")
    page.keyboard.press("Escape")
    page.get_by_text("Seeding probability").click()
    expect(chart).to_contain_text("Seeding bound (eq. 5)")
    wait_until_idle(page)
    table = pd.read_csv(capture_download(page, lambda: click_button(page, "Download data")))
    assert set(table["radius_ratio"]) == set(SWEEP_AXES["radius_ratio"].values)
    assert table["two_cluster"].tolist() == pytest.approx([1 + math.sqrt(3)] * len(table))


@pytest.mark.slow
def test_lesson_step_is_solved_by_dragging_marker(server, visit):
    page = visit(server.build_url(page="lessons", view="lesson=more-points&step=1"))
    expect(page.locator(".wgk-sweep-diagram")).to_have_css("opacity", "0")
    click_button(page, "More than 50")
    expect(page.locator(".wgk-sweep-diagram")).to_have_css("opacity", "1")
    wait_until_idle(page)
    drag_marker(page, 1000, 20)
    expect(get_feedback(page)).to_contain_text("Follow the top curve")
    drag_marker(page, 1000, 62)
    expect(get_feedback(page)).to_contain_text("Done.")
    wait_until_idle(page)
    page.reload()
    expect(get_feedback(page)).to_contain_text("Done.")
    expect_guarantee(page, "wide_gap")
