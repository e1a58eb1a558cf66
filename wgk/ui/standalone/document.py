"""The HTML document that carries the front end, Plotly.js and the data of one view."""

import base64
import html
import json
import posixpath
import re
from functools import cache
from importlib.resources import files

from wgk.plots.style import build_theme_css
from wgk.ui.server.routes import FRONTEND_DIRECTORY
from wgk.ui.standalone.encoding import compress_to_base64, encode_json
from wgk.ui.standalone.props import StandaloneData

# The browser itself then refuses any request.
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline';"
    " img-src data: blob:; connect-src data:"
)
_RELATIVE_IMPORT = re.compile(r"""(?<=["`])\.\.?/[\w./${}-]+\.js(?:on)?(?=["`])""")
_MEDIA_TYPES = {".js": "text/javascript", ".json": "application/json"}
_APP_ONLY_STYLE_SHEETS = ("loading", "presentation")


def build_document(data: StandaloneData, title: str, note: str, statement_html: str = "") -> str:
    """Return the document that shows `data` between the plain texts `title` and `note`.

    `statement_html` follows the title. It is inserted unescaped, so it must not come from a user.
    """
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_CONTENT_SECURITY_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(title)}</title>
<link rel="icon" href="data:,">
<style>{_build_css()}</style>
<script type="importmap">{_build_import_map()}</script>
</head>
<body class="stApp">
<main class="wgk-standalone">
<h1 class="wgk-text wgk-lead">{html.escape(title)}</h1>
{statement_html}
<noscript>This figure needs JavaScript.</noscript>
<div id="wgk-components"></div>
<p class="wgk-text wgk-small" id="wgk-fixed">{html.escape(note)}</p>
</main>
<script type="application/gzip" id="wgk-data">{compress_to_base64(encode_json(data))}</script>
<script type="application/gzip" id="wgk-plotly">{_compress_plotly()}</script>
<script type="module">import "wgk/standalone/main.js";</script>
</body>
</html>
"""


@cache
def _compress_plotly() -> str:
    return compress_to_base64((files("plotly") / "package_data/plotly.min.js").read_bytes())


def _build_css() -> str:
    paths = sorted(
        FRONTEND_DIRECTORY.rglob("*.css"),
        key=lambda path: (path.stem != "page", path.stem == "standalone", path.name),
    )
    return build_theme_css() + "".join(
        path.read_text("utf-8") for path in paths if path.stem not in _APP_ONLY_STYLE_SHEETS
    )


def _build_import_map() -> str:
    """Map "wgk/<path>" to each module as a data URL."""
    imports = {}
    for path in sorted(FRONTEND_DIRECTORY.rglob("*.*")):
        if media_type := _MEDIA_TYPES.get(path.suffix):
            name = f"wgk/{path.relative_to(FRONTEND_DIRECTORY).as_posix()}"
            source = _resolve_imports(path.read_text("utf-8"), posixpath.dirname(name))
            imports[name] = f"data:{media_type};base64,{base64.b64encode(source.encode()).decode()}"
    return json.dumps({"imports": imports})


def _resolve_imports(source: str, directory: str) -> str:
    """Replace relative specifiers, which a data URL cannot resolve, with import map names."""
    return _RELATIVE_IMPORT.sub(lambda match: posixpath.normpath(f"{directory}/{match[0]}"), source)
