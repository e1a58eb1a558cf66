"""Frame and response rates while a slider is dragged continuously."""

from benchmarks.browser import measure_slider_rates, open_page
from tests.browser.driver import Server, launch_chromium
from wgk.scenes.scene import Recipe, Scene

MEDIUM_SCENE = Scene(Recipe(sizes=(100,) * 3))
MAX_AXIOMS_SCENE = Scene(Recipe(sizes=(40,) * 5, separation="dual"))  # Axioms samples 200 points.

# Each case is a description, a scene, a page, a query string and the name of a slider.
VERDICT_CASES = [
    ("Generate", MEDIUM_SCENE, "generate", "", "Margin"),
    ("Transform", MEDIUM_SCENE, "transform", "", "Strength"),
    ("Transform", MEDIUM_SCENE, "transform", "", "Extra separation"),
    ("Transform, Kleinberg consistency", MEDIUM_SCENE, "transform", "kind=consistent", "Strength"),
    ("Transform, every pair", MEDIUM_SCENE, "transform", "view=pairs", "Strength"),
]
# This view shows no criteria, so its responses are counted.
UNIT_CASE = ("Transform, a change of unit", Scene.from_preset("units"), "transform", "", "Strength")
AXIOMS_CASES = [
    (description, scene, "axioms", query, slider_name)
    for description, scene, query, slider_name in [
        (
            "the wheel",
            Scene.from_preset("wheel_breaks_consistency"),
            "view=consistency&rule=kmeans",
            "Fold",
        ),
        ("single linkage, 200 points", MAX_AXIOMS_SCENE, "view=scale&rule=distance", "Scale"),
        (
            "single linkage, 200 points",
            MAX_AXIOMS_SCENE,
            "view=consistency&rule=share&share=0.01",
            "Tighten",
        ),
        ("k-means, Iris", Scene.from_preset("iris"), "view=scale&rule=kmeans", "Scale"),
        (
            "k-means, 200 points, k = 8",
            MAX_AXIOMS_SCENE,
            "view=consistency&rule=kmeans&clusters=8",
            "Separate",
        ),
        (
            "range clustering, 200 points",
            MAX_AXIOMS_SCENE,
            "view=consistency&rule=range",
            "Tighten",
        ),
        ("the proof", None, "view=impossible&proof=3", "Stretch"),
    ]
]


def measure_slider_cases(cases, *, counts_verdicts=False):
    with launch_chromium() as browser, Server() as server:
        for description, scene, page_name, query, slider_name in cases:
            page = open_page(browser, server.build_url(scene, page_name, query))
            yield from measure_slider_rates(
                page,
                f"{slider_name} on {description}",
                slider_name,
                counts_verdicts=counts_verdicts,
            )
            page.close()


def measure_sliders():
    yield from measure_slider_cases(VERDICT_CASES, counts_verdicts=True)
    yield from measure_slider_cases([UNIT_CASE])


PARTS = {
    "sliders": measure_sliders,
    "axioms": lambda: measure_slider_cases(AXIOMS_CASES),
}
