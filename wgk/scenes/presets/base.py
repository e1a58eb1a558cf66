"""The `Preset` record, and helpers that build the clusterings of presets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray


@dataclass(frozen=True)
class Preset:
    """A built-in scene.

    Attributes
    ----------
    title, description : str
    build : callable
        Returns the clustering. Links store only the preset's name, so the result must never change.
    group : str
        The heading under which the Scenes menu lists the preset.
    """

    title: str
    description: str
    build: Callable[[], Clustering]
    group: str = "Real data"


def stack_clusters(*clusters: FloatArray) -> Clustering:
    """Build a clustering from one array of shape (size, dim) per cluster, labelled 0, 1, …"""
    sizes = [len(cluster) for cluster in clusters]
    return Clustering(np.vstack(clusters), np.repeat(np.arange(len(clusters)), sizes))


def build_block_clustering(
    block_sizes: Sequence[int],
    block_distances: Sequence[Sequence[float]],
    block_labels: Sequence[int],
) -> Clustering:
    """Build a clustering whose distance matrix is constant on blocks of points.

    Parameters
    ----------
    block_sizes : sequence of int, of length m
    block_distances : array-like of shape (m, m)
        The distance between any two different points of each pair of blocks.
    block_labels : sequence of int, of length m
        The cluster of each block.
    """
    block_indices = np.repeat(np.arange(len(block_sizes)), block_sizes)
    distances = np.array(block_distances, dtype=float)[np.ix_(block_indices, block_indices)]
    np.fill_diagonal(distances, 0)
    return Clustering.from_distances(distances, np.array(block_labels)[block_indices])
