"""Detection of a file's format from its content, and dispatch to the reader for it."""

import gzip
import io
import re
import zipfile
import zlib
from dataclasses import replace
from tokenize import TokenError
from xml.etree.ElementTree import ParseError

import chardet
import pyarrow as pa
import python_calamine

from wgk.core import limits
from wgk.core.errors import InputError
from wgk.io.options import ReadOptions
from wgk.io.readers.grid import Grid
from wgk.io.readers.matrices import read_phylip, read_tsplib
from wgk.io.readers.text import read_delimited_text
from wgk.io.readers.typed import read_arff, read_npy, read_parquet
from wgk.io.readers.workbook import read_workbook

SUPPORTED_FORMATS = "CSV, TSV, plain text, .xlsx, ARFF, Parquet or .npy"
LEGACY_ENCODINGS = ("cp1252", "cp1250", "cp1251")
_UNICODE_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")

# A pattern for the first bytes of each format that is recognised only to be refused.
_UNSUPPORTED_FORMATS = {
    "a Python pickle, which could run code when read": rb"\x80[\x02-\x05]|\([ld]p0\n",
    "an old Office file (.xls or .doc), or a workbook with a password": rb"\xd0\xcf\x11\xe0",
    "an OpenDocument file": rb"PK\x03\x04.{26}mimetype",
    "an archive of NumPy arrays (.npz)": rb"PK\x03\x04.{26}[^\0]{1,100}\.npy",
    "a Word document": rb"PK\x03\x04.*word/",
    "a zip archive": rb"PK\x03\x04",
    "a compressed archive": rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|Rar!\x1a|.{257}ustar",
    "an HDF5 or NetCDF file": rb"\x89HDF|CDF[\x01\x02]",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "an R data file": rb"(RD[XA]\d\n)?X\n\0\0",
    "an SPSS file": rb"\$FL[23]@",
    "a Stata file": rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0",
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*",
    "a Feather or Arrow file": rb"ARROW1\0|FEA1\0",
    "an SQLite database": rb"SQLite format 3",
    "a PDF document": rb"%PDF-",
    "an RTF document": rb"\{\\rtf",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP",
    "a Matrix Market file": rb"%%MatrixMarket",
    "a MEGA file": rb"(?i)#mega\s",
    "a graph file": rb"(?i)\*vertices|dl[\s,]+n\s*=|(c[^\n]*\n)*p [a-z]+ \d+ \d",
    "a mesh or point cloud (PLY, OFF or PCD)": rb"(ply|C?OFF)\r?\n\s*(format|\d+ \d+ \d)|# \.PCD",
    "sparse data for LIBSVM": rb"[-+\d.]+( [1-9]\d*:[-+\d.eE]+)+ ?\r?\n[-+\d.]+ [1-9]\d*:",
    "a LaTeX table": rb"\s*\\(begin|documentclass)",
    "sequences in FASTA": rb">[^\n]*\n[A-Za-z*-]+\r?\n",
    "a Newick or NEXUS file": rb"\(+[\w'][^\n]*\)[\w:.]*;\s*$|(?i:#nexus)",
    "JSON": rb"""\s*(\{\s*["}]|\[\s*[\[{"]|\[[-\d\s.,eE]+(\]\s*)?$)""",
    "HTML or XML": rb"(?i)\s*<(\?xml|!doctype|html|table|svg|div)",
}
# What the libraries raise for a damaged file. KeyError is a missing workbook part.
_PARSER_ERRORS = (
    *(OSError, EOFError, KeyError, ValueError, ParseError, TokenError, zlib.error),
    *(zipfile.BadZipFile, python_calamine.CalamineError, pa.ArrowException),
)


def read_grid(data: bytes, options: ReadOptions) -> Grid:
    """Read a file in any supported format, gzipped or not. Nothing is unpickled."""
    data = decompress(data)
    grid = _read_binary(data, options) or _read_text(data, options)
    if not grid.columns or not grid.widths.any():
        raise InputError("The file is empty.")
    grid = grid.drop_left_margin()
    return grid.transpose() if options.transpose and not grid.is_matrix else grid


def decompress(data: bytes) -> bytes:
    """Return the content of a gzip file, or any other data unchanged, within the size limit."""
    limits.check_limit(len(data), limits.MAX_FILE_BYTES, "bytes")
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.MAX_FILE_BYTES + 1)
        except _PARSER_ERRORS as error:
            raise InputError(f"The file is damaged: {error}") from None
        if len(data) > limits.MAX_FILE_BYTES:
            raise InputError(f"The decompressed file exceeds the limit of {len(data) - 1:,} bytes.")
    return data


def _read_binary(data: bytes, options: ReadOptions) -> Grid | None:
    try:
        is_zip = data.startswith(b"PK\x03\x04")
        if is_zip and "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(data)).namelist():
            return read_workbook(data, options.sheet)
        if options.sheet is not None:
            raise InputError(f"--sheet is {options.sheet!r}, but the file is not a workbook.")
        if data.startswith(b"PAR1\x15"):
            return read_parquet(data)
        return read_npy(data) if data.startswith(b"\x93NUMPY") else None
    except InputError:
        raise
    except _PARSER_ERRORS as error:
        raise InputError(f"The file is damaged: {str(error)[:200]}") from None


def _read_text(data: bytes, options: ReadOptions) -> Grid:
    for description, pattern in _UNSUPPORTED_FORMATS.items():
        if re.match(pattern, data[:2000].removeprefix(b"\xef\xbb\xbf"), re.DOTALL):
            raise InputError(
                f"The file seems to be {description}, not a table. Save it as {SUPPORTED_FORMATS}."
            )
    text, encoding = _decode(data, options.encoding)
    if "\r" in text:
        text = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
    grid = read_arff(text)
    if grid is None and not options.delimiter:
        grid = read_tsplib(text) or (None if options.distances is False else read_phylip(text))
    return replace(grid or read_delimited_text(text, options), encoding=encoding)


def _decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text and its encoding, which is detected unless it is given."""
    encoding = (
        encoding
        or chardet.detect(
            data,
            max_bytes=limits.MAX_FILE_BYTES,
            include_encodings=_UNICODE_ENCODINGS + LEGACY_ENCODINGS,
            compat_names=False,
        )["encoding"]
    )
    if encoding is None:
        raise InputError("The file seems to be binary data, not a table.")
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except (LookupError, ValueError) as error:
        raise InputError(f"The file cannot be read as {encoding[:40]}: {error}.") from None
