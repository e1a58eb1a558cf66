"""Actions and locators that the browser tests of the Lessons page share."""

from playwright.sync_api import expect

from tests.browser.driver import (
    click_button,
    drag_pointer,
    get_handle_position,
    interpolate_handles,
    wait_until_idle,
)

PHONE = {"viewport": {"width": 390, "height": 844}}
GAP_STEP_QUERY = "lesson=far-enough&step=3"


def wait_for_heading(page, text):
    expect(page.locator("h1")).to_contain_text(text)
    wait_until_idle(page)


def get_feedback(page):
    return page.locator(".st-key-wgk-answer")


def get_lesson_card(page, slug):
    return page.locator(f'[data-lesson="{slug}"]')


def solve_gap_step(page):
    """Solve the step at `GAP_STEP_QUERY` by dragging."""
    expect(page.locator('[data-cluster="1"]')).to_be_visible()
    wait_until_idle(page)
    drag_pointer(page, get_handle_position(page, 0), interpolate_handles(page, 0, 1, 0.16))
    expect(get_feedback(page)).to_contain_text("Done.")
    wait_until_idle(page)


def show_solution(page):
    click_button(page, "Show me")
    expect(get_feedback(page)).to_contain_text("Shown.")
    wait_until_idle(page)


def upload_file(page, menu_label, file_name, content):
    click_button(page, menu_label)
    wait_until_idle(page)
    page.locator("input[type=file]").set_input_files(
        {"name": file_name, "mimeType": "text/plain", "buffer": content}
    )
