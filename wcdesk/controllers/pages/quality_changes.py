"""Confirming, denying and announcing a plant's changes, on the quality page."""

from PySide6.QtCore import QObject

from wcdesk.analysis.return_flow.quality.doubts import Doubt, Review, answered, with_decision
from wcdesk.controllers.session import Session
from wcdesk.model.changes import CHANGE_NAMES, MAX_FACTOR, ChangeDecision
from wcdesk.model.language import _, translated
from wcdesk.model.node import Node
from wcdesk.model.series import after
from wcdesk.reports.return_flow import doubts, quality
from wcdesk.views.form import Choice, Day, Field, Number
from wcdesk.views.pages.quality_changes import ChangesTab
from wcdesk.views.widgets import commit_typing


class ChangesController(QObject):
    review: Review

    def __init__(self, session: Session, view: ChangesTab) -> None:
        super().__init__(view)
        self.session, self.view = session, view
        self._rows: list[doubts.ChangeRow] = []
        self._shown = ""
        self._entry: dict = {}
        session.replaced.connect(self._forget)
        view.table.row_selected.connect(self._select)
        view.chart.days_selected.connect(lambda first, _last: self._edit("day", first))
        view.announcement.edited.connect(self._edit)
        view.confirm_button.clicked.connect(lambda: self._answer(True))
        view.deny_button.clicked.connect(lambda: self._answer(False))
        view.withdraw_button.clicked.connect(self._withdraw)
        view.announce_button.clicked.connect(self._announce)

    def show(self, review: Review) -> None:
        view, node = self.view, review.node
        same, self._shown = self._shown == node.id, node.id
        self.review, self._rows = review, doubts.change_rows(review)
        view.chart.show_chart(
            quality.record_chart(review, self.session.project.rain_of(node)), keep_zoom=same
        )
        if not same:
            tomorrow = after(self.session.project.as_of or node.series.end, 1)
            self._entry = {"kind": "stop", "day": tomorrow, "percent": None}
            self._show_entry()
        if (table := doubts.changes_table([review], named=False)) != view.table.table or not same:
            view.table.show_table(table)
            self._select(-1)
            waiting = [at for at, (change, _made) in enumerate(self._rows) if change in review.open_changes]
            if waiting:
                view.table.selectRow(waiting[0])

    def _forget(self) -> None:
        self._shown = ""

    def _show_entry(self) -> None:
        entry, kinds = self._entry, translated(CHANGE_NAMES)
        fields: list[Field] = [
            Choice("kind", _("Kind of change"), entry["kind"], kinds),
            Day("day", _("First day"), entry["day"]),
        ]
        if entry["kind"] == "step":
            low, high = 100 / MAX_FACTOR - 100, 100 * MAX_FACTOR - 100
            fields.append(
                Number("percent", _("Change in flow (%)"), entry["percent"], low, high, blank=_("30 or -20"))
            )
        self.view.announcement.show_fields(fields)

    def _edit(self, key: str, value: object) -> None:
        self._entry[key] = value
        self._show_entry()

    @property
    def _selected(self) -> doubts.ChangeRow:
        rows = self.view.table.selected_rows()
        return self._rows[rows[0]] if rows else (None, None)

    def _select(self, row: int) -> None:
        view, (change, made) = self.view, self._selected
        asked = change is not None and change.kind != "restart"
        if change and asked:
            names = doubts.answer_names(Doubt(self.review.node, self.review.key, change=change))
            view.confirm_button.setText(names[0])
            view.deny_button.setText(names[1])
        view.confirm_button.setVisible(asked)
        view.deny_button.setVisible(asked)
        view.withdraw_button.setEnabled(made is not None)
        view.chart.show_selection([(change.day, change.last_day)] if change else [])
        if change and len(record := self.review.node.series):
            view.chart.show_around(change.day, record.start, record.end)

    def _reason(self) -> str:
        commit_typing()
        return self.view.reason.text().strip()

    def _save(self, node: Node) -> None:
        self.view.reason.clear()
        self.session.edit_node(_("New levels and shutdowns"), node)

    def _answer(self, accept: bool) -> None:
        node, change = self.review.node, self._selected[0]
        self._save(answered(node, Doubt(node, node.role, change=change), accept, self._reason()))

    def _withdraw(self) -> None:
        node, made = self.review.node, self._selected[1]
        self._save(node.but(changes=tuple(other for other in node.changes if other != made)))

    def _announce(self) -> None:
        reason, entry = self._reason(), self._entry
        step = entry["kind"] == "step"
        if step and not entry["percent"]:
            self.session.told.emit(_("Type by how many percent the flow changes."))
            return
        factor = 1 + entry["percent"] / 100 if step else 1
        decision = ChangeDecision(kind=entry["kind"], day=entry["day"], factor=factor, reason=reason)
        self._save(with_decision(self.review.node, decision))
