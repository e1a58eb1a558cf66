import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from tests.io.helpers import build_npy, load_dataset, load_interpretations
from wgk.core.errors import InputError
from wgk.io.export import format_clustering_csv
from wgk.io.labelled_table import export_labelled_table


def format_rows(rows):
    return "\n".join(" ".join(map(str, row)) for row in rows) + "\n"


def build_frame(matrix, ids):
    return pd.DataFrame(matrix, ids, ids)


def format_wrapped_phylip(matrix, ids):
    rows = (
        f"{i} {format_rows([row[:3]])} {format_rows([row[3:]])}"
        for i, row in zip(ids, matrix, strict=True)
    )
    return f"  {len(ids)}\n" + "".join(rows)


LAYOUTS = {
    "numpy": lambda d, ids: format_rows(d),
    "npy": lambda d, ids: build_npy(d),
    "pandas": lambda d, ids: build_frame(d, ids).to_csv(),
    "pandas, named index": lambda d, ids: build_frame(d, ids).to_csv(index_label="id"),
    "pandas, no index": lambda d, ids: build_frame(d, ids).to_csv(index=False),
    "columns in another order": lambda d, ids: build_frame(d, ids).iloc[:, ::-1].to_csv(),
    "write.table": lambda d, ids: build_frame(d, ids).to_csv(sep=" ", index_label=False),
    "check.names": lambda d, ids: (
        build_frame(d, ids).rename(columns=lambda i: f"X{i}" if isinstance(i, int) else i).to_csv()
    ),
    "a printed dist": lambda d, ids: format_rows(
        [ids[:-1], *([ids[i], *d[i, :i]] for i in range(1, len(d)))]
    ),
    "zeros below": lambda d, ids: format_rows(np.triu(d)),
    "zeros above": lambda d, ids: build_frame(np.tril(d), ids).to_csv(),
    "blanks above": lambda d, ids: build_frame(np.where(np.tri(len(d)), d, np.nan), ids).to_csv(),
    "a bare triangle": lambda d, ids: format_rows(row[: i + 1] for i, row in enumerate(d)),
    "a triangle with no diagonal": lambda d, ids: format_rows(row[:i] for i, row in enumerate(d)),
    "rounding on the diagonal": lambda d, ids: format_rows(
        d + np.diag(np.resize([2e-16, -1e-16], len(d)))
    ),
    "phylip": lambda d, ids: format_rows(
        [[len(d)], *([i, *r] for i, r in zip(ids, d, strict=True))]
    ),
    "phylip, wrapped": format_wrapped_phylip,
    "phylip, lower": lambda d, ids: format_rows(
        [[len(d)], *([ids[i], *d[i, :i]] for i in range(len(d)))]
    ),
    "phylip, upper": lambda d, ids: format_rows(
        [[len(d)], *([ids[i], *d[i, i + 1 :]] for i in range(len(d)))]
    ),
    "pairs": lambda d, ids: format_rows(
        [ids[i], ids[j], d[i, j]] for i in range(len(d)) for j in range(i)
    ),
}


def make_distances(n):
    return squareform(pdist(np.random.default_rng(n).normal(size=(n, 2)))).round(5)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("n", [5, 12, 130])
@pytest.mark.parametrize("name", [lambda i: f"s{i}", lambda i: i + 1, lambda i: 3 * i + 2])
def test_distance_layout_gives_matrix(layout, n, name):
    clustering = load_dataset(
        LAYOUTS[layout](make_distances(n), [name(i) for i in range(n)])
    ).clustering
    assert np.array_equal(clustering.distances, make_distances(n))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_distance_layout_round_trips_with_labels(layout):
    dataset, labels = (
        load_dataset(LAYOUTS[layout](make_distances(6), list("pqrstu"))),
        [1, 1, 2, 2, 1, 2],
    )
    reloaded = load_dataset(
        export_labelled_table(dataset, dataset.clustering.relabel(labels))
    ).clustering
    assert (reloaded.distances.tolist(), reloaded.labels.tolist()) == (
        make_distances(6).tolist(),
        labels,
    )


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,0,3,4\nb,3,0,5\nc,4,5,0",
        "0 3 4\n3 0 5\n4 5 0",
        "city,c,a,b\na,4,0,3\nb,5,3,0\nc,0,4,5",
        "c,b,a,city\n4,3,0,a\n5,0,3,b\n0,5,4,c",
        ",a,b,c\na,,3,4\nb,3,0,5\nc,4,5,0\nTotal,7,8,9",
        ",a,b,c,\na,0,3,4,\nb,3,0,5,\nc,4,5,0,",
        ",a,b,c\na,0,,\nb,3,0,\nc,4,5,0",
        ",1,2,3\n1,0,3,4\n2,3,0,5\n3,4,5,0",
        ",group 1,id,year\ngroup 1,0,3,4\nid,3,0,5\nyear,4,5,0",
    ],
)
def test_small_typed_matrix_is_detected(text):
    assert load_dataset(text).clustering.distances.tolist() == [[0, 3, 4], [3, 0, 5], [4, 5, 0]]


@pytest.mark.parametrize("shape", [(1, -1), (-1, 1)])
def test_condensed_vector_raises_ambiguity(shape):
    datasets = load_interpretations(format_rows(squareform(make_distances(9)).reshape(shape)))
    assert np.array_equal(datasets["--distances"].clustering.distances, make_distances(9))
    assert datasets["--points"].clustering.points.size == 36


@pytest.mark.parametrize(
    ("perturbation", "message"),
    [(np.eye(6), "diagonal must be 0"), (np.tri(6, k=-1), "must be symmetric")],
)
def test_invalid_matrix_is_not_read_as_points(perturbation, message):
    with pytest.raises(InputError, match=f"(?s){message}.*--points"):
        load_dataset(format_rows(make_distances(6) + perturbation))


def test_labels_join_matrix_rows_by_name():
    text = ",Oslo,Rome,Bonn\nOslo,0,3,4\nRome,3,0,5\nBonn,4,5,0"
    dataset = load_dataset(text, "town,zone\nRome,south\nBonn,north\nOslo,north")
    assert dataset.clustering.labels.tolist() == ["north", "south", "north"]
    assert load_dataset(format_clustering_csv(dataset.clustering, dataset.columns)).columns == (
        "Oslo",
        "Rome",
        "Bonn",
    )


def test_grid_coordinates_are_not_a_pair_list():
    assert (
        load_dataset(
            format_rows([i, j, i / 3 + j] for i in range(5) for j in range(5)), k=2
        ).clustering.dim
        == 3
    )


def test_melted_matrix_is_read_as_pairs_and_exported_by_id():
    matrix = squareform(pdist(np.random.default_rng(0).normal(size=(5, 2))))
    melted = build_frame(matrix, list("abcde")).stack().reset_index()
    dataset = load_dataset(melted.set_axis(["Var1", "Var2", "value"], axis=1).to_csv())
    assert np.array_equal(dataset.clustering.distances, matrix)
    saved = export_labelled_table(dataset, dataset.clustering.relabel(list("ppqqp"))).decode()
    assert [line[0] + line[-1] for line in saved.splitlines()[1:]] == ["ap", "bp", "cq", "dq", "ep"]


def test_incomplete_pair_list_reports_missing_distance():
    with pytest.raises(InputError, match="distance from a to c is missing"):
        load_dataset("b a 0.1\nc b 0.2\nd c 0.1\ne d 0.3\nf e 0.2\nh g 0.1")


def test_pair_list_rejects_implicit_join_by_position():
    assert list(load_interpretations("b a 1.5\nc a 2.5\nc b 1.5", "p\np\nq")) == [
        "--pair-by position"
    ]


def test_triangle_with_numeric_ids_round_trips():
    dataset = load_dataset("4\n11\n25 1.5\n31 2.5 1.5\n47 3.5 2.5 1.5\n")
    reloaded = load_dataset(export_labelled_table(dataset, dataset.clustering))
    assert np.array_equal(reloaded.clustering.distances, dataset.clustering.distances)
