"""First paint of each page, and the latency of clicked controls."""

import statistics
from functools import partial

from benchmarks.browser import (
    CONTENT_CHANGES,
    measure_empty_rerun,
    measure_latency,
    observe_paints,
    open_page,
    serve_baseline,
)
from benchmarks.measurement import Measurement
from tests.browser.driver import Server, launch_chromium

# For each path, an element that exists once the page shows its result.
RESULT_SELECTORS = {
    "": "[data-holds]",
    "generate": ".wgk-legend b",
    "sweep": ".wgk-sweep-chart .js-line",
    "transform": ".wgk-legend b",
    "axioms": ".wgk-legend b",
    "seeding": ".wgk-legend b",
    "kmeans": "[data-centroid]",
    "data": ".wgk-answers",
    "lessons": "[data-testid=stMain] img",
}
# For each path, the buttons that are clicked in rotation.
BUTTON_NAMES = {
    "generate": ("3D", "2D"),
    "transform": ("Every pair", "Before and after"),
    "seeding": ("Compare methods", "Probability"),
    "seeding?view=draws": ("Another run",),
    "kmeans": ("Reinitialise",),
    "kmeans?view=stream": ("Reshuffle",),
    "data": ("Iris", "Wine"),
    "lessons?lesson=balls": ("Next", "Back"),
}


def measure_first_paint(browser, url, selector):
    """Return the median seconds until `selector` matches, in a new context on a warm server."""
    durations = []
    for _ in range(4):
        page = open_page(browser)
        page.goto(url, wait_until="commit")
        result = page.wait_for_function(
            "selector => document.querySelector(selector) && performance.now()", arg=selector
        )
        durations.append(result.json_value() / 1000)
        page.close()
    return statistics.median(durations[1:])


def click_in_rotation(page, button_names, index):
    name = button_names[index % len(button_names)]
    page.get_by_role("button", name=name).or_(page.get_by_role("radio", name=name)).first.click()


def measure_pages():
    with launch_chromium() as browser, Server() as server:
        with serve_baseline("empty.py") as baseline:
            chart_url = f"{baseline.url}/?chart=1"
            baseline_paint = measure_first_paint(browser, chart_url, ".scatterlayer .point")
        for path, selector in RESULT_SELECTORS.items():
            duration = measure_first_paint(browser, f"{server.url}/{path}", selector)
            yield Measurement(f"first paint: /{path}", duration, "a one-chart page", baseline_paint)

        empty_rerun = measure_empty_rerun(browser)
        for path, button_names in BUTTON_NAMES.items():
            page = open_page(browser, f"{server.url}/{path}")
            # Drawing on a canvas is no DOM mutation, but each update sets `data-drawn`.
            changes = CONTENT_CHANGES | {"attributeFilter": ["aria-label", "data-drawn"]}
            observe_paints(page, '[data-testid="stMain"]', changes)
            latency = measure_latency(page, partial(click_in_rotation, page, button_names))
            case = f"{' / '.join(button_names)} on /{path}"
            yield Measurement(case, latency, "an empty rerun", empty_rerun)
            page.close()


PARTS = {"pages": measure_pages}
