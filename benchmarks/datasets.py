"""Synthetic inputs that several benchmarks share."""

import numpy as np
from sklearn.datasets import make_moons

import wgk

# The criterion and the margin that define each degree of separation.
_SEPARATIONS = {
    "separated": ("variational", 0.2),
    "close": ("dual", 0.2),
    "touching": ("equal_ball", 0.0),
    "overlapping": ("equal_ball", -0.7),
}


def make_labelled_points(n, k=3, dim=2, kind="separated"):
    """Return shuffled points of shape (n, dim) and labels of shape (n,)."""
    if kind == "moons":
        return make_moons(n, noise=0.05, random_state=0)
    criterion, margin = _SEPARATIONS[kind]
    clustering = wgk.make_clusters([n // k] * k, dim, criterion, margin, 1, shapes="gaussian")
    permutation = np.random.default_rng(0).permutation(clustering.n)
    return clustering.points[permutation], clustering.labels[permutation]


def make_high_dimensional_points(n, k=200, dim=1000):
    """Return the points and labels of k Gaussian clusters with Gaussian centroids."""
    rng = np.random.default_rng(0)
    labels = np.arange(n) % k
    return rng.normal(size=(k, dim))[labels] + rng.normal(size=(n, dim)), labels
