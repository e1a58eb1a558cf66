"""Starting the server from the ``wgk`` command."""

import importlib
import logging
import socket
import sys
from pathlib import Path

import streamlit as st

from wgk.core.errors import InputError
from wgk.io.options import AmbiguityError, InputFile
from wgk.scenes.loading import load_scene_or_table
from wgk.ui.server import routes
from wgk.ui.server.network import (
    get_address_family,
)
from wgk.ui.state.navigation import LAUNCH_CONFIG

_PACKAGE_DIRECTORY = Path(__file__).parents[2]
# A wheel has app.py and pages/ in wgk/site. A checkout has them at its root.
_WHEEL_SITE_DIRECTORY = _PACKAGE_DIRECTORY / "site"
SITE_DIRECTORY = (
    _WHEEL_SITE_DIRECTORY if _WHEEL_SITE_DIRECTORY.is_dir() else _PACKAGE_DIRECTORY.parent
)
_DEFAULT_PORTS = range(8501, 8601)


def launch_app(
    host: str,
    port: int | None,
    open_browser: bool,
    initial_file: tuple[bytes, str] | None,
    prefix: str,
) -> None:
    """Serve the app until the process is interrupted.

    Parameters
    ----------
    host : str
        The address to listen on.
    port : int or None
        If None, the first free port from 8501.
    open_browser : bool
        Whether to open the app in a browser once the server is listening.
    initial_file : tuple of (bytes, str) or None
        The contents and name of a scene file or table that every session starts on.
    prefix : str
        The path under which the app is served.
    """
    if initial_file:
        _load_initial_file(*initial_file)
    port = _find_free_port(host, port)
    LAUNCH_CONFIG.opens_browser = open_browser
    config: dict[str, object] = {
        "server.address": host,
        "server.port": port,
        "server.baseUrlPath": prefix.strip("/"),
    }
    _create_app(prefix).run(config=config)


def _load_initial_file(data: bytes, name: str) -> None:
    try:
        LAUNCH_CONFIG.scene, notes = load_scene_or_table(data, name)
    except AmbiguityError:
        LAUNCH_CONFIG.ambiguous_file = InputFile(name, data)
        notes = [f"{name} can be read in more than one way. Choose on Your data."]
    LAUNCH_CONFIG.notice = " ".join(notes)


def _create_app(prefix: str) -> st.App:
    # Streamlit reads .streamlit/config.toml from the directory of sys.argv[0].
    sys.argv = [str(SITE_DIRECTORY / "app.py")]
    sys.path.insert(0, str(SITE_DIRECTORY))
    # Importing app.py reads the configuration, and Streamlit would warn when `run` overrides it.
    logging.getLogger("streamlit.config").addFilter(lambda record: "[server]" not in record.msg)
    app_module = importlib.import_module("app")
    return st.App(app_module.main, **routes.build_app_options(prefix, app_module.PAGES))


def _find_free_port(host: str, requested_port: int | None) -> int:
    for port in [requested_port] if requested_port else _DEFAULT_PORTS:
        try:
            socket.create_server((host, port), family=get_address_family(host)).close()
        except OSError as error:
            reason = error.strerror
        else:
            return port
    raise InputError(f"Cannot listen on {host}, port {port}: {reason}. Try another --port.")
