"""Translating and rotating clusters by pointer, touch and keyboard."""

import math

import numpy as np
import pytest
from playwright.sync_api import expect

import wgk
from tests.browser.driver import (
    click_button,
    drag_pointer,
    get_criterion_row,
    get_criterion_value,
    get_element_center,
    get_handle_position,
    get_url_scene,
    interpolate_handles,
    wait_until_idle,
    wait_until_settled,
)
from tests.browser.move.helpers import (
    PHONE_VIEWPORT,
    ROTATE_HANDLE_SELECTOR,
    get_canvas_box,
    get_headline,
    in_2d_and_3d,
    open_move_page,
)
from wgk.plots.canvas.projection import Projection
from wgk.scenes.scene import Recipe, Scene


@in_2d_and_3d
def test_verdicts_update_during_drag_and_match_library(visit, server, dim):
    page = open_move_page(visit, server, dim)
    initial_report = wgk.certify(Scene(Recipe(dim=dim)).clustering)
    holding_count = sum(map(bool, initial_report.values()))
    expect(page.locator('[data-holds="true"]')).to_have_count(holding_count)
    expect(get_headline(page)).to_have_attribute("data-guarantee", "wide_gap")

    midway = interpolate_handles(page, 0, 1, 0.4)
    destination = interpolate_handles(page, 0, 1, 0.6 if dim == 3 else 0.92)
    drag_pointer(page, get_handle_position(page, 0), midway, release=False)
    expect(get_criterion_row(page, "variational")).to_have_attribute("data-holds", "false")
    expect(get_criterion_row(page, "equal_ball")).to_have_attribute("data-holds", "true")
    expect(get_headline(page)).to_have_attribute("data-guarantee", "proven")

    page.mouse.move(*destination)
    page.mouse.up()
    wait_until_settled(page)
    assert get_handle_position(page, 0) == pytest.approx(destination, abs=1)
    for name, verdict in wgk.certify(get_url_scene(page).clustering).items():
        if verdict.value is not None:
            assert get_criterion_value(page, name) == pytest.approx(verdict.value)


def test_overlap_is_not_optimal_and_improvement_can_be_adopted(visit, server):
    page = open_move_page(visit, server)
    drag_pointer(page, get_handle_position(page, 0), interpolate_handles(page, 0, 1, 0.95))
    expect(get_headline(page)).to_contain_text("Not optimal")
    expect(get_headline(page)).to_have_attribute("data-guarantee", "unstable")
    expect(get_headline(page)).to_contain_text("nearer another centroid")
    expect(page.locator(".wgk-legend")).to_contain_text("Changes cluster")
    expect(page.locator('[data-line="drag"]')).to_contain_text("not a motion-transform")
    wait_until_idle(page)
    click_button(page, "Show it")
    expect(get_criterion_row(page, "stable")).to_have_attribute("data-holds", "true")


@in_2d_and_3d
def test_rotation_keeps_centroids_and_arrow_keys_translate(visit, server, dim):
    page = open_move_page(visit, server, dim)
    original = Scene(Recipe(dim=dim)).clustering
    x, y = get_handle_position(page, 0)
    drag_pointer(page, get_element_center(page, ROTATE_HANDLE_SELECTOR), (x - 50, y))
    wait_until_settled(page)
    rotated = get_url_scene(page).clustering
    assert rotated.centroids == pytest.approx(original.centroids)
    assert not np.allclose(rotated.points, original.points)
    expected_value = wgk.certify(rotated)["stable"].value
    assert get_criterion_value(page, "stable") == pytest.approx(expected_value)

    page.locator('[data-cluster="0"]').focus()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    wait_until_settled(page)
    assert get_handle_position(page, 0) == pytest.approx((x + 36, y), abs=1)


def test_keyboard_moves_focused_cluster_and_tab_keeps_selection(visit, server):
    page = open_move_page(visit, server)
    initial_ys = np.array([get_handle_position(page, code)[1] for code in (0, 1)])
    page.locator('[data-cluster="0"]').focus()
    page.keyboard.press("Tab")
    expect(page.locator('[data-cluster="1"]')).to_be_focused()
    expect(page.locator('[data-cluster="0"]')).to_have_attribute("aria-current", "true")

    for key in ("ArrowUp", "Shift+Tab", "ArrowUp", "ArrowUp", "Tab", "Tab", "r"):
        page.keyboard.press(key)
    wait_until_settled(page)
    final_ys = [get_handle_position(page, code)[1] for code in (0, 1)]
    assert initial_ys - final_ys == pytest.approx([24, 12], abs=1)
    assert get_url_scene(page).poses[2].rotation is not None


def test_touch_drags_cluster_on_phone(visit, server):
    page = open_move_page(visit, server, viewport=PHONE_VIEWPORT, has_touch=True, is_mobile=True)
    cdp_session = page.context.new_cdp_session(page)

    def dispatch_touch(event_type, *positions):
        touch_points = [{"x": x, "y": y} for x, y in positions]
        cdp_session.send(
            "Input.dispatchTouchEvent", {"type": event_type, "touchPoints": touch_points}
        )

    path = np.linspace(get_handle_position(page, 0), interpolate_handles(page, 0, 1, 0.5), 6)
    start, *positions = path.tolist()
    dispatch_touch("touchStart", start)
    for position in positions:
        dispatch_touch("touchMove", position)
    dispatch_touch("touchEnd")
    expect(get_criterion_row(page, "variational")).to_have_attribute("data-holds", "false")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_VIEWPORT["width"]


def test_cluster_dragged_off_canvas_stays_visible(visit, server):
    page = open_move_page(visit, server)
    drag_pointer(page, get_handle_position(page, 0), (1360, 760))
    wait_until_settled(page)
    canvas = get_canvas_box(page)
    x, y = get_handle_position(page, 0)
    assert x < canvas["x"] + canvas["width"]
    assert y < canvas["y"] + canvas["height"]


def test_press_on_point_selects_its_cluster_where_balls_overlap(visit, server):
    scene = Scene.from_preset("iris")
    page = visit(server.build_url(scene))
    wait_until_settled(page)
    projection = Projection(scene.clustering)
    handles = np.array([get_handle_position(page, code) for code in range(3)])
    scale = math.dist(*handles[:2]) / math.dist(*projection.centroids[:2])
    pixels = handles[0] + (projection.points - projection.centroids[0]) * (scale, -scale)
    for code in (1, 2, 1):
        # Of the points inside both drag areas and clear of the handles, press the deepest.
        distances = np.linalg.norm(pixels - handles[3 - code], axis=1)
        is_clear = np.linalg.norm(pixels[:, None] - handles, axis=2).min(axis=1) > 20
        index = np.where(is_clear & (projection.codes == code), distances, np.inf).argmin()
        other_area = page.locator(".wgk-drag-area").nth(3 - code).bounding_box()
        assert distances[index] < other_area["width"] / 2
        page.mouse.click(*pixels[index].tolist())
        expect(page.locator(f'[data-cluster="{code}"]')).to_have_attribute("aria-current", "true")
