"""The rigorous Lagrangian bound of given duals, and its submission as a certificate."""

import math
from typing import NamedTuple

import numpy as np

from wgk.certification.answer import LowerBound
from wgk.certification.bounds.lagrangian.aggregation import Aggregates, disaggregate_duals
from wgk.certification.bounds.precision import EPS
from wgk.certification.bounds.projection import PcaProjection
from wgk.certification.bounds.state import SolverState
from wgk.core.validation import FloatArray

LAGRANGIAN_KEY = "prices"


class CertifiedDuals(NamedTuple):
    """Duals on the finest level, with their rigorous results in the units of the projection."""

    duals: FloatArray
    max_objective: float
    lower_bound: float


def compute_dual_sum(aggregates: Aggregates, duals: FloatArray) -> float:
    """Return a lower bound on the weighted sum of the disaggregated `duals`."""
    scatter = aggregates.scatter * (1 - len(aggregates.assignments) * EPS)
    terms = duals * aggregates.weights
    return math.fsum(terms) + scatter - 4 * EPS * (float(np.abs(terms).sum()) + scatter)


def submit_bound(
    state: SolverState, projection: PcaProjection, aggregates: Aggregates, certified: CertifiedDuals
) -> bool:
    """Submit the bound in the units of the data, and return whether it is an improvement."""
    max_aggregate_size = np.bincount(aggregates.assignments).max() if aggregates.scatter else 1
    value = projection.convert_bound(certified.lower_bound, float(max_aggregate_size))
    if value <= state.bound.value:
        return False
    state.charge_work(projection.points.size * 10)  # One pass over the coordinates.
    point_duals = disaggregate_duals(aggregates, certified.duals, projection.points)
    evidence = {
        "prices": point_duals * projection.inertia_scale,
        "most_taken": certified.max_objective * projection.inertia_scale,
    }
    state.update_bound(LowerBound(value, LAGRANGIAN_KEY, evidence))
    return True
