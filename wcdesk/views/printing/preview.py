"""The pages as they will print. Only those in view are drawn."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from wcdesk.views.printing.devices import page_image
from wcdesk.views.printing.layout import PAGE_HEIGHT, PAGE_WIDTH, PrintedPage
from wcdesk.views.theme import RULE

GAP = 14
LARGEST = 1.4


class Preview(QAbstractScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.pages: Sequence[PrintedPage] = ()
        self._images: dict[int, QImage] = {}
        self.setFrameShape(self.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(36)

    def show_pages(self, pages: Sequence[PrintedPage]) -> None:
        self.pages, self._images = pages, {}
        height = self.viewport().height()
        self.verticalScrollBar().setRange(0, max(len(pages) * self._pitch + GAP - height, 0))
        self.verticalScrollBar().setPageStep(height)
        self.viewport().update()

    @property
    def _scale(self) -> float:
        return min(max(self.viewport().width() - 2 * GAP, 100) / PAGE_WIDTH, LARGEST)

    @property
    def _pitch(self) -> int:
        return round(PAGE_HEIGHT * self._scale) + GAP

    def _image(self, index: int) -> QImage:
        image = page_image(self.pages[index], self._scale * self.devicePixelRatioF())
        image.setDevicePixelRatio(self.devicePixelRatioF())
        return image

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_pages(self.pages)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        bar = self.verticalScrollBar()
        if event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            bar.setValue(0 if event.key() == Qt.Key.Key_Home else bar.maximum())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        view, top = self.viewport(), self.verticalScrollBar().value()
        shown = range(top // self._pitch, min((top + view.height()) // self._pitch + 1, len(self.pages)))
        self._images = {index: self._images.get(index) or self._image(index) for index in shown}
        left = round((view.width() - PAGE_WIDTH * self._scale) / 2)
        with QPainter(view) as painter:
            painter.fillRect(view.rect(), RULE)
            for index, image in self._images.items():
                painter.drawImage(QPointF(left, GAP + index * self._pitch - top), image)
