"""The laid-out pages on a printer, in a PDF or as pictures. No widget is involved, so any thread may call."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QCoreApplication, QMarginsF, QThread
from PySide6.QtGui import QColor, QImage, QPagedPaintDevice, QPageSize, QPainter, QPdfWriter

from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.reports.document.blocks import Block, Chart, title_of
from wcdesk.views.printing.layout import PAGE_HEIGHT, PAGE_WIDTH, PrintedPage, chart_on_paper, lay_out
from wcdesk.views.theme import PAPER, application

A4 = QPageSize.PageSizeId.A4


def _load_fonts() -> None:
    if QCoreApplication.instance() is None or QThread.isMainThread():
        application(screen=False)


def print_pages(pages: Sequence[PrintedPage], device: QPagedPaintDevice) -> None:
    """Scaled to the device's paper, so that A4 also fits on Letter."""
    painter = QPainter()
    if not painter.begin(device):
        raise refusal("printer", N_("Printing could not start. Check the printer, or save a PDF instead."))
    try:
        scale = min(device.width() / PAGE_WIDTH, device.height() / PAGE_HEIGHT)
        painter.scale(scale, scale)
        for index, page in enumerate(pages):
            if index:
                device.newPage()
            page.paint(painter)
    finally:
        painter.end()


def pdf_bytes(blocks: Sequence[Block]) -> bytes:
    _load_fonts()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(A4))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(title_of(blocks).text)
    writer.setCreator("wcdesk")
    print_pages(lay_out(blocks), writer)
    return bytes(buffer.data().data())


def write_pdf(blocks: Sequence[Block], path: Path) -> None:
    # Python writes the file, because Qt does not say why it could not.
    path.write_bytes(pdf_bytes(blocks))


def page_image(page: PrintedPage, scale: float) -> QImage:
    image = QImage(round(PAGE_WIDTH * scale), round(PAGE_HEIGHT * scale), QImage.Format.Format_RGB32)
    image.fill(QColor(PAPER))
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        page.paint(painter)
    return image


def chart_png(chart: Chart, across: int) -> bytes:
    """For Word: the chart as it is printed, as one of `across` side by side."""
    _load_fonts()
    buffer = QBuffer()
    chart_on_paper(chart, across).image(2.5).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
