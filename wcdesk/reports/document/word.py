"""Blocks as an editable Word document."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH as Align
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from wcdesk.model.language import language
from wcdesk.reports.document.blocks import (
    Block,
    Chart,
    Heading,
    PageBreak,
    Row,
    Shade,
    Table,
    Text,
    Title,
    title_of,
    unfolded,
)
from wcdesk.reports.document.typography import (
    BOX_HEIGHT_MM,
    BOX_WIDTH_MM,
    FONT,
    HEADING_FILL,
    MARGIN_MM,
    STYLES,
    WIDTH_MM,
    Picture,
    caption,
    cell_texts,
    clean,
    column_widths,
    styled,
)

SIDES = {"left": Align.LEFT, "centre": Align.CENTER, "right": Align.RIGHT}


def _element(tag: str, **attributes: str) -> BaseOxmlElement:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


def _blank_document(title: Title) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = clean(title.text)[:255], "wcdesk", ""
    about.created = about.modified = datetime.now(UTC)
    about.last_modified_by, about.language = "wcdesk", "ko-KR" if language() == "ko" else "en-GB"
    section = document.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(MARGIN_MM)
    section.footer_distance = Mm(8)
    for name, (size, bold, indent, before) in STYLES.items():
        styles = document.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.element.get_or_add_rPr().clear()
        style.font.name, style.font.size, style.font.bold = FONT, Pt(size), bold
        style.font.color.rgb = RGBColor(0, 0, 0)
        style.element.rPr.rFonts.set(qn("w:eastAsia"), FONT)
        style.element.rPr.append(_element("lang", val=about.language, eastAsia="ko-KR"))
        shape = style.paragraph_format
        shape.left_indent, shape.space_before, shape.space_after = Mm(indent), Pt(before), Pt(1)
        shape.line_spacing = 1.0
        for gap in ("autoSpaceDE", "autoSpaceDN"):  # Or 7일 is set as 7 일.
            style.element.pPr.spacing.addprevious(_element(gap, val="0"))
    footer = section.footer.paragraphs[0]
    footer.text, footer.alignment = clean(title.footer) + "    ", Align.RIGHT
    footer._p.append(_element("fldSimple", instr="PAGE"))
    return document


def _add_approval_box(document: Document, approvers: Sequence[str]) -> None:
    box = document.add_table(2, len(approvers), "Table Grid")
    box.alignment, box.autofit, box.rows[1].height = WD_TABLE_ALIGNMENT.RIGHT, False, Mm(BOX_HEIGHT_MM)
    for column, name in zip(box.columns, approvers, strict=True):
        column.width = column.cells[0].width = column.cells[1].width = Mm(BOX_WIDTH_MM)
        paragraph = column.cells[0].paragraphs[0]
        paragraph.text, paragraph.style, paragraph.alignment = clean(name), "cell", Align.CENTER


def _add_table(document: Document, table: Table) -> None:
    if words := caption(table):
        document.add_paragraph(words, "Caption").paragraph_format.keep_with_next = True
    texts = cell_texts(table)
    grid = document.add_table(len(texts), len(table.columns), "Table Grid")
    widths = [Mm(width) for width in column_widths(texts)]
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    sides, style = table.alignments(), document.styles["cell"].style_id
    for index, (row, cells) in enumerate(zip(grid.rows, texts, strict=True), -1):
        row._tr.get_or_add_trPr().append(_element("tblHeader" if index < 0 else "cantSplit"))
        for at, (cell, text) in enumerate(zip(row.cells, cells, strict=True)):
            paragraph, cell.width = cell.paragraphs[0], widths[at]
            paragraph._p.style = style  # The public setter searches all the styles each time.
            paragraph.alignment = Align.CENTER if index < 0 else SIDES[sides[at]]
            first, newline, rest = text.partition("\n") if table.columns[at].stacked else (text, "", "")
            shade = table.shade(index, at) if index >= 0 else Shade(HEADING_FILL, "")
            run = paragraph.add_run(first)
            run.bold = index < 0 or index in table.strong_rows or None
            if rest:
                paragraph.add_run(newline + rest).font.size = Pt(7)
            if shade.fill:
                cell._tc.get_or_add_tcPr().append(_element("shd", val="clear", fill=shade.fill[1:]))
            for run in paragraph.runs if shade.text else ():
                run.font.color.rgb = RGBColor.from_string(shade.text[1:])
    if not words:
        grid._tbl.addprevious(_element("p"))  # Word joins two tables that touch.


def _add_charts(paragraph: Paragraph, charts: Sequence[Chart], picture: Picture) -> None:
    for chart in charts:
        png = io.BytesIO(picture(chart, len(charts)))
        paragraph.add_run().add_picture(png, width=Mm((WIDTH_MM - 1) / len(charts)))


def write_word(blocks: Sequence[Block], path: Path, picture: Picture | None = None) -> None:
    """Charts are left out unless `picture` draws them."""
    document = _blank_document(title_of(blocks))
    for block in unfolded(blocks):
        match block:
            case Title():
                if block.approvers:
                    _add_approval_box(document, block.approvers)
                document.add_paragraph(clean(block.text), "Title")
                document.add_paragraph(clean(block.subtitle), "body")
            case Heading() | Text():
                document.add_paragraph(*styled(block))
            case Table() if block.columns:
                _add_table(document, block)
            case Chart() | Row() if picture:
                _add_charts(
                    document.add_paragraph(), block.charts if isinstance(block, Row) else [block], picture
                )
            case PageBreak():
                # A break character would leave an empty page after a full one.
                document.add_paragraph(style="note").paragraph_format.page_break_before = True
    document.save(content := io.BytesIO())
    path.write_bytes(content.getvalue())
