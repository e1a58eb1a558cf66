"""One table, written many ways, gives one answer; and its labels come back on the right rows."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.io.helpers import build_npy, build_workbook, load_dataset
from wgk.io.labelled_table import export_labelled_table
from wgk.io.options import AmbiguityError


@st.composite
def draw_table(draw):
    """Points, a column of labels last, and shuffled ids for an index."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n, dim = draw(st.integers(4, 30)), draw(st.integers(1, 4))
    values = (rng.normal(size=(n, dim)) * draw(st.sampled_from([5, 100]))).round(
        draw(st.sampled_from([0, 1, 3, 12]))
    )
    frame = pd.DataFrame(values, columns=["width", "mass", "p", "q"][:dim])
    names = draw(st.sampled_from([[0, 1], [1, 2], ["target", "decoy"], ["a b", "c"]]))
    label_name = draw(st.sampled_from(["label", "cluster_id", "fit.cluster", "Species"]))
    frame[label_name] = rng.permutation(np.resize(names, n))
    ids = rng.permutation(draw(st.sampled_from([n, 5 * n])))[:n] + 1
    return frame.set_axis(draw(st.sampled_from([ids, [f"s{i}" for i in ids]])))


def savetxt(array, **options):
    buffer = io.StringIO()
    np.savetxt(buffer, array, **options)
    return buffer.getvalue()


def encode_frame(frame):
    return np.column_stack([frame.iloc[:, :-1], pd.factorize(frame.iloc[:, -1])[0]])


WRITERS = {
    "pandas": lambda f: (f.to_csv(),),
    "no index": lambda f: (f.to_csv(index=False, sep="\t"),),
    "spaces": lambda f: (f.to_csv(sep=" "),),
    "write.table": lambda f: (f.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),),
    "write.csv2": lambda f: (f.to_csv(sep=";", decimal=","),),
    "parquet": lambda f: (f.to_parquet(),),
    "xlsx": lambda f: (
        build_workbook(Data=[["ID", *f], *f.astype(object).reset_index().values.tolist()]),
    ),
    "savetxt": lambda f: (savetxt(encode_frame(f), header=" ".join(f)),),
    "two arrays": lambda f: (build_npy(encode_frame(f)[:, :-1]), savetxt(encode_frame(f)[:, -1])),
    "a count line": lambda f: (
        savetxt(encode_frame(f)[:, :-1], header=f"{len(f)} {f.shape[1] - 1}", comments=""),
        build_npy(encode_frame(f)[:, -1]),
    ),
    "shuffled ids": lambda f: (
        f.iloc[:, :-1].to_csv(index_label="id"),
        f.iloc[:, -1].sample(frac=1, random_state=0).to_csv(index_label="Sample"),
    ),
}


def read_all_ways(files):
    """The data set, or if the reader asks, that of each interpretation which it alternatives."""
    try:
        return [load_dataset(*files)]
    except AmbiguityError as error:
        return [
            load_dataset(*files, **interpretation.changes)
            for interpretation in error.interpretations
        ]


@pytest.mark.slow
@pytest.mark.parametrize("writer", WRITERS)
@given(frame=draw_table())
@settings(max_examples=20)
def test_table_gives_same_data_in_every_format(writer, frame):
    points, groups = frame.iloc[:, :-1].to_numpy(), pd.factorize(frame.iloc[:, -1])[0]
    assert any(
        np.array_equal(dataset.clustering.points, points)
        and np.array_equal(pd.factorize(dataset.clustering.codes)[0], groups)
        for dataset in read_all_ways(WRITERS[writer](frame))
    )


@given(frame=draw_table(), missing_rows=st.sets(st.integers(0, 3), max_size=2))
@settings(max_examples=50)
def test_exported_labels_align_with_input_rows(frame, missing_rows):
    frame.iloc[sorted(missing_rows), 0] = np.nan
    text = frame.to_csv(index_label="id")
    dataset = load_dataset(text, k=2, standardise=True, columns=tuple(frame.columns[:-1]))
    above = dataset.clustering.points[:, 0] > 1e-9
    saved = export_labelled_table(
        dataset, dataset.clustering.relabel(np.where(above, "high", "low"))
    )
    given, back = (list(csv.reader(io.StringIO(t))) for t in (text, saved.decode()))
    assert [row[:-1] for row in back[1:]] == given[1:]
    assert back[0] == ["label_before" if n == "label" else n for n in given[0]] + ["label"]
    first = frame.iloc[:, 0]
    expected = np.where(first.isna(), "", np.where(first > first.mean() + 1e-9, "high", "low"))
    assert [row[-1] for row in back[1:]] == expected.tolist()


@pytest.mark.parametrize(
    ("text", "saved"),
    [
        (
            "x,note\n-1.50,=1+1\n+2,@a\n3,-",
            """x,note,label\n-1.50,"'=1+1",0\n+2,"'@a",0\n3,-,0\n""",
        ),
        (
            "x,label,label_before\n1,a,b\n3,a,b",
            "x,label_before,label_before_before,label\n1,a,b,a\n3,a,b,a\n",
        ),
        (
            "Title\n\nx;y\n1,5;007\n;\n2,5;007\nTotal;14",
            "x;y;label\n1,5;007;0\n;;\n2,5;007;0\nTotal;14;\n",
        ),
        ('"x" "y"\n"a, b" 1.5 2\n"c" 3 4', ',x,y,label\n"a, b",1.5,2,0\nc,3,4,0\n'),
        ("1.5 2\n# no\n3 4", "column 1,column 2,label\n1.5,2,0\n3,4,0\n"),
    ],
)
def test_exported_table_keeps_cells_and_round_trips(text, saved):
    dataset = load_dataset(text)
    assert export_labelled_table(dataset, dataset.clustering).decode() == saved
    assert np.array_equal(load_dataset(saved).clustering.points, dataset.clustering.points)


def test_exported_single_column_keeps_blank_rows():
    dataset = load_dataset("mass\n1.5\n\n2.5\n9.5\n\n")
    saved = export_labelled_table(dataset, dataset.clustering.relabel([0, 0, 1]))
    assert saved == b"mass,label\n1.5,0\n,\n2.5,0\n9.5,1\n"
