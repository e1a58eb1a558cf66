"""The app's figures as `plotly.graph_objects.Figure`, for a notebook."""

from typing import Any

from numpy.typing import ArrayLike
from plotly.graph_objects import Figure

from wgk.analysis.seeding import (
    exact_success,
    get_seeding_bound_status,
    seeding_floor,
    seeding_success,
)
from wgk.certification.bounds.lagrangian.objective_grid import ensure_duals
from wgk.certification.criteria import CRITERIA
from wgk.certification.model_selection import KChoice, choose_k
from wgk.certification.report import QUICK_EFFORT, certify
from wgk.core.arguments import as_clustering, check_clustering
from wgk.core.clustering import Clustering
from wgk.core.embedding import compute_spectrum
from wgk.core.errors import InputError
from wgk.core.validation import Seed, check_choice
from wgk.kmeans.incremental import record_stream_run
from wgk.kmeans.initialization import run_kmeans
from wgk.motion import zones
from wgk.plots.arguments import accept_labelled_data, resolve_kmeans_arguments
from wgk.plots.canvas.figure import build_scene_figure
from wgk.plots.canvas.overlays import build_overlay_traces, build_zone_traces
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.runs import build_run_figure
from wgk.plots.canvas.stream import build_stream_figure
from wgk.plots.charts.bounds import build_elbow_figure, build_proof_figure, can_draw_proof
from wgk.plots.charts.criteria import build_criteria_figure
from wgk.plots.charts.distances import (
    build_pairs_figure,
    build_repair_figure,
    build_spectrum_figure,
)
from wgk.plots.charts.seeding import build_probability_figure
from wgk.plots.export import to_plotly
from wgk.transforms.comparison import CONDITIONS, compare

# Animations repeat the points in many frames, so they display fewer than a still figure.
_MAX_KMEANS_POINTS = 1000
_MAX_STREAM_POINTS = 600

__all__ = [
    "chances",
    "elbow",
    "kmeans",
    "margins",
    "pairs",
    "proof",
    "repair",
    "scene",
    "spectrum",
    "stream",
]


@accept_labelled_data
def scene(c: Clustering, zone: str | None = None, cluster: object = None) -> Figure:
    """Plot the clusters, their balls and Voronoi boundaries, and the closest pair across them.

    Parameters
    ----------
    c : Clustering, or points followed by their labels or a fitted model
        Distance data, and points in more than three dimensions, are shown as a projection.
    zone : str, optional
        A key of `CRITERIA`. The centroid positions of `cluster` at which it fails are shaded.
    cluster : object, optional
        A cluster label. The default is the first.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import wgk
    >>> from wgk import plots
    >>> plots.scene(wgk.make_clusters(rng=0), zone="nice_ball").layout.title.text[:14]
    'Proven optimal'
    """
    projection = Projection(c)
    overlays = build_overlay_traces(projection, c)
    if zone:
        failure_zone = zones.zone(c, c.names[0] if cluster is None else cluster, zone)
        overlays += build_zone_traces(failure_zone, CRITERIA[zone].title)
    return to_plotly(
        build_scene_figure(projection, *overlays), certify(c).answer(QUICK_EFFORT).sentence()
    )


@accept_labelled_data
def margins(c: Clustering) -> Figure:
    """Plot each criterion's separation ratio, its value divided by its threshold, as a bar.

    Parameters
    ----------
    c : Clustering, or points followed by their labels or a fitted model

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import wgk
    >>> from wgk import plots
    >>> len(plots.margins(wgk.make_clusters(rng=0)).data[0].x) == len(wgk.CRITERIA)
    True
    """
    report = certify(c)
    return to_plotly(build_criteria_figure(report), report.answer(QUICK_EFFORT).sentence())


def pairs(before: Clustering, after: Clustering, condition: str = "consistent") -> Figure:
    """Plot each pairwise distance after a transform against its value before.

    Parameters
    ----------
    before : Clustering
        Its labels determine which pairs are within a cluster and which are between clusters.
    after : Clustering
        The same rows, transformed.
    condition : str
        A condition of `compare`. The pair with the largest violation is circled.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import wgk
    >>> from wgk import plots
    >>> c = wgk.make_clusters(rng=0)
    >>> [trace.name for trace in plots.pairs(c, wgk.transform(c, "shrink", 0.5)).data]
    ['Within a cluster', 'Between clusters', 'Unchanged']
    """
    check_clustering(before, "plots.pairs")
    check_choice(condition, CONDITIONS, "condition")
    after = as_clustering(after)
    return to_plotly(
        build_pairs_figure(before, after, compare(before, after).breaches.get(condition))
    )


def spectrum(c: Clustering | ArrayLike) -> Figure:
    """Plot the eigenvalues of the Gram matrix. A negative one means non-Euclidean distances.

    Parameters
    ----------
    c : Clustering, or array of shape (n, dim)

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import wgk
    >>> from wgk import plots
    >>> c = wgk.Clustering.from_distances([[0, 1, 5], [1, 0, 1], [5, 1, 0]], [0, 0, 1])
    >>> [(bars.name, len(bars.x)) for bars in plots.spectrum(c).data]
    [('Positive: a real dimension', 1), ('Negative: not Euclidean', 1)]
    """
    return to_plotly(build_spectrum_figure(compute_spectrum(as_clustering(c))))


@accept_labelled_data
def repair(c: Clustering) -> Figure:
    """Plot the two gap criteria against the constant Δ added to every squared distance.

    Parameters
    ----------
    c : Clustering, or points followed by their labels or a fitted model

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import wgk
    >>> from wgk import plots
    >>> [curve.name for curve in plots.repair(wgk.make_clusters(rng=0)).data]
    ['Variational gap', 'Residual gap']
    """
    return to_plotly(build_repair_figure(c, compute_spectrum(c).delta))


@accept_labelled_data
def chances(c: Clustering, rng: Seed = 0) -> Figure:
    """Plot the probability that k-means++ puts a seed in each cluster.

    The bars are the seeding bound (eq. 5), a proven lower bound, a simulation and the exact value.

    Parameters
    ----------
    c : Clustering, or points followed by their labels or a fitted model
    rng : int or numpy.random.Generator
        The random state of the simulation.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import wgk
    >>> from wgk import plots
    >>> round(plots.chances(wgk.make_clusters(rng=0)).data[0].x[0], 3)  # eq. 5
    0.886
    """
    bound_status = get_seeding_bound_status(certify(c))
    simulation = seeding_success(c, rng=rng)
    figure = build_probability_figure(bound_status, seeding_floor(c), simulation, exact_success(c))
    return to_plotly(figure)


def kmeans(
    c: Clustering | ArrayLike,
    start: Any = "kmeans++",
    rng: Seed = 0,
    *,
    k: int | None = None,
    labels: Any = None,
) -> Figure:
    """Animate one run of k-means, with a frame for each assignment step and update step.

    Parameters
    ----------
    c : Clustering, or array or DataFrame of shape (n, dim)
    start : {"k-means++", "random", "random_set"}, or array of shape (k, dim)
        The initialisation: k-means++ (also "kmeans++"), k random points, a random partition, or
        the initial centroids.
    rng : int or numpy.random.Generator
    k : int, optional
        The number of clusters. The default is that of `start`, `labels` or `c`.
    labels : array of shape (n,), column name, or fitted model, optional
        As in `certify`. After an array or a DataFrame, it may also be the second argument.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import wgk
    >>> from wgk import plots
    >>> len(plots.kmeans(wgk.make_clusters(rng=0)).frames) >= 4
    True
    """
    c, initialization = resolve_kmeans_arguments(c, start, k, labels)
    projection = Projection(c, _MAX_KMEANS_POINTS)
    run = run_kmeans(c, initialization, rng, projection.rows)
    return to_plotly(build_run_figure(projection, run))


@accept_labelled_data
def stream(c: Clustering, order: str = "shuffled", rng: Seed = 0) -> Figure:
    """Animate incremental k-means, which processes the points one at a time.

    Parameters
    ----------
    c : Clustering, or points followed by their labels or a fitted model
        A clustering of points.
    order : {"shuffled", "by_cluster", "hostile"}
    rng : int or numpy.random.Generator

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import wgk
    >>> from wgk import plots
    >>> len(plots.stream(wgk.make_clusters(rng=0)).frames)
    36
    """
    run = record_stream_run(c, order, rng=rng)
    return to_plotly(build_stream_figure(Projection(c, _MAX_STREAM_POINTS), run))


@accept_labelled_data
def proof(c: Clustering, effort: float = 1.0) -> Figure:
    """Plot the pricing objective of the Lagrangian lower bound over the plane.

    Darker green is a higher value. If every centroid is at a global maximum, the bound equals
    the inertia and the clustering is optimal.

    Parameters
    ----------
    c : Clustering, or points followed by their labels or a fitted model
        Two or more clusters of points with two coordinates.
    effort : float
        As in `certify`.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import wgk
    >>> from wgk import plots
    >>> plots.proof(wgk.make_overlapping(rng=0).clustering).layout.title.text[:14]
    'Proven optimal'
    """
    if c.dim != 2 or c.k == 1:
        raise InputError(
            f"plots.proof needs two or more clusters of points in two dimensions; got k={c.k} and"
            f" dim={c.dim}."
        )
    answer = certify(c, effort=effort).answer()
    answer_with_duals = ensure_duals(answer, effort)
    if not can_draw_proof(answer_with_duals):
        raise InputError(f"The Lagrangian bound has no duals to plot. {answer.sentence()}")
    return to_plotly(build_proof_figure(Projection(c), answer_with_duals), answer.sentence())


def elbow(data: KChoice | Clustering | ArrayLike) -> Figure:
    """Plot the lowest inertia found and its lower bound against k, above the silhouette scores.

    Parameters
    ----------
    data : array of shape (n, dim), Clustering, or the result of `choose_k`

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> from wgk import plots
    >>> plots.elbow([0, 1, 2, 6, 7, 8, 12, 13, 14]).layout.title.text[:18]
    'k = 3 is suggested'
    """
    choice = data if isinstance(data, KChoice) else choose_k(data)
    return to_plotly(build_elbow_figure(choice), choice.sentence())
