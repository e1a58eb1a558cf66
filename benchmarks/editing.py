"""Editing a cluster in place on Move: each slider and handle, and a drag beside a baseline."""

from benchmarks.browser import measure_drag_rates, measure_slider_rates
from benchmarks.move_page import make_scene, measure_drag_through_neighbor, open_move_page
from tests.browser.driver import (
    Server,
    click_button,
    get_element_center,
    get_handle_position,
    launch_chromium,
    wait_until_settled,
)


def release_and_undo(page):
    page.mouse.up()
    wait_until_settled(page)
    click_button(page, "Undo")
    wait_until_settled(page)


def measure_handle_rates(page, case, selector):
    x, y = get_element_center(page, selector)
    yield from measure_drag_rates(page, case, (x, y), (x + 90, y), counts_verdicts=True)
    page.mouse.move(x + 10, y)  # A net displacement enables Undo.
    release_and_undo(page)


def measure_edits():
    with launch_chromium() as browser, Server() as server:
        for dim, point_count in [(2, 300), (2, 3000), (3, 300), (3, 3000)]:
            page = open_move_page(browser, server.build_url(make_scene(point_count, dim)))
            case = f"{dim}D, {point_count:,} points"
            page.mouse.click(*get_handle_position(page, 0))
            wait_until_settled(page)
            for name in ("Points", "Radius", "Stretch"):
                yield from measure_slider_rates(page, f"{name}, {case}", name, counts_verdicts=True)
                release_and_undo(page)
            yield from measure_handle_rates(page, f"the rim, {case}", "[data-resize]")
            click_button(page, "Edit points")
            yield from measure_handle_rates(page, f"one point, {case}", ".wgk-point-handle")
            click_button(page, "Edit points")
            click_button(page, "Pin baseline")
            wait_until_settled(page)
            yield from measure_drag_through_neighbor(page, f"a drag with a baseline, {case}")
            page.close()


PARTS = {"edit": measure_edits}
