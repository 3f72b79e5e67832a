"""A document as a file of any kind. It is here, and not with the writers, because charts are drawn by Qt."""

from collections.abc import Sequence
from pathlib import Path

from wcdesk.model.language import N_
from wcdesk.reports.document.blocks import Block

KINDS = {".pdf": "PDF", ".hwpx": N_("Hangul document"), ".docx": "Word", ".xlsx": N_("Excel workbook")}


def write_document(blocks: Sequence[Block], path: Path) -> None:
    """Of the kind that its suffix names. Each writer is slow to import, and a workbook needs no Qt."""
    if (suffix := path.suffix.lower()) == ".xlsx":
        from wcdesk.reports.document.excel import write_workbook

        write_workbook(blocks, path)
    elif suffix == ".docx":
        from wcdesk.reports.document.word import write_word
        from wcdesk.views.printing.devices import chart_png

        write_word(blocks, path, chart_png)
    elif suffix == ".hwpx":
        from wcdesk.reports.document.hangul import write_hangul
        from wcdesk.views.printing.devices import chart_png

        write_hangul(blocks, path, chart_png)
    else:
        from wcdesk.views.printing.devices import write_pdf

        write_pdf(blocks, path)
