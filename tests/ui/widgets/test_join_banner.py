import html
import re

import pytest
import segno
from streamlit.testing.v1 import AppTest

from wgk.ui.state.navigation import LAUNCH_CONFIG


def run_empty_page():
    import streamlit as st

    from wgk.ui import shell

    shell.run_app({"move": st.Page(lambda: None, title="Move")})


def render_banners(present):
    app = AppTest.from_function(run_empty_page, default_timeout=60)
    app.query_params["present"] = present
    bodies = [element.proto.body for element in app.run().get("html")]
    return [body for body in bodies if "<details" in body]


@pytest.mark.slow
def test_join_banner_shows_classroom_url_only_when_presenting(monkeypatch):
    assert render_banners(present="1") == []
    url = "http://192.168.1.20:8501/"
    monkeypatch.setattr(LAUNCH_CONFIG, "classroom_urls", (url,))
    assert render_banners(present="0") == []
    (banner,) = render_banners(present="1")
    image_uri = html.unescape(re.search(r'src="(.*?)"', banner)[1])
    assert image_uri == segno.make_qr(url).svg_data_uri(light="white", omitsize=True)
    assert f"Join at {url}" in banner
