"""How far each sheet of a workbook reaches, found before Calamine makes room for all of it."""

import re
import struct
from collections.abc import Iterable, Iterator
from functools import partial, reduce
from io import BufferedReader, BytesIO
from math import inf
from typing import IO, NamedTuple, cast
from zipfile import ZipExtFile, ZipFile

from ledger.errors import InputError
from ledger.sources.documents import Document
from ledger.sources.limits import (
    CELLS_PER_VALUE,
    MAX_SHEET_CELLS,
    MAX_SPARSE_CELLS,
    MAX_UNPACKED_BYTES,
    check_limit,
    check_shape,
)

_CHUNK_BYTES = 2**22
# A cell that only has a format closes its own tag, and takes no room.
_XLSX_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,10})"[^<>/]*>')
_ODS_VALUE = b"office:value-type="
_ODS_ROW_REPEATS, _ODS_CELL_REPEATS = (
    re.compile(rb'number-%b-repeated="([0-9]{1,18})"' % what) for what in (b"rows", b"columns")
)
# Record types, from [MS-XLS] 2.3 and [MS-XLSB] 2.3.
_XLS_END, _XLS_PASSWORD, _XLS_SHEET, _XLS_NUMBERS, _XLS_DIMENSIONS = 0x0A, 0x2F, 0x85, 0xBD, 0x200
_XLS_VALUES = frozenset({0x06, _XLS_NUMBERS, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E})
_XLSB_ROW, _XLSB_VALUES, _XLSB_DIMENSIONS = 0, range(2, 12), 148
_FEWEST_TO_TRUST = 100


class Extent(NamedTuple):
    rows: int
    columns: int
    values: int


class _Reach(NamedTuple):
    """A cell of a binary sheet, counted from 1, or the corner that the sheet declares."""

    row: int
    column: int
    is_declared: bool = False


def check_extents(document: Document) -> None:
    """Refuse a workbook in which a stray value, far from the rest, would fill the memory."""
    is_zip = document.raw.startswith(b"PK")
    extents = list(_zipped_extents(document) if is_zip else _xls_extents(document.raw))
    for extent in extents:
        check_sheet_size(document.name, extent.rows, extent.columns)
    unearned = (max(e.rows * e.columns - CELLS_PER_VALUE * e.values, 0) for e in extents)
    if sum(unearned) > MAX_SPARSE_CELLS:
        rows, columns, _ = max(extents, key=lambda e: e.rows * e.columns // max(e.values, 1))
        raise InputError(
            f"{document.name} has a sheet that is nearly empty, yet has values as far as row "
            f"{rows:,} and column {columns:,}. Delete the stray ones, or copy the table to a "
            "new workbook."
        )


def check_sheet_size(name: str, rows: int, columns: int) -> None:
    check_shape(name, rows, columns)
    check_limit(name, rows * columns, MAX_SHEET_CELLS, "cells from A1 to a sheet's last value")


def _zipped_extents(document: Document) -> Iterator[Extent]:
    with ZipFile(BytesIO(document.raw)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        check_limit(document.name, size, MAX_UNPACKED_BYTES, "bytes when unpacked")
        for path in archive.namelist():
            with archive.open(path) as part:
                if path == "content.xml":
                    yield from _ods_extents(part)
                elif re.fullmatch(r"xl/worksheets/.+\.xml", path):
                    yield _xlsx_extent(part)
                elif re.fullmatch(r"xl/worksheets/(?!binaryIndex).+\.bin", path):
                    yield _binary_extent(_xlsb_cells(BufferedReader(cast(ZipExtFile, part))))


def _xlsx_extent(part: IO[bytes]) -> Extent:
    last_row, last_column, values, tail = 0, 0, 0, b""
    for chunk in iter(partial(part.read, _CHUNK_BYTES), b""):
        cells = _XLSX_CELL.findall(tail + chunk)
        last_row = max([last_row, *map(int, {row for _, row in cells})])
        for letters in {letters for letters, _ in cells}:
            last_column = max(last_column, reduce(lambda n, code: 26 * n + code - 64, letters, 0))
        values += len(cells)
        tail = chunk[-200:]
    return Extent(last_row, last_column, values)


def _ods_extents(part: IO[bytes]) -> Iterator[Extent]:
    """Cells have no addresses here: a gap is one cell or row, with a count of its repeats."""
    row = last_row = last_column = values = 0
    for text in _pieces(part, b"<table:table-row"):
        repeats = _ODS_ROW_REPEATS.search(text, 0, text.find(b">"))
        row += int(repeats[1]) if repeats else 1
        if (last_value := text.rfind(_ODS_VALUE)) >= 0:
            end = text.find(b">", last_value)
            counts = _ODS_CELL_REPEATS.findall(text, 0, end)
            tags = text.count(b"<table:table-cell", 0, end) + text.count(b"<table:covered", 0, end)
            last_row, last_column = (
                row,
                max(last_column, tags + sum(map(int, counts)) - len(counts)),
            )
            values += tags
        if b"<table:table " in text:
            yield Extent(last_row, last_column, values)
            row = last_row = last_column = values = 0
    yield Extent(last_row, last_column, values)


def _pieces(part: IO[bytes], separator: bytes) -> Iterator[bytes]:
    rest = b""
    for chunk in iter(partial(part.read, _CHUNK_BYTES), b""):
        *whole, rest = (rest + chunk).split(separator)
        yield from whole
    yield rest


def _binary_extent(cells: Iterable[_Reach]) -> Extent:
    """Stop once there are values enough for the declared size, which counts formats too."""
    rows = columns = values = 0
    declared, enough = _Reach(0, 0), inf
    for cell in cells:
        if cell.is_declared:
            declared = cell
            enough = max(cell.row * cell.column / CELLS_PER_VALUE, _FEWEST_TO_TRUST)
            continue
        rows, columns, values = max(rows, cell.row), max(columns, cell.column), values + 1
        if values >= enough and rows <= declared.row and columns <= declared.column:
            break
    return Extent(rows, columns, values)


def _xlsb_cells(part: IO[bytes]) -> Iterator[_Reach]:
    row = 0
    while (kind := _seven_bit_number(part)) is not None:
        body = part.read(_seven_bit_number(part) or 0)
        if kind == _XLSB_ROW:
            row = struct.unpack_from("<I", body)[0]
        elif kind in _XLSB_VALUES:
            yield _Reach(row + 1, struct.unpack_from("<I", body)[0] + 1)
        elif kind == _XLSB_DIMENSIONS:
            _, last_row, _, last_column = struct.unpack_from("<4I", body)
            yield _Reach(last_row + 1, last_column + 1, is_declared=True)


def _seven_bit_number(part: IO[bytes]) -> int | None:
    number = 0
    for shift in (0, 7, 14, 21):
        if not (byte := part.read(1)):
            return None
        number |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            break
    return number


def _xls_extents(raw: bytes) -> Iterator[Extent]:
    from olefile import OleFileIO  # No other format needs it.

    with OleFileIO(BytesIO(raw)) as container:
        names = [name for name in ("Workbook", "Book") if container.exists(name)]
        stream = container.openstream(names[0]).read() if names else b""
    starts = set()
    for kind, body in _xls_records(stream, 0):
        if kind == _XLS_PASSWORD:
            return
        if kind == _XLS_SHEET:
            starts.add(struct.unpack_from("<I", body)[0])
    for start in starts:
        yield _binary_extent(_xls_cells(stream, start))


def _xls_cells(stream: bytes, start: int) -> Iterator[_Reach]:
    for kind, body in _xls_records(stream, start):
        if kind in _XLS_VALUES:
            row, column = struct.unpack_from("<HH", body)
            # A run of numbers takes six bytes for each, and six more.
            for step in range(len(body) // 6 - 1 if kind == _XLS_NUMBERS else 1):
                yield _Reach(row + 1, column + step + 1)
        elif kind == _XLS_DIMENSIONS:
            _, rows, _, columns = struct.unpack_from("<IIHH" if len(body) > 10 else "<4H", body)
            yield _Reach(rows, columns, is_declared=True)


def _xls_records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        if kind == _XLS_END:
            return
        yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size
