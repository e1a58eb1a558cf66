"""Frame and response rates of the figures on the Papers page."""

from benchmarks.browser import measure_drag_rates, measure_slider_rates, open_page
from tests.browser.driver import Server, get_element_center, launch_chromium

# Each case is a description, the slug of a result and a drag offset of its first handle in pixels.
HANDLE_CASES = [
    ("the centroid on Why a ball", "why-a-ball", (-400, 0)),
    ("the shape on Only a ball", "only-a-ball", (-300, -60)),
    ("a seed on Why four radii", "four-radii", (120, 40)),
    ("the cut on Takeover", "takeover", (120, 0)),
    ("a cluster on Equal balls", "equal-balls", (100, -120)),
]
# Each case is the title of a result, its slug and the name of a slider.
SLIDER_CASES = [
    ("Only a ball", "only-a-ball", "Shape"),
    ("Why four radii", "four-radii", "Distance"),
    ("Takeover", "takeover", "Concentration"),
    ("Theorems 4, 6 and 7", "surviving-margin", "Δ"),
    ("Pseudo-distance", "pseudo-distance", "Length"),
    ("Wide gap", "variational-gap", "Separation"),
    ("Seeding bound", "seeding-bound", "Separation"),
    ("Incremental k-means", "incremental", "Separation"),
    ("Theorem 8", "residual-consistency", "Strength"),
]


def measure_paper_figures():
    with launch_chromium() as browser, Server() as server:

        def open_result(slug):
            return open_page(browser, server.build_url(page="papers", view=f"result={slug}"))

        for description, slug, (dx, dy) in HANDLE_CASES:
            page = open_result(slug)
            x, y = get_element_center(page, '[data-point="0"]')
            yield from measure_drag_rates(page, description, (x, y), (x + dx, y + dy))
            page.close()
        for title, slug, slider_name in SLIDER_CASES:
            page = open_result(slug)
            yield from measure_slider_rates(page, f"{slider_name} on {title}", slider_name)
            page.close()
        # This slider has four values, so only a fast drag keeps a request in flight.
        page = open_result("master-algorithm")
        yield from measure_slider_rates(page, "k on The master algorithm", "k", period=0.1)
        page.close()


PARTS = {"papers": measure_paper_figures}
