"""Every Python example in README.md and docs/ runs, and prints what its comments state."""

import ast
import contextlib
import io
import re
import textwrap
import tokenize
from pathlib import Path

import pytest

PROJECT_ROOT = Path(__file__).parents[1]
PYTHON_BLOCK = re.compile(r"^ *```(?:python|py)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def collect_examples():
    for path in [PROJECT_ROOT / "README.md", *sorted((PROJECT_ROOT / "docs").rglob("*.md"))]:
        for index, source in enumerate(PYTHON_BLOCK.findall(path.read_text(encoding="utf-8")), 1):
            yield pytest.param(textwrap.dedent(source), id=f"{path.name}-{index}")


EXAMPLES = list(collect_examples())


def run_example(source):
    """Execute `source`. A comment at the end of a top-level `print` call must equal its output."""
    comment_by_line = {
        token.start[0]: token.string.removeprefix("#").strip()
        for token in tokenize.generate_tokens(io.StringIO(source).readline)
        if token.type == tokenize.COMMENT
    }
    namespace = {"__name__": "__main__"}
    for statement in ast.parse(source).body:
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(compile(ast.Module([statement], []), "<example>", "exec"), namespace)
        if ast.unparse(statement).startswith("print(") and statement.end_lineno in comment_by_line:
            assert output.getvalue().strip() == comment_by_line[statement.end_lineno]


@pytest.mark.parametrize("source", EXAMPLES)
def test_example_runs_and_prints_documented_output(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_example(source)


def test_examples_are_collected_from_readme_and_docs():
    assert {"README.md-1", "python-api.md-1"} <= {example.id for example in EXAMPLES}


def test_incorrect_documented_output_is_detected():
    run_example("total = 1 + 1  # An ordinary comment.\nprint(total)  # 2")
    with pytest.raises(AssertionError):
        run_example("print(1 + 1)  # 3")
