"""Runs the nginx configurations of docs/hosting.md."""

import re
import shutil

from tests.browser.conftest import skip_missing_tool
from tests.browser.driver import REPOSITORY_ROOT, Server


def read_documented_config(index):
    hosting_page = (REPOSITORY_ROOT / "docs/hosting.md").read_text("utf-8")
    return re.findall(r"```nginx(.*?)```", hosting_page, re.DOTALL)[index]


def create_nginx_server(site_config, directory, prefix=""):
    """Return a `Server` that runs `site_config` on a free loopback port."""
    if not shutil.which("nginx"):
        skip_missing_tool("nginx is missing: install it to test the hosting set-up.")
    config_path = directory / "nginx.conf"
    proxy = Server(command=("nginx", "-c", config_path, "-e", "stderr"), prefix=prefix)
    site_config = site_config.replace("listen 80", f"listen 127.0.0.1:{proxy.port}")
    temp_path_directives = "".join(
        f"{kind}_temp_path {directory};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    config_path.write_text(
        f"daemon off; master_process off; pid {directory}/pid; events {{}}"
        f" http {{ access_log off; {temp_path_directives} {site_config} }}"
    )
    return proxy
