"""The pricing objective on a grid in the plane, for drawing the Lagrangian bound."""

from typing import NamedTuple

import numpy as np

from wgk.certification.answer import Answer
from wgk.certification.bounds.lagrangian.aggregation import aggregate_points, disaggregate_duals
from wgk.certification.bounds.lagrangian.bound import run_lagrangian_bound
from wgk.certification.bounds.lagrangian.master_problem import evaluate_pricing_objective
from wgk.certification.bounds.projection import compute_projection, estimate_projection_work
from wgk.certification.bounds.state import SolverState
from wgk.core.validation import FloatArray

_GRID_SIZE = 130  # Evenly spaced lines along each axis.
_MAX_AGGREGATES = 3000  # Limits the work, which is aggregates × grid nodes.
_MAX_REFINED_CENTROIDS = 12  # Each adds 13 lines along each axis.
_REFINEMENT_OFFSETS = np.linspace(-3, 3, 13)  # In root-mean-square distances to a centroid.


class ObjectiveGrid(NamedTuple):
    """Grid coordinates, and the objective of shape (len(y), len(x)) divided by its maximum."""

    x: FloatArray
    y: FloatArray
    values: FloatArray


def ensure_duals(answer: Answer, effort: float) -> Answer:
    """Return `answer`, with its bound replaced by the Lagrangian bound if it has no duals.

    The new bound may be lower than the original one, and has no duals if `effort` is too small.
    """
    best = answer.best
    if answer.prices is not None or best.k == 1 or best.cost == 0:
        return answer
    state = SolverState(Answer(answer.clustering, best), effort)
    state.charge_work(estimate_projection_work(best))
    run_lagrangian_bound(state, compute_projection(best), state.remaining_work)
    return state.to_answer()


def compute_objective_grid(answer: Answer, duals: FloatArray) -> ObjectiveGrid:
    """Evaluate the pricing objective of `duals`, of shape (n,), for two-dimensional points.

    The grid passes through the centroids, and extends to where the objective is 0.
    """
    best = answer.best
    length_scale = np.sqrt(best.cost / best.n)
    origin = best.centroids[0]
    points = (best.coordinates - origin) / length_scale
    aggregates = aggregate_points(points, np.ones(best.n), _MAX_AGGREGATES)
    distances_to_means = disaggregate_duals(aggregates, np.zeros(len(aggregates)), points)
    reduced_duals = duals / length_scale**2 - distances_to_means
    aggregate_duals = np.bincount(aggregates.assignments, reduced_duals) / aggregates.weights

    active_radii = np.sqrt(np.maximum(aggregate_duals, 0))[:, None] * 1.05
    low = (aggregates.means - active_radii).min(axis=0)
    high = (aggregates.means + active_radii).max(axis=0)
    # Distant clusters leave most of an even grid empty, so it is refined around the centroids.
    centroids = (best.centroids[:_MAX_REFINED_CENTROIDS] - origin) / length_scale
    refinements = centroids[:, None] + _REFINEMENT_OFFSETS[:, None]
    x, y = (
        np.union1d(np.linspace(low[axis], high[axis], _GRID_SIZE), refinements[:, :, axis])
        for axis in (0, 1)
    )
    grid_nodes = np.column_stack([np.tile(x, len(y)), y.repeat(len(x))])
    values = evaluate_pricing_objective(
        aggregates.means, aggregates.weights, aggregate_duals, grid_nodes
    ).reshape(len(y), len(x))
    return ObjectiveGrid(
        x * length_scale + origin[0], y * length_scale + origin[1], values / values.max()
    )
