"""Excel and Hancell workbooks, through calamine."""

import io
import re
import zipfile
from dataclasses import replace

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from wcdesk.model.language import N_
from wcdesk.model.problem import Refusal, problem, refusal
from wcdesk.storage.importing.cells.grid import FAULT, NO_RESULT, Grid, check_size, grid_of
from wcdesk.storage.importing.cells.words import first_few
from wcdesk.storage.importing.files.far_cells import checked_span, trimmed_xls, trimmed_xml

MAX_UNPACKED = 600 * 2**20
_FORMULA = re.compile(
    rb'<(?P<ns>(?:\w+:)?)c (?![^>]*t="str")[^>]*?\br="(?P<at>\w+)"[^>]*>\s*'
    rb"<(?P=ns)f\b[^>]*?(?:/>|>[^<]*</(?P=ns)f>)\s*"
    rb"(?:<(?P=ns)v ?/>|<(?P=ns)v>(?P<stored>[^<]*)</(?P=ns)v>)?\s*</(?P=ns)c>"
)
_CHOICE = re.compile(rb"<mc:Choice\b.*?</mc:Choice>|</?mc:(?:AlternateContent|Fallback)\b[^>]*>", re.DOTALL)


def workbook_grids(data: bytes, file: str) -> list[Grid]:
    try:
        strays: list[str] = []
        if data.startswith(b"PK"):
            data, from_1904 = _repacked(data, strays)
        else:
            data, from_1904 = trimmed_xls(data, strays), False
        grids = _sheets(CalamineWorkbook.from_filelike(io.BytesIO(data)), file, len(data))
    except (Refusal, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in calamine is not an Exception.
        if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in data:
            message = N_(
                "The workbook is locked by a password or by document security (DRM). "
                "Open it in Excel, copy the table and paste it here."
            )
            raise refusal("password", message) from None
        message = N_(
            "This is not a table: the file is damaged or is not a workbook. "
            "If Excel opens it, save it again as xlsx."
        )
        raise refusal("not-a-table", message) from error
    if strays and grids:
        message = N_("Cells far from the table were left out: {text}")
        left_out = problem("stray-cell", message, text=first_few(strays), file=file)
        grids[0] = replace(grids[0], problems=(*grids[0].problems, left_out))
    return [replace(grid, epoch="1904-01-01") for grid in grids] if from_1904 else grids


def _sheets(workbook: CalamineWorkbook, file: str, size: int) -> list[Grid]:
    grids, cells = [], 0
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        if sheet.start is None or sheet.end is None:
            continue
        cells += checked_span(sheet.end[0] + 1, sheet.end[1] + 1, size)
        check_size(cells)
        # Row by row, so that the window's thread can run. calamine leaves out the empty first columns.
        margin: list[object] = [""] * sheet.start[1]
        rows = [
            margin + [cell.value if type(cell) is CellError else cell for cell in row]
            for row in sheet.iter_rows(preserve_errors=True)
        ]
        grid = replace(grid_of(rows, file, about.name), hidden=about.visible != SheetVisibleEnum.Visible)
        grids.append(_with_formulas_reported(grid))
    return grids


def _with_formulas_reported(grid: Grid) -> Grid:
    empty = grid.kinds == FAULT
    empty[empty] = grid.cells[empty] == NO_RESULT
    message = N_("A formula has no stored value. Open the file in Excel, save it, and import it again.")
    problems = tuple(
        problem("formula", message, **grid.place(empty[:, column].nonzero()[0], column))
        for column in empty.any(axis=0).nonzero()[0]
    )
    return replace(grid, problems=problems)


def _repacked(data: bytes, strays: list[str]) -> tuple[bytes, bool]:
    """The workbook in a plain ZIP, checked for size, and whether its dates count from 1904.

    calamine refuses Hancell's ZIP headers, miscounts its wrapped styles, and takes a formula without a
    stored value for a blank.
    """
    packed, from_1904, uncalculated, cells = io.BytesIO(), False, False, 0
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(packed, "w") as target:
        parts = [part for part in source.infolist() if part.filename.lower().endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > MAX_UNPACKED:
            message = N_("The workbook unpacks to more than {limit} MB. Split it by year or by plant.")
            raise refusal("too-large", message, limit=MAX_UNPACKED // 2**20)
        for part in sorted(parts, key=lambda part: not part.filename.endswith("workbook.xml")):
            # Asked for no more than the declared size, zipfile inflates no more than that.
            xml, name = source.open(part).read(part.file_size), part.filename.replace("\\", "/")
            if name.endswith("styles.xml"):
                xml = _CHOICE.sub(b"", xml)
            elif name.endswith("workbook.xml"):
                from_1904 = bool(re.search(rb'date1904="(?:1|true)"', xml))
                uncalculated = bool(re.search(rb'fullCalcOnLoad="(?:1|true)"', xml))
            elif b"sheetData" in xml:
                xml, span = trimmed_xml(xml, strays)
                check_size(cells := cells + span)
                xml = _with_formulas_marked(xml, uncalculated)
            target.writestr(name, xml)
    return packed.getvalue(), from_1904


def _with_formulas_marked(xml: bytes, uncalculated: bool) -> bytes:
    """Programs that cannot calculate store nothing, or store 0 and ask Excel to calculate on opening."""
    if not any(tag in xml for tag in (b"<f>", b"<f ", b":f>", b":f ")):
        return xml
    zeros = uncalculated and all(found["stored"] in (None, b"", b"0") for found in _FORMULA.finditer(xml))
    mark = rb'<\g<ns>c r="\g<at>" t="str"><\g<ns>v>%b</\g<ns>v></\g<ns>c>' % NO_RESULT.encode()
    return _FORMULA.sub(lambda found: found.expand(mark) if zeros or not found["stored"] else found[0], xml)
