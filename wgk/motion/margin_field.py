"""A criterion's margin as a function of one cluster's position, evaluated in batches."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from wgk.certification.criteria import CRITERIA
from wgk.certification.dual_certificate import compute_dual_terms_batch
from wgk.core.assignment import compute_assignment_margins
from wgk.core.clustering import Clustering
from wgk.core.validation import FloatArray
from wgk.motion.constraints import compute_required_distances
from wgk.motion.poses import isolate_cluster, translate_cluster

# Array elements per block of offsets, which bounds temporary arrays at 3.2 MB each.
_BLOCK_ELEMENTS = 400_000

# Size limits within which a map of thousands of offsets is fast enough for interactive use. Beyond
# a limit, the criteria concerned are evaluated one offset at a time.
# Pairs of hull vertices in the k-d tree of the gap criteria, times max(dim - 2, 1).
_MAX_VERTEX_PAIRS = 60_000
# Multiplications per offset to project the hull vertices onto the centroid offsets.
_MAX_PROJECTION_WORK = 400_000
# Order of the dual certificate's reduced eigenvalue problem, which is solved at each offset.
_MAX_DUAL_ORDER = 48

# Margins are clipped to this range, so that interpolation never meets an infinite value.
_MARGIN_RANGE = (-1, 10)


class MarginField:
    """Evaluate criteria at many offsets of one cluster, with the other clusters fixed.

    The field is positive where a criterion holds and is continuous, so its zero contour can be
    traced. It serves maps and steering only: a verdict always comes from the criterion itself.

    Parameters
    ----------
    clustering : Clustering
        A clustering of points.
    code : int
        The code of the cluster that moves.
    """

    def __init__(self, clustering: Clustering, code: int) -> None:
        self.clustering = clustering
        self.code = code
        self._other_codes = np.flatnonzero(np.arange(clustering.k) != code)
        self._other_centroids = clustering.centroid_offsets[code, self._other_codes]
        self._hull_vertices = [
            geometry.offsets[geometry.hull_mask] for geometry in clustering.geometries
        ]

        k = clustering.k
        dim = clustering.centroids.shape[1]
        vertex_counts = [len(vertices) for vertices in self._hull_vertices]
        moving_count = vertex_counts[code]
        fixed_count = sum(vertex_counts) - moving_count
        self._elements_per_offset = max(moving_count * k, max(vertex_counts), k * dim)

        self._evaluators: dict[str, Callable[[str, FloatArray], FloatArray]] = {
            name: self._evaluate_spherical
            for name, criterion in CRITERIA.items()
            if criterion.is_spherical
        }
        if moving_count * fixed_count * max(dim - 2, 1) <= _MAX_VERTEX_PAIRS:
            self._evaluators["variational"] = self._evaluate_gap
            self._evaluators["residual"] = self._evaluate_gap
        if (moving_count * k + fixed_count) * dim <= _MAX_PROJECTION_WORK:
            self._evaluators["stable"] = self._evaluate_stability
            if np.minimum(clustering.sizes, dim).sum() <= _MAX_DUAL_ORDER:
                self._evaluators["dual"] = self._evaluate_dual

    def is_vectorized(self, criterion_name: str) -> bool:
        """Return whether `evaluate` handles this criterion in batches, not offset by offset."""
        return criterion_name in self._evaluators

    def evaluate(self, criterion_name: str, offsets: FloatArray) -> FloatArray:
        """Return the field, shape (n_offsets,), at `offsets` of shape (n_offsets, dim).

        The criterion must apply to the clustering.
        """
        evaluator = self._evaluators.get(criterion_name, self._evaluate_directly)
        elements_per_offset = self._elements_per_offset
        if criterion_name == "dual" and self.clustering.k > 4:
            elements_per_offset = max(elements_per_offset, _MAX_DUAL_ORDER**2)
        blocks = np.array_split(offsets, 1 + len(offsets) * elements_per_offset // _BLOCK_ELEMENTS)
        margins = [evaluator(criterion_name, block) for block in blocks if len(block)]
        return np.nan_to_num(np.concatenate([[], *margins]), nan=-1).clip(*_MARGIN_RANGE)

    def _evaluate_directly(self, criterion_name: str, offsets: FloatArray) -> FloatArray:
        """Call the criterion once per offset."""
        criterion = CRITERIA[criterion_name]
        moved = (translate_cluster(self.clustering, self.code, offset) for offset in offsets)
        return np.array([criterion(clustering).margin for clustering in moved], dtype=float)

    def _find_min_over_fixed_pairs(self, pair_values: FloatArray) -> float:
        """Return the minimum of a (k, k) array over pairs of distinct fixed clusters."""
        block = pair_values[np.ix_(self._other_codes, self._other_codes)]
        return float(block.min(where=~np.eye(len(block), dtype=bool), initial=np.inf))

    def _evaluate_spherical(self, criterion_name: str, offsets: FloatArray) -> FloatArray:
        """Return the margin of a criterion that depends only on centroid distances."""
        required = compute_required_distances(self.clustering, criterion_name)
        distances = np.linalg.norm(self._other_centroids - offsets[:, None], axis=2)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = (distances / required[self.code, self._other_codes]).min(axis=1)
            fixed_ratios = self.clustering.centroid_distances / required
            return np.minimum(ratios, self._find_min_over_fixed_pairs(fixed_ratios)) - 1

    @cached_property
    def _collision_tree(self) -> cKDTree:
        """A k-d tree of the offsets at which a moving point coincides with a fixed point.

        A large cluster contributes only its hull vertices. Its required gap is many radii, and at
        that distance they give the gap to well within a pixel.
        """
        fixed_vertices = np.concatenate(
            [
                self._hull_vertices[other] + self.clustering.centroid_offsets[self.code, other]
                for other in self._other_codes
            ]
        )
        offsets = fixed_vertices[:, None] - self._hull_vertices[self.code]
        return cKDTree(offsets.reshape(-1, offsets.shape[2]), balanced_tree=False)

    @cached_property
    def _fixed_gap(self) -> float:
        """The gap among the fixed clusters."""
        return isolate_cluster(self.clustering, self.code).gap if self.clustering.k > 2 else np.inf

    def _evaluate_gap(self, criterion_name: str, offsets: FloatArray) -> FloatArray:
        """Return the margin of a criterion that requires a minimum gap."""
        # The required distance of any pair is the required gap plus the pair's two radii.
        required_distance = compute_required_distances(self.clustering, criterion_name)[0, 1]
        required_gap = required_distance - self.clustering.radii[:2].sum()
        gaps = np.minimum(self._collision_tree.query(offsets)[0], self._fixed_gap)
        with np.errstate(divide="ignore", invalid="ignore"):
            return gaps / required_gap - 1

    def _compute_distance_differences(
        self, offsets: FloatArray
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Minimize |x - other centroid|² - |x - own centroid|² for each moving and fixed pair.

        Returns
        -------
        centroid_offsets : ndarray of shape (n_offsets, k - 1, dim)
            The vector from the moving centroid to each fixed centroid.
        moving_minima : ndarray of shape (n_offsets, k - 1)
            The minimum over the points x of the moving cluster.
        fixed_minima : ndarray of shape (n_offsets, k - 1)
            The minimum over the points x of the fixed cluster.
        """
        centroid_offsets = self._other_centroids - offsets[:, None]
        squared_distances = np.einsum("pbi,pbi->pb", centroid_offsets, centroid_offsets)
        flat_offsets = centroid_offsets.reshape(-1, offsets.shape[1])
        moving_projections = (flat_offsets @ self._hull_vertices[self.code].T).max(axis=1)
        fixed_projections = [
            (centroid_offsets[:, index] @ self._hull_vertices[other].T).min(axis=1)
            for index, other in enumerate(self._other_codes)
        ]
        return (
            centroid_offsets,
            squared_distances - 2 * moving_projections.reshape(squared_distances.shape),
            squared_distances + 2 * np.transpose(fixed_projections),
        )

    def _evaluate_stability(self, criterion_name: str, offsets: FloatArray) -> FloatArray:
        """Return the least signed distance of a point to a Voronoi boundary, in diameters."""
        clustering = self.clustering
        centroid_offsets, moving_minima, fixed_minima = self._compute_distance_differences(offsets)
        differences = compute_assignment_margins(clustering).min_distance_differences
        with np.errstate(divide="ignore", invalid="ignore"):
            # A difference divided by the centroid distance is twice the distance to the boundary.
            fixed_depth = self._find_min_over_fixed_pairs(
                differences / clustering.centroid_distances
            )
            distances = np.linalg.norm(centroid_offsets, axis=2)
            depths = (np.minimum(moving_minima, fixed_minima) / distances).min(axis=1)
            return np.minimum(depths, fixed_depth) / (4 * clustering.radii.max())

    def _evaluate_dual(self, criterion_name: str, offsets: FloatArray) -> FloatArray:
        """Return the margin of the dual certificate."""
        clustering = self.clustering
        centroid_offsets, moving_minima, fixed_minima = self._compute_distance_differences(offsets)
        batch_offsets = np.repeat(clustering.centroid_offsets[None], len(offsets), axis=0)
        batch_offsets[:, self.code, self._other_codes] = centroid_offsets
        batch_offsets[:, self._other_codes, self.code] = -centroid_offsets
        differences = compute_assignment_margins(clustering).min_distance_differences
        batch_differences = np.repeat(differences[None], len(offsets), axis=0)
        batch_differences[:, self.code, self._other_codes] = moving_minima
        batch_differences[:, self._other_codes, self.code] = fixed_minima
        z, max_eigenvalue = compute_dual_terms_batch(clustering, batch_offsets, batch_differences)
        with np.errstate(divide="ignore", invalid="ignore"):
            return z / max_eigenvalue - 1
