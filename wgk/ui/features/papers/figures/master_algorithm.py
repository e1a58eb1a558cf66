"""The master algorithm of Wide Gap: the candidate for each k, and whether it passes."""

from dataclasses import dataclass

from wgk.certification.criteria import CRITERIA
from wgk.certification.range_clustering import find_subclusters, iter_exact_partitions
from wgk.certification.verdict import Verdict
from wgk.core.assignment import renumber_by_first_appearance
from wgk.core.clustering import Clustering
from wgk.core.validation import IntArray
from wgk.lessons.model import Claim
from wgk.plots.canvas.figure import build_scene_figure
from wgk.plots.canvas.overlays import build_group_outlines
from wgk.plots.canvas.partitions import build_gap_line
from wgk.plots.canvas.projection import Projection
from wgk.ui.features.papers.figures.base import (
    PaperFigure,
    build_verdict_comparison,
    define_slider_figure,
)
from wgk.ui.features.papers.props import FigureContent
from wgk.ui.messages.headline import Headline
from wgk.ui.state import params
from wgk.ui.widgets.slider_props import Slider


@dataclass(frozen=True)
class _Candidate:
    """The only clustering into k that can be separable, and the parts of clusters that split."""

    clustering: Clustering
    verdict: Verdict
    subclusters: list[IntArray]


def _find_candidates(data: Clustering, max_k: int, criterion: str) -> list[_Candidate]:
    """Return the candidates in order of k, from 2 to `max_k`."""
    candidates = []
    partitions = iter_exact_partitions(data, max_k, criterion)
    for k, codes in zip(range(max_k, 1, -1), partitions, strict=True):
        if len(set(codes)) < k:
            # Tied edges leave single linkage fewer than k parts, so no partition into k is
            # separable. Farthest-first traversal supplies one to show.
            codes = next(iter_exact_partitions(data, k, "variational"))
        clustering = data.relabel(renumber_by_first_appearance(codes))
        verdict = CRITERIA[criterion](clustering)
        subclusters = find_subclusters(clustering, max_k, criterion) if verdict.holds else []
        candidates.append(_Candidate(clustering, verdict, subclusters))
    return candidates[::-1]


def _build_headline(candidates: list[_Candidate], index: int) -> Headline:
    candidate = candidates[index]
    k = candidate.clustering.k
    detail = "Go on to the next k."
    if index == len(candidates) - 1:
        finest = next((entry for entry in reversed(candidates) if entry.verdict.holds), None)
        if finest is None:
            detail = "No k passed, so the result is one cluster."
        elif finest.subclusters:
            detail = "The largest separable k splits again, so no range clustering exists."
        else:
            detail = f"The largest k that passed is the result: {finest.clustering.k} clusters."
    if not candidate.verdict.holds:
        return Headline(title=f"k = {k} fails: not separable", detail=detail, severity="fails")
    if candidate.subclusters:
        title = f"k = {k} fails: a cluster splits again"
        return Headline(title=title, detail=detail, severity="caution")
    return Headline(title=f"k = {k} passes", detail=detail, severity="holds")


def define_master_algorithm_figure(claim: Claim) -> PaperFigure:
    """Define the figure that steps through k on the claim's scene."""
    criterion = params.RANGE_CRITERION.read(claim.view)
    max_k = params.MAX_CLUSTERS.read(claim.view)
    candidates = _find_candidates(claim.build_scene().clustering, max_k, criterion)

    def build_content(k: float) -> FigureContent:
        index = round(k) - 2
        candidate = candidates[index]
        projection = Projection(candidate.clustering)
        overlays = [build_group_outlines(projection, candidate.subclusters, "Splits again")]
        if candidate.verdict.holds is not None:
            overlays.append(build_gap_line(criterion, projection, candidate.clustering))
        return FigureContent(
            figure=build_scene_figure(projection, *overlays),
            handles=[],
            headline=_build_headline(candidates, index),
            comparisons=[
                build_verdict_comparison(
                    criterion, entry.verdict, f"Separable at k = {entry.clustering.k}"
                )
                for entry in candidates[: index + 1]
            ],
        )

    slider = Slider("k", "k", 2, 2, max_k, 1, hint="The number of clusters to try")
    return define_slider_figure("Step through k. Which candidate passes?", slider, build_content)
