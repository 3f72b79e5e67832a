"""What a workbook allows in a cell's text and in a sheet's name."""

import re
from collections.abc import Iterable

MAX_CHARACTERS = 32_767
_MAX_NAME = 31
# XML cannot carry these characters, and an underscore that looks like an escape must be escaped itself.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def cell_text(text: str) -> str:
    """In the format's `_xHHHH_` escapes, which spreadsheet programs undo, and cut to what a cell holds.

    Give the cell the data type "s" as well, or openpyxl takes `=1+1` for a formula and `#N/A` for an error.
    """
    escaped = _UNSAFE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    return _cut(escaped, MAX_CHARACTERS)


def sheet_name(wanted: str, taken: Iterable[str] = ()) -> str:
    """The nearest name that Excel accepts and that differs from those taken."""
    used = {name.casefold() for name in taken} | {"history"}  # Excel keeps that one for itself.
    clean = _UNSAFE.sub(" ", re.sub(r"[\\*?:/\[\]\s]", " ", wanted))
    name, copy = _cut(clean, _MAX_NAME).strip("' ") or "Sheet", 1
    stem = name
    while name.casefold() in used:
        copy += 1
        name = _cut(stem, _MAX_NAME - len(f" ({copy})")) + f" ({copy})"
    return name


def _cut(text: str, most: int) -> str:
    """Excel counts UTF-16 units."""
    return text.encode("utf-16-le")[: 2 * most].decode("utf-16-le", "ignore")


def file_name(text: str) -> str:
    """Without the characters that Windows forbids."""
    return re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", text)
