"""The scene and the camera across Undo, links and other pages."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    click_button,
    drag_pointer,
    get_criterion_row,
    get_criterion_value,
    get_handle_position,
    get_url_scene,
    interpolate_handles,
    load_preset,
    navigate_to,
    select_option,
    wait_until_idle,
    wait_until_settled,
)
from tests.browser.move.helpers import MAIN_SELECTOR, measure_vertical_overflow, open_move_page
from wgk.scenes.presets.registry import PRESETS
from wgk.scenes.scene import Scene


def test_history_and_page_changes_preserve_scene_and_camera(visit, server):
    page = open_move_page(visit, server, dim=3)
    initial_position = get_handle_position(page, 0)
    drag_pointer(page, (60, 200), (110, 230))
    page.mouse.wheel(0, 200)
    wait_until_idle(page)
    orbited_position = get_handle_position(page, 0)
    assert orbited_position != pytest.approx(initial_position, abs=5)

    drag_pointer(page, orbited_position, interpolate_handles(page, 0, 1, 0.5))
    wait_until_settled(page)
    dragged_position = get_handle_position(page, 0)
    for button, expected_position in [
        ("Undo", orbited_position),
        ("Redo", dragged_position),
        ("Reset", orbited_position),
        ("Undo", dragged_position),
    ]:
        click_button(page, button)
        wait_until_settled(page)
        assert get_handle_position(page, 0) == pytest.approx(expected_position, abs=1)

    navigate_to(page, "Seeding")
    expect(page.get_by_role("heading", level=1)).to_contain_text("seed")
    wait_until_idle(page)
    page.go_back()
    wait_until_settled(page)
    assert get_handle_position(page, 0) == pytest.approx(dragged_position, abs=1)


def test_url_restores_scene_camera_and_selection_in_new_session(visit, server):
    page = open_move_page(visit, server, dim=3)
    drag_pointer(page, (60, 200), (130, 240))
    drag_pointer(page, get_handle_position(page, 2), interpolate_handles(page, 2, 1, 0.3))
    select_option(page, "Keep the gap", "Nice balls")
    expect(get_criterion_row(page, "nice_ball")).to_have_attribute("aria-pressed", "true")
    click_button(page, "All criteria")
    get_criterion_row(page, "equal_ball").click()
    wait_until_settled(page)

    restored = visit(page.url)
    wait_until_settled(restored)
    expected_gap = get_criterion_value(page, "variational")
    assert get_criterion_value(restored, "variational") == pytest.approx(expected_gap)
    assert get_handle_position(restored, 2) == pytest.approx(get_handle_position(page, 2), abs=1)
    expect(get_criterion_row(restored, "equal_ball")).to_have_attribute("aria-pressed", "true")
    expect(restored.get_by_text("Back to the map of guarantees")).to_be_visible()
    assert "keep=nice_ball" in restored.url

    unrelated = visit(server.url)
    expect(get_criterion_row(unrelated, "variational")).to_have_attribute("data-holds", "true")


def test_url_keeps_orbit_angle_after_fit(visit, server):
    page = open_move_page(visit, server, dim=3)
    drag_pointer(page, (60, 200), (160, 230))
    click_button(page, "Fit all")
    wait_until_idle(page)
    restored = visit(page.url)
    wait_until_settled(restored)
    assert get_handle_position(restored, 2) == pytest.approx(get_handle_position(page, 2), abs=1)


def test_new_scene_resets_camera(visit, server):
    page = open_move_page(visit, server)
    page.mouse.move(400, 400)
    page.mouse.wheel(0, -900)
    navigate_to(page, "Generate")
    load_preset(page, PRESETS["equal_balls"].title)
    navigate_to(page, "Move")
    wait_until_settled(page)
    reference = visit(server.build_url(Scene.from_preset("equal_balls")))
    wait_until_settled(reference)
    assert get_handle_position(page, 1) == pytest.approx(get_handle_position(reference, 1), abs=15)


def test_preset_description_is_shown_until_scene_is_edited(visit, server):
    page = open_move_page(visit, server)
    preset = PRESETS["bound_holds"]
    load_preset(page, preset.title)
    description = page.get_by_text(preset.description[:30])
    for page_title in ("Generate", "Transform", "Move"):
        navigate_to(page, page_title)
        wait_until_idle(page)
        expect(description).to_be_visible()
    wait_until_settled(page)
    assert measure_vertical_overflow(page, MAIN_SELECTOR) <= 1

    drag_pointer(page, get_handle_position(page, 0), interpolate_handles(page, 0, 1, 0.5))
    expect(description).to_have_count(0)
    click_button(page, "Undo")
    expect(description).to_be_visible()


def test_lesson_link_opens_first_lesson(visit, server):
    page = open_move_page(visit, server)
    click_button(page, "New here?")
    expect(page.get_by_role("heading", level=1)).to_contain_text("step 1")


def test_url_keeps_lift_and_camera_after_fit_and_undo(visit, server):
    page = open_move_page(visit, server, dim=3)
    drag_pointer(page, get_handle_position(page, 0), interpolate_handles(page, 1, 0, 1.25))
    wait_until_settled(page)
    for button in ("up and down", "Fit all", "Undo"):
        click_button(page, button)
        wait_until_settled(page)
    restored = visit(page.url)
    wait_until_settled(restored)
    for code in range(3):
        expected_position = get_handle_position(page, code)
        assert get_handle_position(restored, code) == pytest.approx(expected_position, abs=1)
    x, y = get_handle_position(restored, 0)
    drag_pointer(restored, (x, y), (x, y - 30))
    wait_until_settled(restored)
    assert get_url_scene(restored).poses[0].offset[2] > 0
