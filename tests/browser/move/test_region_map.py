"""The map of guarantees, and the charts that follow a drag."""

import re
from collections import defaultdict
from colorsys import rgb_to_hsv

import numpy as np
import pytest
from playwright.sync_api import expect

import wgk
from tests.browser.driver import (
    drag_pointer,
    get_handle_position,
    get_url_scene,
    interpolate_handles,
    load_preset,
    wait_until_settled,
)
from tests.browser.move.helpers import get_headline, in_2d_and_3d, open_move_page
from wgk.scenes.presets.registry import PRESETS
from wgk.scenes.scene import Recipe, Scene

READ_PIXEL = """(canvas, [x, y]) => {
  const box = canvas.getBoundingClientRect();
  return [...canvas.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data];
}"""


def read_mapped_level(page, position):
    """Return the guarantee level that the canvas colour shows at a page position."""
    red, green, _, _ = page.locator(".wgk-viewport canvas").evaluate(READ_PIXEL, list(position))
    if green > red:
        return "proven"
    return "stable" if green > 130 else "unstable"


@in_2d_and_3d
def test_map_predicts_headline_and_chart_cursor_follows_drag(visit, server, dim):
    page = open_move_page(visit, server, dim)
    expect(page.get_by_text("The map shows")).to_be_visible()
    expect(page.locator("[data-view] .js-plotly-plot")).to_have_count(3)
    neighbor_x, neighbor_y = get_handle_position(page, 1)
    radius = page.locator(".wgk-drag-area").first.bounding_box()["width"] / 2
    positions_by_level = defaultdict(list)
    for distance in np.linspace(1.05, 3.5, 40) * radius:
        position = (neighbor_x + distance, neighbor_y + 3)
        positions_by_level[read_mapped_level(page, position)].append(position)
    assert list(positions_by_level) == ["unstable", "stable", "proven"]

    start = get_handle_position(page, 0)
    drag_pointer(page, start, start, release=False)
    cursor = page.locator('[data-view="seeding"] .wgk-cursor')
    cursor_xs = []
    for level, positions in positions_by_level.items():
        page.mouse.move(*positions[len(positions) // 2])
        expect(get_headline(page)).to_have_attribute("data-guarantee", level)
        cursor_xs.append(cursor.bounding_box()["x"])
    assert cursor_xs[0] < cursor_xs[1] < cursor_xs[2]

    page.mouse.up()
    wait_until_settled(page)
    clustering = get_url_scene(page).clustering
    distance = float(cursor.get_attribute("data-distance"))
    assert distance == pytest.approx(clustering.centroid_distances[0, 1])
    probability = float(page.locator('[data-view="seeding"]').get_attribute("data-value"))
    assert probability == pytest.approx(wgk.exact_success(clustering))


def test_map_caption_names_unreachable_region(visit, server):
    page = visit(server.build_url(Scene.from_preset("iris")))
    expect(page.locator(".wgk-map-caption")).to_contain_text(
        "“Wide gap” is out of reach until setosa and virginica move"
    )


def test_canvas_accessible_name_follows_map_and_scene(visit, server):
    page = visit(server.build_url(Scene.from_preset("iris")))
    canvas = page.locator(".wgk-viewport canvas")
    expect(canvas).to_have_accessible_name(re.compile("The map shows.*Iris"))
    title = PRESETS["bound_fails_on_distances"].title
    load_preset(page, title)
    expect(canvas).to_have_accessible_name(re.compile(f"^{re.escape(title)}"))


@in_2d_and_3d
def test_map_shows_through_ball_and_safest_region_is_strongest(visit, server, dim):
    page = open_move_page(visit, server, dim)
    canvas = page.locator(".wgk-viewport canvas")
    expect(page.locator(".wgk-map-caption[data-drawn]")).to_be_attached()
    opacities = []
    for fraction in (0, 0.5):
        x, y = interpolate_handles(page, 0, 1, fraction)
        drag_pointer(page, get_handle_position(page, 0), (x, y))
        wait_until_settled(page)
        # Points and lines cover some of these pixels.
        pixels = [canvas.evaluate(READ_PIXEL, [x + dx, y - 3]) for dx in range(-4, 5)]
        red, green, blue, opacity = min(pixels, key=lambda pixel: pixel[3])
        assert green > max(red, blue)
        opacities.append(opacity)
    assert 128 > opacities[0] > 1.3 * opacities[1]


def test_legend_names_twelve_clusters_and_first_four_hues_differ(visit, server):
    page = visit(server.build_url(Scene(Recipe(sizes=(5,) * 12)), page="generate"))
    entries = page.locator(".wgk-legend span", has_text=re.compile(r"Cluster \d"))
    expect(entries).to_have_count(12)
    colors = entries.locator("b").evaluate_all("glyphs => glyphs.map(({ style }) => style.color)")
    hues = [rgb_to_hsv(*map(int, re.findall(r"\d+", color)))[0] for color in colors[:4]]
    assert sum(0.45 < hue < 0.75 for hue in hues) == 1  # From cyan to violet.
