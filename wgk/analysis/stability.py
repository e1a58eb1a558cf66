"""How far a clustering is from being a fixed point of Lloyd's algorithm."""

from wgk.certification.report import Report
from wgk.core.assignment import compute_assignment_margins, find_changed_points
from wgk.core.validation import ProgressCallback
from wgk.kmeans.lloyd import run_to_convergence


def count_reassigned_points(report: Report, progress: ProgressCallback | None = None) -> int:
    """Count the points that end in another cluster when k-means starts from this clustering."""
    clustering = report.clustering
    if report["stable"].holds or clustering.k == 1:
        return 0
    return len(find_changed_points(clustering, run_to_convergence(clustering, progress=progress)))


def count_misassigned_points(report: Report) -> int:
    """Count the points that are nearer another centroid than their own.

    A distance matrix has no centroids, so for one this returns `count_reassigned_points`.
    """
    clustering = report.clustering
    if clustering.dim is None:
        return count_reassigned_points(report)
    if clustering.k == 1:
        return 0
    return len(compute_assignment_margins(clustering).misassigned_points)
