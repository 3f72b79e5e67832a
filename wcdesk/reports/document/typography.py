"""What the office formats set alike."""

import re
from collections.abc import Callable
from typing import NamedTuple

from wcdesk.reports.document.blocks import Chart, Heading, Table, Text

Picture = Callable[[Chart, int], bytes]
"""A PNG of a chart that is one of so many side by side."""
FONT = "맑은 고딕"  # Every Korean Windows has it, and the reader's PC may lack ours.
MARGIN_MM, WIDTH_MM = 16, 178
BOX_WIDTH_MM, BOX_HEIGHT_MM = 18, 13
"""Of one signature."""
HEADING_FILL = "#e8ecf1"
LONGEST_CELL = 40


class Style(NamedTuple):
    points: float
    bold: bool = False
    indent_mm: float = 0
    points_before: float = 0


STYLES = {
    "Normal": Style(10),
    "Title": Style(18, bold=True),
    "Heading 1": Style(12, bold=True, points_before=9),
    "Heading 2": Style(10.5, bold=True, points_before=7),
    "Caption": Style(9, bold=True, points_before=5),
    "Footer": Style(8),
    "cell": Style(8),
    "body": Style(10, points_before=2),
    "conclusion": Style(10.5, bold=True, indent_mm=2, points_before=3),
    "alarm": Style(10.5, bold=True, indent_mm=2, points_before=3),
    "note": Style(8, points_before=2),
    "warning": Style(9, bold=True, indent_mm=2, points_before=2),
    "point": Style(10, indent_mm=2, points_before=2),
    "subpoint": Style(9, indent_mm=6, points_before=2),
}


def clean(text: str) -> str:
    """Without the characters that XML cannot carry."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def styled(block: Heading | Text) -> tuple[str, str]:
    """Its text behind its outline mark, and the name of its style."""
    if isinstance(block, Text):
        return clean(f"{block.bullet} {block.text}".lstrip()), block.style
    return (clean(f"□ {block.text}"), "Heading 1") if block.level == 1 else (clean(block.text), "Heading 2")


def caption(table: Table, untitled: str = "") -> str:
    return clean(f"{table.title or untitled} {table.unit_note}".strip())


def text_length(text: str) -> int:
    """Of its longest line, in digits. Hangul is twice as wide, as it is twice as long in CP949."""
    return max(len(line.encode("cp949", "replace")) for line in text.split("\n"))


def cell_texts(table: Table) -> list[list[str]]:
    """The headings first."""
    return [list(map(clean, row)) for row in ([column.heading for column in table.columns], *table.texts())]


def column_widths(texts: list[list[str]]) -> list[float]:
    """In millimetres, by each column's longest line."""
    lengths = [min(max(map(text_length, cells)), LONGEST_CELL) + 3 for cells in zip(*texts, strict=True)]
    return [WIDTH_MM * length / sum(lengths) for length in lengths]
