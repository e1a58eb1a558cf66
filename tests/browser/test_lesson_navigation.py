"""Browser history and links on the Lessons page."""

import re

from playwright.sync_api import expect

from tests.browser.driver import click_button, navigate_to, wait_until_idle
from tests.browser.lesson_driver import get_feedback, solve_gap_step, wait_for_heading
from wgk.scenes.scene import Scene, TransformEdit
from wgk.ui.server.routes import FRONTEND_URL

CATALOG_HEADING = "Each lesson"
MOVE_HEADING = "Wide-gap k-means"
GENERATE_HEADING = "Choose a criterion"

# Changes the URL every 50 ms, 650 times, and counts the calls of history.replaceState.
URL_UPDATE_SCRIPT = """async (moduleUrl) => {
  const { default: UrlSync, browserParams } = await import(moduleUrl);
  const urlSync = new UrlSync(document.body, "", () => {});
  const props = {
    session_id: history.state.wgkSession,
    page: "",
    route_change_count: 0,
    history_navigation_count: 0,
  };
  const replaceState = history.replaceState.bind(history);
  Object.assign(window, { callCount: 0, isRejecting: false });
  history.replaceState = (...args) => {
    callCount++;
    if (isRejecting) throw new DOMException("Too many calls", "SecurityError");
    replaceState(...args);
  };
  let updateCount = 0;
  const timer = setInterval(() => {
    updateCount++;
    urlSync.update({ ...props, query: { update: `${updateCount}` } });
    browserParams.set("camera", `${updateCount}`);
    if (updateCount === 650) clearInterval(timer);
  }, 50);
}"""


def test_back_restores_each_step_with_its_work(visit, server):
    page = visit(server.url)
    navigate_to(page, "Lessons")
    wait_for_heading(page, CATALOG_HEADING)
    page.locator(".st-key-start-far-enough button").click()
    wait_for_heading(page, "step 1")
    page.locator(".st-key-step-3 button").click()
    wait_for_heading(page, "step 3")
    solve_gap_step(page)
    for button_label, heading in (("Next", "step 4"), ("All lessons", CATALOG_HEADING)):
        click_button(page, button_label)
        wait_for_heading(page, heading)
        page.go_back()
        wait_for_heading(page, "step 3")
        expect(get_feedback(page)).to_contain_text("Done.")
    navigate_to(page, "Generate")
    wait_for_heading(page, GENERATE_HEADING)
    page.reload()
    wait_for_heading(page, GENERATE_HEADING)
    page.go_back()
    wait_for_heading(page, "step 3")
    expect(get_feedback(page)).to_contain_text("Done.")
    for heading in ("step 1", CATALOG_HEADING, MOVE_HEADING):
        page.go_back()
        wait_for_heading(page, heading)
    page.go_forward()
    page.go_forward()
    wait_for_heading(page, "step 1")


def test_back_from_first_lesson_returns_to_move(visit, server):
    page = visit(server.url)
    wait_for_heading(page, MOVE_HEADING)
    entry_count = page.evaluate("history.length")
    click_button(page, "New here?")
    wait_for_heading(page, "step 1")
    assert page.evaluate("history.length") == entry_count + 1
    page.go_back()
    wait_for_heading(page, MOVE_HEADING)


def test_released_links_open_their_steps(visit, server):
    carved_scene = Scene().with_edit(TransformEdit(transform="carve", strength=0.8))
    page = visit(server.build_url(carved_scene, "lessons", "lesson=axioms&step=3"))
    wait_for_heading(page, "Narrowing the axioms: step 3")
    expect(get_feedback(page)).to_contain_text("Done.")
    query = "lesson=cost&step=4&centres=-480_-230_-410_-290_220_130"
    page.goto(server.build_url(page="lessons", view=query))
    expect(get_feedback(page)).to_contain_text("is a local minimum")


def test_url_updates_stay_within_safari_limit_and_retry_after_rejection(visit, server):
    page = visit(server.url)
    page.wait_for_function("history.state?.wgkSession")
    wait_until_idle(page)
    page.clock.install()
    page.evaluate(URL_UPDATE_SCRIPT, f"/{FRONTEND_URL}/runtime/url_sync.js")
    page.clock.run_for(30_000)
    assert 50 < page.evaluate("callCount") < 100
    page.evaluate("isRejecting = true")
    page.clock.run_for(4000)
    page.evaluate("isRejecting = false")
    page.clock.run_for(4000)
    expect(page).to_have_url(re.compile("update=650"))
