"""Input files, the options for reading them, and the error that asks for an option."""

import shlex
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from wgk.core.errors import InputError

_GRID_FIELDS = {"sheet", "encoding", "delimiter", "decimal", "comments", "distances", "transpose"}
_TABLE_FIELDS = _GRID_FIELDS | {"header", "header_row", "row_names", "totals", "skip", "ids"}


class ReadOptions(BaseModel):
    """The reading options of `wgk check`. None means that the value is inferred from the file.

    Scene files store these fields, so their names and meanings are part of that format. A new
    field defaults to None, which is not stored.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    comments: bool | None = None
    transpose: bool | None = None

    header: bool | None = None
    header_row: Annotated[int, Field(ge=1)] | None = None  # Row numbers start at 1.
    row_names: bool | None = None
    totals: bool | None = None
    skip: tuple[int, ...] = ()

    distances: bool | None = None
    columns: tuple[str, ...] | None = None
    ids: tuple[str, ...] | None = None
    standardise: bool = False

    labels: str | None = None  # A column of the table.
    no_labels: bool = False
    k: Annotated[int, Field(ge=1)] | None = None
    labels_column: str | None = None  # A column of the labels file.
    pair_by: str | None = None  # A column of the table, "position" or "row-number".
    noise: Literal["omit", "cluster"] | None = None
    noise_label: str | None = None
    match_case: bool | None = None
    na_label: bool | None = None

    def replace(self, **changes: Any) -> ReadOptions:
        """Return a copy with the given fields changed."""
        return self.model_copy(update=changes)

    def gives_same_table(self, other: ReadOptions) -> bool:
        """Return whether `other` agrees on every field that `read_table` uses."""
        return all(getattr(self, name) == getattr(other, name) for name in _TABLE_FIELDS)

    @property
    def ignores_labels(self) -> bool:
        return bool(self.k or self.no_labels)


@dataclass(frozen=True)
class InputFile:
    """The base name and the content of a file."""

    name: str
    data: bytes


@dataclass(frozen=True)
class DataSource:
    """Everything that determines a data set."""

    file: InputFile
    options: ReadOptions = ReadOptions()  # noqa: RUF009  (immutable)
    labels_file: InputFile | None = None


class Interpretation:
    """One way to read a file: a description, and the `ReadOptions` fields that select it."""

    def __init__(self, description: str, **changes: Any) -> None:
        self.description = description
        self.changes = changes

    @property
    def arguments(self) -> str:
        """The equivalent command-line arguments."""
        return " ".join(format_option(name, value) for name, value in self.changes.items())


class AmbiguityError(InputError):
    """Raised when plausible interpretations of a file give different data."""

    def __init__(self, question: str, *interpretations: Interpretation) -> None:
        lines = [f"  {option.description}: {option.arguments}" for option in interpretations]
        super().__init__("\n".join([question, *lines]))
        self.question = question
        self.interpretations = interpretations


def format_option(name: str, value: object) -> str:
    """Return the command-line form of one `ReadOptions` field."""
    flag = name.replace("_", "-")
    if value is False:
        return "--points" if name == "distances" else f"--no-{flag}"
    if value is True:
        return f"--{flag}"
    text = ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
    return f"--{flag} {shlex.quote(text)}"
