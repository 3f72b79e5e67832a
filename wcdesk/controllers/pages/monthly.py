"""The Monthly usage page."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from wcdesk.analysis.monthly.study import completed, current_completion, needed_for, subjects
from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.analysis import MAX_LISTED, AnalysisController
from wcdesk.controllers.session import Session
from wcdesk.model.language import N_, _, translated
from wcdesk.model.problem import refusal
from wcdesk.model.project import ProjectFile
from wcdesk.model.studies.monthly import (
    LAG_NAMES,
    METHOD_NAMES,
    SUBJECT_NAMES,
    Completion,
    MonthlyStudy,
    Subject,
)
from wcdesk.reports.document.blocks import Block
from wcdesk.reports.document.csv_file import write_csv
from wcdesk.reports.monthly.page import monthly_blocks
from wcdesk.reports.monthly.totals import latest_year, years_of
from wcdesk.views.form import Check, Choice, Field, Words
from wcdesk.views.pages.analysis import AnalysisPage
from wcdesk.views.widgets import button

EXPORT_NAMES = {
    "totals.csv": N_("Totals by type and district as CSV…"),
    "revenue.csv": N_("Revenue water as CSV…"),
    "monthly.csv": N_("All months as CSV…"),
    "yearly.csv": N_("Yearly totals as CSV…"),
    "profile.csv": N_("Means and covariance as CSV…"),
}
ROLE_NAMES = {"": N_("Neither"), "plants": N_("Sewage plant"), "supplies": N_("Water works")}


class MonthlyController(AnalysisController[MonthlyStudy]):
    part = "monthly"
    expects = "monthly"
    viewing = ("subject", "year", "site")

    def __init__(self, session: Session) -> None:
        invitation = _(
            "Totals by month and type, the revenue-water ratio, and estimates for missing months. "
            "Drop a billing ledger or a table of monthly records here."
        )
        super().__init__(session, AnalysisPage(_("Monthly usage")), invitation)
        self.view.side.addWidget(button(_("Test on known months"), self._score))
        for file, name in EXPORT_NAMES.items():
            self.add_export(_(name), file, partial(self._export, file))

    def has_data(self) -> bool:
        return bool(subjects(self.session.project))

    def fields(self, study: MonthlyStudy) -> Sequence[Field]:
        subject, result = self._subject, self._result
        choices = {each: _(SUBJECT_NAMES[each]) for each in subjects(self.session.project)}
        fields: list[Field] = [Choice("subject", _("Data"), subject, choices)] if len(choices) > 1 else []
        if result:
            years = {year: str(year) for year in years_of(result)}
            fields += [
                Choice("year", _("Year"), self._year(result), years),
                *self._site_fields(study, result),
            ]
        if subject == "bills" and "reading_day" not in study.bills.details:
            fields.append(
                Choice("reading_lag", _("Meters are read at"), study.reading_lag, translated(LAG_NAMES))
            )
        fields.append(Choice("method", _("Method"), study.method, translated(METHOD_NAMES)))
        if subject != "points":
            fields.append(Check("outlook", _("Look ahead to next year"), study.outlook))
        return fields

    def _site_fields(self, study: MonthlyStudy, result: Completion) -> list[Field]:
        name, label, every = self._name(result), _("Look at one"), _("Totals only")
        if len(result.names) > MAX_LISTED:
            fields: list[Field] = [Words("site", label, name, _("Type its number or name"))]
        else:
            fields = [Choice("site", label, name, {"": every} | {each: each for each in result.names})]
        if self._subject == "sites":
            marked = {name} if name else set(result.names)
            role = next((role for role in ("plants", "supplies") if marked <= set(getattr(study, role))), "")
            tip = _("A sewage plant enters the water balance, and a water works the revenue-water ratio.")
            label = _("This site is a") if name else _("Every site is a")
            fields.append(Choice("role", label, role, translated(ROLE_NAMES), tip=tip))
        return fields

    def with_setting(self, study: MonthlyStudy, key: str, value: Any) -> MonthlyStudy:
        if key != "role" or (result := self._result) is None:
            return study.but(**{key: value})
        marked = {self._name(result)} - {""} or set(result.names)
        roles = {role: set(getattr(study, role)) - marked for role in ("plants", "supplies")}
        return study.but(
            **{role: sorted(names | marked if role == value else names) for role, names in roles.items()}
        )

    def compute(self, file: ProjectFile, work: Work, scored: bool = False) -> dict[str, Any]:
        from wcdesk.analysis.return_flow.balance.recorded_months import days_of_recorded_months

        return {"monthly": completed(file, self._subject, days_of_recorded_months, work, scored)}

    def blocks(self, file: ProjectFile) -> Sequence[Block]:
        if (result := self._result) is None:
            return []
        site = result.names.index(name) if (name := self._name(result)) else None
        return monthly_blocks(file, self._subject, self._year(result), site)

    def outdated(self, file: ProjectFile) -> bool:
        shown = [each for each in needed_for(file.project, self._subject) if each in file.results.monthly]
        return self._result is not None and not all(current_completion(file, each) for each in shown)

    @property
    def _subject(self) -> Subject:
        present = subjects(self.session.project)
        chosen: Subject = self.looking_at.get("subject", present[0])
        return chosen if chosen in present else present[0]

    @property
    def _result(self) -> Completion | None:
        return self.session.results.monthly.get(self._subject)

    def _name(self, result: Completion) -> str:
        name: str = self.looking_at.get("site", "")
        return name if name in result.names else ""

    def _year(self, result: Completion) -> int:
        year: int = self.looking_at.get("year", 0)
        return year if year in years_of(result) else latest_year(result)

    def _set(self, key: str, value: object) -> None:
        if key == "site" and (result := self._result):
            self.look_up(str(value), ("", *result.names))
        super()._set(key, value)

    def _score(self) -> None:
        self.run(partial(self.compute, scored=True))

    def _export(self, name: str, file: ProjectFile, path: Path) -> None:
        from wcdesk.reports.monthly.exports import EXPORTS

        if (table := EXPORTS[name](file, self._subject)) is None:
            raise refusal("no-table", N_("These results have no such table."))
        write_csv(table, path)
