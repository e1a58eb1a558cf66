"""The Generate and Transform pages: sliders preview during a drag and commit on release."""

import re

import pytest
from playwright.sync_api import expect

import wgk
from tests.browser.driver import (
    click_button,
    drag_slider,
    get_criterion_row,
    get_criterion_value,
    get_url_scene,
    load_preset,
    navigate_to,
    select_option,
    wait_until_idle,
    wait_until_settled,
)
from wgk.scenes.scene import MAX_EDITS, Recipe, Scene, TransformEdit


def capture_last_canvas(page):
    return page.locator(".wgk-viewport canvas").last.evaluate("canvas => canvas.toDataURL()")


@pytest.fixture
def open_page(visit, server):
    def open_and_wait(name, scene=None, query=""):
        page = visit(server.build_url(scene, name, query))
        expect(get_criterion_row(page, "variational")).to_have_attribute(
            "data-holds", re.compile(".")
        )
        wait_until_idle(page)
        return page

    return open_and_wait


@pytest.mark.parametrize(
    ("page_name", "label", "initial_value"),
    [
        ("generate", "Margin", "0.2"),
        ("transform", "Strength", "0"),
        ("transform", "Extra separation", "1"),
    ],
)
def test_slider_previews_during_drag_and_commits_one_edit(
    open_page, page_name, label, initial_value
):
    page = open_page(page_name)
    row = get_criterion_row(page, "variational")
    initial_gap = row.get_attribute("data-value")
    initial_image = capture_last_canvas(page)

    drag_slider(page, label, 0.7, release=False)
    expect(row).not_to_have_attribute("data-value", initial_gap)
    wait_until_idle(page)
    previewed_gap = get_criterion_value(page, "variational")
    assert capture_last_canvas(page) != initial_image
    assert get_url_scene(page) == Scene()

    page.mouse.up()
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    wait_until_idle(page)
    assert get_criterion_value(page, "variational") == previewed_gap
    assert previewed_gap == pytest.approx(get_url_scene(page).clustering.gap)

    click_button(page, "Undo")
    expect(row).to_have_attribute("data-value", initial_gap)
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    expect(page.get_by_role("slider", name=label)).to_have_value(initial_value)
    main_area = page.locator('[data-testid="stMain"]')
    assert main_area.evaluate("element => element.scrollHeight - element.clientHeight") <= 1


def test_repeated_key_presses_commit_one_edit(open_page):
    page = open_page("generate")
    page.get_by_role("slider", name="Margin").focus()
    for _ in range(25):
        page.keyboard.press("ArrowLeft")
    headline = page.locator(".wgk-headline")
    expect(headline).to_contain_text("Variational gap: not met, separation ratio 0.95×")
    click_button(page, "Undo")
    expect(headline).to_contain_text("Variational gap: met, separation ratio 1.20×")


def test_generate_shows_one_ratio_for_selected_criterion(open_page):
    page = open_page("generate", Scene(Recipe(separation="nice_ball", margin=0.35)))
    for selector in (".wgk-slider", ".wgk-headline", ".wgk-readings"):
        expect(page.locator(selector)).to_contain_text(
            re.compile(r"separation ratio.*1\.35×", re.IGNORECASE)
        )
    expect(page.locator(".wgk-slider")).not_to_contain_text("%")


def test_generate_keeps_typed_value_and_reports_invalid_recipe(open_page):
    page = open_page("generate", Scene(Recipe(sizes=(5, 9, 7))))
    expect(page.get_by_label("Points, each")).to_have_value("")
    page.get_by_label("Points, each").fill("30")
    click_button(page, "3D")
    wait_until_idle(page)
    recipe = get_url_scene(page).source
    assert (recipe.sizes, recipe.dim) == ((30, 30, 30), 3)

    select_option(page, "Criterion to meet", "Two-cluster limit")
    expect(page.get_by_text("Two-cluster limit: met")).to_be_visible()
    page.get_by_label("Clusters", exact=True).fill("3")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Two-cluster limit")


def test_transform_adds_steps_only_on_request(open_page):
    page = open_page("transform", Scene.from_preset("iris"))
    expect(page.get_by_text("Not optimal")).to_have_count(2)
    drag_slider(page, "Strength", 0.5)
    click_button(page, "Steps: 1")
    click_button(page, "Remove")
    expect(page.get_by_text("nothing has changed yet")).to_be_visible()

    drag_slider(page, "Strength", 0.5)
    wait_until_idle(page)
    click_button(page, "Add a step")
    expect(page.get_by_text("nothing has changed yet")).to_be_visible()
    load_preset(page, "A convergent change splits a square")
    expect(page.get_by_text("New sub-cluster")).to_be_visible()

    load_preset(page, "The seeding bound fails on pseudo-distances")
    click_button(page, "See the repair")
    page.get_by_role("button", name="Repair", exact=True).click()
    expect(page.get_by_text("Repaired with")).to_be_visible()
    wait_until_idle(page)
    assert [edit.transform for edit in get_url_scene(page).edits] == ["repair"]


def test_repair_reports_effect_on_each_criterion(open_page):
    page = open_page("transform", Scene(Recipe(dim=3)))
    select_option(page, "Transform", "Kleinberg consistency")
    wait_until_idle(page)
    drag_slider(page, "Strength", 0.5)
    expect(page.get_by_text("Checked on every pair, this change is: consistent.")).to_be_visible()
    click_button(page, "See the repair")
    page.get_by_role("button", name="Repair", exact=True).click()
    expect(page.get_by_text("now needs 34 dimensions, where it began with 3")).to_contain_text(
        "variational criterion no longer holds"
    )
    navigate_to(page, "Move")
    expect(get_criterion_row(page, "residual")).to_have_attribute("data-holds", "true")
    expect(page.get_by_text("A projection of 34 dimensions")).to_be_visible()

    scene = Scene(Recipe(margin=2)).with_edit(TransformEdit(transform="inner", strength=0.05))
    assert wgk.certify(wgk.embed(scene.clustering).clustering)["variational"].holds
    page = open_page("transform", scene, "view=repair")
    expect(page.locator(".wgk-headline")).to_contain_text("variational criterion holds")


def test_step_beyond_limit_is_rejected_with_notice(open_page):
    edits = (TransformEdit(transform="scale", strength=1.01),) * MAX_EDITS
    page = open_page("transform", Scene(edits=edits))
    click_button(page, "Add a step")
    expect(page.get_by_text("nothing has changed yet")).to_be_visible()
    drag_slider(page, "Strength", 0.5)
    expect(page.get_by_role("alert")).to_contain_text("Too many steps")
    expect(page.get_by_role("button", name="Reset")).to_be_enabled()
    expect(page.get_by_role("slider", name="Strength")).to_have_value("0")


def test_format_1_draft_link_opens_with_that_step(open_page):
    page = open_page("transform", query="draft=shrink~0.5~0~2.0")
    assert get_url_scene(page).edits == (TransformEdit(transform="shrink", strength=0.5, push=2.0),)


def test_embed_button_converts_distances_to_points(visit, server):
    page = visit(server.build_url(Scene.from_preset("kernel_kmeans_cycles")))
    click_button(page, "to get points")
    expect(page.locator("[data-cluster]")).to_have_count(2)
    wait_until_settled(page)
