"""The ways in which offices save the same sheets. A book is a dict of sheet names to rows."""

import csv
import html
import io
import re
import zipfile
from datetime import date, datetime, time

import openpyxl
import xlwt
from openpyxl.utils.datetime import CALENDAR_MAC_1904


def shown(cell):
    return "" if cell is None else str(cell)


def text_saving(suffix, encoding, cell=shown, **dialect):
    def save(book, folder):
        for name, rows in book.items():
            with (folder / f"{name}{suffix}").open("w", encoding=encoding, newline="") as file:
                csv.writer(file, **dialect).writerows([map(cell, row) for row in rows])
        return folder

    return save


def grouped(cell):
    return f"{cell:,.1f}" if isinstance(cell, float) else shown(cell)


def xlsx(book, folder, epoch=None, cell=lambda cell: cell, margin=0):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    workbook.epoch = epoch or workbook.epoch
    for name, rows in book.items():
        sheet = workbook.create_sheet(name)
        for row in [*[[]] * margin, *rows]:
            sheet.append([*[None] * margin, *map(cell, row)])
    workbook.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def xls(book, folder):
    workbook = xlwt.Workbook()
    formats = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm", time: "hh:mm"}
    styles = {kind: xlwt.easyxf(num_format_str=text) for kind, text in formats.items()}
    for name, rows in book.items():
        sheet = workbook.add_sheet(name)
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                sheet.write(r, c, cell, styles.get(type(cell), xlwt.Style.default_style))
    workbook.save(folder / "book.xls")
    return folder / "book.xls"


def web_page(book, folder):
    for name, rows in book.items():
        cells = ("".join(f"<td>{html.escape(shown(cell)) or '&nbsp;'}</td>" for cell in row) for row in rows)
        page = "<html><body><table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table></body></html>"
        (folder / f"{name}.xls").write_text(page, encoding="cp949")
    return folder


def excel_2003(book, folder):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    xml = f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}">'
    for name, rows in book.items():
        xml += f'<Worksheet ss:Name="{name}"><Table>'
        for row in rows:
            filled = [(at, html.escape(shown(cell))) for at, cell in enumerate(row, 1) if cell is not None]
            xml += (
                "<Row>"
                + "".join(f'<Cell ss:Index="{at}"><Data>{t}</Data></Cell>' for at, t in filled)
                + "</Row>"
            )
        xml += "</Table></Worksheet>"
    (folder / "book.xls").write_text(xml + "</Workbook>", encoding="utf-8")
    return folder / "book.xls"


def rezipped(path, edit, extra=b""):
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            part = zipfile.ZipInfo(name)
            part.extra = extra
            target.writestr(part, edit(name, source.read(name)), zipfile.ZIP_DEFLATED)
    return path


def hancell(book, folder):
    """With Hancell's malformed ZIP time stamps, and each style given twice over."""

    def wrap(name, xml):
        wrapped = (
            rb'<mc:AlternateContent xmlns:mc="urn:mc"><mc:Choice Requires="hs">\g<0></mc:Choice>'
            rb"<mc:Fallback>\g<0></mc:Fallback></mc:AlternateContent>"
        )
        return re.sub(rb"<xf [^>]*/>", wrapped, xml) if name.endswith("styles.xml") else xml

    return rezipped(xlsx(book, folder), wrap, extra=b"UT\x0d\x00\x02" + bytes(12))


SAVINGS = {
    "utf-8": text_saving(".csv", "utf-8-sig"),
    "cp949 with thousands": text_saving(".csv", "cp949", grouped),
    "utf-16 tabs": text_saving(".txt", "utf-16", grouped, delimiter="\t"),
    "semicolons": text_saving(".csv", "utf-8", delimiter=";", quoting=csv.QUOTE_ALL),
    "xlsx": xlsx,
    "xlsx 1904 with margins": lambda book, folder: xlsx(book, folder, epoch=CALENDAR_MAC_1904, margin=2),
    "xlsx as text": lambda book, folder: xlsx(book, folder, cell=lambda cell: grouped(cell) or None),
    "xls": xls,
    "web page": web_page,
    "excel 2003": excel_2003,
    "hancell": hancell,
}
