"""How the parts of the node diagram look."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from wcdesk.model.language import _
from wcdesk.model.node import Role
from wcdesk.reports.return_flow.system import CARD_HEIGHT, CARD_WIDTH, Card, DiagramLink
from wcdesk.views.charts.marks import pen
from wcdesk.views.lettering import CENTRE, TextStyle
from wcdesk.views.theme import ACCENT, GRID, MUTED, PANEL, PAPER, RULE, TINT
from wcdesk.views.widgets import icon

GREEN, FADED = "#17704f", "#9aa6b3"
LOOKS: dict[Role, tuple[str, str]] = {
    "supply": ("water-pump", ACCENT),
    "discharge": ("waves-arrow-right", GREEN),
    "rain": ("weather-pouring", MUTED),
    "temperature": ("thermometer", MUTED),
    "station": ("map-outline", MUTED),
}
NAME, SMALL = TextStyle(14, bold=True), TextStyle(12, colour=MUTED)


def box(card: Card) -> QRectF:
    return QRectF(card.x, card.y, CARD_WIDTH, CARD_HEIGHT)


def port(card: Card) -> QPointF:
    return QPointF(card.x + CARD_WIDTH, card.y + CARD_HEIGHT / 2)


def curve(start: QPointF, end: QPointF) -> QPainterPath:
    """It ends in a level stretch, which carries the lag."""
    level = end - QPointF(76, 0)
    bend = QPointF(max(abs(level.x() - start.x()) / 2, 30), 0)
    path = QPainterPath(start)
    path.cubicTo(start + bend, level - bend, level)
    path.lineTo(end)
    return path


def _rounded(painter: QPainter, rectangle: QRectF, edge: str, fill: str, width: float = 1) -> None:
    painter.setPen(pen(edge, width))
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(rectangle, 8, 8)


def draw_area(painter: QPainter, area: QRectF) -> None:
    _rounded(painter, area, GRID, PANEL)
    heading, middle = TextStyle(13, bold=True, colour=MUTED), area.center().x()
    reach = area.left() + area.width() / 2 - CARD_WIDTH / 2
    for text, x in ((_("Supply points"), -reach), (_("Service area"), 0), (_("Discharge points"), reach)):
        heading.draw(painter, text, middle + x, -21, CENTRE)


def draw_group(painter: QPainter, group: Card, members: Sequence[Card]) -> None:
    frame = QRectF()
    for card in members:
        frame |= box(card)
    painter.setPen(pen(RULE, 6))
    painter.drawLine(box(group).center(), QPointF(frame.center().x(), box(group).center().y()))
    _rounded(
        painter, (frame | QRectF(frame.left(), group.y, 1, CARD_HEIGHT)).adjusted(-9, -9, 9, 9), RULE, PANEL
    )


def draw_link(painter: QPainter, link: DiagramLink, path: QPainterPath, strong: bool) -> None:
    colour = ACCENT if strong else MUTED if link.lag else "#b4bfcb"
    painter.strokePath(
        path, pen(colour, (1.8 if link.lag else 1.1) + 0.4 * strong, () if link.lag else (4, 3))
    )
    tip = path.currentPosition()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawPolygon([tip, tip + QPointF(-8, -4), tip + QPointF(-8, 4)])


def draw_lag(painter: QPainter, link: DiagramLink, path: QPainterPath) -> None:
    if link.lag:
        letters, tip = TextStyle(12, bold=True, colour=ACCENT), path.currentPosition()
        width = letters.width(link.lag) + 12
        _rounded(painter, QRectF(tip.x() - 14 - width, tip.y() - 9, width, 18), RULE, PAPER)
        letters.draw(painter, link.lag, tip.x() - 14 - width / 2, tip.y(), CENTRE)


def draw_card(painter: QPainter, card: Card, selected: bool) -> None:
    rectangle, (picture, colour) = box(card), LOOKS[card.role]
    if card.members:
        _rounded(painter, rectangle.translated(4, 4), FADED, PANEL)
    fill = TINT if selected else PAPER if card.included else PANEL
    _rounded(painter, rectangle, ACCENT if selected else FADED, fill, 2.2 if selected else 1)
    left, top = card.x + 10, card.y
    icon(picture, colour if card.included else FADED).paint(painter, round(left), round(top + 7), 18, 18)
    name = NAME if card.included else NAME._replace(colour=MUTED)
    name.draw(painter, name.elided(card.name, CARD_WIDTH - 42), left + 24, top + 16)
    for at, line in enumerate(card.lines):
        SMALL.draw(painter, SMALL.elided(line, CARD_WIDTH - 16), left, top + 37 + 17 * at)
    if badge := _("Excluded") if not card.included else _("Fully gauged") if card.gauged else "":
        letters = TextStyle(10, bold=True, colour=PAPER)
        width, colour = letters.width(badge) + 12, GREEN if card.included else MUTED
        _rounded(painter, QRectF(rectangle.right() - width - 8, top - 8, width, 15), colour, colour)
        letters.draw(painter, badge, rectangle.right() - width / 2 - 8, top - 0.5, CENTRE)
    if card.role == "supply" and card.included:
        painter.setPen(pen(ACCENT, 1.6))
        painter.setBrush(QColor(PAPER))
        painter.drawEllipse(port(card), 5.5, 5.5)
