import re
import tomllib
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest

from wgk.plots import style

PACKAGE_DIRECTORY = Path(style.__file__).parents[1]
COLOR_LITERAL = re.compile(r"(?<![&\w])#(?:[0-9a-fA-F]{3}){1,2}\b|\b(?:rgb|hsl)a?\(\s*\d")

# Linear RGB as seen with each kind of color vision (Machado, Oliveira and Fernandes, 2009).
VISION_MATRICES = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
}
RGB_TO_LMS = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
LMS_TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


def convert_to_oklab(hex_color, vision="normal"):
    srgb = np.array(list(bytes.fromhex(hex_color[1:]))) / 255
    linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    perceived = np.clip(VISION_MATRICES[vision] @ linear, 0, 1)
    return LMS_TO_OKLAB @ np.cbrt(RGB_TO_LMS @ perceived)


def compute_min_distance(color_pairs, vision="normal"):
    """Return the smallest Oklab distance, of which about 0.02 is just noticeable."""
    return min(
        np.linalg.norm(convert_to_oklab(first, vision) - convert_to_oklab(second, vision))
        for first, second in color_pairs
    )


def test_first_four_cluster_colors_are_far_apart():
    assert compute_min_distance(combinations(style.CLUSTER_COLORS[:4], 2)) > 0.2


@pytest.mark.parametrize("vision", VISION_MATRICES)
def test_cluster_colors_are_distinguishable(vision):
    assert compute_min_distance(combinations(style.CLUSTER_COLORS[:8], 2), vision) > 0.08
    assert compute_min_distance(combinations(style.CLUSTER_COLORS, 2), vision) > 0.05


def test_cluster_colors_differ_from_holds_and_fails():
    verdict_colors = style.THEME["holds"] + style.THEME["fails"]
    assert compute_min_distance(product(style.CLUSTER_COLORS, verdict_colors)) > 0.08


def test_color_literals_occur_only_in_style_module():
    paths_with_colors = [
        path.relative_to(PACKAGE_DIRECTORY).as_posix()
        for path in PACKAGE_DIRECTORY.rglob("*")
        if path.suffix in (".py", ".js", ".css") and COLOR_LITERAL.search(path.read_text("utf-8"))
    ]
    assert paths_with_colors == ["plots/style.py"]


def test_static_files_repeat_colors_of_style_module():
    icon = (PACKAGE_DIRECTORY / "ui/frontend/icon.svg").read_text("utf-8")
    assert tuple(COLOR_LITERAL.findall(icon)) == style.CLUSTER_COLORS[:3]
    config_path = Path(__file__).parents[2] / ".streamlit/config.toml"
    theme = tomllib.loads(config_path.read_text("utf-8"))["theme"]
    assert theme["light"]["primaryColor"] == style.THEME["accent"][0]
    assert theme["dark"]["primaryColor"] == style.ACCENT
