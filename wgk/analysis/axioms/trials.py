"""Trials of scale-invariance and consistency: cluster, change the distances, cluster again."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from wgk.analysis.axioms.methods import ClusteringMethod, MethodResult
from wgk.core.assignment import find_changed_points
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.formatting import format_count
from wgk.core.validation import RELATIVE_TOLERANCE
from wgk.transforms.comparison import compare
from wgk.transforms.consistency import scale_distances
from wgk.transforms.push import shrink_and_push

# A trial is inconclusive if nothing has changed yet, or the axiom does not cover the change.
type TrialOutcome = Literal["satisfied", "violated", "inconclusive"]


@dataclass(frozen=True, eq=False)
class Trial:
    """A method's results before and after a change, and what they imply for an axiom.

    Attributes
    ----------
    before, after : MethodResult
    outcome : {"satisfied", "violated", "inconclusive"}
    title, detail : str
        The outcome as a headline, and a sentence that explains it.
    is_prompt : bool
        Whether no change has been made yet, so that `title` and `detail` ask for one.
    """

    before: MethodResult
    after: MethodResult
    outcome: TrialOutcome
    title: str
    detail: str
    is_prompt: bool = False


def run_scale_trial(method: ClusteringMethod, before: MethodResult, factor: float) -> Trial:
    """Multiply every distance by `factor`, and compare the result of `method` with `before`.

    Examples
    --------
    >>> method = ClusteringMethod("distance", link_threshold=2)
    >>> before = method.cluster_data(Clustering.from_unlabelled([0, 1, 5, 6]))
    >>> [run_scale_trial(method, before, factor).outcome for factor in (1.5, 3)]
    ['satisfied', 'violated']
    """
    if factor == 1:
        return _make_prompt_trial(before, "Scale the data", "Do the clusters stay the same?")
    original = before.clustering or before.data
    if original.points is None:
        scaled = scale_distances(original, factor, factor)
    else:
        center = (original.points.min(axis=0) + original.points.max(axis=0)) / 2
        scaled = Clustering(center + (original.points - center) * factor, original.labels)
    after = method.cluster_data(scaled, fast=True)
    change_description = f"Every distance is {factor:.3g} times as long"
    return _compare_results(before, after, "Scale-invariance", change_description)


def run_consistency_trial(
    method: ClusteringMethod,
    before: MethodResult,
    shrink_fraction: float = 0.0,
    separation_factor: float = 1.0,
    moved_data: Clustering | None = None,
) -> Trial:
    """Shrink and separate the clusters that `method` found, and cluster the data again.

    Parameters
    ----------
    method : ClusteringMethod
    before : MethodResult
        The result of `method` on the original data.
    shrink_fraction : float
        The fraction of each cluster's width to remove. The clusters also move apart, just far
        enough that no between-cluster distance decreases.
    separation_factor : float
        The clusters move apart by this additional factor.
    moved_data : Clustering, optional
        The same points after another change, which is applied first. It need not be consistent.

    Examples
    --------
    >>> method = ClusteringMethod("share", relative_threshold=0.25)
    >>> before = method.cluster_data(Clustering.from_unlabelled([0, 4, 8]))
    >>> moved_data = Clustering.from_unlabelled([0, 4, 20])
    >>> run_consistency_trial(method, before, moved_data=moved_data).outcome
    'violated'
    """
    if before.clustering is None:
        return _make_inconclusive_trial(
            before,
            "No range clustering exists here",
            "The widest split has a cluster that splits again, so there is nothing to tighten.",
        )
    if moved_data is None and shrink_fraction == 0 and separation_factor == 1:
        return _make_prompt_trial(
            before,
            "Tighten the clusters, and separate them",
            "Do they stay the same when they only become clearer?",
        )

    changed = moved_data.relabel(before.clustering.labels) if moved_data else before.clustering
    try:
        if changed.points is None:
            changed = scale_distances(changed, 1 - shrink_fraction, separation_factor)
        else:
            changed = shrink_and_push(changed, 1 - shrink_fraction, separation_factor)
    except InputError as error:
        return _make_inconclusive_trial(before, "These clusters cannot be separated", str(error))

    after = method.cluster_data(changed, fast=True)
    if moved_data and not compare(before.clustering, changed).consistent:
        return Trial(
            before,
            after,
            "inconclusive",
            "Not consistent for these clusters",
            "A distance within a cluster grew, or one between clusters shrank, so the axiom does"
            " not apply.",
        )
    change_description = "No distance within a cluster grew, and none between clusters shrank"
    return _compare_results(before, after, "Consistency", change_description)


def evaluate_refinement_consistency(trial: Trial) -> Trial:
    """Re-evaluate a consistency trial under the axiom that clusters may split but not mix."""
    old_clustering = trial.before.clustering
    new_clustering = trial.after.clustering
    if trial.outcome != "violated" or old_clustering is None:
        return trial
    if new_clustering is None:
        return replace(trial, outcome="inconclusive", title="No range clustering exists now")
    if any(np.ptp(old_clustering.codes[indices]) for indices in new_clustering.member_indices):
        return trial
    detail = f"Each of the {new_clustering.k} new clusters lies inside one of the old."
    return replace(trial, outcome="satisfied", title="Split, but not mixed", detail=detail)


def evaluate_convergent_consistency(trial: Trial) -> Trial:
    """Re-evaluate a consistency trial under the axiom that covers only convergent changes."""
    if trial.outcome != "violated" or trial.before.clustering is None:
        return trial
    comparison = compare(trial.before.clustering, trial.after.data)
    if not comparison.convergent:
        return replace(
            trial,
            outcome="inconclusive",
            title="This change is not convergent",
            detail="A longer distance has shrunk by a smaller fraction than a shorter one.",
        )
    premise = "Longer distances shrink by a larger fraction"
    if comparison.keeps_order and comparison.keeps_lowest:
        premise += ", and their order and minimum stay"
    detail = f"{premise}, yet {trial.before.description} became {trial.after.description}."
    return replace(trial, title="Convergent consistency is violated", detail=detail)


def _make_inconclusive_trial(result: MethodResult, title: str, detail: str) -> Trial:
    """Return a trial in which the data did not change."""
    return Trial(result, result, "inconclusive", title, detail)


def _make_prompt_trial(result: MethodResult, title: str, detail: str) -> Trial:
    """Return the trial that asks for a first change."""
    return Trial(result, result, "inconclusive", title, detail, is_prompt=True)


def _compare_results(
    before: MethodResult, after: MethodResult, axiom_title: str, change_description: str
) -> Trial:
    """Decide the outcome of a change under which the axiom requires the same partition."""
    old_clustering = before.clustering
    new_clustering = after.clustering
    changed_count = 0
    if old_clustering and new_clustering:
        changed_count = len(find_changed_points(old_clustering, new_clustering.codes))
    has_same_count = before.cluster_count == after.cluster_count

    if has_same_count and not changed_count:
        prefix = "The same" if after.cluster_count > 1 else "Still"
        evidence = "the result stays" if after.is_exact else "a search finds no lower inertia"
        detail = f"{change_description}, and {evidence}."
        return Trial(before, after, "satisfied", f"{prefix} {after.description}", detail)

    if old_clustering and new_clustering and not before.is_exact:
        inertia_on_old_data = old_clustering.relabel(new_clustering.codes).cost
        if inertia_on_old_data < old_clustering.cost * (1 - RELATIVE_TOLERANCE):
            detail = "They had lower inertia before the change too: the first search missed them."
        else:
            detail = "The first clusters were not proven optimal, so this is no counter-example."
        return Trial(before, after, "inconclusive", "k-means now finds other clusters", detail)

    if has_same_count:
        difference = f"{format_count(changed_count, 'point')} changed cluster"
    else:
        difference = f"{before.description} became {after.description}"
    detail = f"{change_description}, yet {difference}."
    return Trial(before, after, "violated", f"{axiom_title} is violated", detail)
