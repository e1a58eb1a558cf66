import numpy as np
import pytest
from hypothesis import given, settings
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

import wgk
from tests import reference
from wgk.core.assignment import compute_assignment_margins
from wgk.kmeans import lloyd
from wgk.kmeans.margins import MarginAssigner
from wgk.scenes.presets.algorithms import PRESETS


@given(reference.labelled_points(min_size=8, max_size=20))
def test_lloyd_matches_scikit_learn_and_kernel_form(data):
    points, labels = data
    k = len(set(labels))
    seeds = np.arange(k)
    run = wgk.Lloyd(points).run(seeds=seeds)
    if not any(step.refilled for step in run.steps):
        model = KMeans(k, init=points[seeds], n_init=1, tol=0).fit(points)
        assert run.codes.tolist() == model.labels_.tolist()
        assert run.cost == pytest.approx(model.inertia_)
    kernel_run = wgk.Lloyd(reference.compute_distances(points), "precomputed").run(seeds=seeds)
    assert kernel_run.codes.tolist() == run.codes.tolist()


def test_assignment_tie_goes_to_lowest_index():
    run = wgk.Lloyd([0, 1, 2]).run(centres=[[0], [2]])
    assert run.steps[1].codes.tolist() == [0, 0, 1]


def test_empty_cluster_takes_farthest_point():
    run = wgk.Lloyd([0, 1, 2]).run(centres=[[0], [99]])
    assert run.steps[1].codes.tolist() == [0, 0, 1]
    assert run.steps[1].refilled == 1


def test_fewer_distinct_points_than_k():
    assert wgk.Lloyd(np.zeros(3)).run(seeds=[0, 1]).cost == 0
    with pytest.raises(wgk.InputError, match="Only 1 distinct"):
        wgk.best_kmeans(np.zeros(3), 2)


def test_one_seed_per_cluster_can_converge_to_other_clusters(witnesses):
    witness = witnesses["hit_is_not_enough"]
    run = wgk.Lloyd(PRESETS["hit_is_not_enough"].build()).run(seeds=witness["seeds"])
    assert run.codes.tolist() == witness["expect"]["lloyd_labels"]
    assert run.cost == pytest.approx(witness["expect"]["lloyd_cost"])


@pytest.mark.parametrize(
    ("name", "expected_ending"),
    [("hit_is_not_enough_on_distances", "settled"), ("kernel_kmeans_cycles", "cycled")],
)
def test_kernel_kmeans_matches_witness(witnesses, name, expected_ending):
    witness = witnesses[name]
    clustering = PRESETS[name].build()
    assert clustering.distances == pytest.approx(np.array(witness["distances"]))
    run = wgk.Lloyd(clustering).run(seeds=witness["seeds"])
    labellings = [step.codes.tolist() for step in run.steps if step.kind == "assign"]
    assert labellings == witness["expect"]["labellings"][: len(labellings)]
    assert run.ending == expected_ending


def count_misassigned_points(clustering):
    return compute_assignment_margins(clustering).misassigned_points.size


def test_motion_destabilizes_voronoi_cells_but_not_equal_balls():
    voronoi_cells = PRESETS["voronoi_cells"].build()
    equal_balls = PRESETS["equal_balls"].build()
    assert count_misassigned_points(voronoi_cells) == 0
    assert count_misassigned_points(wgk.move(voronoi_cells, 0, (0, 1))) > 0
    assert count_misassigned_points(wgk.move(equal_balls, 0, (0, 1), turn=1)) == 0


def test_two_cluster_threshold_is_tight_on_worst_case_preset():
    clustering = PRESETS["two_cluster_worst_case"].build()
    critical_factor = wgk.spread_needed(clustering, "two_cluster")
    assert wgk.certify(wgk.spread(clustering, critical_factor * 1.01)).optimal is True
    assert wgk.certify(wgk.spread(clustering, critical_factor * 0.98)).optimal is False


def make_ill_conditioned_points(seed, kind):
    points, _ = reference.make_blobs(seed, [60] * 5, 1 + seed % 4, 1.0)
    if kind == "ties":
        return np.round(points * 2)
    if kind == "outliers":
        points[:2] = [[1e15], [-1e9]]
    return points + 1e9 if kind == "offset" else points


@pytest.mark.parametrize("kind", ["plain", "ties", "outliers", "offset"])
@given(seed=reference.seeds)
@settings(max_examples=15)
def test_hamerly_steps_match_definitions(kind, seed):
    points = make_ill_conditioned_points(seed, kind)
    seeds = np.random.default_rng(seed).choice(len(points), 6)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(lloyd, "_MIN_HAMERLY_WORK", 0)
        run = wgk.Lloyd(points).run(seeds=seeds)
    inertia_tolerances = {"rel": 1e-5 if kind == "offset" else 1e-9, "abs": 1e-12}
    distance_tolerance = 1e-5 if kind == "offset" else 0
    for step in run.steps[1:]:
        if step.kind == "move":
            expected = wgk.Clustering(points, step.codes)
            centroids = step.centres[expected.names]
            assert centroids == pytest.approx(expected.centroids, rel=1e-12, abs=1e-12)
            assert step.cost == pytest.approx(expected.cost, **inertia_tolerances)
        else:
            squared_distances = ((points[:, None] - step.centres) ** 2).sum(axis=2)
            min_distances = squared_distances.min(axis=1)
            own_distances = squared_distances[np.arange(len(points)), step.codes]
            assert step.cost == pytest.approx(min_distances.sum(), **inertia_tolerances)
            assert (own_distances > min_distances + distance_tolerance).sum() <= step.refilled
            if kind == "ties" and not step.refilled:
                assert step.codes.tolist() == squared_distances.argmin(axis=1).tolist()


@pytest.mark.parametrize("size", [10, 400])
@pytest.mark.parametrize(
    "cluster_offsets", [[1.7e18] * 3, [1e13, 0, 0]], ids=["constant column", "distant cluster"]
)
def test_algorithms_are_accurate_far_from_origin(size, cluster_offsets):
    expected = wgk.make_clusters([size] * 3, separation="perfect_ball", margin=2, rng=0)
    points = np.column_stack([expected.points, np.array(cluster_offsets)[expected.codes]])
    assert wgk.best_kmeans(points, 3).cost == pytest.approx(expected.cost)
    assert wgk.Lloyd(points).run(seeds=[0, size, 2 * size]).cost == pytest.approx(expected.cost)
    result = wgk.incremental_kmeans(points, 3)
    assert result.perfect
    assert reference.to_partition(result.labels) == reference.to_partition(expected.labels)


@pytest.mark.parametrize("watch", [[9], [0.5], "all"])
def test_run_rejects_invalid_watch(watch):
    with pytest.raises(wgk.InputError, match="watch must be integers from 0 to 2"):
        wgk.Lloyd([0, 1, 9]).run(seeds=[0, 1], watch=watch)


@pytest.mark.parametrize("k", [1, 2, 7, 300])
@pytest.mark.parametrize("kind", ["plain", "ties", "near ties", "distant", "tiny", "far centroid"])
def test_margin_assigner_is_exact_and_never_overstates_margin(kind, k):
    rng = np.random.default_rng(k)
    points = rng.normal(size=(1500, rng.choice([1, 3, 40])))
    if "ties" in kind:
        points = points.round() + (1e-9 * points if kind == "near ties" else 0)
    points[::2] += 1e5 if kind == "distant" else 0
    points *= 1e-90 if kind == "tiny" else 1
    centroids = points[:k].copy()
    centroids[0] *= 1e60 if kind == "far centroid" else 1
    rows = np.arange(100, 1500)
    codes, margins = MarginAssigner(points).assign_rows(rows, centroids)
    squared_distances = cdist(points[rows], centroids, "sqeuclidean")
    assert codes.tolist() == squared_distances.argmin(axis=1).tolist()
    if k > 1:
        nearest, second = np.sqrt(np.sort(squared_distances)[:, :2]).T
        assert (margins <= second - nearest).all()
        if kind in ("plain", "distant", "tiny"):
            assert np.median(margins / (second - nearest)) > 0.5
