"""CSV that Excel opens as it was meant."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The window needs `as_text` at start-up, and pandas is slow to import.
    import pandas as pd


def as_text(text: str) -> str:
    """Excel runs a cell that starts with one of these as a formula; after an apostrophe it stays text."""
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def csv_text(table: pd.DataFrame, header: bool = True) -> str:
    guarded = {
        name: column.map({cell: as_text(cell) if isinstance(cell, str) else cell for cell in column.unique()})
        for name, column in table.select_dtypes(exclude=["number", "datetime", "bool"]).items()
    }
    names = [as_text(str(name)) for name in table.columns]
    return table.assign(**guarded).to_csv(index=False, header=header and names, lineterminator="\n")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    path.write_text(csv_text(table), encoding="utf-8-sig", newline="")
