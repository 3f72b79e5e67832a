"""A text file too long for a grid: its first lines show the layout, and the rest is read in chunks."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.storage.importing.cells.grid import Grid
from wcdesk.storage.importing.files.text import delimited_grid, encoding_of, separator_of

MIN_BYTES, MAX_BYTES = 5 * 2**20, 3 * 2**30
HEAD_BYTES = 2**16
CHUNK_LINES = 200_000
STAMP_BYTES = 48


@dataclass(frozen=True)
class Stream:
    path: Path
    encoding: str
    separator: str
    head: Grid
    read: dict[object, Any] = field(default_factory=dict, compare=False)
    """What its kind has made of it, by the layout that it was read with."""

    def chunks(
        self, first_line: int, texts: Collection[int], stamps: Collection[int]
    ) -> Iterator[pd.DataFrame]:
        """Columns go by number. `stamps` are UTF-8 bytes, which is quicker for cells that seldom repeat.

        Those that are not `texts` are numbers in a chunk where they hold no word.
        """
        if self.path.stat().st_size > MAX_BYTES:
            message = N_("The file is larger than {limit} MB. Split it by month.")
            raise refusal("too-large", message, limit=f"{MAX_BYTES // 2**20:,}", file=self.path.name)
        columns = range(self.head.kinds.shape[1])
        try:
            with pd.read_csv(
                self.path,
                encoding=self.encoding,
                sep=self.separator,
                skiprows=first_line,
                names=columns,
                index_col=False,
                dtype=dict.fromkeys(texts, "object") | dict.fromkeys(stamps, f"S{STAMP_BYTES}"),
                keep_default_na=False,
                na_values={column: [""] for column in columns if column not in {*texts, *stamps}},
                skipinitialspace=True,
                chunksize=CHUNK_LINES,
                low_memory=False,
            ) as reader:
                yield from reader
        except ValueError as error:
            message = N_("A line further down is unlike the first ones ({cause}). Export the file again.")
            raise refusal("uneven-lines", message, cause=str(error)[:120], file=self.path.name) from error


def stream_of(path: Path) -> Stream | None:
    """None for a file that is short, or is no text with one byte to a line end."""
    if path.stat().st_size < MIN_BYTES:
        return None
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES).rpartition(b"\n")[0]
    if not head or b"\0" in head or (encoding := encoding_of(head)) is None:
        return None
    text = head.decode(encoding)
    grid = replace(delimited_grid(text, path.name), folder=path.resolve().parent.name)
    return Stream(path, encoding, separator_of(text), grid)
