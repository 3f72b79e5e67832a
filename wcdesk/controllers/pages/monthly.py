"""The Monthly usage page."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from wcdesk.analysis.monthly.study import completed, current_completion, subjects
from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.analysis import AnalysisController, exportable, name_field, translated
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.project import ProjectFile
from wcdesk.model.studies.monthly import METHOD_NAMES, SUBJECT_NAMES, Completion, MonthlyStudy, Subject
from wcdesk.reports.document.blocks import Block
from wcdesk.reports.monthly.exports import write_months, write_years
from wcdesk.reports.monthly.page import monthly_blocks, usual_site
from wcdesk.views.form import Check, Choice, Field
from wcdesk.views.pages.analysis import AnalysisPage


class MonthlyController(AnalysisController[MonthlyStudy]):
    part = "monthly"
    expects = "monthly"
    viewing = ("subject", "site")

    def __init__(self, session: Session) -> None:
        invitation = _(
            "Fill missing months and look ahead, with ranges. Drop a table of sites and months here."
        )
        super().__init__(session, AnalysisPage(_("Monthly usage")), invitation)
        self.add_export(_("All months as CSV…"), "monthly.csv", partial(self._export, write_months))
        self.add_export(_("Yearly totals as CSV…"), "yearly.csv", partial(self._export, write_years))

    def has_data(self) -> bool:
        return bool(subjects(self.session.project))

    def fields(self, study: MonthlyStudy) -> Sequence[Field]:
        subject, result = self._subject, self._result
        choices = {each: _(SUBJECT_NAMES[each]) for each in subjects(self.session.project)}
        fields: list[Field] = [Choice("subject", _("Data"), subject, choices)] if len(choices) > 1 else []
        if result:
            name = result.names[self._site(result)]
            fields.append(name_field("site", _("Name"), name, result.names))
        if result and subject == "sites":
            tip = _("A sewage plant's discharge, in ㎥, enters the water balance as an estimate.")
            fields += [
                Check("plant", _("This site is a sewage plant"), name in study.plants, tip=tip),
                Check(
                    "plants",
                    _("All sites are sewage plants"),
                    set(study.plants) >= set(result.names),
                    tip=tip,
                ),
            ]
        fields.append(Choice("method", _("Method"), study.method, translated(METHOD_NAMES)))
        if subject != "points":
            fields.append(Check("outlook", _("Look ahead to next year"), study.outlook))
        return fields

    def with_setting(self, study: MonthlyStudy, key: str, value: Any) -> MonthlyStudy:
        if key == "plant" and (result := self._result):
            name = {result.names[self._site(result)]}
            return study.but(plants=sorted(set(study.plants) | name if value else set(study.plants) - name))
        if key == "plants":
            return study.but(plants=study.sites.names if value else ())
        return study.but(**{key: value})

    def compute(self, file: ProjectFile, work: Work) -> dict[str, Any]:
        from wcdesk.analysis.return_flow.measured import measured

        subject = self._subject
        return {"monthly": file.results.monthly | {subject: completed(file, subject, measured, work)}}

    def blocks(self, file: ProjectFile) -> Sequence[Block]:
        result = self._result
        return monthly_blocks(result, self._site(result)) if result else []

    def outdated(self, file: ProjectFile) -> bool:
        return self._result is not None and current_completion(file, self._subject) is None

    @property
    def _subject(self) -> Subject:
        present = subjects(self.session.project)
        chosen: Subject = self.looking_at.get("subject", present[0])
        return chosen if chosen in present else present[0]

    @property
    def _result(self) -> Completion | None:
        return self.session.results.monthly.get(self._subject)

    def _site(self, result: Completion) -> int:
        name = self.looking_at.get("site")
        return result.names.index(name) if name in result.names else usual_site(result)

    def _set(self, key: str, value: object) -> None:
        if key == "site" and (result := self._result):
            self.look_up(str(value), result.names)
        super()._set(key, value)

    def _export(self, write: Callable[[Completion, Path], None], file: ProjectFile, path: Path) -> None:
        write(exportable(file.results.monthly.get(self._subject)), path)
