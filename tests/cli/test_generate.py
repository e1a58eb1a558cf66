import json
from pathlib import Path

import pytest


@pytest.mark.parametrize("criterion", ["variational", "dual", "perfect_ball"])
def test_generated_data_meets_criterion_when_read_back(run_wgk, criterion):
    result = run_wgk(f"generate --sizes 20,9,30 --dim 4 --criterion {criterion} --margin 0")
    Path("a.csv").write_text(result.stdout)
    report = json.loads(run_wgk("check a.csv --json").stdout)
    assert (report["n"], report["dim"], report["k"]) == (59, 4, 3)
    assert report["criteria"][criterion]["holds"] is True
    assert report["criteria"][criterion]["margin"] < 1e-6


def test_overlapping_data_is_labelled_with_the_optimum(run_wgk):
    run_wgk("generate -o a.csv --overlap --sizes 10,10 --shuffle")
    report = json.loads(run_wgk("check a.csv --json").stdout)
    assert (report["optimal"], report["criteria"]["variational"]["holds"]) == (True, False)


def test_shuffle_permutes_the_rows(run_wgk):
    rows = run_wgk("generate").stdout.splitlines()
    shuffled_rows = run_wgk("generate --shuffle").stdout.splitlines()
    assert rows != shuffled_rows
    assert sorted(rows) == sorted(shuffled_rows)


def test_derive_separates_source_and_does_not_overwrite(run_wgk):
    run_wgk("generate -o a.csv --criterion stable")
    summary = json.loads(run_wgk("derive a.csv --count 2 --criterion nice_ball --json").stdout)
    assert summary["spread"] > 1
    report = json.loads(run_wgk("check derived/set-002.csv --json").stdout)
    assert report["criteria"]["nice_ball"]["holds"]
    before = Path("derived/set-001.csv").read_text()
    assert "exists" in run_wgk("derive a.csv --seed 1").stderr
    assert Path("derived/set-001.csv").read_text() == before
