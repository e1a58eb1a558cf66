import numpy as np
import pytest
from playwright.sync_api import expect

import wgk
from tests.browser.driver import (
    click_button,
    drag_pointer,
    drag_slider,
    get_criterion_row,
    get_criterion_value,
    get_element_center,
    get_handle_position,
    get_url_scene,
    load_preset,
    save_from_menu,
    wait_until_idle,
    wait_until_settled,
)
from tests.browser.move.helpers import get_canvas_box, in_2d_and_3d, open_move_page
from wgk.scenes.scene import Recipe, Scene

pytestmark = pytest.mark.slow


def get_settled_clustering(page):
    """Return the clustering in the URL, after checking that the readings describe it."""
    wait_until_idle(page)
    wait_until_settled(page)
    clustering = get_url_scene(page).clustering
    report = wgk.certify(clustering)
    for name in ("variational", "dual"):
        assert get_criterion_value(page, name) == pytest.approx(report[name].value)
    return clustering


def select_cluster(page, code):
    page.mouse.click(*get_handle_position(page, code))
    wait_until_settled(page)


def wait_for_tween(page):
    page.wait_for_timeout(400)


@in_2d_and_3d
def test_sliders_and_rim_edit_one_cluster_live_in_one_undo_step_each(visit, server, dim):
    page = open_move_page(visit, server, dim)
    original = Scene(Recipe(dim=dim)).clustering
    expect(page.get_by_role("slider")).to_have_count(0)
    select_cluster(page, 0)
    neighbor_position = get_handle_position(page, 1)
    expect(get_criterion_row(page, "variational")).to_have_attribute("data-holds", "true")

    drag_slider(page, "Points", 0.4, release=False)
    wait_until_idle(page)
    expect(get_criterion_row(page, "variational")).to_have_attribute("data-holds", "false")
    assert get_url_scene(page).edits == ()
    page.mouse.up()
    larger = get_settled_clustering(page)
    assert larger.sizes.tolist() == [pytest.approx(120, abs=8), 12, 12]
    assert np.array_equal(larger.points[:36], original.points)
    assert get_handle_position(page, 1) == pytest.approx(neighbor_position, abs=0.5)

    page.get_by_role("slider", name="Radius").focus()
    for _ in range(5):
        page.keyboard.press("ArrowLeft")
    shrunk = get_settled_clustering(page)
    assert shrunk.radii[0] == pytest.approx(larger.radii[0] - 0.05, abs=0.006)

    x, _ = get_handle_position(page, 0)
    grip_x, grip_y = get_element_center(page, "[data-resize]")
    drag_pointer(page, (grip_x, grip_y), (x + 1.5 * (grip_x - x), grip_y))
    resized = get_settled_clustering(page)
    assert np.allclose(resized.points, wgk.scale_cluster(shrunk, 0, 1.5).points, atol=0.05)

    page.get_by_role("combobox", name="Shape").select_option("shell")
    drag_slider(page, "Stretch", 0.6)
    reshaped = get_settled_clustering(page)
    extents = np.ptp(reshaped.geometries[0].offsets, axis=0)
    assert extents[0] > 2.5 * extents[1]
    assert np.allclose(reshaped.centroids, resized.centroids)

    page.reload()
    assert np.array_equal(get_settled_clustering(page).points, reshaped.points)
    click_button(page, "Undo")
    wait_until_idle(page)
    for expected in (resized, shrunk, larger, original):
        click_button(page, "Undo")
        assert np.array_equal(get_settled_clustering(page).points, expected.points)


@in_2d_and_3d
def test_clusters_and_points_are_added_moved_and_deleted(visit, server, dim):
    page = open_move_page(visit, server, dim)
    click_button(page, "Add cluster")
    expect(page.locator('[data-cluster="3"]')).to_have_attribute("aria-current", "true")
    click_button(page, "Duplicate cluster")
    assert get_settled_clustering(page).k == 5
    click_button(page, "Delete cluster")
    before = get_settled_clustering(page)
    assert before.k == 4

    click_button(page, "Edit points")
    wait_for_tween(page)
    x, y = get_element_center(page, ".wgk-point-handle")
    drag_pointer(page, (x, y), (x + 30, y + 20))
    moved = get_settled_clustering(page)
    assert np.flatnonzero((moved.points != before.points).any(axis=1)).tolist() == [36]
    wait_for_tween(page)
    assert get_element_center(page, ".wgk-point-handle") == pytest.approx((x + 30, y + 20), abs=1)
    page.keyboard.press("Delete")
    assert np.array_equal(get_settled_clustering(page).points, np.delete(moved.points, 36, axis=0))

    box = get_canvas_box(page)
    left, middle = box["x"] + 50, box["y"] + box["height"] / 2
    page.mouse.click(left, middle)
    with_outlier = get_settled_clustering(page)
    assert with_outlier.sizes.tolist() == [12] * 4
    assert with_outlier.radii[3] > 2

    click_button(page, "Paint")
    stroke = ((box["x"] + box["width"] - 50, middle), (box["x"] + box["width"] - 50, middle + 60))
    drag_pointer(page, *stroke)
    assert get_settled_clustering(page).k == 5
    click_button(page, "Undo")
    click_button(page, "Erase")
    wait_until_idle(page)
    wait_for_tween(page)
    page.mouse.click(*get_handle_position(page, 1))
    erased = get_settled_clustering(page)
    assert erased.n < with_outlier.n
    assert np.array_equal(erased.points[:12], before.points[:12])


def test_drag_that_follows_edit_at_once_is_kept(visit, server):
    page = open_move_page(visit, server)
    select_cluster(page, 0)
    x, y = get_handle_position(page, 1)
    drag_slider(page, "Points", 0.2)
    drag_pointer(page, (x, y), (x + 40, y), steps=2)
    clustering = get_settled_clustering(page)
    assert clustering.sizes[0] > 40
    assert clustering.centroids[1, 0] > Scene().clustering.centroids[1, 0] + 0.3


def test_points_slider_is_off_for_own_table_with_reason(visit, server):
    page = visit(server.build_url(page="data"))
    wait_until_idle(page)
    table = b"x,y,label\n0,0,a\n1,0,a\n0,1,a\n9,0,b\n9,1,b\n8,1,b\n"
    page.locator("input[type=file]").first.set_input_files(
        {"name": "own.csv", "mimeType": "text/csv", "buffer": table}
    )
    wait_until_idle(page)
    page.get_by_role("link", name="Move", exact=True).click()
    wait_until_settled(page)
    select_cluster(page, 0)
    expect(page.get_by_role("slider", name="Points")).to_be_disabled()
    expect(page.get_by_text("distribution of your own data is unknown")).to_be_visible()
    expect(page.get_by_role("slider", name="Radius")).to_be_enabled()


@in_2d_and_3d
def test_baseline_is_compared_until_unpinned_and_survives_link(visit, server, dim):
    page = open_move_page(visit, server, dim)
    click_button(page, "Pin baseline")
    wait_until_idle(page)
    select_cluster(page, 0)
    drag_slider(page, "Radius", 0.5)
    get_settled_clustering(page)

    page = visit(page.url)
    wait_until_settled(page)
    expect(page.locator('[data-view="margins"] .wgk-cursor')).to_contain_text("(was 1.20×)")
    for view, curve_count in (("margins", 3), ("seeding", 1), ("membership", 1)):
        expect(page.locator(f'[data-view="{view}"] h2')).to_contain_text("(was ")
        dashed_curves = page.locator(f'[data-view="{view}"] .js-line[style*="dasharray: 5px, 4px"]')
        expect(dashed_curves).to_have_count(curve_count)
    slide = save_from_menu(page, "The whole view as SVG").read_text("utf-8")
    for text in ("Before and after", "was 1.20×", ">Baseline<"):
        assert text in slide
    click_button(page, "All criteria")
    expect(get_criterion_row(page, "variational")).to_contain_text("was 1.20×")

    load_preset(page, "moons")
    assert get_url_scene(page).baseline == Scene(Recipe(dim=dim))
    click_button(page, "Unpin baseline")
    expect(page.locator(".wgk-panel")).not_to_contain_text("was 1.20×")
    wait_until_idle(page)
    assert get_url_scene(page).baseline is None
