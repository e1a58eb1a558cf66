import io
import json
import re
import sys
from pathlib import Path

import pytest

from tests.io.helpers import TABLES_DIRECTORY

CASES = json.loads((TABLES_DIRECTORY / "cases.json").read_text())
SEPARATED_CSV = "x,y,label\n0,0.5,a\n1,0.5,a\n50,1.5,b\n51,0.5,b\n"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["check"])
def test_check_reads_sample_file(run_wgk, monkeypatch, case):
    """Where the command may stop, its first suggestion leads to the expected data."""
    monkeypatch.chdir(TABLES_DIRECTORY)
    command_line = f"check {case['check']} --json --effort 0.01"
    result = run_wgk(command_line)
    for _ in range(3):
        if result.status and case.get("may_stop"):
            command_line += " " + re.search(r": (--.*)", result.stderr)[1]
            result = run_wgk(command_line)
    assert result.status == 0, result.stderr
    report = json.loads(result.stdout)
    assert (report["n"], report["k"]) == (case["n"], case["k"])
    assert report["dim"] == case.get("dim", report["dim"])
    assert report["cost"] == pytest.approx(case["cost"], abs=1e-5)


def test_headline_names_rows_and_features_in_text_and_json(run_wgk):
    Path("a.csv").write_text(SEPARATED_CSV)
    headline = json.loads(run_wgk("check a.csv --json").stdout)["headline"]
    assert headline.startswith("Your labels (column label) in a.csv: 4 rows, features x, y. Proven")
    assert run_wgk("check a.csv").stdout.splitlines()[0] == headline


@pytest.mark.parametrize(
    "option",
    ["--skip 99", "--header", "--delimiter ,", "--noise-label 7", "--pair-by position", "--points"],
)
def test_ineffective_option_is_reported(run_wgk, option):
    Path("a.csv").write_text(SEPARATED_CSV)
    assert f"{option} changed nothing" in run_wgk(f"check a.csv {option}").stdout


@pytest.mark.parametrize("option", ["--skip 2", "--columns x", "--standardise", "--no-labels"])
def test_effective_option_is_not_reported(run_wgk, option):
    Path("a.csv").write_text(SEPARATED_CSV)
    result = run_wgk(f"check a.csv {option}")
    assert result.status == 0
    assert "changed nothing" not in result.stdout


def test_option_that_cannot_read_the_file_is_not_suggested(run_wgk):
    Path("a.csv").write_text("x,label\n1,-1\n2,-1\nNA,0\nNA,2\n")
    result = run_wgk("check a.csv")
    assert "--noise cluster" in result.stderr
    assert "--noise omit" not in result.stderr


def test_open_result_suggests_more_effort(run_wgk):
    run_wgk("generate -o open.csv --sizes 60,60,60 --criterion dual --margin -0.1")
    result = run_wgk("check open.csv --effort 1e-6")
    assert result.status == 0
    assert "Add --effort" in result.stdout
    assert "For dual, the clusters" in result.stdout


def test_saved_labels_have_the_reported_lower_inertia(run_wgk):
    run_wgk("generate -o suboptimal.csv --criterion stable --margin -0.5")
    result = run_wgk("check suboptimal.csv --save better.csv --json")
    report = json.loads(result.stdout)
    assert (result.status, report["optimal"]) == (0, False)
    assert report["lower_bound"] <= report["cheaper_cost"] < report["cost"]
    better_report = json.loads(run_wgk("check better.csv --json").stdout)
    assert better_report["cost"] == pytest.approx(report["cheaper_cost"])


def test_suboptimal_result_lists_changes_and_saves_whole_table(run_wgk):
    Path("a.csv").write_text("id,x,label\np,0.0,1\nq,1.0,1\nr,NA,1\ns,2.0,2\nt,9.0,2\n")
    output = run_wgk("check a.csv --standardise --save b.csv --certificate c.json").stdout
    assert "moves 1 of 4 rows" in output
    assert re.search(r"old . new +1 +2\n1 +2 +0\n2 +1 +1", output)
    assert Path("b.csv").read_text() == (
        "id,x,label_before,label\np,0.0,1,1\nq,1.0,1,1\nr,NA,1,\ns,2.0,2,1\nt,9.0,2,2\n"
    )
    certificate = json.loads(Path("c.json").read_text())
    assert (certificate["columns"], certificate["standardised"]) == (["x"], True)
    assert "evidence" in certificate


def test_unlabelled_data_without_gap_compares_values_of_k(run_wgk):
    Path("a.txt").write_text("\n".join(str(x + 0.5) for x in [0, 1, 2, 3, 6, 7, 8, 9, 10]))
    output = run_wgk("check a.txt").stdout
    assert output.startswith("No labels given; the best 2 clusters found in a.txt: 9 rows")
    assert "Proven optimal" in output
    assert "silhouette" in output


def test_unlabelled_data_is_clustered(run_wgk):
    Path("a.txt").write_text("0 0\n0 1\n50 0\n50 1\n0 70\n1 70\n")
    assert json.loads(run_wgk("check a.txt --json").stdout)["k"] == 3
    assert json.loads(run_wgk("check a.txt --k 2 --json").stdout)["k"] == 2
    Path("d.txt").write_text("0 1 9 9\n1 0 9 9\n9 9 0 1\n9 9 1 0\n")
    report = json.loads(run_wgk("check d.txt --distances --k 2 --json").stdout)
    assert (report["dim"], report["gap"], report["optimal"]) == (None, 9, True)


@pytest.mark.parametrize("encoding", ["cp1251", "cp1252", "ascii"])
def test_redirected_output_escapes_unsupported_characters(run_wgk, monkeypatch, encoding):
    Path("a.csv").write_text("Łódź,label\n0,a\n1,a\n50,b\n51,b\n", encoding="utf-8")
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    assert run_wgk("check a.csv").status == 0
    stream.seek(0)
    assert re.search(r"feature .u0141.*\d[x×]", stream.read())
