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

from wcdesk.model.language import language
from wcdesk.reports.document.blocks import Block, Title, title_of
from wcdesk.reports.document.typography import (
    BOX_HEIGHT_MM,
    BOX_WIDTH_MM,
    FONT,
    MARGIN_MM,
    STYLES,
    Picture,
    TableCell,
    clean,
    column_widths,
    set_blocks,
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


class _WordWriter:
    def __init__(self, title: Title) -> None:
        self.document = _blank_document(title)

    def paragraph(self, text: str, style: str) -> None:
        self.document.add_paragraph(text, style).paragraph_format.keep_with_next = style == "Caption" or None

    def approval_box(self, approvers: Sequence[str]) -> None:
        box = self.document.add_table(2, len(approvers), "Table Grid")
        box.alignment, box.autofit, box.rows[1].height = WD_TABLE_ALIGNMENT.RIGHT, False, Mm(BOX_HEIGHT_MM)
        for column, name in zip(box.columns, approvers, strict=True):
            column.width = column.cells[0].width = column.cells[1].width = Mm(BOX_WIDTH_MM)
            paragraph = column.cells[0].paragraphs[0]
            paragraph.text, paragraph.style, paragraph.alignment = name, "cell", Align.CENTER

    def table(self, rows: list[list[TableCell]]) -> None:
        widths, style = list(map(Mm, column_widths(rows))), self.document.styles["cell"].style_id
        grid = self.document.add_table(len(rows), len(widths), "Table Grid")
        for column, width in zip(grid.columns, widths, strict=True):
            column.width = width
        for index, (row, contents) in enumerate(zip(grid.rows, rows, strict=True)):
            row._tr.get_or_add_trPr().append(_element("cantSplit" if index else "tblHeader"))
            for cell, width, (text, side, bold, shade, stacked) in zip(
                row.cells, widths, contents, strict=True
            ):
                paragraph, cell.width = cell.paragraphs[0], width
                paragraph._p.style = style  # The public setter searches all the styles each time.
                paragraph.alignment = SIDES[side]
                first, newline, rest = text.partition("\n") if stacked else (text, "", "")
                paragraph.add_run(first).bold = bold or None
                if rest:
                    paragraph.add_run(newline + rest).font.size = Pt(7)
                if shade.fill:
                    cell._tc.get_or_add_tcPr().append(_element("shd", val="clear", fill=shade.fill[1:]))
                for run in paragraph.runs if shade.text else ():
                    run.font.color.rgb = RGBColor.from_string(shade.text[1:])

    def pictures(self, pngs: Sequence[bytes], width_mm: float) -> None:
        paragraph = self.document.add_paragraph()
        for png in pngs:
            paragraph.add_run().add_picture(io.BytesIO(png), width=Mm(width_mm))

    def page_break(self) -> None:
        """A break character would leave an empty page after a full one."""
        self.document.add_paragraph(style="note").paragraph_format.page_break_before = True


def write_word(blocks: Sequence[Block], path: Path, picture: Picture) -> None:
    set_blocks(blocks, writer := _WordWriter(title_of(blocks)), picture)
    writer.document.save(content := io.BytesIO())
    path.write_bytes(content.getvalue())
