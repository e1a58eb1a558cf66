"""The addresses at which other machines can reach this one, read from its network adapters."""

import socket
from ipaddress import ip_address

import psutil

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
# The hosts that listen on every adapter, each with the loopback address of its family.
LOOPBACK_BY_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}
# A classroom can seldom reach the adapters of containers, virtual machines and tunnels.
_VIRTUAL_ADAPTER_PREFIXES = (
    *("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vmware", "virtualbox", "vbox"),
    *("tun", "utun", "tap", "wg", "tailscale"),
)


def get_address_family(host: str) -> socket.AddressFamily:
    """Return `AF_INET6` if `host` is an IPv6 address, and otherwise `AF_INET`."""
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def format_url(host: str, port: int, prefix: str) -> str:
    """Return the URL of the app.

    Examples
    --------
    >>> format_url("::1", 8501, "/wgk")
    'http://[::1]:8501/wgk/'
    """
    url_host = f"[{host}]" if ":" in host else host
    return f"http://{url_host}:{port}/{prefix.strip('/')}".rstrip("/") + "/"


def list_external_hosts(host: str) -> list[str]:
    """List the addresses of a server listening on `host` for other machines, most likely first."""
    if host not in LOOPBACK_BY_WILDCARD:
        return [] if host in LOOPBACK_HOSTS else [host]
    active_adapters = {name for name, status in psutil.net_if_stats().items() if status.isup}
    adapters = sorted(
        psutil.net_if_addrs().items(),
        key=lambda adapter: adapter[0].lower().startswith(_VIRTUAL_ADAPTER_PREFIXES),
    )
    addresses = [
        ip_address(entry.address)
        for name, entries in adapters
        for entry in entries
        if name in active_adapters and entry.family == get_address_family(host)
    ]
    return [
        str(address) for address in addresses if not (address.is_loopback or address.is_link_local)
    ]
