"""Blocks as an Excel workbook: the text on a first sheet, then each table on a sheet of its own."""

import io
from collections.abc import Sequence
from datetime import date, datetime
from math import isfinite
from pathlib import Path
from unicodedata import east_asian_width

from openpyxl import Workbook
from openpyxl.cell import Cell as SheetCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from wcdesk.model.cell_text import cell_text, sheet_name
from wcdesk.model.language import _
from wcdesk.reports.document.blocks import (
    Block,
    Cell,
    Column,
    Heading,
    Table,
    Text,
    Title,
    title_of,
    unfolded,
)

HEADING_ROW = 3
BOLD = Font(name="Calibri", size=11, bold=True)
LARGE = Font(name="Calibri", size=13, bold=True)
WRAPPED = Alignment(wrap_text=True, vertical="top")
CENTRED = Alignment(wrap_text=True, horizontal="center", vertical="center")
SHADED = PatternFill("solid", fgColor="E8ECF1")


def _put(sheet: Worksheet, row: int, column: int, value: Cell, decimals: int = 0) -> SheetCell:
    cell = sheet.cell(row, column)
    if isinstance(value, str):
        cell.value, cell.data_type = cell_text(value), "s"
    elif isinstance(value, date):
        cell.value = value
        cell.number_format = "yyyy-mm-dd hh:mm" if isinstance(value, datetime) else "yyyy-mm-dd"
    elif value is not None and isfinite(value):
        cell.value, cell.number_format = float(value), "#,##0" + ".".ljust(decimals + 1, "0") * bool(decimals)
    return cell


def _width(column: Column, cells: Sequence[Cell]) -> float:
    texts = [*column.heading.splitlines(), *map(column.text, cells)]
    longest = max((sum(1 + (east_asian_width(c) == "W") for c in text[:60]) for text in texts), default=0)
    return min(max(longest + 4, 10), 60)


def _write_table(sheet: Worksheet, table: Table, title: str, footer: str) -> None:
    _put(sheet, 1, 1, f"{title} {table.unit_note}".strip()).font = LARGE
    _put(sheet, 2, 1, footer or None)
    sample = table.rows[:: len(table.rows) // 40 + 1]
    for at, column in enumerate(table.columns, 1):
        cell = _put(sheet, HEADING_ROW, at, column.heading)
        cell.font, cell.fill, cell.alignment = BOLD, SHADED, CENTRED
        sheet.column_dimensions[get_column_letter(at)].width = _width(column, [row[at - 1] for row in sample])
    for index, row in enumerate(table.rows):
        for at, (column, value) in enumerate(zip(table.columns, row, strict=True), 1):
            cell = _put(sheet, HEADING_ROW + 1 + index, at, value, column.decimals)
            if index in table.strong_rows:
                cell.font = BOLD
            if isinstance(value, str) and (len(value) > 30 or "\n" in value):
                cell.alignment = WRAPPED
    sheet.freeze_panes = f"B{HEADING_ROW + 1}"
    sheet.print_title_rows = f"{HEADING_ROW}:{HEADING_ROW}"
    sheet.page_setup.paperSize, sheet.page_setup.fitToHeight = sheet.PAPERSIZE_A4, 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True


def write_workbook(blocks: Sequence[Block], path: Path) -> None:
    """Charts are left out."""
    book = Workbook()
    book.properties.creator = "wcdesk"
    notes, section, written = book.active, "", 0
    notes.title = _("Summary")
    notes.column_dimensions["A"].width = 120
    for block in unfolded(blocks):
        if isinstance(block, Table):
            title = block.title or section
            sheet = book.create_sheet(sheet_name(title, book.sheetnames))
            _write_table(sheet, block, title, title_of(blocks).footer)
        elif isinstance(block, Title | Heading | Text):
            written += 1
            cell = _put(notes, written, 1, block.text)
            cell.alignment = WRAPPED
            if not isinstance(block, Text):
                cell.font, section = LARGE, block.text
            if isinstance(block, Title) and block.subtitle:
                written += 1
                _put(notes, written, 1, block.subtitle)
    if not written and len(book.worksheets) > 1:
        book.remove(notes)
    book.save(content := io.BytesIO())
    path.write_bytes(content.getvalue())
