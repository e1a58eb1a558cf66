"""The displayed form of a clustering: at most three dimensions, and a sample if it is large."""

import numpy as np
from scipy.linalg import orthogonal_procrustes

from wgk.core.clustering import Clustering
from wgk.core.embedding import compute_mds_projection, compute_projection_axes
from wgk.core.formatting import format_percent
from wgk.core.validation import FloatArray, IntArray

MAX_DISPLAYED_POINTS = 3000
_MIN_SAMPLES_PER_CLUSTER = 20  # Keeps small clusters visible in a sample.

# Overlapping points are spread out if there are at least _MIN_SPREAD_POINTS points, and on
# average more than _MAX_MEAN_OVERLAP share a grid cell. Lengths are fractions of the extent.
_MIN_SPREAD_POINTS = 16
_MAX_MEAN_OVERLAP = 5
_OVERLAP_CELL_SIZE = 0.004
_SPREAD_DISC_RADIUS = 0.06
_FULL_DISC_POINT_COUNT = 20  # Fewer points fill only the middle of their disc.
_GOLDEN_ANGLE = 2.39996


class Projection:
    """The points of a clustering in 2D or 3D display coordinates.

    Parameters
    ----------
    clustering : Clustering
    max_points : int
        Above this many points, a stratified sample is displayed. Distance data is never sampled.
    align_to : Projection, optional
        A projection of the same rows. An inexact projection is rotated to resemble it.
    color_offset : int
        Added to cluster indices to choose colors, so that a cluster shown alone keeps its color.
    axes : ndarray of shape (n_features, dim), optional
        Orthonormal axes that replace the principal ones, so that related scenes share a view.

    Attributes
    ----------
    rows : ndarray of shape (n_displayed,)
        The indices of the displayed points.
    codes : ndarray of shape (n_displayed,)
        Their cluster indices.
    points : ndarray of shape (n_displayed, dim)
        Their display coordinates.
    dim : {2, 3}
    is_exact : bool
        Whether displayed distances equal the true ones.
    axes : ndarray of shape (n_features, dim)
    origin : ndarray of shape (dim,)
    note : str
        Tells the viewer how the display differs from the data. Empty if it does not.
    """

    def __init__(
        self,
        clustering: Clustering,
        max_points: int = MAX_DISPLAYED_POINTS,
        align_to: Projection | None = None,
        color_offset: int = 0,
        axes: FloatArray | None = None,
    ) -> None:
        self.clustering = clustering
        self.color_offset = color_offset
        self.rows = _sample_rows(clustering, max_points)
        self.codes: IntArray = clustering.codes[self.rows]
        self.is_exact = clustering.dim is not None and clustering.dim <= 3
        self.dim = 3 if clustering.dim == 3 else 2
        if axes is None or self.is_exact or clustering.dim is None:
            self.axes, variance_ratio = compute_projection_axes(clustering)
        else:
            self.axes = axes
            variance_ratio = _compute_variance_ratio(clustering.coordinates, axes)
        self.origin: FloatArray = np.zeros(self.dim)
        spread_points = None
        if clustering.dim is None:
            mds_points, variance_ratio = compute_mds_projection(clustering)
            spread_points = _spread_overlapping_points(mds_points, clustering.codes)
            self.points: FloatArray = mds_points if spread_points is None else spread_points
        else:
            self.points = self.project(clustering.coordinates[self.rows])
        if align_to is not None and not self.is_exact:
            self._align_to(align_to)
        self.note = self._format_note(variance_ratio, is_spread=spread_points is not None)

    @property
    def centroids(self) -> FloatArray:
        """The centroids in display coordinates, of shape (k, dim)."""
        clustering = self.clustering
        if clustering.dim is not None:
            return self.project(clustering.centroids)
        return np.array(
            [self.get_cluster_points(code).mean(axis=0) for code in range(clustering.k)]
        )

    def project(self, points: FloatArray) -> FloatArray:
        """Map points of shape (..., n_features) to display coordinates of shape (..., dim)."""
        return points @ self.axes + self.origin

    def get_cluster_points(self, code: int) -> FloatArray:
        """Return the displayed points of the cluster with index `code`."""
        return self.points[self.codes == code]

    def get_positions(self, rows: IntArray) -> FloatArray:
        """Return the display coordinates of `rows`, whether or not they are in the sample."""
        if self.clustering.dim is None:
            return self.points[rows]
        return self.project(self.clustering.coordinates[rows])

    def _align_to(self, target: Projection) -> None:
        """Rotate, reflect and translate the points to fit those of `target` in least squares."""
        if target.points.shape != self.points.shape:
            return
        target_mean = target.points.mean(axis=0)
        centered_points = self.points - self.points.mean(axis=0)
        rotation = orthogonal_procrustes(centered_points, target.points - target_mean)[0]
        rotated_points = self.points @ rotation
        self.axes = self.axes @ rotation
        self.origin = target_mean - rotated_points.mean(axis=0)
        self.points = rotated_points + self.origin

    def _format_note(self, variance_ratio: float, *, is_spread: bool) -> str:
        clustering = self.clustering
        sentences = []
        if not self.is_exact:
            source = "the distances" if clustering.dim is None else f"{clustering.dim} dimensions"
            percentage = format_percent(round(min(variance_ratio, 1), 9))
            sentences.append(f"A projection of {source}, showing {percentage} of the variance.")
        if is_spread:
            sentences.append("Overlapping points are spread out.")
        if len(self.rows) < clustering.n:
            sentences.append(f"A sample: {len(self.rows):,} of {clustering.n:,} points.")
        return " ".join([*sentences, "Verdicts use all the data."]) if sentences else ""


def _compute_variance_ratio(points: FloatArray, axes: FloatArray) -> float:
    """Return the fraction of the variance of `points` that lies along the orthonormal `axes`."""
    total_variance = points.var(axis=0).sum()
    return float((points @ axes).var(axis=0).sum() / total_variance) if total_variance else 1.0


def _spread_overlapping_points(points: FloatArray, codes: IntArray) -> FloatArray | None:
    """Lay out each cluster's coincident points as a small disc.

    `points` has shape (n, 2). Returns None unless nearly all points share a few positions.
    """
    extent = float(np.ptp(points, axis=0).max())
    if not extent or len(points) < _MIN_SPREAD_POINTS:
        return None
    grid_points = (points / (_OVERLAP_CELL_SIZE * extent)).round()
    cell_indices = np.unique(grid_points, axis=0, return_inverse=True)[1].ravel()
    if cell_indices.max() >= len(points) / _MAX_MEAN_OVERLAP:
        return None
    positions = points[:, 0] + 1j * points[:, 1]
    disc_radius = _SPREAD_DISC_RADIUS * extent
    disc_centers: list[complex] = []
    for cell_index, code in np.unique(np.column_stack([cell_indices, codes]), axis=0):
        rows = np.flatnonzero((cell_indices == cell_index) & (codes == code))
        center = positions[rows].mean()
        while any(abs(center - other_center) < 2.4 * disc_radius for other_center in disc_centers):
            center += 0.5j * disc_radius
        disc_centers.append(center)
        # Fermat's spiral fills a disc evenly.
        ranks = np.arange(len(rows))
        spiral_radii = np.sqrt(ranks / max(len(rows), _FULL_DISC_POINT_COUNT))
        positions[rows] = center + disc_radius * (spiral_radii * np.exp(1j * _GOLDEN_ANGLE * ranks))
    return np.column_stack([positions.real, positions.imag])


def _sample_rows(clustering: Clustering, max_points: int) -> IntArray:
    """Return the sorted indices of a deterministic stratified sample of about `max_points` rows."""
    if clustering.n <= max_points or clustering.dim is None:
        return np.arange(clustering.n)
    min_count = min(_MIN_SAMPLES_PER_CLUSTER, 1 + max_points // clustering.k)
    proportional_counts = clustering.sizes * max_points // clustering.n
    counts = np.minimum(clustering.sizes, np.maximum(proportional_counts, min_count))
    rng = np.random.default_rng(0)
    samples = [
        rng.choice(rows, count, replace=False)
        for rows, count in zip(clustering.member_indices, counts, strict=True)
    ]
    return np.sort(np.concatenate(samples))
