"""Exact optima by slow reference algorithms that share no code with wgk."""

from fractions import Fraction
from functools import cache
from itertools import combinations, product

import numpy as np


def solve_by_subset_enumeration(squared_distances, k):
    """Return the optimal inertia of up to about 10 points, from the inertia of every subset."""
    n = len(squared_distances)
    subsets = np.arange(2**n)
    memberships = ((subsets[:, None] >> np.arange(n)) & 1).astype(float)
    pair_sums = ((memberships @ squared_distances) * memberships).sum(axis=1)
    inertias = pair_sums / (2 * np.maximum(memberships.sum(axis=1), 1))
    inertias[0] = np.inf
    first, second = np.nonzero(subsets[:, None] & subsets == 0)
    optima = inertias
    for _ in range(k - 1):
        previous_optima = optima
        optima = np.full(len(subsets), np.inf)
        np.minimum.at(optima, first | second, previous_optima[first] + inertias[second])
    return optima[-1]


def solve_one_dimensional(values, k):
    """Return the optimal inertia over all splits of the sorted values, in exact arithmetic."""
    sorted_values = [Fraction(value) for value in sorted(values)]
    sums = np.cumsum([Fraction(0), *sorted_values])
    square_sums = np.cumsum([Fraction(0), *(value**2 for value in sorted_values)])

    @cache
    def compute_inertia(start, end):
        total = sums[end] - sums[start]
        return square_sums[end] - square_sums[start] - total**2 / (end - start)

    @cache
    def solve_prefix(end, cluster_count):
        if cluster_count == 1:
            return compute_inertia(0, end)
        return min(
            solve_prefix(split, cluster_count - 1) + compute_inertia(split, end)
            for split in range(cluster_count - 1, end)
        )

    return float(solve_prefix(len(sorted_values), k))


def enumerate_planar_bipartitions(points):
    """Return (inertia, labels) for every split by a line, best first. No 3 may be collinear."""
    unique_masks = set()
    for first, second in combinations(range(len(points)), 2):
        dx, dy = points[second] - points[first]
        x, y = (points - points[first]).T
        mask = dx * y > dy * x
        for sides in product([False, True], repeat=2):
            mask[[first, second]] = sides
            unique_masks.add((mask ^ mask[0]).tobytes())
    masks = [mask for data in unique_masks if (mask := np.frombuffer(data, bool)).any()]
    inertias = [
        sum(len(cluster) * cluster.var(axis=0).sum() for cluster in (points[mask], points[~mask]))
        for mask in masks
    ]
    return [(inertias[index], masks[index]) for index in np.argsort(inertias)]
