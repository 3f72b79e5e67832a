"""The water-balance page."""

from wcdesk.analysis.return_flow.measured import current_results
from wcdesk.controllers.pages.prepared import PreparedController
from wcdesk.controllers.printout import KINDS, write_file
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.project import ProjectFile
from wcdesk.reports.document.blocks import Block, Text, Title
from wcdesk.reports.return_flow import balance
from wcdesk.views.form import Number
from wcdesk.views.pages.balance import BalancePage
from wcdesk.views.widgets import choose_to_save, commit_typing


class BalanceController(PreparedController[list[Block]]):
    needs = "results"
    _shown: list[Block] | None = None

    def __init__(self, session: Session) -> None:
        self.view = view = BalancePage()
        super().__init__(session, view)
        view.form.edited.connect(self._set_target)
        view.export_button.clicked.connect(self._export)

    def prepare(self, file: ProjectFile) -> list[Block]:
        return balance.appendix(file, current_results(file.project, file.results.nodes), on_screen=True)

    def show(self, content: list[Block] | None) -> None:
        view, target = self.view, self.session.project.settings.instream_target
        name, blank = _("Instream-flow target (㎥/s)"), _("Not set")
        view.form.show_fields(
            [Number("target", name, target, low=0.001, high=10_000, decimals=3, blank=blank)]
        )
        view.export_button.setEnabled(bool(content))
        if content == []:
            view.show_empty(_("The balance needs checked data. Press Run."), _("Run"), self.run)
        elif content and isinstance(content[0], Text):
            view.show_conclusion(content[0].text)
            if content is not self._shown:
                view.document.show_blocks(content[1:])
        self._shown = content

    def _set_target(self, key: str, target: float | None) -> None:
        project = self.session.project
        settings = project.settings.but(instream_target=target)
        self.session.edit(_("Instream-flow target"), project.but(settings=settings))

    def _export(self) -> None:
        commit_typing()
        title, file = _("Water balance"), self.session.file
        if path := choose_to_save(
            self.view, _("Export"), title, {kind: _(name) for kind, name in KINDS.items()}
        ):
            heading = Title(title, file.project.name, footer=_("Simulated data") * file.project.simulated)
            saved = _("Saved {file}.", file=path.name)
            self.session.run_io(
                lambda: write_file([heading, *self.prepare(file)], path),
                lambda none: self.session.told.emit(saved),
            )
