import gzip
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import wgk
from tests.io.helpers import (
    CLEAN_CSV,
    HEADER,
    LABELS,
    POINTS,
    ROWS,
    build_workbook,
    load_dataset,
    load_interpretations,
)
from wgk.core import limits
from wgk.core.errors import InputError
from wgk.io.export import format_clustering_csv

FRAME = pd.DataFrame(POINTS, columns=["x", "y"]).assign(label=LABELS)
DIALECTS = {
    "clean": CLEAN_CSV,
    "tabs": CLEAN_CSV.replace(",", "\t"),
    "aligned": "\n".join(
        "".join(f"{cell:>9}" for cell in line.split(",")) for line in CLEAN_CSV.splitlines()
    ),
    "decimal commas": CLEAN_CSV.replace(",", ";").replace(".", ","),
    "excel's hint": "sep=;\n" + CLEAN_CSV.replace(",", ";"),
    "stray spaces": CLEAN_CSV.replace(",", " , "),
    "upper case": CLEAN_CSV.replace("label", "LABEL"),
    "a label in another case": CLEAN_CSV.replace("-2.0,café", "-2.0,CAFÉ"),
    "windows": CLEAN_CSV.replace("\n", "\r\n").encode("cp1252"),
    "byte-order mark": CLEAN_CSV.encode("utf-8-sig"),
    "utf-16": CLEAN_CSV.replace(",", "\t").encode("utf-16"),
    "utf-32": CLEAN_CSV.encode("utf-32"),
    "a margin": "".join(f",,{line}\n" for line in CLEAN_CSV.splitlines()),
    "SPSS's bare comma": CLEAN_CSV.replace(",", ";").replace(".", ",").replace("\n0,5", "\n,5"),
    "gzip": gzip.compress(CLEAN_CSV.encode(), mtime=0),
    "xlsx": build_workbook(Data=[["My data"], [], list(FRAME), *FRAME.values.tolist()]),
    "title": "Field survey, spring\n\n" + CLEAN_CSV + "\nSource: our lab\n",
    "totals": CLEAN_CSV + "23.75,7.5,Total\n",
    "padded title": "Field survey,,\n,,\n" + CLEAN_CSV,
    "blank rows": CLEAN_CSV.replace("\n", "\n\n"),
    "trailing separators": CLEAN_CSV.replace("\n", ",\n"),
    "pandas index": "\n".join([f",{HEADER}", *(f"{i},{row}" for i, row in enumerate(ROWS))]),
    "r row names": "\n".join([HEADER, *(f'"{i}",{row}' for i, row in enumerate(ROWS, 1))]),
    "id column": "\n".join([f"ID,{HEADER}", *(f"{7 * i + 3},{row}" for i, row in enumerate(ROWS))]),
    "numpy's header": "# " + CLEAN_CSV.replace(",", " "),
    "comments": f'# the "best, of all\n{HEADER}\n{ROWS[0]}\n#7,7,café\n% 1,2,3\n'
    + "\n".join(ROWS[1:]),
    "a column named #": "\n".join([f"#,{HEADER}", *(f"{i},{row}" for i, row in enumerate(ROWS))]),
    "names with #": "\n".join([f"name,{HEADER}", *(f"#a{i},{row}" for i, row in enumerate(ROWS))]),
    "a count line": "4\n" + CLEAN_CSV,
    "a count of rows and columns": "4,2,2\n" + CLEAN_CSV,
    "doubled and trailing tabs": CLEAN_CSV.replace("\n", ",\n")
    .replace("1.5,-2.0,café,", "1.5,,-2.0,café")
    .replace(",", "\t"),
    "doubled tabs": CLEAN_CSV.replace(",", "\t").replace("1.5\t", "1.5\t\t"),
    "every tab doubled but the header's": "\n".join(
        [HEADER, *(r.replace(",", ",,", 1) for r in ROWS)]
    ).replace(",", "\t"),
    "spaces and decimal commas": CLEAN_CSV.replace(",", " ").replace(".", ","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "old Mac lines": CLEAN_CSV.replace("\n", "\r"),
    "separators after rows only": "\n".join([HEADER, *(f"{row}," for row in ROWS)]),
    "r's print": FRAME.set_axis([5, 17, 3, 120]).to_string(),
    "spaces before quotes": "\n".join([f"{HEADER}, note", *(f'{row}, "a, b"' for row in ROWS)]),
    "a note of two lines": "\n".join([f"{HEADER},note", *(f'{row},"a,\nb"' for row in ROWS)]),
    "parquet": FRAME.set_axis([9, 2, 7, 4]).astype({"label": "category"}).to_parquet(),
    "a gap in an unused column": "\n".join(
        [f"{HEADER},note", f"{ROWS[0]},odd", *(f"{row}," for row in ROWS[1:])]
    ),
}


@pytest.mark.parametrize("data", DIALECTS.values(), ids=DIALECTS)
def test_read_dataset_ignores_file_dialect(data):
    clustering = load_dataset(data).clustering
    assert (clustering.points.tolist(), clustering.labels.tolist()) == (POINTS, LABELS)


def test_header_of_pandas_column_numbers_is_detected():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 2)))
    for text in (
        frame.to_csv(),
        frame.to_csv(index=False),
        frame.assign(label=0).to_csv(index=False),
    ):
        assert np.array_equal(load_dataset(text).clustering.points, frame)


def test_trailing_comment_after_numbers_is_skipped():
    assert load_dataset("1.5 2\n3 4  # check this\n7 1").clustering.points.shape == (3, 2)


def test_header_of_years_or_column_numbers_is_not_a_point():
    assert load_dataset("name,2019,2020\na,1,2\nb,2,1\nc,50,51").columns == ("2019", "2020")
    assert load_dataset("0,1\n1.0,2.5\n2.5,1.0\n5.5,5.0").clustering.n == 3
    assert load_dataset("1,2\n1,2.5\n2.5,1\n5.5,5").clustering.n == 4


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("0,1\n3,5\n5,4\n43,6", {"--header": (3, 2), "--no-header": (4, 2)}),
        (
            "400,450,500\n.1,.2,.3\n.2,.4,.1\n.7,.1,.2\n.3,.3,.9",
            {"--header": (4, 3), "--no-header": (5, 3)},
        ),
        ("9,0.1,target\n0,0.2,other\n3,0.3,other", {"--header": (2, 2), "--no-header": (3, 2)}),
        ("3 2\n1 1\n7 5\n4 9", {"--skip 1": (3, 2), "--no-header": (4, 2)}),
        ("2 3\n1 1\n7 5\n1 9", {"--skip 1": (3, 2), "--no-header": (4, 2)}),
        ("gene,0,5,10,15\np,7,3,9,2\nq,1,8,4,4", {"--header": (2, 4), "--no-header": (3, 4)}),
        (
            "a\n1.5\n2.5\n7.5\n\ncentres\n2\n7.5",
            {"--skip 6": (5, 1), "--skip 6,7,8": (3, 1)},
        ),
        ("a,b\ncm,kg\n1.5,2\n3,4.5", {"--header-row 1": (2, 2), "--header-row 2": (2, 2)}),
        ("a,b\n1.5,2,7.5\n3.5,4.5,1", {"--row-names": (2, 2), "--no-row-names": (2, 3)}),
        ("speed\n1,5\n2,25\n7,5", {"--decimal ,": (3, 1), "--decimal .": (3, 1)}),
        ("a b\n1.5 2\n3\n4 5.5\n6 7", {"--skip 3": (3, 2)}),
        ("n,a,b\np,1.5,2\nq,r,3,4\ns,4,5.5\nt,6,7", {"--skip 3": (3, 2)}),
        ("a,b\n1.5,2\nten,3\n4,5.5\n6,7", {"--skip 3": (3, 2), "--columns b": (4, 1)}),
    ],
)
def test_ambiguous_layout_offers_working_interpretations(text, sizes):
    assert {
        option: dataset.clustering.points.shape
        for option, dataset in load_interpretations(text).items()
    } == sizes


def test_label_value_named_target_does_not_make_a_header():
    assert load_dataset("9,0.1,target\n0,0.2,target\n3,0.3,decoy", labels="3").clustering.n == 3


@pytest.mark.parametrize(
    "answers", [["1,2", "none", "none", "none"], ["1,2", "2,3", "none", "all"]]
)
def test_decimal_mark_ignores_commas_in_text_columns(answers):
    text = pd.DataFrame({"a": [1.125, 1.375, 2.125, 2.875], "b": answers}).to_csv(index=False)
    assert load_dataset(text).clustering.points.ravel().tolist() == [1.125, 1.375, 2.125, 2.875]


def test_empty_cell_between_spaces_keeps_column_alignment():
    frame = pd.DataFrame({"a": [1.5, 2.5, 4.5], "b": [3.5, None, 1.0], "c": [7.5, 8.0, 0.5]})
    assert (
        load_dataset(frame.to_csv(sep=" ")).clustering.points.tolist()
        == frame.dropna().values.tolist()
    )


def test_rows_resembling_totals_or_matrices_remain_points():
    assert load_dataset("x,label\n1,poor\n5,average\n6,average").clustering.n == 3
    assert load_dataset(pd.DataFrame(np.eye(6, 4)).to_csv()).clustering.dim == 4


NAMED_CSV = "name,u,v\na,1.5,2\nb,2.5,1\nc,8.0,9\nd,9.0,7\ne,4.0,4\n"


@pytest.mark.parametrize(
    "last_rows", ["Total,25,23", "Total,5,4.6", "Mean,5.0,4.6\nSD,3.3,3.4\nMax,9,9", "Sum:,,23"]
)
def test_verified_summary_rows_are_skipped(last_rows):
    dataset = load_dataset(NAMED_CSV + last_rows)
    assert dataset.clustering.n == 5
    assert any("skipped" in note for note in dataset.describe_reading())


@pytest.mark.parametrize("last_rows", ["Total,3,3", "Summe,25,23", ",25,23"])
def test_unverified_or_uncaptioned_total_raises_ambiguity(last_rows):
    sizes = {
        option: dataset.clustering.n
        for option, dataset in load_interpretations(NAMED_CSV + last_rows).items()
    }
    assert sizes == {"--totals": 5, "--no-totals": 6}


@pytest.mark.parametrize("word", ["total", "mean", "Max"])
def test_last_singleton_cluster_is_included_whatever_its_name(word):
    assert load_dataset(f"{CLEAN_CSV}70,70,{word}").clustering.labels.tolist() == [*LABELS, word]


def test_axis_column_of_consecutive_integers_is_a_feature():
    assert load_dataset("x,y\n" + "".join(f"{i},{i * i}\n" for i in range(20))).columns == (
        "x",
        "y",
    )


def test_excluded_rows_and_columns_are_reported():
    dataset = load_dataset("row,x,note,label\n1,,a,p\n2,2,b,p\n3,NA,c,q\n4,4,d,\n5,5,e,q\n")
    assert dataset.clustering.points.tolist() == [[2], [5]]
    assert dataset.excluded_columns == {"row": "row numbers", "note": "text"}
    assert "3 rows left out, for a missing value or label: 2, 4, 5." in dataset.describe_reading()


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (CLEAN_CSV.replace("10.25", "ten"), {}, "Row 4, column x: 'ten'"),
        ("1.2x,3\n4,5\n6,7", {}, "Row 1, column 1: '1.2x'"),
        ("x,y\n1,5 cm\n2,6 cm", {}, "Row 2, column y: '5 cm'"),
        ("x\ty\n1,234\t5\n2,345\t6", {}, "decimals or thousands"),
        ("x;y\n1.234;5\n817;6", {}, "point in '1.234' could mark decimals or thousands"),
        (",a,b,c\n,-,-,-\na,0,1,2\nb,1,0,3\nc,2,3,0", {}, "No column is named like row 2"),
        (",a,b,c\na,1,.5,.2\nb,.5,1,.3\nc,.2,.3,1", {}, r"distances\[a, a\]"),
        (CLEAN_CSV, {"labels": "kind"}, "no column 'kind'"),
        (CLEAN_CSV.replace("-2.0,", '-2.0,"'), {}, "Row 3 opens a quote"),
        (f"x\n{2**60}\n{2**60 + 1}\n{2**60 + 100}", {}, "Column x holds .* difference is lost"),
        ("(1.5, 2, 3)\n(2.5, 3, 4)\n(4, 1, 7)", {}, "is not a number"),
        (CLEAN_CSV, {"encoding": "klingon"}, "cannot be read as klingon"),
        (",a,b\na,0,1\nb,2,0", {"distances": True}, r"distances\[a, b\] is 1"),
        ("", {}, "empty"),
        (gzip.compress(CLEAN_CSV.encode(), mtime=0)[:-9], {}, "damaged"),
        (b"PK\x03\x04 not a workbook", {}, "damaged"),
        (bytes(range(256)), {}, "not a table"),
    ],
)
def test_invalid_table_error_names_the_cause(data, options, message):
    with pytest.raises(InputError, match=message):
        load_dataset(data, **options)


@pytest.mark.parametrize(
    ("limit", "inside", "data"),
    [
        ("MAX_FILE_BYTES", 4000, gzip.compress(b"1,2\n" * 1000, mtime=0)),
        ("MAX_POINTS", 1000, b"1,2\n" * 1000),
        ("MAX_WIDE_TABLE_COLUMNS", 3, b"1,2,3\n" * 4),
        ("MAX_TABLE_CELLS", 12, b"1,2,3\n" * 4),
    ],
)
def test_size_limits_are_exact(monkeypatch, limit, inside, data):
    monkeypatch.setattr(limits, limit, inside)
    assert load_dataset(data).clustering.n
    monkeypatch.setattr(limits, limit, inside - 1)
    with pytest.raises(InputError, match="limit"):
        load_dataset(data)


@pytest.mark.parametrize(
    "names", [["=1+1", "@x"], ['a "b", c', "<b>$x$</b>"], ["+a", "'=x"], [-2, 5]]
)
def test_csv_round_trip_keeps_values_and_escapes_formulas(names):
    source = wgk.Clustering(
        np.random.default_rng(0).normal(size=(6, 3)) * 1e-7 + [0, 1e9, 0], names * 3
    )
    text = format_clustering_csv(source, ["=a", "b", "c"])
    reloaded = load_dataset(text)
    assert np.array_equal(reloaded.clustering.points, source.points)
    assert (reloaded.clustering.labels.tolist(), reloaded.columns) == (names * 3, ("=a", "b", "c"))
    assert not any(f"{quote}{sign}" in text for quote in ('"', ",") for sign in "=@+")


@pytest.mark.slow
def test_arbitrary_bytes_give_dataset_or_input_error():
    rng = np.random.default_rng(0)
    tokens = [*"0123456789" * 3, *',;.\t \n\n\r"-eax#:%[]', "Total", "\xff"]
    accepted_count = 0
    for _ in range(200):
        data = "".join(rng.choice(tokens, rng.integers(40))).encode("latin-1")
        with suppress(InputError):
            dataset = load_dataset(data, distances=rng.choice([None, None, True]))
            accepted_count += dataset.clustering.n >= 1
    assert accepted_count >= 20


@pytest.mark.parametrize("line", ["#04-11 Tower B", "% of sales", '// a ""quote""'])
def test_line_inside_quoted_cell_is_not_a_comment(line):
    table = load_dataset(
        NAMED_CSV.replace("\na,", f'\n# a "remark\n"a\n{line}",').replace("\nd,", '\n5" d,')
    )
    assert table.clustering.n == 5
    assert table.table.get_column("name").cells[0].as_py() == "a\n" + line.replace('""', '"')


@pytest.mark.parametrize("name", ["#rain", "% change", "//x"])
def test_named_row_starting_like_comment_raises_ambiguity(name):
    datasets = load_interpretations(
        "# survey, 2, spring\n" + NAMED_CSV.replace("\nb,", f"\n{name},")
    )
    sizes = {option: dataset.clustering.n for option, dataset in datasets.items()}
    assert sizes == {"--comments": 4, "--no-comments": 5}


def test_leading_zero_after_comma_raises_decimal_ambiguity():
    datasets = load_interpretations("19,04\n18,52\n31,77\n30,15\n")
    assert datasets["--decimal ,"].clustering.coordinates[:, 0].tolist()[:2] == [19.04, 18.52]
    assert load_dataset("19,4\n18,52\n31,77\n30,15\n").clustering.dim == 2


NORTH, SOUTH = "N,1.5,10\nN,2.5,14\nN,5.0,12\n", "S,8.0,30\nS,9.5,37\nS,6.5,32\n"


@pytest.mark.parametrize(
    "rows",
    [
        f"Total,33,135\n{NORTH}{SOUTH}",
        f"{NORTH}N Total,9,36\n{SOUTH}S Total,24,99\nGrand Total,33,135\n",
        f"{NORTH}Average,3,12\n{SOUTH}Average,8,33\n",
        f"N (mean),3,12\n{NORTH}S (mean),8,33\n{SOUTH}",
        f"{NORTH}{SOUTH}\n,5.5,22.5\n,3.1,11.8\n",
    ],
)
def test_summary_rows_anywhere_raise_ambiguity(rows):
    points = load_interpretations(f"group,u,v\n{rows}", no_labels=True)["--totals"].clustering
    assert (
        points.coordinates.tolist()
        == load_dataset(f"group,u,v\n{NORTH}{SOUTH}").clustering.coordinates.tolist()
    )


def test_subtotal_of_single_row_group_is_detected():
    rows = f"{NORTH}N Total,9,36\nS,8.5,30\nS Total,8.5,30\n"
    assert load_interpretations(f"group,u,v\n{rows}")["--totals"].clustering.n == 4


def test_label_named_average_remains_a_label():
    rows = f"{NORTH}average,3,12\n{SOUTH}average,1,50\n"
    assert load_dataset(f"group,u,v\n{rows}").clustering.n == 8
