"""The contents of the Generate page, as plain functions of the scene."""

from typing import Any

from wgk.certification.answer import Answer
from wgk.certification.criteria import CRITERIA
from wgk.certification.report import Report
from wgk.plots.canvas.figure import build_scene_figure
from wgk.plots.canvas.overlays import build_overlay_traces
from wgk.plots.canvas.projection import Projection
from wgk.plots.style import Figure
from wgk.scenes.scene import Recipe, Scene
from wgk.ui.messages.summary import Summary, build_summary
from wgk.ui.messages.verdicts import build_criterion_headline
from wgk.ui.widgets.slider_props import SliderValues

CANVAS_KEY = "preview"
SUMMARY_KEY = "summary"


def build_generated_figure(scene: Scene) -> Figure:
    """Draw the scene with its gap and Voronoi boundaries."""
    projection = Projection(scene.clustering)
    return build_scene_figure(projection, *build_overlay_traces(projection, scene.clustering))


def describe_source(scene: Scene) -> str:
    """Return the title of a slide. For a generated scene, it names the criterion and the margin."""
    source = scene.source
    if not isinstance(source, Recipe):
        return source.title
    title = f"{source.title}: {CRITERIA[source.separation].title}, margin {source.margin:+.0%}"
    return f"{title}, then edited" if scene.edits else title


def build_recipe_summary(scene: Scene, report: Report, answer: Answer | None = None) -> Summary:
    """Summarise the scene. A generated one is described by the criterion that it was made for."""
    if not isinstance(scene.source, Recipe):
        return build_summary(report, answer)
    criterion = scene.source.separation
    summary = build_summary(report, answer, criterion=criterion)
    summary["headline"] = build_criterion_headline(report, criterion, answer)
    return summary


def preview_recipe(recipe: Recipe, values: SliderValues) -> dict[str, Any]:
    """Return the props of the canvas and the summary for `recipe` with these slider values."""
    scene = Scene(recipe.model_copy(update=values))
    return {
        CANVAS_KEY: {"figure": build_generated_figure(scene), "caption": describe_source(scene)},
        SUMMARY_KEY: build_recipe_summary(scene, Report(scene.clustering)),
    }
