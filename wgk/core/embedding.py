"""Euclidean embedding of distances, by adding one constant to every squared distance."""

from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from numpy.linalg import eigh, eigvalsh, qr, svdvals  # Unlike SciPy's, these release the GIL.
from numpy.typing import ArrayLike
from scipy.sparse.linalg import ArpackError, eigsh
from scipy.spatial.distance import pdist

from wgk.core.arguments import as_clustering
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.precision import center_points
from wgk.core.validation import FloatArray, make_read_only

_EPSILON = float(np.finfo(float).eps)
_MAX_COVARIANCE_DIM = 200  # Above this, a wide table is decomposed through its few rows.
_TIE_TOLERANCE = 1e-8  # Eigenvalues are tied if they differ by this fraction of the largest.
_MAX_SMALL_SIZE = 100  # Up to this many points, a full eigendecomposition beats ARPACK.


@dataclass(frozen=True)
class Spectrum:
    """The eigenvalues of the Gram matrix −J D² J / 2.

    Attributes
    ----------
    eigenvalues : ndarray of shape (n − 1,), or (min(n − 1, dim),) for points
        In descending order, without the zero eigenvalue that centering always produces.
    tolerance : float
        The rounding error. Eigenvalues of at most this magnitude are stored as 0.
    """

    eigenvalues: FloatArray
    tolerance: float

    @property
    def delta(self) -> float:
        """The minimum constant that makes the distances Euclidean when added to their squares."""
        return 2 * abs(float(self.eigenvalues.min(initial=0.0)))

    @property
    def is_euclidean(self) -> bool:
        """Whether points with these distances exist."""
        return self.delta == 0

    @property
    def negative_count(self) -> int:
        """The number of negative eigenvalues."""
        return int(np.count_nonzero(self.eigenvalues < 0))

    @property
    def dim(self) -> int:
        """The dimension of the embedding after `delta` is added."""
        return int(np.count_nonzero(self.eigenvalues + self.delta / 2 > self.tolerance))


@dataclass(frozen=True)
class Embedding:
    """The result of `embed`.

    Attributes
    ----------
    clustering : Clustering
        Points whose squared distances are those of the input plus `delta`.
    delta : float
        Δ, the minimum such constant. It is 0 if the input was Euclidean.
    eigenvalues : ndarray
        The eigenvalues of the input's Gram matrix, in descending order. The input is Euclidean
        if none is negative.
    dim : int
        The number of dimensions that the points span.

    Examples
    --------
    >>> import wgk
    >>> embedding = wgk.embed([[0, 1, 3], [1, 0, 1], [3, 1, 0]])
    >>> embedding.eigenvalues.round(3).tolist(), embedding.dim
    ([4.5, -0.833], 1)
    """

    clustering: Clustering
    delta: float
    eigenvalues: FloatArray
    dim: int

    def __repr__(self) -> str:
        return f"Embedding(delta={self.delta:.6g}, dim={self.dim})"


_spectrum_cache: WeakKeyDictionary[Clustering, Spectrum] = WeakKeyDictionary()
_decomposition_cache: WeakKeyDictionary[Clustering, tuple[Spectrum, FloatArray]] = (
    WeakKeyDictionary()
)


def compute_spectrum(clustering: Clustering) -> Spectrum:
    """Compute the eigenvalues of the Gram matrix. For distances, the result is cached."""
    if clustering.points is not None:
        # Subtracting one point keeps rounding errors small relative to the range of the data.
        centered_points = center_points(clustering.points - clustering.points[0])
        eigenvalues = svdvals(centered_points)[: clustering.n - 1] ** 2
        tolerance = float(eigenvalues.max(initial=0.0)) * (clustering.n * _EPSILON) ** 2
        return _build_spectrum(eigenvalues, tolerance)
    if clustering not in _spectrum_cache:
        gram, tolerance = _compute_reduced_gram(clustering)
        _spectrum_cache[clustering] = _build_spectrum(eigvalsh(gram)[::-1].astype(float), tolerance)
    return _spectrum_cache[clustering]


def compute_mds_projection(clustering: Clustering) -> tuple[FloatArray, float]:
    """Project distances to 2D by classical multidimensional scaling.

    Returns
    -------
    positions : ndarray of shape (n, 2)
    explained_variance_ratio : float
    """
    is_small = clustering.n <= _MAX_SMALL_SIZE
    eigenvectors = None if is_small else _compute_leading_eigenvectors(clustering)
    if eigenvectors is None:
        spectrum, eigenvectors = _decompose_gram(clustering)
    else:
        spectrum = compute_spectrum(clustering)
    variances = spectrum.eigenvalues[spectrum.eigenvalues > 0][: eigenvectors.shape[1]]
    dim = len(variances)
    coordinates = _compute_coordinates(eigenvectors[:, :dim], variances)
    projection = np.eye(dim, 2)
    if dim > 2 and is_small and (pdist(coordinates @ projection) < 0.01 * pdist(coordinates)).any():
        # Symmetric data can project distinct points onto each other. An oblique second axis,
        # which mixes all remaining dimensions, separates them.
        oblique_axis = np.random.RandomState(0).standard_normal(dim - 1) * variances[1:] ** 0.25
        projection[1:, 1] = oblique_axis / np.linalg.norm(oblique_axis)
    total_variance = np.abs(spectrum.eigenvalues).sum()
    if not total_variance:
        return coordinates @ projection, 1.0
    return coordinates @ projection, float((variances @ projection**2).sum() / total_variance)


def compute_projection_axes(clustering: Clustering) -> tuple[FloatArray, float]:
    """Compute the axes for drawing points: the identity up to 3D, and PCA to 2D above that.

    Returns
    -------
    axes : ndarray of shape (dim, 2), or (3, 3) for 3D points
    explained_variance_ratio : float
    """
    if clustering.dim is None or clustering.dim <= 3:
        dim = clustering.dim or 2
        return np.eye(dim, max(dim, 2)), 1.0
    centered_points = center_points(clustering.coordinates)
    if clustering.dim > max(clustering.n, _MAX_COVARIANCE_DIM):
        padded_points = np.pad(centered_points, ((0, 1), (0, 0)))  # Even one point gives two axes.
        _, singular_values, right_vectors = np.linalg.svd(padded_points, full_matrices=False)
        variances = singular_values[::-1] ** 2
        directions = right_vectors[::-1].T
    else:
        variances, directions = eigh(centered_points.T @ centered_points)
    variance_ratio = float(variances[-2:].sum() / variances.sum()) if variances.any() else 1.0
    return _canonicalize_eigenvectors(directions[:, ::-1], variances[::-1])[:, :2], variance_ratio


def embed(c: Clustering | ArrayLike) -> Embedding:
    """Convert distances to points, adding the minimum necessary Δ to every squared distance.

    This Euclidean repair raises the inertia of every partition into k clusters by the same
    amount, so the optimal partition stays optimal.

    Parameters
    ----------
    c : Clustering, or array-like of shape (n, n) or (n (n − 1) / 2,)
        A clustering, or a distance matrix, which is treated as one cluster. A clustering that
        already has points is returned unchanged.

    Returns
    -------
    Embedding
        With `clustering`, `delta`, `eigenvalues` and `dim`.

    Examples
    --------
    No triangle has sides 1, 1 and 3.

    >>> import wgk
    >>> embedding = wgk.embed([[0, 1, 3], [1, 0, 1], [3, 1, 0]])
    >>> embedding
    Embedding(delta=1.66667, dim=1)
    >>> embedding.clustering.points.shape
    (3, 1)
    """
    clustering = as_clustering(c, "precomputed")
    if clustering.points is not None:
        spectrum = compute_spectrum(clustering)
        return Embedding(clustering, 0.0, spectrum.eigenvalues, spectrum.dim)
    spectrum, eigenvectors = _decompose_gram(clustering)
    embedded = _build_embedded_clustering(clustering, spectrum, eigenvectors, spectrum.delta)
    return Embedding(embedded, spectrum.delta, spectrum.eigenvalues, spectrum.dim)


def add_to_squared_distances(clustering: Clustering, delta: float) -> Clustering:
    """Add `delta` to every squared distance. The result has points if it is Euclidean."""
    if not 0 <= delta < np.inf:
        raise InputError(f"delta must be finite and non-negative, not {delta}.")
    if delta == 0 and clustering.points is not None:
        return clustering
    spectrum, eigenvectors = _decompose_gram(clustering)
    if delta >= spectrum.delta - spectrum.tolerance:
        delta = max(delta, spectrum.delta)
        return _build_embedded_clustering(clustering, spectrum, eigenvectors, delta)
    distances = np.sqrt(clustering.compute_distance_matrix() ** 2 + delta)
    np.fill_diagonal(distances, 0)
    return Clustering.from_distances(distances, clustering.labels)


def compute_repair_margins(clustering: Clustering, deltas: FloatArray) -> dict[str, FloatArray]:
    """Return the variational and residual margins after each of `deltas` is added.

    Adding Δ to every squared distance adds Δ to gap² and to β, and (n − k)Δ to 2Q.
    """
    squared_thresholds = {
        "variational": 2 * clustering.cost + (clustering.n - clustering.k) * deltas,
        "residual": clustering.beta + deltas,
    }
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            criterion: np.sqrt((clustering.gap**2 + deltas) / squared_threshold) - 1
            for criterion, squared_threshold in squared_thresholds.items()
        }


def _compute_householder_vector(n: int) -> FloatArray:
    """Return the unit normal (n,) of a reflection between the first axis and the all-ones axis."""
    normal = np.ones(n)
    normal[0] += np.sqrt(n)
    return normal / np.linalg.norm(normal)


def _compute_reduced_gram(clustering: Clustering) -> tuple[FloatArray, float]:
    """Return the Gram matrix (n − 1, n − 1) in a basis orthogonal to all-ones, and its tolerance.

    In that basis, adding Δ to the squared distances raises every eigenvalue by Δ/2.
    """
    gram = clustering.compute_distance_matrix() ** 2 / -2
    tolerance = 32 * _EPSILON * clustering.n * abs(float(gram.min()))
    normal = _compute_householder_vector(clustering.n)
    gram -= np.outer(2 * normal, normal @ gram)
    gram -= np.outer(gram @ normal, 2 * normal)
    return gram[1:, 1:], tolerance


def _build_spectrum(eigenvalues: FloatArray, tolerance: float) -> Spectrum:
    rounded_eigenvalues = np.where(np.abs(eigenvalues) > tolerance, eigenvalues, 0.0)
    return Spectrum(make_read_only(rounded_eigenvalues), tolerance)


def _decompose_gram(clustering: Clustering) -> tuple[Spectrum, FloatArray]:
    """Return the spectrum and the eigenvectors, as columns of shape (n, n − 1). Cached."""
    if clustering not in _decomposition_cache:
        gram, tolerance = _compute_reduced_gram(clustering)
        eigenvalues, eigenvectors = eigh(gram)
        _decomposition_cache[clustering] = (
            _build_spectrum(eigenvalues[::-1], tolerance),
            _to_point_basis(eigenvectors[:, ::-1]),
        )
    return _decomposition_cache[clustering]


def _compute_leading_eigenvectors(clustering: Clustering) -> FloatArray | None:
    """Return the first two eigenvectors (n, 2) by ARPACK, or None if ties make them unreliable."""
    eigenvalues = compute_spectrum(clustering).eigenvalues
    if len(eigenvalues) < 3:
        return None
    largest = eigenvalues[0]
    if eigenvalues[1] - max(eigenvalues[2], 0) <= _TIE_TOLERANCE * largest:
        return None
    gram, _ = _compute_reduced_gram(clustering)
    initial_vector = np.random.default_rng(0).normal(size=clustering.n - 1)
    try:
        ritz_values, ritz_vectors = eigsh(
            gram / largest, k=2, which="LA", v0=initial_vector, maxiter=30
        )
    except ArpackError:
        return None
    if np.abs(ritz_values[::-1] - eigenvalues[:2] / largest).max() > _TIE_TOLERANCE / 2:
        return None  # ARPACK missed one copy of a repeated eigenvalue.
    return _to_point_basis(ritz_vectors[:, ::-1])


def _to_point_basis(reduced_vectors: FloatArray) -> FloatArray:
    """Convert columns (n − 1, m) in the basis of `_compute_reduced_gram` to shape (n, m)."""
    vectors = np.vstack([np.zeros(reduced_vectors.shape[1]), reduced_vectors])
    normal = _compute_householder_vector(len(vectors))
    vectors -= np.outer(2 * normal, normal @ vectors)
    return vectors


def _compute_coordinates(eigenvectors: FloatArray, variances: FloatArray) -> FloatArray:
    return _canonicalize_eigenvectors(eigenvectors * np.sqrt(variances), variances)


def _canonicalize_eigenvectors(eigenvectors: FloatArray, eigenvalues: FloatArray) -> FloatArray:
    """Orient the columns of `eigenvectors` identically on every platform.

    Their signs, and the basis of each eigenspace, depend on rounding. Stored scenes hold offsets
    in these coordinates, so each eigenspace is aligned with fixed reference vectors.
    `eigenvalues` must be in descending order.
    """
    references = np.random.RandomState(0).standard_normal(eigenvectors.shape[::-1])
    signs = np.where(np.einsum("ji,ij->j", references, eigenvectors) < 0, -1, 1)
    oriented = eigenvectors * signs
    is_distinct = -np.diff(eigenvalues) > _TIE_TOLERANCE * eigenvalues.max(initial=0.0)
    for start, end in pairwise([0, *np.flatnonzero(is_distinct) + 1, len(eigenvalues)]):
        if end - start > 1:
            eigenspace = eigenvectors[:, start:end]
            rotation, triangular = qr((references[start:end] @ eigenspace).T)
            rotation = np.where(triangular.diagonal() < 0, -rotation, rotation)
            oriented[:, start:end] = eigenspace @ rotation
    return oriented


def _build_embedded_clustering(
    clustering: Clustering, spectrum: Spectrum, eigenvectors: FloatArray, delta: float
) -> Clustering:
    variances = spectrum.eigenvalues + delta / 2
    is_positive = variances > spectrum.tolerance
    if not is_positive.any():
        return Clustering(np.zeros((clustering.n, 1)), clustering.labels)
    points = _compute_coordinates(eigenvectors[:, is_positive], variances[is_positive])
    return Clustering(points, clustering.labels)
