"""Components with height="stretch"."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import wait_until_idle
from wgk.scenes.scene import Scene, TransformEdit


def measure_canvas_heights(page, window_height):
    """Resize the window, check that the page does not scroll, and return the canvas heights."""
    page.set_viewport_size({"width": 1366, "height": window_height})
    expect(page.locator(".wgk-canvas-view").first).to_be_visible()
    wait_until_idle(page)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight") == window_height
    return [view.bounding_box()["height"] for view in page.locator(".wgk-canvas-view").all()]


@pytest.mark.parametrize("page_path", ["", "generate", "sweep", "axioms", "kmeans", "seeding"])
def test_canvas_takes_remaining_window_height(visit, server, page_path):
    page = visit(server.build_url(page=page_path))
    short_heights = measure_canvas_heights(page, 700)
    tall_heights = measure_canvas_heights(page, 900)
    assert tall_heights == pytest.approx([height + 200 for height in short_heights], abs=1)


def test_before_and_after_have_equal_heights(visit, server):
    scene = Scene().with_edit(TransformEdit(transform="consistent", strength=0.5))
    page = visit(server.build_url(scene, "transform"))
    expect(page.locator(".wgk-readings")).to_have_count(2)
    before_height, after_height = measure_canvas_heights(page, 900)
    assert before_height == after_height > 300
