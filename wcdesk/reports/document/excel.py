"""Blocks as an Excel workbook: the text on a first sheet, then each table on a sheet of its own."""

import io
from collections.abc import Sequence
from datetime import date, datetime
from functools import cache
from math import isfinite
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from wcdesk.model.cell_text import sheet_name
from wcdesk.model.language import _
from wcdesk.reports.document.blocks import Block, Cell, Heading, Table, Text, Title, title_of, unfolded
from wcdesk.reports.document.csv_file import as_text
from wcdesk.reports.document.typography import HEADING_FILL, caption, clean, text_length

HEADING_ROW = 2
A4 = 9
LARGE: dict[str, Any] = {"bold": True, "font_size": 13}
WRAPPED: dict[str, Any] = {"text_wrap": True, "valign": "top"}
CENTRED: dict[str, Any] = {"text_wrap": True, "align": "center", "valign": "vcenter"}


class _SheetWriter:
    def __init__(self, book: Workbook) -> None:
        self.book, self.look = book, cache(lambda **properties: book.add_format(properties))

    def sheet(self, name: str) -> Worksheet:
        return self.book.add_worksheet(sheet_name(name, self.book.sheetnames))

    def cell(self, sheet: Worksheet, row: int, column: int, value: Cell, figures: str, bold: bool) -> None:
        if isinstance(value, str):
            # The quote prefix keeps "=1+1" as text when the cell is edited.
            wrapped = WRAPPED if len(value) > 30 or "\n" in value else {}
            sheet.write_string(
                row,
                column,
                clean(value),
                self.look(bold=bold, quote_prefix=as_text(value) != value, **wrapped),
            )
        elif isinstance(value, date):
            shown = "yyyy-mm-dd hh:mm" if isinstance(value, datetime) else "yyyy-mm-dd"
            sheet.write_datetime(row, column, value, self.look(bold=bold, num_format=shown))
        elif value is not None and isfinite(value):
            sheet.write_number(row, column, float(value), self.look(bold=bold, num_format=figures))

    def table(self, table: Table, section: str, footer: str) -> None:
        sheet, sample = self.sheet(table.title or section), table.rows[:: len(table.rows) // 40 + 1]
        sheet.write_string(0, 0, caption(table, section), self.look(**LARGE))
        if footer:
            sheet.write_string(1, 0, clean(footer))
        for at, column in enumerate(table.columns):
            texts = [column.heading, *(column.text(row[at]) for row in sample)]
            sheet.set_column(at, at, min(max(6, *map(text_length, texts)) + 4, 60))
            sheet.write_string(
                HEADING_ROW, at, clean(column.heading), self.look(bold=True, bg_color=HEADING_FILL, **CENTRED)
            )
            figures = f"#,##{0:.{column.decimals}f}"
            for index, row in enumerate(table.rows):
                self.cell(sheet, HEADING_ROW + 1 + index, at, row[at], figures, index in table.strong_rows)
        sheet.freeze_panes(HEADING_ROW + 1, 1)
        sheet.repeat_rows(HEADING_ROW)
        sheet.set_paper(A4)
        sheet.fit_to_pages(1, 0)


def write_workbook(blocks: Sequence[Block], path: Path) -> None:
    """Charts are left out."""
    blocks, content = list(unfolded(blocks)), io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"author": "wcdesk"})
        writer, section = _SheetWriter(book), ""
        lines: list[tuple[str, bool]] = []
        has_text = any(isinstance(block, Title | Heading | Text) for block in blocks)
        notes = writer.sheet(_("Summary")) if has_text else None
        for block in blocks:
            if isinstance(block, Table):
                writer.table(block, section, title_of(blocks).footer)
            elif isinstance(block, Text):
                lines.append((block.text, False))
            elif isinstance(block, Title | Heading):
                lines.append((section := block.text, True))
                lines += [(block.subtitle, False)] if isinstance(block, Title) and block.subtitle else []
        if notes:
            notes.set_column(0, 0, 120)
            for row, (text, large) in enumerate(lines):
                notes.write_string(row, 0, clean(text), writer.look(**WRAPPED, **(LARGE if large else {})))
    path.write_bytes(content.getvalue())
