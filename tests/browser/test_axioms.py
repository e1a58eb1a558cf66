"""The Axioms page, driven with real pointer events."""

from playwright.sync_api import expect

from tests.browser.driver import click_button, drag_pointer, drag_slider, wait_until_idle
from wgk.scenes.scene import Scene


def get_headline(page):
    return page.locator(".wgk-banner")


def get_canvas_titles(page):
    return page.locator(".wgk-title")


def select_claim(page, name):
    page.locator(f'[data-claim="{name}"]').click()


def test_scale_slider_previews_during_drag_and_commits_on_release(visit, server):
    page = visit(server.build_url(page="axioms"))
    drag_slider(page, "Scale", 0.99, release=False)
    expect(get_headline(page)).to_contain_text("Scale-invariance is violated")
    expect(get_canvas_titles(page).last).not_to_have_text("After: 3 clusters")
    assert "factor" not in page.url

    page.mouse.up()
    page.wait_for_url("**factor=**")
    page.reload()
    expect(get_headline(page)).to_contain_text("Scale-invariance is violated")
    click_button(page, "Reset")
    expect(get_headline(page)).to_contain_text("Scale the data")
    click_button(page, "Undo")
    expect(get_headline(page)).to_contain_text("Scale-invariance is violated")


def test_failed_claim_plays_counterexample_as_one_undo_step(visit, server):
    page = visit(server.build_url(page="axioms"))
    select_claim(page, "kmeans-consistency")
    expect(get_headline(page)).to_contain_text("The same 2 clusters")  # During the animation.
    expect(page.locator(".wgk-slider-player")).to_have_text("Play")
    expect(get_headline(page)).to_contain_text("40 points changed cluster")
    expect(page.get_by_text("inertia 18.89; the old clusters would have 20")).to_be_visible()
    wait_until_idle(page)

    click_button(page, "Undo")
    expect(get_canvas_titles(page).first).to_have_text("Before: 3 clusters")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_strokes_paint_target_partition(visit, server):
    page = visit(server.build_url(page="axioms", view="view=richness&rule=count&groups=11111111"))
    expect(get_headline(page)).to_contain_text("always gives 3 clusters, and you painted 1")
    # One stroke runs along the top of the ring, and the next along its bottom.
    for expected_count, direction in ((2, -1), (3, 1)):
        wait_until_idle(page)
        box = page.locator("canvas").first.bounding_box()
        y_offset = min(box["width"] - 50, box["height"] - 80) / 2 * 0.83
        y = box["y"] + box["height"] / 2 + direction * y_offset
        drag_pointer(page, (box["x"] + 20, y), (box["x"] + box["width"] - 20, y))
        expect(get_canvas_titles(page).first).to_have_text(f"You paint: {expected_count} clusters")
    expect(get_headline(page)).to_contain_text("These distances give it")


def test_format_1_link_opens_richness_with_its_parameters(visit, server):
    scene = Scene.from_preset("kmeans_breaks_consistency")
    query = "view=axioms&groups=11223344&most=3&by=residual"
    page = visit(server.build_url(scene, "transform", query))
    expect(get_headline(page)).to_contain_text("Its maximum is 3 clusters, and you painted 4")
    expect(page.get_by_role("radio", name="Residual gaps")).to_be_checked()
    drag_slider(page, "Maximum k", 0.3, release=False)
    expect(get_headline(page)).to_contain_text("These distances give it")


def test_impossibility_proof_ends_in_contradiction(visit, server):
    page = visit(server.build_url(page="axioms", view="view=impossible"), reduced_motion="reduce")
    select_claim(page, "2")
    expect(get_headline(page)).to_contain_text("in all 6 distances")
    select_claim(page, "3")
    expect(get_headline(page)).to_contain_text("The same distances, two partitions")
    wait_until_idle(page)
    drag_slider(page, "Stretch the first", 0.5, release=False)
    expect(get_headline(page)).to_contain_text("still every point alone")


def test_richness_view_hides_scene_description(visit, server):
    page = visit(server.build_url(Scene.from_preset("wheel_breaks_consistency"), "axioms"))
    description = page.get_by_text("Scene: A wheel")
    expect(description).to_be_visible()
    select_claim(page, "range-richness")
    expect(get_headline(page)).to_contain_text("No distances can give this")
    expect(description).to_have_count(0)


def test_undo_and_redo_restore_claim_with_scene(visit, server):
    page = visit(server.build_url(page="axioms"), reduced_motion="reduce")
    expected_texts = {
        "range-consistency": ("A block", "Contract each half"),
        "kmeans-consistency": ("A wheel", "Fold a wheel"),
        "distance-scale": ("Three small", "Double three small clusters"),
    }

    def assert_claim_is_selected(name):
        scene_title, evidence = expected_texts[name]
        expect(page.locator(f'[data-claim="{name}"]')).to_have_attribute("aria-pressed", "true")
        expect(page.locator(".wgk-claim-details")).to_contain_text(evidence)
        expect(page.get_by_text(f"Scene: {scene_title}")).to_be_visible()
        expect(get_headline(page)).to_contain_text("is violated")
        wait_until_idle(page)

    for name in expected_texts:
        select_claim(page, name)
        assert_claim_is_selected(name)
    for button, name in (
        ("Undo", "kmeans-consistency"),
        ("Undo", "range-consistency"),
        ("Redo", "kmeans-consistency"),
    ):
        click_button(page, button)
        assert_claim_is_selected(name)


def test_counterexample_text_is_omitted_for_other_scene(visit, server):
    page = visit(server.build_url(page="axioms", view="view=consistency&rule=kmeans"))
    expect(page.locator(".wgk-claim-details")).to_contain_text("a scene of its own")
