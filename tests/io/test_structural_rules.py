"""Appended columns, summary rows, declared matrices, vectors, unit signs and explicit options."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from tests.io.helpers import CLEAN_CSV, LABELS, POINTS, load_dataset, load_interpretations
from wgk.core.errors import InputError
from wgk.io.options import AmbiguityError

DISTANCES = squareform(pdist(np.random.default_rng(0).normal(size=(6, 2)))).round(4)


def make_frame(seed, k=3, dim=2, digits=2):
    rng = np.random.default_rng(seed)
    codes = rng.permutation(np.arange(rng.integers(5 * k, 20 * k)) % k)
    points = (rng.normal(size=(len(codes), dim)) + 2 * codes[:, None]).round(digits)
    return pd.DataFrame(points, columns=list("uvw")[:dim]).assign(cluster=codes)


@pytest.mark.parametrize("options", [{}, {"labels": "cluster"}, {"k": 3}])
def test_features_right_of_label_column_need_confirmation(options):
    frame = make_frame(0)
    datasets = load_interpretations(frame.assign(extra=frame.u**2).to_csv(index=False), **options)
    assert [dataset.columns for dataset in datasets.values()] == [("u", "v"), ("u", "v", "extra")]


def test_features_all_right_of_label_column_need_no_confirmation():
    text = make_frame(0)[["cluster", "u", "v"]].to_csv(index_label="id")
    assert load_dataset(text).columns == ("u", "v")


@pytest.mark.parametrize("options", [{}, {"no_labels": True}])
@pytest.mark.parametrize("statistic", ["mean", "sum"])
@pytest.mark.parametrize(("k", "dim", "digits"), [(2, 2, 1), (3, 1, 2), (8, 3, 6)])
def test_trailing_cluster_statistics_raise_ambiguity(k, dim, digits, statistic, options):
    for seed in range(5):
        frame = make_frame(seed, k, dim, digits)
        summary = frame.groupby("cluster", as_index=False).agg(statistic).round(min(digits, 3))
        text = pd.concat([frame, summary]).to_csv(index=False)
        datasets = load_interpretations(text, **options)
        assert datasets["--totals"].clustering.n == len(frame)
        assert datasets["--no-totals"].clustering.n == len(frame) + k


@pytest.mark.parametrize("statistics", [["mean"], ["sum"], ["mean", "std"]])
def test_trailing_overall_statistics_raise_ambiguity(statistics):
    frame = make_frame(0)[["u", "v"]]
    text = pd.concat([frame, frame.agg(statistics).round(2)]).to_csv(index=False)
    assert load_interpretations(text, k=2)["--totals"].clustering.n == len(frame)


def test_single_point_at_cluster_mean_remains_a_point():
    frame = make_frame(0)
    text = pd.concat([frame, frame.groupby("cluster", as_index=False).mean()[:1]]).to_csv(
        index=False
    )
    assert load_dataset(text).clustering.n == len(frame) + 1


@pytest.mark.parametrize("digits", [0, 1, 2])
def test_ordinary_points_are_not_summary_rows(digits):
    for seed in range(25):
        frame = make_frame(seed, digits=digits)
        text = frame.to_csv(index=False)
        assert load_dataset(text, columns=("u", "v")).clustering.n == len(frame)


@pytest.mark.parametrize(
    "name", ["strain {}", "E. coli {}", "Chimpanze{}", "{}", "{} K12"], ids=repr
)
@pytest.mark.parametrize("layout", ["square", "lower", "wrapped"])
def test_phylip_names_occupy_ten_columns(name, layout):
    names = [name.format(index + 1) for index in range(6)]
    lines = ["    6"]
    for index, row in enumerate(DISTANCES):
        cells = [f"{value:.4f}" for value in row[: index if layout == "lower" else None]]
        if layout == "wrapped":
            cells[3] = f"\n  {cells[3]}"
        lines.append(f"{names[index]:<10}{' '.join(cells)}")
    dataset = load_dataset("\n".join(lines))
    assert np.array_equal(dataset.clustering.distances, DISTANCES)
    assert list(dataset.columns) == names


@pytest.mark.parametrize(
    ("layout", "entries"),
    [
        ("FULL_MATRIX", DISTANCES.ravel()),
        ("UPPER_ROW", DISTANCES[np.triu_indices(6, 1)]),
        ("LOWER_COL", DISTANCES[np.triu_indices(6, 1)]),
        ("LOWER_ROW", DISTANCES[np.tril_indices(6, -1)]),
        ("UPPER_DIAG_COL", DISTANCES[np.tril_indices(6)]),
    ],
)
def test_tsplib_explicit_weights_are_distances(layout, entries):
    header = f"NAME: a\nDIMENSION : 6\nEDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION\n"
    body = " ".join(map(str, entries))
    text = f"{header}{body}\nDISPLAY_DATA_SECTION\n1 0 0\nEOF\n"
    assert np.array_equal(load_dataset(text).clustering.distances, DISTANCES)
    with pytest.raises(InputError, match="do not fit DIMENSION"):
        load_dataset(f"{header}{body} 7\n")


@pytest.mark.parametrize("ids", [list("abcdef"), range(1, 7)], ids=["text", "integers"])
def test_pair_list_with_extra_columns_raises_ambiguity(ids):
    rows = [
        f"{ids[i]},{ids[j]},{DISTANCES[i, j]},{0.01 * (i + j):.2f}"
        for i in range(6)
        for j in range(i)
    ]
    datasets = load_interpretations("\n".join(["from,to,dist,p", *rows]), k=2)
    assert np.array_equal(datasets["--distances --columns dist"].clustering.distances, DISTANCES)


@pytest.mark.parametrize(
    "template", ["[{}, {}]", "[ {}\n {}]", "({},{})", "{{{},{}}}", "c({}, {})", "{} {}"]
)
def test_text_vectors_are_split_into_features(template):
    frame = pd.DataFrame({"vector": [template.format(*point) for point in POINTS], "label": LABELS})
    assert load_dataset(frame.to_csv(index=False)).clustering.points.tolist() == POINTS
    frame.insert(0, "length", [63, 29, 92, 168])
    datasets = load_interpretations(frame.to_csv(index=False))
    assert datasets["--columns vector"].clustering.points.tolist() == POINTS


@pytest.mark.parametrize("cell", ["[0.5, 1.5, 2.5]", "[0.5 ... 2.5]"])
def test_ragged_or_truncated_vectors_are_reported(cell):
    text = pd.DataFrame({"size": [3, 9, 4], "vector": ["[1.5, 2.5]", cell, cell]}).to_csv()
    with pytest.raises(AmbiguityError, match="column vector"):
        load_dataset(text)


@pytest.mark.parametrize("template", ["{}%", "{} %", "${}", "{}\u00a0€", "£ {}", "{} zł"])
@pytest.mark.parametrize(("delimiter", "decimal_mark"), [(",", "."), (";", ","), ("\t", ",")])
def test_uniform_unit_sign_is_removed(template, delimiter, decimal_mark):
    rows = [f"{x}{delimiter}{template.format(y)}".replace(".", decimal_mark) for x, y in POINTS]
    dataset = load_dataset("\n".join([f"u{delimiter}v", *rows]))
    assert dataset.clustering.points.tolist() == POINTS


@pytest.mark.parametrize("cells", [("5%", "0.06"), ("$5", "€6")])
def test_mixed_unit_signs_are_reported(cells):
    with pytest.raises(InputError, match="is not a number"):
        load_dataset("u,v\n1.5,{}\n2.5,{}\n".format(*cells))


@pytest.mark.parametrize("marker", [":", "..", "NA"])
def test_missing_value_marker_excludes_row(marker):
    dataset = load_dataset(f"{CLEAN_CSV}7.5,{marker},thé\n")
    assert dataset.clustering.points.tolist() == POINTS
    assert dataset.excluded_row_count == 1


@pytest.mark.parametrize(("option", "delimiter"), [(":", ":"), ("tab", "\t"), ("\\t", "\t")])
def test_delimiter_option_overrides_detection(option, delimiter):
    dataset = load_dataset(CLEAN_CSV.replace(",", delimiter), delimiter=option)
    assert dataset.clustering.points.tolist() == POINTS


@pytest.mark.parametrize("index_label", ["name", None, False])
@pytest.mark.parametrize("delimiter", [",", " "])
def test_transpose_option_makes_columns_points(index_label, delimiter):
    frame = pd.DataFrame(POINTS, list("pqrs"), ["u", "v"]).assign(cluster=LABELS).T
    text = frame.to_csv(sep=delimiter, index_label=index_label)
    dataset = load_dataset(f"Our survey\n\n{text}Source: us\n", transpose=True)
    assert dataset.clustering.points.tolist() == POINTS
    assert dataset.clustering.labels.tolist() == LABELS


def test_labels_file_naming_columns_suggests_transpose():
    text = pd.DataFrame(POINTS, list("pqrs"), ["u", "v"]).T.to_csv()
    datasets = load_interpretations(text, "sample,cluster\ns,2\nr,2\nq,1\np,1\n")
    assert datasets["--transpose"].clustering.labels.tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize(("cell", "option"), [("0", "0"), ("0.0", "0"), ("Other", "other")])
def test_noise_label_option_excludes_rows(cell, option):
    dataset = load_dataset(f"x,label\n0.5,1\n1.5,1\n40.5,{cell}\n9.5,2\n", noise_label=option)
    assert dataset.clustering.points.ravel().tolist() == [0.5, 1.5, 9.5]


def test_ids_option_excludes_column_and_joins_by_it():
    text = "plot,u\n7,0.5\n3,1.5\n9,8.5\n"
    dataset = load_dataset(text, "key,label\n9,b\n7,a\n3,a\n", ids=("plot",))
    assert dataset.excluded_columns == {"plot": "ids"}
    assert dataset.clustering.labels.tolist() == list("aab")


def test_headline_names_row_count_and_first_and_last_features():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 30))).add_prefix("f")
    subject = load_dataset(frame.to_csv(index=False)).describe_subject(2)
    assert subject.endswith(
        "5 rows, 30 features f0, f1, f2, f3, f4, f5, f6, f7, ..., f27, f28, f29"
    )


@pytest.mark.parametrize("header", ["country,2020", "country,2021,2019,2020"])
def test_single_or_unsorted_years_in_first_row_raise_ambiguity(header):
    rows = [
        f"{name}{f',{value}' * header.count(',')}"
        for name, value in zip("abc", [15, 25, 85], strict=True)
    ]
    assert load_interpretations("\n".join([header, *rows]))["--header"].clustering.n == 3


def test_semicolons_with_thousands_separators_and_currency():
    dataset = load_dataset("u;v\n1.234,50 €;1\n2.000,00 €;2\n-5,00 €;7\n")
    assert dataset.clustering.points.tolist() == [[1234.5, 1], [2000, 2], [-5, 7]]


def test_phrase_in_first_data_row_is_reported_and_not_a_header():
    with pytest.raises(AmbiguityError, match=r"Row 2, column u: 'about 1\.5'"):
        load_dataset("u,v,w\nabout 1.5,2,3\n2.5,1,4\n8.5,9,1\n9.5,7,2\n")
