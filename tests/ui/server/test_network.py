import socket
from types import SimpleNamespace

import psutil
import pytest

from wgk.ui.server.announcement import format_startup_message
from wgk.ui.server.network import list_external_hosts

ADAPTERS = {
    "lo": ["127.0.0.1", "::1"],
    "docker0": ["172.17.0.1"],
    "unplugged": ["10.0.0.9"],
    "no lease": ["169.254.3.3"],
    "Wi-Fi": ["192.168.1.20", "fe80::1%Wi-Fi", "fd00::20"],
}


@pytest.fixture(autouse=True)
def mock_adapters(monkeypatch):
    def create_entry(address):
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        return SimpleNamespace(address=address, family=family)

    entries = {name: list(map(create_entry, addresses)) for name, addresses in ADAPTERS.items()}
    statuses = {name: SimpleNamespace(isup=name != "unplugged") for name in ADAPTERS}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: statuses)


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("0.0.0.0", ["192.168.1.20", "172.17.0.1"]),
        ("::", ["fd00::20"]),
        ("192.168.1.20", ["192.168.1.20"]),
        ("127.0.0.1", []),
    ],
)
def test_list_external_hosts_puts_physical_adapter_first(host, expected):
    assert list_external_hosts(host) == expected


def test_startup_message_lists_classroom_urls_unless_on_loopback():
    assert "Students should type first\nIf that fails, try second" in format_startup_message(
        "0.0.0.0", "here", ("first", "second")
    )
    assert "on no network" in format_startup_message("0.0.0.0", "here", ())
    assert format_startup_message("127.0.0.1", "here", ()) == "wgk is at here (Ctrl+C stops it)"
