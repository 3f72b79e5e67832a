"""The Monthly usage page."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.loader import AnalysisController, exportable, name_field, translated
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.problem import Problem
from wcdesk.model.studies.monthly import METHOD_NAMES, Completion, MonthlyStudy, Records
from wcdesk.reports.document.blocks import Block
from wcdesk.reports.monthly import monthly_blocks, usual_site, write_months, write_years
from wcdesk.views.form import Check, Choice, Field
from wcdesk.views.pages.analysis import AnalysisPage
from wcdesk.views.widgets import button


class MonthlyController(AnalysisController[MonthlyStudy]):
    part = "monthly"
    viewing = ("site",)

    def __init__(self, session: Session) -> None:
        invitation = _(
            "Fill missing months and look ahead, with ranges. Drop a table of sites, years and months here, "
            "or use the project's own daily records."
        )
        super().__init__(session, AnalysisPage(_("Monthly usage")), invitation)
        self.nodes_button = button(_("Use the daily records"), self._use_nodes)
        self.view.tools.insertWidget(self.view.tools.indexOf(self.view.load_button), self.nodes_button)
        self.add_export(_("All months as CSV…"), "monthly.csv", partial(self._export, write_months))
        self.add_export(_("Yearly totals as CSV…"), "yearly.csv", partial(self._export, write_years))

    def read(self, study: MonthlyStudy | None, path: Path) -> tuple[MonthlyStudy, Sequence[Problem]]:
        from wcdesk.storage.importing.records.monthly import read_monthly

        return read_monthly(study or MonthlyStudy(), path), ()

    def fields(self, study: MonthlyStudy) -> Sequence[Field]:
        names = study.records.names
        name = names[self._place(study)]
        fields = [
            name_field("site", _("Site"), name, names),
            Choice("method", _("Method"), study.method, translated(METHOD_NAMES)),
            Check("outlook", _("Look ahead to next year"), study.outlook),
        ]
        tip = _("A sewage plant's discharge, in ㎥, enters the water balance as an estimate.")
        of_a_file = [
            Check("daily_means", _("Values are means per day"), study.daily_means),
            Check("plant", _("This site is a sewage plant"), name in study.plants, tip=tip),
            Check("plants", _("All sites are sewage plants"), len(study.plants) == len(names), tip=tip),
        ]
        return [*fields, *of_a_file] if study.source else fields

    def with_setting(self, study: MonthlyStudy, key: str, value: Any) -> MonthlyStudy:
        if key == "plant":
            name = {study.records.names[self._place(study)]}
            return study.but(plants=sorted(set(study.plants) | name if value else set(study.plants) - name))
        if key == "plants":
            return study.but(plants=study.records.names if value else ())
        return study.but(**{key: value})

    def compute(self, study: MonthlyStudy, work: Work) -> dict[str, Any]:
        from wcdesk.analysis.monthly.completion import complete

        study = study if study.source else self._from_nodes(study)
        return {"records": study.records, "nodes": study.nodes, "result": complete(study, work)}

    def blocks(self, study: MonthlyStudy) -> Sequence[Block]:
        return monthly_blocks(study, self._place(study))

    def outdated(self, study: MonthlyStudy) -> bool:
        return study.result is not None and study.current(self.session.project.nodes) is None

    def _set(self, key: str, value: object) -> None:
        if key == "site" and self.study:
            self.look_up(str(value), self.study.records.names)
        super()._set(key, value)

    def _place(self, study: MonthlyStudy) -> int:
        if (site := self.looking_at.get("site")) in study.records.names:
            return study.records.names.index(site)
        return usual_site(study.result) if study.result else 0

    def _from_nodes(self, study: MonthlyStudy) -> MonthlyStudy:
        from wcdesk.storage.importing.records.monthly import from_nodes

        return from_nodes(study, self.session.project, self.session.results.nodes)

    def _use_nodes(self) -> None:
        def gathered(study: MonthlyStudy) -> None:
            self.edit(_("Use the daily records"), study)
            self.run()

        self.session.run(
            lambda work: self._from_nodes(MonthlyStudy(outlook=True)), gathered, self.show_problem
        )

    def _export(
        self, write: Callable[[Records, Completion, Path], None], study: MonthlyStudy, path: Path
    ) -> None:
        write(study.records, exportable(study.result), path)
