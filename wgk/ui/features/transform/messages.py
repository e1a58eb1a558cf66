"""The sentences of the Transform page."""

import numpy as np

from wgk.certification.criteria import CRITERIA
from wgk.core.clustering import Clustering
from wgk.core.embedding import compute_repair_margins, compute_spectrum
from wgk.core.errors import LimitError
from wgk.core.formatting import format_count, format_ratio, format_significant
from wgk.scenes.scene import Scene
from wgk.transforms.comparison import CONDITIONS, Breach, compare
from wgk.ui.messages.headline import Headline


def describe_conditions(before: Clustering, after: Clustering) -> str:
    """List the conditions that the change from `before` to `after` satisfies."""
    try:
        comparison = compare(before, after)
    except LimitError as error:
        return f"The pairs were not compared. {error}"
    titles = [CONDITIONS[name].title.lower() for name in CONDITIONS if getattr(comparison, name)]
    sentences = [] if comparison.consistent else ["Not consistent."]
    if titles:
        sentences.append(f"Checked on every pair, this change is: {', '.join(titles)}.")
    return " ".join(sentences)


def build_condition_headline(condition: str, violation: Breach | None) -> Headline:
    """State whether `condition`, a key of `CONDITIONS`, holds, or which pair violates it."""
    title = CONDITIONS[condition].title
    if violation is None:
        return Headline(title=f"{title}: yes", detail="No pair violates it.", severity="holds")
    pair = violation.pair
    detail = (
        f"Points {pair.rows[0]} and {pair.rows[1]} violate it: {pair.before:.4g} apart before, and"
        f" {pair.after:.4g} after."
    )
    return Headline(title=f"{title}: no", detail=detail, severity="fails")


def build_repair_headline(scene: Scene, unrepaired: Clustering, added_delta: float) -> Headline:
    """State whether `unrepaired` is Euclidean, and what its repair did or would do to `scene`."""
    spectrum = compute_spectrum(unrepaired)
    if spectrum.is_euclidean:
        return Headline(
            title=f"Points in {format_count(spectrum.dim, 'dimension')} have these distances",
            detail="They need no repair. To get some that do, apply Kleinberg consistency above.",
            severity="holds",
        )
    if scene.clustering.dim:
        detail = f"The scene now needs {scene.clustering.dim} dimensions"
        if original_dim := scene.get_clustering_after(0).dim:
            detail += f", where it began with {original_dim}"
        return Headline(
            title=f"Repaired with Δ = {format_significant(added_delta, 4)}",
            detail=f"{detail}. {_describe_repair_effect(unrepaired, added_delta)}",
            severity="holds",
        )
    negative_eigenvalues = format_count(spectrum.negative_count, "negative eigenvalue")
    return Headline(
        title=f"No points have these distances: {negative_eigenvalues}",
        detail=f"Adding Δ = {format_significant(spectrum.delta, 4)} to every squared distance"
        f" repairs that. {_describe_repair_effect(unrepaired, spectrum.delta)}",
        severity="caution",
    )


def _describe_repair_effect(clustering: Clustering, delta: float) -> str:
    """Give each gap criterion's separation ratio before and after `delta` is added."""
    if CRITERIA["residual"].explain_inapplicability(clustering):
        return ""
    clauses = []
    for name, margins in compute_repair_margins(clustering, np.array([0, delta])).items():
        margin_before, margin_after = np.nan_to_num(margins, nan=-1, posinf=np.inf)
        if margin_after > 0:
            outcome = "holds"
        elif margin_before > 0:
            outcome = "no longer holds"
        else:
            outcome = "fails either way"
        ratios = f"{format_ratio(margin_before + 1)} to {format_ratio(margin_after + 1)}"
        clauses.append(f"the {name} criterion {outcome} (separation ratio {ratios})")
    return f"With that Δ: {'; '.join(clauses)}."
