"""Which method satisfies which axiom: a theorem for each that does, or else a counter-example.

docs/axioms.md has the full proofs.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from wgk.analysis.axioms.trials import (
    Trial,
    evaluate_convergent_consistency,
    evaluate_refinement_consistency,
)

AXIOM_TITLES = {"scale": "Scale-invariance", "richness": "Richness", "consistency": "Consistency"}

# A change that suits any data, for the claims that specify none.
_DEFAULT_DEMO_SETTINGS = {"scale": {"factor": 2.0}, "consistency": {"tighten": 0.6}}


@dataclass(frozen=True, kw_only=True)
class Claim:
    """The claim that a method satisfies or violates an axiom.

    Attributes
    ----------
    rule : str
        A key of `METHOD_TITLES`.
    axiom : str
        A key of `AXIOM_TITLES`.
    holds : bool
    statement : str
        The theorem, or the cause of the violation.
    evidence : str
        The idea of the proof, or the counter-example.
    preset_name : str, optional
        The preset that demonstrates the claim, if it needs particular data.
    settings : mapping
        The values of `Settings` that demonstrate it.
    title : str
        The name of a weakened axiom.
    evaluate_trial : callable, optional
        Converts a trial of the original axiom into one of the weakened axiom.
    """

    rule: str
    axiom: str
    holds: bool
    statement: str
    evidence: str
    preset_name: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    title: str = ""
    evaluate_trial: Callable[[Trial], Trial] | None = None

    @property
    def grid_key(self) -> str:
        """The key of this method and axiom in `CLAIM_GRID`."""
        return f"{self.rule}-{self.axiom}"

    @property
    def demo_settings(self) -> Mapping[str, object]:
        """`settings`, or the axiom's default change if there are none."""
        return self.settings or _DEFAULT_DEMO_SETTINGS.get(self.axiom, {})


def _make_fixed_count_claim(rule: str) -> Claim:
    return Claim(
        rule=rule,
        axiom="richness",
        holds=False,
        statement="The number of clusters is fixed in advance, so no distances give any other.",
        evidence="Paint two clusters where k is 3.",
        settings={"groups": "11221122", "clusters": 3},
    )


_GRID_CLAIMS = [
    Claim(
        rule="count",
        axiom="scale",
        holds=True,
        statement="For every k and all distances, scaling changes nothing, if ties are broken in a"
        " fixed order.",
        evidence="The method reads only the order of the distances, and scaling keeps that order.",
    ),
    _make_fixed_count_claim("count"),
    Claim(
        rule="count",
        axiom="consistency",
        holds=True,
        statement="For every k and all distances, no consistent change alters the clusters, if ties"
        " are broken in a fixed order.",
        evidence="The links that built the clusters came before every between-cluster pair. They"
        " only get shorter, and those pairs only longer.",
    ),
    Claim(
        rule="distance",
        axiom="scale",
        holds=False,
        statement="A fixed threshold has a unit, so metres and miles give different clusters.",
        evidence="Double three small clusters, and every link exceeds the threshold.",
        preset_name="far_cluster_breaks_consistency",
        settings={"reach": 0.15, "factor": 2},
    ),
    Claim(
        rule="distance",
        axiom="richness",
        holds=True,
        statement="For every threshold r > 0, each partition is the result for some distances.",
        evidence="Use distances of at most r within its clusters, and more than r between them.",
    ),
    Claim(
        rule="distance",
        axiom="consistency",
        holds=True,
        statement="For every threshold r and all distances, no consistent change alters the"
        " clusters.",
        evidence="Each link lies within a cluster, so it stays at most r. Each between-cluster"
        " distance exceeds r, and can only grow.",
    ),
    Claim(
        rule="share",
        axiom="scale",
        holds=True,
        statement="For every relative threshold and all distances, scaling changes nothing.",
        evidence="The threshold grows with the largest distance, by the same factor as all the"
        " others.",
    ),
    Claim(
        rule="share",
        axiom="richness",
        holds=True,
        statement="For every relative threshold α below 1, each partition of three or more points"
        " is the result for some distances.",
        evidence="Use α within its clusters and 1 between them. For a single cluster, set one"
        " distance to 1.",
    ),
    Claim(
        rule="share",
        axiom="consistency",
        holds=False,
        statement="Separating clusters raises the largest distance, and the threshold with it.",
        evidence="Move one cluster away, and the other two merge.",
        preset_name="far_cluster_breaks_consistency",
        settings={"share": 0.25, "moved": 1},
    ),
    Claim(
        rule="kmeans",
        axiom="scale",
        holds=True,
        statement="For every k and all distances, the optimal clusterings are the same after"
        " scaling.",
        evidence="Scaling by c multiplies the inertia of every clustering by c².",
    ),
    _make_fixed_count_claim("kmeans"),
    Claim(
        rule="kmeans",
        axiom="consistency",
        holds=False,
        statement="After a cluster is tightened unevenly, cutting it can give a lower inertia.",
        evidence="Fold a wheel's rim into one point. Both results are optimal: every straight cut"
        " is tried.",
        preset_name="wheel_breaks_consistency",
        settings={"clusters": 2, "moved": 1},
    ),
    Claim(
        rule="range",
        axiom="scale",
        holds=True,
        statement="For all distances, scaling changes neither the range clustering nor whether one"
        " exists.",
        evidence="Each criterion compares a gap with √(2Q) or √β, and both sides grow by the same"
        " factor.",
    ),
    Claim(
        rule="range",
        axiom="richness",
        holds=False,
        statement="It puts at least two points in each cluster, and has a maximum number of"
        " clusters.",
        evidence="Paint one point as a cluster of its own.",
        settings={"groups": "11122223"},
    ),
    Claim(
        rule="range",
        axiom="consistency",
        holds=False,
        statement="A consistent change can open a wide gap within a cluster.",
        evidence="Contract each half of a block of points, and it splits in two.",
        preset_name="clumps_break_consistency",
        settings={"by": "variational", "moved": 1},
    ),
]
# In row-major order: a row for each of `METHOD_TITLES`, and a column for each of `AXIOM_TITLES`.
CLAIM_GRID = {claim.grid_key: claim for claim in _GRID_CLAIMS}

# The keys are the values of the URL parameter `claim`.
WEAKENED_CLAIMS = {
    "evenly": Claim(
        title="Consistency, if clusters keep their shapes",
        rule="range",
        axiom="consistency",
        holds=True,
        statement="If clusters only move apart, or also all shrink by one factor, the range"
        " clustering stays the same.",
        evidence="The gap can only grow and its threshold only fall. Each cluster keeps its shape,"
        " so none starts to split.",
        settings={"tighten": 0.6},
    ),
    "pairs": Claim(
        title="Richness, up to the maximum k and with no point alone",
        rule="range",
        axiom="richness",
        holds=True,
        statement="Each partition with no more clusters than the maximum, and at least two points"
        " in each, is the result for some distances.",
        evidence="Use distances of 1 within its clusters, and more than √(n − k) between them.",
        settings={"groups": "11223344"},
    ),
    "refined": Claim(
        title="Consistency, if clusters may split",
        rule="range",
        axiom="consistency",
        holds=True,
        statement="After any consistent change, the variational range clustering, if one exists,"
        " can split old clusters but never mixes them.",
        evidence="The old clusters are still separated, and of two separated clusterings one always"
        " refines the other.",
        preset_name="clumps_break_consistency",
        settings={"by": "variational", "moved": 1},
        evaluate_trial=evaluate_refinement_consistency,
    ),
    "convergent": Claim(
        title="Convergent consistency, as published",
        rule="range",
        axiom="consistency",
        holds=False,
        statement="Theorem 2 lets longer distances shrink by a larger fraction than shorter ones."
        " That can still split a cluster.",
        evidence="Twist a rectangle until its diagonals are its shortest distances.",
        preset_name="twist_splits_a_rectangle",
        settings={"by": "variational", "moved": 1},
        evaluate_trial=evaluate_convergent_consistency,
    ),
    "ordered": Claim(
        title="Convergent consistency, with the order kept",
        rule="range",
        axiom="consistency",
        holds=True,
        statement="If the distances obey the triangle inequality, a convergent change that keeps"
        " their order, and their ties, keeps the variational range clustering.",
        evidence="Any split that is wide afterwards was at least as wide before, relative to the"
        " distances within its parts.",
        settings={"by": "variational", "tighten": 0.6},
    ),
    "residual": Claim(
        title="The same, for the residual criterion",
        rule="range",
        axiom="consistency",
        holds=False,
        statement="Theorem 8 also keeps the smallest distance. A cluster can still split, even with"
        " the order kept.",
        evidence="Even out two triangles: the residual criterion discounts their sides, and the gap"
        " is then wide.",
        preset_name="triangles_split_a_cluster",
        settings={"by": "residual", "moved": 1},
        evaluate_trial=evaluate_convergent_consistency,
    ),
}
