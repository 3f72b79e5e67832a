"""Measuring, wrapping and drawing plain text, alike on the screen and on paper."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from wcdesk.views.theme import TEXT, font

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
LOOKALIKES = str.maketrans("∼", "~")
"""한글 types a range with the tilde operator, which our font lacks."""


def words(text: str) -> list[str]:
    """A number keeps its unit, and a Korean date its parts."""
    return re.split(r" (?!㎥|mm\b|(?<=\d\. )\d)", text)


def _font_for(text: str, size: int, bold: bool) -> QFont:
    """Shaping swaps ~ and - for forms that a PDF's text loses, so it is kept for characters that need it."""
    return font(size, bold, shaped=max(text, default="") > "\uffff")


@lru_cache(maxsize=20_000)
def _width(text: str, size: int, bold: bool) -> float:
    return QFontMetricsF(_font_for(text, size, bold)).horizontalAdvance(text.translate(LOOKALIKES))


class TextStyle(NamedTuple):
    size: int
    bold: bool = False
    colour: str = TEXT

    @property
    def leading(self) -> float:
        return self.size * 1.4

    def width(self, text: str) -> float:
        return _width(text, self.size, self.bold)

    def _fitting(self, text: str, width: float) -> int:
        """How many characters fit; at least one."""
        return max(bisect_right(range(1, len(text) + 1), width, key=lambda n: self.width(text[:n])), 1)

    def elided(self, text: str, width: float) -> str:
        text = " ".join(text.split())
        return text if self.width(text) <= width else text[: self._fitting(text, width - self.size)] + "…"

    def wrap(self, text: str, width: float) -> list[str]:
        """Breaks at spaces, where Qt would break between any two Hangul syllables."""
        lines = []
        for paragraph in text.expandtabs(1).splitlines() or [""]:
            if self.width(paragraph) <= width:
                lines.append(paragraph)
                continue
            line = ""
            for word in words(paragraph):
                joined = f"{line} {word}" if line else word
                if line and self.width(joined) > width >= self.width(word):
                    lines.append(line)
                    joined = word
                while len(joined) > 1 and self.width(joined[:200]) > width:
                    count = self._fitting(joined, width)
                    lines.append(joined[:count].rstrip())
                    joined = joined[count:].lstrip()
                line = joined
            lines.append(line)
        return lines

    def draw(self, painter: QPainter, text: str, x: float, middle: float, align: float = LEFT) -> None:
        """One line, centred on the height `middle`."""
        painter.setFont(_font_for(text, self.size, self.bold))
        painter.setPen(QColor(self.colour))
        shift = align * self.width(text) if align else 0
        painter.drawText(QPointF(x - shift, middle + 0.355 * self.size), text.translate(LOOKALIKES))

    def draw_lines(
        self, painter: QPainter, lines: list[str], x: float, top: float, align: float = LEFT
    ) -> None:
        for index, line in enumerate(lines):
            self.draw(painter, line, x, top + (index + 0.5) * self.leading, align)
