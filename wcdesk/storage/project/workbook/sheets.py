"""The sheets that a person reads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.return_flow.forecast_table import (
    FORECAST_FIELDS,
    SCORE_FIELDS,
    Row,
    TableField,
    forecast_rows,
    readable,
    score_rows,
)
from wcdesk.model.language import _
from wcdesk.model.node import CORRECTION_NAMES, ROLE_NAMES, Node
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.quantities import quantity
from wcdesk.model.series import after
from wcdesk.model.settings import SETTING_NAMES, Settings
from wcdesk.storage.project.workbook import layout


class SheetColumn(NamedTuple):
    heading: str
    width: int = 14
    key: str = ""
    """Empty for a column that is not read back."""
    hidden: bool = False


@dataclass(frozen=True)
class WorkbookSheet:
    name: str
    hint: str
    columns: Sequence[SheetColumn]
    rows: Iterable[Sequence[object]]

    @property
    def editable(self) -> bool:
        return any(column.key for column in self.columns)


def sheets_of(file: ProjectFile) -> list[WorkbookSheet]:
    project = file.project
    return [
        _system(project),
        _data(project.nodes),
        _corrections(project.nodes),
        _settings(project.settings),
        _results(_("Forecast"), forecast_rows(file), FORECAST_FIELDS),
        _results(_("Scores"), score_rows(file), SCORE_FIELDS),
    ]


def _system(project: Project) -> WorkbookSheet:
    columns = [
        SheetColumn(_("No."), 7, layout.SYSTEM),
        SheetColumn(_("Name"), 28, "name"),
        SheetColumn(_("Role"), 18),
        SheetColumn(_("Included"), 11, "included"),
        SheetColumn(_("Group"), 14, "group"),
        SheetColumn(_("Capacity (㎥/d)"), 14, "capacity"),
        SheetColumn(_("Share of supply (0-1)"), 14, "supply_share"),
        SheetColumn(_("Longitude"), 12, "longitude"),
        SheetColumn(_("Latitude"), 12, "latitude"),
        SheetColumn(_("Notes"), 30, "notes"),
        SheetColumn(_("Linked supply points"), 30),
        SheetColumn(_("Rain gauge"), 20),
    ]

    def row(number: int, node: Node) -> list[object]:
        cells = layout.node_cells(node)
        links = []
        if node.role == "discharge":
            gauge = project.rain_of(node)
            links = [", ".join(s.name for s in project.supplies_of(node)), gauge.name if gauge else ""]
        details = [cells[column.key] for column in columns[3:-2]]
        return [number, node.name, _(ROLE_NAMES[node.role]), *details, *links]

    hint = _("You can edit the columns with blue headings. Add points and change links in wcdesk.")
    return WorkbookSheet(
        _("System"), hint, columns, [row(*numbered) for numbered in enumerate(project.nodes, 1)]
    )


def _data(nodes: Sequence[Node]) -> WorkbookSheet:
    columns, records = [SheetColumn(_("Date"), 12, layout.DATA)], []
    for key, (index, held) in layout.shown_records(nodes).items():
        record = nodes[index].record(held)
        unit = _(quantity(held, record.unit).unit)
        columns.append(SheetColumn(nodes[index].title(held) + (f"\n({unit})" if unit else ""), 16, key))
        records.append(record.series)

    def rows() -> Iterator[list[object]]:
        if not (spans := [(record.start, record.end) for record in records if len(record)]):
            return
        first = max(min(start for start, end in spans), layout.FIRST_DAY)
        days = (max(end for start, end in spans) - first).days + 1
        for start in range(0, days, 366):
            year = np.column_stack([r.window(after(first, start), min(366, days - start)) for r in records])
            for offset, values in enumerate(year, start):
                yield [after(first, offset), *np.where(np.isnan(values), np.array(None), values).tolist()]

    hint = _("Values with their corrections. What you change, clear or add here is opened as a correction.")
    return WorkbookSheet(_("Data"), hint, columns, rows())


def _corrections(nodes: Sequence[Node]) -> WorkbookSheet:
    columns = [
        SheetColumn(_("Name"), 28),
        SheetColumn(_("Date"), 12),
        SheetColumn(_("Kind of correction"), 28),
        SheetColumn(_("Old value")),
        SheetColumn(_("New value")),
        SheetColumn(_("Reason"), 36),
        SheetColumn(_("Made on"), 12),
        SheetColumn(_("Account"), 16),
    ]
    rows = (
        (node.title(key), c.day, _(CORRECTION_NAMES[c.kind]), c.old, c.new, c.reason, c.made_on, c.account)
        for node in nodes
        for key, record in node.records.items()
        for c in record.corrections
    )
    hint = _("For reading only. To correct a value, change it on the data sheet.")
    return WorkbookSheet(_("Corrections"), hint, columns, rows)


def _settings(settings: Settings) -> WorkbookSheet:
    columns = [
        SheetColumn(_("Setting"), 46),
        SheetColumn(_("Value"), 56, "value"),
        SheetColumn("", key=layout.SETTINGS, hidden=True),
    ]
    cells = layout.setting_cells(settings)
    rows = [(_(SETTING_NAMES[key.removeprefix("thresholds.")]), value, key) for key, value in cells.items()]
    hint = _(
        "You can edit the values, except the models and the country. "
        "Write dates as 2027-01-04; a blank date follows the latest data."
    )
    return WorkbookSheet(_("Settings"), hint, columns, rows)


def _results(name: str, rows: Iterator[Row], fields: dict[str, TableField]) -> WorkbookSheet:
    hint = _("For reading only. From the last run, so later changes to data or settings are not reflected.")
    columns = [
        SheetColumn(_(field.heading), 24 if field.names or key == "node" else 14)
        for key, field in fields.items()
    ]
    return WorkbookSheet(name, hint, columns, readable(rows, fields))
