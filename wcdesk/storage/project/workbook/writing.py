"""A project into a workbook."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import DEFAULT_FONT, Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from python_calamine import CalamineError, CalamineWorkbook

from wcdesk.model.cell_text import cell_text, sheet_name
from wcdesk.model.project import ProjectFile
from wcdesk.storage.project.workbook import RECORD, layout, record
from wcdesk.storage.project.workbook.sheets import WorkbookSheet, sheets_of


def write_workbook(file: ProjectFile, stream: BinaryIO, replaces: Path) -> None:
    """Sheets that a person has added to the project it `replaces` are carried over."""
    recorded, sheets = record.record_cells(file), sheets_of(file)
    workbook = _own_sheets(replaces, {RECORD, *(sheet.name for sheet in sheets)}) or Workbook(write_only=True)
    for index, sheet in enumerate(sheets):
        with _new_page(workbook, sheet_name(sheet.name, workbook.sheetnames), index) as page:
            _fill(page, sheet)
    with _new_page(workbook, RECORD, len(workbook.sheetnames)) as page:
        page.sheet_state, page.protection.sheet = "hidden", True
        for text in recorded:
            page.append(_cells(page, [text]))
    workbook.active = 0
    workbook.save(stream)


def _own_sheets(path: Path, ours: set[str]) -> Workbook | None:
    """The saved project without the sheets that wcdesk writes. None if it has no others, or is no project."""
    try:
        with CalamineWorkbook.from_path(path) as saved:
            if RECORD not in saved.sheet_names or ours.issuperset(saved.sheet_names):
                return None
    except (OSError, CalamineError):
        return None
    workbook = load_workbook(path)
    keys = {layout.DATA, layout.SYSTEM, layout.SETTINGS}
    for page in workbook.worksheets:
        page.sheet_view.tabSelected = False
        # Under any name and in either language, ours have a hidden first row with a key, or are protected.
        keyed = any(cell.value in keys for cell in page[1])
        if page.title == RECORD or keyed or (page.protection.sheet and page.row_dimensions[1].hidden):
            workbook.remove(page)
    return workbook


def _new_page(workbook: Workbook, name: str, index: int) -> AbstractContextManager[Any]:
    page = workbook.create_sheet(name, index)
    return closing(page) if workbook.write_only else nullcontext(page)


def _fill(page: Any, sheet: WorkbookSheet) -> None:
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
