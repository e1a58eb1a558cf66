"""What a lesson step withholds from the student, and what its text cannot do."""

from playwright.sync_api import expect

from tests.browser.driver import (
    click_button,
    drag_pointer,
    get_element_center,
    get_handle_position,
    wait_until_idle,
)
from tests.browser.lesson_driver import get_feedback, get_lesson_card, upload_file
from wgk.lessons.loading import load_lessons


def test_tool_is_locked_until_prediction(visit, server):
    page = visit(server.build_url(page="lessons", view="lesson=cost&step=1"))
    expect(page.locator(".st-key-wgk-tool")).to_have_attribute("inert", "")
    wait_until_idle(page)
    x, y = get_handle_position(page, 0)
    drag_pointer(page, (x, y), (x, y - 150))
    assert get_handle_position(page, 0) == (x, y)
    expect(page.locator(".wgk-panel")).to_have_css("opacity", "0")
    click_button(page, "Rise")
    expect(page.locator(".wgk-panel")).to_have_css("opacity", "1")
    wait_until_idle(page)
    drag_pointer(page, (x, y), (x, y - 150))
    expect(get_feedback(page)).to_contain_text("You predicted “Rise”")


def test_success_text_is_hidden_until_run_has_played(visit, server):
    course, _ = load_lessons()
    solved_scene, _ = course["cost"].steps[5].apply_solution()
    page = visit(server.build_url(solved_scene, "lessons", "lesson=cost&step=6"))
    prompt = page.get_by_text("Now press Play")
    success = page.get_by_text("cuts across both")
    expect(prompt).to_be_visible()
    expect(success).to_be_hidden()
    wait_until_idle(page)
    click_button(page, "Play or pause")
    expect(success).to_be_visible()
    expect(prompt).to_be_hidden()
    x, y = get_element_center(page, '[data-centroid="0"]')
    drag_pointer(page, (x, y), (x + 8, y))
    expect(page.get_by_text("Make a guess")).to_be_visible()
    expect(success).to_be_hidden()


def test_lesson_text_runs_no_script_and_sends_no_request(visit, server):
    url = f"{server.url}/canary"
    text = (
        f"![a]({url}) ![b][c] <img src='{url}' onerror='document.title=1'> "
        f":color[d]{{background='url({url})'}} $\\includegraphics{{{url}}}$\n\n[c]: {url}\n\n"
        f'```mermaid\nflowchart TD\nA@{{ img: "{url}" }}\n```\n'
    )
    step_fields = "".join(
        f"{name} = '''{text}'''\n"
        for name in (
            *("claim", "formula", "task", "hint", "success"),
            *("predict.question", "predict.labels.No", "number.question"),
        )
    )
    lesson = (
        f"title = '''{text}'''\nsummary = '''{text}'''\n[[steps]]\n{step_fields}"
        f"number.fact = 'n'\npredict.choices = ['''{text}''', 'No']\npredict.answer = 'No'"
    )
    page = visit(server.build_url(page="lessons"))
    requested_urls = []
    page.on("request", lambda request: requested_urls.append(request.url))
    upload_file(page, "Open a lesson", "markup.toml", lesson.encode())
    page.locator(".st-key-wgk-choices button").first.click(position={"x": 3, "y": 3})
    for number, expected_feedback in (("1", "Not yet."), ("36", "Done.")):
        page.locator(".st-key-wgk-number input").fill(number)
        click_button(page, "Check")
        expect(get_feedback(page)).to_contain_text(expected_feedback)
        wait_until_idle(page)
    click_button(page, "All lessons")
    expect(get_lesson_card(page, "markup")).to_contain_text("<img")
    assert [requested for requested in requested_urls if "canary" in requested] == []
    assert page.title() == "Lessons · wgk"
