"""Sample data and helpers for the tests of the reader."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from wgk.io.dataset import read_dataset
from wgk.io.options import AmbiguityError, DataSource, InputFile, ReadOptions

TABLES_DIRECTORY = Path(__file__).parents[1] / "data" / "tables"
POINTS = [[0.5, 1.25], [1.5, -2.0], [10.25, 3.5], [11.5, 4.75]]
LABELS = ["café", "café", "thé", "thé"]
CLEAN_CSV = "x,y,label\n0.5,1.25,café\n1.5,-2.0,café\n10.25,3.5,thé\n11.5,4.75,thé\n"
HEADER, *ROWS = CLEAN_CSV.splitlines()


def build_file(content, name):
    return InputFile(name, content.encode() if isinstance(content, str) else content)


def load_dataset(content, labels_content=None, **options):
    labels_file = labels_content and build_file(labels_content, "second")
    source = DataSource(build_file(content, "table"), ReadOptions(**options), labels_file)
    return read_dataset(source)


def load_interpretations(content, labels_content=None, **options):
    """Return the data set for each interpretation of an ambiguous file, by its arguments."""
    with pytest.raises(AmbiguityError) as raised:
        load_dataset(content, labels_content, **options)
    return {
        offer.arguments: load_dataset(content, labels_content, **options | offer.changes)
        for offer in raised.value.interpretations
    }


def build_workbook(hidden=(), **sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def build_npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()
