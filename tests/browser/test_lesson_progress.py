"""A student's progress: how it is stored, and its isolation from the user's own scene."""

from playwright.sync_api import expect

from tests.browser.driver import (
    Server,
    click_button,
    get_element_center,
    navigate_to,
    wait_until_idle,
)
from tests.browser.lesson_driver import (
    GAP_STEP_QUERY,
    get_feedback,
    get_lesson_card,
    show_solution,
    solve_gap_step,
    upload_file,
    wait_for_heading,
)
from wgk.scenes.scene import Recipe, Scene
from wgk.scenes.storage import serialize_scene


def test_progress_survives_server_restart_and_clears_in_all_tabs(visit):
    server = Server()
    catalog_url = server.build_url(page="lessons")
    step_url = server.build_url(page="lessons", view=GAP_STEP_QUERY)
    with server:
        page = visit(step_url)
        solve_gap_step(page)
        click_button(page, "Next")
        wait_for_heading(page, "step 4")
        show_solution(page)
    with server:
        page.goto(catalog_url)
        expect(get_lesson_card(page, "far-enough")).to_contain_text("1 of 4 done, 1 only shown")
        click_button(page, "Resume")
        wait_for_heading(page, "step 1")
        page.goto(step_url)
        expect(get_feedback(page)).to_contain_text("Done.")
        other_tab = page.context.new_page()
        other_tab.goto(catalog_url)
        expect(get_lesson_card(other_tab, "far-enough")).to_contain_text("1 of 4 done")
        click_button(other_tab, "Clear my work")
        click_button(other_tab, "Clear it all")
        expect(get_lesson_card(other_tab, "far-enough")).not_to_contain_text("done")
        expect(get_feedback(page)).to_be_hidden()
        wait_until_idle(page)
        assert "motion" not in page.evaluate("JSON.stringify(localStorage)")


def test_step_and_user_drawing_do_not_overwrite_each_other(visit, server):
    page = visit(server.build_url(page="lessons", view=GAP_STEP_QUERY))
    solve_gap_step(page)
    navigate_to(page, "Your data")
    click_button(page, "Draw")
    wait_until_idle(page)
    page.mouse.click(*get_element_center(page, "canvas.wgk-painting"))
    expect(page.get_by_role("button", name="Start a new drawing")).to_be_enabled()
    navigate_to(page, "Lessons")
    expect(get_feedback(page)).to_contain_text("Done.")
    wait_until_idle(page)
    page.reload()
    expect(get_feedback(page)).to_contain_text("Done.")
    wait_until_idle(page)
    navigate_to(page, "Move")
    wait_for_heading(page, "A single cluster")


def test_scene_file_opened_in_step_keeps_step_work(visit, server):
    page = visit(server.build_url(page="lessons", view=GAP_STEP_QUERY))
    solve_gap_step(page)
    upload_file(page, "Share", "five.json", serialize_scene(Scene(Recipe(sizes=(5,) * 5))))
    expect(page.locator("[data-cluster]")).to_have_count(5)
    wait_until_idle(page)
    page.go_back()
    expect(get_feedback(page)).to_contain_text("Done.")
