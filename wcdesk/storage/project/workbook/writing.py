"""A project into a workbook."""

from collections.abc import Iterable
from contextlib import closing
from typing import Any, BinaryIO

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import DEFAULT_FONT, Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from wcdesk.model.cell_text import cell_text, sheet_name
from wcdesk.model.project import ProjectFile
from wcdesk.storage.project.workbook import RECORD, layout, record
from wcdesk.storage.project.workbook.sheets import Sheet, sheets_of


def write_workbook(file: ProjectFile, stream: BinaryIO) -> None:
    recorded = record.record_cells(file)
    workbook = Workbook(write_only=True)
    for sheet in sheets_of(file):
        with closing(workbook.create_sheet(sheet_name(sheet.name, workbook.sheetnames))) as page:
            _fill(page, sheet)
    with closing(workbook.create_sheet(RECORD)) as page:
        page.sheet_state, page.protection.sheet = "hidden", True
        for text in recorded:
            page.append(_cells(page, [text]))
    workbook.save(stream)


def _fill(page: Any, sheet: Sheet) -> None:
    for number, column in enumerate(sheet.columns, 1):
        dimension = page.column_dimensions[get_column_letter(number)]
        dimension.width, dimension.hidden = column.width, column.hidden
    page.row_dimensions[1].hidden = True
    page.row_dimensions[3].height = 48
    page.freeze_panes = "B4"
    page.print_title_rows = "3:3"
    page.protection.sheet, page.protection.autoFilter = not sheet.editable, False
    page.protection.formatColumns = False

    page.append(_cells(page, [column.key or None for column in sheet.columns]))
    page.append(_cells(page, [sheet.hint]))
    headings = _cells(page, [column.heading for column in sheet.columns])
    for cell, column in zip(headings, sheet.columns, strict=True):
        editable = column.key not in ("", layout.SYSTEM)
        cell.font = Font(name=DEFAULT_FONT.name, size=DEFAULT_FONT.size, bold=True)
        cell.fill = PatternFill("solid", fgColor="D6E6F5" if editable else "E7E7E7")
        cell.alignment = Alignment(horizontal="center", vertical="center", wrap_text=True)
    page.append(headings)
    last = 3
    for row in sheet.rows:
        page.append(_cells(page, row))
        last += 1
    page.auto_filter.ref = f"A3:{get_column_letter(len(sheet.columns))}{last}"


def _cells(page: Any, values: Iterable[object]) -> list[Any]:
    def text(value: str) -> Any:
        cell = WriteOnlyCell(page, cell_text(value))
        cell.data_type = "s"
        cell.quotePrefix = True  # Still text after someone has edited it.
        return cell

    return [text(value) if isinstance(value, str) else value for value in values]
