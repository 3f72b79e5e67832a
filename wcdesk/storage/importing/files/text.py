"""CSV, TSV and text pasted from Excel."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from charset_normalizer import CharsetMatch, from_bytes

from wcdesk.model.language import N_
from wcdesk.model.problem import Refusal, refusal
from wcdesk.model.value import Ints
from wcdesk.storage.importing.cells.grid import Grid, check_size, grid_of

LONG_TEXT = 5_000_000
_SAMPLE = 100_000
_ENCODINGS = ["utf_8", "cp949", "utf_16"]


def _match(data: bytes) -> CharsetMatch | None:
    # Tables of figures look like noise to the library's test of prose, so that test is switched off.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, language_threshold=1)
    return min(matches, key=lambda each: each.encoding != "utf_8", default=None)


def encoding_of(data: bytes) -> str | None:
    return None if (match := _match(data)) is None else match.encoding


def decoded(data: bytes) -> str | None:
    """None for bytes that are not text."""
    match = _match(data)
    return None if match is None or "\0" in (text := str(match).rstrip("\0\x1a")) else text


def delimited_grid(text: str, file: str) -> Grid:
    text = text.lstrip("\ufeff")
    declared = re.match(r"sep=(.)\r?\n", text)
    separator = declared[1] if declared and declared[1] != '"' else separator_of(text[:_SAMPLE])
    check_size(text.count(separator) + max(text.count("\n"), text.count("\r")))
    if separator == " ":
        # The weather service starts its heading lines with a #, which heads no column.
        text = re.sub(r"(?m)^#? +| +(?=\r?$)", "", text)
    text = text[declared.end(1) :] if declared else text
    is_plain = len(text) > LONG_TEXT and separator in ",;\t|" and '"' not in text
    # A long list repeats its names, dates and figures, so each distinct cell is held and read once.
    cells, texts, widths = (_plain_cells if is_plain else _cells)(text, separator)
    distinct = grid_of([texts], file)
    return Grid(
        file, "", distinct.cells[0][cells], distinct.kinds[0][cells], distinct.numbers[0][cells], widths
    )


def _cells(text: str, separator: str) -> tuple[np.ndarray, list[str], Ints]:
    """Each cell's place among the distinct texts, those texts, and the number of fields on each line."""
    codes: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
    coded, lengths, row = list[int](), [], list[str]()
    try:
        for row in _reader(text, separator):
            coded.extend(map(codes.__getitem__, row))
            lengths.append(len(row))
    except csv.Error as error:
        raise _open_quote(0) from error
    if text.count('"') % 2 and row and separator in row[-1].partition("\n")[2]:
        raise _open_quote(len(lengths) - 1)
    widths = np.array(lengths, int)
    check_size(len(widths) * widths.max(initial=0))
    cells = np.zeros((len(widths), widths.max(initial=0)), np.int32)
    cells[np.arange(cells.shape[1]) < widths[:, None]] = np.fromiter(coded, np.int32, len(coded))
    return cells, list(codes), widths


def _plain_cells(text: str, separator: str) -> tuple[np.ndarray, list[str], Ints]:
    """The same, three times as fast. pandas needs the widths beforehand, which quotation marks would hide."""
    import pandas as pd

    data, mark = text.encode(), separator.encode()
    widths = np.array([line.count(mark) + 1 if line else 0 for line in data.splitlines()])
    check_size(len(widths) * widths.max())
    options: dict[str, Any] = {"na_filter": False, "skipinitialspace": True, "skip_blank_lines": False}
    table = pd.read_csv(io.BytesIO(data), sep=separator, names=range(widths.max()), dtype=object, **options)
    cells, texts = pd.factorize(table.to_numpy().ravel("F"))
    return cells.astype(np.int32).reshape(-1, len(table)).T, texts.tolist(), widths


def _open_quote(row: int) -> Refusal:
    message = N_("This is not a table as it stands: a quotation mark is opened and never closed.")
    return refusal("open-quote", message, cell=f"A{row + 1}" if row else "")


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def separator_of(sample: str) -> str:
    """The one that cuts most lines into the same number of filled fields."""

    def evenness(separator: str) -> tuple[int, int]:
        rows = [row for row in _reader(sample, separator) if sum(bool(cell.strip()) for cell in row) > 1]
        usual = Counter(map(len, rows)).most_common(1)
        # Commas also group digits, so they lose a tie.
        return (len(rows) + usual[0][1], separator != ",") if usual else (0, False)

    scores = {separator: evenness(separator) for separator in "\t;|," if separator in sample}
    best = max(scores, key=scores.__getitem__, default="")
    return best if best and scores[best][0] else " " if evenness(" ")[0] > 4 else ","
