"""CSV that Excel opens as it was meant."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:  # The window needs `as_text` at start-up, and pandas is slow to import.
    import pandas as pd

_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def as_text(text: str) -> str:
    """Excel runs a cell that starts with one of these as a formula; after an apostrophe it stays text."""
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def _field(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _fields(column: pd.Series) -> list[str]:
    """Each distinct value is written once, which is several times quicker than `to_csv` for a long table."""
    codes, values = column.factorize()
    if values.dtype.kind in "biuf":
        texts = values.to_numpy().astype(str).tolist()
    elif values.dtype.kind == "M":
        texts = values.astype(str).tolist()
    else:
        texts = [_field(as_text(value) if isinstance(value, str) else str(value)) for value in values]
    fields: list[str] = np.array([*texts, ""], object)[codes].tolist()
    return fields


def csv_text(table: pd.DataFrame, header: bool = True) -> str:
    lines = [",".join(_field(as_text(str(name))) for name in table.columns)] if header else []
    lines += map(",".join, zip(*(_fields(column) for _name, column in table.items()), strict=True))
    return "\n".join([*lines, ""])


def write_csv(table: pd.DataFrame, path: Path) -> None:
    path.write_text(csv_text(table), encoding="utf-8-sig", newline="")
