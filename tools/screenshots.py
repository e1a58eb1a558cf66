"""Remake docs/images. Arguments select images by name; the default is all.

`wgk export` makes the figures. Only the images that show the app's controls are screenshots.
"""

import subprocess
import sys

from PIL import Image

from tests.browser.driver import (
    CHROMIUM_MISSING_MESSAGE,
    REPOSITORY_ROOT,
    WGK_EXECUTABLE,
    Server,
    click_button,
    create_context,
    drag_pointer,
    get_handle_position,
    interpolate_handles,
    launch_chromium,
    wait_until_idle,
    wait_until_settled,
)
from wgk.scenes.scene import Recipe, Scene, TransformEdit
from wgk.scenes.storage import encode_link

IMAGE_DIRECTORY = REPOSITORY_ROOT / "docs/images"
ANIMATION_MILLISECONDS = 1500  # Longer than any transition between two states.


def build_link(page, scene=None, query=""):
    parameters = filter(None, [query, scene and f"s={encode_link(scene)}"])
    return f"http://localhost:8501/{page}?{'&'.join(parameters)}"


EXPORTED_LINKS = {
    "drag.gif": build_link("move"),
    "generate.png": build_link(
        "generate", Scene(Recipe(sizes=(30,) * 4, dim=3, separation="nice_ball"))
    ),
    "transform.png": build_link(
        "transform", Scene().with_edit(TransformEdit(transform="shrink", strength=0.5))
    ),
    "axioms.png": build_link(
        "axioms",
        Scene.from_preset("wheel_breaks_consistency"),
        "view=consistency&rule=kmeans&clusters=2&moved=1",
    ),
    "seeding.png": build_link("seeding", query="step-draws=1"),
    "kmeans.png": build_link("kmeans", Scene.from_preset("blobs"), "end=1&sheet=starts"),
    "sweep.png": build_link("sweep"),
    "papers.png": build_link("papers"),
}


def prepare_move_page(page, server):
    page.goto(server.url)
    wait_until_settled(page)
    page.wait_for_timeout(ANIMATION_MILLISECONDS)
    drag_pointer(page, get_handle_position(page, 0), interpolate_handles(page, 0, 1, 0.66))


def prepare_data_page(page, server):
    page.goto(server.build_url(page="data"))
    wait_until_idle(page)
    click_button(page, "Iris")


SCREENSHOT_SETUPS = {"move.png": prepare_move_page, "data.png": prepare_data_page}


def save_screenshot(prepare_page, path):
    with launch_chromium() as browser, Server() as server:
        if not browser:
            sys.exit(CHROMIUM_MISSING_MESSAGE)
        page = create_context(browser).new_page()
        prepare_page(page, server)
        page.mouse.move(0, 0)
        wait_until_idle(page)
        page.wait_for_timeout(ANIMATION_MILLISECONDS)
        page.screenshot(path=path)


def reduce_palette(path):
    """Rewrite a PNG with 256 colours, which takes about a third of the bytes."""
    with Image.open(path) as image:
        indexed_image = image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=4)
    indexed_image.save(path, optimize=True)


def main(names):
    paths = [IMAGE_DIRECTORY / file_name for file_name in (*EXPORTED_LINKS, *SCREENSHOT_SETUPS)]
    paths_by_name = {path.stem: path for path in paths}
    if unknown_names := [name for name in names if name not in paths_by_name]:
        sys.exit(f"Unknown images {unknown_names}; expected any of: {', '.join(paths_by_name)}.")
    for name in names or paths_by_name:
        path = paths_by_name[name]
        if link := EXPORTED_LINKS.get(path.name):
            subprocess.run([WGK_EXECUTABLE, "export", link, "-o", path, "--force"], check=True)
        else:
            save_screenshot(SCREENSHOT_SETUPS[path.name], path)
        if path.suffix == ".png":
            reduce_palette(path)


if __name__ == "__main__":
    main(sys.argv[1:])
