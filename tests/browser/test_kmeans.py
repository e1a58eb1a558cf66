"""The k-means and Seeding pages, with a real pointer."""

import itertools
import json
import re

from playwright.sync_api import expect

from tests.browser.driver import (
    capture_download,
    click_button,
    drag_pointer,
    get_element_center,
    get_url_scene,
    save_from_menu,
    wait_until_idle,
)
from wgk.kmeans.initialization import Initialization
from wgk.scenes.scene import Scene

BLOBS = Scene.from_preset("blobs")
WELL_SEEDED_BLOBS = BLOBS.with_kmeans(Initialization(centres=[[-5, 2], [-3, -2], [2, 3], [5, -2]]))
K_LABEL = "k, the number of centroids"


def open_playground(visit, server, scene=None, query=""):
    page = visit(server.build_url(scene, "kmeans", query))
    page.wait_for_selector("[data-centroid]")
    wait_until_idle(page)
    return page


def get_centroid_position(page, index):
    return get_element_center(page, f'[data-centroid="{index}"]')


def get_headline(page):
    return page.locator(".wgk-headline")


def wait_for_k(page, k):
    expect(page.locator("[data-centroid]")).to_have_count(k)
    expect(page.get_by_label(K_LABEL)).to_have_value(str(k))
    wait_until_idle(page)


def get_plotted_inertias(page):
    return page.locator(".wgk-sheet .wgk-plot").evaluate(
        "({ data: [curve] }) => curve.y.slice(0, curve.x.length)"
    )


def test_result_is_hidden_until_run_ends(visit, server):
    page = open_playground(visit, server, Scene.from_preset("moons"))
    expect(get_headline(page)).to_contain_text("Where will the centroids converge?")
    page.get_by_label("Step forward").click(click_count=3)
    expect(page.locator(".wgk-player output")).to_contain_text("3. Assignment step")
    expect(get_headline(page)).to_contain_text("Iteration 2")
    expect(page.locator(".wgk-sheet .point")).to_have_count(3)
    expect(page.locator(".wgk-playground")).not_to_contain_text(re.compile("optimal|Best found"))
    click_button(page, "To the end")
    expect(get_headline(page)).to_contain_text("Proven optimal for k = 2")
    expect(get_headline(page)).to_contain_text("not the shapes that you see")
    click_button(page, "The scene's clusters")
    expect(page.locator(".wgk-title")).to_contain_text("inertia 2358.35")


def test_centroid_edits_support_undo_reload_and_reset(visit, server):
    page = open_playground(visit, server, WELL_SEEDED_BLOBS)
    x, y = get_centroid_position(page, 0)
    page.mouse.click(x + 120, y + 60)
    page.mouse.click(x + 180, y + 90)  # The first click has not been acknowledged yet.
    wait_for_k(page, 6)
    page.mouse.click(*get_centroid_position(page, 1))
    wait_for_k(page, 5)
    page.locator('[data-centroid="0"]').press("Delete")
    wait_for_k(page, 4)
    click_button(page, "Undo")
    wait_for_k(page, 5)
    page.reload()
    wait_for_k(page, 5)
    assert abs(get_centroid_position(page, 3)[0] - (x + 120)) < 3
    click_button(page, "Reset")
    wait_for_k(page, 4)
    default_method = "Slow to converge"
    expect(
        page.get_by_text(default_method).or_(page.locator(f"[value='{default_method}']"))
    ).to_be_visible()


def test_end_result_follows_drag_and_card_shows_optimum(visit, server):
    page = open_playground(visit, server, WELL_SEEDED_BLOBS, "end=1&map=1")
    expect(get_headline(page)).to_contain_text("Proven optimal for k = 4")
    expect(page.locator(".wgk-title")).to_contain_text("k-means converges to")
    x, y = get_centroid_position(page, 1)
    drag_pointer(page, get_centroid_position(page, 3), (x - 40, y), release=False)
    expect(get_headline(page)).to_contain_text("Local minimum")
    page.mouse.up()
    click_button(page, "Proven optimal")
    expect(page.locator(".wgk-title")).to_have_text("Proven optimal: inertia 277.313")


def test_released_link_centroids_stay_with_their_scene(visit, server):
    page = open_playground(visit, server, query="centres=-480_-230_-410_-290_220_130&end=1")
    expect(get_headline(page)).to_contain_text("Local minimum")
    page.locator('[data-card="iris"]').click()
    expect(get_headline(page)).to_contain_text("Proven optimal for k = 3")
    expect(get_headline(page)).to_have_attribute("data-severity", "holds")
    wait_until_idle(page)
    viewport = page.locator(".wgk-viewport").bounding_box()
    xs = [get_centroid_position(page, index)[0] - viewport["x"] for index in range(3)]
    assert 30 < min(xs) < max(xs) - 20 < viewport["width"] - 50  # The camera has been refitted.
    click_button(page, "Undo")
    expect(get_headline(page)).to_contain_text("Local minimum")


def test_painted_points_can_be_erased_and_saved(visit, server):
    page = open_playground(visit, server, Scene.from_preset("outlier"))
    x, y = get_element_center(page, ".wgk-viewport")
    click_button(page, "Blank canvas")
    drag_pointer(page, (x - 200, y), (x - 120, y - 60))
    drag_pointer(page, (x + 100, y), (x + 200, y + 40))
    drag_pointer(page, (x, y + 120), (x + 30, y + 120))
    expect(page.get_by_label("Paint", exact=True)).to_have_attribute("aria-pressed", "true")
    expect(page.locator("canvas")).to_have_attribute("aria-label", re.compile("in 3 clusters"))
    click_button(page, "Erase")
    for y_offset in (120, 105, 135):
        drag_pointer(page, (x - 30, y + y_offset), (x + 60, y + y_offset))
    expect(page.locator("canvas")).to_have_attribute("aria-label", re.compile("in 2 clusters"))
    wait_until_idle(page)
    click_button(page, "Zoom out")  # The tool palette must not cover the toolbar.
    click_button(page, "Share")
    scene_path = capture_download(page, lambda: click_button(page, "Save scene"))
    assert json.loads(scene_path.read_text())["source"]["title"] == "Painted points"


def test_chart_click_replays_restart_or_sets_k(visit, server):
    page = open_playground(visit, server, BLOBS)
    click_button(page, "100 restarts")
    expect(page.locator(".wgk-sheet .point")).to_have_count(300)
    marker = page.locator(".wgk-sheet .trace").nth(1).locator(".point").first.bounding_box()
    page.mouse.click(marker["x"] + 5, marker["y"] + 5, delay=80)
    expect(get_headline(page)).to_contain_text("Local minimum")
    click_button(page, "Elbow plot")
    expect(page.locator(".wgk-sheet")).to_contain_text("k = 4 is suggested")
    expect(page.locator(".wgk-sheet .bars .point")).to_have_count(9)
    page.mouse.click(*get_element_center(page, ".wgk-sheet .bars .point >> nth=0"), delay=80)
    wait_for_k(page, 2)


def test_distance_scene_plots_each_labelling_and_offers_embedding(visit, server):
    page = open_playground(visit, server, Scene.from_preset("kernel_kmeans_cycles"), "seed=4&end=1")
    expect(get_headline(page)).to_contain_text("It ends with inertia 28.667")
    expect(page.locator(".wgk-sheet .point")).to_have_count(10)
    inertias = get_plotted_inertias(page)[1:]
    assert round(min(inertias), 3) == round(inertias[-1], 3) == 28.667
    expect(page.locator("[data-centroid]")).to_have_count(2)
    click_button(page, "One point at a time")
    click_button(page, "Repair the distances")
    expect(page.get_by_role("status").filter(has_text="Second pass")).to_be_visible()


def test_ideal_kmeans_improves_on_iris_species_without_error_style(visit, server):
    page = visit(server.build_url(Scene.from_preset("iris"), "kmeans", "view=ideal"))
    expect(page.locator(".wgk-holds")).to_contain_text("Proven optimal")
    expect(page.get_by_text("differs at 16 points")).to_be_visible()
    expect(page.locator(".wgk-fails")).to_have_count(0)
    click_button(page, "Adopt the better clustering")
    expect(page.get_by_text("These are the scene's own clusters")).to_be_visible()


def test_seeding_opens_on_animation_and_curve_labels_do_not_overlap(visit, server):
    page = visit(server.build_url(page="seeding"))
    expect(page.locator(".wgk-player output")).to_contain_text("Seed 1")
    expect(page.get_by_role("status").filter(has_text="proven for this scene")).to_be_visible()
    click_button(page, "Curves")
    labels = page.locator(".y2tick text")
    expect(labels).to_have_count(7)
    tops = sorted(label.bounding_box()["y"] for label in labels.all())
    assert min(lower - upper for upper, lower in itertools.pairwise(tops)) >= 12


def test_stream_reshuffle_keeps_kmeans_initialization(visit, server):
    page = visit(server.build_url(page="kmeans", view="view=stream"))
    click_button(page, "Reshuffle")
    page.wait_for_url("**shuffle=1*")
    click_button(page, "Step by step")
    expect(page.get_by_role("button", name="Reinitialise")).to_be_visible()
    wait_until_idle(page)
    assert get_url_scene(page) == Scene()


def test_blank_canvas_hides_scene_and_is_undoable(visit, server):
    page = open_playground(visit, server, Scene.from_preset("moons"))
    moons_card = page.locator('[data-card="moons"]')
    canvas_view = page.locator(".wgk-canvas-view")

    def assert_blank(is_blank):
        description = page.locator(".st-key-wgk-notices").get_by_text("two moons")
        expect(description).to_have_count(0 if is_blank else 1)
        expect(moons_card).to_have_attribute("aria-pressed", "false" if is_blank else "true")
        expected_name = re.compile("^A blank canvas" if is_blank else "Moons: 240 points")
        expect(canvas_view.locator("canvas")).to_have_accessible_name(expected_name)
        expect(canvas_view.locator(".wgk-save")).to_be_visible(visible=not is_blank)
        wait_until_idle(page)

    for button_label, is_blank in (("Blank canvas", True), ("Undo", False), ("Redo", True)):
        click_button(page, button_label)
        assert_blank(is_blank)
    page.get_by_label(K_LABEL).press("ArrowUp")
    page.keyboard.press("Enter")
    wait_for_k(page, 3)
    page.reload()
    assert_blank(True)
    moons_card.click()
    assert_blank(False)


def test_saved_restarts_chart_has_legend_with_inertias(visit, server):
    page = open_playground(visit, server, BLOBS, "sheet=starts")
    expect(page.locator(".wgk-sheet .point")).to_have_count(300)
    card_texts = page.locator(".wgk-cards button").all_inner_texts()
    svg = save_from_menu(page, "The whole view as SVG").read_text("utf-8")
    assert len(card_texts) == 3
    assert all(text.replace("\n", ": ") in svg for text in card_texts)
