import numpy as np
import pandas as pd
import pytest

from tests.io.helpers import POINTS, load_dataset, load_interpretations
from wgk.core.errors import InputError
from wgk.io.options import AmbiguityError

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.normal(size=(12, 2)), columns=["u", "v"])
CODES = [0, 1, 2] * 4
OTHER_CODES = [0] * 6 + [1] * 6
IDS = [41, 7, 93, 15, 68, 22, 80, 3, 57, 34, 76, 19]


def build_csv(**columns):
    return FRAME.assign(**columns).to_csv(index=False)


@pytest.mark.parametrize(
    "name",
    [
        "cluster_id",
        "fit.cluster",
        ".cluster",
        "KMeans_label",
        "ClusterID",
        "labels_",
        "Cluster No.",
    ],
)
def test_label_column_is_detected_by_name(name):
    dataset = load_dataset(build_csv(target=OTHER_CODES, **{name: CODES}))
    assert (dataset.clustering.labels.tolist(), dataset.columns) == (CODES, ("u", "v"))
    assert dataset.describe_subject(3).startswith(f"Your labels (column {name})")
    assert dataset.excluded_columns == {"target": "other labels"}


def test_equally_ranked_label_columns_raise_ambiguity_if_they_differ():
    assert set(load_interpretations(build_csv(cluster_k3=CODES, cluster_k2=OTHER_CODES))) == {
        "--labels cluster_k3",
        "--labels cluster_k2",
    }
    assert load_dataset(build_csv(cluster_id=CODES, cluster_name=list("abc") * 4)).clustering.k == 3
    assert load_dataset(build_csv(label=list("abcdefghijkl"), cluster=CODES)).clustering.k == 3


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("CustomerID", IDS),
        ("id_patient", IDS),
        ("userid", IDS),
        ("code", [f"{i:04}" for i in IDS]),
        ("Year", [2007, 2008] * 6),
        ("birthYear", [1900 + i for i in IDS]),
        ("date", [45000 + i for i in IDS]),
        ("Unnamed: 0", IDS),
        ("sample", range(101, 113)),
    ],
)
def test_id_and_year_columns_are_excluded(name, values):
    dataset = load_dataset(build_csv(**{name: values}, label=CODES))
    assert (dataset.columns, list(dataset.excluded_columns)) == (("u", "v"), [name])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("custid", IDS),
        ("season", [2007, 2008] * 6),
        ("model_year", [70, 82] * 6),
        ("target", IDS),
        ("patient", sorted(IDS[:6] * 2)),
        ("label_confidence", [55, 90, 97] * 4),
        ("segment", OTHER_CODES),
        ("cluster_size", [4, 4, 7] * 4),
        ("cluster_prob", RNG.random(12)),
        ("remark", [None] * 11 + [0.5]),
    ],
)
def test_doubtful_feature_raises_ambiguity(name, values):
    datasets = load_interpretations(build_csv(**{name: values}, label=CODES))
    assert [dataset.columns for dataset in datasets.values()] == [("u", "v"), ("u", "v", name)]


@pytest.mark.parametrize("name", ["lipid", "classic", "years", "age", "uv_index"])
def test_measurement_column_is_a_feature(name):
    assert name in load_dataset(build_csv(**{name: [*IDS[:11], IDS[0]]}, label=CODES)).columns


def test_integer_codes_without_labels_raise_ambiguity():
    datasets = load_interpretations(build_csv(kind=CODES))
    assert [(dataset.clustering.k, dataset.clustering.dim) for dataset in datasets.values()] == [
        (3, 2),
        (1, 2),
        (1, 3),
    ]
    assert len(load_interpretations(build_csv(kind=CODES), k=3)) == 2
    assert load_dataset(build_csv(kind=CODES), k=5).columns == ("u", "v", "kind")


def test_label_minus_one_raises_noise_ambiguity():
    datasets = load_interpretations(build_csv(cluster=[-1, 0, 1] * 4))
    assert {
        option: (dataset.clustering.n, dataset.clustering.k) for option, dataset in datasets.items()
    } == {
        "--noise omit": (8, 2),
        "--noise cluster": (12, 3),
    }
    assert load_dataset(build_csv(label=[-1, 1] * 6)).clustering.k == 2


def test_frequent_case_variants_raise_ambiguity():
    datasets = load_interpretations(build_csv(label=["AA", "Aa", "aa"] * 4))
    assert {option: dataset.clustering.k for option, dataset in datasets.items()} == {
        "--match-case": 3,
        "--no-match-case": 1,
    }
    assert load_dataset(
        build_csv(label=["SETOSA"] + ["setosa"] * 11)
    ).clustering.names.tolist() == ["setosa"]
    assert load_dataset(build_csv(label=["a", "A"] * 6)).clustering.k == 2


@pytest.mark.parametrize(
    "text", ["0.5 1.25\n1.5 -2\n10.25 3.5\n11.5 4.75", "0,5;1,25\n1,5;-2\n10,25;3,5\n11,5;4,75"]
)
@pytest.mark.parametrize(
    "labels",
    [
        "1\n1\n2\n2\n",
        "group\na\na\nb\nb",
        "a\na\nb\nb",
        "1 1 2 2",
        "kind\na\na\nb\nb",
        "0\n0\n0\n1\n1",
        '"","x"\n"1",1\n"2",1\n"3",2\n"4",2',
    ],
)
def test_labels_without_ids_join_by_position(text, labels):
    clustering = load_dataset(text, labels).clustering
    assert (clustering.points.tolist(), clustering.codes.tolist()) == (POINTS, [0, 0, 1, 1])


@pytest.mark.parametrize(
    "labels",
    [
        "id,label\n11,+\n13,-\n12,+\n14,-",
        "Cluster,Patient\n-,0014\n+,0011\n-,0013\n+,0012",
        "13 -\n11 +\n14 -\n12 +",
        ",who,kind\n0,13,-\n1,11,+\n2,14,-\n3,12,+",
        "key,kind,score\n13,-,0.1\n11,+,0.2\n14,-,0.3\n12,+,0.4\n99,+,0.5",
    ],
)
@pytest.mark.parametrize("header", [",id,x", ",Probe,x"])
def test_labels_join_by_id_whatever_the_column_names(header, labels):
    dataset = load_dataset(f"{header}\n0,11,0.5\n1,12,1\n2,13,50\n3,14,51", labels)
    assert (dataset.clustering.labels.tolist(), dataset.columns) == (list("++--"), ("x",))
    assert "of second)" in dataset.describe_subject(2)


def test_labels_join_by_id_without_headers():
    clustering = load_dataset(
        "101 0.5\n205 1.5\n33 9.5\n48 10.5", "33 2\n101 1\n48 2\n205 1"
    ).clustering
    assert (clustering.dim, clustering.labels.tolist()) == (1, [1, 1, 2, 2])


def test_row_without_label_is_excluded():
    dataset = load_dataset("id,x\np,0.5\nq,1\nr,50", "id,label\nr,b\np,a")
    assert (dataset.clustering.points.ravel().tolist(), dataset.excluded_row_count) == (
        [0.5, 50],
        1,
    )


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("id,label\n1,a\n3,b\n2,a\n5,b", "no row with id '4'"),
        ("id,label\n0,a\n1,b\n2,a\n3,b", "no row with id '4'"),
        ("id,label\n1,a\n2,b\n3,a", "no row with id '4'"),
        ("id,label\np,a\nq,b\nr,a\ns,b", "(?s)no row with id '1'.*--pair-by position"),
        ("id,first,second\n1,a,c\n2,a,d\n3,b,c\n4,b,d", "--labels-column first"),
        ("id,label\n2,a\n1,b\n3,a\n4,b\n2,c", "more than one row for an id"),
        ("1\n2\n2", "4 rows, but the labels file has 3"),
        ("1\n1\n2\n2\n1", "4 rows, but the labels file has 5"),
    ],
)
def test_failed_join_error_names_the_cause(labels, message):
    with pytest.raises(InputError, match=message):
        load_dataset("id,x\n1,0\n2,1\n3,50\n4,51", labels)


@pytest.mark.parametrize("name", ["X", "X1"])
def test_r_index_column_is_not_an_axis(name):
    frame = pd.DataFrame({name: range(1, 13), "u": RNG.random(12), "label": CODES})
    assert load_dataset(frame.to_csv(index=False)).columns == ("u",)
    assert (
        name
        in load_dataset(frame.assign(u=0.5).rename(columns={"u": "X2"}).to_csv(index=False)).columns
    )


def test_serial_number_or_second_index_raises_ambiguity():
    frame = pd.DataFrame({"SEQN": sorted(IDS), "u": RNG.random(12), "label": CODES})
    assert "--columns u" in load_interpretations(frame.to_csv(index=False))
    twice_indexed = frame[["u", "label"]].set_axis([list("abcdefghijkl"), [5, 9] * 6])
    assert "--columns u" in load_interpretations(twice_indexed.to_csv())


def test_excel_error_is_missing_and_minus_one_is_noise_among_words():
    assert load_dataset(
        build_csv(label=["#VALUE!", *CODES[1:]])
    ).clustering.names.tolist() == sorted({*CODES})
    assert (
        load_interpretations(build_csv(label=[-1, *"ab" * 5, "a"]))["--noise omit"].clustering.n
        == 11
    )


@pytest.mark.parametrize("start", [0, 1])
def test_labels_join_by_shuffled_row_numbers(start):
    labels = pd.Series(list("aabb"), np.arange(4) + start, name="label").iloc[[2, 0, 3, 1]]
    datasets = load_interpretations("u\n0.5\n1.5\n8.5\n9.5", labels.to_csv())
    assert datasets["--pair-by row-number"].clustering.labels.tolist() == list("aabb")


def test_join_by_position_rejects_reordered_shared_column():
    points = "u\n0.5\n1.5\n8.5\n9.5"
    assert load_dataset(points, "u,label\n0.5,a\n1.5,a\n8.5,b\n9.5,b").clustering.k == 2
    with pytest.raises(InputError, match="column u, but in different orders"):
        load_dataset(points, "u,label\n8.5,b\n0.5,a\n1.5,a\n9.5,b")


def test_na_among_codes_raises_ambiguity():
    table = "x,label\n0.5,NA\n1.5,NA\n8.5,EU\n9.5,EU\n20.5,APAC\n30.5,\n"
    results = {
        option: dataset.clustering.names.tolist()
        for option, dataset in load_interpretations(table).items()
    }
    assert results == {"--no-na-label": ["APAC", "EU"], "--na-label": ["APAC", "EU", "NA"]}
    assert load_dataset(table.replace("EU", "Adelie")).excluded_row_count == 3


@pytest.mark.parametrize(
    ("index", "ids"),
    [(0, 83_732 + 211 * np.arange(40)), (2, 5 + 3 * np.arange(40))],
    ids=["long", "crowded"],
)
def test_shuffled_serial_numbers_raise_ambiguity(index, ids):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.integers(18, 80, 40), "bmi": rng.normal(25, 3, 40)})
    assert load_dataset(frame.to_csv(index=False), k=2).columns == ("age", "bmi")
    frame.insert(index, "SEQN", rng.permutation(ids))
    assert (
        load_interpretations(frame.to_csv(index=False), k=2)["--columns age,bmi"].clustering.dim
        == 2
    )


def test_target_named_y_raises_ambiguity():
    rows = "".join(f"{i / 3},{i * 1.5},{i % 3},{i % 2}\n" for i in range(12))
    assert "--columns x1,x2" in load_interpretations(f"x1,x2,y,cluster\n{rows}")
    assert load_dataset(f"z,x,y,cluster\n{rows}").columns == ("z", "x", "y")


def test_remark_comment_does_not_name_label_column():
    rows = [f"{i * i % 31} {i * 7 % 23}" for i in range(2, 14)]
    results = load_interpretations("\n".join(["# three clusters", *rows]))
    assert (results["--no-header"].clustering.dim, results["--no-header"].label_column) == (2, None)
    labelled = [f"{row} {i % 2}" for i, row in enumerate(rows)]
    assert load_dataset("\n".join(["# height weight label", *labelled])).label_column == "label"


NAMES = [f"S-{i}" for i in IDS]
MISMATCHED_IDS = {
    "a slip": (NAMES, ["T-1", *NAMES[1:]]),
    "respelled": (NAMES, [name.replace("-", ".") for name in NAMES]),
    "one twice": ([NAMES[1], *NAMES[1:]],) * 2,
    "a part of a key": (list("abcd") * 3,) * 2,
}


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize(("point_ids", "label_ids"), MISMATCHED_IDS.values(), ids=MISMATCHED_IDS)
def test_mismatched_ids_do_not_fall_back_to_position(point_ids, label_ids, index):
    labels = pd.DataFrame({"name": label_ids, "cluster": CODES})
    labels = labels.sort_values("cluster", ignore_index=True).to_csv(index=index)
    assert list(load_interpretations(FRAME.assign(name=point_ids).to_csv(index=index), labels)) == [
        "--pair-by position"
    ]


def test_counters_join_without_contradicting_ids():
    labels = pd.DataFrame({"cluster": CODES})
    for point_ids, label_ids in [({"name": NAMES}, {}), ({}, {"name": NAMES})]:
        dataset = load_dataset(
            FRAME.assign(**point_ids).to_csv(), labels.assign(**label_ids).to_csv()
        )
        assert dataset.clustering.labels.tolist() == CODES


def test_fresh_index_beside_shuffled_index_raises_ambiguity():
    shuffled = FRAME.sample(frac=1, random_state=0)
    datasets = load_interpretations(shuffled.to_csv(), pd.DataFrame({"cluster": CODES}).to_csv())
    by_number, in_order = (dataset.clustering.labels.tolist() for dataset in datasets.values())
    assert (by_number, in_order) == ([CODES[row] for row in shuffled.index], CODES)


def test_reordered_float_key_is_detected_under_any_name():
    labels = pd.DataFrame({"time": FRAME.u, "cluster": CODES})[::-1].to_csv(index=False)
    assert list(load_interpretations(build_csv(), labels)) == ["--pair-by position"]


@pytest.mark.parametrize("predictions", [CODES, list("abc") * 4])
@pytest.mark.parametrize(("known", "method"), [("Species", "kmeans"), ("age_group", "hclust")])
def test_ground_truth_beside_method_column_raises_ambiguity(known, method, predictions):
    with pytest.raises(AmbiguityError) as raised:
        load_dataset(build_csv(**{known: OTHER_CODES, method: predictions}))
    assert [r.arguments for r in raised.value.interpretations] == [
        f"--labels {known}",
        f"--labels {method}",
    ]
    assert (
        load_dataset(build_csv(cluster=OTHER_CODES, **{method: list("abc") * 4})).label_column
        == "cluster"
    )


@pytest.mark.parametrize(
    "other", [[2, 0, 1] * 4, [0, 1, 1] * 4, [0, 1, 2, 3, 1, 2] * 2, [1, 1, 2, *CODES[3:]]]
)
def test_recoded_labels_raise_ambiguity(other):
    datasets = load_interpretations(build_csv(ward=other, cluster=CODES))
    assert [dataset.columns for dataset in datasets.values()] == [("u", "v"), ("u", "v", "ward")]


def test_integer_measurement_left_of_labels_is_a_feature():
    assert load_dataset(build_csv(smoker=OTHER_CODES, cluster=CODES)).columns == (
        "u",
        "v",
        "smoker",
    )
    assert load_dataset(build_csv(cylinders=[4, 6, 8] * 4, cluster=CODES)).columns == (
        "u",
        "v",
        "cylinders",
    )


def test_distance_right_of_labels_raises_ambiguity():
    distances = RNG.random(12)
    assert "--columns u,v" in load_interpretations(build_csv(CLUSTER=CODES, DISTANCE=distances))
    assert load_dataset(build_csv(distance=distances, cluster=CODES)).columns == (
        "u",
        "v",
        "distance",
    )


@pytest.mark.parametrize("name", ["X", "X1", "respondent", "account"])
def test_sampled_ids_raise_ambiguity(name):
    assert "--columns u,v" in load_interpretations(build_csv(**{name: IDS}, cluster=CODES))


@pytest.mark.parametrize("words", [["K", "Na", "Ca"], ["weak", "null", "strong"]])
def test_sodium_and_frequent_null_raise_ambiguity(words):
    datasets = load_interpretations(build_csv(label=words * 4))
    assert sorted(datasets["--na-label"].clustering.names) == sorted(words)
    assert datasets["--no-na-label"].excluded_row_count == 4


def test_rare_null_label_is_missing():
    assert (
        load_dataset(build_csv(label=["null", "weak", *["weak", "strong"] * 5])).excluded_row_count
        == 1
    )
