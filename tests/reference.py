"""Slow, direct implementations of the definitions, which share no code with wgk."""

from itertools import combinations, permutations, product
from math import inf, sqrt

import numpy as np
from hypothesis import strategies as st


def compute_distances(points):
    points = np.asarray(points, dtype=float)
    return np.sqrt(((points[:, None] - points) ** 2).sum(axis=2))


def group_indices(labels):
    """Return the point indices of each cluster, in order of the sorted labels."""
    return [np.flatnonzero(np.asarray(labels) == label) for label in sorted(set(labels))]


def to_partition(labels):
    """Return the clusters as a set of sets of indices, which is independent of the label values."""
    return {frozenset(rows.tolist()) for rows in group_indices(labels)}


def compute_inertia(distances, labels):
    return sum(
        (distances[np.ix_(rows, rows)] ** 2).sum() / (2 * len(rows))
        for rows in group_indices(labels)
    )


def compute_gap(distances, labels):
    pairs = combinations(range(len(distances)), 2)
    return min((distances[i, j] for i, j in pairs if labels[i] != labels[j]), default=inf)


def compute_sigma(distances):
    return min(distances[pair] for pair in combinations(range(len(distances)), 2))


def enumerate_partitions(n, k):
    """Return one labelling for every partition of n points into exactly k clusters."""
    labellings = [[0]]
    for _ in range(n - 1):
        labellings = [
            [*labels, next_label]
            for labels in labellings
            for next_label in range(min(max(labels) + 2, k))
        ]
    return [labels for labels in labellings if max(labels) == k - 1]


def compute_optimal_inertia(distances, k):
    labellings = enumerate_partitions(len(distances), k)
    return min(compute_inertia(distances, labels) for labels in labellings)


def compute_gap_terms(distances, labels, criterion):
    """Return the value and threshold of the variational or residual criterion."""
    n = len(distances)
    k = len(set(labels))
    sigma = compute_sigma(distances) if criterion == "residual" else 0
    squared_threshold = 2 * compute_inertia(distances, labels) - (n - k - 1) * sigma**2
    return compute_gap(distances, labels), sqrt(max(squared_threshold, 0))


def compute_criterion_terms(points, labels, criterion):
    """Return the value and threshold of any criterion."""
    points = np.asarray(points, dtype=float)
    if criterion in ("variational", "residual"):
        return compute_gap_terms(compute_distances(points), labels, criterion)
    clusters = [points[rows] for rows in group_indices(labels)]
    centroids = [cluster.mean(axis=0) for cluster in clusters]
    pairs = list(permutations(range(len(clusters)), 2))
    if criterion == "dual":
        return compute_dual_terms(clusters, centroids, pairs)
    if criterion == "stable":
        point_distances = [
            (np.linalg.norm(point - centroids[b]), np.linalg.norm(point - centroids[a]))
            for a, b in pairs
            for point in clusters[a]
        ]
        return min(other / own if own else inf for other, own in point_distances), 1
    sizes = [len(cluster) for cluster in clusters]
    radii = [
        np.linalg.norm(cluster - centroid, axis=1).max()
        for cluster, centroid in zip(clusters, centroids, strict=True)
    ]
    compute_threshold = {
        "perfect_ball": lambda a, b: 4 * max(radii),
        "nice_ball": lambda a, b: 4 * max(radii[a], radii[b]),
        "equal_ball": lambda a, b: 2 * max(radii[a], radii[b]),
        "two_cluster": lambda a, b: radii[b] * (1 + sqrt(2 + sizes[b] / sizes[a])),
    }[criterion]
    pair_terms = [
        (np.linalg.norm(centroids[a] - centroids[b]), compute_threshold(a, b)) for a, b in pairs
    ]
    return min(pair_terms, key=lambda terms: terms[0] / terms[1] if terms[1] else inf)


def compute_dual_terms(clusters, centroids, pairs):
    """Return z and the largest eigenvalue of P B P + 2 Y Yᵀ, in the notation of the formula."""
    n = [len(cluster) for cluster in clusters]
    g = {
        (a, b): ((clusters[a] - centroids[b]) ** 2).sum(axis=1)
        - ((clusters[a] - centroids[a]) ** 2).sum(axis=1)
        for a, b in pairs
    }
    z = min(2 * n[a] * n[b] / (n[a] + n[b]) * g[a, b].min() for a, b in pairs)
    u = {(a, b): n[b] * g[a, b] - z * (n[a] + n[b]) / (2 * n[a]) for a, b in pairs}
    codes = np.repeat(range(len(n)), n)
    B = np.zeros((sum(n), sum(n)))
    for a, b in pairs:
        if u[a, b].sum() > 1e-9:
            B[np.ix_(codes == a, codes == b)] = np.outer(u[a, b], u[b, a]) / u[a, b].sum()
    Y = np.concatenate(clusters) - np.array(centroids)[codes]
    P = np.eye(sum(n)) - (codes[:, None] == codes) / np.array(n)[codes]
    return z, np.linalg.eigvalsh(P @ B @ P + 2 * Y @ Y.T)[-1]


def is_separable(distances, labels, criterion):
    if min(map(len, group_indices(labels))) < 2:
        return False
    value, threshold = compute_gap_terms(distances, labels, criterion)
    return value > threshold * (1 + 1e-9)


def find_range_clustering(distances, k_max, criterion):
    """Return the labels of the range clustering, or None if none exists."""

    def can_split(rows, max_clusters):
        cluster_distances = distances[np.ix_(rows, rows)]
        return any(
            is_separable(cluster_distances, labels, criterion)
            for k in range(2, min(max_clusters, len(rows) // 2) + 1)
            for labels in enumerate_partitions(len(rows), k)
        )

    for k in range(k_max, 0, -1):
        for labels in enumerate_partitions(len(distances), k):
            if k > 1 and not is_separable(distances, labels, criterion):
                continue
            if not any(can_split(rows, k_max - k + 1) for rows in group_indices(labels)):
                return labels
    return None


def compute_seeding_probability(distances, labels, sigma=0.0):
    """Return the probability that k-means++ draws one seed from each cluster."""
    total_probability = 0.0
    for clusters in permutations(group_indices(labels)):
        for seed_indices in product(*clusters):
            probability = 1 / len(distances)
            for seed_count in range(1, len(seed_indices)):
                min_distances = distances[list(seed_indices[:seed_count])].min(axis=0)
                weights = np.maximum(min_distances**2 - sigma**2, 0)
                probability *= weights[seed_indices[seed_count]] / weights.sum()
            total_probability += probability
    return total_probability


def make_blobs(seed, sizes, dim=2, spacing=4.0):
    """Return shuffled (points, labels). `spacing` is the standard deviation of the blob means."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(range(len(sizes)), sizes))
    deviations = rng.uniform(0.2, 1.0, (len(sizes), dim))
    means = rng.normal(size=(len(sizes), dim)) * spacing
    return means[labels] + deviations[labels] * rng.normal(size=(len(labels), dim)), labels


seeds = st.integers(0, 2**32 - 1)


def labelled_points(min_size=2, max_size=8, max_clusters=4, dims=(1, 2, 3, 6)):
    """Return a Hypothesis strategy for (points, labels), from overlapping to well separated."""
    sizes = st.lists(st.integers(min_size, max_size), min_size=2, max_size=max_clusters)
    spacings = st.sampled_from([0.5, 3, 10, 40])
    return st.builds(make_blobs, seeds, sizes, st.sampled_from(dims), spacings)
