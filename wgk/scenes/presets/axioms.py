"""The counter-examples of the Axioms page, before their change, as presets."""

from functools import partial

from wgk.analysis.axioms.counterexamples import COUNTEREXAMPLES
from wgk.core.clustering import Clustering
from wgk.scenes.presets.base import Preset

_TITLES_AND_DESCRIPTIONS = {
    "wheel_breaks_consistency": (
        "A wheel and a far point",
        "A rim of 40 points round a hub of 40. On Axioms, folding the rim makes k-means split it.",
    ),
    "far_cluster_breaks_consistency": (
        "Three small clusters",
        "On Axioms, moving one away makes a kind of single linkage merge the other two.",
    ),
    "clumps_break_consistency": (
        "A block that can clump",
        "On Axioms, its distances only shrink, and the range clustering splits it in two.",
    ),
    "twist_splits_a_rectangle": (
        "A rectangle to twist",
        "On Axioms, a convergent change splits it, contrary to the paper's Theorem 2.",
    ),
    "triangles_split_a_cluster": (
        "Two uneven triangles",
        "On Axioms, evening them out splits their cluster, contrary to the paper's Theorem 8.",
    ),
}


def _get_initial_clustering(name: str) -> Clustering:
    return COUNTEREXAMPLES[name].before


PRESETS = {
    name: Preset(
        title,
        description,
        partial(_get_initial_clustering, name),
        "Counter-examples to Kleinberg's axioms",
    )
    for name, (title, description) in _TITLES_AND_DESCRIPTIONS.items()
}
