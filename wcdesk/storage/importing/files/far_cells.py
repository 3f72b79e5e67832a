"""Cells far from a sheet's table. calamine sets memory aside for every cell up to them, so they go first."""

import re
import struct
from collections.abc import Iterable
from itertools import pairwise

from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.storage.importing.cells.grid import column_letters

MAX_STRAYS, ROW_GAP, COLUMN_GAP = 10, 1000, 100
"""So few cells, beyond so many empty rows or columns, are no part of the table."""
MAX_EMPTY_SPAN = 300_000
"""Cells that a sheet may span however few are filled."""

_FILLED = rb' r="([A-Z]{1,3})(\d{1,10})"[^>]*(?<!/)>(?=\s*<[^/])'
_CHUNK = 2**19
# Record types of the xls format ([MS-XLS] 2.3). A cell's record starts with its row and column.
_FIRST_RECORD, _END_OF_SHEET, _BLANK = b"\x09\x08\x10\x00\x00\x06\x05\x00", 0x0A, 0x201
_RUN_OF_NUMBERS, _CELLS = 0xBD, {0x06, 0xFD, 0x203, 0x204, 0x205, 0x27E}


def checked_span(rows: int, columns: int, size: int) -> int:
    """A filled cell takes many bytes, so a span of more cells than `size` bytes is nearly all empty."""
    if rows * columns > MAX_EMPTY_SPAN + 2 * size:
        message = N_(
            "A sheet reaches cell {cell}, far beyond its table. "
            "In Excel, press Ctrl+End and delete the stray cells."
        )
        raise refusal("stray-cell", message, cell=f"{column_letters(columns - 1)}{rows}")
    return rows * columns


def _reach(used: Iterable[int], gap: int) -> int:
    """The last row or column before the first such gap."""
    ordered = sorted(used) or [0]
    return next((last for last, following in pairwise(ordered) if following - last > gap), ordered[-1])


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def trimmed_xml(xml: bytes, strays: list[str]) -> tuple[bytes, int]:
    """A worksheet without its stray cells, which are added to `strays`, and the cells that it then spans."""
    rows, columns, filled = set[int](), set[int](), re.compile(_FILLED)
    for start in range(0, len(xml), _CHUNK):  # In parts, so that the window's thread can run.
        found = filled.findall(xml, start, start + _CHUNK + 200)
        rows.update(map(int, {row for _letters, row in found}))
        columns.update(map(_column_number, {letters for letters, _row in found}))
    height, width = _reach(rows, ROW_GAP), _reach(columns, COLUMN_GAP)
    if rows and (height, width) != (max(rows), max(columns)):
        far = [c for c in filled.finditer(xml) if int(c[2]) > height or _column_number(c[1]) > width]
        if len(far) > MAX_STRAYS:
            return xml, checked_span(max(rows), max(columns), len(xml))
        for cell in far:
            strays.append((cell[1] + cell[2]).decode())
            xml = re.sub(rb'(?s)( r="%b%b")[^>]*(?<!/)>.*?</(?:\w+:)?c>' % cell.groups(), rb"\1/>", xml)
    return xml, checked_span(height, width, len(xml))


def trimmed_xls(data: bytes, strays: list[str]) -> bytes:
    """With its stray cells made blank, in each sheet whose records can be followed to their end."""
    trimmed, at, cells = bytearray(data), data.find(_FIRST_RECORD), list[tuple[int, int, int]]()
    while 0 <= at <= len(data) - 8:
        kind, length, row, column = struct.unpack_from("<4H", data, at)
        if kind in _CELLS:
            cells.append((row, column, at))
        elif kind == _RUN_OF_NUMBERS:
            cells += [(row, column + place, at) for place in range(length // 6 - 1)]
        elif kind == _END_OF_SHEET and not length:
            height, width = _reach({c[0] for c in cells}, ROW_GAP), _reach({c[1] for c in cells}, COLUMN_GAP)
            far, cells = [cell for cell in cells if cell[0] > height or cell[1] > width], []
            for row, column, start in far if len(far) <= MAX_STRAYS else ():
                strays.append(f"{column_letters(column)}{row + 1}")
                struct.pack_into("<H", trimmed, start, _BLANK)
        at += 4 + length
    return bytes(trimmed)
