"""Locating the header and the data rows of a table within a grid."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wgk.core.errors import InputError
from wgk.core.formatting import format_count, format_list
from wgk.core.validation import IntArray
from wgk.io import cells as cell_types
from wgk.io.cells import match_cells
from wgk.io.inference.header import FirstRow
from wgk.io.inference.names import ID, is_role_name, match_name, rank_label_name
from wgk.io.options import AmbiguityError, Interpretation, ReadOptions
from wgk.io.readers.grid import MAX_PREAMBLE_ROWS, Grid, find_empty_rows

MAX_SKIPPED_ROWS = 20  # With more invalid rows than this, skipping them is not suggested.
_SENTENCE = re.compile(r"[A-Z][a-z]+( [a-z\d]\S*)*")


@dataclass(frozen=True, eq=False)
class Layout:
    """The position of a table in its grid. Rows are indices into the grid."""

    names: list[str] | None  # One for each column of the grid.
    rows: IntArray
    header_row: int | None = None
    has_row_names: bool = False
    notes: tuple[str, ...] = ()


def find_layout(grid: Grid, options: ReadOptions) -> Layout:
    """Find the table, without empty rows, titles, footnotes and a line that counts the rows."""
    is_included = np.ones(len(grid.widths), dtype=bool)
    is_included[find_empty_rows(grid.columns)] = False
    skipped_rows = [row for row in sorted(set(options.skip)) if 0 < row <= len(is_included)]
    is_included[[row - 1 for row in skipped_rows]] = False
    rows = np.flatnonzero(is_included)
    notes = [f"Skipped as requested: row {format_list(skipped_rows, 6)}."] if skipped_rows else []
    if grid.has_header is None:
        body = _require_rows(rows[rows >= (options.header_row or 0)])
        header_row, body = _RowTypes(grid, body).split(options)
    else:
        header_row = 0 if grid.has_header else None
        body = rows[rows >= grid.has_header]
    _require_rows(body)
    skipped_counts: dict[str, int | np.integer] = {
        "comment line": len(grid.comments.keys() - {header_row}),
        "title row": np.count_nonzero(rows[: np.searchsorted(rows, body[0])] != header_row),
        "footnote row": np.count_nonzero(rows > body[-1]),
    }
    notes += [f"{format_count(n, kind)} skipped." for kind, n in skipped_counts.items() if n]
    header = None
    has_row_names = options.row_names
    if header_row is not None:
        header = grid.comments.get(header_row) or grid.get_row(header_row)
        header, has_row_names = _align_header(grid, header, body, has_row_names)
    _check_row_widths(grid, header, body, options)
    names = header and (header + [""] * len(grid.columns))[: len(grid.columns)]
    return Layout(names or None, body, header_row, bool(has_row_names), tuple(notes))


def _require_rows(rows: IntArray) -> IntArray:
    if not len(rows):
        raise InputError("The file has no data rows: it is empty, or ends with its header.")
    return rows


class _RowTypes:
    """The first and last of `rows`, classified by comparing them with a typical data row.

    The typical row has the count of numbers that accounts for most numbers, so titles and
    footnotes do not affect it. Masks have an entry for each of `positions`, which index `rows`.
    """

    def __init__(self, grid: Grid, rows: IntArray) -> None:
        self.grid = grid
        self.rows = rows
        edge = np.arange(min(len(rows), MAX_PREAMBLE_ROWS))
        self.positions = np.union1d(edge, len(rows) - 1 - edge)
        sample = rows[self.positions]
        raw_cells = pa.concat_arrays([column.take(sample) for column in grid.columns])
        cells = cell_types.trim_cells(raw_cells)
        masks = [
            match_cells(cells, "."),
            cell_types.is_missing(cells),
            cell_types.is_number_like(cells) | match_cells(cells, cell_types.VECTOR),
            match_cells(cells, r"\S \S"),
            match_cells(cells, r"\pL\s?:(\s|$)|^[*†]"),  # As in "Source: ..."
            match_cells(raw_cells, "^ "),
        ]
        self.is_filled, is_missing, is_number, has_space, has_caption, follows_space = (
            mask.reshape(-1, len(sample)).T for mask in masks
        )
        is_word = ~is_missing & ~is_number
        filled_counts = self.is_filled.sum(axis=1)
        word_counts = is_word.sum(axis=1)
        counts = is_number.sum(axis=1) if is_number.any() else filled_counts
        typical_rows = np.flatnonzero(counts == np.bincount(counts, weights=counts).argmax())
        typical = typical_rows[len(typical_rows) // 2]
        is_core = 2 * counts > counts[typical]
        self.width = int(grid.widths[sample[typical]])
        self.is_data_column = 2 * self.is_filled[is_core].sum(axis=0) >= is_core.sum()
        min_counts = cell_types.MIN_NUMERIC_FRACTION * (~is_missing[is_core]).sum(axis=0)
        is_numeric = is_number[is_core].sum(axis=0) > min_counts
        invalid_counts = is_word[:, is_numeric].sum(axis=1)
        self.has_invalid_cells = invalid_counts > 0
        self.is_complete = is_core & (invalid_counts == 0)

        has_other_width = grid.widths[sample] != self.width
        is_lone = (filled_counts == 1) & (self.is_data_column.sum() > 1)
        has_phrase = (is_word & has_space)[:, is_numeric].any(axis=1)
        is_text = invalid_counts + has_phrase > is_number[:, is_numeric].sum(axis=1)
        is_text |= is_word[:, 0] & is_numeric[0] & (grid.delimiter == " ")
        is_text |= has_other_width & (
            (word_counts if grid.delimiter == " " else invalid_counts) > 0
        )
        has_no_values = is_numeric.any() & ~self.is_filled[:, is_numeric].any(axis=1)
        is_text |= (is_lone | has_no_values) & (word_counts > 0)
        # With all the numbers and few more words, it is a data row with a delimiter in its name.
        is_text &= (counts < counts[typical]) | (word_counts > 2 * word_counts[typical])
        is_text |= has_caption[:, 0] & ~has_caption[typical, 0]
        # A sentence, unlike the data rows, has a space after its commas.
        self.is_prose = (follows_space & ~follows_space[typical])[:, 1:2].any(axis=1)
        self.is_prose &= grid.delimiter == ","
        is_title = is_text | (is_lone & has_other_width) | (self.is_prose & has_space[:, 0])
        if self.width > 1 and len(sample) > 2 and is_text[1] and counts[0] <= 3:
            is_title[0] |= "".join(grid.get_row(rows[0])).isdecimal()  # A count above a header.
        is_triangle = np.zeros_like(is_text)
        for step in (1, -1):
            if 2 * np.count_nonzero(np.diff(filled_counts[is_core]) == step) >= is_core.sum():
                offsets = filled_counts - step * self.positions
                is_triangle = (offsets == np.median(offsets[is_core])) & (invalid_counts == 0)
        self.is_title = is_title & ~is_triangle
        self.is_footnote = is_text & ~is_triangle
        if self.width == 1:  # A single word may be a label, or a mistyped number.
            self.is_footnote &= has_space[:, 0]

    def split(self, options: ReadOptions) -> tuple[int | None, IntArray]:
        """Return the header row and the data rows."""
        complete_rows = np.flatnonzero(self.is_complete & ~self.is_title)
        start = int(np.argmin(self.is_title))
        end = len(self.rows)
        if len(complete_rows):
            start = int(np.flatnonzero(self.is_title[: complete_rows[0]]).max(initial=-1)) + 1
            is_below = self.positions > self.positions[complete_rows[-1]]
            end = int(self.positions[is_below & self.is_footnote].min(initial=end))
        body = self.rows[self.positions[start] : end]
        if options.header_row:
            return options.header_row - 1, body
        scores = {index: score for index in range(start) if (score := self._score(index, body))}
        best = max(scores, key=scores.__getitem__, default=None)
        is_full = best is not None and scores[best][0]
        if options.header is False:
            return None, self.rows[best:end] if is_full else body
        first_row = FirstRow(self.grid, body)
        # Below a full header in words, only a row of years can be the actual header.
        is_header = first_row.lists_years() if is_full else first_row.is_header()
        is_count_line = not (is_full or options.header) and first_row.is_count_line()
        if best is not None and is_header is False and is_count_line is False:
            ties = [self.rows[index] for index in scores if index > best and self.width > 1]
            if ties:
                raise self._build_header_question([self.rows[best], ties[0]])
            return int(self.rows[best]), body
        if (row := _find_header_comment(self.grid, body, options.header)) is not None:
            return row, body
        if is_count_line is None:
            skip = (*options.skip, int(body[0]) + 1)
            raise first_row.build_question(Interpretation("It counts the rows", skip=skip))
        if is_count_line:
            return None, body[1:]
        if is_header is None and not options.header:
            raise first_row.build_question(Interpretation("It names the columns", header=True))
        return (int(body[0]), body[1:]) if is_header or options.header else (None, body)

    def _score(self, index: int, body: IntArray) -> tuple[int, ...] | None:
        """Return a sort key for a text row as the header, or None if it is only a title."""
        filled = np.flatnonzero(self.is_filled[index])
        cells = self.grid.get_row(self.rows[index])[: filled.max(initial=0) + 1]
        column_count = int(self.is_data_column.sum())
        role_name_count = sum(is_role_name(cell) and " " not in cell for cell in cells[:50])
        splits_prose = self.grid.delimiter == " " or len(cells) == 1
        is_sentence = bool(splits_prose and _SENTENCE.fullmatch(" ".join(cells)))
        is_sentence = (is_sentence or self.is_prose[index]) and role_name_count < len(cells) / 2
        has_blank_corner = not cells[0] and len(filled) == column_count - 1
        names_features = self.has_invalid_cells[index] or has_blank_corner
        if not names_features or re.search(r':(\s|$)|,"', cells[0]):
            return None
        if len(cells) > self.width:
            is_possible = self.grid.delimiter != " " and not is_sentence
        elif len(filled) == len(cells) == column_count - 1 and (is_sentence or len(cells) == 1):
            is_possible = _can_be_row_names(self.grid, body) and " " not in cells[0]
        elif self.grid.delimiter == " ":
            is_possible = len(cells) >= self.width - 1
        else:  # A title keeps to the left, but names after a blank index reach the right edge.
            is_possible = 2 * len(filled) > column_count or len(cells) >= max(2, column_count)
        is_full = len(cells) <= self.width and len(filled) >= column_count - 1 and not is_sentence
        # A tie goes to the last row if titles split like headers, else to the last block's first.
        position = index if splits_prose else len(cells)
        score = (is_full, not is_sentence, role_name_count, position, self.rows[index] - index)
        return score if is_possible else None

    def _build_header_question(self, rows: list[np.intp]) -> AmbiguityError:
        previews = {int(row) + 1: format_list(self.grid.get_row(row), 4)[:60] for row in rows}
        return AmbiguityError(
            f"Rows {rows[0] + 1} and {rows[1] + 1} both hold text above the numbers, like a header"
            " and a row of units or types. Which names the columns?",
            *(Interpretation(f"Row {n} ({text})", header_row=n) for n, text in previews.items()),
        )


def _find_header_comment(grid: Grid, body: IntArray, is_confirmed: bool | None) -> int | None:
    """Return the row of a comment with a word for each column, as NumPy and QIIME write it."""
    candidates = [
        row
        for row, words in reversed(grid.comments.items())
        if row < body[0]
        and len(words) == grid.widths[body[0]]
        and not any(re.fullmatch(f"{cell_types.NUMBER}|.*[:=]", word) for word in words)
    ]
    if not candidates:
        return None
    row = max(candidates, key=lambda row: sum(map(is_role_name, grid.comments[row])))
    words = grid.comments[row]
    # A remark such as "three clusters" must not turn a feature into the labels.
    if not (is_confirmed or all(map(is_role_name, words))) and any(
        rank_label_name(word) and 2 * len(column.take(body).unique()) > min(40, len(body))
        for word, column in zip(words, grid.columns, strict=False)
    ):
        raise AmbiguityError(
            f"Does the comment “{' '.join(words)[:120]}” name the columns?",
            Interpretation("It names them", header=True),
            Interpretation("It is only a remark", header=False),
        )
    return row


def _has_fractions(grid: Grid, body: IntArray) -> bool:
    pattern = r"^\s*[-+]?\d*[.,]\d*[1-9]\d*([eE].*)?\s*$"
    return bool(match_cells(grid.columns[0].take(body[:1000]), pattern).mean() > 0.5)


def _can_be_row_names(grid: Grid, body: IntArray) -> bool:
    is_unique = len(grid.columns[0].take(body[:1000]).unique()) == len(body[:1000])
    return is_unique and not _has_fractions(grid, body)


def _get_table_width(widths: IntArray) -> tuple[int, bool]:
    """Return the usual row width, and whether the widths rise or fall by 1 as in a triangle."""
    is_triangle = len(widths) > 2 and set(np.diff(widths[:5000]).tolist()) in ({1}, {-1})
    return int(widths.max() if is_triangle else np.bincount(widths).argmax()), is_triangle


def _align_header(
    grid: Grid, header: list[str], body: IntArray, has_row_names: bool | None
) -> tuple[list[str], bool]:
    """Return the header aligned with the columns, and whether the first column names the rows.

    R and pandas leave the name of that column empty, or omit it so that the header is one short.
    """
    width = _get_table_width(grid.widths[body])[0]
    has_fractions = _has_fractions(grid, body)
    starts_with_id = bool(header) and match_name(header[0], ID)
    # A spreadsheet pads a short header with an empty cell.
    is_padded = len(header) == width > 1 and all(header[:-1]) and not header[-1]
    is_padded = is_padded and not starts_with_id and _can_be_row_names(grid, body)
    is_one_short = is_padded or 0 < len(header) == width - 1
    if not is_one_short or not match_cells(grid.columns[width - 1].take(body), r"\S").any():
        has_blank_corner = len(header) > 1 and not header[0] and not has_fractions
        return header, has_blank_corner if has_row_names is None else has_row_names
    header = header[: width - 1]
    may_be_title = _SENTENCE.fullmatch(" ".join(header)) and not any(map(is_role_name, header))
    may_be_title = may_be_title and grid.get_row(body[0])[0].isdecimal()
    if has_row_names is None and (is_padded or has_fractions or starts_with_id or may_be_title):
        raise AmbiguityError(
            "The header has one name too few. Which column has none?",
            Interpretation("The first, which names the rows", row_names=True),
            Interpretation("The last", row_names=False),
        )
    return ([*header, ""], False) if has_row_names is False else (["", *header], True)


def _check_row_widths(
    grid: Grid, header: list[str] | None, body: IntArray, options: ReadOptions
) -> None:
    """Reject rows whose length means that their cells may be under the wrong columns."""
    widths = grid.widths[body]
    width, is_triangle = _get_table_width(widths)
    width = len(header) if header else width
    invalid_rows = body[widths != width if grid.delimiter == " " else widths > width]
    if len(invalid_rows) and grid.delimiter != " ":
        extra_cells = [column.take(invalid_rows) for column in grid.columns[width:]]
        invalid_rows = np.delete(invalid_rows, find_empty_rows(extra_cells))
    if len(invalid_rows) and not is_triangle:
        message = (
            f"Row {invalid_rows[0] + 1} has {format_count(grid.widths[invalid_rows[0]], 'cell')},"
            f" but the table has {format_count(width, 'column')}. Put quotes around any cell that"
            " contains the delimiter, and write NA for an empty one."
        )
        if len(invalid_rows) > min(MAX_SKIPPED_ROWS, max(1, len(body) / 4)):
            raise InputError(message)
        skip = (*options.skip, *(invalid_rows + 1).tolist())
        description = f"Skip {format_count(len(invalid_rows), 'row')}"
        raise AmbiguityError(message, Interpretation(description, skip=skip))
