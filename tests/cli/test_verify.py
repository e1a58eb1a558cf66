import json
from pathlib import Path

import pandas as pd
import pytest
from sklearn.datasets import load_iris


@pytest.fixture
def certified_table(run_wgk):
    """A table that is read with several options, and its certificate."""
    points, species = load_iris(return_X_y=True)
    table = pd.DataFrame(points, columns=list("abcd")).assign(kind=species)
    table.to_csv("iris.csv", index=False, sep=";")
    result = run_wgk(
        "check iris.csv --labels kind --columns a,c --standardise --certificate c.json"
    )
    assert result.status == 0, result.stderr
    return table


def test_verify_reads_table_as_certificate_records(run_wgk, certified_table):
    result = run_wgk("verify iris.csv c.json")

    assert result.status == 0, result.stderr
    assert f"below {json.loads(Path('c.json').read_text())['lower_bound']:.10g}" in result.stdout
    assert "independently" in result.stdout


def test_verify_fails_for_changed_cell(run_wgk, certified_table):
    certified_table.loc[7, "a"] += 0.1
    certified_table.to_csv("iris.csv", index=False, sep=";")

    result = run_wgk("verify iris.csv c.json")

    assert result.status == 1
    assert "other data" in result.stderr


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"data_sha256": 3}'])
def test_verify_fails_for_invalid_certificate(run_wgk, content):
    Path("a.csv").write_text("x,label\n0,a\n1,a\n50,b\n51,b\n")
    Path("c.json").write_text(content)

    result = run_wgk("verify a.csv c.json")

    assert result.status == 1
    assert "certificate" in result.stderr


def test_verify_finds_labels_file_and_reports_repeated_computation(run_wgk):
    Path("a.txt").write_text("0.5 1\n1.5 2\n30.5 9\n50.5 1\n51.5 2\n")
    Path("labels.txt").write_text("1\n1\n0\n2\n2\n")
    assert (
        run_wgk("check a.txt --labels labels.txt --noise-label 0 --certificate c.json").status == 0
    )

    result = run_wgk("verify a.txt c.json")

    assert result.status == 0, result.stderr
    assert "repeated its own computation" in result.stdout
