import shutil
import subprocess
from pathlib import Path
from types import ModuleType
from typing import Literal, NotRequired, TypedDict

import numpy as np
import pytest

from tests.browser.conftest import skip_missing_tool
from tools.generate_types import TypeScriptWriter, generate_declarations
from wgk.ui.protocol import Component, Endpoint, Matrix, Message

TSC_PATH = Path(__file__).parents[2] / "node_modules/.bin/tsc"


class CounterProps(TypedDict):
    count: int
    unit: NotRequired[Literal["%", "x"] | None]


class StepMessage(Message):
    step: int
    path: tuple[tuple[float, float], ...] = ()


def create_module(**declarations):
    module = ModuleType("props")
    vars(module).update(declarations)
    return module


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        (int | float | None, "number | null"),
        (tuple[str, ...], "Array<string>"),
        (dict[str, Matrix], "Record<string, number[][]>"),
    ],
)
def test_translate_builtin_annotations(annotation, expected):
    assert TypeScriptWriter().translate(annotation) == expected


def test_translate_marks_optional_fields():
    writer = TypeScriptWriter()
    writer.translate(CounterProps | StepMessage)
    declarations = "".join(writer.declarations.values())
    for field in ('"count": number;', '"unit"?: "%" | "x" | null;', '"step": number;'):
        assert field in declarations
    assert '"path"?: Array<[number, number]>;' in declarations


def test_translate_rejects_type_without_json_form():
    with pytest.raises(TypeError, match="no JSON form"):
        TypeScriptWriter().translate(np.ndarray)


def test_generate_declarations_rejects_duplicate_endpoint_name():
    module = create_module(
        first=Endpoint[StepMessage, CounterProps]("step"),
        second=Endpoint[StepMessage, CounterProps]("step"),
    )
    with pytest.raises(TypeError, match="'step' is declared twice"):
        generate_declarations([module])


@pytest.mark.parametrize(
    ("props_type", "is_accepted"),
    [
        ("{count: number, key: string}", True),
        ("{count: string}", False),
        ("{count: number, total: number}", False),
    ],
)
def test_tsc_checks_component_against_its_props(tmp_path, props_type, is_accepted):
    if not (TSC_PATH.exists() and shutil.which("node")):
        skip_missing_tool("TypeScript is missing: run npm install.")
    module = create_module(counter=Component[CounterProps, None]("counter"))
    (tmp_path / "types.d.ts").write_text(generate_declarations([module]), "utf-8")
    (tmp_path / "counter.js").write_text(
        f"export default class {{\n/** @param {{{props_type}}} props */\nupdate(props) {{}}\n}}"
    )
    options = ["--allowJs", "--checkJs", "--noEmit", "--strict", "--lib", "es2023"]
    result = subprocess.run(
        [TSC_PATH, *options, "types.d.ts"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (result.returncode == 0) == is_accepted, result.stdout
