"""The readiness signal behind `wait_until_idle`."""

from tests.browser.driver import get_url_scene, wait_until_idle, wait_until_settled
from wgk.scenes.scene import Scene

RECORD_PENDING_WORK = """() => {
    window.observedWork = new Set();
    const recordWork = () => getPendingWork().forEach((task) => observedWork.add(task));
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) {
        send.call(this, data);
        recordWork();
        this.addEventListener("message", recordWork);
    };
}"""


def test_wait_until_idle_covers_debounce_request_and_rerun(visit, server):
    page = visit(server.url)
    wait_until_settled(page)
    page.evaluate(RECORD_PENDING_WORK)
    page.locator('[data-cluster="0"]').press("ArrowRight")
    wait_until_idle(page)
    # These assertions do not retry, so they fail if wait_until_idle returns early.
    assert get_url_scene(page) != Scene()
    observed_work = set(page.evaluate("[...observedWork]"))
    assert {"1 requests in flight", "rerun requested", "script running"} <= observed_work
    assert page.evaluate("getPendingWork()") == []


def test_readiness_signal_reports_pending_work_on_timeout(visit, server):
    page = visit(server.url)
    wait_until_settled(page)
    page.evaluate("document.body.dataset.unsaved = 'never-acknowledged'")
    assert page.evaluate("waitUntilIdle(50)") == ["event unacknowledged"]
