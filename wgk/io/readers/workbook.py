"""Excel workbooks (.xlsx)."""

import io
import posixpath
import re
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import python_calamine as calamine

from wgk.core import limits
from wgk.core.errors import InputError, LimitError
from wgk.core.formatting import format_list
from wgk.io.options import AmbiguityError, Interpretation
from wgk.io.readers.grid import UNCOMPUTED_FORMULA, Grid, check_grid_size

# The groups are the column letters, the row number and, for a formula, its cached value.
_CELL = rb"""<(?:\w+:)?c\b[^>]*?\br=["']([A-Za-z]{1,3})(\d+)["'][^>]*(?<!/)>"""
_FORMULA = re.compile(_CELL + rb"\s*<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[^>]*>)\s*(?:<[^/>]*>([^<]*))?")


def read_workbook(data: bytes, sheet_option: str | None) -> Grid:
    """Read the sheet named by `sheet_option`, or else the only visible sheet with numbers."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    byte_count = sum(entry.file_size for entry in archive.infolist())
    limits.check_limit(byte_count, limits.MAX_FILE_BYTES, "bytes after decompression")
    workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in sheets)
    visible_names = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
    grids = {}
    numeric_sheets = []
    for name in visible_names if sheet_option is None else [_resolve_sheet(sheet_option, names)]:
        grids[name], numeric_row_count = _read_sheet(workbook, archive, name)
        if numeric_row_count > 1:
            numeric_sheets.append(name)
    if len(numeric_sheets) > 1:
        raise AmbiguityError(
            "Several sheets hold numbers. Which one is the data?",
            *(
                Interpretation(f"{s}, {len(grids[s].widths):,} rows", sheet=s)
                for s in numeric_sheets
            ),
        )
    for name in numeric_sheets or [name for name, grid in grids.items() if grid.columns]:
        return replace(grids[name], sheet=name, sheets=names)
    raise InputError(f"Sheet {format_list(list(grids))} is empty. Choose another with --sheet.")


def _resolve_sheet(option: str, names: tuple[str, ...]) -> str:
    """Look up a sheet by name in any letter case, or by position from 1."""
    lookup = {str(position): name for position, name in enumerate(names, 1)}
    lookup |= {name.casefold(): name for name in names}
    if option.casefold() not in lookup:
        raise InputError(f"There is no sheet {option!r}; the sheets are {format_list(names)}.")
    return lookup[option.casefold()]


def _read_sheet(
    workbook: calamine.CalamineWorkbook, archive: zipfile.ZipFile, name: str
) -> tuple[Grid, int]:
    """Return the cells of a sheet, and the number of rows that hold a number."""
    workbook_xml = archive.read("xl/workbook.xml")
    sheet_xml = archive.read(_find_sheet_path(archive, workbook_xml, name))
    height, width = _measure_sheet(name, sheet_xml)
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    height = max(height, sheet.total_height + 1)
    width = max(width, sheet.total_width + 1)
    check_grid_size(height, width)
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[*map(_format_cell, row), *[""] * (width - len(row))] for row in values]
    rows += [[""] * width for _ in range(height - len(rows))]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        # A vertically merged cell applies to each of its rows, as in a pandas MultiIndex.
        for row in rows[top + 1 : bottom + 1] if left < width else ():
            if any(row) and not row[left]:
                row[left] = rows[top][left]
    for row_index, column_index in _find_uncomputed_formulas(sheet_xml, workbook_xml):
        rows[row_index][column_index] = UNCOMPUTED_FORMULA
    grid = Grid.from_rows([row if any(row) else [] for row in rows])
    return grid, sum(any(isinstance(value, float) for value in row) for row in values)


def _find_sheet_path(archive: zipfile.ZipFile, workbook_xml: bytes, name: str) -> str:
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {relation.attrib["Id"]: relation.attrib["Target"] for relation in relations}
    relation_ids = {
        sheet.attrib["name"]: value
        for sheet in ElementTree.fromstring(workbook_xml).iterfind("*/{*}sheet")
        for key, value in sheet.attrib.items()
        if key.endswith("}id")
    }
    return posixpath.join("/xl", targets[relation_ids[name]]).lstrip("/")


def _measure_sheet(name: str, sheet_xml: bytes) -> tuple[int, int]:
    """Return the row and column counts from the cell addresses, before calamine allocates them."""
    height = 0
    column_letters = set()
    for cell in re.finditer(_CELL, sheet_xml):
        height = max(height, int(cell[2][:12]))
        column_letters.add(cell[1])
    width = max(map(_parse_column_letters, column_letters), default=-1) + 1
    try:
        check_grid_size(height, width)
    except LimitError as error:
        raise LimitError(
            f"Sheet {name} extends to row {height:,} and column {width:,}. {error} Delete any"
            " cells far from the table, or choose another sheet with --sheet."
        ) from None
    return height, width


def _find_uncomputed_formulas(sheet_xml: bytes, workbook_xml: bytes) -> list[tuple[int, int]]:
    """Return the row and column of each formula with no cached value, or a placeholder 0."""
    if not re.search(rb"[<:]f[ >]", sheet_xml):
        return []
    formulas = [cell for cell in _FORMULA.finditer(sheet_xml) if b't="str"' not in cell[0]]
    has_placeholders = b'fullCalcOnLoad="1"' in workbook_xml and all(f[3] == b"0" for f in formulas)
    formulas = [cell for cell in formulas if has_placeholders or not cell[3]]
    return [(int(cell[2]) - 1, _parse_column_letters(cell[1])) for cell in formulas]


def _parse_column_letters(letters: bytes) -> int:
    """Return the column index: 0 for A, 26 for AA."""
    return sum((code - 64) * 26**power for power, code in enumerate(letters.upper()[::-1])) - 1


def _format_cell(value: object) -> str:
    if isinstance(value, calamine.CellError):
        return value.value
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
