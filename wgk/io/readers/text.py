"""Delimited text: comments, the delimiter, and splitting into cells."""

import csv
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from wgk.core.errors import InputError
from wgk.core.formatting import format_count
from wgk.io.cells import EXCEL_ERROR, MISSING_VALUES, NUMBER, match_cells, to_numpy
from wgk.io.options import AmbiguityError, Interpretation, ReadOptions
from wgk.io.readers.grid import MAX_PREAMBLE_ROWS, Grid, check_grid_size, find_empty_rows

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
_NO_DELIMITER = "\x1f"  # Splitting at this control character gives a single column.
_COMMENT = re.compile(rf"[ \t]*(?!{EXCEL_ERROR}|#N/A)(#|%|//)")
# In "#SampleID" and "% fat,% water" the sign is part of the first column name.
_COMMENT_PREFIX = re.compile(r"^\s*(#+|[%/]+(?!.*[,;\t]))( +|\s*$)")
_JOINED_NUMBER = re.compile(
    rf"(?!{NUMBER}\s?[^\d,;|\t]{{0,3}}$)"  # A number with a unit sign is one cell.
    r"(.*(\d[;|\t]|[;|\t][-\d]|\d,[^\d\s]|\.\d+,\d)|[-+.\d]+([, ] ?[-+.\d]+)+$)"
)
_DELIMITER_SAMPLE_LINES = 30  # CleverCSV is slow, and its choice is stable well before this.
_SAMPLE_CHARACTERS = 300_000
_MAX_LINE_CHARACTERS = 100_000  # Below the field size limit of the csv module.


def read_delimited_text(text: str, options: ReadOptions) -> Grid:
    """Split text into cells. Comments become blank rows, so that row numbers match the file."""
    check_grid_size(text.count("\n"), 0)
    text = text[hint.end() :] if (hint := re.match(r'"?sep=."?', text)) else text  # Excel's hint.
    comments = _find_comments(text)
    uncommented_text = _clear_lines(text, comments)
    lines = _sample_lines(uncommented_text)
    if not lines:
        raise InputError("The file is empty.")
    delimiter = _parse_delimiter(options.delimiter) or _infer_delimiter(lines, options.decimal)
    if data_rows := _find_rows_among_comments(comments, lines, delimiter, options.comments):
        comments = {row: line for row, line in comments.items() if row not in data_rows}
        uncommented_text = _clear_lines(text, comments)
    if delimiter == " " and " # " in uncommented_text:  # NumPy allows trailing comments.
        uncommented_text = re.sub(r'(?m)(?<=\d) +# [^"\n]*$', "", uncommented_text)
    comment_fields = {row: _split_comment(line, delimiter) for row, line in comments.items()}
    return replace(_split_text(uncommented_text, delimiter), comments=comment_fields)


def _parse_delimiter(option: str | None) -> str | None:
    delimiter = (DELIMITERS | {"\\t": "\t", "pipe": "|"}).get((option or "").lower(), option)
    if delimiter is not None and not re.fullmatch(r"[\t !#-~]", delimiter):
        raise InputError(
            f"--delimiter must be one ASCII character or one of {', '.join(DELIMITERS)}; got"
            f" {delimiter[:20]!r}."
        )
    return delimiter


def _infer_delimiter(lines: list[str], decimal_mark: str | None) -> str:
    """Let CleverCSV choose among the delimiters that occur in the data lines."""
    lines = [re.sub(r'"[^"]*"', _mask_quoted_cell, line) for line in lines]
    lines = [re.sub(" +", " ", line.strip(" ")) for line in lines]
    if _is_decimal_comma_column(lines, decimal_mark):
        return _NO_DELIMITER
    sample = _select_data_lines(lines)
    counts = {mark: sum(mark in line for line in sample) for mark in DELIMITERS.values()}
    candidates = [delimiter for delimiter, count in counts.items() if 2 * count >= len(sample)]
    candidates = [d for d in candidates if not _leaves_numbers_joined(sample, d)] or candidates
    if len(candidates) < 2:
        return candidates[0] if candidates else _NO_DELIMITER
    dialect = clevercsv.Detector().detect("\n".join(sample), delimiters=candidates)
    if dialect is None or not dialect.delimiter:
        names = [name for name, delimiter in DELIMITERS.items() if delimiter in candidates]
        if names[1:] == ["space"]:  # Spaces also occur within cells.
            return candidates[0]
        fixes = [Interpretation(name.capitalize(), delimiter=name) for name in names]
        raise AmbiguityError("Which character separates the columns?", *fixes)
    return str(dialect.delimiter)


def _mask_quoted_cell(cell: re.Match[str]) -> str:
    return '"0"' if re.fullmatch(f'"{NUMBER}"', cell[0]) else '"text"'


def _select_data_lines(lines: list[str]) -> list[str]:
    """Return the lines with the delimiters that most lines of numbers have, excluding prose."""
    groups: dict[frozenset[str], list[str]] = {}
    for line in list(filter(_has_numbers, lines)) or lines:
        # Beside another delimiter, a comma may be a decimal mark that only some lines have.
        delimiters = frozenset(";\t|").intersection(line) or frozenset(",").intersection(line)
        groups.setdefault(delimiters, []).append(line[:2000])
    return max(reversed(groups.values()), key=len)[-_DELIMITER_SAMPLE_LINES:]


def _has_numbers(line: str) -> bool:
    """Return whether a line has a digit and is not a sentence, in which most items are words."""
    items = re.split(",? ", line)
    is_sentence = 2 * sum(item.strip(".:()").isalpha() for item in items) >= len(items)
    number_pattern = r'\d[.,]\d|[,;\t|]"?[-\d]|\d[;\t|]' if is_sentence else r"\d"
    return re.search(number_pattern, line) is not None


def _leaves_numbers_joined(lines: list[str], delimiter: str) -> bool:
    """Return whether splitting at `delimiter` leaves cells such as "5;2" in most lines."""
    rows = [line.split(None if delimiter == " " else delimiter) for line in lines]
    joined_count = sum(any(_JOINED_NUMBER.match(cell.strip()) for cell in row) for row in rows)
    return 2 * joined_count >= len(lines)


def _is_decimal_comma_column(lines: list[str], decimal_mark: str | None) -> bool:
    """Return whether each line such as 1,5 is one number. Ask if it could be two."""
    is_number = [re.fullmatch(r"-?\d+(,\d+)?", line) is not None for line in lines]
    if not any(is_number):
        return False
    start = is_number.index(True)
    end = len(lines) - is_number[::-1].index(True)
    numbers = lines[start:end]
    pairs = [line for line in numbers if "," in line]
    other_lines = lines[:start] + lines[end:]
    if not pairs or not all(is_number[start:end]) or any(map(_has_numbers, other_lines)):
        return False
    header = lines[start - 1] if start and " " not in lines[start - 1] else ""
    if "," in header or decimal_mark:
        return "," not in header and decimal_mark == ","
    has_count_line = numbers[0] == str(len(pairs)) and len(numbers) == len(pairs) + 1
    has_leading_zero = any(re.search(r",0\d", line) for line in pairs)  # Nobody writes 4 as 04.
    if has_count_line or (len(pairs) == len(numbers) and not start and not has_leading_zero):
        return False
    raise AmbiguityError(
        f"Is {pairs[0]} one number or two?",
        Interpretation("One, with a decimal comma", decimal=","),
        Interpretation("Two", decimal="."),
    )


def _find_comments(text: str) -> dict[int, str]:
    """Return the lines that start with #, % or // outside a quoted cell, by row index."""
    if not any(sign in text for sign in "#%/"):
        return {}
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n")[0].values
    has_sign = match_cells(lines, r"^[ \t]*(#|%|//)")
    if not has_sign.any():
        return {}
    numeric_line_count = int(match_cells(lines, r"[,;\t| ] *[-+.]?\d").sum())
    if 2 * match_cells(lines, r"^#\w+[,;\t| ] *[-+.\d]").sum() > max(numeric_line_count, 2):
        return {}  # Most rows have names such as #12.
    has_odd_quotes = to_numpy(pc.count_substring(lines, '"')) % 2 == 1
    rows = np.flatnonzero(has_sign | has_odd_quotes)
    candidate_lines = lines.take(rows)
    opens_quote = match_cells(candidate_lines, r'(^|[,;\t| ])"([^"]|"")*$')
    comments = {}
    is_inside_quotes = False
    for row, line, opens in zip(rows, candidate_lines.to_pylist(), opens_quote, strict=True):
        if not is_inside_quotes and _COMMENT.match(line):
            comments[int(row)] = line
        elif has_odd_quotes[row]:
            is_inside_quotes = opens and not is_inside_quotes
    return comments


def _find_rows_among_comments(
    comments: dict[int, str], lines: list[str], delimiter: str, comments_option: bool | None
) -> set[int]:
    """Return the comments that have the cell types of a named data row, such as "#rain,1,2"."""
    if comments_option or not comments:
        return set()

    def get_numeric_cells(line: str) -> tuple[bool, ...]:
        cells = [cell.strip().lower() for cell in _split_fields(line, delimiter)]
        return tuple(cell in MISSING_VALUES or bool(re.fullmatch(NUMBER, cell)) for cell in cells)

    patterns = map(get_numeric_cells, _select_data_lines(lines))
    named_row_patterns = {pattern for pattern in patterns if any(pattern) and not pattern[0]}
    rows = [
        row
        for row, line in comments.items()
        if get_numeric_cells(line) in named_row_patterns
        and _split_fields(line, delimiter)[0].strip(" #%/")
    ]
    if rows and comments_option is None:
        raise AmbiguityError(
            f"Row {rows[0] + 1} ({comments[rows[0]].strip()[:60]}) starts like a comment, but has"
            " the cells of a data row.",
            Interpretation(f"Skip {format_count(len(rows), 'such row')}", comments=True),
            Interpretation("The sign is part of the name", comments=False),
        )
    return set(rows)


def _clear_lines(text: str, rows: dict[int, str]) -> str:
    if not rows:
        return text
    return "\n".join("" if row in rows else line for row, line in enumerate(text.split("\n")))


def _split_comment(comment: str, delimiter: str) -> list[str]:
    text = _COMMENT_PREFIX.sub("", comment)
    return _split_fields(text, delimiter) if delimiter in text.replace(" ", "") else text.split()


def _sample_lines(text: str) -> list[str]:
    """Return the first non-empty lines, enough of them to reach past any preamble."""
    end = text.find("\n", _SAMPLE_CHARACTERS)
    lines = text[: end if end > 0 else None].split("\n")
    return list(islice((line for line in lines if line.strip(" \t\r,;")), 2 * MAX_PREAMBLE_ROWS))


def _split_fields(line: str, delimiter: str) -> list[str]:
    line = line[:_MAX_LINE_CHARACTERS].replace("\r", "")
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _split_text(text: str, delimiter: str) -> Grid:
    """Split `text` into a grid.

    Two tabs enclose an empty cell, and two spaces count as one, unless only the opposite
    convention gives all data rows the same length.
    """
    if delimiter == " ":
        text = text.replace("\t", " ")
    runs = (delimiter * 2, f"\n{delimiter}", f"{delimiter}\n")
    if delimiter not in " \t" or not any(run in f"\n{text}\n" for run in runs):
        return _parse_csv(text, delimiter)
    lines = [re.sub(r'"[^"]*"', "q", line) for line in _sample_lines(text)]
    lines = [line for line in lines if delimiter in line.strip()]
    if delimiter == " ":  # Prose has spaces too.
        lines = [line for line in lines if re.search(r"\d", line)]
    literal_widths = Counter(line.count(delimiter) for line in lines)
    merged_widths = Counter(len(list(filter(None, line.split(delimiter)))) for line in lines)
    literal_count = max(literal_widths.values(), default=0)
    merged_count = max(merged_widths.values(), default=0)
    if delimiter == " ":
        is_literal = literal_count > merged_count and 3 * literal_count > 2 * len(lines)
    elif 2 * sum(line.endswith("\t") for line in lines) > len(lines):
        is_literal = literal_count > merged_count or merged_count < len(lines) - 1
    else:
        has_header = bool(lines) and not re.search(r"\d", lines[0])
        fits_header = has_header and lines[0].count("\t") == max(literal_widths)
        is_literal = literal_count >= merged_count or fits_header
    if not is_literal:
        extra_delimiters = rf'(?m)("[^"\n]*")|(?<![^{delimiter}\n]){delimiter}+|{delimiter}+$'
        text = re.sub(extra_delimiters, r"\1", text)
    return _parse_csv(text, delimiter)


def _parse_csv(text: str, delimiter: str) -> Grid:
    """Parse the rows of the most common width with Arrow, and the others with the csv module."""
    lines = _sample_lines(text)
    width_counts = Counter(len(_split_fields(line, delimiter)) for line in lines)
    width = max(width_counts, key=width_counts.__getitem__, default=1) or 1
    irregular_lines: dict[int, str] = {}

    def store_irregular_line(row: pyarrow.csv.InvalidRow) -> str:
        irregular_lines[row.number - 1] = row.text
        return "skip"

    if '"' in text and ' "' in text and delimiter != " ":
        # Arrow recognises a quote only at the start of a cell.
        text = re.sub(rf'("[^"]*")|(?<={re.escape(delimiter)}) +(?=")', r"\1", text)
    data = (text if text.endswith("\n") else text + "\n").encode(errors="replace")
    line_count = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
    check_grid_size(line_count, width)
    names = [str(index) for index in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            # Arrow reports row numbers only when it reads on one thread.
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(data) + 1, column_names=names
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=store_irregular_line,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        )
        rows = [next(csv.reader([line], delimiter=delimiter)) for line in irregular_lines.values()]
    except (pa.ArrowInvalid, csv.Error) as error:
        raise InputError(f"The text cannot be split into cells: {str(error)[:200]}") from None
    columns = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
    grid = Grid(columns, np.full(len(table), width), delimiter)
    if rows:
        grid = _insert_rows(grid, list(irregular_lines), Grid.from_rows(rows))
    if len(grid.widths) < line_count:
        _check_quotes_are_closed(grid, width)
    elif len(empty_rows := find_empty_rows(grid.columns)):  # Arrow pads a blank line to ",,".
        all_lines = text.split("\n")
        is_blank = [row >= len(all_lines) or not all_lines[row].strip(" ") for row in empty_rows]
        grid.widths[empty_rows[is_blank]] = 0
    return grid


def _insert_rows(grid: Grid, indices: list[int], rows: Grid) -> Grid:
    """Return `grid` with `rows` inserted so that they end up at the ascending `indices`."""
    count = len(grid.widths)
    width = max(len(grid.columns), len(rows.columns))
    check_grid_size(count + len(indices), width)
    offsets = np.arange(len(indices))
    order = np.insert(np.arange(count), indices - offsets, count + offsets)
    padded_parts = [
        [*part.columns, *[pa.repeat("", len(part.widths))] * (width - len(part.columns))]
        for part in (grid, rows)
    ]
    columns = [pa.concat_arrays(parts).take(order) for parts in zip(*padded_parts, strict=True)]
    return replace(grid, columns=columns, widths=np.append(grid.widths, rows.widths)[order])


def _check_quotes_are_closed(grid: Grid, width: int) -> None:
    """Raise `InputError` if a quoted cell contains what look like the following data rows."""
    for column in grid.columns:
        for row in np.flatnonzero(match_cells(column, r"\n")):
            for line in column[row].as_py().splitlines()[1:]:
                cells = line.split(grid.delimiter)
                if len(cells) == width and any(re.fullmatch(NUMBER, cell) for cell in cells):
                    raise InputError(f'Row {row + 1} opens a quote (") that it does not close.')
