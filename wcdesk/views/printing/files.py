"""A document as a file of any kind. It is here, and not with the writers, because charts are drawn by Qt."""

from collections.abc import Sequence
from pathlib import Path

from wcdesk.model.language import N_
from wcdesk.reports.document.blocks import Block
from wcdesk.views.printing.devices import chart_png, write_pdf

KINDS = {".pdf": "PDF", ".hwpx": N_("Hangul document"), ".docx": "Word", ".xlsx": N_("Excel workbook")}


def write_document(blocks: Sequence[Block], path: Path) -> None:
    """Of the kind that its suffix names."""
    match path.suffix.lower():
        case ".xlsx":
            from wcdesk.reports.document.excel import write_workbook

            write_workbook(blocks, path)
        case ".docx":
            from wcdesk.reports.document.word import write_word

            write_word(blocks, path, chart_png)
        case ".hwpx":
            from wcdesk.reports.document.hangul import write_hangul

            write_hangul(blocks, path, chart_png)
        case _:
            write_pdf(blocks, path)
