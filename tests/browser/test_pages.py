import pytest
from playwright.sync_api import expect

from tests.browser.conftest import skip_missing_tool
from tests.browser.driver import (
    REPOSITORY_ROOT,
    capture_download,
    click_button,
    drag_pointer,
    get_criterion_row,
    navigate_to,
    wait_until_idle,
    wait_until_settled,
)
from wgk.scenes.scene import Recipe, Scene

VIEW_URLS = [
    "",
    "generate",
    "transform",
    "transform?view=pairs",
    "axioms",
    "seeding",
    "seeding?view=draws",
    "kmeans",
    "kmeans?view=stream",
    "data",
    "lessons",
    "lessons?lesson=cost",
]


def test_user_text_is_escaped_and_stays_out_of_url(visit, server):
    markup_label = "<img src=x onerror=alert(1)> **b** $x$"
    table = f"x;y;label\n0,1;0;{markup_label}\n0,2;1;{markup_label}\n50,5;0;=1+1\n50,5;1;=1+1\n"
    page = visit(server.build_url(page="data"))
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": table.encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.locator(".wgk-legend")).to_contain_text(markup_label)
    navigate_to(page, "Move")
    expect(page.locator('[data-cluster="0"]')).to_have_text(markup_label)
    expect(page.locator(".wgk-map-caption")).to_contain_text(markup_label)
    expect(page.locator("[data-testid=stMain] img[src=x]")).to_have_count(0)
    wait_until_settled(page)
    assert page.url.endswith("s=file")
    expect(visit(page.url).get_by_text("Open the file again")).to_be_visible()


def test_drawing_round_trips_through_scene_file(visit, server):
    page = visit(server.build_url(page="data", view="source=draw"))
    expect(page.locator(".wgk-painting")).to_be_visible()
    for x in (120, 520):
        drag_pointer(page, (x, 350), (x + 20, 380))
        wait_until_idle(page)
    click_button(page, "Share")
    expect(page.get_by_text("never goes into a URL")).to_be_visible()
    scene_path = capture_download(page, lambda: click_button(page, "Save scene"))
    other_page = visit(server.url)
    click_button(other_page, "Share")
    other_page.locator("input[type=file]").set_input_files(scene_path)
    expect(get_criterion_row(other_page, "two_cluster")).to_have_attribute("data-holds", "true")


def test_url_keeps_scene_across_pages(visit, server):
    scene = Scene(Recipe(seed=4))
    page = visit(server.build_url(scene))
    for title, path in [("Your data", "data"), ("Seeding", "seeding"), ("k-means", "kmeans")]:
        wait_until_idle(page)
        navigate_to(page, title)
        page.wait_for_url(f"**/{path}*")
        expect(page).to_have_url(server.build_url(scene, path))


CLICKABLE_BUTTONS_SCRIPT = """() => Object.fromEntries(
    [...document.querySelectorAll('[data-testid=stMain] button')]
    .filter(e => e.innerText && getComputedStyle(e).pointerEvents !== 'none')
    .map(e => [e.innerText, Math.round(e.getBoundingClientRect().y)]))"""


@pytest.mark.parametrize(
    ("view", "script_name"),
    [
        ("", "drag_editor.js"),
        ("axioms", "viewer.js"),
        ("generate", "summary.js"),
        ("", "Html.*.js"),
    ],
)
def test_button_is_not_clickable_until_its_position_is_final(visit, server, view, script_name):
    page = visit("about:blank")
    stalled_routes = []
    page.route(f"**/{script_name}", lambda route: stalled_routes.append(route))
    with page.expect_request(f"**/{script_name}"):
        page.goto(f"{server.url}/{view}")
    expect(page.locator(".st-key-address")).to_be_attached()
    page.wait_for_timeout(1000)  # The page cannot become idle while a script is stalled.
    early_positions = page.evaluate(CLICKABLE_BUTTONS_SCRIPT)
    page.unroute(f"**/{script_name}")  # Resumes the stalled requests.
    wait_until_idle(page)
    assert early_positions.items() < page.evaluate(CLICKABLE_BUTTONS_SCRIPT).items()


def test_truncated_link_shows_error_and_default_scene(visit, server):
    page = visit(f"{server.url}/?s=eNo9jt0KwjAMhd8l12W03bRzr")
    expect(page.get_by_role("alert")).to_contain_text("truncated or edited")
    expect(get_criterion_row(page, "variational")).to_have_attribute("data-holds", "true")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_serious_violation(visit, server, theme):
    axe_path = REPOSITORY_ROOT / "node_modules/axe-core/axe.min.js"
    if not axe_path.exists():
        skip_missing_tool("axe-core is missing: run npm install.")
    page = visit(server.url, color_scheme=theme)
    violations = []
    for view in VIEW_URLS:
        page.goto(f"{server.url}/{view}")
        expect(page.locator(".wgk-lead").first).to_be_visible()
        wait_until_idle(page)
        page.add_script_tag(path=axe_path)
        result = page.evaluate(
            "axe.run('.wgk-editor, .wgk-canvas-view, .wgk-chart, .wgk-text, .wgk-table')"
        )
        violations += [
            (view, violation["id"], violation["nodes"][0]["html"][:120])
            for violation in result["violations"]
            if violation["impact"] in ("serious", "critical")
        ]
    assert violations == []


def test_share_menu_offers_only_panels_of_page(visit, server):
    page = visit(server.build_url(page="axioms"))
    click_button(page, "Share")
    menu = page.locator('[data-testid="stPopoverBody"]')
    expect(menu.get_by_text("Controls")).to_be_visible()
    expect(menu.get_by_text("The last drag")).to_have_count(0)
    menu.get_by_text("The verdict").click()
    page.wait_for_url("**show=margins%2Cseeding%2Cmembership*")


def test_old_link_is_redirected_and_rewritten(visit, server):
    page = visit(server.build_url(page="transform", view="view=axioms"))
    expect(page).to_have_url(f"{server.url}/axioms?view=richness&rule=range")


@pytest.mark.parametrize("interaction", ["hover", "focus", "tap"])
def test_glossary_term_shows_its_definition(visit, server, interaction):
    page = visit(server.build_url(Scene.from_preset("rings")), has_touch=True)
    wait_until_idle(page)
    term = page.locator('.wgk-story [data-term="centroid"]')
    tooltip = page.locator("#wgk-definition")
    expect(tooltip).to_be_hidden()
    getattr(term, interaction)()
    expect(tooltip).to_be_visible()
    expect(term).to_have_accessible_description("The mean of a cluster's points.")
    expect(tooltip).to_be_in_viewport(ratio=1)
    if interaction == "focus":
        page.keyboard.press("Escape")
    else:
        getattr(page.locator(".wgk-lead").first, interaction)(position={"x": 2, "y": 2})
    expect(tooltip).to_be_hidden()
