"""On Your data, the table, the options, the result and the downloads describe the same data."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    Server,
    click_button,
    drag_pointer,
    get_handle_position,
    navigate_to,
    select_option,
    wait_until_idle,
)

TABLE = "id,length,mass,label\np,1.5,100,a\nq,2.5,300,a\nr,NA,200,a\ns,8.5,400,b\nt,9.5,2000,b\n"
TABLE_WITH_NOISE = "u,cluster\n0.5,0\n1,0\n9,1\n9.5,1\n40,-1\n"


@pytest.fixture
def page(visit, server):
    return visit(server.build_url(page="data"))


def upload_file(page, content, name="mine.csv", input_index=0):
    wait_until_idle(page)
    data = content.encode() if isinstance(content, str) else content
    page.locator("input[type=file]").nth(input_index).set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": data}
    )


def get_result(page):
    return page.locator(".wgk-text[role=status]")


def get_empty_state(page):
    return page.locator(".wgk-answers")


def download_file(page, button_name):
    wait_until_idle(page)
    with page.expect_download() as download:
        click_button(page, button_name)
    return download.value.path()


def test_result_is_hidden_while_import_has_failed(page):
    expect(get_empty_state(page)).to_be_visible()
    expect(get_result(page)).to_have_count(0)
    upload_file(page, TABLE)
    expect(get_result(page)).to_contain_text("Your labels (column label) in mine.csv")
    upload_file(page, b"%PDF-1.4", "paper.csv")
    expect(page.get_by_role("alert")).to_contain_text("PDF")
    expect(get_result(page)).to_have_count(0)
    click_button(page, "Cancel")
    expect(get_result(page)).to_contain_text("mine.csv")


def test_ambiguity_is_resolved_with_one_click(page):
    upload_file(page, TABLE_WITH_NOISE)
    expect(page.get_by_text("may be noise")).to_be_visible()
    expect(get_result(page)).to_have_count(0)
    click_button(page, "Leave the noise out")
    expect(get_result(page)).to_contain_text("4 rows (1 more left out), feature u. Proven optimal")


def test_read_options_follow_undo_and_reload(page):
    upload_file(page, TABLE.replace("label", "note"))
    k_input = page.get_by_role("spinbutton")
    standardise_checkbox = page.get_by_role("checkbox", name="Standardise")
    k_input.fill("3")
    k_input.press("Enter")
    expect(get_result(page)).to_contain_text("the best 3 clusters")
    page.get_by_text("Standardise", exact=True).click()
    expect(get_result(page)).to_contain_text(
        "3 clusters found in mine.csv: 4 rows (1 more left out), standardised features length, mass"
    )
    wait_until_idle(page)
    page.reload()
    expect(get_result(page)).to_contain_text("standardised")
    expect(standardise_checkbox).to_be_checked()
    expect(page.get_by_role("group", name="The first rows")).to_contain_text("length")
    page.get_by_text("Standardise", exact=True).click()
    expect(get_result(page)).not_to_contain_text("standardised")
    click_button(page, "Undo")
    expect(get_result(page)).to_contain_text("standardised")
    expect(standardise_checkbox).to_be_checked()
    expect(k_input).to_have_value("3")
    certificate = json.loads(download_file(page, "Certificate").read_text())
    assert certificate["columns"] == ["length", "mass"]
    assert certificate["standardised"] is True


def test_csv_export_holds_displayed_clustering(page):
    upload_file(page, TABLE)
    expect(get_result(page)).to_contain_text("Not optimal")
    exported_table = pd.read_csv(download_file(page, "CSV"), keep_default_na=False)
    assert exported_table["label"].tolist() == ["a", "a", "", "b", "b"]
    click_button(page, "Better clusters")
    exported_table = pd.read_csv(download_file(page, "CSV"), keep_default_na=False)
    assert list(exported_table) == ["id", "length", "mass", "label_before", "label"]
    assert exported_table["label"].tolist() == ["like a", "like a", "", "like a", "like b"]


def test_adopting_better_clustering_gives_proven_optimum(page):
    upload_file(page, TABLE)
    click_button(page, "What changes")
    expect(page.get_by_role("group", name="Old clusters against new")).to_be_visible()
    click_button(page, "Adopt the better clustering")
    expect(get_result(page)).to_contain_text(
        re.compile("adopted for mine.csv: 4 rows.*mass. Proven optimal")
    )
    expect(page.get_by_role("button", name="Adopt the better clustering")).to_have_count(0)


def test_pasted_text_survives_navigation(page):
    click_button(page, "Paste")
    page.get_by_role("textbox").fill(TABLE)
    click_button(page, "Check it")
    expect(get_result(page)).to_contain_text("pasted text")
    navigate_to(page, "Move")
    expect(page.locator('[data-cluster="0"]')).to_be_visible()
    navigate_to(page, "Your data")
    click_button(page, "Paste")
    expect(page.get_by_role("textbox")).to_have_value(TABLE)


def test_table_and_result_survive_lesson(page):
    upload_file(page, TABLE)
    expect(get_result(page)).to_contain_text("mine.csv")
    navigate_to(page, "Lessons")
    click_button(page, "Start")
    expect(page.locator("h1")).to_contain_text("step 1")
    wait_until_idle(page)
    navigate_to(page, "Your data")
    expect(get_result(page)).to_contain_text(
        "(column label) in mine.csv: 4 rows (1 more left out), features length, mass. Not optimal"
    )
    expect(page.get_by_role("group", name="The first rows")).to_contain_text("length")


def test_same_scene_file_reopens_after_drag(page):
    upload_file(page, TABLE)
    click_button(page, "Share")
    scene_file = download_file(page, "Save scene").read_bytes()
    page.keyboard.press("Escape")
    upload_file(page, scene_file, "scene.json")
    navigate_to(page, "Move")
    expect(page.locator('[data-cluster="0"]')).to_be_visible()
    wait_until_idle(page)
    x, y = get_handle_position(page, 0)
    drag_pointer(page, (x, y), (x + 60, y))
    wait_until_idle(page)
    navigate_to(page, "Your data")
    expect(page.get_by_text("no longer your original data")).to_be_visible()
    upload_file(page, scene_file, "scene.json")
    expect(get_result(page)).to_contain_text("Your labels (column label) in mine.csv")


def test_replaced_table_is_restored_with_one_click(page):
    upload_file(page, TABLE)
    expect(get_result(page)).to_be_visible()
    click_button(page, "Scenes")
    click_button(page, "Three in 3D")
    expect(get_empty_state(page)).to_be_visible()
    expect(get_result(page)).to_have_count(0)
    click_button(page, "Back to mine.csv")
    expect(get_result(page)).to_contain_text("mine.csv")


def test_slow_solver_shows_live_bound_and_stop_keeps_it(page):
    click_button(page, "Iris")
    expect(get_result(page)).to_contain_text(re.compile("in Iris: 150 rows.*Within 14% of optimal"))
    points = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 8))).add_prefix("c")
    labels = (points["c0"] > 0) + 2 * (points["c1"] > 0)
    upload_file(page, points.assign(label=labels).to_csv())
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    expect(page.get_by_text("in Iris").locator("visible=true")).to_have_count(0)
    gauge = page.locator("[data-lower-bound]").locator("visible=true")
    expect(gauge).to_have_attribute("data-lower-bound", re.compile("^[1-9]"))
    interim_bound = float(gauge.get_attribute("data-lower-bound"))
    click_button(page, "Stop")
    expect(page.get_by_text("The solver was stopped")).to_be_visible()
    wait_until_idle(page)
    final_bound = float(gauge.get_attribute("data-lower-bound"))
    assert interim_bound <= final_bound < float(gauge.get_attribute("data-inertia"))


def test_labels_from_second_file_are_joined_by_id(page):
    upload_file(page, "id,u\np,0.5\nq,1\nr,9\ns,9.5\n")
    expect(get_result(page)).to_contain_text("No labels given")
    select_option(page, "Labels", "In a second file")
    expect(get_result(page)).to_have_count(0)
    upload_file(page, "Who,kind\nr,b\np,a\ns,b\nq,a\n", "kinds.csv", input_index=1)
    expect(get_result(page)).to_contain_text(
        "(column kind of kinds.csv) in mine.csv: 4 rows, feature u. Proven optimal"
    )


def test_open_option_starts_on_ambiguity_prompt(visit, tmp_path):
    table_path = tmp_path / "found.csv"
    table_path.write_text(TABLE_WITH_NOISE)
    with Server(f"--open={table_path}") as server:
        page = visit(server.build_url(page="data"))
        click_button(page, "Leave the noise out")
        expect(get_result(page)).to_contain_text(
            "found.csv: 4 rows (1 more left out), feature u. Proven"
        )
        wait_until_idle(page)
        page.reload()
        expect(get_result(page)).to_contain_text(
            "found.csv: 4 rows (1 more left out), feature u. Proven"
        )


def test_second_table_does_not_inherit_label_column(page):
    upload_file(page, TABLE.replace("label", "species"))
    expect(get_result(page)).to_contain_text("column species")
    upload_file(page, TABLE.replace("label", "cluster"), "next.csv")
    expect(get_result(page)).to_contain_text("column cluster")
    wait_until_idle(page)
    page.get_by_text("Standardise", exact=True).click()
    expect(get_result(page)).to_contain_text(re.compile("column cluster.*standardised"))
