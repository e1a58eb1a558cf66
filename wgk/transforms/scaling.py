"""Scaling of one cluster about its centroid."""

from wgk.core.arguments import check_clustering
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.limits import MAX_MAGNITUDE
from wgk.core.validation import as_float


def scale_cluster(c: Clustering, cluster: object, factor: float) -> Clustering:
    """Scale one cluster about its centroid. The other clusters keep their points.

    Parameters
    ----------
    c : Clustering
        A clustering of points.
    cluster : object
        The label of the cluster to scale.
    factor : float
        The ratio of the new radius to the old one. It must be positive.

    Returns
    -------
    Clustering
        The new points, with the same labels and centroids.

    Examples
    --------
    >>> import wgk
    >>> c = wgk.Clustering([[0, 0], [2, 0], [9, 0], [11, 0]], ["a", "a", "b", "b"])
    >>> scaled = wgk.scale_cluster(c, "a", 3)
    >>> scaled.radii.tolist(), scaled.gap
    ([3.0, 1.0], 5.0)
    """
    check_clustering(c, "scale_cluster")
    code = c.get_code(cluster)
    scale = as_float(factor, "factor")
    if not 0 < scale <= MAX_MAGNITUDE:
        raise InputError(f"factor must be positive and at most {MAX_MAGNITUDE:g}, got {factor}.")
    points = c.coordinates.copy()
    if scale != 1:
        points[c.member_indices[code]] = c.centroids[code] + scale * c.geometries[code].offsets
    return Clustering(points, c.labels)
