"""What the printer and the office formats set alike."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from wcdesk.reports.document.blocks import (
    Alignment,
    Block,
    Chart,
    Heading,
    PageBreak,
    Row,
    Shade,
    Table,
    Text,
    Title,
    unfolded,
)

Picture = Callable[[Chart, int], bytes]
"""A PNG of a chart that is one of so many side by side."""
FONT = "맑은 고딕"  # Every Korean Windows has it, and the reader's PC may lack ours.
MARGIN_MM, WIDTH_MM = 16, 178
BOX_WIDTH_MM, BOX_HEIGHT_MM = 18, 13
"""Of one signature."""
HEADING_FILL, RULE_COLOUR = "#e8ecf1", "#8d97a2"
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


def caption(table: Table, untitled: str = "") -> str:
    return clean(f"{table.title or untitled} {table.unit_note}".strip())


def text_length(text: str) -> int:
    """Of its longest line, in digits. Hangul is twice as wide, as it is twice as long in CP949."""
    return max(len(line.encode("cp949", "replace")) for line in text.split("\n"))


class TableCell(NamedTuple):
    text: str
    side: Alignment
    bold: bool
    shade: Shade
    stacked: bool = False


def table_cells(table: Table) -> list[list[TableCell]]:
    """By row, the headings first."""
    rows = [
        [
            TableCell(clean(column.heading), "centre", True, Shade(HEADING_FILL, ""))
            for column in table.columns
        ]
    ]
    sides = table.alignments()
    for index, texts in enumerate(table.texts()):
        bold = index in table.strong_rows
        rows.append(
            [
                TableCell(clean(text), sides[at], bold, table.shade(index, at), table.columns[at].stacked)
                for at, text in enumerate(texts)
            ]
        )
    return rows


def column_widths(rows: list[list[TableCell]]) -> list[float]:
    """In millimetres, by each column's longest line."""
    longest = (max(text_length(cell.text) for cell in cells) for cells in zip(*rows, strict=True))
    lengths = [min(length, LONGEST_CELL) + 3 for length in longest]
    return [WIDTH_MM * length / sum(lengths) for length in lengths]


class WordProcessor(Protocol):
    def approval_box(self, approvers: Sequence[str]) -> None: ...
    def paragraph(self, text: str, style: str) -> object: ...
    def table(self, rows: list[list[TableCell]]) -> None: ...
    def pictures(self, pngs: Sequence[bytes], width_mm: float) -> None: ...
    def page_break(self) -> None: ...


def set_blocks(blocks: Sequence[Block], writer: WordProcessor, picture: Picture) -> None:
    for block in unfolded(blocks):
        match block:
            case Title():
                if block.approvers:
                    writer.approval_box(list(map(clean, block.approvers)))
                writer.paragraph(clean(block.text), "Title")
                writer.paragraph(clean(block.subtitle), "body")
            case Heading(level=1):
                writer.paragraph(clean(f"□ {block.text}"), "Heading 1")
            case Heading():
                writer.paragraph(clean(block.text), "Heading 2")
            case Text():
                writer.paragraph(clean(f"{block.bullet} {block.text}".lstrip()), block.style)
            case Table() if block.columns:
                writer.paragraph(caption(block), "Caption")  # Even if empty: Word joins tables that touch.
                writer.table(table_cells(block))
            case Chart() | Row():
                charts = block.charts if isinstance(block, Row) else [block]
                writer.pictures(
                    [picture(chart, len(charts)) for chart in charts], (WIDTH_MM - 1) / len(charts)
                )
            case PageBreak():
                writer.page_break()
