"""How far a clustering is from satisfying each criterion that proves optimality."""

from wgk.certification.criteria import OPTIMALITY_CRITERIA
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.transforms.push import spread_needed


def compute_required_spreads(clustering: Clustering) -> dict[str, float]:
    """Return, by criterion name, the factor by which the clusters must move apart for it to hold.

    The factor scales the centroid distances or, for a distance matrix, the gap. A criterion that
    does not apply, or that no factor can satisfy, is omitted.
    """
    factors = {}
    for name, criterion in OPTIMALITY_CRITERIA.items():
        if criterion.explain_inapplicability(clustering):
            continue
        try:
            if clustering.distances is None:
                factors[name] = spread_needed(clustering, name)
            elif clustering.gap > 0:
                factors[name] = (criterion(clustering).threshold or 0) / clustering.gap
        except InputError:  # Two centroids coincide, or a size limit is exceeded.
            continue
    return factors
