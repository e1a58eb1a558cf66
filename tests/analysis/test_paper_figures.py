"""The geometry of the papers' figures, against direct readings of the definitions."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

import wgk
from wgk.analysis.papers import ball_shape, four_radii, takeover
from wgk.analysis.papers.state import FigureState
from wgk.core.polylines import make_unit_circle
from wgk.ui.state.params import MAX_VALUE_LENGTH


def follow_path(guide, targets):
    state = ball_shape.EMPTY_PATH_STATE.with_values({"guide": guide})
    for target in np.array(targets, dtype=float):
        state = ball_shape.extend_path(state, target)
    return state


def compute_region(state):
    return ball_shape.compute_safe_region(ball_shape.get_path_positions(state))


def test_straight_path_leaves_parabola():
    region = compute_region(follow_path(ball_shape.LINE_GUIDE, [(-5, 1), (5, 0)]))
    vertices = region[np.abs(region[:, 0]) < 4]
    assert len(vertices) > 30
    # A point of the parabola is as far from the focus as from the directrix.
    assert np.linalg.norm(vertices, axis=1) == pytest.approx(vertices[:, 1] + 2, abs=0.01)


def test_circular_path_leaves_ball_of_half_its_radius():
    region = compute_region(
        follow_path(ball_shape.CIRCLE_GUIDE, [(3, 0), (0, 1), (-2, 0), (0, -2)])
    )
    assert np.linalg.norm(region, axis=1) == pytest.approx(1, abs=0.02)


def test_longest_state_fits_in_url_and_round_trips():
    targets = np.random.default_rng(0).uniform(-6, 6, (40, 2))
    state = follow_path(ball_shape.NO_GUIDE, targets)
    assert len(state.encode()) <= MAX_VALUE_LENGTH
    assert ball_shape.EMPTY_PATH_STATE.decode(state.encode()) == state


@pytest.mark.parametrize("text", ["", "x", "x:nan", "x:1e9", "z:1", "x:1~A", "x:1~AA==", "x:1~é"])
def test_invalid_state_text_is_ignored(text):
    state = FigureState({"x": 2.0})
    assert state.decode(text) == state


@pytest.mark.parametrize("shape", [-1, -0.3, 0, 0.5, 0.95, 1])
def test_shape_contact_matches_nearest_centroid_assignment(shape):
    for angle in (0.3, 1.0, 2.5, -0.6):
        contact = ball_shape.compute_shape_contact(shape, angle)
        outline, offset = contact.outline, contact.offset
        # Symmetric shapes touch exactly if the midpoint of their centroids is on the outline.
        facet_distances = ConvexHull(outline).equations @ [*offset / 2, 1]
        assert facet_distances.max() == pytest.approx(0, abs=2e-3)
        squared_distances = cdist(outline, [[0, 0], offset], "sqeuclidean")
        assert contact.loses_points == (np.diff(squared_distances) < -1e-9).any()
        extent = (outline @ offset).max() / np.linalg.norm(offset)
        assert contact.extent == pytest.approx(extent, rel=1e-3)


def test_only_circle_never_loses_points():
    shapes = np.arange(-20, 21) / 20
    assert [shape for shape in shapes if not ball_shape.can_lose_points(shape)] == [0]


def test_lost_fraction_of_square_is_corner_triangle():
    contact = ball_shape.compute_shape_contact(1, np.arctan2(1, 2))
    # The boundary 2x + y = 2.5 cuts a triangle with legs 0.25 and 0.5 off a square of area 4.
    assert contact.lost_fraction == pytest.approx(0.25 * 0.5 / 2 / 4)


@pytest.mark.parametrize("distance", [2.1, 3, 4, 4.5])
def test_no_seeds_are_worse_than_worst_case(distance):
    centroids = np.array([[0, 0], [distance, 0]])
    worst = four_radii.compute_boundary_clearances(
        centroids, centroids + four_radii.WORST_SEED_OFFSETS
    ).min()
    assert worst == pytest.approx(distance / 2 - 1)
    for offsets in np.random.default_rng(0).normal(size=(200, 2, 2)):
        seeds = centroids + [four_radii.constrain_to_unit_disc(offset) for offset in offsets]
        clearances = four_radii.compute_boundary_clearances(centroids, seeds)
        assert clearances.min() >= worst - 1e-12
        if abs(clearances[0] - 1) > 1e-3:
            assert cdist(make_unit_circle(360), seeds).argmin(axis=1).any() == (clearances[0] < 1)


def test_takeover_change_matches_formula():
    offsets = takeover.make_cluster_offsets(0.4)
    points = takeover.position_clusters(offsets, 0.3)
    stays = takeover.split_by_line(points, np.array([-0.5, -1]), np.array([-0.2, 1]))
    n = takeover.CLUSTER_SIZE
    part = offsets[~stays[n:]]
    count, centroid = len(part), part.mean(axis=0)
    expected = n * count / (n + count) * ((centroid - [-2.3, 0]) ** 2).sum()
    expected -= n * count / (n - count) * (centroid**2).sum()
    assert takeover.compute_inertia_change(offsets, 0.3, stays) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("concentration", "ball_gap", "is_optimal"),
    [(0, 0, True), (1, 0.73, False), (1, 0.74, True), (0.5, 0.74, True), (0.9, 0.74, True)],
)
def test_takeover_is_possible_only_for_concentrated_clusters_below_required_gap(
    concentration, ball_gap, is_optimal
):
    offsets = takeover.make_cluster_offsets(concentration)
    assert np.linalg.norm(offsets, axis=1).max() <= 1
    points = takeover.position_clusters(offsets, ball_gap)
    inertia = wgk.Clustering(points, np.arange(len(points)) // len(offsets)).cost
    total_inertia = len(points) * points.var(axis=0).sum()
    counts = np.arange(1, len(points))
    for direction in make_unit_circle(720)[:360]:
        sorted_points = (points - points.mean(axis=0))[np.argsort(points @ direction)]
        squared_sums = (sorted_points.cumsum(axis=0)[:-1] ** 2).sum(axis=1)
        cut_inertias = total_inertia - squared_sums * (1 / counts + 1 / counts[::-1])
        if cut_inertias.min() < inertia - 1e-9:
            assert not is_optimal
            return
    assert is_optimal
