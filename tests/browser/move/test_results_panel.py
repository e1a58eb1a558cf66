"""The labels of the charts, and the table of criteria while it is hidden."""

import json

import pytest
from playwright.sync_api import expect

import wgk
from tests.browser.driver import (
    click_button,
    drag_pointer,
    get_criterion_row,
    get_criterion_value,
    get_handle_position,
    get_url_scene,
    interpolate_handles,
    wait_until_idle,
    wait_until_settled,
)
from tests.browser.move.helpers import get_headline
from wgk.core.formatting import format_ratio
from wgk.scenes.scene import Recipe, Scene

READ_CURVE_COLORS = """plot => Object.fromEntries(plot.data.map(({ name }, index) =>
  [name, getComputedStyle(plot.querySelectorAll(".js-line")[index]).stroke]))"""


def test_each_ratio_is_labelled_with_name_and_color_of_its_curve(visit, server):
    scene = Scene(Recipe(sizes=(12,) * 5, dim=3, separation="perfect_ball", margin=0.03))
    page = visit(server.build_url(scene), color_scheme="dark")
    wait_until_settled(page)
    report = wgk.certify(scene.clustering)
    chart = page.locator('[data-view="margins"]')
    curve_colors = chart.locator(".wgk-plot").evaluate(READ_CURVE_COLORS)
    assert len(set(curve_colors.values())) == 3
    label_tops = []
    for name in ("variational", "dual", "stable"):
        title = wgk.CRITERIA[name].title
        label = chart.locator(".wgk-cursor span", has_text=title)
        expect(label).to_have_text(f"{title} {format_ratio(report[name].margin + 1)}")
        expect(label).to_have_css("color", curve_colors[title])
        label_tops.append(label.bounding_box()["y"])
    label_tops.sort()
    assert min(label_tops[1] - label_tops[0], label_tops[2] - label_tops[1]) > 13.5

    holding_count = page.locator('[data-holds="true"]').count()
    row_count = page.locator("[data-criterion]").count()
    expect(chart).to_contain_text(f"{holding_count} of {row_count} criteria hold, 1 does not apply")


def test_cursor_beyond_axis_is_flagged_until_release_extends_axis(visit, server):
    page = visit(server.build_url(Scene(Recipe(sizes=(500,) * 3))))
    wait_until_settled(page)
    axis_title = page.locator(".wgk-axis-title")
    expect(axis_title).not_to_contain_text("off the axis")
    x, y = get_handle_position(page, 1)
    drag_pointer(page, get_handle_position(page, 0), (x + 2, y), release=False)
    expect(axis_title).to_contain_text("off the axis")
    page.mouse.up()
    wait_until_settled(page)
    assert get_url_scene(page).clustering.centroid_distances[0, 1] < 0.5
    expect(axis_title).not_to_contain_text("off the axis")


def test_hidden_table_gets_no_text_during_drag_and_is_current_when_opened(visit, server):
    page = visit("about:blank")
    frames = []
    page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda text: frames.append(text))
    )
    page.goto(server.url)
    wait_until_settled(page)
    drag_pointer(page, get_handle_position(page, 0), interpolate_handles(page, 0, 1, 0.8))
    wait_until_settled(page)
    responses = [json.loads(frame) for frame in frames if isinstance(frame, str)]
    evaluations = [response for response in responses if response["endpoint"] == "evaluate_poses"]
    assert evaluations
    assert not any("criteria" in evaluation for evaluation in evaluations)
    verdict = wgk.certify(get_url_scene(page).clustering)["dual"]
    assert get_criterion_value(page, "dual") == pytest.approx(verdict.value)
    expect(get_criterion_row(page, "dual")).to_have_attribute("data-holds", "false")

    click_button(page, "All criteria")
    wait_until_idle(page)
    expect(get_criterion_row(page, "dual")).to_contain_text(format_ratio(verdict.margin + 1))
    expect(get_headline(page)).to_contain_text("and it is optimal")
    expect(get_headline(page)).to_contain_text("is lost: the dual certificate")
