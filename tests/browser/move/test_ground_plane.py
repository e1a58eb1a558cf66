"""Dragging in 3D: along the ground plane, and vertically with Lift."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    click_button,
    drag_pointer,
    get_criterion_row,
    get_handle_position,
    get_url_scene,
    wait_until_settled,
)
from tests.browser.move.helpers import (
    MAIN_SELECTOR,
    PHONE_VIEWPORT,
    get_canvas_box,
    open_move_page,
)
from wgk.ui.server.routes import FRONTEND_URL

# Returns the y coordinates, in pixels, of the parts of cluster 0 as they were last rendered.
MEASURE_FIRST_CLUSTER = """async (frontendUrl) => {
  const registryUrl = new URL(`${frontendUrl}/runtime/registry.js`, document.baseURI);
  const { mountedComponents } = await import(registryUrl);
  const editor = [...mountedComponents.values()].find(({ key }) => key === "board");
  const { canvasView } = editor.instance;
  const traces = canvasView.renderedTraces.filter(({ meta }) => meta?.cluster === 0);
  const ball = traces.find(({ meta }) => meta.sphere);
  const [centroid, ground] = traces.find(({ meta }) => meta.role === "drop_line").y;
  return { centroid, ground, ball: Math.max(...ball.y), canvas: canvasView.camera.height };
}"""


def test_drag_changes_height_only_with_lift_and_touch_orbits(visit, server):
    page = open_move_page(visit, server, dim=3, viewport=PHONE_VIEWPORT, has_touch=True)
    for is_lifting in (False, True):
        x, y = get_handle_position(page, 0)
        drag_pointer(page, (x, y), (x + 10, y - 30))
        wait_until_settled(page)
        assert bool(get_url_scene(page).poses[0].offset[2] > 0) is is_lifting
        click_button(page, "up and down")

    canvas = get_canvas_box(page)
    initial_position = get_handle_position(page, 2)
    swipe = {
        "x": canvas["x"] + 30,
        "y": canvas["y"] + 140,
        "yDistance": -70,
        "gestureSourceType": "touch",
    }
    page.context.new_cdp_session(page).send("Input.synthesizeScrollGesture", swipe)
    assert page.locator(MAIN_SELECTOR).evaluate("element => element.scrollTop") == 0
    assert get_handle_position(page, 2) != pytest.approx(initial_position, abs=5)
    click_button(page, "All criteria")
    expect(get_criterion_row(page, "dual").locator(".wgk-bar i")).to_be_visible()


def test_lowered_cluster_stays_above_ground_plane_and_in_view(visit, server):
    page = open_move_page(visit, server, dim=3, reduced_motion="reduce")
    click_button(page, "up and down")
    canvas = get_canvas_box(page)
    x, y = get_handle_position(page, 0)
    drag_pointer(page, (x, y), (x, canvas["y"] + canvas["height"] - 20))
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    for stage in ("after release", "after reload"):
        wait_until_settled(page)
        ys = page.evaluate(MEASURE_FIRST_CLUSTER, FRONTEND_URL)
        assert ys["centroid"] < ys["ball"] < min(ys["ground"], ys["canvas"]), stage
        page.reload()
