"""The data on its principal axes, scaled so that the inertia is about 1 per point."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from wgk.certification.bounds.precision import EPS
from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray

_MAX_CHOLESKY_RANK = (
    40  # Coordinates recovered from a distance matrix; each costs one pass over it.
)


@dataclass(frozen=True, eq=False)
class PcaProjection:
    """Projected points, with bounds on the errors that the projection introduced.

    Attributes
    ----------
    points : array of shape (n, component_count)
        The coordinates, in order of decreasing variance.
    weights : array of shape (n,)
        The weight of each point, which is at least 1.
    inertia_scale : float
        The squared distance in the data that corresponds to 1 in `points`.
    input_norm : float
        A bound on the weighted norm of the intermediate arrays, which scales the rounding error.
    input_dim : int
        The number of columns that were combined into each coordinate.
    max_stretch : float
        A bound on the relative growth of any squared distance, and of any sum of weights.
    distortion : float
        A bound on the growth of any clustering's inertia, in the units of the data.
    """

    points: FloatArray
    weights: FloatArray
    inertia_scale: float
    input_norm: float
    input_dim: int
    max_stretch: float
    distortion: float

    @property
    def effective_dim(self) -> float:
        """The number of axes, where one narrower than half a cluster counts only in proportion."""
        return float(np.minimum(2 * self.points.std(axis=0), 1).sum())

    def convert_bound(self, lower_bound: float, max_aggregate_size: float = 1.0) -> float:
        """Convert a lower bound for `points` into a lower bound for the original data.

        `max_aggregate_size` is the largest number of points that were averaged into one.
        """
        # The square root of the inertia is a norm, so it changes by no more than the points move.
        displacement = (self.input_dim**1.5 + 4 + max_aggregate_size) * EPS * self.input_norm
        root_bound = max(np.sqrt(max(lower_bound, 0)) - displacement, 0)
        shrink_factor = 1 - self.max_stretch - 8 * EPS
        return float(root_bound**2 * self.inertia_scale * shrink_factor - self.distortion)

    def bound_residual_scatter(self, subspace_dim: int) -> float:
        """Return a lower bound on the sum of squares off any affine subspace of this dimension."""
        n = len(self.points)
        centered_points = self.points - self.weights @ self.points / self.weights.sum()
        centered_points *= np.sqrt(self.weights)[:, None]
        eigenvalues = np.linalg.eigvalsh(centered_points.T @ centered_points)
        rounding_error_bound = (
            4 * (n + len(eigenvalues) ** 2 + 2) * EPS * (subspace_dim + 1) * eigenvalues.sum()
        )
        return float(eigenvalues[::-1][subspace_dim:].sum() - rounding_error_bound)


def estimate_projection_work(clustering: Clustering) -> float:
    """Estimate the work of `compute_projection`."""
    n, dim = clustering.n, clustering.dim
    if dim is None:
        # Per matrix entry: 10 for squaring and the error check, and 0.5 for each coordinate.
        return n**2 * (10 + _MAX_CHOLESKY_RANK / 2)
    # Per coordinate: 15 for centring and scaling, plus its part of the SVD or of the matrix
    # products. The cubic term is the eigendecomposition.
    factorization_work = n / 2 if n < dim else dim / 10
    return n * dim * (15 + factorization_work) + min(n, dim) ** 3 / 4


def compute_projection(clustering: Clustering) -> PcaProjection:
    """Project the data onto its principal axes. A distance matrix is first embedded as points."""
    n = clustering.n
    if clustering.distances is None:
        points = clustering.coordinates
        distortion = 0.0
    else:
        points, distortion = _embed_by_pivoted_cholesky(clustering.distances**2)

    weights = clustering.weights
    inertia_scale = clustering.cost / float(weights.sum())
    centered_points = _compress_large_gaps(
        points, 3 * np.sqrt(clustering.cost), int(weights.argmax())
    )
    centered_points /= np.sqrt(inertia_scale)
    input_norm = 2 * float(
        np.sqrt(np.einsum("ij,ij->i", centered_points, centered_points) @ weights)
    )
    centered_points -= weights @ centered_points / weights.sum()

    if n < centered_points.shape[1]:
        _, singular_values, right_vectors = np.linalg.svd(centered_points, full_matrices=False)
        eigenvalues = singular_values[::-1] ** 2
        axes = right_vectors[::-1].T
    else:
        eigenvalues, axes = np.linalg.eigh(centered_points.T @ centered_points)
    # Dropping an axis can only lower the inertia, so axes with negligible variance are dropped.
    is_negligible = eigenvalues.cumsum()[:-1] < min(1e-12 * n, 1e-13 * eigenvalues[-1])
    axes = axes[:, np.count_nonzero(is_negligible) :][:, ::-1]
    orthogonality_error = np.linalg.norm(axes.T @ axes - np.eye(axes.shape[1])) + axes.size * EPS
    weight_error = n * EPS if clustering.is_weighted and (weights % 1).any() else 0.0
    return PcaProjection(
        points=centered_points @ axes,
        weights=weights,
        inertia_scale=inertia_scale,
        input_norm=input_norm,
        input_dim=len(axes),
        max_stretch=float(orthogonality_error + weight_error),
        distortion=distortion,
    )


def _compress_large_gaps(points: FloatArray, gap_width: float, origin_index: int) -> FloatArray:
    """Translate points of shape (n, dim) to the origin, and narrow huge gaps to `gap_width`.

    This raises no inertia, and lowers none that matters, because no good cluster spans such a gap.
    Without it, one outlier would dominate the rounding error of all the other points.
    """
    shifted_points = points - points[origin_index]
    for axis in np.flatnonzero(np.abs(shifted_points).max(axis=0) > 100 * gap_width):
        order = np.argsort(points[:, axis])
        gap_indices = np.flatnonzero(np.diff(points[order, axis]) > 2 * gap_width) + 1
        group_start = 0.0
        for group in np.split(order, gap_indices):
            shifted_points[group, axis] = points[group, axis] - points[group[0], axis] + group_start
            group_start = shifted_points[group[-1], axis] + gap_width
    return shifted_points


def _embed_by_pivoted_cholesky(squared_distances: FloatArray) -> tuple[FloatArray, float]:
    """Return points of shape (n, rank), and a bound on how much they overstate any inertia."""
    n = len(squared_distances)
    squared_norms = squared_distances[squared_distances.sum(axis=1).argmin()]
    points = np.zeros((n, 0))
    residuals = squared_norms.copy()
    for _ in range(_MAX_CHOLESKY_RANK):
        pivot = residuals.argmax()
        if residuals[pivot] <= max(-8 * residuals.min(), 64 * EPS * squared_norms.max()):
            break  # The residual is rounding noise, or is not Euclidean.
        gram_column = (squared_norms + squared_norms[pivot] - squared_distances[pivot]) / 2
        new_column = (gram_column - points @ points[pivot]) / np.sqrt(residuals[pivot])
        points = np.column_stack([points, new_column])
        residuals -= points[:, -1] ** 2
    if not points.size:
        points = np.zeros((n, 1))
    # The inertia is half the sum, over the points, of a mean of squared distances from each.
    rounding_factor = 1 + (points.shape[1] + 4) * EPS
    overstatement = cdist(points, points, "sqeuclidean") * rounding_factor - squared_distances
    return points, float(overstatement.max(axis=1).sum() / 2)
