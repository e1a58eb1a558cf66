"""The definition of a criterion, and its verdict on one clustering."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from wgk.core.arguments import check_clustering
from wgk.core.clustering import Clustering
from wgk.core.errors import LimitError
from wgk.core.validation import FloatArray, exceeds_threshold


class Measurement(NamedTuple):
    """The two sides of a criterion's inequality, and the codes of the clusters that set them."""

    value: float
    threshold: float
    codes: tuple[int, int]
    rounding_error_bound: float = 0.0  # How far cancellation may have lowered the threshold.


@dataclass(frozen=True)
class Verdict:
    """The result of one criterion on one clustering. It is truthy only if the criterion holds.

    Attributes
    ----------
    holds : bool or None
        Whether `value` exceeds `threshold` by more than the rounding error. It is None if the
        criterion does not apply.
    value, threshold : float or None
        The two sides of the criterion's inequality.
    margin : float or None
        ``value / threshold - 1``: the separation ratio less 1.
    pair : tuple of two labels, or None
        The two clusters that are closest to violating the criterion.
    reason : str or None
        Why the criterion does not apply.

    Examples
    --------
    >>> import wgk
    >>> report = wgk.certify(wgk.Clustering([0, 2, 5, 7], ["a", "a", "b", "b"]))
    >>> report["nice_ball"]
    Verdict(holds=True, value=5, threshold=4, margin=0.25, pair=('a', 'b'))
    >>> report = wgk.certify(wgk.Clustering([0, 2, 4, 6], ["a", "a", "b", "b"]))
    >>> "proven" if report["variational"] else "not proven"
    'not proven'
    """

    holds: bool | None
    value: float | None = None
    threshold: float | None = None
    pair: tuple[object, object] | None = None
    reason: str | None = None

    @property
    def margin(self) -> float | None:
        """``value / threshold - 1``, or None if the criterion does not apply."""
        if self.value is None or self.threshold is None:
            return None
        if self.threshold == 0:
            return math.inf if self.value > 0 else -1.0
        return self.value / self.threshold - 1

    def __bool__(self) -> bool:
        return bool(self.holds)

    def __repr__(self) -> str:
        if self.margin is None:
            return f"Verdict(holds={self.holds}, reason={self.reason!r})"
        return (
            f"Verdict(holds={self.holds}, value={self.value:.6g}, threshold={self.threshold:.6g}, "
            f"margin={self.margin:.4g}, pair={self.pair})"
        )


@dataclass(frozen=True, kw_only=True)
class Criterion:
    """A sufficient condition: its description, its computation, and its geometry under motion.

    Calling it on a `Clustering` returns a `Verdict`. `CRITERIA` documents the text attributes.

    Attributes
    ----------
    value_description : str
        What `Verdict.value` measures, as a noun phrase.
    measure : callable
        Returns the `Measurement` of a clustering to which the criterion applies.
    check_precondition : callable
        Returns the reason why the criterion does not apply to a clustering, or None.
    required_distances : callable or None
        Returns the centroid distances, of shape (k, k), above which the criterion holds for every
        rotation of the clusters.
    exclusion_discs : callable or None
        Given a clustering and two codes, returns the discs that the first centroid must avoid
        because of the second cluster: their centres, relative to the second centroid, and radii.
    is_spherical : bool
        Whether the criterion also fails everywhere below `required_distances`.
    may_hold : callable
        A fast filter, which returns False only if the criterion certainly fails.
    estimate_work : callable
        Returns the work units that `measure` may take beyond a few passes over the points.

    Examples
    --------
    >>> import wgk
    >>> wgk.CRITERIA["nice_ball"](wgk.Clustering([0, 2, 5, 7], [0, 0, 1, 1])).holds
    True
    """

    title: str
    guarantee_type: str
    condition: str
    formula: str
    guarantee: str
    source: str
    value_description: str
    measure: Callable[[Clustering], Measurement]
    check_precondition: Callable[[Clustering], str | None]
    required_distances: Callable[[Clustering], FloatArray] | None = None
    exclusion_discs: Callable[[Clustering, int, int], tuple[FloatArray, FloatArray]] | None = None
    is_spherical: bool = False
    may_hold: Callable[[Clustering], bool] = lambda clustering: True
    estimate_work: Callable[[Clustering], float] = lambda clustering: 0.0

    @property
    def meaning(self) -> str:
        """The condition as a sentence."""
        return f"Holds if {self.condition}."

    def __repr__(self) -> str:
        return f"Criterion({self.title!r}, guarantee_type={self.guarantee_type!r})"

    def __call__(self, clustering: Clustering) -> Verdict:
        check_clustering(clustering, "A criterion")
        if reason := self.explain_inapplicability(clustering):
            return Verdict(None, reason=reason)
        try:
            value, threshold, codes, rounding_error_bound = self.measure(clustering)
        except LimitError as error:
            return Verdict(None, reason=str(error))
        pair = clustering.names.item(min(codes)), clustering.names.item(max(codes))
        holds = exceeds_threshold(value, threshold, rounding_error_bound)
        return Verdict(holds, value, threshold, pair)

    def explain_inapplicability(self, clustering: Clustering) -> str | None:
        """Return the reason why the criterion does not apply to `clustering`, or None."""
        if clustering.k == 1:
            return "There is only one cluster."
        if clustering.is_weighted:
            return "It needs points of equal weight."
        return self.check_precondition(clustering)

    def holds(self, clustering: Clustering) -> bool:
        """Return whether the criterion holds, skipping the exact computation where possible."""
        if self.explain_inapplicability(clustering) or not self.may_hold(clustering):
            return False
        return bool(self(clustering))
