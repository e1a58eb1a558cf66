"""On Your data, the preview changes how a table is read."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import click_button, select_option, wait_until_idle
from tests.browser.test_data import TABLE, TABLE_WITH_NOISE, get_result, upload_file


@pytest.fixture
def page(visit, server):
    return visit(server.build_url(page="data"))


def set_role(page, column_name, role):
    wait_until_idle(page)
    page.get_by_role("combobox", name=f"Role of {column_name}").select_option(role)


def test_column_roles_change_the_result(page):
    upload_file(page, "plot,u,v,kind\n7,0.5,1.5,a\n3,1.5,0.5,a\n9,8.5,2.5,b\n4,9.5,1.5,b\n")
    expect(get_result(page)).to_contain_text("features plot, u, v")
    set_role(page, "plot", "id")
    expect(get_result(page)).to_contain_text("4 rows, features u, v")
    set_role(page, "kind", "label")
    expect(get_result(page)).to_contain_text("Your labels (column kind)")
    set_role(page, "v", "ignored")
    expect(get_result(page)).to_contain_text("4 rows, feature u. Proven optimal")
    expect(page.get_by_role("combobox", name="Role of plot")).to_have_value("id")


def test_header_row_is_chosen_with_a_click(page):
    upload_file(page, "1,5\n0.5,1.5\n1.5,0.5\n8.5,2.5\n9.5,1.5\n")
    expect(get_result(page)).to_contain_text("5 rows, features column 1, column 2")
    click_button(page, "Use row 1 as the header")
    expect(get_result(page)).to_contain_text("4 rows, features 1, 5")
    click_button(page, "Use row 1 as the header")
    expect(get_result(page)).to_contain_text("5 rows")


def test_undo_after_refused_change_keeps_earlier_change(page):
    upload_file(page, TABLE)
    set_role(page, "mass", "ignored")
    expect(get_result(page)).to_contain_text("feature length.")
    set_role(page, "length", "ignored")
    expect(page.get_by_role("alert")).to_contain_text("at least one")
    click_button(page, "Undo")
    expect(get_result(page)).to_contain_text("feature length.")
    click_button(page, "Undo")
    expect(get_result(page)).to_contain_text("features length, mass")


def test_pending_question_survives_reload(page):
    upload_file(page, TABLE_WITH_NOISE)
    expect(page.get_by_text("may be noise")).to_be_visible()
    wait_until_idle(page)
    page.reload()
    click_button(page, "Leave the noise out")
    expect(get_result(page)).to_contain_text("Proven optimal")


def test_detected_encoding_is_shown_and_can_be_changed(page):
    upload_file(page, "x,label\n0.5,Kłopotek\n9.5,Wierzchoń\n".encode("cp1250"))
    expect(get_result(page)).to_contain_text("read as cp1250 (a guess)")
    preview = page.get_by_role("group", name="The first rows")
    expect(preview).to_contain_text("Kłopotek")
    select_option(page, "Encoding", "Western (cp1252)")
    expect(preview).to_contain_text("K³opotek")


def test_delimiter_transpose_and_noise_label_controls(page):
    upload_file(page, "name|p|q|r|s\nu|0.5|1.5|9.5|40.5\ncluster|1|1|2|0\n")
    page.get_by_text("How the file is read").click()
    select_option(page, "Delimiter", "Bar")
    wait_until_idle(page)
    page.get_by_text("Transpose").first.click()
    expect(get_result(page)).to_contain_text("transposed: 4 rows, feature u")
    page.get_by_role("textbox", name="Noise label").fill("0")
    page.keyboard.press("Enter")
    expect(get_result(page)).to_contain_text("3 rows (1 more left out)")
