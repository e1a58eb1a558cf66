"""Frame and response rates on the k-means page."""

from benchmarks.browser import measure_drag_rates, measure_frame_rate, open_page
from tests.browser.driver import Server, click_button, get_element_center, launch_chromium
from wgk.kmeans.initialization import Initialization
from wgk.scenes.scene import Recipe, Scene


def make_scene(point_count):
    """Return overlapping clusters with too many centroids, so that a run has many iterations."""
    recipe = Recipe(sizes=(point_count // 4,) * 4, separation="stable", margin=-0.3)
    return Scene(recipe).with_kmeans(Initialization(method="random", k=6))


def measure_centroid_drag(page, case):
    x, y = get_element_center(page, '[data-centroid="0"]')
    return measure_drag_rates(page, case, (x, y), (x + 150, y + 80))


def measure_kmeans_page():
    with launch_chromium() as browser, Server() as server:
        page = open_page(browser, server.build_url(make_scene(3000), "kmeans"))
        click_button(page, "Play or pause")
        yield measure_frame_rate(page, "playing a run, 3,000 points")
        yield from measure_centroid_drag(page, "dragging a centroid, 3,000 points")
        page.close()
        page = open_page(browser, server.build_url(make_scene(300), "kmeans", "end=1"))
        yield from measure_centroid_drag(page, "dragging a centroid, run to the end, 300 points")


PARTS = {"playground": measure_kmeans_page}
