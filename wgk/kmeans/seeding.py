"""Methods for choosing the points that serve as initial centroids."""

import numpy as np

from wgk.core.clustering import Clustering
from wgk.core.precision import center_points
from wgk.core.validation import IntArray, Seed, as_generator, check_choice
from wgk.kmeans.plusplus import PlusPlusSampler, draw_unchosen_indices

SEEDING_METHODS = {
    "kmeans++": "k-means++",
    "residual": "res-k-means++",
    "random": "Random seeds",
    "greedy": "scikit-learn's greedy",
}


def draw_seeds(clustering: Clustering, method: str, trial_count: int, rng: Seed = None) -> IntArray:
    """Draw point indices, of shape (trial_count, k). `method` is a key of `SEEDING_METHODS`."""
    check_choice(method, SEEDING_METHODS, "seeding method")
    generator = as_generator(rng)
    if method == "random":
        seeds = np.empty((0, trial_count), dtype=np.intp)
        for _ in range(clustering.k):
            seeds = np.vstack([seeds, draw_unchosen_indices(clustering.n, seeds, generator)])
        return seeds.T
    if method == "greedy":
        from sklearn.cluster import kmeans_plusplus

        centered_points = center_points(clustering.coordinates)
        random_state = np.random.RandomState(generator.integers(2**32))
        return np.array(
            [
                kmeans_plusplus(centered_points, clustering.k, random_state=random_state)[1]
                for _ in range(trial_count)
            ]
        )
    sampler = PlusPlusSampler(clustering, method == "residual", trial_count, generator)
    return sampler.draw_seeds(trial_count)
