"""The report page: what the office adds, the preview, and every way out."""

from typing import Any

from wcdesk.controllers.catalogue import APPENDICES
from wcdesk.controllers.pages.prepared import PreparedController
from wcdesk.controllers.printout import Printout
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.project import ProjectFile
from wcdesk.reports.report import Report
from wcdesk.views.form import Check, Notes, Several, Words
from wcdesk.views.pages.report import ReportPage
from wcdesk.views.printing.layout import Page, lay_out

MAX_APPROVERS = 6


class ReportController(PreparedController[list[Page]]):
    needs = "results"

    def __init__(self, session: Session) -> None:
        self.view = view = ReportPage()
        super().__init__(session, view)
        self.printout = printout = Printout(session, view)
        view.form.edited.connect(self._set)
        view.print_button.clicked.connect(lambda: printout.print())
        for suffix, button in view.save_buttons.items():
            button.clicked.connect(lambda checked=False, suffix=suffix: printout.save(suffix))
        view.allow_output(False)

    def prepare(self, file: ProjectFile) -> list[Page]:
        return lay_out(Report(file, APPENDICES).issued()[1])

    def show(self, content: list[Page] | None) -> None:
        view, office = self.view, self.session.project.office
        appendices = {appendix.id: _(appendix.title) for appendix in APPENDICES}
        view.form.show_fields(
            [
                Words("name", _("Office name"), office.name),
                Check("box", _("Approval box"), bool(office.approvers)),
                Words("approvers", _("Titles in the box, with commas between"), ", ".join(office.approvers)),
                Notes("action_plan", _("Action plan, one item to a line"), office.action_plan, 6),
                Several("appendices", _("Appendices"), office.appendices, appendices),
            ]
        )
        view.allow_output(not self.session.stale)
        if content is not None and content is not view.preview.pages:
            view.preview.show_pages(content)
            view.page_count.setText(_("Pages: {count}", count=len(content)))

    def _set(self, key: str, value: Any) -> None:
        if key == "box":
            key, value = "approvers", (_("Officer"), _("Team head"), _("Director")) if value else ()
        elif key == "approvers":
            value = tuple(filter(None, map(str.strip, value.split(","))))[:MAX_APPROVERS]
        project = self.session.project
        self.session.edit(_("Edit the report"), project.but(office=project.office.but(**{key: value})))
        self.invalidate()
