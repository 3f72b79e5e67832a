"""A scrolling page of blocks. A long one is built a slice at a time, so the window never waits for it."""

from collections import deque
from collections.abc import Sequence
from time import perf_counter

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QToolButton, QWidget

from wcdesk.reports.document.blocks import Block, Chart, Details, Heading, Row, Table, Text, Title
from wcdesk.views.charts.chart import ChartView
from wcdesk.views.table import TableView
from wcdesk.views.widgets import caption, column, label, panel, row

SLICE_SECONDS = 0.004
"""Painting a slice takes several times as long as building it."""
Policy = QSizePolicy.Policy


def _chart(chart: Chart) -> QWidget:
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
    head = row(spacing=16)
    head.addWidget(label(table.title, "subheading"), 1)
    if table.unit:
        head.addWidget(caption(table.unit_note, "note"), 0, Qt.AlignmentFlag.AlignBottom)
    return panel(column(head, view, spacing=4))


class DocumentView(QScrollArea):
    """Keeps its scroll position and its opened details when it is given new blocks."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks: Sequence[Block] = ()
        self._opened: set[str] = set()
        self._waiting: deque[tuple[QWidget, Block]] = deque()
        self._next_page: QWidget | None = None
        self._unpainted: list[QWidget] = []
        """Charts in a row, which are painted one to a turn."""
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
        return not self._timer.isActive()

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        """The old ones stay until the next turn of the event loop, which starts on these."""
        if blocks is not self.blocks:
            self.blocks, self._position = blocks, self.verticalScrollBar().value()
            body = panel(column(spacing=10))
            self._next_page = panel(layout := column(body, None))
            layout.setContentsMargins(0, 0, 10, 10)
            self._waiting = deque((body, block) for block in blocks)
            self._timer.start()

    def _restore_position(self) -> None:
        if self._position:
            self.verticalScrollBar().setValue(self._position)

    def _forget_position(self) -> None:
        self._position = 0

    def _build(self) -> None:
        if page := self._next_page:
            self._next_page, self._unpainted = None, []
            if old := self.takeWidget():
                old.deleteLater()
            self.setWidget(page)
        if self._unpainted:
            self._unpainted.pop(0).setUpdatesEnabled(True)
        deadline = perf_counter() + SLICE_SECONDS
        while self._waiting and not self._unpainted and perf_counter() < deadline:
            parent, block = self._waiting.popleft()
            if (widget := self._widget(block)) and (layout := parent.layout()):
                layout.addWidget(widget)
                widget.show()
        # Each level of layout tells the next by an event; a paint in between would show blocks overlapping.
        for _level in range(4):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        if self._waiting or self._unpainted:
            self._timer.start()

    def _widget(self, block: Block) -> QWidget | None:
        match block:
            case Title():
                return panel(column(label(block.text, "title"), label(block.subtitle, "note"), spacing=2))
            case Heading():
                return label(block.text, "heading" if block.level == 1 else "subheading")
            case Text():
                return label(f"{block.bullet} {block.text}".lstrip(), block.style)
            case Table():
                return _table(block)
            case Chart():
                return _chart(block)
            case Row():
                return self._side_by_side(block)
            case Details():
                return self._details(block)
        return None

    def _side_by_side(self, block: Row) -> QWidget:
        layout, charts = row(spacing=16), [_chart(chart) for chart in block.charts]
        for chart in charts:
            layout.addWidget(chart, 1, Qt.AlignmentFlag.AlignBottom)
            chart.setUpdatesEnabled(False)
        self._unpainted += charts
        return panel(layout)

    def _details(self, details: Details) -> QWidget:
        button, body, unbuilt = QToolButton(), panel(column(spacing=10)), list(details.blocks)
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

        section = panel(column(button, body, spacing=10))
        button.setChecked(details.title in self._opened)
        toggle(button.isChecked())
        button.toggled.connect(toggle)
        return section
