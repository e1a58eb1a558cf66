import pytest


@pytest.mark.parametrize(
    ("command_line", "status", "message"),
    [
        ("check none.csv", 2, "does not exist"),
        ("generate --sizes a", 1, "--sizes must be comma-separated numbers; got 'a'"),
        ("generate --overlap --margin 1", 1, "--margin has no meaning"),
        ("generate -o no/a.csv", 1, "a.csv"),
    ],
)
def test_invalid_arguments_give_one_message(run_wgk, command_line, status, message):
    result = run_wgk(command_line)
    assert result.status == status
    assert message in result.stderr


def test_internal_error_gives_short_bug_report(run_wgk, monkeypatch):
    monkeypatch.setattr("wgk.cli.generate.make_clusters", lambda *args, **kwargs: int("x"))
    result = run_wgk("generate")
    assert (result.status, len(result.stderr.splitlines())) == (70, 2)
    assert "bug in wgk" in result.stderr
    assert "ValueError" in result.stderr
