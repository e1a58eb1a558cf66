"""Dragging with Keep the gap on."""

import pytest
from playwright.sync_api import expect

import wgk
from tests.browser.driver import (
    click_button,
    drag_pointer,
    get_criterion_row,
    get_element_center,
    get_handle_position,
    get_url_scene,
    interpolate_handles,
    wait_until_idle,
    wait_until_settled,
)
from tests.browser.move.helpers import (
    ROTATE_HANDLE_SELECTOR,
    get_canvas_box,
    in_2d_and_3d,
    open_move_page,
)
from wgk.scenes.scene import Recipe, Scene

# Records a criterion's `data-holds` at each change of its value.
RECORD_VERDICTS = """(name) => {
  const row = document.querySelector(`[data-criterion="${name}"]`);
  window.verdicts = [];
  new MutationObserver(() => verdicts.push(row.dataset.holds))
    .observe(row, { attributeFilter: ["data-value"] });
}"""


@in_2d_and_3d
def test_constraint_stops_single_step_drag_at_boundary(visit, server, dim):
    page = open_move_page(visit, server, dim, "keep=nice_ball")
    drag_pointer(page, get_handle_position(page, 0), get_handle_position(page, 1), steps=1)
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    wait_until_settled(page)
    margin = wgk.certify(get_url_scene(page).clustering)["nice_ball"].margin
    assert 0 < margin < (0.01 if dim == 2 else 1)
    expect(get_criterion_row(page, "nice_ball")).to_have_attribute("data-holds", "true")


@pytest.mark.parametrize(
    ("name", "margin"), [("stable", 0.05), ("variational", 0.01), ("dual", 0.05)]
)
def test_constraint_holds_after_rotation_and_drag_through_neighbor(visit, server, name, margin):
    scene = Scene(Recipe(separation=name, margin=margin, shapes=("ellipsoid",)))
    page = visit(server.build_url(scene, view=f"keep={name}"))
    wait_until_settled(page)
    x, y = get_handle_position(page, 0)
    drag_pointer(page, get_element_center(page, ROTATE_HANDLE_SELECTOR), (x - 60, y - 5))
    wait_until_settled(page)
    expect(get_criterion_row(page, name)).to_have_attribute("data-holds", "true")

    target_x, target_y = interpolate_handles(page, 0, 1, 1.6)
    drag_pointer(page, get_handle_position(page, 0), (target_x, target_y + 60), steps=1)
    expect(page.locator('[data-line="drag"]')).to_contain_text("motion-transform")
    wait_until_settled(page)
    assert wgk.certify(get_url_scene(page).clustering)[name].holds
    canvas = get_canvas_box(page)
    x, y = get_handle_position(page, 0)
    assert 15 < x - canvas["x"] < canvas["width"] - 15
    assert 15 < y - canvas["y"] < canvas["height"] - 15


@pytest.mark.parametrize("name", ["stable", "variational", "perfect_ball"])
def test_throw_through_neighbor_travels_around_it_to_target(visit, server, name):
    scene = Scene(Recipe(separation=name, margin=0.05, shapes=("ellipsoid",)))
    page = visit(server.build_url(scene, view=f"keep={name}"))
    wait_until_settled(page)
    for _ in range(4):
        click_button(page, "Zoom out")
    wait_until_idle(page)
    page.evaluate(RECORD_VERDICTS, name)
    target = interpolate_handles(page, 0, 1, 2.4)
    drag_pointer(page, get_handle_position(page, 0), target, steps=1)
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    wait_until_settled(page)
    assert get_handle_position(page, 0) == pytest.approx(target, abs=1)
    verdicts = page.evaluate("verdicts")
    assert len(verdicts) > 1
    assert set(verdicts) == {"true"}
