"""Formats that declare their columns: Parquet, ARFF and NumPy's .npy."""

import io
import math
import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wgk.core import limits
from wgk.core.errors import InputError
from wgk.io.readers.grid import Grid, check_grid_size

_ARFF_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('.*?'|".*?"|[^\s{]+)[ \t]*(.*)$""")


def read_parquet(data: bytes) -> Grid:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    metadata = file.metadata
    check_grid_size(metadata.num_rows, metadata.num_columns)
    row_groups = map(metadata.row_group, range(metadata.num_row_groups))
    byte_count = sum(group.total_byte_size for group in row_groups)
    limits.check_limit(byte_count, limits.MAX_FILE_BYTES, "bytes after decompression")
    table = file.read().flatten()
    index_names = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    for level in index_names:  # pandas stores a RangeIndex as metadata, not as a column.
        if isinstance(level, dict) and (level["name"] or (level["start"], level["step"]) != (0, 1)):
            index_names = [str(level["name"] or "index")]
            ids = level["start"] + level["step"] * np.arange(len(table))
            table = table.append_column(index_names[0], pa.array(ids))
    names = []
    columns: list[pa.Array] = []
    categorical = set()
    for name, chunked_column in zip(table.column_names, table.columns, strict=True):
        column = chunked_column.combine_chunks()
        column_type = column.type
        if name in index_names or isinstance(column_type, pa.DictionaryType | pa.DurationType):
            categorical.add(len(columns))
        for part_name, part in _flatten_column(name, column):
            names.append(re.sub(r"^__index_level_\d+__$", "index", part_name))
            columns.append(part)
        check_grid_size(len(table), len(columns))
    return _build_grid(columns, names, categorical)


def _flatten_column(name: str, column: pa.Array) -> list[tuple[str, pa.Array]]:
    """Expand vectors and tensors into one column per component, and other objects into text."""
    if isinstance(column, pa.FixedShapeTensorArray):
        column = column.storage
    value_type = getattr(column.type, "value_type", pa.null())
    is_nested = pa.types.is_nested(column.type)
    if is_nested and (pa.types.is_floating(value_type) or pa.types.is_integer(value_type)):
        lengths = pc.list_value_length(column).drop_null().unique().to_pylist()
        if len(lengths) > 1:
            raise InputError(f"Column {name} holds lists of numbers that differ in length.")
        check_grid_size(len(column), sum(lengths))
        return [(f"{name} {i + 1}", pc.list_element(column, i)) for i in range(sum(lengths))]
    if is_nested or isinstance(column, pa.ExtensionArray) or "binary" in str(column.type):
        column = pa.array([None if cell is None else str(cell) for cell in column.to_pylist()])
    return [(name, column)]


def read_arff(text: str) -> Grid | None:
    """Read an ARFF file, or return None if `text` does not declare a relation."""
    if not re.search(r"(?im)^[ \t]*@relation\s", text[:100_000]):
        return None
    import arff

    check_grid_size(text.count("\n"), 0)
    text = re.sub(r"(?im)^[ \t]*@relation\s.*", "@relation data", text, count=1)
    rows = []
    try:
        content = arff.loads(_ARFF_ATTRIBUTE.sub(_normalize_attribute, text), False, arff.DENSE_GEN)
        attributes = content["attributes"]
        for row in content["data"]:
            rows.append(row)
            check_grid_size(len(rows), len(attributes))
    except InputError:
        raise
    except arff.BadLayout:
        raise InputError(
            "Invalid ARFF file: expected @relation, @attribute and @data in that order, then rows"
            " with commas between their values, and no weights."
        ) from None
    except (arff.ArffException, ValueError, IndexError) as error:
        raise InputError(f"Invalid ARFF file: {error}") from None
    return _build_grid(
        [pa.array([row[index] for row in rows]) for index in range(len(attributes))],
        [name for name, _ in attributes],
        {index for index, (_, kind) in enumerate(attributes) if kind != "NUMERIC"},
    )


def _normalize_attribute(declaration: re.Match[str]) -> str:
    """Rewrite a declaration for liac-arff, which rejects tabs, ranges and dates, and truncates
    the values of an integer attribute."""
    kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", declaration[2])
    return f"@attribute {declaration[1]} {re.sub(r'(?i)^date\b.*', 'string', kind)}"


def read_npy(data: bytes) -> Grid:
    stream = io.BytesIO(data)
    # Version 3 differs from version 2 only in the encoding of the field names.
    is_version_1 = np.lib.format.read_magic(stream) == (1, 0)
    read_header = getattr(np.lib.format, f"read_array_header_{1 if is_version_1 else 2}_0")
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise InputError(
            "The .npy file holds pickled Python objects, which could run code when read. Save an"
            " array of numbers or of text instead."
        )
    field_types = [dtype[name] for name in dtype.names] if dtype.names else [dtype]
    has_table_shape = len(shape) == 1 or (len(shape) == 2 and not dtype.names)
    if not has_table_shape or any(field.kind in "cV" for field in field_types):
        raise InputError(f"An array of shape {shape} and dtype {dtype} is not a table.")
    check_grid_size(shape[0], math.prod(shape[1:]) * len(field_types))
    limits.check_limit(math.prod(shape) * dtype.itemsize, limits.MAX_FILE_BYTES, "bytes")
    array = np.load(io.BytesIO(data), allow_pickle=False)
    names = array.dtype.names
    columns = [array[name] for name in names] if names else np.atleast_2d(array.T)
    native_columns = [  # Arrow supports neither long doubles nor swapped byte order.
        column.astype(float if column.dtype.kind == "f" else column.dtype.newbyteorder("="))
        for column in columns
    ]
    return _build_grid([pa.array(column) for column in native_columns], names, set())


def _build_grid(
    columns: list[pa.Array], names: Sequence[str] | None, categorical: set[int]
) -> Grid:
    """Convert typed columns to text. A float gets the shortest text that parses back to it."""
    text_columns = []
    for index, column in enumerate(columns):
        widened_column = column.cast(pa.float64()) if pa.types.is_floating(column.type) else column
        header = pa.array([names[index]] if names else [], pa.string())
        cells = widened_column.cast(pa.string()).fill_null("")
        text_columns.append(pa.concat_arrays([header, cells]))
    widths = np.full(len(text_columns[0]) if columns else 0, len(columns))
    return Grid(text_columns, widths, has_header=bool(names), categorical=frozenset(categorical))
