"""Web pages and Excel 2003 XML, which many public systems hand out under the name `.xls`."""

from lxml import etree

from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.storage.importing.cells.grid import Grid, check_size, grid_of

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"


def markup_grids(text: str, file: str) -> list[Grid]:
    data = text.lstrip().encode("utf-8", "replace")
    if "<Workbook" in text[:2000] and _SS[1:-1] in text[:2000]:
        parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False)
        root = etree.fromstring(data, parser)
        sheets = [] if root is None else root.iter(f"{_SS}Worksheet")
        return [grid_of(_xml_rows(sheet), file, sheet.get(f"{_SS}Name", "")) for sheet in sheets]
    root = etree.fromstring(data, etree.HTMLParser(encoding="utf-8"))
    if root is None or root.find(".//tr") is None:
        message = N_("This is a web page with no table in it. Open it in Excel and save it as xlsx.")
        raise refusal("not-a-table", message)
    return [grid_of(_html_rows(root), file)]


def _count(text: str | None, otherwise: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else otherwise


def _html_rows(root: etree._Element) -> list[list[str]]:
    """The page from top to bottom, as Excel shows it. A merged cell's text goes in its first cell."""
    for line_break in root.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "")
    rows: list[list[str]] = []
    covered: dict[int, int] = {}
    widest = 0
    for element in root.iter("tr", "table", "caption", "h1", "h2", "h3", "h4", "p"):
        if element.tag == "table":
            covered = {}
        elif element.tag != "tr":
            if next(element.iterancestors("td", "th"), None) is None and element.find(".//tr") is None:
                rows.append(["".join(element.itertext())])
        elif element.find(".//tr") is None:
            row: list[str] = []
            for cell in element.iterchildren("td", "th"):
                while covered.get(len(row), 0) > len(rows):
                    row.append("")
                # The HTML standard allows a cell no more columns than this.
                span = min(max(_count(cell.get("colspan"), 1), 1), 1000)
                if (height := _count(cell.get("rowspan"), 1)) > 1:
                    covered |= dict.fromkeys(range(len(row), len(row) + span), len(rows) + height)
                row += ["".join(cell.itertext()), *[""] * (span - 1)]
                widest = max(widest, len(row))
                check_size((len(rows) + 1) * widest)
            rows.append(row)
    return rows


def _xml_rows(sheet: etree._Element) -> list[list[str]]:
    rows: list[list[str]] = []
    widest = 1
    for line in sheet.iter(f"{_SS}Row"):
        number = _count(line.get(f"{_SS}Index"), len(rows) + 1)
        row: list[str] = []
        for cell in line.iterchildren(f"{_SS}Cell"):
            column, merged = (
                _count(cell.get(f"{_SS}Index"), len(row) + 1),
                _count(cell.get(f"{_SS}MergeAcross"), 0),
            )
            widest = max(widest, column + merged)
            check_size(number * widest)
            value = "".join(text for data in cell.iterchildren(f"{_SS}Data") for text in data.itertext())
            row += [*[""] * (column - 1 - len(row)), value, *[""] * merged]
        check_size(number * widest)
        rows += [*[[]] * (number - 1 - len(rows)), row]
    return rows
