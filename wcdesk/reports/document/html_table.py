"""A table as HTML, which word processors paste as a table."""

from collections.abc import Sequence
from datetime import date
from html import escape

from wcdesk.reports.document.blocks import Table, is_blank

SIDES = {"left": "left", "centre": "center", "right": "right"}
AS_TEXT = "mso-number-format:'\\@';"
"""Excel prefers HTML to plain text, and would otherwise run a name that starts with = as a formula."""


def _cell(tag: str, text: str, style: str) -> str:
    lines = '<br style="mso-data-placement:same-cell">'.join(map(escape, text.splitlines()))
    return f'<{tag} style="{style}">{lines}</{tag}>'


def html_table(table: Table, rows: Sequence[int]) -> str:
    sides = table.alignments()
    lines = ["".join(_cell("th", column.heading, AS_TEXT) for column in table.columns)]
    for row in rows:
        cells = []
        for column, cell, side in zip(table.columns, table.rows[row], sides, strict=True):
            style = f"text-align:{SIDES[side]};{AS_TEXT if isinstance(cell, str) else ''}"
            text = "" if is_blank(cell) else str(cell) if isinstance(cell, date) else column.text(cell)
            cells.append(_cell("td", text, style))
        lines.append("".join(cells))
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'<meta charset="utf-8"><table border="1" style="border-collapse:collapse">{body}</table>'
