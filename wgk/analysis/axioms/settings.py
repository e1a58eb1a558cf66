"""The settings of the Axioms page, parsed from URL parameters or from a lesson."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from wgk.analysis.axioms.claims import AXIOM_TITLES, CLAIM_GRID, WEAKENED_CLAIMS, Claim
from wgk.analysis.axioms.methods import METHOD_TITLES
from wgk.analysis.axioms.richness import CLUSTER_DIGITS, POINT_NAMES
from wgk.certification.range_clustering import SEARCHABLE_CRITERIA

# The settings that change the data, as opposed to those that select a view or a method.
CHANGE_PARAMETERS = ("factor", "groups", "tighten", "apart", "moved", "along")
# The inclusive range of each numeric setting.
RANGES: dict[str, tuple[float, float]] = {
    "clusters": (1, 8),
    "reach": (0.01, 1),
    "share": (0.01, 0.95),
    "most": (2, 20),
    "factor": (0.25, 3),
    "tighten": (0, 0.9),
    "apart": (1, 3),
    "moved": (0, 1),
    "proof": (1, 3),
    "along": (0, 1),
}
_CHOICES = {
    "view": (*AXIOM_TITLES, "impossible", "weakened"),
    "rule": METHOD_TITLES,
    "claim": WEAKENED_CLAIMS,
    "by": SEARCHABLE_CRITERIA,
}


@dataclass(frozen=True)
class Settings:
    """The state of the Axioms page. The field names are its released URL parameters.

    Attributes
    ----------
    view : str
        The tab: a key of `AXIOM_TITLES`, "impossible" or "weakened".
    rule : str
        The method: a key of `METHOD_TITLES`.
    claim : str
        A key of `WEAKENED_CLAIMS`.
    clusters : int
        k, for k-means and for single linkage with k clusters.
    reach : float
        The fixed link threshold, as a fraction of the largest distance before any change.
    share : float
        The relative link threshold, as a fraction of the current largest distance.
    most : int
        The maximum number of clusters of the range clustering.
    by : {"variational", "residual"}
        The separation criterion of the range clustering.
    factor : float
        The scale factor.
    groups : str
        The target partition for richness: a digit for each point.
    tighten, apart : float
        The shrink fraction and the separation factor of a consistent change.
    moved : float
        The progress of a counter-example's own change.
    proof : int
        The step of the impossibility proof.
    along : float
        The progress through that step.
    """

    view: str = "scale"
    rule: str = "distance"
    claim: str = "evenly"
    clusters: int = 3
    reach: float = 0.25
    share: float = 0.25
    most: int = 5
    by: str = "variational"
    factor: float = 1.0
    groups: str = "12121313"
    tighten: float = 0.0
    apart: float = 1.0
    moved: float = 0.0
    proof: int = 1
    along: float = 1.0

    def with_values(self, values: Mapping[str, object]) -> Settings:
        """Return a copy with the valid entries of `values`. All other entries are ignored.

        Examples
        --------
        >>> settings = Settings().with_values({"factor": "2", "clusters": "99"})
        >>> settings.factor, settings.clusters
        (2.0, 3)
        """
        valid_values: dict[str, Any] = {}
        for name in (field.name for field in fields(self) if field.name in values):
            try:
                value = type(getattr(self, name))(values[name])
            except ValueError:
                continue
            if is_valid_setting(name, value):
                valid_values[name] = value
        return replace(self, **valid_values)

    @property
    def shows_proof(self) -> bool:
        """Whether the view is the impossibility proof, which has no method and no claim."""
        return self.view == "impossible"

    @property
    def shows_richness(self) -> bool:
        """Whether the view is a trial of richness, which uses its own points, not the scene's."""
        return not self.shows_proof and self.selected_claim.axiom == "richness"

    @property
    def selected_claim(self) -> Claim:
        """The theorem or counter-example on screen. It is undefined if `shows_proof`."""
        if self.view == "weakened":
            return WEAKENED_CLAIMS[self.claim]
        return CLAIM_GRID[f"{self.rule}-{self.view}"]

    @property
    def required_criterion(self) -> str | None:
        """The separation criterion, if the selected weakened axiom holds or fails for only one."""
        if self.view != "weakened" or "by" not in self.selected_claim.settings:
            return None
        return str(self.selected_claim.settings["by"])


def is_valid_setting(name: str, value: Any) -> bool:
    """Return whether `value`, already of the field's type, is allowed for the setting `name`."""
    if name in RANGES:
        low, high = RANGES[name]
        return bool(low <= value <= high)
    if name in _CHOICES:
        return value in _CHOICES[name]
    return len(value) == len(POINT_NAMES) and set(value) <= set(CLUSTER_DIGITS)
