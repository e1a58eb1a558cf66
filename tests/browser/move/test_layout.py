"""The layout of the page, of presentation mode and of a saved figure."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    drag_pointer,
    get_handle_position,
    interpolate_handles,
    save_from_menu,
    wait_until_idle,
    wait_until_settled,
)
from tests.browser.move.helpers import MAIN_SELECTOR, measure_vertical_overflow, open_move_page

on_laptop_and_desktop = pytest.mark.parametrize(
    "viewport",
    [{"width": 1366, "height": 768}, {"width": 1920, "height": 1080}],
    ids=["laptop", "desktop"],
)


def get_client_rect(parent, selector):
    element = parent.locator(selector).first
    return element.evaluate("element => element.getBoundingClientRect().toJSON()")


@on_laptop_and_desktop
@pytest.mark.parametrize("query", ["", "present=1", "present=1&show=verdict,margins,drag"])
def test_page_fits_without_scrolling(visit, server, viewport, query):
    page = open_move_page(visit, server, query=query, viewport=viewport)
    drag_pointer(page, get_handle_position(page, 0), interpolate_handles(page, 0, 1, 0.9))
    wait_until_settled(page)
    assert measure_vertical_overflow(page, MAIN_SELECTOR) <= 1
    assert measure_vertical_overflow(page, ".wgk-panel") <= 1


@on_laptop_and_desktop
def test_presentation_charts_contain_tick_labels_and_cursor(visit, server, viewport):
    page = open_move_page(visit, server, query="present=1", viewport=viewport)
    for name in ("margins", "seeding", "membership"):
        chart = page.locator(f'[data-view="{name}"]')
        expect(chart.locator(".xtick text").first).to_be_visible()
        expect(chart.locator(".wgk-cursor")).to_be_visible()
        plot = get_client_rect(chart, ".wgk-plot")
        assert get_client_rect(chart, ".xtick text")["bottom"] <= plot["bottom"] + 1
        y_labels = chart.locator(".ytick text").all()
        assert min(label.bounding_box()["x"] for label in y_labels) >= plot["x"]
        background = get_client_rect(chart, ".shapelayer path")
        cursor = get_client_rect(chart, ".wgk-cursor")
        assert cursor["bottom"] == pytest.approx(background["bottom"], abs=1.5)


def test_saved_figure_includes_full_legend(visit, server):
    page = open_move_page(visit, server)
    drag_pointer(page, get_handle_position(page, 0), interpolate_handles(page, 0, 1, 0.95))
    expect(page.locator(".wgk-legend")).to_contain_text("Changes cluster")
    wait_until_settled(page)
    svg = save_from_menu(page, "This figure as SVG").read_text("utf-8")
    assert "Changes cluster: the ring" in svg


def test_verdict_update_does_not_restyle_whole_page(visit, server, browser):
    """A `:has()` rule with a broad subject would make Chromium restyle the page on each verdict."""
    page = open_move_page(visit, server)
    x, y = get_handle_position(page, 0)
    drag_pointer(page, (x, y), (x + 10, y), release=False)
    wait_until_idle(page)
    browser.start_tracing(page=page, categories=["devtools.timeline"])
    for step in range(2, 7):
        page.mouse.move(x + 10 * step, y)
        wait_until_idle(page)
    events = json.loads(browser.stop_tracing())["traceEvents"]
    restyled_counts = [
        event["args"].get("elementCount", 0)
        for event in events
        if event["name"] == "UpdateLayoutTree"
    ]
    assert restyled_counts
    element_count = page.locator("*").count()
    # The charts can be redrawn during the drag, which restyles most of the page.
    assert sum(count > element_count / 2 for count in restyled_counts) < 3
