"""The node diagram. It paints a `Diagram` and reports clicks, drags and keys; it changes nothing itself."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QMarginsF, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPainterPathStroker,
    QPaintEvent,
    QTransform,
)
from PySide6.QtWidgets import QToolTip, QWidget

from wcdesk.model.language import _
from wcdesk.reports.return_flow.system import AREA_LEFT, AREA_WIDTH, Card, Diagram, DiagramLink
from wcdesk.views.pages import system_marks as marks
from wcdesk.views.widgets import plain_tip

SMALLEST, LARGEST = 0.8, 1.15
GRID = 4
Key = Qt.Key
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}


class DiagramView(QWidget):
    selected = Signal(str)
    moved = Signal(str, float, float)
    linked = Signal(str, str, bool)
    """The keys of a supply and a plant, and whether they are to be linked."""
    rename_wanted = Signal()
    delete_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.diagram = Diagram()
        self.cards: dict[str, Card] = {}
        self._bounds = QRectF(0, 0, 1, 1)
        self._selected = ""
        self._link: DiagramLink | None = None
        self._grip: tuple[str, QPointF] | None = None
        self._pulling: tuple[str, QPointF] | None = None
        self._dragged = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setAccessibleName(_("System diagram"))

    def show_diagram(self, diagram: Diagram, selected: str) -> None:
        self.diagram, self._selected = diagram, selected
        held = {key: self.cards[key] for key in self.cards if self._dragged and key == selected}
        self.cards = {card.key: held.get(card.key, card) for card in diagram.cards}
        self._grip = self._grip if self._grip and self._grip[0] in self.cards else None
        self._pulling = self._pulling if self._pulling and self._pulling[0] in self.cards else None
        self._link = self._link if self._link in diagram.links else None
        bounds = self._area
        for card in diagram.cards:
            bounds |= marks.box(card)
        self._bounds = bounds.marginsAdded(QMarginsF(12, 34, 12, 8))
        self.setMinimumSize((self._bounds.size() * SMALLEST).toSize())
        self.update()

    def place_of(self, key: str) -> QRect:
        return self._to_screen().mapRect(marks.box(self.cards[key])).toRect()

    @property
    def _area(self) -> QRectF:
        return QRectF(AREA_LEFT, 0, AREA_WIDTH, self.diagram.area_height)

    def _to_screen(self) -> QTransform:
        bounds = self._bounds
        scale = min(self.width() / bounds.width(), self.height() / bounds.height(), LARGEST)
        centred = QTransform.fromTranslate(self.width() / 2, self.height() / 2).scale(scale, scale)
        return centred.translate(-bounds.center().x(), -bounds.center().y())

    def _point(self, on_screen: QPointF) -> QPointF:
        return self._to_screen().inverted()[0].map(on_screen)

    def _card_at(self, point: QPointF) -> Card | None:
        return next((card for card in reversed(self.cards.values()) if marks.box(card).contains(point)), None)

    def _port_at(self, point: QPointF) -> Card | None:
        supplies = (card for card in self.cards.values() if card.role == "supply" and card.included)
        return next((card for card in supplies if (marks.port(card) - point).manhattanLength() < 14), None)

    def _paths(self) -> dict[DiagramLink, QPainterPath]:
        """Links reach a plant at different heights, in the order of their supplies, so lags stay apart."""
        paths = {}
        for plant in dict.fromkeys(link.plant for link in self.diagram.links):
            links = [link for link in self.diagram.links if link.plant == plant]
            links.sort(key=lambda link: self.cards[link.supply].y)
            box = marks.box(self.cards[plant])
            for at, link in enumerate(links):
                end = QPointF(box.left(), box.top() + box.height() * (at + 0.5) / len(links))
                paths[link] = marks.curve(marks.port(self.cards[link.supply]), end)
        return paths

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(self._to_screen())
            exposed = painter.transform().inverted()[0].mapRect(QRectF(event.rect().adjusted(-9, -9, 9, 9)))
            marks.draw_area(painter, self._area)
            if members := [card for card in self.cards.values() if card.inside]:
                marks.draw_group(painter, self.cards[members[0].inside], members)
            paths = self._paths()
            for link, path in paths.items():
                strong = link == self._link if self._link else self._selected in (link.supply, link.plant)
                marks.draw_link(painter, link, path, strong)
            for link, path in paths.items():
                marks.draw_lag(painter, link, path)
            for card in self.cards.values():
                if exposed.intersects(marks.box(card)):
                    marks.draw_card(painter, card, card.key == self._selected and not self._link)
            if self._pulling:
                key, end = self._pulling
                marks.draw_link(
                    painter, DiagramLink(key, ""), marks.curve(marks.port(self.cards[key]), end), True
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, self._link = self._point(event.position()), None
        left = event.button() == Qt.MouseButton.LeftButton
        if left and (supply := self._port_at(point)):
            self._pulling = supply.key, point
        elif card := self._card_at(point):
            self._grip = (card.key, point - QPointF(card.x, card.y)) if left and not card.members else None
            # A second click on a group closes it.
            self.selected.emit("" if card.members and card.key == self._selected else card.key)
        else:
            stroker = QPainterPathStroker()
            stroker.setWidth(10)
            paths = self._paths().items()
            self._link = next(
                (link for link, path in paths if stroker.createStroke(path).contains(point)), None
            )
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._point(event.position())
        if self._pulling:
            self._pulling = self._pulling[0], point
        elif self._grip:
            card, corner = self.cards[self._grip[0]], point - self._grip[1]
            self._dragged |= (corner - QPointF(card.x, card.y)).manhattanLength() > 6
            if self._dragged:
                x, y = (round(side / GRID) * GRID for side in (corner.x(), corner.y()))
                self.cards[card.key] = replace(card, x=x, y=y)
        else:
            self.setCursor(Qt.CursorShape.CrossCursor if self._port_at(point) else Qt.CursorShape.ArrowCursor)
            return
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        target = self._card_at(self._point(event.position()))
        if self._pulling and target and target.role == "discharge":
            self.linked.emit(self._pulling[0], target.key, True)
        elif self._grip and self._dragged:
            card = self.cards[self._grip[0]]
            self.moved.emit(card.key, card.x, card.y)
        self._grip, self._pulling, self._dragged = None, None, False
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (card := self._card_at(self._point(event.position()))) and not card.members:
            self.rename_wanted.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, card = Key(event.key()), self.cards.get(self._selected)
        if key == Key.Key_Delete and self._link:
            self.linked.emit(self._link.supply, self._link.plant, False)
        elif key == Key.Key_Delete:
            self.delete_wanted.emit()
        elif key in (Key.Key_F2, Key.Key_Return):
            self.rename_wanted.emit()
        elif key not in ARROWS or not self.cards:
            super().keyPressEvent(event)
        elif card and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.moved.emit(card.key, card.x + 4 * GRID * ARROWS[key][0], card.y + 4 * GRID * ARROWS[key][1])
        else:
            self._link = None
            self.selected.emit(self._neighbour(card, *ARROWS[key]).key if card else next(iter(self.cards)))

    def _neighbour(self, card: Card, right: int, down: int) -> Card:
        def distance(other: Card) -> float:
            x, y = other.x - card.x, other.y - card.y
            return x * right + y * down + 3 * abs(x * down + y * right)

        ahead = [c for c in self.cards.values() if (c.x - card.x) * right + (c.y - card.y) * down > 0]
        return min(ahead, key=distance, default=card)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            card = self._card_at(self._point(QPointF(event.pos())))
            QToolTip.showText(
                event.globalPos(), plain_tip("\n".join((card.name, *card.lines)) if card else "")
            )
            return True
        return super().event(event)
