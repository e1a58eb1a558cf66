"""wgk in the browser: run `wgk`, or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from wgk.ui import shell
from wgk.ui.server import routes

# The first is the landing page. The pages for beginners precede those about the papers.
PAGES = {
    "move": "Move",
    "lessons": "Lessons",
    "kmeans": "k-means",
    "data": "Your data",
    "generate": "Generate",
    "sweep": "Sweep",
    "transform": "Transform",
    "axioms": "Axioms",
    "seeding": "Seeding",
    "papers": "Papers",
}


def main() -> None:
    """Run the page that the URL selects."""
    pages_directory = Path(__file__).parent / "pages"
    shell.run_app(
        {
            name: st.Page(pages_directory / f"{name}.py", title=title)
            for name, title in PAGES.items()
        }
    )


# A callable, because with a script's path Streamlit would treat pages/ as an app of its own.
app = st.App(main, **routes.build_app_options(st.get_option("server.baseUrlPath"), PAGES))
