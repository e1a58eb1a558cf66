"""The Sweep page: how soon its curves appear, and the rates under its marker."""

from benchmarks.browser import (
    measure_drag_rates,
    measure_empty_rerun,
    measure_latency,
    observe_paints,
    open_page,
)
from benchmarks.measurement import Measurement
from tests.browser.driver import Server, click_button, launch_chromium, wait_until_idle

_REPEAT_COUNT = 3


def measure_curve_latency(page):
    """Return the seconds until the criterion curves of new, uncached clusters appear."""
    observe_paints(page, ".wgk-sweep-chart .scatterlayer", {"attributeFilter": ["d"]})

    def draw_new_clusters(_):
        click_button(page, "Another draw")
        page.wait_for_function("probe.paintTimes.length")
        wait_until_idle(page)
        # The later paints add the boundary of optimality and the other draws.
        page.evaluate("probe.paintTimes.length = 1")

    return measure_latency(page, draw_new_clusters, _REPEAT_COUNT)


def measure_sweep_page():
    with launch_chromium() as browser, Server() as server:
        empty_rerun = measure_empty_rerun(browser)
        page = open_page(browser, server.build_url(page="sweep"))
        case = "a sweep's criterion curves, 12 to 3,000 points"
        yield Measurement(case, measure_curve_latency(page), "an empty rerun", empty_rerun)

        box = page.locator(".wgk-sweep-area").bounding_box()
        top = box["y"] + 2
        bottom = box["y"] + box["height"] - 2
        for case, start_fraction, end_fraction in (
            ("300 points", 0.58, 0.58),
            ("3,000 points", 0.99, 0.99),
            ("12 to 3,000 points", 0.01, 0.99),
        ):
            start = (box["x"] + start_fraction * box["width"], top)
            end = (box["x"] + end_fraction * box["width"], bottom)
            yield from measure_drag_rates(page, f"the sweep's marker, {case}", start, end)
            page.mouse.up()
            wait_until_idle(page)


PARTS = {"sweep": measure_sweep_page}
