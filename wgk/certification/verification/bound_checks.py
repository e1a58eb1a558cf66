"""Verification of a claimed lower bound, by its evidence or else by repeating the computation."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from wgk.certification.answer import MAX_EFFORT, Answer
from wgk.certification.criteria import OPTIMALITY_CRITERIA
from wgk.certification.methods import METHODS
from wgk.certification.report import Report
from wgk.certification.verification.pricing_check import check_lagrangian_bound
from wgk.certification.verification.schema import (
    LagrangianEvidence,
    SdpEvidence,
    SubspaceEvidence,
    parse_fields,
)
from wgk.certification.verification.sdp_check import compute_residual_scatter, compute_sdp_bound
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.validation import FloatArray

VERIFICATION_TOLERANCE = 1e-9  # Relative. It covers the rounding errors of the checks.
_PRICING_ENTRIES_PER_EFFORT = 1e9  # About half a minute; past that, the solver is repeated.
# The solver's path depends on its initial labels, so a repetition may need a higher effort.
_REPETITION_EFFORT_FACTORS = (1, 4)


@dataclass(frozen=True)
class BoundClaim:
    """The claim that no clustering of the data of `clustering` has inertia below `value`."""

    clustering: Clustering
    value: float
    method: str | None
    evidence: Mapping[str, Any]
    effort: float

    @property
    def required_bound(self) -> float:
        """The bound that a check has to reach."""
        return self.value * (1 - VERIFICATION_TOLERANCE)


class _BoundReachedError(Exception):
    """Raised to stop the solver once its bound reaches the claim."""


def verify_bound(claim: BoundClaim) -> bool:
    """Return whether the solver had to be repeated. Raise `InputError` if `claim` is unproven."""
    if claim.value == 0:
        return False
    if claim.method is None or claim.method not in METHODS:
        raise InputError(f"Unknown lower_bound_method {claim.method!r}.")
    if claim.method == "subspace" and (subspace_claim := _reduce_subspace_claim(claim)):
        return verify_bound(subspace_claim)
    check_evidence = _EVIDENCE_CHECKS.get(claim.method)
    is_proven = check_evidence(claim) if check_evidence else None
    if is_proven is None:
        _repeat_computation(claim)
    elif not is_proven:
        raise InputError(f"The evidence does not prove the lower bound {claim.value:.10g}.")
    return is_proven is None


def _check_lagrangian_evidence(claim: BoundClaim) -> bool | None:
    data = claim.clustering
    duals = np.array(parse_fields(LagrangianEvidence, claim.evidence).prices)
    if len(duals) != data.n:
        raise InputError(f"evidence.prices has {len(duals)} values, but there are {data.n} rows.")
    points, distortion = (
        (data.coordinates, 0.0) if data.distances is None else _embed_distances(data.distances)
    )
    max_entries = _PRICING_ENTRIES_PER_EFFORT * max(claim.effort, 1)
    required_bound = claim.required_bound + distortion
    is_proven = check_lagrangian_bound(points, duals, data.k, required_bound, max_entries)
    # For inexact distances, the solver's own embedding may have been closer than this one.
    return None if not is_proven and distortion > claim.value - claim.required_bound else is_proven


def _embed_distances(distances: FloatArray) -> tuple[FloatArray, float]:
    """Return points by classical scaling, and a bound on how much they overstate any inertia."""
    squared_distances = distances**2
    row_means = squared_distances.mean(axis=1)
    gram_matrix = (row_means[:, None] + row_means - row_means.mean() - squared_distances) / 2
    eigenvalues, eigenvectors = np.linalg.eigh(gram_matrix)
    noise_level = max(-4 * eigenvalues[0], 1e-13 * eigenvalues[-1])
    is_significant = eigenvalues >= min(noise_level, eigenvalues[-1])
    points = eigenvectors[:, is_significant] * np.sqrt(eigenvalues[is_significant])
    overstatement = cdist(points, points, "sqeuclidean") - squared_distances
    return points, float(overstatement.max(axis=1).sum() / 2)


def _check_sdp_evidence(claim: BoundClaim) -> bool | None:
    data = claim.clustering
    if claim.evidence:
        lower_bound = compute_sdp_bound(data, parse_fields(SdpEvidence, claim.evidence))
        return lower_bound >= claim.required_bound
    if data.distances is None:
        # Multipliers of 0 are not stored. Larger evidence is omitted, which leaves it undecided.
        lower_bound = compute_residual_scatter(_center_points(data.coordinates), data.k)
        return lower_bound >= claim.required_bound or None
    return None


def _reduce_subspace_claim(claim: BoundClaim) -> BoundClaim | None:
    """Return the claim about the mapped points that implies `claim`.

    It is None if the claim needs more than the residual's spectral bound, which has no evidence.

    With T the transform, |x|² = |xT|² + |xR|² for R = √(I − TTᵀ), so inertias and their bounds add.
    """
    data = claim.clustering
    evidence = parse_fields(SubspaceEvidence, claim.evidence)
    row_lengths = set(map(len, evidence.transform))
    if len(evidence.transform) != data.dim or len(row_lengths) != 1 or 0 in row_lengths:
        raise InputError("evidence.transform must be a matrix with one row for each column.")
    transform = np.array(evidence.transform)
    axes, singular_values, _ = np.linalg.svd(transform, full_matrices=False)
    if singular_values[0] > 1 + VERIFICATION_TOLERANCE / 100:
        raise InputError(f"evidence.transform stretches by {singular_values[0]:.10g}, above 1.")
    centered_points = _center_points(data.coordinates)
    removed_fractions = 1 - np.sqrt(np.maximum(1 - singular_values**2, 0))
    residual_points = centered_points - (centered_points @ axes * removed_fractions) @ axes.T
    residual_scatter = compute_residual_scatter(residual_points, data.k)
    if evidence.subspace_bound + residual_scatter < claim.required_bound:
        if evidence.subspace_bound + evidence.residual_bound >= claim.required_bound:
            return None
        raise InputError(f"The evidence does not prove the lower bound {claim.value:.10g}.")
    return replace(
        claim,
        clustering=Clustering(centered_points @ transform, data.codes),
        value=evidence.subspace_bound,
        method=evidence.subspace_method,
        evidence=evidence.subspace_evidence,
    )


def _center_points(points: FloatArray) -> FloatArray:
    offsets = points - points[0]  # Exact for data far from the origin, unlike its mean.
    return offsets - offsets.mean(axis=0)


def _repeat_computation(claim: BoundClaim) -> None:
    """Evaluate the claimed criterion again, or run the solver until it reaches the claim."""
    report = Report(claim.clustering)
    if claim.method in OPTIMALITY_CRITERIA:
        if not report[claim.method].holds or claim.clustering.cost < claim.required_bound:
            raise InputError(f"The criterion {claim.method!r} does not prove the lower bound.")
        return

    def check_answer(answer: Answer) -> None:
        if answer.best.cost < claim.required_bound:
            raise InputError(
                f"The lower bound {claim.value:.10g} is false: a clustering has inertia"
                f" {answer.best.cost:.10g}."
            )
        if answer.lower_bound >= claim.required_bound:
            raise _BoundReachedError

    with suppress(_BoundReachedError):
        for factor in _REPETITION_EFFORT_FACTORS:
            check_answer(report.answer(min(factor * claim.effort, MAX_EFFORT), check_answer))
        raise InputError(
            f"Repeating the computation proves only {report.reached.lower_bound:.10g}, not the"
            f" lower bound {claim.value:.10g}."
        )


# Each returns whether the evidence proves the claim, or None if it cannot decide that.
_EVIDENCE_CHECKS: dict[str, Callable[[BoundClaim], bool | None]] = {
    "prices": _check_lagrangian_evidence,
    "matrix": _check_sdp_evidence,
}
