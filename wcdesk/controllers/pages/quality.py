"""The quality review."""

import math
from datetime import date
from functools import cached_property
from typing import NamedTuple, cast

from wcdesk.analysis.return_flow.quality.doubts import Review, decided, reported
from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.page import READY, PageController
from wcdesk.controllers.pages.prepared import Prepared
from wcdesk.controllers.pages.quality_changes import ChangesController
from wcdesk.controllers.session import Session
from wcdesk.model.language import _, long_date
from wcdesk.model.node import CORRECTION_NAMES, CorrectionKind, Event, Node
from wcdesk.model.project import ProjectFile
from wcdesk.model.quantities import quantity
from wcdesk.model.series import after
from wcdesk.model.settings import MAX_DAYS_LATE
from wcdesk.reports.document.blocks import Block, Chart, Text
from wcdesk.reports.return_flow import quality
from wcdesk.reports.return_flow.doubts import amount
from wcdesk.reports.return_flow.words import listed
from wcdesk.views.charts.axes import day_at
from wcdesk.views.form import Choice, Day, typed_number
from wcdesk.views.pages.quality import CHANGES_TAB, GAPS_TAB, LOG_TAB, STATISTICS_TAB, VALUES_TAB, QualityPage
from wcdesk.views.widgets import commit_typing


class Overview(NamedTuple):
    """Of every point."""

    to_check: dict[str, int]
    gap_map: Chart | None
    tables: list[Block]


def _overview(file: ProjectFile, work: Work, ids: list[str], tab: int) -> Overview:
    nodes = file.project.by_id
    reviews = [Review.of(nodes[key], file.results.nodes, next(iter(nodes[key].records), "")) for key in ids]
    return Overview(
        {review.node.id: len(review.to_check) + len(review.open_changes) for review in reviews},
        quality.gap_map(reviews) if tab == GAPS_TAB else None,
        [quality.summary_table(reviews), quality.fills_table(reviews)] if tab == STATISTICS_TAB else [],
    )


class QualityController(PageController):
    picks = ("discharge", "supply", "rain", "temperature", "station")
    needs = "data"

    def __init__(self, session: Session) -> None:
        self.view = view = QualityPage()
        super().__init__(session, view)
        self._overview = self.wait_for(
            Prepared(
                session, _overview, lambda: ([node.id for node in self.choices], view.tabs.currentIndex())
            )
        )
        self._to_check: dict[str, int] = {}
        self.days: list[date] = []
        self._listed: list[date] = []
        self._shown = ("", "")
        self._wanted = ""
        view.quantity.edited.connect(self._pick_quantity)
        self._next_row: int | None = None
        view.tabs.currentChanged.connect(lambda: self.invalidate())
        view.all_flags.toggled.connect(lambda: self.invalidate())
        view.queue.row_selected.connect(self._select_flags)
        view.chart.days_selected.connect(self._select_range)
        view.range.edited.connect(self._edit_range)
        view.keep_button.clicked.connect(lambda: self._decide("keep"))
        view.refill_button.clicked.connect(lambda: self._decide("refill"))
        view.type_button.clicked.connect(self._type)
        view.gap_map.clicked.connect(self._jump)
        view.add_event_button.clicked.connect(self._add_event)
        view.remove_event_button.clicked.connect(self._remove_events)
        view.events.row_selected.connect(lambda row: view.remove_event_button.setEnabled(row >= 0))
        session.replaced.connect(self._forget)

    @cached_property
    def changes(self) -> ChangesController:
        return ChangesController(self.session, self.view.changes)

    @property
    def choices(self) -> list[Node]:
        """Also the plants that have sent only other quantities, such as laboratory results."""
        nodes = self.session.project.nodes
        return [node for role in self.picks for node in nodes if node.included and node.role == role]

    @property
    def review(self) -> Review:
        """Of the picked point and quantity."""
        held = self.node.records
        key = self._wanted if self._wanted in held else next(iter(held), "")
        return Review.of(self.node, self.session.results.nodes, key)

    def name_of(self, node: Node) -> str:
        count = self._to_check.get(node.id)
        return _("{name} ({count} to check)", name=node.name, count=count) if count else node.name

    def is_stale(self) -> bool:
        return self.node.id in self.session.results.nodes and self.node.id in self.session.stale

    def catch_up(self) -> None:
        if overview := self._overview.content:
            self._to_check = overview.to_check
        super().catch_up()

    def refresh(self) -> None:
        view, node, tab = self.view, self.node, self.view.tabs.currentIndex()
        review, overview = self.review, self._overview.content
        self._show_quantities(review)
        if not len(reported(review.record)):
            text = _("{name}: no data yet. Import a file and assign a series to it.", name=node.name)
            self.ask_for_data(text)
            return
        result = self.session.results.nodes.get(node.id)
        elsewhere = [
            other.name for other in self.choices if self._to_check.get(other.id) and other is not node
        ]
        more = _("More to check at: {names}.", names=listed(elsewhere)) if elsewhere else ""
        view.show_conclusion(f"{quality.conclusion(review)} {more}".strip())
        view.show_problems([result.failure.at(node=node.name)] if result and result.failure else [])
        plant = review.key == node.role == "discharge"
        view.tabs.setTabEnabled(CHANGES_TAB, plant)
        if tab == VALUES_TAB:
            self._show_record(review)
        elif tab == CHANGES_TAB and plant:
            self.changes.show(review)
        elif tab == CHANGES_TAB:
            view.tabs.setCurrentIndex(VALUES_TAB)
        elif tab == GAPS_TAB:
            view.gap_map.show_chart((overview and overview.gap_map) or Chart("", []))
        elif tab == STATISTICS_TAB:
            tables = [quality.moments_table([review]), *(overview.tables if overview else [])]
            view.statistics.show_blocks(tables if review.quality else [Text(_(READY))])
        elif tab == LOG_TAB:
            view.log.show_table(quality.log_table([review]))
        else:
            day = self.days[0] if self.days and self._shown[0] == node.id else reported(review.record).end
            view.event_day.show_fields([Day("day", _("Date"), day)])
            view.events.show_table(quality.events_table([node]))
            view.remove_event_button.setEnabled(False)

    def _forget(self) -> None:
        self._shown, self._to_check = ("", ""), {}

    def _show_quantities(self, review: Review) -> None:
        names = {key: _(quantity(key).name) for key in review.node.records}
        self.view.quantity.show_fields([Choice("quantity", _("Quantity"), review.key, names)])
        self.view.quantity.setVisible(bool(review.node.others))

    def _pick_quantity(self, _field: str, key: str) -> None:
        self._wanted = key
        self.invalidate()

    def _show_record(self, review: Review) -> None:
        view, node = self.view, review.node
        same, self._shown = self._shown == (node.id, review.key), (node.id, review.key)
        gauge = self.session.project.rain_of(node) if node.role in ("supply", "discharge") else None
        view.chart.show_chart(quality.record_chart(review, gauge), keep_zoom=same)
        waiting = review.to_check
        view.all_flags.setVisible(bool(waiting) and review.screened)
        if review.screened:
            flags = waiting if waiting and not view.all_flags.isChecked() else review.flags
            table = quality.flags_table(review, flags[::-1], gauge)
        else:
            table = quality.values_table(review)
        self._listed = [cast(date, row[0]) for row in table.rows]
        # Left alone if it is the same, so that a run going on meanwhile does not take the selection away.
        if table != view.queue.table or not same:
            view.queue.show_table(table)
        estimated = review.screened and review.quantity.is_flow
        view.refill_button.setText(_("Replace by an estimate") if estimated else _("Treat as missing"))
        row, self._next_row = self._next_row, None
        self._select(self.days if same else [])
        if row is not None and waiting:
            view.queue.selectRow(min(row, len(self._listed) - 1))

    def _select(self, days: list[date]) -> None:
        view, record, self.days = self.view, reported(self.review.record), days
        first, last = (days[0], days[-1]) if days else (record.end, record.end)
        unbroken = len(days) == (last - first).days + 1
        view.chart.show_selection([(first, last)] if unbroken else [(day, day) for day in days])
        view.range.show_fields([Day("first", _("From"), first), Day("last", _("To"), last)])
        if not days:
            view.selection.setText(_("Click a row, or drag over the chart."))
        elif first < last:
            view.selection.setText(_("{count} days", count=len(days)))
        else:
            value = record.on(first)
            shown = _("Missing") if value is None else amount(value, self.review.quantity.unit)
            view.selection.setText(f"{long_date(first)}\n{shown}")
        for part in (view.keep_button, view.refill_button, view.value, view.type_button, view.reason):
            part.setEnabled(bool(days))

    def _select_flags(self, row: int) -> None:
        if row >= 0:
            self._select(sorted(self._listed[at] for at in self.view.queue.selected_rows()))
            if len(self.days) == 1:
                self._show_around(self.days[0])

    def _show_around(self, day: date) -> None:
        record = reported(self.review.record).trimmed()
        self.view.chart.show_around(day, *((record.start, record.end) if len(record) else (day, day)))

    def _select_range(self, first: date, last: date) -> None:
        """Within the record, or shortly after it for a value that was reported by telephone."""
        record = reported(self.review.record)
        first, last = max(first, record.start), min(last, after(record.end, MAX_DAYS_LATE))
        self.view.queue.clearSelection()
        self._select([after(first, at) for at in range((last - first).days + 1)])

    def _edit_range(self, key: str, day: date) -> None:
        values = self.view.range.values
        if key == "first":
            self._select_range(day, max(day, values["last"]) if len(self.days) > 1 else day)
        else:
            self._select_range(min(day, values["first"]), day)

    def _jump(self, x: float, y: float) -> None:
        if 0 <= round(y) < len(self.choices):
            self._wanted = ""
            self.session.pick(self.choices[round(y)].id)
            self.view.tabs.setCurrentIndex(VALUES_TAB)
            self.catch_up()
            self._select_range(day_at(x), day_at(x))
            self._show_around(day_at(x))

    def _type(self) -> None:
        value, measure = typed_number(self.view.value.text()), self.review.quantity
        if measure.low <= value <= measure.high:
            self._decide("typed", value)
        elif math.isfinite(measure.high):
            self.view.show_problems(
                [_("Type a number from {low} to {high}.", low=measure.low, high=measure.high)]
            )
        elif math.isfinite(measure.low):
            self.view.show_problems([_("Type a number of {least} or more.", least=measure.low)])
        else:
            self.view.show_problems([_("Type a number.")])

    def _decide(self, kind: CorrectionKind, typed: float | None = None) -> None:
        commit_typing()
        view, review, days = self.view, self.review, self.days
        if kind == "keep" and len(days) > 1:
            # Ordinary days within a range need no confirming, and would only swamp the log.
            days = sorted(set(days) & (review.settled | {flag.day for flag in review.flags}))
        changed = decided(review.node, review.key, days, kind, typed, view.reason.text().strip())
        if view.queue.selected_rows():
            self._next_row = view.queue.currentIndex().row() + view.all_flags.isChecked()
        view.value.clear()
        view.reason.clear()
        label = _(CORRECTION_NAMES[kind])
        count = len(changed.record(review.key).corrections) - len(review.record.corrections)
        self.session.edit_node(label, changed)
        done = label + ": " + _("{count} days", count=count)
        self.session.told.emit(done if count else _("Nothing changed."))
        self.invalidate()

    def _add_event(self) -> None:
        commit_typing()
        if text := self.view.event_text.text().strip():
            events = [*self.node.events, Event(day=self.view.event_day.values["day"], text=text)]
            self.view.event_text.clear()
            self._set_events(sorted(events, key=lambda event: event.day))

    def _remove_events(self) -> None:
        rows = self.view.events.selected_rows()
        self._set_events([event for at, event in enumerate(self.node.events) if at not in rows])

    def _set_events(self, events: list[Event]) -> None:
        self.session.edit_node(_("Event notes"), self.node.but(events=tuple(events)))
