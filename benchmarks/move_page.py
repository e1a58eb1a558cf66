"""Dragging a cluster on Move, against plain Streamlit pages served with the same settings."""

from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import wgk
from benchmarks.browser import (
    CONTENT_CHANGES,
    VERDICT_CHANGES,
    measure_drag_rates,
    measure_empty_rerun,
    measure_latency,
    measure_plain_page_latency,
    observe_paints,
    open_page,
    serve_baseline,
)
from benchmarks.measurement import Measurement
from tests.browser.driver import (
    Server,
    click_button,
    drag_pointer,
    get_handle_position,
    interpolate_handles,
    launch_chromium,
    navigate_to,
    wait_until_idle,
    wait_until_settled,
)
from wgk.scenes.scene import Recipe, Scene, UserData
from wgk.scenes.storage import serialize_scene


def open_move_page(browser, url):
    page = open_page(browser, url)
    wait_until_settled(page)
    return page


def make_scene(point_count, dim=2):
    return Scene(Recipe(sizes=(point_count // 3,) * 3, dim=dim))


def measure_verdict_latency(page):
    x, y = get_handle_position(page, 0)
    page.mouse.move(x, y)
    page.mouse.down()
    observe_paints(page, *VERDICT_CHANGES)
    latency = measure_latency(page, lambda index: page.mouse.move(x + 9 + 9 * index, y))
    page.mouse.move(x, y)
    page.mouse.up()
    wait_until_settled(page)
    return latency


def measure_drag_through_neighbor(page, case):
    start = get_handle_position(page, 0)
    end = interpolate_handles(page, 0, 1, 1.1)
    return measure_drag_rates(page, case, start, end, counts_verdicts=True)


def measure_drags():
    with launch_chromium() as browser, Server() as server, serve_baseline("plain.py") as baseline:
        for dim, point_count in [(2, 300), (2, 3000), (2, 30_000), (3, 300), (3, 3000)]:
            baseline_latency = measure_plain_page_latency(browser, baseline, dim, point_count)
            page = open_move_page(browser, server.build_url(make_scene(point_count, dim)))
            page.wait_for_selector('[data-view="membership"] .main-svg')
            case = f"{dim}D, {point_count:,} points"
            yield Measurement(
                f"pointer to verdict: {case}",
                measure_verdict_latency(page),
                "the plain page",
                baseline_latency,
                is_speedup=True,
            )
            yield from measure_drag_through_neighbor(page, case)
            page.close()


def measure_steered_drags():
    """Drag through a neighbour with Keep the gap on, so that the cluster must go around it."""
    with launch_chromium() as browser, Server() as server:
        for name, dim, point_count in product(("variational", "stable"), (2, 3), (300, 3000)):
            recipe = Recipe(
                sizes=(point_count // 3,) * 3,
                dim=dim,
                separation=name,
                margin=0.05,
                shapes=("ellipsoid",),
            )
            page = open_move_page(browser, server.build_url(Scene(recipe), view=f"keep={name}"))
            for _ in range(3):
                click_button(page, "Zoom out")
            wait_until_idle(page)
            case = f"keeping {wgk.CRITERIA[name].title}, {dim}D, {point_count:,} points"
            start = get_handle_position(page, 0)
            end = interpolate_handles(page, 0, 1, 2.2)
            yield from measure_drag_rates(page, case, start, end, counts_verdicts=True)
            page.close()


def drag_and_release(page, index):
    x, y = get_handle_position(page, index % 2)
    drag_pointer(page, (x, y), (x + 9, y - 9), steps=2, release=False)
    page.wait_for_timeout(700)
    page.mouse.up()
    page.wait_for_timeout(1500)


def measure_releases():
    """Measure from the release of a cluster to the last paint of the curves and the map."""
    with launch_chromium() as browser, Server() as server:
        empty_rerun = measure_empty_rerun(browser)
        for point_count in (36, 3000, 30_000):
            page = open_move_page(browser, server.build_url(make_scene(point_count)))
            observe_paints(
                page,
                "[data-view] .wgk-plot, .wgk-map-caption",
                CONTENT_CHANGES | {"attributeFilter": ["d", "data-drawn"]},
            )
            yield Measurement(
                f"map and curves after a release: {point_count:,} points",
                measure_latency(page, partial(drag_and_release, page), repeat_count=5),
                "an empty rerun",
                empty_rerun,
            )
            page.close()


def navigate_and_wait(page, title, _index):
    navigate_to(page, title)
    wait_until_idle(page)


def measure_large_scenes():
    """Measure a drag, and each page from the click on its link to its last paint."""
    clusterings = {
        "50 clusters": wgk.make_clusters((40,) * 50, separation="dual", rng=0),
        "100 dimensions": wgk.make_clusters((400,) * 5, 100, "dual", rng=0),
    }
    with launch_chromium() as browser, TemporaryDirectory() as directory:
        empty_rerun = measure_empty_rerun(browser)
        scene_path = Path(directory) / "scene.json"
        for case, clustering in clusterings.items():
            scene_path.write_bytes(serialize_scene(Scene(UserData(clustering, case))))
            with Server(f"--open={scene_path}") as server:
                page = open_move_page(browser, server.url)
                x, y = get_handle_position(page, 0)
                yield from measure_drag_through_neighbor(page, case)
                page.mouse.move(x + 10, y)  # A net displacement enables Reset.
                page.mouse.up()
                click_button(page, "Reset")
                for title in ("Transform", "Axioms", "Seeding", "k-means", "Your data", "Move"):
                    wait_until_idle(page)
                    observe_paints(page, '[data-testid="stMain"]')
                    action = partial(navigate_and_wait, page, title)
                    latency = measure_latency(page, action, repeat_count=0)
                    yield Measurement(
                        f"opening {title}: {case}", latency, "an empty rerun", empty_rerun
                    )
                page.close()


PARTS = {
    "drag": measure_drags,
    "steering": measure_steered_drags,
    "release": measure_releases,
    "large": measure_large_scenes,
}
