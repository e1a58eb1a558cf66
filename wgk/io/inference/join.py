"""Joining the labels in a second file to the points, by shared ids or by position."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wgk.core.errors import InputError
from wgk.core.formatting import format_count, format_list
from wgk.core.validation import IntArray
from wgk.io.cells import cast_to_floats, to_numpy
from wgk.io.inference.columns import Column
from wgk.io.inference.distances import DistanceMatrix
from wgk.io.inference.header import is_counter
from wgk.io.inference.labels import Labels, parse_labels
from wgk.io.inference.roles import Role, choose_label_column, is_axis
from wgk.io.options import AmbiguityError, InputFile, Interpretation, ReadOptions
from wgk.io.readers.formats import read_grid
from wgk.io.readers.grid import Grid
from wgk.io.table import Table, build_table

_BY_POSITION = Interpretation("Pair the rows in order", pair_by="position")
_TRANSPOSED = Interpretation("Each column is a point", transpose=True)

type _Match = tuple[_Key, _Key] | None  # A key of the points, and its key in the labels file.


class _Key:
    """A column that may identify rows. `is_id` says that it is known to."""

    def __init__(self, name: str, cells: pa.Array, is_id: bool = True) -> None:
        self.name = name
        self.cells = cells
        self.is_id = is_id
        values = pc.replace_substring_regex(cells, r"^0*(\d+)(\.0*)?$", r"\1")  # 0014 is 14.
        lower_values = pc.utf8_lower(values)
        self.values = lower_values if len(lower_values.unique()) == len(values.unique()) else values
        numbers = cast_to_floats(cells)
        # Any two files can count their rows, so a shared counter is weak evidence.
        self.is_counter = numbers is not None and is_counter(numbers)
        self.is_row_number = numbers is not None and is_counter(np.sort(numbers))

    def find_in(self, other: _Key) -> IntArray:
        """Return the row of `other` that has each of this key's values, or -1."""
        return to_numpy(pc.index_in(self.values, other.values).fill_null(-1)).astype(np.intp)


def join_labels(
    file: InputFile, table: Table, matrix: DistanceMatrix | None, options: ReadOptions
) -> tuple[Labels, str, str | None]:
    """Return the labels of the points, the name of their column, and the key in `table`, if any."""
    point_count = len(matrix.values) if matrix else len(table)
    labels_table = _read_labels_file(file, point_count, options)
    if options.labels_column:
        label_column: Column | None = labels_table.get_column(options.labels_column)
    else:
        label_column = choose_label_column(labels_table.roles, "labels_column")
    label_keys = [
        _Key(column.name, column.cells, labels_table.holds_ids(column))
        for column in labels_table.columns
        if len(labels_table.columns) > 1
        if column is not label_column and (column.is_integer or not column.is_numeric)
    ]
    match = None
    if options.pair_by != "position":
        point_keys = _find_point_keys(table, matrix, label_keys, options)
        match = _match_keys(point_keys, label_keys)
        if match is None or (options.pair_by is None and match[1].is_counter):
            header = _Key("", pa.array([column.header for column in table.columns]))
            if not (matrix or options.transpose) and any(
                key.is_id and not key.is_counter and np.mean(header.find_in(key) >= 0) > 0.5
                for key in label_keys
            ):
                raise AmbiguityError("The labels file lists the table's columns.", _TRANSPOSED)
            _check_ids(match, point_keys, label_keys, len(labels_table) == point_count)
            _check_order(table, labels_table, matrix, match)
    label_column = label_column or _choose_unnamed_labels(labels_table, match and match[1].name)
    labels = parse_labels(label_column, options)
    if match:
        rows = match[0].find_in(match[1])
        note = f"Labels were matched to rows by id ({match[0].name} and {match[1].name})."
        if unused_count := len(labels_table) - len(np.unique(rows[rows >= 0])):
            note += f" The labels file has {format_count(unused_count, 'row')} more."
        return labels.reindex(rows, note), label_column.name, match[0].name
    if (label_count := len(labels_table)) != point_count:
        message = f"The table has {point_count:,} rows, but the labels file has {label_count:,}."
        fits_columns = label_count == list(table.roles.values()).count(Role.FEATURE)
        raise AmbiguityError(message, _TRANSPOSED) if fits_columns else InputError(message)
    note = "Labels were matched to rows by position."
    return labels.reindex(np.arange(point_count), note), label_column.name, None


def _read_labels_file(file: InputFile, point_count: int, options: ReadOptions) -> Table:
    """Read the labels file. The number of points decides whether it has a header."""
    try:
        grid = read_grid(file.data, ReadOptions(decimal=".", comments=options.comments))
        if np.count_nonzero(grid.widths) == 1 and len(grid.columns) == point_count:
            cells = pa.array(grid.get_row(grid.widths.argmax()))
            grid = Grid([cells], np.ones(point_count, dtype=np.intp), has_header=False)
        try:
            table = build_table(grid, ReadOptions())
        except AmbiguityError:
            table = build_table(grid, ReadOptions(header=False, totals=False))
        if table.layout.names is None and len(table) == point_count + 1:
            last_column = table.columns[-1]
            is_new_word = not last_column.is_numeric and last_column.factorized[1][1:].min() > 0
            if is_new_word or last_column.cells[0].as_py() == "0":  # pandas names a Series 0.
                table = build_table(grid, ReadOptions(header=True))
    except InputError as error:  # The options that a question suggests apply to the table only.
        raise InputError(f"In the labels file {file.name}: {str(error).splitlines()[0]}") from None
    return table


def _find_point_keys(
    table: Table, matrix: DistanceMatrix | None, label_keys: list[_Key], options: ReadOptions
) -> list[_Key]:
    """Return the keys that may identify the points, restricted by `options.pair_by`."""
    if options.pair_by == "row-number":
        is_zero_based = any(key.is_row_number and "0" in key.values.tolist() for key in label_keys)
        numbers = np.arange(len(matrix.values) if matrix else len(table)) + (not is_zero_based)
        return [_Key("row number", pa.array(numbers).cast(pa.string()))]
    features = table.get_columns(options.columns or ())
    keys = [
        _Key(column.name, column.cells, table.holds_ids(column))
        for column, role in table.roles.items()
        if not matrix and column not in features and (options.ids is None or role is Role.IDS)
        if table.holds_ids(column)
        or role is Role.TEXT
        or (column.is_integer and column.is_unique and not is_axis(column, table.columns))
    ]
    keys += [_Key("name", pa.array(matrix.names))] if matrix and matrix.names else []
    chosen_keys = [key for key in keys if (options.pair_by or key.name).lower() == key.name.lower()]
    if options.pair_by and not chosen_keys:
        choices = format_list([*(key.name for key in keys), "position"])
        raise InputError(f"--pair-by is {options.pair_by!r}, which holds no ids. Use {choices}.")
    return chosen_keys


def _match_keys(point_keys: list[_Key], label_keys: list[_Key]) -> _Match:
    """Return two keys such that all the ids of one are in the other, preferring real ids."""
    matches: dict[int, list[tuple[_Key, _Key]]] = {}
    for label_key in label_keys:
        label_count = len(label_key.cells)
        is_unique = len(label_key.values.unique()) == label_count
        for point_key in point_keys:
            rows = point_key.find_in(label_key)
            shared_count = len(np.unique(rows[rows >= 0]))
            is_complete = shared_count == label_count or (shared_count == len(rows) and is_unique)
            counter_count = point_key.is_counter + label_key.is_counter
            # Counters of different lengths were made separately, as after dropping rows.
            is_renumbered = counter_count == 2 and label_count != len(rows)
            is_credible = point_key.is_id or (rows.min() >= 0 and not label_key.is_counter)
            if is_complete and is_credible and not is_renumbered:
                matches.setdefault(counter_count, []).append((point_key, label_key))
    best = matches[min(matches)] if matches else []
    if len({point_key.find_in(label_key).tobytes() for point_key, label_key in best}) > 1:
        raise AmbiguityError(
            "The two files share several id columns, which pair their rows differently.",
            *(Interpretation(f"By {a.name} and {b.name}", pair_by=a.name) for a, b in best),
        )
    return best[0] if best else None


def _check_ids(
    match: _Match, point_keys: list[_Key], label_keys: list[_Key], same_length: bool
) -> None:
    """Reject a join by position or by a counter if the files have other ids that do not match."""
    point_ids = [key for key in point_keys if key.is_id and not (match and key.is_counter)]
    if match and not (point_ids and match[0].is_counter):
        return
    label_ids = [
        key
        for key in label_keys
        if key.is_id
        or (key.is_row_number and not key.is_counter)
        or any(not p.is_counter and np.mean(p.find_in(key) >= 0) > 0.7 for p in point_ids)
    ]
    if any(point.values.equals(label.values) for point in point_ids for label in label_ids):
        return
    for key in label_ids:
        peers = [p for p in point_ids if p.is_counter == key.is_counter or p.name == key.name]
        if peers:
            absent_ids = peers[0].cells.filter(peers[0].find_in(key) < 0).to_pylist()
            problem = f"more than one row for an id in {key.name}"
            if absent_ids:
                problem = f"no row with {peers[0].name} {absent_ids[0][:40]!r}"
        elif not key.is_counter and (key.is_row_number or point_ids):
            problem = f"ids in {key.name} that the table lacks"
        else:
            continue
        by_number = Interpretation("They number the table's rows", pair_by="row-number")
        options = [by_number, _BY_POSITION] if key.is_row_number and not peers else [_BY_POSITION]
        message = f"The labels file has {problem}."
        raise AmbiguityError(message, *options) if same_length else InputError(message)


def _check_order(
    table: Table, labels_table: Table, matrix: DistanceMatrix | None, match: _Match
) -> None:
    """Reject a join by position or by a counter if the row order is undefined or differs."""
    if match and not match[0].is_counter:
        if len(match[0].cells) == len(labels_table) and not labels_table.columns[0].header:
            raise AmbiguityError(
                "The table's rows are numbered out of order. The labels file may use those"
                " numbers, or may only count its own rows.",
                Interpretation("It uses the table's numbers", pair_by=match[0].name),
                _BY_POSITION,
            )
        return
    if matrix and not matrix.is_ordered:
        raise AmbiguityError(
            "A list of pairs gives its points no order, and the labels file has none of its ids.",
            Interpretation("The labels follow the sorted ids", pair_by="position"),
        )
    for column in () if matrix else labels_table.columns:
        is_key = 2 * column.distinct_count > len(labels_table) and not is_counter(column.numbers)
        for other, role in table.roles.items():
            if is_key or (other.header == column.header != "" and role is not Role.LABELS):
                a, b = (pa.array(c.values) if c.is_numeric else c.cells for c in (column, other))
                if not a.equals(b) and a.sort().equals(b.sort()):
                    raise AmbiguityError(
                        f"Both files have column {column.name}, but in different orders, and no"
                        " ids pair their rows. Sort them alike, or give each row a unique id.",
                        _BY_POSITION,
                    )


def _choose_unnamed_labels(table: Table, key_name: str | None) -> Column:
    """Return the only column that is neither an id nor a measurement, or ask which it is."""
    candidates = [column for column in table.columns if column.name != key_name]
    candidates = [c for c in candidates if not table.holds_ids(c)] or candidates[-1:]
    candidates = [c for c in candidates if c.is_integer or not c.is_numeric] or candidates
    candidates = [c for c in candidates if not c.is_unique] or candidates
    if len(candidates) > 1:
        options = [Interpretation(column.name, labels_column=column.name) for column in candidates]
        raise AmbiguityError("Which column of the labels file holds the labels?", *options[:8])
    return candidates[0]
