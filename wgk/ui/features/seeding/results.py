"""The seeding results of the scene on screen, each cached until the scene changes.

`method` is "kmeans++" or "residual". `get_seeding_rates` accepts any key of `SEEDING_METHODS`.
"""

from functools import partial

from wgk.analysis.seeding import (
    Rate,
    SeedingBoundStatus,
    estimate_hit_rate,
    exact_success,
    get_seeding_bound_status,
    seeding_floor,
)
from wgk.analysis.seeding_methods import (
    GapCurve,
    SeedingRates,
    choose_run_count,
    compute_gap_curve,
    simulate_runs,
)
from wgk.kmeans.seeding import SEEDING_METHODS
from wgk.ui.state import store
from wgk.ui.widgets.text import compute_with_progress


def get_bound_status(method: str) -> SeedingBoundStatus:
    """Return the seeding bound, and whether it applies."""
    return store.get_cached(
        ("bound status", method),
        lambda: get_seeding_bound_status(store.get_report(), method == "residual"),
    )


def get_proven_lower_bound(method: str) -> float | None:
    """Return `seeding_floor`, or None for res-k-means++, for which it is not proven."""
    if method == "residual":
        return None
    clustering = store.get_scene().clustering
    return store.get_cached("seeding lower bound", partial(seeding_floor, clustering))


def get_exact_probability(method: str) -> float | None:
    """Return the exact seeding probability, or None if the scene is too large."""
    compute = partial(exact_success, store.get_scene().clustering, method == "residual")
    return store.get_cached(("exact seeding probability", method), compute)


def get_hit_rate(method: str) -> Rate:
    """Return the simulated seeding probability."""
    compute = partial(estimate_hit_rate, store.get_scene().clustering, method == "residual")
    return compute_with_progress(("hit rate", method), "Simulating", compute)


def get_seeding_rates(method: str) -> SeedingRates:
    """Return the results of full k-means runs."""
    clustering = store.get_scene().clustering
    return compute_with_progress(
        ("seeding rates", method),
        f"Running k-means from {SEEDING_METHODS[method]}",
        lambda progress: simulate_runs(
            clustering, method, choose_run_count(clustering), rng=0, progress=progress
        ),
    )


def get_gap_curve(method: str) -> GapCurve:
    """Return the seeding probability as a function of the gap."""
    compute = partial(compute_gap_curve, store.get_scene().clustering, method == "residual")
    return compute_with_progress(("gap curve", method), "Spreading the clusters", compute)
