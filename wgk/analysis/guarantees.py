"""The strongest guarantee that the criteria give, and how it varies with one cluster's position."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from wgk.analysis.stability import count_reassigned_points
from wgk.certification.criteria import CRITERIA
from wgk.certification.report import Report
from wgk.core.assignment import compute_assignment_margins
from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray, ProgressCallback
from wgk.motion.constraints import Constraint, compute_exclusion_spheres
from wgk.motion.contours import SampledField, sample_adaptively
from wgk.motion.margin_field import MarginField
from wgk.motion.poses import isolate_cluster

type GuaranteeLevel = Literal["wide_gap", "proven", "stable", "unstable"]

# From the strongest guarantee to none.
GUARANTEE_LEVELS: tuple[GuaranteeLevel, ...] = ("wide_gap", "proven", "stable", "unstable")

# The criterion that usually decides whether each level is reached.
DECIDING_CRITERIA: dict[GuaranteeLevel, str] = {
    "wide_gap": "variational",
    "proven": "dual",
    "stable": "stable",
}


def get_guarantee_level(report: Report) -> GuaranteeLevel:
    """Return the strongest level that the criteria establish, without running the solver."""
    if report.instant_proof:
        return "wide_gap" if report["variational"].holds else "proven"
    if report.clustering.dim is None:
        return "unstable" if count_reassigned_points(report) else "stable"
    return "stable" if report["stable"].holds else "unstable"


class BlockingPair(NamedTuple):
    """The `labels` of two fixed clusters that are too close for `level` to be reached."""

    level: GuaranteeLevel
    labels: tuple[object, object]


def find_blocking_pair(clustering: Clustering, code: int) -> BlockingPair | None:
    """Find the weakest level that no position of cluster `code` reaches, and the pair at fault."""
    if clustering.dim is None or clustering.k < 3:
        return None
    report = Report(isolate_cluster(clustering, code))
    reached_index = GUARANTEE_LEVELS.index(get_guarantee_level(report))
    if reached_index == 0:
        return None
    blocked_level = GUARANTEE_LEVELS[reached_index - 1]
    labels = report[DECIDING_CRITERIA[blocked_level]].pair
    if labels is None or clustering.names[code] in labels:
        return None
    return BlockingPair(blocked_level, labels)


def choose_initial_cluster(clustering: Clustering) -> int:
    """Return the code of the cluster to select first.

    It is 0, unless two other clusters have misassigned points wherever cluster 0 is.
    """
    if clustering.dim is None or clustering.k < 3:
        return 0
    if not compute_assignment_margins(clustering).misassigned_points.size:
        return 0
    margins = compute_assignment_margins(isolate_cluster(clustering, 0))
    return min(margins.pair) if margins.misassigned_points.size else 0


@dataclass(frozen=True, eq=False)
class SamplingWindow:
    """A rectangle of coordinates (x, y), each denoting the offset ``origin + (x, y) @ basis``.

    Attributes
    ----------
    origin : ndarray of shape (dim,)
    basis : ndarray of shape (2, dim)
    lower_corner, upper_corner : ndarray of shape (2,)
        The bounds of the rectangle, in window coordinates.
    cell_size : float
        The grid spacing, in window coordinates.
    """

    origin: FloatArray
    basis: FloatArray
    lower_corner: FloatArray
    upper_corner: FloatArray
    cell_size: float

    def to_offsets(self, coordinates: FloatArray) -> FloatArray:
        """Convert window coordinates of shape (..., 2) to offsets of shape (..., dim)."""
        return self.origin + coordinates @ self.basis

    def sample_field(
        self, function: Callable[[FloatArray], FloatArray], focus_offsets: FloatArray
    ) -> SampledField:
        """Sample a function of offsets, exactly near the projections of `focus_offsets`."""
        return sample_adaptively(
            lambda coordinates: function(self.to_offsets(coordinates)),
            self.lower_corner,
            self.upper_corner,
            self.cell_size,
            (focus_offsets - self.origin) @ np.linalg.pinv(self.basis),
        )


def sample_guarantee_fields(
    clustering: Clustering, code: int, window: SamplingWindow, progress: ProgressCallback
) -> tuple[dict[GuaranteeLevel, SampledField], list[str]]:
    """Sample, for each guarantee level, where cluster `code` can be placed and still reach it.

    Returns
    -------
    fields : dict
        For each level that has a usable criterion, a field that is positive where that level or a
        stronger one is reached. The strongest level comes first.
    omitted_criteria : list of str
        The applicable criteria that were left out because the data is too large.
    """
    sufficient_criteria: dict[GuaranteeLevel, list[str]] = {
        "wide_gap": ["variational"],
        # The later criteria hold over more of the window, which leaves the others fewer offsets.
        "proven": [name for name in reversed(CRITERIA) if CRITERIA[name].guarantee_type == "best"],
        "stable": ["stable"],
    }
    margin_field = MarginField(clustering, code)
    fields: dict[GuaranteeLevel, SampledField] = {}
    omitted_criteria: set[str] = set()
    for index, (level, names) in enumerate(sufficient_criteria.items()):
        progress(index / len(sufficient_criteria))
        applicable = [
            name for name in names if not CRITERIA[name].explain_inapplicability(clustering)
        ]
        vectorized = [name for name in applicable if margin_field.is_vectorized(name)]
        omitted_criteria |= set(applicable) - set(vectorized)
        if vectorized:
            evaluate = partial(_evaluate_disjunction, margin_field, vectorized)
            fields[level] = window.sample_field(evaluate, clustering.centroid_offsets[code])
    return fields, [name for name in CRITERIA if name in omitted_criteria]


def _evaluate_disjunction(
    margin_field: MarginField, criterion_names: list[str], offsets: FloatArray
) -> FloatArray:
    """Return values of shape (n_offsets,) that are positive where any of the criteria holds."""
    margins = np.full(len(offsets), -1.0)
    for name in criterion_names:
        is_failing = margins <= 0
        margins[is_failing] = np.maximum(
            margins[is_failing], margin_field.evaluate(name, offsets[is_failing])
        )
    return margins


def sample_constraint_field(
    clustering: Clustering, code: int, window: SamplingWindow, constraint: Constraint
) -> SampledField | None:
    """Sample a field that is positive where `constraint` holds; None if the data is too large."""
    if isinstance(constraint, str):
        margin_field = MarginField(clustering, code)
        if not margin_field.is_vectorized(constraint):
            return None
        evaluate = partial(margin_field.evaluate, constraint)
        return window.sample_field(evaluate, clustering.centroid_offsets[code])

    centers, radii = compute_exclusion_spheres(clustering, code, constraint)

    def compute_slack(offsets: FloatArray) -> FloatArray:
        slacks = [
            np.linalg.norm(offsets - center, axis=1) - radius
            for center, radius in zip(centers, radii, strict=True)
        ]
        return np.min(slacks, axis=0)

    return window.sample_field(compute_slack, centers)
