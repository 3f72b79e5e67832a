"""The import dialog's side of a draft. Each answer is worked through off the GUI thread."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from wcdesk.controllers.help import show_help
from wcdesk.controllers.session import Session
from wcdesk.model.language import _, translated
from wcdesk.model.mapping import DATE_ORDER_NAMES, DIRECTION_NAMES, MEASURE_NAMES, Hint
from wcdesk.model.node import ROLE_NAMES
from wcdesk.model.problem import Problem
from wcdesk.model.quantities import QUANTITIES, quantity
from wcdesk.reports.document.blocks import Cell, Chart, Column, Line, Table
from wcdesk.reports.importing import held_table, outcome_text
from wcdesk.storage.importing.cells.grid import column_letters
from wcdesk.storage.importing.layout.headings import MAX_LINES
from wcdesk.storage.importing.layout.reading import likeliest
from wcdesk.storage.importing.layout.series import STEP_NAMES
from wcdesk.storage.importing.records.arrival import Imported, unseen
from wcdesk.storage.importing.records.conversion import guess_measure
from wcdesk.storage.importing.records.draft import Draft, preview_of
from wcdesk.storage.importing.records.kind import Sheet
from wcdesk.storage.importing.records.kinds import KIND_NAMES, KINDS
from wcdesk.storage.importing.records.matching import Assignment
from wcdesk.storage.importing.records.naming import quantity_of
from wcdesk.storage.importing.records.overview import ImportedRow, overview
from wcdesk.views.form import Choice, Field, Words
from wcdesk.views.import_dialog import ImportDialog
from wcdesk.views.widgets import commit_typing

FLOW_UNITS = ("㎥/d", "1000㎥/d", "㎥/h", "㎥/min", "㎥/s", "L/s", "㎥", "1000㎥")
MAX_SKIPS_SHOWN = 1000
ANSWER = "answer:"
"""Leads the key of a field that a kind of content asked for."""


def _span(times: np.ndarray) -> str:
    return " ~ ".join(str(time)[:10] for time in times[[0, -1]])


def _names(names: dict[Any, str], unset: str) -> dict[Any, str]:
    return {None: unset} | translated(names)


class ImportReview(QObject):
    confirmed = Signal(object)
    """The final draft."""
    outdated = Signal()
    """The project was edited in the moment before the dialog could open."""

    def __init__(self, session: Session, window: QWidget, draft: Draft) -> None:
        self.dialog = dialog = ImportDialog(window)
        super().__init__(dialog)
        self._session, self._draft = session, draft
        self._waiting: list[Callable[[Draft], Draft]] = []
        self._confirming = self._closed = False
        self._sheet = 0
        self._overview: list[ImportedRow] = []
        self._previewed: Sheet | None = None
        dialog.layout_form.edited.connect(self._edit_layout)
        dialog.first_date_button.clicked.connect(self._set_first_date)
        dialog.guess_button.clicked.connect(lambda: self._hint(lambda hint: Hint()))
        dialog.series.row_selected.connect(self._show_series)
        dialog.series.clicked.connect(self._turn_to_series)
        dialog.series_form.edited.connect(self._edit_series)
        dialog.import_button.clicked.connect(self._confirm)
        dialog.help_button.clicked.connect(lambda: show_help(dialog, "importing"))
        dialog.finished.connect(self._close)
        session.in_turns(
            self._show_sheet, self._show, self._turn_to_series, dialog.ensurePolished, self._open
        )

    def _open(self) -> None:
        dialog, draft, outcome = self.dialog, self._draft, self._draft.outcome
        if self._session.project is not draft.project:
            self.outdated.emit()
            dialog.deleteLater()
            return
        if isinstance(outcome, Imported) and all(found.remembered for found in draft.assignments):
            to_see = {
                dialog.held: bool(outcome.held),
                dialog.changes: bool(outcome.changes),
                dialog.skipped: bool(unseen(draft.project, draft.problems)),
            }
            dialog.tabs.setCurrentWidget(next((tab for tab in to_see if to_see[tab]), dialog.assigning))
        dialog.open()

    def _close(self) -> None:
        self._closed = True
        self.dialog.deleteLater()

    def _confirm(self) -> None:
        commit_typing()
        self._confirming = bool(self._waiting)
        if not self._waiting and self.dialog.import_button.isEnabled():
            self.dialog.accept()
            self.confirmed.emit(self._draft)

    def _change(self, step: Callable[[Draft], Draft]) -> None:
        self._waiting.append(step)
        if len(self._waiting) == 1:
            self._work()

    def _work(self) -> None:
        step, draft = self._waiting[0], self._draft
        self.dialog.show_summary(_("Reading again…"), sound=True)
        self._session.run_io(lambda: step(draft), self._take, self._refuse)

    def _refuse(self, problem: Problem) -> None:
        """The draft stays as it was, and the answers given since then are dropped."""
        if not self._closed:
            self._waiting.clear()
            self._confirming = False
            self._show()
            self.dialog.show_summary(str(problem), sound=False)

    def _take(self, draft: Draft) -> None:
        if self._closed:
            return
        self._draft = draft
        del self._waiting[0]
        if self._waiting:
            self._work()
            return
        self._show()
        if self._confirming:
            self._confirm()

    def _edit_sheet(self, edit: Callable[[Sheet], Sheet]) -> None:
        at = self._sheet
        self._change(lambda draft: draft.with_sheet(at, edit))

    def _hint(self, edit: Callable[[Hint], Hint]) -> None:
        self._edit_sheet(lambda sheet: sheet.but(hint=edit(sheet.hint)))

    def _edit_layout(self, key: str, value: Any) -> None:
        if key == "sheet":
            self._sheet = value
            self._show_sheet()
        elif key == "kind":
            self._edit_sheet(lambda sheet: sheet.but(kind=value, answers={}))
        elif key.startswith(ANSWER):
            answer = {key.removeprefix(ANSWER): value}
            self._edit_sheet(lambda sheet: sheet.but(answers={**sheet.answers, **answer}))
        else:
            self._hint(lambda hint: hint.but(**{key: value}))

    def _turn_to_series(self) -> None:
        """Preview a sheet that the selected series was read from."""
        draft = self._draft
        for row in self.dialog.series.selected_rows()[:1] if draft.assignments else []:
            self._edit_layout(
                "sheet", draft.sheets.index(draft.done.origin(draft.assignments[row].series)[1])
            )

    def _set_first_date(self) -> None:
        if cell := self.dialog.sheet.chosen_cell():
            self._hint(lambda hint: hint.but(first_date=cell))
        else:
            self.dialog.show_summary(_("First click the cell that holds the first date."), sound=False)

    def _edit_series(self, key: str, value: Any) -> None:
        rows = self.dialog.series.selected_rows()
        sources = {self._draft.assignments[row].series.source for row in rows}
        if key == "name":
            self._change(lambda draft: draft.renamed(sources, value))
        elif key == "point":
            self._change(lambda draft: draft.pointed(sources, value))
        else:
            self._change(lambda draft: draft.edited(sources, lambda found: replace(found, **{key: value})))

    def _show(self) -> None:
        dialog, draft = self.dialog, self._draft
        self._show_sheet()
        self._overview, count = ([], len(draft.assignments)) if draft.assignments else overview(draft.done)
        self._list_series()
        self._show_series()

        outcome = draft.outcome if isinstance(draft.outcome, Imported) else None
        changes = outcome.changes if outcome else []
        held = (
            [(n, each) for n, each in outcome.project.held if n > len(draft.project.imports)]
            if outcome
            else []
        )
        dialog.held.show_table(held_table(outcome.project if outcome else draft.project, held))
        columns = [
            Column(_("Point")),
            Column(_("Date")),
            Column(_("Old value"), 1),
            Column(_("New value"), 1),
        ]
        dialog.changes.show_table(Table("", columns, changes))
        problems = draft.problems
        lines = [f"• {found}" for found in problems[:MAX_SKIPS_SHOWN]]
        dialog.skipped.setPlainText("\n".join([*lines, "…"] if len(problems) > len(lines) else lines))
        dialog.show_counts(count, len(changes), len(held), len(problems))
        dialog.import_button.setEnabled(
            bool(outcome and (outcome.fed or draft.done.deliveries or draft.done.inbox.taken_before))
        )
        dialog.show_summary(*self._summary(problems))

    def _list_series(self) -> None:
        assignments, view = self._draft.assignments, self.dialog.series
        columns = [Column(heading) for heading in (_("Series"), _("Point"), _("Step"), _("Period"))]
        rows = [self._row(found) for found in assignments]
        if self._overview:
            columns[1:3] = Column(_("Number of values"), 0), Column(_("Last value"), 2)
            rows = [[name, len(own), own[-1], _span(times)] for name, times, own in self._overview]
        selected = [row for row in view.selected_rows() if row < len(rows)]
        view.show_table(Table("", columns, rows))
        if rows:
            fed = (row for row, found in enumerate(assignments) if found.node)
            view.select_row(selected[0] if selected else next(fed, 0))

    def _summary(self, problems: list[Problem]) -> tuple[str, bool]:
        draft, outcome = self._draft, self._draft.outcome
        if isinstance(outcome, Problem):
            return str(outcome), False
        if not (draft.assignments or draft.done.deliveries):
            return str(likeliest(problems)), False
        if not (outcome.fed or draft.done.deliveries):
            if all(found.series.step in ("month", "year") for found in draft.assignments):
                return _(
                    "These series are monthly or yearly. Under Content, choose “Bills or monthly records”."
                ), False
            return _("Select a series, and choose the point that it belongs to."), False
        text = outcome_text(outcome.entries)
        if unused := sum(found.node is None for found in draft.assignments):
            text += " " + _("Series not imported: {count}.", count=unused)
        if to_check := len(unseen(draft.project, problems)):
            text += " " + _("To check under Skipped: {count}.", count=to_check)
        return text, not (to_check or outcome.held)

    def _row(self, found: Assignment) -> list[Cell]:
        series, node = found.series, found.node
        known = np.isfinite(series.values) | series.is_blank
        point = f"{node.name} ({_(quantity(found.measured).name)})" if node else _("Not imported")
        return [series.name, point, _(STEP_NAMES[series.step]), _span(series.times[known])]

    def _show_sheet(self) -> None:
        sheets = self._draft.sheets
        sheet, guessed = sheets[self._sheet], _("Automatic")
        names = [" › ".join(filter(None, (s.grid.sheet, s.grid.file))) or _("Pasted table") for s in sheets]
        kinds = translated(KIND_NAMES)
        fields: list[Field] = [
            Choice("sheet", _("Sheet"), self._sheet, dict(enumerate(names))),
            Choice("kind", _("Content"), sheet.kind, kinds),
            Choice("direction", _("Layout"), sheet.hint.direction, _names(DIRECTION_NAMES, guessed)),
        ]
        if delivery := self._draft.done.deliveries.get(sheet):
            fields += [Choice(ANSWER + c.key, c.label, c.value, c.options) for c in delivery.choices]
        lines = {None: guessed} | {count: str(count) for count in range(1, MAX_LINES + 1)}
        fields += [
            Choice("heading_lines", _("Heading lines"), sheet.hint.heading_lines, lines),
            Choice("order", _("Date order"), sheet.hint.order, _names(DATE_ORDER_NAMES, guessed)),
            Words("period", _("Year and month"), sheet.hint.period, _("If not in the sheet: 2024-03")),
        ]
        self.dialog.layout_form.show_fields(fields)
        self.dialog.first_date_button.setVisible(sheet.kind not in KINDS)
        if sheet is not self._previewed:
            self._previewed = sheet
            grid, marks = preview_of(sheet)
            self.dialog.sheet.show_cells(marks, grid.text, column_letters)

    def _show_series(self) -> None:
        draft, rows = self._draft, self.dialog.series.selected_rows()
        if not rows or rows[0] >= len(draft.assignments):
            self.dialog.series_form.show_fields([])
            shown = [self._overview[row] for row in rows[:1] if row < len(self._overview)]
            lines = [Line(each.times.astype("datetime64[s]"), each.values) for each in shown]
            self.dialog.chart.show_chart(Chart("", lines))
            return
        found = draft.assignments[rows[0]]
        series, node = found.series, found.node
        is_new = node is not None and all(other.id != node.id for other in draft.project.nodes)
        others = {
            other.id: other.name for other in draft.nodes if not (is_new and node and other.id == node.id)
        }
        points: dict[str | None, str] = {None: _("Not imported")}
        points |= {role: _("New: {role}", role=_(name)) for role, name in ROLE_NAMES.items()}
        fields: list[Field] = [
            Choice("point", _("Point"), node and (node.role if is_new else node.id), points | others)
        ]
        if node and is_new:
            fields.append(Words("name", _("Name"), node.name))
        if node:
            offered = dict.fromkeys(
                [node.role, *QUANTITIES, *node.others, found.measured, quantity_of(series)]
            )
            offered.pop("station", None)
            names = {key: _(quantity(key).name) for key in offered}
            fields.append(Choice("quantity", _("Measured quantity"), found.measured, names))
        if node and quantity(found.measured).is_flow:
            usual = series.unit or ("㎥/d" if series.step == "day" else "㎥/h")
            units = {None: _("Automatic: {guess}", guess=usual)} | {unit: unit for unit in FLOW_UNITS}
            fields.append(Choice("unit", _("Unit"), found.unit, units))
        if node:
            guess = _(
                "Automatic: {guess}",
                guess=_(MEASURE_NAMES[guess_measure(series, found.measured, found.unit)]),
            )
            fields.append(Choice("measure", _("Values are"), found.measure, _names(MEASURE_NAMES, guess)))
        self.dialog.series_form.show_fields(fields)
        self.dialog.chart.show_chart(Chart("", [Line(series.times, series.values)], y_label=series.unit))
