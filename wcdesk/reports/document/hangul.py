"""Blocks as an HWPX document for the 한글 word processor, with real tables and the charts as pictures."""

import struct
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from hwpx import HwpxDocument

from wcdesk.reports.document.blocks import SHADES, Alignment, Block, Title, title_of
from wcdesk.reports.document.typography import (
    BOX_HEIGHT_MM,
    BOX_WIDTH_MM,
    FONT,
    MARGIN_MM,
    RULE_COLOUR,
    STYLES,
    WIDTH_MM,
    Picture,
    TableCell,
    clean,
    column_widths,
    set_blocks,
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


class _HangulWriter:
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
        self._shape, self._letters = cache(self._new_shape), cache(self._new_letters)
        self._fill = cache(self._new_fill)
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
        return self.document.styles.ensure_border_fill(border_color=RULE_COLOUR, fill_color=colour or None)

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

    def page_break(self) -> None:
        self.page_is_full = True

    def _cell(self, cell: Any, content: TableCell) -> None:
        text, side, bold, shade, _stacked = content
        shape, letters = self._shape("cell", side), self._letters("cell", bold, shade.text)
        first, *rest = text.splitlines() or [""]
        paragraph = cell.paragraphs[0]
        paragraph.text, paragraph.para_pr_id_ref, paragraph.char_pr_id_ref = first, shape, letters
        for line in rest:
            cell.add_paragraph(line, para_pr_id_ref=shape, char_pr_id_ref=letters)
        cell.set_margins(left=_units(CELL_MARGIN_MM), right=_units(CELL_MARGIN_MM))
        cell.element.set("borderFillIDRef", self._fill(shade.fill))

    def _grid(self, paragraph: Any, heights_mm: Sequence[float], columns: int, width_mm: float) -> Any:
        size = {"width": _units(width_mm), "height": sum(map(_units, heights_mm))}
        grid = paragraph.add_table(len(heights_mm), columns, border_fill_id_ref=self._fill(""), **size)
        for row, height in zip(grid.rows, heights_mm, strict=True):
            for cell in row.cells:
                cell.set_size(None, _units(height))
        return grid

    def approval_box(self, approvers: Sequence[str]) -> None:
        count = len(approvers)
        box = self._grid(self.paragraph(side="right"), (LINE_MM, BOX_HEIGHT_MM), count, BOX_WIDTH_MM * count)
        for at, name in enumerate(approvers):
            self._cell(box.cell(0, at), TableCell(name, "centre", False, SHADES[0]))

    def table(self, rows: list[list[TableCell]]) -> None:
        heights = [LINE_MM * max(cell.text.count("\n") + 1 for cell in row) + 1 for row in rows]
        grid = self._grid(self.paragraph(style="cell"), heights, len(rows[0]), WIDTH_MM)
        grid.set_column_widths(column_widths(rows))
        grid.element.set("repeatHeader", "1")
        for cell in grid.rows[0].cells:
            cell.element.set("header", "1")
        for row, contents in zip(grid.rows, rows, strict=True):
            for cell, content in zip(row.cells, contents, strict=True):
                self._cell(cell, content)
        # A table that is set like a letter cannot run on to the next page.
        grid.set_treat_as_char(len(rows) <= SHORT_TABLE)

    def pictures(self, pngs: Sequence[bytes], width_mm: float) -> None:
        paragraph, width = self.paragraph(), _units(width_mm)
        for png in pngs:
            across, down = struct.unpack(">II", png[16:24])  # The size in a PNG's header.
            image = self.document.media.add_image(png, "png")
            placed = paragraph.add_picture(str(image), width=width, height=width * down // across).element
            # The part to show is measured on the image's own size, and not on the size at which it is placed.
            whole = str(across * UNITS_A_PIXEL), str(down * UNITS_A_PIXEL)
            placed.find("{*}imgClip").attrib.update(zip(("right", "bottom"), whole, strict=True))
            placed.find("{*}imgDim").attrib.update(zip(("dimwidth", "dimheight"), whole, strict=True))


def write_hangul(blocks: Sequence[Block], path: Path, picture: Picture) -> None:
    set_blocks(blocks, writer := _HangulWriter(title_of(blocks)), picture)
    path.write_bytes(writer.document.to_bytes())
