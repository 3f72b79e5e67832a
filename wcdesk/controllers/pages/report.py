"""The report page: what the office adds, the preview, and every way out."""

from typing import Any, NamedTuple

from wcdesk.analysis.work import Work
from wcdesk.controllers.catalogue import APPENDICES
from wcdesk.controllers.pages.page import PageController
from wcdesk.controllers.pages.prepared import Prepared
from wcdesk.controllers.printout import Printout
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.project import Project, ProjectFile
from wcdesk.reports.report import Report, report_title
from wcdesk.reports.return_flow.answers import action_plan
from wcdesk.views.form import Check, Notes, Several, Words
from wcdesk.views.pages.report import ReportPage
from wcdesk.views.printing.layout import PrintedPage, lay_out

MAX_APPROVERS = 6


class LaidOut(NamedTuple):
    pages: list[PrintedPage]
    plan: str


def _lay_out(file: ProjectFile, work: Work) -> LaidOut:
    report = Report(file, APPENDICES)
    return LaidOut(lay_out(report.issued()[1]), action_plan(report.briefing))


class ReportController(PageController):
    needs = "results"

    def __init__(self, session: Session) -> None:
        self.view = view = ReportPage()
        super().__init__(session, view)
        self.printout = printout = Printout(session, view)
        self._report = self.wait_for(Prepared(session, _lay_out, during_runs=False))
        view.form.edited.connect(self._set)
        view.print_button.clicked.connect(lambda: printout.print())
        view.save_buttons.chosen.connect(printout.save)
        view.suggest_button.clicked.connect(lambda: self._set("plan_for", None))
        view.reuse_button.clicked.connect(
            lambda: self._set("action_plan", session.project.office.action_plan)
        )
        view.allow_output(False)

    def refresh(self) -> None:
        view, content, office = self.view, self._report.content, self.session.project.office
        appendices = {appendix.id: _(appendix.title) for appendix in APPENDICES}
        view.form.show_fields(
            [
                Words("title", _("Title"), office.title, report_title(Project())),
                Words("name", _("Office name"), office.name),
                Check("box", _("Approval box"), bool(office.approvers)),
                Words("approvers", _("Titles in the box, with commas between"), ", ".join(office.approvers)),
                Notes(
                    "action_plan", _("Action plan, one item to a line"), content.plan if content else "", 9
                ),
                Several("appendices", _("Appendices"), office.appendices, appendices),
            ]
        )
        # A plant whose study crashed is never current, and the page names it as left out.
        results = self.session.results.nodes
        view.allow_output(all(node in results and not results[node].inputs for node in self.session.stale))
        own = office.plan_for == self.session.project.latest_discharge
        view.suggest_button.setVisible(own)
        view.reuse_button.setVisible(bool(office.action_plan) and not own)
        if (pages := content.pages if content else ()) is not view.preview.pages:
            view.preview.show_pages(pages)
        view.page_count.setText(_("Pages: {count}", count=len(pages)) if pages else _("Working…"))

    def _set(self, key: str, value: Any) -> None:
        if key == "box":
            key, value = "approvers", (_("Officer"), _("Team head"), _("Director")) if value else ()
        elif key == "approvers":
            value = tuple(filter(None, map(str.strip, value.split(","))))[:MAX_APPROVERS]
        project, changes = self.session.project, {key: value}
        if key == "action_plan":
            changes["plan_for"] = project.latest_discharge
        self.session.edit(_("Edit the report"), project.but(office=project.office.but(**changes)))
        self.invalidate()
