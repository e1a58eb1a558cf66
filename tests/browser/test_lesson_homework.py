"""Homework: from the teacher's file, through the student's answers, to the grades."""

import csv
import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser.driver import WGK_EXECUTABLE, capture_download, click_button, wait_until_idle
from tests.browser.lesson_driver import PHONE, get_feedback, upload_file, wait_for_heading
from tests.lessons.submissions import HOMEWORK
from wgk.lessons.loading import EXAMPLE_HOMEWORK_PATH

NUMBER_LABEL = "Q, to within 2%"


def get_correct_number(student_name):
    inertia = HOMEWORK.personalize(student_name).steps[1].build_scene().clustering.cost
    return f"{inertia:.3g}"


def open_number_step(visit, server, student_name, **context_options):
    page = visit(server.build_url(page="lessons"), **context_options)
    upload_file(page, "Open a lesson", "week.toml", EXAMPLE_HOMEWORK_PATH.read_bytes())
    page.get_by_label("Your name").fill(student_name)
    click_button(page, "Continue")
    wait_for_heading(page, "step 1")
    click_button(page, "Next")
    wait_for_heading(page, "step 2")
    return page


def test_submission_from_browser_is_graded_by_command(visit, server, tmp_path):
    page = open_number_step(visit, server, "=Zoë", **PHONE)
    expect(page.get_by_role("button", name="Show me")).to_have_count(0)
    for student_name, expected_feedback in (("Ann", "Not yet."), ("=Zoë", "Done.")):
        page.get_by_label(NUMBER_LABEL).fill(get_correct_number(student_name))
        click_button(page, "Check")
        expect(get_feedback(page)).to_contain_text(expected_feedback)
        wait_until_idle(page)
    page.goto(server.build_url(page="lessons", view="lesson=week&step=hand-in"))
    submission_path = capture_download(page, lambda: click_button(page, "Save submission"))
    output_path = tmp_path / "grades.csv"
    command = [WGK_EXECUTABLE, "mark", EXAMPLE_HOMEWORK_PATH, submission_path, "-o", output_path]
    subprocess.run(command, check=True)
    _, row = csv.reader(output_path.read_text("utf-8-sig").splitlines())
    assert row[:5] == ["'=Zoë", "not tried", "done", "not tried", "not tried"]


@pytest.mark.parametrize("context_options", [{}, PHONE], ids=["laptop", "phone"])
def test_typed_number_is_saved_without_check(visit, server, context_options):
    page = open_number_step(visit, server, "Ann", **context_options)
    number_input = page.get_by_label(NUMBER_LABEL)
    number_input.fill("1")
    page.get_by_role("button", name="Next").hover()
    page.mouse.down()  # The feedback arrives during the click, and must not move the button.
    expect(get_feedback(page)).to_contain_text("Not yet.")
    page.mouse.up()
    wait_for_heading(page, "step 3")
    click_button(page, "Back")
    wait_for_heading(page, "step 2")
    expect(number_input).to_have_value("1")
    number_input.fill(get_correct_number("Ann"))
    click_button(page, "Next")
    wait_for_heading(page, "step 3")
    expect(page.locator(".st-key-step-2")).to_contain_text("✓")


def test_name_change_can_be_cancelled_and_keeps_work(visit, server):
    current_name = "Ann"
    page = open_number_step(visit, server, current_name)
    name_input = page.get_by_label("Your name")
    number_input = page.get_by_label(NUMBER_LABEL)
    number_input.fill("7")
    number_input.press("Enter")
    expect(get_feedback(page)).to_contain_text("Not yet.")
    for typed_name, button_label, expected_name, expected_number in (
        ("Bob", "Cancel", "Ann", "7"),
        (" ", "Continue", "Ann", "7"),
        ("Anne", "Continue", "Anne", ""),
        ("Ann", "Continue", "Ann", "7"),
    ):
        wait_until_idle(page)
        click_button(page, "Change the name")
        expect(name_input).to_have_value(current_name)
        expect(page.get_by_text(f"The work done as {current_name} is kept")).to_be_visible()
        name_input.fill(typed_name)
        click_button(page, button_label)
        expect(name_input).to_have_count(0)
        expect(page.locator(".st-key-wgk-student")).to_contain_text(f"for {expected_name}.")
        expect(number_input).to_have_value(expected_number)
        current_name = expected_name
