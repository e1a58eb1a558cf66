import socket
import subprocess
import sys

import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser.driver import (
    REPOSITORY_ROOT,
    WGK_EXECUTABLE,
    Server,
    drag_pointer,
    get_criterion_row,
    get_criterion_value,
    get_handle_position,
    interpolate_handles,
    wait_until_settled,
)
from tests.browser.nginx import create_nginx_server, read_documented_config


def get_listening_addresses(server):
    connections = psutil.Process(server.process.pid).net_connections()
    return {connection.laddr.ip for connection in connections if connection.status == "LISTEN"}


def test_streamlit_run_serves_deep_link_as_first_request_on_loopback(visit, server):
    with Server(
        command=(sys.executable, "-m", "streamlit", "run", "app.py", "--server.port={port}")
    ) as fresh_server:
        page = visit(fresh_server.build_url(page="seeding"))
        expect(page).to_have_title("Seeding · wgk")
        expect(page.locator(".wgk-canvas-view").first).to_be_visible()
        assert (
            get_listening_addresses(fresh_server)
            == get_listening_addresses(server)
            == {"127.0.0.1"}
        )


def test_busy_port_error_names_port():
    with socket.create_server(("127.0.0.1", 0)) as busy_socket:
        port = busy_socket.getsockname()[1]
        result = subprocess.run(
            [WGK_EXECUTABLE, f"--port={port}"], capture_output=True, text=True, timeout=60
        )
    assert result.returncode == 1
    assert f"port {port}" in result.stderr


@pytest.mark.parametrize("path", ["wgk/live", "_stcore/stream"])
def test_cross_origin_websocket_is_rejected(server, path):
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{server.port}/{path}", origin="http://localhost:1", proxy=None)


def test_installed_wheel_serves_app_outside_checkout(visit, tmp_path):
    install_command = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--target",
        tmp_path / "site",
        REPOSITORY_ROOT,
    ]
    subprocess.run(install_command, check=True)
    (tmp_path / "table.csv").write_text("x,y,label\n0,0,a\n0,1,a\n9,0,b\n9,1,b\n")
    launch_code = (
        "import sys; sys.path.insert(0, 'site'); import wgk.cli; assert 'site' in wgk.__file__;"
        " wgk.cli.main()"
    )
    with Server(
        "--open=table.csv",
        command=(sys.executable, "-c", launch_code, "--no-browser", "--port={port}"),
        cwd=tmp_path,
    ) as server:
        page = visit(server.url)
        expect(get_criterion_row(page, "variational")).to_have_attribute("data-value", "9.0")
        expect(
            visit(server.build_url(page="lessons")).get_by_text("8. Proving real data")
        ).to_be_visible()


def test_documented_nginx_config_serves_two_replicas_under_prefix(visit, tmp_path):
    with (
        Server("--prefix=wgk", prefix="/wgk") as first_replica,
        Server("--prefix=wgk", prefix="/wgk") as second_replica,
    ):
        site_config = read_documented_config(1).replace("8601", str(first_replica.port))
        site_config = site_config.replace("8602", str(second_replica.port))
        with create_nginx_server(site_config, tmp_path, "/wgk") as proxy:
            page = visit(f"{proxy.url}/")
            wait_until_settled(page)
            drag_pointer(page, get_handle_position(page, 0), interpolate_handles(page, 0, 1, 0.5))
            wait_until_settled(page)
            for replica in (first_replica, second_replica):
                replica_page = visit(page.url.replace(proxy.url, replica.url))
                wait_until_settled(replica_page)
                assert get_criterion_value(replica_page, "variational") == pytest.approx(
                    get_criterion_value(page, "variational")
                )
