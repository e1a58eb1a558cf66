import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    Server,
    click_button,
    create_context,
    drag_pointer,
    get_criterion_row,
    get_criterion_value,
    get_handle_position,
    interpolate_handles,
    navigate_to,
    wait_until_idle,
    wait_until_settled,
)


def test_restart_during_drag_hides_verdict_and_restores_scene(visit):
    server = Server()
    with server:
        page = visit(server.url)
        wait_until_settled(page)
        drag_pointer(page, get_handle_position(page, 0), interpolate_handles(page, 0, 1, 0.3))
        wait_until_settled(page)
        committed_value = get_criterion_value(page, "variational")
        committed_position = get_handle_position(page, 0)
        target_position = interpolate_handles(page, 0, 1, 0.8)
        drag_pointer(page, committed_position, interpolate_handles(page, 0, 1, 0.2), release=False)
    page.mouse.move(*target_position, steps=4)
    expect(page.locator('[data-panel="verdict"]')).to_contain_text("No verdict")
    expect(page.locator("[data-holds]")).to_have_count(0)
    page.mouse.up()
    with server:
        wait_until_settled(page)
        wait_until_idle(page)
        assert get_criterion_value(page, "variational") == pytest.approx(committed_value)
        assert get_handle_position(page, 0) == pytest.approx(committed_position, abs=1)
        drag_pointer(page, committed_position, target_position)
        expect(get_criterion_row(page, "nice_ball")).to_have_attribute("data-holds", "false")


def test_restart_asks_to_reopen_uploaded_file(visit):
    server = Server()
    with server:
        page = visit(server.build_url(page="data"))
        click_button(page, "Iris")
        expect(page.get_by_text("Within 14% of optimal").first).to_be_visible()
        navigate_to(page, "Move")
        wait_until_settled(page)
    with server:
        expect(page.get_by_text("Open the file again")).to_be_visible()


def test_drag_while_disconnected_is_committed_after_reconnect(browser, server):
    page = create_context(browser).new_page()
    sockets = []
    is_disconnected = False

    def relay_socket(socket):
        if is_disconnected:
            socket.close()
        else:
            sockets.extend([socket, socket.connect_to_server()])

    page.route_web_socket("**", relay_socket)
    page.goto(server.url)
    wait_until_settled(page)
    start = get_handle_position(page, 0)
    end = interpolate_handles(page, 0, 1, 0.6)
    drag_pointer(page, start, start, release=False)
    is_disconnected = True
    for socket in sockets:
        socket.close()
    page.mouse.move(*end, steps=4)
    page.mouse.up()
    expect(page.locator('[data-panel="verdict"]')).to_contain_text("No verdict")
    is_disconnected = False
    expect(get_criterion_row(page, "nice_ball")).to_have_attribute("data-holds", "false")
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    page.context.close()


def test_reload_keeps_scene_and_navigation_leaks_no_dom_nodes(visit, server):
    page = visit(server.url)
    wait_until_settled(page)
    drag_pointer(page, get_handle_position(page, 0), interpolate_handles(page, 0, 1, 0.3))
    wait_until_settled(page)
    committed_value = get_criterion_value(page, "variational")
    page.reload()
    wait_until_settled(page)
    cdp_session = page.context.new_cdp_session(page)

    def count_nodes_after(round_trip_count):
        for _ in range(round_trip_count):
            for title, selector in (("k-means", ".wgk-chart svg"), ("Move", "[data-holds]")):
                navigate_to(page, title)
                expect(page.locator(selector).first).to_be_attached()
        wait_until_idle(page)
        cdp_session.send("HeapProfiler.collectGarbage")
        return cdp_session.send("Memory.getDOMCounters")["nodes"]

    baseline_count = count_nodes_after(3)
    assert count_nodes_after(22) < 1.5 * baseline_count
    assert get_criterion_value(page, "variational") == pytest.approx(committed_value)
