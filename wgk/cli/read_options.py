"""The options for reading a table, shared by the commands that take one."""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import typer

from wgk.cli.files import read_file
from wgk.core.errors import InputError
from wgk.core.validation import check_choice
from wgk.io.options import AmbiguityError, DataSource, InputFile, ReadOptions, format_option

if TYPE_CHECKING:
    from wgk.io.dataset import Dataset

_FILE_HELP = "CSV, TSV, plain text, .xlsx, ARFF, Parquet or .npy."
# For each field of `ReadOptions` that takes text: the placeholder and the help.
_TEXT_OPTIONS = {
    "labels": ("COLUMN_OR_FILE", "The cluster labels. Default: a column such as cluster_id."),
    "columns": ("A,B", "The features. Default: the columns of measurements."),
    "ids": ("A,B", "The columns that identify the rows."),
    "delimiter": ("D", "The column separator: one character, or tab or space."),
    "skip": ("2,3", "Rows of the file to skip."),
    "decimal": (".|,", "The decimal mark."),
    "sheet": ("NAME", "The sheet of a workbook."),
    "encoding": ("NAME", "The text encoding, such as cp1250 or utf-16."),
    "labels_column": ("COLUMN", "The column of labels in the labels file."),
    "pair_by": ("COLUMN|position|row-number", "How rows are joined to the labels file."),
    "noise": ("omit|cluster", "Whether the label -1 marks noise or a cluster."),
    "noise_label": ("L", "Leave out the rows with this label."),
}
# For each boolean field: the flags and the help.
_FLAG_OPTIONS = {
    "no_labels": ("--no-labels", "Ignore any labels, and suggest a k."),
    "standardise": ("--standardise", "Scale each feature to mean 0 and standard deviation 1."),
    "transpose": ("--transpose", "Each column is a point, and each row a feature."),
    "distances": ("--distances/--points", "Whether the table holds distances or points."),
    "header": ("--header/--no-header", "Whether a row names the columns."),
    "row_names": ("--row-names/--no-row-names", "Whether the first column names the rows."),
    "totals": ("--totals/--no-totals", "Whether some rows are totals, means or centroids."),
    "comments": ("--comments/--no-comments", "Whether a row such as #a,1,2 is a comment."),
    "match_case": ("--match-case/--no-match-case", "Whether AA and aa are different labels."),
    "na_label": ("--na-label/--no-na-label", "Whether NA is a label or a missing value."),
}
_INTEGER_OPTIONS = {
    "k": "Ignore any labels, and find this many clusters.",
    "header_row": "The number of the row that names the columns.",
}


@dataclass(frozen=True)
class TableArguments:
    """The table that a command was given, and the options for reading it."""

    path: Path
    options: ReadOptions

    @property
    def input_paths(self) -> list[Path]:
        """Every file that `load_dataset` may read."""
        labels_path = Path(self.options.labels or "")
        return [self.path, labels_path] if labels_path.is_file() else [self.path]

    def load_dataset(self) -> Dataset:
        """Read the files. `--labels` names a file unless the table has a column of that name."""
        from wgk.io.dataset import filter_interpretations, read_dataset
        from wgk.io.table import read_table

        source = DataSource(InputFile(self.path.name, read_file(self.path)), self.options)
        if labels_paths := self.input_paths[1:]:
            labels_file = InputFile(labels_paths[0].name, read_file(labels_paths[0]))
            source = DataSource(source.file, self.options.replace(labels=None), labels_file)
        try:
            table = read_table(source.file.data, self.options)
            if self.options.labels in table.names:
                source = DataSource(source.file, self.options)
            return read_dataset(source, table)
        except AmbiguityError as error:
            raise filter_interpretations(error, source) from None


def describe_ineffective_options(dataset: Dataset) -> list[str]:
    """Return a sentence for each given option without which the data would be the same."""
    from wgk.io.dataset import read_dataset

    source = dataset.source
    sentences = []
    for name, value in source.options.model_dump(exclude_defaults=True, exclude={"k"}).items():
        options = source.options.replace(**{name: getattr(ReadOptions(), name)})
        table = dataset.table if options.gives_same_table(source.options) else None
        try:
            other = read_dataset(replace(source, options=options), table)
        except InputError:
            continue
        if (
            (other.columns, other.label_column) == (dataset.columns, dataset.label_column)
            and other.excluded_columns == dataset.excluded_columns
            and np.array_equal(other.clustering.labels, dataset.clustering.labels)
            and dataset.has_same_values(other.clustering)
        ):
            sentences.append(f"{format_option(name, value)} changed nothing for this file.")
    return sentences


def _parse_read_options(arguments: dict[str, Any]) -> ReadOptions:
    values = {name: value for name, value in arguments.items() if value not in (None, "")}
    check_choice(values.get("decimal", "."), [".", ","], "decimal mark")
    check_choice(values.get("noise", "omit"), ["omit", "cluster"], "meaning of noise")
    if "skip" in values and not re.fullmatch(r" *\d{1,9} *(, *\d{1,9} *)*", values["skip"]):
        raise InputError(f"--skip must be comma-separated row numbers; got {values['skip']!r}.")
    for name in values.keys() & {"skip", "columns", "ids"}:
        values[name] = values[name].split(",")
    if values.get("header") is False and "header_row" in values:
        raise InputError("Give --no-header or --header-row, not both.")
    return ReadOptions(**values)


def _build_read_parameters() -> list[inspect.Parameter]:
    annotations: dict[str, Any] = {}
    for name, help_text in _INTEGER_OPTIONS.items():
        option = typer.Option(f"--{name.replace('_', '-')}", min=1, help=help_text)
        annotations[name] = Annotated[int | None, option]
    for name, (metavar, help_text) in _TEXT_OPTIONS.items():
        annotations[name] = Annotated[str | None, typer.Option(metavar=metavar, help=help_text)]
    for name, (flags, help_text) in _FLAG_OPTIONS.items():
        option = typer.Option(flags, help=help_text, show_default=False)
        annotations[name] = Annotated[bool | None, option]
    return [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in annotations.items()
    ]


def with_table_arguments(command: Callable[..., None]) -> Callable[..., None]:
    """Add a FILE argument and the reading options. `command` receives them as `TableArguments`."""
    file_parameter = inspect.Parameter(
        "file",
        inspect.Parameter.POSITIONAL_OR_KEYWORD,
        annotation=Annotated[Path, typer.Argument(exists=True, dir_okay=False, help=_FILE_HELP)],
    )
    own_parameters = list(inspect.signature(command).parameters.values())[1:]
    read_parameters = _build_read_parameters()

    @functools.wraps(command)
    def run_command(file: Path, **arguments: Any) -> None:
        read_arguments = {option.name: arguments.pop(option.name) for option in read_parameters}
        command(TableArguments(file, _parse_read_options(read_arguments)), **arguments)

    parameters = [file_parameter, *own_parameters, *read_parameters]
    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command
