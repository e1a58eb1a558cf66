"""The URL that students should open, as text and as a QR code, for presentation mode."""

import html
from urllib.parse import urlsplit

import segno
import streamlit as st

from wgk.ui.server.network import LOOPBACK_HOSTS
from wgk.ui.state.navigation import LAUNCH_CONFIG


def list_public_urls() -> tuple[str, ...]:
    """Return the app's URLs for other machines, most likely first. On loopback there are none.

    A visitor who has come from another machine or through a proxy has already used such a URL.
    """
    visited_url = urlsplit(st.context.url or "")
    if visited_url.hostname in (None, *LOOPBACK_HOSTS, "0.0.0.0"):
        return LAUNCH_CONFIG.classroom_urls
    prefix = st.get_option("server.baseUrlPath").strip("/")
    return (f"{visited_url.scheme}://{visited_url.netloc}/{prefix}".rstrip("/") + "/",)


def render_join_banner() -> None:
    """Show the public URL in a corner label that expands to a full-screen QR code."""
    urls = list_public_urls()
    if not urls:
        return
    primary_url, *fallback_urls = map(html.escape, urls)
    qr_code_uri = segno.make_qr(urls[0]).svg_data_uri(light="white", omitsize=True)
    fallback_markup = ""
    if fallback_urls:
        fallback_markup = f"<small>If that fails, try {' or '.join(fallback_urls)}</small>"
    st.html(
        f'<details class="wgk-join"><summary>Join at {primary_url} · QR code</summary><div>'
        f'<img src="{html.escape(qr_code_uri)}" alt="A QR code of {primary_url}">'
        f"<b>{primary_url}</b>{fallback_markup}</div></details>"
    )
