"""The Papers page and the lesson on the shape of a cluster, by pointer and keyboard."""

import math
import re

import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    click_button,
    drag_pointer,
    drag_slider,
    get_element_center,
    wait_until_idle,
)

pytestmark = pytest.mark.slow


def get_headline(page):
    return page.locator(".wgk-paper-figure .wgk-headline")


def drag_round_origin(page):
    """Drag the orange centroid from below the origin once round it."""
    center_x, center_y = get_element_center(page, ".wgk-viewport canvas")
    start_x, start_y = get_element_center(page, '[data-point="0"]')
    radius = start_y - center_y
    page.mouse.move(start_x, start_y)
    page.mouse.down()
    for step in range(1, 13):
        angle = step * math.tau / 12
        page.mouse.move(center_x + radius * math.sin(angle), center_y + radius * math.cos(angle))
        wait_until_idle(page)
    page.mouse.up()
    wait_until_idle(page)


def test_circular_drag_leaves_ball_that_survives_reload(visit, server):
    page = visit(server.build_url(page="papers"))
    expect(get_headline(page)).to_contain_text("a parabola")
    click_button(page, "Circle")
    expect(get_headline(page)).to_contain_text("at 1 position")
    wait_until_idle(page)
    drag_round_origin(page)
    expect(get_headline(page)).to_contain_text("A ball stays safe")
    page.reload()
    expect(get_headline(page)).to_contain_text("A ball stays safe")
    click_button(page, "Reset")
    expect(get_headline(page)).to_contain_text("a parabola")


def test_old_link_leads_to_figure_and_back_from_its_scene(visit, server):
    page = visit(server.build_url(page="lessons", view="part=claims&paper=Cluster+Shape"))
    expect(page).to_have_url(re.compile(r"/papers\?result=motion"))
    page.get_by_text("Thm 3 · Why four radii").first.click()
    expect(get_headline(page)).to_contain_text("Points change cluster")
    wait_until_idle(page)
    seed_x, seed_y = get_element_center(page, '[data-point="0"]')
    drag_pointer(page, (seed_x, seed_y), (seed_x + 150, seed_y), release=False)
    expect(get_headline(page)).to_contain_text("No guarantee")
    page.mouse.up()
    wait_until_idle(page)
    for _ in range(15):
        page.locator('[data-point="0"]').press("ArrowLeft")
    expect(get_headline(page)).to_contain_text("Points change cluster")
    wait_until_idle(page)
    drag_slider(page, "Distance", 0.9)
    wait_until_idle(page)
    click_button(page, "Worst case")
    wait_until_idle(page)
    expect(get_headline(page)).to_contain_text("never reaches a ball")

    click_button(page, "Open on k-means")
    expect(page).to_have_url(re.compile(r"/kmeans\?.*statement=four-radii"))
    expect(page.locator(".wgk-statement")).to_contain_text("Cluster Shape, Thm 3")
    click_button(page, "Back to Papers")
    expect(get_headline(page)).to_contain_text("never reaches a ball")
