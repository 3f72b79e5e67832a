"""A scrolling page of blocks. A long one is built a slice at a time, so the window never waits for it."""

from collections import deque
from collections.abc import Sequence
from time import perf_counter

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from wcdesk.reports.document.blocks import Block, Chart, Details, Heading, Row, Table, Text, Title
from wcdesk.views.table import TableView

SLICE_SECONDS = 0.025
Policy = QSizePolicy.Policy


def label(text: str = "", kind: str = "body") -> QLabel:
    """Wrapped plain text in one of the theme's looks."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    made.setProperty("kind", kind)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    made.setMinimumWidth(40)
    return made


def _column(*widgets: QWidget, spacing: int = 10) -> QWidget:
    made = QWidget()
    layout = QVBoxLayout(made)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget)
    return made


def _row(*widgets: QWidget) -> QWidget:
    made = QWidget()
    layout = QHBoxLayout(made)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(16)
    for widget in widgets:
        layout.addWidget(widget, 1, Qt.AlignmentFlag.AlignBottom)
    return made


def _chart(chart: Chart) -> QWidget:
    from wcdesk.views.charts.chart import ChartView  # A page with no chart need not wait for pyqtgraph.

    view = ChartView()
    view.show_chart(chart)
    view.setFixedHeight(view.sizeHint().height())
    return view


def _table(table: Table) -> QWidget:
    view = TableView()
    view.show_table(table)
    view.setSizePolicy(Policy.Expanding, Policy.Fixed)
    if not table.title and not table.unit:
        return view
    unit = label(table.unit_note, "note")
    unit.setWordWrap(False)
    unit.setSizePolicy(Policy.Fixed, Policy.Preferred)
    title = label(table.title, "subheading")
    return _column(_row(title, unit) if table.unit else title, view, spacing=4)


class DocumentView(QScrollArea):
    """Keeps its scroll position and its opened details when it is given new blocks."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.blocks: Sequence[Block] = ()
        self._opened: set[str] = set()
        self._waiting: deque[tuple[QWidget, Block]] = deque()
        self._position = 0
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._build)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().rangeChanged.connect(self._restore_position)
        self.verticalScrollBar().actionTriggered.connect(self._forget_position)

    @property
    def complete(self) -> bool:
        return not self._waiting

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        self.blocks, self._position = blocks, self.verticalScrollBar().value()
        page, body = QWidget(), _column()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 0, 10, 10)
        layout.addWidget(body)
        layout.addStretch(1)
        if old := self.takeWidget():
            old.deleteLater()
        self.setWidget(page)
        self._waiting = deque((body, block) for block in blocks)
        self._build()

    def _restore_position(self) -> None:
        if self._position:
            self.verticalScrollBar().setValue(self._position)

    def _forget_position(self) -> None:
        self._position = 0

    def _build(self) -> None:
        deadline = perf_counter() + SLICE_SECONDS
        while self._waiting and perf_counter() < deadline:
            parent, block = self._waiting.popleft()
            if (widget := self._widget(block)) and (layout := parent.layout()):
                layout.addWidget(widget)
                widget.show()
        # Each level of layout tells the next by an event; a paint in between would show blocks overlapping.
        for _level in range(4):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        if self._waiting:
            self._timer.start()

    def _widget(self, block: Block) -> QWidget | None:
        match block:
            case Title():
                return _column(label(block.text, "title"), label(block.subtitle, "note"), spacing=2)
            case Heading():
                return label(block.text, "heading" if block.level == 1 else "subheading")
            case Text():
                return label(f"{block.bullet} {block.text}".lstrip(), block.style)
            case Table():
                return _table(block)
            case Chart():
                return _chart(block)
            case Row():
                return _row(*map(_chart, block.charts))
            case Details():
                return self._details(block)
        return None

    def _details(self, details: Details) -> QWidget:
        button, body, unbuilt = QToolButton(), _column(), list(details.blocks)
        button.setProperty("kind", "details")
        button.setText(details.title.replace("&", "&&"))
        button.setCheckable(True)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

        def toggle(opened: bool) -> None:
            button.setArrowType(Qt.ArrowType.DownArrow if opened else Qt.ArrowType.RightArrow)
            body.setVisible(opened)
            (self._opened.add if opened else self._opened.discard)(details.title)
            if opened and unbuilt:
                self._waiting.extendleft((body, block) for block in reversed(unbuilt))
                unbuilt.clear()
                self._timer.start()

        section = _column(button, body)
        button.setChecked(details.title in self._opened)
        toggle(button.isChecked())
        button.toggled.connect(toggle)
        return section
