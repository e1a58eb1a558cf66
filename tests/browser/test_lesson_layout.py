"""The layout of lessons on a phone and a projector, and their accessibility."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import skip_missing_tool
from tests.browser.driver import REPOSITORY_ROOT, click_button, wait_until_idle
from tests.browser.lesson_driver import PHONE, get_feedback, show_solution, wait_for_heading

AXE_PATH = REPOSITORY_ROOT / "node_modules/axe-core/axe.min.js"
CANVAS = ".wgk-canvas-view"
AFTER_CANVAS = f"{CANVAS}:has-text('After:')"


def test_phone_shows_task_control_and_feedback_together(visit, server):
    page = visit(server.build_url(page="lessons"), **PHONE)
    page.locator(".st-key-start-repair button").click()
    wait_for_heading(page, "step 1")
    slider = page.get_by_role("slider", name="Strength")
    slider.click(position={"x": 150, "y": 10}, timeout=3000)
    expect(get_feedback(page)).to_contain_text("Done.")
    for element in (page.locator("h1"), page.get_by_text("Try it."), slider, get_feedback(page)):
        expect(element).to_be_in_viewport(ratio=1)
    assert slider.bounding_box()["y"] < page.locator(".st-key-wgk-task").bounding_box()["y"] - 20


@pytest.mark.parametrize(
    ("slug", "step_number", "selectors"),
    [
        ("axioms", 1, [".wgk-sliders", AFTER_CANVAS]),
        ("axioms", 2, [".st-key-wgk-pair"]),
        ("axioms", 3, [".wgk-sliders", AFTER_CANVAS]),
        ("axioms", 4, [".wgk-sliders", CANVAS]),
        ("stream", 1, ["[role=radiogroup]", CANVAS, ".wgk-open"]),
        ("real-data", 5, [".wgk-gauge", CANVAS]),
    ],
)
def test_phone_feedback_covers_no_control_or_canvas(visit, server, slug, step_number, selectors):
    query = f"lesson={slug}&step={step_number}"
    page = visit(server.build_url(page="lessons", view=query), **PHONE)
    show_solution(page)
    task_top = page.locator(".st-key-wgk-task").bounding_box()["y"]
    for selector in selectors:
        box = page.locator(f".st-key-wgk-tool {selector}").bounding_box()
        assert 0 < box["y"] < box["y"] + box["height"] <= task_top, selector


@pytest.mark.parametrize(
    ("slug", "step_number"), [("axioms", 3), ("narrowing", 3), ("real-data", 5)]
)
def test_presented_step_shows_title_and_fits_window(visit, server, slug, step_number):
    query = f"lesson={slug}&step={step_number}&present=1"
    page = visit(server.build_url(page="lessons", view=query))
    show_solution(page)
    expect(page.locator("p.wgk-lead")).to_contain_text(f": step {step_number} of")
    main = page.locator('[data-testid="stMain"]')
    assert main.evaluate("element => element.scrollHeight - element.clientHeight") <= 1


def test_longest_steps_keep_navigation_in_view(visit, server):
    page = visit(server.build_url(page="lessons"))
    for query in ("cost&step=1", "cost&step=4", "far-enough&step=3", "seeding&step=2"):
        page.goto(server.build_url(page="lessons", view=f"lesson={query}"))
        show_solution(page)
        expect(page.get_by_role("button", name="Next")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("context_options", [{}, PHONE], ids=["laptop", "phone"])
def test_chart_heading_is_not_truncated(visit, server, context_options):
    page = visit(server.build_url(page="lessons", view="lesson=cost&step=2"), **context_options)
    show_solution(page)
    heading = page.locator('[data-view="membership"] h2')
    expect(heading).to_contain_text("k-means")
    assert heading.evaluate("element => element.scrollWidth <= element.clientWidth")


def find_serious_violations(page, selector):
    expect(page.locator(selector).first).to_be_visible()
    wait_until_idle(page)
    page.add_script_tag(path=AXE_PATH)
    return [
        (violation["id"], violation["nodes"][0]["failureSummary"])
        for violation in page.evaluate("selector => axe.run(selector)", selector)["violations"]
        if violation["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_lessons_have_no_serious_accessibility_violation(visit, server, theme):
    if not AXE_PATH.exists():
        skip_missing_tool("axe-core is missing: run npm install.")
    page = visit(server.build_url(page="lessons"), color_scheme=theme)
    assert find_serious_violations(page, '.wgk-lesson, [data-testid="stButtonGroup"]') == []
    click_button(page, "Start")
    click_button(page, "Show me")
    assert find_serious_violations(page, ".st-key-wgk-task, .st-key-wgk-steps") == []
