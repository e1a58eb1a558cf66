"""The tab order of every page, and the shortcuts for Undo and Redo."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    drag_pointer,
    get_handle_position,
    wait_until_idle,
    wait_until_settled,
)
from wgk.ui.state.params import PAGE_PARAMS

MAX_TAB_PRESSES = 200
# Records each element that receives focus, and adds a last tab stop after the page's own.
RECORD_FOCUS = """() => {
  window.focusedElements = new Set();
  document.addEventListener("focusin", ({ target }) => focusedElements.add(target));
  document.body.append(Object.assign(document.createElement("button"), { id: "last-tab-stop" }));
}"""
LIST_SKIPPED_CONTROLS = """() =>
  [...document.querySelectorAll('[data-testid="stMain"] :is(summary, button, input, a[href])')]
    .filter((element) => element.checkVisibility({ visibilityProperty: true }))
    .filter((element) => element.tabIndex >= 0 && !element.disabled)
    // A group of options is one tab stop, within which the arrow keys move.
    .map((element) => element.closest("[role=radiogroup], [data-testid=stButtonGroup]") ?? element)
    .filter((element) => ![...focusedElements].some((focused) => element.contains(focused)))
    .map((element) => element.outerHTML)"""


@pytest.mark.parametrize("page_name", PAGE_PARAMS)
def test_tab_reaches_every_control_and_end_of_page(visit, server, page_name):
    page = visit(server.build_url(page="" if page_name == "move" else page_name))
    wait_until_idle(page)
    page.evaluate(RECORD_FOCUS)
    for _ in range(MAX_TAB_PRESSES):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "last-tab-stop":
            break
    expect(page.locator("#last-tab-stop")).to_be_focused(timeout=1)
    assert page.evaluate(LIST_SKIPPED_CONTROLS) == []


def test_shortcuts_undo_and_redo_except_in_text_field(visit, server):
    page = visit(server.build_url(view="keep=balls"))
    wait_until_settled(page)
    x, y = get_handle_position(page, 0)
    drag_pointer(page, (x, y), (x + 30, y))
    wait_until_settled(page)
    for keys, expected_x in [("Control+z", x), ("Control+Shift+Z", x + 30)]:
        page.keyboard.press(keys)
        wait_until_settled(page)
        assert get_handle_position(page, 0) == pytest.approx((expected_x, y), abs=1)

    page.get_by_label("Gap, in radii").press("Control+z")
    wait_until_settled(page)
    assert get_handle_position(page, 0) == pytest.approx((x + 30, y), abs=1)
