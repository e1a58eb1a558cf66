"""Locators and measurements shared by the tests of the Move page."""

import pytest

from tests.browser.driver import wait_until_settled
from wgk.scenes.scene import Recipe, Scene

in_2d_and_3d = pytest.mark.parametrize("dim", [2, 3])
PHONE_VIEWPORT = {"width": 390, "height": 844}
MAIN_SELECTOR = '[data-testid="stMain"]'
ROTATE_HANDLE_SELECTOR = "[data-rotate]"


def open_move_page(visit, server, dim=2, query="", **context_options):
    """Open the default scene in `dim` dimensions, and wait for its verdict."""
    page = visit(server.build_url(Scene(Recipe(dim=dim)), view=query), **context_options)
    wait_until_settled(page)
    return page


def get_headline(page):
    return page.locator("[data-guarantee]")


def get_canvas_box(page):
    return page.locator(".wgk-viewport").bounding_box()


def measure_vertical_overflow(page, selector):
    return page.locator(selector).evaluate("element => element.scrollHeight - element.clientHeight")
