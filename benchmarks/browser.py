"""Instrumentation of a page in Chromium: input latency, frame rate and response rate."""

import math
import statistics
import sys
import time
from pathlib import Path

from benchmarks.measurement import Measurement
from tests.browser.driver import Server, create_context, get_element_center, wait_until_idle

VIEWPORT = {"width": 1366, "height": 768}
GESTURE_SECONDS = 4

# `MutationObserver` options, and the pair of selector and options that matches a new verdict.
CONTENT_CHANGES = {"childList": True, "characterData": True}
VERDICT_CHANGES = ("[data-criterion]", {"attributeFilter": ["data-value"]})

# Records the time of the last pointer event, and of each paint that follows an observed mutation.
# A paint is recorded late, and can stand for two frames, so changed frames are counted separately.
_OBSERVE_PAINTS = """([selector, options]) => {
  window.paintObserver?.disconnect();
  window.probe = {inputTime: 0, paintTimes: [], changedFrameCount: 0};
  for (const type of ["pointermove", "pointerup"])
    addEventListener(type, (event) => probe.inputTime = event.timeStamp, true);
  let isPaintPending = false;
  let isFramePending = false;
  const countFrame = () => { isFramePending = false; probe.changedFrameCount++; };
  const isObserved = ({target}) =>
    (target.closest ? target : target.parentElement)?.closest(selector);
  const recordPaint = () => { isPaintPending = false; probe.paintTimes.push(performance.now()); };
  window.paintObserver = new MutationObserver((records) => {
    if (!records.some(isObserved)) return;
    if (!isFramePending) requestAnimationFrame(countFrame);
    isFramePending = true;
    if (isPaintPending) return;
    isPaintPending = true;
    requestAnimationFrame(() => setTimeout(recordPaint));
  });
  paintObserver.observe(document.body, {subtree: true, ...options});
}"""

# Counts frames, and requests per endpoint. A request is sent only after the previous response.
_START_COUNTERS = """() => {
  const isInstalled = "counters" in window;
  window.counters = {frames: 0, requests: {}};
  if (window.probe) probe.changedFrameCount = 0;
  if (isInstalled) return;
  const countFrame = () => { counters.frames++; requestAnimationFrame(countFrame); };
  countFrame();
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    if (this.url.endsWith("/live")) {
      const {endpoint} = JSON.parse(message);
      counters.requests[endpoint] = (counters.requests[endpoint] ?? 0) + 1;
    }
    send.call(this, message);
  };
}"""


def open_page(browser, url=None):
    """Open a page in a new context. With a `url` of wgk, wait until the page is idle."""
    page = create_context(browser, viewport=VIEWPORT).new_page()
    if url:
        page.goto(url)
        wait_until_idle(page)
    return page


def serve_baseline(script_name):
    script_path = Path(__file__).parent / "baselines" / script_name
    return Server(
        command=(sys.executable, "-m", "streamlit", "run", script_path, "--server.port={port}")
    )


def observe_paints(page, selector, observer_options=CONTENT_CHANGES):
    page.evaluate(_OBSERVE_PAINTS, [selector, observer_options])


def measure_latency(page, perform_action, repeat_count=9, quiet_milliseconds=350):
    """Return the median seconds from an input on an idle page to the last paint that it causes.

    `perform_action` takes the index of the repetition. The first repetition is a warm-up, unless
    `repeat_count` is 0. `observe_paints` must have been called.
    """
    durations = []
    for index in range(repeat_count + 1):
        page.evaluate("probe.paintTimes = []")
        perform_action(index)
        page.wait_for_function(
            f"performance.now() - probe.paintTimes.at(-1) > {quiet_milliseconds}", polling=200
        )
        durations.append(page.evaluate("probe.paintTimes.at(-1) - probe.inputTime") / 1000)
    return statistics.median(durations[1:] or durations)


def measure_frame_rate(page, case):
    """Measure the frame rate of a page that animates by itself."""
    page.evaluate(_START_COUNTERS)
    start_time = time.perf_counter()
    page.wait_for_timeout(1000 * GESTURE_SECONDS)
    frame_rate = page.evaluate("counters.frames") / (time.perf_counter() - start_time)
    return Measurement(f"frames: {case}", frame_rate, unit="/s")


def measure_drag_rates(page, case, start, end, *, counts_verdicts=False, period=GESTURE_SECONDS):
    """Drag from `start` to `end` and back every `period` seconds, and yield frame and update rates.

    The pointer moves once per frame. An update is a painted verdict if `counts_verdicts`, and
    otherwise a response of the busiest endpoint. The pointer button is still pressed on return.
    """
    page.mouse.move(*start)
    page.mouse.down()
    observe_paints(page, *VERDICT_CHANGES)
    # Each `page.mouse.move` of a drag takes two frames, as Playwright tests for drag and drop.
    devtools = page.context.new_cdp_session(page)
    move_event = {"type": "mouseMoved", "button": "left", "buttons": 1}
    page.evaluate(_START_COUNTERS)
    start_time = time.perf_counter()
    while (elapsed := time.perf_counter() - start_time) < GESTURE_SECONDS:
        fraction = 0.5 - 0.5 * math.cos(2 * math.pi * elapsed / period)
        x, y = (a + fraction * (b - a) for a, b in zip(start, end, strict=True))
        devtools.send("Input.dispatchMouseEvent", move_event | {"x": x, "y": y})
    counters, verdict_count = page.evaluate("[counters, probe.changedFrameCount]")
    page.mouse.move(x, y)  # Playwright releases the button where it last moved the pointer.
    devtools.detach()
    yield Measurement(f"frames: {case}", counters["frames"] / elapsed, unit="/s")
    if counts_verdicts:
        yield Measurement(f"verdicts: {case}", verdict_count / elapsed, unit="/s")
    else:
        response_count = max(counters["requests"].values(), default=0)
        yield Measurement(f"responses: {case}", response_count / elapsed, unit="/s")


def measure_slider_rates(page, case, slider_name, **options):
    """Apply `measure_drag_rates` to nine tenths of the length of a slider."""
    box = page.get_by_role("slider", name=slider_name).first.bounding_box()
    start, end = (
        (box["x"] + fraction * box["width"], box["y"] + box["height"] / 2)
        for fraction in (0.05, 0.95)
    )
    yield from measure_drag_rates(page, case, start, end, **options)


def _make_slider_action(page, label):
    """Return an action that clicks a Streamlit slider at a different position each time."""
    slider = page.locator('[data-testid="stSlider"]', has_text=label)
    track_box = slider.bounding_box()
    thumb_box = slider.get_by_role("slider").bounding_box()
    fractions = [0.15, 0.85, 0.25, 0.75, 0.35, 0.65, 0.2, 0.8, 0.3, 0.7]
    return lambda index: page.mouse.click(
        track_box["x"] + track_box["width"] * fractions[index],
        thumb_box["y"] + thumb_box["height"] / 2,
    )


def measure_plain_page_latency(browser, plain_server, dim, point_count):
    page = open_page(browser)
    page.goto(f"{plain_server.url}/?dim={dim}&n={point_count}")
    page.wait_for_selector(".gtitle")
    page.wait_for_timeout(1500)
    observe_paints(page, ".gtitle")
    latency = measure_latency(page, _make_slider_action(page, "Move"))
    page.close()
    return latency


def measure_empty_rerun(browser):
    """Return the latency of a click on a Streamlit page that does nothing."""
    with serve_baseline("empty.py") as server:
        page = open_page(browser)
        page.goto(server.url)
        page.wait_for_selector('[data-testid="stSlider"]')
        observe_paints(page, '[data-testid="stText"]')
        checkbox_center = get_element_center(page, '[data-testid="stCheckbox"] label')
        latency = measure_latency(page, lambda _: page.mouse.click(*checkbox_center))
        page.close()
    return latency
