"""The routes and middleware that the app adds to Streamlit's server."""

import hashlib
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from wgk.ui.server import process, rpc
from wgk.ui.server.access import check_websocket_access
from wgk.ui.server.sessions import detect_closed_tabs

FRONTEND_DIRECTORY = Path(__file__).parents[1] / "frontend"
# The URL contains this hash, so that no browser mixes in cached scripts of another release.
_FRONTEND_HASH = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(FRONTEND_DIRECTORY.rglob("*.*")))
).hexdigest()
FRONTEND_URL = f"wgk/{_FRONTEND_HASH[:10]}"


def build_app_options(prefix: str, page_names: Iterable[str]) -> dict[str, Any]:
    """Return the keyword arguments of `st.App` for pages that are served under `prefix`."""
    root_path = f"/{prefix.strip('/')}".rstrip("/")
    index_html = _build_index_html()
    plotly_directory = str(files("plotly") / "package_data")

    def serve_index(_request: object) -> HTMLResponse:
        return HTMLResponse(index_html, headers={"Cache-Control": "no-cache"})

    return {
        "routes": [
            *(Route(f"{root_path}/{name}", serve_index) for name in ("", *page_names)),
            WebSocketRoute(f"{root_path}/wgk/live", rpc.serve_websocket),
            Mount(f"{root_path}/wgk/plotly", StaticFiles(directory=plotly_directory)),
            Mount(f"{root_path}/{FRONTEND_URL}", StaticFiles(directory=FRONTEND_DIRECTORY)),
        ],
        "middleware": [Middleware(check_websocket_access), Middleware(detect_closed_tabs)],
        "lifespan": process.lifespan,
        "on_script_error": _render_internal_error,
    }


def _build_index_html() -> str:
    """Return Streamlit's index.html with the style sheet that must apply before elements load."""
    index_html = (files("streamlit") / "static/index.html").read_text("utf-8")
    link_tag = f'<link rel="stylesheet" href="./{FRONTEND_URL}/styles/loading.css" />'
    return index_html.replace("</head>", f"{link_tag}</head>")


def _render_internal_error(error: Exception) -> bool:
    """Show a message in place of the traceback of `error`, which Streamlit has already logged."""
    st.error("wgk hit an internal error. Your scene is unchanged; Undo or Reset may help.")
    return True
