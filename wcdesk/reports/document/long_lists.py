"""Tables and warnings that could run to thousands of lines, cut short with a word to say so."""

from collections.abc import Sequence
from dataclasses import replace

from wcdesk.model.language import _
from wcdesk.model.problem import Problem
from wcdesk.reports.document.blocks import Block, Table, Text

MAX_WARNINGS = 8


def shortened(table: Table, count: int) -> list[Block]:
    """The table holds the first rows of `count`. An empty one is left out."""
    note = _(
        "The first {shown} of {count} are listed; the CSV export has them all.",
        shown=len(table.rows),
        count=f"{count:,}",
    )
    return [table, Text(note, "note")] if count > len(table.rows) else [table] if count else []


def first_rows(table: Table, most: int) -> list[Block]:
    """For a table that is in full only on screen."""
    note = _("The first {shown} of {count} are listed.", shown=most, count=f"{len(table.rows):,}")
    return [replace(table, rows=table.rows[:most]), Text(note, "note")] if table.rows[most:] else [table]


def warnings(problems: Sequence[Problem]) -> list[Block]:
    texts = [str(found) for found in problems[:MAX_WARNINGS]]
    if (more := len(problems) - len(texts)) > 0:
        texts.append(_("Further warnings, not shown here: {count}.", count=f"{more:,}"))
    return [Text(text, "warning") for text in texts]
