"""The report page: what the office adds, the preview, and every way out."""

from typing import Any, NamedTuple

from wcdesk.controllers.catalogue import APPENDICES
from wcdesk.controllers.pages.prepared import PreparedController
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


class Proof(NamedTuple):
    pages: list[PrintedPage]
    plan: str


class ReportController(PreparedController[Proof]):
    needs = "results"

    def __init__(self, session: Session) -> None:
        self.view = view = ReportPage()
        super().__init__(session, view)
        self.printout = printout = Printout(session, view)
        view.form.edited.connect(self._set)
        view.print_button.clicked.connect(lambda: printout.print())
        for suffix, button in view.save_buttons.items():
            button.clicked.connect(lambda checked=False, suffix=suffix: printout.save(suffix))
        view.suggest_button.clicked.connect(lambda: self._set("plan_for", None))
        view.reuse_button.clicked.connect(
            lambda: self._set("action_plan", session.project.office.action_plan)
        )
        view.allow_output(False)

    def prepare(self, file: ProjectFile) -> Proof:
        report = Report(file, APPENDICES)
        return Proof(lay_out(report.issued()[1]), action_plan(report.briefing))

    def show(self, content: Proof | None) -> None:
        view, office = self.view, self.session.project.office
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
        view.allow_output(not self.session.stale)
        own = office.plan_for == self.session.project.latest_discharge
        view.suggest_button.setVisible(own)
        view.reuse_button.setVisible(bool(office.action_plan) and not own)
        if content is not None and content.pages is not view.preview.pages:
            view.preview.show_pages(content.pages)
            view.page_count.setText(_("Pages: {count}", count=len(content.pages)))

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
