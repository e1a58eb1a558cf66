"""What a beginner does first: lesson 1, feature scaling, k-means, and their own data on a phone."""

from playwright.sync_api import expect

from tests.browser.driver import (
    click_button,
    drag_slider,
    get_element_center,
    get_url_scene,
    load_preset,
    wait_until_idle,
)
from tests.browser.lesson_driver import PHONE, get_feedback, upload_file, wait_for_heading
from wgk.lessons.loading import load_course
from wgk.lessons.submission import write_submission
from wgk.lessons.work import StepWork
from wgk.scenes.scene import Scene

CITIES = "city,x,y\n" + "".join(
    f"Town {letter},{9 * (index % 3) + index / 7:.2f},{index * 5 % 7 / 3:.2f}\n"
    for index, letter in enumerate("ABCDEFGHIJKL")
)


def test_restored_lesson_opens_without_map_or_play_prompt(visit, server):
    lesson = load_course()["cost"]
    steps = [StepWork(scene={}).with_state(step, *step.apply_solution()) for step in lesson.steps]
    page = visit(server.build_url(page="lessons"))
    upload_file(page, "Restore my work", "ann.json", write_submission(lesson.title, "Ann", steps))
    expect(page.get_by_text("✓ Done")).to_have_count(6)
    click_button(page, "Step 6")
    expect(get_feedback(page).get_by_text("Done.")).to_be_visible()
    click_button(page, "1✓")
    wait_for_heading(page, "step 1")
    expect(page.locator('[data-cluster="0"]')).to_be_visible()
    expect(page.locator(".wgk-map-caption")).to_be_hidden()


def test_unit_slider_changes_clusters_and_presentation_can_undo(visit, server):
    page = visit(server.build_url(page="transform"))
    expect(page.get_by_text("Where the sliders lead")).to_be_visible()
    load_preset(page, "A change of unit")
    expect(page.locator(".wgk-headline")).to_contain_text("The same clusters")
    drag_slider(page, "Strength", 0.8, release=False)
    expect(page.locator(".wgk-headline")).to_contain_text("moves 20 points")
    page.mouse.up()
    expect(page.get_by_text("After: proven optimal")).to_be_visible()
    wait_until_idle(page)
    click_button(page, "Share")
    page.get_by_role("button", name="Present", exact=True).click()
    expect(page.get_by_role("button", name="Leave")).to_be_visible()
    click_button(page, "Undo")
    expect(page.locator(".wgk-headline")).to_contain_text("The same clusters")
    wait_until_idle(page)
    assert get_url_scene(page) == Scene.from_preset("units")


def test_reload_keeps_kmeans_step(visit, server):
    page = visit(server.build_url(Scene.from_preset("blobs"), "kmeans"))
    slider = page.get_by_role("slider", name="Step")
    page.wait_for_selector("[data-centroid]")
    wait_until_idle(page)
    for _ in range(2):
        slider.press("ArrowRight")
    page.wait_for_url("**/*step-run=2*")
    page.reload()
    page.wait_for_selector("[data-centroid]")
    wait_until_idle(page)
    expect(slider).to_have_value("2")


def test_phone_shows_verdict_first_and_elbow_bar_sets_k(visit, server):
    page = visit(server.build_url(page="data"), **PHONE)
    expect(page.locator(".st-key-address")).to_be_attached()
    wait_until_idle(page)
    file = {"name": "cities.csv", "mimeType": "text/csv", "buffer": CITIES.encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.locator(".st-key-wgk-result .wgk-holds")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("spinbutton")).to_have_value("3")
    click_button(page, "Elbow plot")
    bars = page.locator(".wgk-chart .bars .point")
    expect(bars.first).to_be_attached()
    wait_until_idle(page)
    bars.first.scroll_into_view_if_needed()
    page.mouse.click(*get_element_center(page, ".wgk-chart .bars .point >> nth=0"), delay=80)
    expect(page.get_by_role("spinbutton")).to_have_value("2")


def test_phone_shows_axiom_slider_with_its_result(visit, server):
    page = visit(server.build_url(page="axioms"), **PHONE)
    expect(page.get_by_role("slider", name="Scale")).to_be_in_viewport(ratio=1)
    expect(page.locator(".wgk-canvas-view", has_text="After")).to_be_in_viewport(ratio=0.9)
