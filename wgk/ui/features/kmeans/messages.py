"""The headline of the k-means playground: during a run, and after it has ended."""

from collections.abc import Sequence

from wgk.analysis.local_minima import NEAR_OPTIMAL_EXCESS
from wgk.certification.answer import WEAK_BOUND_EXCESS, Answer, compute_excess
from wgk.certification.wording import (
    BEST_FOUND,
    PROVEN_OPTIMAL,
    format_best_label,
    format_optimality_gap,
)
from wgk.core.assignment import find_changed_points
from wgk.core.clustering import Clustering
from wgk.core.formatting import format_count
from wgk.kmeans.lloyd import Run
from wgk.plots.canvas.runs import RunFrame
from wgk.plots.charts.local_minima import format_excess
from wgk.ui.messages.headline import Headline

_UNCONVERGED_TITLES = {"cycled": "The labels cycle", "limit": "Not converged"}
_MIN_DIGITS = 5
_MAX_DIGITS = 17  # Distinguishes any two float64 values.
# If more than this fraction of a 2D scene is clustered differently, the shapes visibly differ.
_VISIBLE_DIFFERENCE_FRACTION = 0.2


def build_frame_headline(clustering: Clustering, frame: RunFrame) -> Headline:
    """Describe one frame without revealing how the run ends."""
    if frame.inertia is None:
        detail = "The diamonds are the initial centroids."
        return Headline(
            title="Where will the centroids converge?",
            detail=f"{detail} Make a guess, and then press Play.",
            severity="open",
            slide_text=["Before the first iteration", detail],
        )
    title = f"Iteration {(frame.step_index + 1) // 2}: the inertia is {frame.inertia:.5g}"
    detail = (
        "The inertia is the sum of squared distances from the points to their centroids."
        if clustering.dim
        else "With only distances this is kernel k-means, and each labelling has an inertia."
    )
    return Headline(title=title, detail=detail, severity="open")


def build_frame_headlines(
    clustering: Clustering, run: Run, frames: Sequence[RunFrame], k: int
) -> list[Headline]:
    """Return a headline for each frame. The last stands until the optimum for `k` is known."""
    headlines = [build_frame_headline(clustering, frame) for frame in frames[:-1]]
    return [*headlines, build_result_headline(clustering, run, k, None)]


def build_result_headline(
    clustering: Clustering, run: Run, k: int, answer: Answer | None
) -> Headline:
    """Compare the result of `run` with `answer`, the optimum search for `k`, if that has run."""
    if answer is None:
        title = f"It ends at an inertia of {run.cost:.5g}"
        return Headline(
            title=title,
            detail="Is that optimal? Checking…",
            severity="open",
            slide_text=[title, "Its optimality has not been checked."],
        )
    if compute_excess(run.cost, answer.best.cost):
        return _build_suboptimal_headline(run, k, answer)
    inertia = f"The inertia is {run.cost:.5g}"
    comparison = _compare_with_scene(clustering, run, k)
    if answer.bound.proves_optimal(run.cost) or answer.is_best_proven:
        title = f"{PROVEN_OPTIMAL} for k = {k}"
        return Headline(title=title, detail=f"{inertia}. {comparison}", severity="holds")
    max_excess = compute_excess(run.cost, answer.lower_bound)
    if max_excess > WEAK_BOUND_EXCESS:
        title = BEST_FOUND
        detail = f"{inertia}, and the lower bound is too weak to help. {comparison}"
    else:
        title = format_optimality_gap(max_excess).capitalize()
        detail = f"{inertia}, and the lower bound is {answer.lower_bound:.5g}. {comparison}"
    return Headline(title=f"{title} for k = {k}", detail=detail, severity="open")


def _build_suboptimal_headline(run: Run, k: int, answer: Answer) -> Headline:
    best_inertia = answer.best.cost
    excess = compute_excess(run.cost, best_inertia)
    if run.ending == "settled":
        title = "Local minimum" if excess > NEAR_OPTIMAL_EXCESS else "Near-optimal"
        outcome = "It converges to a local minimum with inertia"
    else:
        title = _UNCONVERGED_TITLES[run.ending]
        outcome = "It ends with inertia"
    if best_inertia:
        reference = "optimal" if answer.is_best_proven else "the best found"
        title += f": {format_excess(excess)} above {reference}"
    digits = next(
        digits
        for digits in range(_MIN_DIGITS, _MAX_DIGITS + 1)
        if f"{run.cost:.{digits}g}" != f"{best_inertia:.{digits}g}"
    )
    detail = (
        f"{outcome} {run.cost:.{digits}g}."
        f" {format_best_label(answer)} for k = {k}: {best_inertia:.{digits}g}."
    )
    return Headline(title=title, detail=detail, severity="caution")


def _compare_with_scene(clustering: Clustering, run: Run, k: int) -> str:
    """Compare the scene's labels with those of a run that has the lowest known inertia."""
    if k != clustering.k or k == 1:
        return "That does not make these real clusters, or this the right k."
    changed_count = len(find_changed_points(clustering, run.codes))
    if not changed_count:
        return "These are the scene's own clusters."
    verb = "differs" if changed_count == 1 else "differ"
    difference = f"{format_count(changed_count, 'point')} {verb}"
    if not compute_excess(clustering.cost, run.cost):
        return f"The scene's own clusters have the same inertia, though {difference}."
    is_visible = clustering.dim == 2 and changed_count > _VISIBLE_DIFFERENCE_FRACTION * clustering.n
    expected = "the shapes that you see" if is_visible else "the scene's clusters"
    return f"Yet these are not {expected}: {difference}. The objective itself prefers these."
