"""CSV that Excel opens as it was meant."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic_core import to_json

from wcdesk.model.value import Floats

if TYPE_CHECKING:  # The window and the study's own files do without pandas, which is slow to import.
    import pandas as pd

_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def as_text(text: str) -> str:
    """Excel runs a cell that starts with one of these as a formula; after an apostrophe it stays text."""
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def _field(cell: object) -> str:
    if not isinstance(cell, str):
        return "" if cell is None or cell != cell else str(cell)
    text = as_text(cell)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def csv_line(cells: Iterable[object]) -> str:
    return ",".join(map(_field, cells)) + "\n"


def number_lines(table: Floats) -> list[str]:
    """Each row's fields, for a table with some rows. A JSON writer prints floats faster than `str` does."""
    text = np.frombuffer(bytearray(to_json(table.ravel().tolist())[1:-1]), np.uint8)
    text[np.flatnonzero(text == ord(","))[table.shape[1] - 1 :: table.shape[1]]] = ord("\n")
    return text.tobytes().replace(b"NaN", b"").decode().split("\n")


def _fields(column: pd.Series) -> list[str]:
    """Each distinct value is written once, which is several times quicker than `to_csv` for a long table."""
    codes, values = column.factorize()
    if values.dtype.kind in "biuf":
        texts = values.to_numpy().astype(str).tolist()
    elif values.dtype.kind == "M":
        texts = values.astype(str).tolist()
    else:
        texts = list(map(_field, values))
    fields: list[str] = np.array([*texts, ""], object)[codes].tolist()
    return fields


def csv_text(table: pd.DataFrame, header: bool = True) -> str:
    lines = map(",".join, zip(*(_fields(column) for _name, column in table.items()), strict=True))
    return (csv_line(map(str, table.columns)) if header else "") + "\n".join([*lines, ""])


def write_csv_text(parts: Iterable[str], path: Path) -> None:
    """The byte-order mark tells Excel that it is UTF-8."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        file.writelines(parts)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    write_csv_text([csv_text(table)], path)
