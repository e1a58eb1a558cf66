import errno
import os
from pathlib import Path

import pytest

TABLE = "x,label\n0,a\n1,a\n50,b\n51,b\n"


def snapshot_directory():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command_line", "message"),
    [
        ("check in.csv --save o.txt --certificate ./o.txt", "two outputs"),
        ("check in.csv --certificate in.csv --force", "input file"),
        ("check in.csv --save sets/../in.csv --force", "input file"),
        ("check in.csv --save hard-link.csv --force", "input file"),
        ("check in.csv --labels old.csv --save old.csv --force", "input file"),
        ("check in.csv --save old.csv", "exists"),
        ("check in.csv --save new.csv --certificate none/c.json", "none does not exist"),
        ("check in.csv --save sets --force", "is a directory"),
        ("check in.csv --save out.xlsx", "name the file out.csv"),
        ("check in.csv --certificate out.csv", "name the file out.json"),
        ("generate -o out.parquet", "name the file out.csv"),
        ("derive sets/set-002.csv -o sets --force", "input file"),
        ("mark any sets -o marks.xlsx", "name the file marks.csv"),
        ("mark any sets -o sets/ann.json --force", "input file"),
        ("mark any sets -o sets/bob.csv --force", "input file"),
    ],
)
def test_unsafe_output_path_is_rejected_before_anything_is_written(run_wgk, command_line, message):
    Path("sets").mkdir()
    for name in ("in.csv", "old.csv", "sets/set-002.csv"):
        Path(name).write_text(TABLE)
    for name in ("sets/ann.json", "sets/bob.csv"):
        Path(name).write_text('{"name": "a submission"}')
    Path("hard-link.csv").hardlink_to("in.csv")
    before = snapshot_directory()
    result = run_wgk(command_line)
    assert result.status == 1
    assert message in result.stderr
    assert snapshot_directory() == before


def test_failed_write_keeps_the_old_file(run_wgk, monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("in.csv").write_text(TABLE)
    Path("out.csv").write_text("old")
    before = snapshot_directory()
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    result = run_wgk("check in.csv --save out.csv --force")
    assert "No space left" in result.stderr
    assert snapshot_directory() == before


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions and symbolic links")
def test_overwrite_keeps_permissions_and_symbolic_link(run_wgk):
    Path("target.tsv").touch(0o600)
    Path("link.tsv").symlink_to("target.tsv")
    assert run_wgk("generate -o link.tsv --force").status == 0
    assert Path("link.tsv").is_symlink()
    assert Path("target.tsv").read_text().startswith("x1\tx2\tlabel\n")
    assert Path("target.tsv").stat().st_mode & 0o777 == 0o600
