"""Blocks as an HWPX document for the 한글 word processor, with real tables and the charts as pictures."""

import struct
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from hwpx import HwpxDocument

from wcdesk.reports.document.blocks import (
    SHADES,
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

SIDES = {"left": "LEFT", "centre": "CENTER", "right": "RIGHT"}
LINE_SPACING = 130
CELL_MARGIN_MM = 0.6
LINE_MM = 4
SHORT_TABLE = 14
UNITS_A_PIXEL = 75


def _units(millimetres: float) -> int:
    """HWPUNIT is 1/7200 inch."""
    return round(millimetres * 7200 / 25.4)


class _Writer:
    def __init__(self, title: Title) -> None:
        self.document = document = HwpxDocument.new()
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        document.parts.clear_document_metadata(timestamp=now)
        document.parts.clear_preview()
        document.parts.set_document_metadata(title=clean(title.text), creator="wcdesk")
        margins = dict.fromkeys(("left", "right"), MARGIN_MM) | {"top": 10, "bottom": 8}
        document.page.setup(paper_size="A4", margins_mm=margins, header_margin_mm=0, footer_margin_mm=8)
        footer = {"text": clean(title.footer) + "    ", "font": FONT, "size": STYLES["Footer"].points}
        document.page.set_footer(content=[{"align": "RIGHT", "children": [footer, {"type": "page_number"}]}])
        # The library searches the whole header for a match each time.
        self._shape, self._letters, self._fill = (
            cache(self._new_shape),
            cache(self._new_letters),
            cache(self._new_fill),
        )
        self.page_is_full = False

    def _new_shape(self, style: str, side: Alignment) -> str:
        look = STYLES[style]
        return self.document.oxml.headers[0].ensure_paragraph_format(
            base_para_pr_id=0,
            alignment=SIDES[side],
            line_spacing_percent=LINE_SPACING,
            margins={"left": _units(look.indent_mm), "prev": round(100 * look.points_before)},
            break_setting={"keep_with_next": style.startswith(("Heading", "Caption"))},
        )

    def _new_letters(self, style: str, bold: bool, colour: str) -> str:
        look = STYLES[style]
        return self.document.styles.ensure_run(
            font=FONT, size=look.points, bold=look.bold or bold, color=colour or "#000000"
        )

    def _new_fill(self, colour: str) -> str:
        return self.document.styles.ensure_border_fill(border_color="#8d97a2", fill_color=colour or None)

    def paragraph(self, text: str = "", style: str = "Normal", side: Alignment = "left") -> Any:
        """Each line of the text becomes one. Returns the last."""
        for line in text.splitlines() or [""]:
            made = self.document.add_paragraph(
                line,
                para_pr_id_ref=self._shape(style, side),
                char_pr_id_ref=self._letters(style, False, ""),
                pageBreak=str(int(self.page_is_full)),
            )
            self.page_is_full = False
        return made

    def _cell(self, cell: Any, text: str, side: Alignment, bold: bool, shade: Shade) -> None:
        shape, letters = self._shape("cell", side), self._letters("cell", bold, shade.text)
        first, *rest = text.splitlines() or [""]
        paragraph = cell.paragraphs[0]
        paragraph.text, paragraph.para_pr_id_ref, paragraph.char_pr_id_ref = first, shape, letters
        for line in rest:
            cell.add_paragraph(line, para_pr_id_ref=shape, char_pr_id_ref=letters)
        cell.set_margins(left=_units(CELL_MARGIN_MM), right=_units(CELL_MARGIN_MM))
        cell.element.set("borderFillIDRef", self._fill(shade.fill))

    def approval_box(self, approvers: Sequence[str]) -> None:
        width = _units(BOX_WIDTH_MM * len(approvers))
        box = self.paragraph(side="right").add_table(
            2,
            len(approvers),
            width=width,
            height=_units(LINE_MM + BOX_HEIGHT_MM),
            border_fill_id_ref=self._fill(""),
        )
        for at, name in enumerate(approvers):
            self._cell(box.cell(0, at), clean(name), "centre", False, SHADES[0])
            box.cell(0, at).set_size(None, _units(LINE_MM))
            box.cell(1, at).set_size(None, _units(BOX_HEIGHT_MM))

    def table(self, table: Table) -> None:
        if words := caption(table):
            self.paragraph(words, "Caption")
        texts, sides = cell_texts(table), table.alignments()
        heights = [_units(LINE_MM * max(text.count("\n") + 1 for text in row) + 1) for row in texts]
        grid = self.paragraph(style="cell").add_table(
            len(texts),
            len(sides),
            width=_units(WIDTH_MM),
            height=sum(heights),
            border_fill_id_ref=self._fill(""),
        )
        grid.set_column_widths(column_widths(texts))
        grid.element.set("repeatHeader", "1")
        for index, (row, row_texts, height) in enumerate(zip(grid.rows, texts, heights, strict=True), -1):
            for at, (cell, text) in enumerate(zip(row.cells, row_texts, strict=True)):
                cell.set_size(None, height)
                if index < 0:
                    cell.element.set("header", "1")
                    self._cell(cell, text, "centre", True, Shade(HEADING_FILL, ""))
                else:
                    self._cell(cell, text, sides[at], index in table.strong_rows, table.shade(index, at))
        # A table that is set like a letter cannot run on to the next page.
        grid.set_treat_as_char(len(texts) <= SHORT_TABLE)

    def charts(self, charts: Sequence[Chart], picture: Picture) -> None:
        paragraph, width = self.paragraph(), _units((WIDTH_MM - 1) / len(charts))
        for chart in charts:
            png = picture(chart, len(charts))
            across, down = struct.unpack(">II", png[16:24])  # The size in a PNG's header.
            image = self.document.media.add_image(png, "png")
            placed = paragraph.add_picture(str(image), width=width, height=width * down // across).element
            # The part to show is measured on the image's own size, and not on the size at which it is placed.
            whole = str(across * UNITS_A_PIXEL), str(down * UNITS_A_PIXEL)
            placed.find("{*}imgClip").attrib.update(zip(("right", "bottom"), whole, strict=True))
            placed.find("{*}imgDim").attrib.update(zip(("dimwidth", "dimheight"), whole, strict=True))


def write_hangul(blocks: Sequence[Block], path: Path, picture: Picture) -> None:
    writer = _Writer(title_of(blocks))
    for block in unfolded(blocks):
        match block:
            case Title():
                if block.approvers:
                    writer.approval_box(block.approvers)
                writer.paragraph(clean(block.text), "Title")
                writer.paragraph(clean(block.subtitle), "body")
            case Heading() | Text():
                writer.paragraph(*styled(block))
            case Table() if block.columns:
                writer.table(block)
            case Chart():
                writer.charts([block], picture)
            case Row():
                writer.charts(block.charts, picture)
            case PageBreak():
                writer.page_is_full = True
    path.write_bytes(writer.document.to_bytes())
