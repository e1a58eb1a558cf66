import gzip
import io
import pickle
import sqlite3
import uuid
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io

from tests.io.helpers import POINTS, build_npy, build_workbook, load_dataset, load_interpretations
from wgk.core.errors import InputError, LimitError

SHEET = [["x", "y"], *POINTS]
LARGER = [["x", "y"], *([i / 2, i * i] for i in range(9))]


def capture_bytes(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def test_hidden_sheet_is_read_only_on_request():
    data = build_workbook(hidden=["Old"], Old=LARGER, Notes=[["See Results"]], Results=SHEET)
    assert load_dataset(data).clustering.points.tolist() == POINTS
    assert "sheet Results" in load_dataset(data).describe_subject(2)
    assert load_dataset(data, sheet="old").clustering.n == 9


def test_several_numeric_sheets_raise_ambiguity():
    datasets = load_interpretations(build_workbook(First=SHEET, Second=LARGER))
    assert {option: dataset.clustering.n for option, dataset in datasets.items()} == {
        "--sheet First": 4,
        "--sheet Second": 9,
    }


def test_uncomputed_formulas_are_reported():
    rows = [["x", "y", "z"], *([x, y, f"=A{i}+B{i}"] for i, (x, y) in enumerate(POINTS, 2))]
    with pytest.raises(InputError, match="Column z holds formulas with no stored values"):
        load_dataset(build_workbook(Data=rows))
    assert (
        load_interpretations(build_workbook(Data=rows))["--columns x,y"].clustering.points.tolist()
        == POINTS
    )


def test_uncomputed_formulas_in_total_row_are_ignored():
    rows = [["who", "x"], ["p", 0.5], ["q", 1.5], ["r", 4], ["Total", "=SUM(B2:B4)"]]
    assert load_dataset(build_workbook(Data=rows)).clustering.n == 3


def test_huge_sparse_sheet_is_rejected_before_allocation():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = 1, 2
    with pytest.raises(LimitError, match="row 1,048,576 and column 16,384"):
        load_dataset(capture_bytes(book.save))


@pytest.mark.parametrize("kind", ["<f8", ">f8", "<f4", "<f2", "<i2"])
def test_npy_keeps_every_value(kind):
    array = (np.random.default_rng(0).normal(size=(7, 2)) * 100).astype(kind)
    assert np.array_equal(load_dataset(build_npy(array)).clustering.points, array)


def test_npy_supports_named_fields_and_labels():
    records = np.rec.fromrecords([(*p, i // 2) for i, p in enumerate(POINTS)], names="a,b,cluster")
    for dataset in (
        load_dataset(build_npy(records)),
        load_dataset(build_npy(POINTS), build_npy(["p", "p", "q", "q"])),
    ):
        clustering = dataset.clustering
        assert (clustering.points.tolist(), clustering.codes.tolist()) == (POINTS, [0, 0, 1, 1])


def test_arff_supports_strings_missing_values_and_nominal_class():
    text = (
        "% about\n@RELATION r\n@attribute who string\n@attribute 'a b' integer\n"
        "@attribute kind {1,2}\n@data\n'p, q',0.5,1\nr,?,1\ns,1.5,1\nt,7.5,2\nu,9,2\n"
    )
    clustering = load_interpretations(text)["--labels kind"].clustering
    assert (clustering.points.ravel().tolist(), clustering.labels.tolist()) == (
        [0.5, 1.5, 7.5, 9],
        [1, 1, 2, 2],
    )


def test_pickled_data_is_never_loaded(tmp_path):
    class Payload:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    for data in (pickle.dumps(Payload()), build_npy(np.array([Payload()]))):
        with pytest.raises(InputError, match="pickle"):
            load_dataset(data)
    assert not (tmp_path / "ran").exists()


def build_database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table t (x)")
    return connection.serialize()


def write_zip(buffer):
    with zipfile.ZipFile(buffer, "w") as zipped:
        zipped.writestr("a.csv", "1,2")


FRAME = pd.DataFrame(POINTS, columns=["x", "y"])
UNSUPPORTED_FILES = {
    "JSON": FRAME.to_json(orient="records"),
    "HTML": FRAME.to_html(),
    "Stata": capture_bytes(FRAME.to_stata),
    "Feather": capture_bytes(FRAME.to_feather),
    "npz": capture_bytes(lambda buffer: np.savez(buffer, POINTS)),
    "MATLAB": capture_bytes(lambda buffer: scipy.io.savemat(buffer, {"X": POINTS})),
    "zip archive": capture_bytes(write_zip),
    "SQLite": build_database(),
    "R data": gzip.compress(b"X\n\0\0\0\3"),
    "PDF": "%PDF-1.4\n1 0 obj\n2 0 obj\n",
    "LIBSVM": "1 1:0.5 2:0.25\n2 1:0.1 3:7\n",
    "differ in length": pd.DataFrame({"readings": [[1.5], [2.5, 3.5]]}).to_parquet(),
    "LaTeX": "\\begin{tabular}{rr}\n1 & 2 \\\\\n3 & 4 \\\\\n\\end{tabular}",
    "FASTA": ">a\nACGT\n>b\nAGGT\n",
    "Newick": "((a:1,b:2):1,c:3);\n",
    "shape \\(2, 2, 2\\)": build_npy(np.zeros((2, 2, 2))),
    "is damaged": build_npy(POINTS).replace(b"NUMPY\x01", b"NUMPY\x00"),
    "damaged": build_npy(POINTS)[:-9],
}


@pytest.mark.parametrize("description", UNSUPPORTED_FILES)
def test_unsupported_format_error_names_the_format(description):
    with pytest.raises(InputError, match=description):
        load_dataset(UNSUPPORTED_FILES[description])


@pytest.mark.parametrize(
    ("words", "encoding"),
    [("père mère", "cp1252"), ("Kłopotek Wierzchoń", "cp1250"), ("Москва Казань", "cp1251")],
)
@pytest.mark.parametrize("copies", [1, 40])
def test_detected_encoding_is_applied_and_reported(words, encoding, copies):
    first, second = words.split()
    dataset = load_dataset(("x,label\n" + f"0.5,{first}\n9.5,{second}\n" * copies).encode(encoding))
    assert set(dataset.clustering.labels) == {first, second}
    assert encoding in dataset.describe_subject(2)


def test_encoding_option_overrides_detection():
    data = "x,label\n0.5,élève\n9.5,été\n".encode("cp1252")
    assert load_dataset(data, encoding="cp1252").clustering.labels.tolist() == ["élève", "été"]
    assert load_dataset(data, encoding="cp1250").clustering.labels.tolist() == ["élčve", "été"]


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("title", [None, "Our survey"])
def test_table_is_found_anywhere_on_its_sheet(index, title):
    rows = [["u", "v"], [1, 2], [3, 9], [8, 4]]
    names = [None, 0, 1, 2] if index else [None] * 4
    body = [[None, name, *row] for name, row in zip(names, rows, strict=True)]
    dataset = load_dataset(build_workbook(Data=[[title], [], *body, [], [None, "Source: us"]]))
    assert dataset.clustering.points.tolist() == rows[1:]


def test_merged_label_cell_applies_to_each_row():
    frame = pd.DataFrame(POINTS, [list("aabb"), list("pqrs")], ["u", "v"])
    dataset = load_dataset(capture_bytes(frame.rename_axis(["cluster", "name"]).to_excel))
    assert dataset.clustering.labels.tolist() == list("aabb")


def test_parquet_expands_vectors_and_excludes_other_objects():
    others = {"tags": [["a"], []] * 2, "raw": b"\xff", "took": pd.to_timedelta([1, 5, 2, 9], "s")}
    dataset = load_dataset(pd.DataFrame({"embedding": POINTS} | others).to_parquet(), k=2)
    assert (dataset.clustering.points.tolist(), list(dataset.excluded_columns)) == (
        POINTS,
        list(others),
    )


def test_npy_supports_long_doubles():
    assert (
        load_dataset(build_npy(np.array(POINTS, np.longdouble))).clustering.points.tolist()
        == POINTS
    )


@pytest.mark.parametrize("name", ["plot", None])
def test_parquet_keeps_pandas_range_index_as_ids(name):
    frame = pd.DataFrame(POINTS, pd.RangeIndex(40, 0, -10, name=name), ["u", "v"])
    dataset = load_dataset(frame.to_parquet(), "id,label\n10,b\n20,b\n30,a\n40,a")
    assert (dataset.columns, dataset.clustering.labels.tolist()) == (("u", "v"), list("aabb"))


def test_arff_supports_keel_ranges():
    header = '@relation r\n@attribute "a b" integer [0, 9]\n@attribute class{x,y}\n@data\n'
    assert load_dataset(header + "0.5,x\n9,y\n").clustering.points.ravel().tolist() == [0.5, 9]
    with pytest.raises(InputError, match="no weights"):
        load_dataset(header + "0.5,x,{2}\n9,y\n")


def test_parquet_supports_uuid_and_tensor_columns():
    table = pa.table(
        {
            "key": pa.array([uuid.UUID(int=index).bytes for index in range(4)], pa.uuid()),
            "tensor": pa.FixedShapeTensorArray.from_numpy_ndarray(np.array(POINTS)),
        }
    )
    dataset = load_dataset(capture_bytes(lambda buffer: pq.write_table(table, buffer)))
    assert dataset.clustering.points.tolist() == POINTS
    assert list(dataset.excluded_columns) == ["key"]


@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
def test_npy_supports_non_latin_field_names():
    records = np.rec.fromrecords(POINTS, names=["длина", "幅"])
    dataset = load_dataset(build_npy(records))
    assert dataset.columns == ("длина", "幅")
    assert dataset.clustering.points.tolist() == POINTS
